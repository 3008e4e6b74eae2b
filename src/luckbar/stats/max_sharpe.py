"""The default verdict: could the best Sharpe ratio of a search be luck?

`max_sharpe_test` is three steps, which a search too large for memory can also take itself:
`draw_signs`, `scan_trials` on each group of columns, and `conclude_max_sharpe` on the merged scans.
Equation numbers are those of docs/verdict.md.
"""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field, fields
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from luckbar.errors import InputError
from luckbar.stats.checks import (
    Flags,
    Floats,
    Ints,
    Labels,
    Seed,
    as_generator,
    check_count,
    check_frequency,
    check_level,
    check_resamples,
)
from luckbar.stats.cornish_fisher import normal_score, skewed_score
from luckbar.stats.kernels.columns import scaled_rows
from luckbar.stats.kernels.sign_flips import (
    SCORE_TIE,
    BlockWeights,
    Exceedances,
    NullScores,
    flip_signs,
    merge_null_scores,
)
from luckbar.stats.long_run_variance import (
    N_COARSE,
    N_FINE,
    BlockSums,
    long_run_variance,
    sum_in_blocks,
)
from luckbar.stats.matrix import ReturnsLike, ReturnsMatrix, as_matrix
from luckbar.stats.results import Result, monte_carlo_error
from luckbar.stats.sharpe import MIN_PERIODS, SharpeRatios, annualize_if_known, names
from luckbar.stats.slow_drift import DriftEvidence
from luckbar.support.keywords import checks_keywords
from luckbar.support.threads import map_in_turns, scan_and_merge

DEFAULT_RESAMPLES = 9999
"""At a p-value of 0.05 this leaves a Monte Carlo error of 0.002."""

# Tuning constants, whose effect the ``calibration`` experiment measures. Coarse blocks keep the
# correlation between trials that takes weeks to show, but signs on them are too few when a handful
# of blocks carry a trial's variance. Its concentration is 0.06 on average for normal returns, and
# above 0.13 once in 700, so ordinary trials use coarse blocks alone. At 0.25, which is that of four
# equal blocks, a trial uses fine blocks alone.
_ALL_COARSE_BELOW, _ALL_FINE_ABOVE = 0.13, 0.25
# A guard: the least standard error, as a share of that of independent returns. Trades that
# all earn the same would otherwise have an error of zero. An autoregression reaches it only at a
# coefficient of -0.92, which is past the lowest that is fitted.
_LEAST_ERROR = 0.2

# A piece is one thread's unit of work.
_TRIALS_PER_PIECE = 1024
_CELLS_PER_PIECE = 2_000_000
_RESAMPLES_AT_ONCE = 8_000_000  # over the pieces in hand, each of which keeps 50 bytes a resample


@dataclass(frozen=True)
class MaxSharpeResult(Result):
    """The verdict on a search. Arrays have one entry a trial, and Sharpe ratios are per period.

    Attributes
    ----------
    p_value, mc_error
        The p-value of "no trial has skill", and its Monte Carlo standard error.
    adjusted_p_values, adjusted_mc_errors
        Step-down p-values that allow for the whole search; 1 for a trial that is not tested.
    significant
        Whether each adjusted p-value is at most ``alpha``.
    luck_bar_median, luck_bar_critical
        The best Sharpe ratio that this search reaches by luck half of the time, and a share
        ``alpha`` of the time.
    lucky_maxima
        The best Sharpe ratio of each resample.
    winner
        The position of the tested trial with the highest Sharpe ratio.
    sharpe, sharpe_errors, n_periods
        Each trial's Sharpe ratio, its standard error under no skill, and its number of returns.
    scores, critical_score
        Each trial's evidence as a standard normal score, and the score that luck exceeds a share
        ``alpha`` of the time.
    drift_factor
        What the scores of luck were multiplied by, for a slow drift that the trials show together.
        It is 1 if they show none.
    tested
        False for a trial that is dead or has fewer than `MIN_PERIODS` returns.
    """

    p_value: float
    mc_error: float
    luck_bar_median: float
    luck_bar_critical: float
    winner: int
    critical_score: float
    drift_factor: float
    alpha: float
    n_resamples: int
    n_unseen: int
    periods_per_year: float | None
    adjusted_p_values: Floats = field(repr=False)
    adjusted_mc_errors: Floats = field(repr=False)
    significant: Flags = field(repr=False)
    sharpe: Floats = field(repr=False)
    sharpe_errors: Floats = field(repr=False)
    scores: Floats = field(repr=False)
    n_periods: Ints = field(repr=False)
    tested: Flags = field(repr=False)
    lucky_maxima: Floats = field(repr=False)
    labels: Labels = field(repr=False)
    dead_labels: Labels = field(repr=False)
    _scale: ScoreScale = field(repr=False)

    @property
    def luck_bar_median_annual(self) -> float | None:
        """``luck_bar_median`` a year, if ``periods_per_year`` was given."""
        return annualize_if_known(self.luck_bar_median, self.periods_per_year)

    @property
    def luck_bar_critical_annual(self) -> float | None:
        """``luck_bar_critical`` a year, if ``periods_per_year`` was given."""
        return annualize_if_known(self.luck_bar_critical, self.periods_per_year)

    @property
    def significant_labels(self) -> tuple[Hashable, ...]:
        """The names of the significant trials."""
        return names(self.labels, np.flatnonzero(self.significant))

    @cached_property
    def hurdles(self) -> Floats:
        """The Sharpe ratio that each trial needs, on its own history, to beat the whole search.

        Short or autocorrelated trials need more than the luck bar and long ones less. It is
        infinite where the history is too short for any Sharpe ratio to do, and NaN if not tested.
        """
        return _spread(self._scale.sharpe_for(self.critical_score), self.tested, np.nan)


@checks_keywords()
def max_sharpe_test(
    returns: ReturnsLike,
    *,
    alpha: float = 0.05,
    n_resamples: int = DEFAULT_RESAMPLES,
    n_trials: int | None = None,
    n_unseen: int = 0,
    periods_per_year: float | None = None,
    rng: Seed = 0,
) -> MaxSharpeResult:
    """Test whether any trial of a search has a positive Sharpe ratio, and which.

    The test needs no trial count and no tuning. Each trial's Sharpe ratio becomes a normal score
    that allows for its own length, serial correlation and trading frequency. Random signs on blocks
    of periods, shared by all trials, give the scores that luck would produce with the same
    correlation and skewness. Duplicates, dead columns, order and scale change nothing.

    Parameters
    ----------
    returns
        Periods x trials, in excess of the benchmark. NaN means no return in that period.
    alpha
        The accepted chance of calling any luck skill.
    n_resamples
        The smallest possible p-value is ``1 / (n_resamples + 1)``.
    n_trials, n_unseen
        If some trials were not kept, give either the total that were run or the number that are
        missing. Each missing one counts as independent, and like the best with a long history.
    periods_per_year
        Needed only for the annual luck bars.
    rng
        A seed or generator; None for fresh entropy.

    Returns
    -------
    MaxSharpeResult

    Notes
    -----
    This is a step-down test of the maximum, like Romano and Wolf's, with a wild bootstrap on
    blocks. The manual's page verdict.md defines every quantity. In outline:

    1. Trial k's t-statistic is its Sharpe ratio over a standard error from `long_run_variance`.
    2. That becomes a score z[k] that is close to standard normal without skill, allowing for the
       error's degrees of freedom and for how few blocks carry the variance.
    3. The trial's block sums are scaled to weights w[k, j] whose squares add up to 1. Resample b
       draws one sign e[b, j] a block, and ``sum_j e[b, j] w[k, j]``, corrected for its light tails
       and for left skew, is the null score z*[b, k].
    4. If the trials' long blocks together show more variance than their standard errors allow for,
       every positive null score is multiplied by one ``drift_factor``.
    5. With B resamples, the adjusted p-value of trial k is the largest p[i] with z[i] >= z[k]::

           p[i] = (1 + #{b : max(z*[b, l] for l with z[l] <= z[i]) >= z[i]}) / (1 + B)

    The combination is luckbar's own. Its error rates are measured by simulation, not proved.

    References
    ----------
    Romano, J. P. and Wolf, M. (2005). Stepwise multiple testing as formalized data snooping.
    Econometrica 73, 1237-1282.

    Shao, X. (2010). The dependent wild bootstrap. Journal of the American Statistical Association
    105, 218-235.

    Wallace, D. L. (1959). Bounds on normal approximations to Student's and the chi-square
    distributions. Annals of Mathematical Statistics 30, 1121-1130.

    Examples
    --------
    >>> returns = np.random.default_rng(1).standard_normal((750, 200))
    >>> max_sharpe_test(returns).p_value > 0.05
    True
    >>> returns[:, 7] += 0.25
    >>> np.flatnonzero(max_sharpe_test(returns).significant).tolist()
    [7]
    """
    check_level("alpha", alpha)
    check_frequency(periods_per_year)
    signs = draw_signs(n_resamples, rng)
    matrix = as_matrix(returns)
    n_unseen = count_unseen(n_trials, n_unseen, matrix.values.shape[1])
    return conclude_max_sharpe(
        scan_trials(matrix, signs),
        matrix.moments,
        signs,
        alpha=alpha,
        n_unseen=n_unseen,
        periods_per_year=periods_per_year,
    )


def count_unseen(n_trials: int | None, n_unseen: int, n_given: int) -> int:
    """The trials that were run and not kept, from either of the two options that can say so."""
    n_unseen = check_count("n_unseen", n_unseen, least=0)
    if n_trials is None:
        return n_unseen
    if n_unseen:
        raise InputError("Both `n_trials` and `n_unseen` are given.", mend="Pass one of them.")
    return check_count("n_trials", n_trials, least=n_given) - n_given


@dataclass(frozen=True)
class ScoreScale:
    """What turns each trial's Sharpe ratio into a score; one entry a trial.

    Attributes
    ----------
    sharpe_error
        The standard error of the Sharpe ratio under no skill, allowing for serial correlation.
    degrees
        The degrees of freedom of that error.
    n_blocks, concentration
        The active fine blocks, and how unevenly they share the variance.
    left_skew
        As in `LongRunVariance`.
    """

    sharpe_error: Floats
    degrees: Floats
    n_blocks: Floats
    concentration: Floats
    left_skew: Floats

    def score(self, sharpe: Floats) -> Floats:
        """A Sharpe ratio for each trial, as a score that is standard normal under no skill (7, 9).

        The t-statistic goes to the self-normalised sum of blocks with the same tail probability,
        and that to a normal quantile. So the score stays right when few trades carry the variance.
        """
        t = sharpe / self.sharpe_error
        # Wallace's approximation to a squared normal quantile, at our degrees of freedom, and then
        # backwards at n_blocks - 1. The floor of 0.5 is its value for two blocks.
        z_squared = (self.degrees - 0.5) * np.log1p(t * t / self.degrees)
        sum_squared = -self.n_blocks * np.expm1(-z_squared / np.maximum(self.n_blocks - 1.5, 0.5))
        return normal_score(np.copysign(np.sqrt(sum_squared), t), self.concentration)

    def sharpe_for(self, score: float) -> Floats:
        """The Sharpe ratio that each trial needs for ``score``; infinite if none would do."""
        low, high = np.full((2, len(self.degrees)), [[-40.0], [40.0]])
        for _ in range(40):  # bisection on the inverse hyperbolic sine of the t-statistic
            middle = (low + high) / 2
            enough = self.score(np.sinh(middle) * self.sharpe_error) > score
            low, high = np.where(enough, low, middle), np.where(enough, middle, high)
        return np.where(high < 40, np.sinh(high) * self.sharpe_error, np.inf)


def score_scale(trials: Floats, blocks: BlockSums, n_periods: Floats) -> ScoreScale:
    """The scale of live trials, given as C-ordered rows of unit variance, with their block sums."""
    estimate = long_run_variance(trials, blocks)
    error = np.maximum(np.sqrt(estimate.variance) / n_periods, _LEAST_ERROR / np.sqrt(n_periods))
    concentration = blocks.fine_shape.concentration
    return ScoreScale(error, estimate.degrees, blocks.n_active, concentration, estimate.left_skew)


def _block_weights(blocks: BlockSums) -> BlockWeights:
    """The weights that the random signs multiply (10)."""
    coarse, fine = blocks.coarse_shape, blocks.fine_shape
    span = _ALL_FINE_ABOVE - _ALL_COARSE_BELOW
    share = np.clip((_ALL_FINE_ABOVE - coarse.concentration) / span, 0, 1)
    uses_fine = share < 1
    return BlockWeights(
        blocks.coarse * (coarse.inverse_norm * np.sqrt(share))[:, None],
        uses_fine,
        blocks.fine[uses_fine] * (fine.inverse_norm * np.sqrt(1 - share))[uses_fine, None],
        share**2 * coarse.concentration + (1 - share) ** 2 * fine.concentration,
    )


@dataclass(frozen=True)
class RandomSigns:
    """The resamples, which all trials of one search share.

    Attributes
    ----------
    packed
        Resamples x blocks, eight signs a byte: the coarse blocks' and then the fine blocks'.
    unseen_uniforms
        One uniform number a resample, from which the best of any unseen trials is drawn.
    """

    packed: NDArray[np.uint8]
    unseen_uniforms: Floats

    @property
    def n_resamples(self) -> int:
        """How many resamples there are."""
        return len(self.packed)


def draw_signs(n_resamples: int, rng: Seed) -> RandomSigns:
    """Draw the resamples of one search."""
    n_resamples, generator = check_resamples(n_resamples), as_generator(rng)
    packed = generator.integers(256, size=(n_resamples, (N_COARSE + N_FINE) // 8), dtype=np.uint8)
    return RandomSigns(packed, generator.random(n_resamples))


@dataclass(frozen=True)
class MaxSharpeScan:
    """What the test keeps of some trials. ``scale`` and ``scores`` cover the tested ones."""

    scale: ScoreScale
    scores: Floats
    null: NullScores
    drift: DriftEvidence


def scan_trials(matrix: ReturnsMatrix, signs: RandomSigns) -> MaxSharpeScan:
    """Score a search, or a group of its columns, in the sample and in every resample."""
    if not len(matrix.tested):
        nothing, never = np.empty(0), np.full(signs.n_resamples, -np.inf)
        null = NullScores(Exceedances(np.empty(0, np.int64), nothing, nothing), never, never)
        drift = DriftEvidence(nothing, nothing, np.empty((0, N_COARSE - 1)))
        return MaxSharpeScan(ScoreScale(*[nothing] * len(fields(ScoreScale))), nothing, null, drift)
    most = max(min(_TRIALS_PER_PIECE, _CELLS_PER_PIECE // matrix.n_periods), 4)
    step = math.ceil(len(matrix.tested) / math.ceil(len(matrix.tested) / most))  # even pieces
    pieces = [matrix.tested[top : top + step] for top in range(0, len(matrix.tested), step)]
    mapper = partial(map_in_turns, at_once=_RESAMPLES_AT_ONCE // signs.n_resamples)
    scan = partial(_scan_piece, matrix, signs)
    return scan_and_merge(pieces, scan, merge_max_sharpe_scans, mapper=mapper)


def merge_max_sharpe_scans(scans: list[MaxSharpeScan]) -> MaxSharpeScan:
    """The scan of consecutive groups of columns that were scanned with the same signs."""
    if len(scans) == 1:
        return scans[0]
    return MaxSharpeScan(
        _concatenate([scan.scale for scan in scans]),
        np.concatenate([scan.scores for scan in scans]),
        merge_null_scores([scan.null for scan in scans]),
        _concatenate([scan.drift for scan in scans]).leaders(),
    )


def _scan_piece(matrix: ReturnsMatrix, signs: RandomSigns, columns: Ints) -> MaxSharpeScan:
    moments = matrix.moments
    sharpe, n_periods = moments.sharpe[columns], moments.n_periods[columns].astype(np.float64)
    trials = scaled_rows(matrix.values, matrix.periods, columns, 1 / moments.sd[columns])
    blocks = sum_in_blocks(trials)
    scale = score_scale(trials, blocks, n_periods)
    scores, weights = scale.score(sharpe), _block_weights(blocks)
    null = flip_signs(weights, scores, scale.left_skew, scale.sharpe_error, signs.packed)
    drift = DriftEvidence.of(blocks, sharpe, (scale.sharpe_error * n_periods) ** 2)
    return MaxSharpeScan(scale, scores, null, drift)


def _concatenate[Rows: (ScoreScale, DriftEvidence)](parts: list[Rows]) -> Rows:
    """Dataclasses of arrays with a row a trial, joined field by field."""
    by_field = zip(*(vars(part).values() for part in parts), strict=True)
    return type(parts[0])(*map(np.concatenate, by_field))


def conclude_max_sharpe(
    scan: MaxSharpeScan,
    moments: SharpeRatios,
    signs: RandomSigns,
    *,
    alpha: float = 0.05,
    n_unseen: int = 0,
    periods_per_year: float | None = None,
) -> MaxSharpeResult:
    """The result of the test, from the scan and the moments of a whole search."""
    alpha, tested = check_level("alpha", alpha), moments.testable
    check_frequency(periods_per_year)
    moments.require_live()
    if not tested.any():
        raise InputError(
            f"The longest trial has {moments.n_periods[~moments.dead].max()} returns, "
            "which is too short for a verdict.",
            mend=f"Pass periods x trials, with at least {MIN_PERIODS} periods.",
        )
    null = scan.null
    if n_unseen:
        null = merge_null_scores([null, _unseen_null_scores(scan.scale, moments, signs, n_unseen)])
    drift_factor = scan.drift.factor()
    null = null.widened(drift_factor)
    adjusted = _spread(_step_down(scan.scores, null.exceedances, signs.n_resamples), tested, 1.0)
    errors = monte_carlo_error(adjusted, signs.n_resamples)
    lucky_sharpes, lucky_scores = np.sort([null.highest_sharpes, null.highest_scores])
    return MaxSharpeResult(
        p_value=float(adjusted.min()),
        mc_error=float(errors[adjusted.argmin()]),
        luck_bar_median=_median(lucky_sharpes),
        luck_bar_critical=_critical(lucky_sharpes, alpha),
        winner=moments.winner,
        critical_score=_critical(lucky_scores, alpha),
        drift_factor=drift_factor,
        alpha=alpha,
        n_resamples=signs.n_resamples,
        n_unseen=n_unseen,
        periods_per_year=periods_per_year,
        adjusted_p_values=adjusted,
        adjusted_mc_errors=errors,
        significant=adjusted <= alpha,
        sharpe=moments.sharpe,
        sharpe_errors=_spread(scan.scale.sharpe_error, tested, np.nan),
        scores=_spread(scan.scores, tested, np.nan),
        n_periods=moments.n_periods,
        tested=tested,
        lucky_maxima=null.highest_sharpes,
        labels=moments.labels,
        dead_labels=moments.dead_labels,
        _scale=scan.scale,
    )


def _unseen_null_scores(
    scale: ScoreScale, moments: SharpeRatios, signs: RandomSigns, n_unseen: int
) -> NullScores:
    """The best of ``n_unseen`` independent trials in each resample (13).

    They take their skewness and standard error from the best trial with at least half the longest
    history: a short lucky trial's large error would inflate the luck bar. Their own scores are not
    known, so they stay in every step of the step-down.
    """
    lengths, sharpes = moments.n_periods[moments.testable], moments.sharpe[moments.testable]
    model = np.argmax(np.where(2 * lengths >= lengths.max(), sharpes, -np.inf))
    tail = -np.expm1(np.log1p(-signs.unseen_uniforms) / n_unseen)
    best = -ndtri(np.maximum(tail, 1e-300))
    best = skewed_score(best, np.full_like(best, scale.left_skew[model])) + SCORE_TIE
    exceedances = Exceedances(np.arange(len(best)), np.full(len(best), -np.inf), best)
    return NullScores(exceedances, best, best * scale.sharpe_error[model])


def _step_down(scores: Floats, exceedances: Exceedances, n_resamples: int) -> Floats:
    """The adjusted p-values (12)."""
    order = np.argsort(-scores)
    adjusted = np.empty(len(scores))
    counts = exceedances.count(scores[order])
    adjusted[order] = np.maximum.accumulate(1 + counts) / (n_resamples + 1)
    return adjusted


def _median(rising: Floats) -> float:
    return float(rising[(len(rising) - 1) // 2] + rising[len(rising) // 2]) / 2


def _critical(rising: Floats, alpha: float) -> float:
    """The draw that a statistic must exceed for an add-one p-value of at most ``alpha``."""
    rank = max(int(alpha * (len(rising) + 1) + SCORE_TIE), 1)
    return float(rising[-rank])


def _spread(values: Floats, where: Flags, elsewhere: float) -> Floats:
    """A read-only array with ``values`` at the flagged positions."""
    spread = np.full(len(where), elsewhere)
    spread[where] = values
    spread.flags.writeable = False
    return spread
