"""The model's rivals: their boundaries on the canvas, and the table of their errors."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout, QSpinBox, QWidget

from svmstudio.analysis.assessment import TEST, TRAINING, VALIDATION, Assessment
from svmstudio.analysis.comparison import (
    BAYES,
    CURRENT,
    NEIGHBOURS,
    PERCEPTRON,
    RIVALS,
    Entry,
    compare_with_rivals,
    rival_marks,
)
from svmstudio.gui.jobs import LatestJob, OverlayJob
from svmstudio.gui.widgets.basic import Note, PlainLabel, action_check_box, named
from svmstudio.gui.widgets.layouts import RIGHT_ALIGNED, line_up, stack
from svmstudio.gui.widgets.progress import JobProgress
from svmstudio.gui.window import Extension, MainWindow
from svmstudio.gui.workbench import Workbench

_OVERLAY = "rivals"
_PATIENCE_MS = 400
_TIPS = {
    NEIGHBOURS: "Draw the boundary of the k-nearest-neighbour rule",
    PERCEPTRON: "Draw the line that the perceptron finds",
    BAYES: "Draw the known distribution and the best boundary possible for it",
}

_MOST_K = 999
_REST_MS = 150
_TRUE = "True"
_RULES = (CURRENT, *RIVALS)
_MEASURES = {
    TRAINING: ("Training", "On the points that trained the classifier"),
    VALIDATION: ("Validation", "By cross-validation, with the same folds for all"),
    TEST: ("Test", "On the test points"),
    _TRUE: ("True", "The true risk, integrated over the known distribution"),
}


class RivalOverlays(Extension):
    """Keeps the boundaries on the canvas, whether or not the panel is open."""

    k_changed = Signal()

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.k = 5
        self._requested: object = None
        self._job = OverlayJob(self, patience_ms=_PATIENCE_MS)
        self._job.result.connect(partial(self._workbench.set_overlay, _OVERLAY))
        menu = window.add_submenu("View", "Other C&lassifiers", "overlays")
        self.actions = {
            rule: window.add_action(
                menu, f"{rule} Boundary", lambda _: self._refresh(), tip=tip, checkable=True
            )
            for rule, tip in _TIPS.items()
        }
        self.actions[BAYES].setChecked(True)
        self._workbench.history_replaced.connect(self._remove)
        self._workbench.document_changed.connect(self._refresh)
        self._workbench.scene_changed.connect(self._refresh)  # A pan shows here.
        self._refresh()

    def set_k(self, k: int) -> None:
        self.k = k
        self._refresh()
        self.k_changed.emit()

    def _refresh(self) -> None:
        workbench = self._workbench
        document = workbench.document
        self.actions[BAYES].setEnabled(document.distribution is not None)
        rules = [rule for rule, a in self.actions.items() if a.isChecked() and a.isEnabled()]
        # A lesson draws what it needs by itself.
        if not rules or workbench.borrowed:
            self._remove()
            return
        draft = workbench.scene is not None and workbench.scene.draft
        if (request := (document, workbench.viewport, draft, rules, self.k)) != self._requested:
            self._requested = request
            self._job.submit(partial(rival_marks, *request))

    def _remove(self) -> None:
        self._requested = None
        self._job.cancel()
        self._workbench.set_overlay(_OVERLAY, ())


class ComparisonTable(QWidget):
    def __init__(self, workbench: Workbench, overlays: RivalOverlays) -> None:
        super().__init__()
        self._workbench = workbench
        self._overlays = overlays
        self._compared: object = None
        self._job = LatestJob(self, rest_ms=_REST_MS)
        self.boxes = {
            rule: action_check_box(rule, action) for rule, action in overlays.actions.items()
        }
        self.headings = {name: _figure(title, muted=True) for name, (title, _) in _MEASURES.items()}
        self.cells = {(rule, measure): _figure("") for rule in _RULES for measure in _MEASURES}
        self.k = QSpinBox(minimum=1, maximum=_MOST_K, value=overlays.k)
        self.k.setKeyboardTracking(False)
        named(self.k, "Neighbours k", "How many of the nearest points vote in k-NN")
        self.note = Note()
        self._lay_out()

        self.k.valueChanged.connect(overlays.set_k)
        self._job.result.connect(self._show)
        self._job.failed.connect(lambda message: self._show({}, message))
        overlays.k_changed.connect(self._refresh)
        workbench.document_changed.connect(self._mark_stale)
        workbench.scene_settled.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._mark_stale()
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._job.cancel()

    def _lay_out(self) -> None:
        grid = QGridLayout()
        for column, (measure, (_, tip)) in enumerate(_MEASURES.items(), 1):
            self.headings[measure].setToolTip(tip)
            grid.addWidget(self.headings[measure], 0, column)
            for row, rule in enumerate(_RULES, 1):
                grid.addWidget(self.cells[rule, measure], row, column)
        for row, rule in enumerate(_RULES, 1):
            grid.addWidget(self.boxes.get(rule) or PlainLabel(rule), row, 0)
        neighbours = line_up(None, PlainLabel("Neighbours k"), self.k, None)
        stack(self, grid, neighbours, self.note, JobProgress(self._job))

    def _mark_stale(self) -> None:
        self._job.cancel()
        self._compared = None
        document = self._workbench.document
        absent = {TEST: not document.is_test.any(), _TRUE: document.distribution is None}
        for (_, measure), cell in self.cells.items():
            cell.setEnabled(False)
            for label in (cell, self.headings[measure]):
                label.setHidden(absent.get(measure, False))

    def _refresh(self) -> None:
        scene = self._workbench.scene
        if scene is None or not (self.isVisible() and self._workbench.settled):
            return
        if (request := (scene.document, self._overlays.k)) != self._compared:
            self._compared = request
            self._job.submit(
                partial(compare_with_rivals, scene.document, scene.predictor, self._overlays.k)
            )

    def _show(self, scores: dict[Entry, Assessment], failure: str = "") -> None:
        by_name = {entry.name: assessment for entry, assessment in scores.items()}
        for (rule, measure), cell in self.cells.items():
            error = _error(by_name[rule], measure) if rule in by_name else None
            cell.setText("–" if error is None else f"{error:.1%}")
            cell.setEnabled(True)
        trained = (assessment for name, assessment in by_name.items() if name != BAYES)
        notes = [note for each in trained for note in (each.predictor.caveat, *each.notes)]
        self.note.say(*dict.fromkeys([failure, *notes]))


def _error(assessment: Assessment, measure: str) -> float | None:
    if measure == _TRUE:
        return assessment.true_risk.value if assessment.true_risk else None
    accuracy = assessment.accuracy(measure)
    return None if accuracy is None else 1 - accuracy


def _figure(text: str, muted: bool = False) -> PlainLabel:
    label = PlainLabel(text, muted=muted)
    label.setAlignment(RIGHT_ALIGNED)
    return label
