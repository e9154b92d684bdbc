"""Points and a plane in three dimensions, projected by hand so that no OpenGL is needed."""

import itertools

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.lessons.sketch import as_point, class_markers
from svmstudio.plot.marks import Area, Axis, Chart, Label, Lines, Mark, segments

_CORNERS = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))
_EDGES = np.array([(p, q) for p, q in itertools.combinations(_CORNERS, 2) if (p != q).sum() == 1])
_REACH = (-1.85, 1.85)  # holds the cube and its labels at any angle


def camera(turn: float, tilt: float) -> Floats:
    """Rows: the screen's right, its up, and the way to the viewer. The angles are in degrees."""
    a, e = np.radians([turn, tilt])
    right = np.array([-np.sin(a), np.cos(a), 0.0])
    towards = np.array([np.cos(a) * np.cos(e), np.sin(a) * np.cos(e), np.sin(e)])
    return np.array([right, np.cross(towards, right), towards])


def cube_section(normal: Floats, offset: float) -> Floats:
    """The corners, in order, of the polygon in which a plane cuts the cube [−1, 1]³."""
    heights = _EDGES @ normal + offset
    cut = (heights[:, 0] > 0) != (heights[:, 1] > 0)
    if not cut.any():
        return np.empty((0, 3))
    starts, ends, (before, after) = _EDGES[cut, 0], _EDGES[cut, 1], heights[cut].T
    corners: Floats = starts + (before / (before - after))[:, np.newaxis] * (ends - starts)
    spokes = corners - corners.mean(axis=0)
    return corners[np.argsort(np.arctan2(spokes @ np.cross(normal, spokes[0]), spokes @ spokes[0]))]


def lift_chart(
    features: Floats,
    labels: Ints,
    plane: tuple[Floats, float],
    eye: Floats,
    axis_names: tuple[str, str, str],
) -> Chart:
    """Each axis is stretched to fill a cube, which keeps the plane flat."""
    low, high = features.min(axis=0), features.max(axis=0)
    centre, half = (low + high) / 2, np.where(high > low, 0.54 * (high - low), 1.0)
    placed = (features - centre) / half
    normal, offset = plane[0] * half, plane[1] + float(plane[0] @ centre)
    screen = eye[:2].T
    behind = (placed @ normal + offset) * (normal @ eye[2]) < 0
    section = cube_section(normal, offset) @ screen

    frame = Lines(segments(_EDGES[:, 0] @ screen, _EDGES[:, 1] @ screen), "muted", 1.0, opacity=0.4)
    marks: list[Mark] = [frame]
    for name, direction in zip(axis_names, np.eye(3), strict=True):
        edge = np.array([_CORNERS[0], _CORNERS[0] + 2 * direction]) @ screen
        marks += [Lines(edge, "muted"), Label(as_point(edge[1] + 0.1 * (edge[1] - edge[0])), name)]
    marks += [
        *class_markers(placed[behind] @ screen, labels[behind]),
        Area(section, "accent", 0.3),
        Lines(np.vstack([section, section[:1]]), "accent"),
        *class_markers(placed[~behind] @ screen, labels[~behind]),
    ]
    axis = Axis(range=_REACH)
    title = "The quadratic map"
    return Chart(tuple(marks), axis, axis, title, equal_scales=True, show_axes=False)
