"""The control of each kind of `Parameter`, for the learner's settings and for lessons alike."""

import math
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QSizePolicy, QSpinBox, QWidget

from svmstudio.base.formulas import FormulaError, latex_lines
from svmstudio.base.parameters import Choice, FormulaText, Number, Parameter, Slider, Toggle
from svmstudio.data.preparation import ClassWeights
from svmstudio.gui.drawing.rich_text import RichText
from svmstudio.gui.widgets.basic import (
    DropDown,
    Note,
    PlainLabel,
    named,
    narrow,
    plain_caption,
    plain_tooltip,
)
from svmstudio.gui.widgets.layouts import row_of, stack
from svmstudio.gui.widgets.numbers import LinearSlider, LogSlider, NumberEdit, number_edit
from svmstudio.gui.widgets.text_box import TextBox

_LONGEST_INLINE = 2  # letters of a caption that leaves a slider room beside it
_GLYPHS_IN_A_LINE = 32  # of a typeset formula, which shrinks to fit
_MOST_SPUN = 2**31 - 1


class Field(QWidget):
    changed = Signal(object, object)  # the value; the gesture, which lasts for one drag
    released = Signal()  # a drag has ended
    noted = Signal(str)

    widget: QWidget  # the main one

    def __init__(self, parameter: Parameter) -> None:
        super().__init__(toolTip=plain_tooltip(parameter.tooltip))
        self.parameter = parameter
        self._rows = stack(self, spacing=0)

    def show_value(self, value: Any) -> None:
        """Without announcing it."""

    def show_used(self, number: float | None) -> None:
        """Show what a rule has come to in the latest fit, if that is known."""

    def add_row(self, *cells: QWidget | str | None, padding: int = 3) -> QWidget:
        """The second cell takes the spare width. None is a gap."""
        items = [PlainLabel(cell) if isinstance(cell, str) else cell for cell in cells]
        second = items[1] if len(items) > 1 else None
        row = row_of(*items, stretch=second, margins=(0, padding, 0, padding))
        self._rows.addWidget(row)
        return row

    def choose(self, value: Any) -> None:
        self.changed.emit(value, None)


def make_field(parameter: Parameter) -> Field:
    match parameter:
        case Choice():
            return ChoiceField(parameter)
        case Slider():
            return SliderField(parameter)
        case Number():
            return NumberField(parameter)
        case Toggle():
            return ToggleField(parameter)
        case FormulaText():
            return FormulaField(parameter)
        case ClassWeights():
            return WeightsField(parameter)
    raise NotImplementedError(f"{type(parameter).__name__} has no control")


class ToggleField(Field):
    widget: QCheckBox

    def __init__(self, parameter: Toggle) -> None:
        super().__init__(parameter)
        self.widget = named(QCheckBox(plain_caption(parameter.label)), parameter.label)
        self.widget.clicked.connect(self.choose)
        self.add_row(self.widget)

    def show_value(self, value: bool) -> None:
        self.widget.setChecked(value)


class ChoiceField(Field):
    parameter: Choice
    widget: DropDown

    def __init__(self, parameter: Choice) -> None:
        super().__init__(parameter)
        titles = {value: parameter.text(value) for value in parameter.options}
        self.widget = narrow(DropDown(parameter.label, titles), 10)
        self.widget.activated.connect(lambda: self.choose(self.widget.currentData()))
        if parameter.section == parameter.label:  # The section's title names it.
            self.add_row(self.widget)
        else:
            self.add_row(parameter.label, *[None] * parameter.is_minor, self.widget)
        self.caption = PlainLabel(muted=True, wrap=True)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._caption_row = self.add_row(self.caption)

    def show_value(self, value: str) -> None:
        self.widget.show_value(value)
        option = self.parameter.option(value)
        self.caption.setText(option.caption if option else "")
        self._caption_row.setHidden(not self.caption.text())

    def offer(self, wanted: list[str]) -> None:
        box = self.widget
        if wanted != [box.itemData(row) for row in range(box.count())]:
            box.clear()
            for value in wanted:
                box.addItem(self.parameter.text(value), value)


class NumberField(Field):
    widget: QSpinBox | NumberEdit

    def __init__(self, parameter: Number) -> None:
        super().__init__(parameter)
        if parameter.whole:
            low, high = max(parameter.low, -_MOST_SPUN), min(parameter.high, _MOST_SPUN)
            self.widget = named(QSpinBox(minimum=int(low), maximum=int(high)), parameter.label)
            self.widget.setKeyboardTracking(False)
            self.widget.setAlignment(Qt.AlignmentFlag.AlignRight)
            self.widget.valueChanged.connect(self.choose)
        else:
            self.widget = number_edit(parameter)
            self.widget.changed.connect(self.choose)
        self.add_row(parameter.label, None, self.widget)

    def show_value(self, value: Any) -> None:
        if isinstance(self.widget, NumberEdit):
            self.widget.set_value(value)
        else:
            with QSignalBlocker(self.widget):
                self.widget.setValue(value)


class SliderField(Field):
    """With a tick for infinity or for the first rule, and a field for any alias."""

    parameter: Slider
    widget: LogSlider | LinearSlider

    def __init__(self, parameter: Slider) -> None:
        super().__init__(parameter)
        label, self._span = parameter.label, parameter.span or (parameter.low, parameter.high)
        self._drag = object()
        self._value: Any = None
        self._finite = self._middle = 1.0
        self.widget = (
            LogSlider(label, *self._span, end_stop=bool(parameter.infinity))
            if parameter.log
            else LinearSlider(label, *self._span, whole=parameter.whole)
        )
        self.widget.setAccessibleName(label)
        self.widget.changed.connect(self._commit)
        self.widget.slider.sliderReleased.connect(self._release)
        if len(label) <= _LONGEST_INLINE:
            self.add_row(label, self.widget)
        else:
            self.add_row(label, padding=0).setContentsMargins(0, 6, 0, 0)
            self.add_row(self.widget, padding=0)
        self.tick = self._make_tick()
        self.alias: NumberEdit | None = None
        cells: list[QWidget | str | None] = [self.tick, None] if self.tick else [None]
        if alias := parameter.alias:
            self.alias = number_edit(alias.parameter)
            self.alias.setToolTip(alias.parameter.tooltip)
            self.alias.changed.connect(lambda value: self.choose(alias.to_value(value)))
            cells += [alias.parameter.label, self.alias]
        if self.tick or self.alias:
            self.add_row(*cells)
        if parameter.rules:
            self.widget.set_value(self._middle)

    def show_value(self, value: Any) -> None:
        self._value = value
        if self.tick is not None:
            self.tick.setChecked(isinstance(value, str) or value == math.inf)
        if not isinstance(value, str):
            self._show_number(value)

    def show_used(self, number: float | None) -> None:
        if not isinstance(self._value, str):
            return
        if number is not None:
            self._show_number(number)
        else:
            for edit in filter(None, (self.widget.edit, self.alias)):
                edit.show_nothing()

    def _make_tick(self) -> QCheckBox | None:
        parameter = self.parameter
        if parameter.infinity:
            tick = QCheckBox(f"{parameter.infinity} ({parameter.short_label} = ∞)")
            ticked: Any = math.inf
        elif parameter.rules:
            tick = QCheckBox(f"{parameter.short_label} from the data")
            ticked = next(iter(parameter.rules))
        else:
            return None
        tick.setToolTip(parameter.rule_tooltip or plain_tooltip(parameter.tooltip))
        tick.clicked.connect(lambda on: self.choose(ticked if on else self._finite))
        return tick

    def _show_number(self, number: float) -> None:
        low, high = self._span
        # What a rule gives follows the data's units, so the slider's span must follow it.
        follows = bool(self.parameter.rules) and isinstance(self.widget, LogSlider)
        if follows and number > 0 and not 0.99 * low <= number / self._middle <= 1.01 * high:
            self._middle = min(max(number, 1e-290), 1e290)
            self.widget.set_range(self._middle * low, self._middle * high)
        self.widget.set_value(number)
        if number < math.inf:
            self._finite = number
        if self.alias is not None and self.parameter.alias is not None:
            self.alias.set_value(self.parameter.alias.from_value(number))

    def _commit(self, wanted: float) -> None:
        parameter = self.parameter
        value = min(max(wanted, parameter.low), parameter.high)
        if value != wanted:
            self.noted.emit(f"{parameter.label} runs from {parameter.low:g} to {parameter.high:g}.")
        value = round(value) if parameter.whole else value
        # Moving the knob to a rounded value would trap the arrow keys between two whole numbers.
        self.widget.edit.set_value(value)
        self.changed.emit(value, self._drag if self.widget.slider.isSliderDown() else None)

    def _release(self) -> None:
        self._drag = object()
        self.released.emit()


class FormulaField(Field):
    """Each valid state of the text is announced. One spell of typing is one gesture."""

    parameter: FormulaText
    widget: TextBox

    def __init__(self, parameter: FormulaText) -> None:
        super().__init__(parameter)
        self._value, self._typing = "", object()
        titles = {"": "Start from…"} | {text: title for title, text in parameter.examples.items()}
        self.examples = narrow(DropDown("Starting formulas", titles), 10)
        self.examples.activated.connect(self._start_from_example)
        self.widget = TextBox(parameter.label, lines=2)
        self.widget.setPlaceholderText(f"In terms of {', '.join(parameter.symbols)}")
        self.widget.textChanged.connect(self._read)
        self.widget.finished.connect(self._finish)
        self.mistake, self.typeset, self.remark = Note(muted=False), RichText(), Note()
        for widget in (self.examples, self.widget):
            self.add_row(widget)
        for note in (self.mistake, self.remark):
            note.setContentsMargins(0, 2, 0, 4)
        for line in (self.mistake, self.typeset, self.remark):
            self._rows.addWidget(line)

    def show_value(self, value: str) -> None:
        if value != self._value:
            self.widget.show_text(value)
            self._accept(value)

    def _accept(self, value: str) -> None:
        self._value = value
        self.widget.mark_mistake(None)
        self.mistake.say()
        self.examples.setCurrentIndex(max(0, self.examples.findData(value)))
        lines = latex_lines(self.parameter.term(value), self.parameter.symbols, _GLYPHS_IN_A_LINE)
        self.typeset.set_text(" ".join(f"$${line}$$" for line in lines))

    def _read(self) -> None:
        try:
            value = self.parameter.check(self.widget.toPlainText())
        except FormulaError as error:
            self.widget.mark_mistake(error)
            self.mistake.say(error.reason)
            return
        self._accept(value)
        self.changed.emit(value, self._typing)

    def _finish(self) -> None:
        self._typing = object()
        self.released.emit()

    def _start_from_example(self) -> None:
        if text := self.examples.currentData():
            self.widget.show_text(text)
            self._accept(text)
            self.choose(text)


class WeightsField(Field):
    widget: DropDown

    def __init__(self, parameter: ClassWeights) -> None:
        super().__init__(parameter)
        self.classes: tuple[str, ...] = ()
        self.weights: dict[str, NumberEdit] = {}
        self._weight_rows: list[QWidget] = []
        titles = {"equal": "Equal", "balanced": "Balanced", "custom": "By class"}
        self.widget = narrow(DropDown(parameter.label, titles), 10)
        self.widget.activated.connect(self._choose_kind)
        self.add_row(parameter.label, None, self.widget)

    def show_value(self, value: Any) -> None:
        is_custom = isinstance(value, tuple)
        self.widget.show_value("custom" if is_custom else value or "equal")
        self._list_weights(self.classes if is_custom else ())
        for name, edit in self.weights.items():
            edit.set_value(dict(value).get(name, 1.0))

    def _choose_kind(self) -> None:
        kind = self.widget.currentData()
        if kind != "custom":
            self.choose(None if kind == "equal" else kind)
        elif not self.weights:
            self.choose(tuple((name, 1.0) for name in self.classes))

    def _weigh(self, name: str, weight: float) -> None:
        weights = {other: edit.value for other, edit in self.weights.items()} | {name: weight}
        self.choose(tuple(weights.items()))

    def _list_weights(self, classes: tuple[str, ...]) -> None:
        if classes == tuple(self.weights):
            return
        for row in self._weight_rows:
            row.hide()
            row.deleteLater()
        self.weights, self._weight_rows = {}, []
        previous: QWidget = self.widget
        for name in classes:
            weight = Number(name, f"The weight of {name}", low=0, tooltip=name)
            edit = self.weights[name] = number_edit(weight)
            edit.changed.connect(partial(self._weigh, name))
            caption = PlainLabel(name, muted=True)
            caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            self._weight_rows.append(self.add_row(" ", caption, edit))
            self._weight_rows[-1].setToolTip(plain_tooltip(name))
            self.setTabOrder(previous, edit)
            previous = edit
