"""What the inspector can draw on the canvas."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from svmstudio.analysis.inspection.readings import Readings, machine_scores
from svmstudio.base.arrays import Bools, Floats, Ints
from svmstudio.base.monitor import Monitor
from svmstudio.data.tasks import Task
from svmstudio.plot.marks import Arrow, Label, Lines, Mark, Markers, segments
from svmstudio.svm.model import Model
from svmstudio.svm.settings import TOLERANCE
from svmstudio.workspace.layers import group_hulls, marker_size

MOST_SEGMENTS = 500
_NEWTON_STEPS = 30

Marks = tuple[Mark, ...]


def alpha_rings(readings: Readings, monitor: Monitor) -> Marks:
    """The area between a point and its ring is in proportion to α."""
    rows = np.flatnonzero(readings.alpha > 0)
    if not len(rows):
        return ()
    alpha, marker = readings.alpha[rows], marker_size(readings.document)
    sizes = marker * np.sqrt(1 + 17 * alpha / alpha.max())
    points = readings.document.points[rows]
    return (
        Markers(points, "accent", size=sizes, opacity=0.1),
        Markers(points, "accent", size=sizes, hollow=True, opacity=0.8, legend="Sized by α"),
    )


def slack_segments(readings: Readings, monitor: Monitor) -> Marks:
    """From each point that falls short of its margin to that margin."""
    document, model = readings.document, readings.model
    if model is None or document.projection.is_slice or model.task != Task.CLASSIFICATION:
        return ()
    short = np.flatnonzero((readings.slack > document.settings[TOLERANCE]) & ~document.is_test)
    rows = short[np.argsort(-readings.slack[short], kind="stable")[:MOST_SEGMENTS]]
    ends = np.empty((len(rows), 2))
    for index in np.unique(readings.machines[rows]).tolist():
        own = readings.machines[rows] == index
        ends[own] = _feet_on_margin(readings, model, index, rows[own], monitor)
    legend = "Slack" if len(rows) == len(short) else f"Slack, the largest {MOST_SEGMENTS}"
    lines = Lines(segments(document.points[rows], ends), "third", 1.6, legend=legend)
    return (lines,) if len(rows) else ()


def weight_arrow(readings: Readings, monitor: Monitor) -> Marks:
    """w, standing on the boundary. Its label says so where it is not drawn to scale."""
    document, model, index = readings.document, readings.model, readings.choice
    if model is None or index is None or not len(document) or model.task == Task.REGRESSION:
        return ()
    machine, plane = model.machines[index], document.plane
    if (hyperplane := model.hyperplane(machine)) is None:
        return ()
    w = np.array([plane.across, plane.up]) @ hyperplane[0]
    extent = np.ptp(document.points, axis=0)
    extent = np.where(extent > 0, extent, extent.max() or 1.0)
    if document.projection.equal_scales:
        extent[:] = extent.max()
    share = float(np.abs(w / extent).max())
    if not share > 0 or not w @ w > 0:
        return ()
    vectors = model.scaling.undo(model.support_vectors[machine.support])
    middle = (document.projection.points(vectors) if len(vectors) else document.points).mean(axis=0)
    score = plane.rows(middle[np.newaxis])[0] @ hyperplane[0] + hyperplane[1]
    tail = middle - score * w / (w @ w)
    factor = 1.0 if 0.06 <= share <= 0.5 else float(f"{0.2 / share:.1g}")
    head = tail + factor * w
    name = "w" if factor == 1 else f"{factor:g} w"
    direction = w / extent / np.linalg.norm(w / extent)
    anchor = 0.5 - 0.75 * direction
    legend = "w, its part in this plane" if document.projection.is_slice else "Weight vector w"
    return (
        Arrow((tail[0], tail[1]), (head[0], head[1]), "accent", 2.2, legend),
        Label((head[0], head[1]), f" {name} ", "accent", (anchor[0], anchor[1]), 1.2),
    )


def class_hulls(readings: Readings, monitor: Monitor) -> Marks:
    document = readings.document

    def classes() -> Iterator[tuple[int, Bools]]:
        for label in np.unique(document.data.y[~document.is_test]).tolist():
            monitor.check()
            yield label, document.data.y == label

    return group_hulls(document, classes(), opacity=0.14, width=1.2)


@dataclass(frozen=True)
class Overlay:
    title: str
    tip: str
    marks: Callable[[Readings, Monitor], Marks]
    needs: str  # why there may be nothing to draw


OVERLAYS = {
    "alpha": Overlay(
        "Rings sized by α",
        "Ring each support vector, with an area in proportion to its α",
        alpha_rings,
        "Rings need support vectors among the points.",
    ),
    "slack": Overlay(
        "Slack segments",
        "Join each point that falls short of its margin to that margin",
        slack_segments,
        "Slack is drawn for points short of a classifier's margin, in data with two features.",
    ),
    "w": Overlay(
        "Vector w",
        "Draw the weight vector of a linear machine",
        weight_arrow,
        "w is drawn for the linear kernel, and for one machine at a time.",
    ),
    "hulls": Overlay(
        "Convex hulls",
        "Draw the convex hull of each class's training points",
        class_hulls,
        "Hulls need training points.",
    ),
}


def _feet_on_margin(
    readings: Readings, model: Model, index: int, rows: Ints, monitor: Monitor
) -> Floats:
    """Newton's method along the gradient of f. NaN where no margin is reached from a point."""
    document, plane = readings.document, readings.document.plane
    score = partial(machine_scores, model, model.machines[index], monitor=monitor)
    # Steps are measured as the model measures them, which is after scaling.
    axes = np.array([plane.across, plane.up])
    units = np.linalg.norm(axes * model.scaling.spread, axis=1)
    extent = float((np.ptp(document.points, axis=0) / np.where(units > 0, units, 1)).max()) or 1.0
    nudge = 1e-5 * extent
    offsets = np.array([[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]]) * nudge * units
    longest = np.inf if model.kernel.is_linear else 0.04 * extent
    ends, signs = document.points[rows], readings.signs[rows]
    pending = np.arange(len(rows))
    for _ in range(_NEWTON_STEPS):
        around = (ends[pending] + offsets[:, np.newaxis]).reshape(-1, 2)
        here, right, left, above, below = score(plane.rows(around)).reshape(5, -1)
        miss = signs[pending] - here
        gradient = np.column_stack([right - left, above - below]) / (2 * nudge)
        steepness = np.hypot(*gradient.T)
        moving = (np.abs(miss) > 1e-6) & (steepness > 0)
        ends[pending[~moving & ~(np.abs(miss) <= 1e-6)]] = np.nan
        pending, steepness = pending[moving], steepness[moving]
        if not len(pending):
            break
        length = (miss[moving] / steepness).clip(-longest, longest)
        ends[pending] += gradient[moving] * (length / steepness)[:, np.newaxis] * units
    ends[pending] = np.nan
    return ends
