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
from matplotlib import font_manager, rcParams
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox
from numpy.typing import ArrayLike

from svmstudio.plot.artists import POINT, draw, legend_handle
from svmstudio.plot.axes import Scale, linear_ticks, linearise, wants_grid
from svmstudio.plot.legend import Keyed, colour_bar, is_class, legend_entries
from svmstudio.plot.marks import Chart, Heatmap, Lines, Size, Ticks
from svmstudio.plot.palette import Palette
from svmstudio.plot.shapes import TEXT_SIZE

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
_NOT_XML = bytes(set(range(32)) - set(b"\t\n\r"))
_MARGIN, _LEAST_ROOM, _CELL_GAP = 0.08, 0.3, 0.25  # inches
_LEGEND_SHARE = 0.45  # of the figure's height, at most
_LEGEND_ROW = 0.18  # inches
_LEGEND_SCALES = (1.0, 0.85, 0.7)

# It would tell the user of every fallback font that has no bold weight.
logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)


def render(
    build: Callable[[Size | None], Figure],
    size: Size,
    cells: tuple[int, int],
    file_format: str,
    dpi: float,
) -> bytes:
    """`build` takes the room for one of the `cells`, which a first attempt has to guess."""
    attempt = build(None)
    width, height = attempt.get_size_inches() + np.subtract(size, _extent(attempt).size) / cells
    figure = build((width, height))
    extent = _extent(figure)
    # Other ticks move the edges a little. The margin takes that up, so that the size is exact.
    exact = np.where(np.abs(np.subtract(size, extent.size)) < 1.8 * _MARGIN, size, extent.size)
    stream = io.BytesIO()
    figure.savefig(
        stream,
        format=file_format,
        dpi=dpi,
        bbox_inches=Bbox.from_bounds(*(extent.min + (extent.size - exact) / 2), *(exact + 1e-9)),
        metadata=_METADATA.get(file_format),
    )
    return stream.getvalue().translate(None, _NOT_XML if file_format == "svg" else b"")


def _extent(figure: Figure) -> Bbox:
    return figure.get_tightbbox().padded(_MARGIN)


def _text_scale() -> float:
    """The lengths in this file are for text of the usual size."""
    return float(rcParams["font.size"]) / TEXT_SIZE


@contextmanager
def house_style(palette: Palette, text_size: float = TEXT_SIZE) -> Iterator[None]:
    """Our settings in place of the user's matplotlibrc."""
    installed = {font.name for font in font_manager.fontManager.ttflist}
    fallbacks = [name for name in _FALLBACK_FONTS if name in installed]
    text, muted, paper = (palette.roles[role] for role in ("text", "muted", "paper"))
    settings: dict[Any, Any] = {
        "font.family": ["DejaVu Sans", *fallbacks, "sans-serif"],  # the last for an SVG's viewer
        "font.size": text_size,
        "text.color": text,
        "text.parse_math": False,
        "figure.facecolor": paper,
        "axes.facecolor": paper,
        "axes.edgecolor": muted,
        "axes.labelcolor": text,
        "axes.linewidth": POINT,
        "axes.titleweight": "bold",
        "axes.titlesize": text_size,
        "axes.titlelocation": "left",
        "axes.axisbelow": True,
        "grid.color": palette.grid,
        "grid.linewidth": POINT,
        "hatch.linewidth": POINT,
        "lines.scale_dashes": False,
        "agg.path.chunksize": 20_000,
        "pdf.fonttype": 42,  # journals refuse the default Type 3 fonts
        "svg.fonttype": "none",  # text that can be searched and edited, not outlines
        "svg.hashsalt": "svmstudio",
    }
    for tick in ("xtick", "ytick"):
        settings |= {f"{tick}.color": muted, f"{tick}.labelsize": 0.92 * text_size}
    with matplotlib.style.context(["default", settings]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


def build_figure(chart: Chart, palette: Palette, size: Size, room: Size | None = None) -> Figure:
    """The figure is as large as the axes, and saving widens it to hold what surrounds them."""
    marks, scale = linearise(chart)[0], _text_scale()
    entries, heatmap = legend_entries(marks), colour_bar(marks)
    around = 0.75 + (0.9 if heatmap else 0), 0.6 + 0.25 * bool(chart.title) + 0.4 * bool(entries)
    figure = _figure_within(room or np.subtract(size, np.multiply(around, scale)), chart)
    axes = figure.add_axes((0, 0, 1, 1))
    width, height = figure.get_size_inches()
    _draw_chart(axes, chart, palette, width, height)
    if heatmap is not None:
        _add_colour_bar(axes, heatmap, palette, width, height)
    if entries:
        _add_legend(axes, entries, palette, size[0] - 0.75 * scale, _LEGEND_SHARE * size[1])
    return figure


def build_grid(
    charts: Sequence[Chart],
    heading: str,
    cells: tuple[int, int],
    palette: Palette,
    size: Size,
    room: Size | None = None,
) -> Figure:
    """The charts have the same axes, which only the outer ones name. The figure is one cell."""
    (columns, rows), scale = cells, _text_scale()
    guess = np.subtract(size, (0.5 * scale, scale)) / cells - (_CELL_GAP, 0.75 * scale)
    figure = _figure_within(room or guess, charts[0])
    width, height = figure.get_size_inches()
    lines = max(sum(map(len, _title_lines(chart, width))) for chart in charts)
    headroom = (_CELL_GAP + 0.15 * scale * lines) / height
    across, down = 1 + _CELL_GAP / width, 1 + headroom
    for index, chart in enumerate(charts):
        row, column = divmod(index, columns)
        axes = figure.add_axes((column * across, -row * down, 1, 1))
        _draw_chart(axes, chart, palette, width, height)
        if column:
            axes.set(ylabel="", yticklabels=[])
        if index + columns < len(charts):
            axes.set(xlabel="", xticklabels=[])
    span = (columns - 1) * across + 1
    if heading:
        wrapped = textwrap.fill(heading, max(10, round(span * width / (0.1 * scale))))
        figure.text(0, down, wrapped, fontsize="large", fontweight="bold", va="bottom")
    if entries := legend_entries(mark for chart in charts for mark in chart.marks):
        below = (rows - 1) * down + (0.2 + 0.25 * bool(charts[0].x.label)) * scale / height
        foot = figure.add_axes((0, -below, span, 0.01))
        foot.set_axis_off()
        _add_legend(foot, entries, palette, span * width, _LEGEND_SHARE * size[1] / rows)
    return figure


def _figure_within(room: ArrayLike, chart: Chart) -> Figure:
    size = np.maximum(room, _LEAST_ROOM)
    if chart.equal_scales:
        spans = np.array([scale.span for scale in linearise(chart)[1:]])
        size = np.maximum(spans * (size / spans).min(), 0.01)
    figure = Figure(figsize=(size[0], size[1]))
    FigureCanvasAgg(figure)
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


def _title_lines(chart: Chart, width: float) -> tuple[list[str], list[str]]:
    room = max(1.0, width) / _text_scale()
    return (
        textwrap.wrap(chart.title, max(12, round(room / 0.078))),
        textwrap.wrap(chart.subtitle, max(16, round(room / 0.058))),
    )


def _add_titles(axes: Axes, chart: Chart, palette: Palette, width: float) -> None:
    (title, lines), text_size = _title_lines(chart, width), rcParams["font.size"]
    axes.set_title("\n".join(title), pad=6 + 1.15 * text_size * len(lines))
    if lines:
        axes.annotate(
            "\n".join(lines),
            (0, 1),
            (0, 4),
            "axes fraction",
            "offset points",
            color=palette.colour("muted"),
            fontsize=0.88 * text_size,
            verticalalignment="bottom",
        )


def _label_axes(axes: Axes, x: Scale, y: Scale, width: float, height: float) -> None:
    width, height = width / _text_scale(), height / _text_scale()
    axes.set_xlabel(textwrap.fill(x.axis.label, max(24, round(width / 0.065))))
    axes.set_ylabel(textwrap.fill(y.axis.label, max(24, round(height / 0.065))))
    _set_ticks(axes.yaxis, _readable_ticks(y, round(height / 0.5)), round(height / 0.15))
    ticks = _readable_ticks(x, round(width / 0.65))
    _set_ticks(axes.xaxis, ticks, round(width / 0.15))
    if ticks and max(len(text) for _, text in ticks) * 0.075 > width / len(ticks):
        for label in axes.get_xticklabels():
            label.set(rotation=45, horizontalalignment="right", rotation_mode="anchor")


def _readable_ticks(scale: Scale, about: int) -> Ticks:
    """One tick gives no scale, so a short axis is rather a little crowded."""
    more = (scale.ticks(count) for count in range(about, about + 4))
    return next((ticks for ticks in more if len(ticks) > 1), scale.ticks(about))


def _set_ticks(axis: Axis, ticks: Ticks, most: int) -> None:
    ticks = ticks[:: len(ticks) // (most + 1) + 1]
    start, end = axis.get_view_interval()
    axis.set_ticks([place for place, _ in ticks], [_shortened(text) for _, text in ticks])
    axis.set_view_interval(start, end, ignore=True)


def _add_colour_bar(
    axes: Axes, heatmap: Heatmap, palette: Palette, width: float, height: float
) -> None:
    bar = axes.inset_axes((1 + 0.12 / width, 0, 0.14 / width, 1))
    low, high = heatmap.levels
    high = high if high != low else low + 1
    ramp = palette.ramp(heatmap.colours)[:, None]
    bar.imshow(ramp, origin="lower", extent=(0, 1, low, high), aspect="auto")
    bar.set(xticks=[], ylabel=heatmap.legend)
    bar.yaxis.tick_right()
    bar.yaxis.set_label_position("right")
    _set_ticks(
        bar.yaxis,
        linear_ticks(min(low, high), max(low, high), 6),
        round(height / (0.15 * _text_scale())),
    )


def _add_legend(
    axes: Axes, entries: Sequence[Keyed], palette: Palette, width: float, height: float
) -> None:
    """Below the axes, where it hides no point. A long one shrinks, and then leaves classes out."""
    width, height = width / _text_scale(), height / _text_scale()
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
        fontsize=0.95 * scale * rcParams["font.size"],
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
