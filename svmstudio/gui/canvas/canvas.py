"""The widget in the middle of the window: paints the workbench and takes the user's input."""

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QHelpEvent, QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QToolTip, QWidget

from svmstudio.base.arrays import Floats
from svmstudio.gui.canvas.keyboard import Keyboard
from svmstudio.gui.canvas.pointer import Pointer
from svmstudio.gui.canvas.view import PlaneView
from svmstudio.gui.drawing.legend import LegendStrip
from svmstudio.gui.drawing.painting import MarksItem
from svmstudio.gui.widgets.basic import plain_tooltip
from svmstudio.gui.widgets.numbers import format_position
from svmstudio.gui.workbench import Workbench
from svmstudio.plot.marks import Mark, Markers
from svmstudio.workspace.document import Document
from svmstudio.workspace.layers import point_marks

# A dragged point waits this long for its boundary, so that one painting can serve both.
_WAIT_FOR_SCENE_MS = 14
_ZOOM_PER_NOTCH = 1.2
_NOTCH = 120  # in Qt's eighths of a degree


class Canvas(PlaneView):
    cursor_moved = Signal(object)  # (x, y), or None when the mouse leaves

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench.document)
        self._workbench = workbench
        self._points = workbench.document, point_marks(workbench.document)
        self.drawn: tuple[Mark, ...] = ()
        self.pointer = Pointer(workbench, self)
        self.keyboard = Keyboard(workbench, self, self.pointer)
        self._picture, self._guides = MarksItem(), MarksItem()
        self._has_guides = False
        self._waiting = QTimer(self, singleShot=True, interval=_WAIT_FOR_SCENE_MS)
        self._waiting.setTimerType(Qt.TimerType.PreciseTimer)
        self._waiting.timeout.connect(self._draw_picture)
        for item in (self._picture, self._guides):
            self.view_box.addItem(item, ignoreBounds=True)
        self.legend = LegendStrip()  # The window lays it out.

        self.setAccessibleName("Canvas")
        self.setAccessibleDescription(
            "The arrow keys move a crosshair or the selected points. "
            "Enter adds a point, and Space selects the nearest."
        )
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(300, 240)
        # Files are dropped on the window as a whole.
        self.setAcceptDrops(False)
        self.viewport().setAcceptDrops(False)

        self.view_changed.connect(self._report_view)
        self.pointer.changed.connect(self._draw_guides)
        workbench.history_replaced.connect(self._start_afresh)
        workbench.document_changed.connect(self._follow_document)
        workbench.display_changed.connect(self._show_legend)
        workbench.selection_changed.connect(self._draw_guides)
        for signal in (
            workbench.scene_changed,
            workbench.overlays_changed,
            workbench.display_changed,
        ):
            signal.connect(self._draw_picture)
        self._draw_picture()

    def fit_view(self) -> None:
        self.fit_document(self._workbench.document)

    def reveal(self, rows: ArrayLike) -> None:
        """Move the view, if it must, to bring these points into sight."""
        points = self._workbench.document.points[np.asarray(rows, dtype=np.intp)]
        if not self.contains(points):
            self.pan((points.min(axis=0) + points.max(axis=0)) / 2 - self.centre)
        if not self.contains(points):
            self.fit_view()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.keyboard.crosshair = None
        self.pointer.press(self.to_data(event.position()), event.button(), _shifted(event))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)  # Quick clicks each add a point.

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointer.move(self.to_data(event.position()), event.buttons())
        self._report_cursor(self.pointer.at)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.pointer.release(event.button())

    def wheelEvent(self, event: QWheelEvent) -> None:
        factor = _ZOOM_PER_NOTCH ** (event.angleDelta().y() / _NOTCH)
        self.zoom(factor, self.to_data(event.position()))

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer.move(None)
        self._report_cursor(None)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.pointer.release()
        super().focusOutEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.keyboard.press(event.key(), _shifted(event)):
            self._draw_guides()
            self._report_cursor(self.keyboard.crosshair)
        else:
            QWidget.keyPressEvent(self, event)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            text = self.describe(self.to_data(event.pos().toPointF()))
            QToolTip.showText(event.globalPos(), plain_tooltip(text) if text else "", self)
            return True
        return bool(super().viewportEvent(event))

    def describe(self, at: Floats) -> str:
        """The tooltip of the handle or the point at this position."""
        if handle := self.pointer.handle_at(at):
            return handle.tooltip
        if (row := self.pointer.row_at(at)) is None:
            return ""
        document = self._workbench.document
        kind = "Test point" if document.is_test[row] else "Point"
        name = document.data.classes[document.data.y[row]]
        return f"{kind} {row + 1}, class {name}\n{format_position(*document.points[row])}"

    def _report_view(self, moving: bool) -> None:
        self._workbench.set_viewport(self.shown, draft=moving)

    def _start_afresh(self) -> None:
        self.fit_view()
        self.legend.set_marks(())
        self.legend.shrink()

    def _show_legend(self) -> None:
        self.legend.setVisible(self._workbench.display.legend)

    def _resized(self) -> None:
        super()._resized()
        # The view was fitted to earlier points, and must not crop those added since.
        fitted = isinstance(self._target, Document) and not self.pointer.pressed
        if fitted and not self.contains(self._workbench.document.points):
            self.fit_view()

    def _report_cursor(self, at: Floats | None) -> None:
        self.cursor_moved.emit(None if at is None else tuple(at.tolist()))

    def _follow_document(self) -> None:
        document = self._workbench.document
        if document.projection is not self._projection:
            self._start_afresh()
        if not self.pointer.pressed:
            self._draw_picture()
        elif not self._waiting.isActive():
            self._waiting.start()

    def _draw_picture(self) -> None:
        workbench = self._workbench
        self._waiting.stop()
        # The points come from the document, so that they follow the mouse however slow the solve.
        if self._points[0] is not workbench.document:
            self._points = workbench.document, point_marks(workbench.document)
        self.drawn = workbench.marks(workbench.scene, self._points[1])
        self._picture.set_marks(self.drawn)
        # In a drag the legend would flicker as kinds of ring come and go.
        if not (workbench.scene and workbench.scene.draft):
            self.legend.set_marks(self.drawn)
        self._draw_guides()

    def _draw_guides(self) -> None:
        """What helps editing and is no part of an exported figure."""
        if self._waiting.isActive():
            return
        marks = [*self.keyboard.marks(), *self.pointer.marks()]
        if len(rows := self._workbench.selection):
            chosen = self._workbench.document.points[rows]
            marks.insert(0, Markers(chosen, "accent", "square", size=21.0, hollow=True))
        if marks or self._has_guides:
            self._guides.set_marks(marks)
        self._has_guides = bool(marks)
        if (shape := self.pointer.cursor()) != self.viewport().cursor().shape():
            self.viewport().setCursor(shape)


def _shifted(event: QMouseEvent | QKeyEvent) -> bool:
    return bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
