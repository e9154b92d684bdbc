"""Kernel expansions Σⱼ cⱼ K(zⱼ, x), each by the cheapest method that is exact to rounding."""

from collections.abc import Sequence

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.svm.expansion.chebyshev import interpolate_at_points
from svmstudio.svm.expansion.direct import sum_directly
from svmstudio.svm.kernels import Kernel
from svmstudio.svm.kernels.standard import normal_vector


def expand(kernel: Kernel, centres: Floats, coefficients: Floats, points: Floats) -> Floats:
    """One expansion at each of `points`."""
    values = _shortcut(kernel, centres, coefficients, points)
    if values is None:
        values = sum_directly(kernel, centres, [(np.arange(len(centres)), coefficients)], points)[0]
    return values


def expand_several(
    kernel: Kernel, centres: Floats, sums: Sequence[tuple[Ints, Floats]], points: Floats
) -> Floats:
    """One row for each of `sums`, which gives rows of `centres` and their coefficients."""
    rows = []
    for support, coefficients in sums:
        values = _shortcut(kernel, centres[support], coefficients, points)
        if values is None:
            # Summed together, the expansions share their kernel values.
            return sum_directly(kernel, centres, sums, points)
        rows.append(values)
    return np.array(rows)


def _shortcut(
    kernel: Kernel, centres: Floats, coefficients: Floats, points: Floats
) -> Floats | None:
    if kernel.is_linear:
        return points @ normal_vector(centres, coefficients)
    if points.shape[1] == 2:
        return interpolate_at_points(kernel, centres, coefficients, points)
    return None
