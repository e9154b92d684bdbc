"""The small widgets that the Evaluate and Tune panels are made of."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractItemView,
    QFrame,
    QHBoxLayout,
    QHeaderView,
    QPushButton,
    QScrollArea,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from svmstudio.formats.tables import csv_text
from svmstudio.gui.drawing.chart_view import ChartView
from svmstudio.gui.widgets import PlainLabel, plain_tooltip
from svmstudio.workspace.assessment.tables import TextTable
from svmstudio.workspace.marks import Chart

_COLUMN_GAP = 10
_ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}


class TextTableView(QTableWidget):
    """Exactly as tall as its rows, so that only the page round it scrolls."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.table = TextTable((), ())
        self.setAccessibleName(name)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.verticalHeader().sectionResized.connect(self._fit_height)
        self.horizontalHeader().geometriesChanged.connect(self._fit_height)
        self.horizontalHeader().setHighlightSections(False)

    def set_table(self, table: TextTable) -> None:
        self.table = table
        self.setColumnCount(len(table.header))
        self.setRowCount(len(table.rows))
        for column, title in enumerate(table.header):
            self.setHorizontalHeaderItem(column, _cell(title, column))
            for row, texts in enumerate(table.rows):
                self.setItem(row, column, _cell(texts[column], column))
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.resizeRowsToContents()
        self._fit_height()

    def sizeHintForColumn(self, column: int) -> int:
        return super().sizeHintForColumn(column) + _COLUMN_GAP

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            QGuiApplication.clipboard().setText(csv_text(self.table.header, self.table.rows))
        else:
            super().keyPressEvent(event)

    def _fit_height(self) -> None:
        header = self.horizontalHeader().sizeHint().height()
        self.setFixedHeight(header + self.verticalHeader().length() + 2 * self.frameWidth())


class CellChartView(ChartView):
    """A chart of cells, which the arrow keys walk through."""

    def __init__(self, step: Callable[[int, int], None]) -> None:
        super().__init__()
        self._step = step  # takes the cells to the right and upwards
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        move = next((move for key, move in _ARROWS.items() if key == event.key()), None)
        if move is None:
            super().keyPressEvent(event)
        else:
            self._step(*move)


class Note(PlainLabel):
    """A wrapped line that takes no room while it is empty."""

    def __init__(self, *, muted: bool = True) -> None:
        super().__init__(wrap=True, muted=muted)
        self.hide()

    def say(self, *sentences: str) -> None:
        self.setText(" ".join(filter(None, sentences)))
        self.setVisible(bool(self.text()))


def marked(chart: Chart, stale: bool) -> Chart:
    """The word is in the title, so that an exported chart carries it too."""
    return replace(chart, title=f"Stale: {chart.title}".rstrip(": ")) if stale else chart


def button(text: str, tip: str, slot: Callable[[], object]) -> QPushButton:
    made = QPushButton(text)
    made.setToolTip(tip)
    made.setAccessibleName(text)
    made.clicked.connect(lambda: slot())
    return made


def row_of(*widgets: QWidget, stretch: int | None = None) -> QWidget:
    """`stretch` is the position of the widget that takes the spare width."""
    row = QWidget()
    layout = QHBoxLayout(row)
    layout.setContentsMargins(0, 0, 0, 0)
    for position, widget in enumerate(widgets):
        layout.addWidget(widget, int(position == stretch))
    return row


class Page(QScrollArea):
    """A column that scrolls where it does not fit. Charts take the spare height."""

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def fill(self, *widgets: QWidget) -> None:
        content = QWidget()
        layout = QVBoxLayout(content)
        layout.setContentsMargins(6, 6, 6, 6)
        for widget in widgets:
            layout.addWidget(widget, int(isinstance(widget, ChartView)))
        layout.addStretch()
        self.setWidget(content)


def _cell(text: str, column: int) -> QTableWidgetItem:
    item = QTableWidgetItem(text)
    side = Qt.AlignmentFlag.AlignRight if column else Qt.AlignmentFlag.AlignLeft
    item.setTextAlignment(side | Qt.AlignmentFlag.AlignVCenter)
    if text and not column:
        item.setToolTip(plain_tooltip(text))
    return item
