"""A lesson's part of the column: its controls, its live numbers, and the player of a run."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import QPushButton, QSizePolicy, QSlider, QToolButton, QWidget

from svmstudio.base.parameters import Parameter
from svmstudio.gui.controls.fields import Field, make_field
from svmstudio.gui.lessons.active import ActiveLesson
from svmstudio.gui.widgets.basic import PlainLabel, icon, named, plain_caption
from svmstudio.gui.widgets.layouts import ValueList, line_up, stack
from svmstudio.lessons.lesson import Button, Stepper

_LETTERS_A_ROW = 28  # of buttons' captions

# A run plays in about this long, within the limits on one step.
_PLAY_MS = 8000
_STEP_MS = (40, 600)
_THE_END = 2**31 - 1


class ControlsForm(QWidget):
    def __init__(self, active: ActiveLesson) -> None:
        super().__init__()
        self._active = active
        self.fields = {
            control.name: _make_field(active, control) for control in active.lesson.controls
        }
        layout = stack(self, spacing=2)
        for controls in _rows(active.lesson.controls):
            layout.addLayout(row := line_up(None, spacing=6))
            for control in controls:
                field = self.fields[control.name]
                field.changed.connect(partial(active.set_value, control))
                field.released.connect(active.workbench.end_gesture)
                field.noted.connect(lambda text: active.window.show_note(f"In this lesson, {text}"))
                row.addWidget(field)
        active.values_changed.connect(self._refresh)
        active.view_changed.connect(self._refresh)
        self._shown: dict[str, Any] = {}
        self._refresh()

    def _refresh(self) -> None:
        values = self._active.values
        for name, field in self.fields.items():
            field.setVisible(field.parameter.is_shown(values))
            # Showing an unchanged value again would wipe out what is being typed.
            if isinstance(field, _StepperField) or self._shown.get(name) != values[name]:
                self._shown[name] = values[name]
                field.show_value(values[name])


def _make_field(active: ActiveLesson, control: Parameter) -> Field:
    if isinstance(control, Button):
        return _ButtonField(active, control)
    return _StepperField(active, control) if isinstance(control, Stepper) else make_field(control)


def _rows(controls: tuple[Parameter, ...]) -> list[list[Parameter]]:
    """Neighbouring buttons share a row if their captions fit."""
    rows = []
    for are_buttons, group in itertools.groupby(controls, lambda c: isinstance(c, Button)):
        run = list(group)
        fits = sum(len(control.label) + 1 for control in run) <= _LETTERS_A_ROW
        rows += [run] if are_buttons and fits else [[control] for control in run]
    return rows


class Player(QWidget):
    """Steps, plays and rewinds through the numbers from 0 to a last one."""

    changed = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__()
        self._name = name
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._tick)
        self.caption = PlainLabel()
        self.slider = named(QSlider(Qt.Orientation.Horizontal), name)
        self.slider.setMaximum(0)
        self.slider.valueChanged.connect(self._announce)
        self.slider.sliderPressed.connect(self._pause)

        self._row = line_up(None, spacing=2)
        add, now = self._add_button, self.slider.value
        self.rewind = add("Rewind", "skip-backward", "Back to the start", lambda: self._go(0))
        self.back = add("Back", "step-backward", "One step back", lambda: self._go(now() - 1))
        self.play = add("Play", "play", "Play or pause", self._play_or_pause)
        self.forward = add("Step", "step-forward", "One step on", lambda: self._go(now() + 1))
        self.finish = add("Finish", "skip-forward", "Skip to the end", lambda: self._go(_THE_END))

        stack(self, self.caption, self.slider, self._row, spacing=2)

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def show_step(self, step: int, last: int) -> None:
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(last)
            self.slider.setValue(step)
        self.caption.setText(f"{self._name} {self.slider.value()} of {last}")

    def _add_button(
        self, name: str, symbol: str, tip: str, slot: Callable[[], None]
    ) -> QToolButton:
        button = named(QToolButton(), name, tip)
        button.clicked.connect(slot)
        button.setText(name)
        button.setIcon(icon(f"mdi6.{symbol}"))
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._row.addWidget(button, max(len(name), len("Pause")))
        return button

    def _announce(self, step: int) -> None:
        # Whoever has reached the end stays at the end when an edit makes the run longer.
        self.changed.emit(_THE_END if step == self.slider.maximum() else step)

    def _go(self, step: int) -> None:
        self._pause()
        self.slider.setValue(step)

    def _play_or_pause(self) -> None:
        last = self.slider.maximum()
        if self.playing or last == 0:
            self._pause()
            return
        if self.slider.value() == last:
            self.slider.setValue(0)
        self._timer.start(min(max(_PLAY_MS // last, _STEP_MS[0]), _STEP_MS[1]))
        self._dress_play_button()

    def _pause(self) -> None:
        self._timer.stop()
        self._dress_play_button()

    def _dress_play_button(self) -> None:
        name = "Pause" if self.playing else "Play"
        self.play.setText(name)
        self.play.setAccessibleName(name)
        self.play.setIcon(icon(f"mdi6.{name.lower()}"))

    def _tick(self) -> None:
        self.slider.setValue(self.slider.value() + 1)
        if self.slider.value() == self.slider.maximum():
            self._pause()


class _ButtonField(Field):
    def __init__(self, active: ActiveLesson, button: Button) -> None:
        super().__init__(button)
        self.widget = named(QPushButton(plain_caption(button.label)), button.label)
        self.widget.setMinimumWidth(1)
        self.widget.clicked.connect(lambda: active.press(button))
        self.add_row(self.widget)


class _StepperField(Field):
    widget: Player

    def __init__(self, active: ActiveLesson, stepper: Stepper) -> None:
        super().__init__(stepper)
        self._active = active
        self.widget = named(Player(stepper.label), stepper.label)
        self.widget.changed.connect(self.choose)
        self.add_row(self.widget)

    def show_value(self, value: int) -> None:
        self.widget.show_step(value, self._active.view.last_step)


class Readouts(QWidget):
    """The live numbers, and the lesson's note on what is on screen."""

    def __init__(self, active: ActiveLesson) -> None:
        super().__init__()
        self._active = active
        self.numbers = ValueList(Qt.AlignmentFlag.AlignRight)
        self.note = PlainLabel(wrap=True)
        self.note.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        stack(self, self.numbers, self.note, spacing=10)
        active.view_changed.connect(self._refresh)

    def _refresh(self) -> None:
        view = self._active.view
        self.numbers.show_values([(each.label, each.value, "") for each in view.readouts])
        self.note.setText(view.note)
