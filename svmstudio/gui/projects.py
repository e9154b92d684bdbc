"""Saving work, and never leaving it unsaved without asking."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, cast

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence

from svmstudio.base.files import file_stamp
from svmstudio.base.monitor import Monitor
from svmstudio.gui.widgets.dialogs import Answer, Role, ask_save_path
from svmstudio.gui.window import Extension, MainWindow
from svmstudio.workspace.document import Document
from svmstudio.workspace.history import History
from svmstudio.workspace.work import Work

Step = Callable[[], object]


class Projects(Extension):
    saved = Signal(object)  # the path of a project

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._may_close = False
        self._saving = False
        self._after_save: deque[Step] = deque()
        window.close_guards.append(self._guard_close)
        self._workbench.work_changed.connect(self._show_title)
        self._show_title()

    def add_actions(self) -> None:
        """Both save what is on the canvas, which in a lesson is not the user's own project."""
        add = partial(self._window.add_action, "File", group="save")
        add(
            "&Save",
            lambda: self.save(self._workbench.history),
            tip="Save the points and the settings, or the work on a lesson, as a project",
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

    def save(self, work: Work[Any], then: Step | None = None) -> None:
        if self._saving:
            # One at a time, or an older save could finish after a newer one.
            self._after_save.append(partial(self.save, work, then))
        elif work.path is None:
            self.save_as(work, then)
        elif work.changed_on_disk:
            self._window.ask(
                f"{work.path.name} has changed since it was opened or saved here.\n\n"
                "Another window or program has written it. Replacing it loses those changes.",
                Answer("Save &As…", Role.AcceptRole, partial(self.save_as, work, then)),
                Answer(
                    "&Replace", Role.DestructiveRole, partial(self._write, work, work.path, then)
                ),
                Answer("Cancel", Role.RejectRole),
            )
        else:
            self._write(work, work.path, then)

    def save_as(self, work: Work[Any], then: Step | None = None) -> None:
        suggestion = work.path or work.name + work.suffix
        kinds = {work.suffix: f"SVM Studio {work.kind}"}
        if path := ask_save_path(self._window, f"Save the {work.kind}", suggestion, kinds):
            self._write(work, path.absolute(), then)

    def replace(self, history: History, then: Step | None = None) -> None:
        """Put another project on the canvas, once the user has agreed to leave this one."""
        if history.homework is not None and self._window.homework_opener is not None:
            self._window.homework_opener(history, then)  # A lesson only sets this one aside.
            return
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

        self._leave([own], go_on)

    def _leave(self, works: Sequence[Work[Any]], then: Step) -> None:
        """Ask about each of these that is unsaved. `then` follows unless the user cancels."""
        if not (unsaved := [work for work in works if work.unsaved]):
            then()
            return
        work, *others = unsaved
        # The question is asked again if the work was edited while it was being saved.
        save = partial(self.save, work, partial(self._leave, unsaved, then))
        discard_all = Answer(f"Discard &All {len(unsaved)}", Role.NoRole, then)
        self._window.ask(
            f"Save the {self._what_is_unsaved(work)}?\n\nOtherwise this work will be lost.",
            Answer("&Save", Role.AcceptRole, save),
            Answer("&Discard", Role.DestructiveRole, partial(self._leave, others, then)),
            *([discard_all] if others else []),
            Answer("Cancel", Role.RejectRole),
        )

    def _what_is_unsaved(self, work: Work[Any]) -> str:
        if not isinstance(work, History):
            return work.kind
        if work.homework is not None and work.path is None:
            return f"work on “{work.homework.title}”"
        is_set_aside = self._workbench.borrowed and work is self._workbench.own_history
        return f"changes to “{work.name}”{' from before the lesson' if is_set_aside else ''}"

    def _guard_close(self) -> bool:
        if self._may_close or not (self._saving or self._workbench.unsaved_work):
            return True
        if self._saving:
            self._after_save.append(self._window.close)
        else:
            self._leave(self._workbench.unsaved_work, self._close)
        return False

    def _close(self) -> None:
        self._may_close = True
        self._window.close()
        self._may_close = False

    def _write(self, work: Work[Any], path: Path, then: Step | None) -> None:
        if self._saving:
            self._after_save.append(partial(self._write, work, path, then))
            return
        state = work.state

        def write(monitor: Monitor) -> str:
            work.write(state, path, monitor)
            return file_stamp(path)

        def finish(stamp: str) -> None:
            work.path, work.stamp = path, stamp
            work.mark_saved(state)
            self._workbench.work_changed.emit()
            self._window.show_note(f"Saved {path}")
            if isinstance(work, History):
                self.saved.emit(path)
            if then is not None:
                then()

        self._saving = True
        task = self._window.run_task(f"Saving {path.name}", write, finish, outlives_document=True)
        task.job.busy_changed.connect(self._end_save)

    def _end_save(self) -> None:
        self._saving = False
        while self._after_save and not self._saving:
            self._after_save.popleft()()

    def _show_title(self) -> None:
        # Qt reads a doubled placeholder as the text itself.
        name = self._workbench.history.name.replace("[*]", "[*][*]")
        title = f"{name}[*] — SVM Studio"
        if title != self._window.windowTitle():
            self._window.setWindowTitle(title)
        if (modified := bool(self._workbench.unsaved_work)) != self._window.isWindowModified():
            self._window.setWindowModified(modified)


def open_document(
    window: MainWindow, document: Document, then: Callable[[], object] | None = None
) -> None:
    """Start an unsaved project from `document`, after asking about any unsaved work.

    `then` is called once it is on the canvas, and not at all if the user cancels.
    """
    cast(Projects, window.extensions["projects"]).replace(History(document), then)
