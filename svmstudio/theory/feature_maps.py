"""Explicit maps from the plane into feature spaces, and an experiment on Cover's theorem."""

import math

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.theory.separability import is_separable


def polar(points: Floats) -> Floats:
    """(r, θ), with θ from −π to π."""
    x1, x2 = points.T
    return np.column_stack([np.hypot(x1, x2), np.arctan2(x2, x1)])


def quadratic(points: Floats) -> Floats:
    """(x₁², x₂², √2·x₁x₂), whose dot product is (x·z)²."""
    x1, x2 = points.T
    return np.column_stack([x1**2, x2**2, math.sqrt(2) * x1 * x2])


def count_separable(features: Floats, size: int, trials: int, rng: np.random.Generator) -> int:
    """Label `size` random rows by coin tosses, `trials` times, and count the separable cases."""
    return sum(
        is_separable(rng.choice(features, size, replace=False), rng.choice([-1.0, 1.0], size))
        for _ in range(trials)
    )
