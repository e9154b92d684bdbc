"""The stepper's buttons and slider, which play a run."""

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QSlider, QToolButton, QWidget

from svmstudio.gui.icons import icon
from svmstudio.gui.widgets import PlainLabel
from svmstudio.gui.widgets.layouts import stack

# A run plays in about this long, within the limits on one step.
_PLAY_MS = 8000
_STEP_MS = (40, 600)
_THE_END = 2**31 - 1


class Player(QWidget):
    """Steps, plays and rewinds through the numbers from 0 to a last one."""

    changed = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__()
        self._name = name
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._tick)
        self.caption = PlainLabel()
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(0)
        self.slider.setAccessibleName(name)
        self.slider.valueChanged.connect(self._announce)
        self.slider.sliderPressed.connect(self._pause)

        self._row = QHBoxLayout()
        self._row.setSpacing(2)
        self.rewind = self._button("Rewind", "skip-backward", "Back to the start")
        self.back = self._button("Back", "step-backward", "One step back")
        self.play = self._button("Play", "play", "Play or pause")
        self.forward = self._button("Step", "step-forward", "One step on")
        self.finish = self._button("Finish", "skip-forward", "Skip to the end")
        self.rewind.clicked.connect(lambda: self._go(0))
        self.back.clicked.connect(lambda: self._go(self.slider.value() - 1))
        self.play.clicked.connect(self._play_or_pause)
        self.forward.clicked.connect(lambda: self._go(self.slider.value() + 1))
        self.finish.clicked.connect(lambda: self._go(self.slider.maximum()))

        layout = stack(self, spacing=2)
        layout.addWidget(self.caption)
        layout.addWidget(self.slider)
        layout.addLayout(self._row)

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def show_step(self, step: int, last: int) -> None:
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(last)
            self.slider.setValue(step)
        self.caption.setText(f"{self._name} {self.slider.value()} of {last}")

    def _button(self, name: str, symbol: str, tooltip: str) -> QToolButton:
        button = QToolButton()
        button.setText(name)
        button.setIcon(icon(f"mdi6.{symbol}"))
        button.setToolTip(tooltip)
        button.setAccessibleName(name)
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
