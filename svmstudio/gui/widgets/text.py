"""Shows users' text as it is. Qt would read `a<b` as markup and `R&D` as a mnemonic."""

import html
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QLabel, QWidget

Widget = TypeVar("Widget", bound=QWidget)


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
