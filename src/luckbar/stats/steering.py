"""Whether the order of a search's trials shows that later ones were chosen by earlier scores.

A test that takes the trials as given does not hold for such a search, because an optimiser covers
far more ground than the trials that it runs.

Notes
-----
There are five statistics. Together they are a diagnostic, whose error rates are measured by
simulation and not proved.

1. The rise. The scores of a random search are exchangeable, whatever its edge, while those of a
   steered search rise. This is tested over the whole search by Spearman's correlation with the
   order, and, for a search that restarts, by Kendall's S over the pairs that are close in order::

       S = sum of sign(s[j] - s[i]) over 0 < j - i <= w,   var(S) = (m + sum of d[i]**2) / 3

   Here m counts the pairs, and d[i] is trial i's earlier partners less its later ones.
2. The regularity. A grid may rise too, but neighbours in a grid have similar scores, and its rows
   repeat a pattern. So the differences s[i + 1] - s[i] have an autocorrelation near 0 at lag 1, or
   a high one at the length of a row. Trials drawn afresh around the best so far have -1/2 at lag 1
   and 0 elsewhere. Rows that repeat closely are taken as a grid.
3. The parents, which need returns. A trial's parent is the earlier trial that it is most
   correlated with. Trials that resemble no earlier one were not built on any. In a grid, parents
   stand at a few fixed distances. If they do, or the scores are regular, a rise counts only if the
   parents also scored higher than the trials around them, as those of an optimiser do.
4. The leaning, which needs returns too. Of two consecutive trials, a later one leans to that with
   which it is more correlated. A grid goes on to sweep both sides of them whatever they scored.
   If its rows peak a share x of the way along, later trials lean to the better one in 1 - x / 2 of
   the pairs that rise, and in (1 + x) / 2 of those that fall, so the lesser share is at most 3/4.
   Sweeps of one parameter at a time have rows too, but they go on from the best of each row, and
   both shares are higher. With a rise, that is steering whatever the other signs say.
5. The crowding. An optimiser piles its trials up near the best. So their scores have a long lower
   tail, by Bowley's skewness at the deciles, and better trials are more correlated with their
   nearest neighbours. The tail confirms a rise. Where sorting by score has destroyed the order,
   these two signs are all that is left.

References
----------
Mann, H. B. (1945). Nonparametric tests against trend. Econometrica 13, 245-259.
"""

import math
from collections.abc import Callable

import numpy as np

from luckbar.stats.checks import TIE, Floats, Ints
from luckbar.stats.ranks import standard_ranks

MOST_COMPARED = 1000
"""Trials up to which every pair's correlation is computed, to find their parents."""

_FEWEST_TRIALS = 8
# A random search exceeds this in one of the two tests of a rise about once in 300.
_CLEAR_RISE = 3.0
# Steering lifts the bulk of the scores. A few strong trials that happen to come last do not.
_BULK = 0.8
_CLOSE_IN_ORDER = 20
_NEIGHBOURS = 10
# Tuning constants. An optimiser's trials have a correlation of 0.5 or more with their parents.
_UNRELATED = 0.3
# In a grid of up to three parameters, the three commonest distances hold most of the parents.
_N_DISTANCES, _MOST_PARENTS = 3, 0.5
# An optimiser's steps stay below this autocorrelation, and grids of weights are far above it.
_REPEATED_ROWS = 0.45
# Only the next few rows count, since a grid that drifts towards its best trials also leans to them.
_N_LEANING = 100
# A grid's 3/4, with room for short and uneven rows.
_MOST_LEANING = 0.85
# The parents' advantage stays below this in grids of trading rules.
_ADVANTAGE = 4.0
# Either sign of crowding must exceed this, which fewer trials would do by chance.
_CROWDED, _FEWEST_CROWDED, _N_NEAREST = 0.5, 50, 3


def shows_steering(
    sharpe: Floats,
    load: Callable[[Ints], Floats] | None = None,
    *,
    rise: float = _CLEAR_RISE,
    may_be_grid: bool = True,
) -> bool:
    """Whether these trials improve on one another as an optimiser's do.

    Parameters
    ----------
    sharpe
        Each trial's score, in the order in which they were run; NaN if it has none.
    load
        Gives periods x the trials at some positions. It is called at most once.
    rise
        The rise in the scores, in standard errors, below which the answer is no.
    may_be_grid
        False if the parameters are known not to form one. Rows then come from sweeping one
        parameter at a time.

    Examples
    --------
    >>> noise = np.random.default_rng(0).standard_normal(200)
    >>> shows_steering(noise), shows_steering(noise + np.linspace(0, 3, 200))
    (False, True)
    """
    live = np.flatnonzero(~np.isnan(sharpe))
    scores = sharpe[live]
    if len(scores) < _FEWEST_TRIALS or is_sorted(scores) or _rise(scores) < rise:
        return False
    at_lag_one, of_rows = _autocorrelations_of_steps(scores)
    has_rows = of_rows > _REPEATED_ROWS
    if crowds_the_best(scores) and not (has_rows and may_be_grid):
        return True
    is_regular = at_lag_one + of_rows > 0
    if load is None or len(live) > MOST_COMPARED:
        return not (has_rows or is_regular)
    correlations = _correlations(load(live))
    if leaning(scores, correlations) > _MOST_LEANING:
        return True
    parents, with_parents = _parents(correlations)
    if has_rows or np.median(with_parents) < _UNRELATED:
        return False
    at_each_distance = np.sort(np.bincount(np.arange(1, len(scores)) - parents))
    if is_regular or at_each_distance[-_N_DISTANCES:].sum() > _MOST_PARENTS * len(parents):
        return parents_advantage(scores, parents) > _ADVANTAGE
    return True


def crowds_the_best(sharpe: Floats, load: Callable[[Ints], Floats] | None = None) -> bool:
    """Whether these trials, in any order, pile up near the best as an optimiser's do.

    The arguments are those of `shows_steering`.
    """
    live = np.flatnonzero(~np.isnan(sharpe))
    if len(live) < _FEWEST_CROWDED:
        return False
    low, middle, high = np.quantile(sharpe[live], [0.1, 0.5, 0.9])
    if (middle - low) - (high - middle) > _CROWDED * (high - low):
        return True
    if load is None or len(live) > MOST_COMPARED:
        return False
    nearest = np.sort(_correlations(load(live)), axis=1)[:, -1 - _N_NEAREST : -1].mean(axis=1)
    is_related = np.median(nearest) >= _UNRELATED
    return bool(is_related and standard_ranks(sharpe[live]) @ standard_ranks(nearest) > _CROWDED)


def is_sorted(sharpe: Floats) -> bool:
    """Whether the trials stand in the order of their scores, which hides the order of the run."""
    steps = np.diff(sharpe[~np.isnan(sharpe)])
    return bool((steps >= 0).all() or (steps <= 0).all())


def find_parents(returns: Floats) -> tuple[Ints, Floats]:
    """For each trial but the first, the earlier one most like it, and their correlation."""
    return _parents(_correlations(returns))


def leaning(scores: Floats, correlations: Floats) -> float:
    """How often the next trials are more like the better of two consecutive ones.

    It is the lesser of that share among the pairs whose score rises and among those whose score
    falls. A pair counts by the difference of its scores, and ties are left out.
    """
    nearer = np.tril(np.triu(np.diff(correlations, axis=0), 2), _N_LEANING + 1)
    to_second, to_first = (nearer > TIE).sum(axis=1), (nearer < -TIE).sum(axis=1)
    rises, falls = np.maximum(np.diff(scores), 0), np.maximum(-np.diff(scores), 0)
    return min(
        float(steps @ to_better / (steps @ (to_second + to_first) or 1.0))
        for steps, to_better in ((rises, to_second), (falls, to_first))
    )


def parents_advantage(scores: Floats, parents: Ints) -> float:
    """The mean share of their neighbours in order that parents beat, less 1/2, times sqrt(12 K)."""
    wins, n_neighbours = np.zeros((2, len(scores)))
    for lag in range(1, _NEIGHBOURS + 1):
        signs = np.sign(scores[lag:] - scores[:-lag])
        wins[lag:] += signs
        wins[:-lag] -= signs
        n_neighbours[lag:] += 1
        n_neighbours[:-lag] += 1
    return float(np.mean((wins / n_neighbours)[parents]) / 2 * math.sqrt(12 * len(scores)))


def _parents(correlations: Floats) -> tuple[Ints, Floats]:
    earlier = np.where(np.tri(len(correlations), k=-1, dtype=bool), correlations, -np.inf)[1:]
    return earlier.argmax(axis=1), earlier.max(axis=1)


def _correlations(returns: Floats) -> Floats:
    present = ~np.isnan(returns)
    deviations = returns - returns.mean(axis=0, where=present)
    deviations[~present] = 0
    products = deviations.T @ deviations
    lengths = np.sqrt(products.diagonal())
    lengths[lengths == 0] = 1
    return np.asarray(products / lengths / lengths[:, None])


def _rise(scores: Floats) -> float:
    """The larger of two statistics that are standard normal for scores in random order."""
    bulk = scores[scores <= np.quantile(scores, _BULK)]
    n = len(bulk)
    spearman = standard_ranks(bulk) @ standard_ranks(np.arange(n, dtype=np.float64))
    lags = range(1, _CLOSE_IN_ORDER + 1)
    kendall = sum(np.sign(bulk[lag:] - bulk[:-lag]).sum() for lag in lags)
    n_earlier = np.minimum(np.arange(n), _CLOSE_IN_ORDER)
    variance = (n_earlier.sum() + ((n_earlier - n_earlier[::-1]) ** 2).sum()) / 3
    return float(max(spearman * math.sqrt(n - 1), kendall / math.sqrt(variance)))


def _autocorrelations_of_steps(scores: Floats) -> tuple[float, float]:
    """The rank autocorrelation of the scores' differences at lag 1, and their highest later one."""
    steps = standard_ranks(np.diff(scores))
    autocorrelations = np.fft.irfft(np.abs(np.fft.rfft(steps, 2 * len(steps))) ** 2)
    return float(autocorrelations[1]), float(autocorrelations[2 : len(scores) // 2].max())
