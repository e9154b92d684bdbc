"""The column of controls beside the canvas."""

from collections.abc import Collection, Mapping

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from svmstudio.gui.widgets.layouts import ScrollingArea, Section, stack

_WIDTH_IN_LINES = 17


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
