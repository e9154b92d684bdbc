"""Marks and numbers that several lessons draw in the same way."""

from collections.abc import Iterable, Sequence

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.lessons.experiment import Point, rounded
from svmstudio.lessons.inputs import TwoClasses
from svmstudio.plot.contours import Mesh, Viewport
from svmstudio.plot.marks import Area, Axis, Bars, Chart, Heatmap, Label, Lines, Mark, Markers, bars

REGION_OPACITY = 0.13


def vector(values: Iterable[float], digits: int = 4) -> str:
    return f"({', '.join(rounded(value, digits) for value in values)})"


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


def point_bars(heights: Floats, labels: Ints) -> tuple[Bars, ...]:
    """Bars at 1, 2, ..., each in the colour of its point's class."""
    edges = np.add.outer(np.arange(1, len(heights) + 1), [-0.4, 0.4]).ravel()
    # Every second bar is the gap between two points.
    outlines = bars(edges, heights.repeat(2)[:-1]).reshape(-1, 5, 2)[::2]
    return tuple(Bars(outlines[labels == k].reshape(-1, 2), int(k), 0.9) for k in np.unique(labels))


def bar_level(height: float, count: int, legend: str) -> Lines:
    """A dashed line across the bars of `count` points."""
    ends = np.array([[0.5, height], [count + 0.5, height]])
    return Lines(ends, "second", dash="dashed", legend=legend)


def alpha_chart(alpha: Floats, labels: Ints, top: float = 0.0, *more: Mark) -> Chart:
    top = 1.1 * max(top, float(alpha.max())) or 1.0
    marks = (*point_bars(alpha, labels), *more)
    return Chart(marks, Axis("point"), Axis("α", (0.0, top)), "The multipliers")


def matrix_chart(values: Floats, names: Sequence[str], title: str) -> Chart:
    """A small square matrix with its numbers written in, the first row at the top."""
    count, reach = len(names), float(abs(values).max()) or 1.0
    span, ticks = (-0.5, count - 0.5), tuple(enumerate(names))
    marks: tuple[Mark, ...] = (
        Heatmap(values, span, span, (-reach, reach), "diverging", opacity=0.6),
        *(
            Label((j, i), rounded(round(float(values[i, j]), 2)))
            for i, j in np.ndindex(count, count)
        ),
    )
    return Chart(marks, Axis(range=span, ticks=ticks), Axis(range=span[::-1], ticks=ticks), title)
