"""Finds the printed text and the bindings of LaTeX, and of the math in a Markdown file."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from pylatexenc import latexwalker as tex

from luckbar.claims.numerals import find_numerals
from luckbar.claims.readers import latex_commands as commands
from luckbar.claims.readers.document import DocumentState
from luckbar.claims.readers.latex_definitions import (
    ARGUMENT_MARK,
    COMPUTED_NAME,
    PARAMETER,
    MacroDefinition,
    argument_index,
    argument_mark,
    definitions_in,
    environment_name,
    with_arguments,
)
from luckbar.claims.readers.latex_parser import find_arguments, parse, table_columns
from luckbar.claims.readers.parsed import (
    NON_TEXT,
    ONLY_NUMBERS,
    TABLE_COMMENT,
    Binding,
    IncludedFile,
    MacroUse,
    ParsedFile,
    Span,
    TableComment,
    blanked,
)
from luckbar.claims.readers.siunitx import read_options
from luckbar.claims.readers.source import SourceFile
from luckbar.errors import InputError

_HAS_BINDING = re.compile(rf"\\(?:{'|'.join(commands.BINDINGS)})\b")
_HAS_DEFINITION = re.compile(rf"\\(?:{'|'.join(commands.DEFINITIONS)})\b(?!\W*\w+stretch)")
_MACRO_NAME = re.compile(r"\\([A-Za-z]+)")
_INTERNAL_NAME = re.compile(r"\\[A-Za-z]*@[A-Za-z]|\\[A-Za-z]+@")  # as in a class's layout code
_HAS_SHORT_FORM = re.compile(r"caption|(?:sub)*section|chapter")
_PAGE_LENGTH = re.compile(r"(?:text|line|column|paper)(?:width|height)|baselineskip|hsize")
_TEX_LENGTH = re.compile(r"(?<![\d.])\d*\.?\d+(?:pt|em|ex)\b")
_CAPTION_OPTION = re.compile(r"\b(?:caption|title)\s*=\s*(\{(?:[^{}]|\{[^{}]*\})*\}|[^,\]\n]*)")
_NODE_WITH_A_RESULT = re.compile(
    r"\bnode\b(?:\[[^]]*\]|[^;{[])*"
    r"((?=[^;]*?(?:\d\.\d|\d\s*\\%|=\s*\d\d))(?!\{\$?-?[\d.]+\$?\})\{(?:[^{}]|\{[^{}]*\})*\})",
)
"""A TikZ node whose text has a decimal, a percentage or a count. A lone number is an axis tick."""

_UNESCAPED_PERCENT = re.compile(r"%(?:[.,;)]| (?:of|in|on|for|and|to|at|[a-z]+er|more|less)\b)")
_PART_OF_A_WORK = r"[A-Za-z]+\.|[A-Z][a-z]+|\\S|§|(?:page|chapter|section|table|figure|equation)s?"
_LOCATOR = re.compile(
    rf"(?:(?:(?:{_PART_OF_A_WORK})(?:[\s~]|\\[ ,])*\(?[A-Z]?\d[\d.]*[a-z]?\)?)|[\d\s,–-]|and)*+"
    r"(?:f|\\\w+)*\.?"
)
"""A place in a cited work, such as "12--14" or "Thm.~2.1"."""

_SCRIPTS = frozendict({"^": "sp", "_": "sb"})  # TeX's other names for them
_COMMENT = re.compile(r"(?<!\\)%.*")
_COMMENT_LINES = re.compile(r"%.*(?:\n[ \t]*%.*)*")
_DASHES = re.compile(r"-{2,3}")
_IN_TEXT = str.maketrans("~&", " |")
_IN_TABLE = str.maketrans("~&\n", " | ")
_IN_MATH = str.maketrans("~&-", "  −")


def check_definitions(document: DocumentState, files: Iterable[ParsedFile]) -> None:
    """Read the body of each macro in the file that defines it. Call this when all else is read.

    The body of a macro that the text uses is printed text, so its numbers need bindings. Any
    other macro, such as one that holds a length, is only read if it has a binding. It may still
    be run, as by the preamble, so it is inert only if nothing but its definitions names it.
    """
    texts = (parsed.without_comments for parsed in files if document.definitions)
    mentions = Counter(name for text in texts for name in _MACRO_NAME.findall(text))
    while pending := [
        d for all_ in document.definitions.values() for d in all_ if not d.is_checked
    ]:
        for definition in pending:
            definition.is_checked = True
            parsed, is_used = definition.parsed, definition.name in document.used
            n_definitions = len(document.definitions[definition.name])
            if not is_used and mentions[definition.name] <= n_definitions:
                parsed.inert.append(definition.body)
            if not is_used and not _HAS_BINDING.search(definition.text):
                continue
            reader = LatexReader(parsed, document, is_printed=is_used)
            reader.in_layout = not definition.holds_a_value
            reader.in_preamble = not is_used and bool(PARAMETER.search(definition.text))
            counts, start = parsed.counts.copy(), definition.body[0]
            parsed.show_for("\n\n", start, start)
            reader.read(*definition.body, in_math=document.used.get(definition.name, False))
            parsed.counts = counts  # Its tables and figures were counted at each use.


@dataclass
class LatexReader:
    """Walks parsed LaTeX, and adds to ``parsed`` what it would print.

    Attributes
    ----------
    in_preamble
        Whether text is skipped, as it is before ``\\begin{document}``. Bindings are always read.
    in_layout
        Whether this is the body of a macro with commands in it, where "1pt" is a length.
    is_printed
        Whether the bindings met are sure to appear in the paper.
    is_expanding
        Whether this is the trial reading of a macro's body, which must not affect the document.
    """

    parsed: ParsedFile
    document: DocumentState
    in_preamble: bool = False
    in_layout: bool = False
    is_printed: bool = True
    is_expanding: bool = False
    _text: str = ""
    _base: int = 0
    _read_until: int = 0
    _in_math: bool = False
    _columns: list[str] | None = None
    _column: int = 0
    _float: str = ""
    _n_conditionals: int = 0
    _finished: bool = False

    def read(self, start: int, end: int, in_math: bool = False) -> None:
        """Read the source from ``start`` to ``end``."""
        text = self.parsed.source.text[start:end]
        self.parsed.latex_spans.append((start, end))
        with self._setting(_text=text, _base=start, _read_until=0):
            try:
                (self._math if in_math else self._nodes)(parse(text))
            except RecursionError:
                where = str(self.parsed.source.place(start))
                raise InputError("Braces nest too deeply.", where, "Close each {.") from None

    @contextmanager
    def _setting(self, **state: Any) -> Iterator[None]:
        before = {name: getattr(self, name) for name in state}
        vars(self).update(state)
        yield
        vars(self).update(before)

    def _span(self, span: Span) -> Span:
        return self._base + span[0], self._base + span[1]

    def _extent(self, node: Any) -> Span:
        return self._span((node.pos, node.pos + node.len))

    def _argument(self, span: Span | None) -> str:
        return self._text[slice(*span)].strip() if span else ""

    def _print(self, text: str, node: Any) -> None:
        if not self.in_preamble:
            self.parsed.show_for(text, *self._extent(node))

    def _nodes(self, nodes: list[Any]) -> None:
        owner, n_groups = None, 0  # The groups that follow a macro may be its arguments.
        options: dict[str, str] = {}
        for index, node in enumerate(nodes):
            if self._finished:
                return
            if node.pos + node.len <= self._read_until:
                continue
            if isinstance(node, tex.LatexCharsNode):
                following = getattr(nodes[min(index + 1, len(nodes) - 1)], "macroname", "")
                self._characters(node, before_length=bool(_PAGE_LENGTH.fullmatch(following)))
                if node.chars.strip():
                    owner = _SCRIPTS.get(node.chars[-1])
            elif isinstance(node, tex.LatexGroupNode):
                start = self.parsed.length
                self._group(node, owner, n_groups)
                n_groups += 1
                if n_groups <= commands.QUANTITIES.get(owner or "", 0):
                    self._formatted_by_siunitx(start, options)
            elif isinstance(node, tex.LatexMacroNode):
                self._macro(node)
                owner, n_groups = node.macroname, 0
                if owner in commands.QUANTITIES:
                    options = read_options(self._argument(node.nodeargd.spans[0]))
            elif isinstance(node, tex.LatexMathNode):
                self._math(node.nodelist)
                owner = None
            elif isinstance(node, tex.LatexEnvironmentNode):
                self._environment(node)
                owner = None
            elif isinstance(node, tex.LatexCommentNode):
                self._comment(node)

    def _comment(self, node: Any) -> None:
        self.parsed.note_comment(self._extent(node))
        if TABLE_COMMENT.match(self._text, node.pos) and not self.in_preamble:
            lines = _COMMENT_LINES.match(self._text, node.pos)
            end = node.pos + len(lines[0].rstrip() if lines else "")
            comment = TableComment(self._span((node.pos, end)), self.parsed.length, latex=True)
            self.parsed.table_declarations.append(comment)

    def _characters(self, node: Any, before_length: bool) -> None:
        if self.in_preamble:
            return
        first = max(node.pos, self._read_until)
        text, start = node.chars[first - node.pos :], self._base + first
        if "#" in text:
            text = PARAMETER.sub(lambda found: commands.SYMBOL * len(found[0]), text)
        if self.in_layout:
            text = _TEX_LENGTH.sub(lambda found: " " * len(found[0]), text)
        if before_length:
            text = text.rstrip("0123456789. ")
        if self._in_math:
            self.parsed.show(text.translate(_IN_MATH), start)
            return
        self._column += text.count("&")
        text, done = text.translate(_IN_TEXT if self._columns is None else _IN_TABLE), 0
        for dash in _DASHES.finditer(text):
            self.parsed.show(text[done : dash.start()], start + done)
            done = dash.end()
            printed = "–" if dash[0] == "--" else "—"
            self.parsed.show_for(printed, start + dash.start(), start + done)
        self.parsed.show(text[done:], start + done)

    def _group(self, node: Any, owner: str | None, index: int) -> None:
        before, after = commands.around_argument(owner, index)
        is_unit = owner in commands.QUANTITIES and index == commands.QUANTITIES[owner]
        is_unit &= not (owner or "").startswith(("num", "ang", "tablenum"))
        start, end = self._extent(node)
        with self._setting(in_preamble=self.in_preamble and owner not in commands.TITLES):
            if self.in_preamble:
                self._nodes(node.nodelist)
                return
            self.parsed.show_for(before, start, start + 1)
            if is_unit and "percent" not in (unit := node.latex_verbatim()):
                self._print("%" if r"\%" in unit else NON_TEXT, node)
                self.parsed.other_digits += [unit, "2 3 1" * unit.count("\\")]  # as in \per\square
            else:
                self._nodes(node.nodelist)
            self.parsed.show_for(after, end - 1, end)

    def _formatted_by_siunitx(self, start: int, own_options: dict[str, str]) -> None:
        if options := self.document.number_options | own_options:
            self.parsed.siunitx_spans.append(((start, self.parsed.length), options))

    def _math(self, nodes: list[Any]) -> None:
        start, outermost = self.parsed.length, not self._in_math
        with self._setting(_in_math=True):
            self._nodes(nodes)
        if outermost:
            self.parsed.formulas.append((start, self.parsed.length))

    def _macro(self, node: Any) -> None:
        name, spans = node.macroname, node.nodeargd.spans
        if not self.in_preamble:
            self.document.used.setdefault(name, self._in_math)
        if name in commands.INERT:
            self.parsed.inert.append(self._extent(node))
        if name in commands.BINDINGS:
            self._binding(node)
        elif name in commands.DEFINITIONS:
            self._define(node)
        elif name in self.document.definitions and name not in commands.SIGNATURES:
            self._expand(node, self.document.definitions[name][-1])
        elif name in commands.INPUTS or commands.READS_A_FILE.fullmatch(name):
            self._include(node)
        elif name in ("\\", "tabularnewline"):
            ends_a_row = self._columns is not None and not self._in_math
            self._print("|\n" if ends_a_row else "\n", node)
            self._column = 0
        elif name in commands.VERBATIM and spans and not self.in_preamble:
            if ONLY_NUMBERS.fullmatch(self._text, *spans[0]):
                self.parsed.show(self._text[slice(*spans[0])], self._base + spans[0][0])
            else:
                self._print(NON_TEXT, node)
        elif name in commands.CITATIONS:
            self._citation(node)
        elif name in commands.COMPUTED and not self.in_preamble:
            self.parsed.computed.append((self.parsed.length, node.latex_verbatim()))
            self._print(NON_TEXT, node)
        else:
            self._note_effect(node)
            self._unprinted_arguments([] if name in commands.LITERAL else spans)
            if not self.in_preamble:
                self._symbol(node)
            if _HAS_SHORT_FORM.fullmatch(name):
                self._short_form(node)

    def _short_form(self, node: Any) -> None:
        """The optional argument of a caption or heading, which only a list of contents prints."""
        [span], end = find_arguments(self._text, node.pos + node.len, "[")
        if span:
            with self._setting(is_printed=False):
                self.read(*self._span(span))
            self._read_until = end

    def _note_effect(self, node: Any) -> None:
        """Record what a command does besides printing text."""
        name, start = node.macroname, self._base + node.pos
        parsed, document = self.parsed, self.document
        arguments = [self._argument(span) for span in node.nodeargd.spans]
        match name, arguments:
            case (("bibliography" | "addbibresource"), [*_, files]):
                parsed.bibliographies += [(start, file.strip()) for file in files.split(",")]
            case (("usepackage" | "RequirePackage"), [options, packages, _]):
                for package in map(str.strip, packages.split(",")):
                    if package == "siunitx":
                        document.number_options |= read_options(options)
                    elif package != "luckbar":
                        file = IncludedFile(f"{package}.sty", self._extent(node), True, True, True)
                        document.include(parsed, file)
            case "sisetup", [_, options]:
                document.number_options |= read_options(options)
            case "newcolumntype", [_, letter, _, meaning, _]:
                document.column_types[letter] = meaning
            case "multicolumn", [_, n_columns, _] if n_columns.isdecimal():
                self._column += int(n_columns) - 1
            case (("includegraphics" | "includesvg" | "includepdf"), [*_, file]):
                parsed.images.append((start, file))
            case "graphicspath", [*_, folders]:
                parsed.image_folders += re.findall(r"\{([^{}]*)\}", folders)
            case _ if name in commands.CAPTIONS:  # In an unknown environment, it may be either's.
                kinds = [self._float] if self._float else ["table", "figure"]
                parsed.counts.update(f"{kind} caption" for kind in kinds)
            case "captionof", [_, kind]:
                parsed.counts[f"{kind} caption"] += 1
            case "appendix", _:
                document.in_appendix = True
            case _ if name in commands.HEADINGS:
                if not document.in_appendix and not self._text.startswith("*", node.pos + node.len):
                    parsed.count_heading(start, commands.HEADINGS.index(name))
            case (("setcounter" | "addtocounter"), [_, counter, n]) if n.isdecimal():
                parsed.counts[commands.COUNTERS.get(counter, counter)] += int(n)
            case _ if name in commands.BYLINE:
                self._byline(node.nodeargd.spans[-1])
            case "title", _:
                self._byline(node.nodeargd.spans[0])  # the short title
            case _ if name in commands.RUNNING_TEXT and self.in_preamble:
                self._byline(find_arguments(self._text, node.pos + node.len, "[{")[0][-1])
            case _, [_, keys] if name in commands.LABEL_REFERENCES and not self.in_preamble:
                parsed.label_references += [(start, key.strip()) for key in keys.split(",")]
            case "newif", [switch]:
                document.switches.add(switch.removeprefix("\\"))
            case "fi", _:
                self._n_conditionals = max(self._n_conditionals - 1, 0)
            case _ if name in document.switches or name in commands.CONDITIONALS:
                self._n_conditionals += 1
            case _ if name in commands.REFERENCES or name == "item":
                parsed.other_digits += arguments
            case _ if name in commands.QUANTITIES:
                parsed.other_digits.append("0 10")  # .5e3 is printed as 0.5 times 10 to the 3.

    def _byline(self, span: Span | None) -> None:
        """Note a part of the byline, and the bodies of the author's macros that it uses."""
        if span and not self.is_expanding:
            self.parsed.bylines.append(self._span(span))
            for name in re.findall(r"\\([A-Za-z]+)", self._argument(span)):
                for definition in self.document.definitions.get(name, ()):
                    definition.parsed.bylines.append(definition.body)

    def _symbol(self, node: Any) -> None:
        name = node.macroname
        text = commands.PRINTED.get(name)
        if text is None:
            if name in commands.JOINED:
                return
            text = commands.SYMBOL if self._in_math and name not in commands.SIGNATURES else " "
        self._print(text, node)
        if self._in_math and node.macro_post_space:
            self._print(" ", node)

    def _citation(self, node: Any) -> None:
        """The notes of ``\\cite[see][who found 93]{key}`` are text. A place in the work is not."""
        self._print(NON_TEXT if self._argument(node.nodeargd.spans[-1]) else " ?? ", node)
        for span in filter(None, node.nodeargd.spans[:-1]):
            if _LOCATOR.fullmatch(self._argument(span)):
                self.parsed.other_digits.append(self._argument(span))
            else:
                self._print(", ", node)
                self.read(*self._span(span))
                self._print(" ", node)

    def _include(self, node: Any) -> None:
        name = node.macroname
        is_input = name in commands.INPUTS
        spans = node.nodeargd.spans if is_input else node.nodeargd.spans[-1:]
        file = "/".join(map(self._argument, spans))
        if file and not PARAMETER.search(file):  # With a parameter, it is read at each use.
            is_optional = self.in_preamble or not is_input or name == "InputIfFileExists"
            included = IncludedFile(file, self._extent(node), True, self.in_preamble, is_optional)
            self.document.include(self.parsed, included)

    def _define(self, node: Any) -> None:
        if self.is_expanding:
            return
        spans = [span and self._span(span) for span in node.nodeargd.spans]
        for found in definitions_in(self.parsed, node.macroname, self._base + node.pos, spans):
            is_layout = self.parsed.source.path.suffix == ".sty" and not found.holds_a_value
            if not is_layout and not _INTERNAL_NAME.search(f"\\{found.name} {found.text}"):
                self.document.definitions.setdefault(found.name, []).append(found)
                if found.name == COMPUTED_NAME:  # Its uses cannot be found, so it counts as used.
                    self.document.used[found.name] = False

    def _expansion(self, definition: MacroDefinition) -> ParsedFile:
        """What a macro's body prints, with a mark in place of each argument."""
        if self._in_math not in definition.expansions:
            source = SourceFile(definition.parsed.source.path, definition.marked_text)
            # A macro that uses itself finds this empty text, and so ends.
            definition.expansions[self._in_math] = ParsedFile(source, latex=True)
            expansion = ParsedFile(source, latex=True)
            reader = LatexReader(expansion, replace(self.document, read_included=None))
            reader.is_expanding = True
            reader.read(0, len(source.text), self._in_math)
            definition.expansions[self._in_math] = expansion
        return definition.expansions[self._in_math]

    def _expand(self, node: Any, definition: MacroDefinition) -> None:
        """Print a use of the author's macro, with each argument where the body puts it."""
        if self.in_preamble:
            return
        after_name = node.pos + 1 + len(node.macroname)
        spans, end = find_arguments(self._text, after_name, definition.signature)
        use, expansion = self._span((node.pos, end)), self._expansion(definition)
        self._copy_effects(expansion, [self._argument(span) for span in spans], use)
        if expansion.bold_macros or commands.BOLD.search(definition.text):
            self.parsed.bold_macros.add(definition.name)
        # The body's own numbers are checked once, where it is defined.
        text = blanked(expansion.prose, [n.found.span() for n in find_numerals(expansion.prose)])
        if not spans and expansion.bindings:
            bound = [binding.shown for binding in expansion.bindings]
            text = "".join(
                character if any(first <= at < last for first, last in bound) else text[at]
                for at, character in enumerate(expansion.prose)
            )
            self.parsed.macro_uses.append(MacroUse(expansion, use, self.parsed.length))
        unread, done = dict(enumerate(spans)), 0
        for mark in ARGUMENT_MARK.finditer(text):
            self.parsed.show_for(text[done : mark.start()], *use)
            index, done = argument_index(mark[0]), mark.end()
            if span := unread.pop(index, None):
                self.read(*self._span(span), expansion.formula_at(mark.start()) is not None)
            elif index < len(spans):
                self.parsed.other_digits.append(self._argument(spans[index]))
        self.parsed.show_for(text[done:], *use)
        for index, span in unread.items():
            if span and _HAS_DEFINITION.search(definition.text):  # It is kept, to be printed later.
                self.read(*self._span(span))
            elif span:
                with self._setting(is_printed=argument_mark(index) in expansion.source.text):
                    self._unprinted_arguments([span])
        self._read_until = end

    def _copy_effects(self, expansion: ParsedFile, arguments: list[str], use: Span) -> None:
        """Give this file the tables, figures and included files of a macro that it uses."""
        parsed = self.parsed
        parsed.counts += expansion.counts
        parsed.other_digits += [expansion.prose, *expansion.other_digits]
        parsed.images += [(use[0], with_arguments(file, arguments)) for _, file in expansion.images]
        for included in expansion.includes:
            name = with_arguments(included.name, arguments)
            self.document.include(parsed, replace(included, name=name, span=(use[0], use[0])))

    def _unprinted_arguments(self, spans: list[Span | None]) -> None:
        """Read what matters in arguments that are not text: bindings, and a ``caption=`` option."""
        for span in filter(None, spans):
            self._text_within(span, _CAPTION_OPTION)

    def _text_within(self, span: Span, pattern: re.Pattern[str]) -> None:
        """Read the first group of each match as text, and the rest of ``span`` for bindings."""
        done = span[0]
        for found in [] if self.in_preamble else pattern.finditer(self._text, *span):
            if _COMMENT.search(
                self._text, self._text.rfind("\n", 0, found.start()) + 1, found.start()
            ):
                continue
            self._bindings_in((done, found.start(1)))
            self.read(*self._span(found.span(1)))
            done = found.end(1)
            self.parsed.show_for(" ", self._base + done, self._base + done)
        self._bindings_in((done, span[1]))

    def _bindings_in(self, span: Span) -> None:
        if _HAS_BINDING.search(self._text, *span):
            with self._setting(in_preamble=True):
                self.read(*self._span(span))

    def _binding(self, node: Any) -> None:
        name, arguments = node.macroname, node.nodeargd
        outer = self._extent(node)
        if arguments.text is None:
            message = rf"Malformed binding: write \{name}{{...}}{{printed text}}."
            self.parsed.problems.append((outer[0], message))
            return
        seal, argument, inner = arguments.spans
        if name != "exempt" and PARAMETER.search(self._text, node.pos, node.pos + node.len):
            message = rf"Malformed binding: a macro's parameters cannot be checked. Write \{name} "
            self.parsed.problems.append((outer[0], message + "at each use."))
            return
        self.parsed.show_for("\n\n" * self.in_preamble, outer[0], outer[0])
        start = self.parsed.length
        with self._setting(in_preamble=False):
            self._nodes(arguments.text)
        if self._columns and self._column < len(self._columns):
            column = self._columns[self._column]
            if column.startswith("S") and not self._text.endswith("{", 0, node.pos):
                self._formatted_by_siunitx(start, read_options(column[1:]))
        if _UNESCAPED_PERCENT.match(self._text, node.pos + node.len):
            message = "This % starts a comment, so the rest of the line is not printed. Write \\%."
            self.parsed.lost_text.append((outer[1], message))
        after_name = outer[0] + 1 + len(name)
        self.parsed.bind(
            Binding(
                kind=commands.BINDINGS[name],
                argument=self._argument(argument).replace(r"\_", "_"),
                form="macro",
                outer=outer,
                inner=self._span(inner),
                shown=(start, self.parsed.length),
                seal=self._argument(seal),
                seal_span=(after_name, self._base + seal[1] + 1 if seal else after_name),
                is_printed=self.is_printed and not self._n_conditionals,
            )
        )
        self.parsed.show_for("\n\n" * self.in_preamble, outer[1] - 1, outer[1])

    def _environment(self, node: Any) -> None:
        name, outer, spans = node.environmentname, self._extent(node), node.nodeargd.spans
        if name == "document":
            self.in_preamble = False
        if name == "thebibliography":
            parts = commands.BIBITEM.split(_COMMENT.sub("", self._argument(spans[0])))
            self.parsed.references.update(zip(parts[1::2], parts[2::2], strict=True))
        elif name in commands.DRAWINGS:
            self._text_within(spans[0], _NODE_WITH_A_RESULT)
        elif name in commands.UNREAD:
            options, code_start = find_arguments(self._text, spans[0][0], "[")
            self._unprinted_arguments(options)
            self.parsed.inert.append(self._span((code_start, spans[0][1])))
        elif name != "exempted":
            self._unprinted_arguments(spans)
        self.document.used.setdefault(environment_name(name), self._in_math)
        for definition in self.document.definitions.get(environment_name(name), ()):
            self._copy_effects(self._expansion(definition), [], outer)
        edge = "\n\n" if not self._in_math and self._columns is None else " "
        with self._setting(in_preamble=self.in_preamble and name != "abstract"):
            self.parsed.show_for(edge, outer[0], outer[0])
            start = self.parsed.length
            self._environment_body(node)
            if name == "exempted":
                reason, shown = self._argument(spans[0]), (start, self.parsed.length)
                self.parsed.bind(Binding("exempt", reason, "block", outer, outer, shown))
            self.parsed.show_for(edge, outer[1] - 1, outer[1])
        self._finished = name == "document"
        if self._finished:
            self.parsed.inert.append((outer[1], self._base + len(self._text)))

    def _environment_body(self, node: Any) -> None:
        name = node.environmentname
        if commands.HOLDS_EQUATIONS.search(name):
            self.parsed.counts["equation"] += 1 + node.latex_verbatim().count("\\\\")
        if name in commands.DISPLAYS:
            self._math(node.nodelist)
        elif name in commands.TABLES:
            self.parsed.counts["table"] += not self._in_math
            specification = self._argument(node.nodeargd.spans[-1])
            columns = table_columns(specification, self.document.column_types)
            with self._setting(_columns=columns, _column=0, _float=self._float or "table"):
                self._nodes(node.nodelist)
        else:
            kind = next((kind for kind in ("table", "figure") if kind in name), self._float)
            with self._setting(_float=name if name.startswith(("sub", "algorithm")) else kind):
                self._nodes(node.nodelist)
