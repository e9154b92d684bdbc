"""Where unsaved work is kept: a folder for each window, locked for as long as the window lives.

A folder whose lock can be taken was left behind by a crash.
"""

import os
import secrets
import shutil
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import platformdirs
from PySide6.QtCore import QLockFile

from svmstudio.base.errors import InputError
from svmstudio.base.files import read_bytes, write_bytes
from svmstudio.base.monitor import Monitor
from svmstudio.workspace.document import Document
from svmstudio.workspace.history import History
from svmstudio.workspace.project import PROJECT_SUFFIX, load_project, save_project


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
