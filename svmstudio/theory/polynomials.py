"""Empirical risk minimisation over nested classes of curves in the plane.

The class of h terms holds the signs of all sums of the first h monomials 1, x, y, x², xy, y², ...
Its VC dimension is h. Minimising the 0-1 loss over it is NP-hard, so the hinge loss stands in:
a linear SVM on the monomials, with C so large that the margin only breaks ties.
"""

import math
from dataclasses import dataclass

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings
from svmstudio.data.dataset import Dataset, numbered_features
from svmstudio.data.scaling import Scaling, learn_scaling
from svmstudio.svm.report import Status
from svmstudio.theory.separability import whitening

# C·n: the weight of the mean hinge loss beside ½‖w‖², for whitened features.
_LOSS_WEIGHT = 1e6


@dataclass(frozen=True, eq=False)
class Curve:
    """A polynomial. Where it is positive, it decides for class 1."""

    scaling: Scaling
    coefficients: Floats  # of the monomials of the scaled point
    converged: bool = True

    def scores(self, points: Floats) -> Floats:
        return monomials(self.scaling.apply(points), len(self.coefficients)) @ self.coefficients

    def classify(self, points: Floats) -> Ints:
        return (self.scores(points) > 0).astype(np.intp)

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


def minimise_hinge(data: Dataset, terms: int, monitor: Monitor | None = None) -> Curve:
    """The curve of so many terms with the least hinge loss on points of the classes 0 and 1."""
    from svmstudio.svm.training import train

    scaling = learn_scaling(data.X, "standard")
    features = monomials(scaling.apply(data.X), terms)[:, 1:]
    # Whitening changes neither the class nor the loss, and keeps high degrees well conditioned.
    centre, basis = whitening(features)
    if not basis.size or data.y.min() == data.y.max():
        return Curve(scaling, np.array([data.y.mean() - 0.5]))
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
    converged = fit.report.status is Status.CONVERGED
    return Curve(scaling, np.array([machine.intercept - w @ centre, *w]), converged)
