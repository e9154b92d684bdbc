"""Markers as small ready-made images, stamped many at a time, and kept in a layer.

A drag moves one point and changes a few rings among perhaps 100,000. The layer divides itself
into square cells, sums a hash of the markers in each, and repaints around the cells whose sum
differs. A pan scrolls the image and paints the strip that it uncovers.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QImage, QPainter, QPen, QPixmap, QRegion

from svmstudio.base.arrays import Bools, Floats, Ints
from svmstudio.gui.drawing.frame import Frame, copy_pieces, polygon_of
from svmstudio.gui.drawing.look import Look
from svmstudio.plot import shapes
from svmstudio.plot.marks import Dash, Ink, Markers

_LARGEST = 400.0

_SMALLEST_CELL = 8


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
        copy_pieces(painter, _pixmap(self.sprite), self.xs, self.ys, side, side)


def stamps_of(markers: Markers, frame: Frame) -> list[Stamps]:
    """The markers in view, grouped by size."""
    placed, found = frame.place_by_axis(markers.points), []
    groups: list[tuple[float, Floats]]
    if isinstance(markers.size, np.ndarray):
        halves = np.rint(2 * markers.size) / 2
        groups = [(size, placed[:, halves == size]) for size in np.unique(halves).tolist()]
    else:
        groups = [(markers.size, placed)]
    for size, places in groups:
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
        seen = (places > -edge) & (places < ((frame.width + edge,), (frame.height + edge,)))
        if np.count_nonzero(seen) < seen.size:
            places = places.compress(seen[0] & seen[1], axis=1)
        pixels = np.floor(places + 0.5).astype(np.intp)
        found.append(Stamps(sprite, pixels[0], pixels[1]))
    return found


@lru_cache(maxsize=1024)
def _pixmap(sprite: Sprite) -> QPixmap:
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
    return QPixmap.fromImage(image)


class MarkerLayer:
    def __init__(self) -> None:
        self._pixmap = QPixmap()
        self._frame: Frame | None = None
        self._marks: Sequence[Markers] = ()
        self._stamps: list[Stamps] = []
        self._covered = QRect()  # Blending the empty rest would take as long.

    def paint(self, painter: QPainter, marks: Sequence[Markers], frame: Frame) -> None:
        if frame != self._frame or tuple(marks) != self._marks:
            stamps = [group for markers in marks for group in stamps_of(markers, frame)]
            self._update(stamps, frame)
            self._frame, self._marks, self._stamps = frame, tuple(marks), stamps
            self._covered = _bounds(stamps) & self._pixmap.rect()
        if not self._covered.isEmpty():
            painter.drawPixmap(self._covered.topLeft(), self._pixmap, self._covered)

    def _update(self, stamps: list[Stamps], frame: Frame) -> None:
        size = math.ceil(frame.width), math.ceil(frame.height)
        shift = self._shift_to(frame)
        if shift is None:
            self._pixmap = QPixmap(*size)
            self._pixmap.fill(Qt.GlobalColor.transparent)
            self._stamp(stamps, QRegion(0, 0, *size))
            return
        radii = (group.sprite.radius for group in (*stamps, *self._stamps))
        cells = _Cells(*size, side=max(_SMALLEST_CELL, *radii, 0))
        changed = cells.differing(self._stamps, shift, stamps)
        if shift != (0, 0):
            self._pixmap.scroll(*shift, self._pixmap.rect())
            changed |= cells.uncovered(*shift)
        # No sprite reaches past the cell next to its own.
        stale = _with_neighbours(changed)
        self._stamp(cells.within(_with_neighbours(stale), stamps), cells.region(stale))

    def _shift_to(self, frame: Frame) -> tuple[int, int] | None:
        """How far the picture has moved, or None if nothing of the old one can be kept."""
        old = self._frame
        if old is None or (old.width, old.height) != (frame.width, frame.height):
            return None
        first, last = frame.place(np.column_stack([old.x_range, old.y_range[::-1]]))
        size = (frame.width, frame.height)
        if not (np.abs(last - first - size) < 0.01).all() or (np.abs(first) >= size).any():
            return None
        return round(first[0]), round(first[1])

    def _stamp(self, stamps: list[Stamps], region: QRegion) -> None:
        if region.isEmpty():
            return
        with QPainter(self._pixmap) as painter:
            painter.setClipRegion(region)
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Source)
            painter.fillRect(region.boundingRect(), Qt.GlobalColor.transparent)
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceOver)
            for group in stamps:
                group.paint(painter)


class _Cells:
    """A grid over the image, with one more cell on every side for markers that reach in."""

    def __init__(self, width: int, height: int, side: int) -> None:
        self._width, self._height, self._side = width, height, side
        self._shape = (height // side + 3, width // side + 3)

    def index(self, xs: Ints, ys: Ints) -> Ints:
        rows, columns = self._shape
        row = (ys // self._side + 1).clip(0, rows - 1)
        index: Ints = row * columns + (xs // self._side + 1).clip(0, columns - 1)
        return index

    def differing(self, old: list[Stamps], shift: tuple[int, int], new: list[Stamps]) -> Bools:
        difference = np.zeros(math.prod(self._shape))
        if shift == (0, 0):
            old, new = _without_unmoved(old, new)
        for group in old:
            difference -= self._sums(Stamps(group.sprite, group.xs + shift[0], group.ys + shift[1]))
        for group in new:
            difference += self._sums(group)
        differing: Bools = difference.reshape(self._shape) != 0
        return differing

    def within(self, chosen: Bools, stamps: list[Stamps]) -> list[Stamps]:
        rows = np.flatnonzero(chosen.any(axis=1))
        if not len(rows):
            return []
        # Most markers lie above or below all of the chosen cells, which is quick to tell.
        top, bottom = (rows[0] - 1) * self._side, rows[-1] * self._side
        near = (group.only((group.ys >= top) & (group.ys < bottom)) for group in stamps)
        return [group.only(chosen.ravel()[self.index(group.xs, group.ys)]) for group in near]

    def uncovered(self, right: int, down: int) -> Bools:
        rows, columns = ((np.arange(count) - 1) * self._side for count in self._shape)

        def is_new(starts: Ints, shift: int, length: int) -> Bools:
            return starts < shift if shift > 0 else starts + self._side > length + shift

        uncovered = np.zeros(self._shape, bool)
        if down:
            uncovered[is_new(rows, down, self._height)] = True
        if right:
            uncovered[:, is_new(columns, right, self._width)] = True
        return uncovered

    def region(self, chosen: Bools) -> QRegion:
        rows, columns = np.nonzero(np.diff(chosen, axis=1, prepend=False, append=False))
        runs = np.column_stack([rows[::2], columns[::2], columns[1::2]])
        region = QRegion()
        for top, left, right in ((runs - 1) * self._side).tolist():
            region += QRect(left, top, right - left, self._side)
        return region

    def _sums(self, group: Stamps) -> Floats:
        mixed = (group.xs * 40_503 + group.ys * 2_654_435_761 + hash(group.sprite) % 2**31) % 2**31
        # Hashes of 30 bits add up exactly in floats, whatever their order.
        hashes = (mixed * mixed >> 16) % 2**30 + 1
        sums = np.bincount(self.index(group.xs, group.ys), hashes, math.prod(self._shape))
        return sums.astype(np.float64, copy=False)


def _bounds(stamps: list[Stamps]) -> QRect:
    bounds = QRect()
    for group in stamps:
        if len(group.xs):
            edge = group.sprite.radius
            left, top = int(group.xs.min()) - edge, int(group.ys.min()) - edge
            right, bottom = int(group.xs.max()) + edge, int(group.ys.max()) + edge
            bounds |= QRect(left, top, right - left, bottom - top)
    return bounds


def _without_unmoved(old: list[Stamps], new: list[Stamps]) -> tuple[list[Stamps], list[Stamps]]:
    """Drop the markers that keep both their row and their place: their hashes would cancel."""
    old, new = list(old), list(new)
    for index, (before, after) in enumerate(zip(old, new, strict=False)):
        if before.sprite == after.sprite and len(before.xs) == len(after.xs):
            moved = (before.xs != after.xs) | (before.ys != after.ys)
            old[index], new[index] = before.only(moved), after.only(moved)
    return old, new


def _with_neighbours(cells: Bools) -> Bools:
    padded = np.pad(cells, 1)
    tall = padded[:-2] | padded[1:-1] | padded[2:]
    return tall[:, :-2] | tall[:, 1:-1] | tall[:, 2:]
