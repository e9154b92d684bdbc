"""A chart's ranges and ticks, worked out once for the screen and for the exports."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.wording import with_minus
from svmstudio.plot.marks import (
    Area,
    Arrow,
    Axis,
    Chart,
    Heatmap,
    Label,
    Lines,
    Mark,
    Markers,
    Picture,
    Range,
    Ticks,
)

_PADDING = 0.05
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Scale:
    """An axis made linear: on a logarithmic one, a place is the logarithm of a value."""

    axis: Axis
    range: Range  # of places

    def value(self, place: float) -> float:
        return 10.0 ** min(place, 300.0) if self.axis.log else place

    def place(self, value: float) -> float:
        return float(_places(np.array(value), self.axis))

    def ticks(self, most: int) -> Ticks:
        """Places and their text. Ticks that the chart names itself are all kept."""
        low, high = sorted(self.range)
        if self.axis.ticks is None:
            return _log_ticks(low, high, most) if self.axis.log else linear_ticks(low, high, most)
        slack = 1e-9 * (high - low)
        named = ((self.place(value), text) for value, text in self.axis.ticks)
        return tuple(tick for tick in named if low - slack <= tick[0] <= high + slack)

    def widened(self, factor: float) -> "Scale":
        middle, half = sum(self.range) / 2, (self.range[1] - self.range[0]) / 2 * factor
        return replace(self, range=(middle - half, middle + half))

    @property
    def span(self) -> float:
        return abs(self.range[1] - self.range[0])


def linearise(chart: Chart) -> tuple[tuple[Mark, ...], Scale, Scale]:
    """The marks at their places, and the two scales."""
    marks = chart.marks
    if chart.x.log or chart.y.log:
        marks = tuple(_placed(mark, chart) for mark in marks)
    x, y = _scale(chart.x, marks, 0), _scale(chart.y, marks, 1)
    if chart.equal_scales and wants_grid(marks):
        # Points in a row would otherwise get a frame as thin as the row.
        if chart.x.range is None:
            x = x.widened(max(1.0, y.span / x.span))
        if chart.y.range is None:
            y = y.widened(max(1.0, 0.6 * x.span / y.span))
    return marks, x, y


def wants_grid(marks: Iterable[Mark]) -> bool:
    """Grid lines help to read a curve, and only clutter a picture."""
    return not any(isinstance(mark, Picture | Heatmap) for mark in marks)


def linear_ticks(low: float, high: float, most: int) -> Ticks:
    """Multiples of 1, 2 or 5 times a power of ten."""
    if not 0 < high - low < math.inf:
        return ((low, f"{low:g}"),)
    rough = (high - low) / max(most, 2)
    power = math.floor(math.log10(rough))
    multiple = next(m for m in (1, 2, 5, 10) if m * 10.0**power >= rough * (1 - 1e-9))
    step = multiple * 10.0**power
    power += multiple == 10
    counts = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    magnitude = math.floor(math.log10(max(abs(low), abs(high))))

    def text(value: float) -> str:
        if -5 < magnitude < 7:
            return f"{value:,.{max(0, -power)}f}"
        digits, exponent = f"{value:.{max(0, magnitude - power)}e}".split("e")
        return f"{digits}e{int(exponent)}" if value else "0"

    return tuple((count * step, with_minus(text(count * step))) for count in counts)


def _log_ticks(low: float, high: float, most: int) -> Ticks:
    powers = range(math.ceil(low - 1e-9), math.floor(high + 1e-9) + 1)
    if len(powers) >= 3:
        every = math.ceil(len(powers) / max(most, 2))
        return tuple((float(power), _power_text(power)) for power in powers if power % every == 0)
    around = range(math.floor(low), math.ceil(high) + 1)
    values = [multiple * 10.0**power for power in around for multiple in (1, 2, 5)]
    ticks = tuple((math.log10(v), f"{v:,g}") for v in values if low <= math.log10(v) <= high)
    if len(ticks) >= 2:
        return ticks
    return tuple((math.log10(v), text) for v, text in linear_ticks(10**low, 10**high, most) if v)


def _power_text(power: int) -> str:
    return f"{10.0**power:,g}" if -3 < power < 4 else "10" + str(power).translate(_SUPERSCRIPTS)


def _places(values: Floats, axis: Axis) -> Floats:
    return np.log10(np.where(values > 0, values, np.nan)) if axis.log else values


def _pair(values: Range, axis: Axis) -> Range:
    first, second = _places(np.array(values, float), axis).tolist()
    return first, second


def _placed(mark: Mark, chart: Chart) -> Mark:
    def at(point: tuple[float, float]) -> tuple[float, float]:
        return _pair(point, chart.x)[0], _pair(point, chart.y)[1]

    match mark:
        case Markers() | Lines() | Area():
            xs, ys = mark.points.T
            points = np.column_stack([_places(xs, chart.x), _places(ys, chart.y)])
            return replace(mark, points=points)
        case Arrow():
            return replace(mark, tail=at(mark.tail), head=at(mark.head))
        case Label():
            return replace(mark, at=at(mark.at))
        case Picture() | Heatmap():
            x_range, y_range = _pair(mark.x_range, chart.x), _pair(mark.y_range, chart.y)
            return replace(mark, x_range=x_range, y_range=y_range)


def _scale(axis: Axis, marks: tuple[Mark, ...], dimension: int) -> Scale:
    start, end = _pair(axis.range, axis) if axis.range else (math.nan, math.nan)
    if not math.isfinite(end - start):
        start, end = _fitted(marks, dimension)
    if abs(end - start) <= 1e-13 * abs(start):
        half = 0.05 * abs(start) or 0.5
        start, end = start - half, start + half
    return Scale(axis, (start, end))


def _fitted(marks: Iterable[Mark], dimension: int) -> Range:
    """Room round points and curves; pictures meet the frame."""
    loose: list[Floats] = [np.empty(0)]
    edges: list[float] = []
    for mark in marks:
        match mark:
            case Markers() | Lines() | Area():
                loose.append(mark.points[:, dimension])
            case Arrow():
                loose.append(np.array([mark.tail[dimension], mark.head[dimension]]))
            case Label():
                loose.append(np.array([mark.at[dimension]]))
            case Picture() | Heatmap():
                edges += filter(math.isfinite, (mark.x_range, mark.y_range)[dimension])
    values = np.concatenate(loose)
    values = values[np.isfinite(values)]
    if len(values):
        low, high = float(values.min()), float(values.max())
        if not (edges and min(edges) <= low and high <= max(edges)):
            edges += [low - _PADDING * (high - low), high + _PADDING * (high - low)]
    return (min(edges), max(edges)) if edges else (0.0, 1.0)
