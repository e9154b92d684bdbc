"""The points as marks, and what is drawn round some of them: rings, crosses and hulls."""

from collections.abc import Iterable

import numpy as np

from svmstudio.base.arrays import Bools, Floats, Ints
from svmstudio.data.sparse import dense
from svmstudio.plot.marks import Area, Ink, Layers, Lines, Mark, Markers
from svmstudio.workspace.document import Document
from svmstudio.workspace.result import Result

CROWD = 1_000  # points
# Markers shrink as points grow in number, so that a crowd still shows its shape.
_COUNTS = (300, 1_000, 3_000, 20_000)
_SIZES = (9.0, 8.0, 6.0, 4.5, 3.0)
_RING = 1.9  # times a marker's size
_MOST_STRONG_RINGS = 600


def marker_size(document: Document) -> float:
    return _SIZES[int(np.searchsorted(_COUNTS, len(document)))]


def point_marks(document: Document) -> tuple[Markers, ...]:
    """One mark for each class that has points. Test points are hollow."""
    points, y, size = document.points, document.data.y, marker_size(document)
    is_test = document.is_test
    present = np.flatnonzero(document.data.class_counts).tolist()
    marks = [
        Markers(points.compress((y == label) & ~is_test, axis=0), label, size=size, legend=name)
        for label in present
        for name in [document.data.classes[label]]
    ]
    if is_test.any():
        marks += [Markers(points[(y == k) & is_test], k, size=size, hollow=True) for k in present]
        marks.append(Markers(points[:0], "muted", size=size, hollow=True, legend="Test point"))
    return tuple(marks)


def point_layers(document: Document, result: Result) -> Layers:
    """Rings on support vectors and on the witness, and crosses on misclassified points."""
    points, size = document.points, marker_size(document)
    ring = _RING * size
    strength, cross = (0.55, 1.2 * size) if len(document) > CROWD else (0.9, 2.1 * size)
    support = result.predictor.support if result.predictor else None
    if support is not None and support.free is None:
        # A loaded model's support vectors need not be among the points.
        free, free_name = document.projection.points(support.vectors), "Support vector"
    else:
        free, free_name = points[result.free_support], "Free support vector"
    bounded = points.take(result.bounded_support, axis=0)
    wrong, witness = points.take(result.misclassified, axis=0), points[result.witness]
    # Rings that merge into a mass of the boundary's colour would hide it.
    ink: Ink = "text" if len(free) + len(bounded) <= _MOST_STRONG_RINGS else "muted"
    layers = {
        "support": (
            Markers(free, ink, size=ring, hollow=True, opacity=strength, legend=free_name),
            Markers(
                bounded,
                ink,
                size=ring,
                hollow=True,
                dash="dotted",
                opacity=strength,
                legend="Bounded support vector",
            ),
        ),
        "misclassified": (Markers(wrong, "bad", "x", size=cross, legend="Misclassified"),),
        "witness": (
            Markers(witness, "bad", size=26.0, opacity=0.25),
            Markers(witness, "bad", size=26.0, hollow=True, legend="Prevents separation"),
        ),
    }
    return {
        name: tuple(mark for mark in marks if len(mark.points)) for name, marks in layers.items()
    }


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
