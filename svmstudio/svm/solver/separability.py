"""Proofs that no hard margin exists: a few points of both classes whose convex hulls meet."""

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.svm.row_tracing import row_keys
from svmstudio.svm.solver.problem import Problem

# For features scaled to [−1, 1].
_TOUCHING = 1e-13
_MAX_FEATURE_VALUES = 5_000_000


def coinciding_pair(problem: Problem) -> Ints | None:
    """Two rows of opposite classes at the same place, which no kernel separates."""
    order = np.lexsort((problem.signs, row_keys(problem.points)))
    points, signs = problem.points[order], problem.signs[order]
    clashes = ((points[1:] == points[:-1]).all(axis=1) & (signs[1:] != signs[:-1])).nonzero()[0]
    return order[clashes[0] : clashes[0] + 2] if len(clashes) else None


def overlapping_rows(problem: Problem, suspects: Ints) -> Ints | None:
    """Rows whose hulls meet in the kernel's feature space, sought among `suspects` first."""
    for rows in (suspects, np.arange(len(problem))):
        probe = problem.kernel.spanning_features(problem.points[rows[:1]])
        if probe is None or probe.size * len(rows) > _MAX_FEATURE_VALUES:
            return None
        features = problem.kernel.spanning_features(problem.points[rows])
        assert features is not None
        weights = _common_point(features, problem.signs[rows])
        if weights is not None:
            return rows[weights > _TOUCHING]
    return None


def _common_point(features: Floats, signs: Floats) -> Floats | None:
    """Weights, adding up to 1 in each class, under which both classes have the same mean."""
    from scipy.optimize import nnls

    system = np.vstack([features.T * signs, signs > 0, signs < 0])
    target = np.append(np.zeros(features.shape[1]), [1.0, 1.0])
    try:
        weights: Floats = nnls(system, target, maxiter=30 * len(system))[0]
    except RuntimeError:  # Out of iterations, so nothing is proved.
        return None
    return weights if np.abs(system @ weights - target).max() < _TOUCHING else None
