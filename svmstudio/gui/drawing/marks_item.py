"""The graphics item that shows marks in a pyqtgraph view box."""

from collections.abc import Iterable

from pyqtgraph import GraphicsObject
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QTransform
from PySide6.QtWidgets import QStyleOptionGraphicsItem, QWidget

from svmstudio.gui.drawing.frame import Frame
from svmstudio.gui.drawing.look import appearance
from svmstudio.gui.drawing.painting import MarksPainter
from svmstudio.plot.marks import Mark


class MarksItem(GraphicsObject):  # type: ignore[misc]
    """Add it with `ignoreBounds=True`: it always covers the whole view."""

    def __init__(self) -> None:
        super().__init__()
        self.marks: tuple[Mark, ...] = ()
        self._painter = MarksPainter()
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        appearance().changed.connect(self._repaint)

    def set_marks(self, marks: Iterable[Mark]) -> None:
        marks = tuple(marks)
        if marks != self.marks:
            self.marks = marks
            self.update()

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        self.prepareGeometryChange()

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        view = self.boundingRect()
        if not self.marks or view.isEmpty():
            return
        transform = painter.transform()
        ratio = painter.device().devicePixelRatioF()
        target = transform.mapRect(view)
        xs, ys = (view.left(), view.right()), (view.top(), view.bottom())
        frame = Frame(
            xs if transform.m11() > 0 else xs[::-1],
            ys if transform.m22() < 0 else ys[::-1],
            # Rounding keeps the size the same from frame to frame, so that layers are kept.
            round(target.width() * ratio, 2),
            round(target.height() * ratio, 2),
            appearance().look,
            ratio,
        )
        left, top = (round(edge * ratio + 0.01) / ratio for edge in (target.left(), target.top()))
        painter.save()
        painter.setTransform(QTransform.fromTranslate(left, top))
        self._painter.paint(painter, self.marks, frame)
        painter.restore()

    def _repaint(self) -> None:
        self.update()
