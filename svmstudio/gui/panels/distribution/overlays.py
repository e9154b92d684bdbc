"""Keeps the boundaries of the SVM's rivals on the canvas, whether or not the panel is open."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from svmstudio.analysis.comparison import BAYES, NEIGHBOURS, PERCEPTRON, rival_marks
from svmstudio.gui.overlay_job import OverlayJob
from svmstudio.gui.window import MainWindow

_OVERLAY = "rivals"
_PATIENCE_MS = 400
_TIPS = {
    NEIGHBOURS: "Draw the boundary of the k-nearest-neighbour rule",
    PERCEPTRON: "Draw the line that the perceptron finds",
    BAYES: "Draw the known distribution and the best boundary possible for it",
}


class RivalOverlays(QObject):
    k_changed = Signal()

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._workbench = window.workbench
        self.k = 5
        self._requested: object = None
        self._job = OverlayJob(self, patience_ms=_PATIENCE_MS)
        self._job.result.connect(partial(self._workbench.set_overlay, _OVERLAY))
        menu = window.add_submenu("View", "Other C&lassifiers", "overlays")
        self.actions = {
            rule: window.add_action(
                menu, f"{rule} Boundary", lambda _: self._refresh(), tip=tip, checkable=True
            )
            for rule, tip in _TIPS.items()
        }
        self.actions[BAYES].setChecked(True)
        self._workbench.history_replaced.connect(self._remove)
        self._workbench.document_changed.connect(self._refresh)
        self._workbench.scene_changed.connect(self._refresh)  # A pan shows here.
        self._refresh()

    def set_k(self, k: int) -> None:
        self.k = k
        self._refresh()
        self.k_changed.emit()

    def _refresh(self) -> None:
        workbench = self._workbench
        document = workbench.document
        self.actions[BAYES].setEnabled(document.distribution is not None)
        rules = [rule for rule, a in self.actions.items() if a.isChecked() and a.isEnabled()]
        # A lesson draws what it needs by itself.
        if not rules or workbench.borrowed:
            self._remove()
            return
        draft = workbench.scene is not None and workbench.scene.draft
        if (request := (document, workbench.viewport, draft, rules, self.k)) != self._requested:
            self._requested = request
            self._job.submit(partial(rival_marks, *request))

    def _remove(self) -> None:
        self._requested = None
        self._job.cancel()
        self._workbench.set_overlay(_OVERLAY, ())
