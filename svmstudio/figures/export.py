"""A chart as a PNG, SVG or PDF file. matplotlib is imported only when one is made."""

import threading
from pathlib import Path

from svmstudio.base.errors import InputError
from svmstudio.base.files import write_bytes
from svmstudio.workspace.marks import Chart
from svmstudio.workspace.palette import LIGHT, Palette

FIGURE_FORMATS = {"png": "PNG image", "svg": "SVG drawing", "pdf": "PDF document"}

# matplotlib's settings, fonts and formula parser are shared by all threads.
MATPLOTLIB_LOCK = threading.Lock()


def figure_format(path: Path) -> str:
    suffix = path.suffix.lower().removeprefix(".")
    if suffix not in FIGURE_FORMATS:
        endings = ", ".join(f".{name}" for name in FIGURE_FORMATS)
        raise InputError(
            f"{path.name} does not name a figure format. End the name in one of: {endings}"
        )
    return suffix


def chart_bytes(
    chart: Chart,
    file_format: str,
    palette: Palette = LIGHT,
    size: tuple[float, float] = (7.0, 5.0),
    dpi: float = 300,
) -> bytes:
    """`size` is the room for the figure in inches; what it does not use is cropped."""
    with MATPLOTLIB_LOCK:
        from svmstudio.figures.figure import render

        return render(chart, file_format, palette, size, dpi)


def save_chart(
    chart: Chart,
    path: Path,
    palette: Palette = LIGHT,
    size: tuple[float, float] = (7.0, 5.0),
    dpi: float = 300,
) -> None:
    write_bytes(path, chart_bytes(chart, figure_format(path), palette, size, dpi))
