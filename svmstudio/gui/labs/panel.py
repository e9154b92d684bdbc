"""The Lessons panel: the catalogue, or the open lesson's page under its title."""

from collections.abc import Iterable

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QToolButton, QVBoxLayout, QWidget

from svmstudio.gui.labs.catalogue import Catalogue
from svmstudio.gui.labs.page import LessonPage
from svmstudio.gui.widgets import PlainLabel

_INVITATION = "Choose a lesson. Your own work is set aside, and comes back when you leave."


class LessonPanel(QWidget):
    def __init__(self, actions: Iterable[QAction]) -> None:
        super().__init__()
        self.page: LessonPage | None = None
        self.catalogue = Catalogue()
        self._invitation = PlainLabel(_INVITATION, wrap=True, muted=True)
        self.title = PlainLabel(wrap=True)
        self.title.setProperty("heading", True)
        self._header = QWidget()
        row = QHBoxLayout(self._header)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(0)
        row.addWidget(self.title, 1)
        for action in actions:
            button = QToolButton(autoRaise=True)
            button.setDefaultAction(action)
            button.setAccessibleName(action.iconText())
            row.addWidget(button)

        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(6, 0, 2, 4)
        self._layout.setSpacing(4)
        self._layout.addWidget(self._header)
        self._layout.addWidget(self._invitation)
        self._layout.addWidget(self.catalogue, 1)
        self.set_page(None)

    def set_page(self, page: LessonPage | None, title: str = "") -> None:
        if self.page is not None:
            self.page.leave()
            self.page.hide()
            self.page.deleteLater()
        self.page = page
        self.title.setText(title)
        self._header.setVisible(page is not None)
        self._invitation.setVisible(page is None)
        self.catalogue.setVisible(page is None)
        if page is not None:
            self._layout.addWidget(page, 1)
