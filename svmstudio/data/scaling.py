"""Imputation and scaling, learned from the training rows and kept in the model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.parameters import MORE_SETTINGS, Choice, Toggle

SCALE = Choice(
    "scale",
    "Scaling",
    options={"none": "None", "standard": "Standardise", "minmax": "To [−1, 1]"},
    section=MORE_SETTINGS,
    tooltip="Put the features on one scale before fitting; the model keeps the scaling",
)
IMPUTE = Toggle(
    "impute",
    "Means for missing values",
    section=None,
    has_flag=False,  # It is chosen with the table, by `--missing`.
    tooltip="Fill each gap with the mean of its column in the training rows",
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
        return bool(self.offset.any() or (self.spread != 1).any())

    def matches(self, other: "Scaling") -> bool:
        return self._bytes == other._bytes

    @property
    def _bytes(self) -> list[bytes]:
        return [
            part.tobytes() for part in (self.offset, self.spread, self.fill) if part is not None
        ]

    def apply(self, X: Floats) -> Floats:
        if self.fill is not None:
            X = np.where(np.isnan(X), self.fill, X)
        return (X - self.offset) / self.spread if self.rescales else X

    def undo(self, scaled: Floats) -> Floats:
        return scaled * self.spread + self.offset


def learn_scaling(X: Floats, method: str, impute: bool = False) -> Scaling:
    """Missing values are filled with the column's mean. A constant column maps to 0."""
    fill = _present_mean(X) if impute else None
    plain = Scaling(np.zeros(X.shape[1]), np.ones(X.shape[1]), fill)
    if method == "none":
        return plain
    X = plain.apply(X)
    low, high = X.min(axis=0), X.max(axis=0)
    if method == "standard":
        offset, spread = X.mean(axis=0), X.std(axis=0)
    else:
        offset, spread = (high + low) / 2, (high - low) / 2
    varies = (high > low) & (spread > 0)
    return Scaling(np.where(varies, offset, low), np.where(varies, spread, 1.0), fill)


def _present_mean(X: Floats) -> Floats:
    present = np.count_nonzero(~np.isnan(X), axis=0)
    mean: Floats = np.nansum(X, axis=0) / np.maximum(present, 1)
    return mean
