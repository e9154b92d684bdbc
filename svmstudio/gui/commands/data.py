"""The Data menu: generated points, typed points, and clearing the canvas."""

import math
from functools import partial

import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QSpinBox,
)

from svmstudio.base.limits import MAX_ROWS
from svmstudio.base.parameters import Settings
from svmstudio.base.wording import typed_number
from svmstudio.data.generators import GENERATORS, MOST_NOISE
from svmstudio.data.preparation import CLASS_WEIGHT
from svmstudio.gui.drawing.legend import class_icon
from svmstudio.gui.widgets.basic import DropDown, PlainLabel, named, ok_and_cancel
from svmstudio.gui.window import MainWindow
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document
from svmstudio.workspace.samples import generate

_LABEL = "Generate Points"

_ADVICE = "Enter adds the point and stays here for the next."


def install(window: MainWindow) -> None:
    def show(kind: type[GeneratorDialog | PointDialog]) -> None:
        dialog = window.findChild(kind) or kind(window)
        dialog.show()
        dialog.activateWindow()

    add = partial(window.add_action, "Data", group="points", toolbar=True)
    add(
        "&Generate Points…",
        partial(show, GeneratorDialog),
        tip="Generate moons, rings, spirals and other shapes",
        icon="mdi6.dice-multiple-outline",
        shortcut="Ctrl+G",
    )
    typing = add(
        "&Type Points…",
        partial(show, PointDialog),
        tip="Add points, or move the selected one, by exact coordinates",
        icon="mdi6.keyboard-outline",
        shortcut="Ctrl+Shift+A",
    )
    window.enable_when(lambda _: window.workbench.is_editable, typing)
    add(
        "&Clear Points",
        partial(window.workbench.edit, "Clear Points", edits.clear),
        tip="Remove every point",
        icon="mdi6.broom",
        shortcut="Ctrl+Del",
    )


class GeneratorDialog(QDialog):
    """The canvas is its preview. All tried in one visit is one undo step, which Cancel undoes."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window, modal=True)
        self._window = window
        self._visit = object()
        self._shown: Document | None = None
        self.setWindowTitle(_LABEL)
        self.setMinimumWidth(window.controls.sizeHint().width() - 4)
        self.shape = DropDown("Shape", {name: shape.title for name, shape in GENERATORS.items()})
        self._description = PlainLabel(wrap=True, muted=True)
        self._description.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self.count = QSpinBox(minimum=2, maximum=MAX_ROWS, value=200, singleStep=50)
        self.noise = QDoubleSpinBox(maximum=MOST_NOISE, singleStep=0.05)
        self.seed = QSpinBox(maximum=2**31 - 1)
        form = QFormLayout(self)
        form.addRow("S&hape", self.shape)
        form.addRow(self._description)
        for caption, field, tip in (
            ("&Points", self.count, "How many points"),
            ("&Noise", self.noise, "The standard deviation of the jitter added to each point"),
            ("&Seed", self.seed, "The same seed gives the same points"),
        ):
            field.setKeyboardTracking(False)
            form.addRow(caption, named(field, caption[1:], tip))
        form.addRow(ok_and_cancel(self))
        self._choose_shape()

        self.rejected.connect(self._take_back)
        self.shape.currentIndexChanged.connect(self._choose_shape)
        for field in (self.count, self.noise, self.seed):
            field.valueChanged.connect(self._generate)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not event.spontaneous():
            self._visit = object()
            toolbar = self._window.menus.toolbar
            self.move(toolbar.mapToGlobal(QPoint(2, toolbar.height() + 24)))  # Off the canvas.
            self._generate()

    def _choose_shape(self) -> None:
        generator = GENERATORS[self.shape.currentData()]
        self._description.setText(generator.description)
        self.noise.setValue(generator.noise)
        self._generate()

    def _generate(self) -> None:
        if not self.isVisible():
            return
        workbench = self._window.workbench
        # Weights by class name belong to the classes that are being replaced.
        settings = workbench.document.settings
        if isinstance(settings[CLASS_WEIGHT], tuple):
            settings = settings | Settings(class_weight=None)
        choices = self.count.value(), self.noise.value(), self.seed.value()
        make = partial(generate, self.shape.currentData(), *choices, settings)
        workbench.make_points(self.count.value(), lambda _: make(), self._show)

    def _show(self, document: Document) -> None:
        self._shown = document
        self._window.workbench.apply(document, _LABEL, self._visit)

    def _take_back(self) -> None:
        self._window.workbench.slow_edits.cancel()
        if self._window.workbench.document is self._shown:
            self._window.workbench.undo()


class PointDialog(QDialog):
    """Stays open beside the canvas. It shows the selected point, if there is just one."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._workbench = workbench = window.workbench
        self.setWindowTitle("Type Points")
        self.fields = (QLineEdit(), QLineEdit())
        self._captions = (PlainLabel(), PlainLabel())
        self.label = named(QComboBox(), "Class")
        self._classes: tuple[str, ...] = ()
        self.note = PlainLabel(_ADVICE, wrap=True, muted=True)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self.add_button = buttons.addButton("&Add", QDialogButtonBox.ButtonRole.ActionRole)
        self.add_button.setToolTip("Add a point at these coordinates")
        self.move_button = buttons.addButton("&Move", QDialogButtonBox.ButtonRole.ActionRole)
        self.move_button.setToolTip("Put the selected point at these coordinates")
        form = QFormLayout(self)
        for caption, field in zip(self._captions, self.fields, strict=True):
            form.addRow(caption, field)
        form.addRow("C&lass", self.label)
        form.addRow(self.note)
        form.addRow(buttons)
        self.add_button.setDefault(True)

        buttons.rejected.connect(self.reject)
        self.add_button.clicked.connect(lambda: window.attempt(self._add))
        self.move_button.clicked.connect(lambda: window.attempt(self._move))
        self.label.activated.connect(workbench.set_current_class)
        workbench.document_changed.connect(self._refresh)
        workbench.current_class_changed.connect(self._refresh)
        workbench.selection_changed.connect(self._show_selected)
        self._refresh()
        self._show_selected()
        self.adjustSize()
        corner = window.status.mapToGlobal(window.status.rect().topLeft())
        self.move(corner.x() + 2, corner.y() - self.height() - 32)  # Off the canvas.

    def _refresh(self) -> None:
        document = self._workbench.document
        names = document.projection.labels
        for caption, field, name in zip(self._captions, self.fields, names, strict=True):
            caption.setText(name)
            field.setAccessibleName(name)
        if document.data.classes != self._classes:
            self._classes = document.data.classes
            self.label.clear()
            for index, name in enumerate(self._classes):
                self.label.addItem(class_icon(index), name)
        self.label.setCurrentIndex(self._workbench.current_class)

    def _show_selected(self) -> None:
        rows = self._workbench.selection
        self.move_button.setEnabled(len(rows) == 1)
        if len(rows) == 1:
            point = self._workbench.document.points[rows[0]]
            for field, value in zip(self.fields, point, strict=True):
                field.setText(f"{value:.10g}")

    def _typed_point(self) -> list[float] | None:
        point = [typed_number(field.text()) for field in self.fields]
        for field, value in zip(self.fields, point, strict=True):
            if not math.isfinite(value):
                self.note.setText(f"Type a number for {field.accessibleName()}, such as 1.5.")
                field.setFocus()
                field.selectAll()
                return None
        return point

    def _add(self) -> None:
        if point := self._typed_point():
            self._window.canvas.pointer.add_point(np.array(point), self._workbench.current_class)
            self._await_next(point)

    def _move(self) -> None:
        if point := self._typed_point():
            self._workbench.edit("Move Point", edits.place_points, self._workbench.selection, point)
            self._await_next(point)

    def _await_next(self, point: list[float]) -> None:
        if not self._window.canvas.contains(point):
            self._window.canvas.fit_view()
        self.note.setText(_ADVICE)
        self.fields[0].setFocus()
        self.fields[0].selectAll()
