"""Brings the window back as it was left: its place, its size and its folded sections."""

from PySide6.QtCore import QByteArray, QSize, Qt

from svmstudio.gui.window import MainWindow

_FRAME_HEIGHT = 48  # a generous title bar and border
_SHARE_OF_SCREEN = 0.9
_ROOMY = QSize(1680, 940)  # enough for two panels


def install(window: MainWindow) -> None:
    settings, sections = window.settings, window.controls.sections
    geometry, width = settings.value("window/geometry"), str(settings.value("window/panel_width"))
    if isinstance(geometry, QByteArray):
        window.restoreGeometry(geometry)
        window.setWindowState(window.windowState() & ~Qt.WindowState.WindowFullScreen)
    elif (screen := window.screen().availableSize()).height() < window.height() + _FRAME_HEIGHT:
        window.setWindowState(Qt.WindowState.WindowMaximized)
    else:
        window.resize((screen * _SHARE_OF_SCREEN).boundedTo(_ROOMY).expandedTo(window.size()))
    if width.isdecimal():
        window.panels.chosen_width = min(int(width), window.width() // 2)
    for name, section in sections.items():
        section.set_expanded(bool(settings.value(f"sections/{name}", section.expanded, bool)))

    def save() -> None:
        window.controls.show_only(None)  # A lesson's choice of sections is not the user's.
        settings.setValue("window/geometry", window.saveGeometry())
        settings.setValue("window/panel_width", window.panels.chosen_width)
        for name, section in sections.items():
            settings.setValue(f"sections/{name}", section.expanded)
        settings.sync()

    window.closing.connect(save)
