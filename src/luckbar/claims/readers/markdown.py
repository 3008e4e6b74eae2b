"""Finds the printed text and the bindings of pandoc's Markdown.

markdown-it finds the blocks. It gives no offsets within a line, so the inline markup is
scanned here, in one pass.
"""

import html
import re
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote

from luckbar.claims.readers.document import DocumentState
from luckbar.claims.readers.latex import LatexReader
from luckbar.claims.readers.markdown_blocks import text_blocks
from luckbar.claims.readers.markdown_tables import note_numbered_parts
from luckbar.claims.readers.parsed import (
    KINDS,
    LABEL_KEY,
    NON_TEXT,
    ONLY_NUMBERS,
    QUOTE_MARKS,
    TABLE_COMMENT,
    Binding,
    BindingForm,
    IncludedFile,
    ParsedFile,
    Span,
    TableComment,
)
from luckbar.claims.readers.source import TextEdit
from luckbar.support.text import did_you_mean

_NO_BREAK = r"(?!\n[ \t]*\n)"
_QUOTED = r"""\\"(?:(?!\\").)*\\"|"[^"]*"|'[^']*'"""
_ATTRIBUTE = re.compile(rf"""\s*([\w:-]+)\s*=\s*({_QUOTED}|[^\s"'“”{{}}<>]+)""", re.DOTALL)
_ATTRIBUTES = rf"""(?:\s*(?:[#.][\w:.-]+|-|[\w:-]+\s*=\s*(?:{_QUOTED}|[^\s"'“”{{}}<>]+)))++\s*"""
_BINDING_NAME = rf"(?:{'|'.join(KINDS)})\s*="
_IN_BRACES = rf"\\.|{_NO_BREAK}[^{{}}%\\]"  # After a bare %, pandoc takes the command for text.
_BRACED = r"\{(?:@|\{(?:@|\{(?:@|\{(?:@)*+\})*+\})*+\})*+\}".replace("@", _IN_BRACES)
_MARKUP = re.compile(
    r"(?=[][\\`<$@{&*_~:>\nhw-])(?:"
    + "|".join(
        f"(?P<{name}>{pattern})"
        for name, pattern in {
            "note": r"\[\^[^\]\s]+\]:?",
            "open": r"\[",
            "close": rf"\](?:\{{(?P<attributes>{_ATTRIBUTES})\}}"
            r"|\((?:<[^<>\n]*>|[^()\s]|\([^()\s]*\))*+(?:\s+(?:\"[^\"]*\"|'[^']*'))?\)"
            r"|(?P<reference>\[[^\]\[\s]*\](?![{(])))?",
            "latex": rf"\$\$(?:{_NO_BREAK}.)+?\$\$"
            rf"|\$(?!\s)(?:{_NO_BREAK}(?:\\.|[^$\\]))++(?<!\s)\$(?!\d)"
            r"|\\begin\{(?P<environment>[\w*]+)\}.*?\\end\{(?P=environment)\}",
            "command": r"(?:\\(?:def|(?:re)?newcommand\*?)(?=\\))?\\[A-Za-z]+(?:#\d)*"
            rf"(?:\*?(?:(?:\[[^][\n]*\])*(?!\{{\s*{_BINDING_NAME}){_BRACED})+)?",
            "shortcode": r"(?<!\{)\{\{<\s*(?P<verb>[\w-]+)(?P<operands>[^\n]*?)>\}\}",
            "escape": r"\\(?!@ref\()[^A-Za-z0-9]",
            "code": rf"(?<!`)(?P<ticks>`++)(?P<typed>(?:{_NO_BREAK}.)+?)(?<!`)(?P=ticks)(?!`)"
            r"(?:\{=(?P<format>\w+)\})?",
            "comment": r"<!--.*?-->|<(?P<raw>script|style)\b.*?</(?P=raw)>",
            "html_code": r"<(?P<code_tag>pre|code)\b[^<>]*>(?P<content>.*?)</(?P=code_tag)>",
            "at_sign": r"(?<!\w)@(?=[\d.]++(?![\w:-]))",
            "address": r"<[a-z]+:[^\s<>]+>|\b(?:https?://|www\.)[^\s<>\])]+"
            r"|(?<!\w)@(?:\w(?:[:.#/-]?\w)*|\{[^{}\s]+\})|\\@ref\([^()\s]*\)",
            "tag": r"<(?P<element>/?[A-Za-z][\w-]*)"
            rf"""(?P<settings>(?:\s+[A-Za-z][\w:-]*(?:\s*=\s*(?:{_QUOTED}|[^\s"'<>]+))?)*+)\s*/?>""",
            "fence": rf"(?<![^\n]):::+[ \t]*(?P<classes>\{{{_ATTRIBUTES}\}}|[\w-]+)?"
            r"[ \t:]*(?=\n|\Z)",
            "stray": rf"\{{\s*(?:{'|'.join(KINDS)})\s*[=:\"][^}}\n]*\}}?|<span\s+{_BINDING_NAME}"
            r"|(?<=\])\{[\"']?[A-Za-z_]\w*(?:\.\w+)+[\"']?\}",
            "label": rf"\{{{_ATTRIBUTES}\}}",
            "entity": r"&#?\w+;",
            "quote": QUOTE_MARKS.pattern,
            "dash": r"(?<![-|:])-{2,3}(?![-|:])",
            "index": r"(?<=\w)~\w+~",
            "emphasis": r"~~|(?<![\s\d*])\*+|\*+(?![\s\d*])|(?<!\d)\*+(?=\d)|(?<=\d)\*+(?!\d)"
            r"|(?<!\w)_+|_+(?!\w)",
        }.items()
    )
    + ")",
    re.DOTALL,
)
_NEARLY_A_BINDING = re.compile(r"\s*(?:v|val|value|holds?|cited?|exempt)\s*=", re.IGNORECASE)
_INLINE_CHUNK = re.compile(r"(?:r|\{(?:r|python|julia|ojs)\})\s")
_LABEL_REFERENCE = re.compile(rf"@({LABEL_KEY.pattern})|\\@ref\(((?:tab|fig|eq):.*)\)")
"""A cross-reference of Quarto, pandoc-crossref or bookdown."""

_CHUNK_END = re.compile(r"^[ >]*(?:```+|~~~+)[ \t]*$\n?", re.MULTILINE)
_LINE_END = re.compile(r"[ \t#]*(?:\n|\Z)")
_TAKEN_FOR_ARGUMENT = re.compile(r"\s*[-+=]?[\[\d.]")
_BLANK_TO_FILL = re.compile(r"(?<=[\w=] )_{3,}(?![\w\[*$])")
_JOINS = re.compile(r"[\w^]")
_TAG_TEXT = {"sup": "^{", "/sup": "}", "sub": "_{", "/sub": "}", "/td": "|", "/th": "|"}
_STYLE_TAGS = frozenset({"span", "b", "i", "em", "strong", "u", "a", "mark", "small"})
_PANDOC_ATTRIBUTES = ("lang", "dir", "style", "title", "id", "class", "width", "height")


class _Opening(NamedTuple):
    markup: re.Match[str]
    shown: int


def read_markdown(parsed: ParsedFile, document: DocumentState) -> None:
    """Add the printed text and the bindings of ``parsed.source`` to ``parsed``."""
    reader, text = _MarkdownReader(parsed, document), parsed.source.text
    blocks = text_blocks(parsed)
    for start, end, kind in blocks:
        if kind == "markdown":
            reader.read(start, end)
        elif kind == "child":
            after = _CHUNK_END.search(text, end)
            at = after.end() if after else end
            document.include(parsed, IncludedFile(text[start:end], (at, at), latex=False))
        else:
            LatexReader(parsed, document, in_preamble=kind == "preamble").read(start, end)
        parsed.show_for("\n\n", max(end - 1, 0), end)
    note_numbered_parts(parsed, [block[:2] for block in blocks if block.kind == "markdown"])
    for opening in reader.spans + reader.blocks:
        if re.search(_BINDING_NAME, opening.markup[0]):
            message = "Malformed binding: it is never closed."
            parsed.problems.append((opening.markup.start(), message))


@dataclass
class _MarkdownReader:
    """Has one method for each named group of `_MARKUP`."""

    parsed: ParsedFile
    document: DocumentState
    brackets: list[_Opening] = field(default_factory=list)
    spans: list[_Opening] = field(default_factory=list)
    blocks: list[_Opening] = field(default_factory=list)

    def read(self, start: int, end: int) -> None:
        text = self.parsed.source.text
        for markup in _MARKUP.finditer(text, start, end):
            self.parsed.show(text[start : markup.start()], start)
            getattr(self, f"_{markup.lastgroup}")(markup)
            start = markup.end()
        self.parsed.show(text[start:end], start)

    def _print(self, text: str, markup: re.Match[str]) -> None:
        self.parsed.show_for(text, *markup.span())

    def _shortcode(self, markup: re.Match[str]) -> None:
        if markup["verb"] == "include":
            name = markup["operands"].strip().strip("\"'")
            self.document.include(self.parsed, IncludedFile(name, markup.span(), latex=False))
        elif markup["verb"] in ("var", "meta", "env", "embed"):
            self._computed(markup)
        else:
            self.parsed.other_digits.append(markup[0])

    def _computed(self, markup: re.Match[str]) -> None:
        self.parsed.computed.append((self.parsed.length, markup[0]))
        self._address(markup)

    def _captions_in(self, markup: re.Match[str], span: Span) -> None:
        """Read the attributes that are printed, such as ``fig-cap``."""
        for attribute in _ATTRIBUTE.finditer(markup.string, *span):
            is_heading = attribute[1] == "title" and markup.lastgroup == "fence"
            if is_heading or attribute[1].endswith(("-cap", "caption")):
                self._print("\n\n", markup)
                self.parsed.quoted_spans.append(attribute.span(2))
                self.read(*attribute.span(2))
                self._print("\n\n", markup)

    def _address(self, markup: re.Match[str]) -> None:
        self._print(NON_TEXT, markup)
        self.parsed.other_digits.append(markup[0])
        if reference := _LABEL_REFERENCE.match(markup[0]):
            key = reference[1] or reference[2]
            self.parsed.label_references.append((markup.start(), key[0].lower() + key[1:]))

    def _at_sign(self, markup: re.Match[str]) -> None:
        """In "recall @0.5" the number is no citation key, though pandoc would take it for one."""
        self._print("@", markup)
        self.parsed.pandoc_edits.append(TextEdit(*markup.span(), "\\@"))

    def _note(self, markup: re.Match[str]) -> None:
        self._print(" ", markup)

    def _quote(self, markup: re.Match[str]) -> None:
        self._print("\n", markup)

    def _dash(self, markup: re.Match[str]) -> None:
        self._print("‒" if markup[0] == "--" else "—", markup)

    def _entity(self, markup: re.Match[str]) -> None:
        self._print(html.unescape(markup[0]), markup)

    def _escape(self, markup: re.Match[str]) -> None:
        self._print(markup[0][1].replace("|", "∣"), markup)

    def _index(self, markup: re.Match[str]) -> None:
        self.parsed.show("_" + markup[0][1:-1], markup.start())

    def _emphasis(self, markup: re.Match[str]) -> None:
        if _BLANK_TO_FILL.match(markup.string, markup.start()):
            self.parsed.show(markup[0], markup.start())

    def _comment(self, markup: re.Match[str]) -> None:
        self.parsed.note_comment(markup.span())
        if TABLE_COMMENT.match(markup[0]):
            comment = TableComment(markup.span(), self.parsed.length, latex=False)
            self.parsed.table_declarations.append(comment)

    def _label(self, markup: re.Match[str]) -> None:
        """Attributes count as markup after a link or code, and at the end of a line."""
        text, (start, end) = markup.string, markup.span()
        is_attached = text.endswith((")", "`", "$", ">"), 0, start) or _LINE_END.match(text, end)
        if is_attached and re.search(r"[#.][A-Za-z]|\b(?:width|height|fig-\w+)=", markup[0]):
            self.parsed.other_digits += re.findall(r"#\S+", markup[0])
            self._captions_in(markup, markup.span())
        else:
            self.parsed.show(markup[0], start)

    def _code(self, markup: re.Match[str]) -> None:
        if self.parsed.source.runs_code and _INLINE_CHUNK.match(markup["typed"]):
            self._computed(markup)
        elif markup["format"] in ("latex", "tex"):
            LatexReader(self.parsed, self.document).read(*markup.span("typed"))
        elif markup["format"]:
            self.read(*markup.span("typed"))
        elif ONLY_NUMBERS.fullmatch(markup["typed"]) or self._is_bound_word(markup):
            self.parsed.show(markup["typed"], markup.start("typed"))
        else:
            self.parsed.inert.append(markup.span())
            self._print(NON_TEXT, markup)

    def _html_code(self, markup: re.Match[str]) -> None:
        content = markup["content"]
        if ONLY_NUMBERS.fullmatch(content) or re.search(_BINDING_NAME, content):
            self.read(*markup.span("content"))
        else:
            self.parsed.inert.append(markup.span("content"))
            self._address(markup)

    def _is_bound_word(self, markup: re.Match[str]) -> bool:
        return markup.string.startswith(("]{v", "</span>"), markup.end())

    def _latex(self, markup: re.Match[str]) -> None:
        LatexReader(self.parsed, self.document).read(*markup.span())

    def _command(self, markup: re.Match[str]) -> None:
        self._latex(markup)
        if _TAKEN_FOR_ARGUMENT.match(markup.string, markup.end()) and markup[0][-1].isalpha():
            self.parsed.pandoc_edits.append(TextEdit(markup.end(), markup.end(), "{}"))

    def _stray(self, markup: re.Match[str]) -> None:
        message = 'Malformed binding: write [text]{v="expression"}, with straight quotes.'
        self.parsed.problems.append((markup.start(), message))

    def _open(self, markup: re.Match[str]) -> None:
        if _JOINS.match(markup.string, max(markup.start() - 1, 0)):
            self._print(" ", markup)
        self.brackets.append(_Opening(markup, self.parsed.length))

    def _close(self, markup: re.Match[str]) -> None:
        opening = self.brackets.pop() if self.brackets else None
        if re.match(rf"\]\({_BINDING_NAME}", markup[0]):
            self._stray(markup)
        elif markup["attributes"] is None:
            self._print(" ", markup)
            if opening and markup.string.endswith("!", 0, opening.markup.start()):
                self._image(opening, markup)
            if markup["reference"] and ONLY_NUMBERS.fullmatch(markup["reference"][1:-1]):
                label = re.escape(markup["reference"])
                if not re.search(rf"^\s*{label}:", markup.string, re.MULTILINE):
                    self.parsed.show(markup["reference"], markup.start("reference"))
        elif opening:
            self._bind(opening, markup, markup.span("attributes"), "bracket")
        else:
            self._stray(markup)

    def _image(self, opening: _Opening, closing: re.Match[str]) -> None:
        target = closing[0][2:-1]
        if closing["reference"]:
            label = re.escape(closing["reference"])
            definition = re.search(rf"^ *{label}:(.*)", closing.string, re.MULTILINE | re.I)
            target = definition[1] if definition else ""
        if path := re.match(r"\s*<?([^<>]+?)>?(?:\s+[\"'].*)?\s*$", target):
            self.parsed.images.append((opening.markup.start() - 1, unquote(path[1])))
            self.parsed.counts["figure caption"] += opening.markup.end() < closing.start()

    def _tag(self, markup: re.Match[str]) -> None:
        element = markup["element"].lower()
        if element == "span":
            self.spans.append(_Opening(markup, self.parsed.length))
        elif element == "/span" and self.spans:
            opening = self.spans.pop()
            self._bind(opening, markup, opening.markup.span("settings"), "html")
        elif element == "img":
            for attribute in _ATTRIBUTE.finditer(markup["settings"]):
                if attribute[1] == "src":
                    self.parsed.images.append((markup.start(), _unquoted(attribute[2])))
        elif element.lstrip("/") not in _STYLE_TAGS:
            self._print(_TAG_TEXT.get(element, " "), markup)

    def _fence(self, markup: re.Match[str]) -> None:
        if markup["classes"]:
            self._captions_in(markup, markup.span("classes"))
            self.blocks.append(_Opening(markup, self.parsed.length))
        elif self.blocks:
            opening = self.blocks.pop()
            self._bind(opening, markup, opening.markup.span("classes"), "block")
        self._print("\n", markup)

    def _without_quote_marks(self, value: str, at: int) -> str:
        """A line of an expression may begin with ``>``, which in a block quote is no operator."""
        if "\n" not in value:
            return value
        text = self.parsed.source.text
        line = text[text.rfind("\n", 0, at) + 1 : at]
        return QUOTE_MARKS.sub(" ", value) if line.lstrip().startswith(">") else value

    def _bind(
        self,
        opening: _Opening,
        closing: re.Match[str],
        settings: Span,
        form: BindingForm,
    ) -> None:
        start = opening.markup.start()
        found = list(_ATTRIBUTE.finditer(closing.string, *settings))
        bound = [attribute for attribute in found if attribute[1] in KINDS]
        if problem := _problem(found, bound, form, closing.string[slice(*settings)]):
            self.parsed.problems.append((start, f"Malformed binding: {problem}"))
        elif bound:
            seal = next((attribute for attribute in found if attribute[1] == "seal"), None)
            self.parsed.bind(
                Binding(
                    kind=bound[0][1],
                    argument=_unquoted(self._without_quote_marks(bound[0][2], start)),
                    form=form,
                    outer=(start, closing.end()),
                    inner=(opening.markup.end(), closing.start()),
                    shown=(opening.shown, self.parsed.length),
                    seal=_unquoted(seal[2]) if seal else "",
                    seal_span=seal.span() if seal else (bound[0].end(), bound[0].end()),
                )
            )


def _problem(
    found: list[re.Match[str]], bound: list[re.Match[str]], form: BindingForm, typed: str
) -> str:
    if len(bound) > 1:
        return f"it has both {bound[0][1]} and {bound[1][1]}. Nest one inside the other."
    if form == "block" and bound and bound[0][1] != "exempt":
        return "a block can only exempt formulas."
    if form == "html" and not bound and _NEARLY_A_BINDING.match(typed):
        return 'write <span v="expression">, with straight quotes.'
    if form == "bracket" and not bound:
        for name in (attribute[1] for attribute in found):
            if name not in _PANDOC_ATTRIBUTES and "-" not in name:
                hint = did_you_mean(name, KINDS) or f"Use one of {', '.join(KINDS)}."
                return f"{name!r} is no kind of binding. {hint}"
    return ""


def _unquoted(value: str) -> str:
    if value.startswith('\\"'):
        value = value[2:-2]
    elif value[0] in "\"'":
        value = value[1:-1]
    return re.sub(r"&\w+;", lambda entity: html.unescape(entity[0]), value).strip()
