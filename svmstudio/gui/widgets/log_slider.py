"""A logarithmic slider beside a field that also takes values beyond the slider's ends."""

import math

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QSlider, QWidget

from svmstudio.gui.widgets.number_edit import NumberEdit

_STEPS_PER_DECADE = 24  # one step is 10%
_END_STOP_STEPS = 10


class LogSlider(QWidget):
    """With `end_stop`, the far right of the slider means infinity."""

    changed = Signal(float)

    def __init__(self, name: str, low: float, high: float, *, end_stop: bool = False) -> None:
        super().__init__()
        self._end_stop = end_stop
        self._drag = object()
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName(f"{name} slider")
        self.slider.setPageStep(_STEPS_PER_DECADE // 2)
        self.edit = NumberEdit(
            name,
            low,
            accepts=lambda value: value > 0 and (end_stop or value < math.inf),
            expected="a positive number, such as 0.5 or 1e-3",
        )
        self.edit.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.set_range(low, high)
        self.setFocusProxy(self.slider)

        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.slider, 1)
        layout.addWidget(self.edit)

        self.slider.sliderPressed.connect(self._begin_drag)
        self.slider.valueChanged.connect(self._slid)
        self.edit.changed.connect(self._typed)

    @property
    def value(self) -> float:
        return self.edit.value

    @property
    def gesture(self) -> object | None:
        """The same object throughout one drag, so that the drag is one undo step."""
        return self._drag if self.slider.isSliderDown() else None

    def set_range(self, low: float, high: float) -> None:
        self._top = _position(high)
        with QSignalBlocker(self.slider):
            self.slider.setRange(_position(low), self._top + _END_STOP_STEPS * self._end_stop)
        self.set_value(self.value)

    def set_value(self, value: float) -> None:
        """Show a value without announcing it."""
        self.edit.set_value(value)
        if not self.slider.isSliderDown():
            at_end = value == math.inf
            position = self.slider.maximum() if at_end else min(_position(value), self._top)
            with QSignalBlocker(self.slider):
                self.slider.setValue(position)

    def _begin_drag(self) -> None:
        self._drag = object()

    def _slid(self, position: int) -> None:
        if position <= self._top:
            value = float(f"{10 ** (position / _STEPS_PER_DECADE):.3g}")
        elif self.value == math.inf and not self.slider.isSliderDown():
            value = float(f"{10 ** (self._top / _STEPS_PER_DECADE):.3g}")  # A key leaves the stop.
        else:
            value = math.inf
        self.set_value(value)
        self.changed.emit(value)

    def _typed(self, value: float) -> None:
        self.set_value(value)
        self.changed.emit(value)


def _position(value: float) -> int:
    return round(math.log10(max(value, 1e-300)) * _STEPS_PER_DECADE)
