"""Finds the stretches of a Markdown file that hold text: not code, list markers or settings.

markdown-it parses CommonMark, and papers are built with pandoc. Where the two differ on what is
code, pandoc is followed, and what is in doubt is read as text.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import yaml
from markdown_it import MarkdownIt
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin

from luckbar.claims.readers.parsed import ANY_BINDING, ParsedFile, Span, blanked
from luckbar.claims.readers.source import TextEdit
from luckbar.errors import InputError
lazy from luckbar.claims.readers.chunk_output import draws_a_figure, prints_text
lazy from luckbar.claims.readers.chunks import (
    chunk_captions,
    chunk_children,
    chunk_images,
    chunk_label,
)

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?![ \t]*\n)(.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.S)
_TEXT_FIELDS = re.compile(
    r"(?:sub)?title|abstract|description|summary|thanks|highlights|key.?points"
)
_BYLINE_FIELDS = re.compile(
    r"authors?|date|affiliations?|institute|(?:author-?)?note|keywords|shorttitle"
    r"|include-(?:before|after)"
)
_DIAGRAM_LANGUAGES = ("mermaid", "dot", "tikz")
_TABLE_RULE = re.compile(r"^\s*-{3,}[- ]*$|^\s*-+(?: +-+)+ *$", re.MULTILINE)
_SENTENCE = re.compile(r"\A[A-Z][a-z]*,? [^\W\d]+ [^{}_#]*[.!?]\s*\Z")
_HEADING_NUMBER = re.compile(r"[ >]*#+\s+(\d\d?(?:\.\d\d?)*\.?)\s+[A-Z]")
_UNNUMBERED = re.compile(r"\{(?:[^{}]*\s)?(?:-|\.unnumbered)(?:\s[^{}]*)?\}")
_START: Any = None  # what comes before the first token
_LARGEST_STEP = 7
_LABEL = r"(?:[A-Za-z]|[ivxlc]+|[IVXLC]+|#|@[\w-]{0,7})"
_PANDOC_LIST_MARKER = re.compile(
    r"^([ \t>]*(?:(?:[-*+:]|\d+[.)])[ \t]+)*)"
    rf"(\((?:\d\d?|{_LABEL})\)|{_LABEL}\)|(?![A-Z]\. \S|p\. \d){_LABEL}\.)(?=\s)",
    re.MULTILINE,
)
_INDENTED_FREELY = re.compile(
    r"\\begin\{([\w*]+)\}.*?\\end\{\1\}"
    r"|^[ >]*<(?!pre|code|span)([a-z]\w*)\b[^<>]*>.*?</\2>"
    r"|^ *-{3,}[- ]*\n(?![ \t]*\n).*?^ *-{3,}[- ]*\n(?=[ \t]*(?:\n|\Z))",
    re.MULTILINE | re.DOTALL,
)
"""Raw LaTeX, HTML blocks and multiline tables, in which pandoc takes no indented line for code."""

_HIDES_BLOCKS = re.compile(
    r"\\[<`]|(?<!`)(`++)(?:(?!\n[ \t]*\n).)+?(?<!`)\1(?!`)"
    r"|(?P<hidden><!--.*?-->|<(script|style|pre)\b.*?</\3>"
    r"|\\begin\{(verbatim|Verbatim|lstlisting|minted|comment)\}.*?\\end\{\4\})",
    re.DOTALL,
)
"""A comment or the like, in which ``#`` begins no heading; or code, which opens none."""

_CONTAINERS = ("list_item_open", "blockquote_open", "footnote_reference_open", "dd_open")


class TextBlock(NamedTuple):
    """A stretch of the source, and how to read it. A ``child`` is the name of a file to include."""

    start: int
    end: int
    kind: Literal["markdown", "latex", "preamble", "child"] = "markdown"


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "inline_definitions": True})
    return parser.use(footnote_plugin).use(deflist_plugin)


def text_blocks(parsed: ParsedFile) -> list[TextBlock]:
    """The stretches to read, in order. What the others say is noted in ``parsed``."""
    front = _FRONT_MATTER.match(parsed.source.text)
    fields = _front_matter(parsed, front) if front else None
    start = front.end() if front and fields is not None else 0
    blocks = fields or []
    edges = [0, *(edge for block in sorted(blocks) for edge in block[:2]), start]
    parsed.inert += zip(edges[::2], edges[1::2], strict=True)  # the rest of the front matter
    for (gap_start, gap_end), inside in sorted(_gaps(parsed, start)):
        blocks += [TextBlock(start, gap_start), *inside]
        start = max(start, gap_end)
    return [*blocks, TextBlock(start, len(parsed.source.text))]


def _front_matter(parsed: ParsedFile, front: re.Match[str]) -> list[TextBlock] | None:
    base = front.start(1)
    try:
        root = yaml.compose(front[1], yaml.SafeLoader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = str(parsed.source.place(base + (mark.index if mark else 0)))
        mend = "Write text that holds a binding or a colon as a block: `abstract: |`."
        raise InputError("The front matter is not valid YAML.", where, mend) from None
    if not isinstance(root, yaml.MappingNode):
        return None
    blocks: list[TextBlock] = []
    for key, node in root.value:
        if key.value == "bibliography":
            files = node.value if isinstance(node, yaml.SequenceNode) else [node]
            parsed.bibliographies += [(base + f.start_mark.index, str(f.value)) for f in files]
        elif key.value == "references" and isinstance(node, yaml.SequenceNode):
            for entry in node.value:
                text = front[1][entry.start_mark.index : entry.end_mark.index]
                parsed.references |= dict.fromkeys(
                    re.findall(r"\bid:\s*[\"']?([^\s\"',}]+)", text), text
                )
        elif key.value == "header-includes":
            start, end = base + node.start_mark.index, base + node.end_mark.index
            blocks.insert(0, TextBlock(start, end, "preamble"))
        elif _is_text_field(key, front[1][node.start_mark.index : node.end_mark.index]):
            start = node.start_mark.index
            if getattr(node, "style", None) in ("|", ">"):
                start = front[1].index("\n", start)
            else:
                parsed.quoted_spans.append((base + start, base + node.end_mark.index))
            blocks.append(TextBlock(base + start, base + node.end_mark.index))
        elif _BYLINE_FIELDS.fullmatch(str(key.value)):
            parsed.bylines.append((base + node.start_mark.index, base + node.end_mark.index))
    return blocks


def _is_text_field(key: yaml.Node, typed: str) -> bool:
    return bool(ANY_BINDING.search(typed) or _TEXT_FIELDS.fullmatch(str(key.value)))


def _gaps(parsed: ParsedFile, start: int) -> Iterator[tuple[Span, list[TextBlock]]]:
    """Each stretch that is not Markdown text, with the parts of it that are to be read."""
    first_line = parsed.source.text.count("\n", 0, start)
    lines = [*parsed.source.line_starts[first_line:], len(parsed.source.text)]
    text, tokens = _block_tokens(parsed.source.text, lines)
    tokens, cuts = _outside_comments(text, lines, tokens)
    yield from (((at, at), []) for at in cuts)
    has_indented_block = any(token.type == "code_block" for token in tokens)
    free = [f.span() for f in _INDENTED_FREELY.finditer(text, start)] if has_indented_block else []
    item_numbers, heading_numbers = _NumberSequence(), _NumberSequence()
    is_run_in = False
    for previous, token in pairwise([_START, *tokens]):
        begin, end = lines[token.map[0]], lines[min(token.map[1], len(lines) - 1)]
        if token.type == "fence":
            inside = lines[token.map[0] + 1], lines[token.map[1] - 1]
            yield (begin, end), _fenced(parsed, token, (begin, end), inside)
        elif token.type == "definition":
            parsed.inert.append((begin, end))
            yield (begin, end), []
        elif token.type == "code_block":
            is_text = any(
                sign.search(token.content) for sign in (_TABLE_RULE, ANY_BINDING, _SENTENCE)
            )
            if not is_text and not any(first < begin < last for first, last in free):
                parsed.inert.append((begin, end))
                yield (begin, end), []
        elif token.type == "list_item_open" and token.info:
            marker = text.index(token.info + token.markup, begin)
            yield from item_numbers.gap(parsed, (marker, marker + len(token.info) + 1))
        elif token.type == "bullet_list_open" and token.level == 0:
            is_run_in = _follows_text(token, previous)
        elif token.type == "list_item_open" and token.markup == "-":
            # pandoc prints a list that interrupts a paragraph as text, where "-" reads as a sign.
            if token.level > 1 or not is_run_in:
                marker = text.index("-", begin)
                yield (marker, marker + 1), []
        elif token.type == "heading_open":
            if not _UNNUMBERED.search(text, begin, end):
                parsed.count_heading(begin, int(token.tag[1:]))
            if number := _HEADING_NUMBER.match(text, begin):
                parsed.heading_numbers.append(number[1].rstrip("."))
                yield from heading_numbers.gap(parsed, number.span(1))


@dataclass
class _NumberSequence:
    """Tells the numbers of list items or headings from a number that happens to begin a line."""

    highest: int = _LARGEST_STEP

    def gap(self, parsed: ParsedFile, span: Span) -> Iterator[tuple[Span, list[TextBlock]]]:
        """The gap for the number at ``span``, unless it is far beyond all those before it."""
        typed = parsed.source.text[slice(*span)]
        number = int(digits[0]) if (digits := re.search(r"\d+", typed)) else 0
        if number <= self.highest + _LARGEST_STEP:
            self.highest = max(self.highest, number)
            parsed.other_digits.append(typed)
            yield span, []


def _block_tokens(text: str, lines: list[int]) -> tuple[str, list[Any]]:
    """markdown-it's blocks, for a copy of ``text`` that it divides as pandoc divides the original.

    The copy has the same length. Markers such as ``(a)`` are written as CommonMark's ``00)``, and
    a fence that opens no code block in pandoc is written as letters.
    """
    text = _PANDOC_LIST_MARKER.sub(lambda m: f"{m[1]}{'0' * (len(m[2]) - 1)})", text)
    while True:
        tokens: list[Any] = []
        _parser().block.parse(text[lines[0] :], _parser(), {}, tokens)
        tokens = [token for token in tokens if token.map]
        false_fences = (
            token
            for previous, token in pairwise([_START, *tokens])
            if token.type == "fence" and not _opens_code(token, previous)
        )
        if (fence := next(false_fences, None)) is None:
            return text, tokens
        at = text.index(fence.markup, lines[fence.map[0]])
        text = text[:at] + "x" * len(fence.markup) + text[at + len(fence.markup) :]


def _outside_comments(text: str, lines: list[int], tokens: list[Any]) -> tuple[list[Any], set[int]]:
    """The blocks that do not begin inside a comment, which markdown-it was not told about.

    In pandoc a comment cannot run past the item, quotation or note in which it opens. It is then
    printed, so the ends of those are returned too, as places to cut the text.
    """
    code = [(lines[t.map[0]], lines[t.map[1]]) for t in tokens if t.type in ("fence", "code_block")]
    around = {line: t.map for t in tokens if t.type in _CONTAINERS for line in range(*t.map)}
    hidden_lines: set[int] = set()
    cuts = set()
    for found in _HIDES_BLOCKS.finditer(blanked(text, code), lines[0]):
        if not found["hidden"]:
            continue
        later = range(bisect_right(lines, found.start()), bisect_left(lines, found.end()))
        first, after = around.get(later.start - 1, (None, None))
        if after is not None and after in later and first not in hidden_lines:
            cuts.add(lines[after])
        else:
            hidden_lines.update(later)
    return [token for token in tokens if token.map[0] not in hidden_lines], cuts


def _opens_code(fence: Any, previous: Any) -> bool:
    """In pandoc a fence must be closed, and one of tildes cannot interrupt a paragraph."""
    is_closed = len(fence.content.split("\n")) == fence.map[1] - fence.map[0] - 1
    is_closed &= not fence.content or fence.content.endswith("\n")
    return is_closed and not (_follows_text(fence, previous) and fence.markup.startswith("~"))


def _follows_text(token: Any, previous: Any) -> bool:
    """Whether a block begins on the line after a paragraph's last."""
    return bool(previous and previous.type == "inline" and previous.map[1] == token.map[0])


def _fenced(parsed: ParsedFile, fence: Any, whole: Span, inside: Span) -> list[TextBlock]:
    """The parts of a fenced block that are printed as text."""
    text, info = parsed.source.text, fence.info.strip()
    if info in ("{=latex}", "{=tex}"):
        return [TextBlock(*inside, "latex")]
    if info.startswith(("{=", "math")):
        parsed.counts["equation"] += info == "math"
        return [TextBlock(*inside)]
    if re.search(rf"^{fence.markup}[{{\w]", fence.content, re.MULTILINE):
        message = "This code block is not closed before the next begins, so it takes in the text."
        parsed.lost_text.append((whole[0], message))
    is_chunk = bool(re.match(r"\{+[A-Za-z]", info))
    if is_chunk or (" " in info and "{" not in info):  # pandoc knows neither form
        at = text.index(info, whole[0])
        parsed.pandoc_edits.append(
            TextEdit(at, at + len(info), "".join(re.findall(r"\w+", info)[:1]))
        )
    parsed.counts["figure"] += info.strip("{}") in _DIAGRAM_LANGUAGES
    parsed.inert.append(inside)
    if not is_chunk:
        return []
    parsed.chunks.append(text[slice(*whole)])
    blocks = [TextBlock(*span, "child") for span in chunk_children(text, whole)]
    for caption in chunk_captions(text, whole):
        is_part = caption.kind.startswith("sub")
        label = (not is_part and chunk_label(text, whole)) or f"chunk-{caption.spans[0][0]}"
        parsed.counts[f"{caption.kind} caption"] += 1
        div = f'::: {{#{label} captioned="{caption.kind}"}}\n{caption.markdown}\n:::'
        parsed.pandoc_edits.append(TextEdit(whole[1], whole[1], f"\n\n{div}\n\n"))
        blocks += [TextBlock(*span) for span in caption.spans]
        parsed.quoted_spans += caption.spans
    parsed.images += chunk_images(text, whole)
    parsed.counts["figure"] += draws_a_figure(text, whole)
    if parsed.source.runs_code and prints_text(text, whole):
        parsed.printing_chunks.append(whole[0])
    return blocks
