"""Undo and redo, and whether the work has been saved."""

import re
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from svmstudio.base.files import file_stamp
from svmstudio.base.monitor import Monitor
from svmstudio.data.sparse import memory_of
from svmstudio.workspace.document import Document
from svmstudio.workspace.homework import Homework
from svmstudio.workspace.project import PROJECT_SUFFIX, load_with_homework, save_project
from svmstudio.workspace.work import Work

MAX_STEPS = 500
MAX_BYTES = 256_000_000
# The gesture of an edit that only completes the last step, and so is undone with it.
FOLLOW_UP = object()


@dataclass(frozen=True)
class _Step:
    document: Document  # the one to go back, or forward, to
    label: str
    values: Mapping[str, Any] = field(default_factory=dict)  # of a lesson's handles, likewise


@dataclass(frozen=True)
class _InLesson:
    document: Document
    homework: Homework


class History(Work[Document | _InLesson]):
    """The documents of one project, oldest first. The oldest are forgotten to bound memory."""

    kind = "project"
    suffix = PROJECT_SUFFIX

    def __init__(
        self, document: Document, path: Path | None = None, *, max_bytes: int = MAX_BYTES
    ) -> None:
        super().__init__(document, path)
        self.is_lesson = False
        self.homework: Homework | None = None  # It is saved with the document.
        self._state: Document | _InLesson = document
        self._document = document
        self._past: deque[_Step] = deque(maxlen=MAX_STEPS)
        self._future: list[_Step] = []
        self._gesture: object = None
        self._max_bytes = max_bytes

    @classmethod
    def read(cls, path: Path, monitor: Monitor | None = None) -> "History":
        stamp = file_stamp(path)  # Before the reading, during which the file could change.
        document, homework = load_with_homework(path, monitor)
        history = cls(document, path)
        history.stamp, history.homework = stamp, homework
        history.mark_saved(history.state)
        return history

    @property
    def document(self) -> Document:
        return self._document

    @property
    def name(self) -> str:
        """What the work is called: after its file, or else after the table that it came from."""
        if self.homework is not None and self.path is None:
            # With the student's name, the files that a class hands in do not collide.
            student = re.findall(r'[^\s\x00-\x1f\\/:*?"<>|.]+', self.homework.student)
            return "-".join([Path(self.homework.lesson).stem, *student])
        unnamed = "Lesson" if self.is_lesson else "Untitled"
        return (self.path or Path(self._document.source)).stem or unnamed

    @property
    def state(self) -> Document | _InLesson:
        if self.homework is None:
            return self._document
        now = _InLesson(self._document, self.homework)
        # An equal state must be the same object, also after an undo back to the saved one.
        self._state = next(s for s in (self._saved, self._state, now) if s is not None and s == now)
        return self._state

    @property
    def size(self) -> int:
        return self._document.data.X.size

    @property
    def unsaved(self) -> bool:
        """A lesson is there to be played with, until it is saved or becomes homework."""
        is_begun = self.homework is not None and self.homework.is_begun
        return self.modified and (not self.is_lesson or self.path is not None or is_begun)

    def write(self, state: Document | _InLesson, path: Path, monitor: Monitor) -> None:
        if isinstance(state, Document):
            save_project(state, path, monitor)
        else:
            save_project(state.document, path, monitor, state.homework)

    @property
    def undo_label(self) -> str | None:
        """What `undo` would take back, or None where there is nothing."""
        return self._past[-1].label if self._past else None

    @property
    def redo_label(self) -> str | None:
        return self._future[-1].label if self._future else None

    def apply(self, document: Document, label: str, gesture: object = None) -> None:
        """Make `document` current. Edits in a row with an equal `gesture` are one undo step."""
        if document is self._document:
            return
        starts_step = gesture is None or gesture not in (self._gesture, FOLLOW_UP)
        if starts_step:
            self._past.append(_Step(self._document, label))
            self._future.clear()
        self._document, self._gesture = document, gesture
        if starts_step:
            self._forget_oldest()

    def remember_values(self, values: Mapping[str, Any], label: str, gesture: object) -> None:
        """Undo will bring these of the homework's values back. Nothing else of it is undone."""
        if gesture != self._gesture:
            self._past.append(_Step(self._document, label, values))
            self._future.clear()
            self._gesture = gesture

    def start_over(self, document: Document) -> None:
        """Make `document` current with nothing to undo, as another step of a lesson is."""
        self._past.clear()
        self._future.clear()
        self._document, self._gesture = document, None

    def end_gesture(self) -> None:
        """The next edit starts a new step, whatever its gesture."""
        self._gesture = None

    def undo(self) -> None:
        self._travel(self._past, self._future)

    def redo(self) -> None:
        self._travel(self._future, self._past)

    def mark_saved(self, state: Document | _InLesson | None) -> None:
        super().mark_saved(state)
        self.end_gesture()

    def _travel(
        self, source: deque[_Step] | list[_Step], destination: deque[_Step] | list[_Step]
    ) -> None:
        self.end_gesture()
        if source:
            step = source.pop()
            now = self.homework.values if self.homework else {}
            destination.append(_Step(self._document, step.label, {k: now[k] for k in step.values}))
            self._document = step.document
            if self.homework and step.values:
                self.homework = replace(self.homework, values={**now, **step.values})

    def _forget_oldest(self) -> None:
        """Steps share the arrays that an edit left alone, so each array counts once."""
        counted = set(_array_sizes(self._document))
        total = 0
        for age, step in enumerate(reversed(self._past)):
            sizes = _array_sizes(step.document)
            total += sum(size for key, size in sizes.items() if key not in counted)
            counted.update(sizes)
            if total > self._max_bytes and age > 0:
                for _ in range(len(self._past) - age):
                    self._past.popleft()
                return


def _array_sizes(document: Document) -> dict[int, int]:
    data = document.data
    sizes = {id(array): memory_of(array) for array in (data.X, data.y, document.is_test)}
    if data.idle_X is not None:
        sizes[id(data.idle_X)] = data.idle_X.nbytes
    # Each document also caches its own canvas points, and its split where rows are held out.
    split = memory_of(data.X) if document.is_test.any() else 0
    return sizes | {id(document): 24 * len(data) + split}
