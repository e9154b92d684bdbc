"""The window's only thread code: work runs on plain threads and reports on the GUI thread.

The threads are daemons and nobody joins them, so that quitting never waits for a solve.
"""

import threading
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from functools import cache, partial
from queue import SimpleQueue
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from shiboken6 import isValid

from svmstudio.base.errors import Cancelled, StudioError
from svmstudio.base.monitor import Monitor
from svmstudio.base.threads import import_in_turn

JobFunction = Callable[[Monitor], Any]

DELAY = "delay"  # the object name of every `delay_timer`
OUT_OF_MEMORY = "There is not enough memory for this. Use fewer rows, or close other programs."


def delay_timer(parent: QObject, ms: int, slot: Callable[[], object]) -> QTimer:
    """Holds work back while the user is busy. Running out early must do no harm."""
    timer = QTimer(parent, singleShot=True, interval=ms)
    timer.setObjectName(DELAY)
    timer.timeout.connect(slot)
    return timer


class _Courier(QObject):
    """Outlives every job, so that a worker never signals through a deleted object."""

    posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def _call(self, call: Callable[[], None]) -> None:
        call()


@cache
def _courier() -> _Courier:
    return _Courier()


class _ThreadPool:
    """Starts work at once, on an idle thread if there is one: a new thread costs a frame dearly."""

    def __init__(self) -> None:
        self._work: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._idle = threading.Semaphore(0)
        import_in_turn()

    def start(self, work: Callable[[], None]) -> None:
        self._work.put(work)
        if not self._idle.acquire(blocking=False):
            threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self) -> None:
        while True:
            self._work.get()()
            self._idle.release()


_THREADS = _ThreadPool()


@dataclass(eq=False)
class _Job:
    work: JobFunction
    monitor: Monitor = field(default_factory=Monitor)
    silenced: bool = False
    # The newest undelivered message of each kind: a fast worker cannot flood the window.
    outbox: dict[str, tuple[Any, ...]] = field(default_factory=dict)
    lock: threading.Lock = field(default_factory=threading.Lock)


class LatestJob(QObject):
    """Runs one piece of work at a time. A newer one replaces whatever waits.

    Work is a function of a `Monitor` that returns its result, or yields ever better ones.
    It starts once nothing newer has come for `rest_ms`. Newer work cancels and silences the
    running work at once; with `patience_ms` the running work gets that long to finish first,
    and whatever it gives is delivered.

    A job belongs to the document that is open in its parent's window, and is cancelled when
    another is opened. Only one that `outlives_document` goes on, until the window closes.
    """

    result = Signal(object)
    progress = Signal(object, str)  # the fraction done, or None; what is happening
    failed = Signal(str)  # the message of a StudioError
    busy_changed = Signal(bool)

    def __init__(
        self,
        parent: QObject,
        rest_ms: int = 0,
        patience_ms: int | None = None,
        *,
        outlives_document: bool = False,
    ) -> None:
        super().__init__(parent)
        self.outlives_document = outlives_document
        self._courier = _courier()
        self._waiting: JobFunction | None = None
        self._running: _Job | None = None
        self._announced_busy = False
        self._patient = patience_ms is not None
        self._rest = delay_timer(self, rest_ms, self._advance)
        self._patience = QTimer(self, singleShot=True, interval=patience_ms or 0)
        self._patience.timeout.connect(self._interrupt)

    @property
    def busy(self) -> bool:
        running = self._running is not None and not self._running.silenced
        return running or self._waiting is not None

    def submit(self, work: JobFunction, *, interrupt: bool = True) -> None:
        self._waiting = work
        if interrupt and self._running is not None:
            if not self._patient:
                self._silence()
            elif not self._patience.isActive():
                self._patience.start()
        if self._rest.interval():
            self._rest.start()
        self._advance()

    def cancel(self) -> None:
        """Drop the running and the waiting work. Nothing more is delivered."""
        self._waiting = None
        self._silence()
        self._advance()

    def stop(self) -> None:
        """Ask the running work to end early, and still deliver what it gives."""
        self._interrupt()

    def publish(self, value: object) -> None:
        """Deliver a partial result from inside the work, where `yield` cannot reach."""
        if self._running is not None:
            self._post(self._running, "result", value)

    def _interrupt(self) -> None:
        if self._running is not None:
            self._running.monitor.cancel()

    def _silence(self) -> None:
        if self._running is not None:
            self._running.silenced = True
            self._running.monitor.cancel()

    def _start_waiting(self) -> None:
        if self._running is None and self._waiting is not None and not self._rest.isActive():
            run = self._running = _Job(self._waiting)
            run.monitor = Monitor(partial(self._post, run, "progress"))
            self._waiting = None
            _THREADS.start(partial(self._work, run))

    def _advance(self) -> None:
        self._start_waiting()
        if self.busy != self._announced_busy:
            self._announced_busy = self.busy
            self.busy_changed.emit(self._announced_busy)

    def _work(self, run: _Job) -> None:
        """The only method that runs on the worker thread, with `_post`."""
        failure: Exception | None = None
        try:
            outcome = run.work(run.monitor)
            if isinstance(outcome, Generator):
                for value in outcome:
                    self._post(run, "result", value)
                    run.monitor.check()
            else:
                self._post(run, "result", outcome)
        except Cancelled:
            pass
        except Exception as error:
            failure = error
        self._post(run, "ended", failure)

    def _post(self, run: _Job, kind: str, *message: Any) -> None:
        with run.lock:
            already_posted = bool(run.outbox)
            run.outbox[kind] = message
        if not already_posted and isValid(self._courier):
            self._courier.posted.emit(partial(self._deliver, run))

    def _deliver(self, run: _Job) -> None:
        with run.lock:
            outbox, run.outbox = run.outbox, {}
        if not isValid(self):
            run.monitor.cancel()
            return
        if "ended" in outbox:
            self._running = None
            self._patience.stop()
            # The next solve overlaps the painting of this one.
            self._start_waiting()
        try:
            if not run.silenced:
                self._announce(outbox)
        finally:
            if isValid(self):
                self._advance()

    def _announce(self, outbox: dict[str, tuple[Any, ...]]) -> None:
        if "progress" in outbox:
            self.progress.emit(*outbox["progress"])
        if "result" in outbox:
            self.result.emit(*outbox["result"])
        (failure,) = outbox.get("ended", (None,))
        if isinstance(failure, StudioError):
            self.failed.emit(str(failure))
        elif isinstance(failure, MemoryError):
            self.failed.emit(OUT_OF_MEMORY)
        elif failure is not None:
            raise failure  # A fault of ours: the exception hook reports it.


class OverlayJob(LatestJob):
    """Its results are drawn on the canvas. They follow the scene, so an export waits for both."""


def end_document_jobs(window: QObject) -> None:
    for job in window.findChildren(LatestJob):
        if isValid(job) and job.busy and not job.outlives_document:
            job.cancel()


def busy_overlay_job(window: QObject) -> OverlayJob | None:
    return next((job for job in window.findChildren(OverlayJob) if job.busy), None)
