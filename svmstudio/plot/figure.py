"""A whole chart in matplotlib: axes, marks, colour bar and legend."""

import io
import logging
import textwrap
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from svmstudio.plot.artists import POINT, TEXT_SIZE, draw, legend_handle
from svmstudio.plot.axes import Scale, linear_ticks, linearise, wants_grid
from svmstudio.plot.legend import Keyed, colour_bar, is_class, legend_entries
from svmstudio.plot.marks import Chart, Heatmap, Lines, Ticks
from svmstudio.plot.palette import Palette

# For the scripts that matplotlib's own font lacks, on Linux, macOS and Windows.
_FALLBACK_FONTS = (
    "Noto Sans CJK JP",
    "Noto Sans CJK SC",
    "Droid Sans Fallback",
    "WenQuanYi Zen Hei",
    "Arial Unicode MS",
    "Hiragino Sans",
    "Microsoft YaHei",
    "Yu Gothic",
    "Malgun Gothic",
    "Nirmala UI",
)
# Without dates, the same chart always gives the same file.
_METADATA: dict[str, dict[str, None]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_LONGEST_NAME = 60
_CELL, _CELL_GAP = 3.2, 0.75  # inches, in a grid of charts
_LEGEND_SHARE = 0.45  # of the figure's height, at most
_LEGEND_ROW = 0.18  # inches
_LEGEND_SCALES = (1.0, 0.85, 0.7)

# It would tell the user of every fallback font that has no bold weight.
logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)


def render(build: Callable[[], Figure], file_format: str, palette: Palette, dpi: float) -> bytes:
    stream = io.BytesIO()
    with house_style(palette):
        build().savefig(
            stream,
            format=file_format,
            dpi=dpi,
            bbox_inches="tight",
            pad_inches=0.08,
            metadata=_METADATA.get(file_format),
        )
    return stream.getvalue()


@contextmanager
def house_style(palette: Palette) -> Iterator[None]:
    """Our settings in place of the user's matplotlibrc."""
    installed = {font.name for font in font_manager.fontManager.ttflist}
    text, muted, paper = (palette.roles[role] for role in ("text", "muted", "paper"))
    settings: dict[Any, Any] = {
        "font.family": ["DejaVu Sans", *(name for name in _FALLBACK_FONTS if name in installed)],
        "font.size": TEXT_SIZE,
        "text.color": text,
        "text.parse_math": False,
        "figure.facecolor": paper,
        "axes.facecolor": paper,
        "axes.edgecolor": muted,
        "axes.labelcolor": text,
        "axes.linewidth": POINT,
        "axes.titleweight": "bold",
        "axes.titlesize": TEXT_SIZE,
        "axes.titlelocation": "left",
        "axes.axisbelow": True,
        "grid.color": palette.grid,
        "grid.linewidth": POINT,
        "hatch.linewidth": POINT,
        "lines.scale_dashes": False,
        "agg.path.chunksize": 20_000,
        "pdf.fonttype": 42,  # journals refuse the default Type 3 fonts
        "svg.hashsalt": "svmstudio",
    }
    for tick in ("xtick", "ytick"):
        settings |= {f"{tick}.color": muted, f"{tick}.labelsize": 0.92 * TEXT_SIZE}
    with matplotlib.style.context(["default", settings]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


def build_figure(chart: Chart, palette: Palette, size: tuple[float, float]) -> Figure:
    marks, x, y = linearise(chart)
    entries, heatmap = legend_entries(marks), colour_bar(marks)
    # The room that the labels, the colour bar and the legend leave, in inches.
    width = max(1.0, size[0] - 0.75 - (0.9 if heatmap else 0))
    height = max(1.0, size[1] - 0.6 - (0.25 if chart.title else 0) - (0.4 if entries else 0))
    if chart.equal_scales:
        inches = min(width / x.span, height / y.span)
        width, height = max(x.span * inches, 0.01), max(y.span * inches, 0.01)
    figure = Figure(figsize=(width, height))
    FigureCanvasAgg(figure)
    axes = figure.add_axes((0, 0, 1, 1))
    _draw_chart(axes, chart, palette, width, height)
    if heatmap is not None:
        _add_colour_bar(axes, heatmap, palette, width)
    if entries:
        _add_legend(axes, entries, palette, size[0], _LEGEND_SHARE * size[1])
    return figure


def build_grid(charts: Sequence[Chart], palette: Palette, columns: int) -> Figure:
    """The charts have the same axes, which only the outer ones name."""
    _, x, y = linearise(charts[0])
    shape = (x.span, y.span) if charts[0].equal_scales else (1.0, 0.8)
    width, height = (max(_CELL * side / max(shape), 0.01) for side in shape)
    figure = Figure(figsize=(width, height))  # of one cell: saving widens it to hold them all
    FigureCanvasAgg(figure)
    across, down = 1 + _CELL_GAP / 3 / width, 1 + _CELL_GAP / height
    for index, chart in enumerate(charts):
        row, column = divmod(index, columns)
        axes = figure.add_axes((column * across, -row * down, 1, 1))
        _draw_chart(axes, chart, palette, width, height)
        if column:
            axes.set(ylabel="", yticklabels=[])
        if index + columns < len(charts):
            axes.set(xlabel="", xticklabels=[])
    if entries := legend_entries(mark for chart in charts for mark in chart.marks):
        span, is_named = (columns - 1) * across + 1, bool(charts[0].x.label)
        foot = figure.add_axes((0, -row * down - is_named * 0.45 / height, span, 0.01))
        foot.set_axis_off()
        _add_legend(foot, entries, palette, span * width, _LEGEND_SHARE * _CELL)
    return figure


def _draw_chart(axes: Axes, chart: Chart, palette: Palette, width: float, height: float) -> None:
    marks, x, y = linearise(chart)
    axes.set(xlim=x.range, ylim=y.range, autoscale_on=False)
    _add_titles(axes, chart, palette, width)
    for order, mark in enumerate(marks):
        if artist := draw(axes, mark, palette):
            artist.set(zorder=1 + order / len(marks), in_layout=False)
    if chart.show_axes:
        _label_axes(axes, x, y, width, height)
        axes.grid(wants_grid(marks))
    else:
        axes.set_axis_off()


def _add_titles(axes: Axes, chart: Chart, palette: Palette, width: float) -> None:
    lines = textwrap.wrap(chart.subtitle, max(30, round(width / 0.058)))
    axes.set_title(chart.title, pad=6 + 1.15 * TEXT_SIZE * len(lines))
    if lines:
        axes.annotate(
            "\n".join(lines),
            (0, 1),
            (0, 4),
            "axes fraction",
            "offset points",
            color=palette.colour("muted"),
            fontsize=0.88 * TEXT_SIZE,
            verticalalignment="bottom",
        )


def _label_axes(axes: Axes, x: Scale, y: Scale, width: float, height: float) -> None:
    axes.set(xlabel=x.axis.label, ylabel=y.axis.label)
    _set_ticks(axes.yaxis, y.ticks(round(height / 0.5)), round(height / 0.15))
    ticks = x.ticks(round(width / 0.65))
    _set_ticks(axes.xaxis, ticks, round(width / 0.15))
    if ticks and max(len(text) for _, text in ticks) * 0.075 > width / len(ticks):
        for label in axes.get_xticklabels():
            label.set(rotation=45, horizontalalignment="right", rotation_mode="anchor")


def _set_ticks(axis: Axis, ticks: Ticks, most: int) -> None:
    ticks = ticks[:: len(ticks) // (most + 1) + 1]
    start, end = axis.get_view_interval()
    axis.set_ticks([place for place, _ in ticks], [_shortened(text) for _, text in ticks])
    axis.set_view_interval(start, end, ignore=True)


def _add_colour_bar(axes: Axes, heatmap: Heatmap, palette: Palette, width: float) -> None:
    bar = axes.inset_axes((1 + 0.12 / width, 0, 0.14 / width, 1))
    low, high = heatmap.levels
    high = high if high != low else low + 1
    ramp = palette.ramp(heatmap.colours)[:, None]
    bar.imshow(ramp, origin="lower", extent=(0, 1, low, high), aspect="auto")
    bar.set(xticks=[], ylabel=heatmap.legend)
    bar.yaxis.tick_right()
    bar.yaxis.set_label_position("right")
    _set_ticks(bar.yaxis, linear_ticks(min(low, high), max(low, high), 6), 10)


def _add_legend(
    axes: Axes, entries: Sequence[Keyed], palette: Palette, width: float, height: float
) -> None:
    """Below the axes, where it hides no point. A long one shrinks, and then leaves classes out."""
    for scale in _LEGEND_SCALES:
        most_rows = max(1, int(height / (scale * _LEGEND_ROW)))
        if columns := _legend_columns(entries, width / scale, most_rows):
            break
    classes = sum(map(is_class, entries)) or len(entries)
    whole, left_out = entries, 1
    while not columns:
        left_out += 1
        more = Lines(np.empty((0, 2)), opacity=0.0, legend=f"{left_out} more")
        entries = [*whole[: max(0, classes - left_out)], more, *whole[classes:]]
        columns = _legend_columns(entries, width / scale, most_rows) or int(left_out >= classes)
    names = [_shortened(entry.legend) for entry in entries]
    below = axes.xaxis.get_tightbbox() if axes.axison else None
    bottom = 0 if below is None else axes.transAxes.inverted().transform(below.min)[1]
    legend = axes.legend(
        [legend_handle(entry, palette) for entry in entries],
        # matplotlib would hide a name that starts with an underscore.
        ["name"] * len(names),
        loc="upper center",
        bbox_to_anchor=(0.5, bottom),
        ncols=columns,
        frameon=False,
        fontsize=0.95 * scale * TEXT_SIZE,
        markerscale=scale,
        columnspacing=1.6,
        handletextpad=0.6,
        scatteryoffsets=[0.5],
    )
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)


def _legend_columns(entries: Sequence[Keyed], width: float, most_rows: int) -> int:
    """The number that needs the fewest rows, or 0 if the entries do not fit."""
    widths = np.array([0.55 + 0.066 * len(_shortened(entry.legend)) for entry in entries])
    for rows in range(1, most_rows + 1):
        columns = np.array_split(widths, -(-len(widths) // rows))
        if len(columns) == 1 or sum(column.max() for column in columns) <= width:
            return len(columns)
    return 0


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_NAME else text[: _LONGEST_NAME - 1] + "…"
