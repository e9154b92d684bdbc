"""Adding, choosing and moving points and handles with the keyboard alone."""

import numpy as np
from PySide6.QtCore import Qt

from svmstudio.base.arrays import Floats
from svmstudio.gui.canvas.pointer import Pointer
from svmstudio.gui.canvas.view import PlaneView
from svmstudio.gui.workbench import Workbench
from svmstudio.plot.marks import Handle, Lines, Mark, Markers
from svmstudio.workspace import edits

Key = Qt.Key

ARROW_STEPS: dict[int, tuple[int, int]] = {
    Key.Key_Left: (-1, 0),
    Key.Key_Right: (1, 0),
    Key.Key_Up: (0, 1),
    Key.Key_Down: (0, -1),
}
_STEP, _FINE_STEP = 10, 1  # pixels
_ARM = 12


class Keyboard:
    """The arrows move the selection, a handle or else a crosshair at which Enter adds a point."""

    def __init__(self, workbench: Workbench, view: PlaneView, pointer: Pointer) -> None:
        self._workbench = workbench
        self._view = view
        self._pointer = pointer
        self.crosshair: Floats | None = None
        # By its index, because every move replaces the handles.
        self._held: int | None = None
        workbench.selection_changed.connect(self._let_go)
        workbench.history_replaced.connect(self._let_go)

    @property
    def _handle(self) -> Handle | None:
        handles = self._pointer.handles
        if self._held is None or self._held >= len(handles) or self.crosshair is None:
            self._held = None  # The handle has gone, or the mouse has taken over.
            return None
        return handles[self._held]

    def press(self, key: int, shifted: bool) -> bool:
        """Whether the key meant anything."""
        workbench = self._workbench
        if key in ARROW_STEPS:
            pixels = np.multiply(ARROW_STEPS[key], _FINE_STEP if shifted else _STEP)
            self._move(pixels * self._view.pixel_size)
        elif key in (Key.Key_Return, Key.Key_Enter, Key.Key_Insert):
            label = (workbench.current_class + shifted) % len(workbench.document.data.classes)
            self._pointer.add_point(self._visible_crosshair(), label)
        elif key == Key.Key_Space:
            self._select_nearest()
        else:
            return False
        return True

    def marks(self) -> list[Mark]:
        if handle := self._handle:
            return [Markers(np.array([handle.at]), "accent", "square", size=25.0, hollow=True)]
        if self.crosshair is None or len(self._workbench.selection):
            return []
        arms = np.array([(-1, 0), (1, 0), (np.nan, np.nan), (0, -1), (0, 1)]) * _ARM
        return [Lines(self.crosshair + arms * self._view.pixel_size, "accent")]

    def _visible_crosshair(self) -> Floats:
        if self.crosshair is None or not self._view.contains(self.crosshair):
            self.crosshair = self._view.centre
        return self.crosshair

    def _move(self, shift: Floats) -> None:
        workbench = self._workbench
        rows = workbench.selection
        if len(rows) and not workbench.is_editable:
            self._pointer.declined.emit()
        elif len(rows):
            moved = edits.move_points(workbench.document, rows, shift)
            # A run of key presses on the same points is one undo step.
            workbench.apply(moved, "Move Points", gesture=("keys", rows.tobytes()))
            self.crosshair = moved.points[rows[0]]
        elif handle := self._handle:
            self.crosshair = handle.at + shift
            handle.move(tuple(self.crosshair.tolist()))
        else:
            self.crosshair = self._visible_crosshair() + shift
        if self.crosshair is not None and len(rows) < 2 and not self._view.contains(self.crosshair):
            self._view.pan(shift)

    def _select_nearest(self) -> None:
        workbench = self._workbench
        if len(workbench.selection) or self._handle:
            workbench.select(())
            self._let_go()
            return
        at, handles = self._visible_crosshair(), self._pointer.handles
        places = np.vstack([*(handle.at for handle in handles), workbench.points])
        if np.isnan(places).all():
            return
        # As for the mouse, a handle within reach lies on top of the points.
        on_top = self._pointer.handle_at(at)
        distances = self._view.pixel_distances(places, at)
        nearest = handles.index(on_top) if on_top else int(np.nanargmin(distances))
        if nearest < len(handles):
            self._held = nearest
        else:
            workbench.select([nearest - len(handles)])

    def _let_go(self) -> None:
        if self._held is not None:
            self._held = None
            self._workbench.history.end_gesture()
