"""The pages on the features and on the selected row, and what all the pages have in common."""

from functools import partial
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QListView, QWidget

from svmstudio.analysis.explanation import displays
from svmstudio.analysis.explanation.features import (
    Importance,
    feature_effect,
    has_features_to_rank,
    permutation_importance,
)
from svmstudio.analysis.explanation.reasons import Reasons, explain_row
from svmstudio.base.errors import InputError
from svmstudio.base.monitor import Monitor
from svmstudio.data.reshaping import can_switch_features
from svmstudio.gui.drawing.chart_view import ChartView
from svmstudio.gui.jobs import LatestJob
from svmstudio.gui.widgets.basic import Note, named, narrow, push_button
from svmstudio.gui.widgets.layouts import ScrollingArea, line_up, stack
from svmstudio.gui.widgets.progress import JobProgress
from svmstudio.gui.widgets.tables import TextTableView
from svmstudio.gui.window import MainWindow
from svmstudio.learners.predictor import Predictor
from svmstudio.plot.marks import Chart
from svmstudio.workspace import table_edits
from svmstudio.workspace.rows import row_name, row_text
from svmstudio.workspace.scene import Scene

_REST_MS = 100
_BAR_HEIGHT = 20


class ExplainingPage(QWidget):
    """While in sight, it works out something about each settled model, off the GUI thread."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__()
        self._window, self._workbench = window, window.workbench
        self._asked: tuple[object, ...] = ()
        self.caption, self.body = Note(muted=False), QWidget()
        self.job = LatestJob(self, _REST_MS)
        parts = self.caption, self.body, None, JobProgress(self.job)
        stack(self, *parts, stretch=self.body, margins=(0, 6, 0, 0))
        self.body.hide()
        self.job.result.connect(self._receive)
        self.job.failed.connect(self._refuse)
        self._workbench.scene_settled.connect(self.renew)
        self._workbench.document_changed.connect(self._notice_edit)

    def question(self) -> object:
        """What the answer depends on, besides the model."""
        return None

    def work(self, scene: Scene, predictor: Predictor, question: Any, monitor: Monitor) -> Any:
        """Runs on a worker thread."""
        raise NotImplementedError

    def present(self, answer: Any) -> None:
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        self.renew()

    def renew(self) -> None:
        scene, question = self._workbench.scene, self.question()
        if scene is None or not self._workbench.settled or not self.isVisible():
            return
        if self._asked != (scene.result, question):
            self._asked = scene.result, question
            self.job.submit(partial(self._work, scene, question))
        elif not self.job.busy:
            self.body.setEnabled(True)  # The edit left the model as it was.

    def _work(self, scene: Scene, question: object, monitor: Monitor) -> Any:
        if scene.predictor is None:
            raise InputError(f"There is no model to explain. {scene.result.message}")
        return self.work(scene, scene.predictor, question, monitor)

    def _notice_edit(self) -> None:
        """What is shown may be of rows that are gone, so it must not be clicked."""
        scene, document = self._workbench.scene, self._workbench.document
        is_same = scene is not None and scene.document.data is document.data
        if not is_same or scene is None or scene.document.settings is not document.settings:
            self.body.setEnabled(False)
            if self.job.busy:
                self._asked = ()
                self.job.cancel()

    def _receive(self, answer: Any) -> None:
        self.body.show()
        self.body.setEnabled(True)
        self.present(answer)

    def _refuse(self, message: str) -> None:
        self.body.hide()
        self.caption.say(message)

    def _selected_row(self) -> int | None:
        selection = self._workbench.selection
        return int(selection[0]) if len(selection) == 1 else None

    def _pick(self, rows: list[int]) -> None:
        self._workbench.select(rows)
        self._window.canvas.reveal(rows)


class FeaturesPage(ExplainingPage):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.importance: Importance | None = None
        self.chart, self.effect, self.method = ChartView(), ChartView(), Note()
        self.chart.setToolTip("Click a feature to see how the score changes along it")
        self.feature = named(
            narrow(QComboBox(maxVisibleItems=20), 8), "Feature", "The one to follow"
        )
        self.feature.setView(QListView(uniformItemSizes=True))
        self.off = push_button("Switch off", "Train without this feature", self._switch_off)
        row = line_up(None, self.feature, self.off, stretch=self.feature)
        stack(content := QWidget(), self.chart, self.method, row, self.effect, stretch=self.effect)
        stack(self.body, ScrollingArea(content))
        self._effect_job = LatestJob(self)
        self._effect_job.result.connect(self.effect.set_chart)
        self.chart.clicked.connect(self._choose_bar)
        self.feature.activated.connect(self._follow_feature)
        self._workbench.selection_changed.connect(self._follow_feature)

    def work(self, scene: Scene, predictor: Predictor, question: Any, monitor: Monitor) -> Any:
        if not has_features_to_rank(scene.document):
            raise InputError("A lone text, sequence, tree or Gram matrix has no features to rank.")
        return permutation_importance(scene.document, predictor, monitor)

    def present(self, answer: Importance) -> None:
        self.importance, chosen = answer, self.feature.currentText()
        self.caption.say()
        self.method.say(answer.method)
        self.chart.set_chart(chart := displays.importance_chart(answer))
        self.chart.setFixedHeight(max(150, 80 + _BAR_HEIGHT * len(chart.y.ticks or ())))
        data = self._workbench.document.data
        self.off.setVisible(can_switch_features(data) and len(data.features) > 2)
        self.feature.clear()
        self.feature.addItems(list(answer.names))
        self.feature.setCurrentIndex(answer.names.index(chosen) if chosen in answer.names else 0)
        self._follow_feature()

    def _choose_bar(self, _: float, y: float) -> None:
        if 0 <= round(y) < self.feature.count():
            self.feature.setCurrentIndex(round(y))
            self._follow_feature()

    def _follow_feature(self) -> None:
        scene, importance, row = self._workbench.scene, self.importance, self._selected_row()
        is_current = self.isVisible() and self.body.isEnabled() and self._workbench.settled
        if not is_current or importance is None or scene is None or scene.predictor is None:
            return
        data, predictor = scene.document.posed_data, scene.predictor
        index = int(importance.features[self.feature.currentIndex()])

        def work(monitor: Monitor) -> Chart | None:
            if data.features[index].kind:
                return None
            effect = feature_effect(data, predictor, index, row, monitor)
            name = "" if row is None else row_name(data, row)
            return displays.effect_chart(effect, data.classes, name)

        self._effect_job.submit(work)

    def _switch_off(self) -> None:
        kept = {feature.name for feature in self._workbench.document.data.features}
        kept.discard(self.feature.currentText())
        step = partial(self._workbench.edit, "Switch Feature Off", table_edits.use_features, kept)
        self._window.attempt(step)


class RowPage(ExplainingPage):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.reasons: Reasons | None = None
        self.pulls, self.changes = TextTableView("Terms of f(x)"), TextTableView("Other values")
        self.pulls.setToolTip("Double-click a support vector to go to it")
        self.text, self.pulls_note, self.changes_note = Note(muted=False), Note(), Note()
        parts = self.text, self.pulls_note, self.pulls, self.changes_note, self.changes, None
        stack(content := QWidget(), *parts)
        stack(self.body, ScrollingArea(content))
        self.pulls.cellActivated.connect(self._go_to)
        self._workbench.selection_changed.connect(self.renew)

    def question(self) -> int | None:
        return self._selected_row()

    def work(self, scene: Scene, predictor: Predictor, question: Any, monitor: Monitor) -> Any:
        if question is None:
            raise InputError("Select one point, on the canvas or in a table, to see its reasons.")
        return explain_row(scene.document, predictor, question, monitor)

    def present(self, answer: Reasons) -> None:
        self.reasons, pulls = answer, answer.pulls
        self.caption.say(displays.verdict(answer))
        self.text.say(row_text(answer.document.data, answer.row))
        self.pulls.setVisible(pulls is not None)
        self.pulls_note.say("" if pulls is None else displays.pulls_caption(pulls))
        if pulls is not None:
            self.pulls.set_table(displays.pulls_table(answer.document, pulls))
        self.changes.setVisible(bool(answer.changes))
        self.changes_note.say(displays.changes_caption(answer) if answer.changes else "")
        self.changes.set_table(displays.changes_table(answer))

    def _go_to(self, line: int) -> None:
        pulls = self.reasons.pulls if self.reasons else None
        if pulls is not None and pulls.rows is not None:
            rows = pulls.rows[pulls.strongest(displays.MOST_PULLS)]
            if line < len(rows) and rows[line] >= 0:
                self._pick([int(rows[line])])
