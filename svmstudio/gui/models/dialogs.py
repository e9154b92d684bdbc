"""How the model actions report their outcome."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from svmstudio.gui.widgets.messages import message_box
from svmstudio.gui.window import MainWindow


def show_notes(window: MainWindow, outcome: str, notes: Sequence[str]) -> None:
    """An outcome alone goes to the status bar. Notes must be read, so they get a box."""
    if not notes:
        window.show_note(outcome)
        return
    box = message_box(window, QMessageBox.Icon.Information, "\n\n".join([outcome, *notes]))
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.open()
