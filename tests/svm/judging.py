"""Judges a fit from its α and b alone, in plain numpy, sharing no code with the solver."""

import math

import clarabel
import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from svmstudio.data.dataset import Dataset, numbered_features
from svmstudio.svm.settings import COST, KERNEL, LOSS, TOLERANCE, is_hard_margin


def dataset(X, y, weights=None):
    X, y = np.asarray(X, dtype=float), np.asarray(y, dtype=np.intp)
    classes = tuple(str(index) for index in range(y.max() + 1))
    return Dataset(X, y, classes, numbered_features(X.shape[1]), weights=weights)


def two_classes(first, second):
    return dataset([*first, *second], [0] * len(first) + [1] * len(second))


def gram(kernel, a, b):
    a, b = a.astype(np.longdouble), b.astype(np.longdouble)
    if kernel.name == "rbf":
        return np.exp(-kernel.gamma * ((a[:, None] - b) ** 2).sum(axis=2))
    if kernel.name == "linear":
        return a.dot(b.T)
    if kernel.name == "laplacian":
        return np.exp(-kernel.gamma * abs(a[:, None] - b).sum(axis=2))
    if kernel.name == "cosine":
        return a.dot(b.T) / np.maximum(np.sqrt(np.outer((a * a).sum(1), (b * b).sum(1))), 1e-300)
    if kernel.name == "formula":  # the one that it starts with
        distances = ((a[:, None] - b) ** 2).sum(axis=2)
        return 1 / math.prod([1 + kernel.gamma * distances / kernel.degree] * kernel.degree)
    inner = kernel.gamma * a.dot(b.T) + kernel.coef0
    # Products are many times faster than a power, in extended precision.
    return math.prod([inner] * kernel.degree) if kernel.name == "poly" else np.tanh(inner)


def exact_optimum(hessian, linear, lower, upper, total=0.0):
    """Clarabel's β and objective for: maximise linear·β − ½βᵀHβ within the bounds, Σβ = total."""
    eye, limits = np.eye(len(linear)), np.concatenate([-lower, upper])
    finite = np.isfinite(limits)
    options = clarabel.DefaultSettings()
    options.verbose, options.tol_gap_rel, options.tol_gap_abs = False, 1e-11, 1e-11
    exact = clarabel.DefaultSolver(
        sparse.csc_matrix(np.triu(hessian)),
        -linear,
        sparse.csc_matrix(np.vstack([np.ones(len(eye)), np.vstack([-eye, eye])[finite]])),
        np.append(total, limits[finite]),
        [clarabel.ZeroConeT(1), clarabel.NonnegativeConeT(int(finite.sum()))],
        options,
    ).solve()
    return np.array(exact.x), -exact.obj_val


def verdict(fit, index=0):
    """The KKT violation, and the duality gap as a share of the primal objective."""
    machine, settings = fit.machines[index], fit.model.settings
    y, alpha = machine.signs, machine.alpha
    costs = settings[COST] * (1.0 if fit.data.weights is None else fit.data.weights[machine.rows])
    points = fit.model.scaling.apply(fit.data.X)[machine.rows]
    if settings[KERNEL] == "linear":
        points = points - points[0]
    squared = settings[LOSS] == "squared_hinge"
    upper = np.inf if squared else costs
    assert ((alpha >= 0) & (alpha <= upper)).all()
    assert abs(alpha @ y) <= 1e-9 * alpha.sum()

    support = alpha > 0
    if settings[KERNEL] == "rbf":
        # Its values lie within 0 and 1, so only their sum needs extended precision.
        matrix = np.exp(-fit.model.kernel.gamma * cdist(points, points[support], "sqeuclidean"))
    else:
        matrix = gram(fit.model.kernel, points, points[support])
    unbiased = matrix.dot((alpha * y)[support].astype(np.longdouble))
    gradient = y - unbiased - (alpha * y / costs if squared else 0)
    can_rise = np.where(y > 0, alpha < upper, alpha > 0)
    can_fall = np.where(y > 0, alpha > 0, alpha < upper)
    violation = gradient[can_rise].max() - gradient[can_fall].min()

    margins = y * (unbiased + np.median(machine.scores - unbiased))
    slack, norm = np.maximum(0, 1 - margins), (alpha * y) @ unbiased
    dual = alpha.sum() - norm / 2 - ((alpha**2 / costs).sum() / 2 if squared else 0)
    if is_hard_margin(settings):
        primal = norm / 2 / margins.min() ** 2
    else:
        primal = norm / 2 + (costs * (slack**2 / 2 if squared else slack)).sum()
    return float(violation), float((primal - dual) / abs(primal))


def assert_optimal(fit):
    settings = fit.model.settings
    assert fit.report.status == "converged"
    for index in range(len(fit.machines)):
        violation, gap = verdict(fit, index)
        assert violation <= settings[TOLERANCE]
        if fit.model.kernel.satisfies_mercer:
            assert abs(gap) <= 2 * settings[TOLERANCE]
