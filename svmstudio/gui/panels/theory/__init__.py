"""The panel that makes a known distribution the data's source."""

from PySide6.QtWidgets import QWidget

from svmstudio.gui.panels.theory.editor import DistributionEditor
from svmstudio.gui.widgets.basic import action_check_box
from svmstudio.gui.widgets.layouts import ScrollingArea, stack
from svmstudio.gui.window import MainWindow

PANEL = "Known Distribution"


def install(window: MainWindow) -> None:
    window.add_panel(
        PANEL,
        lambda: TheoryPanel(window),
        icon="mdi6.chart-bell-curve",
        tip="Draw points from Gaussian mixtures, so that theory's true risk can be computed",
        shortcut="Ctrl+D",
        menu="Data",
        group="points",
    )


class TheoryPanel(ScrollingArea):
    def __init__(self, window: MainWindow) -> None:
        super().__init__()
        self.editor = DistributionEditor(window)
        bayes = action_check_box("Draw the Bayes boundary", window.action("Bayes Boundary"))
        stack(content := QWidget(), self.editor, bayes, None, margins=None)
        self.setWidget(content)
