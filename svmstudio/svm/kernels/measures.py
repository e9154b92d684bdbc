"""An interpreted kernel's matrix, from the dot products and the distances that its formula uses."""

from collections.abc import Sequence

import numpy as np
from numba.extending import register_jitable

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.compiling import compiled
from svmstudio.data.sparse import Points, SparsePoints, is_sparse
from svmstudio.svm.expansion.sparse import Index
from svmstudio.svm.kernels.interpreter import logarithm, run
from svmstudio.svm.kernels.kernel import Kernel
from svmstudio.svm.kernels.standard import Linear
from svmstudio.svm.loops import OPTIONS, NativeKernel, address_of, transform

_DOT, _SQDIST, _L1 = range(3)
_CODES = {"dot": _DOT, "sqdist": _SQDIST, "l1": _L1}
_COLUMNS_AT_ONCE = 496

register_jitable(forceinline=True, **OPTIONS)(logarithm)


class _SquaredDistance(Kernel):
    """s itself. Being infinitely steep, it is exact for rows that are close."""

    name, uses_distance = "sqdist", True


def native_for(program: Floats, uses_distance: bool) -> NativeKernel:
    return NativeKernel(address_of(run), uses_distance, program)


def kernel_matrix(kernel: Kernel, inputs: Sequence[str], a: Points, b: Points) -> Floats:
    if is_sparse(a) or is_sparse(b):
        a, b = SparsePoints.of(a), SparsePoints.of(b)
        measures = np.array([_sparse_measure(name, a, b) for name in inputs])
        transform(kernel.native, measures.reshape(-1))
        return np.array(measures[0], copy=len(inputs) > 1 or None)
    values, codes = np.empty((len(a), len(b))), np.array([_CODES[name] for name in inputs])
    a = np.array(a, np.float64, order="C")
    for first in range(0, len(b), _COLUMNS_AT_ONCE):
        columns = np.array(b[first : first + _COLUMNS_AT_ONCE].T, np.float64, order="C")
        scratch = np.empty(len(inputs) * columns.shape[1])
        _fill(kernel.native, codes, a, columns, scratch, values, first)
    return values


def _sparse_measure(name: str, a: SparsePoints, b: SparsePoints) -> Floats:
    if name != "l1":
        return Index(Linear() if name == "dot" else _SquaredDistance(), b).between(a)
    # The rows of `a` move by the difference of the shifts, which one scaling makes zero.
    gap = a.shift - b.shift
    left = SparsePoints.of(a.matrix.toarray() - gap).matrix if gap.any() else a.matrix
    right, distances = b.matrix.tocsc(), np.add.outer(abs(left).sum(1), abs(b.matrix).sum(1))
    entries = left.indptr, left.indices, left.data
    _take_off_overlaps(entries, (right.indptr, right.indices, right.data), distances)
    return np.asarray(np.maximum(distances, 0.0))


@compiled
def _take_off_overlaps(
    rows: tuple[Ints, Ints, Floats], index: tuple[Ints, Ints, Floats], distances: Floats
) -> None:
    """‖x − z‖₁ is ‖x‖₁ + ‖z‖₁, but for the columns in which both have a value."""
    (starts, columns, values), (first_user, users, their_values) = rows, index
    for row in range(len(distances)):
        for entry in range(starts[row], starts[row + 1]):
            column, x = columns[entry], values[entry]
            for k in range(first_user[column], first_user[column + 1]):
                z = their_values[k]
                distances[row, users[k]] += abs(x - z) - abs(x) - abs(z)


@compiled
def _fill(
    kernel: NativeKernel,
    codes: Ints,
    points: Floats,
    columns: Floats,
    scratch: Floats,
    values: Floats,
    first: int,
) -> None:
    count = columns.shape[1]
    for row in range(len(points)):
        for place in range(len(codes)):
            code, totals = codes[place], scratch[place * count : (place + 1) * count]
            for k in range(count):
                totals[k] = 0.0
            for feature in range(len(columns)):
                x = points[row, feature]
                for k in range(count):
                    z = columns[feature, k]
                    gap = x - z
                    totals[k] += abs(gap) if code == _L1 else x * z if code == _DOT else gap * gap
        transform(kernel, scratch)
        own = values[row, first : first + count]
        for k in range(count):
            own[k] = scratch[k]
