"""The inspector's pages of charts. A click on either selects the points behind it."""

from PySide6.QtWidgets import QVBoxLayout, QWidget

from svmstudio.analysis.inspection import charts
from svmstudio.analysis.inspection.readings import Readings
from svmstudio.gui.drawing.chart_view import ChartView
from svmstudio.gui.jobs import LatestJob
from svmstudio.gui.panels.inspector.reader import Reader
from svmstudio.gui.widgets import PlainLabel
from svmstudio.gui.workbench import Workbench

_NO_MODEL = "There is no model to look into yet."
_REST_MS = 60


class GramPage(QWidget):
    def __init__(self, workbench: Workbench, reader: Reader) -> None:
        super().__init__()
        self._workbench, self._reader = workbench, reader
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
        readings = self._reader.readings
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
    def __init__(self, workbench: Workbench, reader: Reader) -> None:
        super().__init__()
        self._workbench, self._reader = workbench, reader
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
        readings = self._reader.readings
        self._job.submit(lambda _: readings and charts.margin_histogram(readings))

    def _show(self, histogram: charts.MarginHistogram | None) -> None:
        self._histogram = histogram
        self.view.set_chart(histogram.chart if histogram else None)
        self.summary.setText(histogram.summary if histogram else _NO_MODEL)

    def _select(self, margin: float, count: float) -> None:
        if self._histogram is not None:
            self._workbench.select(self._histogram.rows_at(margin))
