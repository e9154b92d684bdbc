"""The table of points, whose selection is the canvas's.

Qt keeps a selection as a list of ranges, and slows to a halt with the thousands that a box on
the canvas makes in a sorted table. So Qt's selection is off, and the workbench's is painted.
"""

import numpy as np
from PySide6.QtCore import QEvent, QModelIndex, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from svmstudio.analysis.inspection.readings import Readings
from svmstudio.gui.panels.inspector.cells import Cells
from svmstudio.gui.panels.inspector.table_model import PointsModel
from svmstudio.gui.widgets.layouts import RIGHT_ALIGNED
from svmstudio.gui.workbench import Workbench

_Modifier = Qt.KeyboardModifier
_MOST_FITTED_COLUMNS = 40
_LINES_TO_FIT = 30


class PointsTable(QTableView):
    picked = Signal(int)  # the row that the user has just moved to

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self._anchor = 0
        self._picking = False
        self._fitted: object = None
        self.points = PointsModel(workbench)
        self.points.setParent(self)
        self.setModel(self.points)
        self.setItemDelegate(Cells(self.points, workbench, self))
        self.setAccessibleName("Points")
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setAlternatingRowColors(True)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        across, down = self.horizontalHeader(), self.verticalHeader()
        for header in (across, down):
            header.setHighlightSections(False)
            header.setMinimumSectionSize(12)
        across.setSortIndicatorClearable(True)
        across.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        across.sortIndicatorChanged.connect(self._sort)
        down.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        down.setDefaultAlignment(RIGHT_ALIGNED)
        down.sectionPressed.connect(self._pick_by_number)
        workbench.selection_changed.connect(self._follow_selection)

    def show_readings(self, readings: Readings | None) -> None:
        # Sorting under an open editor would hand the typed value to another point.
        editing = self.state() == QAbstractItemView.State.EditingState
        current = self.currentIndex()
        row = self.points.order[current.row()] if current.isValid() else None
        self.points.show(readings, keep_order=editing)
        if row is not None and not editing and self.currentIndex().isValid():
            self.setAutoScroll(False)
            self._move_to(int(row))
            self.setAutoScroll(True)
        self._fit_columns()

    def event(self, event: QEvent) -> bool:
        # The window's one-key shortcuts would swallow a number typed over a cell.
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            editable = self.points.flags(self.currentIndex()) & Qt.ItemFlag.ItemIsEditable
            plain = not event.modifiers() & (_Modifier.ControlModifier | _Modifier.AltModifier)
            if editable and plain and event.text() and event.text() in "0123456789+-.,":
                event.accept()
                return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if (line := self.rowAt(round(event.position().y()))) >= 0:
            self._pick(line, event.modifiers())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        before = self.currentIndex().row()
        super().mouseMoveEvent(event)
        if event.buttons() and self.currentIndex().row() != before:
            self._pick(self.currentIndex().row(), _Modifier.ShiftModifier)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.currentIndex().row()
        super().keyPressEvent(event)
        if self.currentIndex().row() != before:
            self._pick(self.currentIndex().row(), event.modifiers() & _Modifier.ShiftModifier)

    def _pick_by_number(self, line: int) -> None:
        self.setCurrentIndex(self.points.index(line, max(0, self.currentIndex().column())))
        self._pick(line, QGuiApplication.keyboardModifiers())

    def _pick(self, line: int, modifiers: Qt.KeyboardModifier) -> None:
        order = self.points.order
        if modifiers & _Modifier.ShiftModifier:
            rows = order[min(line, self._anchor) : max(line, self._anchor) + 1]
        else:
            self._anchor, rows = line, order[line : line + 1]
            if modifiers & _Modifier.ControlModifier:
                rows = np.setxor1d(self._workbench.selection, rows)
        self._picking = True
        self._workbench.select(rows)
        self._picking = False
        self.picked.emit(int(order[line]))

    def _follow_selection(self) -> None:
        self.viewport().update()
        if self._picking or not self.isVisible():
            return
        lines = np.flatnonzero(np.isin(self.points.order, self._workbench.selection))
        if len(lines):
            self._anchor = int(lines[0])
            self._move_to(int(self.points.order[self._anchor]))
            self.scrollTo(self.currentIndex())

    def _move_to(self, row: int) -> None:
        line = int(np.argmax(self.points.order == row))
        column = self.currentIndex().column()
        self.setCurrentIndex(self.points.index(line, column if column >= 0 else self.columnAt(0)))

    def _sort(self, column: int, order: Qt.SortOrder) -> None:
        self.horizontalHeader().setSortIndicatorShown(column >= 0)
        self.points.sort_by(
            (column, order == Qt.SortOrder.DescendingOrder) if column >= 0 else None
        )
        self.setCurrentIndex(QModelIndex())
        self.scrollToTop()

    def _fit_columns(self) -> None:
        """Only when the columns are new, so that widths set by the user last."""
        metrics, columns = self.fontMetrics(), self.points.columns
        lines = len(self.points.order)
        self.verticalHeader().setFixedWidth(metrics.horizontalAdvance(f"{lines}") + 12)
        shape = (metrics.height(), [(column.title, column.names) for column in columns])
        if shape == self._fitted:
            return
        self._fitted = shape
        self.verticalHeader().setDefaultSectionSize(metrics.height() + 6)
        self.horizontalHeader().setDefaultSectionSize(metrics.horizontalAdvance("−0.00000") + 8)
        widest = metrics.horizontalAdvance("0" * 20)
        for index, column in enumerate(columns[:_MOST_FITTED_COLUMNS]):
            texts = [column.text(row, digits=2) for row in range(min(lines, _LINES_TO_FIT))]
            texts += column.names or ["−0.000"]
            width = max(map(metrics.horizontalAdvance, [f"{column.title} ", *texts]))
            self.setColumnWidth(index, min(width, widest) + 7)
