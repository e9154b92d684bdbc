"""Curves as separate straight pieces.

Qt outlines and fills a wide antialiased path as a whole, which takes longer than a frame for one
boundary. Single pieces go through its much quicker line rasteriser.
"""

import numpy as np
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QPainter, QPen

from svmstudio.base.arrays import Floats
from svmstudio.gui.drawing.frame import Frame
from svmstudio.workspace.marks import Lines
from svmstudio.workspace.shapes import dash_pattern

_SHORTEST_PIECE = 3.0  # in device pixels; shorter ones cost time and add nothing to see
_OVERLAP = 0.3  # hides the antialiased seam between two pieces
_MOST_DASHES = 100_000


def paint_lines(painter: QPainter, lines: Lines, frame: Frame) -> None:
    width = lines.width * frame.unit
    placed = _thinned(frame.place(lines.points))
    starts, ends = _clipped(placed[:-1], placed[1:], frame, margin=width)
    if not len(starts):
        return
    if pattern := dash_pattern(lines.dash, lines.width):
        starts, ends = _dashed(starts, ends, pattern[0] * frame.unit, pattern[1] * frame.unit)
    if width > 1 and lines.opacity > 0.7:
        steps = ends - starts
        overlap = steps * (_OVERLAP / np.maximum(np.hypot(*steps.T), 1e-9))[:, np.newaxis]
        starts, ends = starts - overlap, ends + overlap
    pieces = PrimitiveArray(QLineF, 4)
    pieces.resize(len(starts))
    pieces.ndarray()[:] = np.hstack([starts, ends])
    colour = frame.look.colour(lines.ink, lines.opacity)
    painter.setPen(QPen(colour, width, c=Qt.PenCapStyle.FlatCap))
    painter.drawLines(*pieces.drawargs())


def _thinned(points: Floats) -> Floats:
    """Without the vertices that crowd along a gentle curve. Corners and ends are kept."""
    if len(points) < 64:
        return points
    with np.errstate(invalid="ignore", over="ignore"):
        steps = np.diff(points, axis=0)
        lengths = np.hypot(*steps.T)
        gentle = (steps[:-1] * steps[1:]).sum(axis=1) > 0.97 * lengths[:-1] * lengths[1:]
    stretch = np.cumsum(np.nan_to_num(lengths).clip(max=_SHORTEST_PIECE)) // _SHORTEST_PIECE
    crowded = (stretch[:-1] == stretch[1:]) & (lengths[:-1] < _SHORTEST_PIECE)
    kept: Floats = points[np.concatenate([[True], ~(gentle & crowded), [True]])]
    return kept


def _clipped(starts: Floats, ends: Floats, frame: Frame, margin: float) -> tuple[Floats, Floats]:
    """The parts of the pieces that lie in the frame (Liang and Barsky)."""
    with np.errstate(all="ignore"):
        steps = ends - starts
        near = (-margin - starts) / steps
        far = (np.array([frame.width, frame.height]) + margin - starts) / steps
        enter = np.minimum(near, far).max(axis=1).clip(min=0)
        leave = np.maximum(near, far).min(axis=1).clip(max=1)
    kept = (enter < leave) & steps.any(axis=1)
    starts, steps = starts[kept], steps[kept]
    return starts + enter[kept, np.newaxis] * steps, starts + leave[kept, np.newaxis] * steps


def _dashed(starts: Floats, ends: Floats, dash: float, gap: float) -> tuple[Floats, Floats]:
    steps = ends - starts
    lengths = np.hypot(*steps.T)
    along = np.concatenate([[0.0], np.cumsum(lengths)])
    period = dash + gap
    if along[-1] > _MOST_DASHES * period:
        return starts, ends
    dash_starts = np.arange(0, along[-1], period)
    cuts = np.sort(np.concatenate([along, dash_starts, (dash_starts + dash).clip(max=along[-1])]))
    middles = (cuts[:-1] + cuts[1:]) / 2
    inked = (middles % period < dash) & (np.diff(cuts) > 1e-6)
    piece = np.searchsorted(along, middles[inked]) - 1
    directions = steps[piece] / lengths[piece, np.newaxis]

    def point_at(distances: Floats) -> Floats:
        points: Floats = starts[piece] + directions * (distances - along[piece])[:, np.newaxis]
        return points

    return point_at(cuts[:-1][inked]), point_at(cuts[1:][inked])
