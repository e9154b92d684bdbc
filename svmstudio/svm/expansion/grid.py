"""Expansions on a grid in any plane: the field that the canvas draws."""

from collections.abc import Sequence

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.svm.expansion import expand_several
from svmstudio.svm.expansion.chebyshev import Interval, is_tame
from svmstudio.svm.expansion.separable import sum_on_grid
from svmstudio.svm.kernels import Kernel
from svmstudio.svm.plane import Plane

Sums = Sequence[tuple[Ints, Floats]]


def expand_on_grid(
    kernel: Kernel, centres: Floats, sums: Sums, plane: Plane, xs: Floats, ys: Floats
) -> Floats:
    """The values with the axes (sum, y, x)."""
    lengths = np.linalg.norm([plane.across, plane.up], axis=1)
    is_square = abs(plane.across @ plane.up) < 1e-13 * lengths.prod()
    if kernel.is_product_over_axes and is_square:
        return _by_axes(kernel, centres, sums, plane, xs * lengths[0], ys * lengths[1], lengths)

    def at(xs: Floats, ys: Floats) -> Floats:
        values = expand_several(kernel, centres, sums, plane.grid_rows(xs, ys))
        return values.reshape(len(sums), len(ys), len(xs))

    reach = float(np.linalg.norm(centres, axis=1).max(initial=0))
    across = Interval.covering(kernel, xs, reach, lengths[0])
    up = Interval.covering(kernel, ys, reach, lengths[1])
    if across and up and across.count * up.count < len(xs) * len(ys):
        at_nodes = at(across.nodes, up.nodes)
        if all(
            is_tame(values, kernel, centres[support], coefficients)
            for values, (support, coefficients) in zip(at_nodes, sums, strict=True)
        ):
            return up.to_values(ys) @ at_nodes @ across.to_values(xs).T
    return at(xs, ys)


def _by_axes(
    kernel: Kernel,
    centres: Floats,
    sums: Sums,
    plane: Plane,
    xs: Floats,
    ys: Floats,
    lengths: Floats,
) -> Floats:
    axes = np.array([plane.across, plane.up]) / lengths[:, np.newaxis]
    offsets = centres - plane.origin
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
