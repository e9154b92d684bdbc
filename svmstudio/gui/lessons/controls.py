"""A lesson's part of the column: its controls, its live numbers, and the player of a run."""

import itertools
import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import (
    QAbstractButton,
    QGridLayout,
    QMenu,
    QPushButton,
    QSizePolicy,
    QSlider,
    QToolButton,
    QWidget,
)

from svmstudio.base.parameters import Choice, Parameter
from svmstudio.data.tables import write_for_excel
from svmstudio.gui.controls.fields import ChoiceField, Field, make_field
from svmstudio.gui.lessons.active import ActiveStep
from svmstudio.gui.widgets.basic import PlainLabel, icon, named, plain_caption
from svmstudio.gui.widgets.dialogs import CSV_KIND, ask_save_path
from svmstudio.gui.widgets.layouts import RIGHT_ALIGNED, line_up, stack
from svmstudio.lessons.experiment import THE_END, Button, Stepper

_LETTERS_A_ROW = 28  # of buttons' captions

_STEP_MS = (40, 600)  # the limits on one step of a run that plays


class ControlsForm(QWidget):
    def __init__(self, active: ActiveStep) -> None:
        super().__init__()
        self._active = active
        offered = tuple(control for control in active.controls if control.section is not None)
        self.fields = {control.name: _make_field(active, control) for control in offered}
        charts = active.experiment.charts
        self.stage = ChoiceField(
            Choice("stage", "Stage", options=charts, tooltip="The large chart, or the canvas")
        )
        self.stage.changed.connect(lambda name, _: active.put_on_stage(name))
        layout = stack(self, self.stage, spacing=4)
        for controls in _rows(offered):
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
        sitting = self._active.sitting
        self.setDisabled(sitting.awaits_prediction)
        stage, lacking = self._active.stage, self._active.output.lacks
        charts = {*self._active.experiment.charts}.difference(lacking).union(stage)
        self.stage.offer([name for name in self.stage.parameter.options if name in charts])
        self.stage.show_value(stage[0])
        # Another chart could give the answer away.
        is_open_question = (
            sitting.step.display.stage != sitting.step.revealed.stage and not sitting.is_revealed
        )
        self.stage.setHidden(is_open_question or len(charts) < 2)
        for name, field in self.fields.items():
            # Showing an unchanged value again would wipe out what is being typed.
            if isinstance(field, _StepperField) or self._shown.get(name) != values[name]:
                self._shown[name] = values[name]
                field.show_value(values[name])


def _make_field(active: ActiveStep, control: Parameter) -> Field:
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

    def __init__(self, name: str, seconds: float) -> None:
        super().__init__()
        self._name, self._duration = name, round(1000 * seconds)
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._tick)
        self.caption = PlainLabel()
        self.slider = named(QSlider(Qt.Orientation.Horizontal), name)
        self.slider.setMaximum(0)
        self.slider.valueChanged.connect(self._announce)
        self.slider.sliderPressed.connect(self._pause)

        self._row = line_up(None, spacing=2)
        add, now = self._add_button, self.slider.value
        add("Rewind", "skip-backward", "Back to the start", lambda: self._go(0))
        add("Back", "step-backward", "One step back", lambda: self._go(now() - 1))
        self.play = add("Play", "play", "Play or pause", self._play_or_pause)
        add("Step", "step-forward", "One step on", lambda: self._go(now() + 1))
        add("Finish", "skip-forward", "Skip to the end", lambda: self._go(THE_END))

        stack(self, self.caption, self.slider, self._row, margins=(0, 3, 0, 0), spacing=4)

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
        self.changed.emit(THE_END if step == self.slider.maximum() else step)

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
        self._timer.start(min(max(self._duration // last, _STEP_MS[0]), _STEP_MS[1]))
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
    def __init__(self, active: ActiveStep, button: Button) -> None:
        super().__init__(button)
        self.widget = named(QPushButton(plain_caption(button.label)), button.label)
        self.widget.setMinimumWidth(1)
        self.widget.clicked.connect(lambda: active.press(button))
        self.add_row(self.widget)


class _StepperField(Field):
    widget: Player

    def __init__(self, active: ActiveStep, stepper: Stepper) -> None:
        super().__init__(stepper)
        self._active = active
        self.widget = named(Player(stepper.label, stepper.seconds), stepper.label)
        self.widget.changed.connect(self.choose)
        self.add_row(self.widget)

    def show_value(self, value: int) -> None:
        self.widget.show_step(value, self._active.output.last_step)


class Readouts(QWidget):
    """The live numbers, each on one line, and the experiment's note on what is on screen."""

    def __init__(self, active: ActiveStep) -> None:
        super().__init__()
        self._active = active
        self.rows: list[list[PlainLabel]] = []  # a name, and a cell for each column
        self.note = PlainLabel(wrap=True, muted=True)
        self.note.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(10)
        self._grid.setVerticalSpacing(3)
        self._grid.setColumnStretch(0, 1)
        stack(self, self._grid, self.note, spacing=10)
        active.view_changed.connect(self._refresh)
        active.judged.connect(self._refresh)

    def _refresh(self) -> None:
        for index, (name, text) in enumerate(_readings(self._active)):
            texts = [name, *text.split("\t", 1)]
            if index == len(self.rows):
                self.rows.append([PlainLabel(muted=True), PlainLabel(), PlainLabel()])
            row, is_split = self.rows[index], len(texts) == 3
            if row[0].parent() is None or row[2].isHidden() == is_split:
                self._grid.addWidget(row[0], index, 0)
                self._grid.addWidget(row[1], index, 1, 1, 1 if is_split else 2, RIGHT_ALIGNED)
                self._grid.addWidget(row[2], index, 2, RIGHT_ALIGNED)
                for label, is_used in zip(row, (True, True, is_split), strict=True):
                    label.setVisible(is_used)
            for label, words in zip(row, [*texts, ""], strict=False):
                label.setText(words)
        self.note.setText(self._active.output.note)


def _readings(active: ActiveStep) -> list[tuple[str, str]]:
    readouts = (
        (active.experiment.readouts[name], active.output.numbers.get(name, math.nan))
        for name in active.sitting.display.readouts
    )
    return [(readout.label, readout.text(value)) for readout, value in readouts]


def mirror_buttons(menu: QMenu, holders: Iterable[QWidget | None]) -> None:
    """Refill `menu` with the buttons and check boxes that the holders now offer."""
    menu.clear()
    for holder in filter(None, holders):
        for button in holder.findChildren(QAbstractButton):
            # A dialog that the holder has opened is its child too.
            if button.window() is holder.window() and button.isVisibleTo(holder):
                action = menu.addAction(button.text())
                action.setToolTip(button.toolTip())
                action.setEnabled(button.isEnabled())
                action.setCheckable(button.isCheckable())
                action.setChecked(button.isChecked())
                action.triggered.connect(button.click)
    if menu.isEmpty():
        menu.addAction("This step has no buttons").setEnabled(False)


def export_numbers(active: ActiveStep) -> None:
    values, last = active.values, active.output.last_step
    chosen = [
        (c.label, str(min(values[c.name], last) if isinstance(c, Stepper) else values[c.name]))
        for c in active.controls
        if c.section is not None and not isinstance(c, Button)
    ]
    rows = [(name, _cell(text)) for name, text in [*chosen, *_readings(active)]]
    window, suggestion = active.window, f"{active.sitting.history.name}.csv"
    if path := ask_save_path(window, "Export Numbers", suggestion, CSV_KIND):
        window.write_file(path, lambda _: write_for_excel(path, ("quantity", "value"), rows))


def _cell(text: str) -> str | float:
    """A spreadsheet does not read the typographic minus sign as part of a number."""
    try:
        return float(text.replace("−", "-"))
    except ValueError:
        return text.replace("\t", ", ")
