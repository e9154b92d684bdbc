"""Lists of rows whose selection is the canvas's: the errors, and a gallery of images."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QSize, Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QListView, QTableView

from svmstudio.analysis.explanation import displays
from svmstudio.analysis.explanation.features import by_separation, is_gram
from svmstudio.analysis.explanation.reasons import Errors, list_errors
from svmstudio.analysis.inspection.columns import PointColumn, csv_table
from svmstudio.base.arrays import Ints
from svmstudio.base.monitor import Monitor
from svmstudio.base.wording import counted
from svmstudio.data.tables import write_for_excel
from svmstudio.gui.drawing.frame import enlarged
from svmstudio.gui.panels.explain.pages import ExplainingPage
from svmstudio.gui.widgets.basic import DropDown, named, plain_tooltip, push_button
from svmstudio.gui.widgets.dialogs import CSV_KIND, ask_save_path
from svmstudio.gui.widgets.layouts import RIGHT_ALIGNED, line_up, stack
from svmstudio.gui.widgets.tables import SHOWN, FlatTableModel, Index
from svmstudio.gui.window import MainWindow
from svmstudio.learners.predictor import Predictor
from svmstudio.workspace.rows import row_image, row_text, row_title
from svmstudio.workspace.scene import Scene

_Role = Qt.ItemDataRole
_MOST_HIGHLIGHTED = 500  # Qt slows to a halt with thousands of ranges in a selection
_MOST_FITTED_COLUMNS = 12
_IMAGE_SIDE = 48


class _Rows(FlatTableModel):
    """Some rows of a document. The gallery has no columns, and shows their images."""

    def __init__(self) -> None:
        super().__init__()
        self.errors: Errors | None = None
        self.rows: Ints = np.empty(0, np.intp)
        self.columns: list[PointColumn] = []

    def show(self, errors: Errors, rows: Ints, columns: list[PointColumn]) -> None:
        self.beginResetModel()
        self.errors, self.rows, self.columns = errors, rows, columns
        self.endResetModel()

    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns) or 1

    def row_number(self, row: int) -> int:
        return int(self.rows[row]) + 1

    def heading(self, column: int, role: int) -> Any:
        if self.columns and role == _Role.ToolTipRole:
            return plain_tooltip(self.columns[column].tip)
        return self.columns[column].title if self.columns and role == SHOWN else None

    def data(self, index: Index, role: int = SHOWN) -> Any:
        assert self.errors is not None
        document, row = self.errors.document, int(self.rows[index.row()])
        if role == _Role.ToolTipRole:
            lines = row_title(document, row), row_text(document.data, row)
            return plain_tooltip("\n".join(filter(None, lines)))
        if self.columns:
            column = self.columns[index.column()]
            if role == _Role.TextAlignmentRole:
                is_text = isinstance(column.cells(slice(row, row + 1))[0], str)
                return None if is_text else RIGHT_ALIGNED
            return column.text(row) if role == SHOWN else None
        if role == _Role.DecorationRole and (pixels := row_image(document.data, row)) is not None:
            return QPixmap.fromImage(enlarged(pixels, _IMAGE_SIDE))
        if role == SHOWN:
            return displays.image_caption(self.errors, row)
        return None


class _ListPage(ExplainingPage):
    def __init__(self, window: MainWindow, view: QAbstractItemView) -> None:
        super().__init__(window)
        self.model, self._view, self._is_syncing = _Rows(), view, False
        self.model.setParent(self)
        view.setModel(self.model)
        view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        view.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        view.setTabKeyNavigation(False)
        view.selectionModel().selectionChanged.connect(self._pick_lines)
        self._workbench.selection_changed.connect(self._follow_selection)

    def _list(self, errors: Errors, rows: Ints, columns: list[PointColumn]) -> None:
        self.model.show(errors, rows, columns)
        self._follow_selection()

    def _pick_lines(self) -> None:
        if not self._is_syncing:
            ranges = self._view.selectionModel().selection()
            spans = [ranges.at(index) for index in range(ranges.count())]
            lines = [line for span in spans for line in range(span.top(), span.bottom() + 1)]
            self._is_syncing = True
            self._pick(self.model.rows[lines].tolist())
            self._is_syncing = False

    def _follow_selection(self) -> None:
        if self._is_syncing:
            return
        lines = np.flatnonzero(np.isin(self.model.rows, self._workbench.selection))
        chosen, flags = QItemSelection(), QItemSelectionModel.SelectionFlag
        for line in lines[:_MOST_HIGHLIGHTED].tolist():
            chosen.select(self.model.index(line, 0), self.model.index(line, 0))
        self._is_syncing = True
        self._view.selectionModel().select(chosen, flags.ClearAndSelect | flags.Rows)
        self._is_syncing = False
        if len(lines):
            self._view.scrollTo(self.model.index(int(lines[0]), 0))


class ErrorsPage(_ListPage):
    def __init__(self, window: MainWindow) -> None:
        table = named(QTableView(), "Errors")
        super().__init__(window, table)
        self.table = table
        table.setShowGrid(False)
        table.setWordWrap(False)
        table.setAlternatingRowColors(True)
        table.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        table.horizontalHeader().setResizeContentsPrecision(30)
        table.horizontalHeader().setMaximumSectionSize(140)
        table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        for header in (table.horizontalHeader(), table.verticalHeader()):
            header.setHighlightSections(False)
        save = push_button("Export…", "Save the errors as CSV", self._export)
        stack(self.body, table, line_up(None, None, save), stretch=table)

    def work(self, scene: Scene, predictor: Predictor, question: Any, monitor: Monitor) -> Any:
        errors = list_errors(scene.document, scene.result, predictor)
        features = by_separation(scene.document.posed_data)
        if is_gram(scene.document):
            features = features[:0]
        return errors, displays.error_columns(errors, features)

    def present(self, answer: tuple[Errors, list[PointColumn]]) -> None:
        errors, columns = answer
        hint = "Double-click one for its reasons." * bool(len(errors.rows))
        self.caption.say(displays.errors_caption(errors), hint)
        self._list(errors, errors.rows, columns)
        for column in range(min(len(columns), _MOST_FITTED_COLUMNS)):
            self.table.resizeColumnToContents(column)

    def _export(self) -> None:
        name = f"{self._workbench.history.name} errors.csv"
        if path := ask_save_path(self, "Export Errors", name, CSV_KIND):
            table = partial(csv_table, self.model.columns, self.model.rows)
            self._window.write_file(path, lambda monitor: write_for_excel(path, *table(monitor)))


class GalleryPage(_ListPage):
    def __init__(self, window: MainWindow) -> None:
        view = named(QListView(), "Images")
        super().__init__(window, view)
        self.list = view
        view.setViewMode(QListView.ViewMode.IconMode)
        view.setMovement(QListView.Movement.Static)
        view.setResizeMode(QListView.ResizeMode.Adjust)
        view.setUniformItemSizes(True)
        view.setIconSize(QSize(_IMAGE_SIDE, _IMAGE_SIDE))
        view.setGridSize(QSize(_IMAGE_SIDE + 16, _IMAGE_SIDE + self.fontMetrics().height() + 12))
        self.kind = DropDown("Images of", {"errors": "Errors", "support": "Support vectors"})
        self.kind.activated.connect(self.renew)
        stack(self.body, self.kind, view, stretch=view)

    def question(self) -> object:
        return self.kind.currentData()

    def work(self, scene: Scene, predictor: Predictor, question: Any, monitor: Monitor) -> Any:
        errors = list_errors(scene.document, scene.result, predictor)
        if question == "errors":
            return errors, errors.rows, displays.errors_caption(errors)
        rows = scene.result.support_rows(scene.document)
        rows = rows[np.argsort(scene.document.data.y[rows], kind="stable")]
        return errors, rows, f"{counted(len(rows), 'support vector')}, class by class."

    def present(self, answer: tuple[Errors, Ints, str]) -> None:
        errors, rows, caption = answer
        self.caption.say(caption)
        self._list(errors, rows, [])
