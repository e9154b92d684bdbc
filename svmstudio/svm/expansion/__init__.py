"""Kernel expansions Σⱼ cⱼ K(zⱼ, x), each by the cheapest method that is exact to rounding."""

from functools import partial
from typing import Any

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.data.projection import Plane
from svmstudio.data.sparse import Points, SparsePoints, compact, dense, from_entries, is_sparse
from svmstudio.svm.expansion.chebyshev import (
    Interval,
    interpolate_at_points,
    interpolate_on_line,
    is_tame,
)
from svmstudio.svm.expansion.direct import sum_directly, sum_on_grid, sum_one
from svmstudio.svm.expansion.products import Factor
from svmstudio.svm.expansion.sparse import seen_from, sum_sparse
from svmstudio.svm.kernels import Kernel
from svmstudio.svm.kernels.kernel import Sums, terms_by_centre
from svmstudio.svm.kernels.standard import normal_vector

# Below this many centres a separable sum costs less than interpolating it.
_CENTRES_FOR_INTERPOLATION = 100
_VALUES_PER_BLOCK = 100_000


def expand(kernel: Kernel, centres: Points, coefficients: Floats, points: Points) -> Floats:
    """One expansion at each of `points`."""
    if kernel.is_pairwise:
        return _sum_pairwise(kernel, centres, coefficients, points)
    if (values := _shortcut(kernel, centres, coefficients, points)) is not None:
        return values
    if is_sparse(centres) or is_sparse(points):
        return sum_sparse(
            kernel, centres, [(np.arange(len(centres)), coefficients)], points
        ).ravel()
    return sum_one(kernel, centres, coefficients, points)


def expand_several(kernel: Kernel, centres: Points, sums: Sums, points: Points) -> Floats:
    """One row for each of `sums`, one column for each point."""
    if kernel.is_pairwise:
        return _sum_pairwise(kernel, centres, as_columns(sums, len(centres)), points).T
    rows, may_be_short = [], kernel.is_linear or points.shape[1] <= 2
    for support, coefficients in sums:
        values = _shortcut(kernel, centres[support], coefficients, points) if may_be_short else None
        if values is None:
            # Summed together, the expansions share their kernel values.
            method = sum_sparse if is_sparse(centres) or is_sparse(points) else sum_directly
            return method(kernel, centres, sums, points)
        rows.append(values)
    return np.array(rows)


def kernel_matrix(kernel: Kernel, centres: Points, points: Points) -> Floats:
    """K, with a row for each centre and a column for each point."""
    is_plain = not (kernel.is_pairwise or is_sparse(centres) or is_sparse(points))
    if is_plain and (factor := Factor.if_suitable(kernel, centres)):
        return factor.matrix(factor.beside(points))
    return kernel.matrix(points, centres).T


def as_columns(sums: Sums, count: int) -> Any:
    """Each centre's coefficient in each sum. With many classes, most are 0."""
    starts, outputs, coefficients = terms_by_centre(sums, count)
    return compact(from_entries(coefficients, outputs, starts, len(sums)))


def _sum_pairwise(kernel: Kernel, centres: Points, weights: Any, points: Points) -> Floats:
    totals = np.zeros((len(points), *weights.shape[1:]))
    # Strings and sparse centres are indexed anew for each block, which a large one repays.
    is_plain = not (kernel.takes_strings or is_sparse(centres))
    step = max(128, _VALUES_PER_BLOCK * (1 if is_plain else 20) // max(1, len(centres)))
    for first in range(0, len(points) if len(centres) else 0, step):
        block = slice(first, first + step)
        totals[block] = kernel.matrix(points[block], centres) @ weights
    return totals


def _shortcut(
    kernel: Kernel, centres: Floats, coefficients: Floats, points: Floats
) -> Floats | None:
    if kernel.is_linear:
        return points @ normal_vector(centres, coefficients)
    if points.shape[1] == 1:
        return interpolate_on_line(kernel, centres, coefficients, points)
    if points.shape[1] == 2:
        return interpolate_at_points(kernel, dense(centres), coefficients, dense(points))
    return None


def expand_on_grid(
    kernel: Kernel, centres: Floats, sums: Sums, plane: Plane, xs: Floats, ys: Floats
) -> Floats:
    """The field that the canvas draws, on a grid in any plane, with the axes (sum, y, x)."""
    if kernel.is_pairwise:
        return _by_rows(kernel, centres, sums, plane, xs, ys)
    if isinstance(centres, SparsePoints):
        plane, centres = seen_from(plane, kernel, centres)
    lengths = np.linalg.norm([plane.across, plane.up], axis=1)
    is_square = abs(plane.across @ plane.up) < 1e-13 * lengths.prod()
    is_separable = kernel.is_product_over_axes and is_square
    exactly_at = partial(_by_axes if is_separable else _by_rows, kernel, centres, sums, plane)
    if is_separable and len(centres) < _CENTRES_FOR_INTERPOLATION:
        return exactly_at(xs, ys)

    reach = float(np.linalg.norm(centres, axis=1).max(initial=0))
    across = Interval.covering(kernel, xs, reach, lengths[0])
    up = Interval.covering(kernel, ys, reach, lengths[1])
    if across and up and 3 * across.count * up.count < len(xs) * len(ys):
        at_nodes = exactly_at(across.nodes, up.nodes)
        if kernel.uses_distance or all(
            is_tame(values, kernel, centres[support], coefficients)
            for values, (support, coefficients) in zip(at_nodes, sums, strict=True)
        ):
            return up.to_values(ys) @ at_nodes @ across.to_values(xs).T
    return exactly_at(xs, ys)


def _by_rows(
    kernel: Kernel, centres: Floats, sums: Sums, plane: Plane, xs: Floats, ys: Floats
) -> Floats:
    values = expand_several(kernel, centres, sums, plane.grid_rows(xs, ys))
    return values.reshape(len(sums), len(ys), len(xs))


def _by_axes(
    kernel: Kernel, centres: Floats, sums: Sums, plane: Plane, xs: Floats, ys: Floats
) -> Floats:
    axes = np.array([plane.across, plane.up])
    lengths = np.linalg.norm(axes, axis=1)
    axes /= lengths[:, np.newaxis]
    xs, ys, offsets = xs * lengths[0], ys * lengths[1], centres - plane.origin
    in_plane = offsets @ axes.T
    # A centre's distance from the plane only weakens its term.
    strength = kernel.profile(((offsets - in_plane @ axes) ** 2).sum(axis=1))
    strength[strength < 1e-80] = 0
    return np.array(
        [
            sum_on_grid(kernel, in_plane[support], coefficients * strength[support], xs, ys)
            for support, coefficients in sums
        ]
    )
