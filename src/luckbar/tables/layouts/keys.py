"""Numbering the distinct keys, such as dates or names, of a table that arrives in batches."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from luckbar.tables.batches.arrow_numpy import (
    Column,
    Ints,
    encode,
    from_numpy,
    one_array,
    run_starts,
    to_numpy,
)
from luckbar.tables.batches.table import Origin, Table

_N_PROBED = 64


class _Numbering:
    """The distinct values of one column, in the order first seen."""

    def __init__(self) -> None:
        self.known: Any = None
        self._last = -1

    def number(self, column: Column) -> Ints:
        """Each row's position among `known`, which grows by the values that are new."""
        array = one_array(column)
        codes = None if self._in_turn(array[:_N_PROBED]) is None else self._in_turn(array)
        codes = self._in_runs(array) if codes is None else codes
        self._last = int(codes[-1])
        return codes

    def _in_turn(self, array: pa.Array) -> Ints | None:
        """The positions if the known values simply go round again, as a full panel's do."""
        if self.known is None or len(self.known) < 2 or array.type != self.known.type:
            return None
        codes = np.resize(np.roll(np.arange(len(self.known)), -self._last - 1), len(array))
        return codes if self.known.take(from_numpy(codes)).equals(array) else None

    def _in_runs(self, array: pa.Array) -> Ints:
        """The positions, looked up once for each run of equal values if the runs are long."""
        if pa.types.is_dictionary(array.type) or len(array[:_N_PROBED].unique()) > 2:
            return self._look_up(array)
        runs = pc.run_end_encode(array)
        return np.repeat(self._look_up(runs.values), np.diff(to_numpy(runs.run_ends), prepend=0))

    def _look_up(self, array: pa.Array) -> Ints:
        own_codes, distinct = encode(array)
        if self.known is None:
            self.known = distinct
            return own_codes
        if distinct.type != self.known.type:  # the parts of a table may store a key differently
            self.known, distinct = self.known.cast(pa.string()), distinct.cast(pa.string())
        found = to_numpy(pc.index_in(self.known, value_set=distinct), -1)
        codes = np.full(len(distinct), -1, np.int32)
        codes[found[found >= 0]] = np.flatnonzero(found >= 0)
        if len(new := np.flatnonzero(codes < 0)):
            codes[new] = len(self.known) + np.arange(len(new))
            self.known = pa.concat_arrays([self.known, distinct.take(from_numpy(new))])
        return codes[own_codes]


class Keys:
    """The distinct combinations of some columns, in the order first seen."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = list(names)
        self._columns = [_Numbering() for _ in names]
        self._pairs = [_Numbering() for _ in names[1:]]
        self._first_lines: list[Ints] = []

    def __len__(self) -> int:
        known = (self._pairs or self._columns)[-1].known
        return 0 if known is None else len(known)

    def number(self, batch: Table) -> Ints:
        """The number of each row's combination."""
        n_before = len(self)
        codes, *others = (
            numbering.number(batch.frame[name])
            for name, numbering in zip(self.names, self._columns, strict=True)
        )
        for pairs, other in zip(self._pairs, others, strict=True):
            codes = pairs.number(from_numpy(codes.astype(np.int64) << 32 | other))
        if len(self) > n_before:  # each new number is the highest so far
            starts, new = run_starts(codes), np.arange(n_before, len(self), dtype=codes.dtype)
            rows = starts[np.searchsorted(np.maximum.accumulate(codes[starts]), new)]
            self._first_lines.append(batch.lines[rows])
        return codes

    def distinct(self, origin: Origin) -> Table:
        """One row for each combination so far, with the line on which it first stood."""
        codes, arrays = np.arange(len(self)), []
        for pairs, column in zip(self._pairs[::-1], self._columns[::-1], strict=False):
            packed = to_numpy(pairs.known)[codes]
            arrays.append(column.known.take(from_numpy(packed & 0xFFFFFFFF)))
            codes = packed >> 32
        arrays.append(self._columns[0].known.take(from_numpy(codes)))
        columns = dict(zip(self.names, arrays[::-1], strict=True))
        return Table.of(columns, np.concatenate(self._first_lines), origin)
