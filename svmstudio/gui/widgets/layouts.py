"""Rows, columns, folding sections and scrolling areas."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from svmstudio.gui.widgets.buttons import icon
from svmstudio.gui.widgets.text import plain_caption

RIGHT_ALIGNED = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def stack(parent: QWidget, spacing: int = -1) -> QVBoxLayout:
    """A column with no margins. The default spacing is the style's."""
    layout = QVBoxLayout(parent)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    return layout


def row_of(*widgets: QWidget, stretch: int | None = None) -> QWidget:
    """`stretch` is the position of the widget that takes the spare width."""
    row = QWidget()
    layout = QHBoxLayout(row)
    layout.setContentsMargins(0, 0, 0, 0)
    for position, widget in enumerate(widgets):
        layout.addWidget(widget, int(position == stretch))
    return row


class ScrollingArea(QScrollArea):
    """Has no frame, and lets its content fill it."""

    def __init__(self, content: QWidget | None = None) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        if content is not None:
            self.setWidget(content)


class Section(QWidget):
    def __init__(self, title: str, content: QWidget, *, expanded: bool = True) -> None:
        super().__init__()
        self.content = content
        self.header = QToolButton(autoRaise=True)
        self.header.setText(plain_caption(title))
        self.header.setAccessibleName(title)
        self.header.setToolTip("Show or hide this section")
        self.header.setProperty("heading", True)
        self.header.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.header.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.header.clicked.connect(self._toggle)

        layout = stack(self, spacing=4)
        layout.addWidget(self.header)
        layout.addWidget(content)
        self.set_expanded(expanded)

    @property
    def expanded(self) -> bool:
        return not self.content.isHidden()

    def set_expanded(self, expanded: bool) -> None:
        self.content.setVisible(expanded)
        self.header.setIcon(icon("mdi6.chevron-down" if expanded else "mdi6.chevron-right"))

    def _toggle(self) -> None:
        self.set_expanded(not self.expanded)
