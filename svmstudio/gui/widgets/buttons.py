"""Small flat buttons."""

from PySide6.QtWidgets import QToolButton

from svmstudio.gui.icons import icon


def icon_button(icon_name: str, name: str, tip: str) -> QToolButton:
    button = QToolButton(autoRaise=True)
    button.setIcon(icon(icon_name))
    button.setAccessibleName(name)
    button.setToolTip(tip)
    return button
