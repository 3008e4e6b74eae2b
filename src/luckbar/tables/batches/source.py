"""A source of batches: one table that can be read again and again, a few rows at a time."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from luckbar.errors import InputError
from luckbar.support.wording import listing, quote
from luckbar.tables.batches.selection import Condition
from luckbar.tables.batches.store import Numbers
from luckbar.tables.batches.table import Origin, Table
from luckbar.tables.batches.times import find_time_columns

HEAD_CELLS = 100_000
"""The cells from which a source's layout is told, whatever the size of its batches."""

LEAST_HEAD_ROWS = 16


@dataclass(eq=False)
class Source:
    """One table that can be read in batches of rows, as often as is needed.

    Attributes
    ----------
    read
        ``read(names, numbers)`` yields batches with at least the columns ``names``, or all for
        None. Those among ``numbers`` will be used as numbers alone, so their spelling may be lost.
    sample
        For a source that is too wide to read by rows: its first rows. It is then read a group of
        columns at a time.
    matrix
        For a source that is a wide matrix of bare numbers: those. `read` gives its first columns.
    edges
        For a source so wide that `head` is slow: the head of its first and last columns alone, and
        the number of columns between those.
    """

    origin: Origin
    read: Callable[[Sequence[str] | None, Collection[str]], Iterator[Table]]
    sample: Callable[[], Table] | None = None
    matrix: Numbers | None = None
    edges: Callable[[], tuple[Table, int]] | None = None
    _whole: Table | None = field(default=None, init=False)

    @classmethod
    def of(cls, table: Table) -> Source:
        """The source that has one batch."""
        return cls(table.origin, lambda _names, _numbers: iter([table]))

    @cached_property
    def head(self) -> Table:
        """The first rows that the options keep."""
        if self.sample:
            return self.sample()
        kept: list[Table] = []
        n_wanted = 0
        for batch in self._filter(self.read(None, ())):
            n_wanted = max(LEAST_HEAD_ROWS, HEAD_CELLS // len(batch.names))
            kept.append(batch)
            if sum(table.n_rows for table in kept) > n_wanted:
                rows = Table.stack(kept)
                return Table(rows.frame.slice(0, n_wanted), rows.lines[:n_wanted], self.origin)
        self._whole = Table.stack(kept)
        return self._whole

    def outline(self) -> tuple[Table, int]:
        """Quickly, enough of `head` to show the layout, and the number of columns in all."""
        if self.edges:
            with suppress(InputError):  # an option may name a column between the edges
                edges, n_between = self.edges()
                find_time_columns(edges)
                return edges, len(edges.names) + n_between
        return self.head, len(self.head.names) if self.matrix is None else self.matrix.shape[1]

    @property
    def is_small(self) -> bool:
        """Whether `head` is all of the source."""
        return self.head is self._whole

    def batches(self, names: Sequence[str], numbers: Collection[str] = ()) -> Iterator[Table]:
        """The columns ``names`` of the rows that the options keep; ``numbers`` is as for `read`."""
        if self.is_small:
            yield self.head.select(names)
            return
        tested = [Condition(text, self.head).column for text in self.origin.options.where]
        needed = list(dict.fromkeys([*names, *tested]))
        for batch in self._filter(self.read(needed, set(numbers) - set(tested))):
            yield batch.select(names)
            del batch

    def whole(self) -> Table:
        """All rows and columns at once."""
        if self.is_small:
            return self.head
        return Table.stack(list(self.batches(self.head.names)))

    def _filter(self, batches: Iterator[Table]) -> Iterator[Table]:
        """The rows that meet every condition of the option ``where``."""
        where, n_read, n_kept = self.origin.options.where, 0, 0
        conditions: list[Condition] = []
        for batch in batches:
            n_read += batch.n_rows
            if where and batch.n_rows:
                conditions = conditions or [Condition(text, batch) for text in where]
                batch = batch.take(np.all([test.meets(batch) for test in conditions], axis=0))
            n_kept += batch.n_rows
            if batch.n_rows:
                yield batch
            del batch  # before the next is read
        if not n_read:
            raise InputError("The table has no rows.", self.origin.name, "Check the export.")
        if not n_kept:
            test = next((test for test in conditions if not test.was_met), conditions[0])
            mend = f"Column {quote(test.column)} has {listing(test.examples, 12)}."
            raise InputError(f"No row meets {quote(' and '.join(where))}.", self.origin.name, mend)
        if n_kept < n_read:
            self.origin.assume(
                f"Kept the {n_kept:,} of {n_read:,} rows where {' and '.join(where)}."
            )
