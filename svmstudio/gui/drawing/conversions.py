"""numpy arrays as Qt's types."""

import numpy as np
from numpy.typing import NDArray
from pyqtgraph.functions import create_qpolygonf, ndarray_from_qpolygonf
from PySide6.QtGui import QImage, QPolygonF

from svmstudio.base.arrays import Floats


def polygon_of(points: Floats) -> QPolygonF:
    polygon: QPolygonF = create_qpolygonf(len(points))
    ndarray_from_qpolygonf(polygon)[:] = points
    return polygon


def image_of(rgba: NDArray[np.uint8]) -> QImage:
    rows, columns = rgba.shape[:2]
    if not rgba.size:
        return QImage()
    pixels = np.ascontiguousarray(rgba)
    borrowed = QImage(pixels.data, columns, rows, 4 * columns, QImage.Format.Format_RGBA8888)
    return borrowed.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
