"""Charts with one bar for each point."""

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.plot.marks import Axis, Bars, Chart, Lines, Mark, bars


def point_bars(heights: Floats, labels: Ints) -> tuple[Bars, ...]:
    """Bars at 1, 2, ..., each in the colour of its point's class."""
    edges = np.add.outer(np.arange(1, len(heights) + 1), [-0.4, 0.4]).ravel()
    # Every second bar is the gap between two points.
    outlines = bars(edges, heights.repeat(2)[:-1]).reshape(-1, 5, 2)[::2]
    return tuple(Bars(outlines[labels == k].reshape(-1, 2), int(k), 0.9) for k in np.unique(labels))


def level(height: float, count: int, legend: str) -> Lines:
    """A dashed line across the bars of `count` points."""
    ends = np.array([[0.5, height], [count + 0.5, height]])
    return Lines(ends, "second", dash="dashed", legend=legend)


def alpha_chart(alpha: Floats, labels: Ints, top: float = 0.0, *more: Mark) -> Chart:
    top = 1.1 * max(top, float(alpha.max())) or 1.0
    marks = (*point_bars(alpha, labels), *more)
    return Chart(marks, Axis("point"), Axis("α", (0.0, top)), "The multipliers")
