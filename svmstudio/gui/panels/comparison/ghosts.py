"""Keeps the ghost boundaries on the canvas, whether or not their panels are open."""

from functools import partial

from svmstudio.analysis.ghosts import EntryGhosts, bayes_marks
from svmstudio.base.monitor import Monitor
from svmstudio.data.tasks import Task
from svmstudio.gui.jobs import OverlayJob
from svmstudio.gui.window import Extension, MainWindow
from svmstudio.plot.marks import Lines

_OVERLAY = "ghosts"
_PATIENCE_MS = 400


class GhostOverlay(Extension):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._ghosts = EntryGhosts()  # for the job's thread
        self._requested: object = None
        self._job = OverlayJob(self, patience_ms=_PATIENCE_MS)
        self._job.result.connect(partial(self._workbench.set_overlay, _OVERLAY))
        self._bayes = window.add_action(
            "View",
            "Bayes Boundary",
            lambda _: self._refresh(),
            tip="Draw the known distribution and the best boundary possible for it",
            group="views",
            checkable=True,
        )
        self._bayes.setChecked(True)
        self._workbench.history_replaced.connect(self._remove)
        self._workbench.document_changed.connect(self._refresh)
        self._workbench.scene_changed.connect(self._refresh)  # A pan shows here.
        self._refresh()

    def _refresh(self) -> None:
        workbench = self._workbench
        document, viewport = workbench.document, workbench.viewport
        is_known = document.distribution is not None and document.task == Task.CLASSIFICATION
        self._bayes.setEnabled(is_known)
        # A lesson draws the distribution by itself.
        with_bayes = is_known and self._bayes.isChecked() and not workbench.borrowed
        is_wanted = with_bayes or any(entry.has_ghost for entry in document.entries)
        if not (is_wanted and workbench.is_editable):
            self._remove()
            return
        draft = workbench.scene is not None and workbench.scene.draft

        def draw(monitor: Monitor) -> list[Lines]:
            bayes = bayes_marks(document, viewport, draft) if with_bayes else []
            return bayes + self._ghosts.marks(document, viewport, draft, monitor)

        if (request := (document, viewport, draft, with_bayes)) != self._requested:
            self._requested = request
            self._job.submit(draw)

    def _remove(self) -> None:
        self._requested = None
        self._job.cancel()
        self._workbench.set_overlay(_OVERLAY, ())
