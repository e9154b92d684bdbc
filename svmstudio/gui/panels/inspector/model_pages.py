"""The inspector's pages on the model: its formula and figures, its Gram matrix and its margins."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QGridLayout, QWidget

from svmstudio.analysis.inspection import charts
from svmstudio.analysis.inspection.facts import comparison, discriminant, model_facts
from svmstudio.analysis.inspection.overlays import OVERLAYS
from svmstudio.analysis.inspection.readings import Readings
from svmstudio.gui.drawing.chart_view import ChartView
from svmstudio.gui.drawing.rich_text import RichText
from svmstudio.gui.jobs import LatestJob
from svmstudio.gui.panels.inspector.worker import ReadingsWorker
from svmstudio.gui.widgets.basic import Note, PlainLabel, action_check_box, named
from svmstudio.gui.widgets.layouts import Section, ValueList, stack
from svmstudio.gui.workbench import Workbench

_NO_MODEL = "There is no model to look into yet."
_REST_MS = 60
_UNDER_TABS = (0, 6, 0, 0)


class ModelPage(QWidget):
    def __init__(
        self, workbench: Workbench, worker: ReadingsWorker, switches: Mapping[str, QAction]
    ) -> None:
        super().__init__()
        self._workbench, self._worker = workbench, worker
        self.message = Note()
        self.formula = named(RichText(), "The decision function")
        left = Qt.AlignmentFlag.AlignLeft
        self.figures, self.changes = (ValueList(left, margin=6, gap=14) for _ in range(2))
        self._refit = Section("Loaded model → refit", self.changes)

        boxes = QWidget()
        grid = QGridLayout(boxes)
        grid.setContentsMargins(6, 0, 6, 0)
        for index, (name, action) in enumerate(switches.items()):
            box = action_check_box(OVERLAYS[name].title, action)
            grid.addWidget(box, index // 2, index % 2)

        self._overlays = Section("Draw on the canvas", boxes)
        parts = self.message, self.formula, self.figures, self._refit, None, self._overlays
        stack(self, *parts, margins=_UNDER_TABS)

    def refresh(self) -> None:
        readings, loaded = self._worker.readings, self._worker.loaded
        lines, changes, message = [], [], "Solving…"
        if readings is not None:
            message = readings.result.message
            if readings.model is not None and readings.choice is not None:
                lines = discriminant(readings, readings.model, readings.choice)
            elif readings.model is not None:
                message = message or "Choose one machine above to see its formula, w and b."
            if loaded is not None and readings.result.fit is not None:
                changes = comparison(loaded, readings)
        self.message.say(message)
        self.formula.set_text("".join(f"$${line}$$" for line in lines))
        figures = model_facts(readings) if readings else ()
        for shown, facts in ((self.figures, figures), (self.changes, changes)):
            shown.show_values([(fact.name, fact.value, fact.tip) for fact in facts])
        is_svm = readings is None or readings.has_multipliers
        self._overlays.setVisible(is_svm and self._workbench.is_editable)
        self._refit.setVisible(bool(changes))


class GramPage(QWidget):
    def __init__(self, workbench: Workbench, worker: ReadingsWorker) -> None:
        super().__init__()
        self._workbench, self._worker = workbench, worker
        self.gram: charts.Gram | None = None
        self.matrix, self.eigenvalues = ChartView(), ChartView()
        self.matrix.setToolTip("Click a cell to select its two points")
        self.summary = PlainLabel(wrap=True)
        self._job = LatestJob(self, rest_ms=_REST_MS)
        self._job.result.connect(self._show)
        self.matrix.clicked.connect(self._select)
        layout = stack(self, margins=_UNDER_TABS)
        layout.addWidget(self.matrix, 3)
        layout.addWidget(self.eigenvalues, 2)
        layout.addWidget(self.summary)

    def refresh(self) -> None:
        readings = self._worker.readings
        self._job.submit(lambda _: (readings and charts.gram_matrix(readings), readings))

    def _show(self, result: tuple[charts.Gram | None, Readings]) -> None:
        gram, readings = result
        self.gram = gram
        self.matrix.set_chart(charts.gram_chart(gram, readings) if gram else None)
        self.eigenvalues.set_chart(charts.eigenvalue_chart(gram) if gram else None)
        self.summary.setText(gram.summary if gram else _NO_MODEL)

    def _select(self, x: float, y: float) -> None:
        if self.gram is not None:
            self._workbench.select(self.gram.rows.take([round(x), round(y)], mode="clip"))


class MarginsPage(QWidget):
    def __init__(self, workbench: Workbench, worker: ReadingsWorker) -> None:
        super().__init__()
        self._workbench, self._worker = workbench, worker
        self._histogram: charts.MarginHistogram | None = None
        self.view = ChartView()
        self.view.setToolTip("Click a bar to select its points")
        self.summary = PlainLabel(wrap=True)
        self._job = LatestJob(self, patience_ms=200)
        self._job.result.connect(self._show)
        self.view.clicked.connect(self._select)
        layout = stack(self, margins=_UNDER_TABS)
        layout.addWidget(self.view, 3)
        layout.addWidget(self.summary)
        layout.addStretch(1)

    def refresh(self) -> None:
        readings = self._worker.readings
        self._job.submit(lambda _: readings and charts.margin_histogram(readings))

    def _show(self, histogram: charts.MarginHistogram | None) -> None:
        self._histogram = histogram
        self.view.set_chart(histogram.chart if histogram else None)
        self.summary.setText(histogram.summary if histogram else _NO_MODEL)

    def _select(self, margin: float, count: float) -> None:
        if self._histogram is not None:
            self._workbench.select(self._histogram.rows_at(margin))
