"""The actions that give the document a test set."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QSpinBox, QWidget

from svmstudio.base.errors import InputError
from svmstudio.base.monitor import Monitor
from svmstudio.data.dataset import Dataset
from svmstudio.data.scaling import IMPUTE
from svmstudio.data.tables import read_rows
from svmstudio.gui.widgets.dialogs import ask_table_path
from svmstudio.gui.widgets.text import PlainLabel
from svmstudio.gui.window import MainWindow
from svmstudio.workspace import edits
from svmstudio.workspace.edits import append_test_rows, split_off_test_rows


class SplitDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Hold out a test set")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.percent = QSpinBox(minimum=1, maximum=90, value=25, singleStep=5, suffix="%")
        self.percent.setToolTip("How much of each class to keep out of training")
        self.seed = QSpinBox(maximum=999_999)
        self.seed.setToolTip("The same seed always chooses the same points")
        choices = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(choices.Ok | choices.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.addRow(PlainLabel("Test points are drawn hollow, and never trained on.", muted=True))
        for name, field in (("Share of each class", self.percent), ("Seed", self.seed)):
            field.setAccessibleName(name)
            form.addRow(name, field)
        form.addRow(buttons)


class HoldoutMenu(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._workbench = window, window.workbench
        self.menu = window.add_submenu("Data", "Test Set", group="test")
        add = window.add_action
        self._split = add(
            self.menu,
            "&Hold Out a Share…",
            self.ask_for_split,
            tip="Keep a random share of each class out of training",
        )
        self._load = add(
            self.menu,
            "&Add Test Points from a File…",
            self.add_file,
            tip="Read a second table with the same columns",
        )
        self._selected = add(
            self.menu,
            "Hold Out the &Selected Points",
            self._hold_out_selection,
            tip="Make the selected points test points",
        )
        self._release = add(
            self.menu,
            "&Train on All Points",
            self._train_on_all,
            tip="Make every test point a training point",
        )
        self._workbench.document_changed.connect(self._enable_actions)
        self._workbench.selection_changed.connect(self._enable_actions)
        self._enable_actions()

    def ask_for_split(self) -> None:
        dialog = SplitDialog(self._window)

        def split() -> None:
            share, seed = dialog.percent.value() / 100, dialog.seed.value()
            self._workbench.apply(
                split_off_test_rows(self._workbench.document, share, seed), "Hold out"
            )

        dialog.accepted.connect(lambda: self._window.attempt(split))
        dialog.open()

    def add_file(self, path: Path | None = None) -> None:
        """Without a path, ask for one."""
        path = path or ask_table_path(self._window, "Add test points")
        if path is None:
            return
        document = self._workbench.document

        def read(monitor: Monitor) -> tuple[Dataset, list[str]]:
            matched = read_rows(path, document.data, document.settings[IMPUTE], monitor=monitor)
            return matched.dataset(), [*matched.notes, *matched.label_notes]

        self._window.run_task(
            f"Reading {path.name}",
            read,
            lambda result: self._window.attempt(lambda: self._append(*result)),
        )

    def _append(self, test: Dataset, notes: list[str]) -> None:
        document = self._workbench.document
        if test.features != document.data.features:
            raise InputError("The data changed while the file was read. Add the file again.")
        self._workbench.apply(append_test_rows(document, test), "Add test points")
        self._window.show_note(" ".join([f"Added {len(test):,} test points.", *notes]))

    def _hold_out_selection(self) -> None:
        self._workbench.apply(
            edits.mark_test(self._workbench.document, self._workbench.selection), "Hold out"
        )

    def _train_on_all(self) -> None:
        document = self._workbench.document
        rows = np.flatnonzero(document.is_test)
        self._workbench.apply(edits.mark_test(document, rows, False), "Train on all points")

    def _enable_actions(self) -> None:
        document = self._workbench.document
        self._split.setEnabled(len(document) > 0)
        self._load.setEnabled(len(document) > 0)
        self._selected.setEnabled(len(self._workbench.selection) > 0)
        self._release.setEnabled(bool(document.is_test.any()))
