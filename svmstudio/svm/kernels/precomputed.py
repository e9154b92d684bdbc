"""A kernel whose values are the data: each row holds its K with every training row."""

from typing import Self

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.errors import InputError
from svmstudio.base.monitor import Monitor
from svmstudio.data.dataset import Dataset
from svmstudio.data.preparation import Prepared
from svmstudio.data.sparse import Points, SparsePoints, dense, from_entries
from svmstudio.svm.kernels.kernel import Unproven

# A matrix that was written with a few digits is symmetric to this share of its largest value.
_ASYMMETRY = 1e-4


class Precomputed(Unproven):
    """A centre is a row of zeros with a 1 in its own column, so K(x, z) picks a value out of x."""

    name = "precomputed"
    title = "Precomputed"
    caption = "The table is the Gram matrix"
    latex = r"\mathrm{as\ given\ in\ the\ table}"
    formula = "dot"
    is_pairwise = takes_raw_rows = True
    grid_cost = 0
    rounding = 1e-6  # as LIBSVM's own tools write it

    @classmethod
    def objection(cls, data: Dataset) -> str:
        if data.own_columns is not None:
            return ""
        return (
            f"A table of {len(data):,} rows and {data.X.shape[1]:,} features is not a Gram matrix. "
            "Beside the labels it needs one column for each row, in the same order, or LIBSVM's "
            "form with each row's number at index 0."
        )

    def centres(self, points: Points, data: Dataset) -> Points:
        """K with a row that has no column is unknown, and so NaN."""
        own = np.full(len(data), -1) if data.own_columns is None else data.own_columns
        ones = np.where(own >= 0, 1.0, np.nan)
        columns, starts = np.maximum(own, 0), np.arange(len(data) + 1)
        return SparsePoints.of(from_entries(ones, columns, starts, points.shape[1]))

    def on(self, rows: Prepared) -> Self:
        if rows.data.own_columns is not None and rows.data.own_columns.min() < 0:
            raise InputError(
                "Some training rows have no column in the Gram matrix. "
                "Hold them out as test rows, or delete them."
            )
        return super().on(rows)

    def sample(self, rows: Prepared, chosen: Ints) -> Floats:
        return _symmetric(super().sample(rows, chosen))

    def matrix(self, a: Points, b: Points) -> Floats:
        picks = SparsePoints.of(b).matrix
        values: Floats = dense(a)[:, picks.indices] * picks.data
        return values

    def gram(self, rows: Prepared, monitor: Monitor) -> Floats:
        return _symmetric(self.matrix(rows.points, self.centres(rows.points, rows.data)))


def _symmetric(matrix: Floats) -> Floats:
    gaps = matrix - matrix.T
    if gaps.max() > _ASYMMETRY * max(matrix.max(), -matrix.min()):
        raise InputError(
            "The Gram matrix is not symmetric. Put its columns in the order of its rows, or "
            "average it with its transpose."
        )
    gaps *= -0.5
    gaps += matrix
    return gaps
