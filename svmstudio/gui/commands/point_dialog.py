"""Points by exact coordinates, as homework gives them."""

import math

from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QLineEdit

from svmstudio.base.wording import typed_number
from svmstudio.gui.drawing.swatches import class_icon
from svmstudio.gui.widgets import PlainLabel
from svmstudio.gui.window import MainWindow
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document

_ADVICE = "Enter adds the point and stays here for the next."


class PointDialog(QDialog):
    """Stays open beside the canvas. It shows the selected point, if there is just one."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._workbench = workbench = window.workbench
        self.setWindowTitle("Type Points")
        self.fields = (QLineEdit(), QLineEdit())
        self._captions = (PlainLabel(), PlainLabel())
        self.label = QComboBox()
        self.label.setAccessibleName("Class")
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
            document, test = (
                self._workbench.document,
                self._window.canvas.pointer.paints_test_points,
            )
            added = edits.add_points(document, point, self._workbench.current_class, test=test)
            self._apply(added, "Add Point", point)

    def _move(self) -> None:
        if point := self._typed_point():
            moved = edits.place_points(self._workbench.document, self._workbench.selection, point)
            self._apply(moved, "Move Point", point)

    def _apply(self, document: Document, label: str, point: list[float]) -> None:
        self._workbench.apply(document, label)
        if not self._window.canvas.contains(point):
            self._window.canvas.fit_view()
        self.note.setText(_ADVICE)
        self.fields[0].setFocus()
        self.fields[0].selectAll()
