"""Long tables, with one row for each trial and date in any order, collected as a matrix.

One pass numbers the dates and the trials, and sorts each batch by trial. The matrix is then filled
a group of trials at a time, from that group's run in every batch. No step holds more than a batch.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from luckbar.errors import InputError
from luckbar.support.wording import listing, quote, squeeze
from luckbar.tables.batches.arrow_numpy import Floats, Ints, run_starts
from luckbar.tables.batches.names import (
    NAME_COLUMNS,
    Levels,
    distinct_names,
    is_unnamed,
    stack_names,
)
from luckbar.tables.batches.source import Source
from luckbar.tables.batches.store import Scratch, Store, Tile, group_bounds
from luckbar.tables.batches.table import Origin, Table
from luckbar.tables.batches.times import Times, read_times, require_times, spell_time
from luckbar.tables.calendar import merge_rows, settle_repeats
from luckbar.tables.conversion import compounding_scale
from luckbar.tables.layouts.detection import (
    find_value_column,
    is_measured,
    is_undated_long,
    reference_columns,
)
from luckbar.tables.layouts.keys import Keys
from luckbar.tables.layouts.matrix import Matrix

_MOST_COLUMNS = 60  # that are tried as the trials' names
_MOST_SPARSE_CELLS = 500_000_000
_INDEX_STEP = 1024


def find_name_columns(table: Table, times: list[str]) -> list[str]:
    """The fewest columns that tell apart the rows of one period; none if the table is wide."""
    options = table.options
    if options.layout == "wide":
        return []
    if options.name_column:
        return [table.require(name, "name_column") for name in options.name_column]
    usual = [name for name in [table.find(*NAME_COLUMNS)] if name]
    if not times:
        found = usual if options.layout == "long" or is_undated_long(table) else []
    else:
        periods = np.unique(read_times(table, times), return_inverse=True)[1]
        is_repeated = table.n_rows >= 1.2 * (periods.max() + 1)
        found = _separating_columns(table, periods, times) if is_repeated else []
    if options.layout == "long" and not (found := found or usual):
        mend = f"Pass {options.spell('name_column')} with one of {listing(table.names, 20)}."
        raise InputError("It is not clear which column names the trials.", table.source, mend)
    return found


def _separating_columns(table: Table, periods: Ints, times: list[str]) -> list[str]:
    chosen: dict[str, Ints] = {}
    cells, n_cells = periods, _n_distinct(periods)
    taken = [*times, find_value_column(table, times) or ""]
    for name, codes in _candidates(table, taken, must_recur=n_cells > 5):
        finer = _cross([cells, codes])
        if (n_finer := _n_distinct(finer)) > (1.05 if chosen else 1.2) * n_cells:
            chosen[name], cells, n_cells = codes, finer, n_finer
        if n_cells == table.n_rows:
            break
    for name in list(chosen)[-2::-1]:
        rest = [codes for other, codes in chosen.items() if other != name]
        if _n_distinct(_cross([periods, *rest])) == n_cells:
            del chosen[name]
    return sorted(chosen, key=table.names.index)


def _candidates(table: Table, taken: Sequence[str], must_recur: bool) -> Iterator[tuple[str, Ints]]:
    """The columns that may name trials, the likeliest first, with each row's entry.

    Names recur, except in the first rows of a vast table that is sorted by date.
    """
    named = [name for alias in NAME_COLUMNS if (name := table.find(alias))]
    texts = [name for name in table.names[:_MOST_COLUMNS] if not table.is_numeric(name)]
    for name in dict.fromkeys([*named, *texts, *table.names[:_MOST_COLUMNS]]):
        if name in taken or (is_unnamed(name) and not table.origin.n_index and name not in texts):
            continue
        codes = table.labels(name)[0]
        recurs = codes.max() < table.n_rows / (2 if name in named + texts else 5)
        is_label = name in texts or not is_measured(table.numbers(name))
        if codes.max() > 0 and (recurs or (is_label and not must_recur)):
            yield name, codes


def _cross(keys: Sequence[Ints]) -> Ints:
    """One code for each combination of codes."""
    crossed = keys[0].astype(np.int64)
    for codes in keys[1:]:
        crossed = crossed * (int(codes.max()) + 1) + codes
        if crossed.max() > 8 * len(crossed):
            crossed = np.unique(crossed, return_inverse=True)[1]
    return crossed


def _n_distinct(codes: Ints) -> int:
    return int(np.count_nonzero(np.bincount(codes)))


def name_columns_further_on(source: Source, times: list[str]) -> list[str]:
    """For a large table whose first rows look wide: its name columns, if it proves to be long.

    A long table that is sorted by trial may show only one trial in its first rows.
    """
    head = source.head
    if source.is_small or not times or head.options.layout or len(head.names) > _MOST_COLUMNS:
        return []
    others = [name for name in head.names if name not in times]
    recurring = [name for name in others if 5 * len(head.labels(name)[1]) < head.n_rows]
    if len(others) == 2 and recurring == [head.find(*NAME_COLUMNS)]:
        return recurring  # with one column of values, nothing else is possible
    return find_name_columns(rows_of_some_dates(source, times), times) if recurring else []


def rows_of_some_dates(source: Source, times: list[str], also: Times | None = None) -> Table:
    """From all over a large source, the rows of some of its first dates and some of ``also``."""
    spans = [np.unique(read_times(source.head, times)), *([] if also is None else [also])]
    wanted = np.concatenate([span[:: max(1, len(span) // 8)] for span in spans])
    batches = source.batches(source.head.names)
    return Table.stack([b.take(np.isin(read_times(b, times), wanted)) for b in batches])


class _SortedBatch:
    """One batch's trial numbers, date numbers and values, sorted by trial."""

    def __init__(self, trials: Ints, dates: Ints, values: Floats, scratch: Scratch) -> None:
        self._index, self._last = trials[::_INDEX_STEP].copy(), int(trials[-1])
        compact = [x.astype(np.min_scalar_type(x.max())) for x in (trials, dates)]
        self._columns = [scratch.keep(column[:, None]) for column in (*compact, values)]

    def __len__(self) -> int:
        return self._columns[0].shape[0]

    def between(self, start: int, stop: int) -> list[np.ndarray]:
        """The three columns for the trials from ``start`` up to ``stop``."""
        first, last = np.searchsorted(self._index, [start, stop]) * _INDEX_STEP
        rows = slice(max(0, first - _INDEX_STEP), last)
        trials = self._columns[0][rows, :][:, 0]
        first, last = np.searchsorted(trials, [start, stop])
        rows = slice(rows.start + first, rows.start + last)
        return [trials[first:last], *(column[rows, :][:, 0] for column in self._columns[1:])]

    def covers(self, start: int, stop: int) -> bool:
        """Whether the batch may hold any of these trials."""
        return bool(self._index[0] < stop and start <= self._last)


@dataclass(frozen=True)
class Repeats:
    """The rows that give a trial a second value in a period: their count, times and first."""

    count: int
    times: Times
    example: str

    def settle(self, origin: Origin) -> None:
        """Record how they were merged, or ask."""
        settle_repeats(self.example, self.count, origin.name, origin)


def collect_long(
    source: Source, times: list[str], keys: list[str], value: str, scratch: Scratch
) -> tuple[Matrix, Repeats | None]:
    """The matrix of the column ``value``, and any repeats that were merged in it."""
    origin, shared = source.origin, _SharedColumns(reference_columns(source.head))
    dates, trials = Keys(times) if times else None, Keys(keys)
    lengths: Ints = np.zeros(0, np.int64)
    signs, batches = set(), []
    numbers = [value, *shared.names]
    with Scratch(scratch.may_spill) as sorted_rows:
        for batch in source.batches(list(dict.fromkeys([*times, *keys, *numbers])), numbers):
            codes, values = trials.number(batch), batch.numbers(value)
            is_sorted = (codes[1:] >= codes[:-1]).all()
            order = slice(None) if is_sorted else np.argsort(codes, kind="stable")
            if dates is None:
                periods, lengths = _positions(codes, order, lengths)
            else:
                periods = dates.number(batch)
            shared.add(batch, periods)
            if np.fmax.reduce(np.abs(values[:1000])) > 0:
                signs.add(batch.has_percent_signs(value))
            batches.append(_SortedBatch(codes[order], periods[order], values[order], sorted_rows))
            del batch, codes, values, periods
        raw = (
            _count_periods(lengths, origin)
            if dates is None
            else require_times(dates.distinct(origin), times)
        )
        distinct, period_of = np.unique(raw, return_inverse=True)
        names, levels = _name_trials(named := trials.distinct(origin))
        if len(signs) > 1:
            cause = f"Only part of column {quote(value)} has % signs."
            raise InputError(cause, origin.name, "Write all of the column in one unit.")
        store, repeats = _fill(batches, period_of, distinct, names, True in signs, origin, scratch)

    def matrix_of(store: Store, names: Sequence[str], percent: Sequence[bool]) -> Matrix:
        return Matrix(
            origin=origin,
            store=store,
            names=names,
            times=distinct,
            place=lambda row: f"{origin.name}, at {spell_time(distinct[row])}",
            percent=np.resize(percent, len(names)),
        )

    matrix = matrix_of(store, names, [True in signs])
    matrix.levels, matrix.value_name = levels, value
    if not levels and not origin.options.include and named.is_text(keys[0]):
        matrix.doubt = _doubt_about_spellings(named, store)
    if shared.names:
        percent = [source.head.has_percent_signs(name) for name in shared.names]
        matrix.shared = matrix_of(Store.of(shared.by_period(period_of)), shared.names, percent)
    return matrix, repeats


def _positions(trials: Ints, order: slice | Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """Without dates: each row's position in its trial, and the trials' lengths after this batch."""
    counts = np.bincount(trials, minlength=len(lengths))
    before = np.r_[lengths, np.zeros(len(counts) - len(lengths), np.int64)]
    positions = np.empty(len(trials), np.int64)
    positions[order] = np.arange(len(trials)) + np.repeat(
        before - np.cumsum(counts) + counts, counts
    )
    return positions, before + counts


def _count_periods(lengths: Ints, origin: Origin) -> Ints:
    if lengths.min() != lengths.max():
        cause = f"The trials have from {lengths.min()} to {lengths.max()} rows, and no dates."
        option = origin.options.spell("date_column")
        raise InputError(
            cause, origin.name, f"Add a column that lines them up, and name it with {option}."
        )
    return np.arange(lengths[0])


def _name_trials(distinct: Table) -> tuple[Sequence[str], Levels]:
    """The trials' names as they were written, and any parameters that make up those names."""
    keys = distinct.names
    entries = distinct.texts(keys[0])
    if len(keys) == 1 and "" in entries:
        where = distinct.place(entries.index(""))
        raise InputError(
            f"This row has no {quote(keys[0])}.", where, "Fill it in, or remove the row."
        )
    is_parameter = all(e[:1].isdecimal() and e[-1].isdecimal() for e in entries[:50])
    if len(keys) == 1 and (not is_parameter or squeeze(keys[0]) in map(squeeze, NAME_COLUMNS)):
        return distinct_names(entries)[0], ()
    levels = tuple((key, parameter_values(distinct, key)) for key in keys)
    return distinct_names(stack_names(levels))[0], levels


def _doubt_about_spellings(distinct: Table, store: Store) -> str | None:
    """A sentence if names such as "Trend" and "trend" never share a date, and may be one trial."""
    names, first_with = distinct.texts(distinct.names[0]), dict[str, int]()
    for j, name in enumerate(names):
        i = first_with.setdefault(unicodedata.normalize("NFKC", name).casefold().rstrip("."), j)
        if i != j and np.isnan(store.read(np.array([i, j]))).any(axis=1).all():
            insist = distinct.options.spell("include", "*")
            return (
                f"{quote(names[j])} ({distinct.place(j)}) may be another spelling of "
                f"{quote(names[i])}. Spell them alike or, if they are two trials, pass {insist}."
            )
    return None


def parameter_values(table: Table, name: str) -> list[str]:
    """A parameter in every row: 5 for 5.0, unless that would merge values like 1.1 and 1.10."""
    return table.texts(name, by_value=len(table.settings(name)[1]) == len(table.labels(name)[1]))


def _fill(
    batches: list[_SortedBatch],
    period_of: Ints,
    times: Times,
    names: Sequence[str],
    has_signs: bool,
    origin: Origin,
    scratch: Scratch,
) -> tuple[Store, Repeats | None]:
    """Put every value in its cell of the matrix."""
    n_periods, tiles, repeats = len(times), [], None
    if n_periods * len(names) > max(_MOST_SPARSE_CELLS, 20 * sum(map(len, batches))):
        cause = f"The {len(names):,} trials hardly share their {n_periods:,} dates."
        raise InputError(cause, origin.name, "Bring all trials to one calendar.")
    scratch.expect(n_periods * len(names))

    def keep(block: Floats, start: int) -> None:
        tiles.append(Tile(scratch.keep(block.reshape(-1, n_periods).T), slice(0, n_periods), start))

    for start, stop in group_bounds(n_periods, len(names)):
        runs = [batch.between(start, stop) for batch in batches if batch.covers(start, stop)]
        trials, dates, values = (np.concatenate(column) for column in zip(*runs, strict=True))
        if _is_full_panel(trials, dates, range(start, stop), period_of, n_periods):
            keep(values, start)
            continue
        cells = (trials.astype(np.int64) - start) * n_periods + period_of[dates]
        seen = np.zeros((stop - start) * n_periods, bool)
        seen[cells] = True
        if n_extra := len(cells) - int(np.count_nonzero(seen)):
            order = np.argsort(cells, kind="stable")
            cells, starts = cells[order], run_starts(cells[order])
            trial, period = np.divmod(cells[1:][cells[1:] == cells[:-1]], n_periods)
            name, date = quote(names[start + trial[0]]), spell_time(times[period[0]])
            example = f"The date {date} of {name} is repeated"
            first = repeats or Repeats(0, times[np.unique(period)], example)
            repeats = Repeats(first.count + n_extra, first.times, first.example)
            scale = 1.0 if has_signs else compounding_scale(values, origin)
            merged = merge_rows(values[order] / scale, starts, origin.options.repeats or "last")
            cells, values = cells[starts], merged * scale
        block = np.full(len(seen), np.nan)
        block[cells] = values
        keep(block, start)
    return Store(n_periods, tuple(tiles)), repeats


def _is_full_panel(
    trials: Ints, dates: Ints, group: range, period_of: Ints, n_periods: int
) -> bool:
    """Whether the rows are already the group's matrix: trial after trial, each in every period."""
    return bool(
        len(trials) == len(group) * n_periods
        and (period_of[dates[:n_periods]] == np.arange(n_periods)).all()
        and (dates.reshape(-1, n_periods) == dates[:n_periods]).all()
        and (trials.reshape(-1, n_periods) == np.arange(group.start, group.stop)[:, None]).all()
    )


class _SharedColumns:
    """The columns of a long table, such as a benchmark, that have one value for each date."""

    def __init__(self, names: list[str]) -> None:
        self.names, self._values = names, np.zeros((0, len(names)))

    def add(self, batch: Table, dates: Ints) -> None:
        if not self.names:
            return
        n_new = max(0, int(dates.max()) + 1 - len(self._values))
        self._values = np.vstack([self._values, np.full((n_new, len(self.names)), np.nan)])
        for column, name in zip(self._values.T, self.names, strict=True):
            cells = batch.numbers(name)
            rows, cells = dates[cells == cells], cells[cells == cells]
            column[rows] = np.where(np.isnan(column[rows]), cells, column[rows])
            if not np.allclose(column[rows], cells):
                cause = f"Column {quote(name)} differs between the trials of one date."
                raise InputError(cause, batch.source, "Subtract it from the returns beforehand.")

    def by_period(self, period_of: Ints) -> Floats:
        values = np.full((period_of.max() + 1, len(self.names)), np.nan)
        values[period_of] = self._values
        return values
