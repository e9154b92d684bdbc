"""The one problem behind every formulation:

    maximise  pᵀβ − ½ βᵀ(K + diag(ridge))β   subject to  lower ≤ β ≤ upper,  Σβ = total.

Its gradient is G = p − (K + diag(ridge))β. β is optimal when no variable that can rise has a
larger G than one that can fall; the bias b is then any value between the two groups. The machine
is f = Kβ + b, and p − f is called the residual: it is 0 on the margin.

The ν machines fix a second sum, that of the first `split` variables. All of the above then holds
within each of the two parts, and each part has a bias of its own.
"""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.compiling import compiled_sums
from svmstudio.svm.loops import LOWEST_RANK, from_ordered, ordered
from svmstudio.svm.report import Report
from svmstudio.svm.sources import Block, KernelSource

EPSILON = float(np.finfo(np.float64).eps)

Bias = float | Floats  # for a split problem, each variable's


def bias_of(bias: Bias, variables: Ints | slice | int) -> Bias:
    return bias[variables] if isinstance(bias, np.ndarray) else bias


@dataclass(frozen=True, eq=False)
class Problem:
    """Each variable's bounds enclose 0. Either all lie a finite way apart, or none do."""

    source: KernelSource
    linear: Floats  # p
    lower: Floats
    upper: Floats
    total: float = 0.0
    ridge: Floats | None = None  # positive
    split: int = 0  # if not 0, it counts the variables that may be positive, which come first
    split_total: float = 0.0  # of those variables
    # Of a large violation, the share to which a part of the problem is solved. 0 is all the way.
    rough_share: ClassVar[float] = 0.0

    def __len__(self) -> int:
        return len(self.linear)

    @property
    def parts(self) -> list[tuple[slice, float]]:
        """The runs of variables that each have a total, with that total."""
        rest = slice(self.split, None), self.total - self.split_total
        return [(slice(self.split), self.split_total), rest] if self.split else [rest]

    @property
    def is_boxed(self) -> bool:
        return math.isfinite(self.upper[0] - self.lower[0])

    @property
    def costs(self) -> Floats:
        """The price of each variable's residual, to which its β is proportional off the margin."""
        return self.upper - self.lower if self.ridge is None else 1 / self.ridge

    def gradient(self, beta: Floats, product: Floats) -> Floats:
        """G, given `product` = Kβ. Given G in its place, it returns Kβ."""
        gradient = self.linear - product
        return gradient if self.ridge is None else gradient - self.ridge * beta

    def bounds_towards(self, residuals: Floats) -> Floats:
        """The bound towards which each residual pushes its variable."""
        return np.where(residuals > 0, self.upper, self.lower)

    def beta_for(self, residuals: Floats) -> Floats:
        """The β that the KKT conditions give for these residuals, whatever it adds up to."""
        if self.ridge is None:
            return self.bounds_towards(residuals)
        return np.minimum(np.maximum(residuals / self.ridge, self.lower), self.upper)

    def objectives(self, beta: Floats, product: Floats, bias: Bias) -> tuple[float, float]:
        """The primal, ½‖w‖² + b·total + the residuals' loss, and the dual objective."""
        half_norm, residuals = float(beta @ product) / 2, self.linear - product - bias
        # A residual r costs the most that βr − ½·ridge·β² can be within the bounds.
        prices = self.beta_for(residuals)
        loss, gain = float(prices @ residuals), float(self.linear @ beta)
        if self.ridge is not None:
            loss -= float(self.ridge @ prices**2) / 2
            gain -= float(self.ridge @ beta**2) / 2
        # Where each part has its own bias, that one multiplies the part's total.
        held = float(bias @ beta) if isinstance(bias, np.ndarray) else bias * self.total
        return half_norm + held + loss, gain - half_norm

    def rounding_error(self, beta: Floats) -> float:
        return rounding_error(beta, self.source.diagonal, self.source.largest)

    def bias_and_violation(self, beta: Floats, gradient: Floats) -> tuple[Bias, float]:
        if not self.split:
            return bias_and_violation(beta, gradient, self.lower, self.upper)
        biases, worst = np.empty(len(self)), -math.inf
        for part, _ in self.parts:
            own = (values[part] for values in (beta, gradient, self.lower, self.upper))
            biases[part], violation = bias_and_violation(*own)
            worst = max(worst, violation)
        return biases, worst


@dataclass(frozen=True)
class Limits:
    """What a caller allows one solve, beyond the solver's own bounds."""

    iterations: int = 2**62
    cache_megabytes: float = math.inf  # of kernel rows
    threads: int = 1


@dataclass(frozen=True, eq=False)
class Start:
    """A feasible β, and what is known about it."""

    beta: Floats
    product: Floats | None = None  # Kβ
    drift: float = 0.0  # the rounding error that updates have left in `product`
    residuals: Floats | None = None  # a guess of those at the optimum
    is_whole: bool = False  # no variable is set aside: there are few, or most will end up free
    block: Block | None = None  # of the whole of this K, from the solve before
    fallback: tuple[Floats, Bias] | None = None  # β and b of a sample's boundary, for an early stop
    iterations: int = 0  # that led to it, before its solve began


@dataclass(frozen=True, eq=False)
class Solution:
    beta: Floats
    product: Floats
    drift: float
    bias: Bias
    report: Report
    block: Block | None = None  # where a working set held every variable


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
    # With every variable at the same bound, as at ν = 1, b has one limit only.
    middle = bottom if top == -np.inf else top if bottom == np.inf else (top + bottom) / 2
    return free_total / free_count if free_count else middle, top - bottom


@compiled_sums
def rounding_error(beta: Floats, diagonal: Floats, largest: float) -> float:
    """The likely error of Kβ in float64, from |Kᵢⱼ| ≤ √(KᵢᵢKⱼⱼ)."""
    total = 0.0
    for k in range(len(beta)):
        total += beta[k] * beta[k] * abs(diagonal[k])
    return 2 * EPSILON * math.sqrt(total) * math.sqrt(largest)
