"""What a few trials, spread from the best to the worst, show of the whole search."""

import numpy as np

from luckbar.search.findings import Curves
from luckbar.search.sample import JudgedReturns
from luckbar.stats.checks import Floats
from luckbar.stats.sharpe import SharpeRatios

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
    everyone = np.zeros(len(spread))
    for trial in spread.T:
        everyone[~np.isnan(trial)] += _standardised(trial)
    rides = np.empty(spread.shape[1], bool)
    for i, trial in enumerate(spread.T):
        own = _standardised(trial)
        others = everyone[~np.isnan(trial)] - own
        rides[i] = own @ others > _SHARED_EXPOSURE * np.linalg.norm(own) * np.linalg.norm(others)
    return bool(rides[0] and rides.mean() >= 0.9)


def _standardised(trial: Floats) -> Floats:
    known = trial[~np.isnan(trial)]
    known -= known.mean()
    return known / (np.sqrt(known @ known / len(known)) or 1.0)


def equity_curves(sample: JudgedReturns, spread: Floats) -> Curves:
    """The curves that the report draws, thinned to a size that does not grow with the input."""
    compounded = sample.data.units != "currency" and not (spread <= -1).any()
    rows = _evenly_spaced(np.arange(sample.n_periods), _MOST_TIMES)
    levels = np.column_stack([_accumulate(column, compounded)[rows] for column in spread.T])
    numbers = rows + 1 + (sample.rows.start or 0)
    return Curves(numbers if sample.dates is None else sample.dates[rows], levels, compounded)


def _evenly_spaced(items: np.ndarray, most: int) -> np.ndarray:
    return items[np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(np.int64)]


def _accumulate(returns: np.ndarray, compounded: bool) -> np.ndarray:
    """The running sum, of logarithms if compounded; NaN outside the trial's history."""
    levels = np.nancumsum(np.log1p(returns) if compounded else returns)
    present = ~np.isnan(returns)
    levels[: np.argmax(present)] = np.nan
    levels[len(levels) - np.argmax(present[::-1]) :] = np.nan
    return levels
