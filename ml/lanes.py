"""Sixteen float32 numbers as one value inside a kernel, held in the processor's vector registers.

Numba vectorises long loops by itself. It cannot keep a tile of a small matrix in registers, and
BLAS spends most of its time on so small a matrix in getting ready. Arrays here are C-contiguous
float32 tables whose width is a multiple of LANES, and nothing checks their bounds.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 16

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_Intrinsic = Callable[..., Any]
_intrinsic: Callable[[_Intrinsic], _Intrinsic] = intrinsic


class _LanesType(types.Type):
    pass


_lanes = _LanesType("lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def padded(width: int) -> int:
    """The least multiple of LANES that holds this many columns."""
    return -(-width // LANES) * LANES


@_intrinsic
def zeros(typing: Any) -> Any:
    """Zero in every lane."""
    return _lanes(), lambda *_: ir.Constant(_VECTOR, None)


@_intrinsic
def load(typing: Any, table: Any, row: Any, column: Any) -> Any:
    """`table[row, column : column + LANES]`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return (_lanes(table, types.intp, types.intp), generate) if _is_table(table) else None


@_intrinsic
def store(typing: Any, table: Any, row: Any, column: Any, value: Any) -> Any:
    """`table[row, column : column + LANES] = value`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=4)
        return context.get_dummy_value()

    signature = types.void(table, types.intp, types.intp, _lanes)
    return (signature, generate) if _is_table(table) and table.mutable else None


@_intrinsic
def add_scaled(typing: Any, total: Any, scale: Any, value: Any) -> Any:
    """`total + scale * value`, where `scale` is one number."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        total, scale, value = arguments
        first = ir.Constant(ir.VectorType(ir.IntType(32), LANES), None)
        scales = builder.insert_element(ir.Constant(_VECTOR, None), scale, ir.IntType(32)(0))
        scales = builder.shuffle_vector(scales, scales, first)
        flags = ["contract", "nsz"]
        return builder.fadd(total, builder.fmul(scales, value, flags=flags), flags=flags)

    return _lanes(_lanes, types.float32, _lanes), generate


def _is_table(kind: Any) -> bool:
    return bool((kind.dtype, kind.ndim, kind.layout) == (types.float32, 2, "C"))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = signature.args[0]
    table = context.make_array(kind)(context, builder, arguments[0])
    pointer = cgutils.get_item_pointer(context, builder, kind, table, arguments[1:3])
    return builder.bitcast(pointer, _VECTOR.as_pointer())
