"""The Edit menu: undo, the tools, and what can be done with selected points."""

from functools import partial
from typing import cast

import numpy as np
from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QAction, QActionGroup, QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QWidget

from svmstudio.gui.canvas.pointer import POINT, SELECT, TOOLS
from svmstudio.gui.shell.menus import LAST_GROUP, UNLISTED
from svmstudio.gui.widgets.basic import TextField, plain_caption
from svmstudio.gui.window import Extension, MainWindow
from svmstudio.workspace import edits

_BRUSH_STEP = 1.25
# On X11 and Wayland, a text field would take these for Emacs's editing keys.
_WINDOW_KEYS = ("Ctrl+D", "Ctrl+E", "Ctrl+K", "Ctrl+Shift+A")


def install(window: MainWindow) -> None:
    window.add_action(
        "File", "&Quit", window.close, tip="Close SVM Studio", shortcut="Ctrl+Q", group=LAST_GROUP
    ).setMenuRole(QAction.MenuRole.QuitRole)
    _EditCommands(window)
    _add_tools(window)
    _KeyKeeper(window)


class _KeyKeeper(QObject):
    """Lets the window's shortcuts work while a text field has the focus."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        cast(QApplication, QApplication.instance()).focusChanged.connect(self._watch)

    def _watch(self, _: QWidget | None, field: QWidget | None) -> None:
        if isinstance(field, TextField) and field.window() is self.parent():
            field.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ShortcutOverride or not isinstance(event, QKeyEvent):
            return False
        return QKeySequence(event.keyCombination()).toString() in _WINDOW_KEYS


class _EditCommands(Extension):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        workbench = window.workbench
        add = partial(window.add_action, "Edit", group="history", toolbar=True)
        self._undo = add(
            "&Undo", workbench.undo, tip="Undo the last change", icon="mdi6.undo", shortcut="Ctrl+Z"
        )
        self._redo = add(
            "&Redo", workbench.redo, tip="Redo it", icon="mdi6.redo", shortcut="Ctrl+Shift+Z"
        )
        self._redo.setShortcuts([self._redo.shortcut(), QKeySequence("Ctrl+Y")])

        add = partial(window.add_action, "Edit", group="selection")
        add("P&aste", self._paste, tip="Paste rows from a spreadsheet", shortcut="Ctrl+V")
        add("Select A&ll", self._select_all, tip="Select every point", shortcut="Ctrl+A")
        add("Select &None", partial(workbench.select, ()), tip="Select no point", shortcut="Esc")
        delete = add(
            "&Delete Points",
            self._delete,
            tip="Delete the selected points, or the one under the mouse",
            icon="mdi6.delete-outline",
            shortcut="Del",
        )
        delete.setShortcuts([delete.shortcut(), QKeySequence("Backspace")])
        self._need_selection = [
            add(
                "Relabel as &Current Class",
                self._relabel,
                tip="Give the selected points the current class",
                icon="mdi6.tag-outline",
                shortcut="L",
            ),
            add(
                "Swap Training and Test",
                self._swap_role,
                tip="Hold the selected points out of training, or take them back in",
                shortcut="Shift+T",
            ),
        ]
        workbench.document_changed.connect(self._refresh)
        workbench.work_changed.connect(self._refresh)
        workbench.selection_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        history = self._workbench.history
        for action, verb, label in (
            (self._undo, "&Undo", history.undo_label),
            (self._redo, "&Redo", history.redo_label),
        ):
            action.setEnabled(label is not None)
            action.setText(f"{verb} {plain_caption(label)}" if label else verb)
        for action in self._need_selection:
            action.setEnabled(len(self._workbench.selection) > 0)

    def _paste(self) -> None:
        content = QGuiApplication.clipboard().mimeData()
        if content is None or not any(take(content) for take in self._window.paste_handlers):
            self._window.show_note("The clipboard holds no table. Copy some rows first.")

    def _select_all(self) -> None:
        self._workbench.select(np.arange(len(self._workbench.document)))

    def _delete(self) -> None:
        workbench, pointer = self._workbench, self._window.canvas.pointer
        rows = workbench.selection
        if not len(rows) and (hovered := pointer.row_at(pointer.at)) is not None:
            rows = np.array([hovered])
        workbench.edit("Delete Points", edits.remove_points, rows)

    def _relabel(self) -> None:
        rows, label = self._workbench.selection, self._workbench.current_class
        self._workbench.edit("Relabel Points", edits.relabel_points, rows, label)

    def _swap_role(self) -> None:
        rows = self._workbench.selection
        to_test = not self._workbench.document.is_test[rows].all()
        self._workbench.edit("Swap Training and Test", edits.mark_test, rows, to_test)


def _add_tools(window: MainWindow) -> None:
    pointer = window.canvas.pointer
    exclusive = QActionGroup(window)
    for tool in TOOLS:
        action = window.add_action(
            "Edit",
            tool.title,
            lambda _, tool=tool: pointer.set_tool(tool),
            tip=tool.tip,
            icon=tool.icon,
            shortcut=tool.key,
            group="tools",
            checkable=True,
        )
        action.setChecked(tool is pointer.tool)
        exclusive.addAction(action)
        window.menus.add_to_toolbar(action, "Tools")
        if tool.has_brush:
            window.enable_when(lambda _: window.workbench.is_editable, action)
    is_ours = False

    def suit_work() -> None:
        """A stray click must not add a row of invented values to a table."""
        nonlocal is_ours
        is_table = window.workbench.document.is_table
        if is_table or (is_ours and pointer.tool is SELECT):
            exclusive.actions()[TOOLS.index(SELECT if is_table else POINT)].trigger()
        is_ours = is_table

    window.workbench.history_replaced.connect(suit_work)
    test_points = window.add_action(
        "Edit",
        "Add as &Test Points",
        pointer.set_paints_test_points,
        tip="New points are test points: scored, but not trained on",
        icon="mdi6.circle-off-outline",
        shortcut="T",
        group="tools",
        checkable=True,
    )
    window.menus.add_to_toolbar(test_points, "Tools")
    window.enable_when(lambda _: window.workbench.is_editable, test_points)
    for size, factor, key in (("Larger", _BRUSH_STEP, "]"), ("Smaller", 1 / _BRUSH_STEP, "[")):
        window.add_action(
            "Edit",
            f"{size} Brush",
            partial(pointer.resize_brush, factor),
            tip=f"Make the spray brush and the eraser {size.lower()}",
            shortcut=key,
            group=UNLISTED,
        )
