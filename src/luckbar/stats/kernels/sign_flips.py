"""The kernel of `luckbar.max_sharpe_test`: every trial's score under random signs on its blocks.

Four blocks can be signed in only sixteen ways. So those sums are tabulated, for eight trials side
by side, and a resample's total is a quarter as many additions as there are blocks. Totals are
turned into scores, and reduced at once to what the step-down needs, so nothing of size trials x
resamples is kept.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from luckbar.stats.checks import Flags, Floats, Ints
from luckbar.stats.cornish_fisher import normal_score, skewed_score
from luckbar.support.jit import kernel
from luckbar.support.lanes import WIDTH, aligned, largest, load, spread, store

SCORE_TIE = 1e-9
"""Added to every null score, so that a tie counts against the trial whatever the rounding."""

_RESAMPLES_PER_BATCH = 512  # bounds the intervals that one call of the kernel can close
# The figures that follow a trial's weights in a tile.
_SCORE, _CONCENTRATION, _LEFT_SKEW, _ERROR = range(-4, 0)

_normal_score, _skewed_score = kernel()(normal_score), kernel()(skewed_score)


@dataclass(frozen=True)
class Exceedances:
    """For each resample, the observed scores that it counts against, as closed intervals.

    In a step-down test a resample counts against a score x if some trial whose observed score is at
    most x has a null score of at least x. So each trial contributes the interval from its observed
    score to its null score. The union is one or two intervals as a rule, and unions can be taken
    in any order, so trials can be scanned in groups and only once.

    The null scores may still be raised after the scan, for a slow drift. So an empty interval,
    whose ``high`` is below its ``low``, is kept too, unless an earlier one reaches as high.

    Attributes
    ----------
    resample, low, high
        One entry an interval. The intervals of one resample do not overlap.
    """

    resample: Ints
    low: Floats
    high: Floats

    def count(self, scores: Floats) -> Ints:
        """How many resamples count against each score."""
        real = self.low <= self.high
        begun = np.searchsorted(np.sort(self.low[real]), scores, "right")
        return begun - np.searchsorted(np.sort(self.high[real]), scores, "left")


@dataclass(frozen=True)
class NullScores:
    """What is kept of some trials' scores under no skill.

    Attributes
    ----------
    exceedances
        What the step-down needs.
    highest_scores, highest_sharpes
        The highest null score, and the highest null Sharpe ratio, in each resample.
    """

    exceedances: Exceedances
    highest_scores: Floats
    highest_sharpes: Floats

    def widened(self, factor: float) -> NullScores:
        """With every positive null score multiplied by ``factor``, which is at least 1."""
        if factor == 1:
            return self

        def widen(scores: Floats) -> Floats:
            return np.maximum(scores, factor * scores)

        exceedances = unite([replace(self.exceedances, high=widen(self.exceedances.high))])
        return NullScores(exceedances, widen(self.highest_scores), widen(self.highest_sharpes))


def merge_null_scores(parts: list[NullScores]) -> NullScores:
    """The null scores of several groups of trials together."""
    return NullScores(
        unite([part.exceedances for part in parts]),
        np.array([part.highest_scores for part in parts]).max(axis=0),
        np.array([part.highest_sharpes for part in parts]).max(axis=0),
    )


def unite(parts: list[Exceedances]) -> Exceedances:
    """The union of the intervals, resample by resample."""
    resample = np.concatenate([part.resample for part in parts])
    low = np.concatenate([part.low for part in parts])
    high = np.concatenate([part.high for part in parts])
    order = np.lexsort((low, resample))
    resample, low, high = resample[order], low[order], high[order]
    n_kept = _join_sorted(resample, low, high)
    return Exceedances(resample[:n_kept], low[:n_kept], high[:n_kept])


@kernel()
def _join_sorted(resample: Ints, low: Floats, high: Floats) -> int:
    """Join, in place, intervals that are sorted by resample and start. Returns how many remain."""
    last = -1
    for i in range(len(low)):
        if last < 0 or resample[i] != resample[last] or min(low[i], high[i]) > high[last]:
            last += 1
            resample[last], low[last], high[last] = resample[i], low[i], high[i]
        else:
            high[last] = max(high[last], high[i])
    return last + 1


@dataclass(frozen=True)
class BlockWeights:
    """Each trial's block sums, scaled so that its coarse and fine squares add up to 1.

    ``fine`` has a row only for the trials that ``uses_fine`` flags. ``concentration`` is the
    sum of the weights' fourth powers.
    """

    coarse: Floats
    uses_fine: Flags
    fine: Floats
    concentration: Floats


def flip_signs(
    weights: BlockWeights,
    scores: Floats,
    left_skew: Floats,
    errors: Floats,
    packed_signs: NDArray[np.uint8],
) -> NullScores:
    """Score every trial in every resample.

    ``errors`` turn scores into Sharpe ratios, and ``packed_signs`` is resamples x blocks, eight
    signs a byte.
    """
    figures = np.array([scores, weights.concentration, left_skew, errors]).T
    mixed = weights.uses_fine
    trials = np.concatenate([weights.coarse, figures], axis=1)
    if not len(weights.fine):
        return _flip_group(trials, packed_signs)
    with_fine = np.concatenate([weights.coarse[mixed], weights.fine, figures[mixed]], axis=1)
    groups = trials[~mixed], with_fine  # apart, since fine weights make five times the work
    return merge_null_scores([_flip_group(group, packed_signs) for group in groups if len(group)])


def _flip_group(trials: Floats, packed_signs: NDArray[np.uint8]) -> NullScores:
    """The null scores of some trials, each a row of weights and then four figures."""
    n_resamples, n_blocks = len(packed_signs), trials.shape[1] - 4
    rising = trials[:, _SCORE].argsort()
    # For each resample: the start of its open interval, its highest score, which is that
    # interval's end, and its highest Sharpe ratio.
    state = np.full((3, n_resamples), -np.inf)
    table, lucky = aligned(n_blocks // 4, 16, WIDTH), aligned(_RESAMPLES_PER_BATCH, WIDTH)
    tile = np.empty((trials.shape[1], WIDTH))
    spare = np.empty((len(trials) * _RESAMPLES_PER_BATCH, 3))
    closed = []
    for first in range(0, n_resamples, _RESAMPLES_PER_BATCH):
        signs = packed_signs[first : first + _RESAMPLES_PER_BATCH]
        n_closed = _flip_tiles(trials, rising, signs, first, tile, table, lucky, state, spare)
        closed.append(spare[:n_closed].T.copy())
    still_open = np.array([np.arange(n_resamples), state[0], state[1]])
    resample, low, high = np.concatenate([*closed, still_open], axis=1)
    return NullScores(Exceedances(resample.astype(np.int64), low, high), state[1], state[2])


@kernel(fastmath={"nnan", "nsz"})
def _flip_tiles(
    trials: Floats,
    rising: Ints,
    signs: NDArray[np.uint8],
    first: int,
    tile: Floats,
    table: Floats,
    lucky: Floats,
    state: Floats,
    closed: Floats,
) -> int:
    """Extend each resample's open interval [low, high], or close it and open the next.

    Trials are taken in ``rising`` order of their observed scores, eight to a tile. ``signs`` are
    the resamples from ``first`` on, and the next three arrays are working space. Returns how many
    intervals it wrote to ``closed``.
    """
    low, high, best_sharpe = state[0, first:], state[1, first:], state[2, first:]
    n_closed = 0
    for top in range(0, len(trials), WIDTH):
        for k in range(WIDTH):
            trial = rising[min(top + k, len(trials) - 1)]  # the last fills spare lanes
            for i in range(len(tile)):
                tile[i, k] = trials[trial, i]
        _tabulate(tile, table)
        for b in range(len(signs)):
            left = right = spread(0.0)
            for byte in range(len(table) // 2):
                bits = np.int64(signs[b, byte])
                left += load(table, (32 * byte + (bits >> 4)) * WIDTH)
                right += load(table, (32 * byte + 16 + (bits & 15)) * WIDTH)
            store(lucky, b * WIDTH, left + right)

        concentration, left_skew = load(tile[_CONCENTRATION], 0), load(tile[_LEFT_SKEW], 0)
        for b in range(len(signs)):
            score = _normal_score(load(lucky, b * WIDTH), concentration)
            store(lucky, b * WIDTH, _skewed_score(score, left_skew) + SCORE_TIE)

        observed, error = tile[_SCORE], load(tile[_ERROR], 0)
        for b in range(len(signs)):
            highest = largest(load(lucky, b * WIDTH))
            if high[b] < min(observed[WIDTH - 1], highest):  # some trial may open an interval
                for k in range(WIDTH):
                    if high[b] < min(observed[k], lucky[b, k]):
                        if low[b] > -np.inf:
                            closed[n_closed, 0], closed[n_closed, 1] = first + b, low[b]
                            closed[n_closed, 2] = high[b]
                            n_closed += 1
                        low[b] = observed[k]
                    high[b] = max(high[b], lucky[b, k])
            high[b] = max(high[b], highest)
            best_sharpe[b] = max(best_sharpe[b], largest(load(lucky, b * WIDTH) * error))
    return n_closed


@kernel()
def _tabulate(tile: Floats, table: Floats) -> None:
    """Fill ``table[g, bits]`` with the sum of the g-th four weights, where a set bit is a plus."""
    for group in range(len(table)):
        for bits in range(16):
            total = spread(0.0)
            for i in range(4):
                total += load(tile, (4 * group + i) * WIDTH) * (2 * (bits >> (3 - i) & 1) - 1)
            store(table, (16 * group + bits) * WIDTH, total)
