"""Tables in the window: the import and its preview, and the choice of what the canvas shows."""

from pathlib import Path

from svmstudio.gui.importing.importer import Importer
from svmstudio.gui.importing.slice_bar import SliceBar
from svmstudio.gui.window import MainWindow


def install(window: MainWindow) -> None:
    window.extensions["importer"] = Importer(window)
    window.extensions["slice bar"] = SliceBar(window)


def open_table(window: MainWindow, path: Path) -> None:
    """Start a project from it, with a preview unless there is nothing to choose."""
    importer = window.extensions["importer"]
    assert isinstance(importer, Importer)
    importer.open(path)
