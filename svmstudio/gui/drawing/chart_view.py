"""A side plot: shows a chart, reports the mouse in its coordinates, and exports it."""

from functools import partial

from PySide6.QtCore import QPoint, QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QAction, QColor, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QMenu, QSizePolicy, QToolButton, QWidget

from svmstudio.gui.drawing.chart_layout import BUTTON_ROOM, ChartLayout
from svmstudio.gui.drawing.figure_export import FigurePreview, copy_chart
from svmstudio.gui.drawing.look import appearance
from svmstudio.gui.drawing.painting import MarksPainter
from svmstudio.gui.widgets.basic import named
from svmstudio.plot.marks import Chart
from svmstudio.plot.numbers import chart_numbers


class ChartView(QWidget):
    clicked = Signal(float, float)
    turned = Signal(float, float)  # each move of a drag, in pixels to the right and down
    pressed = Signal(float, float)
    dragged = Signal(float, float)  # each place that a drag passes
    dropped = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self._layout: ChartLayout | None = None
        self._painter = MarksPainter()
        self._pressed: QPointF | None = None
        self._last = QPointF()
        self._moved = False
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self._button = self._make_button()
        self.set_chart(None)
        appearance().changed.connect(self._restyle)

    def set_chart(self, chart: Chart | None) -> None:
        self.chart = chart
        self._button.setVisible(chart is not None)
        for action in self.actions():
            action.setEnabled(chart is not None)
        if chart is not None:
            self.setAccessibleName(chart.title or f"{chart.y.label} against {chart.x.label}")
        self.update()

    def export(self) -> None:
        if self.chart is not None:
            numbers = partial(chart_numbers, self.chart)
            FigurePreview(self, "chart").show_charts(self.chart, numbers, self._inches())

    def copy(self) -> None:
        if self.chart is not None:
            copy_chart(self, self.chart, size=self._inches())

    def position_of(self, x: float, y: float) -> QPoint:
        layout = self._current_layout()
        return QPoint() if layout is None else layout.position_of(x, y).toPoint()

    def sizeHint(self) -> QSize:
        return QSize(320, round(230 * appearance().look.compact().scale))

    def minimumSizeHint(self) -> QSize:
        return QSize(180, round(180 * appearance().look.compact().scale))

    def paintEvent(self, event: QPaintEvent) -> None:
        look = appearance().look
        with QPainter(self) as painter:
            painter.save()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(look.palette.grid))
            painter.setBrush(look.colour("paper"))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)
            painter.restore()
            if layout := self._current_layout():
                layout.paint(painter, self._painter)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._button.move(self.width() - BUTTON_ROOM - 2, 2)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        layout = self._current_layout()
        if event.button() != Qt.MouseButton.LeftButton or layout is None:
            super().mousePressEvent(event)
        elif layout.plot.adjusted(-4, -4, 4, 4).contains(event.position()):
            self._pressed = self._last = event.position()
            self._moved = False
            self.pressed.emit(*layout.values_at(event.position()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None:
            return
        step, self._last = event.position() - self._last, event.position()
        distance = (event.position() - self._pressed).manhattanLength()
        self._moved |= distance >= QApplication.startDragDistance()
        self.turned.emit(step.x(), step.y())
        if self._moved and (layout := self._current_layout()):
            self.dragged.emit(*layout.values_at(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None or event.button() != Qt.MouseButton.LeftButton:
            return
        self._pressed = None
        self.dropped.emit()
        if not self._moved and (layout := self._current_layout()):
            self.clicked.emit(*layout.values_at(event.position()))

    def _inches(self) -> tuple[float, float]:
        """A tall chart stays tall."""
        return 6.0, min(max(4.0, 6.0 * self.height() / max(self.width(), 1)), 40.0)

    def _current_layout(self) -> ChartLayout | None:
        if self.chart is None:
            return None
        wanted, old = (self.chart, QSizeF(self.size()), appearance().look.compact()), self._layout
        if old is None or (old.chart, old.size, old.look) != wanted:
            self._layout = ChartLayout(*wanted)
        return self._layout

    def _make_button(self) -> QToolButton:
        save = QAction("Export Chart…", self, toolTip="Save as PNG, SVG or PDF, or as CSV")
        save.triggered.connect(self.export)
        copy = QAction("Copy Chart", self, toolTip="Copy the chart as an image")
        copy.triggered.connect(self.copy)
        self.addActions([save, copy])
        button = QToolButton(self, autoRaise=True)
        button.setText("⋯")
        named(button, "Export or copy this chart", "Export or copy this chart")
        button.setFixedSize(BUTTON_ROOM, 20)
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        button.setStyleSheet("QToolButton { padding: 0 } ::menu-indicator { image: none }")
        menu = QMenu(button, toolTipsVisible=True)
        menu.addActions(self.actions())
        button.setMenu(menu)
        return button

    def _restyle(self) -> None:
        self.updateGeometry()
        self.update()
