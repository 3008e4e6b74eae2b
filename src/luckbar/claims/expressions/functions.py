"""The functions that an expression may call."""

import math
import statistics
from collections.abc import Callable
from functools import partial, reduce
from itertools import pairwise
from typing import Any

from luckbar.claims.expressions import operations
from luckbar.claims.expressions.operations import (
    compare,
    delta_method,
    every,
    keeping_error,
    on_numbers,
    some,
)
from luckbar.claims.expressions.values import (
    N_STANDARD_ERRORS,
    ClaimError,
    TruthValue,
    UncertainName,
    UncertainNumber,
    ValueGroup,
    as_number,
    as_truth,
    describe,
    itemwise,
    required,
    unwrapped,
)

EULER_GAMMA = 0.5772156649015329
CONSTANTS = frozendict({"true": True, "false": False, "pi": math.pi, "euler_gamma": EULER_GAMMA})

_HARMONIC_TERMS = 1000


def _items(*arguments: Any) -> list[Any]:
    """The arguments, with every collection among them flattened."""
    items = []
    for argument in map(required, arguments):
        items += _items(*argument.items()) if isinstance(argument, ValueGroup) else [argument]
    return items


def _some_items(*arguments: Any) -> list[Any]:
    if items := _items(*arguments):
        return items
    raise ClaimError("The collection is empty, so this says nothing.")


def _numbers(*arguments: Any) -> list[UncertainNumber]:
    return [
        _n_true([item]) if _is_truth(item) else as_number(item) for item in _some_items(*arguments)
    ]


def _group(value: Any) -> ValueGroup:
    if isinstance(value, ValueGroup):
        return value
    raise ClaimError(f"A list or mapping is needed, and this is {describe(value)}.")


def _is_truth(value: Any) -> bool:
    return isinstance(value, bool | TruthValue)


def _n_true(flags: list[Any]) -> UncertainNumber:
    """How many are true. Each uncertain one widens the margin by one."""
    truths = [as_truth(flag) for flag in flags]
    uncertainties = tuple(t.uncertainty for t in truths if t.uncertainty)
    parts: dict[object, float] = (
        {uncertainties: (len(uncertainties) + 1e-6) / N_STANDARD_ERRORS} if uncertainties else {}
    )
    return UncertainNumber(sum(t.value for t in truths), parts)


def _count(collection: Any) -> UncertainNumber | int:
    items = _items(_group(collection)) if _holds_flags(collection) else []
    return _n_true(items) if items else len(collection.raw)


def _holds_flags(value: Any) -> bool:
    return all(
        _holds_flags(item) if isinstance(item, ValueGroup) else _is_truth(item)
        for item in _group(value).items()
    )


def _sum(*arguments: Any) -> UncertainNumber:
    return reduce(on_numbers(operations.add), _numbers(*arguments))


def _mean(*arguments: Any) -> UncertainNumber:
    return operations.divide(_sum(*arguments), UncertainNumber(len(_items(*arguments))))


def _median(*arguments: Any) -> UncertainNumber:
    ranked = sorted(_numbers(*arguments), key=lambda number: number.value)
    return _mean(ranked[(len(ranked) - 1) // 2], ranked[len(ranked) // 2])


def _extreme(sign: int, numbers: list[UncertainNumber]) -> tuple[int, str]:
    """The index of the largest (or smallest), and why another might be."""
    best = max(range(len(numbers)), key=lambda index: sign * numbers[index].value)
    uncertainties = (compare("!=", numbers[best], other).uncertainty for other in numbers)
    return best, next(filter(None, uncertainties), "")


def _extreme_value(sign: int, *arguments: Any) -> UncertainNumber:
    """The largest (or smallest). If another could be, the error is widened to cover that one."""
    numbers = _numbers(*arguments)
    index, uncertainty = _extreme(sign, numbers)
    best = numbers[index]
    if not uncertainty:
        return best
    error = max(
        rival.error - abs(rival.value - best.value) / N_STANDARD_ERRORS for rival in numbers
    )
    return UncertainNumber(best.value, {(sign, uncertainty): max(error, math.ulp(best.value))})


def _extreme_name(sign: int, collection: Any) -> Any:
    numbers = [as_number(item) for item in _group(collection).items()] or _numbers(collection)
    index, uncertainty = _extreme(sign, numbers)
    name = collection.names[index]
    return UncertainName(name, uncertainty) if uncertainty else name


def _ordered(relation: str, *arguments: Any) -> TruthValue:
    return every(compare(relation, a, b) for a, b in pairwise(_numbers(*arguments)))


def _indistinguishable(a: Any, b: Any, margin: Any = N_STANDARD_ERRORS) -> bool:
    gap = operations.subtract(as_number(a), as_number(b))
    if not as_number(a).error and not as_number(b).error:
        raise ClaimError("Neither side has a Monte Carlo error. Compare them with == or <.")
    return abs(gap.value) <= as_number(margin).value * gap.error


def _where(rows: Any, /, **wanted: Any) -> Any:
    table = _group(rows)
    if not wanted:
        raise TypeError
    values = {name: unwrapped(value) for name, value in wanted.items()}
    fewest, *others = sorted(map(table.matching, values, values.values(), strict=True), key=len)
    kept = [table.at(name) for name in fewest if all(name in other for other in others)]
    if kept:
        return kept[0] if len(kept) == 1 else ValueGroup(kept)
    unmet = [name for name in values if not table.matching(name, values[name])][:1]
    why = f"No record has {', '.join(f'{name}={values[name]!r}' for name in unmet or values)}."
    if unmet:
        levels = ValueGroup(list(dict.fromkeys(map(unwrapped, table.child(unmet[0]).items()))))
        why += f" They have {describe(levels)}."
    return ValueGroup([], why_empty=why)


def _harmonic(n: float) -> float:
    if n < 0 or n != int(n):
        raise ValueError
    if n <= _HARMONIC_TERMS:
        return math.fsum(1 / k for k in range(1, int(n) + 1))
    return math.log(n) + EULER_GAMMA + 1 / (2 * n) - 1 / (12 * n**2) + 1 / (120 * n**4)


def _round(x: float, digits: float = 0) -> float:
    return round(float(x), int(digits))


def _each(function: Callable[..., UncertainNumber]) -> Callable[..., Any]:
    return partial(itemwise, on_numbers(function))


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": _each(delta_method(abs)),
    "sqrt": _each(delta_method(math.sqrt)),
    "exp": _each(delta_method(math.exp)),
    "log": _each(delta_method(math.log)),
    "log2": _each(delta_method(math.log2)),
    "log10": _each(delta_method(math.log10)),
    "harmonic": _each(delta_method(_harmonic)),
    "normal_cdf": _each(delta_method(lambda x: math.erfc(-x / math.sqrt(2)) / 2)),
    "normal_quantile": _each(delta_method(statistics.NormalDist().inv_cdf)),
    "floor": _each(keeping_error(math.floor)),
    "ceil": _each(keeping_error(math.ceil)),
    "round": _each(keeping_error(_round)),
    "error": _each(lambda x: UncertainNumber(x.error)),
    "observed": partial(itemwise, unwrapped),
    "indistinguishable": partial(itemwise, _indistinguishable),
    "min": partial(_extreme_value, -1),
    "max": partial(_extreme_value, 1),
    "argmin": partial(_extreme_name, -1),
    "argmax": partial(_extreme_name, 1),
    "increasing": partial(_ordered, "<"),
    "decreasing": partial(_ordered, ">"),
    "sum": _sum,
    "mean": _mean,
    "median": _median,
    "count": _count,
    "len": lambda collection: len(_group(collection).raw),
    "all": lambda *flags: every(_some_items(*flags)),
    "any": lambda *flags: some(_some_items(*flags)),
    "where": _where,
}
