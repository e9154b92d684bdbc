"""Formulations: each states a machine as the solver's `Problem`, and reads the answer."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from svmstudio.base.arrays import Floats, Ints, nonzero_rows
from svmstudio.base.errors import InfeasibleError, NoSolutionError, NotSeparableError
from svmstudio.base.parameters import Settings
from svmstudio.svm.fit import MachineFit
from svmstudio.svm.repeated import RepeatedRows
from svmstudio.svm.report import Status
from svmstudio.svm.settings import (
    COST,
    LOSS,
    NU,
    NU_SVC,
    NU_SVR,
    ONE_CLASS,
    SVR,
    TUBE,
    is_hard_margin,
    variant_of,
)
from svmstudio.svm.solver.problem import Bias, Problem, Solution, bias_of
from svmstudio.svm.solver.starts import WarmStart
from svmstudio.svm.sources import KernelSource

# How near two hulls must come to meet, for features scaled to [−1, 1].
_TOUCHING = 1e-13
_MAX_FEATURE_VALUES = 5_000_000
# A ν-SVC whose ρ is below this share of the largest kernel value has no margin to speak of.
_LEAST_MARGIN = 1e-8

# Runs the solver on a formulation, to a tolerance and from a start.
Solver = Callable[[float, WarmStart | None], Solution]


@dataclass(frozen=True, eq=False)
class Formulation(Problem, ABC):
    """It may also replace `objectives`, on which the solver's duality gap rests."""

    owners: Ints | None = None  # each variable's row, unless there is one for each row, in order

    @classmethod
    @abstractmethod
    def of(cls, source: KernelSource, targets: Floats, weights: Floats, settings: Settings) -> Self:
        """The problem for rows with these targets and weights."""

    @abstractmethod
    def read(self, solution: Solution, rows: Ints) -> MachineFit:
        """What the solution says of each row. `rows` are their numbers in the dataset."""

    def solved_by(self, solver: Solver, tolerance: float, last: WarmStart | None) -> Solution:
        return solver(tolerance, last)

    def check(self) -> None:
        """Raise where it is plain before solving that there is no solution."""

    def explain_failure(self, solution: Solution) -> None:
        """Raise where there is no solution to find, as opposed to one that was not reached."""
        if not (self.is_boxed or self.source.satisfies_mercer):
            raise NoSolutionError(
                "This kernel fails Mercer's condition on these points, so the problem has no "
                "optimum. Use the hinge loss with a finite C, or another kernel."
            )
        if not (np.isfinite(solution.product).all() and np.isfinite(solution.bias).all()):
            raise NoSolutionError(
                "The solution is too large for floating-point numbers. "
                "Standardise the features, or lower C."
            )

    def weight_norm(self, solution: Solution) -> float:
        beta, product = solution.beta, solution.product
        # A constant f leaves only rounding error in Kβ, which must not pass for a direction.
        noise = 4 * (self.rounding_error(beta) + solution.drift)
        is_constant = abs(product[0] - product[-1]) <= noise and np.ptp(product) <= noise
        return 0.0 if is_constant and not self.total else math.sqrt(abs(beta @ product))


def formulation_for(settings: Settings) -> type[Formulation]:
    others = {NU_SVC: NuHinge, ONE_CLASS: Outline, SVR: Tube, NU_SVR: NuTube}
    if (variant := variant_of(settings)) in others:
        return others[variant]
    if is_hard_margin(settings):
        return HardMargin
    return SquaredHinge if settings[LOSS] == "squared_hinge" else Hinge


class Hinge(Formulation):
    """Minimise ½‖w‖² + ΣCᵢξᵢ. With β = yα, the linear term is y, and 0 ≤ αᵢ ≤ Cᵢ."""

    @classmethod
    def of(cls, source: KernelSource, targets: Floats, weights: Floats, settings: Settings) -> Self:
        return cls(source.centred(), targets, *_bounds(targets, settings[COST] * weights))

    def read(self, solution: Solution, rows: Ints) -> MachineFit:
        order = slice(None) if (rows[1:] > rows[:-1]).all() else rows.argsort(kind="stable")
        return MachineFit(
            rows=rows[order],
            signs=self.linear[order],
            alpha=np.abs(solution.beta[order]),
            upper=(self.upper - self.lower)[order],
            scores=solution.product[order] + solution.bias,
            weight_norm=self.weight_norm(solution),
            report=solution.report,
            intercept=float(solution.bias),
        )


class SquaredHinge(Hinge):
    """Minimise ½‖w‖² + ½ΣCᵢξᵢ². A ridge of 1/Cᵢ takes the place of the bound on αᵢ."""

    @classmethod
    def of(cls, source: KernelSource, targets: Floats, weights: Floats, settings: Settings) -> Self:
        ridge = 1 / (settings[COST] * weights)
        return cls(source.centred(), targets, *_bounds(targets, math.inf), ridge=ridge)


class HardMargin(Hinge):
    """Minimise ½‖w‖² with every yf ≥ 1: the hinge with an infinite C.

    There is no solution if the classes' convex hulls meet. The error holds a few rows that do.
    """

    def objectives(self, beta: Floats, product: Floats, bias: Bias) -> tuple[float, float]:
        half_norm = float(beta @ product) / 2
        # Stretched until its least margin is 1, a separating f is feasible.
        least = float((self.linear * (product + bias)).min())
        primal = half_norm / least / least if least > 0 else math.inf
        return primal, float(self.linear @ beta) - half_norm

    def check(self) -> None:
        first, second = self.source.identical_pairs()
        if len(first) and (clash := self.linear[first] != self.linear[second]).any():
            raise NotSeparableError("Two points coincide.", [first[clash][0], second[clash][0]])

    def explain_failure(self, solution: Solution) -> None:
        # The support vectors so far are the likeliest, and far fewer.
        for rows in (nonzero_rows(solution.beta), np.arange(len(self))):
            probe = self.source.spanning_features(rows[:1])
            if probe is None or probe.size * len(rows) > _MAX_FEATURE_VALUES:
                break
            features = self.source.spanning_features(rows)
            assert features is not None
            if (weights := _common_point(features, self.linear[rows])) is not None:
                raise NotSeparableError("The classes overlap.", rows[weights > _TOUCHING])
        super().explain_failure(solution)


class NuHinge(Formulation):
    """ν-SVC: minimise ½‖w‖² − νnρ + Σξᵢ with yf ≥ ρ − ξ. Each class's α add up to νn/2.

    The classes' biases are b − ρ and b + ρ. Divided by ρ, this is the hinge with C = 1/ρ.
    """

    @classmethod
    def of(cls, source: KernelSource, targets: Floats, weights: Floats, settings: Settings) -> Self:
        order, split = (-targets).argsort(kind="stable"), int(np.count_nonzero(targets > 0))
        is_in_order = not split or order[split - 1] == split - 1
        return cls(
            (source if is_in_order else source.take(order)).centred(),
            np.zeros(len(order)),
            *_bounds(targets[order], weights[order]),
            split=split,
            split_total=settings[NU] * float(weights.sum()) / 2,
            owners=order,
        )

    def solved_by(self, solver: Solver, tolerance: float, last: WarmStart | None) -> Solution:
        """The tolerance is meant for f, and so shrinks with ρ."""
        least, everything = _LEAST_MARGIN * self.source.largest, np.arange(len(self))
        solution = solver(aim := tolerance, last)
        while solution.report.status == Status.CONVERGED:
            margin = -_parted_biases(solution)[1]
            if aim <= tolerance * margin:
                break
            if margin + aim <= least or aim <= tolerance * least:
                report = replace(solution.report, status=Status.BELOW_PRECISION)
                return replace(solution, report=report)
            aim = max(tolerance * max(margin, least) / 2, aim / 100)
            solution = solver(aim, WarmStart(self, solution, everything, everything >= 0))
        return solution

    def read(self, solution: Solution, rows: Ints) -> MachineFit:
        rows = rows[self.owners]
        order, (bias, half_gap) = rows.argsort(kind="stable"), _parted_biases(solution)
        cost, report = -1 / half_gap if half_gap < 0 else 1.0, solution.report
        return MachineFit(
            rows=rows[order],
            signs=np.where(order < self.split, 1.0, -1.0),
            alpha=cost * np.abs(solution.beta[order]),
            upper=cost * self.costs[order],
            scores=cost * (solution.product[order] + bias),
            weight_norm=cost * self.weight_norm(solution),
            report=replace(
                report,
                primal_objective=cost**2 * report.primal_objective,
                dual_objective=cost**2 * report.dual_objective,
            ),
            intercept=cost * bias,
        )


def check_nu(nu: float, sides: Floats) -> None:
    """`sides` has the total weight of each of the two sides, for each machine of a ν-SVC."""
    largest = float((2 * sides.min(axis=1) / sides.sum(axis=1)).min())
    if nu > largest * (1 + 1e-12):
        digit = 10.0 ** (math.floor(math.log10(largest)) - 2)
        allowed = math.floor(largest / digit + 1e-10) * digit
        raise InfeasibleError(
            f"The specified nu is infeasible: the largest ν that works is {allowed:.3g}, twice the "
            "share of the smaller class. Lower ν, or balance the class weights."
        )


class Outline(Formulation):
    """One class: minimise ½‖w‖² + νnb + Σξᵢ with f ≥ −ξ. The α add up to νn."""

    @classmethod
    def of(cls, source: KernelSource, targets: Floats, weights: Floats, settings: Settings) -> Self:
        zeros = np.zeros(len(weights))
        return cls(source, zeros, zeros, weights, total=settings[NU] * float(weights.sum()))

    def read(self, solution: Solution, rows: Ints) -> MachineFit:
        order, alpha, product = np.argsort(rows), solution.beta, solution.product
        bias = float(solution.bias)
        if solution.report.status == Status.CONVERGED:
            # Rounding must not make outliers of the points on the outline. Within the tolerance
            # b is free, so it is put just high enough.
            lowest = float(product.min(initial=-bias, where=alpha < self.upper))
            bias = 1e-10 * float(np.abs(product).max()) - lowest
        return MachineFit(
            rows=rows[order],
            signs=np.ones(len(rows)),
            alpha=alpha[order],
            upper=self.upper[order],
            scores=product[order] + bias,
            weight_norm=self.weight_norm(solution),
            report=solution.report,
            intercept=bias,
        )


@dataclass(frozen=True, eq=False)
class Tube(Formulation):
    """ε-SVR: minimise ½‖w‖² + ΣCᵢξᵢ with |y − f| ≤ ε + ξ.

    Each row has two variables: α with the linear term y − ε, and −α* with y + ε.
    """

    # So many variables end up free that the first working sets miss a good part of them.
    rough_share = 0.02

    epsilon: float = 0.0
    middle: float = 0.0  # taken off the targets, which may be as large as a timestamp

    @classmethod
    def of(cls, source: KernelSource, targets: Floats, weights: Floats, settings: Settings) -> Self:
        owners, sides = np.tile(np.arange(len(targets)), 2), np.repeat([1.0, -1.0], len(targets))
        epsilon, middle = settings.get(TUBE.name, 0.0), float(targets.mean())
        return cls(
            RepeatedRows(source.centred(), owners),
            targets[owners] - middle - epsilon * sides,
            *_bounds(sides, settings[COST] * weights[owners]),
            owners=owners,
            epsilon=epsilon,
            middle=middle,
        )

    def solved_by(self, solver: Solver, tolerance: float, last: WarmStart | None) -> Solution:
        return solver(tolerance * target_unit(self.linear[: len(self) // 2]), last)

    def objectives(self, beta: Floats, product: Floats, bias: Bias) -> tuple[float, float]:
        """A hard tube is judged as the soft one with the least C that allows this β."""
        if self.is_boxed:
            return super().objectives(beta, product, bias)
        bounds = _bounds(np.sign(self.upper + self.lower), float(np.abs(beta).max()))
        return Problem(self.source, self.linear, *bounds).objectives(beta, product, bias)

    def read(self, solution: Solution, rows: Ints) -> MachineFit:
        order, (bias, half_gap) = np.argsort(rows), _parted_biases(solution)
        beta, f = solution.beta.reshape(2, -1).sum(axis=0)[order], solution.product[order] + bias
        residuals = self.linear[order] + self.epsilon - f
        return MachineFit(
            rows=rows[order],
            signs=np.copysign(1.0, np.where(beta != 0, beta, residuals)),
            alpha=np.abs(beta),
            upper=self.upper[order],
            scores=f + self.middle,
            weight_norm=self.weight_norm(solution),
            report=solution.report,
            intercept=bias + self.middle,
            tube=max(0.0, self.epsilon + half_gap),
        )


class NuTube(Tube):
    """ν-SVR: ε is found too, at a price of Cνn. The α add up to Cνn/2, as do the α*.

    Their biases are b + ε and b − ε.
    """

    @classmethod
    def of(cls, source: KernelSource, targets: Floats, weights: Floats, settings: Settings) -> Self:
        total = settings[COST] * settings[NU] * float(weights.sum()) / 2
        tube = super().of(source, targets, weights, settings)
        return replace(tube, split=len(targets), split_total=total)


def target_unit(targets: Floats) -> float:
    """What a regression's tolerance is multiplied by: 1, unless the targets are tiny or huge."""
    spread = float(targets.std()) or 1.0
    return min(10 * spread, max(1.0, spread / 1000))


def _parted_biases(solution: Solution) -> tuple[float, float]:
    """The mean of the two parts' biases, and how far the first one lies above it."""
    first, last = (float(bias_of(solution.bias, end)) for end in (0, -1))
    return (first + last) / 2, (first - last) / 2


def _bounds(signs: Floats, largest_alpha: Floats | float) -> tuple[Floats, Floats]:
    """Of β = yα."""
    bounds = signs * largest_alpha
    return np.minimum(bounds, 0.0), np.maximum(bounds, 0.0)


def _common_point(features: Floats, signs: Floats) -> Floats | None:
    """Weights, adding up to 1 in each class, under which both classes have the same mean."""
    from scipy.optimize import lsq_linear, nnls

    system = np.vstack([features.T * signs, signs > 0, signs < 0])
    target = np.append(np.zeros(features.shape[1]), [1.0, 1.0])
    try:
        weights: Floats = nnls(system, target, maxiter=30 * len(system))[0]
    except RuntimeError:  # Out of iterations, so nothing is proved.
        return None
    if (system.T @ (target - system @ weights)).max() > 1e-9:
        # Some weight should still rise: on degenerate rows SciPy's quick method can stop short.
        weights = lsq_linear(system, target, (0, np.inf), "bvls", 1e-14).x
    return weights if np.abs(system @ weights - target).max() < _TOUCHING else None
