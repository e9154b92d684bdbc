"""Makes a widget of each of a lesson's controls, and keeps it in step with the lab."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from svmstudio.gui.labs.lab import Lab
from svmstudio.gui.labs.player import Player
from svmstudio.gui.labs.sliders import LinearSlider
from svmstudio.gui.widgets import LogSlider, PlainLabel, plain_caption, plain_tooltip
from svmstudio.gui.widgets.layouts import stack
from svmstudio.lessons.controls import Button, Choice, Control, Slider, Stepper, Toggle

_LETTERS_A_ROW = 28  # of buttons' captions


@dataclass(frozen=True)
class Field:
    row: QWidget  # the widget with its caption
    widget: QWidget
    show_value: Callable[[Any], object]


class ControlsForm(QWidget):
    def __init__(self, lab: Lab) -> None:
        super().__init__()
        self._lab = lab
        self.fields = {control.key: _make_field(lab, control) for control in lab.lesson.controls}
        layout = stack(self, spacing=6)
        for controls in _rows(lab.lesson.controls):
            row = QHBoxLayout()
            layout.addLayout(row)
            for control in controls:
                field = self.fields[control.key]
                field.row.setToolTip(plain_tooltip(control.tooltip))
                field.widget.setAccessibleName(control.label)
                row.addWidget(field.row)
        lab.values_changed.connect(self._refresh)
        lab.view_changed.connect(self._refresh)
        self._shown: dict[str, Any] = {}
        self._refresh()

    def _refresh(self) -> None:
        values = self._lab.values
        for control in self._lab.lesson.controls:
            field, value = self.fields[control.key], values[control.key]
            field.row.setVisible(control.is_shown(values))
            # Showing an unchanged value again would wipe out what is being typed.
            if isinstance(control, Stepper) or self._shown.get(control.key) != value:
                self._shown[control.key] = value
                field.show_value(value)


def _rows(controls: tuple[Control, ...]) -> list[list[Control]]:
    """Neighbouring buttons share a row if their captions fit."""
    rows = []
    for are_buttons, group in itertools.groupby(controls, lambda c: isinstance(c, Button)):
        run = list(group)
        fits = sum(len(control.label) + 1 for control in run) <= _LETTERS_A_ROW
        rows += [run] if are_buttons and fits else [[control] for control in run]
    return rows


def _make_field(lab: Lab, control: Control) -> Field:
    match control:
        case Slider():
            return _slider(lab, control)
        case Choice():
            box = QComboBox()
            box.addItems(control.options)
            box.setSizeAdjustPolicy(box.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.textActivated.connect(lambda text: lab.set_value(control, text))
            return Field(_captioned(control, box, QHBoxLayout), box, box.setCurrentText)
        case Toggle():
            tick = QCheckBox(plain_caption(control.label))
            tick.clicked.connect(lambda checked: lab.set_value(control, checked))
            return Field(tick, tick, tick.setChecked)
        case Button():
            button = QPushButton(plain_caption(control.label))
            button.setMinimumWidth(1)
            button.clicked.connect(lambda: lab.press(control))
            return Field(button, button, lambda _: None)
        case _:
            player = Player(control.label)
            player.changed.connect(lambda step: lab.set_value(control, step))
            return Field(player, player, lambda step: player.show_step(step, lab.view.last_step))


def _slider(lab: Lab, control: Slider) -> Field:
    name, low, high = control.label, control.low, control.high
    widget: LogSlider | LinearSlider = (
        LogSlider(name, low, high)
        if control.log
        else LinearSlider(name, low, high, whole=control.whole)
    )

    def commit(wanted: float) -> None:
        value = min(max(wanted, low), high)
        if value != wanted:
            lab.window.show_note(f"In this lesson, {name} runs from {low:g} to {high:g}.")
        value = round(value) if control.whole else value
        # Moving the knob to a rounded value would trap the arrow keys between two whole numbers.
        widget.edit.set_value(value)
        lab.set_value(control, value, widget if widget.slider.isSliderDown() else None)

    widget.changed.connect(commit)
    widget.slider.sliderReleased.connect(lab.workbench.end_gesture)
    return Field(_captioned(control, widget, QVBoxLayout), widget, widget.set_value)


def _captioned(control: Control, widget: QWidget, box: type[QHBoxLayout | QVBoxLayout]) -> QWidget:
    row = QWidget()
    layout = box(row)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(8 if box is QHBoxLayout else 0)
    caption = PlainLabel(control.label)
    caption.setMinimumWidth(6 * caption.fontMetrics().horizontalAdvance("0"))  # aligns short ones
    layout.addWidget(caption)
    layout.addWidget(widget, 1)
    return row
