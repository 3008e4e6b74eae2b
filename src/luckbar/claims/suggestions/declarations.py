"""Proposes one declaration for a table whose chosen keys follow its rows and columns."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

from luckbar.claims.check import check_binding
from luckbar.claims.declared_tables.cells import DeclaredTable, split_at_commas
from luckbar.claims.declared_tables.declaration import DeclarationError, read_declaration
from luckbar.claims.declared_tables.faults import table_faults
from luckbar.claims.declared_tables.typed_table import TypedCell, TypedTable, read_table
from luckbar.claims.expressions.results import StoredResults
from luckbar.claims.readers.parsed import ParsedFile, TableComment
from luckbar.claims.readers.source import TextEdit
from luckbar.claims.suggestions.ranking import CandidateKey
from luckbar.claims.suggestions.suggestion import Suggestion, TableSuggestion

_TOKEN = re.compile(r"\w+=(?:'[^']*'|[^,)]+)|'[^']*'|\w+|.")
_TABULAR = re.compile(r"^[ \t]*\\begin\s*\{(?:tabular|longtable)", re.MULTILINE)

type _Line = Mapping[int, list[Suggestion]]
"""The numbers of each cell of a column by its row, or of a row by its column."""


def suggest_tables(
    suggestions: Sequence[Suggestion], results: StoredResults, only_unambiguous: bool
) -> Iterator[TableSuggestion]:
    """The declarations for the tables of one file. Each has been checked to pass.

    The pattern is taken from the unambiguous cells, or else from every cell's best candidate.
    """
    tables = defaultdict(list)
    for suggestion in suggestions:
        if suggestion.context.column is not None:
            tables[suggestion.context.block].append(suggestion)
    for numbers in tables.values():
        place = _place_for_declaration(numbers[0])
        if place and (typed := _undeclared_table(numbers[0].parsed, place)):
            reader = _PatternReader(typed, place, numbers, results, only_unambiguous)
            if found := reader.suggestion("row") or reader.suggestion("column"):
                yield found


def _place_for_declaration(first: Suggestion) -> TableComment | None:
    """An empty comment at the start of the table's first line."""
    parsed = first.parsed
    text, at = parsed.source.text, parsed.span(*first.shown)[0]
    if parsed.latex:
        start = max((found.start() for found in _TABULAR.finditer(text, 0, at)), default=None)
    else:
        start = text.rfind("\n", 0, at) + 1
        while start and "|" in text[(above := text.rfind("\n", 0, start - 1) + 1) : start]:
            start = above
    if start is None:
        return None
    shown_at = first.shown[0]
    while shown_at and parsed.span(shown_at - 1, shown_at)[0] >= start:
        shown_at -= 1
    return TableComment((start, start), shown_at, parsed.latex)


def _undeclared_table(parsed: ParsedFile, place: TableComment) -> TypedTable | None:
    try:
        typed = read_table(parsed, place)
        earlier = [c for c in parsed.table_declarations if c.span[1] <= place.span[0]]
        declared = read_table(parsed, earlier[-1]) if earlier else None
    except DeclarationError:
        return None
    return None if typed and declared and typed.header.end == declared.header.end else typed


@dataclass
class _PatternReader:
    """Finds a key for each row and an expression for each column, or the other way round."""

    typed: TypedTable
    place: TableComment
    numbers: list[Suggestion]
    results: StoredResults
    only_unambiguous: bool

    def suggestion(self, keyed: str) -> TableSuggestion | None:
        """The declaration in which each ``keyed`` (``row`` or ``column``) has a short key."""
        lines, mark = self._lines(keyed), f"{{{keyed}}}"
        known = {at: dict(self._known(line)) for at, line in lines.items()}
        keys = _keys(known.values())
        templates: dict[int, str] = {}
        chosen: dict[Suggestion, CandidateKey] = {}
        for at, line in lines.items():
            template = _template(known[at], keys, mark)
            if template and (fitted := _fitted(line, template, mark, keys)):
                templates[at] = re.sub(r"^(.+), \1\.mc_error$", r"\1", template)
                chosen |= fitted
        if 2 * len(chosen) <= sum(len(cell) for line in lines.values() for cell in line.values()):
            return None
        text = self._comment(*((keys, templates) if keyed == "row" else (templates, keys)))
        if not self._passes(text, len(chosen)):
            return None
        source, at = self.typed.parsed.source, self.place.span[0]
        margin = source.margin(self.typed.header.end if not self.place.latex else at)
        edit = TextEdit(at, at, "".join(margin + ln + source.newline for ln in text.splitlines()))
        return TableSuggestion(self.typed.parsed, edit, chosen)

    def _lines(self, keyed: str) -> Mapping[int, _Line]:
        starts = {number.shown[0]: number for number in self.numbers}
        lines: dict[int, dict[int, list[Suggestion]]] = defaultdict(dict)
        for r, row in enumerate(self.typed.body):
            for c, cell in enumerate(row.cells[: len(self.typed.header.cells)]):
                inside = [starts[at] for at in range(*cell.shown) if at in starts]
                if inside and c and cell is not row.cells[c - 1]:
                    line, across = (c, r) if keyed == "row" else (r, c)
                    lines[line][across] = inside
        return lines

    def _known(self, line: _Line) -> Iterator[tuple[int, str]]:
        """The expressions of the cells that the pattern is taken from."""
        for at, cell in line.items():
            if all(n.is_unambiguous if self.only_unambiguous else n.candidates for n in cell):
                yield at, ", ".join(number.candidates[0].expression for number in cell)

    def _comment(self, rows: Mapping[int, str], columns: Mapping[int, str]) -> str:
        def entry(label: TypedCell, key: str) -> str:
            return f"  {' '.join(label.source.split())}: {key}"

        header, body = self.typed.header.cells, self.typed.body
        lines = ["rows:", *(entry(body[at].cells[0], rows[at]) for at in sorted(rows))]
        lines += ["columns:", *(entry(header[at], columns[at]) for at in sorted(columns))]
        if self.place.latex:
            return "\n".join(f"% {line}" for line in ["luckbar table", *lines])
        return "\n".join(["<!-- luckbar table", *lines, "-->"])

    def _passes(self, text: str, n_numbers: int) -> bool:
        parsed = self.typed.parsed
        try:
            declaration = read_declaration(text, self.place._replace(span=(0, len(text))))
            declaration.comment = self.place
            table = DeclaredTable(parsed, declaration, self.results)
            claims = [check_binding(parsed, b, self.results, None) for b in table.bindings]
            faults = table_faults(table, ())
        except DeclarationError:
            return False
        is_whole = len(claims) == n_numbers and "-->" not in text[:-1]
        return is_whole and not faults and not any(claim.failure for claim in claims)


def _keys(lines: Iterable[Mapping[int, str]]) -> dict[int, str]:
    """The part in which the expressions of a line differ, as most lines have it."""
    votes: dict[int, Counter[str]] = defaultdict(Counter)
    for line in (line for line in lines if len(set(line.values())) > 1):
        tokens = {at: _TOKEN.findall(next(split_at_commas(text))) for at, text in line.items()}
        n_before = _n_shared(tokens.values())
        n_after = _n_shared(own[n_before:][::-1] for own in tokens.values())
        for at, own in tokens.items():
            votes[at]["".join(own[n_before : len(own) - n_after])] += len(line)
    return {at: counted.most_common(1)[0][0] for at, counted in votes.items()}


def _n_shared(lists: Iterable[list[str]]) -> int:
    """How many items all of ``lists`` begin with."""
    return len(list(takewhile(lambda items: len(set(items)) == 1, zip(*lists, strict=False))))


def _template(known: Mapping[int, str], keys: Mapping[int, str], mark: str) -> str:
    """The expression that gives each of the ``known`` cells with its key in place of ``mark``."""
    if len(known) < 2 or not all(keys.get(at) for at in known):
        return ""
    for at, expression in known.items():
        template = re.sub(rf"(?<!\w){re.escape(keys[at])}(?!\w)", mark, expression)
        if mark in template and all(template.replace(mark, keys[i]) == known[i] for i in known):
            return template
    return ""


def _fitted(
    line: _Line, template: str, mark: str, keys: Mapping[int, str]
) -> dict[Suggestion, CandidateKey]:
    """The candidate that ``template`` names for every number of the line; none if one has none."""
    chosen = {}
    for at, cell in line.items():
        expressions = list(split_at_commas(template.replace(mark, keys.get(at, mark))))
        if len(expressions) != len(cell):
            return {}
        for number, expression in zip(cell, expressions, strict=True):
            if not (named := [c for c in number.candidates if c.expression == expression]):
                return {}
            chosen[number] = named[0]
    return chosen
