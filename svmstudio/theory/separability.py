"""Whether a hyperplane can split labelled points, and how many labellings it can split."""

import math

import numpy as np

from svmstudio.base.arrays import Floats

# With the points whitened, a thinner margin than this is taken for rounding error.
_THINNEST = 1e-7


def labellings(count: int) -> Floats:
    """All 2ⁿ rows of ±1. Row i and row 2ⁿ − 1 − i are opposites."""
    bits = np.arange(2**count)[:, np.newaxis] >> np.arange(count) & 1
    return 2.0 * bits - 1


def separator(features: Floats, signs: Floats) -> tuple[Floats, float] | None:
    """Some w and b with y(w·x + b) > 0 for every row, or None if there are none.

    By Gordan's theorem they exist unless the convex hull of the rows y·(x, 1) holds the origin,
    and then the hull's nearest point to the origin is such a (w, b).
    """
    from scipy.optimize import lsq_linear, nnls

    centre, basis = whitening(features)
    whitened = (features - centre) @ basis
    rows = signs[:, np.newaxis] * np.column_stack([whitened, np.ones(len(signs))])
    system = np.vstack([rows.T, np.ones(len(signs))])
    target = np.eye(len(system))[-1]
    nearest = nnls(system, target, maxiter=100 * sum(system.shape))[0] @ rows
    if np.linalg.norm(nearest) >= _THINNEST and (rows @ nearest).min() <= 0:
        # That proves neither answer: on degenerate rows SciPy's quick method can stop short.
        nearest = lsq_linear(system, target, (0, np.inf), "bvls", 1e-14).x @ rows
    if np.linalg.norm(nearest) < _THINNEST or (rows @ nearest).min() <= 0:
        return None
    w = basis @ nearest[:-1]
    return w, float(nearest[-1] - w @ centre)


def is_separable(features: Floats, signs: Floats) -> bool:
    return separator(features, signs) is not None


def whitening(features: Floats) -> tuple[Floats, Floats]:
    """The centre and basis for which (features − centre)·basis has unit covariance.

    Hyperplanes split the rows in the same ways afterwards. Directions in which the rows differ
    only by rounding are dropped.
    """
    centre = features.mean(axis=0)
    size = np.abs(features).max(axis=0)
    size[size == 0] = 1
    scaled = (features - centre) / (size * math.sqrt(len(features)))
    _, spreads, directions = np.linalg.svd(scaled, full_matrices=False)
    kept = spreads > 1e-12
    return centre, directions[kept].T / spreads[kept] / size[:, np.newaxis]


def cover_count(count: int, dimensions: int) -> int:
    """How many labellings of points in general position a hyperplane with a bias separates."""
    return 2 * sum(math.comb(count - 1, k) for k in range(dimensions + 1))


def cover_fraction(count: int, dimensions: int) -> float:
    return cover_count(count, dimensions) / (1 << count)


def count_separable(features: Floats, size: int, trials: int, rng: np.random.Generator) -> int:
    """Label `size` random rows by coin tosses, `trials` times, and count the separable cases."""
    return sum(
        is_separable(rng.choice(features, size, replace=False), rng.choice([-1.0, 1.0], size))
        for _ in range(trials)
    )
