"""The legend on the canvas."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from pyqtgraph import ViewBox
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, QTimer
from PySide6.QtGui import QGuiApplication, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QGraphicsObject, QStyleOptionGraphicsItem, QWidget

from svmstudio.base.arrays import Floats
from svmstudio.gui.drawing.frame import Frame
from svmstudio.gui.drawing.legend_layout import LegendLayout
from svmstudio.gui.drawing.look import Look, appearance
from svmstudio.workspace.legend import Keyed, fingerprint, legend_entries
from svmstudio.workspace.marks import Mark, Markers

_PADDING, _INSET, _CLEARANCE = 6, 8, 6
# Shares of the free width and height, in order of preference: the corners, then the sides.
_SPOTS = ((1, 0), (0, 0), (1, 1), (0, 1), (1, 0.5), (0, 0.5), (0.5, 0), (0.5, 1))
_LARGEST_SCALE = 1.15
_REST_MS = 250
_MOST_POINTS_COUNTED = 2_000  # of each mark


class LegendItem(QGraphicsObject):
    """A card at the edge of a view box, where it hides the fewest points.

    The mouse works through it, and it fades where it cannot avoid hiding some.
    """

    def __init__(self, view_box: ViewBox) -> None:
        super().__init__(view_box)
        self.entries: list[Keyed] = []
        self._marks: tuple[Mark, ...] = ()
        self._layout = LegendLayout([], appearance().look, QSizeF(), wrap=False)
        self._size = QSizeF(0, 0)
        self._spot: tuple[float, float] = _SPOTS[0]
        self._hides_points = False
        self._card = QPixmap()
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(self._step_aside)
        self.setZValue(1e6)
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        view_box.geometryChanged.connect(self._arrange)
        appearance().changed.connect(self._arrange)

    def set_marks(self, marks: Iterable[Mark]) -> None:
        self._marks = tuple(marks)
        entries = legend_entries(self._marks)
        if list(map(fingerprint, entries)) != list(map(fingerprint, self.entries)):
            self.entries = entries
            self._arrange()
        self._rest.start()

    def boundingRect(self) -> QRectF:
        return QRectF(QPointF(0, 0), self._size)

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        if not self.entries:
            return
        ratio = painter.device().devicePixelRatioF()
        if self._card.isNull() or self._card.devicePixelRatio() != ratio:
            self._card = self._make_card(ratio)
        painter.drawPixmap(0, 0, self._card)

    def _arrange(self) -> None:
        look, view = _look(), self.parentItem().boundingRect()
        padding = _PADDING * look.scale
        space = QSizeF(0.45 * view.width(), 0.6 * view.height())
        self._layout = LegendLayout(self.entries, look, space, wrap=False)
        self.prepareGeometryChange()
        self._size = QSizeF(
            math.ceil(self._layout.size.width() + 2.5 * padding),
            math.ceil(self._layout.size.height() + 2 * padding),
        )
        self._card = QPixmap()
        self.setPos(self._corner(self._spot))
        self._step_aside()
        self.update()

    def _corner(self, spot: tuple[float, float]) -> QPointF:
        free = self.parentItem().boundingRect().size() - self._size
        across, down = free.width() - 2 * _INSET, free.height() - 2 * _INSET
        return QPointF(round(_INSET + spot[0] * across), round(_INSET + spot[1] * down))

    def _step_aside(self) -> None:
        if QGuiApplication.mouseButtons():  # Jumping about in mid-drag would distract.
            self._rest.start()
            return
        points = self._marker_positions()
        hidden = {spot: self._count_under(spot, points) for spot in _SPOTS}
        best = min(hidden, key=hidden.__getitem__)
        if hidden[best] < 0.7 * hidden[self._spot]:
            self._spot = best
            self.setPos(self._corner(best))
        if self._hides_points != (hidden[self._spot] > 0):
            self._hides_points, self._card = not self._hides_points, QPixmap()
            self.update()

    def _marker_positions(self) -> Floats:
        view_box: ViewBox = self.parentItem()
        x_range, y_range = view_box.viewRange()
        frame = Frame(x_range, y_range, view_box.width(), view_box.height(), appearance().look)
        samples = [
            mark.points[:: len(mark.points) // _MOST_POINTS_COUNTED + 1]
            for mark in self._marks
            if isinstance(mark, Markers)
        ]
        return frame.place(np.vstack([np.empty((0, 2)), *samples]))

    def _count_under(self, spot: tuple[float, float], points: Floats) -> int:
        card = QRectF(self._corner(spot), self._size)
        reach = np.array([card.width(), card.height()]) / 2 + _CLEARANCE
        offsets = np.abs(points - (card.center().x(), card.center().y()))
        return int(np.count_nonzero((offsets < reach).all(axis=1)))

    def _make_card(self, ratio: float) -> QPixmap:
        look = _look()
        card = QPixmap((self._size * ratio).toSize())
        card.setDevicePixelRatio(ratio)
        card.fill(Qt.GlobalColor.transparent)
        with QPainter(card) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(look.colour("muted", 0.35), 1))
            painter.setBrush(look.colour("paper", 0.7 if self._hides_points else 0.88))
            painter.drawRoundedRect(self.boundingRect().adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)
            self._layout.paint(painter, QPointF(_PADDING, _PADDING) * look.scale)
        return card


def _look() -> Look:
    """Enlarged as much as the marks for a projector, the card would cover the plot."""
    look = appearance().look
    return replace(look, scale=min(look.scale, _LARGEST_SCALE))
