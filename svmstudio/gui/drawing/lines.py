"""Curves as separate straight pieces.

Qt outlines and fills a wide antialiased path as a whole, which takes longer than a frame for one
boundary. Single pieces go through its much quicker line rasteriser.

A position is the complex number x + iy, so that each step is one pass over a flat array.
"""

import numpy as np
from numpy.typing import NDArray
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QPainter, QPen

from svmstudio.gui.drawing.frame import Frame
from svmstudio.plot.marks import Lines
from svmstudio.plot.shapes import dash_pattern

Positions = NDArray[np.complex128]
Pieces = tuple[Positions, Positions]  # their starts, and the steps to their ends

_SHORTEST_PIECE = 5.0  # in device pixels; shorter ones cost time and add nothing to see
_SPARSE_ENOUGH = 0.75  # with this share of the vertices to be kept, thinning is not worth its time
_GENTLE_TURN = 0.12  # in radians
_OVERLAP = 0.3  # hides the antialiased seam between two pieces
_NEAR = 200.0  # Qt itself cuts off what reaches no further than this out of the frame
_MOST_DASHES = 100_000


class Stroke:
    """Lines made ready for one frame."""

    def __init__(self, lines: Lines, frame: Frame) -> None:
        self.frame = frame
        width = lines.width * frame.unit
        colour = frame.look.colour(lines.ink, lines.opacity)
        self._pen = QPen(colour, width, c=Qt.PenCapStyle.FlatCap)
        with np.errstate(all="ignore"):
            starts, steps = _pieces(frame.place(lines.points).view(np.complex128)[:, 0], frame)
            if len(starts) and (pattern := dash_pattern(lines.dash, lines.width)):
                dash, gap = pattern
                starts, steps = _dashed(starts, steps, dash * frame.unit, gap * frame.unit)
        overlap = steps * (_OVERLAP / np.abs(steps)) if width > 1 and lines.opacity > 0.7 else 0
        self._pieces = PrimitiveArray(QLineF, 4)
        self._pieces.resize(len(starts))
        table = self._pieces.ndarray().view(np.complex128)
        table[:, 0], table[:, 1] = starts - overlap, starts + steps + overlap

    def paint(self, painter: QPainter) -> None:
        if len(self._pieces):
            painter.setPen(self._pen)
            painter.drawLines(*self._pieces.drawargs())


def _pieces(points: Positions, frame: Frame) -> Pieces:
    points = _thinned(points)
    starts, steps = points[:-1], points[1:] - points[:-1]
    drawn = np.isfinite(steps) & (np.abs(steps) > 1e-9)
    centre = complex(frame.width, frame.height) / 2
    if (np.abs(points - centre) > abs(centre) + _NEAR).any():
        return _clipped(starts[drawn], steps[drawn], frame)
    return starts[drawn], steps[drawn]


def _thinned(points: Positions) -> Positions:
    """Without the vertices that crowd along a gentle curve. Corners and ends are kept."""
    if len(points) < 64:
        return points
    steps = points[1:] - points[:-1]
    lengths = np.fmin(np.abs(steps[:-1]), _SHORTEST_PIECE)
    if lengths.sum() > _SPARSE_ENOUGH * _SHORTEST_PIECE * len(lengths):
        return points
    turns = np.fmin(np.abs(np.angle(steps[1:] * steps[:-1].conj())), _GENTLE_TURN)
    # A vertex is kept whenever enough length or enough turning has added up.
    effort = np.floor(np.cumsum(np.maximum(lengths / _SHORTEST_PIECE, turns / _GENTLE_TURN)))
    kept = np.ones(len(points), np.bool_)
    kept[2:-1] = (effort[1:] > effort[:-1]) | (steps[1:-1] == 0) | (steps[2:] == 0)
    return points[kept]


def _clipped(starts: Positions, steps: Positions, frame: Frame) -> Pieces:
    """The parts of the pieces that lie in or near the frame (Liang and Barsky)."""
    enter, leave = np.zeros(len(starts)), np.ones(len(starts))
    for start, step, side in (
        (starts.real, steps.real, frame.width),
        (starts.imag, steps.imag, frame.height),
    ):
        near, far = (-_NEAR - start) / step, (side + _NEAR - start) / step
        enter = np.maximum(enter, np.minimum(near, far))
        leave = np.minimum(leave, np.maximum(near, far))
    kept = enter < leave
    return (starts + enter * steps)[kept], ((leave - enter) * steps)[kept]


def _dashed(starts: Positions, steps: Positions, dash: float, gap: float) -> Pieces:
    lengths = np.abs(steps)
    along = np.concatenate([[0.0], lengths.cumsum()])
    period = dash + gap
    if along[-1] > _MOST_DASHES * period:
        return starts, steps
    dash_starts = np.arange(0, along[-1], period)
    cuts = np.concatenate([along, dash_starts, np.minimum(dash_starts + dash, along[-1])])
    cuts.sort()
    spans = cuts[1:] - cuts[:-1]
    middles = cuts[:-1] + spans / 2
    inked = np.flatnonzero((middles % period < dash) & (spans > 1e-6))
    piece = along.searchsorted(middles[inked]) - 1
    directions = (steps / lengths)[piece]
    return starts[piece] + directions * (cuts[inked] - along[piece]), directions * spans[inked]
