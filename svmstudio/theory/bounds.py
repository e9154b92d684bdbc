"""VC dimensions and the bounds that they give."""

import math

import numpy as np

from svmstudio.base.arrays import Floats

Circle = tuple[complex, float]


def polynomial_dimension(degree: int) -> int:
    """The VC dimension of the plane's curves of this degree, which is their number of terms."""
    return (degree + 1) * (degree + 2) // 2


def vc_confidence(h: int, n: float, delta: float) -> float:
    """With probability 1 − δ, no rule's risk exceeds its empirical risk by more than this.

    It is infinite for n ≤ h, where the theorem says nothing.
    """
    if n <= h:
        return math.inf
    return math.sqrt((h * (math.log(2 * n / h) + 1) - math.log(delta / 4)) / n)


def bound_verdict(bound: float) -> str:
    """What a bound on the risk is worth, as the end of a sentence about it."""
    if math.isinf(bound):
        return "is vacuous: the theorem needs more points than the VC dimension"
    if bound >= 1:
        return "is vacuous: no risk can exceed 100%"
    if bound >= 0.5:
        return "is as good as vacuous: tossing a coin has a risk of 50%"
    return "promises better than tossing a coin"


def margin_dimension(radius: float, weight_norm: float, dimensions: int) -> int:
    """Bounds the VC dimension of canonical hyperplanes with at most this ‖w‖, within a ball."""
    # Without the rounding, a product of exactly 1 could count as 2 by an error in its last bit.
    return min(math.ceil(round((radius * weight_norm) ** 2, 9)), dimensions) + 1


def enclosing_circle(points: Floats) -> tuple[Floats, float]:
    """The centre and radius of the smallest circle around the points.

    The circle of a few points is widened to take in the farthest point, until none is outside.
    """
    origin = points.mean(axis=0)
    places = (points - origin) @ np.array([1, 1j])
    chosen = [complex(places[0])]
    centre, radius = chosen[0], 0.0
    while not _inside(
        farthest := complex(places[np.abs(places - centre).argmax()]), centre, radius
    ):
        centre, radius = _circle_touching(farthest, chosen)
        chosen.append(farthest)
    return origin + np.array([centre.real, centre.imag]), radius


def _circle_touching(first: complex, others: list[complex]) -> Circle:
    """The smallest circle around `others` that passes through `first` (Welzl 1991)."""
    circle: Circle = (first, 0.0)
    for index, second in enumerate(others):
        if not _inside(second, *circle):
            circle = ((first + second) / 2, abs(first - second) / 2)
            for third in others[:index]:
                if not _inside(third, *circle):
                    circle = _circumcircle(first, second, third)
    return circle


def _circumcircle(a: complex, b: complex, c: complex) -> Circle:
    ratio = (c - a) / (b - a)
    centre = a + (b - a) * (ratio - abs(ratio) ** 2) / (2j * ratio.imag)
    return centre, abs(centre - a)


def _inside(point: complex, centre: complex, radius: float) -> bool:
    return abs(point - centre) <= radius * (1 + 1e-10)
