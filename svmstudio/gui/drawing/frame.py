"""Where data lands on the screen, and numpy arrays as Qt's types."""

import base64
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pyqtgraph.functions import create_qpolygonf, ndarray_from_qpolygonf
from PySide6.QtCore import QBuffer, QLineF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPixmap, QPolygonF
from shiboken6 import wrapInstance

from svmstudio.base.arrays import Floats
from svmstudio.gui.drawing.look import Look
from svmstudio.plot.marks import Range

Place = TypeVar("Place", float, Floats)


@dataclass(frozen=True)
class Frame:
    """A plot's rectangle in device pixels, counted from its own top left corner."""

    x_range: Range  # at the left and right edges
    y_range: Range  # at the bottom and top edges
    width: float
    height: float
    look: Look
    pixel_ratio: float = 1.0

    @property
    def unit(self) -> float:
        """Device pixels for each unit of a mark's size."""
        return self.pixel_ratio * self.look.scale

    @property
    def rect(self) -> QRectF:
        return QRectF(0, 0, self.width, self.height)

    # Subtracting before scaling keeps points far from the origin exact.
    def across(self, xs: Place) -> Place:
        left, right = self.x_range
        return (xs - left) * (self.width / (right - left))

    def down(self, ys: Place) -> Place:
        bottom, top = self.y_range
        return (ys - top) * (self.height / (bottom - top))

    def place(self, points: Floats) -> Floats:
        corner, scales = self._mapping
        placed: Floats = np.subtract(points, corner, order="C")
        placed *= scales
        return placed

    def place_by_axis(self, points: Floats) -> Floats:
        """The transpose of `place`, which is several times as quick for a crowd."""
        corner, scales = self._mapping[..., np.newaxis]
        placed: Floats = np.subtract(points.T, corner, order="C")
        placed *= scales
        return placed

    @cached_property
    def _mapping(self) -> Floats:
        (left, right), (bottom, top) = self.x_range, self.y_range
        return np.array([(left, top), (self.width / (right - left), self.height / (bottom - top))])


def polygon_of(points: Floats) -> QPolygonF:
    polygon: QPolygonF = create_qpolygonf(len(points))
    ndarray_from_qpolygonf(polygon)[:] = points
    return polygon


def copy_pieces(
    painter: QPainter,
    pixmap: QPixmap,
    xs: ArrayLike,
    ys: NDArray[Any],
    width: int,
    height: int,
    tops: ArrayLike = 0,
) -> None:
    """Pieces from the pixmap's left edge, centred on these places, all in one call."""
    table, first = _primitives(QPainter.PixmapFragment, 10, len(ys))
    # Centre, source rectangle, scales, rotation and opacity.
    table[:] = (0, 0, 0, 0, width, height, 1, 1, 0, 1)
    table[:, 0], table[:, 1], table[:, 3] = xs, ys, tops
    painter.drawPixmapFragments(first, len(ys), pixmap)


def draw_lines(painter: QPainter, ends: Floats) -> None:
    """Each row is a line's x₁, y₁, x₂ and y₂."""
    table, first = _primitives(QLineF, 4, len(ends))
    table[:] = ends
    painter.drawLines(first, len(ends))


def _primitives(kind: type, fields: int, count: int) -> tuple[Floats, Any]:
    """A C array of `kind`, as numbers and as Qt's pointer. It serves until the next call."""
    table, first = _memory(kind, fields, 1 << max(count, 1024).bit_length())
    return table[:count], first


@cache
def _memory(kind: type, fields: int, count: int) -> tuple[Floats, Any]:
    table = np.empty((count, fields))
    return table, wrapInstance(table.ctypes.data, kind)


def image_of(rgba: NDArray[np.uint8]) -> QImage:
    rows, columns = rgba.shape[:2]
    if not rgba.size:
        return QImage()
    pixels = np.ascontiguousarray(rgba)
    borrowed = QImage(pixels.data, columns, rows, 4 * columns, QImage.Format.Format_RGBA8888)
    return borrowed.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


def enlarged(rgba: NDArray[np.uint8], side: int) -> QImage:
    """With sharp pixels."""
    return image_of(rgba).scaled(side, side, Qt.AspectRatioMode.KeepAspectRatio)


def image_markup(rgba: NDArray[np.uint8], side: int = 96) -> str:
    buffer = QBuffer()
    enlarged(rgba, side).save(buffer, "PNG")  # type: ignore[call-overload]
    return f'<img src="data:image/png;base64,{base64.b64encode(buffer.data().data()).decode()}">'
