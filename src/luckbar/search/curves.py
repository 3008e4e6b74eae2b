"""What a few trials, spread from the best to the worst, show of the whole search."""

from functools import reduce

import numpy as np

from luckbar.search.findings import Curves
from luckbar.search.sample import JudgedReturns
from luckbar.stats.checks import Floats, Ints
from luckbar.stats.sharpe import SharpeRatios
from luckbar.support.threads import single_threaded

_MOST_OTHERS = 40
_MOST_TIMES = 400
# A rule that is long a fifth of the time has a correlation of 0.45 with its market.
_SHARED_EXPOSURE = 0.4


def spread_of_trials(sample: JudgedReturns, moments: SharpeRatios, winner: int) -> Floats:
    """The hedged returns of the winner, and then of others from the best to the worst."""
    eligible = np.flatnonzero(moments.eligible)
    ranked = eligible[np.argsort(-moments.sharpe[eligible])]
    n_others = min(_MOST_OTHERS, max(2, sample.most_columns // 2))
    others = _evenly_spaced(ranked[ranked != winner], n_others)
    return sample.columns(np.append(winner, others), hedged=True)


def ride_one_exposure(spread: Floats) -> bool:
    """Whether the winner, and nine in ten of all these trials, move with the sum of the others."""
    if spread.shape[1] < 2:
        return False

    def rides(trial: Floats, everyone: Floats) -> bool:
        own = _standardised(trial)
        others = np.where(np.isnan(trial), 0, everyone - own)
        return bool(own @ others > _SHARED_EXPOSURE * np.linalg.norm(own) * np.linalg.norm(others))

    with single_threaded():
        everyone = reduce(np.add, map(_standardised, spread.T))
        each = (rides(trial, everyone) for trial in spread.T)
        return next(each) and (1 + sum(each)) / spread.shape[1] >= 0.9


def _standardised(trial: Floats) -> Floats:
    """With mean 0 and deviation 1, and 0 where a return is missing."""
    missing = np.isnan(trial)
    own, n_known = np.where(missing, 0, trial), len(trial) - np.count_nonzero(missing)
    own -= own.sum() / n_known
    own[missing] = 0
    own /= np.sqrt(own @ own / n_known) or 1.0
    return own


def equity_curves(sample: JudgedReturns, spread: Floats) -> Curves:
    """The curves that the report draws, thinned to a size that does not grow with the input."""
    compounded = sample.data.units != "currency" and not (spread <= -1).any()
    rows = _evenly_spaced(np.arange(sample.n_periods), _MOST_TIMES)
    levels = np.column_stack([_accumulate(column, compounded, rows) for column in spread.T])
    numbers = rows + 1 + (sample.rows.start or 0)
    return Curves(numbers if sample.dates is None else sample.dates[rows], levels, compounded)


def _evenly_spaced(items: np.ndarray, most: int) -> np.ndarray:
    return items[np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(np.int64)]


def _accumulate(returns: Floats, compounded: bool, rows: Ints) -> Floats:
    """The running sum at ``rows``, of logarithms if compounded; NaN outside the trial's history."""
    steps, missing = np.log1p(returns) if compounded else returns.copy(), np.isnan(returns)
    steps[missing] = 0
    levels = np.add.reduceat(steps, np.append(0, rows[:-1] + 1)).cumsum()
    first, stop = np.argmin(missing), len(returns) - np.argmin(missing[::-1])
    return np.where((first <= rows) & (rows < stop), levels, np.nan)
