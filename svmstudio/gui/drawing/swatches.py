"""Small samples of marks, for legends and for lists of classes."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap

from svmstudio.gui.drawing.frame import Frame
from svmstudio.gui.drawing.look import Look, appearance
from svmstudio.gui.drawing.painting import MarksPainter
from svmstudio.plot.legend import Keyed, swatch_size
from svmstudio.plot.marks import Area, Arrow, Lines, Markers

_BOX = np.array([[-0.7, -0.6], [0.7, -0.6], [0.7, 0.6], [-0.7, 0.6]])


def paint_swatch(painter: QPainter, mark: Keyed, rect: QRectF, look: Look) -> None:
    ratio = painter.device().devicePixelRatioF()
    frame = Frame((-1, 1), (-1, 1), rect.width() * ratio, rect.height() * ratio, look, ratio)
    painter.save()
    painter.translate(round(rect.left()), round(rect.top()))
    MarksPainter().paint(painter, [_sample(mark)], frame)
    painter.restore()


def class_icon(index: int) -> QIcon:
    icon = QIcon()
    for side in (16, 32, 64):
        pixmap = QPixmap(side, side)
        pixmap.fill(Qt.GlobalColor.transparent)
        look = replace(appearance().look, scale=side / 16)
        with QPainter(pixmap) as painter:
            marker = Markers(np.empty((0, 2)), index, size=11.0)
            paint_swatch(painter, marker, QRectF(pixmap.rect()), look)
        icon.addPixmap(pixmap)
    return icon


def _sample(mark: Keyed) -> Keyed:
    match mark:
        case Markers():
            return replace(mark, points=np.zeros((1, 2)), size=swatch_size(mark), opacity=1.0)
        case Lines():
            return replace(mark, points=np.array([[-1.0, 0.0], [1.0, 0.0]]))
        case Area():
            return replace(mark, points=_BOX)
        case Arrow():
            return replace(mark, tail=(-1.0, 0.0), head=(1.0, 0.0))
