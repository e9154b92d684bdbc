"""Stacks the distribution's editor and the comparison."""

from PySide6.QtWidgets import QVBoxLayout, QWidget

from svmstudio.gui.panels.distribution.editor import DistributionEditor
from svmstudio.gui.panels.distribution.overlays import RivalOverlays
from svmstudio.gui.panels.distribution.table import ComparisonTable
from svmstudio.gui.widgets import Section
from svmstudio.gui.widgets.layouts import ScrollingArea
from svmstudio.gui.window import MainWindow


class TheoryPanel(ScrollingArea):
    def __init__(self, window: MainWindow, overlays: RivalOverlays) -> None:
        super().__init__()
        self.editor = DistributionEditor(window)
        self.table = ComparisonTable(window.workbench, overlays)
        content = QWidget()
        layout = QVBoxLayout(content)
        layout.addWidget(Section("Known distribution", self.editor))
        # Last, because its notes come and go, which would shift whatever lay below.
        layout.addWidget(Section("Errors of the model and its rivals", self.table))
        layout.addStretch()
        self.setWidget(content)
