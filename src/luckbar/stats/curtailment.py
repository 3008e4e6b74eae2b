"""The decisions of `bootstrap_tests`, for simulations that need no p-values.

A resample counts against the best statistic as soon as one trial reaches it. So the count only
rises as trials are added, and once it is too high for a discovery the other trials need not be
resampled. This is exact: the resamples and the decisions are those of `bootstrap_tests`.
"""

from functools import cache, partial

import numpy as np

from luckbar.stats.block_length import draw_resamples
from luckbar.stats.checks import Ints, Seed, check_level
from luckbar.stats.kernels.resamples import Resamples
from luckbar.stats.matrix import ReturnsLike
from luckbar.stats.reality_check import reality_maximum
from luckbar.stats.resampling_scan import Maxima, Maximum, merge_maxima
from luckbar.stats.spa import sample_statistics, studentize
from luckbar.stats.tiles import TiledReturns, whole_search
from luckbar.support.lanes import WIDTH

_FEWEST_IN_A_ROUND = 4 * WIDTH  # trials; fewer cost less than the round itself


def bootstrap_decisions(
    returns: ReturnsLike, *, alpha: float, n_resamples: int, block_length: float | None, rng: Seed
) -> dict[str, bool]:
    """Whether each test of `bootstrap_tests` has a p-value of at most ``alpha``.

    Examples
    --------
    >>> returns = np.random.default_rng(0).normal(size=(200, 300))
    >>> bootstrap_decisions(returns, alpha=0.05, n_resamples=199, block_length=5, rng=0)
    {'reality_check': False, 'studentized': False, 'spa': False, 'fixed_variance_spa': False}
    """
    check_level("alpha", alpha)
    matrix = whole_search(returns)
    resamples = draw_resamples(matrix, n_resamples, block_length, rng)
    statistics = cache(partial(_highest_statistics, matrix, resamples.block_length))

    def is_lost(test: str, so_far: Maximum) -> bool:
        def too_many_reach(bar: float) -> bool:
            return bool((1 + np.count_nonzero(so_far.resampled >= bar)) / (1 + n_resamples) > alpha)

        # The first bar is lower, and free: it spares most discoveries the cost of the second.
        return too_many_reach(so_far.statistic) and too_many_reach(statistics()[test])

    maxima: Maxima = {}
    open_tests = tests = ["reality_check", "studentized", "spa", "fixed_variance_spa"]
    for columns in _rounds(matrix):
        open_tests = [t for t in open_tests if not (maxima and is_lost(t, maxima[t]))]
        if not open_tests:
            break
        scan = partial(_maxima, matrix, resamples, open_tests)
        maxima = merge_maxima([maxima, *matrix.map_pieces(scan, columns, n_resamples)])
    return {test: test in open_tests and maxima[test].p_value <= alpha for test in tests}


def _rounds(matrix: TiledReturns) -> list[Ints]:
    """An eighth of the trials, from the winner on, then twice as many, then the rest."""
    trials = np.roll(matrix.tested, -matrix.tested.searchsorted(matrix.moments.winner))
    first = max(len(trials) // (8 * WIDTH) * WIDTH, _FEWEST_IN_A_ROUND)
    return [columns for columns in np.split(trials, [first, 3 * first]) if len(columns)]


def _highest_statistics(matrix: TiledReturns, block_length: float) -> dict[str, float]:
    """Each test's statistic, or 0 if that is higher, so that the losers need not be read."""
    moments = matrix.moments
    gainers = matrix.tested[moments.sharpe[matrix.tested] > 0]
    pieces = matrix.map_pieces(
        partial(sample_statistics, matrix, block_length=block_length), gainers
    )
    spa = max((piece.max() for piece in pieces), default=0.0)
    t_statistics = moments.t_statistics[gainers]
    return {
        "reality_check": (t_statistics * moments.sd[gainers]).max(initial=0),
        "studentized": t_statistics.max(initial=0),
        "spa": spa,
        "fixed_variance_spa": spa,
    }


def _maxima(matrix: TiledReturns, resamples: Resamples, tests: list[str], columns: Ints) -> Maxima:
    """The maxima of some trials in ``tests``. Only SPA needs each resample's own variance."""
    trials = studentize(matrix, columns, resamples, "resampled" if "spa" in tests else "fixed")

    def maximum(test: str) -> Maximum:
        if test in ("reality_check", "studentized"):
            is_studentized = test == "studentized"
            return reality_maximum(matrix.moments, columns, trials.sums, studentize=is_studentized)
        scaled = trials if test == "spa" else trials.with_fixed_variance()
        resampled = scaled.null_statistics("consistent").max(axis=0)
        return Maximum.of(columns, trials.statistics, resampled)

    return {test: maximum(test) for test in tests}
