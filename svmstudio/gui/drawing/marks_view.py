"""A pyqtgraph plot whose view box is covered with marks.

They are painted over the graphics scene and are no items of it. A frame of a drag then leaves
the scene alone, which would ask Python about each of its items and fill the paper once more.
"""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen

from svmstudio.gui.drawing.frame import Frame
from svmstudio.gui.drawing.look import appearance
from svmstudio.gui.drawing.painting import MarksPainter
from svmstudio.plot.marks import Mark


class MarksView(pg.PlotWidget):  # type: ignore[misc]
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._marks: tuple[Mark, ...] = ()
        self._guides: tuple[Mark, ...] = ()
        self._draft = False
        self._painters = MarksPainter(), MarksPainter()
        # The view paints its own background, so Qt need not paint another beneath it.
        self.viewport().setAutoFillBackground(False)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.view_box = self.getViewBox()
        self.view_box.geometryChanged.connect(self._follow_layout)
        self.view_box.sigRangeChanged.connect(self._repaint)
        appearance().changed.connect(self._repaint)
        self._follow_layout()

    def set_marks(self, marks: Iterable[Mark], *, draft: bool = False) -> None:
        marks = tuple(marks)
        if (marks, draft) != (self._marks, self._draft):
            self._marks, self._draft = marks, draft
            self._repaint()

    def set_guides(self, marks: Iterable[Mark]) -> None:
        """They lie on top of the other marks."""
        if (guides := tuple(marks)) != self._guides:
            self._guides = guides
            self._repaint()

    def paintEvent(self, event: QPaintEvent) -> None:
        pixels, look = self._pixels, appearance().look
        if not pixels.contains(event.rect()):
            super().paintEvent(event)
        ratio, (xs, ys) = self.devicePixelRatioF(), self.view_box.state["viewRange"]
        # Whole device pixels, so that markers and layers are copied without resampling.
        left, top, width, height = (round(ratio * each) for each in self._place)
        frame = Frame(tuple(xs), tuple(ys), width, height, look, ratio)
        with reporting_faults(), QPainter(self.viewport()) as painter:
            painter.translate(left / ratio, top / ratio)
            box = QRectF(0, 0, frame.width / ratio, frame.height / ratio)
            if not self._draft:
                painter.fillRect(box, look.colour("paper"))
            self._painters[0].paint(painter, self._marks, frame, self._draft)
            if self._guides:
                self._painters[1].paint(painter, self._guides, frame)
            painter.setPen(QPen(look.colour("muted", 0.7), 0))
            painter.drawRect(box.adjusted(0, 0, -1 / ratio, -1 / ratio))

    def _follow_layout(self) -> None:
        self.plot_area = self.view_box.mapRectToScene(self.view_box.rect())
        pixels = self._pixels = self.plot_area.toRect()
        self._place = pixels.x(), pixels.y(), pixels.width(), pixels.height()
        self.viewport().update()

    def _repaint(self) -> None:
        self.viewport().update(self._pixels)


@contextmanager
def reporting_faults() -> Iterator[None]:
    """PySide crashes if an item's `paint` raises and the scene goes on to paint another."""
    try:
        yield
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)
