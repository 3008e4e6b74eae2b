"""The order of the periods, the rows that share one, and how many of them make a year."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from luckbar.errors import InputError
from luckbar.support.wording import counted
from luckbar.tables.batches.arrow_numpy import INSTANT, Dates, Floats, Ints, run_starts
from luckbar.tables.batches.dates import Place
from luckbar.tables.batches.table import Origin
from luckbar.tables.batches.times import Times, spell_time

# name, periods a year, and the range of the usual gap in days
_CALENDAR = (
    ("annual", 1, 350, 380),
    ("half-yearly", 2, 175, 190),
    ("quarterly", 4, 85, 97),
    ("monthly", 12, 27, 34),
    ("fortnightly", 26, 13, 14.5),
    ("weekly", 52, 6.5, 7.5),
)
MONTHS = frozendict({"annual": 12, "half-yearly": 6, "quarterly": 3, "monthly": 1})
_DAY = np.timedelta64(1, "D")


@dataclass(frozen=True, eq=False)
class Timeline:
    """The periods, and how a source's rows become them.

    ``order`` sorts the rows, if they need it; ``starts`` marks the first of each period's rows,
    if some period has several.
    """

    times: Times | None = None
    order: Ints | None = None
    starts: Ints | None = None
    repeats: str = "last"

    @property
    def dates(self) -> Dates | None:
        """The periods' dates, if they have any."""
        return self.times if self.times is not None and self.times.dtype.kind == "M" else None

    def count(self, n_rows: int) -> int:
        """The number of periods in a source of ``n_rows`` rows."""
        return next((len(x) for x in (self.times, self.order) if x is not None), n_rows)

    def arrange(self, block: Floats) -> Floats:
        """A source's rows, one a period and oldest first."""
        block = block if self.order is None else block[self.order]
        return block if self.starts is None else merge_rows(block, self.starts, self.repeats)


def merge_rows(block: Floats, starts: Ints, repeats: str) -> Floats:
    """One row for each run that begins at ``starts``. Gaps do not count."""
    present = ~np.isnan(block)
    if repeats in ("first", "last"):
        rows = np.arange(len(block)).reshape(-1, *[1] * (block.ndim - 1))
        pick, absent = (np.minimum, len(block) - 1) if repeats == "first" else (np.maximum, 0)
        merged = np.take_along_axis(
            block, pick.reduceat(np.where(present, rows, absent), starts), 0
        )
    elif repeats == "sum":
        merged = np.add.reduceat(np.where(present, block, 0.0), starts)
    else:
        merged = np.multiply.reduceat(np.where(present, 1 + block, 1.0), starts) - 1
    return np.where(np.logical_or.reduceat(present, starts), merged, np.nan)


def order_rows(times: Times | None, place: Place, origin: Origin) -> Timeline:
    """The timeline of rows that have these times."""
    if times is None or (times[1:] > times[:-1]).all():
        return Timeline(times)
    backward = bool((times[1:] <= times[:-1]).all() and times[0] > times[-1])
    if backward:
        origin.assume("The newest row came first, so the rows were reversed.")
    elif (times[1:] < times[:-1]).any():
        origin.assume("The rows were sorted by date.")
    order = np.arange(len(times))[::-1] if backward else np.argsort(times, kind="stable")
    ordered = times[order]
    starts = run_starts(ordered)
    if len(starts) == len(times):
        return Timeline(ordered, order)
    again = int(np.argmax(ordered[1:] == ordered[:-1]))
    first, second = sorted(order[again : again + 2].tolist())
    what = f"The date {spell_time(ordered[again])} is repeated from {place(first)}"
    settle_repeats(what, len(times) - len(starts), place(second), origin)
    return Timeline(ordered[starts], order, starts, origin.options.repeats or "")


def settle_repeats(what: str, n_extra: int, where: str, origin: Origin) -> None:
    """Record how the rows that share a date are merged, or ask."""
    options = origin.options
    if options.repeats:
        how = options.spell("repeats", options.repeats)
        origin.assume(f"Merged {counted(n_extra, 'row')} with a repeated date, by {how}.")
        return
    more = f", as are {n_extra - 1:,} more" if n_extra > 1 else ""
    raise InputError(
        f"{what}{more}.",
        where,
        f"Remove the repeats, or pass {options.either('repeats', 'first', 'last', 'compound')}. "
        f"If the rows are different trials, name their column with {options.spell('name_column')}; "
        f"if they are trades, pass {options.spell('layout', 'trades')}.",
    )


class Frequency(NamedTuple):
    """A word for the spacing of dates, and the periods in a year if they can be told."""

    name: str = ""
    periods_per_year: float | None = None


def infer_frequency(dates: Dates) -> Frequency:
    """The frequency of sorted, distinct dates."""
    if len(dates) < 2:
        return Frequency()
    gaps = np.diff(dates) / _DAY
    usual = float(np.quantile(gaps, 0.5, method="lower"))
    for name, periods, low, high in _CALENDAR:
        if np.mean((gaps >= low) & (gaps <= high)) >= 0.6 and not _is_four_weekly(gaps):
            return Frequency(name, float(periods))
    days, counts = np.unique(dates.astype("datetime64[D]"), return_counts=True)
    if usual < 0.9:
        if len(days) < 2:
            return Frequency("intraday")
        inner = counts[1:-1] if len(days) > 2 else counts.max(keepdims=True)
        regular = np.mean(np.abs(gaps - usual) < 0.01 * usual) > 0.6 or np.ptp(inner) == 0
        a_day = np.median(inner) if regular else inner.mean()
        return Frequency("intraday", float(round(a_day * _days_a_year(days, counts))))
    if usual < 1.1 or (len(dates) == 2 and usual < 4):
        return Frequency("daily", _days_a_year(days, counts))
    return Frequency("irregular", float(f"{365.25 / gaps.mean():.3g}"))


def is_irregular(times: Times) -> bool:
    """Whether times fall as events do, such as trades or runs, and not as periods do."""
    if times.dtype.kind != "M":
        return False
    dates = np.unique(times[~np.isnat(times)])
    name = infer_frequency(dates).name
    if name == "intraday" or (
        name == "daily" and len(np.unique(dates - dates.astype("M8[D]"))) > 5
    ):
        _, counts = np.unique(np.diff(dates), return_counts=True)
        return bool(len(dates) > 5 and counts.max() < 0.3 * len(dates))
    return name == "irregular" and len(dates) > 5


def calendar_period(dates: Dates, frequency: str) -> Ints:
    """The number of the year, quarter, month, week or day of each date; intraday, its instant."""
    if frequency in MONTHS:
        return dates.astype("datetime64[M]").view(np.int64) // MONTHS[frequency]
    if frequency == "intraday":
        return dates.astype(INSTANT).view(np.int64)
    days = dates.astype("datetime64[D]").view(np.int64)
    return (days + 3) // 7 if frequency == "weekly" else days


def _is_four_weekly(gaps: Floats) -> bool:
    return len(gaps) > 3 and bool(np.mean(gaps == 28) > 0.9)


def _days_a_year(days: Dates, counts: np.ndarray) -> float:
    """252 where markets close two days a week, 365 where they never do, else as observed."""
    span = (days[-1] - days[0]) / _DAY + 1
    if span < 7:
        return 252.0 if np.is_busday(days).all() else 365.0
    by_weekday = np.bincount((days.astype(np.int64) + 3) % 7, weights=counts, minlength=7)
    load = by_weekday.sum() / (np.sort(by_weekday)[-3] or by_weekday.max())  # full days in a week
    gaps = np.diff(days) / _DAY
    observed = 365.25 / gaps[gaps < 30].mean() if (gaps < 30).any() else 365.0
    # From 240 days up, 252 moves a Sharpe ratio by at most 2.5%. A week of holidays may be extra.
    if span > 90 and observed < max(215, 240 - 7 * 365.25 / span):  # idle days are left out
        return float(round(observed))
    if load > 6.4 or (gaps == 1).all():
        return 365.0
    return 252.0 if load < 5.5 else float(round(252 * load / 5))
