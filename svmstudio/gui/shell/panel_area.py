"""The canvas with the open panels beside it: one, or two where the window is wide."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QSplitter, QWidget

from svmstudio.gui.drawing.look import appearance
from svmstudio.gui.widgets.basic import PlainLabel, icon_button
from svmstudio.gui.widgets.layouts import Tabs, line_up, stack

Build = Callable[[], QWidget]

_NARROWEST = 372
_NARROWEST_PRESENTING = 420  # for the larger text
_WIDEST_UNASKED = 460
_CANVAS_BESIDE_TWO = 600


class _Panel(QWidget):
    """A heading over one page, or over a tab for each of several. A page is built when shown."""

    def __init__(self, name: str, question: str, builders: Mapping[str, Build]) -> None:
        super().__init__()
        self.name, self.builders = name, builders
        self._pages: dict[str, QWidget] = {}
        self._tabs = Tabs(f"{name} pages")
        self._tabs.setObjectName("panelPages")
        self._tabs.setTabBarAutoHide(True)
        for page in builders:
            self._tabs.addTab(QWidget(), page)
        # A page's own wishes must not make the window larger than the screen.
        self._tabs.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._tabs.currentChanged.connect(lambda: self.turn_to(self.page))
        title, asks = PlainLabel(name), PlainLabel(question, muted=True)
        title.setProperty("heading", True)
        self.close_button = icon_button("mdi6.close", "Close panel", "Close this panel")

        parts = title, asks, self.close_button
        header = line_up(None, *parts, stretch=asks, margins=(8, 4, 2, 0), spacing=10)
        stack(self, header, self._tabs, stretch=self._tabs, margins=(2, 0, 2, 0), spacing=0)

    @property
    def page(self) -> str:
        return list(self.builders)[self._tabs.currentIndex()]

    def turn_to(self, page: str) -> QWidget:
        index = list(self.builders).index(page)
        if page not in self._pages:
            self._pages[page] = self.builders[page]()
            stack(self._tabs.widget(index), self._pages[page])
            self._pages[page].show()
        self._tabs.setCurrentIndex(index)
        return self._pages[page]


class PanelArea(QSplitter):
    """Wherever a name is asked for, that of a panel or of one of its pages will do."""

    changed = Signal()

    def __init__(self, middle: QWidget) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=1)
        self.chosen_width = 0  # of a panel, once the user has dragged its edge
        self._panels: dict[str, _Panel] = {}
        self._open: list[_Panel] = []  # in the order of opening
        self.addWidget(middle)
        self.setStretchFactor(0, 1)
        self.splitterMoved.connect(self._note_width)
        appearance().changed.connect(self._fit)

    @property
    def names(self) -> list[str]:
        """Of every page."""
        return [name for name, panel in self._panels.items() if name in panel.builders]

    @property
    def open_pages(self) -> list[str]:
        return [panel.page for panel in self._open]

    def is_open(self, name: str) -> bool:
        return any(name in (panel.name, panel.page) for panel in self._open)

    def add_panel(self, name: str, question: str, pages: Mapping[str, Build]) -> None:
        panel = _Panel(name, question, pages)
        panel.close_button.clicked.connect(lambda: self.hide_panel(name))
        panel.hide()
        self.addWidget(panel)
        self._panels |= dict.fromkeys([name, *pages], panel)

    def show_panel(self, name: str) -> QWidget:
        """The first of two panels stays, so that others can be tried beside it."""
        panel = self._panels[name]
        page = panel.turn_to(name if name in panel.builders else panel.page)
        if panel not in self._open:
            self._arrange([*self._open[: self._capacity() - 1], panel])
        return page

    def hide_panel(self, name: str | None = None) -> None:
        """Without a name, all."""
        self._arrange([each for each in self._open if name and each is not self._panels[name]])

    def minimumSizeHint(self) -> QSize:
        """A second panel does not keep the window wide: it closes."""
        return super().minimumSizeHint() - QSize(_narrowest() * (len(self._open) > 1), 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        self._arrange(self._open[-self._capacity() :])

    def _capacity(self) -> int:
        return 2 if self.width() >= _CANVAS_BESIDE_TWO + 2 * _narrowest() else 1

    def _arrange(self, wanted: list[_Panel]) -> None:
        before, self._open = self._open, wanted
        for panel in before:
            if panel not in wanted:
                panel.hide()
        for panel in wanted:
            panel.setMinimumWidth(_narrowest())
            panel.show()
        if wanted != before:
            self._share_width()
            self.changed.emit()

    def _share_width(self) -> None:
        width = self.chosen_width or min(self.width() // 4, _WIDEST_UNASKED)
        if len(self._open) > 1:
            width = min(width, (self.width() - _CANVAS_BESIDE_TWO) // 2)
        width = max(width, _narrowest())
        sizes = [width * (self.widget(index) in self._open) for index in range(1, self.count())]
        self.setSizes([self.width() - sum(sizes) - len(self._open) * self.handleWidth(), *sizes])

    def _note_width(self) -> None:
        self.chosen_width = sum(self.sizes()[1:]) // max(1, len(self._open))


def _narrowest() -> int:
    return _NARROWEST_PRESENTING if appearance().look.scale > 1 else _NARROWEST
