"""The plot as a figure, and the points as a table."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from shiboken6 import isValid

from svmstudio.base.errors import InputError
from svmstudio.data.dataset import Dataset
from svmstudio.data.tables import write_dataset
from svmstudio.gui.drawing.figure_export import Charts, FigurePreview, copy_chart
from svmstudio.gui.jobs import busy_overlay_job
from svmstudio.gui.widgets.dialogs import CSV_KIND, ask_save_path
from svmstudio.gui.window import Extension, MainWindow
from svmstudio.plot.marks import Label, Mark, Picture
from svmstudio.workspace.scene import Scene, framed, scene_numbers


class Exports(Extension):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        workbench = window.workbench
        add = partial(window.add_action, "File", group="export")
        add(
            "&Export Plot…",
            self._export_plot,
            tip="Preview the plot and save it as PNG, SVG or PDF, or its numbers as CSV",
            icon="mdi6.image-outline",
            shortcut="Ctrl+E",
            toolbar=True,
        )
        add(
            "&Copy Plot",
            lambda: self._with_chart(partial(copy_chart, window)),
            tip="Copy the plot as an image",
            icon="mdi6.content-copy",
            shortcut="Ctrl+Shift+C",
        )
        add(
            "Export &Points…",
            lambda: self._export_points(workbench.document.data, "points"),
            tip="Save all the points as CSV",
            icon="mdi6.table-arrow-right",
        )
        self._split_actions = [
            add(
                "Export Training Points…",
                lambda: self._export_points(workbench.document.training_data, "training"),
                tip="Save the points that are trained on as CSV",
            ),
            add(
                "Export Test Points…",
                lambda: self._export_points(workbench.document.test_data, "test"),
                tip="Save the held-out points as CSV",
            ),
        ]
        workbench.document_changed.connect(self._follow_split)
        self._follow_split()

    def _follow_split(self) -> None:
        is_split = bool(self._workbench.document.is_test.any())
        for action in self._split_actions:
            action.setVisible(is_split)

    def _export_plot(self) -> None:
        preview = FigurePreview(self._window, self._workbench.history.name)

        def show(charts: Charts) -> None:
            scene, numbers = self._workbench.scene, None
            if scene is not None and self._window.stage is None:
                numbers = partial(scene_numbers, scene, range(len(scene.document)))
            if isValid(preview):
                preview.show_charts(charts, numbers)

        self._with_chart(show)

    def _with_chart(self, use: Callable[[Charts], object]) -> None:
        """The scene on screen may be a draft, or of an earlier document, so it is not used."""
        if self._window.stage is not None:
            self._window.stage.with_charts(use)
            return

        def finish(scene: Scene) -> None:
            if job := busy_overlay_job(self._window):
                self._window.show_note("The plot will follow as soon as it is complete.")
                once = Qt.ConnectionType.SingleShotConnection
                job.busy_changed.connect(lambda _: self._with_chart(use), once)
                return
            if scene.document is not self._workbench.document and self._workbench.overlay_marks:
                self._with_chart(use)  # The overlays have moved on to a later edit.
                return
            marks = self._workbench.marks(scene)
            if not self._workbench.display.legend:
                marks = tuple(map(_without_legend, marks))
            self._window.attempt(lambda: use(framed(scene, marks)))

        if not self._workbench.settled:
            self._window.show_note("The plot will follow as soon as the solver has finished.")
        self._workbench.when_settled(finish)

    def _export_points(self, data: Dataset, part: str) -> None:
        if not len(data):
            raise InputError("There are no points to export. Add some first.")
        name = f"{self._workbench.history.name}-{part}.csv"
        if path := ask_save_path(self._window, "Export Points", name, CSV_KIND):
            self._window.run_task(
                f"Writing {path.name}",
                partial(write_dataset, path, data),
                lambda _: self._window.show_note(f"Wrote {len(data):,} points to {path}"),
                outlives_document=True,
            )


def _without_legend(mark: Mark) -> Mark:
    return mark if isinstance(mark, Label | Picture) else replace(mark, legend="")
