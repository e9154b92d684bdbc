"""Kβ for the RBF kernel in single precision, which takes a third of the time."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmstudio.base.arrays import Floats, Ints, nonzero_rows
from svmstudio.base.compiling import compiled, compiled_part
from svmstudio.svm.expansion.products import Factor
from svmstudio.svm.expansion.tiles import STRIP_ROWS, Left, as_left, fill_strip, strip_for
from svmstudio.svm.kernels.standard import Rbf

Singles = NDArray[np.float32]

_EPSILON = float(np.finfo(np.float32).eps)
# With a larger error in a value of K, float64 would have to mend G too often.
_LARGEST_ERROR = 2e-5
# So many terms are added in single precision, before their sum joins the rest.
_TERMS_PER_SUM = 16 * STRIP_ROWS

# Adding this leaves the nearest integer in a float's last bits.
_ROUNDER = np.float32(1.5 * 2**23)
# Lower powers add nothing, and would lead to denormal numbers, which are many times slower.
_LOWEST_POWER = np.float32(-60)
# Taylor's series of 2ʳ, for |r| ≤ ½.
_SERIES = tuple(np.float32(math.log(2) ** power / math.factorial(power)) for power in range(7))


class SingleRbf:
    """Its points are scaled so that their squared distance is −log₂ K."""

    is_cheap_to_sum = False

    def __init__(self, factor: Factor, error: float) -> None:
        self._factor = factor
        self.error = error  # the likely error of Kβ, for ‖β‖ = 1

    @classmethod
    def of(cls, kernel: Rbf, points: Floats) -> "SingleRbf | None":
        """None where the kernel is too narrow beside the spread of the points."""
        factor, scale = Factor.of(kernel, points), kernel.gamma / math.log(2)
        # The sums are rounded, and so are the powers, in proportion to their terms.
        error = _EPSILON * (6 + scale * float(factor.rows[:, -2].max()) / 4)
        if not error < _LARGEST_ERROR:
            return None
        factor.rows[:, :-2] *= math.sqrt(scale)
        factor.rows[:, -2] *= scale
        return cls(factor.with_rows(factor.rows.astype(np.float32)), error)

    def times(self, beta: Floats, rows: Ints | None = None) -> Floats:
        support, factor = nonzero_rows(beta), self._factor
        centres, coefficients = as_left(factor.rows[support]), beta[support].astype(np.float32)
        points = factor if rows is None else factor.with_rows(factor.rows.take(rows, axis=0))
        totals = np.zeros(len(points.rows))
        _add_terms(centres, coefficients, points.panels, strip_for(points.panels), totals)
        return totals


@compiled
def _add_terms(
    centres: Left, coefficients: Singles, panels: Singles, strip: Singles, totals: Floats
) -> None:
    sums, count = np.zeros(strip.shape[1], np.float32), len(coefficients)
    for first in range(0, len(totals), len(sums)):
        own = totals[first : first + len(sums)]
        for top in range(0, count, STRIP_ROWS):
            fill_strip(strip, centres, top, panels, first, len(own))
            for row in range(min(STRIP_ROWS, count - top)):
                _add_powers_of_half(sums[: len(own)], strip[row], coefficients[top + row])
            if top % _TERMS_PER_SUM == 0 or top + STRIP_ROWS >= count:
                for k in range(len(own)):
                    own[k] += sums[k]
                    sums[k] = 0.0


@compiled_part
def _add_powers_of_half(sums: Singles, exponents: Singles, coefficient: np.float32) -> None:
    c = _SERIES
    for k in range(len(sums)):
        power = _LOWEST_POWER if -exponents[k] < _LOWEST_POWER else -exponents[k]
        shifted = power + _ROUNDER
        r = power - (shifted - _ROUNDER)
        series = c[0] + r * (c[1] + r * (c[2] + r * (c[3] + r * (c[4] + r * (c[5] + r * c[6])))))
        # The whole part of the power is added to the exponent's bits.
        whole: Any = np.int32(np.float32(shifted).view(np.int32) << 23)
        value: Any = np.int32(np.float32(series).view(np.int32) + whole).view(np.float32)
        sums[k] += coefficient * value
