"""The table that compares the current model with the pinned ones."""

from PySide6.QtGui import QShowEvent

from svmstudio.analysis.assessment import Assessment
from svmstudio.analysis.comparison import Entry, comparison_table
from svmstudio.base.parameters import effective
from svmstudio.data.scaling import IMPUTE
from svmstudio.gui.panels.evaluation.parts import Page
from svmstudio.gui.panels.evaluation.pinboard import Pinboard
from svmstudio.gui.panels.evaluation.text_table import TextTableView
from svmstudio.gui.widgets import JobProgress
from svmstudio.gui.widgets.buttons import push_button
from svmstudio.gui.widgets.layouts import row_of
from svmstudio.gui.widgets.text import Note
from svmstudio.gui.window import MainWindow
from svmstudio.learners import PARAMETERS
from svmstudio.workspace import edits

_INVITATION = "Pin a model to keep its boundary as a ghost, then change the settings or the points."


class ComparisonPage(Page):
    def __init__(self, window: MainWindow, pinboard: Pinboard) -> None:
        super().__init__()
        self._window, self._bench, self._pinboard = window, window.workbench, pinboard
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
        self._bench.when_settled(
            lambda scene: self._window.attempt(lambda: self._pinboard.pin(scene))
        )

    def _refresh(self) -> None:
        if self.isVisible():
            pins, scores = self._pinboard.pins, self._pinboard.scores
            self.table.set_table(
                comparison_table(self._current, pins, scores, self._bench.document)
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
            changed = edits.change_settings(self._bench.document, **settings)
            self._bench.apply(changed, f"Use the settings of {pin.name}")

    def _unpin(self) -> None:
        if pin := self._chosen():
            self._pinboard.unpin(pin)
