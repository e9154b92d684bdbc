"""A titled part of a column, which a click on the title folds away."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QToolButton, QWidget

from svmstudio.gui.icons import icon
from svmstudio.gui.widgets.layouts import stack
from svmstudio.gui.widgets.text import plain_caption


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
