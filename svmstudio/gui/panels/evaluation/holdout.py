"""The actions that give the document a test set."""

from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QSpinBox, QWidget

from svmstudio.base.errors import InputError
from svmstudio.base.monitor import Monitor
from svmstudio.data.dataset import Dataset
from svmstudio.data.scaling import IMPUTE
from svmstudio.data.tables import read_rows
from svmstudio.data.tasks import Task, as_rows_of
from svmstudio.gui.widgets.basic import PlainLabel, named, ok_and_cancel
from svmstudio.gui.widgets.dialogs import ask_new_rows
from svmstudio.gui.window import Extension, MainWindow
from svmstudio.workspace import edits
from svmstudio.workspace.edits import append_test_rows, split_off_test_rows


class SplitDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Hold Out a Share")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.percent = QSpinBox(minimum=1, maximum=90, value=25, singleStep=5, suffix="%")
        self.seed = QSpinBox(maximum=999_999)
        form = QFormLayout(self)
        form.addRow(PlainLabel("Test points are drawn hollow, and never trained on.", muted=True))
        for name, field, tip in (
            ("Share of each class", self.percent, "How much of each class to keep out of training"),
            ("Seed", self.seed, "The same seed always chooses the same points"),
        ):
            form.addRow(name, named(field, name, tip))
        form.addRow(ok_and_cancel(self))


class HoldoutMenu(Extension):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.menu = window.add_submenu("Data", "Test Set", group="test")
        add = partial(window.add_action, self.menu)
        self._split = add(
            "&Hold Out a Share…",
            self.ask_for_split,
            tip="Keep a random share of each class out of training",
        )
        self._load = add(
            "&Add Test Points from a File…",
            self.add_file,
            tip="Read a second table with the same columns",
        )
        self._selected = add(
            "Hold Out the &Selected Points",
            self._hold_out_selection,
            tip="Make the selected points test points",
        )
        self._release = add(
            "&Train on All Points", self._train_on_all, tip="Make every test point a training point"
        )
        self._workbench.document_changed.connect(self._enable_actions)
        self._workbench.selection_changed.connect(self._enable_actions)
        self._enable_actions()

    def ask_for_split(self) -> None:
        dialog = SplitDialog(self._window)

        def split() -> None:
            share, seed = dialog.percent.value() / 100, dialog.seed.value()
            self._workbench.edit("Hold Out", split_off_test_rows, share, seed)

        dialog.accepted.connect(lambda: self._window.attempt(split))
        dialog.open()

    def add_file(self, path: Path | None = None) -> None:
        """Without a path, ask for one."""
        chosen = (path, None) if path else ask_new_rows(self._window, "Add Test Points")
        if chosen is None:
            return
        source, options = chosen
        document = self._workbench.document

        schema = document.posed_data if document.task == Task.REGRESSION else document.data

        def read(monitor: Monitor) -> tuple[Dataset, list[str]]:
            matched = read_rows(source, schema, document.settings[IMPUTE], options, monitor)
            rows = matched.dataset(task=document.task)
            return as_rows_of(document.data, rows), [*matched.notes, *matched.label_notes]

        self._window.run_task(f"Reading {source.name}", read, lambda result: self._append(*result))

    def _append(self, test: Dataset, notes: list[str]) -> None:
        if test.features != self._workbench.document.data.features:
            raise InputError("The data changed while the file was read. Add the file again.")
        self._workbench.edit("Add Test Points", append_test_rows, test)
        self._window.show_note(" ".join([f"Added {len(test):,} test points.", *notes]))

    def _hold_out_selection(self) -> None:
        self._workbench.edit("Hold Out", edits.mark_test, self._workbench.selection)

    def _train_on_all(self) -> None:
        rows = np.flatnonzero(self._workbench.document.is_test)
        self._workbench.edit("Train on All Points", edits.mark_test, rows, False)

    def _enable_actions(self) -> None:
        document = self._workbench.document
        self._split.setEnabled(len(document) > 0)
        self._load.setEnabled(len(document) > 0)
        self._selected.setEnabled(len(self._workbench.selection) > 0)
        self._release.setEnabled(bool(document.is_test.any()))
