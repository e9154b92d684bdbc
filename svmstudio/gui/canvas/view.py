"""The axes, and which part of the plane lies between them."""

import html
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QPoint, QPointF, Signal
from PySide6.QtGui import QFontMetrics

from svmstudio.base.arrays import Floats
from svmstudio.gui.drawing.look import appearance
from svmstudio.gui.drawing.marks_view import MarksView, reporting_faults
from svmstudio.plot.axes import linear_ticks
from svmstudio.plot.contours import Viewport
from svmstudio.plot.marks import Range, Ticks
from svmstudio.workspace.views.view import Placement

# Zooming stops before neighbouring pixels share one float, and before squares overflow.
_LEAST_RELATIVE_SPAN = 1e-9
_SPAN_LIMITS = (1e-100, 1e100)


class _Axis(pg.AxisItem):  # type: ignore[misc]
    """Has the ticks of an exported figure, which stay distinct far from the origin."""

    def __init__(self, side: str) -> None:
        super().__init__(side)
        self._pixels_per_tick = 50 if side == "left" else 75
        # Otherwise its text is drawn again with every frame of a drag.
        self.setCacheMode(self.CacheMode.DeviceCoordinateCache)
        self._texts: dict[float, str] = {}
        self.has_units = True

    def paint(self, *arguments: Any) -> None:
        with reporting_faults():
            super().paint(*arguments)

    def ticks_for(self, low: float, high: float, pixels: float) -> Ticks:
        most = int(pixels / (self._pixels_per_tick * appearance().look.scale))
        return linear_ticks(low, high, max(most, 6)) if self.has_units else ()

    def tickValues(self, low: float, high: float, pixels: float) -> list[tuple[float, list[float]]]:
        self._texts = dict(self.ticks_for(low, high, pixels))
        return [(high - low, list(self._texts))]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [self._texts[value] for value in values]


class PlaneView(MarksView):
    """pyqtgraph draws the axes. The ranges are ours, so that the scene's grid matches them."""

    view_changed = Signal(bool)  # whether more changes are likely to follow at once

    def __init__(self, placement: Placement) -> None:
        super().__init__(enableMenu=False, axisItems={s: _Axis(s) for s in ("bottom", "left")})
        self.view_box.disableAutoRange()
        self.view_box.setMouseEnabled(False, False)
        self.plotItem.hideButtons()
        self.plotItem.layout.setContentsMargins(8, 2, 12, 2)
        self.shown = placement.viewport()
        self._fitted = placement
        self._has_titles = True
        # What must stay in sight when the canvas is resized.
        self._target: Placement | tuple[Range, Range] = placement
        self.view_box.sigResized.connect(self._resized)
        appearance().changed.connect(self._style_axes)
        self._style_axes()

    def fit_to(self, placement: Placement, *, moving: bool = False) -> None:
        old, self._target, self._fitted = self._fitted, placement, placement
        self._show_target(moving)
        if not moving or old.labels != placement.labels:
            self._style_axes()

    def set_view(self, x_range: Range, y_range: Range, *, moving: bool = False) -> None:
        """Show at least these ranges. One of them grows where the scales must be equal."""
        self._target = (x_range, y_range)
        self._show_target(moving)

    def show_titles(self, shown: bool) -> None:
        """Where the canvas shares its room, "x1" and "x2" are not worth theirs."""
        if shown != self._has_titles:
            self._has_titles = shown
            self._style_axes()

    def pan(self, shift: Floats) -> None:
        self._move_to(self._corners + shift)

    def zoom(self, factor: float, about: Floats | None = None) -> None:
        """A factor above 1 magnifies."""
        about = self.centre if about is None else about
        corners = about + (self._corners - about) / factor
        spans = corners[1] - corners[0]
        least = np.maximum(_LEAST_RELATIVE_SPAN * np.abs(about), _SPAN_LIMITS[0])
        if (spans > least).all() if factor > 1 else (np.abs(corners) < _SPAN_LIMITS[1]).all():
            self._move_to(corners)

    @property
    def centre(self) -> Floats:
        middle: Floats = self._corners.mean(axis=0)
        return middle

    @property
    def pixel_size(self) -> Floats:
        """The data units in one pixel, across and up."""
        (left, right), (bottom, top) = self.shown.x_range, self.shown.y_range
        return np.array([(right - left) / self.shown.width, (top - bottom) / self.shown.height])

    def contains(self, points: ArrayLike) -> bool:
        low, high = self._corners
        return bool(((points >= low) & (points <= high)).all())

    def to_data(self, position: QPointF) -> Floats:
        corner = self.plot_area.bottomLeft()
        offset = (position.x() - corner.x(), corner.y() - position.y())
        point: Floats = self._corners[0] + self.pixel_size * offset
        return point

    def to_pixel(self, x: float, y: float) -> QPoint:
        corner = self.plot_area.bottomLeft()
        across, up = np.clip(((x, y) - self._corners[0]) / self.pixel_size, -1e6, 1e6)
        return QPoint(round(corner.x() + across), round(corner.y() - up))

    def pixel_distances(self, points: Floats, to: Floats) -> Floats:
        with np.errstate(over="ignore"):
            offsets = (points - to) / self.pixel_size
        distances: Floats = np.hypot(offsets[:, 0], offsets[:, 1])
        return distances

    @property
    def _corners(self) -> Floats:
        """The bottom left and the top right."""
        return np.array([self.shown.x_range, self.shown.y_range]).T

    def _move_to(self, corners: Floats) -> None:
        (left, bottom), (right, top) = corners.tolist()
        self.set_view((left, right), (bottom, top), moving=True)

    def _resized(self) -> None:
        self._show_target(moving=True)

    def _show_target(self, moving: bool) -> None:
        width = max(1, round(self.view_box.width()))
        height = max(1, round(self.view_box.height()))
        if isinstance(self._target, Placement):
            with np.errstate(all="ignore"):
                shown = self._target.viewport(width, height)
        else:
            shown = Viewport(*self._target, width, height)
        shown = Viewport(_drawable(shown.x_range), _drawable(shown.y_range), width, height)
        if self._fitted.equal_scales:
            shown = _with_equal_scales(shown)
        self.shown = shown
        self.view_box.setRange(xRange=shown.x_range, yRange=shown.y_range, padding=0)
        self._make_room_for_numbers()
        self.view_changed.emit(moving)

    def _style_axes(self) -> None:
        look = appearance().look
        self.setBackground(look.colour("paper"))
        metrics = QFontMetrics(look.font())
        for side, label in zip(("bottom", "left"), self._fitted.labels, strict=True):
            axis = self.getAxis(side)
            axis.has_units = self._fitted.has_units
            axis.enableAutoSIPrefix(False)
            axis.setStyle(tickFont=look.font(), tickLength=4, maxTickLevel=0, tickTextOffset=4)
            axis.setPen(look.colour("paper", 0.0))  # The view's border is the axis line.
            axis.setTickPen(look.colour("muted", 0.7))
            axis.setTextPen(look.colour("muted"))
            axis.label.setFont(look.font(1.08))
            axis.setLabel(html.escape(label), color=look.palette.colour("text"))
            axis.showLabel(self._has_titles and bool(label))
        height = (1 + self._has_titles) * metrics.height() + 14
        self.getAxis("bottom").setHeight(height if self._fitted.has_units else 8)
        self._room_for_numbers = 0
        self._make_room_for_numbers()

    def _make_room_for_numbers(self) -> None:
        """The room only grows, or the view would shake in the middle of a pan."""
        axis, metrics = self.getAxis("left"), QFontMetrics(appearance().look.font())
        ticks = axis.ticks_for(*self.shown.y_range, self.shown.height)
        widest = max(map(metrics.horizontalAdvance, ("−0.00", *(text for _, text in ticks))))
        if widest > self._room_for_numbers:
            self._room_for_numbers = widest
            width = widest + self._has_titles * metrics.height() + 16
            axis.setWidth(width if self._fitted.has_units else 4)


def _drawable(span: Range) -> Range:
    """Qt's transforms break down near the ends of the floats, so the view keeps clear of them."""
    low, high = span
    least, most = _SPAN_LIMITS
    if not -most <= low <= high <= most:
        return -most, most
    return span if high - low >= least else (low - least, high + least)


def _with_equal_scales(view: Viewport) -> Viewport:
    ranges = np.array([view.x_range, view.y_range])
    pixels = np.array([view.width, view.height])
    halves = pixels * (np.ptp(ranges, axis=1) / pixels).max() / 2
    middle = ranges.mean(axis=1)
    (left, bottom), (right, top) = (middle - halves).tolist(), (middle + halves).tolist()
    return Viewport((left, right), (bottom, top), view.width, view.height)
