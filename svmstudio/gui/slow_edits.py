"""Edits that take too long for the GUI thread."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QObject

from svmstudio.gui.jobs import LatestJob
from svmstudio.workspace.document import Document


@dataclass(frozen=True)
class _Edit:
    change: Callable[[Document], Document]
    apply: Callable[[Document], object]


class SlowEdits(QObject):
    """Works out one edit at a time. A newer one replaces whatever waits, as in a drag."""

    def __init__(self, parent: QObject, document: Callable[[], Document]) -> None:
        super().__init__(parent)
        self.job = LatestJob(self)
        self.job.result.connect(self._receive)
        self.job.busy_changed.connect(self._go_on)
        self._document = document
        self._waiting: _Edit | None = None
        self._afterwards: list[Callable[[], object]] = []

    def submit(
        self, change: Callable[[Document], Document], apply: Callable[[Document], object]
    ) -> None:
        """`change` runs on a worker thread, and `apply` gets its result on the GUI thread."""
        self._waiting = _Edit(change, apply)
        self._go_on()

    def when_done(self, step: Callable[[], object]) -> None:
        """At once, or as soon as the document holds every edit that has been asked for."""
        if self.job.busy:
            self._afterwards.append(step)
        else:
            step()

    def cancel(self) -> None:
        self._waiting = None
        self._afterwards.clear()
        self.job.cancel()

    def _receive(self, outcome: tuple[_Edit, Document, Document]) -> None:
        edit, before, after = outcome
        if before is self._document():
            edit.apply(after)
        else:  # It must not undo an edit that was made meanwhile.
            self._waiting = self._waiting or edit

    def _go_on(self) -> None:
        if self._waiting is not None and not self.job.busy:
            edit, before, self._waiting = self._waiting, self._document(), None
            self.job.submit(lambda _: (edit, before, edit.change(before)))
        while self._afterwards and not self.job.busy:
            self._afterwards.pop(0)()
