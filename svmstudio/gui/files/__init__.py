"""Opening, saving and exporting."""

from svmstudio.gui.window import MainWindow


def install(window: MainWindow) -> None:
    pass
