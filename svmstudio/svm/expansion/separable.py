"""An expansion on a grid as one matrix product, for a kernel that is a product over the axes."""

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.compiling import compiled
from svmstudio.svm.kernels import Kernel
from svmstudio.svm.loops import NativeKernel, transform

# Products of smaller factors would be denormal numbers, which are many times slower.
_NEGLIGIBLE = 1e-100
_CENTRES_PER_BLOCK = 2048


def sum_on_grid(
    kernel: Kernel, centres: Floats, coefficients: Floats, xs: Floats, ys: Floats
) -> Floats:
    """The expansion about centres in the plane, with the axes (y, x)."""
    native = kernel.native
    total = np.zeros((len(ys), len(xs)))
    for first in range(0, len(centres), _CENTRES_PER_BLOCK):
        block = slice(first, first + _CENTRES_PER_BLOCK)
        across = _axis_factors(native, centres[block, 0], xs)
        up = _axis_factors(native, centres[block, 1], ys)
        up *= coefficients[block]
        total += up @ across.T
    return total


def _axis_factors(kernel: NativeKernel, centres: Floats, positions: Floats) -> Floats:
    factors = np.empty((len(positions), len(centres)))
    _fill_factors(kernel, centres.copy(), np.array(positions, dtype=np.float64), factors)
    return factors


@compiled
def _fill_factors(
    kernel: NativeKernel, centres: Floats, positions: Floats, factors: Floats
) -> None:
    for index in range(len(positions)):
        row, position = factors[index], positions[index]
        for k in range(len(row)):
            row[k] = (centres[k] - position) * (centres[k] - position)
        transform(kernel, row)
        for k in range(len(row)):
            row[k] = 0.0 if row[k] < _NEGLIGIBLE else row[k]
