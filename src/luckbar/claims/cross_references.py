"""Finds references to tables, sections, theorems, labels and the like that do not exist."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from luckbar.claims.findings import Finding
from luckbar.claims.manuscript import Manuscript
from luckbar.claims.numbered_parts import (
    STATEMENTS,
    appendix_names,
    highest_statement,
    subsection_numbers,
)
from luckbar.claims.prose.unbound import CROSS_REFERENCE, outside_bindings
from luckbar.claims.readers.parsed import LABEL_KEY, NON_TEXT, ParsedFile
from luckbar.claims.readers.source import Place
from luckbar.support.text import did_you_mean

_KINDS = frozendict(
    {"su": "section", "§": "section", "§§": "section"}
    | {
        kind[:2]: kind
        for kind in ("table", "figure", "section", "equation", "appendix", *STATEMENTS)
    }
)
_KIND = re.compile(
    r"(?P<kind>Tab(?:les?|s?\.)|TABLE|Fig(?:ures?|s?\.?)|FIG(?:URE|\.)"
    r"|Sec(?:tions?|s?\.)|Subsections?|(?<!§)§§?|Eq(?:uations?|n?s?\.)"
    r"|Appendi(?:x|ces)|(?:Theorem|Lemma|Proposition|Algorithm)s?|Corollary|Thm\.)"
)
_ROMAN = r"[IVX]+\b"
_ROMAN_DIGITS = frozendict({"I": 1, "V": 5, "X": 10})
_NUMBER = re.compile(rf"(?<![\w.])(?P<number>[A-Z]?\.?\d+(?:\.\d+)*|{_ROMAN})[a-z]?")
_ROMAN_REFERENCE = re.compile(rf"{_KIND.pattern}\s+{_ROMAN}(?:(?:,\s*|,?\s+and\s+|[–‒]){_ROMAN})*")
_LETTER = r"[A-Z](?:\.\d+)*(?![\w'’-])"
_APPENDIX_REFERENCE = re.compile(
    rf"Appendix\s+{_LETTER}|Appendices\s+{_LETTER}(?:(?:,\s*|,?\s+and\s+|[–‒]){_LETTER})*"
)
_APPENDIX_NAME = re.compile(r"(?<![\w.])(?P<number>[A-Z]|\d+)")
_STATEMENT_LABEL = re.compile(
    rf"^[\s>#*+-]*{_KIND.pattern}\s+{_NUMBER.pattern}(?:[.:](?!\d)|\s*[(—–\n]|\s+[A-Z])",
    re.MULTILINE,
)
_CAPTION_LABEL = re.compile(
    rf"(?:(?:\A|\n[ \t]*\n|\n[ \t]*(?=[:#!]|Table:))[\s>#!:]*(?:[Tt]able:\s*)?(?:Insert\s)?"
    rf"|\n(?=\w+\.?\s+\w+:)){_KIND.pattern}\s+{_NUMBER.pattern}"
    r"(?:[.:](?!\d)|[ \t]*(?:[—–‒|-]\s|—|\n[ \t]*\n|\n\||\Z)|\s+[A-Z]|\s+(?:about\s+)?here\b)"
)
"""A label typed at the start of a caption, or where a table is to go: "Table 1 about here"."""

_OWNER = re.compile(
    r"(?P<this_work>\b(?:[Ww]e|[Oo]ur|[Tt]his\s+(?:paper|article|study))\b)"
    rf"|{NON_TEXT}(?<!{NON_TEXT}{NON_TEXT})|\b(?:1[6-9]|20)\d\d[a-z]?[),]"
    r"|(?:(?<!\b[Ii]t)['’]s|s['’]|\b(?:[Tt]heir|[Hh]is|[Hh]er|[Ii]ts|whose|Supp\w*\.?|Appendix|SI|Online|Internet|Web|C\.?F\.?R\.?"
    r"|U\.?S\.?C\.?|Extended\s+Data))\s*\Z"
)
"""Words before a reference that say whose table it is. The last of them in a sentence decides."""

_CITATION = re.compile(r"@(?!(?:tbl|fig|sec|eq)[-:])|\\\w*[Cc]ite")
_OWN_PARTS = "Sec|Chap|Fig|Tab|Introduction|Methods|Results|Discussion"
_ANOTHER_WORK_AFTER = re.compile(
    r"\s*(?:there\b|therein\b|of\s+(?!this\b|Sec|Chap|App)|\([^()]*\b\d{4}[a-z]?\)"
    rf"|(?:in|from)\s+(?:the\s+|that\s+|their\s+|our\s+)?(?:{NON_TEXT}|(?!{_OWN_PARTS})[A-ZÀ-Þ]"
    r"|(?:[\w-]+\s+){0,2}(?<!this\s)"
    r"(?:paper|study|report|article|book|text|manuscript|original|supplement|appendix)))"
)
_LINK_TO_ANOTHER_FILE = re.compile(r"\]\((?!#)")
_LABELS_FROM_ELSEWHERE = re.compile(r"\\externaldocument|\\label\{[^{}]*[#\\]")
_LATEX_IN_LISTINGS = re.compile(r"\b(?:escapechar|escapeinside|mathescape|commandchars|texcl)\b")
_EQUATION_TAG = re.compile(r"\\tag\*?\{\(?([^(){}]*)")
_ATTRIBUTE_LABEL = re.compile(r"(?<!\\)\{(?:[^{}\n]*\s)?#(?P<key>[\w:.-]+)")
_CHUNK_LABEL = re.compile(r"""(?:\|\s*label:\s*["']?|```\{\w+[ ,]+(?:label\W+)?)([\w:.-]+)""")
_OTHER_LABEL = re.compile(r"""(?:\\label\{|\(\\#|\bid=["'])([\w:.-]+)""")
_PACKAGE_LABELS = ("LastPage", "TotPages", "lastpage")


def broken_references(manuscript: Manuscript) -> Iterator[Finding]:
    """A finding for each typed "Table 7", ``\\ref`` and ``@tbl-name`` that leads nowhere."""
    if not manuscript.is_whole:
        return
    numbering = _numbering(manuscript)
    for parsed in manuscript.files:
        for offset, kind, number in _typed_references(parsed):
            if kind not in numbering:
                numbering[kind] = _named_part_numbers(kind, manuscript)
            if numbering[kind].lacks(number if kind == "appendix" else _in_arabic(number)):
                name = f"{kind.title()} {number}"
                message = (
                    f"There is no {name} in this manuscript. If it is in another work, say so, "
                    f'as in "{name} of Smith (2020)", or exempt it.'
                )
                yield Finding(parsed.place(offset), "reference", message)
    yield from _undefined_labels(manuscript)
    yield from _repeated_labels(manuscript)


@dataclass(frozen=True)
class _NumbersInUse:
    """The numbers of a manuscript's tables, figures, sections or equations.

    Attributes
    ----------
    typed
        Those that the author typed in captions, headings or tags.
    n_automatic
        How many get their number when the paper is set. Sections have one count for each depth.
    automatic
        Those numbers themselves, where they are known.
    is_complete
        Whether there is no number but the typed ones, in any style.
    """

    typed: set[str]
    n_automatic: list[int]
    automatic: set[str] | None = None
    is_complete: bool = False

    def lacks(self, number: str) -> bool:
        """Whether ``number`` is sure not to exist.

        Only a number in a style that the manuscript uses can be judged. "Table S1" in a paper,
        and "Table 1" in its supplement, are in the other document.
        """
        if number in self.typed:
            return False
        if self.is_complete:
            return True
        parts = number.split(".")
        if all(map(str.isdecimal, parts)) and self.automatic is not None:
            return number not in self.automatic
        if all(map(str.isdecimal, parts)) and len(parts) <= len(self.n_automatic):
            return any(int(part) > n for part, n in zip(parts, self.n_automatic, strict=False))
        return _style(number) in map(_style, self.typed)


def _style(number: str) -> str:
    return re.sub(r"\d+", "0", number)


def _in_arabic(number: str) -> str:
    if not re.fullmatch(_ROMAN, number):
        return number
    digits = [_ROMAN_DIGITS[letter] for letter in number]
    return str(sum(-d if d < max(digits[at:]) else d for at, d in enumerate(digits)))


def _numbering(manuscript: Manuscript) -> dict[str, _NumbersInUse]:
    counts = sum((parsed.counts for parsed in manuscript.files), Counter[str]())
    counts["figure"] += sum(len(parsed.images) for parsed in manuscript.files)
    labels = [label for file in manuscript.files for label in _CAPTION_LABEL.finditer(file.prose)]
    tags = set(_EQUATION_TAG.findall(manuscript.markup))
    numbering = {
        "section": _section_numbers(manuscript, counts),
        "equation": _NumbersInUse(tags, [counts["equation"]]),
    }
    for kind in ("table", "figure"):
        typed = [_in_arabic(label["number"]) for label in labels if _kind(label) == kind]
        n_numbered = counts[f"{kind} caption"] or (0 if typed else counts[kind])
        is_automatic = not typed or n_numbered > len(typed)
        numbering[kind] = _NumbersInUse(set(typed), [n_numbered] if is_automatic else [])
    return numbering


def _section_numbers(manuscript: Manuscript, counts: Counter[str]) -> _NumbersInUse:
    if typed := {number for parsed in manuscript.files for number in parsed.heading_numbers}:
        return _NumbersInUse(typed, [])
    by_depth = [counts[name] for name in sorted(counts) if name.startswith("heading")] or [0]
    if by_depth[0] == 1 and len(by_depth) > 1 and not manuscript.files[0].latex:
        # The one top heading may be the paper's title.
        by_depth = list(map(max, by_depth, [*by_depth[1:], 0], strict=True))
    return _NumbersInUse(set(), by_depth, subsection_numbers(manuscript))


def _named_part_numbers(kind: str, manuscript: Manuscript) -> _NumbersInUse:
    """Those of the appendices, or of the theorems or another kind of statement."""
    if kind == "appendix":
        return _NumbersInUse(appendix_names(manuscript), [], is_complete=True)
    labels = (label for file in manuscript.files for label in _statement_labels(file))
    typed = {_in_arabic(label["number"]) for label in labels if _kind(label) == kind}
    highest = highest_statement(kind, manuscript)
    return _NumbersInUse(typed, [highest], is_complete=not highest)


def _statement_labels(parsed: ParsedFile) -> Iterator[re.Match[str]]:
    """A label such as "Theorem 4." begins a paragraph or item, or is set off by markup."""
    text = parsed.source.text
    for label in _STATEMENT_LABEL.finditer(parsed.prose):
        at = parsed.span(*label.span("kind"))[0]
        if not re.search(r"[\w,][ \t]*\n[ \t]*\Z", text[max(at - 20, 0) : at]):
            yield label


def _kind(found: re.Match[str]) -> str:
    return _KINDS[found["kind"][:2].lower()]


def _typed_references(parsed: ParsedFile) -> Iterator[tuple[int, str, str]]:
    """The prose offset, kind and number of each typed reference to a part of this work."""
    text = outside_bindings(parsed)
    for word in _KIND.finditer(text):
        at = word.start()
        reference = CROSS_REFERENCE.match(text, at) or _ROMAN_REFERENCE.match(text, at)
        numbers = _NUMBER
        if _kind(word) == "appendix":
            reference, numbers = _APPENDIX_REFERENCE.match(text, at) or reference, _APPENDIX_NAME
        if reference and not _is_in_another_work(parsed, *reference.span()):
            for number in numbers.finditer(text[word.end() : reference.end()]):
                yield at, _kind(word), number["number"]


def _is_in_another_work(parsed: ParsedFile, start: int, end: int) -> bool:
    """Whether the words around the reference from ``start`` to ``end`` name another document."""
    source = parsed.source.text
    if _ANOTHER_WORK_AFTER.match(parsed.prose, end):
        return True
    if _LINK_TO_ANOTHER_FILE.match(source, parsed.span(start, end)[1]):
        return True
    first, last = parsed.sentence_span(start)
    owners = [
        owner
        for owner in _OWNER.finditer(parsed.prose, first, start)
        if owner[0] != NON_TEXT or _CITATION.match(source, parsed.span(*owner.span())[0])
    ]
    if owners:
        return not owners[-1]["this_work"]
    # A table row that quotes another work's number may say where it is to be found.
    cited = (binding.shown[0] for binding in parsed.bindings if binding.kind == "cited")
    return "|" in parsed.prose[first:last] and any(first <= at < last for at in cited)


def _undefined_labels(manuscript: Manuscript) -> Iterator[Finding]:
    """The paper shows question marks for these."""
    references = [
        (parsed, *found) for parsed in manuscript.files for found in parsed.label_references
    ]
    if not references:
        return
    # A chunk has a label of its own, and may print others, as in the caption of a table.
    source = "\n".join([manuscript.markup, *(c for file in manuscript.files for c in file.chunks)])
    if _LATEX_IN_LISTINGS.search(source):  # A line of code may then have a label.
        source = "\n".join(parsed.without_comments for parsed in manuscript.files)
    if _LABELS_FROM_ELSEWHERE.search(source):
        return
    marked = {key for parsed in manuscript.files for _, key in _markdown_labels(parsed)}
    chunks = set(_CHUNK_LABEL.findall(source))
    in_latex = _possible_latex_labels(source) | marked
    in_markdown = marked | chunks | set(_OTHER_LABEL.findall(source))
    for parsed, offset, key in references:
        if parsed.source.text.startswith("\\@ref", offset):  # bookdown's tab:a is chunk a's table
            is_defined = key in in_markdown or key.partition(":")[2] in chunks
        elif parsed.source.text.startswith("@", offset):  # @fig-a-1 is a panel of chunk fig-a
            is_defined = key in in_markdown or re.sub(r"-\d+$", "", key) in chunks
        else:
            is_defined = key in in_latex or bool(set(key) & set("#\\,"))
        if not is_defined:
            message = f"Nothing has the label {key}, so the paper shows a question mark here."
            message = f"{message} {did_you_mean(key, sorted(in_markdown))}".strip()
            yield Finding(parsed.source.place(offset), "reference", message)


def _possible_latex_labels(source: str) -> set[str]:
    """A macro may define a label, so any mention of a key counts that is not a reference."""
    source = re.sub(r"\\\w*ref\*?\s*\{[^{}]*\}", "", source)
    mentions = re.findall(r"[{=]([^{}]*?)(?=[},\]])", source)
    mentions += re.findall(r"label\s*[={]+([^{},\]]*)", source)
    return {*map(str.strip, mentions), *_PACKAGE_LABELS}


def _markdown_labels(parsed: ParsedFile) -> Iterator[tuple[int, str]]:
    """The source offset and key of each ``{#label}`` outside comments and code."""
    for found in () if parsed.latex else _ATTRIBUTE_LABEL.finditer(parsed.markup()):
        yield found.start(), found["key"]


def _repeated_labels(manuscript: Manuscript) -> Iterator[Finding]:
    """A reference to one of these could mean either part."""
    places: dict[str, Place] = {}
    for parsed in manuscript.files:
        for offset, key in _markdown_labels(parsed):
            place = parsed.source.place(offset)
            if LABEL_KEY.fullmatch(key) and places.setdefault(key, place) != place:
                message = f"The label {key} is used already, at {places[key]}. Rename one."
                yield Finding(place, "reference", message)
