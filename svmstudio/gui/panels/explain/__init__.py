"""The Explain panel: which features matter, the errors, and the reasons for one row."""

from typing import cast

from PySide6.QtWidgets import QWidget

from svmstudio.analysis.explanation.features import has_features_to_rank
from svmstudio.analysis.explanation.words import string_column
from svmstudio.gui.panels.explain.lists import ErrorsPage, GalleryPage
from svmstudio.gui.panels.explain.pages import FeaturesPage, RowPage
from svmstudio.gui.panels.explain.text_page import TextPage
from svmstudio.gui.widgets.layouts import ScrollingArea, Tabs, stack
from svmstudio.gui.window import MainWindow
from svmstudio.workspace.rows import pixel_grid

PANEL = "Explain"


def install(window: MainWindow) -> None:
    window.add_panel(
        PANEL,
        lambda: ExplainPanel(window),
        question="Why does it predict that?",
        icon="mdi6.head-question-outline",
        tip="Which features matter, the worst errors, and why a row gets its prediction",
        shortcut="Ctrl+Shift+E",
    )

    def offer_text() -> None:
        if window.workbench.document.data.has_strings:
            cast(ExplainPanel, window.show_panel(PANEL)).show_text()

    window.workbench.history_replaced.connect(offer_text)


class ExplainPanel(QWidget):
    def __init__(self, window: MainWindow) -> None:
        super().__init__()
        self._workbench = window.workbench
        self.features, self.row = FeaturesPage(window), RowPage(window)
        self.errors, self.gallery = ErrorsPage(window), GalleryPage(window)
        self.text = TextPage(window.workbench)
        self.tabs = Tabs("Explanations")
        self.tabs.addTab(self.features, "Features")
        self.tabs.addTab(self.errors, "Errors")
        self.tabs.addTab(self.row, "This row")
        self.tabs.addTab(self.gallery, "Images")
        self._text_tab = self.tabs.addTab(ScrollingArea(self.text), "Text")
        stack(self, self.tabs, margins=(6, 4, 6, 6))
        for view in (self.errors.table, self.gallery.list):
            view.activated.connect(lambda _: self.tabs.setCurrentWidget(self.row))
        self._workbench.scene_settled.connect(self._offer_pages)
        self._offer_pages()

    def show_text(self) -> None:
        self._offer_pages()
        self.tabs.setCurrentIndex(self._text_tab)

    def _offer_pages(self) -> None:
        data = self._workbench.document.data
        self.tabs.setTabVisible(self._text_tab, data.has_strings)
        if data.has_strings:
            self.tabs.setTabText(self._text_tab, string_column(data)[0].capitalize())
        self.tabs.setTabVisible(0, has_features_to_rank(self._workbench.document))
        has_images = pixel_grid(data) is not None
        self.tabs.setTabVisible(self.tabs.indexOf(self.gallery), has_images)
