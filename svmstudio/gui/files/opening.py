"""New, Open and dropped files. A file is read whole before the open work is touched."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QKeySequence

from svmstudio.data.tables import table_patterns
from svmstudio.gui.file_dialogs import MODEL_PATTERNS, ask_open_path, remember_folder
from svmstudio.gui.files.projects import Projects
from svmstudio.gui.files.recent import RecentFiles, is_absent
from svmstudio.gui.window import MainWindow
from svmstudio.svm.loading import is_model_file
from svmstudio.workspace.document import Document
from svmstudio.workspace.history import History
from svmstudio.workspace.project import PROJECT_SUFFIX, is_project_path, load_project


class Opener(QObject):
    def __init__(self, window: MainWindow, projects: Projects) -> None:
        super().__init__(window)
        self._window = window
        self._projects = projects
        window.add_action(
            "File",
            "&New",
            lambda: projects.replace(History(Document.of_points())),
            tip="Start a project with no points",
            icon="mdi6.file-outline",
            shortcut=QKeySequence.StandardKey.New,
            group="open",
            toolbar=True,
        )
        window.add_action(
            "File",
            "&Open…",
            self._choose,
            tip="Open a project, a table or a model",
            icon="mdi6.folder-open-outline",
            shortcut=QKeySequence.StandardKey.Open,
            group="open",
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
        if not is_absent(path):
            self.recent.add(path)
        # Imported here because they in turn open their documents through this package.
        from svmstudio.gui import importing, models

        (models.open_model if is_model else importing.open_table)(self._window, path)
        return True

    def _open_project(self, path: Path) -> None:
        if is_absent(path):
            note = f"{path.name} does not exist yet. Saving will create it."
            history = History(Document.of_points(), path)
            self._projects.replace(history, partial(self._window.show_note, note))
            return

        def show(document: Document) -> None:
            self._projects.replace(History(document, path), partial(self.recent.add, path))

        self._window.run_task(f"Opening {path.name}", partial(load_project, path), show)
