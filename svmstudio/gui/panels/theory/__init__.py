"""The Theory panel: a known distribution as the data's source, and the SVM's rivals."""

from PySide6.QtWidgets import QWidget

from svmstudio.gui.panels.theory.editor import DistributionEditor
from svmstudio.gui.panels.theory.rivals import ComparisonTable, RivalOverlays
from svmstudio.gui.widgets.layouts import ScrollingArea, Section, stack
from svmstudio.gui.window import MainWindow

PANEL = "Theory"


def install(window: MainWindow) -> None:
    overlays = RivalOverlays(window)
    window.add_panel(
        PANEL,
        lambda: TheoryPanel(window, overlays),
        icon="mdi6.chart-bell-curve",
        tip="Draw points from a known distribution, and compare the SVM with other classifiers",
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
    def __init__(self, window: MainWindow, overlays: RivalOverlays) -> None:
        super().__init__()
        self.editor = DistributionEditor(window)
        self.table = ComparisonTable(window.workbench, overlays)
        known = Section("Known distribution", self.editor)
        # Last, because its notes come and go, which would shift whatever lay below.
        errors = Section("Errors of the model and its rivals", self.table)
        stack(content := QWidget(), known, errors, None, margins=None)
        self.setWidget(content)
