"""Keeps a copy of unsaved work, and offers it again after a crash.

Each window has a folder, which it locks for as long as it lives. A folder whose lock can be
taken was left behind by a crash.
"""

import os
import secrets
import shutil
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path

import platformdirs
from PySide6.QtCore import QLockFile, QTimer

from svmstudio.base.errors import InputError
from svmstudio.base.files import read_bytes, write_bytes
from svmstudio.base.monitor import Monitor
from svmstudio.gui.jobs import LatestJob
from svmstudio.gui.projects import Projects
from svmstudio.gui.widgets.dialogs import Answer, Role
from svmstudio.gui.window import Extension, MainWindow
from svmstudio.workspace.document import Document
from svmstudio.workspace.history import History
from svmstudio.workspace.project import PROJECT_SUFFIX, load_project, save_project

DELAY_MS = 2_000
# Large projects are written less often, so that writing stays a small part of the time.
_VALUES_PER_EXTRA_MS = 100


def autosave_root() -> Path:
    return platformdirs.user_state_path("svmstudio", appauthor=False) / "autosave"


class Autosave:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._work = folder / f"work{PROJECT_SUFFIX}"
        self._origin = folder / "origin"
        self._lock = QLockFile(str(folder.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)  # Age alone proves nothing: a window may be open for days.

    @classmethod
    def create(cls) -> "Autosave":
        root = autosave_root()
        autosave = cls(root / secrets.token_hex(8))
        with suppress(OSError):
            root.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Locked before it exists, so that no other window can take it for abandoned.
            if autosave.claim():
                autosave._folder.mkdir()
                return autosave
        autosave.release()
        raise InputError(f"Cannot write to {root}. Check its permissions, or make room.")

    @classmethod
    def claim_abandoned(cls) -> "Autosave | None":
        """The newest work that no living window holds."""
        found = []
        with suppress(OSError):
            found = [cls(path) for path in autosave_root().iterdir() if path.is_dir()]
        for autosave in sorted(found, key=lambda each: each.time or datetime.min, reverse=True):
            if autosave.claim():
                if autosave.time is not None:
                    return autosave
                autosave.discard()
        return None

    @property
    def time(self) -> datetime | None:
        """When the work was written, or None if it never was."""
        try:
            return datetime.fromtimestamp(self._work.stat().st_mtime)
        except OSError:
            return None

    @property
    def origin(self) -> Path | None:
        """The project file that the work belongs to."""
        with suppress(InputError):
            if name := read_bytes(self._origin):
                return Path(os.fsdecode(name))
        return None

    def write(self, document: Document, origin: Path | None, monitor: Monitor) -> None:
        write_bytes(self._origin, os.fsencode(origin or ""))
        save_project(document, self._work, monitor)

    def read(self, monitor: Monitor) -> History:
        history = History(load_project(self._work, monitor), self.origin)
        history.mark_saved(None)
        return history

    def claim(self) -> bool:
        return self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def discard(self) -> None:
        """A write that is still under way fails for want of the folder, and so leaves nothing."""
        shutil.rmtree(self._folder, ignore_errors=True)
        self.release()


class Recovery(Extension):
    def __init__(self, window: MainWindow, projects: Projects) -> None:
        super().__init__(window)
        self._projects = projects
        # This window's copy, and the history that it is a copy of.
        self._autosave: Autosave | None = None
        self._kept: History | None = None
        self._offered: Autosave | None = None
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._write)
        self._job = LatestJob(self)
        self._job.failed.connect(self._warn)
        self._job.result.connect(self._withdraw_warning)
        window.add_action(
            "File",
            "Recover Unsaved &Work…",
            self._offer_on_request,
            tip="Look for work that a crash left unsaved",
            group="open",
        )
        window.started.connect(self._start)

    def _start(self) -> None:
        self._workbench.document_changed.connect(self._follow)
        self._projects.saved.connect(self._follow)
        self._window.closing.connect(self._stop)
        self._follow()
        self._offer()

    def _stop(self) -> None:
        """The user has saved the work or given it up."""
        self._workbench.document_changed.disconnect(self._follow)
        self._projects.saved.disconnect(self._follow)
        self._window.closing.disconnect(self._stop)
        self._discard()
        self._release_offered()

    def _follow(self) -> None:
        history = self._workbench.own_history
        if history is not self._kept or not history.modified:
            self._discard()
            self._kept = history
        # Not restarted by each edit, or someone who never pauses would have no copy.
        if history.modified and not self._timer.isActive():
            self._timer.start(DELAY_MS + history.document.data.X.size // _VALUES_PER_EXTRA_MS)

    def _write(self) -> None:
        if self._job.busy:
            self._timer.start()
            return
        history = self._workbench.own_history
        try:
            self._autosave = self._autosave or Autosave.create()
        except InputError as error:
            self._warn(str(error))
            return
        self._job.submit(partial(self._autosave.write, history.document, history.path))

    def _discard(self) -> None:
        self._timer.stop()
        self._job.cancel()
        self._withdraw_warning()
        if self._autosave is not None:
            self._autosave.discard()
            self._autosave = None

    def _warn(self, cause: str) -> None:
        save = partial(self._projects.save, self._workbench.own_history)
        self._window.set_hint(f"Autosave has failed. {cause}", "Save now", save, source="autosave")

    def _withdraw_warning(self) -> None:
        self._window.set_hint("", source="autosave")

    def _offer_on_request(self) -> None:
        if not self._offer():
            self._window.show_note("There is no unsaved work to recover.")

    def _offer(self) -> bool:
        self._release_offered()
        found = self._offered = Autosave.claim_abandoned()
        if found is None:
            return False
        work = "work" if found.origin is None else f"changes to {found.origin.name}"
        self._window.ask(
            f"Recover the unsaved {work} from {found.time:%d %B at %H:%M}?\n\n"
            "SVM Studio did not close properly.",
            Answer("&Recover", Role.AcceptRole, partial(self._recover, found)),
            Answer("&Discard", Role.DestructiveRole, partial(self._give_up, found)),
            Answer("Not now", Role.RejectRole, self._release_offered),
        )
        return True

    def _release_offered(self) -> None:
        if self._offered is not None:
            self._offered.release()
            self._offered = None

    def _give_up(self, found: Autosave) -> None:
        found.discard()
        self._offer()

    def _recover(self, found: Autosave) -> None:
        def adopt(history: History) -> None:
            # The old copy becomes this window's, so that a second crash loses nothing either.
            self._autosave, self._kept, self._offered = found, history, None
            if (other := Autosave.claim_abandoned()) is not None:
                other.release()
                self._window.show_note("There is more under File ▸ Recover Unsaved Work.")

        def show(history: History) -> None:
            self._projects.replace(history, partial(adopt, history))

        self._window.run_task("Recovering unsaved work", found.read, show)
