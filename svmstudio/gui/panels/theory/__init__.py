"""The Theory panel: a known distribution as the data's source."""

from PySide6.QtWidgets import QWidget

from svmstudio.gui.panels.theory.editor import DistributionEditor
from svmstudio.gui.widgets.basic import action_check_box
from svmstudio.gui.widgets.layouts import ScrollingArea, stack
from svmstudio.gui.window import MainWindow

PANEL = "Theory"


def install(window: MainWindow) -> None:
    window.add_panel(
        PANEL,
        lambda: TheoryPanel(window),
        icon="mdi6.chart-bell-curve",
        tip="Draw points from a known distribution, so that the true risk can be computed",
        shortcut="Ctrl+D",
    )
    window.add_action(
        "Data",
        "&Known Distribution",
        lambda: window.show_panel(PANEL),
        tip="Draw points from Gaussian mixtures, so that the true risk can be computed",
        icon="mdi6.chart-bell-curve",
        group="generate",
    )


class TheoryPanel(ScrollingArea):
    def __init__(self, window: MainWindow) -> None:
        super().__init__()
        self.editor = DistributionEditor(window)
        bayes = action_check_box("Draw the Bayes boundary", window.action("Bayes Boundary"))
        stack(content := QWidget(), self.editor, bayes, None, margins=None)
        self.setWidget(content)
