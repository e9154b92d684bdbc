"""Lesson files in the window: starting one, opening one, and reading it again when it is saved."""

from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QUrl
from PySide6.QtGui import QDesktopServices

from svmstudio.base.files import file_stamp
from svmstudio.gui.jobs import LatestJob, delay_timer
from svmstudio.gui.lessons.controller import LessonController
from svmstudio.gui.shell.hint_line import MISTAKE
from svmstudio.gui.widgets.dialogs import ask_open_path, ask_save_path
from svmstudio.gui.window import Extension, MainWindow
from svmstudio.lessons.authoring import start_lesson
from svmstudio.lessons.courses import COURSE_SUFFIX, LESSON_SUFFIX, find_lesson
from svmstudio.lessons.lesson import Lesson
from svmstudio.lessons.reading import read_lesson

_WRITING_MS = 150  # An editor may save in several moves.


def install(window: MainWindow) -> None:
    controller = window.extensions["lessons"] = LessonController(window)
    window.lesson_opener = Authoring(window, controller).open
    window.homework_opener = controller.resume


class Authoring(Extension):
    def __init__(self, window: MainWindow, controller: LessonController) -> None:
        super().__init__(window)
        self._controller = controller
        self._watched: list[Path] = []  # the lesson's file, then its projects
        self._stamps: list[str] = []
        self._watcher = QFileSystemWatcher(self)
        self._pause = delay_timer(self, _WRITING_MS, self._read_again)
        self._job = LatestJob(self, outlives_document=True)
        self._job.result.connect(self._take)
        self._job.failed.connect(self._show_mistake)
        for signal in (self._watcher.fileChanged, self._watcher.directoryChanged):
            signal.connect(lambda _: self._pause.start())
        controller.file_changed.connect(self._watch)
        window.drop_handlers.insert(0, self._open)
        tip = "Write a lesson file on these points, to edit as you watch"
        window.add_action("File", "New &Lesson…", self._start, tip=tip, group="open")
        tip = "Open a lesson or a course that is not built in"
        window.add_action("Lessons", "Open Lesson &File…", self._choose, tip=tip, group="open")
        tip = "Open this lesson's file in your editor. The window follows when you save it"
        self._edit = window.add_action(
            "Lessons", "E&dit Lesson File", self._open_editor, tip=tip, group="open"
        )
        self._edit.setEnabled(False)

    def open(self, name: str) -> None:
        """A file that has a mistake is watched all the same, and opens once it is mended."""
        path = Path(name)
        if self._controller.active is None and path.suffix.lower() == LESSON_SUFFIX:
            self._watch(path.absolute() if path.is_file() else None)
        self._controller.open(name)

    def _start(self) -> None:
        window, document = self._window, self._workbench.document

        def show(path: Path) -> None:
            self._controller.open(str(path))

        if path := ask_save_path(window, "New Lesson", "lesson.md", {LESSON_SUFFIX: "Lesson"}):
            window.run_task(f"Writing {path.name}", lambda _: start_lesson(path, document), show)

    def _open_editor(self) -> None:
        path = self._watched[0]
        self._window.show_note(f"Opening {path} in your editor…")
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
            self._window.show_error(f"No program opens this file. Open {path} in a text editor.")

    def _choose(self) -> None:
        kinds = {"Lessons and courses": f"*{LESSON_SUFFIX} *{COURSE_SUFFIX}"}
        if path := ask_open_path(self._window, "Open Lesson File", kinds):
            self._window.open_path(path)

    def _open(self, path: Path) -> bool:
        if is_ours := path.suffix.lower() in (LESSON_SUFFIX, COURSE_SUFFIX):
            self.open(str(path))
        return is_ours

    def _watch(self, path: Path | None) -> None:
        active = self._controller.active
        projects = active.sitting.lesson.projects if active else ()
        files = [path, *(path.parent / name for name in projects)] if path else []
        if files == self._watched:
            return
        self._watched = files
        self._edit.setEnabled(bool(files))
        self._job.cancel()
        self._window.set_hint("", source=MISTAKE)
        if watched := self._watcher.files() + self._watcher.directories():
            self._watcher.removePaths(watched)
        if path is not None:
            self._stamps = [*map(file_stamp, files)]
            self._watcher.addPaths([str(path.parent), *map(str, files)])

    def _read_again(self) -> None:
        if not self._watched or not (path := self._watched[0]).exists():
            return
        # A file that was replaced, as most editors do it, is no longer watched.
        self._watcher.addPath(str(path))
        before, self._stamps = self._stamps, [*map(file_stamp, self._watched)]
        if self._stamps != before:
            self._job.submit(lambda _: read_lesson(find_lesson(str(path)), check_formulas=True))

    def _show_mistake(self, message: str) -> None:
        self._window.set_hint(f"Not reloaded. {message}", source=MISTAKE)

    def _take(self, lesson: Lesson) -> None:
        self._window.set_hint("", source=MISTAKE)
        if self._controller.active is None:
            self._controller.open(str(self._watched[0]))
            return
        self._controller.reload(lesson)
        self._window.show_note(f"Read {lesson.name} again.")
