"""Runs entries in the background, one batch after another, and puts each in the document."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from svmstudio.analysis.cluster import Cluster
from svmstudio.analysis.comparison import run_entries
from svmstudio.analysis.runners import Threads
from svmstudio.base.monitor import Monitor
from svmstudio.gui.jobs import LatestJob
from svmstudio.gui.window import Extension, MainWindow
from svmstudio.workspace import edits
from svmstudio.workspace.entries import Entry

_RETRY_MS = 100


@dataclass(eq=False)
class _Batch:
    """It is also the gesture that makes all its results one undo step."""

    label: str
    entries: Sequence[Entry]
    listed: set[str]  # the names that were on the leaderboard when it was asked for
    delivered: set[str] = field(default_factory=set)


class EntryRuns(Extension):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.scheduler = ""  # the address of a Dask cluster; without one, threads do the work
        self.job = LatestJob(self)
        self._queue: deque[_Batch] = deque()
        self._arrived: list[tuple[_Batch, Entry]] = []
        self._retry = QTimer(self, singleShot=True, interval=_RETRY_MS)
        self._retry.timeout.connect(self._put_arrivals)
        self.job.result.connect(self._receive)
        self.job.busy_changed.connect(self._start_next)
        self._workbench.history_replaced.connect(self._forget)
        window.closing.connect(self._forget)

    def run(self, label: str, entries: Sequence[Entry], *, list_first: bool = False) -> None:
        """With `list_first` they join the leaderboard now, and not only once they have scores."""
        batch, document = _Batch(label, entries, set()), self._workbench.document
        for entry in entries if list_first else ():
            document = edits.put_entry(document, entry)
        batch.listed = {entry.name for entry in document.entries}
        self._workbench.apply(document, label, batch, draft=False)
        self._queue.append(batch)
        self._start_next()

    def cancel(self) -> None:
        """What has finished stays."""
        self._queue.clear()
        self.job.cancel()

    def _forget(self) -> None:
        self._arrived.clear()
        self.cancel()

    def _start_next(self) -> None:
        if self.job.busy or not self._queue:
            return
        batch, document = self._queue.popleft(), self._workbench.document
        runner = Cluster(self.scheduler) if self.scheduler else Threads()

        def work(monitor: Monitor) -> Iterator[tuple[_Batch, tuple[Entry, ...]]]:
            """Each result holds the earlier ones, since the window may see only the newest."""
            finished: tuple[Entry, ...] = ()
            for entry in run_entries(document, batch.entries, monitor, runner):
                yield batch, (finished := (*finished, entry))

        self.job.submit(work)

    def _receive(self, result: tuple[_Batch, tuple[Entry, ...]]) -> None:
        batch, finished = result
        self._arrived += [(batch, entry) for entry in finished if entry.name not in batch.delivered]
        batch.delivered.update(entry.name for entry in finished)
        self._put_arrivals()

    def _put_arrivals(self) -> None:
        if QApplication.mouseButtons() != Qt.MouseButton.NoButton:
            self._retry.start()  # An edit from elsewhere would end the user's drag.
            return
        arrived, self._arrived = self._arrived, []
        self._window.attempt(lambda: self._put(arrived))

    def _put(self, arrived: list[tuple[_Batch, Entry]]) -> None:
        for batch, entry in arrived:
            document = self._workbench.document
            is_listed = any(each.name == entry.name for each in document.entries)
            if is_listed or entry.name not in batch.listed:  # Else the user has removed it since.
                document = edits.put_entry(document, entry)
                self._workbench.apply(document, batch.label, batch, draft=False)
