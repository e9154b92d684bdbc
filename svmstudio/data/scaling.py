"""Imputation and scaling, learned from the training rows and kept in the model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.limits import check_shape
from svmstudio.base.parameters import MORE_SETTINGS, Choice, Toggle
from svmstudio.data.dataset import Feature, column_names
from svmstudio.data.sparse import (
    Matrix,
    Points,
    Sparse,
    SparsePoints,
    as_sparse,
    column_moments,
    column_ranges,
    from_entries,
    is_sparse,
    with_values,
)

_FAR = 4  # spreads from 0

SCALE = Choice(
    "scale",
    "Scaling",
    options={"none": "None", "standard": "Standardise", "minmax": "To [−1, 1]"},
    section=MORE_SETTINGS,
    tooltip="Put the features on one scale before training; the model keeps the scaling",
)
IMPUTE = Toggle(
    "impute",
    "Means for missing values",
    section=None,
    has_flag=False,  # It is chosen with the table, by `--missing`.
    tooltip="Fill in each missing value with the mean of its column in the training rows",
)


@dataclass(frozen=True, eq=False)
class Scaling:
    """Replaces NaN by `fill`, then maps x to (x − offset) / spread, column by column."""

    offset: Floats
    spread: Floats
    fill: Floats | None = None  # None: a row with a missing value cannot be scored

    @classmethod
    def identity(cls, columns: int) -> "Scaling":
        return cls(np.zeros(columns), np.ones(columns))

    @cached_property
    def rescales(self) -> bool:
        return bool(np.count_nonzero(self.offset) or np.count_nonzero(self.spread != 1))

    def matches(self, other: "Scaling") -> bool:
        return self._bytes == other._bytes

    @property
    def _bytes(self) -> list[bytes]:
        return [
            part.tobytes() for part in (self.offset, self.spread, self.fill) if part is not None
        ]

    def encode(self, X: Matrix) -> Matrix:
        """The rows as numbers, before they are scaled."""
        return X

    def columns(self, features: Sequence[Feature]) -> tuple[str, ...]:
        """The names of the columns that `apply` gives."""
        return column_names(features)

    def owners(self, features: Sequence[Feature]) -> Ints:
        """The feature that each of those columns comes from."""
        return np.repeat(np.arange(len(features)), [len(feature.columns) for feature in features])

    def apply(self, X: Matrix) -> Points:
        if is_sparse(X):
            return self._apply_to_sparse(X)
        if self.fill is not None:
            X = np.where(np.isnan(X), self.fill, X)
        return (X - self.offset) / self.spread if self.rescales else X

    def undo(self, scaled: Points) -> Matrix:
        if not isinstance(scaled, SparsePoints):
            return scaled * self.spread + self.offset if self.rescales else scaled
        matrix = scaled.matrix
        rest = (self.offset / self.spread - scaled.shift) * self.spread
        return _plus_row(with_values(matrix, matrix.data * self.spread[matrix.indices]), rest)

    @cached_property
    def uncentred(self) -> "Scaling":
        """Without the offsets that would fill in a sparse column.

        An offset that is large beside the spread stays, since rounding would otherwise drown the
        column. Hardly any of such a column's values are 0.
        """
        return replace(self, offset=self.offset * (np.abs(self.offset) > _FAR * self.spread))

    @cached_property
    def _shift(self) -> Floats:
        return (self.offset - self.uncentred.offset) / self.spread

    def _apply_to_sparse(self, X: Sparse) -> SparsePoints:
        if self.fill is not None:
            X = with_values(X, np.where(np.isnan(X.data), self.fill[X.indices], X.data))
        if self.rescales:
            X = _plus_row(X, -self.uncentred.offset)
            X = with_values(X, X.data / self.spread[X.indices])
        return SparsePoints(X, self._shift)


def _plus_row(X: Sparse, row: Floats) -> Sparse:
    if not len(columns := row.nonzero()[0]):
        return X
    count = X.shape[0]
    check_shape("The scaled data", count, len(row), X.nnz + count * len(columns))
    starts = np.arange(count + 1) * len(columns)
    repeated = from_entries(np.tile(row[columns], count), np.tile(columns, count), starts, len(row))
    return as_sparse(X + repeated)


def learn_scaling(X: Matrix, method: str, impute: bool = False) -> Scaling:
    """Missing values are filled with the column's mean. A constant column maps to 0."""
    fill = _present_mean(X) if impute else None
    plain = Scaling(np.zeros(X.shape[1]), np.ones(X.shape[1]), fill)
    if method == "none":
        return plain
    filled = plain.apply(X)
    low, high = column_ranges(filled)
    if method == "standard":
        offset, variance = column_moments(filled)
        spread = np.sqrt(variance)
    else:
        offset, spread = (high + low) / 2, (high - low) / 2
    varies = (high > low) & (spread > 0)
    return Scaling(np.where(varies, offset, low), np.where(varies, spread, 1.0), fill)


def _present_mean(X: Matrix) -> Floats:
    if not isinstance(X, np.ndarray):
        (count, width), gaps = X.shape, np.isnan(X.data)
        totals = np.bincount(X.indices, np.where(gaps, 0.0, X.data), width)
        return np.asarray(totals / np.maximum(count - np.bincount(X.indices[gaps], None, width), 1))
    present = np.count_nonzero(~np.isnan(X), axis=0)
    mean: Floats = np.nansum(X, axis=0) / np.maximum(present, 1)
    return mean
