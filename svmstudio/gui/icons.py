"""Icons by their qtawesome name, in the theme's colours."""

import qtawesome
from PySide6.QtGui import QColor, QIcon

# Every icon holds these very objects and reads them as it is painted, so that a change of theme
# reaches icons that were made before it.
_NORMAL, _DISABLED = QColor("black"), QColor("grey")


def icon(name: str) -> QIcon:
    found: QIcon = qtawesome.icon(name, color=_NORMAL, color_disabled=_DISABLED)
    return found


def colour_icons(normal: str, disabled: str) -> None:
    _NORMAL.setRgb(QColor(normal).rgb())
    _DISABLED.setRgb(QColor(disabled).rgb())
