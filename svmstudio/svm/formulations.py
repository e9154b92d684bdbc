"""Formulations: each states a machine as the solver's `Problem`, and reads the answer."""

import math
from abc import ABC, abstractmethod
from typing import Self

import numpy as np

from svmstudio.base.arrays import Floats, Ints, nonzero_rows
from svmstudio.base.errors import NoSolutionError, NotSeparableError
from svmstudio.base.parameters import Settings
from svmstudio.svm.fit import MachineFit
from svmstudio.svm.settings import COST, LOSS, is_hard_margin
from svmstudio.svm.solver.problem import Bias, Problem, Solution
from svmstudio.svm.sources import KernelSource

# How near two hulls must come to meet, for features scaled to [−1, 1].
_TOUCHING = 1e-13
_MAX_FEATURE_VALUES = 5_000_000


class Formulation(Problem, ABC):
    """It may also replace `objectives`, on which the solver's duality gap rests."""

    @classmethod
    @abstractmethod
    def of(cls, source: KernelSource, targets: Floats, weights: Floats, settings: Settings) -> Self:
        """The problem for rows with these targets and weights."""

    @abstractmethod
    def read(self, solution: Solution, rows: Ints) -> MachineFit:
        """What the solution says of each row. `rows` are their numbers in the dataset."""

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


def formulation_for(settings: Settings) -> type[Formulation]:
    if is_hard_margin(settings):
        return HardMargin
    return SquaredHinge if settings[LOSS] == "squared_hinge" else Hinge


class Hinge(Formulation):
    """Minimise ½‖w‖² + ΣCᵢξᵢ. With β = yα, the linear term is y, and 0 ≤ αᵢ ≤ Cᵢ."""

    @classmethod
    def of(cls, source: KernelSource, targets: Floats, weights: Floats, settings: Settings) -> Self:
        return cls(source.centred(), targets, *_bounds(targets, settings[COST] * weights))

    def read(self, solution: Solution, rows: Ints) -> MachineFit:
        beta, product = solution.beta, solution.product
        order = slice(None) if self.source.satisfies_mercer else np.argsort(rows)
        # A constant f leaves only rounding error in Kβ, which must not pass for a direction.
        noise = 4 * (self.rounding_error(beta) + solution.drift)
        is_constant = product.max() - product.min() <= noise
        return MachineFit(
            rows=rows[order],
            signs=self.linear[order],
            alpha=np.abs(beta[order]),
            upper=(self.upper - self.lower)[order],
            scores=product[order] + solution.bias,
            weight_norm=0.0 if is_constant else math.sqrt(abs(beta @ product)),
            report=solution.report,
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
