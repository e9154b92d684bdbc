"""Message boxes that show users' text as it is."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget


def message_box(parent: QWidget, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    """Not yet shown. It deletes itself once it is closed."""
    box = QMessageBox(icon, "SVM Studio", "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box
