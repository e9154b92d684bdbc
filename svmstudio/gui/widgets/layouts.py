"""Rows, columns, tabs, folding sections and scrolling areas."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFormLayout,
    QFrame,
    QLayout,
    QScrollArea,
    QSizePolicy,
    QTabWidget,
    QToolButton,
    QWidget,
)

from svmstudio.gui.widgets.basic import PlainLabel, icon, named, plain_caption, plain_tooltip

RIGHT_ALIGNED = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter

Item = QWidget | QLayout | None  # None is a gap, which takes spare room if no item does
Margins = tuple[int, int, int, int] | None  # left, top, right and bottom; None for the style's
_FLUSH = (0, 0, 0, 0)


def _box(
    direction: QBoxLayout.Direction,
    parent: QWidget | None,
    *items: Item,
    stretch: Item = None,
    margins: Margins = _FLUSH,
    spacing: int = -1,
) -> QBoxLayout:
    """`stretch` is the item that takes the spare room. The spacing -1 is the style's.

    Without a parent, the layout is an item for another.
    """
    layout = QBoxLayout(direction, parent)
    if margins is not None:
        layout.setContentsMargins(*margins)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(int(stretch is None))
        elif isinstance(item, QLayout):
            layout.addLayout(item, int(item is stretch))
        else:
            layout.addWidget(item, int(item is stretch))
    return layout


stack = partial(_box, QBoxLayout.Direction.TopToBottom)
line_up = partial(_box, QBoxLayout.Direction.LeftToRight)


def row_of(*items: Item, stretch: Item = None, margins: Margins = _FLUSH) -> QWidget:
    """A row that can be hidden as a whole."""
    line_up(row := QWidget(), *items, stretch=stretch, margins=margins)
    return row


class ScrollingArea(QScrollArea):
    """Has no frame, and lets its content fill it."""

    def __init__(self, content: QWidget | None = None) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        if content is not None:
            self.setWidget(content)


class Tabs(QTabWidget):
    def __init__(self, name: str) -> None:
        super().__init__(documentMode=True)
        self.setAccessibleName(name)

    def setTabVisible(self, index: int, visible: bool) -> None:
        """Qt forgets to lay the bar out again if a change is followed by a call that makes none."""
        if visible != self.isTabVisible(index):
            super().setTabVisible(index, visible)


class ValueList(QWidget):
    """Names beside their values. It keeps its labels, because a drag changes every frame."""

    def __init__(self, align: Qt.AlignmentFlag, margin: int = 0, gap: int = -1) -> None:
        super().__init__()
        self._align = align
        self.rows: list[tuple[PlainLabel, PlainLabel]] = []
        self._form = QFormLayout(self, horizontalSpacing=gap, verticalSpacing=3)
        self._form.setContentsMargins(margin, 0, margin, 0)

    def show_values(self, values: Sequence[tuple[str, str, str]]) -> None:
        """Each is a name, a value and a tooltip."""
        while len(self.rows) < len(values):
            self.rows.append((PlainLabel(muted=True), value := PlainLabel(wrap=True)))
            value.setAlignment(self._align | Qt.AlignmentFlag.AlignVCenter)
            value.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            self._form.addRow(*self.rows[-1])
        for index in range(len(self.rows)):
            self._form.setRowVisible(index, index < len(values))
        for (*texts, tip), labels in zip(values, self.rows, strict=False):
            for label, text in zip(labels, texts, strict=True):
                label.setText(text)
                label.setToolTip(tip and plain_tooltip(tip))


class Section(QWidget):
    def __init__(self, title: str, content: QWidget, *, expanded: bool = True) -> None:
        super().__init__()
        self.content = content
        self.header = named(QToolButton(autoRaise=True), title, "Show or hide this section")
        self.header.setText(plain_caption(title))
        self.header.setProperty("heading", True)
        self.header.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.header.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.header.clicked.connect(lambda: self.set_expanded(not self.expanded))

        stack(self, self.header, content, spacing=4)
        self.set_expanded(expanded)

    @property
    def expanded(self) -> bool:
        return not self.content.isHidden()

    def set_expanded(self, expanded: bool) -> None:
        self.content.setVisible(expanded)
        self.header.setIcon(icon("mdi6.chevron-down" if expanded else "mdi6.chevron-right"))
