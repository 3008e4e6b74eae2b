"""A batch of rows: an Arrow table that knows where each row came from."""

import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from luckbar.errors import InputError
from luckbar.support.text import did_you_mean
from luckbar.support.wording import listing, quote, squeeze
from luckbar.tables.batches.arrow_numpy import (
    Column,
    Dates,
    Floats,
    Ints,
    encode,
    from_numpy,
    is_number_type,
    one_array,
    stack_frames,
    text_array,
    to_matrix,
    to_numpy,
)
from luckbar.tables.batches.cells import GAPS, Number, is_gap, parse_number, spell_number
from luckbar.tables.batches.names import Levels, is_unnamed
from luckbar.tables.options import ReadOptions

_N_SAMPLED = 200  # rows that show whether a column of text is meant to hold numbers


@dataclass(eq=False)
class Origin:
    """What is known of a source as a whole. All of its batches share it.

    Attributes
    ----------
    name
        The file's name, or a word for a frame or an array.
    options
        What the user said about the source.
    in_file
        Whether rows are known by their line in a file, and not by their position.
    levels, n_index
        A stacked header, and how many of the first columns were a frame's index.
    title, decimal
        The text above the header, and the decimal mark if the file as a whole shows it.
    tool, sampler
        The program that wrote the source and its method of search, where the source tells.
    objectives
        The columns that an optimiser pursued: "maximize", "minimize", or "" if that is not saved.
    assumptions
        What was assumed or left out so far, as sentences.
    """

    name: str
    options: ReadOptions
    in_file: bool = False
    levels: Levels = ()
    n_index: int = 0
    title: str = ""
    decimal: str | None = None
    tool: str = ""
    sampler: str = ""
    objectives: Mapping[str, str] = field(default_factory=dict)
    assumptions: list[str] = field(default_factory=list)

    def assume(self, *sentences: str) -> None:
        """Record assumptions; each is kept once, however often the source is read."""
        self.assumptions += [new for new in sentences if new not in self.assumptions]


class Sourced:
    """Data that know their `Origin`."""

    origin: Origin

    @property
    def source(self) -> str:
        """The source's name."""
        return self.origin.name

    @property
    def options(self) -> ReadOptions:
        """What the user said about the source."""
        return self.origin.options


@dataclass(frozen=True, eq=False)
class Table(Sourced):
    """Columns with distinct names, each of numbers, instants or text, and each row's line."""

    frame: pa.Table
    lines: Ints
    origin: Origin

    @classmethod
    def of(cls, columns: Mapping[str, Column], lines: Ints, origin: Origin) -> Table:
        """The table with these Arrow columns."""
        return cls(pa.Table.from_arrays(list(columns.values()), list(columns)), lines, origin)

    @classmethod
    def stack(cls, tables: Sequence[Table]) -> Table:
        """Batches of one source, one under another."""
        if len(tables) == 1:
            return tables[0]
        lines = np.concatenate([table.lines for table in tables])
        return cls(stack_frames([table.frame for table in tables]), lines, tables[0].origin)

    @property
    def assumptions(self) -> tuple[str, ...]:
        """What was assumed in reading the source."""
        return tuple(self.origin.assumptions)

    @property
    def n_rows(self) -> int:
        """The number of rows."""
        return len(self.lines)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The columns' names."""
        return tuple(self.frame.schema.names)

    @cached_property
    def _types(self) -> dict[str, pa.DataType]:
        return dict(zip(self.names, self.frame.schema.types, strict=True))

    @cached_property
    def _unparsed(self) -> set[str]:
        """The columns that are not stored as numbers."""
        return {name for name, kind in self._types.items() if not is_number_type(kind)}

    @cached_property
    def _squeezed(self) -> dict[str, str]:
        return {squeeze(name): name for name in reversed(self.names)}

    def place(self, row: int | np.integer[Any]) -> str:
        """Where a row is, for a message."""
        return f"{self.source}{':' if self.origin.in_file else ', row '}{self.lines[row]}"

    def find(self, *aliases: str) -> str | None:
        """The column called by the first alias that fits, whatever its case and punctuation."""
        for alias in aliases:
            if name := alias if alias in self._types else self._squeezed.get(squeeze(alias)):
                return name
        return None

    def require(self, name: str, option: str = "") -> str:
        """The column called ``name``, or an error that lists the columns and names ``option``."""
        if found := self.find(str(name)):
            return found
        asked = f", which {self.options.spell(option)} names" if option else ""
        hint = did_you_mean(str(name), self.names[:2000])
        mend = f"{hint} The columns are {listing(self.names, 40)}.".lstrip()
        raise InputError(f"There is no column {quote(name)}{asked}.", self.source, mend)

    def take(self, rows: Any) -> Table:
        """The rows that a mask, a slice or an array of positions picks."""
        positions = np.arange(self.n_rows)[rows]
        return Table(self.frame.take(from_numpy(positions)), self.lines[positions], self.origin)

    def select(self, names: Sequence[str]) -> Table:
        """These columns alone."""
        return self if tuple(names) == self.names else replace(self, frame=self.frame.select(names))

    def with_column(self, name: str, column: Column) -> Table:
        """The table with ``column`` in place of the one called ``name``, or as its last."""
        if name in self._types:
            return replace(self, frame=self.frame.set_column(self.names.index(name), name, column))
        return replace(self, frame=self.frame.append_column(name, column))

    def is_text(self, name: str) -> bool:
        """Whether a column is stored as text, whatever the text says."""
        return name in self._unparsed and not self.is_instants(name)

    def is_instants(self, name: str) -> bool:
        """Whether a column is stored as dates or times."""
        return bool(pa.types.is_timestamp(self._types[name]))

    def is_numeric(self, name: str) -> bool:
        """Whether a column is meant to hold numbers: at least half of its entries are."""
        if not self.is_text(name):
            return not self.is_instants(name)
        if name not in self._judged:
            self._judged[name] = self._plain_numbers(name) is not None or self._mostly_numbers(name)
        return self._judged[name]

    @cached_property
    def _judged(self) -> dict[str, bool]:
        return {}

    def _mostly_numbers(self, name: str) -> bool:
        cells = self.sample(name)
        return 2 * sum(parse_number(cell) is not None for cell in cells) >= len(cells)

    def sample(self, name: str) -> list[str]:
        """An even spread of a column's cells as text, without its gaps."""
        step = max(1, self.n_rows // _N_SAMPLED)
        spread = self.select([name]).take(slice(None, None, step)).texts(name)
        cells = [cell for cell in spread if not self._is_gap(cell)]
        if not cells and step > 1:
            cells = [cell for cell in self.labels(name)[1] if not self._is_gap(cell)]
        return cells[: 2 * _N_SAMPLED]

    def lone_numbers(self) -> str | None:
        """The only column of numbers, if there is just one beside names and row numbers."""
        numeric = [name for name in self.names[self.origin.n_index :] if self.is_numeric(name)]
        if len(numeric) == 2 and is_unnamed(numeric[0]):
            steps = np.diff(self.numbers(numeric[0]))
            numeric = numeric[1:] if (steps == np.rint(steps)).all() else numeric
        return numeric[0] if len(numeric) == 1 else None

    def labels(self, name: str) -> tuple[Ints, tuple[str, ...]]:
        """Each row's index among a column's distinct cells, and those as they were written."""
        codes, distinct = encode(self.frame[name])
        if self.is_instants(name):
            return codes, tuple(spell_dates(to_numpy(distinct)))
        if pa.types.is_integer(distinct.type) and not distinct.null_count:
            return codes, tuple(map(str, distinct.to_pylist()))
        spell = spell_number if is_number_type(distinct.type) else _tidy_text
        return _merge(codes, ["" if cell is None else spell(cell) for cell in distinct.to_pylist()])

    def settings(self, name: str) -> tuple[Ints, tuple[str, ...]]:
        """`labels` for a parameter's values, of which 0.05 and 0,050 are one and the same."""
        codes, labels = self.labels(name)
        return (
            _merge(codes, list(map(self._by_value, labels)))
            if self.is_text(name)
            else (codes, labels)
        )

    def texts(self, name: str, by_value: bool = False) -> list[str]:
        """Every row's entry among the column's `labels` or, ``by_value``, its `settings`."""
        codes, labels = self.settings(name) if by_value else self.labels(name)
        return [labels[code] for code in codes.tolist()]

    def has_percent_signs(self, name: str) -> bool:
        """Whether a column's numbers are written with %."""
        if not self.is_text(name):
            return False
        return bool(pc.any(pc.match_substring_regex(self._strings(name), "[%％]")).as_py())

    def numbers(self, name: str) -> Floats:
        """A column as floats, with NaN in its gaps; 5% is 0.05. Callers must not write to it."""
        if self.is_instants(name):
            raise InputError(f"Column {quote(name)} holds dates, not numbers.", self.source)
        if not self.is_text(name):
            values = to_numpy(self.frame[name]).astype(np.float64, copy=False)
        elif (values := self._plain_numbers(name)) is None:  # type: ignore[assignment]
            values = self._written_numbers(name)
        return mask_missing(values, self.options)

    def matrix(self, names: Sequence[str]) -> Floats:
        """Rows x these columns, as `numbers` gives them."""
        stored = [name not in self._unparsed for name in names]
        if all(stored):
            return mask_missing(to_matrix(self.select(names).frame), self.options)
        matrix = np.empty((self.n_rows, len(names)), order="F")
        if any(stored):
            matrix[:, stored] = self.matrix([names[j] for j in np.flatnonzero(stored).tolist()])
        for j in np.flatnonzero(np.logical_not(stored)).tolist():
            matrix[:, j] = self.numbers(names[j])
        return matrix

    @property
    def _decimal(self) -> str | None:
        return self.options.decimal or self.origin.decimal

    def _is_gap(self, cell: str) -> bool:
        return is_gap(cell) or cell in self.options.missing

    def _strings(self, name: str) -> pa.Array:
        return one_array(self.frame[name].cast(pa.string()))

    def _plain_numbers(self, name: str) -> Floats | None:
        """A column of text as Arrow reads it, or None if a cell needs a closer look."""
        cells = self._strings(name)
        gaps = pc.is_in(cells, value_set=text_array([*GAPS, *self.options.missing]))
        cells = pc.if_else(gaps, pa.nulls(len(cells), pa.string()), cells)
        if self._decimal == ",":  # a point then fails the cast
            cells = pc.replace_substring(pc.replace_substring(cells, ".", "?"), ",", ".")
        with suppress(pa.ArrowInvalid):
            cells[:20].cast(pa.float64())  # a column of words fails here, and quickly
            return to_numpy(cells.cast(pa.float64()))
        return None

    def _written_numbers(self, name: str) -> Floats:
        """A column with thousands separators, currency or percent signs, or brackets."""
        codes, cells = self.labels(name)
        parsed = {i: parse_number(c) for i, c in enumerate(cells) if not self._is_gap(c)}
        marks = {number.mark for number in parsed.values() if number} & {".", ","}
        mark = self.options.decimal or (marks.pop() if len(marks) == 1 else self._decimal)
        percent = any(number and number.percent for number in parsed.values())
        values = np.full(len(cells), np.nan)
        for code, number in parsed.items():
            if fault := self._fault(cells[code], number, mark, percent):
                cause = f"Column {quote(name)} has {quote(cells[code])}, {fault[0]}."
                raise InputError(cause, self.place(np.argmax(codes == code)), fault[1])
            assert number is not None
            values[code] = number.with_comma if (number.mark, mark) == ("?", ",") else number.value
        return (values / 100 if percent else values)[codes]

    def _fault(
        self, cell: str, number: Number | None, mark: str | None, percent: bool
    ) -> tuple[str, str] | None:
        """Why a cell cannot be read as a number of its column, and the mend."""
        options = self.options
        if number is None:
            gap = options.spell("missing", cell)
            return "which is not a number", f"Correct it, or pass {gap} if it is a gap."
        if number.mark == "?" and mark is None and "," in cell:
            either = options.either("decimal", ",", ".")
            return "whose comma may mark decimals or thousands", f"Pass {either}."
        if options.decimal and number.mark not in ("", "?", options.decimal):
            given = options.spell("decimal", options.decimal)
            return f"which does not fit {given}", "Correct the cell or the option."
        if percent and not number.percent and number.value != 0:
            return "without the % sign of the other cells", "Write all of the column in one unit."
        return None

    def _by_value(self, cell: str) -> str:
        """A number in one spelling. Words, and codes such as 007, stay as they are."""
        is_code = cell[:1] == "0" and cell[1:2].isdecimal()
        number = None if is_code or cell.isdecimal() else parse_number(cell)
        if not number or not cell[-1].isdecimal():
            return cell
        if number.mark != "?":
            return spell_number(number.value)
        if self._decimal == ",":
            return spell_number(number.with_comma)
        return cell if "," in cell and not self._decimal else spell_number(number.value)


def _tidy_text(cell: str) -> str:
    return (cell if cell.isascii() else unicodedata.normalize("NFC", cell)).strip()


def _merge(codes: Ints, spellings: list[str]) -> tuple[Ints, tuple[str, ...]]:
    """Codes and labels in which equal spellings have become one."""
    seen: dict[str, int] = {}
    renumbered = [seen.setdefault(spelling, len(seen)) for spelling in spellings]
    return (codes if len(seen) == len(spellings) else np.array(renumbered)[codes]), tuple(seen)


def spell_dates(dates: Dates) -> list[str]:
    """Dates in ISO form, with the time of day only where there is one."""
    spelled = np.datetime_as_string(dates, unit="auto").tolist()
    return ["" if date == "NaT" else date.replace("T", " ") for date in spelled]


def mask_missing(values: Floats, options: ReadOptions) -> Floats:
    """``values`` with NaN for the numbers that the user has called gaps."""
    codes = [number.value for number in map(parse_number, options.missing) if number]
    if not codes:
        return values
    return np.where(np.isin(values, np.r_[codes, np.array(codes, np.float32)]), np.nan, values)
