"""A table with a row for each signal: its sample window and its group."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from luckbar.errors import InputError
from luckbar.stats.checks import Ints
from luckbar.support.refusals import refuse_if_set
from luckbar.support.wording import counted, listing, quote
from luckbar.tables.batches.dates import read_dates
from luckbar.tables.batches.table import Table
from luckbar.tables.inputs import Members
from luckbar.tables.options import ReadOptions
from luckbar.tables.reader import first_rows, read_table
from luckbar.tables.returns import Returns
from luckbar.zoo.signals import SignalGroups

_MOST_NAME_COLUMNS = 50


@dataclass(frozen=True)
class SignalFacts:
    """``windows`` as `ScanSettings` has them; a signal that is not listed gets an empty one."""

    windows: Ints | None
    groups: SignalGroups | None
    listed: Ints


def read_signal_table(
    signals: Any, signals_where: Sequence[str], window: Sequence[str] | None, options: ReadOptions
) -> Table | None:
    """The rows of the table of signals that meet the conditions, if there is such a table."""
    if signals is None:
        why = f"needs a table of signals, from {options.spell('signals')}"
        refuse_if_set(options.spell, {"window": window, "signals_where": signals_where}, why)
        return None
    return read_table(
        signals,
        ReadOptions(where=signals_where, date_order=options.date_order, shell=options.shell),
    )


def check_groups(unread: Members, table: Table | None, group: Any) -> None:
    """Refuse too many groups before the returns are read, if the labels or a header show it."""

    def names_in_header() -> set[str]:
        head = first_rows(unread)
        return set() if head.options.include or head.options.exclude else set(head.names)

    if isinstance(group, str):
        if table is None:
            return
        names = names_in_header()
        rows = table.texts(_name_column(table, names)), table.texts(table.require(group, "group"))
        labels = [label for name, label in zip(*rows, strict=True) if name in names]
    elif hasattr(group, "keys"):
        names = names_in_header()
        labels = [label for name, label in group.items() if str(name) in names]
    else:
        labels = list(group) if isinstance(group, Collection) else []
    SignalGroups.of(labels, len(labels))


def join_signal_facts(
    returns: Returns,
    table: Table | None,
    window: Sequence[str] | None,
    group: Any,
    notes: list[str],
) -> SignalFacts:
    """Join the table of signals, if there is one, to the returns by name."""
    if table is None:
        return SignalFacts(None, _own_groups(returns, group), np.arange(returns.n_trials))
    notes.extend(f"{table.source}: {sentence}" for sentence in table.assumptions)
    rows = _match_rows(table, returns, notes)
    listed = np.flatnonzero(rows >= 0)
    table = table.take(rows[listed])
    windows = np.zeros((2, returns.n_trials), np.int64)
    windows[:, listed] = _windows(table, returns, window, notes)
    if not isinstance(group, str):
        return SignalFacts(windows, _own_groups(returns, group), listed)
    found = SignalGroups.of(table.texts(table.require(group, "group")), len(listed))
    codes = np.zeros(returns.n_trials, np.int64)
    codes[listed] = found.codes
    return SignalFacts(windows, SignalGroups(codes, found.labels), listed)


def _own_groups(returns: Returns, labels: Any) -> SignalGroups | None:
    """Groups from a list of labels, or from a parameter that the returns' own file holds."""
    if isinstance(labels, str):
        if labels not in returns.parameters:
            known = f" It has {listing(list(returns.parameters))}." if returns.parameters else ""
            mend = (
                f"Pass a table with that column as {returns.options.spell('signals')} or, in a "
                f"long table, add it as a further {returns.options.spell('name_column')}.{known}"
            )
            raise InputError(f"The file says nothing of {quote(labels)}.", returns.source, mend)
        labels = [f"{x:g}" if isinstance(x, float) else x for x in returns.parameters[labels]]
    elif hasattr(labels, "keys"):
        by_name = {str(name): labels[name] for name in labels.keys()}  # noqa: SIM118  (a Series too)
        labels = (
            [by_name.get(name) for name in returns.names]
            if by_name.keys() & set(returns.names)
            else list(by_name.values())
        )
    return None if labels is None else SignalGroups.of(list(labels), returns.n_trials)


def _name_column(table: Table, names: set[str]) -> str:
    return max(
        table.names[:_MOST_NAME_COLUMNS], key=lambda c: len(names.intersection(table.labels(c)[1]))
    )


def _match_rows(table: Table, returns: Returns, notes: list[str]) -> Ints:
    """Each signal's row, or -1, by the column that names most of them."""
    names = set(returns.names)
    column = _name_column(table, names)
    row_of: dict[str, int] = {}
    for row, name in enumerate(table.texts(column)):
        if name in names and row_of.setdefault(name, row) != row:
            cause = f"Signal {quote(name)} is listed twice."
            raise InputError(cause, table.place(row), "Keep one row a signal.")
    if not row_of:
        mend = f"One column must hold their names, such as {listing(returns.names, 3)}."
        raise InputError("No row names a signal of the returns.", table.source, mend)
    notes.append(f"Matched {counted(len(row_of), 'signal')} to {table.source} by {quote(column)}.")
    if absent := [name for name in returns.names if name not in row_of]:
        notes.append(
            f"Left out {counted(len(absent), 'signal')} not listed there: {listing(absent)}."
        )
    return np.array([row_of.get(name, -1) for name in returns.names], np.int64)


def _windows(
    table: Table, returns: Returns, window: Sequence[str] | None, notes: list[str]
) -> Ints:
    """Each row's first period and the one after its last. An empty cell leaves that side open."""
    windows = np.array([[0], [returns.n_periods]]).repeat(table.n_rows, axis=1)
    if window is None:
        return windows
    if returns.dates is None:
        raise InputError("Sample windows need dated returns.", returns.source, "Add a date column.")
    names = [table.require(name, "window") for name in window]
    starts, ends = (read_dates(table, name) for name in names)
    monthly = returns.frequency == "monthly"
    unit = _resolution(table, names[1], ends, monthly)
    first = starts.astype("datetime64[M]" if monthly else "datetime64[D]").astype(starts.dtype)
    after = (ends.astype(f"datetime64[{unit}]") + np.array(1, f"timedelta64[{unit}]")).astype(
        ends.dtype
    )
    if (backwards := np.flatnonzero(first >= after)).size:
        raise InputError(
            "The window ends before it starts.", table.place(backwards[0]), "Give the start first."
        )
    for side, edges in enumerate((first, after)):
        known = ~np.isnat(edges)
        windows[side, known] = np.searchsorted(returns.dates, edges[known])
    notes.append(
        f"Each signal is used from its {quote(names[0])} to its {quote(names[1])}, both included."
    )
    if n_open := int(np.count_nonzero(np.isnat(first) | np.isnat(after))):
        notes.append(
            f"An empty cell leaves the window of {counted(n_open, 'signal')} open on that side."
        )
    return windows


def _resolution(table: Table, name: str, ends: np.ndarray, monthly: bool) -> str:
    """Whether the ends name a year, a month or a day; the whole of it is in the window."""
    if all(len(label) in (0, 4) for label in table.labels(name)[1]):
        return "Y"
    known = ends[~np.isnat(ends)]
    return "M" if monthly or (known == known.astype("datetime64[M]")).all() else "D"
