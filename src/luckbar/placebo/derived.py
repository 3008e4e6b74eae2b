"""Columns that were computed from the prices, such as a moving average or a return.

Beside placebo prices, a real moving average tells where they must go: both end at the same price.
A rule that follows the trend then loses on every placebo, and so it passes on pure noise.
"""

import numpy as np

from luckbar.stats.checks import Flags, Floats
from luckbar.stats.ranks import standard_ranks

_WINDOWS = (1, 2, 3, 5, 10, 20, 50, 100, 200)
_FEWEST_PERIODS = 60
_MOST_EXPLAINED = 0.5


def follow_prices(columns: Floats, closes: Floats) -> Flags:
    """Which columns change mostly as one asset's recent returns or its next return dictate.

    Both have a row for each period, oldest first. The measure is the adjusted R-squared of the
    ranks of a column's changes on the ranks of the returns. A signal that seldom changes escapes.
    """
    found, n_periods = np.zeros(columns.shape[1], bool), len(columns)
    if n_periods < _FEWEST_PERIODS:
        return found
    changes = standard_ranks(np.diff(columns.T, prepend=np.nan))
    periods, lags = np.arange(n_periods), (-1, *_WINDOWS)
    returns = np.empty((len(lags), n_periods))
    for closes_of_one in closes.T:
        level = np.log(closes_of_one)
        for row, lag in zip(returns, lags, strict=True):
            row[:] = standard_ranks(level - level.take(periods - lag, mode="clip"))
        correlations = returns @ changes.T
        slopes = np.linalg.lstsq(returns @ returns.T, correlations, rcond=1e-10)[0]
        unexplained = 1 - (slopes * correlations).sum(axis=0)
        found |= 1 - unexplained * n_periods / (n_periods - len(lags)) > _MOST_EXPLAINED
    return found
