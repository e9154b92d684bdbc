"""One open lesson: its values, and the view that a worker computes from them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Parameter
from svmstudio.gui.jobs import OverlayJob
from svmstudio.gui.window import MainWindow
from svmstudio.lessons import LessonEntry
from svmstudio.lessons.lesson import Button, Change, Lesson, Point, State, Values, View
from svmstudio.plot.marks import Handle
from svmstudio.workspace.document import Document
from svmstudio.workspace.result import Outcome
from svmstudio.workspace.scene import Scene

_LAYER = "lesson"  # the name of its overlay and of its handles
_REST_MS = 150
_PATIENCE_MS = 400


class ActiveLesson(QObject):
    values_changed = Signal()
    view_changed = Signal()
    completed = Signal()

    def __init__(
        self, window: MainWindow, entry: LessonEntry, lesson: Lesson, values: Values
    ) -> None:
        super().__init__(window)
        self.window, self.workbench = window, window.workbench
        self.entry, self.lesson = entry, lesson
        self.view = View()
        self.task_met = False  # stays true once it has been met
        self.interrupted = False  # the user has cancelled the computation
        self.history = self.workbench.history
        self.own_values = dict(values)  # without those that the document holds
        self._memory: dict[str, Any] = {}
        self._cursor: Point | None = None
        self._computed_for: Document | None = None
        self._gesture = object()
        if lesson.slow:
            self.job = OverlayJob(self, rest_ms=_REST_MS)
        else:
            self.job = OverlayJob(self, patience_ms=_PATIENCE_MS)
        self.job.result.connect(self._show)
        self.job.failed.connect(self._show_failure)
        self._connections = [
            self.workbench.scene_changed.connect(self._follow_scene),
            self.workbench.document_changed.connect(self._announce_values),
        ]
        if lesson.follows_cursor:
            self._connections.append(window.canvas.cursor_moved.connect(self._follow_cursor))
        self._announce_values()
        self._follow_scene()

    @property
    def values(self) -> Values:
        return self.lesson.with_linked(self.own_values, self.workbench.document)

    def set_value(self, control: Parameter, value: Any, gesture: object = None) -> None:
        if control.link is None:
            self.apply(Change({control.name: value}))
        else:
            document = control.link.write(self.workbench.document, value)
            self.apply(Change(document=document, label=f"Change {control.label}"), gesture)

    def press(self, button: Button) -> None:
        self.apply(Change({button.name: self.own_values[button.name] + 1}))
        if button.action is not None:
            self.workbench.when_settled(partial(self._act, button))

    def apply(self, change: Change, gesture: object = None) -> None:
        # A drag can outlast the lesson, and must never reach the user's own work.
        if self.workbench.history is not self.history:
            return
        self.own_values.update(change.values)
        if change.document is not None and change.document is not self.workbench.document:
            self.workbench.apply(change.document, change.label, gesture)
        else:
            self._announce_values()
            self.compute()

    def compute(self) -> None:
        scene = self.workbench.scene
        if scene is not None and scene.result.outcome != Outcome.SOLVING:
            self.interrupted = False
            self._computed_for = scene.document
            self.job.submit(partial(self._views, scene, dict(self.own_values), self._cursor))

    def cancel(self) -> None:
        self.job.cancel()
        self.interrupted = True
        self.view_changed.emit()

    def complete(self) -> None:
        if not self.task_met:
            self.task_met = True
            self.completed.emit()

    def close(self) -> None:
        while self._connections:
            QObject.disconnect(self._connections.pop())
        self.job.cancel()
        self.workbench.set_overlay(_LAYER, ())
        self.workbench.set_display(model=True)
        self.window.canvas.pointer.set_handles(_LAYER, [])
        self.deleteLater()

    def _views(
        self, scene: Scene, values: Values, cursor: Point | None, monitor: Monitor
    ) -> Iterator[View]:
        """Runs on the worker thread."""
        values = self.lesson.with_linked(values, scene.document)
        for view in self.lesson.views(State(scene, values, cursor, monitor, self._memory)):
            monitor.check()  # A cancelled fit gives a half-solved model, which is not to be shown.
            yield view

    def _act(self, button: Button, scene: Scene) -> None:
        action = button.action
        # An edit made while the solver finished must not be overwritten.
        if action is not None and scene.document is self.workbench.document:
            self.window.attempt(lambda: self.apply(action(State(scene, self.values))))

    def _follow_scene(self) -> None:
        scene = self.workbench.scene
        if scene is not None and not (self.lesson.slow and scene.document is self._computed_for):
            self.compute()

    def _follow_cursor(self, cursor: Point | None) -> None:
        self._cursor = cursor
        if not self.interrupted:
            self.compute()

    def _announce_values(self) -> None:
        if self.lesson.handles is not None:
            handles = self.lesson.handles(self.workbench.document, self.values)
            handles = [replace(each, move=partial(self._drag, each)) for each in handles]
            self.window.canvas.pointer.set_handles(_LAYER, handles)
        self.values_changed.emit()

    def _drag(self, handle: Handle, to: Point) -> None:
        self.window.attempt(lambda: self.apply(handle.move(to), self._gesture))

    def _show(self, view: View) -> None:
        self.view = view
        self.workbench.set_overlay(_LAYER, view.overlays)
        self.workbench.set_display(model=view.show_svm)
        if view.task_met:
            self.complete()
        self.view_changed.emit()

    def _show_failure(self, message: str) -> None:
        self._show(View(note=message))
