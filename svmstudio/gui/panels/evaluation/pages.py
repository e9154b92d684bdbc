"""Pages of scores and charts: by class, the ROC and its kin, and the learning curve."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from svmstudio.analysis import charts
from svmstudio.analysis.assessment import Scorecard, class_table, same_training_rows
from svmstudio.analysis.charts import learning_chart
from svmstudio.analysis.comparison import ranking_metric
from svmstudio.analysis.scoring import METRICS, Metric, task_metrics
from svmstudio.analysis.validation import LearningCurve, learning_curve_steps
from svmstudio.data.folds import make_folds
from svmstudio.gui.canvas.keyboard import ARROW_STEPS
from svmstudio.gui.drawing.chart_view import ChartView
from svmstudio.gui.jobs import LatestJob
from svmstudio.gui.widgets.basic import DropDown, Note, push_button
from svmstudio.gui.widgets.layouts import ScrollingArea, stack
from svmstudio.gui.widgets.progress import JobProgress
from svmstudio.gui.widgets.tables import TextTableView
from svmstudio.gui.workbench import Workbench
from svmstudio.learners import same_settings
from svmstudio.plot.marks import Chart
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document
from svmstudio.workspace.views import view_name

_TALLEST_CHART = 500  # A tall window would otherwise draw it out of shape.
_READING = "While the cross-validated curve still improves, more points would help."
_STALE = "The points or the settings have changed since."
_UNCONVERGED = "Some fits did not converge, so the curve is approximate."


class CellChartView(ChartView):
    """A chart of cells, which the arrow keys walk through."""

    def __init__(self, step: Callable[[int, int], None]) -> None:
        super().__init__()
        self._step = step  # takes the cells to the right and upwards
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        move = ARROW_STEPS.get(event.key())
        if move is None:
            super().keyPressEvent(event)
        else:
            self._step(*move)


class MetricChoice(DropDown):
    """The document's metric, among those that suit its task. Tune and Compare share it."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__("Metric", {})
        self._workbench = workbench
        self.setToolTip("The metric by which models are ranked")
        self.activated.connect(self._rank)
        workbench.document_changed.connect(self._follow)
        self._follow()

    @property
    def chosen(self) -> Metric:
        return METRICS[self.currentData()]

    def _rank(self) -> None:
        document, metric = self._workbench.document, self.chosen
        if metric is not ranking_metric(document):
            self._workbench.apply(replace(document, metric=metric.name), f"Rank by {metric.title}")

    def _follow(self) -> None:
        suited = task_metrics(self._workbench.document.task)
        if self.itemData(0) != suited[0].name:
            with QSignalBlocker(self):
                self.clear()
                for index, metric in enumerate(suited):
                    self.addItem(metric.heading, metric.name)
                    self.setItemData(index, metric.tooltip, Qt.ItemDataRole.ToolTipRole)
        self.setCurrentIndex(suited.index(ranking_metric(self._workbench.document)))


def marked(chart: Chart, stale: bool) -> Chart:
    """The word is in the title, so that an exported chart carries it too."""
    return replace(chart, title=f"Stale: {chart.title}".rstrip(": ")) if stale else chart


class Page(ScrollingArea):
    """A column that scrolls where it does not fit. Charts take the spare height."""

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def fill(self, *widgets: QWidget, stretched: QWidget | None = None) -> None:
        layout = stack(content := QWidget(), margins=(6, 6, 6, 6))
        for widget in widgets:
            layout.addWidget(widget, int(isinstance(widget, ChartView) or widget is stretched))
            if isinstance(widget, ChartView):
                widget.setMaximumHeight(_TALLEST_CHART)
        layout.addStretch()
        self.setWidget(content)


class ClassesPage(Page):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self._card: Scorecard | None = None
        self._title, self._stale = "", False
        self._cell: tuple[int, int] | None = None
        self.matrix = CellChartView(self._step)
        self.matrix.setToolTip("Click a cell, or use the arrow keys, to select its points")
        self.matrix.clicked.connect(lambda x, y: self._select(round(y), round(x)))
        self.table = TextTableView("Scores by class")
        self.fill(self.matrix, self.table)
        workbench.selection_changed.connect(self._follow_selection)

    def show_card(self, name: str, card: Scorecard | None, stale: bool) -> None:
        self._card, self._title, self._stale = card, f"{name} predictions", stale
        self._cell = None
        self.table.setVisible(card is not None)
        self.table.setEnabled(not stale)
        if card is not None:
            self.table.set_table(class_table(card.by_class))
        self._draw()

    def _draw(self) -> None:
        if self._card is None:
            self.matrix.set_chart(None)
            return
        chart = replace(charts.confusion_chart(self._card.by_class, self._cell), title=self._title)
        self.matrix.set_chart(marked(chart, self._stale))

    def _select(self, row: int, column: int) -> None:
        # The rows of a stale matrix may no longer be the same points.
        if self._card is not None and not self._stale:
            row, column = np.clip([row, column], 0, len(self._card.by_class.names) - 1).tolist()
            self._workbench.select(self._card.rows_in_cell(row, column))
            self._show_pair(*(self._card.by_class.names[index] for index in (row, column)))
            self._cell = row, column
            self._draw()

    def _show_pair(self, truth: str, predicted: str) -> None:
        """The margin view of two classes shows how their rows came to be confused."""
        workbench = self._workbench
        document = workbench.document
        has_pairs = np.count_nonzero(document.data.class_counts) > 2
        if truth != predicted and has_pairs and view_name(document) in ("margin", "map"):
            workbench.apply(
                edits.show_pair(document, truth, predicted), "Change View", "pair", draft=False
            )

    def _step(self, right: int, up: int) -> None:
        self._select(*((self._cell[0] - up, self._cell[1] + right) if self._cell else (0, 0)))

    def _follow_selection(self) -> None:
        card = None if self._stale or not self.isVisible() else self._card
        if (cell := card.cell_of(self._workbench.selection) if card else None) != self._cell:
            self._cell = cell
            self._draw()


class CurvesPage(Page):
    def __init__(self) -> None:
        super().__init__()
        self.note = Note()
        self.roc, self.precision_recall = ChartView(), ChartView()
        self.fill(self.note, self.roc, self.precision_recall)

    def show_card(self, name: str, card: Scorecard | None, stale: bool) -> None:
        curves = card.curves if card else ()
        self.note.say("These curves need points of two classes." if card and not curves else "")
        for view, draw, subject in (
            (self.roc, charts.roc_chart, "ROC, with areas"),
            (self.precision_recall, charts.precision_recall_chart, "precision–recall"),
        ):
            chart = draw(curves)
            chart = replace(chart, title=f"{name} {subject}")
            view.set_chart(marked(chart, stale) if curves else None)


class ResidualsPage(Page):
    """Of a regression."""

    def __init__(self) -> None:
        super().__init__()
        self.views = ChartView(), ChartView()
        self.fill(*self.views)

    def show_card(self, name: str, card: Scorecard | None, stale: bool) -> None:
        drawn = charts.regression_charts(card.predictions) if card else (None, None)
        for view, chart in zip(self.views, drawn, strict=True):
            view.set_chart(
                chart and marked(replace(chart, title=f"{name}: {chart.title.lower()}"), stale)
            )


class LearningPage(Page):
    """The curve takes forty fits, so after an edit it waits to be asked, or shown again."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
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
        workbench.document_changed.connect(self._notice_edit)
        workbench.history_replaced.connect(self._start_afresh)

    def showEvent(self, event: QShowEvent) -> None:
        if (self.curve is None or self._is_stale()) and not self.job.busy:
            self.start()
        self._notice_edit()

    def start(self) -> None:
        document = self._document = self._workbench.document
        self._show(None)
        data = document.training_data
        self.job.submit(
            lambda monitor: learning_curve_steps(data, document.settings, make_folds(data), monitor)
        )

    def _start_afresh(self) -> None:
        self._document = None
        self._show(None)

    def _is_stale(self) -> bool:
        then, now = self._document, self._workbench.document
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
