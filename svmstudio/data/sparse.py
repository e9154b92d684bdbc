"""Rows that are mostly zeros, and functions that take them and dense rows alike.

A `Matrix` is a NumPy array or a SciPy CSR array. Scaling turns the latter into `SparsePoints`.
Where an array holds strings too, what looks at its values sees a 0 for each.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from svmstudio.base.arrays import Bools, Floats, Ints
from svmstudio.base.errors import InputError
from svmstudio.base.limits import MAX_CELLS, check_shape
from svmstudio.data.strings import fingerprints, has_strings, without_strings

Sparse: TypeAlias = Any  # a `csr_array` of float64, with sorted indices and no index twice
Matrix: TypeAlias = Floats | Sparse
Points: TypeAlias = Floats | Any  # scaled rows: an array, or `SparsePoints`

# A smaller, narrower or fuller table is quicker to work on as an array.
_FEWEST_CELLS, _FEWEST_COLUMNS, _FULLEST = 100_000, 50, 0.2


@dataclass(frozen=True, eq=False)
class SparsePoints:
    """The rows of `matrix`, each less `shift`. Subtracting it would fill in every zero."""

    matrix: Sparse
    shift: Floats

    __array_priority__ = 1  # so that NumPy leaves `array @ points` to this class

    @classmethod
    def of(cls, rows: Points) -> "SparsePoints":
        return rows if isinstance(rows, cls) else cls(as_sparse(rows), np.zeros(rows.shape[1]))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return dense(self)

    def __len__(self) -> int:
        return self.shape[0]

    @property
    def shape(self) -> tuple[int, int]:
        rows, columns = self.matrix.shape
        return rows, columns

    @property
    def size(self) -> int:
        """As in SciPy, the number of values that are stored."""
        return int(self.matrix.nnz)

    def __getitem__(self, rows: Ints | Bools | slice) -> "SparsePoints":
        if isinstance(rows, slice) and rows == slice(None):
            return self
        return SparsePoints(self.matrix[rows], self.shift)

    def take(self, rows: Ints, axis: int = 0) -> "SparsePoints":
        return self[rows]

    def __matmul__(self, weights: Floats) -> Floats:
        products: Floats = self.matrix @ weights - self.shift @ weights
        return products

    def __rmatmul__(self, weights: Floats) -> Floats:
        sums: Floats = weights @ self.matrix - np.multiply.outer(weights.sum(axis=-1), self.shift)
        return sums

    @cached_property
    def squared_norms(self) -> Floats:
        matrix, shift = self.matrix, self.shift
        norms: Floats = with_values(matrix, matrix.data**2) @ np.ones(len(shift))
        return norms + (shift @ shift - 2 * (matrix @ shift)) if shift.any() else norms


def is_sparse(X: Points) -> bool:
    return not isinstance(X, np.ndarray)


def suits_sparse(rows: int, columns: int, nonzeros: int) -> bool:
    cells = rows * columns
    is_large = cells >= _FEWEST_CELLS and columns >= _FEWEST_COLUMNS
    return cells > MAX_CELLS or (is_large and nonzeros <= _FULLEST * cells)


def check_rows(name: str, X: Matrix) -> None:
    """Against the limits, which count only the non-zero values of sparse rows."""
    check_shape(name, X.shape[0], X.shape[1], X.size if is_sparse(X) else None)


def as_sparse(X: Any) -> Sparse:
    """From an array or any of SciPy's formats. It may share memory with X, and never changes it."""
    from scipy.sparse import csr_array

    matrix = csr_array(X, dtype=np.float64)
    # scikit-learn's trees take no other type, and compiled code would need a copy for each.
    matrix.indices = matrix.indices.astype(np.int32, copy=False)
    matrix.indptr = matrix.indptr.astype(np.int32, copy=False)
    if not matrix.has_canonical_format:
        matrix = matrix.tocsc().tocsr()  # It sorts three times as fast as `sum_duplicates` would.
        matrix.sum_duplicates()
    return matrix


def from_entries(values: Any, columns: Any, starts: Any, width: int) -> Sparse:
    """Row i has the entries from `starts[i]` to `starts[i + 1]`."""
    from scipy.sparse import csr_array

    parts = np.asarray(values, np.float64), np.asarray(columns, np.int32), np.asarray(starts)
    return as_sparse(csr_array(parts, shape=(len(starts) - 1, width)))


def with_values(X: Sparse, values: Floats) -> Sparse:
    """Other values in the same places."""
    return type(X)((values, X.indices, X.indptr), shape=X.shape)


def dense(X: Points) -> Floats:
    if isinstance(X, np.ndarray):
        return X
    rows, columns = X.shape
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"This needs all {rows:,} × {columns:,} values of the sparse rows, zeros included, "
            f"which is past the limit of {MAX_CELLS:,}. Use fewer rows or features."
        )
    values: Floats = X.matrix.toarray() - X.shift if isinstance(X, SparsePoints) else X.toarray()
    return values


def compact(X: Matrix) -> Matrix:
    """Sparse rows as an array, unless they gain from staying as they are."""
    matrix: Any = X
    if not is_sparse(X) or suits_sparse(matrix.shape[0], matrix.shape[1], matrix.nnz):
        return X
    return dense(X)


def dense_columns(X: Matrix, columns: Sequence[int] | slice) -> Floats:
    return dense(without_strings(X[:, columns if isinstance(columns, slice) else list(columns)]))


def stored_values(X: Points) -> Floats:
    """All of the values, but for the zeros that sparse rows leave out."""
    if isinstance(X, np.ndarray):
        return np.asarray(without_strings(X))
    values: Floats = (X.matrix if isinstance(X, SparsePoints) else X).data
    return values


def count_in_rows(X: Matrix, test: Callable[[Floats], Bools]) -> Ints:
    """How many of each row's values pass a test that 0 fails."""
    passes = test(stored_values(X))
    if not passes.any():
        return np.zeros(X.shape[0], np.intp)
    if isinstance(X, np.ndarray):
        return np.asarray(np.count_nonzero(passes, axis=1))
    return np.bincount(X.indptr.searchsorted(passes.nonzero()[0], "right") - 1, None, X.shape[0])


def rows_where(X: Matrix, test: Callable[[Floats], Bools]) -> Bools:
    """The rows in which some value passes a test that 0 fails."""
    return count_in_rows(X, test) > 0


def column_ranges(X: Points) -> tuple[Floats, Floats]:
    """Each column's least and greatest value, leaving out NaN."""
    if isinstance(X := without_strings(X), np.ndarray):
        return np.fmin.reduce(X, axis=0), np.fmax.reduce(X, axis=0)
    points = SparsePoints.of(X)
    matrix, (rows, width) = points.matrix, points.shape
    low = np.where(np.bincount(matrix.indices, None, width) < rows, 0.0, np.nan)
    high = low.copy()
    np.fmin.at(low, matrix.indices, matrix.data)
    np.fmax.at(high, matrix.indices, matrix.data)
    return low - points.shift, high - points.shift


def column_moments(X: Points) -> tuple[Floats, Floats]:
    """Each column's mean and variance."""
    if isinstance(X := without_strings(X), np.ndarray):
        return X.mean(axis=0), X.var(axis=0)
    points = SparsePoints.of(X)
    (rows, width), columns, values = points.shape, points.matrix.indices, points.matrix.data
    mean = np.bincount(columns, values, width) / rows
    squares = np.bincount(columns, (values - mean[columns]) ** 2, width)
    zeros = rows - np.bincount(columns, None, width)
    return mean - points.shift, (squares + zeros * mean**2) / rows


def stacked(first: Matrix, second: Matrix) -> Matrix:
    """The rows of both, sparse if either's are."""
    if not (is_sparse(first) or is_sparse(second)):
        return np.vstack([first, second])
    from scipy.sparse import vstack

    return as_sparse(vstack([as_sparse(first), as_sparse(second)], format="csr"))


def with_rows(X: Matrix, rows: Any, values: Floats) -> Matrix:
    """A copy in which these rows have other values."""
    if isinstance(X, np.ndarray):
        changed = X.copy()
        changed[rows] = values
        return changed
    order = np.arange(X.shape[0])
    order[rows] = X.shape[0] + np.arange(len(values))
    return stacked(X, values)[order]


def with_columns(X: Matrix, columns: slice, values: Floats) -> Matrix:
    """A copy in which these columns have other values: one row of them for all, or one for each."""
    if isinstance(X, np.ndarray):
        changed = X.copy()
        changed[:, columns] = values
        return changed
    from scipy.sparse import hstack

    middle = as_sparse(np.broadcast_to(values, (X.shape[0], columns.stop - columns.start)))
    return as_sparse(hstack([X[:, : columns.start], middle, X[:, columns.stop :]], format="csr"))


def same_values(first: Matrix, second: Matrix) -> bool:
    """NaN counts as equal to itself."""
    if first.shape != second.shape:
        return False
    if has_strings(first) or has_strings(second):
        return first is second or same_values(fingerprints(first), fingerprints(second))
    if not (is_sparse(first) or is_sparse(second)):
        return np.array_equal(first, second, equal_nan=True)
    a, b = (
        with_values(X, np.nan_to_num(X.data, nan=1e300)) for X in map(as_sparse, (first, second))
    )
    return not (a != b).nnz


def memory_of(X: Matrix) -> int:
    """In bytes."""
    return X.nbytes if isinstance(X, np.ndarray) else int(12 * X.nnz + 4 * X.shape[0])


def entry_bytes(X: Sparse) -> Iterator[bytes]:
    """Each row's non-zero values and their columns."""
    X = X.copy()
    X.eliminate_zeros()
    entries = np.column_stack([X.indices, np.where(np.isnan(X.data), np.nan, X.data)])
    return (entries[start:stop].tobytes() for start, stop in pairwise(X.indptr))


def row_keys(rows: Points) -> Floats:
    """One number for each row: the same for equal rows, and almost never for others."""
    rows, weights = fingerprints(rows), np.sin(np.arange(1.0, rows.shape[1] + 1))
    # A dense matrix product could round two equal rows differently.
    keys: Floats = rows @ weights if is_sparse(rows) else (rows * weights).sum(axis=1)
    return keys


def matching_rows(X: Matrix, vectors: Matrix) -> Ints:
    """For each vector a row of X that equals it but for rounding, or −1."""
    if not X.shape[0]:
        return np.full(vectors.shape[0], -1, np.intp)
    X, vectors = fingerprints(X), fingerprints(vectors)
    direction = np.random.default_rng(0).normal(size=X.shape[1])
    keys, wanted = X @ direction, vectors @ direction
    tolerance = 1e-11 * (abs(vectors) @ np.abs(direction))
    order = np.argsort(keys)
    rows = order[np.searchsorted(keys[order], wanted - tolerance).clip(max=len(keys) - 1)]
    return np.where(np.abs(keys[rows] - wanted) <= tolerance, rows, -1)
