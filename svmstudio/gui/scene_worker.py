"""Keeps a scene of the newest document coming from the worker thread."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial

from PySide6.QtCore import QObject, QTimer, Signal

from svmstudio.base.monitor import Monitor
from svmstudio.gui.jobs import LatestJob
from svmstudio.plot.contours import Viewport
from svmstudio.workspace.builder import SceneBuilder, draw_scene
from svmstudio.workspace.document import Document
from svmstudio.workspace.scene import Outcome, Scene

# A solve that newer edits have waited this long for is cut short; its progress is kept.
_PATIENCE_MS = 120
# A drag that rests this long gets a picture at full resolution.
_REST_MS = 160


@dataclass(frozen=True)
class _Request:
    document: Document
    viewport: Viewport
    draft: bool = False


class SceneWorker(QObject):
    """Every finished scene is delivered, even a stale one: dropping them would stall a drag."""

    built = Signal(object)
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.job = LatestJob(self, patience_ms=_PATIENCE_MS)
        self.job.result.connect(self._deliver)
        self.job.failed.connect(self.failed)
        self._builder = SceneBuilder()
        self._wanted: _Request | None = None
        self._submitted: Document | None = None
        self._held = False
        self._stop_wanted = False
        self._solve_afresh = False
        self._waiters: list[tuple[_Request, Callable[[Scene], object]]] = []
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(self.finish)

    def expect(self, document: Document, viewport: Viewport) -> None:
        """A request for this document is about to come, so no older scene is final any more."""
        self._wanted = _Request(document, viewport)

    def request(self, document: Document, viewport: Viewport, *, draft: bool) -> None:
        self._wanted = _Request(document, viewport, draft)
        if draft:
            self._rest.start()
        else:
            self._rest.stop()
        if self._held:
            return
        edited, self._submitted = document is not self._submitted, document
        if edited:
            self._stop_wanted = False
        self._serve_overtaken_waiters()
        # A pan or a zoom must not end the solve whose result it is going to show.
        self.job.submit(partial(self._build, self._wanted), interrupt=edited)

    def finish(self) -> None:
        """Follow a draft with the picture at full resolution."""
        if self._wanted is not None and self._wanted.draft:
            self.request(self._wanted.document, self._wanted.viewport, draft=False)

    def hold(self, held: bool) -> None:
        """While held, requests only wait: the solver is being compiled, or the window is gone."""
        self._held = held
        if not held:
            self._repeat()

    def stop(self) -> None:
        """End the solve, and keep the boundary that it has reached."""
        self._stop_wanted = True
        self.job.stop()

    def solve_again(self) -> None:
        self._stop_wanted = False
        self._solve_afresh = True
        self._repeat()

    def is_final(self, scene: Scene) -> bool:
        wanted = _Request(scene.document, scene.viewport) == self._wanted
        return wanted and not scene.draft and scene.solution.outcome != Outcome.SOLVING

    def when_final(self, callback: Callable[[Scene], object]) -> None:
        """Hand over the finished scene of the document wanted now, whatever is edited later."""
        assert self._wanted is not None
        self._waiters.append((self._wanted, callback))
        self.finish()

    def _repeat(self) -> None:
        if self._wanted is not None:
            self.request(self._wanted.document, self._wanted.viewport, draft=False)

    def _build(self, request: _Request, monitor: Monitor) -> Scene:
        """Runs on the worker thread."""
        _load_solver()
        if self._solve_afresh:
            self._solve_afresh = False
            self._builder.forget()
        scene = self._builder.build(
            request.document,
            request.viewport,
            monitor,
            draft=request.draft,
            on_interim=self._publish,
        )
        cut_short = monitor.cancelled and scene.solution.outcome == Outcome.UNCONFIRMED
        if cut_short and not self._stop_wanted:
            # An undo may bring this document back, and it must then be solved to the end.
            self._builder.forget()
            passing = replace(
                scene.solution, outcome=Outcome.SOLVING, message="", suggests_scaling=False
            )
            return replace(scene, solution=passing)
        return scene

    def _publish(self, scene: Scene) -> None:
        """Runs on the worker thread. The view may have moved since a long solve began."""
        wanted = self._wanted
        if wanted and wanted.document is scene.document and wanted.viewport != scene.viewport:
            scene = draw_scene(scene.document, scene.solution, wanted.viewport, draft=True)
        self.job.publish(scene)

    def _deliver(self, scene: Scene) -> None:
        self.built.emit(scene)
        if self.is_final(scene):
            waiters, self._waiters = self._waiters, []
            for _, callback in waiters:
                callback(scene)

    def _serve_overtaken_waiters(self) -> None:
        """The main job moves on to the newer document, so theirs gets a job of its own."""
        assert self._wanted is not None
        waiters, self._waiters = self._waiters, []
        for request, callback in waiters:
            if request.document is self._wanted.document:
                self._waiters.append((request, callback))
                continue
            job = LatestJob(self)
            job.result.connect(callback)
            job.failed.connect(self.failed)
            job.submit(partial(SceneBuilder().build, request.document, request.viewport))
            job.busy_changed.connect(job.deleteLater)


@cache
def _load_solver() -> None:
    """Up front, so that loading compiled code is neither timed as a solve nor felt in a drag."""
    from svmstudio.svm.warmup import warm_up  # Imports numba, which takes a while.

    warm_up()
