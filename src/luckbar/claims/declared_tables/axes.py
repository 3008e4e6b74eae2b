"""A table's rows or columns as the results make them, and the typed labels that they go with."""

import math
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any
lazy from difflib import SequenceMatcher

from luckbar.claims.declared_tables.declaration import DeclarationError, DeclaredLine
from luckbar.claims.declared_tables.formats import as_cell, as_text
from luckbar.claims.declared_tables.typed_table import TypedCell
from luckbar.claims.expressions.evaluate import evaluate
from luckbar.claims.expressions.results import StoredResults
from luckbar.claims.expressions.values import ClaimError, ValueGroup, is_number, unwrapped
from luckbar.claims.prose.printed import PrintedNumber, read_number

_NOT_IN_A_LABEL = re.compile(r"[\s_*{}$`~\\]+")
_BINDING_MARKUP = re.compile(
    r"\[([^][]*)\]\{[^{}]*\}|\\(?:val|holds|cited|exempt)(?:\[\w*\])?\{[^{}]*\}"
)
_DASHES = re.compile(r"[-‐‑−–‒—]+")
_BETWEEN_WORDS = re.compile(r"(?<=[^\W\d])[-&.'’/](?=[^\W\d])")


@dataclass(frozen=True)
class AxisLabel:
    """What one label cell must say: text, or a number with the expression that gives it."""

    value: Any
    is_stored: bool = False
    expression: str = ""

    def source(self, latex: bool) -> str:
        """The label as it is written into a table."""
        if not self.is_stored:
            return as_cell(self.value, latex)
        return f"{self.value:.12g}" if self.expression else as_text(str(self.value), latex)

    @cached_property
    def _sources(self) -> tuple[str, str]:
        return self.source(latex=False), self.source(latex=True)

    def distance(self, cell: TypedCell) -> float | None:
        """How far the cell is from saying exactly this. None if it says something else."""
        if not self.expression:
            if cell.source in self._sources:
                return 0
            if plain_label(str(self.value)) not in readings(cell):
                return None
            # It is spelt otherwise, so that `N` goes with `n` only if no `N` is declared.
            return 1 - SequenceMatcher(None, self._sources[0], cell.source).ratio()
        if not (printed := _number_in(cell.printed)):
            return None
        gap = abs(printed.value - self.value)
        return gap if gap <= _reach(printed) and printed.matches(self.value) else None


def _reach(printed: PrintedNumber) -> float:
    """No value farther away rounds to this. That is far quicker to test than the rounding."""
    return 0.75 * float(printed.unit.scaleb(-printed.shift)) if printed.unit else math.inf


@lru_cache(maxsize=256)
def _number_in(label: str) -> PrintedNumber | None:
    try:
        printed = read_number(label)
    except ClaimError:
        return None
    return None if printed.relation else printed


@dataclass(frozen=True, eq=False)
class AxisEntry:
    """One row or column. ``key`` stands for ``{row}`` or ``{column}`` in the expressions."""

    line: DeclaredLine
    labels: tuple[AxisLabel, ...]
    key: str
    is_name: bool = False

    def __str__(self) -> str:
        return repr(", ".join(label.source(latex=False) for label in self.labels))


@lru_cache(maxsize=4096)
def plain_label(text: str) -> str:
    """A label without its bindings, case, spacing, emphasis, and punctuation inside words."""
    text = _DASHES.sub("-", _BINDING_MARKUP.sub(r"\1", text).casefold().replace("∣", "|"))
    return _NOT_IN_A_LABEL.sub("", _BETWEEN_WORDS.sub("", text))


def readings(cell: TypedCell) -> tuple[str, str]:
    """A label may be declared as it is typed, or as it is printed."""
    return plain_label(cell.source), plain_label(cell.printed)


def entries_of(lines: Sequence[DeclaredLine], results: StoredResults) -> list[AxisEntry]:
    """The rows or columns that ``lines`` declare, with one for each item after ``each``."""
    entries = []
    for line in lines:
        if line.labels:
            entries.append(AxisEntry(line, tuple(map(AxisLabel, line.labels)), line.key))
            continue
        try:
            group = evaluate(line.key, results).value
            if not isinstance(group, ValueGroup) or not group.raw:
                raise ClaimError(f"`{line.key}` is no list or mapping with items.")
            entries += _by_fields(line, group) if line.fields else _by_name(line, group)
        except ClaimError as error:
            raise DeclarationError(line.at, str(error)) from None
    return entries


def _by_name(line: DeclaredLine, group: ValueGroup) -> Iterator[AxisEntry]:
    """A mapping's items are labelled with their keys, and a list's with themselves."""
    if isinstance(group.raw, dict):
        for name in group.names:
            yield AxisEntry(line, (AxisLabel(name, is_stored=True),), name, is_name=True)
        return
    for index, item in enumerate(unwrapped(group)):
        yield AxisEntry(line, (_stored_label(item, f"{line.key}[{index}]"),), str(index))


def _by_fields(line: DeclaredLine, group: ValueGroup) -> Iterator[AxisEntry]:
    """An entry for each combination of the fields' values, in the order of the records."""
    columns = [unwrapped(ValueGroup(group.child(name).items())) for name in line.fields]
    records: dict[str, list[tuple[Any, ...]]] = defaultdict(list)
    for values in zip(*columns, strict=True):
        literals = (str(v).lower() if isinstance(v, bool) else repr(v) for v in values)
        records[", ".join(map("{}={}".format, line.fields, literals, strict=True))].append(values)
    for key, (values, *alike) in records.items():
        expressions = (f"where({line.key}, {key}).{f}{'[0]' * bool(alike)}" for f in line.fields)
        yield AxisEntry(line, tuple(map(_stored_label, values, expressions, strict=True)), key)


def _stored_label(value: Any, expression: str) -> AxisLabel:
    if not isinstance(value, str | int | float):
        mend = "For records, name the fields that tell them apart: `each n of ...`."
        raise ClaimError(f"A label must be a number or a name. {mend}")
    return AxisLabel(value, True, expression if is_number(value) else "")


def paired(
    entries: Sequence[AxisEntry], typed: Sequence[Sequence[TypedCell]]
) -> dict[int, AxisEntry]:
    """The entry for each of the ``typed`` rows or columns that has one's labels.

    Those with the same labels are paired in order. A rounded number or another spelling goes with
    the nearest.
    """
    pairs: dict[int, AxisEntry] = {}
    are_numbers = all(entry.labels[0].expression for entry in entries)
    free = sorted(entries, key=_first_value) if are_numbers else list(entries)
    for index, cells in enumerate(typed):
        fits = []
        for at in _within_reach(free, cells) if are_numbers else range(len(free)):
            if (distance := _distance(free[at], cells)) is not None:
                fits.append((distance, at))
                if not distance:
                    break
        if fits:
            pairs[index] = free.pop(min(fits)[1])
    return pairs


def _first_value(entry: AxisEntry) -> float:
    return entry.labels[0].value


def _within_reach(entries: Sequence[AxisEntry], cells: Sequence[TypedCell]) -> range:
    """Which of the entries, sorted by their first label, the first cell may be a rounding of."""
    if not (printed := cells and _number_in(cells[0].printed)):
        return range(0)
    low, high = printed.value - _reach(printed), printed.value + _reach(printed)
    return range(
        bisect_left(entries, low, key=_first_value), bisect_right(entries, high, key=_first_value)
    )


def _distance(entry: AxisEntry, cells: Sequence[TypedCell]) -> float | None:
    total = 0.0
    for label, cell in zip(entry.labels, cells, strict=False):
        if (distance := label.distance(cell)) is None:
            return None
        total += distance
    return total if len(cells) >= len(entry.labels) else None
