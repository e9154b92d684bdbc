"""Asks for the user's images, and trains a detector on them with progress and Cancel."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from svmstudio.base.errors import InputError
from svmstudio.base.monitor import Monitor
from svmstudio.detector.annotations import read_scenes
from svmstudio.detector.layout import Layout
from svmstudio.detector.scenes import Scene, read_folder
from svmstudio.detector.training import Recipe, Trained, train_on_crops, train_on_scenes
from svmstudio.gui.file_dialogs import ask_table_path
from svmstudio.gui.jobs import LatestJob
from svmstudio.gui.widgets import JobProgress, PlainLabel


@dataclass(frozen=True)
class Outcome:
    trained: Trained
    example: Scene | None  # one of the user's scenes, to show the detector on


class PathField(QWidget):
    def __init__(self, name: str, advice: str, is_folder: bool = True) -> None:
        super().__init__()
        self.name, self._is_folder = name, is_folder
        self.edit = QLineEdit(placeholderText=advice)
        self.edit.setToolTip(advice)
        self.edit.setAccessibleName(name)
        button = QPushButton("Choose…", autoDefault=False)
        button.setAccessibleName(f"Choose the {name.lower()}")
        button.clicked.connect(self._choose)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.edit, 1)
        row.addWidget(button)

    def _choose(self) -> None:
        chosen = (
            QFileDialog.getExistingDirectory(self, self.name, self.edit.text())
            if self._is_folder
            else ask_table_path(self, self.name)
        )
        if chosen:
            self.edit.setText(str(chosen))


class TrainingDialog(QDialog):
    trained = Signal(object)  # an Outcome

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Train a Detector")
        self.setMinimumWidth(560)
        self.kind = QComboBox()
        self.kind.setAccessibleName("Train from")
        self.kind.addItems(["Folders of positive and negative images", "Scenes and their boxes"])
        self.paths = (
            PathField("Positives", "Images of one centred object, with a little room round it"),
            PathField("Negatives", "Images without the object"),
            PathField("Scenes", "A folder of photographs"),
            PathField("Boxes", "A CSV file of image,x,y,w,h", is_folder=False),
        )
        self.sides = [QSpinBox(minimum=24, maximum=256, singleStep=8, suffix=" px") for _ in "wh"]
        self.messages = QPlainTextEdit(readOnly=True)
        self.messages.setAccessibleName("Messages")
        self.messages.hide()
        self.job = LatestJob(self)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self.start = buttons.addButton("Train", QDialogButtonBox.ButtonRole.AcceptRole)

        self._fields = QWidget()
        self._form = QFormLayout(self._fields)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.addRow("Train from", self.kind)
        for field in self.paths:
            self._form.addRow(field.name, field)
        for box, name, pixels in zip(self.sides, ("width", "height"), (64, 128), strict=True):
            box.setValue(pixels)
            box.setAccessibleName(f"Window {name}")
            self._form.addRow(f"Window {name}", box)
        layout = QVBoxLayout(self)
        layout.addWidget(self._fields)
        layout.addWidget(PlainLabel("A window of 64 × 128 pixels suits people.", muted=True))
        for widget in (self.messages, JobProgress(self.job), buttons):
            layout.addWidget(widget)

        self.kind.currentIndexChanged.connect(self._show_fields)
        buttons.accepted.connect(self._train)
        buttons.rejected.connect(self.reject)
        self.rejected.connect(self.job.cancel)
        self.job.result.connect(self._receive)
        self.job.failed.connect(self._say)
        self.job.busy_changed.connect(self._fields.setDisabled)
        self.job.busy_changed.connect(self.start.setDisabled)
        self._show_fields()

    @property
    def _wanted(self) -> tuple[PathField, ...]:
        return self.paths[2:] if self.kind.currentIndex() else self.paths[:2]

    def _show_fields(self) -> None:
        for field in self.paths:
            self._form.setRowVisible(field, field in self._wanted)

    def _train(self) -> None:
        self.messages.clear()
        self.messages.hide()
        names = {field.name: field.edit.text().strip() for field in self._wanted}
        size = self.sides[0].value(), self.sides[1].value()
        self.job.submit(partial(_train, names, size))

    def _receive(self, result: tuple[list[str], Outcome]) -> None:
        notes, outcome = result
        self.trained.emit(outcome)
        if notes:
            self._say("\n".join(["The detector is trained.", *notes]))
        else:
            self.accept()

    def _say(self, text: str) -> None:
        self.messages.setPlainText(text)
        self.messages.show()


def _train(
    names: dict[str, str], size: tuple[int, int], monitor: Monitor
) -> tuple[list[str], Outcome]:
    """Runs on a worker thread. Returns the notes on what was skipped, too."""
    if not all(names.values()):
        raise InputError(f"Choose both the {' and the '.join(names).lower()}.")
    first, second = (Path(os.path.expanduser(name)) for name in names.values())  # noqa: PTH111
    layout, reading, training = Layout(*size), monitor.part(0, 0.05), monitor.part(0.05, 1)
    notes: list[str] = []
    try:
        if "Scenes" in names:
            scenes = read_scenes(first, second, layout, notes.append, reading)
            trained = train_on_scenes(scenes, Recipe(layout), training)
            return notes, Outcome(trained, Scene.of_pixels(scenes[0].name, scenes[0].read()))
        crops = read_folder(first, layout, notes.append, reading.part(0, 0.5))
        backgrounds = read_folder(second, layout, notes.append, reading.part(0.5, 1))
        return notes, Outcome(train_on_crops(crops, backgrounds, Recipe(layout), training), None)
    except InputError as error:
        raise InputError("\n".join([str(error), *notes])) from error
