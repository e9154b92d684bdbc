"""Sparse rows as a model file or a project holds them."""

from typing import Annotated, Self

import msgspec
import numpy as np

from svmstudio.base.versioned import require
from svmstudio.data.sparse import Points, SparsePoints, from_entries

_Index = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]


class StoredSparse(msgspec.Struct, omit_defaults=True):
    """Row i has the `values` from `starts[i]` to `starts[i + 1]`, in those `columns`."""

    starts: list[_Index]
    columns: list[_Index]
    values: list[float | None]  # null for a missing value
    shift: list[float] | None = None  # to be subtracted from every row

    @classmethod
    def of(cls, rows: Points) -> Self:
        points = SparsePoints.of(rows)
        matrix, shift = points.matrix, points.shift.tolist() if points.shift.any() else None
        return cls(matrix.indptr.tolist(), matrix.indices.tolist(), matrix.data.tolist(), shift)

    def restore(self, width: int) -> SparsePoints:
        count, starts = len(self.values), np.array(self.starts, np.intp)
        is_whole = self.starts[:1] == [0] and self.starts[-1] == len(self.columns) == count
        require(is_whole and (np.diff(starts) >= 0).all(), "its sparse rows do not add up")
        require(max(self.columns, default=-1) < width, "a sparse row has a column too many")
        shift = np.zeros(width) if self.shift is None else np.array(self.shift)
        require(len(shift) == width, "`shift` does not have one number for each column")
        values = np.array(self.values, np.float64)
        return SparsePoints(from_entries(values, self.columns, starts, width), shift)
