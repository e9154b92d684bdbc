"""Which labellings of a few points a family of classifiers can realise."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

from svmstudio.base.arrays import Floats
from svmstudio.base.errors import NoSolutionError
from svmstudio.base.parameters import Settings
from svmstudio.data.dataset import Dataset, numbered_features
from svmstudio.theory.bounds import polynomial_dimension
from svmstudio.theory.polynomials import monomials
from svmstudio.theory.separability import labellings, separator

# f at each of some points; its sign is the label.
Discriminant = Callable[[Floats], Floats]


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
