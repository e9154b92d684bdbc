"""Kernel sources: all that the solver may ask about K, and the kinds of data that answer."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from svmstudio.base.arrays import Floats, Ints, nonzero_rows
from svmstudio.base.compiling import compiled
from svmstudio.base.monitor import Monitor
from svmstudio.data.sparse import Sparse, row_keys
from svmstudio.svm.expansion import expand
from svmstudio.svm.expansion.counts import Counts
from svmstudio.svm.expansion.direct import sum_among
from svmstudio.svm.expansion.products import Factor
from svmstudio.svm.expansion.single import SingleRbf
from svmstudio.svm.kernels import Kernel
from svmstudio.svm.kernels.standard import Linear, Rbf
from svmstudio.svm.loops import NativeKernel, kernel_row

Between = Callable[[int, int], Floats]  # K between two groups of rows, given by their numbers

_FEATURES_FOR_SHARING, _SHARED_ROWS_PER_FEATURE = 40, 15
_LARGEST_SHARED_PRODUCT = 1e8
_CENTRES_FOR_SYMMETRY = 1_500
# With more features, one matrix product for all rows beats computing those that are asked for.
_FEATURES_FOR_WHOLE_BLOCK = 100
# With many features, a good part of K must be explained by this rank or factoring ends.
_TRIAL_RANK = 150
_NOTHING, _NO_KERNEL = np.empty((0, 0)), NativeKernel(0, False, np.empty(0))


@dataclass(frozen=True, eq=False)
class Block:
    """K among some rows. SMO computes a missing row when it first needs it.

    It does so from `columns`, or else copies it from the `pieces` A, B and C of [[A, B], [Bᵀ, C]].
    """

    cache: Floats  # rows, in order of first use
    slots: Ints  # each row's place in the cache, or −1
    kernel: NativeKernel
    columns: Floats = field(default_factory=lambda: _NOTHING)  # the points, feature by feature
    pieces: tuple[Floats, Floats, Floats] = (_NOTHING, _NOTHING, _NOTHING)

    @classmethod
    def filled(cls, matrix: Floats) -> "Block":
        """It takes `matrix` over. No row is missing, so no kernel is ever called."""
        return cls(matrix, np.arange(len(matrix)), _NO_KERNEL)

    @classmethod
    def of_pieces(cls, first: Floats, across: Floats, second: Floats) -> "Block":
        size = len(first) + len(second)
        cache, slots = np.empty((size, size)), np.full(size, -1, np.intp)
        return cls(cache, slots, _NO_KERNEL, pieces=(first, across, second))

    def times(self, beta: Floats) -> Floats:
        """Kβ, for a block that is filled or has pieces."""
        first, across, second = self.pieces
        if not len(first):
            return self.cache @ beta
        top, bottom = beta[: len(first)], beta[len(first) :]
        return np.concatenate([first @ top + across @ bottom, top @ across + second @ bottom])

    def __reduce__(self) -> tuple[type[None], tuple[()]]:
        """A copy does without it: it is large, and its kernel holds only in this process."""
        return type(None), ()


class KernelSource(ABC):
    """The matrix K over some rows. A source needs only the abstract methods to be solved."""

    satisfies_mercer: bool  # K is known to be positive semi-definite
    value_cost = 1.0  # of one value of K, in the solver's units of work
    linear_features = 0  # how many, if K is the products of the rows themselves
    is_cheap_to_sum = False  # Kβ costs far less than its terms would, one by one
    most_shared_rows = 0  # up to which all of K, from `between`, costs less than SMO's rows of it
    shared: Callable[[], Block] | None = None  # all of K, made of blocks that others use too
    origin: Floats | None = None  # from which the points are measured, once `centred`

    @cached_property
    @abstractmethod
    def diagonal(self) -> Floats: ...

    @abstractmethod
    def take(self, rows: Ints) -> "KernelSource":
        """The source of K[rows, rows]. A row may be taken twice."""

    @abstractmethod
    def block(self, rows: Ints | slice) -> Block:
        """K[rows, rows], for the solver to keep and to write in."""

    @abstractmethod
    def times(self, beta: Floats, rows: Ints | None = None) -> Floats:
        """Kβ, in the given rows or in all."""

    @cached_property
    def largest(self) -> float:
        return float(np.abs(self.diagonal).max())

    def centred(self) -> "KernelSource":
        """A source that loses less to rounding, and has the same optimum where Σβ = 0."""
        return self

    def patch(self, change: Floats, old: "KernelSource", withdrawn: Floats) -> Floats | None:
        """K·change, less the terms `withdrawn` about the rows of `old`, if its kernel is ours."""
        return None

    def factor(self, max_rank: int, monitor: Monitor) -> Floats | None:
        """Φ with K ≈ ΦΦᵀ, where K's rank is low enough."""
        return None

    @property
    def sparse_factor(self) -> Sparse:
        """A sparse Φ with K = ΦΦᵀ, or None."""
        return None

    def between(self, groups: Sequence[Ints]) -> Between | None:
        """A quick way to K between any two of these groups of rows."""
        return None

    def in_single_precision(self) -> SingleRbf | None:
        """A quicker and rougher way to Kβ."""
        return None

    def identical_pairs(self) -> tuple[Ints, Ints]:
        """Pairs of rows, which link all that are known to be equal."""
        return np.empty(0, np.intp), np.empty(0, np.intp)

    def spanning_features(self, rows: Ints) -> Floats | None:
        """As `Kernel.spanning_features`."""
        return None

    def release(self) -> None:  # noqa: B027
        """Drop what can be made again. With many classes, the copies would outweigh the data."""


class GivenMatrix(KernelSource):
    def __init__(self, matrix: Floats, satisfies_mercer: bool = False) -> None:
        self._matrix, self.satisfies_mercer = np.asarray(matrix, np.float64), satisfies_mercer

    @cached_property
    def diagonal(self) -> Floats:
        return self._matrix.diagonal().copy()

    def take(self, rows: Ints) -> KernelSource:
        return GivenMatrix(self._matrix[np.ix_(rows, rows)], self.satisfies_mercer)

    def block(self, rows: Ints | slice) -> Block:
        return Block.filled(np.array(self._matrix[rows][:, rows], order="C"))

    def times(self, beta: Floats, rows: Ints | None = None) -> Floats:
        return (self._matrix if rows is None else self._matrix[rows]) @ beta

    def identical_pairs(self) -> tuple[Ints, Ints]:
        return DenseRows(Linear(), self._matrix).identical_pairs()


class DenseRows(KernelSource):
    """A kernel on some `rows` of a table of numbers, or on all."""

    def __init__(
        self, kernel: Kernel, table: Floats, rows: Ints | None = None, origin: Floats | None = None
    ) -> None:
        self._kernel, self._table, self._rows, self.origin = kernel, table, rows, origin
        self.satisfies_mercer, self.value_cost = kernel.satisfies_mercer, 1 + table.shape[1] / 20
        self.linear_features = table.shape[1] if kernel.is_linear else 0
        self.is_cheap_to_sum = table.shape[1] <= 2 or kernel.is_linear
        if table.shape[1] >= _FEATURES_FOR_SHARING:
            self.most_shared_rows = _SHARED_ROWS_PER_FEATURE * table.shape[1]

    @cached_property
    def _points(self) -> Floats:
        return self._gathered()

    def _gathered(self) -> Floats:
        points = self._table if self._rows is None else self._table.take(self._rows, axis=0)
        return points if self.origin is None else points - self.origin

    @cached_property
    def diagonal(self) -> Floats:
        return self._kernel.diagonal(self._points)

    def take(self, rows: Ints) -> "DenseRows":
        in_table = rows if self._rows is None else self._rows[rows]
        taken = DenseRows(self._kernel, self._table, in_table, self.origin)
        taken.diagonal = self.diagonal[rows]  # which may spare it a copy of its rows
        return taken

    def block(self, rows: Ints | slice) -> Block:
        kernel = self._kernel
        points = self._points if isinstance(rows, slice) else self._points.take(rows, axis=0)
        size, features = points.shape
        if features >= _FEATURES_FOR_WHOLE_BLOCK and (factor := Factor.if_suitable(kernel, points)):
            return Block.filled(factor.matrix(factor))
        cache, slots = np.empty((size, size)), np.full(size, -1, np.intp)
        if features <= 2:
            return Block(cache, slots, kernel.native, np.array(points.T, order="C"))
        columns = np.empty((features, size))
        used = _fill_columns(points, kernel.uses_distance, np.empty(features, np.intp), columns)
        return Block(cache, slots, kernel.native, columns[:used])

    def times(self, beta: Floats, rows: Ints | None = None) -> Floats:
        support = nonzero_rows(beta)
        points = self._points if rows is None else self._points.take(rows, axis=0)
        if self.origin is not None and 8 * len(support) > len(beta):
            return points @ (beta @ self._points)
        centres, coefficients = self._points.take(support, axis=0), beta[support]
        if rows is not None or self.is_cheap_to_sum or len(support) < _CENTRES_FOR_SYMMETRY:
            return expand(self._kernel, centres, coefficients, points)
        product, is_other = np.empty(len(beta)), beta == 0
        product[support] = sum_among(self._kernel, centres, coefficients)
        product[is_other] = expand(self._kernel, centres, coefficients, points[is_other])
        return product

    def centred(self) -> KernelSource:
        if not self._kernel.is_linear or self.origin is not None:
            return self
        origin = np.ones(len(self._points)) @ self._points / len(self._points)
        centred = DenseRows(self._kernel, self._table, self._rows, origin)
        centred._points = self._points - origin
        return centred

    def patch(self, change: Floats, old: KernelSource, withdrawn: Floats) -> Floats | None:
        if not (isinstance(old, DenseRows) and old._kernel == self._kernel):
            return None
        changed, gone = nonzero_rows(change), nonzero_rows(withdrawn)
        centres = np.concatenate([self._points.take(changed, axis=0), old.take(gone)._gathered()])
        coefficients = np.concatenate([change[changed], -withdrawn[gone]])
        return expand(self._kernel, centres, coefficients, self._points)

    def factor(self, max_rank: int, monitor: Monitor) -> Floats | None:
        """By Cholesky's method, with the largest remaining diagonal entry as each pivot."""
        if self._kernel.is_linear:
            return self._points if self.linear_features <= max_rank else None
        columns = np.array(self._points.T, order="C")
        factor, remaining = np.empty((max_rank, len(self._points))), self.diagonal.copy()
        for rank, row in enumerate(factor):
            pivot = remaining.argmax()
            if remaining[pivot] <= 1e-14 * self.largest:
                return np.array(factor[:rank].T, order="C")
            is_on_trial = rank == _TRIAL_RANK and len(columns) > 3
            if monitor.cancelled or (is_on_trial and remaining[pivot] > self.largest / 10):
                return None
            kernel_row(self._kernel.native, self._points[pivot], columns, row)
            row -= factor[:rank, pivot] @ factor[:rank]
            row /= np.sqrt(remaining[pivot])
            remaining -= row * row
        return np.array(factor.T, order="C") if remaining.max() < self.largest / 1000 else None

    def between(self, groups: Sequence[Ints]) -> Between | None:
        # A class far from the others would drown their products, unless each pair is centred.
        if self._kernel.is_linear and len(groups) > 1 and self.largest > _LARGEST_SHARED_PRODUCT:
            return None
        if counts := Counts.of_groups(self._kernel, self._points, groups):
            return lambda a, b: counts[a].matrix(counts[b])
        parts = Factor.of_groups(self._kernel, self._points, groups)
        if not all(part.is_accurate for part in parts):
            return None
        return lambda a, b: parts[a].matrix(parts[b])

    def in_single_precision(self) -> SingleRbf | None:
        kernel = self._kernel
        return SingleRbf.of(kernel, self._points) if isinstance(kernel, Rbf) else None

    def identical_pairs(self) -> tuple[Ints, Ints]:
        order = row_keys(self._points).argsort()
        points = self._points.take(order, axis=0)
        is_repeat = (points[1:] == points[:-1]).all(axis=1)
        return order[:-1][is_repeat], order[1:][is_repeat]

    def spanning_features(self, rows: Ints) -> Floats | None:
        return self._kernel.spanning_features(self._points[rows])

    def release(self) -> None:
        vars(self).pop("_points", None)


@compiled
def _fill_columns(points: Floats, uses_distance: bool, features: Ints, columns: Floats) -> int:
    """Transpose the features that add to K, and count them. A constant one adds no distance."""
    used = 0
    for feature in range(len(features)):
        idle = points[0, feature] if uses_distance else 0.0
        for k in range(len(points)):
            if points[k, feature] != idle or feature == 0:
                features[used] = feature
                used += 1
                break
    for k in range(len(points)):
        for column in range(used):
            columns[column, k] = points[k, features[column]]
    return used
