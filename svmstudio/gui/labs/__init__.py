"""Lessons in the window."""

from svmstudio.gui.window import MainWindow


def install(window: MainWindow) -> None:
    pass
