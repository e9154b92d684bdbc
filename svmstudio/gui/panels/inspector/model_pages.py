"""The inspector's pages on the model: its formula and figures, its Gram matrix and its margins."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFormLayout, QGridLayout, QVBoxLayout, QWidget

from svmstudio.analysis.inspection import charts
from svmstudio.analysis.inspection.facts import Fact, comparison, discriminant, model_facts
from svmstudio.analysis.inspection.overlays import OVERLAYS
from svmstudio.analysis.inspection.readings import Readings
from svmstudio.gui.drawing.chart_view import ChartView
from svmstudio.gui.drawing.rich_text import RichText
from svmstudio.gui.jobs import LatestJob
from svmstudio.gui.panels.inspector.worker import ReadingsWorker
from svmstudio.gui.widgets.buttons import action_check_box
from svmstudio.gui.widgets.layouts import Section
from svmstudio.gui.widgets.text import PlainLabel, plain_tooltip
from svmstudio.gui.workbench import Workbench

_NO_MODEL = "There is no model to look into yet."
_REST_MS = 60


class FactList(QWidget):
    """Keeps its labels, because the values change with every frame of a drag."""

    def __init__(self) -> None:
        super().__init__()
        self.facts: Sequence[Fact] = ()
        self._labels: list[tuple[PlainLabel, PlainLabel]] = []
        self._form = QFormLayout(self)
        self._form.setContentsMargins(6, 0, 6, 0)
        self._form.setVerticalSpacing(3)
        self._form.setHorizontalSpacing(14)

    def set_facts(self, facts: Sequence[Fact]) -> None:
        self.facts = facts
        while len(self._labels) < len(facts):
            self._labels.append((PlainLabel(muted=True), value := PlainLabel(wrap=True)))
            value.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            self._form.addRow(*self._labels[-1])
        for index in range(len(self._labels)):
            self._form.setRowVisible(index, index < len(facts))
        for fact, labels in zip(facts, self._labels, strict=False):
            for label, text in zip(labels, (fact.name, fact.value), strict=True):
                label.setText(text)
                label.setToolTip(plain_tooltip(fact.tip))


class ModelPage(QWidget):
    def __init__(self, worker: ReadingsWorker, switches: Mapping[str, QAction]) -> None:
        super().__init__()
        self._worker = worker
        self.message = PlainLabel(wrap=True, muted=True)
        self.formula = RichText()
        self.formula.setAccessibleName("The discriminant")
        self.figures, self.changes = FactList(), FactList()
        self._refit = Section("Loaded model → refit", self.changes)

        boxes = QWidget()
        grid = QGridLayout(boxes)
        grid.setContentsMargins(6, 0, 6, 0)
        for index, (name, action) in enumerate(switches.items()):
            box = action_check_box(OVERLAYS[name].title, action)
            grid.addWidget(box, index // 2, index % 2)

        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 6, 0, 0)
        for widget in (self.message, self.formula, self.figures, self._refit):
            layout.addWidget(widget)
        layout.addStretch(1)
        self._overlays = Section("Draw on the canvas", boxes)
        layout.addWidget(self._overlays)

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
        self.message.setText(message)
        self.message.setVisible(bool(message))
        self.formula.set_text("".join(f"$${line}$$" for line in lines))
        self.figures.set_facts(model_facts(readings) if readings else ())
        self.changes.set_facts(changes)
        self._overlays.setVisible(readings is None or readings.has_multipliers)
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
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 6, 0, 0)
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
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 6, 0, 0)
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
