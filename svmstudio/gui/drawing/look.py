"""The theme and the presentation scale, which the widgets and every picture follow."""

from dataclasses import dataclass, replace
from functools import cache
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from svmstudio.base.files import resource_path
from svmstudio.gui.widgets.basic import colour_icons
from svmstudio.plot.marks import Ink
from svmstudio.plot.palette import DARK, LIGHT, Palette

_TEXT_PIXELS = 12
_LARGEST_COMPACT_SCALE = 1.25

THEMES = {"system": "As the &System", "light": "&Light", "dark": "&Dark"}

_PRESENTATION_PICTURES = 1.45
_PRESENTATION_TEXT = 1.15

_COLOURS = {  # light, then dark
    "window": ("#f5f6f8", "#22262e"),
    "button": ("#ffffff", "#292e37"),
    "stripe": ("#f7f8fa", "#1c2027"),
    "rule": ("#d8dce3", "#3d4450"),
    "hover": ("#e7eaef", "#333945"),
    "chosen": ("#e4dcf8", "#43396b"),
    "highlight": ("#6a43c9", "#8262dd"),
    "faint": ("#a3aab5", "#737c8a"),
    "icon": ("#3b4350", "#d2d7df"),
    "warning": ("#fff3cf", "#463a17"),
}
_Role = QPalette.ColorRole
_ROLES = {
    "window": (_Role.Window,),
    "text": (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText),
    "paper": (_Role.Base, _Role.ToolTipBase),
    "stripe": (_Role.AlternateBase,),
    "button": (_Role.Button,),
    "muted": (_Role.PlaceholderText,),
    "highlight": (_Role.Highlight, _Role.Accent),
    "accent": (_Role.Link, _Role.LinkVisited),
    "rule": (_Role.Mid,),
}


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


def apply_theme(theme: str, *, presenting: bool = False) -> None:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    dark = system_is_dark if theme == "system" else theme == "dark"
    look = Look(DARK if dark else LIGHT, _PRESENTATION_PICTURES if presenting else 1.0)
    font = QFont(_plain_font())
    if application.styleSheet() and look == appearance().look:
        return
    if not application.styleSheet():
        application.setStyle("Fusion")  # The one style that obeys a palette on every platform.
    colours = {**look.palette.roles, **{name: pair[dark] for name, pair in _COLOURS.items()}}
    font.setPointSizeF(font.pointSizeF() * (_PRESENTATION_TEXT if presenting else 1.0))
    colour_icons(colours["icon"], colours["faint"])
    application.setFont(font)
    application.setPalette(_widget_palette(colours))
    # Last, because setting a sheet is what makes styled widgets take up the font and palette.
    sheet = Template(resource_path("window.qss").read_text(encoding="utf-8"))
    points, tick = f"{font.pointSizeF():.1f}pt", resource_path("tick.svg").as_posix()
    application.setStyleSheet(sheet.substitute(colours, points=points, tick=tick))
    appearance().set_look(look)


@cache
def _plain_font() -> QFont:
    return QApplication.font()


def _widget_palette(colours: dict[str, str]) -> QPalette:
    palette = QPalette(QColor(colours["button"]), QColor(colours["window"]))
    for name, roles in _ROLES.items():
        for role in roles:
            palette.setColor(role, QColor(colours[name]))
    palette.setColor(_Role.HighlightedText, Qt.GlobalColor.white)
    for role in _ROLES["text"]:
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(colours["faint"]))
    return palette
