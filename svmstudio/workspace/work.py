"""Anything that the user makes and could lose, and the one rule for whether it is unsaved."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

from svmstudio.base.files import file_stamp
from svmstudio.base.monitor import Monitor

State = TypeVar("State")


class Work(ABC, Generic[State]):
    """Its `state` is immutable, so any other object is a change, and any thread may write it."""

    kind: ClassVar[str]  # as messages name it
    suffix: ClassVar[str]

    def __init__(self, saved: State | None, path: Path | None = None) -> None:
        self.path = path  # its file, once there is one
        self.stamp = file_stamp(path) if path else ""  # of that file, as last read or written
        self._saved = saved

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    @abstractmethod
    def state(self) -> State: ...

    @abstractmethod
    def write(self, state: State, path: Path, monitor: Monitor) -> None: ...

    @property
    def size(self) -> int:
        """Roughly how many numbers there are to write, where they can be many."""
        return 0

    @property
    def modified(self) -> bool:
        """Whether it differs from what was opened or saved."""
        return self.state is not self._saved

    @property
    def unsaved(self) -> bool:
        """Whether the title marks it, the window asks about it and the autosave copies it."""
        return self.modified

    @property
    def changed_on_disk(self) -> bool:
        """Whether something else has written its file since."""
        return self.path is not None and file_stamp(self.path) not in ("", self.stamp)

    def mark_saved(self, state: State | None) -> None:
        """Record what is on the disk: None for nothing. Saving may end after further edits."""
        self._saved = state
