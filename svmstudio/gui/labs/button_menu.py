"""Gives a lesson's buttons their menu entries."""

from collections.abc import Iterable

from PySide6.QtWidgets import QAbstractButton, QMenu, QWidget


def mirror_buttons(menu: QMenu, holders: Iterable[QWidget | None]) -> None:
    """Refill `menu` with the buttons and check boxes that the holders now offer."""
    menu.clear()
    for holder in filter(None, holders):
        for button in holder.findChildren(QAbstractButton):
            # A dialog that the holder has opened is its child too.
            if button.window() is holder.window() and button.isVisibleTo(holder):
                action = menu.addAction(button.text())
                action.setToolTip(button.toolTip())
                action.setEnabled(button.isEnabled())
                action.setCheckable(button.isCheckable())
                action.setChecked(button.isChecked())
                action.triggered.connect(button.click)
    if menu.isEmpty():
        menu.addAction("This lesson has no buttons").setEnabled(False)
