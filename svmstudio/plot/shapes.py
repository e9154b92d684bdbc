"""Marker outlines and stroke sizes, shared so that the screen and the exports agree."""

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.plot.marks import Dash, Markers

RING_WIDTH = 1.3
HATCH_SPACING = 8.0  # along an axis
TEXT_SIZE = 9.0  # in an exported figure, in printers' points
ARROW_HEAD = 5.5  # its length, in line widths


def _polygon(corners: int, radius: float, turn: float = 90.0) -> Floats:
    angles = np.radians(turn + np.arange(corners) * 360 / corners)
    return np.column_stack([radius * np.cos(angles), radius * np.sin(angles)])


def _plus(arm: float, half_width: float) -> Floats:
    quarter = np.array([arm - 1j * half_width, arm + 1j * half_width, half_width * (1 + 1j)])
    corners = np.concatenate([quarter * 1j**turns for turns in range(4)])
    return np.column_stack([corners.real, corners.imag])


def _box(width: float, height: float) -> Floats:
    x, y = width / 2, height / 2
    return np.array([[x, y], [-x, y], [-x, -y], [x, -y]])


_EIGHTH_TURN = np.sqrt(0.5) * np.array([[1.0, 1.0], [-1.0, 1.0]])

# For a marker of size 1, with y upwards. The radii make the shapes look equally heavy.
OUTLINES: dict[str, Floats] = {
    "circle": _polygon(48, 0.5),
    "square": _polygon(4, 0.61, turn=45),
    "triangle": _polygon(3, 0.68),
    "diamond": _polygon(4, 0.63),
    "down": _polygon(3, 0.68, turn=270),
    "bar": _box(1.3, 0.55),
    "star": _polygon(10, 1.0) * np.tile([0.72, 0.35], 5)[:, np.newaxis],
    "pillar": _box(0.55, 1.3),
    "left": _polygon(3, 0.68, turn=180),
    "right": _polygon(3, 0.68, turn=0),
    # Small, these are easily taken for a circle or for the flag, so they come late.
    "hexagon": _polygon(6, 0.55),
    "plus": _plus(0.58, 0.21),
    "cross": _plus(0.58, 0.21) @ _EIGHTH_TURN,
    "x": _plus(0.6, 0.085) @ _EIGHTH_TURN,
}
SHAPES = tuple(name for name in OUTLINES if name != "x")  # the thin × flags a point of any class
REACH = 0.72  # no outline goes further from its centre


def class_shape(index: int) -> str:
    return SHAPES[index % len(SHAPES)]


def shape_of(markers: Markers) -> str:
    if markers.shape is not None:
        return markers.shape
    return "circle" if isinstance(markers.ink, str) else class_shape(markers.ink)


def rim_width(shape: str, size: float) -> float:
    """A rim of paper colour parts overlapping markers, but would swallow small or thin ones."""
    return 0.7 if size >= 6 and shape != "x" else 0.0


def ring_width(size: float) -> float:
    return min(RING_WIDTH, size / 8)


def dash_pattern(dash: Dash, width: float) -> tuple[float, float] | None:
    """The lengths of a dash and of the gap after it."""
    unit = max(width, 1.2)
    return {"solid": None, "dashed": (4.5 * unit, 3 * unit), "dotted": (unit, 1.8 * unit)}[dash]


def ring_dash_pattern(dash: Dash, size: float) -> tuple[float, float] | None:
    """As `dash_pattern`, with a whole number of dashes round a circle."""
    if dash == "solid":
        return None
    count, inked = (8, 0.6) if dash == "dashed" else (12, 0.4)
    period = np.pi * size / count
    return inked * period, (1 - inked) * period
