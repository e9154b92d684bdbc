"""A dialog in which some of many names are ticked."""

from collections.abc import Callable, Collection, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QListWidgetItem, QWidget

from svmstudio.base.errors import InputError
from svmstudio.gui.widgets.basic import Note, PlainLabel, named, ok_and_cancel, push_button
from svmstudio.gui.widgets.layouts import Item, line_up, stack

_CHECKED, _UNCHECKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class CheckList(QDialog):
    """It stays open, and says why, while `apply` refuses the choice."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        prompt: str,
        names: Sequence[str],
        ticked: Collection[str],
        apply: Callable[[list[str]], None],
        field: QLineEdit | None = None,
    ) -> None:
        super().__init__(parent)
        self._apply = apply
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.list = named(QListWidget(), title)
        self.list.setUniformItemSizes(True)
        self.items = [QListWidgetItem(name, self.list) for name in names]
        self._tick(ticked)
        self.problem = Note(muted=False)
        shortcuts = [
            push_button(text, f"Tick {text.lower()}", partial(self._tick, chosen))
            for text, chosen in (("All", {*names}), ("None", set[str]()))
        ]
        for button in shortcuts:
            button.setAutoDefault(False)
        bottom = line_up(None, *shortcuts, None, ok_and_cancel(self))
        parts: tuple[Item, ...] = (
            PlainLabel(prompt),
            self.list,
            *([field] if field else []),
            self.problem,
            bottom,
        )
        stack(self, *parts, stretch=self.list, margins=None)
        self.resize(400, 440)

    def accept(self) -> None:
        try:
            self._apply([item.text() for item in self.items if item.checkState() == _CHECKED])
        except InputError as error:
            self.problem.say(str(error))
        else:
            super().accept()

    def _tick(self, names: Collection[str]) -> None:
        for item in self.items:
            item.setCheckState(_CHECKED if item.text() in names else _UNCHECKED)
