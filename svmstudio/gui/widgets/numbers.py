"""Numbers to type or to slide. The field beside a slider also takes values beyond its ends."""

import math
from collections.abc import Callable

from PySide6.QtCore import QEvent, QPoint, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QSlider, QToolTip, QWidget

from svmstudio.base.parameters import Number
from svmstudio.base.wording import typed_number, with_minus
from svmstudio.gui.widgets.basic import named, plain_tooltip
from svmstudio.gui.widgets.layouts import line_up

_POSITIONS = 200
_STEPS_PER_DECADE = 24  # one step is 10%
_END_STOP_STEPS = 10


def _format_number(value: float, digits: int = 4) -> str:
    return "∞" if value == math.inf else f"{value:.{digits}g}"


def format_position(x: float, y: float) -> str:
    across, up = (f"{v:.1f}" if 1e3 <= abs(v) < 1e12 else f"{v:.4g}" for v in (x, y))
    return with_minus(f"({across}, {up})")


class NumberEdit(QLineEdit):
    """Text that `accepts` refuses is put back, with a note that says what is `expected`."""

    changed = Signal(float)

    def __init__(
        self,
        name: str,
        value: float = 0.0,
        *,
        accepts: Callable[[float], bool] = math.isfinite,
        expected: str = "a number",
    ) -> None:
        super().__init__()
        self.value = value
        self._accepts = accepts
        self._expected = expected
        self.setAccessibleName(name)
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.set_value(value)
        self.editingFinished.connect(self.commit)

    def set_value(self, value: float) -> None:
        """Show a value without announcing it."""
        if self.isModified() and value == self.value:
            return  # A new frame must not wipe what is being typed.
        self.value = value
        texts = [_format_number(value, digits) for digits in (6, 4, 3)]
        self.setText(next((text for text in texts if len(text) <= 6), texts[-1]))
        self._shown = self.text()

    def show_nothing(self) -> None:
        """The value is not known yet."""
        if not self.isModified():
            self.clear()
            self.setModified(False)
            self._shown = ""

    def commit(self) -> None:
        # The text is rounded, so merely passing through the field must not change the value.
        if self.text() == self._shown and not self.isModified():
            return
        value = typed_number(self.text())
        self.setModified(False)
        if math.isnan(value) or not self._accepts(value):
            note = f"{self.accessibleName()} cannot be “{self.text()}”. Type {self._expected}."
            QToolTip.showText(self.mapToGlobal(QPoint(0, self.height())), plain_tooltip(note))
            self.set_value(self.value)
        else:
            self.set_value(value)
            self.changed.emit(value)

    def event(self, event: QEvent) -> bool:
        """With nothing typed, Undo and Redo are the document's."""
        keys = QKeySequence.StandardKey
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            travels = event.matches(keys.Undo) or event.matches(keys.Redo)
            if travels and not self.isModified():
                return False
        return super().event(event)

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance("0" * 9), super().sizeHint().height())


def number_edit(number: Number) -> NumberEdit:
    return NumberEdit(number.label, accepts=number.allows, expected=number.expected)


class _SliderWithEdit(QWidget):
    changed = Signal(float)

    def __init__(self, name: str, edit: NumberEdit) -> None:
        super().__init__()
        self.slider, self.edit = named(QSlider(Qt.Orientation.Horizontal), f"{name} slider"), edit
        edit.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        line_up(self, self.slider, edit, stretch=self.slider)
        self.slider.valueChanged.connect(lambda position: self._take(self._value_at(position)))
        edit.changed.connect(self._take)

    @property
    def value(self) -> float:
        return self.edit.value

    def set_range(self, low: float, high: float) -> None:
        with QSignalBlocker(self.slider):
            self.slider.setRange(self._position(low), self._position(high))

    def set_value(self, value: float) -> None:
        """Show a value without announcing it."""
        self.edit.set_value(value)
        if not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                self.slider.setValue(self._position(value))

    def _take(self, value: float) -> None:
        self.set_value(value)
        self.changed.emit(value)

    def _position(self, value: float) -> int:
        raise NotImplementedError

    def _value_at(self, position: int) -> float:
        raise NotImplementedError


class LinearSlider(_SliderWithEdit):
    def __init__(self, name: str, low: float, high: float, *, whole: bool) -> None:
        super().__init__(name, NumberEdit(name, low))
        self._low, self._high = low, high
        self._notch = 1.0 if whole else (high - low) / _POSITIONS
        self.set_range(low, high)

    def _position(self, value: float) -> int:
        return round((min(max(value, self._low), self._high) - self._low) / self._notch)

    def _value_at(self, position: int) -> float:
        return round(self._low + position * self._notch, 10)


class LogSlider(_SliderWithEdit):
    """With `end_stop`, the far right of the slider means infinity."""

    def __init__(self, name: str, low: float, high: float, *, end_stop: bool = False) -> None:
        edit = NumberEdit(
            name,
            low,
            accepts=lambda value: value > 0 and (end_stop or value < math.inf),
            expected="a positive number, such as 0.5 or 1e-3",
        )
        super().__init__(name, edit)
        self._end_stop = end_stop
        self.slider.setPageStep(_STEPS_PER_DECADE // 2)
        self.set_range(low, high)

    def set_range(self, low: float, high: float) -> None:
        self._top = _steps(high)
        super().set_range(low, math.inf if self._end_stop else high)
        self.set_value(self.value)

    def _position(self, value: float) -> int:
        return self._top + _END_STOP_STEPS if value == math.inf else min(_steps(value), self._top)

    def _value_at(self, position: int) -> float:
        leaves_the_stop = self.value == math.inf and not self.slider.isSliderDown()  # by a key
        if position > self._top and not leaves_the_stop:
            return math.inf
        return float(f"{10 ** (min(position, self._top) / _STEPS_PER_DECADE):.3g}")


def _steps(value: float) -> int:
    return round(math.log10(max(value, 1e-300)) * _STEPS_PER_DECADE)
