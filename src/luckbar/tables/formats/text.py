"""Text files of separated cells, CSV and its relatives, read a block of lines at a time."""

import codecs
import csv
import io
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice
from statistics import mode
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from charset_normalizer import from_bytes

from luckbar.errors import InputError
from luckbar.support.delimited import find_delimiter, split_lines
from luckbar.tables.batches.arrow_numpy import Ints, flag_text, from_numpy, one_array
from luckbar.tables.batches.body import N_HEAD_ROWS, Body, source_of_rows
from luckbar.tables.batches.cells import GAPS, parse_number
from luckbar.tables.batches.header import N_SAMPLED, Header, Row, find_header
from luckbar.tables.batches.source import LEAST_HEAD_ROWS, Source
from luckbar.tables.batches.table import Origin, Table
from luckbar.tables.formats.registry import File, Format
from luckbar.tables.options import ReadOptions

BLOCK_BYTES = 16 << 20
"""The text in one batch. Very long lines get twice that, as Arrow pays for each column."""

_FIRST_BLOCK_BYTES = 2 << 20
_MANY_COLUMNS, _EDGE_COLUMNS = 5000, 200
_N_LAST = 20  # the last columns, which like the first may hold dates
_MOST_LINES_IN_A_CELL = 1000
_TAIL_BYTES = 1 << 16
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "gb2312"]
_ENCODING_NAMES = frozendict(cp1252="Windows-1252", gb2312="GBK")
_NOT_TABLES = frozendict(
    {
        r"<\?xml|<!doctype|<html": "a web page or XML document",
        r"version https://git-lfs": "a Git LFS pointer",
        r"%pdf": "a PDF",
    }
)
_FLOAT = pa.float64()
_LABELS = pa.dictionary(pa.int32(), pa.string())


def find_encoding(file: File, origin: Origin) -> str:
    """The encoding that the user named, or the one that fits the start of the file."""
    options = origin.options
    if options.encoding:
        try:
            return codecs.lookup(options.encoding).name
        except LookupError:
            cause = f"{options.spell('encoding', options.encoding)} is not a known encoding."
            raise InputError(cause, mend="Name one such as utf-8 or cp1251.") from None
    with file.open() as stream:
        start = stream.read(_FIRST_BLOCK_BYTES)
    if len(start) == _FIRST_BLOCK_BYTES:  # do not end inside a character
        start = start[: re.search(rb"(?s).*[\n,;\t]\0*|", start).end()]  # type: ignore[union-attr]
    # The smallest sample: a table of digits and signs is no prose to judge an encoding by.
    match = from_bytes(start, steps=1, chunk_size=1, cp_isolation=_ENCODINGS).best()
    if match is None or "\0" in str(match)[:4096]:
        cause = "This is not text in a known encoding, nor a workbook, Parquet or .npy file."
        mend = f"If it is text, name its encoding with {options.spell('encoding')}."
        raise InputError(cause, file.name, mend)
    if name := _ENCODING_NAMES.get(match.encoding):
        origin.assume(f"Read the text as {name}; {options.spell('encoding')} names another.")
    return codecs.lookup(name or match.encoding).name


@dataclass(frozen=True)
class _Text:
    """A text file whose dialect and header are known."""

    file: File
    origin: Origin
    encoding: str
    delimiter: str
    header: Header
    first_rows: Sequence[Row]
    gaps_seen: Collection[str]
    n_bytes_above: int
    n_bytes_of_head: int
    first_line: int
    suits_arrow: bool

    def batches(self, _: Sequence[str] | None, numbers: Collection[str]) -> Iterator[Table]:
        """Each block of lines as a table. Arrow splits it, unless its rows are uneven."""
        body, line = Body(self.header, self.first_rows, self.origin), self.first_line
        for block, is_last in self._blocks(is_sample=not numbers):
            frame = self._parse(block, body.names, numbers) if self.suits_arrow else None
            if frame is None:
                text = _decode(block, self.origin)
                lines, rows = _split(text, self.delimiter, self.file.name, line)
                table, line = body.from_rows(rows, lines[:-1], is_last), int(lines[-1])
            else:
                table = body.from_frame(frame, line + np.arange(frame.num_rows), is_last)
                line += frame.num_rows
            del block, frame
            if is_last or body.has_ended:
                body.finish()
                yield table
                return
            yield table
            del table

    def _blocks(self, is_sample: bool) -> Iterator[tuple[bytes, bool]]:
        """The UTF-8 under the header in blocks of whole rows, and whether each is the last."""
        usual = BLOCK_BYTES * (1 if len(self.header.names) < _MANY_COLUMNS else 2)
        size = min(usual, max(_FIRST_BLOCK_BYTES, self.n_bytes_of_head)) if is_sample else usual
        with _open_utf8(self.file, self.encoding) as stream:
            stream.read(self.n_bytes_above)
            ahead = b""
            while True:
                pieces = _to_end_of_row([ahead, stream.read(size)], stream)
                ahead = stream.read(n_ahead := min(_TAIL_BYTES, size))
                if len(ahead) < n_ahead:  # so that the totals at the foot are in one batch
                    yield b"".join([*pieces, ahead]).removesuffix(b"\x1a"), True
                    return
                block, pieces, size = b"".join(pieces), [], usual
                yield block, False
                del block

    def _parse(
        self, block: bytes, names: Sequence[str], numbers: Collection[str]
    ) -> pa.Table | None:
        """The block as Arrow reads it, or None unless it has one even row a line."""
        if len(names) >= _MANY_COLUMNS and (frame := self._parse_wide(block, names, numbers)):
            return frame
        as_text = {
            name: _LABELS if kind in ("text", "date") else pa.string()
            for name, kind in zip(names, self.header.kinds, strict=False)
        }
        as_text = dict.fromkeys(names, pa.string()) | as_text
        # No column in the middle of a wide table is needed as text, unless it proves to be text.
        floats = dict.fromkeys([*numbers, *names[N_SAMPLED:-_N_LAST]], _FLOAT)
        options = self.origin.options
        n_pieces = 4 if len(names) < 500 else 2 if len(names) < _MANY_COLUMNS else 1
        reading = pyarrow.csv.ReadOptions(
            column_names=names, block_size=max(1 << 20, len(block) // n_pieces + 1)
        )
        parsing = pyarrow.csv.ParseOptions(delimiter=self.delimiter, ignore_empty_lines=False)
        # Arrow builds a table of the gaps' spellings for each column, so few are tried first.
        attempts: list[tuple[dict[str, pa.DataType], Collection[str]]] = [
            (as_text | floats, gaps) for gaps in (self.gaps_seen, GAPS) if floats
        ]
        for types, gaps in [*attempts, (as_text, ())]:
            converting = pyarrow.csv.ConvertOptions(
                column_types=types,
                null_values=[*gaps, *options.missing],
                decimal_point=options.decimal or self.origin.decimal or ".",
            )
            try:
                frame = pyarrow.csv.read_csv(pa.BufferReader(block), reading, parsing, converting)
            except pa.ArrowInvalid:
                continue
            texts = [j for j, name in enumerate(names) if types[name] is not _FLOAT]
            return _trimmed(frame, texts) if b" " in block or b'"' in block else frame
        return None

    def _parse_wide(
        self, block: bytes, names: Sequence[str], numbers: Collection[str]
    ) -> pa.Table | None:
        """`_parse`, with all the middle columns read as one; None unless those are bare numbers."""
        mark, outer_lines, middles = self.delimiter.encode(), [], []
        for line in block.splitlines():
            if line.count(mark) != len(names) - 1:
                return None
            *first, rest = line.split(mark, N_SAMPLED)
            middle, *last = rest.rsplit(mark, _N_LAST)
            if b'"' in middle:
                return None
            outer_lines.append(mark.join(first + last) + b"\n")
            middles.append(middle.replace(mark, b"\n") + b"\n")
        ends = [*names[:N_SAMPLED], *names[-_N_LAST:]]
        outer = self._parse(b"".join(outer_lines), ends, set(ends).intersection(numbers))
        inner = self._parse(b"".join(middles), ["middle"], ["middle"])
        if not outer or not inner or inner.schema.types != [_FLOAT] or len(outer) != len(middles):
            return None
        n_rows = len(middles)
        by_column = np.arange(len(inner)).reshape(n_rows, -1).T.ravel()
        cells = one_array(inner.column(0)).take(from_numpy(by_column))
        columns = outer.columns
        columns[N_SAMPLED:N_SAMPLED] = (
            cells.slice(i, n_rows) for i in range(0, len(cells), n_rows)
        )
        return pa.Table.from_arrays(columns, names)


def _to_end_of_row(pieces: list[bytes], stream: IO[bytes]) -> list[bytes]:
    """``pieces``, continued from ``stream`` to the end of a line that is outside quotes."""
    n_quotes = sum(piece.count(b'"') for piece in pieces if b'"' in piece)
    for _ in range(_MOST_LINES_IN_A_CELL):
        pieces.append(stream.readline())
        n_quotes += pieces[-1].count(b'"')
        if n_quotes % 2 == 0:
            break
    return pieces


def _trimmed(frame: pa.Table, texts: list[int]) -> pa.Table | None:
    """The frame without spaces round its text, or None if a cell spans lines."""
    columns = None
    for j in texts:
        column = frame.column(j)
        if flag_text(column, lambda x: pc.match_substring_regex(x, r"^\s|\s$|[\r\n]")).any():
            if flag_text(column, lambda x: pc.match_substring_regex(x, r'[\r\n]|^\s+"')).any():
                return None
            columns = columns or frame.columns
            columns[j] = pc.utf8_trim_whitespace(column.cast(pa.string()))
    return frame if columns is None else pa.Table.from_arrays(columns, frame.schema.names)


def _open_utf8(file: File, encoding: str) -> IO[bytes]:
    if encoding in ("utf-8", "utf-8-sig", "ascii"):
        return file.open()
    stream = pa.transcoding_input_stream(pa.PythonFile(file.open(), "r"), encoding, "utf-8")
    return io.BufferedReader(stream)


def _decode(data: bytes, origin: Origin) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        mend = f"Name its encoding with {origin.options.spell('encoding')}."
        raise InputError("Part of the text is not UTF-8.", origin.name, mend) from None


def _split(text: str, delimiter: str, name: str, first_line: int) -> tuple[Ints, list[list[str]]]:
    """The line on which each row starts, with the line after the last, and each row's cells."""
    lines: Iterator[str] = io.StringIO(text, newline="")
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    starts, rows = [first_line], []
    try:
        for row in reader:
            rows.append(list(map(str.strip, row)))
            starts.append(first_line + reader.line_num)
    except csv.Error as error:
        cause = f"The row that starts here cannot be split into cells ({error})."
        raise InputError(cause, f"{name}:{starts[-1]}", "Look for an unclosed quote.") from None
    return np.array(starts), rows


def _first_lines(file: File, encoding: str, origin: Origin) -> list[str]:
    """Enough lines to find the header: fewer when they are very long."""
    lines, size = [], 0
    with io.TextIOWrapper(_open_utf8(file, encoding), "utf-8", newline="") as stream:
        try:
            for i, line in enumerate(stream, -(origin.options.header_line or 0)):
                lines.append(line)
                size += len(line)
                if i >= N_HEAD_ROWS or (i >= 20 and size > _FIRST_BLOCK_BYTES):
                    break
        except UnicodeError:
            mend = f"Name the right one with {origin.options.spell('encoding')}."
            raise InputError(
                f"The text is not in the encoding {encoding}.", file.name, mend
            ) from None
    return lines


def _decimal_mark(lines: list[str], delimiter: str) -> str | None:
    """The decimal mark that settles cells such as 1,234 and 1.234, if the file shows it."""
    cells = (cell for row in split_lines(lines[-40:], delimiter) for cell in islice(row, 20))
    numbers = (parse_number(cell) for cell in cells if not re.fullmatch(r"\d\d\.\d{4}", cell))
    marks = {number.mark for number in numbers if number} & {".", ","}
    if len(marks) == 1:
        return marks.pop()
    is_continental = delimiter == ";" and not marks and re.search(r"\d,\d", "".join(lines))
    return "," if is_continental else None


def _open(file: File, options: ReadOptions) -> Source:
    origin = Origin(file.name, options)
    encoding = find_encoding(file, origin)
    raw = _first_lines(file, encoding, origin)
    lines = [line.removeprefix("\ufeff") for line in raw[:1]] + raw[1:]
    for opening, what in _NOT_TABLES.items():
        if re.match(rf"(?i)\s*({opening})", "".join(lines[:3])):
            raise InputError(
                f"This is {what}, not a table.", file.name, "Fetch or export the data."
            )
    delimiter = options.delimiter
    if lines and (hint := re.match(r'"?sep=(.)"?\s*$', lines[0])):  # Excel's own hint
        delimiter, lines[0] = delimiter or hint[1], "\n"
    delimiter = delimiter or find_delimiter(lines[max(0, (options.header_line or 0) - 1) :])
    origin.decimal = _decimal_mark(lines, delimiter)
    find_text = cache(partial(_find_text, file, origin, encoding, delimiter, raw, lines))
    if delimiter == " " or not lines or lines[-1].count(delimiter) < _MANY_COLUMNS:
        return Source(origin, find_text().batches)
    edges = partial(_edges, lines, delimiter, origin)
    return Source(origin, lambda *wanted: find_text().batches(*wanted), edges=edges)


def _find_text(
    file: File, origin: Origin, encoding: str, delimiter: str, raw: list[str], lines: list[str]
) -> _Text:
    """Find the header in the first ``lines``, which are ``raw`` without a mark or a hint."""
    starts, rows = _split("".join(lines), delimiter, file.name, 1)
    header = find_header(rows, starts.tolist(), file.name, origin.options)
    first_line = int(starts[header.start])
    has_mark = bool(raw) and raw[0].startswith("\ufeff")
    return _Text(
        file=file,
        origin=origin,
        encoding=encoding,
        delimiter=delimiter,
        header=header,
        first_rows=rows[header.start :] if "" in header.names else (),
        gaps_seen={""}.union(*(set(GAPS).intersection(row) for row in rows)),
        n_bytes_above=len("".join(raw[: first_line - 1]).encode()) or 3 * has_mark,
        n_bytes_of_head=sum(map(len, raw[first_line - 1 :][: LEAST_HEAD_ROWS + 1])),
        first_line=first_line,
        suits_arrow=delimiter.isascii() and delimiter != " ",
    )


def _edges(lines: list[str], delimiter: str, origin: Origin) -> tuple[Table, int]:
    """`Source.edges`, from the first lines. Those without quotes are split at their ends alone."""
    rows, n_between = [], []
    for line in lines:
        if '"' in line or line.count(delimiter) < 2 * _EDGE_COLUMNS:
            (cells,) = _split(line, delimiter, origin.name, 1)[1] or [[]]
            first, last = cells[:_EDGE_COLUMNS], cells[_EDGE_COLUMNS:][-_EDGE_COLUMNS:]
            n_cells = len(cells)
        else:
            first = line.split(delimiter, _EDGE_COLUMNS)[:-1]
            last, n_cells = line.rsplit(delimiter, _EDGE_COLUMNS)[1:], line.count(delimiter) + 1
        rows.append([cell.strip() for cell in first + last])
        n_between.append(n_cells - len(rows[-1]))
    return source_of_rows(rows, replace(origin, assumptions=[])).head, mode(n_between)


FORMAT = Format(
    "a text file",
    lambda given: isinstance(given, File),
    _open,
    options=("delimiter", "decimal", "encoding", "header_line"),
    suffixes=(".csv", ".tsv", ".txt", ".dat"),
    precedence=2,
)
