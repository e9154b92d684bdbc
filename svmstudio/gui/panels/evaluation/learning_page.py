"""The learning curve. It takes forty fits, so after an edit it waits to be asked."""

from PySide6.QtGui import QShowEvent

from svmstudio.analysis.assessment import same_training_rows
from svmstudio.analysis.charts import learning_chart
from svmstudio.analysis.validation import LearningCurve, learning_curve_steps
from svmstudio.data.folds import make_folds
from svmstudio.gui.drawing.chart_view import ChartView
from svmstudio.gui.jobs import LatestJob
from svmstudio.gui.panels.evaluation.parts import Page, marked
from svmstudio.gui.widgets import JobProgress
from svmstudio.gui.widgets.buttons import push_button
from svmstudio.gui.widgets.text import Note
from svmstudio.gui.workbench import Workbench
from svmstudio.learners import same_settings
from svmstudio.workspace.document import Document

_READING = "While the cross-validated curve still rises, more points would help."
_STALE = "The points or the settings have changed since."
_UNCONVERGED = "Some fits did not converge, so the curve is approximate."


class LearningPage(Page):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self._document: Document | None = None
        self.curve: LearningCurve | None = None
        self.stale = False
        self.job = LatestJob(self)
        self.chart, self.note = ChartView(), Note()
        self.renew = push_button(
            "Update", "Draw the curve for these points and settings", self.start
        )
        self.fill(self.chart, self.note, JobProgress(self.job), self.renew)
        self.job.result.connect(self._show)
        self.job.failed.connect(self.note.say)
        self.job.busy_changed.connect(self.renew.setDisabled)
        bench.document_changed.connect(self._notice_edit)

    def showEvent(self, event: QShowEvent) -> None:
        if self.curve is None and not self.job.busy:
            self.start()
        self._notice_edit()

    def start(self) -> None:
        document = self._document = self._bench.document
        self._show(None)
        data = document.training_data
        self.job.submit(
            lambda monitor: learning_curve_steps(data, document.settings, make_folds(data), monitor)
        )

    def _is_stale(self) -> bool:
        then, now = self._document, self._bench.document
        return then is not None and not (
            same_settings(then.settings, now.settings) and same_training_rows(then, now)
        )

    def _notice_edit(self) -> None:
        if (self.isVisible() or self.job.busy) and self.stale != self._is_stale():
            self.job.cancel()
            self._show(self.curve)

    def _show(self, curve: LearningCurve | None) -> None:
        self.curve, self.stale = curve, self._is_stale()
        if curve is None:
            self.chart.set_chart(None)
            self.note.say()
        else:
            self.chart.set_chart(marked(learning_chart(curve), self.stale))
            self.note.say(
                _STALE if self.stale else _READING, "" if curve.converged else _UNCONVERGED
            )
