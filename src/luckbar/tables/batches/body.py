"""The rows under a header, without what is not data: blanks, notes, totals and other tables."""

import re
from collections.abc import Sequence
from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from luckbar.errors import InputError
from luckbar.support.wording import counted, quote
from luckbar.tables.batches.arrow_numpy import (
    Flags,
    Ints,
    flag_text,
    from_numpy,
    text_array,
    to_numpy,
)
from luckbar.tables.batches.cells import kind_of
from luckbar.tables.batches.header import N_SAMPLED, Header, Row, find_header, is_blank
from luckbar.tables.batches.names import distinct_names
from luckbar.tables.batches.source import Source
from luckbar.tables.batches.table import Origin, Table

N_HEAD_ROWS = 120
"""The rows among which a header is looked for."""

_TOTAL = r"(grand |sub-?)?totals?|sum|summe|gesamt(ergebnis)?|somme|totale?|totaal"
_SUMMARY = re.compile(
    rf"({_TOTAL}|mean|average|avg|median|min(imum)?|max(imum)?|count|all|mittelwert|moyenne"
    r"|st(d|andard)?\.? ?(dev(iation)?)?\.?|sd|vol(atility)?|sharpe( ratio)?|cagr)(:| \(.*)?"
    rf"|({_TOTAL}|annuali[sz]ed|cumulative)\b.*",
    re.IGNORECASE,
)
_NEVER_A_NAME = re.compile(rf"({_TOTAL}|mean|average|avg|median|std):?", re.IGNORECASE)
_PROSE = re.compile(r"(?i).* .* |.*:|page \d|\(?\d+ rows")
_PLAIN_VALUE = r"^[-+(]?\.?\d[-+\d.,:/ TZeE%)]*$"
_N_FOOT_ROWS = 20


def source_of_rows(rows: Sequence[Row], origin: Origin, first_line: int = 1) -> Source:
    """The first table among rows of text, such as a sheet's."""
    lines = np.arange(len(rows)) + first_line
    n_head = N_HEAD_ROWS + (origin.options.header_line or 0)
    header = find_header(rows[:n_head], lines.tolist(), origin.name, origin.options)
    body = Body(header, rows[header.start :], origin)
    table = body.from_rows(rows[header.start :], lines[header.start :], is_last=True)
    body.finish()
    return Source.of(table)


class Body:
    """One pass over the rows under a header, which arrive in batches.

    Nearly every row has a plain date or number in the first column that should hold one, and is
    passed at Arrow's speed. Only the others are looked at one by one.

    Attributes
    ----------
    names
        A distinct name for each of the header's columns.
    has_ended
        Whether another table has begun, so that no further row belongs to this one.
    """

    def __init__(self, header: Header, first_rows: Sequence[Row], origin: Origin) -> None:
        self.header, self.origin, self.has_ended = header, origin, False
        self.names, renamed = distinct_names(header.names)
        self._typed = [j for j, kind in enumerate(header.kinds) if kind in ("number", "date")]
        self._margins = {
            j
            for j, name in enumerate(header.names)
            if not name and not any(j < len(row) and row[j] for row in first_rows)
        }
        if not any(header.names):  # an empty column may then be a trial that starts late
            self._margins = set(takewhile(self._margins.__contains__, range(len(self.names))))
        self._kept = [j for j in range(len(self.names)) if j not in self._margins]
        self._skipped: dict[str, list[int]] = {"note": [], "summary": []}
        self._short_rows: dict[int, Row] = {}
        self._last_blank = self._last_data = self._title_line = -9
        self._title = ""
        self._footer: tuple[int, str] | None = None
        origin.in_file, origin.title = True, origin.title or header.title
        origin.levels = tuple((n, [cells[j] for j in self._kept]) for n, cells in header.levels)
        origin.assume(*header.assumptions, *renamed)

    def from_rows(self, rows: Sequence[Row], lines: Ints, is_last: bool) -> Table:
        """The data among rows of text, which may be of any width."""
        width = len(self.names)
        even = [row if len(row) == width else [*row, *[""] * width][:width] for row in rows]
        columns = [text_array(cells) for cells in zip(*even, strict=True)] or [
            text_array([])
        ] * width
        table = self.from_frame(pa.Table.from_arrays(columns, self.names), lines, is_last)
        n_named = max((j + 1 for j, name in enumerate(self.header.names) if name), default=width)
        for i in np.searchsorted(lines, table.lines).tolist():
            if extra := [cell for cell in rows[i][width:] if cell]:
                cause = f"This row has {len(rows[i])} cells and the header {n_named}."
                mend = f"Remove {quote(extra[-1])}, or put quotes round a cell with the separator."
                raise InputError(cause, f"{self.origin.name}:{lines[i]}", mend)
            if len(rows[i]) < n_named:
                self._short_rows[int(lines[i])] = rows[i] if not self._short_rows else ()
                self._check_quote(rows[i], int(lines[i]))
        return table

    def from_frame(self, frame: pa.Table, lines: Ints, is_last: bool) -> Table:
        """The data in a frame that has the columns `names`."""
        keep = np.ones(len(lines), bool)
        odd = self._odd_rows(frame)
        for row, cells in zip(odd.tolist(), self._cells(frame, odd), strict=True):
            if row and keep[row - 1]:
                self._saw_data(int(lines[row - 1]))
            keep[row] = self._is_data(cells, int(lines[row]), frame.slice(row, 1))
            if self.has_ended:
                keep[row:] = False
                break
        if keep.any():
            self._saw_data(int(lines[keep][-1]))
        if is_last or self.has_ended:
            self._drop_totals(frame, lines, keep)
        table = Table(frame, lines, self.origin)
        return self._without_margins(table if keep.all() else table.take(keep))

    def finish(self) -> None:
        """At the end: record what was skipped, and refuse a lone row that is cut short."""
        if self._last_data < 0:
            cause = "There is a header but no rows under it."
            raise InputError(cause, self.origin.name, "Check the export.")
        for what, words in (("note", "notes or repeated headers"), ("summary", "totals")):
            if lines := self._skipped[what]:
                count = counted(len(lines), "line")
                self.origin.assume(f"Skipped {count} of {words}, first line {min(lines)}.")
        if not self._short_rows:
            return
        line, row = next(iter(self._short_rows.items()))
        if len(self._short_rows) == 1 and (len(row) > 1 or line == self._last_data):
            raise InputError(
                f"This row has {counted(len(row), 'cell')} and the header {len(self._kept)}.",
                f"{self.origin.name}:{line}",
                "The file may be cut short here. Complete the row, with empty cells for gaps.",
            )
        self.origin.assume(
            f"{counted(len(self._short_rows), 'row')} ended early, first on line {line}; "
            "the cells they lack were read as gaps."
        )

    def _check_quote(self, row: Row, line: int) -> None:
        if "\n" in row[-1]:
            cause = "A quote opens in this row and is never closed."
            raise InputError(cause, f"{self.origin.name}:{line}", "Close the quote.")

    def _odd_rows(self, frame: pa.Table) -> Ints:
        """The rows whose first filled cell, among those for dates and numbers, is not plain."""
        undecided, odd = np.ones(frame.num_rows, bool), np.zeros(frame.num_rows, bool)
        for j in self._typed:
            column = frame.column(j)
            if pa.types.is_floating(column.type):
                plain = filled = to_numpy(column.is_valid())
            else:
                plain = flag_text(column, lambda x: pc.match_substring_regex(x, _PLAIN_VALUE))
                filled = plain if plain.all() else flag_text(column, _is_filled)
            odd |= undecided & filled & ~plain
            undecided &= ~filled
            if not undecided.any():
                break
        return np.flatnonzero(odd | undecided)

    def _cells(self, frame: pa.Table, rows: Ints) -> list[list[str]]:
        """The first cells of these rows, as text."""
        if not len(rows):
            return []
        part = frame.select(range(min(N_SAMPLED, frame.num_columns))).take(from_numpy(rows))
        cells = zip(*(column.to_pylist() for column in part.columns), strict=True)
        return [["" if cell is None else str(cell) for cell in row] for row in cells]

    def _saw_data(self, line: int) -> None:
        self._last_data, self._title = line, ""
        if self._footer and line > self._footer[0]:
            cause = f"{quote(self._footer[1])} is not a date, yet dated rows follow it."
            where = f"{self.origin.name}:{self._footer[0]}"
            raise InputError(cause, where, "Correct or remove the row.")

    def _is_data(self, cells: list[str], line: int, whole_row: pa.Table) -> bool:
        """Judge one row that is not plainly data."""
        if is_blank(cells):
            beyond = whole_row.columns[N_SAMPLED:]
            if any(column[0].as_py() not in (None, "") for column in beyond):
                return True
            self._last_blank = line
            return False
        j = next(j for j, cell in enumerate(cells) if cell)
        first, column_kind = cells[j], [*self.header.kinds, *["empty"] * j][j]
        if kind_of(first) != "text":
            return True
        is_apart = self._last_blank > self._last_data
        has_numbers = any(kind_of(cell) == "number" for cell in cells)
        if not has_numbers and self._is_header(cells, line, is_apart):
            return False
        if column_kind != "text" and _SUMMARY.fullmatch(first):
            self._skipped["summary"].append(line)
            return False
        if self._is_note(cells, first, column_kind, is_apart, has_numbers):
            self._title_line = self._title_line if self._title else line
            self._title = self._title or first
        elif column_kind == "date" and is_apart:  # figures below the table, such as "Max drawdown"
            self._footer = self._footer or (line, first)
        else:
            return True
        self._skipped["note"].append(line)
        return False

    def _is_header(self, cells: list[str], line: int, is_apart: bool) -> bool:
        """Whether a row repeats the header or begins another table, which ends this one."""
        title = self._title
        if any(self.header.names) and cells == self.header.names[: len(cells)]:
            self.has_ended = bool(title) and title not in self.header.title
            self.has_ended &= not re.match(r"(?i)#|.*page", title)
        else:
            n_words = sum(kind_of(cells[j]) == "text" for j in self._typed if j < len(cells))
            has_names = any(cells[1:]) and 2 * n_words >= len(self._typed)
            # In a table of text alone every row is like a header, so an empty row shows nothing.
            is_set_off = bool(title or (is_apart and self._typed))
            self.has_ended = has_names and is_set_off and not _PROSE.match(cells[0])
            if not self.has_ended:
                return False
        if self.has_ended:
            start = self._title_line if title else line
            self._skipped["note"] = [n for n in self._skipped["note"] if n < start]
            self.origin.assume(f"Read the first table only; another starts on line {start}.")
        else:
            self._skipped["note"].append(line)
        return True

    def _is_note(
        self, cells: list[str], first: str, column_kind: str, is_apart: bool, has_numbers: bool
    ) -> bool:
        """Whether a row is a line of prose: a comment, a source or a title."""
        if re.match(r"#+ |//", first) or (first[0] == "#" and column_kind != "text"):
            return True
        is_prose, is_alone = bool(_PROSE.match(first)), sum(map(bool, cells)) == 1
        if has_numbers:
            return False
        if len(cells) == 1:
            return column_kind != "text" and (is_prose or is_apart)
        if column_kind != "text":
            return is_alone or is_prose
        return is_alone and bool(self._typed) and (is_apart or is_prose)

    def _drop_totals(self, frame: pa.Table, lines: Ints, keep: Flags) -> None:
        """Clear ``keep`` for the totals at the foot, whose label may stand in a column of names."""
        foot = np.flatnonzero(keep)[: -_N_FOOT_ROWS - 1 : -1]
        for row, cells in zip(foot.tolist(), self._cells(frame, foot), strict=True):
            j, label = next(((j, cell) for j, cell in enumerate(cells) if cell), (0, ""))
            if not _NEVER_A_NAME.fullmatch(label) or frame.column(j).to_pylist().count(label) > 1:
                return
            keep[row] = False
            self._skipped["summary"].append(int(lines[row]))

    def _without_margins(self, table: Table) -> Table:
        """The table without the columns that have no name and, so far, no cell."""
        for name in (self.names[j] for j in self._margins):
            codes, labels = table.labels(name)
            if any(labels):
                row = np.argmax(codes == labels.index(max(labels)))
                cause = f"{quote(max(labels))} stands in a column that has no name."
                raise InputError(cause, table.place(row), "Name the column, or clear the cell.")
        return table.select([self.names[j] for j in self._kept]) if self._margins else table


def _is_filled(cells: pa.Array) -> pa.Array:
    return pc.binary_length(cells).cast(pa.bool_())
