"""Numbers as people print them, in digits or in words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

SMALL = re.findall(
    r"\w+",
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen",
)
TENS = re.findall(
    r"\w+",
    "twenty thirty forty fifty sixty seventy eighty ninety",
)
ORDINALS = re.findall(
    r"\w+",
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth "
    "thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth",
)
MINUS_SIGNS = "-−–"
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺"

_CARDINALS = {word: n for n, word in enumerate(SMALL)} | {w: 10 * n for n, w in enumerate(TENS, 2)}
_RANKS = {word: n for n, word in enumerate(ORDINALS, 1)} | {"hundredth": 100, "thousandth": 1000}
_PARTS = {"half": 2, "halve": 2, "quarter": 4} | {w: n for w, n in _RANKS.items() if n > 2}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6}
_SCALES |= {"billion": 10**9, "trillion": 10**12}
_FACTORS = {"halve": 0.5, "double": 2, "triple": 3, "quadruple": 4}
_VERBS = {verb + ending: factor for verb, factor in _FACTORS.items() for ending in "ds"}
_LONE_WORDS: dict[str, float] = {"none": 0, "no": 0, "never": 0, "once": 1, "single": 1, "both": 2}
_LONE_WORDS |= {"twice": 2, "half": 0.5, "thrice": 3} | _FACTORS | _VERBS
_GLYPHS = {"½": (1, 2), "⅓": (1, 3), "⅔": (2, 3), "¼": (1, 4), "¾": (3, 4)}
_GLYPHS |= {"⅕": (1, 5), "⅖": (2, 5), "⅗": (3, 5), "⅘": (4, 5), "⅙": (1, 6), "⅚": (5, 6)}
_GLYPHS |= {"⅛": (1, 8), "⅜": (3, 8), "⅝": (5, 8), "⅞": (7, 8), "⅒": (1, 10)}
_SUFFIX_POWERS = {"k": 3, "K": 3, "thousand": 3, "M": 6, "million": 6, "bn": 9, "B": 9}
_SUFFIX_POWERS |= {"billion": 9, "trillion": 12}
_FROM_SUPERSCRIPT = str.maketrans(SUPERSCRIPTS + "−–", "0123456789-+--")

_UNIT = "|".join(SMALL[1:10])
_BELOW_100 = rf"(?:(?:{'|'.join(TENS)})(?:[-\s](?:{_UNIT})\b)?|{'|'.join(reversed(SMALL))})"
_SCALE = rf"(?:{'|'.join(_SCALES)})"
_CARDINAL = rf"(?:{_BELOW_100}|(?:a\s+)?{_SCALE})"
_CARDINAL += (
    rf"(?:\s+{_SCALE}|(?:(?<=hundred)|(?<=thousand)|(?<=llion))\s+(?:and\s+)?{_BELOW_100})*"
)
_ORDERS = r"(?:an\s+order|orders)[-\s]+of[-\s]+magnitude"
_WORDS = (
    rf"(?P<top>an?|{_UNIT})[-\s]+(?P<part>{'|'.join(_PARTS)})s?"
    rf"|(?P<rank>(?:(?:{'|'.join(TENS)})-)?(?:{'|'.join(_RANKS)}))"
    rf"|(?P<cardinal>{_CARDINAL})(?:fold)?|(?P<lone>{'|'.join(_LONE_WORDS)}|{_ORDERS})"
)
_FIRST_WORDS = (*_CARDINALS, *_RANKS, *_SCALES, *_LONE_WORDS, "orders")
_BEGINNINGS = "|".join([r"an?\b", *sorted({word[:3] for word in _FIRST_WORDS})])
"""Rules out most words, before the many forms in `_WORDS` are tried."""

_POWER = (
    rf"\^\{{?\s*(?P<%s>[{MINUS_SIGNS}+]?\s*\d{{1,3}})(?!\.?\d)(?:\s*\}}|\^)?"
    rf"|(?P<%s>[{SUPERSCRIPTS}]{{1,4}})"
)
_NUMBER = re.compile(
    rf"(?=[{MINUS_SIGNS}+\d.])"
    rf"(?P<sign>(?<![\w%)])[{MINUS_SIGNS}+](?:(?<=−)(?<![\w%)\ufffc]\s.)\s)?[$€£]?)?"
    rf"(?:(?P<ten>10)(?:{_POWER % ('power', 'raised')})"
    r"|(?P<digits>(?:[1-9]\d{0,2}(?:[, \u00a0\u2009\u202f]\d{3})+(?!,?\d)|\d+)(?:\.\d+)?"
    r"|(?<![\w.])\.\d+)"
    rf"(?:[eE](?P<e>[{MINUS_SIGNS}+]?\d{{1,3}})(?!\d)"
    rf"|\s*[×x·*]\s*10(?:{_POWER % ('times_power', 'times_raised')})"
    r"|(?P<suffix>[kKMB]|bn|\s+(?:thousand|million|billion|trillion))\b)?)"
    rf"|\b(?=[a-zA-Z])(?i:(?={_BEGINNINGS})(?:{_WORDS}))\b|(?P<glyph>[{''.join(_GLYPHS)}])"
)
_EXPONENT_GROUPS = ("e", "power", "raised", "times_power", "times_raised")


@dataclass(frozen=True)
class Numeral:
    """A number found in text.

    Attributes
    ----------
    found
        The match. Its groups ``sign`` and ``digits`` are the parts so named, ``cardinal`` is a
        word such as "four", ``rank`` one such as "third", and ``lone`` one such as "twice".
    value
        What it says.
    unit
        The place value of its last digit; None for words, which are exact.
    """

    found: re.Match[str]
    value: Decimal
    unit: Decimal | None

    @property
    def exponent_group(self) -> str | None:
        """The name of the group that holds the power of ten, if one is printed."""
        return next((name for name in _EXPONENT_GROUPS if self.found[name]), None)

    @property
    def is_factor(self) -> bool:
        """Whether it is a word such as "doubled" or "halves"."""
        return self.found[0].lower() in _FACTORS | _VERBS

    @property
    def counts_orders(self) -> bool:
        """Whether it is "an order of magnitude", which is one of them, or "orders of magnitude"."""
        return self.found[0].lower().endswith("magnitude")

    @property
    def power(self) -> int:
        """The power of ten by which the digits are multiplied."""
        return _power(self.found)


def find_numerals(text: str, start: int = 0, end: int | None = None) -> Iterator[Numeral]:
    """Every number in ``text[start:end]``."""
    for found in _NUMBER.finditer(text, start, len(text) if end is None else end):
        if found["digits"] or found["ten"]:
            digits = re.sub(r"[^\d.]", "", found["digits"] or "1")
            sign = "-" if found["sign"] and found["sign"][0] != "+" else ""
            value = Decimal(f"{sign}{digits}e{_power(found)}")
            yield Numeral(found, value, Decimal(f"1e{value.as_tuple().exponent}"))
        else:
            yield Numeral(found, _in_words(found), None)


def spelled(n: int) -> str | None:
    """``n`` in words, from zero to ninety-nine."""
    if 0 <= n < len(SMALL):
        return SMALL[n]
    return f"{TENS[n // 10 - 2]}-{SMALL[n % 10]}".removesuffix("-zero") if 0 < n < 100 else None


def _power(found: re.Match[str]) -> int:
    if exponent := next(filter(None, found.group(*_EXPONENT_GROUPS)), None):
        try:
            return int("".join(exponent.translate(_FROM_SUPERSCRIPT).split()))
        except ValueError:  # a raised sign with no digit
            return 0
    return _SUFFIX_POWERS[found["suffix"].strip()] if found["suffix"] else 0


def _in_words(found: re.Match[str]) -> Decimal:
    if found["glyph"]:
        top, bottom = _GLYPHS[found["glyph"]]
        return Decimal(top) / bottom
    if found["part"]:
        return Decimal(_CARDINALS.get(found["top"].lower(), 1)) / _PARTS[found["part"].lower()]
    if found["lone"]:
        lone = found["lone"].lower()
        return Decimal(_LONE_WORDS.get(lone, 2 if lone.startswith("orders") else 1))
    total = group = 0
    for word in re.findall(r"[a-z]+", (found["cardinal"] or found["rank"]).lower()):
        scale = _SCALES.get(word, 1)
        group = max(group, 1) * scale if scale > 1 else group
        group += _CARDINALS.get(word, 0) + _RANKS.get(word, 0)
        if scale > 100:
            total, group = total + group, 0
    return Decimal(total + group)
