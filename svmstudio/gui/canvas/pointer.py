"""The tools, and the pointer that turns the mouse's buttons into the current tool's gestures."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Qt, QTimer, Signal

from svmstudio.base.arrays import Floats
from svmstudio.base.errors import StudioError
from svmstudio.gui.canvas import gestures
from svmstudio.gui.canvas.view import PlaneView
from svmstudio.gui.drawing.look import appearance
from svmstudio.gui.workbench import Workbench
from svmstudio.plot.marks import UNIT_CIRCLE, Handle, Lines, Mark, Markers
from svmstudio.workspace import edits

Button = Qt.MouseButton

_POINT_REACH = 7.0  # pixels
_HANDLE_REACH = 11.0
_BRUSH_RADII = (6.0, 200.0)
_TICK_MS = 40


@dataclass(frozen=True)
class Tool:
    """It feeds the Edit menu, the toolbar and the hint line."""

    title: str
    icon: str
    key: str
    tip: str
    hint: str
    has_brush: bool = False
    adds_points: bool = False


POINT = Tool(
    "&Point Tool",
    "mdi6.cursor-default-click-outline",
    "P",
    "Add and drag single points",
    "Click to add a point, right-click to add one of the next class. "
    "Drag a point to move it, drag empty space to pan, scroll to zoom.",
    adds_points=True,
)

SPRAY = Tool(
    "Spra&y Brush",
    "mdi6.spray",
    "B",
    "Spray many points",
    "Hold the left button to spray the current class, the right button for the next. "
    "[ and ] change the brush's size.",
    adds_points=True,
    has_brush=True,
)

ERASER = Tool(
    "&Eraser",
    "mdi6.eraser",
    "E",
    "Erase points",
    "Drag over points to erase them. [ and ] change the eraser's size.",
    has_brush=True,
)

SELECT = Tool(
    "&Box Selection",
    "mdi6.selection-drag",
    "S",
    "Select points to move, relabel or delete",
    "Drag a box round some points; Shift adds more. Then drag them, press Delete, "
    "or press L to give them the current class.",
)

TOOLS = (POINT, SPRAY, ERASER, SELECT)


class Pointer(QObject):
    changed = Signal()  # something that `marks` or `cursor` shows
    tool_changed = Signal()
    refused = Signal(str)
    declined = Signal()  # an edit was tried in a view whose places stand for no rows

    def __init__(self, workbench: Workbench, view: PlaneView) -> None:
        super().__init__(view)
        self._workbench = workbench
        self._view = view
        self.tool = POINT
        self.paints_test_points = False
        self.brush_radius = 28.0  # pixels
        self.at: Floats | None = None  # None while the mouse is elsewhere
        self._handles: dict[str, tuple[Handle, ...]] = {}
        self._gesture: gestures.Gesture | None = None
        self._button = Button.NoButton
        self._clock = QTimer(self, interval=_TICK_MS)
        self._clock.timeout.connect(self._tick)

    @property
    def pressed(self) -> bool:
        return self._gesture is not None

    @property
    def is_moving_points(self) -> bool:
        return isinstance(self._gesture, gestures.MovePoints)

    @property
    def handles(self) -> list[Handle]:
        if not self._workbench.is_editable:
            return []
        return [handle for group in self._handles.values() for handle in group]

    def set_handles(self, name: str, handles: Iterable[Handle]) -> None:
        """Replace the handles of this name. No handles remove them."""
        self._handles[name] = tuple(handles)
        self.changed.emit()

    def set_tool(self, tool: Tool) -> None:
        self.release()
        self.tool = tool
        self.tool_changed.emit()
        self.changed.emit()

    def set_paints_test_points(self, wanted: bool) -> None:
        self.paints_test_points = wanted
        self.tool_changed.emit()

    def resize_brush(self, factor: float) -> None:
        self.brush_radius = float(np.clip(self.brush_radius * factor, *_BRUSH_RADII))
        self.changed.emit()

    def press(self, at: Floats, button: Button, extending: bool) -> None:
        if self._gesture is None and self._view.contains(at):
            self.at, self._button = at, button
            try:
                self._gesture = self._begin(at, button, extending)
            except StudioError as error:
                self.refused.emit(str(error))
            else:
                self._clock.start()

    def move(self, at: Floats | None, buttons: Button = Button.NoButton) -> None:
        self.at = at if at is not None and self._view.contains(at) else None
        if self._gesture is not None and at is not None:
            if buttons & self._button:
                self._attempt(partial(self._gesture.move, at))
            else:
                self.release()  # The release itself went to a dialog or to another window.
        self.changed.emit()

    def release(self, button: Button | None = None) -> None:
        if self._gesture is not None and button in (None, self._button):
            gesture, self._gesture = self._gesture, None
            self._clock.stop()
            self._attempt(gesture.release)
            self._workbench.end_gesture()
            self.changed.emit()

    def add_point(self, at: Floats, label: int) -> None:
        if not self._workbench.is_editable:
            self.declined.emit()
            return
        test = self.paints_test_points
        step = "Add Test Point" if test else "Add Point"
        self._workbench.edit(step, edits.add_points, at, label, test=test)

    def row_at(self, at: Floats | None) -> int | None:
        if at is None or not self._workbench.display.points:
            return None
        return self._nearest(self._workbench.points, at, _POINT_REACH)

    def cursor(self) -> Qt.CursorShape:
        if isinstance(self._gesture, gestures.Pan | gestures.MovePoints | gestures.MoveHandle):
            if self._gesture.dragged:
                return Qt.CursorShape.ClosedHandCursor
        elif self.at is None:
            return Qt.CursorShape.ArrowCursor
        if self._gesture is None and not self.tool.has_brush and self.at is not None:
            grips = self.handle_at(self.at), self.row_at(self.at)
            if grips != (None, None) and not self._workbench.is_editable:
                return Qt.CursorShape.PointingHandCursor
            if grips != (None, None):
                return Qt.CursorShape.OpenHandCursor
        return Qt.CursorShape.CrossCursor

    def marks(self) -> list[Mark]:
        marks: list[Mark] = []
        for handle in self.handles:
            at = np.array([handle.at], dtype=np.float64)
            marks += [Markers(at, handle.ink, "circle", 16.0), Markers(at, "paper", "circle", 7.0)]
        if self._gesture is not None:
            marks += self._gesture.marks()
        if self.tool.has_brush and self.at is not None:
            rim = self.brush_radius * UNIT_CIRCLE[::2]
            marks.append(Lines(self.at + rim * self._view.pixel_size, "muted", width=1.0))
        return marks

    def _begin(self, at: Floats, button: Button, extending: bool) -> gestures.Gesture:
        workbench = self._workbench
        place = (workbench, self._view, at)
        left, right = button == Button.LeftButton, button == Button.RightButton
        label = (workbench.current_class + right) % len(workbench.document.data.classes)
        if left and (handle := self.handle_at(at)):
            return gestures.MoveHandle(*place, handle)
        if self.tool.has_brush and not workbench.is_editable:
            self.declined.emit()
            return gestures.Pan(*place)
        if self.tool is SPRAY and (left or right):
            return gestures.Spray(*place, self.brush_radius, label, self.paints_test_points)
        if self.tool is ERASER and left:
            return gestures.Erase(*place, self.brush_radius)
        row = self.row_at(at) if left else None
        if left and extending:
            toggled = np.setxor1d(workbench.selection, np.array([] if row is None else [row], int))
            return gestures.SelectBox(*place, toggled)
        if row is not None and not workbench.is_editable:
            return gestures.SelectBox(*place, np.array([row]))
        if row is not None:
            return gestures.MovePoints(*place, row)
        if self.tool is SELECT and left:
            return gestures.SelectBox(*place, workbench.selection[:0])
        pan = gestures.Pan(*place)
        if self.tool is POINT and (left or right):
            pan.on_click = partial(self.add_point, label=label)
        return pan

    def handle_at(self, at: Floats) -> Handle | None:
        handles = self.handles
        places = np.array([handle.at for handle in handles], dtype=np.float64).reshape(-1, 2)
        index = self._nearest(places, at, _HANDLE_REACH)
        return None if index is None else handles[index]

    def _nearest(self, points: Floats, at: Floats, reach: float) -> int | None:
        reach *= appearance().look.scale
        # One comparison on one column rules out nearly all of a large set.
        near = np.flatnonzero(np.abs(points[:, 0] - at[0]) <= reach * self._view.pixel_size[0])
        distances = self._view.pixel_distances(points[near], at)
        return int(near[distances.argmin()]) if (distances <= reach).any() else None

    def _tick(self) -> None:
        if self._gesture is not None:
            self._attempt(self._gesture.tick)

    def _attempt(self, step: Callable[[], None]) -> None:
        try:
            step()
        except StudioError as error:
            self.release()
            self.refused.emit(str(error))
