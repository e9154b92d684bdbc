"""The one problem behind every formulation. With β = yα:

    maximise  yᵀβ − ½ βᵀ(K + diag(ridge))β   subject to  lower ≤ β ≤ upper,  Σβ = 0.

Its gradient is G = y − (K + diag(ridge))β. β is optimal when no variable that can rise has a
larger G than one that can fall; the bias b is then any value between the two groups.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.compiling import compiled_sums
from svmstudio.base.errors import NoSolutionError
from svmstudio.svm.bits import LOWEST_RANK, from_ordered, ordered
from svmstudio.svm.expansion import expand
from svmstudio.svm.kernels import Kernel
from svmstudio.svm.report import Report

EPSILON = float(np.finfo(np.float64).eps)
_LARGEST_KERNEL_VALUE = 1e150  # Its square must still be finite.
_NO_POINTS = np.empty((0, 0))


@dataclass(frozen=True, eq=False)
class Problem:
    kernel: Kernel
    points: Floats
    signs: Floats
    costs: Floats  # each point's C; infinite for the hard margin
    squared: bool  # the squared hinge, which has a ridge in place of a bound
    lower: Floats
    upper: Floats
    ridge: Floats
    diagonal: Floats  # of K
    largest: float  # of the diagonal's magnitudes

    @classmethod
    def of(
        cls, kernel: Kernel, points: Floats, signs: Floats, costs: Floats, squared: bool
    ) -> "Problem":
        diagonal = kernel.diagonal(points)
        largest = float(np.abs(diagonal).max())
        if not largest < _LARGEST_KERNEL_VALUE:
            raise NoSolutionError(
                "The kernel's values are too large for floating-point numbers. "
                "Standardise the features, or lower gamma or the degree."
            )
        bound = signs * (np.inf if squared else costs)
        ridge = 1 / costs if squared else np.zeros(len(signs))
        lower, upper = np.minimum(bound, 0.0), np.maximum(bound, 0.0)
        return cls(kernel, points, signs, costs, squared, lower, upper, ridge, diagonal, largest)

    def __len__(self) -> int:
        return len(self.signs)

    @property
    def is_hard(self) -> bool:
        return math.isinf(self.costs[0])

    def sample(self, rows: Ints, weights: Floats) -> "Problem":
        """The same problem on a few rows, each standing for `weights` of them."""
        costs = self.costs[rows] * weights
        return Problem.of(self.kernel, self.points[rows], self.signs[rows], costs, self.squared)

    def without_points(self) -> "Problem":
        """To keep once solved. With many classes, the machines' copies would outweigh the data."""
        return replace(self, points=_NO_POINTS)

    def times_kernel(self, beta: Floats, rows: Ints | None = None) -> Floats:
        """Kβ, which is f without its bias, in the given rows or in all."""
        support = nonzero_rows(beta)
        points = self.points if rows is None else self.points.take(rows, axis=0)
        return expand(self.kernel, self.points.take(support, axis=0), beta[support], points)

    def gradient(self, beta: Floats, product: Floats) -> Floats:
        gradient = self.signs - product
        return gradient - self.ridge * beta if self.squared else gradient

    def rounding_error(self, beta: Floats) -> float:
        return rounding_error(beta, self.diagonal, self.largest)

    def bias_and_violation(self, beta: Floats, gradient: Floats) -> tuple[float, float]:
        return bias_and_violation(beta, gradient, self.lower, self.upper)

    def objectives(self, beta: Floats, product: Floats, bias: float) -> tuple[float, float]:
        """The primal and the dual objective, given `product` = Kβ."""
        half_norm = float(beta @ product) / 2
        dual = float(self.signs @ beta) - half_norm
        margins = self.signs * (product + bias)
        if self.is_hard:
            # Stretched until its least margin is 1, a separating f is feasible.
            least = float(margins.min())
            return (half_norm / least / least if least > 0 else math.inf), dual
        slack = np.maximum(1 - margins, 0.0)
        if self.squared:
            loss = float(self.costs @ slack**2) / 2
            return half_norm + loss, dual - float(self.ridge @ beta**2) / 2
        return half_norm + float(self.costs @ slack), dual


def nonzero_rows(values: Floats) -> Ints:
    # numpy scans booleans ten times as fast as floats.
    rows: Ints = (values != 0).nonzero()[0]
    return rows


@compiled_sums
def bias_and_violation(
    beta: Floats, gradient: Floats, lower: Floats, upper: Floats
) -> tuple[float, float]:
    """b, and by how much the worst pair of variables breaks the KKT conditions."""
    highest, lowest, free_total, free_count = LOWEST_RANK, -LOWEST_RANK, 0.0, 0
    for k in range(len(beta)):
        can_rise, can_fall = beta[k] < upper[k], beta[k] > lower[k]
        highest = max(highest, ordered(gradient[k] if can_rise else -np.inf))
        lowest = min(lowest, ordered(gradient[k] if can_fall else np.inf))
        free_total += gradient[k] if can_rise & can_fall else 0.0
        free_count += can_rise & can_fall
    top, bottom = from_ordered(highest), from_ordered(lowest)
    bias = free_total / free_count if free_count else (top + bottom) / 2
    return bias, top - bottom


@compiled_sums
def rounding_error(beta: Floats, diagonal: Floats, largest: float) -> float:
    """The likely error of Kβ in float64, from |Kᵢⱼ| ≤ √(KᵢᵢKⱼⱼ)."""
    total = 0.0
    for k in range(len(beta)):
        total += beta[k] * beta[k] * abs(diagonal[k])
    return 2 * EPSILON * math.sqrt(total) * math.sqrt(largest)


@dataclass(frozen=True, eq=False)
class KnownRows:
    """The cache of a working set that held every variable. It serves again while K is the same."""

    arrays: tuple[Floats, Floats, Floats, Ints]  # as in `WorkingSet`

    def __reduce__(self) -> tuple[type[None], tuple[()]]:
        """A copy of a fitted model does without it."""
        return type(None), ()


@dataclass(frozen=True, eq=False)
class Start:
    """A feasible β, and what is known about it."""

    beta: Floats
    product: Floats | None = None  # Kβ
    drift: float = 0.0  # the rounding error that updates have left in `product`
    expected_margins: Floats | None = None  # a guess of y·f at the optimum
    mostly_free: bool = False  # most variables are expected to end up free, so none rests
    known_rows: KnownRows | None = None


@dataclass(frozen=True, eq=False)
class Solution:
    beta: Floats
    product: Floats
    drift: float
    bias: float
    report: Report
    known_rows: KnownRows | None = None
