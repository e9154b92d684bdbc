"""Paints a sequence of marks into a frame."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, groupby
from typing import cast
from weakref import WeakKeyDictionary

import numpy as np
from pyqtgraph import arrayToQPath
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QBrush, QFontMetricsF, QImage, QPainter, QPainterPath, QPen, QPixmap

from svmstudio.gui.drawing.frame import Frame, copy_pieces, image_of, polygon_of
from svmstudio.gui.drawing.lines import Stroke
from svmstudio.gui.drawing.markers import MarkerLayer, stamps_of
from svmstudio.plot.marks import Area, Arrow, Heatmap, Label, Lines, Mark, Markers, Picture
from svmstudio.plot.palette import Palette
from svmstudio.plot.shapes import ARROW_HEAD, HATCH_SPACING

_WORTH_A_LAYER = 3000  # fewer markers are stamped more quickly than a layer is brought up to date
_FEW = 450  # and these more quickly than a layer is blended
_BACKDROP_ROW = 3  # in pixels; less than a cell of the draft mesh
_FAR = 1e7  # in pixels; Qt's rasteriser overflows not far beyond


class MarksPainter:
    """Keeps, from one frame to the next, what is slow to make again."""

    def __init__(self) -> None:
        self._layers: list[MarkerLayer] = []
        self._backdrop = QPixmap()
        self._last_crowd: tuple[list[Markers], Frame] | None = None
        self._strokes: WeakKeyDictionary[Lines, Stroke] = WeakKeyDictionary()
        self._images: WeakKeyDictionary[Mark, tuple[Palette, QImage]] = WeakKeyDictionary()

    def paint(
        self, painter: QPainter, marks: Sequence[Mark], frame: Frame, draft: bool = False
    ) -> None:
        """The painter's origin is the frame's top left corner, in logical pixels.

        A `draft` brings its own paper, and its first mark may be painted a little more coarsely.
        """
        spans = (frame.x_range[1] - frame.x_range[0], frame.y_range[1] - frame.y_range[0])
        if min(frame.width, frame.height) < 1 or not all(spans):
            return
        spare, self._layers = self._layers, []
        painter.save()
        painter.scale(1 / frame.pixel_ratio, 1 / frame.pixel_ratio)
        painter.setClipRect(frame.rect.toRect(), Qt.ClipOperation.IntersectClip)
        if draft and marks and isinstance(backdrop := marks[0], Picture) and backdrop.smooth:
            self._paint_backdrop(painter, backdrop, frame)
            marks = marks[1:]
        elif draft:
            painter.fillRect(frame.rect, frame.look.colour("paper"))
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
        for are_markers, run in groupby(marks, lambda mark: isinstance(mark, Markers)):
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, not are_markers)
            if are_markers:
                self._paint_markers(painter, cast(list[Markers], list(run)), frame, spare)
            else:
                for mark in run:
                    self._paint_other(painter, mark, frame)
        painter.restore()

    def _paint_backdrop(self, painter: QPainter, picture: Picture, frame: Frame) -> None:
        """Smoothing costs five times as much as copying, so each smoothed row serves several."""
        width, height = math.ceil(frame.width), math.ceil(frame.height)
        count = math.ceil(height / (_BACKDROP_ROW * frame.pixel_ratio))
        if self._backdrop.size() != QSize(width, count):
            self._backdrop = QPixmap(width, count)
        rows = self._backdrop
        rows.fill(frame.look.colour("paper"))
        with QPainter(rows) as squeezed:
            image = self._image(picture, frame.look.palette)
            _paint_image(
                squeezed,
                image,
                picture,
                Frame(frame.x_range, frame.y_range, frame.width, count, frame.look),
            )
        ys = np.arange(height)
        tops = ys * count // height
        copy_pieces(painter, rows, width / 2, ys + 0.5, width, 1, tops)

    def _paint_markers(
        self, painter: QPainter, run: list[Markers], frame: Frame, spare: list[MarkerLayer]
    ) -> None:
        # Rings under a crowd and crosses over it change with every frame, so they stay out of it.
        totals = list(accumulate(len(markers.points) for markers in run))
        first = bisect_right(totals, _FEW)
        last = bisect_left(totals, totals[-1] - _FEW, first) + 1
        crowd = run[first:last]
        is_resting = bool(crowd) and self._last_crowd == (crowd, frame)
        if crowd:
            self._last_crowd = crowd, frame
        if crowd and (is_resting or totals[-1] >= _WORTH_A_LAYER):
            _stamp(painter, run[:first], frame)
            self._layers.append(spare.pop(0) if spare else MarkerLayer())
            self._layers[-1].paint(painter, crowd, frame)
            run = run[last:]
        _stamp(painter, run, frame)

    def _paint_other(self, painter: QPainter, mark: Mark, frame: Frame) -> None:
        match mark:
            case Lines() if len(mark.points):
                if mark not in self._strokes or self._strokes[mark].frame != frame:
                    self._strokes[mark] = Stroke(mark, frame)
                self._strokes[mark].paint(painter)
            case Area():
                _paint_area(painter, mark, frame)
            case Arrow():
                _paint_arrow(painter, mark, frame)
            case Label():
                _paint_label(painter, mark, frame)
            case Picture() | Heatmap():
                _paint_image(painter, self._image(mark, frame.look.palette), mark, frame)

    def _image(self, mark: Picture | Heatmap, palette: Palette) -> QImage:
        if mark not in self._images or self._images[mark][0] is not palette:
            pixels = mark.pixels if isinstance(mark, Picture) else palette.pixels(mark)
            self._images[mark] = palette, image_of(pixels)
        return self._images[mark][1]


def _stamp(painter: QPainter, run: list[Markers], frame: Frame) -> None:
    for markers in run:
        for stamps in stamps_of(markers, frame):
            stamps.paint(painter)


def _paint_image(painter: QPainter, image: QImage, mark: Picture | Heatmap, frame: Frame) -> None:
    across = _cells_in_view(map(frame.across, mark.x_range), image.width(), frame.width)
    down = _cells_in_view(map(frame.down, mark.y_range), image.height(), frame.height)
    if across is None or down is None:
        return
    (left, width, column, columns), (top, height, row, rows) = across, down
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, mark.smooth)
    painter.translate(left, top)
    painter.scale(width, height)
    painter.drawImage(QPointF(0, 0), image, QRectF(column, row, columns, rows))
    painter.restore()


def _cells_in_view(
    edges: Iterable[float], count: int, side: float
) -> tuple[float, float, int, int] | None:
    """Along one axis: where they start, the size of each, the first of them, and how many.

    Only these are scaled, however far the user has zoomed in.
    """
    first, last = edges
    cell = (last - first) / count if count else 0.0
    if not 1e-100 < abs(cell) <= _FAR:
        return None
    near, far = sorted((-first / cell, (side - first) / cell))
    low, high = max(math.floor(near) - 1, 0), min(math.ceil(far) + 1, count)
    return (first + low * cell, cell, low, high - low) if low < high else None


def _paint_area(painter: QPainter, area: Area, frame: Frame) -> None:
    if len(area.points) < 3:
        return
    xs, ys = frame.place(area.points).clip(-_FAR, _FAR).T
    path = arrayToQPath(xs, ys, connect="finite")
    path.setFillRule(Qt.FillRule.OddEvenFill)
    brush = _hatching(area, frame) if area.hatched else frame.look.colour(area.ink, area.opacity)
    painter.fillPath(path, brush)


def _hatching(area: Area, frame: Frame) -> QBrush:
    side = round(HATCH_SPACING * frame.unit)
    tile = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    tile.fill(Qt.GlobalColor.transparent)
    with QPainter(tile) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(frame.look.colour(area.ink, area.hatch_opacity), 1.01 * frame.unit))
        for offset in (-side, 0, side):
            painter.drawLine(QLineF(offset - side, 2 * side, offset + 2 * side, -side))
    return QBrush(tile)


def _paint_arrow(painter: QPainter, arrow: Arrow, frame: Frame) -> None:
    tail, head = frame.place(np.array([arrow.tail, arrow.head], float))
    length = float(np.hypot(*(head - tail)))
    if not 0 < length < np.inf:
        return
    share = min(1.0, ARROW_HEAD * arrow.width * frame.unit / length)
    back = (tail - head) * share
    shaft = np.array([arrow.tail, np.add(arrow.head, np.subtract(arrow.tail, arrow.head) * share)])
    Stroke(Lines(shaft, arrow.ink, arrow.width), frame).paint(painter)
    if np.abs(head).max() < _FAR:
        side = 0.4 * np.array([-back[1], back[0]])
        tip = QPainterPath()
        tip.addPolygon(polygon_of(np.array([head, head + back + side, head + back - side])))
        painter.fillPath(tip, frame.look.colour(arrow.ink))


def _paint_label(painter: QPainter, label: Label, frame: Frame) -> None:
    x, y = frame.place(np.array([label.at], float))[0]
    if not (abs(x) < _FAR and abs(y) < _FAR):
        return
    font = frame.look.font(label.scale * frame.pixel_ratio)
    size = QFontMetricsF(font).size(0, label.text)
    corner = QPointF(x - label.anchor[0] * size.width(), y - (1 - label.anchor[1]) * size.height())
    painter.setFont(font)
    painter.setPen(frame.look.colour(label.ink))
    flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip
    painter.drawText(QRectF(corner, size), flags, label.text)
