"""The inspector's panel: the choice of machine above four pages."""

from collections.abc import Mapping

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction, QHideEvent, QShowEvent
from PySide6.QtWidgets import QComboBox, QTabWidget, QVBoxLayout, QWidget

from svmstudio.analysis.inspection.readings import machine_name
from svmstudio.gui.panels.inspector.chart_pages import GramPage, MarginsPage
from svmstudio.gui.panels.inspector.model_page import ModelPage
from svmstudio.gui.panels.inspector.points_page import PointsPage
from svmstudio.gui.panels.inspector.reader import Reader
from svmstudio.gui.widgets import JobProgress
from svmstudio.gui.widgets.layouts import ScrollingArea
from svmstudio.gui.window import MainWindow

_REFRESH_MS = 100  # numbers cannot be read faster, and the canvas needs the time


class InspectorPanel(QWidget):
    def __init__(self, window: MainWindow, reader: Reader, switches: Mapping[str, QAction]) -> None:
        super().__init__()
        self._window, self._reader, self._workbench = window, reader, window.workbench
        self._names: list[str] = []
        self.machines = QComboBox()
        self.machines.setAccessibleName("Machine")
        self.machines.setToolTip("Which of the binary machines to look into")
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.setAccessibleName("Inspector pages")
        self.points = PointsPage(window, reader)
        self.model = ModelPage(reader, switches)
        self.gram = GramPage(window.workbench, reader)
        self.margins = MarginsPage(window.workbench, reader)
        self._pages = (self.points, self.model, self.gram, self.margins)
        self.tabs.addTab(self.points, "Points")
        self.tabs.addTab(ScrollingArea(self.model), "Model")
        self.tabs.addTab(ScrollingArea(self.gram), "Gram matrix")
        self.tabs.addTab(self.margins, "Margins")

        layout = QVBoxLayout(self)
        layout.setContentsMargins(6, 4, 6, 6)
        layout.addWidget(self.machines)
        layout.addWidget(self.tabs, 1)
        layout.addWidget(JobProgress(reader.job))

        self._pause = QTimer(self, singleShot=True, interval=_REFRESH_MS)
        self._pause.timeout.connect(self._refresh)
        self.machines.activated.connect(self._choose)
        self.tabs.currentChanged.connect(self._refresh)
        reader.changed.connect(self._follow_readings)
        window.workbench.document_changed.connect(self._follow_document)
        window.workbench.appearance_changed.connect(self._refresh)

    def show_points(self) -> PointsPage:
        self.tabs.setCurrentWidget(self.points)
        return self.points

    def showEvent(self, event: QShowEvent) -> None:
        self._reader.watch(True)
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._reader.watch(False)

    def _choose(self, index: int) -> None:
        self._reader.choose(index - 1 if index else None)

    def _follow_document(self) -> None:
        if self.points.isVisible():
            # Lines of points that are gone must go at once; a drag's numbers can wait.
            shorter = len(self._workbench.document) < len(self.points.table.points.order)
            self._pace(at_once=shorter or not self._window.canvas.hasFocus())

    def _follow_readings(self) -> None:
        readings = self._reader.readings
        final = readings is None or readings.document is self._workbench.document
        self._pace(at_once=final and self._workbench.settled)

    def _pace(self, at_once: bool) -> None:
        if at_once:
            self._refresh()
        elif not self._pause.isActive():
            self._pause.start()

    def _refresh(self) -> None:
        self._pause.stop()
        if self.isVisible():
            self._list_machines()
            self._pages[self.tabs.currentIndex()].refresh()

    def _list_machines(self) -> None:
        readings = self._reader.readings
        names = []
        if readings is not None and (model := readings.model) is not None:
            names = [machine_name(model, index) for index in range(len(model.machines))]
        has_multipliers = readings is None or readings.has_multipliers
        for page in (self.gram, self.margins):
            self.tabs.setTabVisible(self._pages.index(page), has_multipliers)
        if names != self._names:
            self._names = names
            self.machines.clear()
            self.machines.addItems(["All machines: each point in its worst", *names])
        choice = self._reader.choice
        self.machines.setCurrentIndex(0 if choice is None or choice >= len(names) else choice + 1)
        self.machines.setVisible(len(names) > 1)
