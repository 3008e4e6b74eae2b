"""Gives each cell of a declared table the binding that an author would otherwise have typed."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field

from luckbar.claims.declared_tables.axes import AxisEntry, entries_of, paired
from luckbar.claims.declared_tables.declaration import (
    DeclarationError,
    DeclaredLine,
    TableDeclaration,
)
from luckbar.claims.declared_tables.typed_table import TypedCell, TypedTable, read_table
from luckbar.claims.expressions.evaluate import evaluate
from luckbar.claims.expressions.results import StoredResults
from luckbar.claims.expressions.values import ClaimError, unwrapped
from luckbar.claims.numerals import find_numerals
from luckbar.claims.readers.parsed import Binding, ParsedFile, Span, seal_of
from luckbar.claims.readers.source import TextEdit
from luckbar.support.documents import spell

_PUNCTUATION = re.compile(r"'[^']*'|[][(),]")
_UNIT = re.compile(r"\s*(?:%|pp\b|bps?\b)")
_LEFT_OUT = re.compile(r"[-–‒—]*|n/?a", re.IGNORECASE)


@dataclass(eq=False)
class DeclaredCell:
    """A cell where a declared row meets a declared column.

    Attributes
    ----------
    line
        The line of the declaration that gives its expressions.
    is_own
        Whether the author has typed a binding in it, which the declaration leaves alone.
    """

    typed: TypedCell
    row: AxisEntry
    column: AxisEntry
    line: DeclaredLine
    expressions: list[str]
    style: str
    is_own: bool
    bindings: list[Binding] = field(default_factory=list)

    @property
    def is_left_out(self) -> bool:
        """Whether it is empty, or has a dash or "n/a" for no value."""
        return bool(_LEFT_OUT.fullmatch(self.typed.printed))

    def expressions_for(self, n_numbers: int) -> list[str]:
        """A second number in the cell of one expression is its Monte Carlo error."""
        if n_numbers == 2 and len(self.expressions) == 1:
            return [*self.expressions, f"error({self.expressions[0]})"]
        return self.expressions


class DeclaredTable:
    """A declaration, and the typed table with its cells bound.

    Attributes
    ----------
    typed
        The table in the source; None if it is still to be written.
    row_at, column_at
        The entry for each typed row of the body, and each typed column, that has one's labels.
    cells, covered
        The cells that are typed, and those over which a neighbour stretches.
    bindings
        Those of the cells and of the labels that come from the results.
    pandoc_edits
        The edits that type those bindings out, for the built paper.
    """

    def __init__(
        self, parsed: ParsedFile, declaration: TableDeclaration, results: StoredResults
    ) -> None:
        self.parsed, self.declaration, self.results = parsed, declaration, results
        self.rows = entries_of(declaration.rows, results)
        self.columns = entries_of(declaration.columns, results)
        self.n_labels = len(self.rows[0].labels)
        self._check_label_counts()
        self.row_at: dict[int, AxisEntry] = {}
        self.column_at: dict[int, AxisEntry] = {}
        self.cells: list[DeclaredCell] = []
        self.covered: list[DeclaredCell] = []
        self.bindings: list[Binding] = []
        self.pandoc_edits: list[TextEdit] = []
        self._typed_bindings = sorted(parsed.bindings, key=_start)
        self.typed = read_table(parsed, declaration.comment)
        if self.typed:
            self._bind(self.typed)

    def own_bindings(self, cell: TypedCell) -> list[Binding]:
        """The bindings that are typed in ``cell``."""
        first, last = (bisect_left(self._typed_bindings, at, key=_start) for at in cell.span)
        return self._typed_bindings[first:last]

    def expressions(self, row: AxisEntry, column: AxisEntry) -> tuple[DeclaredLine, list[str]]:
        """The line that says what a cell prints, and its expressions for that cell."""
        if "{row}" in column.key:
            line = column.line
        elif "{column}" in row.key:
            line = row.line
        elif self.declaration.cells:
            line = self.declaration.cells
        else:
            message = "Use {row} in this line, or add one such as `cells: trial.{row}.{column}`."
            raise DeclarationError(column.line.at, message)
        text = _filled(_filled(line.key, "{column}", column), "{row}", row)
        return line, list(split_at_commas(text))

    def _check_label_counts(self) -> None:
        for entry in self.rows:
            if len(entry.labels) != self.n_labels:
                message = f"This row has {len(entry.labels)} labels, and the first {self.n_labels}."
                raise DeclarationError(entry.line.at, message)
        for entry in self.columns:
            if len(entry.labels) > 1:
                message = "A column has one label. Put the other fields in the rows."
                raise DeclarationError(entry.line.at, message)
        if len(self.declaration.titles) not in (0, self.n_labels):
            message = f"After rows:, give {self.n_labels} headers, with ` | ` between them."
            raise DeclarationError(self.rows[0].line.at, message)

    def _bind(self, typed: TypedTable) -> None:
        headers = [[cell] for cell in typed.header.cells[self.n_labels :]]
        for index, column in paired(self.columns, headers).items():
            self.column_at[index + self.n_labels] = column
            self._bind_labels(column, headers[index])
        self.row_at = paired(self.rows, [row.cells for row in typed.body])
        for index, row in self.row_at.items():
            cells = typed.body[index].cells
            self._bind_labels(row, cells)
            for at, column in self.column_at.items():
                if at < len(cells) and cells[at] is not cells[at - 1]:
                    self._bind_cell(cells[at], row, column)
                elif at < len(cells):
                    self.covered.append(self._cell(cells[at], row, column))

    def _bind_labels(self, entry: AxisEntry, cells: list[TypedCell]) -> None:
        """A number is a claim. A stored name with a number in it was checked as it was paired."""
        for label, cell in zip(entry.labels, cells, strict=False):
            if not label.is_stored or self.own_bindings(cell):
                continue
            if label.expression:
                self._add(cell, [(label.expression, cell.shown)])
            elif next(find_numerals(cell.printed), None):
                reason = "a name in the results"
                binding = Binding("exempt", reason, "cell", cell.span, cell.span, cell.shown)
                self.bindings.append(binding)

    def _cell(self, typed: TypedCell, row: AxisEntry, column: AxisEntry) -> DeclaredCell:
        line, expressions = self.expressions(row, column)
        style = column.line.style or row.line.style or line.style
        is_own = bool(self.own_bindings(typed))
        return DeclaredCell(typed, row, column, line, expressions, style, is_own)

    def _bind_cell(self, typed: TypedCell, row: AxisEntry, column: AxisEntry) -> None:
        self.cells.append(cell := self._cell(typed, row, column))
        if not cell.is_own and not cell.is_left_out:
            cell.bindings = self._add(typed, self._parts(cell))
            for binding in cell.bindings:
                binding.is_ranked = bool(self.declaration.best or row.line.best or column.line.best)

    def _parts(self, cell: DeclaredCell) -> list[tuple[str, Span]]:
        """Each expression of a cell, with the stretch of prose that prints it."""
        prose, (start, end) = self.parsed.prose, cell.typed.shown
        numerals = [n for n in find_numerals(prose, start, end) if n.unit is not None]
        expressions = cell.expressions_for(len(numerals))
        if not numerals or (len(numerals) > 1 and self._is_text_or_list(cell.expressions[0])):
            return [(_as_one(cell.expressions), cell.typed.shown)]
        units = [_UNIT.match(prose, numeral.found.end(), end) for numeral in numerals]
        if len(numerals) != len(expressions) or (units[-1] and not units[0]):  # as in 5.7 ± 0.5%
            return [(_as_one(expressions), cell.typed.shown)]
        if len(numerals) == 1 and re.search(r"[^\W\d]{2}", cell.typed.printed):
            return [(expressions[0], cell.typed.shown)]
        starts = [start, *(numeral.found.start() for numeral in numerals[1:])]
        ends = [(unit or n.found).end() for unit, n in zip(units, numerals, strict=True)]
        return list(zip(expressions, zip(starts, ends, strict=True), strict=True))

    def _is_text_or_list(self, expression: str) -> bool:
        try:
            return isinstance(unwrapped(evaluate(expression, self.results).value), str | list)
        except ClaimError:
            return False  # The claim reports it.

    def _add(self, cell: TypedCell, parts: list[tuple[str, Span]]) -> list[Binding]:
        added, seals = [], self.declaration.seals
        for expression, shown in parts:
            span = self.parsed.span(*shown)
            binding = Binding("v", expression, "cell", span, span, shown)
            binding.seal_span = self.declaration.seal_span
            if seals:
                own = seal_of(self.parsed, binding)
                binding.seal = own if own in seals else seals[0]
            added.append(binding)
        self.bindings += added
        self.pandoc_edits += _for_pandoc(cell, added, self.declaration.comment.latex)
        return added


def _start(binding: Binding) -> int:
    return binding.outer[0]


def _filled(template: str, mark: str, entry: AxisEntry) -> str:
    if not entry.is_name:
        return template.replace(mark, entry.key)
    template = template.replace(f".{mark}", spell(("_", entry.key))[1:])
    return template.replace(f"[{mark}]", f"[{entry.key!r}]").replace(mark, entry.key)


def split_at_commas(text: str) -> Iterator[str]:
    """The expressions of a cell that has several."""
    depth = start = 0
    for mark in _PUNCTUATION.finditer(text):
        depth += (mark[0] in ("(", "[")) - (mark[0] in (")", "]"))
        if mark[0] == "," and not depth:
            yield text[start : mark.start()].strip()
            start = mark.end()
    yield text[start:].strip()


def _as_one(expressions: list[str]) -> str:
    return expressions[0] if len(expressions) == 1 else f"[{', '.join(expressions)}]"


def _for_pandoc(cell: TypedCell, bindings: list[Binding], latex: bool) -> Iterator[TextEdit]:
    """The bindings typed out, around the whole cell if it has math or commands to keep intact."""

    def bound(text: str, binding: Binding) -> str:
        if latex:
            return rf"\val{{{binding.argument}}}{{{text}}}"
        return f'[{text}]{{v="{binding.argument.replace('"', "&quot;")}"}}'

    if re.search(r"[$\\^*<]", cell.source):
        text = cell.source
        for binding in bindings:
            text = bound(text, binding)
        yield TextEdit(*cell.span, text)
        return
    for binding in bindings:
        start, end = (at - cell.span[0] for at in binding.inner)
        yield TextEdit(*binding.inner, bound(cell.source[start:end], binding))
