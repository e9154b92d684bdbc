"""Convex hulls of classes. Where two overlap, no line separates them."""

from collections.abc import Iterable

import numpy as np

from svmstudio.base.arrays import Bools, Floats, Ints
from svmstudio.workspace.document import Document
from svmstudio.workspace.marks import Area, Ink, Lines, Mark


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
        X = document.data.X[witness]
        X = np.where(np.isnan(X), document.projection.centre, X)
        for label in labels:
            if not is_separable(X, np.where(y[witness] == label, 1.0, -1.0)):
                return [(label, y == label), ("muted", y != label)]
    return [(label, y == label) for label in labels]
