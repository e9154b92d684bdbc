"""What the detector lesson adds to its page: the user's own images, to train on and to search."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QSpinBox,
    QWidget,
)

from svmstudio.base.errors import InputError
from svmstudio.base.monitor import Monitor
from svmstudio.detector.annotations import read_annotated
from svmstudio.detector.images import IMAGE_SUFFIXES, AnnotatedImage, read_folder, read_image
from svmstudio.detector.model import STYLES, Detector, Layout, save_detector
from svmstudio.detector.training import Recipe, Trained, train_on_crops, train_on_images
from svmstudio.gui.jobs import LatestJob
from svmstudio.gui.lessons.controller import LessonController
from svmstudio.gui.projects import Projects
from svmstudio.gui.widgets.basic import DropDown, PlainLabel, named, push_button
from svmstudio.gui.widgets.dialogs import ask_open_path, ask_table_path
from svmstudio.gui.widgets.layouts import line_up, stack
from svmstudio.gui.widgets.progress import JobProgress
from svmstudio.gui.window import MainWindow
from svmstudio.lessons.experiment import Change
from svmstudio.workspace.work import Work

_BUTTONS = Qt.MouseButton.LeftButton | Qt.MouseButton.RightButton
_HINT = "detector"
_DRAGGING = "Click or drag on the photograph to move the dashed window."


@dataclass(frozen=True)
class TrainingResult:
    trained: Trained
    example: AnnotatedImage | None  # one of the user's scenes, to show the detector on


class DetectorWork(Work[Detector]):
    """The last detector that the user has trained in a window."""

    kind = name = "detector"
    suffix = ".json"

    def __init__(self, detector: Detector) -> None:
        super().__init__(None)
        self.detector = detector

    @property
    def state(self) -> Detector:
        return self.detector

    def write(self, state: Detector, path: Path, monitor: Monitor) -> None:
        save_detector(state, path)


class PathField(QWidget):
    def __init__(self, name: str, advice: str, is_folder: bool = True) -> None:
        super().__init__()
        self.name, self._is_folder = name, is_folder
        self.edit = named(QLineEdit(placeholderText=advice), name, advice)
        button = named(QPushButton("Choose…", autoDefault=False), f"Choose the {name.lower()}")
        button.clicked.connect(self._choose)
        line_up(self, self.edit, button, stretch=self.edit)

    def _choose(self) -> None:
        chosen = (
            QFileDialog.getExistingDirectory(self, self.name, self.edit.text())
            if self._is_folder
            else ask_table_path(self, self.name)
        )
        if chosen:
            self.edit.setText(str(chosen))


class TrainingDialog(QDialog):
    trained = Signal(object)  # an TrainingResult

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Train a Detector")
        self.setMinimumWidth(560)
        self.kind = named(QComboBox(), "Train from")
        self.kind.addItems(["Folders of positive and negative images", "Scenes and their boxes"])
        self.paths = (
            PathField("Positives", "Images of one centred object, with a little room round it"),
            PathField("Negatives", "Images without the object"),
            PathField("Scenes", "A folder of photographs"),
            PathField("Boxes", "A CSV file of image,x,y,w,h", is_folder=False),
        )
        self.sides = [QSpinBox(minimum=24, maximum=256, singleStep=8, suffix=" px") for _ in "wh"]
        self.messages = named(QPlainTextEdit(readOnly=True), "Messages")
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
            self._form.addRow(f"Window {name}", named(box, f"Window {name}"))
        titles = {
            "dalal-triggs": "Dalal and Triggs: 3,780 features",
            "lecture": "The lecture's: 1,024 features",
        }
        self.style_list = DropDown("Layout", titles)
        self._form.addRow("Layout", self.style_list)
        advice = PlainLabel(
            "A window of 64 × 128 pixels suits people, and has these counts.", muted=True
        )
        parts = self._fields, advice, self.messages, JobProgress(self.job), buttons
        stack(self, *parts, margins=None)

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
        self.job.submit(partial(_train, names, size, self.style_list.currentData()))

    def _receive(self, answer: tuple[list[str], TrainingResult]) -> None:
        notes, result = answer
        self.trained.emit(result)
        if notes:
            self._say("\n".join(["The detector is trained.", *notes]))
        else:
            self.accept()

    def _say(self, text: str) -> None:
        self.messages.setPlainText(text)
        self.messages.show()


def _train(
    names: dict[str, str], size: tuple[int, int], style: str, monitor: Monitor
) -> tuple[list[str], TrainingResult]:
    """Runs on a worker thread. Returns the notes on what was skipped, too."""
    if not all(names.values()):
        raise InputError(f"Choose both the {' and the '.join(names).lower()}.")
    first, second = (Path(os.path.expanduser(name)) for name in names.values())  # noqa: PTH111
    bins, block = STYLES[style]
    layout = Layout(*size, bins=bins, block=block)
    reading, training = monitor.part(0, 0.05), monitor.part(0.05, 1)
    notes: list[str] = []
    try:
        if "Scenes" in names:
            images = read_annotated(first, second, layout, notes.append, reading)
            trained = train_on_images(images, Recipe(layout), training)
            example = AnnotatedImage.of_pixels(images[0].name, images[0].read())
            return notes, TrainingResult(trained, example)
        crops = read_folder(first, layout, notes.append, reading.part(0, 0.5))
        backgrounds = read_folder(second, layout, notes.append, reading.part(0.5, 1))
        return notes, TrainingResult(
            train_on_crops(crops, backgrounds, Recipe(layout), training), None
        )
    except InputError as error:
        raise InputError("\n".join([str(error), *notes])) from error


class DetectorPanel(QWidget):
    def __init__(self, window: MainWindow) -> None:
        super().__init__()
        active = cast(LessonController, window.extensions["lessons"]).active
        assert active is not None
        self._window, self._active, self._is_open = window, active, True
        self.dialog = TrainingDialog(self)
        self.dialog.trained.connect(self._use)
        self._row = stack(self, spacing=3)
        self.train = self._add("Train…", "Train a detector on your own images", self.dialog.open)
        self._add("Photograph…", "Run the detector on your own image", self._ask_image)
        self.save = self._add("Save…", "Save the detector that you have trained", self._ask_to_save)
        self.save.setEnabled(active.values["trained"] is not None)
        window.canvas.viewport().installEventFilter(self)
        self._show_axes(False)
        window.drop_handlers.insert(0, self._take_drop)
        can_move = "at" in active.step.controls
        window.set_hint(
            _DRAGGING if can_move else "Drop a photograph here to search it.", source=_HINT
        )

    def leave(self) -> None:
        self._is_open = False
        self.dialog.reject()
        self._window.canvas.viewport().removeEventFilter(self)
        self._show_axes(True)
        self._window.drop_handlers.remove(self._take_drop)
        self._window.set_hint("", source=_HINT)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """On the photograph, the mouse moves the window and adds no points."""
        if not (isinstance(event, QMouseEvent) and event.buttons() & _BUTTONS):
            return False
        self._active.apply(
            Change(
                {"at": tuple(self._window.canvas.to_data(event.position()).tolist()), "moved": True}
            )
        )
        return True

    def open_image(self, path: Path) -> None:
        def read(_: Monitor) -> AnnotatedImage:
            return AnnotatedImage.of_pixels(path.name, read_image(path))

        self._window.run_task(f"Opening {path.name}", read, lambda s: self._show(photograph=s))

    def _show_axes(self, shown: bool) -> None:
        for side in ("bottom", "left"):
            self._window.canvas.showAxis(side, shown)

    def _add(self, text: str, tip: str, slot: Callable[[], object]) -> QPushButton:
        button = push_button(text, tip, lambda: self._window.attempt(slot))
        button.setAccessibleName(tip)
        self._row.addWidget(button)
        return button

    def _ask_image(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in IMAGE_SUFFIXES)
        if path := ask_open_path(self, "Open Photograph", {"Images": patterns}):
            self.open_image(path)

    def _take_drop(self, path: Path) -> bool:
        if is_image := path.suffix.lower() in IMAGE_SUFFIXES:
            self.open_image(path)
        return is_image

    def _ask_to_save(self) -> None:
        extensions = self._window.extensions
        cast(Projects, extensions["projects"]).save_as(cast(DetectorWork, extensions["detector"]))

    def _use(self, result: TrainingResult) -> None:
        self.save.setEnabled(True)
        detector = result.trained.detector
        work = self._window.extensions.setdefault("detector", DetectorWork(detector))
        assert isinstance(work, DetectorWork)
        work.detector = detector
        self._window.workbench.declare(work)
        photograph = result.example or self._active.values["photograph"]
        self._show(trained=result.trained, photograph=photograph, threshold=0.0)

    def _show(self, **values: object) -> None:
        if self._is_open:
            self._active.apply(Change({**values, "moved": False, "next": 0, "size": 1.0}))
            self._window.canvas.fit_view()
