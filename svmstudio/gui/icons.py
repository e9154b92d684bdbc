"""Icons by their qtawesome name. They take the theme's colours each time they are painted."""

import qtawesome
from PySide6.QtGui import QIcon


def icon(name: str) -> QIcon:
    found: QIcon = qtawesome.icon(name)
    return found
