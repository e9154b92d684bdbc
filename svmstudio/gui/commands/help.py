"""The Help menu."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from svmstudio import __version__
from svmstudio.gui.window import MainWindow

_GESTURES = (
    ("Click, right-click", "Add a point of the current class, or of the next"),
    ("1 to 9", "Choose the current class"),
    ("Drag a point", "Move it, with the rest of the selection"),
    ("Drag empty space, wheel", "Pan, zoom"),
    ("Shift-drag, Shift-click", "Select points"),
    ("Delete, L", "Delete the selection, or give it the current class"),
    ("P, B, E, S", "Point tool, spray brush, eraser, box selection"),
    ("F", "Bring every point into view"),
    ("Arrow keys", "Move the selection or the crosshair; with Shift, finely"),
    ("Enter, Shift+Enter", "Add a point at the crosshair, or one of the next class"),
    ("Space", "Select the nearest point or handle, or let go of it"),
)


def install(window: MainWindow) -> None:
    rows = "".join(f"<tr><td><b>{keys}</b></td><td>{does}</td></tr>" for keys, does in _GESTURES)
    window.add_action(
        "Help",
        "&Mouse and Keys",
        lambda: _tell(window, "Mouse and Keys", f"<table cellpadding=4>{rows}</table>"),
        tip="List the canvas's gestures",
        icon="mdi6.help-circle-outline",
        shortcut="F1",
    )
    about = (
        f"<h3>SVM Studio {__version__}</h3>"
        "<p>A live workbench for support vector machines, with an exact and fast solver.</p>"
        "<p>Free software under the MIT licence.</p>"
    )
    window.add_action(
        "Help", "&About", lambda: _tell(window, "About", about), tip="The version and the licence"
    )


def _tell(window: MainWindow, title: str, markup: str) -> None:
    box = QMessageBox(QMessageBox.Icon.NoIcon, title, markup, parent=window)
    box.setTextFormat(Qt.TextFormat.RichText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
