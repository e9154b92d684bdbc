"""Seeded trials on samples from a known distribution of two classes.

A trial is short and is remembered, so an experiment that is interrupted, or is run again after
a change that does not concern it, carries on from where it was.
"""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from svmstudio.base.monitor import Monitor
from svmstudio.data.dataset import Dataset
from svmstudio.theory.distribution import Distribution
from svmstudio.theory.neighbours import Neighbours, stone_k
from svmstudio.theory.polynomials import Curve, minimise_hinge
from svmstudio.theory.risk import COARSE, integrator

LARGE_SAMPLE = 5000


@dataclass(frozen=True, eq=False)
class Trial:
    """A curve fitted to one sample, with its risk on that sample and under the distribution."""

    curve: Curve
    training_risk: float
    true_risk: float


def fit_and_measure(
    distribution: Distribution,
    data: Dataset,
    terms: int,
    monitor: Monitor | None = None,
    nodes: int = COARSE,
) -> Trial:
    curve = minimise_hinge(data, terms, monitor)
    true_risk = integrator(distribution, nodes).risk(curve.classify).value
    return Trial(curve, curve.empirical_risk(data), true_risk)


@lru_cache(maxsize=2000)
def curve_trial(distribution: Distribution, count: int, terms: int, repeat: int) -> Trial:
    return fit_and_measure(distribution, _sample(distribution, count, repeat), terms)


@lru_cache(maxsize=32)
def large_sample_trial(distribution: Distribution, terms: int) -> Trial:
    """An estimate of the best curve of so many terms.

    A rule's risk exceeds the Bayes risk by |P(1 | x) − P(0 | x)| wherever it departs from the
    Bayes rule. Fitting the Bayes rule's labels with those weights takes the chance out of the
    labels, and so comes closer than a far larger ordinary sample would.
    """
    sample = _sample(distribution, LARGE_SAMPLE, 0)
    stakes = np.ptp(replace(distribution, noise=0.0).posteriors(sample.X), axis=1)
    ideal = replace(sample, y=distribution.bayes_rule(sample.X), weights=stakes + 1e-6)
    return fit_and_measure(distribution, ideal, terms)


@lru_cache(maxsize=500)
def neighbour_trial(distribution: Distribution, count: int, repeat: int) -> tuple[float, float]:
    """The true risks of 1-NN and of k-NN with k ≈ √n."""
    sample = _sample(distribution, count, repeat)
    nodes = integrator(distribution, COARSE)
    rule = Neighbours(sample.X, sample.y, len(sample.classes))
    nearest, several = rule.classify_for_each([1, stone_k(count)], nodes.nodes)
    return nodes.risk_of_decisions(nearest).value, nodes.risk_of_decisions(several).value


def _sample(distribution: Distribution, count: int, repeat: int) -> Dataset:
    # A trailing 0 would repeat the workbench's own sample, whose seed is the first number alone.
    return distribution.sample(count, (distribution.seed, repeat + 1))
