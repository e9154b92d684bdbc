"""Keeps a copy of unsaved work, and offers it again after a crash.

Each unsaved piece of work has a folder, which its window keeps locked. A folder whose lock can
be taken was left behind by a crash.
"""

import os
import secrets
import shutil
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import platformdirs
from PySide6.QtCore import QLockFile, QTimer

from svmstudio.base.errors import InputError
from svmstudio.base.files import read_bytes, write_bytes
from svmstudio.base.monitor import Monitor
from svmstudio.gui.jobs import LatestJob
from svmstudio.gui.projects import Projects
from svmstudio.gui.widgets.dialogs import Answer, Role, ask_save_path
from svmstudio.gui.window import Extension, MainWindow
from svmstudio.workspace.history import History
from svmstudio.workspace.project import PROJECT_SUFFIX
from svmstudio.workspace.work import Work

DELAY_MS = 2_000
# Large projects are written less often, so that writing stays a small part of the time.
_VALUES_PER_EXTRA_MS = 100


def autosave_root() -> Path:
    return platformdirs.user_state_path("svmstudio", appauthor=False) / "autosave"


class Autosave:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._origin, self._stamp = folder / "origin", folder / "stamp"
        self._name = folder / "name"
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
    def file(self) -> Path:
        """A project is `work`, and anything else is named after its kind."""
        with suppress(OSError):
            for path in self._folder.glob("[!.]*.*"):
                return path
        return self._folder / f"work{PROJECT_SUFFIX}"

    @property
    def time(self) -> datetime | None:
        """When the work was written, or None if it never was."""
        try:
            return datetime.fromtimestamp(self.file.stat().st_mtime)
        except OSError:
            return None

    @property
    def origin(self) -> Path | None:
        """The file that the work belongs to."""
        with suppress(InputError):
            if name := read_bytes(self._origin):
                return Path(os.fsdecode(name))
        return None

    @property
    def description(self) -> str:
        """Enough to tell whether it is worth keeping."""
        if self.origin is not None:
            return f"changes to {self.origin.name}"
        with suppress(InputError):
            if name := os.fsdecode(read_bytes(self._name)):
                return f"{self.file.stem} “{name}”"
        return self.file.stem

    def writer(self, work: Work[Any]) -> Callable[[Monitor], None]:
        """Writes the work as it is now, from any thread."""
        state, origin, stamp, name = work.state, work.path, work.stamp, work.name
        stem = "work" if isinstance(work, History) else work.kind

        def write(monitor: Monitor) -> None:
            write_bytes(self._origin, os.fsencode(origin or ""))
            write_bytes(self._name, os.fsencode(name if stem == "work" else ""))
            write_bytes(self._stamp, stamp.encode())
            work.write(state, self._folder / (stem + work.suffix), monitor)

        return write

    def read(self, monitor: Monitor) -> History:
        history = History.read(self.file, monitor)
        history.path, history.stamp = self.origin, ""
        with suppress(InputError):
            history.stamp = read_bytes(self._stamp).decode(errors="replace")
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


class _Keeper(Extension):
    """Keeps the copy of one piece of work up to date."""

    def __init__(self, window: MainWindow, projects: Projects, work: Work[Any]) -> None:
        super().__init__(window)
        self.autosave: Autosave | None = None
        self._projects, self._work = projects, work
        self._copied: tuple[object, str] | None = None  # the state, and its file's stamp
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._write)
        self._job = LatestJob(self, outlives_document=True)
        self._job.failed.connect(self._warn)
        self._job.result.connect(self._withdraw_warning)

    def follow(self) -> None:
        work, copied = self._work, self._copied
        is_current = copied is not None and copied[0] is work.state and copied[1] == work.stamp
        # Not restarted by each edit, or someone who never pauses would have no copy.
        if not is_current and not self._timer.isActive():
            self._timer.start(DELAY_MS + work.size // _VALUES_PER_EXTRA_MS)

    def discard(self) -> None:
        self._timer.stop()
        self._job.cancel()
        self._withdraw_warning()
        if self.autosave is not None:
            self.autosave.discard()
        self.deleteLater()

    def _write(self) -> None:
        if self._job.busy:
            self._timer.start()
            return
        try:
            self.autosave = self.autosave or Autosave.create()
        except InputError as error:
            self._warn(str(error))
            return
        self._copied = self._work.state, self._work.stamp
        self._job.submit(self.autosave.writer(self._work))

    def _warn(self, cause: str) -> None:
        self._copied, save = None, partial(self._projects.save, self._work)
        self._window.set_hint(f"Autosave has failed. {cause}", "Save now", save, source="autosave")

    def _withdraw_warning(self) -> None:
        self._window.set_hint("", source="autosave")


class Recovery(Extension):
    def __init__(self, window: MainWindow, projects: Projects) -> None:
        super().__init__(window)
        self._projects = projects
        self._keepers: dict[Work[Any], _Keeper] = {}
        self._offered: Autosave | None = None
        window.add_action(
            "File",
            "Recover Unsaved &Work…",
            self._offer_on_request,
            tip="Look for work that a crash left unsaved",
            group="open",
        )
        window.started.connect(self._start)

    def _start(self) -> None:
        self._workbench.work_changed.connect(self._follow)
        self._window.closing.connect(self._stop)
        self._follow()
        self._offer()

    def _stop(self) -> None:
        """The user has saved the work or given it up."""
        self._workbench.work_changed.disconnect(self._follow)
        self._window.closing.disconnect(self._stop)
        self._keep([])
        self._release_offered()

    def _follow(self) -> None:
        self._keep(self._workbench.unsaved_work)

    def _keep(self, works: list[Work[Any]]) -> None:
        for work in self._keepers.keys() - works:
            self._keepers.pop(work).discard()
        for work in works:
            if work not in self._keepers:
                self._keepers[work] = _Keeper(self._window, self._projects, work)
            self._keepers[work].follow()

    def _offer_on_request(self) -> None:
        if not self._offer():
            self._window.show_note("There is no unsaved work to recover.")

    def _offer(self) -> bool:
        self._release_offered()
        found = self._offered = Autosave.claim_abandoned()
        if found is None:
            return False
        recover = self._recover if found.file.suffix == PROJECT_SUFFIX else self._save_elsewhere
        self._window.ask(
            f"Recover the unsaved {found.description} from {found.time:%d %B at %H:%M}?\n\n"
            "SVM Studio did not close properly.",
            Answer("&Recover", Role.AcceptRole, partial(recover, found)),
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

    def _save_elsewhere(self, found: Autosave) -> None:
        """What the window cannot open goes to a file of the user's choice."""
        file = found.file
        kinds = {file.suffix: f"SVM Studio {file.stem}"}
        path = ask_save_path(
            self._window, f"Save the {file.stem}", found.origin or file.name, kinds
        )
        if path is not None:
            task = self._window.write_file(path, lambda _: write_bytes(path, read_bytes(file)))
            task.job.result.connect(lambda _: self._give_up(found))

    def _recover(self, found: Autosave) -> None:
        def adopt(history: History) -> None:
            # The old copy becomes this window's, so that a second crash loses nothing either.
            self._follow()
            self._keepers[history].autosave, self._offered = found, None
            if (other := Autosave.claim_abandoned()) is not None:
                other.release()
                self._window.show_note("There is more under File ▸ Recover Unsaved Work.")

        def show(history: History) -> None:
            self._projects.replace(history, partial(adopt, history))

        self._window.run_task("Recovering unsaved work", found.read, show)
