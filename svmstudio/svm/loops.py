"""What the compiled code is built from: a kernel's loop, sums of rows, and a vectorised argmax."""

import ctypes
import threading
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, register_jitable

from svmstudio.base.arrays import Floats
from svmstudio.base.compiling import compiled, compiled_part, compiled_sums
from svmstudio.svm.kernels.kernel import exp_of_negative

OPTIONS = {"fastmath": {"contract"}, "error_model": "numpy"}
_SIGNATURE = "void(CPointer(float64), intp, CPointer(float64))"
_C_TRANSFORM = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_ssize_t, ctypes.c_void_p)
_LOCK = threading.Lock()

INDEX_BITS = 13
_INDEX_MASK = (1 << INDEX_BITS) - 1
_MAGNITUDE_MASK = (1 << 63) - 1
LOWEST_RANK = -_MAGNITUDE_MASK

register_jitable(forceinline=True, **OPTIONS)(exp_of_negative)


class NativeKernel(NamedTuple):
    """A kernel as compiled code sees it."""

    address: int  # of its compiled `transform`
    uses_distance: bool
    parameters: Floats


def address_of(transform: Callable[..., None]) -> int:
    with _LOCK:
        return int(_compile(transform).address)


@cache
def _compile(transform: Callable[..., None]) -> Any:
    try:
        return numba.cfunc(_SIGNATURE, cache=True, **OPTIONS)(transform)
    except RuntimeError:  # No folder for the cache is writable.
        return numba.cfunc(_SIGNATURE, **OPTIONS)(transform)


@intrinsic  # type: ignore[untyped-decorator]
def _call_transform(_: Any, address: Any, values: Any, parameters: Any) -> tuple[Any, Any]:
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


def _transform_from_python(kernel: NativeKernel, values: Floats) -> None:
    _C_TRANSFORM(kernel.address)(values.ctypes.data, values.size, kernel.parameters.ctypes.data)


@partial(compiled, in_python=_transform_from_python)
def transform(kernel: NativeKernel, values: Floats) -> None:
    """Turn dot products or squared distances into kernel values, in place."""
    _call_transform(kernel.address, values, kernel.parameters)


@compiled
def kernel_row(kernel: NativeKernel, point: Floats, columns: Floats, row: Floats) -> None:
    """K between `point` and each of the points that `columns` holds feature by feature."""
    if kernel.uses_distance:
        _squared_distances(row, columns, point)
    else:
        for k in range(len(row)):
            row[k] = 0.0
        add_rows(row, columns, point)
    transform(kernel, row)


@compiled_part
def add_rows(total: Floats, matrix: Floats, weights: Floats) -> None:
    """total += weights @ matrix, over the leading rows and the trailing columns that fit."""
    skip = matrix.shape[1] - len(total)
    # Four rows in one pass save three quarters of the traffic to `total`.
    whole = len(weights) // 4 * 4
    for r in range(0, whole, 4):
        a, b, c, d = weights[r], weights[r + 1], weights[r + 2], weights[r + 3]
        p, q = matrix[r, skip:], matrix[r + 1, skip:]
        s, t = matrix[r + 2, skip:], matrix[r + 3, skip:]
        for k in range(len(total)):
            total[k] = total[k] + a * p[k] + b * q[k] + c * s[k] + d * t[k]
    for r in range(whole, len(weights)):
        add_multiple(total, matrix[r, skip:], weights[r])


@compiled_part
def _squared_distances(total: Floats, columns: Floats, point: Floats) -> None:
    if len(point) == 2:
        for k in range(len(total)):
            p, q = columns[0, k] - point[0], columns[1, k] - point[1]
            total[k] = p * p + q * q
        return
    # The first pass takes the features that do not fill a group of four, and clears `total`.
    first = (len(point) - 1) % 4 + 1
    second, third, fourth = min(1, first - 1), min(2, first - 1), min(3, first - 1)
    a, b, c, d = point[0], point[second], point[third], point[fourth]
    use_b, use_c, use_d = 1.0 * (first > 1), 1.0 * (first > 2), 1.0 * (first > 3)
    w, x, y, z = columns[0], columns[second], columns[third], columns[fourth]
    for k in range(len(total)):
        p, q, s, t = w[k] - a, (x[k] - b) * use_b, (y[k] - c) * use_c, (z[k] - d) * use_d
        total[k] = p * p + q * q + (s * s + t * t)
    for r in range(first, len(point), 4):
        a, b, c, d = point[r], point[r + 1], point[r + 2], point[r + 3]
        w, x, y, z = columns[r], columns[r + 1], columns[r + 2], columns[r + 3]
        for k in range(len(total)):
            p, q, s, t = w[k] - a, x[k] - b, y[k] - c, z[k] - d
            total[k] = total[k] + p * p + q * q + s * s + t * t


@compiled_part
def copy(target: Floats, source: Floats) -> None:
    """numba's own assignment of slices is slow, both to compile and to run."""
    for k in range(len(source)):
        target[k] = source[k]


@compiled_part
def add_multiple(total: Floats, vector: Floats, weight: float) -> None:
    for k in range(len(total)):
        total[k] += weight * vector[k]


@compiled_sums
def dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for k in range(len(a)):
        total += a[k] * b[k]
    return total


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
