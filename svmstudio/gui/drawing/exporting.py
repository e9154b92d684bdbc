"""Saves or copies a chart from the window, off the GUI thread."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QMessageBox, QWidget

from svmstudio.base.files import write_bytes
from svmstudio.base.monitor import Monitor
from svmstudio.data.tables import csv_text
from svmstudio.gui.file_dialogs import CSV_KIND, FIGURE_KINDS, ask_save_path
from svmstudio.gui.jobs import Work
from svmstudio.gui.tasks import Task
from svmstudio.plot.export import chart_bytes, figure_format
from svmstudio.plot.marks import Chart
from svmstudio.plot.numbers import chart_numbers

Size = tuple[float, float]


def export_chart(
    parent: QWidget, chart: Chart, path: Path | None = None, size: Size = (7.0, 5.0)
) -> None:
    """Save as a figure or as CSV, by the name's ending. Without a path, ask for one."""
    path = path or ask_save_path(parent, "Export chart", "chart.png", FIGURE_KINDS | CSV_KIND)
    if path is None:
        return

    def work(monitor: Monitor) -> None:
        if path.suffix.lower() == ".csv":
            content = csv_text(*chart_numbers(chart)).encode()
        else:
            content = chart_bytes(chart, figure_format(path), size=size)
        monitor.check()
        write_bytes(path, content)

    _run(parent, f"Exporting {path.name}", work, lambda _: _note(parent, f"Saved {path.name}"))


def copy_chart(parent: QWidget, chart: Chart, size: Size = (7.0, 5.0)) -> None:
    def work(monitor: Monitor) -> QImage:
        return QImage.fromData(chart_bytes(chart, "png", size=size, dpi=200))

    def copy(image: QImage) -> None:
        QGuiApplication.clipboard().setImage(image)
        _note(parent, "Copied the picture")

    _run(parent, "Copying the picture", work, copy)


def _run(parent: QWidget, title: str, work: Work, on_done: Callable[[Any], object]) -> None:
    window = parent.window()

    def warn(message: str) -> None:
        QMessageBox.warning(window, title, message)

    Task(window, title, work, on_done, getattr(window, "show_error", warn))


def _note(parent: QWidget, text: str) -> None:
    # A chart may also stand in a window that has no status bar.
    if show_note := getattr(parent.window(), "show_note", None):
        show_note(text)
