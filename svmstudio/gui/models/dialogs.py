"""The questions and the messages that the model actions share."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from svmstudio.formats.tables import table_patterns
from svmstudio.gui.file_dialogs import ask_open_path
from svmstudio.gui.window import MainWindow


def choose_table(window: MainWindow, title: str) -> Path | None:
    return ask_open_path(window, title, {"Tables": table_patterns()})


def show_notes(window: MainWindow, outcome: str, notes: Sequence[str]) -> None:
    """An outcome alone goes to the status bar. Notes must be read, so they get a box."""
    if not notes:
        window.show_note(outcome)
        return
    box = QMessageBox(QMessageBox.Icon.Information, "SVM Studio", "", parent=window)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setText("\n\n".join([outcome, *notes]))
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
