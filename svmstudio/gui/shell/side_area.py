"""The one place beside the canvas where a panel opens."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from svmstudio.gui.drawing.look import appearance
from svmstudio.gui.widgets.buttons import icon_button
from svmstudio.gui.widgets.layouts import line_up, stack
from svmstudio.gui.widgets.text import PlainLabel

PANEL_WIDTH = 372
_PRESENTATION_WIDTH = 420  # for the larger text


class SideArea(QWidget):
    """Shows one panel at a time. Each is built when it is first shown."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.current: str | None = None
        self._builders: dict[str, Callable[[], QWidget]] = {}
        self._panels: dict[str, QWidget] = {}
        self._stack = QStackedWidget()
        # A panel's own wishes must not make the window larger than the screen.
        self._stack.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._title = PlainLabel()
        self._title.setProperty("heading", True)
        close = icon_button("mdi6.close", "Close panel", "Close this panel")
        close.clicked.connect(self.hide_panel)

        header = line_up(None, self._title, close, stretch=self._title, margins=(8, 4, 2, 0))
        stack(self, header, self._stack, stretch=self._stack, margins=(2, 0, 2, 0), spacing=0)
        appearance().changed.connect(self._fit_width)
        self._fit_width()
        self.hide()

    @property
    def names(self) -> list[str]:
        return list(self._builders)

    def add_panel(self, name: str, build: Callable[[], QWidget]) -> None:
        self._builders[name] = build

    def show_panel(self, name: str) -> QWidget:
        if name not in self._panels:
            self._panels[name] = self._builders[name]()
            self._stack.addWidget(self._panels[name])
        self._stack.setCurrentWidget(self._panels[name])
        self._title.setText(name)
        self._become(name)
        return self._panels[name]

    def hide_panel(self) -> None:
        self._become(None)

    def _fit_width(self) -> None:
        self.setMinimumWidth(_PRESENTATION_WIDTH if appearance().look.scale > 1 else PANEL_WIDTH)

    def _become(self, name: str | None) -> None:
        if name != self.current:
            self.current = name
            self.setVisible(name is not None)
            self.changed.emit()
