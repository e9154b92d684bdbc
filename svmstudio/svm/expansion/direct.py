"""Expansions summed term by term: a block of points at a time, or a whole grid by its axes."""

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.compiling import compiled
from svmstudio.svm.expansion.products import Factor, Terms
from svmstudio.svm.kernels import Kernel
from svmstudio.svm.kernels.kernel import Sums, terms_by_centre
from svmstudio.svm.loops import NativeKernel, add_multiple, kernel_row, transform

# A block of points, feature by feature, stays in the processor's cache.
# Rows of 512 would all fall into the same few cache lines.
_POINTS_PER_BLOCK, _VALUES_PER_ROW = 496, 12_000
# Of the points that are copied at a time, as a factor of a product.
_VALUES_PER_FACTOR = 200_000
# Fewer multiplications do not repay making the factors.
_LEAST_WORK_FOR_PRODUCTS = 700_000

# Products of smaller factors would be denormal numbers, which are many times slower.
_NEGLIGIBLE = 1e-100
_CENTRES_PER_GRID_BLOCK = 2048


def sum_directly(kernel: Kernel, centres: Floats, sums: Sums, points: Floats) -> Floats:
    """One row for each of `sums`, one column for each point."""
    if len(sums) == 1:
        return sum_one(kernel, centres[sums[0][0]], sums[0][1], points)[np.newaxis]
    return _sum_terms(kernel, centres, terms_by_centre(sums, len(centres)), len(sums), points)


def sum_one(kernel: Kernel, centres: Floats, coefficients: Floats, points: Floats) -> Floats:
    return _sum_terms(kernel, centres, _one_each(coefficients), 1, points).reshape(-1)


def sum_among(kernel: Kernel, centres: Floats, coefficients: Floats) -> Floats:
    """One expansion at its own centres. K is symmetric there, so half of it is enough."""
    if (factor := Factor.if_suitable(kernel, centres)) is None:
        return sum_one(kernel, centres, coefficients, centres)
    return factor.sums(_one_each(coefficients), 1, factor).reshape(-1)


def _one_each(coefficients: Floats) -> Terms:
    count = len(coefficients)
    return np.arange(count + 1), np.zeros(count, np.intp), np.array(coefficients)


def _sum_terms(kernel: Kernel, centres: Floats, terms: Terms, count: int, points: Floats) -> Floats:
    totals = np.zeros((count, len(points)))
    if not len(centres) or not len(points):
        return totals
    is_large = centres.size * len(points) >= _LEAST_WORK_FOR_PRODUCTS
    if is_large and (factor := Factor.if_suitable(kernel, centres)):
        step = max(64, _VALUES_PER_FACTOR // points.shape[1] // 64 * 64)
        for first in range(0, len(points), step):
            block = slice(first, first + step)
            totals[:, block] = factor.sums(terms, count, factor.beside(points[block]))
        return totals
    step = max(_POINTS_PER_BLOCK, _VALUES_PER_ROW // (points.shape[1] + 2))
    for first in range(0, len(points), step):
        columns = np.array(points[first : first + step].T, order="C")
        row = np.empty(columns.shape[1])
        _add_terms(kernel.native, centres, columns, row, *terms, totals, first)
    return totals


@compiled
def _add_terms(
    kernel: NativeKernel,
    centres: Floats,
    columns: Floats,
    row: Floats,
    starts: Ints,
    outputs: Ints,
    coefficients: Floats,
    totals: Floats,
    first: int,
) -> None:
    for centre in range(len(centres)):
        kernel_row(kernel, centres[centre], columns, row)
        for term in range(starts[centre], starts[centre + 1]):
            add_multiple(totals[outputs[term], first : first + len(row)], row, coefficients[term])


def sum_on_grid(
    kernel: Kernel, centres: Floats, coefficients: Floats, xs: Floats, ys: Floats
) -> Floats:
    """One matrix product with the axes (y, x), for a kernel that is a product over the axes."""
    native = kernel.native
    total = np.zeros((len(ys), len(xs)))
    for first in range(0, len(centres), _CENTRES_PER_GRID_BLOCK):
        block = slice(first, first + _CENTRES_PER_GRID_BLOCK)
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
