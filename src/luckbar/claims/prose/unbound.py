"""Finds the numbers that need a binding. Labels, names, idioms and indices need none."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from itertools import pairwise

from luckbar.claims.numerals import Numeral, find_numerals
from luckbar.claims.readers.parsed import NON_TEXT, ParsedFile, blanked

_CHARACTERS_READ = 60
_SMALL = r"(?!0\.\d\d)[A-Z]?\.?\d\d?(?:\.\d\d?){0,2}[a-z]?(?![\d%]|[.,]\d|\s*(?:%|per\s?cent))"
_LABEL = rf"(?:\({_SMALL}\)|{_SMALL})"
_RANGE = rf"{_LABEL}(?:(?:\s*[–‒-]\s*|\s+to\s+){_LABEL})?"
_LABELS = (
    "Table|Tab|Figure|Fig|Section|Sec|Subsection|Chapter|Appendix|Equation|Eq|Eqn|Experiment|Study"
    "|Theorem|Lemma|Proposition|Corollary|Definition|Assumption|Remark|Example|Algorithm|Listing"
    "|Step|Stage|Phase|Part|Panel|Model|Hypothesis|Footnote|Column|Row|Case|Rule|Type|Version"
)
_ABBREVIATIONS = "Tab|[Ff]ig|Sec|[Ee]qn?|[Cc]h|[Cc]hap|[Vv]ol|Thm|Prop|Lem|Cor|Def|Alg|App"
CROSS_REFERENCE = re.compile(
    r"(?=[A-Z§acdefpv])(?:"  # the first letter of any of them, which is quick to test
    rf"(?:\b(?:{_LABELS}|Appendice|Studie)s\.?|§§)\s*{_RANGE}"
    rf"(?:(?:\s*,\s*{_RANGE})*(?:,?\s+(?:and|or)\s+{_RANGE}|(?=\s*[).;\]])))?"
    rf"|(?:\b(?:{_LABELS})\s|\b(?:{_ABBREVIATIONS})\.|§)\s*{_LABEL}"
    r"|\bpp?\.\s*\d+(?:[–‒-]\d+)?(?![\d%]|\.\d)|\b(?:arXiv|doi|DOI|ISBN):?\s*\d[\w./-]+)"
)
_NAME = re.compile(
    r"\b(?!x\d|USD|EUR|GBP)[A-Za-z][A-Za-z_]*\d\w*(?![.,]\d|%)\b"
    r"|\b[A-Z][a-z]*[A-Z][A-Za-z]*(?:-\d+[A-Za-z]?\b(?![.,]\d|%)|\(\d(?:,\s?\d){0,2}\))|\b[123]D\b"
)
_IDIOM = re.compile(
    r"\b(?:(?:one|two)[-\s]+(?:sided|tailed|sample|way)|add-one|one-to-one|one-hot|non-?zero"
    r"|zero-(?:mean|based|shot)|mean-zero|leave-one-out|one\s+another|one['’]s"
    r"|(?:no|the|this|that|each|which|every|any)\s+one(?!\s+(?:hundred|thousand|million))"
    r"|one\s+(?:can|may|might|must|could|should|would|by\s+one|at\s+a\s+time)"
    r"|(?:first|second|other|each|either|upper|lower)\s+half|half-(?:life|normal|width)"
    r"|half\s?way|third[-\s]party|(?:third|fourth)\s+(?:and\s+fourth\s+)?moments?)\b"
    r"|(?:^|(?<=[.!?:;]\s))\s{0,9}(?:third|fourth|fifth),",
    re.IGNORECASE | re.MULTILINE,
)
_YEAR = re.compile(r"(?:1[6-9]|20)\d\d")
_AUTHOR = re.compile(
    r"(?:(?P<name>[A-ZÀ-Þ][^\W\d_]+)(?:['’]s)?|(?P<many>et\s+al\.?))(?:,?\s*\(|,\s+|\s+)"
    r"(?:\d{4}[a-z]?,\s*)*\Z"
)
_SYMBOL = r"[^\W\d_]|[√)∣|]"
_INDEX = re.compile(r"_(?:\d(?!\.?\d)|\{(?:[^\d{}]|\{[^\d{}]*\}|\d(?!\.?\d))*\})")
_POWER = re.compile(
    r"(?:(?<=[^\d\s])|(?<=_\d))\^(?:−?\d(?!\.?\d)|\{(?:[^\d{}]|\d(?!\.?\d))*\})|(?<=[^\W\d])[²³]"
)
_JOINED_ONE = re.compile(
    rf"(?<![\d.])1(?=\s*[−+/]\s*(?:{_SYMBOL}|\())|(?:{_SYMBOL}|\}})\s*[−+]\s*1(?![\d%]|\.\d)"
)
_ITEM_MARK = re.compile(r"(?<!\S)\((\d)\)(?=\s+[^\W\d])")
_ALWAYS_QUANTITIES = ("half", "twice", "thrice", "halved", "doubled", "tripled", "quadrupled")
_FACTOR = re.compile(r"(?:halve|double|triple|quadruple)s?\s+(?:the|its|their)\b|doubles")
_BEFORE_A_NOUN = re.compile(r"\b(?:as|of|in|into|two|both|the|these|are|type)\s+\Z", re.IGNORECASE)


def outside_bindings(parsed: ParsedFile) -> str:
    """The prose with all that is bound, cited or exempt blanked out, at the same offsets.

    The words of a statement stay, because its expression does not vouch for their numbers.
    """
    blanks = [binding.shown for use in parsed.macro_uses for binding in use.bindings]
    for binding in parsed.bindings:
        if binding.form != "block":
            blanks += [binding.shown] if binding.kind != "holds" else []
        else:
            first, last = (bisect_left(parsed.formulas, (at, 0)) for at in binding.shown)
            blanks += parsed.formulas[first:last]
    return blanked(parsed.prose, blanks)


def _without_non_claims(parsed: ParsedFile, text: str) -> str:
    blanks = [found.span() for rule in (_INDEX, _POWER) for found in rule.finditer(text)]
    for start, end in parsed.formulas:
        blanks += [found.span() for found in _JOINED_ONE.finditer(text, start, end)]
    blanks += [found.span() for rule in (CROSS_REFERENCE, _IDIOM) for found in rule.finditer(text)]
    blanks += _enumerations(text)
    names = _NAME.finditer(blanked(text, parsed.formulas))
    return blanked(text, blanks + [name.span() for name in names])


def unbound_numerals(parsed: ParsedFile, references: Mapping[str, str]) -> Iterator[Numeral]:
    """The numbers that need a binding. Those in the words of a ``holds`` are among them."""
    text = _without_non_claims(parsed, outside_bindings(parsed))
    for numeral in find_numerals(text):
        if _states_a_quantity(numeral, text) and not _is_citation_year(numeral, text, references):
            yield numeral


def _enumerations(text: str) -> Iterator[tuple[int, int]]:
    """The marks of a list that counts "(1) this, (2) that"."""
    expected = 1
    for mark, following in pairwise(_ITEM_MARK.finditer(text)):
        is_run = int(mark[1]) in (1, expected) and int(following[1]) == int(mark[1]) + 1
        expected = int(following[1]) if is_run else 1
        if is_run:
            yield from (mark.span(), following.span())


def _states_a_quantity(numeral: Numeral, text: str) -> bool:
    found = numeral.found
    if numeral.counts_orders:  # In "two orders of magnitude", only the "two" needs a binding.
        before = text[max(found.start() - _CHARACTERS_READ, 0) : found.start()].rstrip()
        is_counted = before.endswith(NON_TEXT) or any(
            n.found.end() == len(before) for n in find_numerals(before)
        )
        return numeral.value == 1 or not is_counted
    if found["lone"]:
        return found["lone"].lower() in _ALWAYS_QUANTITIES or _states_a_factor(found)
    if found["rank"]:
        return numeral.value > 2
    if found[0].lower().split() == ["a", "quarter"]:
        return text[found.end() : found.end() + _CHARACTERS_READ].split()[:1] == ["of"]
    return True


def _states_a_factor(found: re.Match[str]) -> bool:
    """True of "it halves the error", and false of "both halves" and "double descent"."""
    text, start = found.string, found.start()
    is_noun = _BEFORE_A_NOUN.search(text, max(start - _CHARACTERS_READ, 0), start)
    return bool(_FACTOR.match(text, start)) and not is_noun


def _is_citation_year(numeral: Numeral, text: str, references: Mapping[str, str]) -> bool:
    start, end = numeral.found.span()
    if not _YEAR.fullmatch(numeral.found[0]):
        return False
    author = _AUTHOR.search(text, max(start - _CHARACTERS_READ, 0), start)
    if not author or not (author["many"] or re.match(r"[a-z]?\s*[),;]", text[end : end + 4])):
        return False
    if author["many"]:
        return True
    if not references:
        return "(" in text[max(start - _CHARACTERS_READ, 0) : start].rpartition(")")[2]
    name = _letters(author["name"])
    return any(
        numeral.found[0] in entry and name in _letters(entry) for entry in references.values()
    )


def _letters(text: str) -> str:
    """``text`` without accents, whether they are typed or are LaTeX's."""
    return re.sub(r"[^A-Za-z]", "", unicodedata.normalize("NFD", text))
