"""The lesson's charts, one above another."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from svmstudio.gui.drawing.chart_view import ChartView
from svmstudio.gui.labs.lab import Lab
from svmstudio.gui.widgets.layouts import stack

_WIDEST = 520  # past this, a chart grows no taller
_TEXT_HEIGHT = 130  # of a title, an axis and a legend, which presentation mode enlarges


class PlotStack(QWidget):
    def __init__(self, lab: Lab) -> None:
        super().__init__()
        self._lab = lab
        self.charts: list[ChartView] = []
        self._layout = stack(self)
        lab.view_changed.connect(self._refresh)
        lab.workbench.appearance_changed.connect(self._refresh)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        plots = self._lab.view.plots
        while len(self.charts) < len(plots):
            self._add_chart()
        for widget in self.charts[len(plots) :]:
            widget.hide()
        larger_text = _TEXT_HEIGHT * (self._lab.workbench.scale - 1)
        for widget, plot in zip(self.charts, plots, strict=False):
            widget.set_chart(plot.chart)
            widget.setFixedHeight(round(plot.aspect * min(self.width(), _WIDEST) + larger_text))
            if plot.on_turn or plot.on_click:
                widget.setCursor(Qt.CursorShape.PointingHandCursor)
            else:
                widget.unsetCursor()
            widget.show()

    def _add_chart(self) -> None:
        widget, index = ChartView(), len(self.charts)
        widget.clicked.connect(partial(self._forward, index, "on_click"))
        widget.turned.connect(partial(self._forward, index, "on_turn"))
        self._layout.addWidget(widget)
        self.charts.append(widget)

    def _forward(self, index: int, callback: str, x: float, y: float) -> None:
        plots = self._lab.view.plots
        if index < len(plots) and (respond := getattr(plots[index], callback)):
            self._lab.apply(respond(self._lab.values, (x, y)))
