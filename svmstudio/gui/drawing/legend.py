"""Legends and their swatches. Their text is painted here, so it is never read as HTML."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QFontMetricsF, QIcon, QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QWidget

from svmstudio.gui.drawing.frame import Frame
from svmstudio.gui.drawing.look import Look, appearance
from svmstudio.gui.drawing.painting import MarksPainter
from svmstudio.plot.legend import Keyed, fingerprint, legend_entries, swatch_size
from svmstudio.plot.marks import Area, Arrow, Lines, Mark, Markers

_BOX = np.array([[-0.7, -0.6], [0.7, -0.6], [0.7, 0.6], [-0.7, 0.6]])

_ROW, _SWATCH, _GAP, _LONGEST_TEXT = 17, 22, 6, 220

_MOST_ROWS, _MARGIN = 4, 8
_USUAL_LENGTH = 760  # of the entries of two classes and their SVM, end to end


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


class LegendLayout:
    """Entries laid out along rows that wrap. Those for which there is no space are counted."""

    def __init__(self, entries: Sequence[Keyed], look: Look, space: QSizeF) -> None:
        self._look, self._font = look, look.font(0.95)
        metrics = QFontMetricsF(self._font)
        self._indent = (_SWATCH + _GAP) * look.scale
        row = round(_ROW * look.scale)
        longest = min(_LONGEST_TEXT * look.scale, space.width() - self._indent)
        self._cells: list[tuple[Keyed | None, str, QRectF]] = []
        x = y = 0.0
        for index, entry in enumerate(entries):
            name = " ".join(entry.legend.split())
            text = metrics.elidedText(name, Qt.TextElideMode.ElideRight, longest)
            width = self._indent + metrics.horizontalAdvance(text)
            if index and x + width > space.width():
                x, y = 0.0, y + row
            if index and y + row > space.height():
                text = f"{len(entries) - index + 1} more"
                cell = self._cells.pop()[2]
                cell.setWidth(self._indent + metrics.horizontalAdvance(text))
                self._cells.append((None, text, cell))
                break
            self._cells.append((entry, text, QRectF(x, y, width, row)))
            x += width + 2 * _GAP * look.scale
        width = max((cell.right() for *_, cell in self._cells), default=0.0)
        self.size = QSizeF(width, self._cells[-1][2].bottom() if self._cells else 0.0)

    def paint(self, painter: QPainter, corner: QPointF) -> None:
        flags = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip
        painter.setFont(self._font)
        for entry, text, cell in self._cells:
            cell = cell.translated(corner)
            if entry is not None:
                swatch = QRectF(cell.topLeft(), QSizeF(_SWATCH * self._look.scale, cell.height()))
                paint_swatch(painter, entry, swatch, self._look)
            painter.setPen(self._look.colour("muted" if entry is None else "text"))
            painter.drawText(cell.adjusted(self._indent, 0, 0, 0), flags, text)


class LegendStrip(QWidget):
    """The canvas's legend. It lies under the axes, where it can hide no point.

    It keeps room for the usual entries and gives none back, so that the canvas holds still.
    """

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Legend")
        self.entries: list[Keyed] = []
        appearance().changed.connect(self.shrink)
        self.shrink()

    def set_marks(self, marks: Iterable[Mark]) -> None:
        entries = legend_entries(marks)
        if list(map(fingerprint, entries)) != list(map(fingerprint, self.entries)):
            self.entries = entries
            self.setAccessibleDescription(", ".join(entry.legend for entry in entries))
            self._arrange(self.height())

    def shrink(self) -> None:
        self._arrange(0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.shrink()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._legend.paint(painter, QPointF((self.width() - self._legend.size.width()) // 2, 0))

    def _arrange(self, least_height: int) -> None:
        look = appearance().look.compact()
        row, width = round(_ROW * look.scale), max(1, self.width() - 2 * _MARGIN)
        self._legend = LegendLayout(self.entries, look, QSizeF(width, _MOST_ROWS * row))
        usual_rows = min(_MOST_ROWS, math.ceil(_USUAL_LENGTH * look.scale / width))
        needed = max(usual_rows * row, math.ceil(self._legend.size.height())) + _MARGIN // 2
        self.setFixedHeight(max(least_height, needed))
        self.update()
