"""Labels, icons, buttons and drop-down lists, each with its accessible name and tooltip.

Users' text is shown as it is. Qt would read `a<b` as markup and `R&D` as a mnemonic.
"""

import html
from collections.abc import Callable, Mapping
from typing import TypeVar

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QColor, QIcon, QPalette
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QToolButton,
    QWidget,
)

TextField = QLineEdit | QAbstractSpinBox | QPlainTextEdit
Widget = TypeVar("Widget", bound=QWidget)
Box = TypeVar("Box", bound=QComboBox)

# Every icon holds these very objects and reads them as it is painted, so that a change of theme
# reaches icons that were made before it.
_NORMAL, _DISABLED = QColor("black"), QColor("grey")


def named(widget: Widget, name: str, tip: str = "") -> Widget:
    """Gives the widget its name for screen readers, and its tooltip."""
    widget.setAccessibleName(name)
    widget.setToolTip(tip)
    return widget


class PlainLabel(QLabel):
    def __init__(self, text: str = "", *, wrap: bool = False, muted: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(wrap)
        self.setText(text)
        if muted:
            self.setForegroundRole(QPalette.ColorRole.PlaceholderText)


class Note(PlainLabel):
    """A wrapped line that takes no room while it is empty."""

    def __init__(self, *, muted: bool = True) -> None:
        super().__init__(wrap=True, muted=muted)
        self.hide()

    def say(self, *sentences: str) -> None:
        self.setText(" ".join(filter(None, sentences)))
        self.setVisible(bool(self.text()))


def plain_tooltip(text: str) -> str:
    return f"<qt>{html.escape(text)}</qt>".replace("\n", "<br>")


def plain_caption(text: str) -> str:
    """For a button, a check box, a tab or a menu entry."""
    return text.replace("&", "&&")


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


def commit_typing(window: QWidget) -> None:
    """Every kind of field takes its text on losing the focus, which a shortcut does not move."""
    field = window.focusWidget()
    if isinstance(field, TextField) and field.hasFocus():
        field.clearFocus()
        if field.isVisible():  # A table's editor closes.
            field.setFocus()
