"""The open step of a lesson: the output that a worker computes, and the check of its task."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication

from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Parameter
from svmstudio.gui.jobs import LatestJob, OverlayJob, delay_timer
from svmstudio.gui.window import MainWindow
from svmstudio.lessons.experiment import Button, Change, Grips, Output, Place, Point, State, Values
from svmstudio.lessons.lesson import Condition, Question
from svmstudio.lessons.sitting import Sitting, Verdict, check_attempts
from svmstudio.lessons.tasks import Checker, numbers_of
from svmstudio.plot.marks import Handle
from svmstudio.workspace.document import Document
from svmstudio.workspace.homework import Attempt, Snapshot
from svmstudio.workspace.result import Outcome
from svmstudio.workspace.scene import Scene

_LAYER = "lesson"  # the name of its overlay and of its handles
_REST_MS = 150
_PATIENCE_MS = 400
_RELEASE_MS = 80  # how often a held mouse button is looked at


@dataclass(frozen=True, eq=False)
class _Frame:
    output: Output = field(default_factory=Output)
    inspected: Scene | None = None
    solution: Attempt | None = None  # the state, if it meets the step's condition
    needed: str = ""  # what the task needs that has been changed


class ActiveStep(QObject):
    values_changed = Signal()
    view_changed = Signal()
    judged = Signal()  # an attempt or a verdict is new

    def __init__(self, window: MainWindow, sitting: Sitting) -> None:
        super().__init__(window)
        self.window, self.workbench, self.sitting = window, window.workbench, sitting
        self.experiment, self.step = sitting.lesson.experiment, sitting.step
        known = self.experiment.controls_by_name
        self.controls = tuple(known[name] for name in self.step.controls if name in known)
        self.output, self.needed = Output(), ""
        self.interrupted = False  # the user has cancelled the computation
        self._first: str | None = None  # the chart that the user has put on the main stage
        self._is_open = True
        self._memory: dict[str, Any] = {}
        self._cursor: Point | None = None
        self._computed_for: Document | None = None
        self._gesture = object()
        self._is_slow = not {*self.stage, *sitting.display.readouts}.isdisjoint(
            self.experiment.slow
        )
        if self._is_slow:
            self.job = OverlayJob(self, rest_ms=_REST_MS)
        else:
            self.job = OverlayJob(self, patience_ms=_PATIENCE_MS)
        self.job.result.connect(self._show)
        self.job.failed.connect(lambda message: self._show(_Frame(Output(note=message))))
        self._solution: Attempt | None = None  # It waits for the mouse button to come up.
        self._release = delay_timer(self, _RELEASE_MS, self._accept_solution)
        self._judge = LatestJob(self)
        self._judge.result.connect(self._take_verdicts)
        self._connections = [
            self.workbench.scene_changed.connect(self._follow_scene),
            self.workbench.document_changed.connect(self._announce_values),
        ]
        if self.experiment.follows_cursor:
            self._connections.append(window.canvas.cursor_moved.connect(self._follow_cursor))
        # Until the first output says otherwise, the finished SVM must not give an answer away.
        self.workbench.set_display(model=False)
        self._announce_values()
        self._follow_scene()
        self._check_attempts()

    @property
    def values(self) -> Values:
        own = {**self.sitting.variables, **self.sitting.homework.values}
        return self.experiment.all_values(own, self.workbench.document)

    @property
    def stage(self) -> tuple[str, ...]:
        """The pictures on show, the large one first."""
        usual = self.sitting.display.stage
        if self._first is None:
            return usual
        return (self._first, *(name for name in usual if name != self._first))[: max(2, len(usual))]

    def put_on_stage(self, name: str) -> None:
        self._first = name
        self.view_changed.emit()
        self.compute()

    def set_value(self, control: Parameter, value: Any, gesture: object = None) -> None:
        if control.link is None:
            self.apply(Change({control.name: value}))
        else:
            document = control.link.write(self.workbench.document, value)
            self.apply(Change(document=document, label=f"Change {control.label}"), gesture)

    def press(self, button: Button) -> None:
        self.set_value(button, (self.values[button.name] + 1) % int(button.high))
        if button.action is not None:
            self.workbench.when_settled(partial(self._act, button))

    def apply(self, change: Change, gesture: object = None) -> None:
        # A drag can outlast the step, and must never reach the user's own work.
        if not self._is_open or self.sitting.awaits_prediction:
            return
        before = self.sitting.homework.values
        self.sitting.set_values(change.values)
        moved = {k: v for k, v in before.items() if v != self.sitting.homework.values[k]}
        if moved and gesture is self._gesture:
            self.workbench.history.remember_values(moved, "Move handle", gesture)
        if change.document is not None and change.document is not self.workbench.document:
            self.workbench.apply(change.document, change.label, gesture)
        else:
            self.workbench.work_changed.emit()
            self._announce_values()
            self.compute()

    def answer(self, text: str) -> None:
        self.sitting.answer(text)
        self.workbench.work_changed.emit()
        self.judged.emit()
        self._check_attempts()

    def compute(self) -> None:
        scene, sitting = self.workbench.scene, self.sitting
        if scene is None or scene.result.outcome == Outcome.SOLVING:
            return
        self.interrupted, self._computed_for = False, None if scene.draft else scene.document
        task, own = self.step.task, sitting.homework.values
        watched = isinstance(task, Condition | Question) and not sitting.is_revealed
        wanted = {*self.stage, *sitting.display.readouts, *self.step.controls}
        values = self.experiment.all_values({**sitting.variables, **own}, scene.document)
        wanted |= task.names if isinstance(task, Condition) and watched else set()
        state = State(scene, values, wanted, self._cursor, memory=self._memory)
        self.job.submit(partial(self._frames, state, own, sitting.checker if watched else None))

    def cancel(self) -> None:
        self.job.cancel()
        self.interrupted = True
        self.view_changed.emit()

    def close(self) -> None:
        self._is_open = False
        while self._connections:
            QObject.disconnect(self._connections.pop())
        self.job.cancel()
        self._judge.cancel()
        self._release.stop()
        self.workbench.set_overlay(_LAYER, ())
        self.workbench.set_inspected(None)
        self.workbench.set_display(model=True)
        self.window.canvas.pointer.set_handles(_LAYER, [])
        self.deleteLater()

    def _frames(
        self, state: State, own: Values, checker: Checker | None, monitor: Monitor
    ) -> Iterator[_Frame]:
        """Runs on the worker thread."""
        state, frame = replace(state, monitor=monitor), _Frame()
        for output in self.experiment.outputs(state):
            inspected = replace(state.scene, result=output.result) if output.result else None
            yield (frame := _Frame(output, inspected))
        if checker is not None:
            attempt = Attempt(Snapshot(state.document, own))
            known = numbers_of(state, frame.output)
            can_be_met = isinstance(self.step.task, Condition) and not state.scene.draft
            is_met = can_be_met and checker.is_right(attempt, monitor, known)
            needed = checker.departure(state.document)
            yield replace(frame, solution=attempt if is_met else None, needed=needed)

    def _check_attempts(self) -> None:
        sitting = self.sitting
        work = sitting.homework
        if fresh := {k: each for k, each in work.attempts.items() if k not in sitting.verdicts}:
            self._judge.submit(partial(check_attempts, sitting.lesson, work.student, fresh))

    def _take_verdicts(self, verdicts: dict[Attempt, Verdict]) -> None:
        self.sitting.take_verdicts(verdicts)
        self.judged.emit()
        self.compute()

    def _act(self, button: Button, scene: Scene) -> None:
        action = button.action
        # An edit made while the solver finished must not be overwritten.
        if action is not None and self._is_open and scene.document is self.workbench.document:
            self.window.attempt(lambda: self.apply(action(State(scene, self.values))))

    def _follow_scene(self) -> None:
        scene = self.workbench.scene
        if scene is None or (self._is_slow and scene.draft):
            return
        if not (self._is_slow and scene.document is self._computed_for):
            self.compute()

    def _follow_cursor(self, cursor: Point | None) -> None:
        self._cursor = cursor
        if not self.interrupted:
            self.compute()

    def _announce_values(self) -> None:
        handles, values = list[Handle](), self.values
        for control in () if self.sitting.awaits_prediction else self.controls:
            if isinstance(control, Grips):
                handles += control.handles(self.workbench.document)
            elif isinstance(control, Place) and control.on_canvas:
                move = partial(_move, control.name)
                handles.append(Handle(values[control.name], move, control.tooltip))
        handles = [replace(each, move=partial(self._drag, each)) for each in handles]
        self.window.canvas.pointer.set_handles(_LAYER, handles)
        self.values_changed.emit()

    def _drag(self, handle: Handle, to: Point) -> None:
        self.window.attempt(lambda: self.apply(handle.move(to), self._gesture))

    def _show(self, frame: _Frame) -> None:
        if frame.output is not self.output:
            self.output = frame.output
            self.workbench.set_overlay(_LAYER, self.output.overlays)
            self.workbench.set_display(model=self.output.show_svm)
            self.workbench.set_inspected(frame.inspected)
            self.view_changed.emit()
        if frame.needed != self.needed:
            self.needed = frame.needed
            self.judged.emit()
        if frame.solution is not None:
            self._solution = frame.solution
            self._accept_solution()

    def _accept_solution(self) -> None:
        """A state that a drag or a sweep of a slider only passes through is no solution."""
        if QGuiApplication.mouseButtons() != Qt.MouseButton.NoButton:
            self._release.start()
            return
        solution, self._solution, sitting = self._solution, None, self.sitting
        if solution is None or solution.state is None or sitting.is_revealed:
            return
        state, now = solution.state, sitting.state
        if state.document is now.document and state.values == now.values:
            sitting.record(solution)
            sitting.verdicts[sitting.index] = True
            self.workbench.work_changed.emit()
            self.judged.emit()
            self.compute()


def _move(name: str, to: Point) -> Change:
    return Change({name: to})
