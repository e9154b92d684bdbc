"""Keeps the inspector's numbers and overlays up to date, off the GUI thread."""

from PySide6.QtCore import QObject, Signal

from svmstudio.analysis.inspection.overlays import OVERLAYS, Marks
from svmstudio.analysis.inspection.readings import Readings, take_readings
from svmstudio.base.monitor import Monitor
from svmstudio.gui.jobs import OverlayJob
from svmstudio.gui.workbench import Workbench
from svmstudio.workspace.result import Outcome
from svmstudio.workspace.scene import Scene

_MOST_LIVE_POINTS = 5_000  # with more, reading every frame would slow a drag
_PATIENCE_MS = 200


class ReadingsWorker(QObject):
    """It works only while the panel is open or an overlay is on."""

    changed = Signal()
    declined = Signal(str)  # why an overlay that was just switched on shows nothing

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.readings: Readings | None = None
        self.loaded: Scene | None = None  # of the last loaded model, to compare a refit with
        self.choice: int | None = None
        self._workbench = workbench
        self._watched = False
        self._overlays: set[str] = set()
        self._unseen: set[str] = set()
        self._asked: tuple[object, ...] = ()
        self.job = OverlayJob(self, patience_ms=_PATIENCE_MS)
        self.job.result.connect(self._receive)
        workbench.scene_changed.connect(self._refresh)
        workbench.inspected_changed.connect(self._refresh)
        workbench.history_replaced.connect(self._start_afresh)

    def watch(self, watched: bool) -> None:
        self._watched = watched
        self._refresh()

    def choose(self, machine: int | None) -> None:
        self.choice = machine
        self._refresh()

    def show_overlay(self, name: str, shown: bool) -> None:
        if shown:
            self._overlays.add(name)
            self._unseen.add(name)
        else:
            self._overlays.discard(name)
            self._draw(name, ())
        self._refresh()

    def _start_afresh(self) -> None:
        self.choice = self.loaded = None

    def _refresh(self) -> None:
        scene = self._workbench.inspected
        if scene is None:
            self._forget()
            return
        if scene.result.outcome == Outcome.LOADED:
            self.loaded = scene
        if not (self._watched or self._overlays):
            return
        if len(scene.document) > _MOST_LIVE_POINTS and not self._workbench.settled:
            return
        choice, names = self.choice, [name for name in OVERLAYS if name in self._overlays]
        asked = (scene.document, scene.result, choice, names)
        if asked == self._asked:  # Only the view has moved.
            return
        self._asked = asked

        def work(monitor: Monitor) -> tuple[Readings, dict[str, Marks]]:
            readings = take_readings(scene.document, scene.result, choice, monitor)
            return readings, {name: OVERLAYS[name].marks(readings, monitor) for name in names}

        self.job.submit(work)

    def _forget(self) -> None:
        self.job.cancel()
        self.readings, self._asked = None, ()
        for name in self._overlays:
            self._draw(name, ())
        self.changed.emit()

    def _receive(self, result: tuple[Readings, dict[str, Marks]]) -> None:
        self.readings, overlays = result
        for name in self._overlays & overlays.keys():
            self._draw(name, overlays[name])
            if name in self._unseen and not self._workbench.is_editable:
                self.declined.emit("Overlays are drawn on a slice. Choose that view to see them.")
            elif name in self._unseen and not overlays[name]:
                self.declined.emit(OVERLAYS[name].needs)
        self._unseen -= overlays.keys()
        self.changed.emit()

    def _draw(self, name: str, marks: Marks) -> None:
        self._workbench.set_overlay(f"inspector {name}", marks)
