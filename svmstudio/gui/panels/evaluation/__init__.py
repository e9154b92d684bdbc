"""The test set, the Evaluate panel, the Tune page, hints and the report."""

from pathlib import Path
from typing import cast

from svmstudio.analysis.report import report_page, reproducing_command
from svmstudio.analysis.search import Search
from svmstudio.base.errors import InputError
from svmstudio.base.files import write_text
from svmstudio.base.monitor import Monitor
from svmstudio.gui.panels.evaluation.adviser import Adviser
from svmstudio.gui.panels.evaluation.evaluate_panel import EvaluatePanel
from svmstudio.gui.panels.evaluation.holdout import HoldoutMenu
from svmstudio.gui.panels.evaluation.tune_panel import TunePanel
from svmstudio.gui.widgets.dialogs import ask_save_path
from svmstudio.gui.window import Extension, MainWindow
from svmstudio.workspace.builder import laid_out
from svmstudio.workspace.project import PROJECT_SUFFIX
from svmstudio.workspace.scene import Scene, scene_chart

EVALUATE, TUNE = "Evaluate", "Tune"
_HTML_KIND = {".html": "Web page"}


def install(window: MainWindow) -> None:
    window.extensions["evaluation"] = EvaluationController(window)


class EvaluationController(Extension):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._tuner: TunePanel | None = None
        self.holdout = HoldoutMenu(window)
        Adviser(window, self.tune, lambda: self.applied_search() is not None)
        window.add_panel(
            EVALUATE,
            lambda: EvaluatePanel(window, self.holdout),
            question="How good is the model?",
            icon="mdi6.clipboard-check-outline",
            tip="Test and cross-validated scores, confusion matrix, ROC, threshold, learning curve",
            shortcut="Ctrl+Shift+V",
        )
        self._add_actions()

    def tune(self) -> None:
        cast(TunePanel, self._window.show_panel(TUNE)).start()

    def export_report(self, path: Path | None = None) -> None:
        """Without a path, ask for one."""
        window, workbench, search = self._window, self._workbench, self.applied_search()
        saved_as = None if workbench.history.modified else workbench.history.path
        stem = workbench.history.name
        path = path or ask_save_path(window, "Export Report", f"{stem}.html", _HTML_KIND)
        if path is None:
            return
        name = saved_as.name if saved_as else stem + PROJECT_SUFFIX
        how = "In the project's folder," if saved_as else f"Save this work as {name}, and"

        def write(scene: Scene) -> None:
            predictor = scene.predictor
            if predictor is None:
                raise InputError(f"There is no model to report on. {scene.result.message}")
            overlays = workbench.overlay_marks
            command = reproducing_command(name, scene.document, search)

            def work(monitor: Monitor) -> None:
                figure = scene_chart(laid_out(scene, monitor), overlays=overlays)
                parts = scene.document, predictor, command, figure, search
                write_text(path, report_page(*parts, monitor, f"{how} run:"))

            window.write_file(path, work)

        workbench.when_settled(lambda scene: window.attempt(lambda: write(scene)))

    def applied_search(self) -> Search | None:
        return self._tuner.applied_search if self._tuner else None

    def build_tuner(self) -> TunePanel:
        self._tuner = TunePanel(self._window)
        return self._tuner

    def _add_actions(self) -> None:
        self._window.add_action(
            "Model",
            "Search for the &Best Settings",
            self.tune,
            tip="Cross-validate a grid of the learner's main parameters",
            icon="mdi6.magnify",
            shortcut="Ctrl+Shift+T",
            group="evaluation",
        )
        self._window.add_action(
            "File",
            "Export Report…",
            self.export_report,
            tip="Write one HTML page with the data, settings, figure and scores",
            icon="mdi6.file-document-outline",
            group="export",
        )
