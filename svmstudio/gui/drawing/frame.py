"""Where data lands on the screen, and numpy arrays as Qt's types."""

import base64
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pyqtgraph.functions import create_qpolygonf, ndarray_from_qpolygonf
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QBuffer, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPixmap, QPolygonF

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
        placed = np.empty((len(points), 2))
        placed[:, 0], placed[:, 1] = self.across(points[:, 0]), self.down(points[:, 1])
        return placed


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
    fragments = PrimitiveArray(QPainter.PixmapFragment, 10)
    fragments.resize(len(ys))
    table = fragments.ndarray()
    # Centre, source rectangle, scales, rotation and opacity.
    table[:] = (0, 0, 0, 0, width, height, 1, 1, 0, 1)
    table[:, 0], table[:, 1], table[:, 3] = xs, ys, tops
    first, count = fragments.drawargs()
    painter.drawPixmapFragments(first, count, pixmap)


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
