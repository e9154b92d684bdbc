"""Kβ for the RBF kernel in single precision, which takes a third of the time."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmstudio.base.arrays import Floats, Ints, nonzero_rows
from svmstudio.base.compiling import compiled

Singles = NDArray[np.float32]

_EPSILON = float(np.finfo(np.float32).eps)
# With a larger error in a value of K, float64 would have to mend G too often.
_LARGEST_ERROR = 2e-5
# A block of products stays in the processor's cache.
_POINTS_PER_BLOCK, _CENTRES_PER_BLOCK = 496, 256
# BLAS has a quicker way with a small product.
_FEW_FEATURES, _FEW_CENTRES = 32, 64

# Adding this leaves the nearest integer in a float's last bits.
_ROUNDER = np.float32(1.5 * 2**23)
# Lower powers add nothing, and would lead to denormal numbers, which are many times slower.
_LOWEST_POWER = np.float32(-60)
# Taylor's series of 2ʳ, for |r| ≤ ½.
_SERIES = tuple(np.float32(math.log(2) ** power / math.factorial(power)) for power in range(7))


class SingleRbf:
    """One matrix product of its two factors gives log₂ K."""

    is_cheap_to_sum = False

    def __init__(self, left: Singles, right: Singles, error: float) -> None:
        self._left, self._right = left, right
        self.error = error  # the likely error of Kβ, for ‖β‖ = 1

    @classmethod
    def of(cls, gamma: float, points: Floats) -> "SingleRbf | None":
        """None where the kernel is too narrow beside the spread of the points."""
        left = np.empty((len(points), points.shape[1] + 2), np.float32)
        scaled = left[:, :-2]
        np.subtract(points, points.mean(axis=0), out=scaled, casting="same_kind")
        scaled *= math.sqrt(2 * gamma / math.log(2))
        halves = np.einsum("ij,ij->i", scaled, scaled, dtype=np.float64) / 2
        # The sums are rounded, and so are the powers, in proportion to their terms.
        error = _EPSILON * (6 + float(halves.max()) / 4)
        if not error < _LARGEST_ERROR:
            return None
        left[:, -2], left[:, -1] = -halves, 1.0
        right = np.array(left.T, order="C")
        right[-2], right[-1] = 1.0, -halves
        return cls(left, right, error)

    def times(self, beta: Floats, rows: Ints | None = None) -> Floats:
        support = nonzero_rows(beta)
        centres, coefficients = self._left[support], beta[support].astype(np.float32)
        columns = self._right if rows is None else self._right.take(rows, axis=1)
        totals = np.zeros(columns.shape[1])
        step = _FEW_CENTRES if len(columns) < _FEW_FEATURES else _CENTRES_PER_BLOCK
        for first in range(0, len(totals), _POINTS_PER_BLOCK):
            block = columns[:, first : first + _POINTS_PER_BLOCK]
            for top in range(0, len(centres), step):
                powers = centres[top : top + step] @ block
                _add_powers_of_two(powers, coefficients[top:], totals[first:])
        return totals


@compiled
def _add_powers_of_two(powers: Singles, coefficients: Singles, totals: Floats) -> None:
    sums, c = np.zeros(powers.shape[1], np.float32), _SERIES
    for centre in range(len(powers)):
        row, coefficient = powers[centre], coefficients[centre]
        for k in range(len(row)):
            power = _LOWEST_POWER if row[k] < _LOWEST_POWER else row[k]
            shifted = power + _ROUNDER
            r = power - (shifted - _ROUNDER)
            series = c[0] + r * (
                c[1] + r * (c[2] + r * (c[3] + r * (c[4] + r * (c[5] + r * c[6]))))
            )
            # The whole part of the power is added to the exponent's bits.
            whole: Any = np.int32(np.float32(shifted).view(np.int32) << 23)
            value: Any = np.int32(np.float32(series).view(np.int32) + whole).view(np.float32)
            sums[k] += coefficient * value
    for k in range(len(sums)):
        totals[k] += sums[k]
