"""Paints and edits the cells of the table of points."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractItemModel, QObject, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QComboBox,
    QLineEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from svmstudio.gui.drawing.look import appearance
from svmstudio.gui.panels.inspector.table_model import PointsModel
from svmstudio.gui.widgets.table_model import Index
from svmstudio.gui.workbench import Workbench

_Align = Qt.AlignmentFlag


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
