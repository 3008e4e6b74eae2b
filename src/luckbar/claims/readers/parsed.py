"""A file's printed text and bindings, with each character's position in the source."""

import hashlib
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Literal, NamedTuple

from luckbar.claims.readers.source import Place, SourceFile, TextEdit

NON_TEXT = "\ufffc"
"""Stands in the prose for what is printed but is no claim: a reference, a citation, code."""

KINDS = ("v", "holds", "cited", "exempt")

TABLE_COMMENT = re.compile(r"(?:<!--\s*|%[ \t]*)luckbar table[ \t]*$", re.MULTILINE)
"""The beginning of the comment that declares a table."""

_NEARLY_A_TABLE_COMMENT = re.compile(
    r"(?:<!--+\s*|%+[ \t]*)luckbar[-_: ]*tables?(?=[ \t]*(?:$|:|cells|rows|columns))", re.I | re.M
)

ANY_BINDING = re.compile(
    r"\]\{\s*(?:v|holds|cited)\s*=|\\(?:val|holds|cited)\b(?=[\[{])|(?:<!--|%)\s*luckbar table\b"
)
"""Shows that a stretch of source has a claim, without reading it."""

ONLY_NUMBERS = re.compile(
    r"\s*(?:p\s*[=<>]\s*)?[-−+]?\d*[.,]?\d+(?:e[-+]?\d+)?%?(?:\s*(?:±|\+/?-)\s*\d*\.?\d+%?)?\s*"
)
"""Text that is a result even when it is set as code: ``0.91``, ``0.91 ± 0.02``, ``p = 0.03``."""

LABEL_KEY = re.compile(r"(?i:tbl|fig|sec|eq|lst|thm|lem|cor|prp)[-:].*")
"""The key of a cross-reference in Quarto or pandoc-crossref, which is typed like a citation."""

QUOTE_MARKS = re.compile(r"\n(?:[ \t]*>(?=\s))+")
"""A line break within a Markdown block quote."""

_LINE_BREAK = re.compile(r"(?:(?<!\\)%[ \t]*)?\n")
_LATEX_COMMENT = re.compile(r"(?<!\\)%.*")
_HTML_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_SENTENCE_END = re.compile(
    r"(?<!\b(?:al|vs|cf|Eq))(?<!\b(?:Eqs|Fig|Tab|Sec))(?<!\b[A-Za-z]\.[A-Za-z])"
    r"[.!?](?=\s+[^a-z\s])|\n\s*\n|\|[ \t]*\n"
)

type Span = tuple[int, int]
type BindingForm = Literal["bracket", "html", "macro", "block", "cell"]


@dataclass(eq=False)
class Binding:
    """Printed text and what it is bound to.

    Attributes
    ----------
    kind
        ``v``, ``holds``, ``cited`` or ``exempt``.
    argument
        The expression, citation key or reason.
    form
        ``[text]{...}``, ``<span>``, a LaTeX macro, a block that exempts its formulas, or a cell of
        a declared table, which has no markup of its own.
    outer, inner
        Source offsets of the whole binding, and of its printed text.
    shown
        Offsets of the printed text in the file's prose.
    seal, seal_span
        The checksum of the words if there is one, and the source offsets where it belongs.
    is_printed
        False where LaTeX may rightly leave it out: in an unused macro, or under a condition.
    is_ranked
        Whether a table's declaration decides if it is bold.
    """

    kind: str
    argument: str
    form: BindingForm
    outer: Span
    inner: Span
    shown: Span
    seal: str = ""
    seal_span: Span = (0, 0)
    nested: list[Binding] = field(default_factory=list)
    is_printed: bool = True
    is_ranked: bool = False


class TableComment(NamedTuple):
    """The comment that declares a table, and the prose offset at which it stands."""

    span: Span
    shown_at: int
    latex: bool


@dataclass
class IncludedFile:
    """A file that the command at ``span`` includes. ``path`` is set once it has been found."""

    name: str
    span: Span
    latex: bool
    in_preamble: bool = False
    is_optional: bool = False
    path: Path | None = None


class MacroUse(NamedTuple):
    """A use, at the source's ``span``, of a macro whose body has bindings.

    ``expansion`` is the parsed body, whose prose is repeated from the offset ``shown_at`` on.
    """

    expansion: ParsedFile
    span: Span
    shown_at: int

    @property
    def bindings(self) -> list[Binding]:
        """The body's bindings, as if they had been typed here."""
        return [
            replace(binding, outer=self.span, shown=self._moved(binding.shown), seal="")
            for binding in self.expansion.bindings
        ]

    def _moved(self, span: Span) -> Span:
        return span[0] + self.shown_at, span[1] + self.shown_at


@dataclass(eq=False)
class ParsedFile:
    """One file without its markup. A reader fills it in; everything else only looks at it.

    Tables of either language appear in ``prose`` as lines of cells between ``|``. Positions are
    offsets in the source, unless they are said to be in the prose.

    Attributes
    ----------
    formulas
        The spans of math in the prose.
    problems
        Bindings that cannot be read, with the message for each.
    lost_text
        Markup that keeps text from being printed as it was meant, with the message for each.
    inert
        The stretches whose markup has no effect: comments, code, and LaTeX that is never run.
    chunks
        The code of the chunks that are run when the paper is rendered.
    bold_macros
        The names of the author's macros that are used here and set bold type.
    computed
        The prose offset and the markup of each value that is only computed on rendering.
    printing_chunks
        Where a code chunk prints a table or other text into the paper.
    bylines
        The stretches with the authors, date, keywords and running heads. They are not prose.
    headings
        The offset and level of each heading that is counted in ``counts``.
    heading_numbers
        The section numbers that are typed in headings.
    siunitx_spans
        The spans of prose that siunitx formats, with its options there.
    latex_spans, quoted_spans
        The stretches that are read as LaTeX, and those in a YAML or attribute string.
    other_digits
        Text that may be printed but is left out of the prose as no claim, such as list markers.
    counts
        How many there are of ``"table"`` and ``"figure"`` (besides the images), of ``"table
        caption"`` and ``"figure caption"``, of each level of heading, as ``"heading 2"``, and of
        ``"equation"``, which is any line of displayed math.
    label_references
        The keys of ``\\ref`` and its relatives, and of Quarto's ``@tbl-name``.
    table_declarations
        The comments that declare a table. Its cells join ``bindings`` when the file is checked.
    pandoc_edits
        The edits after which pandoc reads the file as its author meant it.
    """

    source: SourceFile
    latex: bool
    bindings: list[Binding] = field(default_factory=list)
    formulas: list[Span] = field(default_factory=list)
    problems: list[tuple[int, str]] = field(default_factory=list)
    lost_text: list[tuple[int, str]] = field(default_factory=list)
    bibliographies: list[tuple[int, str]] = field(default_factory=list)
    references: dict[str, str] = field(default_factory=dict)
    includes: list[IncludedFile] = field(default_factory=list)
    images: list[tuple[int, str]] = field(default_factory=list)
    image_folders: list[str] = field(default_factory=list)
    macro_uses: list[MacroUse] = field(default_factory=list)
    inert: list[Span] = field(default_factory=list)
    chunks: list[str] = field(default_factory=list)
    bold_macros: set[str] = field(default_factory=set)
    computed: list[tuple[int, str]] = field(default_factory=list)
    printing_chunks: list[int] = field(default_factory=list)
    bylines: list[Span] = field(default_factory=list)
    headings: list[tuple[int, int]] = field(default_factory=list)
    heading_numbers: list[str] = field(default_factory=list)
    siunitx_spans: list[tuple[Span, dict[str, str]]] = field(default_factory=list)
    latex_spans: list[Span] = field(default_factory=list)
    quoted_spans: list[Span] = field(default_factory=list)
    other_digits: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    label_references: list[tuple[int, str]] = field(default_factory=list)
    table_declarations: list[TableComment] = field(default_factory=list)
    pandoc_edits: list[TextEdit] = field(default_factory=list)
    _pieces: list[str] = field(default_factory=list)
    _starts: list[int] = field(default_factory=list)
    _ends: dict[int, int] = field(default_factory=dict)

    @property
    def length(self) -> int:
        """The number of characters shown so far."""
        return len(self._starts)

    def show(self, text: str, start: int) -> None:
        """Add ``text``, which stands character for character at ``start`` in the source."""
        self._pieces.append(text)
        self._starts.extend(range(start, start + len(text)))

    def show_for(self, text: str, start: int, end: int) -> None:
        """Add ``text`` as what the source from ``start`` to ``end`` prints."""
        self._pieces.append(text)
        for _ in text:
            self._ends[len(self._starts)] = end
            self._starts.append(start)

    def count_heading(self, offset: int, level: int) -> None:
        """Note a heading that gets a number when the paper is set."""
        self.counts[f"heading {level}"] += 1
        self.headings.append((offset, level))

    def note_comment(self, span: Span) -> None:
        """Mark a comment as inert. Report one that is meant to declare a table, and does not."""
        self.inert.append(span)
        text, start = self.source.text, span[0]
        if _NEARLY_A_TABLE_COMMENT.match(text, start) and not TABLE_COMMENT.match(text, start):
            message = "To declare a table, put just `luckbar table` on the comment's first line."
            self.problems.append((start, message))

    def bind(self, binding: Binding) -> None:
        """Add a binding as it closes, which is after those inside it."""
        inside = len(self.bindings)
        while inside and binding.outer[0] < self.bindings[inside - 1].outer[0] < binding.outer[1]:
            inside -= 1
        binding.nested = self.bindings[inside:]
        self.bindings.append(binding)

    @cached_property
    def prose(self) -> str:
        """All that is shown."""
        return "".join(self._pieces)

    @cached_property
    def without_comments(self) -> str:
        """The source with spaces in place of its comments."""
        comment = _LATEX_COMMENT if self.latex else _HTML_COMMENT
        return comment.sub(lambda found: " " * len(found[0]), self.source.text)

    def markup(self) -> str:
        """The source with `NON_TEXT` in place of what is `inert`, and with all its line ends.

        Search this, and never the source, for the headings, labels and other parts that exist.
        """
        text = self.source.text
        hidden = blanked(self.without_comments if self.latex else text, self.inert)
        return "\n".join(
            hidden[a : b - 1] for a, b in pairwise([*self.source.line_starts, len(text) + 1])
        )

    def span(self, start: int, end: int) -> Span:
        """The source offsets of the prose from ``start`` to ``end``, which is not empty."""
        return self._starts[start], self._ends.get(end - 1, self._starts[end - 1] + 1)

    def shown_for(self, span: Span, first: int = 0) -> Span:
        """The prose offsets of what the source's ``span`` prints, looking from ``first`` on."""
        starts = self._starts
        while first < len(starts) and starts[first] < span[0]:
            first += 1
        last = first
        while last < len(starts) and starts[last] < span[1]:
            last += 1
        return first, last

    def place(self, offset: int) -> Place:
        """Where the prose's character at ``offset`` stands in the source."""
        return self.source.place(self._starts[offset])

    def words(self, binding: Binding) -> str:
        """What ``binding`` prints, on one line."""
        return " ".join(self.prose[slice(*binding.shown)].split())

    def formula_at(self, offset: int) -> Span | None:
        """The math that holds the prose's character at ``offset``."""
        index = bisect_right(self.formulas, (offset, self.length + 1)) - 1
        return self.formulas[index] if index >= 0 and offset < self.formulas[index][1] else None

    def column_header(self, offset: int) -> str:
        """The header of the table column that holds the prose's ``offset``; "" outside a table."""
        start = self.prose.rfind("\n", 0, offset) + 1
        if "|" not in self.prose[start : self.prose.find("\n", offset)]:
            return ""
        rows = self.prose[self.prose.rfind("\n\n", 0, start) + 1 : start].split("\n")
        cells = next((row for row in rows if "|" in row), "").split("|")
        column = self.prose.count("|", start, offset)
        return cells[column].strip() if column < len(cells) else ""

    @cached_property
    def _sentence_starts(self) -> list[int]:
        return [0, *(end.end() for end in _SENTENCE_END.finditer(self.prose)), self.length + 1]

    def sentence_span(self, offset: int) -> Span:
        """The prose offsets of the sentence or table row around ``offset``."""
        index = bisect_right(self._sentence_starts, offset)
        return self._sentence_starts[index - 1], self._sentence_starts[index]

    def sentence(self, offset: int) -> str:
        """The sentence or table row around the prose's ``offset``, on one line."""
        text = self.prose[slice(*self.sentence_span(offset))]
        return " ".join(text.replace(NON_TEXT, "…").split())


def blanked(text: str, spans: Iterable[Span]) -> str:
    """``text`` with `NON_TEXT` in place of each character in ``spans``."""
    pieces, done = [], 0
    for start, end in sorted(spans):
        if end > done:
            start = max(start, done)
            pieces += [text[done:start], NON_TEXT * (end - start)]
            done = end
    return "".join(pieces) + text[done:]


def seal_of(parsed: ParsedFile, binding: Binding) -> str:
    """The checksum of the words as typed, without their spacing or the bindings inside them.

    Manuscripts store it, so it must never change for the same words.
    """
    text, pieces, done = parsed.source.text, [], binding.inner[0]
    for start, end in sorted(nested.outer for nested in binding.nested):
        if start >= done:
            pieces.append(text[done:start])
            done = end
    words = "#".join([*pieces, text[done : binding.inner[1]]])
    words = (_LINE_BREAK if parsed.latex else QUOTE_MARKS).sub(" ", words)
    words = " ".join(words.replace("−", "-").split())
    return hashlib.sha256(words.encode("utf-8", "surrogateescape")).hexdigest()[:6]
