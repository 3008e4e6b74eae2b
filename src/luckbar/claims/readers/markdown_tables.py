"""Counts a Markdown file's tables, figures and equations, and finds cells that pandoc drops."""

import re

from luckbar.claims.readers.parsed import ParsedFile, Span

_PIPE_TABLE = re.compile(
    r"^[ \t>]*(?=.*\|)(?P<rule>\|?(?:[ \t]*:?-+:?[ \t]*[|+]?)++)[ \t]*$(?P<rows>(?:\n.*\|.*)*)",
    re.MULTILINE,
)
_OTHER_TABLE = re.compile(r"^[ >]*(?:-++(?: +-++)+ *$|\+[:=]=[=:+]*\+ *$)|<table\b", re.MULTILINE)
_TABLE_CAPTION = re.compile(r"^[ >]*(?:[Tt]able)?:[ \t]+\S|<caption\b|\{#tbl[-:]", re.MULTILINE)
_FIGURE_BLOCK = re.compile(r"^:::+ *\{#fig-|<figcaption\b", re.MULTILINE)

PIPE_CELL = re.compile(r"(?:\\.|`[^`]*`|\$(?!\s)[^$]*(?<!\s)\$(?!\d)|<[a-z!][^<>]*>|[^|])*+\|?")
"""A cell of a pipe table, with the bar that ends it."""


def note_numbered_parts(parsed: ParsedFile, stretches: list[Span]) -> None:
    """Count those in these stretches of a file that has been read, and check each pipe table."""
    text = parsed.markup()
    for start, end in stretches:
        _note_parts_between(parsed, text, start, end)


def _note_parts_between(parsed: ParsedFile, text: str, start: int, end: int) -> None:
    captions = {text.rfind("\n", 0, c.end()) for c in _TABLE_CAPTION.finditer(text, start, end)}
    parsed.counts["table caption"] += len(captions)
    parsed.counts["table"] += len(_OTHER_TABLE.findall(text, start, end))
    parsed.counts["figure caption"] += len(_FIGURE_BLOCK.findall(text, start, end))
    parsed.counts["equation"] += text.count("$$", start, end) // 2 + text.count("\\[", start, end)
    for table in _PIPE_TABLE.finditer(text, start, end):
        parsed.counts["table"] += 1
        n_columns = len(re.findall("-+", table["rule"]))
        at = text.rfind("\n", 0, max(table.start() - 1, 0)) + 1  # The header is the line above.
        for row in parsed.source.text[at : table.end()].split("\n"):
            _check_row(parsed, row, at, n_columns)
            at += len(row) + 1


def _check_row(parsed: ParsedFile, row: str, at: int, n_columns: int) -> None:
    first = len(row) - len(row.lstrip(" \t>").removeprefix("|"))
    for cell in list(PIPE_CELL.finditer(row, first))[n_columns:]:
        if cell[0].strip("| \t"):
            message = (
                f"This cell would not be printed, because the table has only {n_columns} columns. "
                "Add a column to the header and its rule, or write a bar in a cell as \\|."
            )
            parsed.lost_text.append((at + cell.start(), message))
            return
