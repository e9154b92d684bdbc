"""Curves as separate straight pieces.

Qt outlines and fills a wide antialiased path as a whole, which takes longer than a frame for one
boundary. Single pieces go through its much quicker line rasteriser.

A position is the complex number x + iy, so that each step is one pass over a flat array.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPen

from svmstudio.base.arrays import Bools, Floats
from svmstudio.gui.drawing.frame import Frame, draw_lines
from svmstudio.gui.drawing.look import Look
from svmstudio.plot.marks import Ink, Lines
from svmstudio.plot.shapes import dash_pattern

Positions = NDArray[np.complex128]
Pieces = tuple[Positions, Positions, Floats]  # their starts, directions and lengths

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
        self._pen = _pen(frame.look, lines.ink, lines.opacity, width)
        with np.errstate(all="ignore"):
            pieces = _pieces(frame.place(lines.points).view(np.complex128)[:, 0], frame)
            if len(pieces[0]) and (pattern := dash_pattern(lines.dash, lines.width)):
                dash, gap = pattern
                pieces = _dashed(pieces, dash * frame.unit, gap * frame.unit)
        starts, directions, lengths = pieces
        overlap = _OVERLAP if width > 1 and lines.opacity > 0.7 else 0.0
        ends = np.empty((len(starts), 2), np.complex128)
        ends[:, 0] = starts - overlap * directions
        ends[:, 1] = starts + (lengths + overlap) * directions
        self._ends = ends.view(np.float64)

    def paint(self, painter: QPainter) -> None:
        if len(self._ends):
            painter.setPen(self._pen)
            draw_lines(painter, self._ends)


@lru_cache(maxsize=256)
def _pen(look: Look, ink: Ink, opacity: float, width: float) -> QPen:
    return QPen(look.colour(ink, opacity), width, c=Qt.PenCapStyle.FlatCap)


def _pieces(points: Positions, frame: Frame) -> Pieces:
    steps = points[1:] - points[:-1]
    lengths = np.abs(steps)
    if (kept := _thinned(steps, lengths)) is not None:
        points = points[kept]
        steps = points[1:] - points[:-1]
        lengths = np.abs(steps)
    drawn = ((lengths > 1e-9) & (lengths < np.inf)).nonzero()[0]
    starts, steps, lengths = points[drawn], steps[drawn], lengths[drawn]
    centre = complex(frame.width, frame.height) / 2
    if np.count_nonzero(np.abs(points - centre) > abs(centre) + _NEAR):
        starts, steps = _clipped(starts, steps, frame)
        lengths = np.abs(steps)
    return starts, steps / lengths, lengths


def _thinned(steps: Positions, lengths: Floats) -> Bools | None:
    """The vertices to keep, if many crowd along a gentle curve. Corners and ends are kept."""
    lengths = np.fmin(lengths[:-1], _SHORTEST_PIECE)
    if len(steps) < 63 or lengths.sum() > _SPARSE_ENOUGH * _SHORTEST_PIECE * len(lengths):
        return None
    turns = np.fmin(np.abs(np.angle(steps[1:] * steps[:-1].conj())), _GENTLE_TURN)
    # A vertex is kept whenever enough length or enough turning has added up.
    effort = np.floor(np.cumsum(np.maximum(lengths / _SHORTEST_PIECE, turns / _GENTLE_TURN)))
    kept = np.ones(len(steps) + 1, np.bool_)
    kept[2:-1] = (effort[1:] > effort[:-1]) | (steps[1:-1] == 0) | (steps[2:] == 0)
    return kept


def _clipped(starts: Positions, steps: Positions, frame: Frame) -> tuple[Positions, Positions]:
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


def _dashed(pieces: Pieces, dash: float, gap: float) -> Pieces:
    starts, directions, lengths = pieces
    along = np.zeros(len(lengths) + 1)
    total, period = float(lengths.cumsum(out=along[1:])[-1]), dash + gap
    if total > _MOST_DASHES * period:
        return pieces
    dash_starts = np.arange(0, total, period)
    cuts = np.concatenate([along, dash_starts, np.minimum(dash_starts + dash, total)])
    cuts.sort(kind="stable")  # which merely merges the three runs
    spans = cuts[1:] - cuts[:-1]
    middles = cuts[:-1] + spans / 2
    inked = ((np.fmod(middles, period) < dash) & (spans > 1e-6)).nonzero()[0]
    piece = along.searchsorted(middles[inked]) - 1
    directions = directions[piece]
    return starts[piece] + directions * (cuts[inked] - along[piece]), directions, spans[inked]
