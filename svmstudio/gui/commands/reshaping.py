"""Switching a table's features off and on, and merging its classes."""

from functools import partial

from PySide6.QtWidgets import QLineEdit

from svmstudio.data.reshaping import all_features, can_switch_features
from svmstudio.data.tasks import Task
from svmstudio.gui.widgets.basic import named
from svmstudio.gui.widgets.check_list import CheckList
from svmstudio.gui.window import Extension, MainWindow
from svmstudio.workspace import table_edits


def install(window: MainWindow) -> None:
    window.extensions["reshaping"] = Reshaping(window)


class Reshaping(Extension):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        workbench = window.workbench
        add = partial(window.add_action, "Data", group="reshaping")
        self._features = add(
            "Choose Features…",
            self._choose_features,
            tip="Switch features off and on. Their values stay in the project",
            icon="mdi6.format-list-checks",
        )
        self._need_three = (
            add(
                "Merge Classes…",
                self._choose_classes,
                tip="Make one class of several",
                icon="mdi6.call-merge",
            ),
            add(
                "Set Class Against the Rest",
                lambda: workbench.edit(
                    "Merge Classes", table_edits.set_against_rest, workbench.current_class
                ),
                tip="Merge all but the current class",
            ),
        )
        self._restore = add(
            "Restore Merged Classes",
            partial(workbench.edit, "Restore Classes", table_edits.restore_classes),
            tip="Give every row the class that it had before any merge",
        )
        workbench.document_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        data = self._workbench.document.data
        has_classes = self._workbench.document.task != Task.REGRESSION
        has_choice = len(data.features) > 2 or bool(data.idle_features)
        self._features.setEnabled(has_choice and can_switch_features(data))
        for action in self._need_three:
            action.setEnabled(has_classes and len(data.classes) > 2)
        self._restore.setEnabled(data.unmerged is not None)

    def _choose_features(self) -> None:
        data = self._workbench.document.data
        names, used = ([f.name for f in each] for each in (all_features(data), data.features))
        target = table_edits.target_name(self._workbench.document)
        names = [name for name in names if name != target]
        prompt = "The model uses the ticked features."
        CheckList(self._window, "Choose Features", prompt, names, {*used}, self._switch).open()

    def _switch(self, names: list[str]) -> None:
        before = self._workbench.document
        self._workbench.edit("Choose Features", table_edits.use_features, names)
        if self._workbench.document.settings != before.settings:
            self._window.show_note("Rows that lack these features' values get their means.")

    def _choose_classes(self) -> None:
        def merge(names: list[str]) -> None:
            self._workbench.edit("Merge Classes", table_edits.merge_classes, names, name.text())

        name = named(QLineEdit(placeholderText="Name of the merged class"), "Name")
        classes, prompt = self._workbench.document.data.classes, "The ticked classes become one."
        CheckList(self._window, "Merge Classes", prompt, classes, (), merge, name).open()
