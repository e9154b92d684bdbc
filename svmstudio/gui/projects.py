"""Saving the project, and never leaving it unsaved without asking."""

from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence

from svmstudio.gui.widgets.dialogs import Answer, Role, ask_save_path
from svmstudio.gui.window import Extension, MainWindow
from svmstudio.workspace.document import Document
from svmstudio.workspace.history import History
from svmstudio.workspace.project import PROJECT_SUFFIX, save_project

Step = Callable[[], object]


class Projects(Extension):
    saved = Signal(object)  # the path

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._may_close = False
        self._saving = False
        self._after_save: deque[Step] = deque()
        window.close_guards.append(self._guard_close)
        self._workbench.document_changed.connect(self._show_title)
        self._show_title()

    def add_actions(self) -> None:
        """Both save what is on the canvas, which in a lesson is not the user's own project."""
        add = partial(self._window.add_action, "File", group="save")
        add(
            "&Save",
            lambda: self.save(self._workbench.history),
            tip="Save the points and the settings as a project",
            icon="mdi6.content-save-outline",
            shortcut=QKeySequence.StandardKey.Save,
            toolbar=True,
        )
        add(
            "Save &As…",
            lambda: self.save_as(self._workbench.history),
            tip="Save the project under another name",
            shortcut="Ctrl+Shift+S",
        )

    def save(self, history: History, then: Step | None = None) -> None:
        if history.path is None:
            self.save_as(history, then)
        else:
            self._write(history, history.path, then)

    def save_as(self, history: History, then: Step | None = None) -> None:
        suggestion = history.path or history.name + PROJECT_SUFFIX
        kinds = {PROJECT_SUFFIX: "SVM Studio project"}
        if path := ask_save_path(self._window, "Save the project", suggestion, kinds):
            self._write(history, path.absolute(), then)

    def replace(self, history: History, then: Step | None = None) -> None:
        """Put another project on the canvas, once the user has agreed to leave this one."""
        own = self._workbench.own_history
        was_modified = own.modified

        def go_on() -> None:
            # Reopening the very file that has just been saved must not bring back its past.
            just_saved = was_modified and not own.modified and own.path == history.path
            self._workbench.give_back()
            if history.modified or not just_saved:
                self._workbench.replace_history(history)
            if then is not None:
                then()

        self._leave(go_on)

    def _leave(self, then: Step) -> None:
        history = self._workbench.own_history
        if not history.modified:
            then()
            return
        where = " from before the lesson" if self._workbench.borrowed else ""
        # The question is asked again if the points were edited while they were being saved.
        save = partial(self.save, history, partial(self._leave, then))
        self._window.ask(
            f"Save the changes to “{history.name}”{where}?\n\nOtherwise they will be lost.",
            Answer("&Save", Role.AcceptRole, save),
            Answer("&Discard", Role.DestructiveRole, then),
            Answer("Cancel", Role.RejectRole),
        )

    def _guard_close(self) -> bool:
        if self._may_close or not self._workbench.own_history.modified:
            return True
        if self._saving:
            self._after_save.append(self._window.close)
        else:
            self._leave(self._close)
        return False

    def _close(self) -> None:
        self._may_close = True
        self._window.close()
        self._may_close = False

    def _write(self, history: History, path: Path, then: Step | None) -> None:
        if self._saving:
            # One at a time, or an older save could finish after a newer one.
            self._after_save.append(partial(self._write, history, path, then))
            return
        document = history.document

        def finish(_: None) -> None:
            history.path = path
            history.mark_saved(document)
            self._show_title()
            self._window.show_note(f"Saved {path}")
            self.saved.emit(path)
            if then is not None:
                then()

        self._saving = True
        task = self._window.run_task(
            f"Saving {path.name}", partial(save_project, document, path), finish
        )
        task.job.busy_changed.connect(self._end_save)

    def _end_save(self) -> None:
        self._saving = False
        while self._after_save and not self._saving:
            self._after_save.popleft()()

    def _show_title(self) -> None:
        history = self._workbench.history
        is_lesson = self._workbench.borrowed and history.path is None
        # Qt reads a doubled placeholder as the text itself.
        name = "Lesson" if is_lesson else history.name.replace("[*]", "[*][*]")
        title = f"{name}[*] — SVM Studio"
        if title != self._window.windowTitle():
            self._window.setWindowTitle(title)
        if (modified := history.modified and not is_lesson) != self._window.isWindowModified():
            self._window.setWindowModified(modified)


def open_document(
    window: MainWindow, document: Document, then: Callable[[], object] | None = None
) -> None:
    """Start an unsaved project from `document`, after asking about any unsaved work.

    `then` is called once it is on the canvas, and not at all if the user cancels.
    """
    cast(Projects, window.extensions["projects"]).replace(History(document), then)
