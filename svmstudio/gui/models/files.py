"""Model files: drawing a loaded model until the user refits, and saving or exporting one."""

import itertools
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QInputDialog

from svmstudio.analysis.predicting import read_new_rows
from svmstudio.analysis.script import script_text
from svmstudio.base.errors import InputError
from svmstudio.base.files import write_text
from svmstudio.base.monitor import Monitor
from svmstudio.gui.projects import open_document
from svmstudio.gui.widgets.dialogs import MODEL_PATTERNS, ask_new_rows, ask_open_path, ask_save_path
from svmstudio.gui.window import MainWindow
from svmstudio.learners import LEARNER, LEARNERS
from svmstudio.learners.predictor import Predictor
from svmstudio.learners.svm import SvmPredictor
from svmstudio.svm.exports import EXPORTS, export_model
from svmstudio.svm.exports.c import DEFAULT_PREFIX, check_prefix
from svmstudio.svm.loading import read_model
from svmstudio.svm.model import Model
from svmstudio.svm.stored import save_model
from svmstudio.workspace import edits, loaded_model
from svmstudio.workspace.document import Document
from svmstudio.workspace.loaded_model import SUPPORT_VECTORS
from svmstudio.workspace.project import PROJECT_SUFFIX, save_project
from svmstudio.workspace.scene import Scene

Writer = Callable[[Model, Path], list[str] | None]


def install(window: MainWindow) -> None:
    _add_loading_actions(window)
    add = partial(window.add_action, "Model", group="model files")
    save = add(
        "&Save Model…",
        partial(_choose_and_save, window),
        tip="Save the model on the canvas as JSON, for svmstudio predict and load_model",
        icon="mdi6.content-save-cog-outline",
        shortcut="Ctrl+Shift+M",
    )
    menu = window.add_submenu("Model", "E&xport Model", group="model files")
    for name, export in EXPORTS.items():
        window.add_action(
            menu,
            f"&{export.title}…",
            partial(_choose_and_export, window, name),
            tip=f"Export {export.description}",
        )
    window.add_action(
        menu,
        "C &with a Prefix…",
        partial(_choose_prefix, window),
        tip="Export C with names of its own, so that one program can hold several models",
    )
    add(
        "Export Scri&pt…",
        partial(_choose_and_write_script, window),
        tip="Write a short scikit-learn script that repeats this experiment",
        icon="mdi6.language-python",
    )

    def follow_learner() -> None:
        has_file = LEARNERS[window.workbench.document.settings[LEARNER]].has_model_file
        save.setEnabled(has_file)
        menu.setEnabled(has_file)

    window.workbench.document_changed.connect(follow_learner)
    follow_learner()


def _add_loading_actions(window: MainWindow) -> None:
    add = partial(window.add_action, "Model", group="loaded model")
    add(
        "&Load Model…",
        partial(_choose_model, window),
        tip="Draw a saved model, or one from LIBSVM, over the points",
        icon="mdi6.import",
    )
    open_data = add(
        "Open &Data Under Loaded Model…",
        partial(_choose_data, window),
        tip="Replace the points with a labelled table, and keep the loaded model",
    )
    refit = add(
        "&Refit",
        partial(window.workbench.edit, "Refit", edits.refit),
        tip="Replace the loaded model with one trained on the points",
        icon="mdi6.refresh",
        shortcut="Ctrl+R",
    )

    def follow_document() -> None:
        is_loaded = window.workbench.document.model is not None
        open_data.setEnabled(is_loaded)
        refit.setEnabled(is_loaded)
        _show_hint(window)

    window.workbench.document_changed.connect(follow_document)
    follow_document()


def _choose_model(window: MainWindow) -> None:
    if path := ask_open_path(window, "Load Model", {"Models": MODEL_PATTERNS}):
        open_model(window, path)


def open_model(window: MainWindow, path: Path) -> None:
    """Over the user's points as one undo step, or else in a new project of its support vectors."""
    workbench, notes = window.workbench, list[str]()
    before = workbench.own_history.document
    announce = partial(window.show_outcome, f"Loaded {path.name}.", notes)

    def read(monitor: Monitor) -> tuple[Document, bool]:
        model = read_model(path, notes.append)
        document = loaded_model.over_document(before, model)
        if document is None:
            return loaded_model.over_support_vectors(model, path.name), False
        if len(document.data.features) < len(before.data.features):
            notes.append("The features that the model does not use were left out.")
        return document, True

    def show(result: tuple[Document, bool]) -> None:
        document, keeps_points = result
        if not keeps_points:
            open_document(window, document, announce)
        elif workbench.own_history.document is not before:  # Edited while the file was read.
            open_model(window, path)
        else:
            workbench.give_back()
            workbench.apply(document, "Load Model")
            announce()

    window.run_task(f"Loading {path.name}", read, show)


def _choose_data(window: MainWindow) -> None:
    model = window.workbench.document.model
    if model is None or not (chosen := ask_new_rows(window, "Open Data Under Loaded Model")):
        return
    path, options = chosen

    def read(monitor: Monitor) -> tuple[Document, list[str]]:
        taker, matched = read_new_rows(path, SvmPredictor.of(model), options, monitor)
        document = loaded_model.over_rows(
            matched.dataset(task=model.task), taker.model or model, path.name
        )
        return document, [*matched.notes, *matched.label_notes]

    def show(result: tuple[Document, list[str]]) -> None:
        document, notes = result
        open_document(window, document, partial(window.show_outcome, f"Opened {path.name}.", notes))

    window.run_task(f"Reading {path.name}", read, show)


def _show_hint(window: MainWindow) -> None:
    document, hint = window.workbench.document, partial(window.set_hint, source="loaded model")
    if document.model is None:
        hint("")
    elif not len(document) or document.source.startswith(SUPPORT_VECTORS):
        over = "drawn over its own support vectors" if len(document) else "with no points under it"
        text = f"This is a loaded model, {over}. Open data to judge it."
        hint(text, "Open data…", partial(_choose_data, window))
    else:
        text = "This is a loaded model: it does not follow edits to the points until you refit."
        hint(text, "Refit", window.action("Refit").trigger)


def _choose_and_save(window: MainWindow) -> None:
    _choose_and_write(window, "Save Model", "SVM Studio model", ".json", save_model)


def _choose_prefix(window: MainWindow) -> None:
    check_model(window)
    prefix, accepted = QInputDialog.getText(
        window, "Export Model to C", "Prefix, as in NAME_predict:", text=DEFAULT_PREFIX
    )
    if accepted:
        check_prefix(prefix.strip())
        _choose_and_export(window, "c", prefix=prefix.strip())


def _choose_and_export(window: MainWindow, to: str, **options: str) -> None:
    def write(model: Model, path: Path) -> list[str]:
        return export_model(model, path, to, **options)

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


def _choose_and_write_script(window: MainWindow) -> None:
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
