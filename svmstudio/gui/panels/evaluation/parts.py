"""The small widgets that the Evaluate and Tune panels are made of."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QVBoxLayout,
    QWidget,
)

from svmstudio.gui.canvas.keyboard import ARROW_STEPS
from svmstudio.gui.drawing.chart_view import ChartView
from svmstudio.gui.widgets.layouts import ScrollingArea
from svmstudio.plot.marks import Chart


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


def marked(chart: Chart, stale: bool) -> Chart:
    """The word is in the title, so that an exported chart carries it too."""
    return replace(chart, title=f"Stale: {chart.title}".rstrip(": ")) if stale else chart


class Page(ScrollingArea):
    """A column that scrolls where it does not fit. Charts take the spare height."""

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def fill(self, *widgets: QWidget) -> None:
        content = QWidget()
        layout = QVBoxLayout(content)
        layout.setContentsMargins(6, 6, 6, 6)
        for widget in widgets:
            layout.addWidget(widget, int(isinstance(widget, ChartView)))
        layout.addStretch()
        self.setWidget(content)
