"""Stacks the comparison and the distribution's editor."""

from PySide6.QtWidgets import QFrame, QScrollArea, QVBoxLayout, QWidget

from svmstudio.gui.panels.distribution.editor import DistributionEditor
from svmstudio.gui.panels.distribution.overlays import RivalOverlays
from svmstudio.gui.panels.distribution.table import ComparisonTable
from svmstudio.gui.widgets import Section
from svmstudio.gui.window import MainWindow


class TheoryPanel(QScrollArea):
    def __init__(self, window: MainWindow, overlays: RivalOverlays) -> None:
        super().__init__(widgetResizable=True)
        self.table = ComparisonTable(window.workbench, overlays)
        self.editor = DistributionEditor(window)
        content = QWidget()
        layout = QVBoxLayout(content)
        layout.addWidget(Section("Errors of the SVM and its rivals", self.table))
        layout.addWidget(Section("Known distribution", self.editor))
        layout.addStretch()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setWidget(content)
