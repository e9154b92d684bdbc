"""The numbers behind a chart, as rows of a table."""

from collections.abc import Iterator

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.plot.marks import Area, Arrow, Axis, Bars, Chart, Heatmap, Lines, Markers, Range, Row


def chart_numbers(chart: Chart) -> tuple[tuple[str, ...], Iterator[Row]]:
    """The header, then a row for each point, each bar and each cell of a heatmap."""
    if chart.numbers is not None:
        return chart.numbers[0], chart.numbers[1]()
    header: tuple[str, ...] = ("series", chart.x.label or "x", chart.y.label or "y")
    if any(isinstance(mark, Heatmap) for mark in chart.marks):
        header += ("value",)
    return header, ((*row, "")[: len(header)] for row in _rows(chart))


def _rows(chart: Chart) -> Iterator[Row]:
    x_names, y_names = _tick_names(chart.x), _tick_names(chart.y)
    for number, mark in enumerate(chart.marks, start=1):
        if not isinstance(mark, Markers | Lines | Area | Arrow | Heatmap):
            continue
        name = mark.legend or f"{type(mark).__name__.lower()} {number}"
        if isinstance(mark, Heatmap):
            rows, columns = mark.values.shape
            xs, ys = _centres(mark.x_range, columns, chart.x), _centres(mark.y_range, rows, chart.y)
            table = np.column_stack([np.tile(xs, rows), np.repeat(ys, columns), mark.values.flat])
        elif isinstance(mark, Bars):
            table = mark.values
        else:
            table = np.array([mark.tail, mark.head]) if isinstance(mark, Arrow) else mark.points
        for x, y, *value in table[~np.isnan(table).any(axis=1)].tolist():
            yield (name, x_names.get(round(x, 9), x), y_names.get(round(y, 9), y), *value)


def _tick_names(axis: Axis) -> dict[float, str]:
    """A place that the axis names, such as a class's column, is written by that name."""
    return {round(place, 9): text for place, text in axis.ticks or () if text}


def _centres(edges: Range, count: int, axis: Axis) -> Floats:
    spaced = np.geomspace if axis.log else np.linspace
    centres: Floats = spaced(*edges, 2 * count + 1)[1::2]
    return centres
