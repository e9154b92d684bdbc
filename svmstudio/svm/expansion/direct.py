"""Expansions summed term by term: a block of points at a time, or a whole grid by its axes."""

from itertools import combinations_with_replacement

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.compiling import compiled
from svmstudio.svm.kernels import Kernel
from svmstudio.svm.kernels.kernel import Sums, terms_by_centre
from svmstudio.svm.loops import NativeKernel, add_multiple, kernel_row, transform

# A block of this many points by this many centres stays in the processor's cache.
# Rows of 512 would all fall into the same few cache lines.
_POINTS_PER_BLOCK = 496
_CENTRES_PER_BLOCK = 256
_SIDE = 336  # of a square block
_VALUES_PER_ROW = 12_000
_FEATURES_FOR_PRODUCTS = 8

# Products of smaller factors would be denormal numbers, which are many times slower.
_NEGLIGIBLE = 1e-100
_CENTRES_PER_GRID_BLOCK = 2048


def sum_directly(kernel: Kernel, centres: Floats, sums: Sums, points: Floats) -> Floats:
    """One row for each of `sums`, one column for each point."""
    if len(sums) == 1:
        return sum_one(kernel, centres[sums[0][0]], sums[0][1], points)[np.newaxis]
    return _sum_terms(kernel, centres, terms_by_centre(sums, len(centres)), len(sums), points)


def sum_one(kernel: Kernel, centres: Floats, coefficients: Floats, points: Floats) -> Floats:
    terms = np.arange(len(centres) + 1), np.zeros(len(centres), np.intp), np.array(coefficients)
    return _sum_terms(kernel, centres, terms, 1, points).reshape(-1)


def _sum_terms(
    kernel: Kernel, centres: Floats, terms: tuple[Ints, Ints, Floats], count: int, points: Floats
) -> Floats:
    totals = np.zeros((count, len(points)))
    if not len(centres) or not len(points):
        return totals
    native, (starts, outputs, coefficients) = kernel.native, terms
    factors = product_factors(kernel, centres, points) if len(centres) > 8 else None
    if factors is None:
        step = max(_POINTS_PER_BLOCK, _VALUES_PER_ROW // (points.shape[1] + 2))
        for first in range(0, len(points), step):
            columns = np.array(points[first : first + step].T, order="C")
            row = np.empty(columns.shape[1])
            _add_terms(native, centres, columns, row, starts, outputs, coefficients, totals, first)
        return totals
    left, right = factors
    for first in range(0, len(points), _POINTS_PER_BLOCK):
        block = right[first : first + _POINTS_PER_BLOCK].T
        for top in range(0, len(centres), _CENTRES_PER_BLOCK):
            products = left[top : top + _CENTRES_PER_BLOCK] @ block
            _add_products(native, products, starts[top:], outputs, coefficients, totals, first)
    return totals


def sum_among(kernel: Kernel, centres: Floats, coefficients: Floats) -> Floats:
    """One expansion at its own centres. K is symmetric there, so half of it is enough."""
    if (factors := product_factors(kernel, centres, centres)) is None:
        return sum_one(kernel, centres, coefficients, centres)
    (left, right), totals = factors, np.zeros(len(centres))
    blocks = [slice(top, top + _SIDE) for top in range(0, len(centres), _SIDE)]
    for rows, columns in combinations_with_replacement(blocks, 2):
        values = left[rows] @ right[columns].T
        transform(kernel.native, values.reshape(-1))
        totals[rows] += values @ coefficients[columns]
        if rows != columns:
            totals[columns] += coefficients[rows] @ values
    return totals


def product_factors(kernel: Kernel, a: Floats, b: Floats) -> tuple[Floats, Floats] | None:
    """Matrices with s = left @ right.T, where one product is both faster and accurate."""
    if a.shape[1] < _FEATURES_FOR_PRODUCTS:
        return None
    if not kernel.uses_distance:
        return a, b
    middle = a.mean(axis=0)
    a, b = a - middle, b - middle
    a_norms, b_norms = np.einsum("ij,ij->i", a, a), np.einsum("ij,ij->i", b, b)
    if not products_are_accurate(kernel, a_norms):
        return None
    return (
        np.column_stack([-2 * a, a_norms, np.ones(len(a))]),
        np.column_stack([b, np.ones(len(b)), b_norms]),
    )


def products_are_accurate(kernel: Kernel, norms: Floats) -> bool:
    """‖a‖² + ‖b‖² − 2a·b cancels badly when the kernel is narrow beside the data's spread."""
    return kernel.steepness * float(norms.max()) < 100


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


@compiled
def _add_products(
    kernel: NativeKernel,
    products: Floats,
    starts: Ints,
    outputs: Ints,
    coefficients: Floats,
    totals: Floats,
    first: int,
) -> None:
    for centre in range(len(products)):
        row = products[centre]
        transform(kernel, row)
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
