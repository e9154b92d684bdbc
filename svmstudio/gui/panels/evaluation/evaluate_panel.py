"""The Evaluate panel: the scores of the model on the canvas, renewed whenever an edit rests."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from svmstudio.analysis.assessment import (
    Assessment,
    accuracy_table,
    assess,
    at_threshold,
    same_experiment,
)
from svmstudio.data.dataset import Target
from svmstudio.data.tasks import Task
from svmstudio.gui.jobs import LatestJob
from svmstudio.gui.panels.evaluation.holdout import HoldoutMenu
from svmstudio.gui.panels.evaluation.pages import (
    ClassesPage,
    CurvesPage,
    LearningPage,
    ResidualsPage,
)
from svmstudio.gui.panels.evaluation.probabilities import ReliabilityPage, ThresholdPage
from svmstudio.gui.widgets.basic import Note, PlainLabel, push_button
from svmstudio.gui.widgets.layouts import Tabs, row_of, stack
from svmstudio.gui.widgets.progress import JobProgress
from svmstudio.gui.widgets.tables import TextTableView
from svmstudio.gui.window import MainWindow
from svmstudio.learners.predictor import same_fit
from svmstudio.workspace.scene import Scene

_REST_MS = 120
# Scores without their cross-validation are shown only if it keeps the user waiting.
_PATIENCE_MS = 400
_FRAME_MS = 30


class EvaluatePanel(QWidget):
    def __init__(self, window: MainWindow, holdout: HoldoutMenu) -> None:
        super().__init__()
        self._workbench = window.workbench
        self.assessment: Assessment | None = None
        self.stale = False
        self._asked: Scene | None = None
        self._partial: Assessment | None = None
        self._preferred: str | None = None
        self.job = LatestJob(self, _REST_MS)
        self._threshold_job = LatestJob(self, patience_ms=_FRAME_MS)
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MS)

        self.status = PlainLabel()
        self.status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        test_set = push_button("Test set", "Keep points out of training")
        test_set.setMenu(holdout.menu)
        self.summary = TextTableView("Accuracy")
        self.summary.setToolTip(
            "± is the standard deviation over 5 folds. Balanced accuracy is the mean recall of "
            "the classes.\nChoose a row to see its details below."
        )
        self.risks, self.notes = Note(muted=False), Note()
        self.classes, self.curves = ClassesPage(self._workbench), CurvesPage()
        self.learning = LearningPage(self._workbench)
        self.tabs = Tabs("Details")
        self.tabs.addTab(self.classes, "Classes")
        self.tabs.addTab(self.curves, "Curves")
        self.errors = ResidualsPage()
        self.tabs.addTab(self.errors, "Errors")
        self.threshold = ThresholdPage(self._workbench)
        self.reliability = ReliabilityPage()
        self.tabs.addTab(self.threshold, "Threshold")
        self.tabs.addTab(self.reliability, "Reliability")
        self.tabs.addTab(self.learning, "Learning")

        heading = row_of(self.status, test_set, stretch=self.status)
        parts = heading, self.summary, self.risks, self.notes, self.tabs, JobProgress(self.job)
        stack(self, *parts, stretch=self.tabs, margins=(6, 4, 6, 2))

        self.job.result.connect(self._receive)
        self._threshold_job.result.connect(self._receive)
        self._workbench.scene_changed.connect(self._follow_threshold)
        self.job.failed.connect(self.notes.say)
        self._patience.timeout.connect(lambda: self._show(self._partial))
        self.summary.itemSelectionChanged.connect(self._choose_set)
        self._workbench.document_changed.connect(self._notice_edit)
        self._workbench.scene_settled.connect(self._renew)
        self._show(None)

    def showEvent(self, event: QShowEvent) -> None:
        self._notice_edit()
        self._renew()

    def _notice_edit(self) -> None:
        document = self._workbench.document
        if self._asked is not None and not same_experiment(self._asked.document, document):
            self._asked = None
            self.job.cancel()
            self._threshold_job.cancel()
            self._patience.stop()
        if self.isVisible() and self.stale != self._is_stale():
            self._show(self.assessment)

    def _is_stale(self) -> bool:
        shown = self.assessment
        return shown is not None and not same_experiment(shown.document, self._workbench.document)

    def _renew(self) -> None:
        scene = self._workbench.scene
        if scene is None or not self._workbench.settled or not self.isVisible():
            return
        asked = self._asked
        if asked and (asked.result is scene.result or same_fit(asked.predictor, scene.predictor)):
            self._follow_threshold()
            return
        self._asked = scene
        self._threshold_job.cancel()
        if scene.predictor is None:
            self.job.cancel()
            self._show(None)
            self.notes.say(scene.result.message)
        else:
            self.job.submit(partial(assess, scene.document, scene.predictor))

    def _follow_threshold(self) -> None:
        shown, scene = self.assessment, self._workbench.scene
        if not (shown and shown.complete and scene and scene.predictor and self.isVisible()):
            return
        is_moved = shown.document.settings != scene.document.settings
        if is_moved and same_fit(shown.predictor, scene.predictor) and not self._is_stale():
            self._threshold_job.submit(
                partial(at_threshold, shown, scene.document, scene.predictor)
            )

    def _receive(self, assessment: Assessment) -> None:
        if assessment.complete:
            self._show(assessment)
            self._follow_threshold()
        else:
            self._partial = assessment
            self._patience.start()

    def _show(self, assessment: Assessment | None) -> None:
        self._patience.stop()
        self.assessment, self._partial = assessment, None
        self.stale = self._is_stale()
        document = self._workbench.document
        sizes = f"{len(document.training_rows):,} training, {document.is_test.sum():,} test points"
        self.status.setText("Stale: these scores are from before the edit" if self.stale else sizes)
        self.summary.set_table(accuracy_table(assessment, document))
        self.summary.setEnabled(not self.stale)
        self.risks.say(assessment.risks if assessment else "")
        self.risks.setEnabled(not self.stale)
        self.notes.say(*(assessment.notes if assessment else ()))
        self._show_details()

    def _choose_set(self) -> None:
        for item in self.summary.selectedItems()[:1]:
            self._preferred = self.summary.table.rows[item.row()][0]
            self._show_details()

    def _show_details(self) -> None:
        cards = self.assessment.cards if self.assessment else {}
        fairest = self.assessment.fairest if self.assessment else None
        name = (self._preferred if self._preferred in cards else fairest) or ""
        document = self.assessment.document if self.assessment else self._workbench.document
        target = document.posed_data.target
        suited: dict[QWidget, bool] = {}
        for page in (self.classes, self.curves, self.errors):
            suited[page] = target == (Target.NUMBERS if page is self.errors else Target.CLASSES)
            page.show_card(name, cards.get(name) if suited[page] else None, self.stale)
        self.threshold.show_assessment(self.assessment, self.stale)
        self.reliability.show_assessment(self.assessment, name, self.stale)
        classifies = document.task == Task.CLASSIFICATION
        is_calibrated = bool(self.assessment and self.assessment.predictor.calibration)
        suited |= {self.threshold: classifies, self.reliability: classifies and is_calibrated}
        self._show_tabs(suited | {self.learning: target != Target.NOTHING})

    def _show_tabs(self, suited: dict[QWidget, bool]) -> None:
        """Left to itself, Qt would move on from a hidden tab to the next, the costly last one."""
        shown = [page for page, suits in suited.items() if suits]
        for page in shown:
            self.tabs.setTabVisible(self.tabs.indexOf(page), True)
        if shown and self.tabs.currentWidget() not in shown:
            self.tabs.setCurrentWidget(shown[0])
        for page in reversed([page for page in suited if page not in shown]):
            self.tabs.setTabVisible(self.tabs.indexOf(page), False)
        self.tabs.setVisible(bool(shown))
