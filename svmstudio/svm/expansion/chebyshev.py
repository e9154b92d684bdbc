"""An expansion in the plane is smooth, so a few dozen nodes on each axis fix it to rounding error.

Summing at those nodes and interpolating costs points + centres, not points × centres.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.polynomial.chebyshev import chebval

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.compiling import compiled
from svmstudio.data.projection import Plane
from svmstudio.svm.expansion.direct import sum_on_grid, sum_one
from svmstudio.svm.kernels import Kernel
from svmstudio.svm.loops import add_rows

_MAX_NODES = 400
_POINTS_PER_BLOCK = 96
# In kernel evaluations: the fixed cost of interpolating, and the cost of one of its products.
_OVERHEAD = 60_000
_PRODUCT_COST = 0.06


@dataclass(frozen=True)
class Interval:
    middle: float
    half_width: float
    count: int  # of nodes

    @classmethod
    def covering(
        cls, kernel: Kernel, positions: Floats, reach: float, stretch: float = 1.0
    ) -> "Interval | None":
        """None where too many nodes are needed. `stretch` is the length of a unit step."""
        low, high = float(positions.min()), float(positions.max())
        count = kernel.interpolation_nodes((high - low) / 2 * stretch, reach)
        if not (count <= _MAX_NODES and 0 < high - low < math.inf):
            return None
        # Far from the origin, rounding would move the nodes by too much of the width.
        if max(-low, high) > 16 * (high - low):
            return None
        return cls((low + high) / 2, (high - low) / 2, max(2, math.ceil(count)))

    @property
    def nodes(self) -> Floats:
        return self.middle + self.half_width * _basis(self.count)[0]

    @property
    def to_coefficients(self) -> Floats:
        """The matrix from values at the nodes to Chebyshev coefficients."""
        return _basis(self.count)[1]

    def to_unit(self, positions: Floats) -> Floats:
        return (positions - self.middle) / self.half_width

    def to_values(self, positions: Floats) -> Floats:
        """The matrix from values at the nodes to values at `positions`."""
        polynomials = np.empty((self.count, len(positions)))
        _fill_polynomials(self.to_unit(positions), polynomials)
        return polynomials.T @ self.to_coefficients


def interpolate_at_points(
    kernel: Kernel, centres: Floats, coefficients: Floats, points: Floats
) -> Floats | None:
    """The expansion at points in the plane, or None where a direct sum is faster or safer."""
    direct_cost = len(points) * len(centres)
    if direct_cost < 2 * _OVERHEAD or len(centres) < 16:
        return None
    reach = float(np.abs(centres).max())
    xs, ys = np.array(points.T, order="C")
    across, up = Interval.covering(kernel, xs, reach), Interval.covering(kernel, ys, reach)
    if across is None or up is None:
        return None
    node_cost = _PRODUCT_COST if kernel.is_product_over_axes else 1
    cost = across.count * up.count * (len(points) * _PRODUCT_COST + len(centres) * node_cost)
    if cost + _OVERHEAD > direct_cost:
        return None

    if kernel.is_product_over_axes:
        at_nodes = sum_on_grid(kernel, centres, coefficients, across.nodes, up.nodes)
    else:
        nodes = Plane.of_two_features().grid_rows(across.nodes, up.nodes)
        at_nodes = sum_one(kernel, centres, coefficients, nodes)
        if not is_tame(at_nodes, kernel, centres, coefficients):
            return None
    series = up.to_coefficients @ at_nodes.reshape(up.count, -1) @ across.to_coefficients.T
    values = np.zeros(len(points))
    _sum_series(series, across.to_unit(xs), up.to_unit(ys), values)
    return values


def interpolate_on_line(
    kernel: Kernel, centres: Floats, coefficients: Floats, points: Floats
) -> Floats | None:
    """The same for a single feature, as a regression on drawn points has."""
    direct_cost = len(points) * len(centres)
    if direct_cost < 2 * _OVERHEAD:
        return None
    line = Interval.covering(kernel, points[:, 0], float(np.abs(centres).max()))
    if line is None or line.count * (len(points) + len(centres)) + _OVERHEAD > direct_cost:
        return None
    at_nodes = sum_one(kernel, centres, coefficients, line.nodes.reshape(-1, 1))
    if not is_tame(at_nodes, kernel, centres, coefficients):
        return None
    return np.asarray(chebval(line.to_unit(points[:, 0]), line.to_coefficients @ at_nodes), float)


def is_tame(at_nodes: Floats, kernel: Kernel, centres: Floats, coefficients: Floats) -> bool:
    """Whether no node's value is so large that its rounding error would spoil the others."""
    size_of_terms = np.abs(coefficients) @ np.abs(kernel.diagonal(centres))
    return bool(np.abs(at_nodes).max() <= max(size_of_terms, 1e5))


@lru_cache(maxsize=64)
def _basis(count: int) -> tuple[Floats, Floats]:
    odd = 2 * np.arange(count) + 1
    # Reducing the angle in integers keeps high orders accurate.
    cosines = np.cos(np.outer(np.arange(count), odd) % (4 * count) * (np.pi / (2 * count)))
    transform = cosines * (2 / count)
    transform[0] /= 2
    return cosines[1], transform


@compiled
def _fill_polynomials(positions: Floats, polynomials: Floats) -> None:
    for k in range(len(positions)):
        polynomials[0, k], polynomials[1, k] = 1.0, positions[k]
    for order in range(2, len(polynomials)):
        row, last, earlier = polynomials[order], polynomials[order - 1], polynomials[order - 2]
        for k in range(len(positions)):
            row[k] = 2 * positions[k] * last[k] - earlier[k]


def _sum_series(series: Floats, xs: Floats, ys: Floats, values: Floats) -> None:
    up, across = (np.zeros((count, _POINTS_PER_BLOCK)) for count in series.shape)
    # Most of the high orders together are below rounding error, and can be left out.
    matters = np.abs(series) > 2e-17 * np.abs(series).sum()
    lengths = (matters * np.arange(1, series.shape[1] + 1)).max(axis=1)
    _sum_blocks(series, lengths, xs, ys, across, up, np.empty(_POINTS_PER_BLOCK), values)


@compiled
def _sum_blocks(
    series: Floats,
    lengths: Ints,
    xs: Floats,
    ys: Floats,
    across: Floats,
    up: Floats,
    line: Floats,
    values: Floats,
) -> None:
    for first in range(0, len(values), len(line)):
        total = values[first : first + len(line)]
        _fill_polynomials(xs[first : first + len(line)], across)
        _fill_polynomials(ys[first : first + len(line)], up)
        for order in range(len(series)):
            for k in range(len(line)):
                line[k] = 0.0
            add_rows(line, across, series[order, : lengths[order]])
            for k in range(len(total)):
                total[k] += line[k] * up[order, k]
