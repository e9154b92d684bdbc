"""A linear slider beside a field for its value."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QSlider, QWidget

from svmstudio.gui.widgets import NumberEdit

_POSITIONS = 200


class LinearSlider(QWidget):
    """The linear twin of `LogSlider`."""

    changed = Signal(float)

    def __init__(self, name: str, low: float, high: float, *, whole: bool) -> None:
        super().__init__()
        self._low = low
        self._notch = 1.0 if whole else (high - low) / _POSITIONS
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(self._position(high))
        self.slider.setAccessibleName(f"{name} slider")
        self.edit = NumberEdit(name, low)
        self.edit.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.setFocusProxy(self.slider)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.slider, 1)
        layout.addWidget(self.edit)
        self.slider.valueChanged.connect(self._slid)
        self.edit.changed.connect(self.changed)

    def set_value(self, value: float) -> None:
        self.edit.set_value(value)
        with QSignalBlocker(self.slider):
            self.slider.setValue(self._position(value))

    def _position(self, value: float) -> int:
        return round((value - self._low) / self._notch)

    def _slid(self, position: int) -> None:
        self.changed.emit(round(self._low + position * self._notch, 10))
