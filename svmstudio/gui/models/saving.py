"""The model on the canvas once it is trained, and the files that it can be written to."""

import itertools
import re
from collections.abc import Callable
from pathlib import Path

from svmstudio.analysis.script import script_text
from svmstudio.base.errors import InputError
from svmstudio.base.files import write_text
from svmstudio.base.monitor import Monitor
from svmstudio.gui.widgets.dialogs import ask_save_path
from svmstudio.gui.window import MainWindow
from svmstudio.learners.predictor import Predictor
from svmstudio.svm.exports import EXPORTS, export_model
from svmstudio.svm.model import Model
from svmstudio.svm.stored import save_model
from svmstudio.workspace.loaded_model import SUPPORT_VECTORS
from svmstudio.workspace.project import PROJECT_SUFFIX, save_project
from svmstudio.workspace.scene import Scene

Writer = Callable[[Model, Path], list[str] | None]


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


def choose_and_save(window: MainWindow) -> None:
    _choose_and_write(window, "Save Model", "SVM Studio model", ".json", save_model)


def choose_and_export(window: MainWindow, to: str) -> None:
    def write(model: Model, path: Path) -> list[str]:
        return export_model(model, path, to)

    export = EXPORTS[to]
    _choose_and_write(window, f"Export Model to {export.title}", export.title, export.suffix, write)


def _choose_and_write(
    window: MainWindow, title: str, kind: str, suffix: str, write: Writer
) -> None:
    check_model(window)
    path = ask_save_path(window, title, _suggested_name(window) + suffix, {suffix: kind})
    if path is None:
        return

    def start(predictor: Predictor) -> None:
        if (model := predictor.model) is None:
            raise InputError("Only an SVM can be saved. Use Model ▸ Export Script for this one.")
        window.write_file(path, lambda _: write(model, path))

    with_predictor(window, start)


def choose_and_write_script(window: MainWindow) -> None:
    """The script reads a project: the saved one, or else a copy that is put beside it."""
    check_model(window)
    history, document = window.workbench.history, window.workbench.document
    project = None if history.modified else history.path
    suggestion = re.sub(r"\W+", "_", f"{history.name}_experiment") + ".py"
    path = ask_save_path(window, "Export Script", suggestion, {".py": "Python script"})
    if path is None:
        return

    def write(monitor: Monitor) -> list[str]:
        source = project or _free_name(path.with_suffix(PROJECT_SUFFIX))
        if project is None:
            save_project(document, source, monitor)
        data, settings = document.training_data, document.settings
        write_text(path, script_text(str(source.resolve()), {}, data, settings))
        return [] if project else [f"It reads the points from {source.name}, saved beside it."]

    window.write_file(path, write)


def _free_name(path: Path) -> Path:
    others = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(each for each in itertools.chain([path], others) if not each.exists())


def _suggested_name(window: MainWindow) -> str:
    """An identifier, so that an exported module can be imported."""
    name = window.workbench.history.name.removeprefix(SUPPORT_VECTORS)
    return re.sub(r"\W+", "_", f"{name}_svm")
