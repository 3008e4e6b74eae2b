"""A search's returns after they have been checked, with each trial's moments."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from luckbar.stats.checks import Floats, Ints, as_table
from luckbar.stats.duplicates import fingerprints
from luckbar.stats.sharpe import SharpeRatios, column_moments


@dataclass(frozen=True)
class ReturnsMatrix:
    """Checked returns. The methods take one in place of an array, and then repeat none of the work.

    Attributes
    ----------
    values
        Periods x trials, with NaN where a trial has no return. It must not be written to.
    moments
        Each trial's Sharpe ratio, moments and label.
    periods
        The rows that make up the sample that is resampled. In a whole search these are the rows in
        which some testable trial has a return, so that padding does not count as history.
    """

    values: Floats
    moments: SharpeRatios
    periods: Ints

    @classmethod
    def of(cls, values: Floats, moments: SharpeRatios) -> ReturnsMatrix:
        """The matrix of a whole search, whose moments are known."""
        testable = moments.testable
        if not testable.any() or moments.n_periods[testable].max() == len(values):
            return cls(values, moments, np.arange(len(values)))
        return cls(values, moments, np.flatnonzero(~np.isnan(values).all(axis=1, where=testable)))

    @property
    def n_periods(self) -> int:
        """The length of the sample that is resampled."""
        return len(self.periods)

    @cached_property
    def tested(self) -> Ints:
        """The positions of the trials that are neither dead nor too short."""
        return np.flatnonzero(self.moments.testable)

    @cached_property
    def fingerprints(self) -> NDArray[np.uint64]:
        """One number a trial, which is equal for trials with identical returns."""
        return fingerprints(self.values)

    def eligible(self) -> ReturnsMatrix:
        """The matrix of the trials that can win."""
        positions = np.flatnonzero(self.moments.eligible)
        if len(positions) == self.values.shape[1]:
            return self
        return ReturnsMatrix(self.values[:, positions], self.moments.take(positions), self.periods)


type ReturnsLike = ArrayLike | ReturnsMatrix


def as_matrix(returns: ReturnsLike) -> ReturnsMatrix:
    """Check a whole search's returns and compute their moments, unless that has been done."""
    if isinstance(returns, ReturnsMatrix):
        return returns
    values, labels = as_table(returns)
    return ReturnsMatrix.of(values, column_moments(values, labels))


def as_group(returns: ReturnsLike) -> ReturnsMatrix:
    """`as_matrix` for some of a search's trials. Every period is kept, for the others' sake."""
    if isinstance(returns, ReturnsMatrix):
        return returns
    values, labels = as_table(returns)
    return ReturnsMatrix(values, column_moments(values, labels), np.arange(len(values)))
