"""Two to six models on small canvases with linked axes, in the place of the window's own."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout

from svmstudio.analysis.side_by_side import MOST_PANES, Disagreement, pane_chart, pane_document
from svmstudio.base.errors import InputError
from svmstudio.data.tasks import Task
from svmstudio.gui.drawing.legend import LegendStrip
from svmstudio.gui.jobs import LatestJob, busy_overlay_job
from svmstudio.gui.panels.comparison.pane import Pane
from svmstudio.gui.widgets.basic import PlainLabel, push_button
from svmstudio.gui.widgets.layouts import line_up, stack
from svmstudio.gui.window import MainWindow, Stage
from svmstudio.plot.export import grid_columns
from svmstudio.plot.marks import Chart, Range
from svmstudio.workspace import edits
from svmstudio.workspace.entries import Entry
from svmstudio.workspace.views import view_of

_INVITATION = "Tick two models to see where they disagree."


class SideBySide(Stage):
    def __init__(self, window: MainWindow, entries: Sequence[Entry]) -> None:
        if not 2 <= len(entries) <= MOST_PANES:
            raise InputError(f"Side by side shows 2 to {MOST_PANES} models. Choose that many.")
        for entry in entries:
            if (
                pane_document(window.workbench.document, entry).task
                != window.workbench.document.task
            ):
                raise InputError(f"{entry.name} is for another task. Load it, or leave it out.")
        super().__init__()
        self._window, self._leader = window, window.workbench
        self.panes = [Pane(self._leader, entry) for entry in entries]
        self.disagreement: Disagreement | None = None
        self._ticked = self.panes[:] if len(entries) == 2 else []
        self._layout: object = None
        self.words = PlainLabel(wrap=True)
        self.words.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 2)  # A drag changes them.
        self.select_button = push_button(
            "Select them", "Select the disputed points, as for the table of points", self._select
        )
        export = push_button(
            "Export…", "Save these plots as one figure", window.action("Export Plot").trigger
        )
        self.close_button = push_button("Close", "Go back to the one canvas", self.leave)
        self.legend = LegendStrip()

        grid, columns = QGridLayout(), grid_columns(len(entries))
        grid.setSpacing(2)
        for index, pane in enumerate(self.panes):
            grid.addWidget(pane, *divmod(index, columns))
            self._connect(pane)
        buttons = self.select_button, export, self.close_button
        bar = line_up(None, self.words, *buttons, stretch=self.words, margins=(8, 4, 6, 2))
        stack(self, bar, grid, self.legend, stretch=grid, spacing=0)

        for workbench in (self._leader, self.panes[0].mirror):
            workbench.scene_changed.connect(self._share_layout)
        self._leader.history_replaced.connect(self.leave)
        self._leader.document_changed.connect(self._follow_document)
        self._leader.display_changed.connect(self._show_legend)
        window.canvas.pointer.tool_changed.connect(self._follow_tool)
        self._share_layout()
        self._follow_tool()
        self._compare()

    def fit_view(self) -> None:
        for pane in self.panes:
            pane.canvas.fit_view()

    def zoom(self, factor: float) -> None:
        self.panes[0].canvas.zoom(factor)

    def with_charts(self, use: Callable[[Sequence[Chart]], object]) -> None:
        waiting = next((pane.mirror for pane in self.panes if not pane.mirror.settled), None)
        if job := busy_overlay_job(self._window):
            once = Qt.ConnectionType.SingleShotConnection
            job.busy_changed.connect(lambda _: self._charts_if_shown(use), once)
        elif waiting is not None:
            waiting.when_settled(lambda _: self._charts_if_shown(use))
        else:
            mirrors = ((pane.entry.name, pane.mirror) for pane in self.panes)
            use([pane_chart(name, m.scene, m.marks(m.scene)) for name, m in mirrors if m.scene])
            return
        self._window.show_note("The figure will follow as soon as it is complete.")

    def leave(self) -> None:
        if self._window.stage is self:
            self._window.set_stage(None)

    def dismiss(self) -> None:
        self._leader.document_changed.disconnect(self._follow_document)
        for pane in self.panes:
            pane.canvas.pointer.release()
            pane.mirror.worker.hold(True)
        for job in self.findChildren(LatestJob):
            job.cancel()
        self.hide()
        self.deleteLater()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_captions()

    def _fit_captions(self) -> None:
        """All get one height, so that the canvases are alike, and keep it through a drag."""
        if self._leader.is_drafting:
            return
        for pane in self.panes:
            pane.caption.setMinimumHeight(0)  # A label never asks for less than its minimum.
        height = max(pane.caption.heightForWidth(pane.width()) for pane in self.panes)
        for pane in self.panes:
            pane.caption.setFixedHeight(height)

    def _charts_if_shown(self, use: Callable[[Sequence[Chart]], object]) -> None:
        if self._window.stage is self:
            self.with_charts(use)

    def _connect(self, pane: Pane) -> None:
        window = self._window
        pane.box.setChecked(pane in self._ticked)
        pane.box.clicked.connect(partial(self._tick, pane))
        load = partial(self._leader.edit, f"Load {pane.entry.name}", edits.use_entry, pane.entry)
        pane.use.clicked.connect(lambda: window.attempt(load))
        pane.canvas.moved.connect(self._move_all)
        pane.canvas.pointer.refused.connect(window.show_error)
        pane.canvas.pointer.declined.connect(window.canvas.pointer.declined)
        pane.mirror.worker.failed.connect(window.show_error)
        pane.mirror.figures_changed.connect(self._compare)
        pane.mirror.figures_changed.connect(self._fit_captions)
        pane.mirror.scene_settled.connect(self._show_legend)

    def _move_all(self, x_range: Range, y_range: Range, moving: bool) -> None:
        for pane in self.panes:
            pane.canvas.follow_view(x_range, y_range, moving)

    def _follow_document(self) -> None:
        if self._leader.document.task != self.panes[0].mirror.document.task:
            self.leave()
            return
        try:
            for pane in self.panes:
                pane.mirror.follow()
        except InputError as error:
            self.leave()
            self._window.show_note(str(error))

    def _follow_tool(self) -> None:
        chosen = self._window.canvas.pointer
        for pane in self.panes:
            pane.canvas.pointer.set_tool(chosen.tool)
            pane.canvas.pointer.set_paints_test_points(chosen.paints_test_points)

    def _share_layout(self) -> None:
        """A table's map is laid out for one model, so that a row has one place in all the panes."""
        first = self.panes[0].mirror
        is_alike = view_of(self._leader.document) is view_of(first.document)
        source = self._leader if is_alike else first
        layout = source.scene.placement.layout if source.scene else None
        is_new, self._layout = layout not in (None, self._layout), layout or self._layout
        for pane in self.panes:
            pane.mirror.worker.lays_out = pane.mirror is source
            if is_new and pane.mirror is not source:
                pane.mirror.worker.use_layout(layout)

    def _show_legend(self) -> None:
        self.legend.set_marks([mark for pane in self.panes for mark in pane.canvas.drawn])
        self.legend.setVisible(self._leader.display.legend)

    def _tick(self, pane: Pane) -> None:
        """A third tick takes the place of the oldest."""
        others = [each for each in self._ticked if each is not pane]
        self._ticked = [*others, pane][-2:] if pane.box.isChecked() else others
        for each in self.panes:
            each.box.setChecked(each in self._ticked)
        self._compare()
        self._show_legend()

    def _compare(self) -> None:
        has_classes = self._leader.document.task == Task.CLASSIFICATION
        scenes = {pane.entry.name: pane.mirror.scene for pane in self._ticked}
        results = {
            name: scene.result
            for name, scene in scenes.items()
            if scene is not None and len(scene.document) == len(self._leader.document)
        }
        found = (
            Disagreement.between(results, self._leader.document.is_test)
            if len(results) == 2 and has_classes
            else None
        )
        self.disagreement = found
        across, up = self.panes[0].mirror.placement.labels
        axes = f"Across: {across}. Up: {up}. " if across else ""
        if view_of(self._leader.document) is not view_of(self.panes[0].mirror.document):
            axes = "These are maps, so that a row has one place in all. "
        self.words.setText(found.words if found else axes + _INVITATION * has_classes)
        self.select_button.setVisible(found is not None and len(found.rows) > 0)
        for pane in self.panes:
            is_marked = found is not None and pane in self._ticked
            pane.mirror.dispute(found.rows if found and is_marked else np.empty(0, np.intp))

    def _select(self) -> None:
        if self.disagreement is not None:
            self._leader.select(self.disagreement.rows)
