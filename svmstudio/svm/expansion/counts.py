"""Kernels of distance between rows of pixels or counts, which are whole multiples of one unit.

Single precision multiplies twice as fast, and it holds every whole number below 2²⁴ exactly.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.compiling import compiled_sums
from svmstudio.svm.expansion.products import MOST_FEATURES, STEEPEST, fill_matrix, used_columns
from svmstudio.svm.expansion.tiles import Left, Reals, as_left, in_panels, strip_for
from svmstudio.svm.kernels import Kernel

# No partial sum of x·z exceeds the larger squared length, so below this none is rounded.
_LARGEST_NORM = 2.0**24
_ROUNDING = 2 * float(np.finfo(np.float64).eps)  # that dividing by 255, say, has left in a value
_TRIAL_VALUES = 5_000
_PANEL_ROWS = 64


@dataclass(frozen=True, eq=False)
class Counts:
    """Some points, counted in units, as either side of a product."""

    kernel: Kernel
    unit: float
    left: Left
    panels: Reals
    norms: Floats  # the rows' squared lengths, and zeros to fill the last panel

    @classmethod
    def of_groups(
        cls, kernel: Kernel, points: Floats, groups: Sequence[Ints]
    ) -> list["Counts"] | None:
        """None for other data."""
        sample = np.abs(points[: 1 + _TRIAL_VALUES // points.shape[1]])
        unit = float(sample[sample > 0].min(initial=1.0))
        if not kernel.uses_distance or points.shape[1] > MOST_FEATURES:
            return None
        if not sample.max() < np.sqrt(_LARGEST_NORM) * unit:  # which rules out most measurements
            return None
        points = np.require(points, np.float64, ["C_CONTIGUOUS", "WRITEABLE"])
        columns, parts = used_columns(points), []
        for group in groups:
            rows = np.empty((len(group), len(columns)), np.float32)
            norms = np.zeros(len(group) + _PANEL_ROWS)
            largest = _count(points, group, unit, columns, rows, norms)
            if not (largest < _LARGEST_NORM and kernel.steepness * unit**2 * largest < STEEPEST):
                return None
            parts.append(cls(kernel, unit, as_left(rows), in_panels(rows), norms))
        return parts

    def matrix(self, other: "Counts") -> Floats:
        """K, with a column for each of the `other` points."""
        values, panels = np.empty((len(self.left.rows), len(other.left.rows))), other.panels
        native, lengths = self.kernel.native, (self.unit**2, self.norms, other.norms)
        fill_matrix(native, self.left, panels, strip_for(panels), lengths, other is self, values)
        return values


@compiled_sums
def _count(
    points: Floats, group: Ints, unit: float, columns: Ints, rows: Reals, norms: Floats
) -> float:
    """Fill `rows` and `norms`. Returns the largest norm, or ∞ if a value is between two counts."""
    counts, per_unit, largest = np.empty(points.shape[1]), 1 / unit, 0.0
    for index in range(len(group)):
        point, norm, misfits = points[group[index]], 0.0, 0
        for k in range(len(point)):
            count = counts[k] = np.rint(point[k] * per_unit)
            misfits += not abs(count * unit - point[k]) <= _ROUNDING * abs(point[k])
            norm += count * count
        if misfits:
            return np.inf
        row, norms[index], largest = rows[index], norm, max(largest, norm)
        for k in range(len(columns)):
            row[k] = counts[np.uintp(columns[k])]
    return largest
