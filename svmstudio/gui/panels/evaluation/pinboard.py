"""Keeps the pinned models, scores them, and draws their ghosts as the view moves."""

from collections import deque
from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import QObject, Signal

from svmstudio.analysis.assessment import Assessment, assess
from svmstudio.analysis.pins import MAX_PINS, Pin, ghost_marks
from svmstudio.base.errors import InputError
from svmstudio.base.monitor import Monitor
from svmstudio.gui.jobs import LatestJob
from svmstudio.gui.overlay_job import OverlayJob
from svmstudio.gui.workbench import Workbench
from svmstudio.workspace.scene import Scene

_OVERLAY = "pins"


class Pinboard(QObject):
    """Pins belong to one history: a lesson starts with none, and the user's come back after it."""

    changed = Signal()

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._bench = bench
        self.pins: list[Pin] = []
        self.scores: dict[Pin, Assessment] = {}
        self._own_history, self._own_pins = bench.own_history, self.pins
        self._drawn_for: object = None
        self.scoring, self._drawing = LatestJob(self), OverlayJob(self)
        self.scoring.result.connect(self._keep_scores)
        self._drawing.result.connect(partial(bench.set_overlay, _OVERLAY))
        bench.scene_settled.connect(self._draw)
        bench.history_replaced.connect(self._follow_history)

    def pin(self, scene: Scene) -> None:
        if scene.model is None:
            raise InputError("There is no model to pin yet. Add points of two classes.")
        if any(pin.model is scene.model for pin in self.pins):
            return
        free = set(range(1, MAX_PINS + 1)) - {pin.number for pin in self.pins}
        if not free:
            raise InputError(f"At most {MAX_PINS} models can be pinned. Unpin one first.")
        self.pins.append(Pin(min(free), scene.document, scene.fit or scene.model))
        self._refresh()

    def unpin(self, pin: Pin) -> None:
        self.pins.remove(pin)
        self._refresh()

    def clear(self) -> None:
        self.pins.clear()
        self._refresh()

    def _follow_history(self) -> None:
        if self._bench.own_history is not self._own_history:
            self._own_history, self._own_pins = self._bench.own_history, []
        self.pins = [] if self._bench.borrowed else self._own_pins
        self._bench.set_overlay(_OVERLAY, ())
        self._refresh()

    def _refresh(self) -> None:
        kept = {*self.pins, *self._own_pins}
        self.scores = {pin: scores for pin, scores in self.scores.items() if pin in kept}
        if unscored := [pin for pin in self.pins if pin not in self.scores]:
            self.scoring.submit(partial(_score, unscored))
        else:
            self.scoring.cancel()
        self._drawn_for = None
        self._draw()
        self.changed.emit()

    def _keep_scores(self, scores: dict[Pin, Assessment]) -> None:
        self.scores |= scores
        self.changed.emit()

    def _draw(self) -> None:
        pins, document, viewport = tuple(self.pins), self._bench.document, self._bench.viewport
        if not pins:
            self._drawing.cancel()
            self._bench.set_overlay(_OVERLAY, ())
        elif self._drawn_for != (view := (document.projection, viewport)):
            self._drawn_for = view
            self._drawing.submit(
                lambda _: [mark for pin in pins for mark in ghost_marks(pin, document, viewport)]
            )


def _score(pins: list[Pin], monitor: Monitor) -> Iterator[dict[Pin, Assessment]]:
    """Each result holds the earlier ones, since the window may see only the newest."""
    scores: dict[Pin, Assessment] = {}
    for pin in pins:
        scores = scores | {pin: deque(assess(pin.document, pin.trained, monitor), maxlen=1).pop()}
        yield scores
