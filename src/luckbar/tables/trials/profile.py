"""A few figures for each column, from which its kind can be told."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from luckbar.tables.batches.arrow_numpy import Flags, Floats, Ints
lazy from luckbar.tables.trials.tallies import tally_columns

_OPENING_ROWS = 20  # in which most columns have made their first five changes


@dataclass(frozen=True, eq=False)
class Profile:
    """One entry a column; figures that do not exist are NaN.

    Attributes
    ----------
    n, n_negative, n_positive
        The count of values, and of those below and above zero.
    n_pairs, span
        How many adjacent periods both have a value, and the periods from the first to the last.
    first, low, high, mean, sd
        The first value, the extremes, the mean and the standard deviation.
    step, drift
        The root mean square and the mean of the change between adjacent periods.
    opening
        For a column that is never negative, its first changes relative to its first value.
    whole
        Whether every value is a whole number.
    """

    n: Ints
    n_negative: Ints
    n_positive: Ints
    n_pairs: Ints
    span: Ints
    first: Floats
    low: Floats
    high: Floats
    mean: Floats
    sd: Floats
    step: Floats
    drift: Floats
    opening: Floats
    whole: Flags

    def __getitem__(self, columns: Ints | Flags) -> Profile:
        if columns.dtype == bool and columns.all():
            return self
        return Profile(*(getattr(self, field.name)[columns] for field in fields(self)))

    @classmethod
    def join(cls, parts: Sequence[Profile]) -> Profile:
        """The profiles of groups of columns, side by side."""
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    @property
    def varies(self) -> Flags:
        """Which columns are more than a constant and its rounding."""
        return self.high - self.low > 1e-9 * np.abs(self.mean)

    @property
    def size(self) -> Floats:
        """The root mean square of the values that are not zero."""
        with np.errstate(all="ignore"):
            return np.sqrt(
                (self.sd**2 + self.mean**2) * self.n / (self.n_negative + self.n_positive)
            )

    @property
    def persistence(self) -> Floats:
        """Near 0 for returns and near 1 for their running total: the lag-one autocorrelation."""
        with np.errstate(all="ignore"):
            return 1 - self.step**2 / (2 * self.sd**2)


def profile_columns(block: Floats) -> Profile:
    """The profile of periods x columns."""
    t = tally_columns(block)
    with np.errstate(all="ignore"):
        offset = t.deviations / t.n
        return Profile(
            n=t.n.astype(np.int64),
            n_negative=t.n_negative.astype(np.int64),
            n_positive=t.n_positive.astype(np.int64),
            n_pairs=t.n_pairs.astype(np.int64),
            span=t.span.astype(np.int64),
            first=t.first.copy(),
            low=np.where(t.n > 0, t.low, np.nan),
            high=np.where(t.n > 0, t.high, np.nan),
            mean=t.first + offset,
            sd=np.sqrt(np.maximum(t.squared_deviations / t.n - offset**2, 0)),
            step=np.sqrt(t.squared_changes / t.n_pairs),
            drift=t.changes / t.n_pairs,
            opening=_opening(block, (t.low >= 0) & (t.n > 0)),
            whole=(t.n_fractional == 0) & (t.n > 0),
        )


def _opening(block: Floats, among: Flags) -> Floats:
    """The mean of the first five changes, as a share of the first value above zero."""
    opening, unsettled = np.full(len(among), np.nan), np.flatnonzero(among)
    for rows in (block[:_OPENING_ROWS], block):
        part = rows[:, unsettled]
        start = part[(part > 0).argmax(axis=0), np.arange(len(unsettled))]
        changes = np.where(part[:-1] > 0, np.abs(np.diff(part, axis=0)), 0.0)
        early = (changes > 0) & (np.cumsum(changes > 0, axis=0) <= 5)
        opening[unsettled] = np.where(early, changes, 0.0).sum(axis=0) / early.sum(axis=0) / start
        unsettled = unsettled[early.sum(axis=0) < 5]
    return opening
