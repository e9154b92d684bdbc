"""Marks and numbers that several lessons draw in the same way."""

from collections.abc import Iterable

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.wording import with_minus
from svmstudio.lessons.inputs import TwoClasses
from svmstudio.lessons.lesson import Point
from svmstudio.plot.contours import Mesh, Viewport
from svmstudio.plot.marks import Area, Markers

REGION_OPACITY = 0.13


def number(value: float, digits: int = 4) -> str:
    """Rounding noise is shown as 0."""
    if np.isinf(value):
        return "∞" if value > 0 else "−∞"
    return with_minus(f"{0.0 if abs(value) < 1e-11 else value:.{digits}g}")


def vector(values: Iterable[float], digits: int = 4) -> str:
    return f"({', '.join(number(value, digits) for value in values)})"


def as_point(row: Floats) -> Point:
    return float(row[0]), float(row[1])


def class_markers(points: Floats, labels: Ints, size: float = 8.0) -> tuple[Markers, ...]:
    return tuple(Markers(points[labels == k], int(k), size=size) for k in np.unique(labels))


def sides(mesh: Mesh, scores: Floats, problem: TwoClasses) -> tuple[Area, Area]:
    """Shades each side of a boundary in the colour of its class."""
    return (
        Area(mesh.positive_area(-scores), problem.negative, REGION_OPACITY),
        Area(mesh.positive_area(scores), problem.positive, REGION_OPACITY),
    )


def line_across(w: Floats, b: float, viewport: Viewport) -> Floats:
    """Two ends of w·x + b = 0, both beyond the view; nothing where w = 0."""
    norm = float(np.hypot(*w))
    if norm == 0:
        return np.empty((0, 2))
    ranges = np.array([viewport.x_range, viewport.y_range])
    middle = foot(ranges.mean(axis=1), w, b)
    reach = np.array([-w[1], w[0]]) / norm * np.hypot(*np.ptp(ranges, axis=1))
    return np.array([middle - reach, middle + reach])


def foot(points: Floats, w: Floats, b: float) -> Floats:
    """The nearest place on w·x + b = 0 to each point."""
    feet: Floats = points - np.multiply.outer((points @ w + b) / (w @ w), w)
    return feet
