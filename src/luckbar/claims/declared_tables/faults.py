"""How a typed table differs from its declaration, besides its numbers, and the edits to mend it."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import NamedTuple

from luckbar.claims.declared_tables import formats
from luckbar.claims.declared_tables.axes import AxisEntry, paired, plain_label, readings
from luckbar.claims.declared_tables.best_cells import best_cells
from luckbar.claims.declared_tables.cells import DeclaredCell, DeclaredTable
from luckbar.claims.declared_tables.declaration import DeclarationError
from luckbar.claims.declared_tables.typed_table import TypedCell, TypedTable, new_table
from luckbar.claims.expressions.evaluate import evaluate
from luckbar.claims.expressions.values import (
    ClaimError,
    as_number,
    is_number,
    unwrapped,
)
from luckbar.claims.readers.parsed import Binding
from luckbar.claims.readers.source import TextEdit

_COMMAND = re.compile(r"\\([A-Za-z]+)")


class TableFault(NamedTuple):
    """A finding at a source offset.

    If ``--fix`` may mend it, it has the ``edits``, and the sentence that reports them as ``done``.
    """

    at: int
    kind: str
    message: str
    edits: Sequence[TextEdit] = ()
    done: str = ""


def table_faults(table: DeclaredTable, failing: Container[Binding]) -> list[TableFault]:
    """What is wrong with ``table``, besides its ``failing`` bindings."""
    _check_distinct(table)
    if table.typed is None:
        return [_unwritten(table)]
    if table.typed.body and not table.row_at and not table.column_at:
        message = (
            "The table under this declaration has none of its rows or columns. Move the "
            "declaration, or delete the table for `--fix` to write it."
        )
        return [TableFault(table.declaration.comment.span[0], "label", message)]
    wrong_labels = [*_wrong_labels(table, table.typed), *_blurred_labels(table, table.typed)]
    # A row with a wrong label looks like a missing one, and must not be written a second time.
    missing = list(_missing_columns(table, table.typed)) or list(_missing_rows(table, table.typed))
    if wrong_labels or missing:
        return wrong_labels + [f._replace(edits=()) if wrong_labels else f for f in missing]
    return list(_spanning_cells(table)) or list(_cell_faults(table, failing))


def _expressions_along(table: DeclaredTable, entry: AxisEntry) -> Iterator[list[str]]:
    """The expressions of each cell of a row or column."""
    if entry in table.columns:
        return (table.expressions(row, entry)[1] for row in table.rows)
    return (table.expressions(entry, column)[1] for column in table.columns)


def _check_distinct(table: DeclaredTable) -> None:
    """Refuse two labels for the same values, as from a copied line or a forgotten ``{row}``."""
    for entries in (table.rows, table.columns):
        by_first_cell: dict[str, AxisEntry] = {}
        for entry in entries:
            first = by_first_cell.setdefault(str(next(_expressions_along(table, entry))), entry)
            if first.labels == entry.labels:
                continue
            if list(_expressions_along(table, first)) == list(_expressions_along(table, entry)):
                message = (
                    f"{first} and {entry} would print the same results. Give each its own key, "
                    "and use both {row} and {column} in cells:."
                )
                raise DeclarationError(entry.line.at, message)


def _check_has_result(table: DeclaredTable, entry: AxisEntry) -> None:
    """Refuse to write a row or column with a mistyped key, since ``--fix`` never deletes one."""
    errors = []
    for expressions in _expressions_along(table, entry):
        try:
            evaluate(expressions[0], table.results)
        except ClaimError as error:
            errors.append(str(error))
        else:
            return
    raise DeclarationError(entry.line.at, errors[0])


def _titles(table: DeclaredTable) -> Sequence[str]:
    latex, fields = table.declaration.comment.latex, table.rows[0].line.fields
    titles = [formats.as_cell(title, latex) for title in table.declaration.titles]
    return titles or [formats.as_text(name, latex) for name in fields]


def _labels(entry: AxisEntry, latex: bool) -> list[str]:
    return [label.source(latex) for label in entry.labels]


def _unwritten(table: DeclaredTable) -> TableFault:
    comment = table.declaration.comment
    for entry in table.columns + table.rows:
        _check_has_result(table, entry)
    headers = [*(_titles(table) or [""] * table.n_labels)]
    headers += [_labels(column, comment.latex)[0] for column in table.columns]
    labels = [_labels(row, comment.latex) for row in table.rows]
    edit = new_table(table.parsed, comment, headers, labels)
    message = "No table follows this declaration."
    return TableFault(comment.span[0], "table", message, [edit], "Wrote the table.")


def _wrong_labels(table: DeclaredTable, typed: TypedTable) -> Iterator[TableFault]:
    """Rows and columns that show values under a label which the declaration does not have."""

    def is_loose(cell: TypedCell) -> bool:
        return any(map(str.isalnum, cell.printed)) and not table.own_bindings(cell)

    def undeclared(what: str, cells: Sequence[TypedCell]) -> TableFault:
        label = ", ".join(cell.printed for cell in cells)
        message = f"The {what} {label!r} is not declared. Correct its label, or delete the {what}."
        return TableFault(cells[0].span[0], "label", message)

    for title, cell in zip(_titles(table), typed.header.cells, strict=False):
        if plain_label(title) not in readings(cell):
            message = f"This header is {cell.printed!r}, and must be {title!r} as after rows:."
            yield TableFault(cell.span[0], "label", message)
    for index, row in enumerate(typed.body):
        values = (row.cells[at] for at in table.column_at if at < len(row.cells))
        if index not in table.row_at and any(is_loose(c) for c in values if c is not row.cells[0]):
            yield undeclared("row", row.cells[: table.n_labels])
    for at, header in list(enumerate(typed.header.cells))[table.n_labels :]:
        if at not in table.column_at:
            below = (row.cells[at] for row in typed.body if at < len(row.cells))
            loose = list(filter(is_loose, below))
            if loose and not _is_authors_column(table, header, loose):
                yield undeclared("column", [header])


def _is_authors_column(table: DeclaredTable, header: TypedCell, cells: list[TypedCell]) -> bool:
    """Whether an undeclared column is no renamed or repeated one, nor a level that has gone.

    Words need no binding, so nothing else would find a column of verdicts that is left over.
    """
    is_renamed = len(table.column_at) < len(table.columns)
    if is_renamed or paired(table.columns, [[header]]):
        return False
    of_levels = {cell.typed.printed for cell in table.cells if cell.column.labels[0].is_stored}
    return not any(cell.printed in of_levels for cell in cells)


def _blurred_labels(table: DeclaredTable, typed: TypedTable) -> Iterator[TableFault]:
    """Stored numbers that are rounded so far that two rows, or two columns, read alike."""
    rows = [(row, typed.body[at].cells[: table.n_labels]) for at, row in table.row_at.items()]
    columns = [(column, [typed.header.cells[at]]) for at, column in table.column_at.items()]
    for axis in (rows, columns):
        seen: dict[tuple[object, ...], AxisEntry] = {}
        for entry, cells in axis:
            first = seen.setdefault((entry.line, *(cell.printed for cell in cells)), entry)
            if first is not entry and str(first) != str(entry):
                message = f"This label does not tell {entry} from {first}."
                yield TableFault(cells[0].span[0], "label", message)


def _spanning_cells(table: DeclaredTable) -> Iterator[TableFault]:
    """A value over two columns reads as that of both, and is bound for the first alone."""
    places = {column: at for at, column in table.column_at.items()}
    for cell in table.cells:
        covered = range(places[cell.column] + 1, places[cell.column] + cell.typed.width)
        if cell.bindings and not table.column_at.keys().isdisjoint(covered):
            message = f"{cell.typed.printed} spans several columns. Give each a cell of its own."
            yield TableFault(cell.typed.span[0], "table", message)


def _gaps(
    entries: Sequence[AxisEntry], typed_at: Mapping[int, AxisEntry]
) -> dict[int | None, list[AxisEntry]]:
    """The entries that are not typed, by the place of the last one before them that is."""
    places = {entry: at for at, entry in typed_at.items()}
    gaps, last = defaultdict(list), None
    for entry in entries:
        if entry in places:
            last = places[entry]
        else:
            gaps[last].append(entry)
    return gaps


def _missing_columns(table: DeclaredTable, typed: TypedTable) -> Iterator[TableFault]:
    for after, columns in _gaps(table.columns, table.column_at).items():
        for column in columns:
            _check_has_result(table, column)
        headers = [_labels(column, typed.latex)[0] for column in columns]
        edits = typed.new_columns(headers, table.n_labels - 1 if after is None else after)
        message = f"The table has no column {' or '.join(map(str, columns))}."
        message += "" if edits else " Add it with empty cells, and `--fix` fills them in."
        done = f"Added the column {' and '.join(map(str, columns))}."
        yield TableFault(typed.header.cells[0].span[0], "table", message, edits, done)


def _missing_rows(table: DeclaredTable, typed: TypedTable) -> Iterator[TableFault]:
    for after, rows in _gaps(table.rows, table.row_at).items():
        above = None if after is None else typed.body[after]
        for row in rows:
            _check_has_result(table, row)
        edit = typed.new_rows([_labels(row, typed.latex) for row in rows], above)
        message = f"The table has no row {' or '.join(map(str, rows))}."
        done = f"Added the row {' and '.join(map(str, rows))}."
        yield TableFault((above or typed.header).cells[0].span[0], "table", message, [edit], done)
    for index, entry in table.row_at.items():
        if len(cells := typed.body[index].cells) <= max(table.column_at):
            message = f"The row {entry} has too few cells. Add empty ones for `--fix` to fill in."
            yield TableFault(cells[0].span[0], "table", message)


def _cell_faults(table: DeclaredTable, failing: Container[Binding]) -> Iterator[TableFault]:
    """Cells that are empty, in another format than declared, or wrongly bold or not bold."""
    latex, is_best = table.declaration.comment.latex, best_cells(table)
    examples = {
        cell.column: source
        for cell in table.cells
        if cell.bindings and formats.is_plain(source := formats.without_bold(cell.typed.source))
    }
    errors: dict[DeclaredCell, str] = {}
    left_out = [cell for cell in table.cells if cell.typed.source and cell.is_left_out]
    for cell in left_out + table.covered:
        if is_best.pop(cell, False):
            message = (
                f"This leaves out {cell.expressions[0]}, which is among the best. Give it an empty "
                "cell for `--fix` to fill in, or exempt the cell with the reason."
            )
            yield TableFault(cell.typed.span[0], "table", message)
    for cell in table.cells:
        source, message = cell.typed.source, ""
        plain = formats.without_bold(source)
        has_bold_macro = not table.parsed.bold_macros.isdisjoint(_COMMAND.findall(source))
        is_bold = plain != source or has_bold_macro
        wants_bold = is_best.get(cell, is_bold)
        if not source:
            message = "This cell is empty."
        elif cell.bindings and not any(binding in failing for binding in cell.bindings):
            is_formatted = cell.style and formats.is_plain(plain)
            if is_formatted and not formats.has_style(plain, cell.style):
                message = f"{cell.typed.printed} is not in the declared format, {cell.style}."
        try:
            if message:
                plain = _printed(table, cell, cell.style or examples.get(cell.column, ""))
        except ClaimError as error:
            errors[cell] = str(error)
            continue
        if not message and is_bold != wants_bold:
            verb = "is among the best, and must" if wants_bold else "is not the best, and must not"
            message = f"{cell.typed.printed} {verb} be bold."
        wanted = formats.in_bold(plain, latex) if wants_bold else plain
        if message and has_bold_macro:  # It may do more than that, so it is the author's to remove.
            yield TableFault(cell.typed.span[0], "table", message)
        elif message and wanted != source:
            edit = TextEdit(*cell.typed.span, wanted)
            yield TableFault(cell.typed.span[0], "table", message, [edit], f"Wrote {wanted}.")
    yield from _valueless(table, errors)


def _valueless(table: DeclaredTable, errors: Mapping[DeclaredCell, str]) -> Iterator[TableFault]:
    """A cell with no result may stay empty, but a whole row or column of them is a mistake."""
    filled = {e for c in table.cells if c not in errors for e in (c.row, c.column)}
    reported = set()
    for cell, error in errors.items():
        is_mistake = cell.typed.source or not {cell.row, cell.column} <= filled
        if is_mistake and cell.line not in reported:
            reported.add(cell.line)
            yield TableFault(cell.line.at, "malformed", error)


def _printed(table: DeclaredTable, cell: DeclaredCell, style: str) -> str:
    expressions = cell.expressions_for(formats.n_numbers(style))
    values = [(expression, evaluate(expression, table.results)) for expression in expressions]
    if len(values) > len(cell.expressions) and not as_number(values[0][1].value).parts:
        message = f"{expressions[0]} has no Monte Carlo error, so its format needs one number."
        if not cell.typed.source and not cell.style:
            return _printed(table, cell, "")
        raise DeclarationError(cell.line.at, message)
    is_numeric = is_number(unwrapped(values[0][1].value))
    if cell.style and is_numeric and formats.n_numbers(style) != len(values):
        message = f"The format `{style}` does not have a zero for each of the cell's values."
        raise DeclarationError(cell.line.at, message)
    return formats.formatted(values, style, table.declaration.comment.latex)
