"""Markers as small ready-made images, stamped many at a time."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter, QPen, QPixmap

from svmstudio.base.arrays import Bools, Ints
from svmstudio.gui.drawing.conversions import polygon_of
from svmstudio.gui.drawing.frame import Frame
from svmstudio.gui.drawing.look import Look
from svmstudio.plot import shapes
from svmstudio.plot.marks import Dash, Ink, Markers

_LARGEST = 400.0


class Sprite(NamedTuple):
    shape: str
    size: float
    ink: Ink
    hollow: bool
    dash: Dash
    opacity: float
    look: Look
    pixel_ratio: float

    @property
    def radius(self) -> int:
        """Half the image's side, in device pixels."""
        reach = 0.5 if self.shape == "circle" else shapes.REACH
        return math.ceil((self.size * reach + 1) * self.look.scale * self.pixel_ratio)


@dataclass(frozen=True, eq=False)
class Stamps:
    """The places of one sprite. Whole pixels let Qt copy it without resampling."""

    sprite: Sprite
    xs: Ints
    ys: Ints

    def only(self, chosen: Bools) -> "Stamps":
        rows = chosen.nonzero()[0]  # Indexing by booleans is slower, and would be done twice.
        return Stamps(self.sprite, self.xs[rows], self.ys[rows])

    def paint(self, painter: QPainter) -> None:
        if not len(self.xs):
            return
        side = 2 * self.sprite.radius
        fragments = PrimitiveArray(QPainter.PixmapFragment, 10)
        fragments.resize(len(self.xs))
        table = fragments.ndarray()
        # Centre, source rectangle, scales, rotation and opacity.
        table[:] = (0, 0, 0, 0, side, side, 1, 1, 0, 1)
        table[:, 0], table[:, 1] = self.xs, self.ys
        first, count = fragments.drawargs()
        painter.drawPixmapFragments(first, count, QPixmap.fromImage(_image(self.sprite)))


def stamps_of(markers: Markers, frame: Frame) -> list[Stamps]:
    """The markers in view, grouped by size."""
    xs, ys = frame.across(markers.points[:, 0]), frame.down(markers.points[:, 1])
    groups: list[tuple[float, Bools | bool]]
    if isinstance(markers.size, np.ndarray):
        halves = np.rint(2 * markers.size) / 2
        groups = [(size, halves == size) for size in np.unique(halves).tolist()]
    else:
        groups = [(markers.size, True)]
    found = []
    for size, chosen in groups:
        if not size > 0:
            continue
        sprite = Sprite(
            shapes.shape_of(markers),
            min(size, _LARGEST),
            markers.ink,
            markers.hollow,
            markers.dash,
            markers.opacity,
            frame.look,
            frame.pixel_ratio,
        )
        edge = sprite.radius
        seen = (xs > -edge) & (xs < frame.width + edge) & (ys > -edge) & (ys < frame.height + edge)
        seen &= chosen
        kept = slice(None) if seen.all() else seen
        columns, rows = (np.floor(values[kept] + 0.5).astype(np.intp) for values in (xs, ys))
        found.append(Stamps(sprite, columns, rows))
    return found


@lru_cache(maxsize=1024)
def _image(sprite: Sprite) -> QImage:
    radius, look = sprite.radius, sprite.look
    image = QImage(2 * radius, 2 * radius, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    colour = look.colour(sprite.ink, sprite.opacity)
    corners = shapes.OUTLINES[sprite.shape] * (sprite.size, -sprite.size)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(radius, radius)
        painter.scale(*[look.scale * sprite.pixel_ratio] * 2)
        if sprite.hollow:
            pen = QPen(colour, shapes.ring_width(sprite.size), c=Qt.PenCapStyle.FlatCap)
            if pattern := shapes.ring_dash_pattern(sprite.dash, sprite.size):
                pen.setDashPattern([length / pen.widthF() for length in pattern])
        else:
            rim = shapes.rim_width(sprite.shape, sprite.size)
            pen = QPen(look.colour("paper", sprite.opacity if rim else 0), rim)
            painter.setBrush(colour)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        painter.setPen(pen)
        painter.drawPolygon(polygon_of(corners))
    return image
