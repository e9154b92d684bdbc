"""Kernel values between sparse rows.

The few columns that most rows use go through a matrix product. For each of the rest, an inverted
index lists the rows that use it, so that only products of two non-zero values are ever formed.
"""

from typing import Any

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.compiling import compiled
from svmstudio.data.projection import Plane
from svmstudio.data.sparse import Points, SparsePoints, with_values
from svmstudio.svm.expansion.tiles import STRIP_ROWS, Left, as_left, fill_strip, in_panels
from svmstudio.svm.kernels import Kernel
from svmstudio.svm.kernels.kernel import Sums
from svmstudio.svm.loops import copy, transform

# The share of rows above which a matrix product beats the index.
_COMMON = 0.3
_VALUES_PER_BLOCK = 250_000
# Beyond this, γ‖x‖² makes the rounding of ‖x‖² + ‖z‖² − 2x·z show in K between close rows.
_NARROW, _CLOSE = 1e4, 1e-4


class Index:
    """Points, arranged to give K between them and any other rows."""

    def __init__(self, kernel: Kernel, points: SparsePoints) -> None:
        self._kernel, self._points = kernel, points
        matrix, (count, width) = points.matrix, points.shape
        is_common = np.bincount(matrix.indices, None, width) > _COMMON * count
        self._places = np.where(is_common, is_common.cumsum() - 1, -1)
        self._inverted = matrix.tocsc()
        self._common = self._common_columns(matrix, int(is_common.sum()))
        # Distances do not depend on the origin, so a full column far from 0 can be centred.
        self._middle = self._common.mean(axis=0) * kernel.uses_distance
        self._common -= self._middle
        self._norms = self._squared_norms(matrix, self._common) * kernel.uses_distance
        self._panels = self._in_panels(self._norms)

    def between(self, rows: SparsePoints) -> Floats:
        """K with one row for each of `rows`, and one column for each of the points."""
        kernel, matrix, points, inverted = self._kernel, rows.matrix, self._points, self._inverted
        common = self._common_columns(matrix, len(self._middle)) - self._middle
        if kernel.uses_distance:
            factor, own, theirs = -2.0, self._squared_norms(matrix, common), self._norms
            if (gap := rows.shift - points.shift).any():
                own, theirs = (
                    own + gap @ gap - 2 * (matrix @ gap),
                    theirs + 2 * (points.matrix @ gap),
                )
        else:
            factor, own, theirs = 1.0, np.zeros(len(rows)), self._norms
            if rows.shift.any() or points.shift.any():
                own, theirs = -(rows @ points.shift), -(points.matrix @ rows.shift)
        left = as_left(np.column_stack([factor * common, own, np.ones(len(rows))]))
        panels = self._panels if theirs is self._norms else self._in_panels(theirs)
        entries = matrix.indptr, matrix.indices, factor * matrix.data
        index = inverted.indptr, inverted.indices, inverted.data
        values = np.empty((len(rows), len(points)))
        strip = np.empty((STRIP_ROWS, len(panels) * panels.shape[2]))
        _fill_products(left, panels, strip, entries, self._places, index, values)
        if kernel.uses_distance and not kernel.steepness * theirs.max(initial=0) < _NARROW:
            self._mend_close_pairs(rows, own, values)
        transform(kernel.native, values.reshape(-1))
        return values

    def _in_panels(self, terms: Floats) -> Floats:
        """Two more columns add a term for each row and for each point to the product."""
        return in_panels(np.column_stack([self._common, np.ones(len(terms)), terms]))

    def _common_columns(self, matrix: Any, count: int) -> Floats:
        values = np.zeros((matrix.shape[0], count))
        _copy_common(matrix.indptr, matrix.indices, matrix.data, self._places, values)
        return values

    def _squared_norms(self, matrix: Any, common: Floats) -> Floats:
        rare = with_values(matrix, matrix.data**2) @ (self._places < 0).astype(np.float64)
        norms: Floats = rare + np.einsum("ij,ij->i", common, common)
        return norms

    def _mend_close_pairs(self, rows: SparsePoints, norms: Floats, distances: Floats) -> None:
        first, second = (distances < _CLOSE * norms[:, np.newaxis]).nonzero()
        step = 1 + _VALUES_PER_BLOCK * len(rows) // (rows.size + 1)
        for start in range(0, len(first), step):
            a, b = first[start : start + step], second[start : start + step]
            differences = rows.matrix[a] - self._points.matrix[b]
            gap = rows.shift - self._points.shift
            distances[a, b] = SparsePoints(differences, gap).squared_norms


def sum_sparse(kernel: Kernel, centres: Points, sums: Sums, points: Points) -> Floats:
    """One row for each of `sums`, one column for each point. Either side may be dense."""
    from scipy.sparse import csr_array

    centres, points = SparsePoints.of(centres), SparsePoints.of(points)
    totals = np.zeros((len(sums), len(points)))
    if not len(centres):
        return totals
    starts = np.cumsum([0, *(len(support) for support, _ in sums)])
    support, coefficients = map(np.concatenate, zip(*sums, strict=True))
    weights = csr_array((coefficients, support, starts), shape=(len(sums), len(centres)))
    if weights.nnz * 20 > len(sums) * len(centres):
        weights = weights.toarray()
    index, step = Index(kernel, centres), max(128, _VALUES_PER_BLOCK // len(centres))
    for first in range(0, len(points), step):
        totals[:, first : first + step] = weights @ index.between(points[first : first + step]).T
    return totals


def seen_from(plane: Plane, kernel: Kernel, centres: SparsePoints) -> tuple[Plane, Floats]:
    """The plane and the centres in four dimensions, with the same products and distances.

    Three span the plane's rows, and the fourth is each centre's distance from those.
    """
    if kernel.uses_distance:
        # A full column may lie far from 0, and is centred so that the squares do not cancel.
        matrix, (count, width) = centres.matrix, centres.shape
        is_full = np.bincount(matrix.indices, None, width) == count
        middle = is_full * np.bincount(matrix.indices, matrix.data, width) / max(count, 1)
        plane = Plane(plane.origin + centres.shift - middle, plane.across, plane.up)
        centres = SparsePoints.of(with_values(matrix, matrix.data - middle[matrix.indices]))
    basis = np.linalg.qr(np.column_stack([plane.across, plane.up, plane.origin])).Q
    within = centres @ basis
    beyond = np.sqrt(np.maximum(centres.squared_norms - (within**2).sum(axis=1), 0.0))
    parts = (np.append(part @ basis, 0.0) for part in (plane.origin, plane.across, plane.up))
    return Plane(*parts), np.column_stack([within, beyond])


@compiled
def _copy_common(starts: Ints, columns: Ints, values: Floats, places: Ints, out: Floats) -> None:
    for row in range(len(out)):
        for entry in range(starts[row], starts[row + 1]):
            if places[columns[entry]] >= 0:
                out[row, places[columns[entry]]] = values[entry]


@compiled
def _fill_products(
    left: Left,
    panels: Floats,
    strip: Floats,
    entries: tuple[Ints, Ints, Floats],
    places: Ints,
    index: tuple[Ints, Ints, Floats],
    out: Floats,
) -> None:
    starts, columns, values = entries
    first_user, users, their_values = index
    for row in range(len(out)):
        if row % STRIP_ROWS == 0:
            fill_strip(strip, left, row, panels, 0, out.shape[1])
        totals = strip[row % STRIP_ROWS, : out.shape[1]]
        for entry in range(starts[row], starts[row + 1]):
            column, value = columns[entry], values[entry]
            if places[column] < 0:
                # Unsigned indices spare numba the test for one that counts from the end.
                for k in range(np.uint32(first_user[column]), np.uint32(first_user[column + 1])):
                    totals[np.uint32(users[k])] += value * their_values[k]
        copy(out[row], totals)
