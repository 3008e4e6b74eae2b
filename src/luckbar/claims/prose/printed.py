"""Printed numbers compared with values, at the precision printed."""

import math
import re
from dataclasses import dataclass, replace
from decimal import Context, Decimal

from luckbar.claims.expressions.values import ClaimError
from luckbar.claims.numerals import Numeral, find_numerals
from luckbar.claims.prose.wording import NEGATION, qualifier

PERCENT = re.compile(r"\s*(?:%|per\s?cent|pp\b|pct\b)")
"""A percent sign or word, after a number."""

_IN_PERCENT = re.compile(r"(?:^|[._'])(?:pct|percent|percentage)(?:[._']|$)")
_TIMES_100 = re.compile(r"(?<![\w.])100\s*\*(?!\*)|(?<!\*)\*\s*100(?![\w.])")
_BASIS_POINTS = re.compile(r"\s*(?:bps?\b|basis\s+point)")
_STRAY_SIGN = re.compile(r"(?:[-‐‑−–‒—+]|\b(?:minus|negative))\W*\Z", re.IGNORECASE)
_RANGE_DASH = re.compile(r"%?\s*[-–‒]\s*|\D*[^-−–‒—\s]\s*|\s*")
_RATIO = re.compile(r"\s*(?:/|in|of|out\s+of)\s*")
_TIE = Decimal("1e-9")
_ABOUT_TOLERANCE = 0.1
_EXACT = Context(prec=2500)
_HALF = Decimal("0.5")


@dataclass(frozen=True)
class PrintedNumber:
    """A numeral, the power of ten by which it shows its value, and the words that qualify it.

    ``relation`` is empty for a plain number, and otherwise ``about``, ``<``, ``<=``, ``>``, ``>=``.
    """

    numeral: Numeral
    shift: int = 0
    relation: str = ""

    @property
    def value(self) -> float:
        """What the printed number says, in the units of the results."""
        return float(self.numeral.value.scaleb(-self.shift))

    @property
    def unit(self) -> Decimal | None:
        """The place value of the last digit that counts, as printed; None when it is exact."""
        value, unit = self.numeral.value, self.numeral.unit
        if self.relation != "about" or value != int(value) or not value:
            return unit
        if unit is not None and "." in (self.numeral.found["digits"] or ""):
            return unit
        return Decimal(1).scaleb(int(value.normalize().as_tuple().exponent))

    def shown(self, value: float) -> Decimal:
        """``value`` in the units printed."""
        return Decimal(repr(value)).scaleb(self.shift, _EXACT)

    def _excess(self, value: float) -> Decimal:
        """How far this is from ``value`` beyond half a last digit, in last digits."""
        gap = _EXACT.subtract(self.shown(value), self.numeral.value).copy_abs()
        return _EXACT.subtract(gap.scaleb(-(self.unit or Decimal(1)).adjusted(), _EXACT), _HALF)

    def matches(self, value: float) -> bool:
        """Whether this is ``value``, rounded. No value rounds to a negative zero."""
        if self.numeral.value.is_signed() and not self.numeral.value:
            return False
        if self.unit is None:
            tolerance = _ABOUT_TOLERANCE if self.relation == "about" else 1e-9
            return math.isclose(value, self.value, rel_tol=tolerance)
        return self._excess(value) <= _TIE

    def rounds_to_zero(self, value: float) -> bool:
        """Whether ``value`` is lost at this precision. A power of ten would move with it."""
        unit = 0 if self.numeral.exponent_group else self.unit or 0
        return abs(self.shown(value)) * 2 < unit or not value

    def needs_seal(self, value: float) -> bool:
        """Whether other digits would pass for ``value`` too."""
        return bool(self.relation) or (self.unit is not None and abs(self._excess(value)) <= _TIE)


def names_a_percentage(expression: str) -> bool:
    """Whether a key says that its value is in percent already."""
    return bool(_IN_PERCENT.search(expression))


def is_in_percent(expression: str, is_key: bool) -> bool:
    """Whether an expression gives a percentage, and not a fraction."""
    return bool(_TIMES_100.search(expression)) or (is_key and names_a_percentage(expression))


def number_at(text: str, numeral: Numeral, start: int = 0, end: int | None = None) -> PrintedNumber:
    """``numeral`` with the unit and qualifier that it has within ``text[start:end]``."""
    before = text[max(start, numeral.found.start() - 30) : numeral.found.start()]
    after = text[numeral.found.end() : end if end is not None else numeral.found.end() + 30]
    shift = 2 if PERCENT.match(after) else 4 if _BASIS_POINTS.match(after) else 0
    relation = qualifier(before, after if end is not None else "")[0]
    if numeral.is_factor and numeral.value < 1:  # "More than halved" is less than a half.
        relation = relation.translate(str.maketrans("<>", "><"))
    return PrintedNumber(numeral, shift, relation)


def read_number(text: str) -> PrintedNumber:
    """The one number that ``text`` prints."""
    numerals = _numerals(text)
    if len(numerals) == 2 and numerals[1].value:
        top, bottom = numerals
        if _RATIO.fullmatch(text, top.found.end(), bottom.found.start()):
            ratio = Numeral(top.found, top.value / bottom.value, None)
            return replace(number_at(text, top), numeral=ratio)
    if len(numerals) != 1:
        found = f"{len(numerals)} numbers" if numerals else "no number"
        raise ClaimError(f"{text.strip()!r} is bound to one number, and prints {found}.")
    printed = number_at(text, numerals[0], 0, len(text))
    before = text[: numerals[0].found.start()]
    if _STRAY_SIGN.search(before) or NEGATION.search(before[: qualifier(before)[1]]):
        raise ClaimError(f"{before.strip()!r} before the number cannot be read. Remove it.")
    return printed


def read_numbers(text: str) -> list[PrintedNumber]:
    """The numbers of a list. A percent sign after the last covers them all, as in ``5-7%``."""
    numerals = _numerals(text)
    ends = [0, *(numeral.found.end() for numeral in numerals)]
    for index, numeral in enumerate(numerals):
        between = text[ends[index] : numeral.found.start()]
        if not _RANGE_DASH.fullmatch(between) or (index == 0 and _STRAY_SIGN.search(between)):
            raise ClaimError(f"{between.strip()!r} before a number cannot be read. Remove it.")
    shifts = [number_at(text, numeral).shift for numeral in numerals]
    shared = shifts[-1] if shifts and not any(shifts[:-1]) else 0
    return [
        PrintedNumber(numeral, shared or shift)
        for numeral, shift in zip(numerals, shifts, strict=True)
    ]


def _numerals(text: str) -> list[Numeral]:
    """The numbers in ``text``. Words such as "no" and "second" count only when alone."""
    numerals = list(find_numerals(text))
    definite = [
        numeral for numeral in numerals if not (numeral.found["lone"] or numeral.found["rank"])
    ]
    return definite or numerals[-1:]
