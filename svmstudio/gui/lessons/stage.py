"""The middle of the window in a lesson: one large picture, and up to two small ones below it."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from svmstudio.gui.drawing.chart_view import ChartView
from svmstudio.gui.lessons.active import ActiveStep
from svmstudio.gui.widgets.layouts import line_up
from svmstudio.gui.window import MainWindow
from svmstudio.lessons.experiment import CANVAS
from svmstudio.lessons.lesson import POINTS

_LARGE, _SMALL = 9, 5  # shares of the height
_MANY_POINTS = 300
_SHRUNK = {_LARGE: 0.7, _SMALL: 0.45}  # the size of many points, on a canvas with each share
_HEADROOM = 8  # pixels above a canvas that has no hint over it
_ROOM = 0.08  # round what must be in sight, as a share of its extent


class LessonStage(QObject):
    """The canvas keeps its place. A chart above it is the large picture, and any below small."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._active: ActiveStep | None = None
        self.charts = [ChartView() for _ in range(3)]
        self._names: list[str | None] = [None] * 3
        self._shown: tuple[str, ...] = (CANVAS,)
        self._in_sight = b""
        self._above, self._below = QWidget(), QWidget()
        line_up(self._above, self.charts[0], margins=(6, 6, 6, 3))
        line_up(self._below, *self.charts[1:], margins=(6, 3, 6, 6), spacing=6)
        window.add_bar(self._above)
        window.middle.addWidget(self._below)
        for place, chart in enumerate(self.charts):
            chart.clicked.connect(partial(self._forward, place, "on_click"))
            chart.dragged.connect(partial(self._forward, place, "on_drag"))
            chart.turned.connect(partial(self._forward, place, "on_turn"))
        for holder in (self._above, self._below):
            holder.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            holder.hide()
        window.stage_changed.connect(lambda: self._arrange(self._shown))

    def follow(self, active: ActiveStep | None) -> None:
        self._active, self._in_sight = active, b""
        for chart in self.charts:
            chart.set_chart(None)
        if active is not None:
            active.view_changed.connect(self._refresh)
            active.judged.connect(self._refresh)
        self._refresh()

    def take_focus(self) -> None:
        """Otherwise Qt hands it to the panel's close button, which the space bar would press."""
        (self._window.canvas if CANVAS in self._shown else self.charts[0]).setFocus()

    def _refresh(self) -> None:
        active = self._active
        stage = active.stage if active else (CANVAS,)
        if stage != self._shown:
            self._arrange(stage)
        # The tool's hint invites adding points, which most steps do not ask for.
        edits_points = active is None or (stage[0] == CANVAS and POINTS in active.step.controls)
        self._window.hint_line.set_sparing(not edits_points)
        self._window.plot.setContentsMargins(0, 0 if edits_points else _HEADROOM, 0, 0)
        is_drawn = not self._window.workbench.document.is_table
        self._window.canvas.show_titles(not (len(stage) > 1 and is_drawn))
        is_crowded = active is not None and len(self._window.workbench.document) > _MANY_POINTS
        share = _LARGE if stage[0] == CANVAS else _SMALL
        self._window.workbench.set_display(point_scale=_SHRUNK[share] if is_crowded else 1.0)
        if active is None:
            return
        for name, chart in zip(self._names, self.charts, strict=True):
            plot = active.output.plots.get(name or "")
            if (plot.chart if plot else None) is not chart.chart:
                chart.set_chart(plot.chart if plot else None)
            if plot and (plot.on_click or plot.on_turn):
                chart.setCursor(Qt.CursorShape.PointingHandCursor)
            else:
                chart.unsetCursor()
        self._make_room(active)

    def _arrange(self, stage: tuple[str, ...]) -> None:
        window, self._shown = self._window, stage
        if window.stage is not None:  # Something else has taken the whole stage.
            self._above.hide()
            self._below.hide()
            return
        small = [name for name in stage[1:] if name != CANVAS]
        self._names = [None if stage[0] == CANVAS else stage[0], *small, None, None][:3]
        for name, chart in zip(self._names, self.charts, strict=True):
            chart.setVisible(name is not None)
        self._above.setVisible(stage[0] != CANVAS)
        self._below.setVisible(bool(small))
        window.plot.setVisible(CANVAS in stage)
        shares = {self._above: _LARGE, self._below: _SMALL}
        shares[window.plot] = _LARGE if stage[0] == CANVAS else _SMALL
        for widget, share in shares.items():
            window.middle.setStretchFactor(widget, share)

    def _make_room(self, active: ActiveStep) -> None:
        """Once for each demand, so that the user can still pan and zoom."""
        places, canvas = active.output.in_sight, self._window.canvas
        if places is None or canvas.pointer.pressed or places.tobytes() == self._in_sight:
            return
        self._in_sight = places.tobytes()
        if np.isfinite(places).all() and not canvas.contains(places):
            room = _ROOM * np.ptp(places, axis=0)
            (left, bottom), (right, top) = places.min(axis=0) - room, places.max(axis=0) + room
            canvas.set_view((left, right), (bottom, top))

    def _forward(self, place: int, callback: str, x: float, y: float) -> None:
        active = self._active
        plot = active.output.plots.get(self._names[place] or "") if active else None
        if active and plot and (respond := getattr(plot, callback)):
            self._window.attempt(lambda: active.apply(respond(active.values, (x, y))))
