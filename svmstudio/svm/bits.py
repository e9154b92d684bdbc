"""The bit tricks that let LLVM vectorise the solver, behind names that say what they compute."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from svmstudio.base.compiling import compiled_part

INDEX_BITS = 13
_INDEX_MASK = (1 << INDEX_BITS) - 1
_MAGNITUDE_MASK = (1 << 63) - 1
LOWEST_RANK = -_MAGNITUDE_MASK


@compiled_part
def ordered(value: float) -> int:
    """An integer that sorts as `value` does. LLVM vectorises an integer maximum, not a float's."""
    bits: Any = np.float64(value).view(np.int64)
    return int(bits ^ _MAGNITUDE_MASK if bits < 0 else bits)


@compiled_part
def from_ordered(key: int) -> float:
    value: Any = np.int64(key ^ _MAGNITUDE_MASK if key < 0 else key).view(np.float64)
    return float(value)


@compiled_part
def rank(value: float, index: int) -> int:
    """`ordered(value)` with `index` in its last bits, so that a maximum is also an argmax."""
    return (ordered(value) & ~_INDEX_MASK) | index


@compiled_part
def index_of(ranked: int) -> int:
    return ranked & _INDEX_MASK


@intrinsic  # type: ignore[untyped-decorator]
def call_transform(_: Any, address: Any, values: Any, parameters: Any) -> tuple[Any, Any]:
    """Call a kernel's compiled `transform` on the contiguous array `values`.

    Reaching it by address lets one compiled solver, cached on disk, serve every kernel.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array = context.make_array(values)(context, builder, arguments[1])
        numbers = context.make_array(parameters)(context, builder, arguments[2])
        passed = [array.data, array.nitems, numbers.data]
        function = ir.FunctionType(ir.VoidType(), [argument.type for argument in passed])
        builder.call(builder.inttoptr(arguments[0], function.as_pointer()), passed)

    return types.void(types.intp, values, parameters), generate
