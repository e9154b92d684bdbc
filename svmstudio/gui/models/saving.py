"""Writes the model on the canvas to a file."""

import re
from collections.abc import Callable
from pathlib import Path

from svmstudio.gui.file_dialogs import ask_save_path
from svmstudio.gui.models.current import check_model, with_model
from svmstudio.gui.models.dialogs import show_notes
from svmstudio.gui.window import MainWindow
from svmstudio.svm.exports import EXPORTS, export_model
from svmstudio.svm.model import Model
from svmstudio.svm.stored import save_model
from svmstudio.workspace.loaded_model import SUPPORT_VECTORS

Writer = Callable[[Model, Path], list[str] | None]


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

    def start(model: Model) -> None:
        window.run_task(
            f"Writing {path.name}",
            lambda _: write(model, path) or [],
            lambda notes: show_notes(window, f"Saved {path.name}.", notes),
        )

    with_model(window, start)


def _suggested_name(window: MainWindow) -> str:
    """An identifier, so that an exported module can be imported."""
    name = window.workbench.history.name.removeprefix(SUPPORT_VECTORS)
    return re.sub(r"\W+", "_", f"{name}_svm")
