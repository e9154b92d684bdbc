"""Charts as PNG, SVG or PDF, and formulas as outlines. matplotlib is imported on first use."""

import math
import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.errors import InputError
from svmstudio.base.files import write_bytes
from svmstudio.plot.marks import Chart, Size
from svmstudio.plot.palette import LIGHT, Palette
from svmstudio.plot.shapes import TEXT_SIZE

FIGURE_FORMATS = {"png": "PNG image", "svg": "SVG drawing", "pdf": "PDF document"}

FORMULA = re.compile(r"\$\$(.+?)\$\$|(?<!\\)\$(.+?)\$", re.DOTALL)  # displayed, or inline

# matplotlib's settings, fonts and formula parser are shared by all threads.
MATPLOTLIB_LOCK = threading.Lock()

_SIZE = 100.0  # large, so that flattened curves stay smooth


def figure_format(path: Path) -> str:
    suffix = path.suffix.lower().removeprefix(".")
    if suffix not in FIGURE_FORMATS:
        endings = ", ".join(f".{name}" for name in FIGURE_FORMATS)
        raise InputError(
            f"{path.name} does not name a figure format. End the name in one of: {endings}"
        )
    return suffix


def grid_columns(count: int) -> int:
    """In which so many charts stand side by side."""
    return math.ceil(math.sqrt(count))


def usual_size(chart: Chart | Sequence[Chart]) -> Size:
    if isinstance(chart, Chart):
        return 7.0, 5.0
    columns = grid_columns(len(chart))
    return 3.5 * columns + 0.5, 3.5 * math.ceil(len(chart) / columns) + 1.0


def chart_bytes(
    chart: Chart | Sequence[Chart],
    file_format: str,
    palette: Palette = LIGHT,
    size: Size | None = None,
    dpi: float = 300,
    text_size: float = TEXT_SIZE,
    heading: str = "",
) -> bytes:
    """`size` includes the labels and the legend. Equal scales may crop one of its sides.

    Several charts make a grid, under the `heading` and over one legend.
    """
    size = size or usual_size(chart)
    with MATPLOTLIB_LOCK:
        from svmstudio.plot import figure

        with figure.house_style(palette, text_size):
            if isinstance(chart, Chart):
                build, cells = partial(figure.build_figure, chart, palette, size), (1, 1)
            else:
                columns = grid_columns(len(chart))
                cells = columns, math.ceil(len(chart) / columns)
                build = partial(figure.build_grid, chart, heading, cells, palette, size)
            return figure.render(build, size, cells, file_format, dpi)


def save_chart(chart: Chart, path: Path, size: Size | None = None, dpi: float = 300) -> None:
    write_bytes(path, chart_bytes(chart, figure_format(path), LIGHT, size, dpi))


@dataclass(frozen=True, eq=False)
class TextOutline:
    """In units of the font's size, with y upwards from the baseline."""

    rings: tuple[Floats, ...]  # filled by winding number
    left: float
    right: float
    bottom: float
    top: float


@lru_cache(maxsize=512)
def typeset(latex: str) -> TextOutline:
    """`latex` is matplotlib's mathtext without the dollars. Bad syntax raises ValueError."""
    with MATPLOTLIB_LOCK:
        from matplotlib.font_manager import FontProperties
        from matplotlib.textpath import TextPath

        font = FontProperties(family="DejaVu Sans", math_fontfamily="stix")
        path = TextPath((0, 0), f"${latex}$", size=_SIZE, prop=font, usetex=False)
        path.should_simplify = False
        rings = tuple(np.asarray(ring) / _SIZE for ring in path.to_polygons())
    corners = np.vstack(rings or [np.zeros((1, 2))])
    (left, bottom), (right, top) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
    return TextOutline(rings, left, right, bottom, top)
