"""Kernel values between rows of many features, from one matrix product.

For a kernel of distance, two more columns make that product ‖x‖² + ‖z‖² − 2x·z.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.compiling import compiled, compiled_sums
from svmstudio.svm.expansion.tiles import (
    STRIP_ROWS,
    Left,
    Reals,
    as_left,
    fill_strip,
    in_panels,
    is_worth_listing,
    strip_for,
    trial_rows,
)
from svmstudio.svm.kernels import Kernel
from svmstudio.svm.loops import NativeKernel, add_multiple, copy, dot, transform

Terms = tuple[Ints, Ints, Floats]  # as from `terms_by_centre`

_FEWEST_FEATURES, _FEWEST_POINTS = 8, 9
# Beyond this a panel outgrows the caches, and the product dwarfs all else, so BLAS does better.
MOST_FEATURES = 3_000
STEEPEST = 100  # a kernel's steepness times a squared length, by which rounding errors grow
_WHOLE_VECTORS = 32  # The kernel's loop is quickest on a multiple of so many values.
_NO_LENGTHS = 1.0, np.empty(0), np.empty(0)


@dataclass(frozen=True, eq=False)
class Factor:
    """Some points, as either side of the product."""

    kernel: Kernel
    rows: Reals
    columns: Ints  # of the points, that `rows` holds
    middle: Floats | None  # from which they are measured, for a kernel of distance

    @classmethod
    def of(cls, kernel: Kernel, points: Floats) -> "Factor":
        return cls._blank(kernel, points, np.arange(points.shape[1])).beside(points)

    @classmethod
    def of_groups(cls, kernel: Kernel, points: Floats, groups: Sequence[Ints]) -> list["Factor"]:
        blank = cls._blank(kernel, points, used_columns(points))
        return [blank.beside(points.take(rows, axis=0)) for rows in groups]

    @classmethod
    def _blank(cls, kernel: Kernel, points: Floats, columns: Ints) -> "Factor":
        return cls(kernel, points[:0], columns, _middle(points) if kernel.uses_distance else None)

    @classmethod
    def if_suitable(cls, kernel: Kernel, points: Floats) -> "Factor | None":
        """Where a product is both quicker than the direct sum, and accurate."""
        if points.shape[1] < _FEWEST_FEATURES or len(points) < _FEWEST_POINTS:
            return None
        return factor if (factor := cls.of(kernel, points)).is_accurate else None

    @property
    def is_accurate(self) -> bool:
        """‖x‖² + ‖z‖² − 2x·z cancels badly when the kernel is narrow beside the data's spread."""
        return (
            self.middle is None or self.kernel.steepness * float(self.rows[:, -2].max()) < STEEPEST
        )

    def beside(self, points: Floats) -> "Factor":
        """Other points, that can be multiplied with these."""
        points = np.require(points, np.float64, ["C_CONTIGUOUS", "WRITEABLE"])
        if self.middle is None:
            is_all = len(self.columns) == points.shape[1]
            return self.with_rows(points if is_all else points.take(self.columns, axis=1))
        rows = np.empty((len(points), len(self.columns) + 2))
        _centre(points, self.middle, self.columns, rows)
        return self.with_rows(rows)

    def with_rows(self, rows: Reals) -> "Factor":
        return Factor(self.kernel, rows, self.columns, self.middle)

    @cached_property
    def left(self) -> Left:
        return as_left(self.rows)

    @cached_property
    def panels(self) -> Reals:
        panels = in_panels(self.rows)
        if self.middle is not None:
            panels[:, :-2] *= -2
            panels[:, -2:] = panels[:, :-3:-1]
        return panels

    def matrix(self, other: "Factor") -> Floats:
        """K, with a column for each of the `other` points."""
        if len(self.columns) > MOST_FEATURES:
            return self._wide_matrix(other)
        values, panels = np.empty((len(self.rows), len(other.rows))), other.panels
        native, strip = self.kernel.native, strip_for(panels)
        fill_matrix(native, self.left, panels, strip, _NO_LENGTHS, other is self, values)
        return values

    def _wide_matrix(self, other: "Factor") -> Floats:
        width = len(self.columns)
        values: Floats = self.rows[:, :width] @ other.rows[:, :width].T
        if self.middle is not None:
            values = np.maximum(self.rows[:, -2:-1] + other.rows[:, -2] - 2 * values, 0.0)
            if other is self:
                np.fill_diagonal(values, 0.0)
        transform(self.kernel.native, values.reshape(-1))
        return values

    def sums(self, terms: Terms, count: int, other: "Factor") -> Floats:
        """`count` expansions about these points, at the `other` ones. At their own, only one."""
        totals, panels = np.zeros((count, len(other.rows))), other.panels
        strip = strip_for(panels)
        _add_sums(self.kernel.native, self.left, panels, strip, other is self, terms, totals)
        return totals


def used_columns(points: Floats) -> Ints:
    """Images have blank borders. A column of zeros adds to no product and to no distance."""
    is_used = points.any(axis=0)
    return np.flatnonzero(is_used | ~is_used.any())


def _middle(points: Floats) -> Floats:
    """The mean, or the columns' floors where most values are on them, and so become zeros.

    A value that a fifth of a column has lies within two standard deviations of the mean.
    """
    trial = trial_rows(points)
    floor, mean = trial.min(axis=0), np.ones(len(points)) @ points / len(points)
    is_above = trial > floor
    if not is_worth_listing(is_above):
        return mean
    return np.where(is_above.mean(axis=0) <= 0.8, floor, mean)


@compiled_sums
def _centre(points: Floats, middle: Floats, columns: Ints, rows: Floats) -> None:
    """Each row becomes x − middle, its squared length, and 1."""
    for index in range(len(points)):
        point, row, norm = points[index], rows[index], 0.0
        if len(columns) == len(point):
            for k in range(len(point)):
                row[k] = point[k] - middle[k]
        else:
            for k in range(len(columns)):
                row[k] = point[np.uintp(columns[k])] - middle[np.uintp(columns[k])]
        for k in range(len(columns)):
            norm += row[k] * row[k]
        row[-2], row[-1] = norm, 1.0


@compiled
def fill_matrix(
    kernel: NativeKernel,
    left: Left,
    panels: Reals,
    strip: Reals,
    lengths: tuple[float, Floats, Floats],
    is_square: bool,
    out: Floats,
) -> None:
    """Where the product lacks them, `lengths` has a scale and each side's squared lengths."""
    (scale, row_norms, column_norms), room = lengths, np.empty(strip.shape[1])
    for first in range(0, out.shape[1], strip.shape[1]):
        last = min(first + strip.shape[1], out.shape[1])
        for top in range(0, last if is_square else len(out), STRIP_ROWS):
            # Of a square, only the panels from the diagonal on.
            start = max(first, top - top % panels.shape[2]) if is_square else first
            fill_strip(strip, left, top, panels, start, last - start)
            for row in range(top, min(top + STRIP_ROWS, len(out))):
                values = room[: last - start + (start - last) % _WHOLE_VECTORS]
                products = strip[row - top]
                if len(row_norms):
                    own, others = row_norms[row], column_norms[start:]
                    for k in range(len(values)):
                        values[k] = scale * (own + others[k] - 2.0 * products[k])
                else:
                    least = 0.0 if kernel.uses_distance else -np.inf
                    for k in range(len(values)):
                        values[k] = least if products[k] < least else products[k]
                if kernel.uses_distance and is_square and start <= row < last:
                    values[row - start] = 0.0
                transform(kernel, values)
                copy(out[row, start:], values[: last - start])
    for first in range(0, len(out) if is_square else 0, 16):
        for row in range(first + 1, len(out)):
            for column in range(np.uintp(first), np.uintp(min(first + 16, row))):
                out[np.uintp(row), column] = out[column, np.uintp(row)]


@compiled
def _add_sums(
    kernel: NativeKernel,
    left: Left,
    panels: Floats,
    strip: Floats,
    is_square: bool,
    terms: Terms,
    totals: Floats,
) -> None:
    starts, outputs, coefficients = terms
    for first in range(0, totals.shape[1], strip.shape[1]):
        last = min(first + strip.shape[1], totals.shape[1])
        height = last if is_square else len(left.rows)
        for top in range(0, height, STRIP_ROWS):
            fill_strip(strip, left, top, panels, first, last - first)
            for row in range(top, min(top + STRIP_ROWS, height)):
                values = strip[row - top, : last - first]
                transform(kernel, values)
                for term in range(starts[row], starts[row + 1]):
                    add_multiple(totals[outputs[term], first:last], values, coefficients[term])
                # A value above the diagonal blocks stands for its mirror image too.
                if is_square and row < first:
                    totals[0, row] += dot(values, coefficients[first:last])
