"""Message boxes, and file dialogs that start in the folder that was last used."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox, QWidget

from svmstudio.data.tables import ReadOptions, table_patterns
from svmstudio.plot.export import FIGURE_FORMATS

CSV_KIND = {".csv": "CSV table"}
FIGURE_KINDS = {f".{suffix}": kind for suffix, kind in FIGURE_FORMATS.items()}
TRANSPOSED = "Tables with samples in columns"
MODEL_PATTERNS = "*.json *.model"

_last_folder = Path()

Role = QMessageBox.ButtonRole


@dataclass(frozen=True)
class Answer:
    text: str
    role: QMessageBox.ButtonRole  # Enter gives the accepting answer, and Escape the rejecting one
    step: Callable[[], object] | None = None


def message_box(parent: QWidget, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    """Shows its text as it is, once it is opened. It deletes itself once it is closed."""
    box = QMessageBox(icon, "SVM Studio", "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def text_dialog(parent: QWidget, title: str, question: str, text: str) -> QInputDialog:
    """Asks for a line of text, once it is opened. It deletes itself once it is closed."""
    dialog = QInputDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setLabelText(question)
    dialog.setTextValue(text)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return dialog


def remember_folder(path: Path) -> None:
    """Start the next dialog beside this file."""
    global _last_folder
    _last_folder = path.absolute().parent


def ask_open_path(parent: QWidget, title: str, kinds: Mapping[str, str]) -> Path | None:
    """`kinds` maps a description to its patterns, as in {"Tables": "*.csv *.tsv"}."""
    return _ask_open(parent, title, kinds)[0]


def ask_table_path(parent: QWidget, title: str) -> Path | None:
    return ask_open_path(parent, title, {"Tables": table_patterns()})


def ask_new_rows(parent: QWidget, title: str) -> tuple[Path, ReadOptions] | None:
    """A table that gets no preview. The list of kinds is the one control that every system's
    file dialog has, so it is where the table is transposed.
    """
    path, kind = _ask_open(parent, title, dict.fromkeys(["Tables", TRANSPOSED], table_patterns()))
    return (path, ReadOptions(transpose=kind.startswith(TRANSPOSED))) if path else None


def _ask_open(parent: QWidget, title: str, kinds: Mapping[str, str]) -> tuple[Path | None, str]:
    filters = [*(f"{kind} ({patterns})" for kind, patterns in kinds.items()), "All files (*)"]
    name, kind = QFileDialog.getOpenFileName(parent, title, str(_last_folder), ";;".join(filters))
    if name:
        remember_folder(Path(name))
    return Path(name) if name else None, kind


def ask_save_path(
    parent: QWidget, title: str, suggestion: str | Path, kinds: Mapping[str, str]
) -> Path | None:
    """`kinds` maps a suffix to its description, as in {".png": "PNG image"}.

    A name that ends in none of the suffixes gets that of the kind chosen in the dialog.
    """
    suffixes = {f"{kind} (*{suffix})": suffix for suffix, kind in kinds.items()}
    start = str(_last_folder / suggestion)
    name, chosen = QFileDialog.getSaveFileName(parent, title, start, ";;".join(suffixes))
    if not name:
        return None
    path = Path(name)
    remember_folder(path)
    if path.suffix.lower() in kinds:
        return path
    path = Path(name + suffixes.get(chosen, next(iter(kinds))))
    # The dialog has asked about the name as it was typed, not about this one.
    return path if not os.path.lexists(path) or _may_replace(parent, path) else None


def _may_replace(parent: QWidget, path: Path) -> bool:
    buttons = QMessageBox.StandardButton
    box = message_box(parent, QMessageBox.Icon.Warning, f"{path.name} already exists. Replace it?")
    box.setStandardButtons(buttons.Yes | buttons.No)
    box.setDefaultButton(buttons.No)
    return box.exec() == buttons.Yes
