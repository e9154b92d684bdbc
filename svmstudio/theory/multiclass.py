"""Four ways to choose a class from binary machines' scores, which lie along the last axis."""

import numpy as np

from svmstudio.base.arrays import Bools, Floats, Ints

AMBIGUOUS = -1


def by_sign(scores: Floats) -> Ints:
    """K one-vs-rest machines: the class of the only one that says yes."""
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
