"""VC dimensions: which labellings a family of classifiers realises, and the bounds that follow."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

from svmstudio.base.arrays import Floats
from svmstudio.base.errors import NoSolutionError
from svmstudio.base.parameters import Settings
from svmstudio.data.dataset import Dataset, numbered_features
from svmstudio.theory.polynomials import monomials
from svmstudio.theory.separability import labellings, separator

VACUOUS = 0.5  # A bound this high promises no more than tossing a coin does.

Circle = tuple[complex, float]

# f at each of some points; its sign is the label.
Discriminant = Callable[[Floats], Floats]


def polynomial_dimension(degree: int) -> int:
    """The VC dimension of the plane's curves of this degree, which is their number of terms."""
    return (degree + 1) * (degree + 2) // 2


@dataclass(frozen=True)
class Family:
    title: str
    vc_dimension: float
    realise: Callable[[Floats, Floats], Discriminant | None]  # from points and both signs


def realisations(family: Family, points: Floats) -> Iterator[Discriminant | None]:
    """For each row of `labellings`, a member that gives those labels, or None if none does."""
    centre = points.mean(axis=0)
    size = float(np.abs(points - centre).max()) or 1.0

    def moved(found: Discriminant | None, sign: int) -> Discriminant | None:
        return found and (lambda queries: sign * found((queries - centre) / size))

    # Every family here holds the constants, and −f along with f: half of the work is enough.
    first_half: list[Discriminant | None] = []
    for signs in labellings(len(points))[: 2 ** (len(points) - 1)]:
        found = family.realise((points - centre) / size, signs) if signs.max() > 0 else _negative
        first_half.append(found)
        yield moved(found, 1)
    yield from (moved(found, -1) for found in reversed(first_half))


def _negative(queries: Floats) -> Floats:
    return -np.ones(len(queries))


def _polynomial(degree: int, points: Floats, signs: Floats) -> Discriminant | None:
    terms = polynomial_dimension(degree)
    found = separator(monomials(points, terms), signs)
    if found is None:
        return None
    w, b = found
    widest = _widest(
        Settings(kernel="poly", degree=degree, gamma=1, coef0=1, C=math.inf), points, signs
    )
    return widest or (lambda queries: monomials(queries, terms) @ w + b)


def _rbf(points: Floats, signs: Floats) -> Discriminant | None:
    closest = cdist(points[signs > 0], points[signs < 0]).min()
    if closest == 0:
        return None
    # Wide bumps give the smoothest picture; narrow ones are sure to succeed.
    for gamma in (1.0, 1 / closest**2):
        if found := _widest(Settings(gamma=gamma, C=math.inf), points, signs):
            return found
    return None


def _nearest_neighbour(points: Floats, signs: Floats) -> Discriminant | None:
    def discriminant(queries: Floats) -> Floats:
        distances = cdist(queries, points)
        lead: Floats = distances[:, signs < 0].min(axis=1) - distances[:, signs > 0].min(axis=1)
        return lead

    return discriminant if (signs * discriminant(points) > 0).all() else None


def _widest(settings: Settings, points: Floats, signs: Floats) -> Discriminant | None:
    """The hard-margin SVM, if it is found and does give every point its label."""
    from svmstudio.svm.training import train

    data = Dataset(points, (signs > 0).astype(np.intp), ("0", "1"), numbered_features(2))
    try:
        model = train(data, settings).model
    except NoSolutionError:
        return None
    if (signs * model.scores(points)[:, 0] <= 0).any():
        return None
    return lambda queries: model.scores(queries)[:, 0]


FAMILIES = {
    "lines": Family("Lines", polynomial_dimension(1), partial(_polynomial, 1)),
    "quadratics": Family("Curves of degree 2", polynomial_dimension(2), partial(_polynomial, 2)),
    "cubics": Family("Curves of degree 3", polynomial_dimension(3), partial(_polynomial, 3)),
    "rbf": Family("RBF machines", math.inf, _rbf),
    "nearest": Family("Nearest neighbour", math.inf, _nearest_neighbour),
}


def shattering_frequency(signs: Iterable[float], base: int) -> int:
    """The a/π for which sin(axᵢ) has the i-th sign, at the points xᵢ = base⁻ⁱ from i = 1.

    So one parameter shatters any number of points: the labels are stored in the digits of a/π.
    Python's integers keep that exact where floating point would run out of digits.
    """
    return 1 + sum(int(base**place) for place, sign in enumerate(signs, 1) if sign < 0)


def sines_at_points(frequency: int, count: int, base: int) -> Floats:
    """sin(axᵢ) for a = frequency·π, with each angle reduced exactly to within ±π/2."""
    sines = []
    for place in range(1, count + 1):
        half_turn = base**place
        half_turns, rest = divmod(frequency, half_turn)
        size = math.sin(math.pi * (min(rest, half_turn - rest) / half_turn))
        sines.append(-size if half_turns % 2 else size)
    return np.array(sines)


def vc_confidence(h: int, n: float, delta: float) -> float:
    """With probability 1 − δ, no rule's risk exceeds its empirical risk by more than this.

    It is infinite for n ≤ h, where the theorem says nothing.
    """
    if n <= h:
        return math.inf
    return math.sqrt((h * (math.log(2 * n / h) + 1) - math.log(delta / 4)) / n)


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
