"""The true risk of a classifier under a known distribution, by numerical integration.

R(g) = ∫ [1 − P(g(x) | x)] p(x) dx. The integrand jumps at g's boundary, which defeats Gaussian
quadrature, so each component is covered by a Fibonacci lattice. Randomly shifted copies of the
lattices give independent, unbiased values, and their scatter measures the error
(Cranley and Patterson 1976).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings
from svmstudio.data.dataset import numbered_features
from svmstudio.data.scaling import Scaling
from svmstudio.learners.predictor import Predictor
from svmstudio.theory.distribution import Distribution

# Gives each point a class of the distribution, or UNKNOWN_CLASS, which is always wrong.
Rule = Callable[[Floats], Ints]
UNKNOWN_CLASS = -1

# About how many nodes: for a figure that is read, and for one of many that are averaged.
FINE = 100_000
COARSE = 8_000

_COPIES = 8
_STUDENT_99 = 3.5  # two-sided, for _COPIES − 1 degrees of freedom
_CHUNK = 8192


@dataclass(frozen=True)
class Risk:
    value: float
    error: float  # half the width of a 99% interval for the exact integral

    def __str__(self) -> str:
        return f"{self.value:.2%} ± {max(1, math.ceil(self.error * 1e4)) / 1e4:.2%}"


@dataclass(frozen=True, eq=False)
class Integrator:
    """All rules share its nodes, so no error of integration can put one below the Bayes risk."""

    nodes: Floats  # the copies, one after another
    weights: Floats  # of one copy's nodes
    posteriors: Floats  # at each node

    @property
    def bayes_risk(self) -> Risk:
        return self._integrate(1 - self.posteriors.max(axis=1))

    @property
    def nearest_neighbour_limit(self) -> Risk:
        """1-NN's risk as n → ∞: the chance that two labels drawn at the same x differ."""
        return self._integrate(1 - np.square(self.posteriors).sum(axis=1))

    def risk(self, rule: Rule, monitor: Monitor | None = None) -> Risk:
        decisions = []
        for start in range(0, len(self.nodes), _CHUNK):
            if monitor is not None:
                monitor.check()
            decisions.append(rule(self.nodes[start : start + _CHUNK]))
        return self.risk_of_decisions(np.concatenate(decisions))

    def risk_of_decisions(self, decisions: Ints) -> Risk:
        """The risk of a rule that makes these decisions at the nodes."""
        right = self.posteriors[np.arange(len(decisions)), decisions]
        return self._integrate(np.where(decisions == UNKNOWN_CLASS, 1.0, 1 - right))

    def _integrate(self, values: Floats) -> Risk:
        copies = values.reshape(_COPIES, -1) @ self.weights
        error = _STUDENT_99 * copies.std(ddof=1) / math.sqrt(_COPIES)
        return Risk(max(0.0, float(copies.mean())), float(error))


@lru_cache(maxsize=4)
def integrator(distribution: Distribution, size: int = FINE) -> Integrator:
    shifts = np.random.default_rng(0)
    blocks, weights = [], []
    for _, component, share in distribution.components:
        lattice = _fibonacci_lattice(share * size / _COPIES)
        uniform = (lattice + shifts.random((_COPIES, 1, 2))) % 1
        blocks.append(component.place(_to_gaussian(uniform)))
        weights.append(np.full(len(lattice), share / len(lattice)))
    nodes = np.concatenate(blocks, axis=1).reshape(-1, 2)
    return Integrator(nodes, np.concatenate(weights), distribution.posteriors(nodes))


def bayes_risk(distribution: Distribution) -> Risk:
    return integrator(distribution).bayes_risk


def true_risk(
    distribution: Distribution, predictor: Predictor, monitor: Monitor | None = None
) -> Risk:
    rule = translation(predictor.classify, predictor.classes, distribution.classes)
    return integrator(distribution).risk(rule, monitor)


@dataclass(eq=False, kw_only=True)
class BayesClassifier(Predictor):
    """The best rule possible, in the form of a trained model."""

    distribution: Distribution

    @classmethod
    def of(cls, known: Distribution) -> "BayesClassifier":
        return cls(
            classes=known.classes,
            features=numbered_features(2),
            scaling=Scaling.identity(2),
            settings=Settings(),
            distribution=known,
        )

    def scores(self, X: Floats) -> Floats:
        joint = self.distribution.log_joints(X)
        return np.diff(joint) if len(self.classes) == 2 else joint


def translation(rule: Rule, classes: tuple[str, ...], into: tuple[str, ...]) -> Rule:
    """Turn a rule that answers with indices into `classes` into one for another list of names."""
    known = {name: index for index, name in enumerate(into)}
    # The last entry is where UNKNOWN_CLASS itself points.
    indices = np.array([*(known.get(name, UNKNOWN_CLASS) for name in classes), UNKNOWN_CLASS])
    return lambda points: indices[rule(points)]


def _fibonacci_lattice(least: float) -> Floats:
    """At least so many points, spread over the unit square as evenly as a lattice can be."""
    step, count = 34, 55
    while count < least:
        step, count = count, step + count
    return np.outer(np.arange(count), [1, step]) % count / count


def _to_gaussian(uniform: Floats) -> Floats:
    """The Box–Muller map. Folding the first coordinate keeps the integrand periodic in it."""
    radius = np.sqrt(-2 * np.log(np.abs(1 - 2 * uniform[..., :1])))
    angle = 2 * np.pi * uniform[..., 1:]
    return np.concatenate([radius * np.cos(angle), radius * np.sin(angle)], axis=-1)
