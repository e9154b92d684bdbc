"""A matrix product for compiled loops, a few rows at a time.

BLAS writes a whole product to memory before a kernel can be applied to it, and with few features
that traffic costs more than the arithmetic. A strip of this product stays in the nearest cache.
"""

from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from svmstudio.base.compiling import compiled_part

Reals = NDArray[Any]  # of float32 or float64

STRIP_ROWS = 6
_PANEL_BYTES, _CACHE_LINE = 256, 64
# The panels of one strip stay in the second cache, and the strip itself in the first.
_MOST_PANELS, _MOST_PANEL_BYTES = 12, 250_000


def in_panels(rows: Reals) -> Reals:
    """The right factor, with the axes (panel, feature, row of the panel). Zeros fill the last."""
    (count, features), width = rows.shape, _PANEL_BYTES // rows.itemsize
    whole, rest = divmod(count, width)
    size = (whole + (rest > 0)) * features * width
    # A vector that straddles two cache lines takes twice as long to load.
    room = np.empty(size + _CACHE_LINE, rows.dtype)
    first = -room.ctypes.data % _CACHE_LINE // room.itemsize
    panels = room[first : first + size].reshape(-1, features, width)
    panels[:whole] = rows[: count - rest].reshape(whole, width, features).transpose(0, 2, 1)
    panels[whole:, :, :rest], panels[whole:, :, rest:] = rows[count - rest :].T, 0
    return panels


def strip_for(panels: Reals) -> Reals:
    """Room for the product of some rows with as many of these panels as suit the caches."""
    count, features, width = panels.shape
    count = min(count, _MOST_PANELS, 1 + _MOST_PANEL_BYTES // (_PANEL_BYTES * features))
    return np.empty((STRIP_ROWS, max(1, count) * width), panels.dtype)


def _fill_in_python(strip: Reals, rows: Reals, panels: Reals, first: int, count: int) -> None:
    width = panels.shape[2]
    for column in range(0, count, width):
        panel = panels[(first + column) // width]
        strip[: len(rows), column : column + width] = rows[:STRIP_ROWS] @ panel


@partial(compiled_part, in_python=_fill_in_python)
def fill_strip(strip: Reals, rows: Reals, panels: Reals, first: int, count: int) -> None:
    """The products of the leading `rows` with `count` of the panels' rows, from `first` on."""
    width = panels.shape[2]
    for column in range(0, count, width):
        _multiply(strip, column, rows, panels[(first + column) // width])


@intrinsic  # type: ignore[untyped-decorator]
def _multiply(_: Any, strip: Any, column: Any, rows: Any, panel: Any) -> Any:
    """One panel's product, with every sum in a register. LLVM does not find that by itself."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        out, left, right = (
            context.make_array(signature.args[k])(context, builder, arguments[k]) for k in (0, 2, 3)
        )
        index, size = partial(context.get_constant, types.intp), strip.dtype.bitwidth // 8
        # Six sums of this length take three quarters of the vector registers, on x86 and on ARM.
        has_wide_registers = "+avx512f" in context.codegen().magic_tuple()[2]
        width, length = _PANEL_BYTES // size, (256 if has_wide_registers else 64) // size
        vector = ir.VectorType(context.get_value_type(strip.dtype), length)
        zeros, first_lane = vector(None), ir.VectorType(ir.IntType(32), length)(None)
        height, features = cgutils.unpack_tuple(builder, left.shape)
        last, stride = builder.sub(height, index(1)), builder.extract_value(out.shape, 1)

        def place(array: Any, row: Any, row_length: Any, offset: Any) -> Any:
            return builder.gep(array.data, [builder.add(builder.mul(row, row_length), offset)])

        # Where the rows run out, the last one is taken again.
        numbers = [index(row) for row in range(STRIP_ROWS)]
        taken = [builder.select(builder.icmp_signed("<", n, last), n, last) for n in numbers]
        for lane in map(index, range(0, width, length)):
            sums = [cgutils.alloca_once_value(builder, zeros) for _ in numbers]
            with cgutils.for_range(builder, features) as loop:
                source = place(right, loop.index, index(width), lane)
                values = builder.load(builder.bitcast(source, vector.as_pointer()), align=size)
                for row, total in zip(taken, sums, strict=True):
                    factor = builder.load(place(left, row, features, loop.index))
                    factors = builder.insert_element(zeros, factor, index(0))
                    factors = builder.shuffle_vector(factors, zeros, first_lane)
                    terms = builder.fmul(factors, values, flags=["contract"])
                    builder.store(
                        builder.fadd(builder.load(total), terms, flags=["contract"]), total
                    )
            for row, total in zip(numbers, sums, strict=True):
                target = place(out, row, stride, builder.add(arguments[1], lane))
                builder.store(
                    builder.load(total), builder.bitcast(target, vector.as_pointer()), size
                )

    assert strip.dtype == rows.dtype == panel.dtype
    assert strip.layout == rows.layout == panel.layout == "C"
    return types.void(strip, types.intp, rows, panel), generate
