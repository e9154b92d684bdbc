"""Prepared points. The first class, A, is −1 and the second, B, is +1."""

import math
from collections.abc import Sequence

import numpy as np

from svmstudio.base.parameters import Settings
from svmstudio.lessons.experiment import Point
from svmstudio.lessons.sketch import as_point
from svmstudio.workspace.document import Document

# Tight, so that the four digits on screen are those of the optimum.
TOLERANCE = 1e-7
HARD_MARGIN = Settings(kernel="linear", C=math.inf, coef0=1.0, tol=TOLERANCE)

# Their maximum margin has w = (0.5, 0.5) and b = 0, and rests on three points.
LOWER_LEFT = ((-2, 0), (0.5, -2.5), (-2.8, -1), (-1.4, -1.8), (-3, 0.4), (-0.6, -2.9), (-2.4, -2.4))
UPPER_RIGHT = ((1, 1), (2.6, 0.3), (0.4, 2.6), (2, 1.8), (3, 1.4), (1.5, 2.9), (3.2, -0.4))


def points_by_class(settings: Settings, *classes: Sequence[Point]) -> Document:
    points = [point for members in classes for point in members]
    labels = [label for label, members in enumerate(classes) for _ in members]
    return Document.of_points(points, labels, settings)


def two_groups() -> Document:
    return points_by_class(HARD_MARGIN, LOWER_LEFT, UPPER_RIGHT)


def overlapping(C: float) -> Document:
    first, second = cluster((-1.1, -0.6), 1.6, 8, seed=13), cluster((1.0, 0.6), 1.6, 8, seed=14)
    return points_by_class(HARD_MARGIN | Settings(C=C), first, second)


def xor(settings: Settings) -> Document:
    corners = ((1.2, 1.2), (-1.2, -1.2), (1.2, -1.2), (-1.2, 1.2))
    a1, a2, b1, b2 = (cluster(corner, 0.7, 3, seed) for seed, corner in enumerate(corners))
    return points_by_class(settings, a1 + a2, b1 + b2)


def ellipse(across: float, up: float, count: int, seed: int) -> list[Point]:
    """Points round the origin, shaken into general position."""
    rng = np.random.default_rng(seed)
    angles = (np.arange(count) + rng.uniform(-0.2, 0.2, count)) * math.tau / count
    points = np.column_stack([across * np.cos(angles), up * np.sin(angles)])
    return list(map(as_point, (points * rng.uniform(0.92, 1.08, (count, 1))).round(2)))


def cluster(centre: Point, spread: float, count: int, seed: int) -> list[Point]:
    """Points spread evenly over a disc, as a sunflower's seeds are, so that none hides another."""
    rng = np.random.default_rng(seed)
    angles = rng.uniform(0, math.tau) + 2.4 * np.arange(count)
    radii = spread * np.sqrt((np.arange(count) + rng.uniform(0.2, 0.8, count)) / count)
    points = centre + radii[:, np.newaxis] * np.column_stack([np.cos(angles), np.sin(angles)])
    return list(map(as_point, points.round(2)))
