"""The probability of backtest overfitting, by combinatorially symmetric cross-validation."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from luckbar.errors import InputError
from luckbar.stats.checks import (
    Floats,
    Ints,
    Labels,
    Seed,
    as_generator,
    check_count,
    check_resamples,
)
from luckbar.stats.kernels.cscv import SplitWinners, all_splits, cross_validate, draw_splits
from luckbar.stats.matrix import ReturnsLike
from luckbar.stats.results import Result
from luckbar.stats.sharpe import SharpeRatios
from luckbar.stats.tiles import TiledReturns, whole_search
from luckbar.support.jit import kernel
from luckbar.support.keywords import checks_keywords
from luckbar.support.lanes import WIDTH, if_above, load, spread, store
from luckbar.support.threads import map_threads

DEFAULT_BLOCKS = 16
MAX_BLOCKS = 24
"""The limit on ``n_blocks``: 2.7 million splits."""
MAX_EVALUATIONS = 2 * 10**10
"""The limit on splits x trials, and on that times ``n_resamples`` for the range under no skill."""

_RUNS_PER_BLOCK = 16  # a run is a part of a block whose sign the no-skill range flips as one
_MOST_TRIALS_KEPT = 25_000  # a result holds its trials' runs, 6 kB each, for the range
_LEAST_SPLITS = 4000  # with fewer, a trial's cost is that of its runs


@dataclass(frozen=True)
class PboResult(Result):
    """How the in-sample winner fares out of sample, over every split of the blocks into halves.

    Attributes
    ----------
    probability
        The share of splits in which the winner ranks below the median out of sample; a split in
        which it is the median counts half.
    probability_of_loss
        The share of splits in which the winner's out-of-sample Sharpe ratio is negative.
    degradation_slope, degradation_intercept
        The least-squares line of the winner's out-of-sample Sharpe ratio on its in-sample one. The
        halves share one total, so the slope tends to be negative even with skill.
    logits, in_sample_sharpe, out_of_sample_sharpe, winners
        One entry a split: the logit of the winner's out-of-sample mid-rank over the number of
        trials plus one, its per-period Sharpe ratios, and its position in ``labels``.
    dead_labels, short_labels
        The trials left out: constant or empty ones, and those with too few returns.
    """

    probability: float
    probability_of_loss: float
    degradation_slope: float
    degradation_intercept: float
    logits: Floats
    in_sample_sharpe: Floats
    out_of_sample_sharpe: Floats
    winners: Ints
    labels: Labels
    dead_labels: tuple[Hashable, ...]
    short_labels: tuple[Hashable, ...]
    n_blocks: int
    n_splits: int
    n_resamples: int
    _no_skill: Callable[[], Floats] | InputError = field(repr=False, compare=False)

    @cached_property
    def no_skill_probabilities(self) -> Floats:
        """PBO in ``n_resamples`` versions of this search without skill; computed on first use."""
        if isinstance(self._no_skill, InputError):
            raise InputError(*self._no_skill.args)
        probabilities = self._no_skill()
        probabilities.flags.writeable = False
        return probabilities

    @property
    def no_skill_range(self) -> tuple[float, float]:
        """The 5th and 95th percentiles of `no_skill_probabilities`. PBO between them is no news."""
        low, high = np.quantile(self.no_skill_probabilities, [0.05, 0.95])
        return float(low), float(high)


@checks_keywords()
def pbo(
    returns: ReturnsLike, *, n_blocks: int = DEFAULT_BLOCKS, n_resamples: int = 200, rng: Seed = 0
) -> PboResult:
    """Estimate how often the best trial in one half of the sample is below the median in the other.

    The periods are cut into blocks whose lengths differ by at most one, so none is dropped, and
    trials are ranked by Sharpe ratio in every half made of whole blocks. A trial takes part in a
    split if each half holds a tenth of its returns, and at least two. In a half where its returns
    do not vary, its Sharpe ratio counts as zero.

    Without skill PBO is not 0.5 but anywhere in a wide range: compare it with ``no_skill_range``.

    Parameters
    ----------
    returns
        Periods x trials. NaN means no return in that period.
    n_blocks
        An even number, at most 24.
    n_resamples, rng
        The number of no-skill worlds behind ``no_skill_range``, and their seed or generator. Each
        costs as much as PBO itself, but only when that range is first read.

    Returns
    -------
    PboResult

    Notes
    -----
    For each of the ``comb(n_blocks, n_blocks / 2)`` splits, let the in-sample winner have rank r
    out of sample among K trials, counting from the worst. Then::

        w = r / (K + 1)
        logit = log(w / (1 - w))
        probability = the share of splits with logit < 0, plus half the share with logit = 0

    The range without skill is luckbar's own addition.

    References
    ----------
    Bailey, D. H., Borwein, J. M., Lopez de Prado, M. and Zhu, Q. J. (2017). The probability of
    backtest overfitting. Journal of Computational Finance 20(4), 39-69.

    Examples
    --------
    >>> returns = np.random.default_rng(0).normal(0, 0.01, (500, 20))
    >>> returns[:, 7] += 0.003
    >>> result = pbo(returns, n_blocks=10)
    >>> result.n_splits, result.probability < result.no_skill_range[0]
    (252, True)
    """
    n_blocks, n_resamples = check_blocks(n_blocks), check_resamples(n_resamples)
    seed = int(as_generator(rng).integers(2**63))
    matrix = whole_search(returns)
    check_shape(matrix.n_periods, len(matrix.tested), n_blocks)
    refusal = _check_size(len(matrix.tested), n_blocks, n_resamples)
    runs = run_totals(matrix, n_blocks, whole_blocks=refusal is not None)
    winners = cross_validate(block_totals(runs), all_splits(n_blocks))
    means, n_splits = matrix.moments.mean[matrix.tested], math.comb(n_blocks, n_blocks // 2)
    no_skill = refusal or partial(no_skill_worlds, runs, means, n_resamples, n_splits, seed)
    return conclude_pbo(winners, matrix.tested, matrix.moments, n_blocks, n_resamples, no_skill)


def conclude_pbo(
    winners: SplitWinners,
    positions: Ints,
    moments: SharpeRatios,
    n_blocks: int,
    n_resamples: int,
    no_skill: Callable[[], Floats] | InputError,
) -> PboResult:
    """The result, from the splits' winners among the trials at ``positions``."""
    if not len(winners.trials):
        raise InputError(
            "No split of the periods leaves two trials with returns in both halves.",
            mend="Pass trials whose histories overlap, or raise `n_blocks`.",
        )
    slope, intercept = _fit_line(winners.in_sample_sharpe, winners.out_of_sample_sharpe)
    return PboResult(
        probability=_share_overfit(winners),
        probability_of_loss=float(np.mean(winners.out_of_sample_sharpe < 0)),
        degradation_slope=slope,
        degradation_intercept=intercept,
        logits=np.log(winners.relative_ranks / (1 - winners.relative_ranks)),
        in_sample_sharpe=winners.in_sample_sharpe,
        out_of_sample_sharpe=winners.out_of_sample_sharpe,
        winners=positions[winners.trials],
        labels=moments.labels,
        dead_labels=moments.dead_labels,
        short_labels=moments.short_labels,
        n_blocks=n_blocks,
        n_splits=len(winners.trials),
        n_resamples=n_resamples,
        _no_skill=no_skill,
    )


def check_blocks(n_blocks: int) -> int:
    """``n_blocks`` as an even number within the limit."""
    n_blocks = check_count("n_blocks", n_blocks, least=2)
    if n_blocks > MAX_BLOCKS or n_blocks % 2:
        raise InputError(
            f"`n_blocks` is {n_blocks}.",
            mend=f"It must be even and at most {MAX_BLOCKS}: every split into halves is tried, "
            "and two more blocks make four times as many.",
        )
    return n_blocks


def check_shape(n_periods: int, n_trials: int, n_blocks: int) -> None:
    """Refuse a search that is too small for PBO."""
    if n_trials < 2:
        raise InputError(
            "PBO ranks trials, and only one has enough returns that vary.",
            mend="Pass every trial of the search, as periods x trials.",
        )
    if n_periods < n_blocks:
        raise InputError(
            f"{n_periods} periods cannot fill {n_blocks} blocks.",
            mend=f"Set `n_blocks` to at most {n_periods // 2 * 2}.",
        )


def _check_size(n_trials: int, n_blocks: int, n_resamples: int) -> InputError | None:
    """Refuse a search that is too large, and return the refusal of its range, if any."""
    most = MAX_EVALUATIONS // max(math.comb(n_blocks, n_blocks // 2), _LEAST_SPLITS)
    if n_trials > most:
        raise InputError(
            f"{n_trials:,} trials are past PBO's limit of {most:,} at {n_blocks} blocks.",
            mend="Lower `n_blocks`, or pass fewer trials.",
        )
    if n_trials * n_resamples <= most and n_trials <= _MOST_TRIALS_KEPT:
        return None
    return InputError(
        f"{n_trials:,} trials are past the limit of {min(most // n_resamples, _MOST_TRIALS_KEPT):,}"
        f" for PBO's range under no skill, at {n_blocks} blocks and {n_resamples:,} resamples.",
        mend="Lower `n_blocks` or `n_resamples`, or pass fewer trials.",
    )


def run_totals(matrix: TiledReturns, n_blocks: int, *, whole_blocks: bool) -> Floats:
    """Tested trials x blocks x runs x (count, sum, sum of squares). Only the range needs runs."""
    n_runs = 1 if whole_blocks else min(_RUNS_PER_BLOCK, max(matrix.n_periods // n_blocks, 1))
    edges = np.arange(n_blocks * n_runs + 1) * matrix.n_periods // (n_blocks * n_runs)
    runs = np.empty((len(matrix.tested), n_blocks, n_runs, 3))

    def fill(rows: Ints) -> None:
        columns = matrix.tested[rows]
        tiles = matrix.tiles(columns, np.zeros(len(rows)), np.ones(len(rows)), missing=np.nan)
        totals = np.empty((len(tiles), runs[0].size, WIDTH))
        _add_runs(tiles, edges, totals)
        by_trial = totals.transpose(0, 2, 1).reshape(-1, *runs.shape[1:])
        runs[rows[0] : rows[-1] + 1] = by_trial[: len(rows)]

    list(matrix.map_pieces(fill, np.arange(len(runs))))
    return runs


def block_totals(runs: Floats) -> Floats:
    """`run_totals`, added up within each block."""
    return np.einsum("tbri->tbi", runs, order="C")


@kernel()
def _add_runs(tiles: Floats, edges: Ints, totals: Floats) -> None:
    n_tiles, n_periods, _ = tiles.shape
    place = 0
    for tile in range(n_tiles):
        for run in range(len(edges) - 1):
            count = total = square = spread(0.0)
            for period in range(edges[run], edges[run + 1]):
                value = load(tiles, (tile * n_periods + period) * WIDTH)
                count += if_above(value, -np.inf, 1, 0)
                value = if_above(value, -np.inf, value, 0)
                total += value
                square += value * value
            store(totals, place, count)
            store(totals, place + WIDTH, total)
            store(totals, place + 2 * WIDTH, square)
            place += 3 * WIDTH


def no_skill_worlds(runs: Floats, means: Floats, n_worlds: int, n_splits: int, seed: int) -> Floats:
    """PBO with each trial's mean taken out and the signs of short runs of periods flipped.

    All trials flip together, which keeps their correlations, volatilities and gaps. Drawing periods
    with replacement would put some in both halves, and widen the range. Each world draws its own
    ``n_splits`` splits, unless there are no more.
    """
    counts, sums, squares = np.moveaxis(runs, -1, 0)
    mean = means[:, None, None]
    centred = sums - counts * mean
    parts = (counts, centred, squares - mean * (sums + centred))
    unsigned = np.stack([part.sum(axis=2) for part in parts], axis=-1)

    def world(number: int) -> float:
        rng = np.random.default_rng([seed, number])
        signs = rng.choice([-1.0, 1.0], centred.shape[1:])
        totals = unsigned.copy()
        totals[..., 1] = np.einsum("tbr,br->tb", centred, signs)
        return _share_overfit(cross_validate(totals, draw_splits(len(signs), n_splits, rng)))

    return np.array(map_threads(world, range(n_worlds)))


def _share_overfit(winners: SplitWinners) -> float:
    return float(0.5 + np.sign(0.5 - winners.relative_ranks).mean() / 2)


def _fit_line(x: Floats, y: Floats) -> tuple[float, float]:
    """The least-squares slope and intercept; a flat line if ``x`` does not vary."""
    gaps = x - x.mean()
    slope = float((gaps * y).sum() / (gaps * gaps).sum()) if np.ptp(x) > 1e-12 else 0.0
    return slope, float(y.mean() - slope * x.mean())
