"""The parts from which these lessons build their charts of risk, which is shown in per cent."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from svmstudio.lessons.experiment import Change, Point, Values
from svmstudio.plot.marks import Area, Axis, Ink, Lines, Mark, Markers, Range
from svmstudio.theory.polynomials import Trial

HINGE_NOTE = "The hinge loss stands in for the 0-1 loss."


def risk_axis(top: float, label: str = "Risk (%)") -> Axis:
    return Axis(label, (0.0, max(1.0, 100 * top * 1.1)))


def degree_axis(highest: int) -> Axis:
    ticks = tuple((float(degree), str(degree)) for degree in range(1, highest + 1))
    return Axis("Degree", (0.5, highest + 0.5), ticks=ticks)


def series(xs: ArrayLike, risks: ArrayLike, ink: Ink, legend: str) -> Lines:
    points = np.column_stack([np.asarray(xs, float), 100 * np.asarray(risks, float)])
    return Lines(points, ink, width=2.0, legend=legend)


def level(across: Range, risk: float, ink: Ink, legend: str) -> Lines:
    return Lines(series(across, [risk, risk], ink, "").points, ink, dash="dashed", legend=legend)


def band(xs: ArrayLike, low: ArrayLike, high: ArrayLike, ink: Ink, legend: str) -> Area:
    across, bottom, top = np.broadcast_arrays(np.asarray(xs), np.asarray(low), np.asarray(high))
    outline = np.column_stack([np.r_[across, across[::-1]], 100.0 * np.r_[bottom, top[::-1]]])
    return Area(outline, ink, opacity=0.16, legend=legend)


def marker(x: float, risk: float, ink: Ink, legend: str = "") -> Mark:
    return Markers(np.array([[x, 100.0 * risk]]), ink, legend=legend)


def choose_whole(key: str, highest: int) -> Callable[[Values, Point], Change]:
    """A click on a chart sets this control to the nearest whole number."""
    return lambda values, at: Change(values={key: round(min(max(at[0], 1), highest))})


def convergence_note(trials: list[Trial]) -> str:
    short = sum(not trial.curve.is_finished for trial in trials)
    return f" {short} of {len(trials)} fits stopped short of a proven minimum." if short else ""
