"""The menu of recently used files, which all windows share through the settings."""

from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import QObject

from svmstudio.gui.widgets import plain_caption, plain_tooltip
from svmstudio.gui.window import MainWindow

MOST_FILES = 10
_KEY = "files/recent"


class RecentFiles(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window
        self.menu = window.add_submenu("File", "Open &Recent", group="open")
        self.menu.menuAction().setToolTip("Open a file that was used lately")
        self.menu.aboutToShow.connect(self._fill)

    @property
    def paths(self) -> list[Path]:
        self._window.settings.sync()
        names = self._window.settings.value(_KEY, [], type=list)
        return [
            Path(name) for name in cast("list[object]", names) if isinstance(name, str) and name
        ]

    def add(self, path: Path) -> None:
        self._store([path, *(other for other in self.paths if other != path)])

    def _store(self, paths: list[Path]) -> None:
        self._window.settings.setValue(_KEY, [str(path) for path in paths[:MOST_FILES]])
        self._window.settings.sync()

    def _fill(self) -> None:
        self.menu.clear()
        paths = self.paths
        for path in paths:
            is_unique = sum(other.name == path.name for other in paths) == 1
            action = self.menu.addAction(plain_caption(path.name if is_unique else str(path)))
            action.setToolTip(plain_tooltip(str(path)))
            action.triggered.connect(partial(self._open, path))
        self.menu.addSeparator()
        clear = self.menu.addAction("Clear the List" if paths else "No Recent Files")
        clear.setToolTip("Forget the recent files; the files themselves stay")
        clear.setEnabled(bool(paths))
        clear.triggered.connect(lambda: self._store([]))

    def _open(self, path: Path, _checked: bool = False) -> None:
        if is_absent(path):
            self._store([other for other in self.paths if other != path])
            self._window.show_error(f"{path} has been moved or deleted. Look for it with Open.")
        else:
            self._window.open_path(path)


def is_absent(path: Path) -> bool:
    """A file that is merely out of reach is not absent: reading it will say why."""
    try:
        path.stat()
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return False
