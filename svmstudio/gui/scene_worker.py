"""Keeps a scene of the newest document coming from the worker thread.

All of it runs on the GUI thread, but for `_build` and `_publish`. The two threads share nothing
that changes: all that the worker needs to know travels in the frozen `_Request`.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from svmstudio.base.monitor import Monitor
from svmstudio.gui.jobs import LatestJob, OverlayJob, delay_timer
from svmstudio.learners import LEARNER, LEARNERS
from svmstudio.plot.contours import Viewport
from svmstudio.workspace.builder import SceneBuilder, draw_scene
from svmstudio.workspace.document import Document
from svmstudio.workspace.result import Outcome, Result
from svmstudio.workspace.scene import Scene

# A solve that newer edits have waited this long for is cut short; its progress is kept.
_PATIENCE_MS = 120
# A drag that rests this long gets a picture at full resolution.
_REST_MS = 160


class _Request(NamedTuple):
    document: Document
    viewport: Viewport
    draft: bool = False
    stopped: bool = False  # the user has stopped the training of this document
    attempt: int = 0  # counts how often the user has asked for it to go on
    layout: object = None  # the last that was found in the background
    preloads: bool = True  # False while numba's cache is still being filled


class SceneWorker(QObject):
    """Every finished scene is delivered, even a stale one: dropping them would stall a drag."""

    built = Signal(object)
    failed = Signal(str)

    def __init__(self, parent: QObject, document: Document, viewport: Viewport) -> None:
        super().__init__(parent)
        self.job = LatestJob(self, patience_ms=_PATIENCE_MS)
        self.job.result.connect(self._deliver)
        self.job.failed.connect(self.failed)
        self.layout_job = OverlayJob(self)
        self.layout_job.result.connect(self.use_layout)
        self.layout_job.failed.connect(self.failed)
        self.lays_out = True  # False where the layout comes from another worker
        self._laid_out: Result | None = None
        self._builder = SceneBuilder()
        self._wanted = _Request(document, viewport)
        self._submitted: Document | None = None
        self._held = False
        self._waiters: list[tuple[_Request, Callable[[Scene], object]]] = []
        self._rest = delay_timer(self, _REST_MS, self.finish)

    def expect(self, document: Document, viewport: Viewport, *, draft: bool = False) -> None:
        """A request for this document is about to come, so no older scene is final any more."""
        stopped = self._wanted.stopped and document is self._wanted.document
        self._wanted = self._wanted._replace(
            document=document, viewport=viewport, draft=draft, stopped=stopped
        )

    def request(self, document: Document, viewport: Viewport, *, draft: bool) -> None:
        self.expect(document, viewport, draft=draft)
        if draft:
            self._rest.start()
        else:
            self._rest.stop()
        if self._held:
            return
        edited, self._submitted = document is not self._submitted, document
        self._serve_overtaken_waiters()
        # A pan or a zoom must not end the training whose result it is going to show. Nor may a
        # drag end a learner that would have to start again: that one skips frames instead.
        can_wait = draft and not LEARNERS[document.settings[LEARNER]].resumes
        self.job.submit(partial(self._build, self._wanted), interrupt=edited and not can_wait)

    def finish(self) -> None:
        """Follow a draft with the picture at full resolution."""
        if self._wanted.draft:
            self._repeat()

    def hold(self, held: bool) -> None:
        """While held, requests only wait: the solver is being compiled, or the window is gone."""
        self._held = held
        if not held:
            self._repeat()

    def preload(self, preloads: bool) -> None:
        """Whether all the compiled code may be loaded before the next scene."""
        self._wanted = self._wanted._replace(preloads=preloads)

    def stop(self) -> None:
        """End the solve, and keep the boundary that it has reached."""
        self._wanted = self._wanted._replace(stopped=True)
        self.job.stop()
        self._repeat()  # in place of any waiting request, which would go on solving

    def solve_again(self) -> None:
        self._wanted = self._wanted._replace(stopped=False, attempt=self._wanted.attempt + 1)
        self._repeat()

    def lay_out(self, scene: Scene) -> None:
        """Find the best layout for this scene's model, while frames keep coming in the old one."""
        if scene.placement.lay_out is not None:
            self._laid_out = scene.result
            self.layout_job.submit(scene.placement.lay_out)

    def use_layout(self, layout: object) -> None:
        self._wanted = self._wanted._replace(layout=layout)
        self.request(self._wanted.document, self._wanted.viewport, draft=self._wanted.draft)

    def is_final(self, scene: Scene) -> bool:
        wanted = self._wanted
        is_wanted = scene.document is wanted.document and scene.viewport == wanted.viewport
        is_draft = scene.draft or wanted.draft
        is_wanted = is_wanted and scene.offered is wanted.layout
        return is_wanted and not is_draft and scene.result.outcome != Outcome.SOLVING

    def when_final(self, callback: Callable[[Scene], object]) -> None:
        """Hand over the finished scene of the document wanted now, whatever is edited later."""
        self._waiters.append((self._wanted, callback))
        self.finish()

    def _repeat(self) -> None:
        self.request(self._wanted.document, self._wanted.viewport, draft=False)

    def _build(self, request: _Request, monitor: Monitor) -> Scene:
        if request.preloads:
            _load_solver()
        return self._builder.build(
            request.document,
            request.viewport,
            monitor,
            draft=request.draft,
            on_interim=self._publish,
            keep_stopped=request.stopped,
            attempt=request.attempt,
            layout=request.layout,
        )

    def _publish(self, scene: Scene) -> None:
        """The view may have moved since a long solve began."""
        wanted = self._wanted
        if wanted.document is scene.document and wanted.viewport != scene.viewport:
            scene = draw_scene(scene.document, scene.result, scene.placement, wanted.viewport, True)
        self.job.publish(scene)

    def _deliver(self, scene: Scene) -> None:
        if scene.result.is_stopped and not self._wanted.stopped:  # A newer edit cut it short.
            if scene.predictor is None:
                return
            scene = replace(
                scene, result=replace(scene.result, outcome=Outcome.SOLVING, message="")
            )
        self.built.emit(scene)
        if self.is_final(scene):
            is_new = scene.result is not self._laid_out and not self.layout_job.busy
            if scene.placement.wants_layout and is_new and self.lays_out:
                self.lay_out(scene)
            waiters, self._waiters = self._waiters, []
            for _, callback in waiters:
                callback(scene)

    def _serve_overtaken_waiters(self) -> None:
        """The main job moves on to the newer document, so theirs gets a job of its own."""
        waiters, self._waiters = self._waiters, []
        for request, callback in waiters:
            if request.document is self._wanted.document:
                self._waiters.append((request, callback))
                continue
            job = LatestJob(self, outlives_document=True)
            job.result.connect(callback)
            job.failed.connect(self.failed)
            job.submit(partial(SceneBuilder().build, request.document, request.viewport))
            job.busy_changed.connect(job.deleteLater)


@cache
def _load_solver() -> None:
    """Up front, so that loading compiled code is neither timed as a solve nor felt in a drag."""
    from svmstudio.svm.warmup import warm_up  # Imports numba, which takes a while.

    warm_up()
