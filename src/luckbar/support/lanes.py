"""Eight float64 values that a kernel handles as one, in registers.

numba vectorises only long inner loops. A recursion that runs down many columns at once needs its
state kept in vector registers instead, which this type gives on any CPU: LLVM splits a vector that
is wider than the hardware's. ``+ - * /`` and ``np.minimum`` work between lanes and numbers.
Nothing checks bounds.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from luckbar.support.jit import JIT_DISABLED

WIDTH = 8
type Lanes = Any

_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_INDEX = ir.IntType(32)


def aligned(*shape: int) -> NDArray[np.float64]:
    """An empty array that starts on a cache line, so that no load of lanes straddles two."""
    size = math.prod(shape)
    padded = np.empty(size + WIDTH)
    skip = -padded.ctypes.data % (8 * WIDTH) // 8
    return padded[skip : skip + size].reshape(shape)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name="lanes")


_LANES = _Lanes()
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _widen(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    """``value`` itself if it is lanes, else the number in every lane."""
    if kind == _LANES:
        return value
    number = context.cast(builder, value, kind, types.float64)
    first = builder.insert_element(_VECTOR(None), number, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, WIDTH)(None))


def _lanewise(emit: Callable[..., Any], *kinds: Any) -> Any:
    """The signature and code of an operation that gives lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pairs = zip(arguments, signature.args, strict=True)
        return emit(builder, *(_widen(context, builder, *pair) for pair in pairs))

    return _LANES(*kinds), generate


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    offset = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(data, [offset]), _VECTOR.as_pointer())


def _is_packed(array: Any) -> bool:
    return isinstance(array, types.Array) and array.dtype == types.float64 and array.layout == "C"


def _load(_typing: Any, array: Any, offset: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=8)

    return (_LANES(array, offset), generate) if _is_packed(array) else None


def _store(_typing: Any, array: Any, offset: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)
        return context.get_dummy_value()

    return (types.none(array, offset, _LANES), generate) if _is_packed(array) else None


def _prefetch(_typing: Any, array: Any, offset: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        shape = ir.FunctionType(ir.VoidType(), [address.type, _INDEX, _INDEX, _INDEX])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", (), shape)
        builder.call(function, [address, _INDEX(0), _INDEX(3), _INDEX(1)])  # read, keep, data
        return context.get_dummy_value()

    return (types.none(array, offset), generate) if _is_packed(array) else None


def _spread(_typing: Any, number: Any) -> Any:
    return _lanewise(lambda _builder, lanes: lanes, number)


def _if_above(_typing: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    def emit(builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", left, right), then, otherwise)

    return _lanewise(emit, left, right, then, otherwise)


def _magnitude(_typing: Any, value: Any) -> Any:
    def emit(builder: Any, lanes: Any) -> Any:
        shape = ir.FunctionType(_VECTOR, [_VECTOR])
        function = builder.module.declare_intrinsic(f"llvm.fabs.v{WIDTH}f64", (), shape)
        return builder.call(function, [lanes])

    return _lanewise(emit, value)


def _greater(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


def _largest(_typing: Any, value: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        lanes, width = arguments[0], WIDTH
        while width := width // 2:
            halves = (list(range(start, start + width)) for start in (0, width))
            masks = (ir.VectorType(_INDEX, width)(half) for half in halves)
            lanes = _greater(builder, *(builder.shuffle_vector(lanes, lanes, m) for m in masks))
        return builder.extract_element(lanes, _INDEX(0))

    return types.float64(value), generate


class _PlainLanes(np.ndarray[Any, Any]):
    """Lanes under ``NUMBA_DISABLE_JIT``. They are values, so ``+=`` makes new ones."""

    def __iadd__(self, other: Any) -> Any:  # type: ignore[misc]
        return NotImplemented

    __isub__ = __imul__ = __itruediv__ = __iadd__


def _operation(compiled: Callable[..., Any], plain: Callable[..., Any]) -> Any:
    if not JIT_DISABLED:
        return intrinsic(compiled)
    return lambda *arguments: np.full(WIDTH, plain(*arguments), np.float64).view(_PlainLanes)


load = _operation(_load, lambda array, offset: array.flat[offset : offset + WIDTH])
"""``load(array, offset)``: eight values of a C-contiguous array, from a flat offset on."""
store = _operation(
    _store, lambda array, offset, lanes: array.put(range(offset, offset + WIDTH), lanes)
)
"""``store(array, offset, lanes)``: the reverse of `load`."""
prefetch = _operation(_prefetch, lambda array, offset: 0)
"""``prefetch(array, offset)``: start fetching what a later `load` will want."""
spread = _operation(_spread, float)
"""``spread(number)``: the number in every lane."""
if_above = _operation(_if_above, lambda left, right, *choices: np.where(left > right, *choices))
"""``if_above(left, right, then, otherwise)``, lane by lane; NaN is not above anything."""
magnitude = _operation(_magnitude, abs)
"""``magnitude(lanes)``: absolute values."""
largest: Any = np.max if JIT_DISABLED else intrinsic(_largest)
"""``largest(lanes)``: the highest of the eight, none of which may be NaN."""


def _instruction(name: str) -> Callable[..., Any]:
    return lambda builder, left, right: getattr(builder, name)(left, right, flags=("contract",))


def _lesser(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", left, right), left, right)


def _define(emit: Callable[..., Any], *operations: Callable[..., Any]) -> None:
    def typer(context: Any) -> Any:
        return lambda left, right: _LANES if _LANES in (left, right) else None

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _lanewise(emit)[1](context, builder, signature, arguments)

    for operation in operations:
        type_callable(operation)(typer)
        for kinds in ((_Lanes, _Lanes), (_Lanes, types.Number), (types.Number, _Lanes)):
            lower_builtin(operation, *kinds)(lower)


_define(_instruction("fadd"), operator.add, operator.iadd)
_define(_instruction("fsub"), operator.sub, operator.isub)
_define(_instruction("fmul"), operator.mul, operator.imul)
_define(_instruction("fdiv"), operator.truediv, operator.itruediv)
_define(_lesser, np.minimum)
