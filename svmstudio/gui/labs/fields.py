"""A lesson's controls in the column, kept in step with the lab."""

import itertools
from functools import partial
from typing import Any

from PySide6.QtWidgets import QHBoxLayout, QPushButton, QWidget

from svmstudio.base.parameters import Parameter
from svmstudio.gui.controls.fields import Field, make_field
from svmstudio.gui.labs.lab import Lab
from svmstudio.gui.labs.player import Player
from svmstudio.gui.widgets import plain_caption
from svmstudio.gui.widgets.layouts import stack
from svmstudio.lessons.lesson import Button, Stepper

_LETTERS_A_ROW = 28  # of buttons' captions


class ControlsForm(QWidget):
    def __init__(self, lab: Lab) -> None:
        super().__init__()
        self._lab = lab
        self.fields = {control.name: _make_field(lab, control) for control in lab.lesson.controls}
        layout = stack(self, spacing=2)
        for controls in _rows(lab.lesson.controls):
            row = QHBoxLayout()
            row.setSpacing(6)
            layout.addLayout(row)
            for control in controls:
                field = self.fields[control.name]
                field.changed.connect(partial(lab.set_value, control))
                field.released.connect(lab.workbench.end_gesture)
                field.noted.connect(lambda text: lab.window.show_note(f"In this lesson, {text}"))
                row.addWidget(field)
        lab.values_changed.connect(self._refresh)
        lab.view_changed.connect(self._refresh)
        self._shown: dict[str, Any] = {}
        self._refresh()

    def _refresh(self) -> None:
        values = self._lab.values
        for name, field in self.fields.items():
            field.setVisible(field.parameter.is_shown(values))
            # Showing an unchanged value again would wipe out what is being typed.
            if isinstance(field, _StepperField) or self._shown.get(name) != values[name]:
                self._shown[name] = values[name]
                field.show_value(values[name])


class _ButtonField(Field):
    def __init__(self, lab: Lab, button: Button) -> None:
        super().__init__(button)
        self.widget = QPushButton(plain_caption(button.label))
        self.widget.setAccessibleName(button.label)
        self.widget.setMinimumWidth(1)
        self.widget.clicked.connect(lambda: lab.press(button))
        self.add_row(self.widget)


class _StepperField(Field):
    widget: Player

    def __init__(self, lab: Lab, stepper: Stepper) -> None:
        super().__init__(stepper)
        self._lab = lab
        self.widget = Player(stepper.label)
        self.widget.setAccessibleName(stepper.label)
        self.widget.changed.connect(self.choose)
        self.add_row(self.widget)

    def show_value(self, value: int) -> None:
        self.widget.show_step(value, self._lab.view.last_step)


def _make_field(lab: Lab, control: Parameter) -> Field:
    if isinstance(control, Button):
        return _ButtonField(lab, control)
    return _StepperField(lab, control) if isinstance(control, Stepper) else make_field(control)


def _rows(controls: tuple[Parameter, ...]) -> list[list[Parameter]]:
    """Neighbouring buttons share a row if their captions fit."""
    rows = []
    for are_buttons, group in itertools.groupby(controls, lambda c: isinstance(c, Button)):
        run = list(group)
        fits = sum(len(control.label) + 1 for control in run) <= _LETTERS_A_ROW
        rows += [run] if are_buttons and fits else [[control] for control in run]
    return rows
