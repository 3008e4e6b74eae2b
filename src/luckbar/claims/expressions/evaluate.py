"""Expressions: parsed into Python's syntax tree, and evaluated from a short list of its nodes."""

import ast
import keyword
import math
import operator
import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any, NamedTuple

from luckbar.claims.expressions import operations
from luckbar.claims.expressions.functions import CONSTANTS, FUNCTIONS
from luckbar.claims.expressions.results import StoredResults
from luckbar.claims.expressions.values import (
    ClaimError,
    TruthValue,
    ValueGroup,
    describe,
    is_number,
    itemwise,
    required,
    unwrapped,
)
from luckbar.support.documents import Keys, spell
from luckbar.support.text import did_you_mean

MAX_LENGTH = 2000

_ARITHMETIC = {
    ast.Add: operations.on_numbers(operations.add),
    ast.Sub: operations.on_numbers(operations.subtract),
    ast.Mult: operations.on_numbers(operations.multiply),
    ast.Div: operations.on_numbers(operations.divide),
    ast.FloorDiv: operations.on_numbers(operations.delta_method(operator.floordiv)),
    ast.Pow: operations.on_numbers(operations.delta_method(math.pow)),
}
_RELATIONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
_ODD_KEY = re.compile(
    rf"""('[^']*'|"[^"]*"|(?<![\w.])\d[\w.]*)|(?<=[\w\])])\.({"|".join(keyword.kwlist)}|\d\w*)\b"""
)
_LOAD = ast.Load()
_PLAIN_KEY = re.compile(r"[a-z]\w*(?:\.[a-z]\w*)+", re.ASCII)
_QUOTED_OR_NOT = re.compile(r"""('[^']*'|"[^"]*")|[^'"]+""")
_SLIPS = {
    r"\{\w+\}": "Only {row} and {column} are filled in, and only in a declared table.",
    r"^[^(]*[^(<>=!]=(?!=)": "Write == to compare.",
    r"\d\s*%": "Write a percentage as a fraction, such as 0.05.",
}
_TYPOGRAPHY = str.maketrans({"−": "-", "≤": "<=", "≥": ">=", "’": "'", "‘": "'"})


class PositionalLookup(NamedTuple):
    """A step such as ``rows[0]``, which takes an item by its position and not by its name."""

    node: ast.expr
    group: ValueGroup
    position: int


@dataclass
class Evaluation:
    """An expression's value, the keys that it read and the pairs of numbers that it compared."""

    results: StoredResults
    value: Any = None
    keys: list[str] = field(default_factory=list)
    compared: list[tuple[float, float]] = field(default_factory=list)
    is_key: bool = False
    is_literal: bool = True
    stored_at: Keys = ()
    """The keys of the last stored item read, however the expression spelt them."""
    positional_lookups: list[PositionalLookup] = field(default_factory=list)
    extremes: list[ast.Call] = field(default_factory=list)
    """The calls of ``min`` and ``max``."""
    positions: Mapping[ast.expr, int] = frozendict()
    """Other positions to take at some of the positional lookups."""

    def of(self, node: ast.expr) -> Any:
        """The value of ``node``."""
        match node:
            case ast.Constant(value=bool() | int() | float() | str()):
                return node.value
            case ast.Name() | ast.Attribute() | ast.Subscript():
                value, key = self._lookup(node)
                self.keys += [key] if key and key not in self.keys else []
                return value
            case ast.List() | ast.Tuple():
                return ValueGroup([self.of(item) for item in node.elts])
            case ast.BinOp() if type(node.op) in _ARITHMETIC:
                return itemwise(_ARITHMETIC[type(node.op)], self.of(node.left), self.of(node.right))
            case ast.UnaryOp(op=ast.USub() | ast.UAdd()):
                sign = -1 if isinstance(node.op, ast.USub) else 1
                return itemwise(_ARITHMETIC[ast.Mult], sign, self.of(node.operand))
            case ast.UnaryOp(op=ast.Not()):
                return itemwise(operations.negate, self.of(node.operand))
            case ast.BoolOp():
                join = operations.every if isinstance(node.op, ast.And) else operations.some
                return itemwise(lambda *flags: join(flags), *map(self.of, node.values))
            case ast.Compare():
                sides = pairwise(map(self.of, [node.left, *node.comparators]))
                links = [self._link(op, *pair) for op, pair in zip(node.ops, sides, strict=True)]
                return itemwise(lambda *flags: operations.every(flags), *links)
            case ast.Call(func=ast.Name(id=name)):
                return self._call(name, node)
        mend = " A power is written **." if isinstance(getattr(node, "op", 0), ast.BitXor) else ""
        raise ClaimError(f"An expression may not contain `{ast.unparse(node)}`.{mend}")

    def _lookup(self, node: ast.expr) -> tuple[Any, str]:
        """A value, and its key as written when it is a result."""
        match node:
            case ast.Attribute():
                (parent, key), step = self._lookup(node.value), node.attr
            case ast.Name(id=name) if name in CONSTANTS and not self.results.has(name):
                return CONSTANTS[name], ""
            case ast.Name(id=name):
                return self.results.root(name), name
            case ast.Subscript(slice=ast.Slice(lower=lower, upper=upper, step=stride)):
                parent, key = self._lookup(node.value)
                limits = [part and unwrapped(self.of(part)) for part in (lower, upper, stride)]
                return _sliced(_collection(parent, key), slice(*limits)), key
            case ast.Subscript():
                (parent, key), step = self._lookup(node.value), unwrapped(self.of(node.slice))
                if not isinstance(step, str | int | float):
                    raise ClaimError(f"`{ast.unparse(node.slice)}` is no key or index.")
            case _:
                return self.of(node), ""
        is_word = type(step) is str and step.isidentifier()
        longer = key and key + (f".{step}" if is_word else spell(("_", step))[1:])
        group = _collection(parent, key)
        name = group.name_of(step)
        if isinstance(step, int) and name is not None and not group.has_numbers_as_keys:
            step = self.positions.get(node, step) % len(group.names)
            self.positional_lookups.append(PositionalLookup(node, group, step))
        self.stored_at = group.keys if name in ("value", None) else (*group.keys, name)
        if name is None and self._is_setting(key, step):
            raise ClaimError(f"Unknown key {longer}. It is a setting, so write config.{longer}.")
        is_named = isinstance(step, str) and name is not None
        return group.at(name) if is_named else group.child(step), longer

    def _is_setting(self, experiment: str, name: Any) -> bool:
        """Whether ``experiment.name`` is no result, and only lacks the ``config.`` before it."""
        return (
            experiment in self.results.experiments
            and self.results.root(experiment).find(name) is None
            and name in self.results.root("config").raw[experiment]
        )

    def _link(self, relation: ast.cmpop, left: Any, right: Any) -> Any:
        if isinstance(relation, ast.In | ast.NotIn):
            items = _collection(right, "")
            members = items.names if isinstance(items.raw, dict) else items.items()
            found = operations.some(self._compare("==", left, item) for item in members)
            return found if isinstance(relation, ast.In) else operations.negate(found)
        if type(relation) not in _RELATIONS:
            raise ClaimError("An expression may not contain `is`. Use ==.")
        return itemwise(partial(self._compare, _RELATIONS[type(relation)]), left, right)

    def _compare(self, relation: str, left: Any, right: Any) -> TruthValue:
        if is_number(unwrapped(left)) and is_number(unwrapped(right)):
            self.compared.append((unwrapped(left), unwrapped(right)))
        return operations.compare(relation, required(left), required(right))

    def _call(self, name: str, node: ast.Call) -> Any:
        if name not in FUNCTIONS:
            raise ClaimError(f"Unknown function {name}. {did_you_mean(name, FUNCTIONS)}".strip())
        if name == "where" and any(isinstance(one, ast.Compare) for one in node.args):
            raise ClaimError("Give the fields with a single =, as in where(rows, n=10).")
        self.is_literal = False
        arguments = [self.of(argument) for argument in node.args]
        options = {str(option.arg): self.of(option.value) for option in node.keywords}
        self.extremes += [node] * (name in ("min", "max"))
        if name == "indistinguishable" and len(arguments) > 1:
            self._link(ast.Eq(), *arguments[:2])
        try:
            return FUNCTIONS[name](*arguments, **options)
        except TypeError:
            raise ClaimError(f"`{ast.unparse(node)}` has the wrong arguments.") from None


def evaluate(
    expression: str, results: StoredResults, positions: Mapping[ast.expr, int] = frozendict()
) -> Evaluation:
    """Evaluate ``expression`` against ``results``, with other ``positions`` at some lookups.

    Raises
    ------
    ClaimError
        If it is malformed, names an unknown key, or has no finite value.
    """
    evaluation = Evaluation(results, positions=positions)
    try:
        tree = parse_expression(expression)
        evaluation.value = required(evaluation.of(tree))
    except RecursionError, MemoryError:
        raise ClaimError("The expression nests too deeply.") from None
    if is_number(evaluation.value):
        evaluation.value = itemwise(_ARITHMETIC[ast.Mult], 1, evaluation.value)
    evaluation.is_key = isinstance(tree, ast.Name | ast.Attribute | ast.Subscript)
    evaluation.is_key &= bool(evaluation.keys)
    is_derived = isinstance(tree, ast.BinOp | ast.Name) and not isinstance(evaluation.value, bool)
    evaluation.is_literal &= not evaluation.keys and not is_derived
    return evaluation


@lru_cache(maxsize=65536)
def parse_expression(expression: str) -> ast.expr:
    """The syntax tree of ``expression``. Raises `ClaimError` if it is malformed."""
    if len(expression) > MAX_LENGTH:
        raise ClaimError(f"The expression is over {MAX_LENGTH} characters. Store it as a result.")
    if _PLAIN_KEY.fullmatch(expression):  # Most are, and this is several times quicker.
        first, *rest = expression.split(".")
        node: ast.expr = ast.Name(first, _LOAD)
        for name in rest:
            node = ast.Attribute(node, name, _LOAD)
        return node
    text = _QUOTED_OR_NOT.sub(lambda part: part[1] or part[0].translate(_TYPOGRAPHY), expression)
    text = " ".join(text.split())
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(_ODD_KEY.sub(_as_subscript, text), mode="eval").body
    except (SyntaxError, ValueError) as error:
        cause = getattr(error, "msg", error) if text else "it is empty"
        mend = next((mend for slip, mend in _SLIPS.items() if re.search(slip, text)), "")
        raise ClaimError(f"Malformed expression `{text}`: {cause}. {mend}".strip()) from None


def _as_subscript(found: re.Match[str]) -> str:
    """Python has no ``a.lambda`` or ``a.0``, and results do."""
    return found[1] or f"[{int(found[2]) if found[2].isdecimal() else found[2]!r}]"


def _collection(value: Any, key: str) -> ValueGroup:
    if isinstance(value, ValueGroup):
        return value
    raise ClaimError(f"{key or 'This'} is {describe(required(value))}, and has no keys or items.")


def _sliced(group: ValueGroup, part: slice) -> ValueGroup:
    try:
        return ValueGroup([group.at(name) for name in group.names[part]])
    except TypeError, ValueError:
        raise ClaimError("A slice takes whole numbers.") from None
