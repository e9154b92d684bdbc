"""The inspector's first page: the table, and the ways to add to it, mend it and save it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from svmstudio.analysis.inspection.columns import (
    FUNCTIONAL_MARGIN,
    csv_table,
    sorted_rows,
    states_of,
    table_columns,
)
from svmstudio.analysis.inspection.readings import PointState, take_readings
from svmstudio.base.errors import InputError
from svmstudio.base.monitor import Monitor
from svmstudio.data.tables import write_for_excel
from svmstudio.data.tasks import Task
from svmstudio.gui.drawing.legend import class_icon
from svmstudio.gui.panels.inspector.points_table import PointsTable
from svmstudio.gui.panels.inspector.worker import ReadingsWorker
from svmstudio.gui.widgets.basic import PlainLabel, plain_caption, push_button
from svmstudio.gui.widgets.dialogs import CSV_KIND, ask_save_path
from svmstudio.gui.widgets.layouts import line_up, stack
from svmstudio.gui.window import MainWindow
from svmstudio.workspace import edits
from svmstudio.workspace.scene import Scene
from svmstudio.workspace.typed_edits import add_typed_rows

_DETAILS = ("f", "geometric_margin", "slack")


class PointsPage(QWidget):
    def __init__(self, window: MainWindow, worker: ReadingsWorker) -> None:
        super().__init__()
        self._window, self._workbench, self._worker = window, window.workbench, worker
        self.table = PointsTable(self._workbench)
        self.detail = PlainLabel(wrap=True, muted=True)
        self.entry = QLineEdit()
        self.entry.setAccessibleName("New point")
        self.entry.setToolTip(
            "Type a value for each feature, then the class, and press Enter.\n"
            "Fractions such as 1/3 work, and so do several pasted lines."
        )
        self.worst = push_button(
            "Worst first",
            "Sort by y·f(x), the most wrongly placed point first",
            self.sort_worst_first,
        )
        self.relabel = push_button("Relabel", "Give the selected points another class")
        self.relabel.setMenu(QMenu(self.relabel))
        save = push_button("Export…", "Save the table as CSV, at full precision", self.export)
        parts = self.table, self.detail, self.entry, line_up(None, self.worst, self.relabel, save)
        stack(self, *parts, stretch=self.table, margins=(0, 6, 0, 0))

        self.table.picked.connect(lambda row: window.canvas.reveal([row]))
        self.table.points.refused.connect(window.show_error)
        self.entry.returnPressed.connect(self._add_typed)
        self.relabel.menu().aboutToShow.connect(self._list_classes)
        self._workbench.selection_changed.connect(self._describe_selection)
        self._workbench.history_replaced.connect(self._unsort)

    def refresh(self) -> None:
        self.table.show_readings(self._worker.readings)
        data = self._workbench.document.data
        has_classes = self._workbench.document.task != Task.REGRESSION
        if data.has_strings and len(data.features) == 1:
            self.entry.setPlaceholderText(f"Add a {data.features[0].kind} to the current class")
        elif len(data.features) == 2 and not any(feature.categories for feature in data.features):
            name = data.classes[0] * has_classes
            self.entry.setPlaceholderText(f"Add a point, such as:  1.5  −2  {name}")
        else:
            values = f"{len(data.features)} values{' and a class' * has_classes}"
            self.entry.setPlaceholderText(f"Add a point: {values}")
        self.relabel.setVisible(has_classes)
        self._describe_selection()

    def sort_worst_first(self) -> None:
        column = self.table.points.column_named(FUNCTIONAL_MARGIN)
        self.table.horizontalHeader().setSortIndicator(column, Qt.SortOrder.AscendingOrder)
        self.table.scrollToTop()

    def export(self, path: Path | None = None) -> None:
        """The table as it is sorted, for the finished model of the points as they are now."""
        suggestion = f"{self._workbench.history.name} inspector.csv"
        path = path or ask_save_path(self, "Export Inspector Table", suggestion, CSV_KIND)
        if path is not None:
            self._workbench.when_settled(partial(self._write, path))

    def _write(self, path: Path, scene: Scene) -> None:
        choice, sorting = self._worker.choice, self.table.points.sorting

        def work(monitor: Monitor) -> None:
            readings = take_readings(scene.document, scene.result, choice, monitor.part(0, 0.3))
            columns = table_columns(scene.document, readings)
            rows = sorted_rows(columns, sorting)
            write_for_excel(path, *csv_table(columns, rows, monitor.part(0.3, 1)))

        self._window.write_file(path, work)

    def _unsort(self) -> None:
        self.table.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)

    def _add_typed(self) -> None:
        before = self._workbench.document
        try:
            document = add_typed_rows(before, self.entry.text(), self._workbench.current_class)
        except InputError as error:
            self._window.show_error(error)
            return
        if len(document) > len(before):
            self._workbench.apply(document, "Add Point")
            self.entry.clear()
            self._workbench.select(range(len(before), len(document)))
            is_seen = self._window.canvas.contains(document.points[len(before) :])
            if self._workbench.is_editable and not is_seen:
                self._window.canvas.fit_view()

    def _list_classes(self) -> None:
        menu = self.relabel.menu()
        menu.clear()
        for label, name in enumerate(self._workbench.document.data.classes):
            menu.addAction(class_icon(label), plain_caption(name), partial(self._relabel, label))

    def _relabel(self, label: int) -> None:
        self._workbench.edit("Relabel", edits.relabel_points, self._workbench.selection, label)

    def _describe_selection(self) -> None:
        selection, points = self._workbench.selection, self.table.points
        self.relabel.setEnabled(len(selection) > 0)
        if len(selection) != 1 or selection[0] >= len(points.order):
            count = f"{len(selection):,} selected. " if len(selection) else ""
            self.detail.setText(f"{count}Double-click a value or a class to change it.")
        else:
            # These columns are usually scrolled out of sight.
            row = int(selection[0])
            shown = (
                c for name in _DETAILS for c in points.columns if c.name == name and not c.editable
            )
            values = ", ".join(f"{c.title} = {c.text(row)}" for c in shown if c.text(row))
            meaning = states_of(points.readings.task)[PointState(points.readings.states[row])][1]
            self.detail.setText(f"Row {row + 1}{': ' if values else ''}{values}\n{meaning}")
        self.detail.setFixedHeight(3 * self.detail.fontMetrics().lineSpacing())
