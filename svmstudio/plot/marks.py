"""Pictures as plain data. The canvas, the side plots and the exports all draw these marks.

Positions are in data coordinates; sizes and widths are in device-independent pixels.
Text is always plain text.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from svmstudio.base.arrays import Floats

# A class's index, or a role. The light or dark palette turns either into a colour.
# Black and white are for text on a heatmap, whose colours are the same in both.
Role = Literal["text", "muted", "paper", "accent", "second", "third", "good", "bad"]
Ink = int | Role | Literal["black", "white"]
Dash = Literal["solid", "dashed", "dotted"]
Size = tuple[float, float]  # of an exported figure, in inches
Range = tuple[float, float]
Row = tuple[str | float, ...]
Ticks = tuple[tuple[float, str], ...]

_TURN = np.linspace(0, 2 * np.pi, 97)
UNIT_CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])


@dataclass(frozen=True, eq=False)
class Markers:
    points: Floats  # (n, 2)
    ink: Ink
    shape: str | None = None  # None: the class's own shape, or a circle for a role
    size: float | Floats = 9.0  # diameter
    hollow: bool = False
    dash: Dash = "solid"
    opacity: float = 1.0
    legend: str = ""


@dataclass(frozen=True, eq=False)
class Lines:
    points: Floats  # (n, 2); a row of NaN lifts the pen
    ink: Ink = "text"
    width: float = 1.5
    dash: Dash = "solid"
    opacity: float = 1.0
    legend: str = ""


@dataclass(frozen=True, eq=False)
class Area:
    """Filled polygons: a band, a hull or a hatched region."""

    points: Floats  # (n, 2); a row of NaN starts another ring, and nested rings are holes
    ink: Ink
    opacity: float = 0.25
    hatched: bool = False
    legend: str = ""

    @property
    def hatch_opacity(self) -> float:
        """Thin lines need more ink than a fill to look as strong."""
        return min(1.0, 2.5 * self.opacity)


class Bars(Area):
    """An area made by `shorthand.bars`. It is drawn like any other, but stands for numbers."""

    @property
    def values(self) -> Floats:
        """Each bar's middle and its own height, without that of any bar under it."""
        first, opposite = self.points[0::5], self.points[2::5]
        return np.column_stack([(first + opposite)[:, 0] / 2, (opposite - first)[:, 1]])


@dataclass(frozen=True, eq=False)
class Arrow:
    tail: tuple[float, float]
    head: tuple[float, float]
    ink: Ink = "accent"
    width: float = 2.0
    legend: str = ""


@dataclass(frozen=True, eq=False)
class Label:
    at: tuple[float, float]
    text: str
    ink: Ink = "text"
    anchor: tuple[float, float] = (0.5, 0.5)  # of the text's box; (0, 0) is its bottom left
    scale: float = 1.0  # of the normal text size


@dataclass(frozen=True, eq=False)
class Picture:
    pixels: NDArray[np.uint8]  # (rows, columns, RGBA); row 0 lies at y_range[0]
    x_range: Range  # the outer edges
    y_range: Range
    smooth: bool = True


@dataclass(frozen=True, eq=False)
class Heatmap:
    values: Floats  # (rows, columns); row 0 lies at y_range[0]; NaN is left blank
    x_range: Range
    y_range: Range
    levels: Range
    colours: Literal["sequential", "diverging", "grey"] = "sequential"
    smooth: bool = False
    opacity: float = 1.0
    legend: str = ""  # with a legend, a colour bar is drawn


Mark = Markers | Lines | Area | Arrow | Label | Picture | Heatmap


@dataclass(frozen=True, eq=False)
class Axis:
    label: str = ""
    range: Range | None = None  # None fits the marks; a falling range turns the axis over
    log: bool = False
    ticks: Ticks | None = None


@dataclass(frozen=True, eq=False)
class Chart:
    marks: tuple[Mark, ...]  # drawn in order
    x: Axis
    y: Axis
    title: str = ""
    equal_scales: bool = False
    show_axes: bool = True
    subtitle: str = ""  # only an exported figure has room for it
    # A header and its rows, where the marks are not the numbers that an export should give.
    numbers: tuple[tuple[str, ...], Callable[[], Iterator[Row]]] | None = None


def segments(starts: Floats, ends: Floats) -> Floats:
    """Points for `Lines`: one separate stroke from each start to its end."""
    return np.stack([starts, ends, np.full(starts.shape, np.nan)], axis=1).reshape(-1, 2)


def bars(edges: Floats, heights: Floats, base: float | Floats = 0.0) -> Floats:
    """Points for an `Area`: a bar between each two neighbouring edges, standing on `base`."""
    left, right = edges[:-1], edges[1:]
    bottom = np.broadcast_to(base, left.shape)
    top, lift = bottom + heights, np.full(left.shape, np.nan)
    xs = np.column_stack([left, right, right, left, lift])
    ys = np.column_stack([bottom, bottom, top, top, lift])
    return np.column_stack([xs.ravel(), ys.ravel()])


Layers = Mapping[str, tuple[Mark, ...]]


@dataclass(frozen=True)
class Handle:
    """A place on the canvas, other than a point, that can be dragged. No export shows it."""

    at: tuple[float, float]
    move: Callable[[tuple[float, float]], Any]  # takes the new place; a lesson's gives a change
    tooltip: str = ""
    ink: Ink = "accent"
