"""The SVM's parts as formulas: its objectives, explicit feature maps, and multiclass rules."""

import math

import numpy as np

from svmstudio.base.arrays import Bools, Floats, Ints

AMBIGUOUS = -1


def objectives(alpha: Floats, margins: Floats, C: float) -> tuple[float, float]:
    """The hinge-loss primal and dual objectives, from any feasible α and each point's y·f(x)."""
    # Σαy = 0 cancels b, which leaves ‖w‖² = Σ α·y·f(x).
    half_squared_norm = float(alpha @ margins) / 2
    slack = np.maximum(0.0, 1 - margins)
    return half_squared_norm + C * float(slack.sum()), float(alpha.sum()) - half_squared_norm


def kkt_violations(alpha: Floats, margins: Floats, C: float) -> Floats:
    """How far each y·f(x) is from what its α asks: at least 1 unless α = C, at most 1 unless 0."""
    too_low = np.where(alpha < C, 1 - margins, 0.0)
    too_high = np.where(alpha > 0, margins - 1, 0.0)
    return np.maximum(0.0, np.maximum(too_low, too_high))


def polar(points: Floats) -> Floats:
    """(r, θ), with θ from −π to π."""
    x1, x2 = points.T
    return np.column_stack([np.hypot(x1, x2), np.arctan2(x2, x1)])


def quadratic(points: Floats) -> Floats:
    """(x₁², x₂², √2·x₁x₂), whose dot product is (x·z)²."""
    x1, x2 = points.T
    return np.column_stack([x1**2, x2**2, math.sqrt(2) * x1 * x2])


def by_sign(scores: Floats) -> Ints:
    """K one-vs-rest machines: the class of the only one, along the last axis, that says yes."""
    return _sole_claim(scores > 0)


def by_sign_without_last(scores: Floats) -> Ints:
    """The first K − 1 of K one-vs-rest machines: the last class gets what none of them claims."""
    claims = scores > 0
    claims[..., -1] = ~claims[..., :-1].any(axis=-1)
    return _sole_claim(claims)


def by_votes(votes: Floats) -> Ints:
    """The class that wins more of its one-vs-one duels than any other."""
    return _sole_claim(votes == votes.max(axis=-1, keepdims=True))


def by_largest_score(scores: Floats) -> Ints:
    winners: Ints = scores.argmax(axis=-1)
    return winners


def _sole_claim(claims: Bools) -> Ints:
    return np.where(claims.sum(axis=-1) == 1, claims.argmax(axis=-1), AMBIGUOUS)
