"""Classic two-dimensional problems, made from a size, a noise level and a seed."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator as Random

from svmstudio.base.arrays import Floats, Ints

MOST_NOISE = 1e6

LabelledPoints = tuple[Floats, Ints]


@dataclass(frozen=True)
class Generator:
    title: str
    description: str
    noise: float  # a standard deviation that suits the shape
    lay_out: Callable[[int, Random], LabelledPoints]  # the points and labels before any noise


def _alternating(size: int) -> Ints:
    return np.arange(size) % 2


def _polar(radii: Floats | float, angles: Floats) -> Floats:
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])


def _two_discs(labels: Ints, random: Random) -> Floats:
    size = len(labels)
    discs = _polar(0.6 * np.sqrt(random.random(size)), random.uniform(0, 2 * np.pi, size))
    return discs + np.outer(2 * labels - 1, [1.1, 0.6])


def _blobs(size: int, random: Random) -> LabelledPoints:
    labels = _alternating(size)
    return _two_discs(labels, random), labels


def _moons(size: int, random: Random) -> LabelledPoints:
    labels = _alternating(size)
    upper = _polar(1.0, random.uniform(0, np.pi, size)) - [0.5, 0.25]
    return upper * (1 - 2 * labels)[:, np.newaxis], labels


def _rings(size: int, random: Random) -> LabelledPoints:
    labels = _alternating(size)
    return _polar(2.0 - 1.1 * labels, random.uniform(0, 2 * np.pi, size)), labels


def _xor(size: int, random: Random) -> LabelledPoints:
    corners = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]])[np.arange(size) % 4]
    return corners * random.uniform(0.25, 1.75, (size, 2)), _alternating(size)


def _spirals(size: int, random: Random) -> LabelledPoints:
    labels = _alternating(size)
    # The square root spaces the points evenly along each arm.
    along = np.sqrt(np.linspace(0.02, 1, size))
    return _polar(2.5 * along, 3.5 * np.pi * along + np.pi * labels), labels


def _checkerboard(size: int, random: Random) -> LabelledPoints:
    rows, columns = np.divmod(np.arange(size) % 16, 4)
    points = np.column_stack([columns, rows]) - 2 + random.uniform(0.05, 0.95, (size, 2))
    return points, (rows + columns) % 2


def _outlier(size: int, random: Random) -> LabelledPoints:
    points, labels = _blobs(size, random)
    # Just short of the other blob: a hard margin exists, but is very narrow.
    points[0] = [0.0, 0.45]
    return points, labels


def _imbalanced(size: int, random: Random) -> LabelledPoints:
    labels = (np.arange(size) % 10 == 1).astype(np.intp)
    return 0.6 * _two_discs(labels, random), labels


GENERATORS = {
    "blobs": Generator("Blobs", "Two clusters that a line can divide.", 0.3, _blobs),
    "moons": Generator("Moons", "Two interlocking half circles.", 0.2, _moons),
    "rings": Generator("Rings", "One class encircles the other.", 0.2, _rings),
    "xor": Generator("XOR", "Opposite quadrants share a class.", 0.1, _xor),
    "spirals": Generator("Spirals", "Two arms that need a narrow kernel.", 0.06, _spirals),
    "checkerboard": Generator("Checkerboard", "Sixteen alternating squares.", 0.02, _checkerboard),
    "outlier": Generator("An outlier", "Two clusters, and one point astray.", 0.12, _outlier),
    "imbalanced": Generator("Imbalanced", "Nine points of A for each of B.", 0.55, _imbalanced),
}
