"""The values of expressions: collections, uncertain numbers and truth values."""

import math
import re
from bisect import bisect
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from luckbar.support.documents import Keys, spell
from luckbar.support.text import did_you_mean

N_STANDARD_ERRORS = 2.0
"""The number of standard errors by which the sides of a comparison must differ."""

_ERROR_SUFFIXES = ("_mc_error", "_mcse")
_KEYS_LISTED = 6
_MOST_KEYS_COMPARED = 200
_NEIGHBOURS_COMPARED = 5
_DIGITS_OF_A_LABEL = 3
_QUOTED_NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d\d?)?")


class ClaimError(ValueError):
    """Why a claim has no value, or cannot be read."""


@dataclass(frozen=True)
class MissingValue:
    """A stored NaN, infinity or null. It is an error only once it is used."""

    keys: Keys
    what: str


@dataclass(frozen=True)
class UncertainNumber:
    """A number with its standard error, kept as one component for each independent estimate.

    Notes
    -----
    Errors propagate by the delta method. If ``y = f(x_1, ..., x_k)``, the component of ``y`` for
    the stored estimate ``j`` is ``sum_i (df/dx_i) u_ij``, where ``u_ij`` is that component of
    ``x_i``. The standard error is the root of the sum of the squared components. An estimate that
    appears twice is thus perfectly correlated with itself, and ``x - x`` has no error.
    """

    value: float
    parts: Mapping[object, float] = field(default_factory=dict)

    @property
    def error(self) -> float:
        """The standard error."""
        return math.hypot(*self.parts.values())


@dataclass(frozen=True)
class TruthValue:
    """A truth value, and why simulation error could reverse it, if it could."""

    value: bool
    uncertainty: str = ""


@dataclass(frozen=True)
class UncertainName:
    """The name of the winner of a comparison that simulation error could give to another."""

    value: Any
    uncertainty: str


@dataclass(frozen=True)
class ValueGroup:
    """A list or mapping; ``keys`` lead to it when it is stored and not computed."""

    raw: dict[str, Any] | list[Any]
    keys: Keys = ()
    why_empty: str = field(default="", compare=False)
    _groups: dict[Any, ValueGroup] = field(default_factory=dict, compare=False)
    _indices: dict[str, dict[Any, dict[Any, None]]] = field(default_factory=dict, compare=False)

    @cached_property
    def names(self) -> list[Any]:
        """Its keys or indices."""
        return list(self.raw if isinstance(self.raw, dict) else range(len(self.raw)))

    @cached_property
    def _numbered(self) -> dict[float, str]:
        numbers = ((_as_float(key), key) for key in self.raw if isinstance(self.raw, dict))
        return {number: key for number, key in numbers if number is not None}

    @property
    def has_numbers_as_keys(self) -> bool:
        """Whether a number in brackets names a key, and not a position."""
        return bool(self._numbered)

    def matching(self, name: str, value: Any) -> Collection[Any]:
        """The names of the records whose field ``name`` is ``value``."""
        if name not in self._indices:
            index: dict[Any, dict[Any, None]] = {}
            for own, item in zip(self.names, self.child(name).items(), strict=True):
                index.setdefault(unwrapped(item), {})[own] = None
            self._indices[name] = index
        return self._indices[name].get(value, [])

    def items(self) -> list[Any]:
        """Its values, in order."""
        return [resolved(self.at(name)) for name in self.names]

    def like(self, items: Iterable[Any]) -> ValueGroup:
        """Other items under the same names."""
        if isinstance(self.raw, dict):
            return ValueGroup(dict(zip(self.raw, items, strict=True)))
        return ValueGroup(list(items))

    def at(self, name: Any) -> Any:
        """The item under exactly ``name``, with the error that its neighbours give it."""
        raw, keys = self.raw[name], (*self.keys, name)
        if isinstance(raw, dict | list):
            return self._groups.get(name) or self._groups.setdefault(name, ValueGroup(raw, keys))
        if raw is None or (isinstance(raw, float) and not math.isfinite(raw)):
            what = "empty" if raw is None else "NaN" if math.isnan(raw) else "infinite"
            return MissingValue(keys, what)
        if isinstance(self.raw, dict) and is_number(raw):
            error = _stored_error(self.raw, name)
            return UncertainNumber(raw, {keys: error}) if error else raw
        return raw

    def name_of(self, name: str | float) -> Any:
        """The key or index that ``name`` means. A number is a position unless keys are numbers."""
        if isinstance(name, str):
            return name if isinstance(self.raw, dict) and name in self.raw else None
        if self._numbered:
            return self._numbered.get(name)
        if not isinstance(name, int) or not -len(self.raw) <= name < len(self.raw):
            return None
        return self.names[name]

    def find(self, name: str | float) -> Any:
        """The item that ``name`` means, or that field of every item; None if there is neither."""
        if (own := self.name_of(name)) is not None:
            return self.at(own)
        if not isinstance(name, str) or not self.raw:
            return None
        fields = []
        for member in map(self.at, self.names):
            if not isinstance(member, ValueGroup) or (found := member.find(name)) is None:
                return None
            fields.append(found)
        return self.like(fields)

    def child(self, name: str | float) -> Any:
        """As `find`, but an error that offers the nearest keys where there is no such item."""
        if (found := self.find(name)) is not None:
            return found
        if self.why_empty:
            raise ClaimError(self.why_empty)
        unknown = f"Unknown key {spell((*self.keys, name))}."  # type: ignore[arg-type]
        if not isinstance(name, str) and isinstance(self.raw, list):
            raise ClaimError(f"{unknown} The list has {len(self.raw)} items, counted from 0.")
        raise ClaimError(f"{unknown} {nearest_keys(str(name), self.known())}")

    def known(self) -> list[str]:
        """The names that may follow this group's own."""
        first = self.at(self.names[0]) if self.raw else None
        own = list(self.raw) if isinstance(self.raw, dict) else []
        is_record = isinstance(first, ValueGroup) and isinstance(first.raw, dict)
        return own + list(first.raw) if is_record and "value" not in first.raw else own  # type: ignore[union-attr]


def nearest_keys(name: str, known: list[str]) -> str:
    """A sentence with the known names nearest to ``name``, or else the first few."""
    more = ", ..." if len(known) > _KEYS_LISTED else "."
    listed = f"The keys there are {', '.join(known[:_KEYS_LISTED])}{more}" if known else ""
    if len(known) > _MOST_KEYS_COMPARED:  # A slip leaves the beginning or the end of a name whole.
        by_ending = _neighbours(name[::-1], [key[::-1] for key in known])
        known = list({*_neighbours(name, known), *(key[::-1] for key in by_ending)})
    return did_you_mean(name, known) or listed


def _neighbours(name: str, known: list[str]) -> list[str]:
    """The names on either side of ``name`` in alphabetical order."""
    at = bisect(known := sorted(known), name)
    return known[max(at - _NEIGHBOURS_COMPARED, 0) : at + _NEIGHBOURS_COMPARED]


def is_number(value: Any) -> bool:
    """Whether ``value`` is a plain number; a boolean is not."""
    return isinstance(value, int | float) and not isinstance(value, bool)


def is_label_number(value: Any) -> bool:
    """Whether ``value`` is round enough to be a level that was chosen, and not a result."""
    if isinstance(value, float):
        return math.isfinite(value) and value == float(f"{value:.{_DIGITS_OF_A_LABEL}g}")
    return is_number(value)


def is_quoted_number(value: Any) -> bool:
    """Whether ``value`` is a number that was stored as text."""
    return isinstance(value, str) and bool(_QUOTED_NUMBER.fullmatch(value))


def resolved(value: Any) -> Any:
    """``value``, or what it means if it is a record with a ``value``."""
    if isinstance(value, ValueGroup) and isinstance(value.raw, dict) and "value" in value.raw:
        return resolved(value.at("value"))
    return value


def required(value: Any) -> Any:
    """The resolved ``value``, which must not be missing."""
    value = resolved(value)
    if isinstance(value, MissingValue):
        raise ClaimError(f"The result {spell(value.keys)} is {value.what}. Mend what computes it.")
    return value


def as_number(value: Any) -> UncertainNumber:
    """``value`` as a number with an error, which may be none."""
    value = required(value)
    if isinstance(value, UncertainNumber):
        return value
    if isinstance(value, UncertainName):
        raise ClaimError(f"Simulation error could change the extreme: {value.uncertainty}.")
    if is_quoted_number(value):
        return UncertainNumber(float(value))
    if not is_number(value):
        raise ClaimError(f"A number is needed, and this is {describe(value)}.")
    return UncertainNumber(value)


def as_truth(value: Any) -> TruthValue:
    """``value`` as a truth value."""
    value = required(value)
    if isinstance(value, TruthValue | bool):
        return value if isinstance(value, TruthValue) else TruthValue(value)
    mend = " Wrap it in all() or any()." if isinstance(value, ValueGroup) else ""
    raise ClaimError(f"True or false is needed, and this is {describe(value)}.{mend}")


def unwrapped(value: Any) -> Any:
    """``value`` as JSON data, without its uncertainty."""
    value = resolved(value)
    if isinstance(value, ValueGroup):
        return value.like(map(unwrapped, value.items())).raw
    if isinstance(value, MissingValue):
        return None
    return value.value if isinstance(value, UncertainNumber | TruthValue | UncertainName) else value


def describe(value: Any) -> str:
    """``value`` in a few words for a message."""
    value = resolved(value)
    if isinstance(value, ValueGroup):
        if isinstance(value.raw, dict):
            return f"a mapping of {', '.join(value.names[:_KEYS_LISTED])}"
        shown = ", ".join(map(describe, value.items()[:_KEYS_LISTED]))
        return f"[{shown}{', ...' if len(value.raw) > _KEYS_LISTED else ''}]"
    if isinstance(value, UncertainNumber) and value.error:
        return f"{value.value:.10g} ± {value.error:.2g}"
    value = unwrapped(value)
    if isinstance(value, bool) or value is None:
        return {True: "true", False: "false", None: "missing"}[value]
    return f"{value:.12g}" if isinstance(value, float) else repr(value)


def combined(value: float, *terms: tuple[float, UncertainNumber]) -> UncertainNumber:
    """``value`` with the errors of the terms, each given with its slope."""
    parts: dict[object, float] = {}
    for slope, term in terms:
        for source, shift in term.parts.items() if slope else ():
            parts[source] = parts.get(source, 0.0) + slope * shift
    return UncertainNumber(value, parts)


def itemwise(function: Callable[..., Any], *arguments: Any) -> Any:
    """``function`` of the arguments, or of their items where they are collections."""
    arguments = tuple(map(required, arguments))
    groups = [argument for argument in arguments if isinstance(argument, ValueGroup)]
    if not groups:
        return function(*arguments)
    first = groups[0]
    columns = [
        _aligned(a, first) if isinstance(a, ValueGroup) else [a] * len(first.raw) for a in arguments
    ]
    return first.like(itemwise(function, *row) for row in zip(*columns, strict=True))


def _aligned(group: ValueGroup, model: ValueGroup) -> list[Any]:
    if len(group.raw) != len(model.raw):
        raise ClaimError(
            f"One collection has {len(model.raw)} items and the other {len(group.raw)}."
        )
    if isinstance(group.raw, dict) and isinstance(model.raw, dict):
        return [group.child(name) for name in model.raw]
    return group.items()


def _stored_error(record: dict[str, Any], name: str) -> float:
    names = [name + suffix for suffix in _ERROR_SUFFIXES]
    if name in ("value", "p_value"):
        names += ["mc_error", "mcse"]
    error = next((record[key] for key in names if key in record), 0.0)
    if not is_number(error) or not math.isfinite(error):
        return math.inf
    n = record.get("n")
    if record[name] in (0, 1) and is_number(n) and n and not record.keys().isdisjoint(names):
        return max(error, 3 / n / N_STANDARD_ERRORS)  # the rule of three
    return abs(error)


def _as_float(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None
