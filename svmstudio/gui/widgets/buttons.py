"""Buttons and check boxes, each with its tooltip and accessible name."""

from collections.abc import Callable

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QPushButton, QToolButton

from svmstudio.gui.icons import icon


def icon_button(icon_name: str, name: str, tip: str) -> QToolButton:
    button = QToolButton(autoRaise=True)
    button.setIcon(icon(icon_name))
    button.setAccessibleName(name)
    button.setToolTip(tip)
    return button


def push_button(text: str, tip: str, slot: Callable[[], object] | None = None) -> QPushButton:
    button = QPushButton(text)
    button.setToolTip(tip)
    button.setAccessibleName(text)
    if slot is not None:
        button.clicked.connect(lambda: slot())  # Qt would pass `checked` to an optional parameter.
    return button


def action_check_box(text: str, action: QAction) -> QCheckBox:
    """A check box that stands for a menu's action."""
    box = QCheckBox(text)
    box.setChecked(action.isChecked())
    box.setEnabled(action.isEnabled())
    box.setToolTip(action.toolTip())
    box.setAccessibleName(action.text())
    box.clicked.connect(action.trigger)
    action.toggled.connect(box.setChecked)
    action.enabledChanged.connect(box.setEnabled)
    return box
