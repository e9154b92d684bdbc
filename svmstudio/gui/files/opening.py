"""New, Open, recent and dropped files. A file is read whole before the open work is touched."""

from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtGui import QKeySequence

from svmstudio.data.tables import table_patterns
from svmstudio.gui.importing.importer import Importer
from svmstudio.gui.models.files import open_model
from svmstudio.gui.projects import Projects
from svmstudio.gui.widgets.basic import plain_caption, plain_tooltip
from svmstudio.gui.widgets.dialogs import MODEL_PATTERNS, ask_open_path, remember_folder
from svmstudio.gui.window import Extension, MainWindow
from svmstudio.svm.loading import is_model_file
from svmstudio.workspace.document import Document
from svmstudio.workspace.history import History
from svmstudio.workspace.project import PROJECT_SUFFIX, is_project_path

MOST_FILES = 10
_KEY = "files/recent"


class Opener(Extension):
    def __init__(self, window: MainWindow, projects: Projects) -> None:
        super().__init__(window)
        self._projects = projects
        add = partial(window.add_action, "File", group="open")
        add(
            "&New",
            lambda: projects.replace(History(Document.of_points())),
            tip="Start a project with no points",
            icon="mdi6.file-outline",
            shortcut=QKeySequence.StandardKey.New,
            toolbar=True,
        )
        add(
            "&Open…",
            self._choose,
            tip="Open a project, a table or a model",
            icon="mdi6.folder-open-outline",
            shortcut=QKeySequence.StandardKey.Open,
            toolbar=True,
        )
        self.recent = RecentFiles(window)
        projects.saved.connect(self.recent.add)
        window.drop_handlers.append(self._open)

    def _choose(self) -> None:
        kinds = {
            "Projects": f"*{PROJECT_SUFFIX}",
            "Tables": table_patterns(),
            "Models": MODEL_PATTERNS,
        }
        everything = {"Projects, tables and models": " ".join(kinds.values())}
        if path := ask_open_path(self._window, "Open", everything | kinds):
            self._window.open_path(path)

    def _open(self, path: Path) -> bool:
        """Whatever is neither a model nor a project is a table, whose reader says what is amiss."""
        path = path.absolute()
        remember_folder(path)
        is_model = is_model_file(path)
        if is_project_path(path) and not is_model:
            self._open_project(path)
            return True
        if not _is_absent(path):
            self.recent.add(path)
        if is_model:
            open_model(self._window, path)
        else:
            cast(Importer, self._window.extensions["importer"]).open(path)
        return True

    def _open_project(self, path: Path) -> None:
        if _is_absent(path):
            note = f"{path.name} does not exist yet. Saving will create it."
            history = History(Document.of_points(), path)
            self._projects.replace(history, partial(self._window.show_note, note))
            return

        def show(history: History) -> None:
            self._projects.replace(history, partial(self.recent.add, path))

        load = partial(History.read, path)
        self._window.run_task(f"Opening {path.name}", load, show, outlives_document=True)


class RecentFiles(Extension):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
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
        if _is_absent(path):
            self._store([other for other in self.paths if other != path])
            self._window.show_error(f"{path} has been moved or deleted. Look for it with Open.")
        else:
            self._window.open_path(path)


def _is_absent(path: Path) -> bool:
    """A file that is merely out of reach is not absent: reading it will say why."""
    try:
        path.stat()
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return False
