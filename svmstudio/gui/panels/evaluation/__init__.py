"""The test set, the Evaluate and Tune panels, pinned models, hints and the report."""

from svmstudio.gui.panels.evaluation.controller import EvaluationController
from svmstudio.gui.window import MainWindow


def install(window: MainWindow) -> None:
    window.extensions["evaluation"] = EvaluationController(window)
