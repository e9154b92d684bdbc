"""The table of points for Qt. Cells are made on demand, so its size does not matter."""

from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal

from svmstudio.analysis.inspection.columns import (
    FUNCTIONAL_MARGIN,
    Column,
    Sorting,
    sorted_rows,
    table_columns,
)
from svmstudio.analysis.inspection.readings import Readings, blank_readings
from svmstudio.base.arrays import Ints
from svmstudio.base.errors import InputError
from svmstudio.gui.widgets import plain_tooltip
from svmstudio.gui.widgets.table_model import FlatTableModel, Index
from svmstudio.gui.workbench import Workbench
from svmstudio.workspace import edits
from svmstudio.workspace.result import Outcome, Result
from svmstudio.workspace.typed_edits import set_value

_Role, _Flag = Qt.ItemDataRole, Qt.ItemFlag


class PointsModel(FlatTableModel):
    """A line is a place in the table; a row is a place in the document."""

    refused = Signal(str)

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self.columns: list[Column] = []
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

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Vertical:
            shown = role == _Role.DisplayRole and section < len(self.order)
            return str(self.order[section] + 1) if shown else None
        if section >= len(self.columns):
            return None
        if role == _Role.ToolTipRole:
            return plain_tooltip(self.columns[section].tip)
        return self.columns[section].title if role == _Role.DisplayRole else None

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if role in (_Role.DisplayRole, _Role.EditRole, _Role.ToolTipRole):
            column, row = self.columns[index.column()], int(self.order[index.row()])
            text = column.text(row, 4 if role == _Role.DisplayRole else None)
            return plain_tooltip(text) if role == _Role.ToolTipRole and text else text
        return None

    def is_wrong(self, column: Column, row: int) -> bool:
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
