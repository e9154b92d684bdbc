"""The model on the canvas, for whatever is to be done with it."""

from collections.abc import Callable

from svmstudio.base.errors import InputError
from svmstudio.gui.window import MainWindow
from svmstudio.learners.predictor import Predictor
from svmstudio.workspace.scene import Scene


def check_model(window: MainWindow) -> None:
    """Refuse before asking for a file, where it is known already that there is no model."""
    workbench = window.workbench
    if workbench.settled and workbench.scene is not None:
        _predictor_of(workbench.scene)


def with_predictor(window: MainWindow, use: Callable[[Predictor], object]) -> None:
    """Call `use` with the model of the points as they are now, once it has been trained."""
    if not window.workbench.settled:
        window.show_note("Waiting for the solver to finish.")
    window.workbench.when_settled(lambda scene: window.attempt(lambda: use(_predictor_of(scene))))


def _predictor_of(scene: Scene) -> Predictor:
    if scene.predictor is None:
        raise InputError(f"There is no model yet. {scene.result.message}")
    if not scene.predictor.is_finished:
        raise InputError(f"This model is unfinished, so it cannot be used. {scene.result.message}")
    return scene.predictor
