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
from svmstudio.gui.drawing.frame import image_markup
from svmstudio.gui.drawing.legend import LegendStrip
from svmstudio.gui.widgets.basic import plain_tooltip
from svmstudio.gui.widgets.numbers import format_position
from svmstudio.gui.workbench import Workbench
from svmstudio.plot.marks import Label, Mark, Markers
from svmstudio.workspace.layers import CROWD, DraggedPoints, point_marks
from svmstudio.workspace.rows import describe_row, row_image
from svmstudio.workspace.views import same_axes
from svmstudio.workspace.views.view import Placement

# A dragged point waits this long for its boundary, so that one painting can serve both.
_WAIT_FOR_SCENE_MS = 14
# While points flow, the view is fitted again only once they fill less of it than this.
_LEAST_FILLED = 0.5
_WAITING = "The points will appear with the model that places them."
_ZOOM_PER_NOTCH = 1.2
_NOTCH = 120  # in Qt's eighths of a degree


class Canvas(PlaneView):
    cursor_moved = Signal(object)  # (x, y), or None when the mouse leaves

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench.placement)
        self._workbench = workbench
        self._document = workbench.document
        self._points: tuple[object, tuple[Mark, ...]] = None, ()
        self._dragged: DraggedPoints | None = None
        self.drawn: tuple[Mark, ...] = ()
        self.pointer = Pointer(workbench, self)
        self.keyboard = Keyboard(workbench, self, self.pointer)
        self._cursor = Qt.CursorShape.ArrowCursor
        self._waiting = QTimer(self, singleShot=True, interval=_WAIT_FOR_SCENE_MS)
        self._waiting.setTimerType(Qt.TimerType.PreciseTimer)
        self._waiting.timeout.connect(self._draw_picture)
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
        workbench.points_carried.connect(self._await_scene)
        workbench.display_changed.connect(self._show_legend)
        workbench.selection_changed.connect(self._draw_guides)
        workbench.scene_changed.connect(self._follow_placement)
        for signal in (
            workbench.scene_changed,
            workbench.overlays_changed,
            workbench.display_changed,
        ):
            signal.connect(self._draw_picture)
        self._draw_picture()

    def fit_view(self) -> None:
        self.fit_to(self._workbench.placement)

    def reveal(self, rows: ArrayLike) -> None:
        """Move the view, if it must, to bring these points into sight."""
        points = self._workbench.points[np.asarray(rows, dtype=np.intp)]
        points = points[~np.isnan(points[:, 0])]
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
        if not self.pointer.is_moving_points:  # Otherwise it keeps the pace of the panels.
            self._report_cursor(self.pointer.at)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.pointer.release(event.button())
        self._report_cursor(self.pointer.at)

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
            QToolTip.showText(
                event.globalPos(), self.tooltip(self.to_data(event.pos().toPointF())), self
            )
            return True
        return bool(super().viewportEvent(event))

    def tooltip(self, at: Floats) -> str:
        """As markup, with the image of a row whose columns are pixels."""
        text, row = self.describe(at), self.pointer.row_at(at)
        pixels = None if row is None else row_image(self._workbench.document.data, row)
        markup = plain_tooltip(text) if text else ""
        return (
            markup if pixels is None else markup.replace("<qt>", f"<qt>{image_markup(pixels)}<br>")
        )

    def describe(self, at: Floats) -> str:
        """The tooltip of the handle or the point at this position."""
        if handle := self.pointer.handle_at(at):
            return handle.tooltip
        if (row := self.pointer.row_at(at)) is None:
            return ""
        document, scene = self._workbench.document, self._workbench.scene
        if document.is_table:
            result = scene.result if scene and scene.document is document else None
            return "\n".join(describe_row(document, result, row))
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
        fitted = isinstance(self._target, Placement) and not self.pointer.pressed
        if fitted and not self.contains(self._workbench.placement.extent):
            self.fit_view()

    def _report_cursor(self, at: Floats | None) -> None:
        self.cursor_moved.emit(None if at is None else tuple(at.tolist()))

    def _follow_document(self) -> None:
        before, self._document = self._document, self._workbench.document
        if not same_axes(before, self._document):
            self._start_afresh()
        if self.pointer.is_moving_points:
            self._report_cursor(self.pointer.at)
        if not self.pointer.pressed:
            self._draw_picture()
        elif self._points[0] is not self._document:
            self._await_scene()

    def _await_scene(self) -> None:
        if not self._waiting.isActive():
            self._waiting.start()

    def _follow_placement(self) -> None:
        """Where positions come with the scene, the view follows them until the user moves it."""
        scene, old = self._workbench.scene, self._fitted
        if scene is None or scene.placement is old or self._workbench.is_editable:
            return
        new = scene.placement
        if (new.labels, new.has_units, new.layout) != (old.labels, old.has_units, old.layout):
            self.fit_to(new, moving=scene.draft)
            self._style_axes()
        elif isinstance(self._target, Placement):
            wanted, shown = new.viewport(self.shown.width, self.shown.height), self.shown
            filled = np.ptp([wanted.x_range, wanted.y_range], axis=1) / np.ptp(
                self._corners, axis=0
            )
            will_do = scene.draft and self.contains(new.extent) and filled.min() > _LEAST_FILLED
            if wanted != shown and not will_do:
                self.fit_to(new, moving=scene.draft)

    def _draw_picture(self) -> None:
        workbench = self._workbench
        self._waiting.stop()
        document, scene = workbench.document, workbench.scene
        if workbench.is_editable:
            # They come from the document, so that they follow the mouse however slow the solve.
            if self._points[0] is not document or (self._dragged and not self.pointer.pressed):
                self._points = document, self._dragged_marks() or point_marks(document)
        elif scene is None:
            self._points = None, (Label(tuple(self.centre), _WAITING, "muted"),)
        elif self._points[0] is not scene.placement:
            self._points = scene.placement, point_marks(scene.document, scene.placement.points)
        self.drawn = workbench.marks(workbench.scene, self._points[1])
        is_draft = scene is not None and scene.draft
        self.set_marks(self.drawn, draft=is_draft and "regions" not in workbench.display.hidden)
        # In a drag the legend would flicker as kinds of ring come and go.
        if not is_draft:
            self.legend.set_marks(self.drawn)
        self._draw_guides()

    def _dragged_marks(self) -> tuple[Markers, ...] | None:
        document, rows = self._workbench.document, self._workbench.selection
        if not (self.pointer.is_moving_points and len(document) > CROWD):
            self._dragged = None
            return None
        if self._dragged and (marks := self._dragged.marks(document)):
            return marks
        self._dragged = DraggedPoints(document, rows)
        return self._dragged.marks(document)

    def _draw_guides(self) -> None:
        """What helps editing and is no part of an exported figure."""
        if self._waiting.isActive():
            return
        marks = [*self.keyboard.marks(), *self.pointer.marks()]
        if len(rows := self._workbench.selection):
            chosen = self._workbench.points[rows]
            marks.insert(0, Markers(chosen, "accent", "square", size=21.0, hollow=True))
        self.set_guides(marks)
        if (shape := self.pointer.cursor()) != self._cursor:
            self._cursor = shape
            self.viewport().setCursor(shape)


def _shifted(event: QMouseEvent | QKeyEvent) -> bool:
    return bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
