"""pylatexenc's parser, taught which arguments and environments are not text."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from pylatexenc import macrospec
from pylatexenc.latexwalker import LatexToken, LatexWalker

from luckbar.claims.readers import latex_commands as commands
from luckbar.claims.readers.parsed import Span

_SPACE = r"[ \t]*(?:%.*+)?\n?[ \t]*"
_OPENING = {mark: re.compile(_SPACE + re.escape(mark)) for mark in "*[({"}
_CLOSING = {"[": "]", "(": ")", "{": "}"}
_DELIMITER = re.compile(r"\\.|[{}\])]", re.DOTALL)
_BARE_ARGUMENT = re.compile(r"[ \t]*(\\[A-Za-z@]+|[\w./-]+)")
_DIMENSION = r"[-+]?[\d.]+\s*(?:pt|mm|cm|in|em|ex|bp|mu|fill?|\\[a-z]+)?"
_LENGTH = re.compile(rf"\s*=?\s*{_DIMENSION}(?:\s*(?:plus|minus)\s*{_DIMENSION})*")
_PARAMETERS = re.compile(r"\s*\\(?:[A-Za-z@]+|.)[^{}]{0,40}")
_SWITCHED_OFF = re.compile(r"\\(?:(if(?!f\b|thenelse)[a-z]*)|fi|else)\b")
_LAYOUT = re.compile(
    r"\s*=\s*-?[\d.]+(?:pt|mm|cm|in|em|ex)\b|\*?\{-?[\d.]+(?:pt|em|ex)\}|\s*-?[\d.]+(?:pt|em|ex)\b"
)
_KEYS = r"\*?(?:\[[^\]]*\]){0,2}\{[^{}]*\}"
_BY_NAME = [
    (re.compile(r"\w*[Cc]ites"), re.compile(rf"(?:{_KEYS})+")),
    (re.compile(r"\w*[Cc]ite\w*|\w+ref"), re.compile(_KEYS)),
    (re.compile("[hv]rule"), re.compile(rf"(?:\s*(?:height|width|depth)\s*{_DIMENSION})*")),
    (re.compile("item"), re.compile(r"\s*\[\(?\d\d?[.)]\]")),
]
_COLUMN_LIST = re.compile(r"\bcolspec\s*=")
_PLAIN_RUN = re.compile(r"[^\\%{}$\[\]]+")


class MacroArguments(macrospec.ParsedMacroArgs):  # type: ignore[misc]
    """Where the unparsed arguments stand, and the parsed text of a binding."""

    legacy_nodeoptarg_nodeargs = (None, ())

    def __init__(self, spans: list[Span | None], text: Any = None) -> None:
        self.spans, self.text = spans, text


def _closing(text: str, start: int, mark: str) -> int | None:
    depth = 0
    for found in _DELIMITER.finditer(text, start):
        if found[0] == mark and depth == 0:
            return found.start()
        depth += (found[0] == "{") - (found[0] == "}")
        if depth < 0:
            break
    return None


def find_arguments(text: str, at: int, signature: str) -> tuple[list[Span | None], int]:
    """The inside of each argument in ``signature``, or None where it is absent, and their end."""
    spans: list[Span | None] = []
    for mark in signature:
        span = None
        if opening := (_LENGTH if mark == "=" else _OPENING[mark]).match(text, at):
            if mark in "*=":
                at = opening.end()
            elif (end := _closing(text, opening.end(), _CLOSING[mark])) is not None:
                span, at = (opening.end(), end), end + 1
        elif mark == "{" and (bare := _BARE_ARGUMENT.match(text, at)):
            span, at = bare.span(1), bare.end()
        spans.append(span)
    return spans, at


class _Unparsed:
    """Finds the arguments of a signature without reading them as LaTeX."""

    def __init__(self, signature: str) -> None:
        self.signature = signature

    def find(self, walker: LatexWalker, at: int, state: Any) -> tuple[MacroArguments, int]:
        spans, end = find_arguments(walker.s, at, self.signature)
        return MacroArguments(spans), end

    def parse_args(self, w: LatexWalker, pos: int, parsing_state: Any) -> tuple[Any, int, int]:
        arguments, end = self.find(w, pos, parsing_state)
        return arguments, pos, end - pos


class _BindingArguments(_Unparsed):
    def find(self, walker: LatexWalker, at: int, state: Any) -> tuple[MacroArguments, int]:
        arguments, end = super().find(walker, at, state)
        if opening := _OPENING["{"].match(walker.s, end):
            nodes, start, length = walker.get_latex_nodes(opening.end(), "}", parsing_state=state)
            end = start + length
            if _closing(walker.s, start, "}") == end - 1:
                arguments.text = nodes
                arguments.spans.append((start, end - 1))
        return arguments, end


class _Def(_Unparsed):
    def find(self, walker: LatexWalker, at: int, state: Any) -> tuple[MacroArguments, int]:
        parameters = _PARAMETERS.match(walker.s, at)
        return super().find(walker, parameters.end() if parameters else at, state)


class _Verb(_Unparsed):
    def find(self, walker: LatexWalker, at: int, state: Any) -> tuple[MacroArguments, int]:
        start = find_arguments(walker.s, at, self.signature)[1]
        delimiter = walker.s[start : start + 1].replace("{", "}")
        end = walker.s.find(delimiter, start + 1)
        return (
            (MacroArguments([(start + 1, end)]), end + 1)
            if end > 0
            else (MacroArguments([]), start)
        )


class _IfFalse(_Unparsed):
    def find(self, walker: LatexWalker, at: int, state: Any) -> tuple[MacroArguments, int]:
        depth = 0
        for found in _SWITCHED_OFF.finditer(walker.s, at):
            if depth == 0 and not found[1]:
                return MacroArguments([]), found.end()
            depth += bool(found[1]) - (found[0] == r"\fi")
        return MacroArguments([]), at


class _EnvironmentBody(_Unparsed):
    """Passes over the whole of the environment that ``signature`` names."""

    def find(self, walker: LatexWalker, at: int, state: Any) -> tuple[MacroArguments, int]:
        end = max(walker.s.find(rf"\end{{{self.signature}}}", at), at)
        return MacroArguments([(at, end)]), end


class _Matched(_Unparsed):
    """Passes over whatever a pattern matches."""

    def __init__(self, pattern: re.Pattern[str]) -> None:
        self.pattern = pattern

    def find(self, walker: LatexWalker, at: int, state: Any) -> tuple[MacroArguments, int]:
        is_length_in_math = self.pattern is _LAYOUT and state.in_math_mode
        found = None if is_length_in_math else self.pattern.match(walker.s, at)
        return (MacroArguments([found.span()]), found.end()) if found else (MacroArguments([]), at)


class _MacroTable(macrospec.LatexContextDb):  # type: ignore[misc]
    def get_macro_spec(self, macroname: str) -> Any:
        """Of an unlisted macro, pass over the keys that its name promises, or a length."""
        if spec := super().get_macro_spec(macroname):
            return spec
        if macroname in commands.STYLES or macroname in commands.PRINTED:
            return macrospec.MacroSpec(macroname, _Unparsed(""))
        if commands.READS_A_FILE.fullmatch(macroname):
            return macrospec.MacroSpec(macroname, _Unparsed("*[{"))
        pattern = next((keys for name, keys in _BY_NAME if name.fullmatch(macroname)), _LAYOUT)
        return macrospec.MacroSpec(macroname, _Matched(pattern))


@cache
def _context() -> macrospec.LatexContextDb:
    macros = {name: _Unparsed(signature) for name, signature in commands.SIGNATURES.items()}
    macros |= dict.fromkeys(commands.BINDINGS, _BindingArguments("[{"))
    macros |= dict.fromkeys(("def", "gdef", "edef", "xdef"), _Def("{"))
    macros |= {"verb": _Verb("*"), "lstinline": _Verb("["), "iffalse": _IfFalse("")}
    blocks = {name: _Unparsed(signature) for name, signature in commands.ENVIRONMENTS.items()}
    blocks |= {name: _EnvironmentBody(name) for name in commands.UNREAD}
    context = _MacroTable()
    context.add_context_category(
        "claims",
        macros=[macrospec.MacroSpec(*entry) for entry in macros.items()],
        environments=[macrospec.EnvironmentSpec(*entry) for entry in blocks.items()],
    )
    context.set_unknown_environment_spec(macrospec.EnvironmentSpec("", _Unparsed("")))
    return context


class _RunWalker(LatexWalker):  # type: ignore[misc]
    def get_token(self, pos: int, *args: Any, **options: Any) -> LatexToken:
        """Take plain text a run at a time, where pylatexenc takes a character."""
        if run := _PLAIN_RUN.match(self.s, pos):
            return LatexToken("char", run[0], pos, run.end() - pos, "")
        return super().get_token(pos, *args, **options)


def parse(text: str) -> list[Any]:
    """The pylatexenc nodes of ``text``. A macro's ``nodeargd`` is its `MacroArguments`."""
    return _RunWalker(text, _context()).get_latex_nodes()[0]


def table_columns(specification: str, defined: Mapping[str, str]) -> list[str]:
    """The columns of a ``tabular``, each as its letter and options, such as ``S[round-mode=..]``.

    ``defined`` gives the meaning of the letters made by ``\\newcolumntype``.
    """
    if key := _COLUMN_LIST.search(specification):
        [span], _ = find_arguments(specification, key.end(), "{")
        return table_columns(specification[slice(*span)], defined) if span else []
    columns: list[str] = []
    at = 0
    while at < len(specification):
        letter, start, arguments = specification[at], at, []
        at += 1
        while specification.startswith(("{", "["), at):
            [span], at = find_arguments(specification, at, specification[at])
            if span is None:
                return columns
            arguments.append(specification[slice(*span)])
        if letter == "*" and len(arguments) == 2 and arguments[0].isdecimal():
            columns += table_columns(arguments[1], defined) * int(arguments[0])
        elif letter in defined:
            columns += table_columns(defined[letter], {})
        elif letter.isalpha():
            columns.append(specification[start:at])
    return columns
