"""Keeps the pinned models, scores them, and draws their ghosts as the view moves."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from svmstudio.analysis.assessment import Assessment
from svmstudio.analysis.comparison import Entry, assess_all, new_pin
from svmstudio.base.errors import InputError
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
        self.pins: list[Entry] = []
        self.scores: dict[Entry, Assessment] = {}
        self._own_history, self._own_pins = bench.own_history, self.pins
        self._drawn_for: object = None
        self.scoring, self._drawing = LatestJob(self), OverlayJob(self)
        self.scoring.result.connect(self._keep_scores)
        self._drawing.result.connect(partial(bench.set_overlay, _OVERLAY))
        bench.scene_settled.connect(self._draw)
        bench.history_replaced.connect(self._follow_history)

    def pin(self, scene: Scene) -> None:
        if scene.predictor is None:
            raise InputError("There is no model to pin yet. Add points of two classes.")
        if any(pin.predictor is scene.predictor for pin in self.pins):
            return
        self.pins.append(new_pin(self.pins, scene.document, scene.predictor))
        self._refresh()

    def unpin(self, pin: Entry) -> None:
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
        self.scores = {
            pin: scores for pin, scores in self.scores.items() if pin in kept and scores.complete
        }
        if unscored := [pin for pin in self.pins if pin not in self.scores]:
            self.scoring.submit(partial(assess_all, unscored))
        else:
            self.scoring.cancel()
        self._drawn_for = None
        self._draw()
        self.changed.emit()

    def _keep_scores(self, scores: dict[Entry, Assessment]) -> None:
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
                lambda _: [mark for pin in pins for mark in pin.ghost(document, viewport)]
            )
