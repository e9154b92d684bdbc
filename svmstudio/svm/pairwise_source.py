"""The kernel source for a kernel that is known only by its matrix."""

from functools import cached_property

from svmstudio.base.arrays import Floats, Ints, nonzero_rows
from svmstudio.data.sparse import Points, SparsePoints
from svmstudio.svm.expansion import expand
from svmstudio.svm.kernels import Kernel
from svmstudio.svm.kernels.standard import Linear
from svmstudio.svm.sources import Block, DenseRows, KernelSource
from svmstudio.svm.sparse_source import SparseRows


class PairwiseRows(KernelSource):
    """A kernel on some `rows` of a dense or a sparse table, or on all."""

    def __init__(self, kernel: Kernel, table: Points, rows: Ints | None = None) -> None:
        self._kernel, self._table, self._rows = kernel, table, rows
        self.satisfies_mercer = kernel.satisfies_mercer
        self.value_cost = 2 + table.size / len(table) / 10

    @cached_property
    def _points(self) -> Points:
        return self._table if self._rows is None else self._table[self._rows]

    @cached_property
    def diagonal(self) -> Floats:
        return self._kernel.diagonal(self._points)

    def take(self, rows: Ints) -> KernelSource:
        rows = rows if self._rows is None else self._rows[rows]
        return PairwiseRows(self._kernel, self._table, rows)

    def block(self, rows: Ints | slice) -> Block:
        points = self._points[rows]
        return Block.filled(self._kernel.matrix(points, points))

    def times(self, beta: Floats, rows: Ints | None = None) -> Floats:
        points, support = self._points if rows is None else self._points[rows], nonzero_rows(beta)
        return expand(self._kernel, self._points[support], beta[support], points)

    def identical_pairs(self) -> tuple[Ints, Ints]:
        if isinstance(self._points, SparsePoints):
            return SparseRows(Linear(), self._points).identical_pairs()
        return DenseRows(Linear(), self._points).identical_pairs()

    def release(self) -> None:
        vars(self).pop("_points", None)
