"""The preview's two lists: the table's first rows, and its columns with a tick for each feature."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import (
    QObject,
    Qt,
    Signal,
)
from PySide6.QtGui import QFont, QGuiApplication, QPalette

from svmstudio.base.wording import shown
from svmstudio.data.tables import Selection
from svmstudio.gui.importing.draft import Draft
from svmstudio.gui.widgets import plain_tooltip
from svmstudio.gui.widgets.table_model import FlatTableModel, Index

Role = Qt.ItemDataRole

_ROWS_SHOWN = 200
_NAME, _CATEGORIES = range(2)


class _DraftModel(FlatTableModel):
    def __init__(self, draft: Draft, parent: QObject) -> None:
        super().__init__(parent)
        self._take(draft)

    def show_draft(self, draft: Draft) -> None:
        if draft.table is self.draft.table:  # No reset, so that the view keeps its place.
            self.layoutAboutToBeChanged.emit()
            self._take(draft)
            self.layoutChanged.emit()
        else:
            self.beginResetModel()
            self._take(draft)
            self.endResetModel()

    def _take(self, draft: Draft) -> None:
        self.draft = draft
        selection = draft.selection
        self.label = draft.label
        usual = [profile.name for profile in draft.profiles if profile.unfit is None]
        chosen = usual if selection.features is None else selection.features
        if draft.document is not None:
            chosen = [feature.name for feature in draft.document.data.features]
        self.features = set(chosen) - {self.label, selection.weights}


class RowsModel(_DraftModel):
    def shape(self) -> tuple[int, int]:
        return min(len(self.draft.table or ()), _ROWS_SHOWN), len(self.draft.profiles)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        profile = self.draft.profiles[index.column()]
        if role == Role.DisplayRole:
            return shown(profile.column.texts(slice(index.row(), index.row() + 1))[0])
        if role == Role.TextAlignmentRole:
            side = Qt.AlignmentFlag.AlignRight if profile.numeric else Qt.AlignmentFlag.AlignLeft
            return side | Qt.AlignmentFlag.AlignVCenter
        if role == Role.FontRole and profile.name == self.label:
            font = QFont()
            font.setBold(True)
            return font
        unused = profile.name != self.label and profile.name not in self.features
        if role == Role.ForegroundRole and unused:
            return QGuiApplication.palette().color(QPalette.ColorRole.PlaceholderText)
        return None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if role != Role.DisplayRole or self.draft.table is None:
            return None
        if orientation == Qt.Orientation.Vertical:
            return int(self.draft.table.lines[section])
        return shown(self.draft.profiles[section].name)


class FeaturesModel(_DraftModel):
    chosen = Signal(object)  # the Selection that the ticks now stand for

    def shape(self) -> tuple[int, int]:
        return len(self.draft.profiles), 2

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        if role == Role.ToolTipRole and section == _CATEGORIES:
            return "One-hot encode the column. Tick it where numbers are only codes"
        return ("Features", "Categories")[section] if role == Role.DisplayRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        if not index.isValid():
            return Qt.ItemFlag.NoItemFlags
        profile = self.draft.profiles[index.row()]
        taken = profile.name in (self.label, self.draft.selection.weights)
        if taken or (index.column() == _CATEGORIES and not profile.numeric):
            return Qt.ItemFlag.NoItemFlags
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsUserCheckable

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        profile = self.draft.profiles[index.row()]
        if role == Role.CheckStateRole:
            coded = not profile.numeric or profile.name in self.draft.selection.categorical
            ticked = profile.name in self.features if index.column() == _NAME else coded
            return Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked
        if role == Role.DisplayRole and index.column() == _NAME:
            return shown(profile.name)
        if role == Role.ToolTipRole:
            detail = profile.unfit or f"has {profile.distinct:,} different values"
            return plain_tooltip(f"{profile.name} {detail}")
        return None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if role != Role.CheckStateRole:
            return False
        name, selection = self.draft.profiles[index.row()].name, self.draft.selection
        names = self.features if index.column() == _NAME else set(selection.categorical)
        ticked = Qt.CheckState(value) == Qt.CheckState.Checked
        self._choose(names | {name} if ticked else names - {name}, index.column())
        return True

    def choose_all(self, wanted: bool) -> None:
        names = {profile.name for profile in self.draft.profiles if wanted and profile.present}
        self._choose(names - {self.label, self.draft.selection.weights}, _NAME)

    def _choose(self, names: set[str], column: int) -> None:
        ordered = tuple(profile.name for profile in self.draft.profiles if profile.name in names)
        selection: Selection = self.draft.selection
        if column == _NAME:
            self.chosen.emit(replace(selection, features=ordered, label=self.label))
        else:
            self.chosen.emit(replace(selection, categorical=ordered))
