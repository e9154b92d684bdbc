"""The inspector's page for the model: its formula, its figures, and the overlays."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFormLayout, QGridLayout, QVBoxLayout, QWidget

from svmstudio.analysis.inspection.facts import Fact, comparison, discriminant, model_facts
from svmstudio.analysis.inspection.overlays import OVERLAYS
from svmstudio.gui.drawing.rich_text import RichText
from svmstudio.gui.panels.inspector.reader import Reader
from svmstudio.gui.widgets import PlainLabel, Section, plain_tooltip
from svmstudio.gui.widgets.buttons import action_check_box


class FactList(QWidget):
    """Keeps its labels, because the values change with every frame of a drag."""

    def __init__(self) -> None:
        super().__init__()
        self.facts: Sequence[Fact] = ()
        self._labels: list[tuple[PlainLabel, PlainLabel]] = []
        self._form = QFormLayout(self)
        self._form.setContentsMargins(6, 0, 6, 0)
        self._form.setVerticalSpacing(3)
        self._form.setHorizontalSpacing(14)

    def set_facts(self, facts: Sequence[Fact]) -> None:
        self.facts = facts
        while len(self._labels) < len(facts):
            self._labels.append((PlainLabel(muted=True), value := PlainLabel(wrap=True)))
            value.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            self._form.addRow(*self._labels[-1])
        for index in range(len(self._labels)):
            self._form.setRowVisible(index, index < len(facts))
        for fact, labels in zip(facts, self._labels, strict=False):
            for label, text in zip(labels, (fact.name, fact.value), strict=True):
                label.setText(text)
                label.setToolTip(plain_tooltip(fact.tip))


class ModelPage(QWidget):
    def __init__(self, reader: Reader, switches: Mapping[str, QAction]) -> None:
        super().__init__()
        self._reader = reader
        self.message = PlainLabel(wrap=True, muted=True)
        self.formula = RichText()
        self.formula.setAccessibleName("The discriminant")
        self.figures, self.changes = FactList(), FactList()
        self._refit = Section("Loaded model → refit", self.changes)

        boxes = QWidget()
        grid = QGridLayout(boxes)
        grid.setContentsMargins(6, 0, 6, 0)
        for index, (name, action) in enumerate(switches.items()):
            box = action_check_box(OVERLAYS[name].title, action)
            grid.addWidget(box, index // 2, index % 2)

        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 6, 0, 0)
        for widget in (self.message, self.formula, self.figures, self._refit):
            layout.addWidget(widget)
        layout.addStretch(1)
        self._overlays = Section("Draw on the canvas", boxes)
        layout.addWidget(self._overlays)

    def refresh(self) -> None:
        readings, loaded = self._reader.readings, self._reader.loaded
        lines, changes, message = [], [], "Solving…"
        if readings is not None:
            message = readings.result.message
            if readings.model is not None and readings.choice is not None:
                lines = discriminant(readings, readings.model, readings.choice)
            elif readings.model is not None:
                message = message or "Choose one machine above to see its formula, w and b."
            if loaded is not None and readings.result.fit is not None:
                changes = comparison(loaded, readings)
        self.message.setText(message)
        self.message.setVisible(bool(message))
        self.formula.set_text("".join(f"$${line}$$" for line in lines))
        self.figures.set_facts(model_facts(readings) if readings else ())
        self.changes.set_facts(changes)
        self._overlays.setVisible(readings is None or readings.has_multipliers)
        self._refit.setVisible(bool(changes))
