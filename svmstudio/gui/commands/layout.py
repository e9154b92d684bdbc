"""Brings the window back as it was left: its place, its size and its folded sections."""

from PySide6.QtCore import QByteArray, Qt

from svmstudio.gui.window import MainWindow

_FRAME_HEIGHT = 48  # a generous title bar and border


def install(window: MainWindow) -> None:
    settings, sections = window.settings, window.controls.sections
    geometry, splitter = settings.value("window/geometry"), settings.value("window/splitter")
    if isinstance(geometry, QByteArray):
        window.restoreGeometry(geometry)
        window.setWindowState(window.windowState() & ~Qt.WindowState.WindowFullScreen)
    elif window.screen().availableSize().height() < window.height() + _FRAME_HEIGHT:
        window.setWindowState(Qt.WindowState.WindowMaximized)
    if isinstance(splitter, QByteArray):
        window.splitter.restoreState(splitter)
    for name, section in sections.items():
        section.set_expanded(bool(settings.value(f"sections/{name}", section.expanded, bool)))

    def save() -> None:
        window.controls.show_only(None)  # A lesson's choice of sections is not the user's.
        settings.setValue("window/geometry", window.saveGeometry())
        settings.setValue("window/splitter", window.splitter.saveState())
        for name, section in sections.items():
            settings.setValue(f"sections/{name}", section.expanded)
        settings.sync()

    window.closing.connect(save)
