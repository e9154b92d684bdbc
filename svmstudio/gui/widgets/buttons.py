"""Icons, buttons and drop-down lists, each with its tooltip and accessible name."""

from collections.abc import Callable, Mapping
from typing import TypeVar

import qtawesome
from PySide6.QtGui import QAction, QColor, QIcon
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QPushButton,
    QToolButton,
)

from svmstudio.gui.widgets.text import named

Box = TypeVar("Box", bound=QComboBox)

# Every icon holds these very objects and reads them as it is painted, so that a change of theme
# reaches icons that were made before it.
_NORMAL, _DISABLED = QColor("black"), QColor("grey")


def icon(name: str) -> QIcon:
    found: QIcon = qtawesome.icon(name, color=_NORMAL, color_disabled=_DISABLED)
    return found


def colour_icons(normal: str, disabled: str) -> None:
    _NORMAL.setRgb(QColor(normal).rgb())
    _DISABLED.setRgb(QColor(disabled).rgb())


def icon_button(icon_name: str, name: str, tip: str) -> QToolButton:
    button = named(QToolButton(autoRaise=True), name, tip)
    button.setIcon(icon(icon_name))
    return button


def push_button(text: str, tip: str, slot: Callable[[], object] | None = None) -> QPushButton:
    button = named(QPushButton(text), text, tip)
    if slot is not None:
        button.clicked.connect(lambda: slot())  # Qt would pass `checked` to an optional parameter.
    return button


def action_button(action: QAction, name: str) -> QToolButton:
    button = named(QToolButton(autoRaise=True), name)
    button.setDefaultAction(action)
    return button


def action_check_box(text: str, action: QAction) -> QCheckBox:
    """A check box that stands for a menu's action."""
    box = named(QCheckBox(text), action.text(), action.toolTip())
    box.setChecked(action.isChecked())
    box.setEnabled(action.isEnabled())
    box.clicked.connect(action.trigger)
    action.toggled.connect(box.setChecked)
    action.enabledChanged.connect(box.setEnabled)
    return box


def ok_and_cancel(dialog: QDialog) -> QDialogButtonBox:
    standard = QDialogButtonBox.StandardButton
    buttons = QDialogButtonBox(standard.Ok | standard.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    return buttons


def narrow(box: Box, letters: int) -> Box:
    """The list asks for room for this many letters, however long its entries are."""
    box.setMinimumContentsLength(letters)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return box


class DropDown(QComboBox):
    """Titles for values. `activated` fires only for the user's own choice."""

    def __init__(self, name: str, titles: Mapping[str, str]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        for value, title in titles.items():
            self.addItem(title, value)

    def show_value(self, value: str) -> None:
        self.setCurrentIndex(self.findData(value))
