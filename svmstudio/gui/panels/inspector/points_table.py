"""The table of points, whose selection is the canvas's. Its cells are made on demand.

Qt keeps a selection as a list of ranges, and slows to a halt with the thousands that a box on
the canvas makes in a sorted table. So Qt's selection is off, and the workbench's is painted.
"""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractItemModel, QEvent, QModelIndex, QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from svmstudio.analysis.inspection.columns import (
    FUNCTIONAL_MARGIN,
    PointColumn,
    Sorting,
    sorted_rows,
    table_columns,
)
from svmstudio.analysis.inspection.readings import Readings, blank_readings
from svmstudio.base.arrays import Ints
from svmstudio.base.errors import InputError
from svmstudio.gui.drawing.look import appearance
from svmstudio.gui.widgets.basic import plain_tooltip
from svmstudio.gui.widgets.layouts import RIGHT_ALIGNED
from svmstudio.gui.widgets.tables import FlatTableModel, Index
from svmstudio.gui.workbench import Workbench
from svmstudio.workspace import edits
from svmstudio.workspace.result import Outcome, Result
from svmstudio.workspace.typed_edits import set_value

_Role, _Flag = Qt.ItemDataRole, Qt.ItemFlag

_Align = Qt.AlignmentFlag

_Modifier = Qt.KeyboardModifier
_MOST_FITTED_COLUMNS = 40
_LINES_TO_FIT = 30


class PointsModel(FlatTableModel):
    """A line is a place in the table; a row is a place in the document."""

    refused = Signal(str)

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self.columns: list[PointColumn] = []
        self.order: Ints = np.empty(0, np.intp)  # the row on each line
        self.sorting: Sorting = None
        self.show(None)

    def show(self, readings: Readings | None, keep_order: bool = False) -> None:
        """The points are always the current ones; `readings` may lag behind them."""
        document = self._workbench.document
        if readings is None or len(readings.document) != len(document):
            readings = blank_readings(document, Result(outcome=Outcome.SOLVING))
        self.readings = readings
        columns = table_columns(document, readings)
        if (len(columns), len(document)) != (len(self.columns), len(self.order)):
            self.beginResetModel()
            self.columns = columns
            self.order = sorted_rows(self.columns, self.sorting)
            self.endResetModel()
            return
        self.columns = columns
        if not keep_order:
            self.order = sorted_rows(self.columns, self.sorting)
        self._announce()

    def sort_by(self, sorting: Sorting) -> None:
        self.sorting = sorting
        self.order = sorted_rows(self.columns, self.sorting)
        self._announce()

    def column_named(self, name: str) -> int:
        """One of the model's columns, even if a feature has the same name."""
        return next(i for i, c in enumerate(self.columns) if c.name == name and not c.editable)

    def shape(self) -> tuple[int, int]:
        return len(self.order), len(self.columns)

    def flags(self, index: Index) -> Qt.ItemFlag:
        editable = index.isValid() and self.columns[index.column()].editable
        return _Flag.ItemIsEnabled | _Flag.ItemIsEditable if editable else _Flag.ItemIsEnabled

    def heading(self, column: int, role: int) -> Any:
        if role == _Role.ToolTipRole:
            return plain_tooltip(self.columns[column].tip)
        return self.columns[column].title if role == _Role.DisplayRole else None

    def row_number(self, row: int) -> int:
        return int(self.order[row]) + 1

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if role in (_Role.DisplayRole, _Role.EditRole, _Role.ToolTipRole):
            column, row = self.columns[index.column()], int(self.order[index.row()])
            text = column.text(row, 4 if role == _Role.DisplayRole else None)
            return plain_tooltip(text) if role == _Role.ToolTipRole and text else text
        return None

    def is_wrong(self, column: PointColumn, row: int) -> bool:
        """Whether the cell shows that its point is on the wrong side."""
        if column.editable:
            return False
        if column.name == FUNCTIONAL_MARGIN:
            return bool(self.readings.functional_margins[row] < 0)
        predictions = self.readings.result.predictions
        if column.name == "prediction" and predictions is not None:
            return bool(predictions[row] != self.readings.document.data.y[row])
        return False

    def setData(self, index: Index, value: Any, role: int = _Role.EditRole) -> bool:
        column, row = self.columns[index.column()], int(self.order[index.row()])
        document = self._workbench.document
        if value == column.text(row, digits=None):
            return True
        try:
            if column.feature is None:
                label = document.data.classes.index(value)
                self._workbench.apply(edits.relabel_points(document, [row], label), "Relabel")
            else:
                self._workbench.apply(set_value(document, row, column.feature, value), "Edit Point")
        except InputError as error:
            self.refused.emit(str(error))
            return False
        return True

    def _announce(self) -> None:
        lines, columns = len(self.order), len(self.columns)
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, columns - 1)
        if lines:
            self.headerDataChanged.emit(Qt.Orientation.Vertical, 0, lines - 1)
            self.dataChanged.emit(self.index(0, 0), self.index(lines - 1, columns - 1))


class Cells(QStyledItemDelegate):
    def __init__(self, model: PointsModel, workbench: Workbench, parent: QObject) -> None:
        super().__init__(parent)
        self._model, self._workbench = model, workbench

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        """Qt's own painting would ask Python about seven roles for each cell."""
        style: Any = option  # PySide's stubs lack the option's fields.
        column, row = self._model.columns[index.column()], int(self._model.order[index.row()])
        look, selection = appearance().look, self._workbench.selection
        at = np.searchsorted(selection, row)
        if at < len(selection) and selection[at] == row:
            painter.fillRect(style.rect, look.colour("accent", 0.22))
        if style.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(look.colour("accent"))
            painter.drawRect(style.rect.adjusted(0, 0, -1, -1))
        if not column.editable and self._model.readings.document is not self._workbench.document:
            painter.setPen(look.colour("muted"))  # The solver has yet to catch up.
        else:
            painter.setPen(look.colour("bad" if self._model.is_wrong(column, row) else "text"))
        painter.setFont(style.font)
        room = style.rect.adjusted(2, 0, -3, 0)
        for digits in (5, 4, 3, 2, 1):  # A number loses digits, never its end.
            text = " ".join(column.text(row, digits).split())
            if column.names or style.fontMetrics.horizontalAdvance(text) <= room.width():
                break
        text = style.fontMetrics.elidedText(text, Qt.TextElideMode.ElideRight, room.width())
        side = _Align.AlignRight if column.names is None else _Align.AlignHCenter
        painter.drawText(room, side | _Align.AlignVCenter, text)

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        column = self._model.columns[index.column()]
        text = str(index.data(Qt.ItemDataRole.EditRole))
        editor: QLineEdit | QComboBox
        if column.names is None:
            editor = QLineEdit(text, parent)
        else:
            editor = QComboBox(parent)
            editor.addItems(list(column.names))
            editor.setCurrentText(text)
            editor.view().setMinimumWidth(editor.view().sizeHintForColumn(0) + 24)
            editor.activated.connect(self._commit_choice)
        editor.setAccessibleName(column.title)
        editor.setStyleSheet("padding: 0 1px; border-radius: 0; min-height: 0")
        return editor

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """Filled once, when made: a solve that ends meanwhile must not undo the typing."""

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        assert isinstance(editor, QComboBox | QLineEdit)
        model.setData(
            index, editor.currentText() if isinstance(editor, QComboBox) else editor.text()
        )

    def _commit_choice(self) -> None:
        editor = self.sender()
        self.commitData.emit(editor)
        self.closeEditor.emit(editor, QStyledItemDelegate.EndEditHint.NoHint)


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
