"""The canvas's legend. It lies under the axes, where it can hide no point."""

import math
from collections.abc import Iterable

from PySide6.QtCore import QPointF, QSizeF
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from svmstudio.gui.drawing.legend_layout import LegendLayout
from svmstudio.gui.drawing.look import appearance
from svmstudio.plot.legend import Keyed, fingerprint, legend_entries
from svmstudio.plot.marks import Mark

_ROW, _MOST_ROWS, _MARGIN = 17, 4, 8
_USUAL_LENGTH = 760  # of the entries of two classes and their SVM, end to end


class LegendStrip(QWidget):
    """Keeps room for the usual entries and gives none back, so that the canvas holds still."""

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
