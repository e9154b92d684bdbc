"""The two areas beside the canvas: the column of controls, and the place where a panel opens."""

from collections.abc import Callable, Collection, Mapping

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from svmstudio.gui.drawing.look import appearance
from svmstudio.gui.widgets.basic import PlainLabel, icon_button
from svmstudio.gui.widgets.layouts import ScrollingArea, Section, line_up, stack

_WIDTH_IN_LINES = 17

PANEL_WIDTH = 372
_PRESENTATION_WIDTH = 420  # for the larger text


class ControlsColumn(ScrollingArea):
    """Sections, of which a lesson may show only some."""

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Expanding)
        self.sections: dict[str, Section] = {}
        self._parts: dict[Section, Mapping[QWidget, str]] = {}
        self._absent: Collection[QWidget] = ()
        self._was_expanded: dict[Section, bool] = {}
        self._names: Collection[str] | None = None
        self._folded = False
        content = QWidget()
        content.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._layout = stack(content, None, margins=(10, 8, 10, 8), spacing=12)
        self.setWidget(content)

    def add_section(
        self,
        name: str,
        title: str,
        content: QWidget,
        parts: Mapping[QWidget, str] | None = None,
        *,
        expanded: bool = True,
    ) -> Section:
        """`parts` names the pieces of `content` that can be shown one by one. It may grow."""
        section = self.sections[name] = Section(title, content, expanded=expanded)
        if parts is not None:
            self._parts[section] = parts
        self._layout.insertWidget(self._layout.count() - 1, section)
        self.show_only(self._names)
        return section

    def set_absent(self, parts: Collection[QWidget]) -> None:
        """Hide the parts that do not apply now, and any section that has no others."""
        self._absent = parts
        for section in self._parts:
            self._show_parts(section)

    def show_only(self, names: Collection[str] | None) -> None:
        """Show only these controls, or all of them for None."""
        self._names = names
        for name, section in self.sections.items():
            if section in self._parts:
                self._show_parts(section)
            else:
                section.setHidden(names is not None and name not in names)
            if names is not None:
                self._was_expanded.setdefault(section, section.expanded)
                section.set_expanded(True)
            elif section in self._was_expanded:
                section.set_expanded(self._was_expanded.pop(section))
        self.set_folded(self._folded)

    def _show_parts(self, section: Section) -> None:
        names, parts = self._names, self._parts[section]
        for part, name in parts.items():
            part.setHidden(part in self._absent or (names is not None and name not in names))
        section.setHidden(all(part.isHidden() for part in parts))

    def set_folded(self, folded: bool) -> None:
        """The user's own wish to hide the whole column."""
        self._folded = folded
        self.setHidden(folded or all(section.isHidden() for section in self.sections.values()))

    def sizeHint(self) -> QSize:
        return QSize(_WIDTH_IN_LINES * max(16, self.fontMetrics().height()), 0)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self.updateGeometry()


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
