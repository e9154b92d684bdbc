"""The palette and the presentation scale that every picture on screen follows."""

from dataclasses import dataclass, replace
from functools import cache

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QColor, QFont, QGuiApplication

from svmstudio.plot.marks import Ink
from svmstudio.plot.palette import LIGHT, Palette

_TEXT_PIXELS = 12
_LARGEST_COMPACT_SCALE = 1.25


@dataclass(frozen=True)
class Look:
    palette: Palette = LIGHT
    scale: float = 1.0  # of marks and text; above 1 for a projector

    def compact(self) -> "Look":
        """For legends and side plots, which a projector's scale would crowd out of their space."""
        return replace(self, scale=min(self.scale, _LARGEST_COMPACT_SCALE))

    def colour(self, ink: Ink, opacity: float = 1.0) -> QColor:
        return QColor(*self.palette.rgb(ink), round(255 * min(max(opacity, 0.0), 1.0)))

    def font(self, size: float = 1.0, bold: bool = False) -> QFont:
        font = QGuiApplication.font()
        font.setPixelSize(max(1, round(_TEXT_PIXELS * self.scale * size)))
        font.setBold(bold)
        return font


class Appearance(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.look = Look()

    def set_look(self, look: Look) -> None:
        if look != self.look:
            self.look = look
            self.changed.emit()


@cache
def appearance() -> Appearance:
    """The one appearance of the whole application."""
    return Appearance()
