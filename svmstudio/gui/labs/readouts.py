"""The lesson's live numbers, and its note on what is on screen."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from svmstudio.gui.labs.lab import Lab
from svmstudio.gui.widgets import PlainLabel
from svmstudio.gui.widgets.layouts import RIGHT_ALIGNED, stack


class Readouts(QWidget):
    def __init__(self, lab: Lab) -> None:
        super().__init__()
        self._lab = lab
        self.rows: list[tuple[PlainLabel, PlainLabel]] = []
        self._grid = QGridLayout()
        self._grid.setVerticalSpacing(3)
        self._grid.setColumnStretch(1, 1)
        self.note = PlainLabel(wrap=True)
        self.note.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        layout = stack(self, spacing=10)
        layout.addLayout(self._grid)
        layout.addWidget(self.note)
        lab.view_changed.connect(self._refresh)

    def _refresh(self) -> None:
        view = self._lab.view
        while len(self.rows) < len(view.readouts):
            self._add_row()
        for index, (name, value) in enumerate(self.rows):
            used = index < len(view.readouts)
            name.setVisible(used)
            value.setVisible(used)
            if used:
                name.setText(view.readouts[index].label)
                value.setText(view.readouts[index].value)
        self.note.setText(view.note)

    def _add_row(self) -> None:
        name, value = PlainLabel(muted=True), PlainLabel(wrap=True)
        value.setAlignment(RIGHT_ALIGNED)
        value.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._grid.addWidget(name, len(self.rows), 0)
        self._grid.addWidget(value, len(self.rows), 1)
        self.rows.append((name, value))
