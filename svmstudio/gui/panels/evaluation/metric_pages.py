"""The details of one set of predictions: scores by class, confusion matrix and curves."""

from dataclasses import replace

import numpy as np

from svmstudio.analysis import charts
from svmstudio.analysis.assessment import Scorecard, class_table
from svmstudio.gui.drawing.chart_view import ChartView
from svmstudio.gui.panels.evaluation.parts import CellChartView, Page, marked
from svmstudio.gui.panels.evaluation.text_table import TextTableView
from svmstudio.gui.widgets.text import Note
from svmstudio.gui.workbench import Workbench


class ClassesPage(Page):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self._card: Scorecard | None = None
        self._title, self._stale = "", False
        self._cell: tuple[int, int] | None = None
        self.matrix = CellChartView(self._step)
        self.matrix.setToolTip("Click a cell, or use the arrow keys, to select its points")
        self.matrix.clicked.connect(lambda x, y: self._select(round(y), round(x)))
        self.table = TextTableView("Scores by class")
        self.fill(self.matrix, self.table)
        bench.selection_changed.connect(self._forget_cell)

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
            self._bench.select(self._card.rows_in_cell(row, column))
            self._cell = row, column
            self._draw()

    def _step(self, right: int, up: int) -> None:
        self._select(*((self._cell[0] - up, self._cell[1] + right) if self._cell else (0, 0)))

    def _forget_cell(self) -> None:
        if self._cell is not None:
            self._cell = None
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
