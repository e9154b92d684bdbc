"""The dialog that shows how a table is read, and lets each choice be changed."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QFont, QGuiApplication, QPalette
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QHBoxLayout,
    QHeaderView,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QTableView,
    QWidget,
)

from svmstudio.base.errors import InputError
from svmstudio.base.wording import shown
from svmstudio.data.tables import Selection
from svmstudio.data.tables.table import column_list
from svmstudio.gui.importing.choices import Choices
from svmstudio.gui.importing.draft import Draft, for_the_window, work_out
from svmstudio.gui.jobs import LatestJob
from svmstudio.gui.widgets.basic import PlainLabel, named, plain_tooltip
from svmstudio.gui.widgets.layouts import line_up, stack
from svmstudio.gui.widgets.progress import JobProgress
from svmstudio.gui.widgets.tables import FlatTableModel, Index
from svmstudio.workspace import edits

Role = Qt.ItemDataRole

_ROWS_SHOWN = 200
_NAME, _CATEGORIES = range(2)

_COLUMNS_FITTED = 40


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
        self.taken = {self.label, selection.weights, selection.id, selection.groups}
        self.features = {name for name in chosen if name not in self.taken}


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

    def heading(self, column: int, role: int) -> Any:
        return shown(self.draft.profiles[column].name) if role == Role.DisplayRole else None

    def row_number(self, row: int) -> int:
        return int(self.draft.table.lines[row]) if self.draft.table else 0


class FeaturesModel(_DraftModel):
    chosen = Signal(object)  # the Selection that the ticks now stand for

    def shape(self) -> tuple[int, int]:
        return len(self.draft.profiles), 2

    def heading(self, column: int, role: int) -> Any:
        if role == Role.ToolTipRole and column == _CATEGORIES:
            return "One-hot encode the column. Tick it where numbers are only codes"
        return ("Features", "Categories")[column] if role == Role.DisplayRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        if not index.isValid():
            return Qt.ItemFlag.NoItemFlags
        profile = self.draft.profiles[index.row()]
        taken = profile.name in self.taken
        if taken or (index.column() == _CATEGORIES and not (profile.numeric or profile.kind)):
            return Qt.ItemFlag.NoItemFlags
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsUserCheckable

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        profile = self.draft.profiles[index.row()]
        if role == Role.CheckStateRole:
            coded = (
                not (profile.numeric or profile.kind)
                or profile.name in self.draft.selection.categorical
            )
            coded = coded and (profile.name in self.features or profile.numeric)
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

    def choose_listed(self, text: str, wanted: bool) -> None:
        """Tick or clear the columns of a list that may hold ranges; with no list, all of them."""
        names = {profile.name for profile in self.draft.profiles if profile.present or not wanted}
        if (listed := column_list(text)) and self.draft.table is not None:
            names = {column.name for column in self.draft.table.listed(listed)}
        self._choose(
            (self.features | names if wanted else self.features - names) - self.taken, _NAME
        )

    def _choose(self, names: set[str], column: int) -> None:
        ordered = tuple(profile.name for profile in self.draft.profiles if profile.name in names)
        selection: Selection = self.draft.selection
        if column == _NAME:
            self.chosen.emit(replace(selection, features=ordered, label=self.label))
        else:
            self.chosen.emit(replace(selection, categorical=ordered))


class Preview(QDialog):
    imported = Signal(object, object)  # the Draft and its Document

    def __init__(self, parent: QWidget, draft: Draft) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Import {draft.source.name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.draft = draft
        self.job = LatestJob(self)
        self.choices = Choices()
        self.features = FeaturesModel(draft, self)
        self.rows = RowsModel(draft, self)
        tip = "Names, positions and ranges, such as age, 2-10"
        self.listed = named(QLineEdit(placeholderText="All, or 2-10"), "Columns", tip)
        self.summary = PlainLabel(wrap=True)
        self.notes = named(
            QPlainTextEdit(readOnly=True, tabChangesFocus=True), "Notes on the import"
        )
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.import_button = buttons.addButton("Import", QDialogButtonBox.ButtonRole.AcceptRole)
        self.import_button.setToolTip("Put these rows on the canvas in place of the present ones")
        self._lay_out(buttons)

        self.choices.reading_changed.connect(self._read_again)
        self.choices.selection_changed.connect(self._select_again)
        self.features.chosen.connect(self._select)
        self.job.result.connect(self._show_draft)
        self.job.failed.connect(self.summary.setText)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.finished.connect(self.job.cancel)
        self._show_draft(draft)
        (self.import_button if draft.document else self.choices.boxes["Label"]).setFocus()

    def accept(self) -> None:
        draft = self.draft
        if draft.document is not None:
            settings = {"scale": self.choices.scale, "impute": draft.impute}
            super().accept()
            self.imported.emit(draft, edits.change_settings(draft.document, **settings))

    def choose_listed(self, wanted: bool) -> None:
        try:
            self.features.choose_listed(self.listed.text(), wanted)
        except InputError as error:
            self.summary.setText(str(error))

    def _read_again(self) -> None:
        old = self.draft
        kept = Selection(impute=old.selection.impute)
        self._start(Draft(old.source, self.choices.options, kept))

    def _select_again(self) -> None:
        self._select(self.choices.applied_to(self.draft.selection))

    def _select(self, selection: Selection) -> None:
        self._start(replace(self.draft, selection=selection, document=None, problem=None))

    def _start(self, draft: Draft) -> None:
        # Shown at once, so that a second tick builds on the first even before its result.
        self.draft = draft
        self.features.show_draft(draft)
        self.import_button.setEnabled(False)
        self.job.submit(partial(work_out, draft))

    def _show_draft(self, draft: Draft) -> None:
        self.draft = draft
        for part in (self.choices, self.features, self.rows):
            part.show_draft(draft)
        self._fit_columns()
        self.summary.setText(draft.summary)
        notes = filter(None, [draft.advice, *draft.notes])
        self.notes.setPlainText("\n".join(map(for_the_window, notes)))
        self.notes.setVisible(bool(draft.advice or draft.notes))
        self.import_button.setEnabled(draft.document is not None)
        self.import_button.setDefault(True)

    def _fit_columns(self) -> None:
        for column in range(min(self.rows.columnCount(), _COLUMNS_FITTED)):
            self._rows_view.resizeColumnToContents(column)

    def _lay_out(self, buttons: QDialogButtonBox) -> None:
        features = self.features_view = _view("Features", self.features)
        features.setFixedWidth(280)
        features.setShowGrid(False)
        # The style's own outline of an empty box cannot be seen on a dark ground.
        outline = "border: 1px solid palette(placeholder-text)"
        features.setStyleSheet(f"QTableView::indicator:unchecked {{ {outline}; }}")
        features.verticalHeader().hide()
        features.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        features.setColumnWidth(1, features.horizontalHeader().sectionSizeHint(1))
        self._rows_view = _view("The first rows of the table", self.rows)
        self._rows_view.horizontalHeader().setResizeContentsPrecision(20)
        ticks = QHBoxLayout()
        self.listed.setFixedWidth(100)
        ticks.addWidget(self.listed)
        for text, wanted in (("Use", True), ("Ignore", False)):
            ticks.addWidget(button := QPushButton(text, autoDefault=False))
            button.setToolTip(f"{text} the columns that are typed here, or else all of them")
            button.clicked.connect(partial(self.choose_listed, wanted))
        middle = QGridLayout()
        middle.addWidget(features, 0, 0)
        middle.addLayout(ticks, 1, 0)
        middle.addWidget(self._rows_view, 0, 1, 2, 1)
        middle.setColumnStretch(1, 1)

        font = self.summary.font()
        font.setBold(True)
        self.summary.setFont(font)
        self.notes.setFixedHeight(6 * self.fontMetrics().lineSpacing() + 10)
        progress = JobProgress(self.job, on_cancel=self.reject)
        progress.button.hide()  # The dialog's own Cancel stands beside it.
        foot = line_up(None, progress, buttons, stretch=progress)
        parts = self.choices, middle, self.summary, self.notes, foot
        stack(self, *parts, stretch=middle, margins=None, spacing=10)
        self.resize(1040, 600)


def _view(name: str, model: FeaturesModel | RowsModel) -> QTableView:
    view = named(QTableView(wordWrap=False), name)
    view.setTabKeyNavigation(False)
    view.setModel(model)
    view.setSelectionMode(QTableView.SelectionMode.NoSelection)
    view.verticalHeader().setDefaultSectionSize(view.fontMetrics().lineSpacing() + 8)
    return view
