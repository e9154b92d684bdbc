"""Draws a model from a file over the points, until the user refits."""

from functools import partial
from pathlib import Path

from svmstudio.analysis.predicting import read_new_rows
from svmstudio.base.monitor import Monitor
from svmstudio.gui.projects import open_document
from svmstudio.gui.widgets.dialogs import MODEL_PATTERNS, ask_open_path, ask_table_path
from svmstudio.gui.window import MainWindow
from svmstudio.learners.svm import SvmPredictor
from svmstudio.svm.loading import read_model
from svmstudio.workspace import edits, loaded_model
from svmstudio.workspace.document import Document


def choose_model(window: MainWindow) -> None:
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
            workbench.apply(document, "Load model")
            announce()

    window.run_task(f"Loading {path.name}", read, show)


def choose_data(window: MainWindow) -> None:
    model = window.workbench.document.model
    if model is None or (path := ask_table_path(window, "Open Data Under Loaded Model")) is None:
        return

    def read(monitor: Monitor) -> tuple[Document, list[str]]:
        taker, matched = read_new_rows(path, SvmPredictor.of(model), monitor=monitor)
        document = loaded_model.over_rows(matched.dataset(), taker.model or model, path.name)
        return document, [*matched.notes, *matched.label_notes]

    def show(result: tuple[Document, list[str]]) -> None:
        document, notes = result
        open_document(window, document, partial(window.show_outcome, f"Opened {path.name}.", notes))

    window.run_task(f"Reading {path.name}", read, show)


def refit(window: MainWindow) -> None:
    window.workbench.edit("Refit", edits.refit)


def show_hint(window: MainWindow) -> None:
    document, hint = window.workbench.document, partial(window.set_hint, source="loaded model")
    if document.model is None:
        hint("")
    elif document.source.startswith(loaded_model.SUPPORT_VECTORS):
        text = "This is a loaded model, drawn over its own support vectors. Open data to judge it."
        hint(text, "Open data…", partial(choose_data, window))
    else:
        text = "This is a loaded model: it does not follow edits to the points until you refit."
        hint(text, "Refit", partial(refit, window))
