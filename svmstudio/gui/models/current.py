"""The model on the canvas, for whatever is to be done with it."""

from collections.abc import Callable

from svmstudio.base.errors import InputError
from svmstudio.gui.window import MainWindow
from svmstudio.svm.model import Model
from svmstudio.svm.report import Status
from svmstudio.workspace.scene import Scene


def check_model(window: MainWindow) -> None:
    """Refuse before asking for a file, where it is known already that there is no model."""
    workbench = window.workbench
    if workbench.settled and workbench.scene is not None:
        _model_of(workbench.scene)


def with_model(window: MainWindow, use: Callable[[Model], object]) -> None:
    """Call `use` with the model of the points as they are now, once it has been solved."""
    if not window.workbench.settled:
        window.show_note("Waiting for the solver to finish.")
    window.workbench.when_settled(lambda scene: window.attempt(lambda: use(_model_of(scene))))


def _model_of(scene: Scene) -> Model:
    if scene.model is None:
        raise InputError(f"There is no model yet. {scene.solution.message}")
    if scene.fit is not None and (status := scene.fit.report.status) != Status.CONVERGED:
        raise InputError(f"This model is unfinished, so it cannot be used. {status.explanation}")
    return scene.model
