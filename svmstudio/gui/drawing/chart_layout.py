"""Fits a chart's title, axes, colour bar and legend into a widget, and paints them."""

from itertools import pairwise

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPen

from svmstudio.gui.drawing.frame import Frame, image_of
from svmstudio.gui.drawing.legend import LegendLayout
from svmstudio.gui.drawing.look import Look
from svmstudio.gui.drawing.painting import MarksPainter
from svmstudio.plot.axes import linear_ticks, linearise, wants_grid
from svmstudio.plot.legend import colour_bar, legend_entries
from svmstudio.plot.marks import Chart, Heatmap, Ticks

BUTTON_ROOM = 26  # kept free at the top right
_EDGE, _GAP, _TICK, _BAR_WIDTH = 8, 4, 3, 10
_Align = Qt.AlignmentFlag


class ChartLayout:
    def __init__(self, chart: Chart, size: QSizeF, look: Look) -> None:
        self.chart, self.size, self.look = chart, size, look
        self.marks, self.x, self.y = linearise(chart)
        self._small = QFontMetricsF(look.font(0.92))
        self._line = QFontMetricsF(look.font()).height()
        self._heatmap = colour_bar(self.marks)
        room = QRectF(QPointF(0, 0), size).adjusted(_EDGE, _EDGE, -_EDGE, -_EDGE / 2)

        self._title = QRectF()
        if chart.title:
            space = room.adjusted(0, -2, -BUTTON_ROOM, 0)
            metrics = QFontMetricsF(look.font(bold=True))
            self._title = metrics.boundingRect(space, Qt.TextFlag.TextWordWrap, chart.title)
            self._title.setWidth(space.width())
            room.setTop(self._title.bottom() + 2 * _GAP)
        elif chart.show_axes:
            room.setRight(size.width() - BUTTON_ROOM + _GAP)

        legend_space = QSizeF(room.width(), 0.3 * room.height())
        self._legend = LegendLayout(legend_entries(self.marks), look, legend_space)
        room.setBottom(room.bottom() - self._legend.size.height())
        self._legend_top = room.bottom()

        self._bar_ticks: Ticks = ()
        if self._heatmap is not None:
            low, high = sorted(self._heatmap.levels)
            self._bar_ticks = linear_ticks(low, high, self._rows_in(room.height()))
            beside = self._widest(self._bar_ticks) + self._line + _BAR_WIDTH + 4 * _GAP
            room.setRight(room.right() - beside)
        self._x_ticks: Ticks = ()
        self._y_ticks: Ticks = ()
        self._slanted = False
        self.plot = self._place_axes(room) if chart.show_axes else self._proportioned(room)

    def frame(self, pixel_ratio: float = 1.0) -> Frame:
        width, height = self.plot.width() * pixel_ratio, self.plot.height() * pixel_ratio
        return Frame(self.x.range, self.y.range, width, height, self.look, pixel_ratio)

    def position_of(self, x: float, y: float) -> QPointF:
        return self._position(self.x.place(x), self.y.place(y))

    def values_at(self, position: QPointF) -> tuple[float, float]:
        """The data coordinates of a position, or of the nearest one in the plot."""
        across = (position.x() - self.plot.left()) / self.plot.width()
        up = (self.plot.bottom() - position.y()) / self.plot.height()
        x, y = np.interp(across, (0, 1), self.x.range), np.interp(up, (0, 1), self.y.range)
        return self.x.value(float(x)), self.y.value(float(y))

    def paint(self, painter: QPainter, marks_painter: MarksPainter) -> None:
        look, plot = self.look, self.plot
        if self.chart.show_axes and wants_grid(self.marks):
            painter.setPen(QPen(look.palette.grid))
            for _, at in self._along_x():
                painter.drawLine(QLineF(at, plot.top(), at, plot.bottom()))
            for _, at in self._along_y():
                painter.drawLine(QLineF(plot.left(), at, plot.right(), at))
        painter.save()
        painter.translate(plot.topLeft())
        marks_painter.paint(painter, self.marks, self.frame(painter.device().devicePixelRatioF()))
        painter.restore()
        if self.chart.show_axes:
            self._paint_axes(painter)
        if self._heatmap is not None:
            self._paint_colour_bar(painter, self._heatmap)
        painter.setPen(look.colour("text"))
        painter.setFont(look.font(bold=True))
        painter.drawText(self._title, Qt.TextFlag.TextWordWrap, self.chart.title)
        left = (self.size.width() - self._legend.size.width()) / 2
        self._legend.paint(painter, QPointF(left, self._legend_top))

    def _place_axes(self, room: QRectF) -> QRectF:
        small, beside_tick = self._small, _TICK + _GAP
        room = room.adjusted(0, 0, -_GAP, -small.height() - beside_tick)
        room.adjust(self._line + _GAP if self.y.axis.label else 0, 0, 0, 0)
        room.adjust(0, 0, 0, -self._line if self.x.axis.label else 0)
        y_ticks = self.y.ticks(self._rows_in(self._proportioned(room).height()))
        self._y_ticks = self._elided(y_ticks, 0.3 * self.size.width())
        room.setLeft(room.left() + self._widest(self._y_ticks) + beside_tick)

        width = self._proportioned(room).width()
        x_ticks = self.x.ticks(round(width / (48 * self.look.scale)))
        self._x_ticks = self._elided(x_ticks, 0.25 * self.size.height())
        needed = self._widest(self._x_ticks) + _GAP
        crowded = len(_spaced(self._x_ticks, needed * self.x.span / width)) < len(self._x_ticks)
        self._slanted = crowded and self.x.axis.ticks is not None
        if self._slanted:
            room.setBottom(room.bottom() - 0.71 * needed + 0.3 * small.height())
            needed = 1.3 * small.height()
        plot = self._proportioned(room)
        self._x_ticks = _spaced(self._x_ticks, needed * self.x.span / plot.width())
        self._y_ticks = _spaced(self._y_ticks, 0.9 * small.height() * self.y.span / plot.height())
        self._x_label_top = self._legend_top - self._line - (room.bottom() - plot.bottom())
        return plot

    def _proportioned(self, room: QRectF) -> QRectF:
        width, height = max(room.width(), 10.0), max(room.height(), 10.0)
        if self.chart.equal_scales:
            pixels = min(width / self.x.span, height / self.y.span)
            width, height = max(self.x.span * pixels, 1.0), max(self.y.span * pixels, 1.0)
        left, top = room.center().x() - width / 2, room.center().y() - height / 2
        return QRectF(round(left), round(top), round(width), round(height))

    def _paint_axes(self, painter: QPainter) -> None:
        plot, beside_tick = self.plot, _TICK + _GAP
        painter.setFont(self.look.font(0.92))
        painter.setPen(self.look.colour("muted", 0.6))
        painter.drawRect(plot)
        painter.setPen(self.look.colour("muted"))
        for text, at in self._along_x():
            painter.drawLine(QLineF(at, plot.bottom(), at, plot.bottom() + _TICK))
            top = plot.bottom() + _TICK + 2
            if self._slanted:
                _write(painter, text, at, top + 2, _Align.AlignRight | _Align.AlignVCenter, -45)
            else:
                at = min(at, self.size.width() - self._small.horizontalAdvance(text) / 2 - 2)
                _write(painter, text, at, top, _Align.AlignHCenter | _Align.AlignTop)
        for text, at in self._along_y():
            painter.drawLine(QLineF(plot.left() - _TICK, at, plot.left(), at))
            right = plot.left() - beside_tick
            _write(painter, text, right, at, _Align.AlignRight | _Align.AlignVCenter)
        left = plot.left() - beside_tick - self._widest(self._y_ticks) - _GAP - self._line
        self._paint_label(painter, self.x.axis.label, plot.center().x(), self._x_label_top, 0)
        self._paint_label(painter, self.y.axis.label, left, plot.center().y(), -90)

    def _paint_colour_bar(self, painter: QPainter, heatmap: Heatmap) -> None:
        bar = QRectF(self.plot.right() + 2 * _GAP, self.plot.top(), _BAR_WIDTH, self.plot.height())
        ramp = self.look.palette.ramp(heatmap.colours)[::-1, np.newaxis]
        painter.drawImage(bar, image_of(np.dstack([ramp, np.full((256, 1), 255, np.uint8)])))
        painter.setFont(self.look.font(0.92))
        painter.setPen(self.look.colour("muted"))
        low, high = heatmap.levels
        for value, text in self._bar_ticks:
            share = (value - low) / (high - low) if high != low else 0.5
            at = bar.bottom() - share * bar.height()
            _write(painter, text, bar.right() + _GAP, at, _Align.AlignLeft | _Align.AlignVCenter)
        left = bar.right() + 2 * _GAP + self._widest(self._bar_ticks)
        self._paint_label(painter, heatmap.legend, left, bar.center().y(), -90)

    def _paint_label(self, painter: QPainter, text: str, x: float, y: float, turn: float) -> None:
        middle, length = (y, self.size.height()) if turn else (x, self.size.width())
        painter.setFont(self.look.font())
        painter.setPen(self.look.colour("text"))
        room = int(2 * min(middle, length - middle))
        text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room)
        _write(painter, text, x, y, _Align.AlignHCenter | _Align.AlignTop, turn)

    def _position(self, x: float, y: float) -> QPointF:
        return self.plot.topLeft() + QPointF(*self.frame().place(np.array([[x, y]]))[0])

    def _along_x(self) -> list[tuple[str, float]]:
        return [(text, round(self._position(place, 0).x())) for place, text in self._x_ticks]

    def _along_y(self) -> list[tuple[str, float]]:
        return [(text, round(self._position(0, place).y())) for place, text in self._y_ticks]

    def _rows_in(self, height: float) -> int:
        return max(3, round(height / (28 * self.look.scale)))

    def _widest(self, ticks: Ticks) -> float:
        return max((self._small.horizontalAdvance(text) for _, text in ticks), default=0.0)

    def _elided(self, ticks: Ticks, width: float) -> Ticks:
        elide, width = Qt.TextElideMode.ElideRight, max(width, 70 * self.look.scale)
        return tuple((place, self._small.elidedText(text, elide, width)) for place, text in ticks)


def _spaced(ticks: Ticks, least: float) -> Ticks:
    """Every tick, or every second or third..., so that no two come closer than `least`."""
    for step in range(1, len(ticks)):
        if all(abs(b[0] - a[0]) >= least for a, b in pairwise(ticks[::step])):
            return ticks[::step]
    return ticks[:1]


def _write(
    painter: QPainter, text: str, x: float, y: float, align: Qt.AlignmentFlag, turn: float = 0
) -> None:
    painter.save()
    painter.translate(x, y)
    painter.rotate(turn)
    painter.drawText(QRectF(0, 0, 1e-3, 1e-3), align | Qt.TextFlag.TextDontClip, text)
    painter.restore()
