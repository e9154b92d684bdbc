"""Pinned models: their ghosts on the canvas, and the table that compares their scores."""

from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QShowEvent

from svmstudio.analysis.assessment import Assessment
from svmstudio.analysis.comparison import Entry, assess_all, comparison_table, new_pin
from svmstudio.base.errors import InputError
from svmstudio.base.parameters import effective
from svmstudio.data.scaling import IMPUTE
from svmstudio.gui.jobs import LatestJob, OverlayJob
from svmstudio.gui.panels.evaluation.pages import Page
from svmstudio.gui.widgets.basic import Note, push_button
from svmstudio.gui.widgets.layouts import row_of
from svmstudio.gui.widgets.progress import JobProgress
from svmstudio.gui.widgets.tables import TextTableView
from svmstudio.gui.window import MainWindow
from svmstudio.gui.workbench import Workbench
from svmstudio.learners import PARAMETERS
from svmstudio.workspace import edits
from svmstudio.workspace.scene import Scene

_OVERLAY = "pins"

_INVITATION = "Pin a model to keep its boundary as a ghost, then change the settings or the points."


class Pinboard(QObject):
    """Pins belong to one history: a lesson starts with none, and the user's come back after it."""

    changed = Signal()

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self._workbench = workbench
        self.pins: list[Entry] = []
        self.scores: dict[Entry, Assessment] = {}
        self._own_history, self._own_pins = workbench.own_history, self.pins
        self._drawn_for: object = None
        self.scoring, self._drawing = LatestJob(self), OverlayJob(self)
        self.scoring.result.connect(self._keep_scores)
        self._drawing.result.connect(partial(workbench.set_overlay, _OVERLAY))
        workbench.scene_settled.connect(self._draw)
        workbench.history_replaced.connect(self._follow_history)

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
        if self._workbench.own_history is not self._own_history:
            self._own_history, self._own_pins = self._workbench.own_history, []
        self.pins = [] if self._workbench.borrowed else self._own_pins
        self._workbench.set_overlay(_OVERLAY, ())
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
        pins, document, viewport = (
            tuple(self.pins),
            self._workbench.document,
            self._workbench.viewport,
        )
        if not pins:
            self._drawing.cancel()
            self._workbench.set_overlay(_OVERLAY, ())
        elif self._drawn_for != (view := (document.projection, viewport)):
            self._drawn_for = view
            self._drawing.submit(
                lambda _: [mark for pin in pins for mark in pin.ghost(document, viewport)]
            )


class ComparisonPage(Page):
    def __init__(self, window: MainWindow, pinboard: Pinboard) -> None:
        super().__init__()
        self._window, self._workbench, self._pinboard = window, window.workbench, pinboard
        self._current: Assessment | None = None
        self.table = TextTableView("Pinned models")
        self.table.setToolTip("Accuracy in training, under cross-validation and on the test points")
        self.details = Note()
        pin = push_button("Pin", "Keep the current model for comparison", self.pin)
        self.restore = push_button(
            "Use settings", "Go back to the chosen pin's settings", self._restore
        )
        self.unpin = push_button("Unpin", "Remove the chosen pin", self._unpin)
        buttons = row_of(pin, self.restore, self.unpin)
        self.fill(buttons, self.table, self.details, JobProgress(pinboard.scoring))
        pinboard.changed.connect(self._refresh)
        self.table.itemSelectionChanged.connect(self._enable_buttons)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def show_current(self, assessment: Assessment | None) -> None:
        self._current = assessment
        self._refresh()

    def pin(self) -> None:
        self._workbench.when_settled(
            lambda scene: self._window.attempt(lambda: self._pinboard.pin(scene))
        )

    def _refresh(self) -> None:
        if self.isVisible():
            pins, scores = self._pinboard.pins, self._pinboard.scores
            self.table.set_table(
                comparison_table(self._current, pins, scores, self._workbench.document)
            )
            self.details.say("\n".join(pin.summary for pin in pins) or _INVITATION)
            self._enable_buttons()

    def _chosen(self) -> Entry | None:
        rows = {item.row() for item in self.table.selectedItems()}
        return next((pin for row, pin in enumerate(self._pinboard.pins, 1) if row in rows), None)

    def _enable_buttons(self) -> None:
        pin = self._chosen()
        self.unpin.setEnabled(pin is not None)
        self.restore.setEnabled(pin is not None)

    def _restore(self) -> None:
        if pin := self._chosen():
            # Whether gaps are filled belongs to the data, which may have changed.
            settings = dict(effective(PARAMETERS, pin.document.settings))
            settings.pop(IMPUTE.name, None)
            self._workbench.edit(
                f"Use the settings of {pin.name}", edits.change_settings, **settings
            )

    def _unpin(self) -> None:
        if pin := self._chosen():
            self._pinboard.unpin(pin)
