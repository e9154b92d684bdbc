"""The base of the tables' models, and a table of scores that Ctrl+C copies as CSV."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableWidget, QTableWidgetItem

from svmstudio.analysis.assessment import TextTable
from svmstudio.data.tables import csv_text
from svmstudio.gui.widgets.basic import plain_tooltip

Index = QModelIndex | QPersistentModelIndex
SHOWN = Qt.ItemDataRole.DisplayRole
_ROOT = QModelIndex()

_COLUMN_GAP = 10


class FlatTableModel(QAbstractTableModel):
    """Qt treats every model as a tree, so each cell must say that it has no children."""

    def shape(self) -> tuple[int, int]:
        """The numbers of rows and of columns."""
        raise NotImplementedError

    def heading(self, column: int, role: int) -> Any:
        raise NotImplementedError

    def row_number(self, row: int) -> int:
        return row + 1

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = SHOWN) -> Any:
        if orientation == Qt.Orientation.Horizontal:
            return self.heading(section, role) if section < self.columnCount() else None
        return self.row_number(section) if role == SHOWN and section < self.rowCount() else None

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self.shape()[0]

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self.shape()[1]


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


def _cell(text: str, column: int) -> QTableWidgetItem:
    item = QTableWidgetItem(text)
    side = Qt.AlignmentFlag.AlignRight if column else Qt.AlignmentFlag.AlignLeft
    item.setTextAlignment(side | Qt.AlignmentFlag.AlignVCenter)
    if text and not column:
        item.setToolTip(plain_tooltip(text))
    return item
