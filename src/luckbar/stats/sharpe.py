"""Each trial's Sharpe ratio and moments, and the rule for trials that have none."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, fields

import numpy as np
from numpy.typing import ArrayLike

from luckbar.errors import InputError
from luckbar.stats.checks import (
    Flags,
    Floats,
    Ints,
    Labels,
    as_table,
    check_count,
    check_positive,
    refuse_infinite,
)
from luckbar.stats.results import Result
from luckbar.support.keywords import checks_keywords
from luckbar.support.text import did_you_mean
lazy from luckbar.stats.kernels.columns import power_sums

MIN_PERIODS = 12
"""Returns that a trial needs before a verdict is passed on it."""
MOST_NAMES_COMPARED = 10_000
"""Names that are searched for the nearest to a misspelt one."""


@dataclass(frozen=True)
class SharpeRatios(Result):
    """Per-period statistics, one entry a trial, each from the trial's own returns.

    Attributes
    ----------
    n_periods
        Returns that are not missing.
    mean, sd
        The standard deviation divides by ``n_periods - 1``.
    sharpe, skewness, kurtosis
        NaN for a dead trial. The last two divide by ``n_periods``; normal kurtosis is 3.
    dead
        Whether the trial is empty, constant, or constant but for rounding residue.
    labels
        A frame's column names, else positions.
    """

    n_periods: Ints
    mean: Floats
    sd: Floats
    sharpe: Floats
    skewness: Floats
    kurtosis: Floats
    dead: Flags
    labels: Labels = field(repr=False)

    @property
    def t_statistics(self) -> Floats:
        """Each Sharpe ratio times the root of its trial's length."""
        return self.sharpe * np.sqrt(self.n_periods)

    @property
    def dead_labels(self) -> tuple[Hashable, ...]:
        """The names of the dead trials."""
        return names(self.labels, np.flatnonzero(self.dead))

    @property
    def too_short(self) -> Flags:
        """Live trials with fewer than `MIN_PERIODS` returns."""
        return ~self.dead & (self.n_periods < MIN_PERIODS)

    @property
    def short_labels(self) -> tuple[Hashable, ...]:
        """The names of the live trials that are too short to test."""
        return names(self.labels, np.flatnonzero(self.too_short))

    @property
    def testable(self) -> Flags:
        """Trials that are neither dead nor too short."""
        return ~self.dead & (self.n_periods >= MIN_PERIODS)

    @property
    def eligible(self) -> Flags:
        """Trials that can win: the live ones, less those too short unless all are."""
        testable = self.testable
        return testable if testable.any() else ~self.dead

    @property
    def winner(self) -> int:
        """The position of the eligible trial with the highest Sharpe ratio; the first of a tie."""
        self.require_live()
        return int(np.argmax(np.where(self.eligible, self.sharpe, -np.inf)))

    @property
    def best(self) -> float:
        """The winner's Sharpe ratio."""
        return float(self.sharpe[self.winner])

    def position_of(self, winner: int | str | None) -> int:
        """The position of the trial that a ``winner=`` option means: a position or a name.

        None means the best trial. A dead trial is refused.
        """
        if winner is None:
            return self.winner
        if not isinstance(winner, str):
            position = check_count("winner", winner, least=0, most=len(self.labels) - 1)
        elif winner in self.labels:
            position = self.labels.index(winner)
        else:
            raise InputError(
                f"`winner` is {winner!r}, and no trial has that name.",
                mend=did_you_mean(winner, map(str, self.labels[:MOST_NAMES_COMPARED]))
                or "Pass a column's name, or its position.",
            )
        if self.dead[position]:
            raise InputError(
                f"`winner` is trial {self.labels[position]!r}, which has no Sharpe ratio.",
                mend="Choose a trial whose returns vary.",
            )
        return position

    def take(self, positions: Ints) -> SharpeRatios:
        """The statistics of the trials at ``positions``."""
        arrays = {name: getattr(self, name)[positions] for name in _PER_TRIAL}
        return SharpeRatios(**arrays, labels=names(self.labels, positions))

    def require_live(self) -> None:
        """Refuse a search in which every trial is dead."""
        if self.dead.all():
            raise InputError(
                "No trial has a Sharpe ratio: every column is constant or empty.",
                mend="Pass returns that vary, as periods x trials.",
            )


_PER_TRIAL = tuple(each.name for each in fields(SharpeRatios) if each.name != "labels")


@checks_keywords()
def sharpe_ratios(returns: ArrayLike) -> SharpeRatios:
    """The Sharpe ratio, length, mean, standard deviation, skewness and kurtosis of every trial.

    Parameters
    ----------
    returns
        Periods x trials, or one series. NaN means no return in that period.

    Returns
    -------
    SharpeRatios

    Notes
    -----
    With n returns, and m2, m3 and m4 their central moments with divisor n::

        sharpe = mean / sqrt(m2 n / (n - 1)),    skewness = m3 / m2**1.5,    kurtosis = m4 / m2**2

    Examples
    --------
    >>> ratios = sharpe_ratios([[1.0, 0.001], [2.0, 0.001], [3.0, 0.001], [np.nan, 0.001]])
    >>> ratios.sharpe.tolist(), ratios.n_periods.tolist(), ratios.dead_labels
    ([2.0, nan], [3, 4], (1,))
    """
    return column_moments(*as_table(returns))


def column_moments(values: Floats, labels: Labels | None = None) -> SharpeRatios:
    """`sharpe_ratios` of a periods x trials array of floats."""
    labels = range(values.shape[1]) if labels is None else labels
    sums = power_sums(values)
    if not np.isfinite(sums[1]).all(where=sums[0] > 0):  # an infinite return shows in the mean
        refuse_infinite(values, labels)
    return moments_from_sums(sums, labels)


def moments_from_sums(sums: Floats, labels: Labels | None = None) -> SharpeRatios:
    """Statistics from six rows: counts, any centres, and four power sums about those centres."""
    labels = range(sums.shape[1]) if labels is None else labels
    count, centre = sums[:2]
    if np.isinf(sums[5]).any():
        raise InputError(
            f"Trial {labels[int(np.argmax(sums[5]))]!r} has returns too large to compute with.",
            mend="Correct them, or mark them as missing with NaN.",
        )
    with np.errstate(divide="ignore", invalid="ignore"):
        shift, m2, m3, m4 = sums[2:] / count
        # Move the moments from the rounded mean to the exact one.
        square = shift * shift
        m4 = m4 - 4 * shift * m3 + square * (6 * m2 - 3 * square)
        m3 = m3 - shift * (3 * m2 - 2 * square)
        m2 = np.maximum(m2 - square, 0)
        mean, sd = centre + shift, np.sqrt(m2 * count / (count - 1))
        dead = is_dead(count, mean, sd)
        sharpe, skewness, kurtosis = np.where(
            dead, np.nan, (mean / sd, m3 / (m2 * np.sqrt(m2)), m4 / (m2 * m2))
        )
    return SharpeRatios(count.astype(np.int64), mean, sd, sharpe, skewness, kurtosis, dead, labels)


def names(labels: Labels, positions: Ints) -> tuple[Hashable, ...]:
    """The labels at ``positions``."""
    return tuple(labels[position] for position in positions.tolist())


def join_moments(parts: Sequence[SharpeRatios], labels: Labels | None = None) -> SharpeRatios:
    """The statistics of consecutive groups of columns as one; labels default to positions."""
    joined = {name: np.concatenate([getattr(part, name) for part in parts]) for name in _PER_TRIAL}
    return SharpeRatios(**joined, labels=range(len(joined["dead"])) if labels is None else labels)


def is_dead(n_periods: ArrayLike, mean: ArrayLike, sd: ArrayLike) -> Flags:
    """Whether returns vary by no more than rounding would make a constant vary.

    A return that comes from a ratio of prices carries residue of about 1e-16, or 1e-7 in single
    precision. So a trial is dead with fewer than two returns, or a standard deviation of at most
    1e-15, at most 1e-9 of its mean, or at most both 1.2e-7 and a hundredth of its mean.
    """
    size = np.abs(mean)
    residue = np.maximum(np.maximum(1e-15, 1e-9 * size), np.minimum(1.2e-7, 0.01 * size))
    return np.less(n_periods, 2) | ~np.greater(sd, residue)


def annualize[Ratio: (float, Floats)](sharpe: Ratio, periods_per_year: float) -> Ratio:
    """A per-period Sharpe ratio as an annual one, by the square-root rule."""
    return sharpe * math.sqrt(check_positive("periods_per_year", periods_per_year))


def per_period[Ratio: (float, Floats)](sharpe_annual: Ratio, periods_per_year: float) -> Ratio:
    """An annual Sharpe ratio as a per-period one, by the square-root rule."""
    return sharpe_annual / math.sqrt(check_positive("periods_per_year", periods_per_year))


def annualize_if_known(sharpe: float, periods_per_year: float | None) -> float | None:
    """`annualize`, or None when the frequency was not given."""
    return None if periods_per_year is None else annualize(sharpe, periods_per_year)
