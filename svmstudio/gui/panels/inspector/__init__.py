"""The inspector: a panel of the model's numbers, and overlays for the canvas."""

from collections.abc import Mapping
from functools import partial
from typing import cast

from PySide6.QtGui import QAction, QHideEvent, QShowEvent
from PySide6.QtWidgets import QComboBox, QWidget

from svmstudio.analysis.inspection.overlays import OVERLAYS
from svmstudio.analysis.inspection.readings import machine_name
from svmstudio.data.tasks import Task
from svmstudio.gui.drawing.look import appearance
from svmstudio.gui.jobs import delay_timer
from svmstudio.gui.panels.inspector.model_pages import GramPage, MarginsPage, ModelPage
from svmstudio.gui.panels.inspector.points_page import PointsPage
from svmstudio.gui.panels.inspector.worker import ReadingsWorker
from svmstudio.gui.shell.menus import UNLISTED
from svmstudio.gui.widgets.basic import named
from svmstudio.gui.widgets.layouts import ScrollingArea, Tabs, stack
from svmstudio.gui.widgets.progress import JobProgress
from svmstudio.gui.window import MainWindow
from svmstudio.learners import is_svm

PANEL = "Inspector"

_REFRESH_MS = 100  # numbers cannot be read faster, and the canvas needs the time


def install(window: MainWindow) -> None:
    worker = window.extensions[PANEL] = ReadingsWorker(window.workbench)
    worker.declined.connect(window.show_note)

    def panel() -> InspectorPanel:
        return cast(InspectorPanel, window.show_panel(PANEL))

    menu = window.add_submenu("View", "&Overlays", group="layers")
    switches = {
        name: window.add_action(
            menu,
            _title_case(overlay.title),
            partial(worker.show_overlay, name),
            tip=overlay.tip,
            checkable=True,
        )
        for name, overlay in OVERLAYS.items()
    }
    window.enable_when(
        lambda d: is_svm(d.settings) and window.workbench.is_editable, menu.menuAction()
    )
    window.add_panel(
        PANEL,
        lambda: InspectorPanel(window, worker, switches),
        question="How does the model work?",
        icon="mdi6.table-search",
        tip="Each point's α, margin and KKT state; w, b, the objectives and the Gram matrix",
        shortcut="Ctrl+I",
    )
    add = partial(window.add_action, "Model", group="inspector")
    add(
        "List &Worst Points",
        lambda: panel().show_points().sort_worst_first(),
        tip="List the points by y·f(x), those furthest on the wrong side first",
        icon="mdi6.sort-ascending",
    )
    add(
        "Export &Inspector Table…",
        lambda: panel().show_points().export(),
        tip="Save every point with its α, f(x), margins, slack and state as CSV",
        group=UNLISTED,
    )


def _title_case(text: str) -> str:
    """As in the other menus. Symbols and small words stay as they are."""
    return " ".join(word.capitalize() if len(word) > 2 else word for word in text.split())


class InspectorPanel(QWidget):
    def __init__(
        self, window: MainWindow, worker: ReadingsWorker, switches: Mapping[str, QAction]
    ) -> None:
        super().__init__()
        self._window, self._worker, self._workbench = window, worker, window.workbench
        self._names: list[str] = []
        self.machines = named(QComboBox(), "Machine", "Which of the binary machines to look into")
        self.tabs = Tabs("Inspector pages")
        self.points = PointsPage(window, worker)
        self.model = ModelPage(window.workbench, worker, switches)
        self.gram = GramPage(window.workbench, worker)
        self.margins = MarginsPage(window.workbench, worker)
        self._pages = (self.points, self.model, self.gram, self.margins)
        self.tabs.addTab(self.points, "Points")
        self.tabs.addTab(ScrollingArea(self.model), "Model")
        self.tabs.addTab(ScrollingArea(self.gram), "Gram matrix")
        self.tabs.addTab(self.margins, "Margins")

        progress = JobProgress(worker.job)
        stack(self, self.machines, self.tabs, progress, stretch=self.tabs, margins=(6, 4, 6, 6))

        self._pause = delay_timer(self, _REFRESH_MS, self._refresh)
        self.machines.activated.connect(lambda index: worker.choose(index - 1 if index else None))
        self.tabs.currentChanged.connect(self._refresh)
        worker.changed.connect(self._follow_readings)
        window.workbench.document_changed.connect(self._follow_document)
        appearance().changed.connect(self._refresh)

    def show_points(self) -> PointsPage:
        self.tabs.setCurrentWidget(self.points)
        return self.points

    def showEvent(self, event: QShowEvent) -> None:
        self._worker.watch(True)
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._worker.watch(False)

    def _follow_document(self) -> None:
        if self.points.isVisible():
            # Lines of points that are gone must go at once; a drag's numbers can wait.
            shorter = len(self._workbench.document) < len(self.points.table.points.order)
            self._pace(at_once=shorter or not self._window.canvas.hasFocus())

    def _follow_readings(self) -> None:
        readings = self._worker.readings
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
        readings = self._worker.readings
        names = []
        if readings is not None and (model := readings.model) is not None:
            names = [machine_name(model, index) for index in range(len(model.machines))]
        has_multipliers = readings is None or readings.has_multipliers
        has_margins = has_multipliers and self._workbench.document.task == Task.CLASSIFICATION
        for page, suits in ((self.gram, has_multipliers), (self.margins, has_margins)):
            self.tabs.setTabVisible(self._pages.index(page), suits)
        if names != self._names:
            self._names = names
            self.machines.clear()
            self.machines.addItems(["All machines: each point in its worst", *names])
        choice = self._worker.choice
        self.machines.setCurrentIndex(0 if choice is None or choice >= len(names) else choice + 1)
        self.machines.setVisible(len(names) > 1)
