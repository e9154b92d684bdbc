"""The detector lesson's buttons, and the mouse on its photograph."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QWidget

from svmstudio.base.monitor import Monitor
from svmstudio.detector.images import IMAGE_SUFFIXES, read_image
from svmstudio.detector.scenes import Scene
from svmstudio.detector.stored import save_detector
from svmstudio.gui.file_dialogs import ask_open_path, ask_save_path
from svmstudio.gui.labs.classroom import Classroom
from svmstudio.gui.labs.vision.training_dialog import Outcome, TrainingDialog
from svmstudio.gui.widgets.buttons import push_button
from svmstudio.gui.window import MainWindow
from svmstudio.lessons.lesson import Change

_BUTTONS = Qt.MouseButton.LeftButton | Qt.MouseButton.RightButton
_HINT = "detector"


class DetectorPanel(QWidget):
    def __init__(self, window: MainWindow) -> None:
        super().__init__()
        lab = cast(Classroom, window.extensions["lessons"]).lab
        assert lab is not None
        self._window, self._lab, self._is_open = window, lab, True
        self.dialog = TrainingDialog(self)
        self.dialog.trained.connect(self._use)
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(0, 0, 0, 0)
        self.train = self._add("Train…", "Train a detector on your own images", self.dialog.open)
        self.open = self._add("Photograph…", "Run the detector on your own image", self._ask_image)
        self.save = self._add("Save…", "Save the detector that you have trained", self._ask_to_save)
        self.save.setEnabled(lab.values["trained"] is not None)
        window.canvas.viewport().installEventFilter(self)
        self._show_axes(False)
        window.drop_handlers.insert(0, self._take_drop)
        window.set_hint("Click or drag on the photograph to move the dashed window.", source=_HINT)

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
        self._lab.apply(Change({"at": tuple(self._window.canvas.to_data(event.position()))}))
        return True

    def open_image(self, path: Path) -> None:
        def read(_: Monitor) -> Scene:
            return Scene.of_pixels(path.name, read_image(path))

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
        if path := ask_open_path(self, "Open a photograph", {"Images": patterns}):
            self.open_image(path)

    def _take_drop(self, path: Path) -> bool:
        if is_image := path.suffix.lower() in IMAGE_SUFFIXES:
            self.open_image(path)
        return is_image

    def _ask_to_save(self) -> None:
        if path := ask_save_path(self, "Save the detector", "detector.json", {".json": "Detector"}):
            save = partial(save_detector, self._lab.values["trained"].detector, path)
            note = partial(self._window.show_note, f"Saved {path.name}")
            self._window.run_task(f"Saving {path.name}", lambda _: save(), lambda _: note())

    def _use(self, outcome: Outcome) -> None:
        self.save.setEnabled(True)
        photograph = outcome.example or self._lab.values["photograph"]
        self._show(trained=outcome.trained, photograph=photograph, threshold=0.0)

    def _show(self, **values: object) -> None:
        if self._is_open:
            self._lab.apply(Change({**values, "at": None, "next": 0, "size": 1.0}))
            self._window.canvas.fit_view()
