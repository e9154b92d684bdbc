"""Puts evaluation into the window's menus and side area."""

from pathlib import Path

from PySide6.QtCore import QObject

from svmstudio.analysis.search import Search
from svmstudio.gui.panels.evaluation.adviser import Adviser
from svmstudio.gui.panels.evaluation.evaluate_panel import EvaluatePanel
from svmstudio.gui.panels.evaluation.holding_out import HoldingOut
from svmstudio.gui.panels.evaluation.pinboard import Pinboard
from svmstudio.gui.panels.evaluation.reporting import export_report
from svmstudio.gui.panels.evaluation.tune_panel import TunePanel
from svmstudio.gui.window import MainWindow

EVALUATE, TUNE = "Evaluate", "Tune"


class EvaluationController(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._tuner: TunePanel | None = None
        self.holding_out = HoldingOut(window)
        self.pinboard = Pinboard(window.workbench)
        self.adviser = Adviser(window, self.tune, lambda: self._applied_search() is not None)
        window.add_panel(
            EVALUATE,
            lambda: EvaluatePanel(window, self.holding_out, self.pinboard),
            icon="mdi6.clipboard-check-outline",
            tip="Test and cross-validated scores, confusion matrix, curves and pinned models",
            shortcut="Ctrl+Shift+V",
        )
        window.add_panel(
            TUNE,
            self._build_tuner,
            icon="mdi6.grid",
            tip="Choose the learner's parameters by cross-validation",
            shortcut="Ctrl+T",
        )
        self._add_actions()

    def tune(self) -> None:
        self._window.show_panel(TUNE)
        assert self._tuner is not None
        self._tuner.start()

    def pin(self) -> None:
        panel = self._window.show_panel(EVALUATE)
        assert isinstance(panel, EvaluatePanel)
        panel.tabs.setCurrentWidget(panel.comparison)
        panel.comparison.pin()

    def export_report(self, path: Path | None = None) -> None:
        """Without a path, ask for one."""
        export_report(self._window, path, self._applied_search())

    def _applied_search(self) -> Search | None:
        return self._tuner.applied_search if self._tuner else None

    def _build_tuner(self) -> TunePanel:
        self._tuner = TunePanel(self._window)
        return self._tuner

    def _add_actions(self) -> None:
        add = self._window.add_action
        add(
            "Model",
            "Search for the &Best Settings",
            self.tune,
            tip="Cross-validate a grid of the learner's main parameters",
            icon="mdi6.magnify",
            shortcut="Ctrl+Shift+T",
            group="evaluation",
        )
        add(
            "Model",
            "P&in This Model",
            self.pin,
            tip="Keep this boundary as a ghost, and its scores for comparison",
            icon="mdi6.pin-outline",
            shortcut="Ctrl+Shift+P",
            group="evaluation",
        )
        unpin = add(
            "Model",
            "&Unpin All Models",
            self.pinboard.clear,
            tip="Remove every ghost boundary",
            icon="mdi6.pin-off-outline",
            group="evaluation",
        )
        unpin.setEnabled(False)
        self.pinboard.changed.connect(lambda: unpin.setEnabled(bool(self.pinboard.pins)))
        add(
            "File",
            "Export Report…",
            self.export_report,
            tip="Write one HTML page with the data, settings, figure and scores",
            icon="mdi6.file-document-outline",
            group="export",
        )
