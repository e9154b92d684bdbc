"""The list of classes: which one the next click adds, and adding, renaming and removing them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QSignalBlocker, Qt
from PySide6.QtGui import QIcon, QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QBoxLayout,
    QHeaderView,
    QSizePolicy,
    QToolButton,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from svmstudio.base.arrays import Ints
from svmstudio.data.tasks import Task
from svmstudio.gui.drawing.legend import class_icon
from svmstudio.gui.drawing.look import appearance
from svmstudio.gui.shell.menus import UNLISTED
from svmstudio.gui.widgets.basic import action_button, plain_tooltip
from svmstudio.gui.widgets.layouts import RIGHT_ALIGNED, line_up, stack
from svmstudio.gui.window import MainWindow
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document

_MOST_ROWS_SHOWN = 6
_DIGITS = 9


class ClassControls(QWidget):
    def __init__(self, window: MainWindow) -> None:
        super().__init__()
        self._window = window
        self._workbench = workbench = window.workbench
        self._items: list[QTreeWidgetItem] = []
        self._labels: Ints | None = None
        self._names: tuple[str, ...] = ()
        self.list = QTreeWidget(columnCount=2)
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.setObjectName("classList")
        self.list.setAccessibleName("Classes")
        self.list.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
        self.list.setAllColumnsShowFocus(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        header = self.list.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)

        self.list.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        stack(self, self.list, self._add_buttons(), margins=(4, 0, 0, 0), spacing=2)
        for label in range(_DIGITS):
            QShortcut(QKeySequence(str(label + 1)), window, partial(self._choose_by_key, label))

        self.list.itemSelectionChanged.connect(self._choose_in_list)
        self.list.itemDoubleClicked.connect(self._start_rename)
        self.list.itemChanged.connect(self._rename)
        workbench.document_changed.connect(self._refresh)
        appearance().changed.connect(self._paint_icons)
        workbench.current_class_changed.connect(self._show_current)
        self._refresh()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.FontChange, QEvent.Type.StyleChange):
            self._fit_height()

    def _add_buttons(self) -> QBoxLayout:
        def button(verb: str, slot: Callable[[], None], tip: str, icon: str) -> QToolButton:
            text = f"{verb} Class"
            action = self._window.add_action("Data", text, slot, tip=tip, icon=icon, group=UNLISTED)
            action.setIconText(verb)
            made = action_button(action, text)
            made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            return made

        buttons = (
            button("Add", self._add, "Add a class", "mdi6.plus"),
            button("Rename", self._start_rename, "Rename the current class", "mdi6.pencil-outline"),
            button("Remove", self._remove, "Remove the current class and its points", "mdi6.minus"),
        )
        add, rename, remove = (each.defaultAction() for each in buttons)
        rename.setShortcut("F2")
        self._window.enable_when(_has_classes, add, rename)
        self._window.enable_when(lambda d: _has_classes(d) and len(d.data.classes) > 2, remove)
        return line_up(None, *buttons, None, spacing=0)

    def _refresh(self) -> None:
        data = self._workbench.document.data
        if data.y is self._labels and data.classes == self._names:
            return
        self._labels = data.y
        with QSignalBlocker(self.list):
            if data.classes != self._names:
                self._list_classes(data.classes)
            for item, count in zip(self._items, data.class_counts.tolist(), strict=True):
                item.setText(1, f"{count:,} ")
        self._show_current()

    def _list_classes(self, names: tuple[str, ...]) -> None:
        self._names = names
        while len(self._items) > len(names):
            self._items.pop()
            self.list.takeTopLevelItem(len(self._items))
        while len(self._items) < len(names):
            item = QTreeWidgetItem(self.list)
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
            item.setIcon(0, _untinted(class_icon(len(self._items))))
            item.setTextAlignment(1, RIGHT_ALIGNED)
            item.setToolTip(1, "The number of points")
            self._items.append(item)
        for number, (item, name) in enumerate(zip(self._items, names, strict=True), 1):
            item.setText(0, name)
            key = f" (key {number})" if number <= _DIGITS else ""
            item.setToolTip(0, plain_tooltip(f"Add points of {name}{key}. Double-click to rename."))
        self._fit_height()

    def _paint_icons(self) -> None:
        with QSignalBlocker(self.list):
            for label, item in enumerate(self._items):
                item.setIcon(0, _untinted(class_icon(label)))

    def _fit_height(self) -> None:
        rows = min(len(self._items), _MOST_ROWS_SHOWN)
        self.list.ensurePolished()
        self.list.setFixedHeight(rows * self.list.sizeHintForRow(0) + 2 * self.list.frameWidth())

    def _show_current(self) -> None:
        label = self._workbench.current_class
        if label < len(self._items) and not self._items[label].isSelected():
            with QSignalBlocker(self.list):
                self.list.setCurrentItem(self._items[label])

    def _choose_in_list(self) -> None:
        for item in self.list.selectedItems():
            self._workbench.set_current_class(self.list.indexOfTopLevelItem(item))

    def _choose_by_key(self, label: int) -> None:
        """A digit beyond the last class adds classes up to it."""
        document = self._workbench.document
        if not _has_classes(document):
            return
        while len(document.data.classes) <= label:
            document = edits.add_class(document)
        self._workbench.apply(document, "Add Class")
        self._workbench.set_current_class(label)

    def _add(self) -> None:
        self._choose_by_key(len(self._items))

    def _remove(self) -> None:
        self._workbench.edit("Remove Class", edits.remove_class, self._workbench.current_class)

    def _start_rename(self) -> None:
        self._window.controls.sections["classes"].set_expanded(True)
        self.list.editItem(self._items[self._workbench.current_class], 0)

    def _rename(self, item: QTreeWidgetItem) -> None:
        label, name = self.list.indexOfTopLevelItem(item), item.text(0)
        with QSignalBlocker(self.list):
            item.setText(0, self._names[label])  # It stays so if the new name is refused.
        rename = partial(self._workbench.edit, "Rename Class", edits.rename_class, label, name)
        self._window.attempt(rename)


def _has_classes(document: Document) -> bool:
    return document.task != Task.REGRESSION


def _untinted(icon: QIcon) -> QIcon:
    """Qt tints a selected row's icon, which would misstate the class's colour."""
    for size in icon.availableSizes():
        icon.addPixmap(icon.pixmap(size), QIcon.Mode.Selected)
    return icon
