"""The kernel source for rows that are mostly zeros."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from svmstudio.base.arrays import Floats, Ints, nonzero_rows
from svmstudio.base.monitor import Monitor
from svmstudio.data.sparse import Sparse, SparsePoints, dense, row_keys
from svmstudio.svm.expansion import expand
from svmstudio.svm.expansion.sparse import Index
from svmstudio.svm.kernels import Kernel
from svmstudio.svm.sources import Between, Block, KernelSource

_MOST_SPANNING_VALUES = 5_000_000


class SparseRows(KernelSource):
    """A kernel on some `rows` of a sparse table, or on all."""

    def __init__(
        self,
        kernel: Kernel,
        table: SparsePoints,
        rows: Ints | None = None,
        origin: Floats | None = None,
    ) -> None:
        self._kernel, self._table, self._rows, self.origin = kernel, table, rows, origin
        self.satisfies_mercer = kernel.satisfies_mercer
        self.value_cost = 2 + table.size / len(table) / 20
        self.linear_features = table.shape[1] if kernel.is_linear else 0
        self.is_cheap_to_sum = kernel.is_linear
        self.most_shared_rows = 0 if kernel.is_linear else len(table)

    @cached_property
    def _points(self) -> SparsePoints:
        points = self._table if self._rows is None else self._table[self._rows]
        if self.origin is None:
            return points
        return SparsePoints(points.matrix, points.shift + self.origin)

    @cached_property
    def diagonal(self) -> Floats:
        return self._kernel.diagonal(self._points)

    def take(self, rows: Ints) -> "SparseRows":
        in_table = rows if self._rows is None else self._rows[rows]
        taken = SparseRows(self._kernel, self._table, in_table, self.origin)
        taken.diagonal = self.diagonal[rows]  # which may spare it a copy of its rows
        return taken

    def block(self, rows: Ints | slice) -> Block:
        points = self._points[rows]
        return Block.filled(Index(self._kernel, points).between(points))

    def times(self, beta: Floats, rows: Ints | None = None) -> Floats:
        points = self._points if rows is None else self._points[rows]
        if self._kernel.is_linear:
            return points @ (beta @ self._points)
        support = nonzero_rows(beta)
        return expand(self._kernel, self._points[support], beta[support], points)

    def centred(self) -> KernelSource:
        """Measured from the rows' own zero, which leaves no shift."""
        if not (self._kernel.is_linear and self._table.shift.any()):
            return self
        return SparseRows(self._kernel, self._table, self._rows, -self._table.shift)

    def factor(self, max_rank: int, monitor: Monitor) -> Floats | None:
        return dense(self._points) if 0 < self.linear_features <= max_rank else None

    @property
    def sparse_factor(self) -> Sparse:
        is_plain = self._kernel.is_linear and not self._points.shift.any()
        return self._points.matrix if is_plain else None

    def between(self, groups: Sequence[Ints]) -> Between:
        parts = [self._points[rows] for rows in groups]
        indices = [Index(self._kernel, part) for part in parts]
        return lambda a, b: indices[b].between(parts[a])

    def identical_pairs(self) -> tuple[Ints, Ints]:
        matrix, keys = self._points.matrix, row_keys(self._points)
        order = keys.argsort()
        alike = (np.diff(keys[order]) == 0).nonzero()[0]
        first, second = order[alike], order[alike + 1]
        is_repeat = np.diff((matrix[first] != matrix[second]).indptr) == 0
        return first[is_repeat], second[is_repeat]

    def spanning_features(self, rows: Ints) -> Floats | None:
        points = self._points
        if len(rows) * points.shape[1] > _MOST_SPANNING_VALUES:
            return None
        return self._kernel.spanning_features(points.matrix[rows].toarray() - points.shift)

    def release(self) -> None:
        vars(self).pop("_points", None)
