"""The points as marks, and what is drawn round some of them: rings, crosses and hulls."""

from bisect import bisect_left
from collections.abc import Iterable

import numpy as np

from svmstudio.base.arrays import Bools, Floats, Ints
from svmstudio.data.sparse import dense
from svmstudio.data.tasks import Task
from svmstudio.plot.contours import Viewport
from svmstudio.plot.legend import SOME
from svmstudio.plot.marks import Area, Ink, Layers, Lines, Mark, Markers
from svmstudio.workspace.document import Document
from svmstudio.workspace.result import Result
from svmstudio.workspace.views.view import Placement

CROWD = 1_000  # points
# Markers shrink as points grow in number, so that a crowd still shows its shape.
_COUNTS = (300, 1_000, 3_000, 20_000)
_SIZES = (9.0, 8.0, 6.0, 4.5, 3.0)
_RING = 1.9  # times a marker's size
_MOST_STRONG_RINGS = 600
# Of a table's or a crowd's flags in sight, more than these are thinned out.
_MOST_RINGS, _MOST_CROSSES = 120, 150


def marker_size(document: Document) -> float:
    return _SIZES[bisect_left(_COUNTS, len(document))]


def point_marks(document: Document, points: Floats | None = None) -> tuple[Markers, ...]:
    """One mark for each class that has points, by default on the plane. Test points are hollow."""
    y, is_test, size = document.data.y, document.is_test, marker_size(document)
    if points is None or points is document.points:
        points = document.points
    else:
        is_shown = ~np.isnan(points[:, 0])
        points, y, is_test = points[is_shown], y[is_shown], is_test[is_shown]
    present = np.flatnonzero(np.bincount(y)).tolist()
    marks = [
        Markers(points.compress((y == label) & ~is_test, axis=0), label, size=size, legend=name)
        for label in present
        for name in [document.data.classes[label]]
    ]
    if is_test.any():
        marks += [Markers(points[(y == k) & is_test], k, size=size, hollow=True) for k in present]
        marks.append(Markers(points[:0], "muted", size=size, hollow=True, legend="Test point"))
    return tuple(marks)


class DraggedPoints:
    """The marks of a crowd in which a few rows move. The others' marks stay the same objects."""

    def __init__(self, document: Document, rows: Ints) -> None:
        self._first, self._rows, self._size = document, rows, marker_size(document)
        kinds = 2 * document.data.y[rows] + document.is_test[rows]
        self._kinds = {kind: rows[kinds == kind] for kind in np.unique(kinds).tolist()}
        points = document.points.copy()
        points[rows] = np.nan
        self._resting = point_marks(document, points)

    def marks(self, document: Document) -> tuple[Markers, ...] | None:
        """None if more than those rows' places has changed."""
        first, points = self._first, document.points
        if document.data.y is not first.data.y or document.is_test is not first.is_test:
            return None
        differs = points != first.points
        differs[self._rows] = False
        if np.count_nonzero(differs) or document.data.classes != first.data.classes:
            return None
        return self._resting + tuple(
            Markers(points.take(rows, axis=0), kind // 2, size=self._size, hollow=bool(kind % 2))
            for kind, rows in self._kinds.items()
        )


def point_layers(
    document: Document, result: Result, placement: Placement, viewport: Viewport
) -> Layers:
    """Rings on support vectors and on the witness, and crosses on misclassified points."""
    points, size = placement.points, marker_size(document)
    is_crowd, is_table = len(document) > CROWD, document.projection.is_slice
    ring = _RING * size
    strength, cross = (0.55, 1.2 * size) if is_crowd else (0.9, 2.1 * size)
    free, bounded, free_name = _support_points(document, result, placement)
    errors, strays = result.misclassified, points[:0]
    if placement.classes_shown is not None and result.predictions is not None:
        # Their fault lies with another machine, so they may well be on the right side of this one.
        is_stray = ~np.isin(result.predictions[errors], placement.classes_shown)
        errors, strays = errors[~is_stray], points[errors[is_stray]]
    wrong, witness = points.take(errors, axis=0), points[result.witness]
    rings_note = crosses_note = ""
    if is_table:
        free, bounded, wrong, strays = (
            each[~np.isnan(each[:, 0])] for each in (free, bounded, wrong, strays)
        )
        ring, strength = 0.9 * ring, 0.55
        cross = max(cross, 1.8 * size) if len(wrong) <= _MOST_CROSSES else min(cross, 1.6 * size)
    if is_table or is_crowd:
        kept = _thinned(np.concatenate([free, bounded]), viewport, 3 * ring, _MOST_RINGS)
        free, bounded = free.compress(kept[: len(free)], 0), bounded.compress(kept[len(free) :], 0)
        crossed = _thinned(wrong, viewport, 4 * cross, _MOST_CROSSES)
        wrong = wrong.compress(crossed, 0)
        rings_note, crosses_note = ("" if each.all() else SOME for each in (kept, crossed))
    # Rings that merge into a mass of the boundary's colour would hide it.
    is_mass = rings_note or len(free) + len(bounded) > _MOST_STRONG_RINGS
    ink: Ink = "muted" if is_mass else "text"
    layers = {
        "support": (
            Markers(
                free, ink, size=ring, hollow=True, opacity=strength, legend=free_name + rings_note
            ),
            Markers(
                bounded,
                ink,
                size=ring,
                hollow=True,
                dash="dotted",
                opacity=strength,
                legend="Bounded support vector" + rings_note,
            ),
        ),
        "misclassified": (
            Markers(wrong, "bad", "x", size=cross, legend="Misclassified" + crosses_note),
            Markers(strays, "bad", "diamond", 1.1 * ring, True, legend="Given to a third class"),
        ),
        "witness": (
            Markers(witness, "bad", size=26.0, opacity=0.25),
            Markers(witness, "bad", size=26.0, hollow=True, legend="Prevents separation"),
        ),
    }
    return {
        name: tuple(mark for mark in marks if len(mark.points)) for name, marks in layers.items()
    }


def _support_points(
    document: Document, result: Result, placement: Placement
) -> tuple[Floats, Floats, str]:
    """Where the free and the bounded support vectors lie, and the name of the first kind."""
    points, free, bounded = placement.points, result.free_support, result.bounded_support
    support = result.predictor.support if result.predictor else None
    if support is not None and support.free is None:
        # A loaded model's support vectors need not be among the points.
        if points is document.points and document.task != Task.REGRESSION:
            return document.projection.points(support.vectors), points[:0], "Support vector"
        return points[result.support_rows(document)], points[:0], "Support vector"
    if placement.machine is not None and result.fit is not None:
        machine = result.fit.machines[placement.machine]
        rows = document.training_rows[machine.rows]
        free, bounded = rows[machine.is_support & ~machine.is_bounded], rows[machine.is_bounded]
    return points.take(free, axis=0), points.take(bounded, axis=0), "Free support vector"


def _thinned(points: Floats, viewport: Viewport, spacing: float, most: int) -> Bools:
    """Which to keep: all, or with too many in sight, the first in each square of `spacing` pixels.

    Those that stand alone are always kept, and zooming in brings the others back.
    """
    kept = np.ones(len(points), np.bool_)
    if len(points) <= most:
        return kept
    (left, right), (bottom, top) = viewport.x_range, viewport.y_range
    with np.errstate(all="ignore"):
        xs, ys = (points[:, 0] - left) / (right - left), (points[:, 1] - bottom) / (top - bottom)
    seen = ((np.minimum(xs, ys) >= 0) & (np.maximum(xs, ys) <= 1)).nonzero()[0]
    if len(seen) > most:
        across, up = (max(pixels, 1) / spacing for pixels in (viewport.width, viewport.height))
        cells = (xs[seen] * across).astype(np.intp) * int(up + 2) + (ys[seen] * up).astype(np.intp)
        first = np.empty(int(across + 2) * int(up + 2), np.intp)
        first[cells[::-1]] = seen[::-1]
        kept[seen] = first[cells] == seen
    return kept


def hull_marks(document: Document, witness: Ints) -> tuple[Mark, ...]:
    """The hulls of the two sides that the witness shows to overlap."""
    return group_hulls(document, _opposed_groups(document, witness), opacity=0.2, width=1.5)


def group_hulls(
    document: Document, groups: Iterable[tuple[Ink, Bools]], *, opacity: float, width: float
) -> tuple[Mark, ...]:
    """The hull of each group's training points, and one legend entry for all."""
    marks: list[Mark] = []
    for ink, members in groups:
        outline = convex_outline(document.points[members & ~document.is_test])
        marks += [Area(outline, ink, opacity), Lines(outline, ink, width)]
    return (*marks, Area(np.empty((0, 2)), "muted", legend="Convex hull")) if marks else ()


def convex_outline(points: Floats) -> Floats:
    """The hull's corners in order, ending with the first."""
    from scipy.spatial import ConvexHull, QhullError

    # Qhull judges flatness by absolute size, so it is given the points in a unit box.
    spans = np.ptp(points, axis=0)
    boxed = (points - points.min(axis=0)) / np.where(spans > 0, spans, 1.0)
    try:
        corners = ConvexHull(boxed).vertices
    except QhullError:  # The points lie on one line.
        along = points[:, spans.argmax()]
        corners = np.array([along.argmin(), along.argmax()])
    outline: Floats = points[np.append(corners, corners[0])]
    return outline


def _opposed_groups(document: Document, witness: Ints) -> list[tuple[Ink, Bools]]:
    """The two sides of the machine that has no solution."""
    from svmstudio.theory.separability import is_separable

    y = document.data.y
    labels = np.unique(y[witness]).tolist()
    if len(labels) > 2:  # One class against all the rest.
        X = dense(document.data.X[witness])
        X = np.where(np.isnan(X), document.projection.centre, X)
        for label in labels:
            if not is_separable(X, np.where(y[witness] == label, 1.0, -1.0)):
                return [(label, y == label), ("muted", y != label)]
    return [(label, y == label) for label in labels]
