"""A matrix product for compiled loops, a few rows at a time.

BLAS writes a whole product to memory before a kernel can be applied to it, and with few features
that traffic costs more than the arithmetic. A strip of this product stays in the nearest cache.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from svmstudio.base.arrays import Bools, Ints
from svmstudio.base.compiling import compiled, compiled_part

Reals = NDArray[Any]  # of float32 or float64

STRIP_ROWS = 6
_PANEL_BYTES, _CACHE_LINE = 256, 64
# The panels of one strip stay in the second cache, and the strip itself in the first.
_MOST_PANELS, _MOST_PANEL_BYTES = 12, 250_000
# A listed value costs about twice as much as one in a full row, which shares its loads with five.
_SPARSE_SHARE, _TRIAL_ROWS = 1 / 3, 24


class Left(NamedTuple):
    """The left factor. If most of it is 0, as one-hot columns and pixels are, it lists the rest."""

    rows: Reals
    starts: Ints  # of each row's non-zero values, as in CSR. Empty for full rows.
    columns: NDArray[np.int32]
    values: Reals


def trial_rows(rows: Reals) -> Reals:
    return rows[:: len(rows) // _TRIAL_ROWS + 1]


def is_worth_listing(is_nonzero: Bools) -> bool:
    return bool(np.count_nonzero(is_nonzero) < _SPARSE_SHARE * is_nonzero.size)


def as_left(rows: Reals) -> Left:
    if not is_worth_listing(trial_rows(rows) != 0):
        return Left(rows, np.empty(0, np.intp), np.empty(0, np.int32), np.empty(0, rows.dtype))
    size, starts = np.count_nonzero(rows != 0) + 1, np.zeros(len(rows) + 1, np.intp)
    left = Left(rows, starts, np.empty(size, np.int32), np.empty(size, rows.dtype))
    _list_values(*left)
    return left


@compiled
def _list_values(rows: Reals, starts: Ints, columns: NDArray[np.int32], values: Reals) -> None:
    """Every value is written, and the next overwrites a 0, since a branch would be a coin toss."""
    count = np.uintp(0)
    for index in range(len(rows)):
        row = rows[index]
        for column in range(len(row)):
            columns[count], values[count] = column, row[column]
            count += np.uintp(row[column] != 0)
        starts[index + 1] = count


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


def _fill_in_python(
    strip: Reals, left: Left, top: int, panels: Reals, first: int, count: int
) -> None:
    rows, width = left.rows[top : top + STRIP_ROWS], panels.shape[2]
    for column in range(0, count, width):
        strip[: len(rows), column : column + width] = rows @ panels[(first + column) // width]


@partial(compiled_part, in_python=_fill_in_python)
def fill_strip(strip: Reals, left: Left, top: int, panels: Reals, first: int, count: int) -> None:
    """The products of the rows from `top` on with `count` of the panels' rows, from `first` on."""
    width, starts = panels.shape[2], left.starts
    for column in range(0, count, width):
        panel = panels[(first + column) // width]
        if not len(starts):
            _multiply(strip, column, left.rows[top:], panel)
        for row in range(top, min(top + STRIP_ROWS, len(starts) - 1)):
            start, stop = starts[row], starts[row + 1]
            columns, values = left.columns[start:stop], left.values[start:stop]
            _multiply_sparse(strip[row - top, column:], columns, values, panel)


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
        height, features = cgutils.unpack_tuple(builder, left.shape)
        last, stride = builder.sub(height, index(1)), builder.extract_value(out.shape, 1)

        def place(array: Any, row: Any, row_length: Any, offset: Any) -> Any:
            return builder.gep(array.data, [builder.add(builder.mul(row, row_length), offset)])

        # Where the rows run out, the last one is taken again.
        numbers = [index(row) for row in range(STRIP_ROWS)]
        taken = [builder.select(builder.icmp_signed("<", n, last), n, last) for n in numbers]
        for lane in map(index, range(0, width, length)):
            sums = [_VectorSum(context, builder, strip.dtype, length) for _ in numbers]
            with cgutils.for_range(builder, features) as loop:
                source = place(right, loop.index, index(width), lane)
                for row, total in zip(taken, sums, strict=True):
                    total.add(place(left, row, features, loop.index), source)
            for row, total in zip(numbers, sums, strict=True):
                total.store(place(out, row, stride, builder.add(arguments[1], lane)))

    assert strip.dtype == rows.dtype == panel.dtype
    assert strip.layout == rows.layout == panel.layout == "C"
    return types.void(strip, types.intp, rows, panel), generate


@intrinsic  # type: ignore[untyped-decorator]
def _multiply_sparse(_: Any, products: Any, columns: Any, values: Any, panel: Any) -> Any:
    """One panel's product with one row, which has these `values` in these `columns`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        out, places, left, right = (
            context.make_array(kind)(context, builder, argument)
            for kind, argument in zip(signature.args, arguments, strict=True)
        )
        width = 8 * _PANEL_BYTES // panel.dtype.bitwidth
        total = _VectorSum(context, builder, panel.dtype, width)
        with cgutils.for_range(builder, builder.extract_value(left.shape, 0)) as loop:
            column = builder.load(builder.gep(places.data, [loop.index]))
            source = builder.gep(right.data, [builder.mul(column, column.type(width))])
            total.add(builder.gep(left.data, [loop.index]), source)
        total.store(out.data)

    assert products.dtype == values.dtype == panel.dtype
    return types.void(products, columns, values, panel), generate


class _VectorSum:
    """Writes the instructions for a sum of multiples of vectors, given their addresses."""

    def __init__(self, context: Any, builder: Any, kind: Any, length: int) -> None:
        self._builder, self._size = builder, kind.bitwidth // 8
        self._vector = ir.VectorType(context.get_value_type(kind), length)
        self._total = cgutils.alloca_once_value(builder, self._vector(None))

    def add(self, factor: Any, source: Any) -> None:
        builder, zeros, lane = self._builder, self._vector(None), ir.IntType(32)
        factors = builder.insert_element(zeros, builder.load(factor), lane(0))
        first_lane = ir.VectorType(lane, self._vector.count)(None)
        factors = builder.shuffle_vector(factors, zeros, first_lane)
        values = builder.load(self._as_vector(source), align=self._size)
        terms = builder.fmul(factors, values, flags=["contract"])
        total = builder.fadd(builder.load(self._total), terms, flags=["contract"])
        builder.store(total, self._total)

    def store(self, target: Any) -> None:
        self._builder.store(self._builder.load(self._total), self._as_vector(target), self._size)

    def _as_vector(self, address: Any) -> Any:
        return self._builder.bitcast(address, self._vector.as_pointer())
