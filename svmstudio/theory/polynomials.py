"""Empirical risk minimisation over nested classes of curves in the plane.

The class of h terms holds the signs of all sums of the first h monomials 1, x, y, x², xy, y², ...
Its VC dimension is h. Minimising the 0-1 loss over it is NP-hard, so the hinge loss stands in:
a linear SVM on the monomials, with C so large that the margin only breaks ties.

Trials on seeded samples are short and are remembered, so an experiment that is interrupted, or is
run again after a change that does not concern it, carries on from where it was.
"""

import math
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings
from svmstudio.base.threads import one_blas_thread
from svmstudio.data.dataset import Dataset, numbered_features
from svmstudio.data.scaling import Scaling, learn_scaling
from svmstudio.learners.predictor import Predictor
from svmstudio.theory.distribution import Distribution
from svmstudio.theory.risk import COARSE, integrator
from svmstudio.theory.separability import whitening

# C·n: the weight of the mean hinge loss beside ½‖w‖², for whitened features.
_LOSS_WEIGHT = 1e6

LARGE_SAMPLE = 5000


@dataclass(eq=False, kw_only=True)
class PolynomialRule(Predictor):
    """Where it is positive, it decides for the second class."""

    coefficients: Floats  # of the monomials of the scaled point

    def scores(self, X: Floats) -> Floats:
        terms = monomials(self.scaling.apply(X), len(self.coefficients))
        return terms @ self.coefficients[:, np.newaxis]

    def empirical_risk(self, data: Dataset) -> float:
        return float(np.mean(self.classify(data.X) != data.y))


def monomials(points: Floats, terms: int) -> Floats:
    """The first columns of 1, x, y, x², xy, y², x³, ..."""
    x, y = np.ascontiguousarray(points.T)
    values = np.ones((terms, len(points)))
    for term in range(1, terms):
        degree = (math.isqrt(8 * term + 1) - 1) // 2
        is_power_of_y = term == degree * (degree + 3) // 2
        values[term] = values[term - degree - 1] * y if is_power_of_y else values[term - degree] * x
    return values.T


def minimise_hinge(data: Dataset, terms: int, monitor: Monitor | None = None) -> PolynomialRule:
    """The curve of so many terms with the least hinge loss on points of the classes 0 and 1."""
    from svmstudio.svm.training import train

    scaling = learn_scaling(data.X, "standard")
    polynomial = partial(
        PolynomialRule,
        classes=data.classes,
        features=data.features,
        scaling=scaling,
        settings=Settings(),
    )
    features = monomials(scaling.apply(data.X), terms)[:, 1:]
    # Whitening changes neither the class nor the loss, and keeps high degrees well conditioned.
    centre, basis = whitening(features)
    if not basis.size or data.y.min() == data.y.max():
        return polynomial(coefficients=np.array([data.y.mean() - 0.5]))
    lifted = Dataset(
        (features - centre) @ basis,
        data.y,
        ("0", "1"),
        numbered_features(basis.shape[1]),
        weights=data.weights,
    )
    fit = train(lifted, Settings(kernel="linear", C=_LOSS_WEIGHT / len(data)), monitor)
    if monitor is not None:
        monitor.check()
    machine = fit.model.machines[0]
    w = basis @ (machine.coefficients @ fit.model.support_vectors[machine.support])
    coefficients = np.array([machine.intercept - w @ centre, *w])
    return polynomial(coefficients=coefficients, status=fit.report.status)


@dataclass(frozen=True, eq=False)
class Trial:
    """A curve fitted to one sample, with its risk on that sample and under the distribution."""

    curve: PolynomialRule
    training_risk: float
    true_risk: float


def fit_and_measure(
    distribution: Distribution,
    data: Dataset,
    terms: int,
    monitor: Monitor | None = None,
    nodes: int = COARSE,
) -> Trial:
    with one_blas_thread():
        curve = minimise_hinge(data, terms, monitor)
        true_risk = integrator(distribution, nodes).risk(curve.classify).value
    return Trial(curve, curve.empirical_risk(data), true_risk)


@lru_cache(maxsize=2000)
def curve_trial(distribution: Distribution, count: int, terms: int, repeat: int) -> Trial:
    return fit_and_measure(distribution, distribution.fresh_sample(count, repeat), terms)


@lru_cache(maxsize=32)
def large_sample_trial(distribution: Distribution, terms: int) -> Trial:
    """An estimate of the best curve of so many terms.

    A rule's risk exceeds the Bayes risk by |P(1 | x) − P(0 | x)| wherever it departs from the
    Bayes rule. Fitting the Bayes rule's labels with those weights takes the chance out of the
    labels, and so comes closer than a far larger ordinary sample would.
    """
    if terms == 3:
        return best_line(distribution)
    sample = distribution.fresh_sample(LARGE_SAMPLE)
    stakes = np.ptp(replace(distribution, noise=0.0).posteriors(sample.X), axis=1)
    ideal = replace(sample, y=distribution.bayes_rule(sample.X), weights=stakes + 1e-6)
    return fit_and_measure(distribution, ideal, terms)


def best_line(distribution: Distribution) -> Trial:
    """The line of least true risk, from every offset in each of 360 directions.

    The hinge loss will not do here: where no line fits well, it can prefer quite another one.
    """
    nodes = integrator(distribution, COARSE)
    weights = np.resize(nodes.weights, len(nodes.nodes))
    gains = weights * (nodes.posteriors[:, 1] - nodes.posteriors[:, 0])
    best, coefficients = -math.inf, np.zeros(3)
    for angle in np.radians(np.arange(360)):
        w = np.array([math.cos(angle), math.sin(angle)])
        heights = nodes.nodes @ w
        order = np.argsort(-heights)
        totals = gains[order].cumsum()[:-1]  # of giving the second class all nodes down to each
        if totals[cut := int(totals.argmax())] > best:
            best, coefficients = totals[cut], np.array([-heights[order[cut : cut + 2]].mean(), *w])
    line = PolynomialRule(
        classes=distribution.classes,
        features=numbered_features(2),
        scaling=Scaling.identity(2),
        settings=Settings(),
        coefficients=coefficients,
    )
    risk = nodes.risk(line.classify).value
    return Trial(line, risk, risk)
