"""Legends on screen. They paint their text themselves, so it is never read as HTML."""

import math
from collections.abc import Iterable, Sequence

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QGraphicsObject, QGraphicsWidget, QStyleOptionGraphicsItem, QWidget

from svmstudio.gui.drawing.look import Look, appearance
from svmstudio.gui.drawing.swatches import paint_swatch
from svmstudio.workspace.legend import Keyed, fingerprint, legend_entries
from svmstudio.workspace.marks import Mark

_ROW, _SWATCH, _GAP, _PADDING, _INSET, _LONGEST_TEXT = 18, 22, 6, 7, 8, 220


class Legend:
    """Entries laid out in a space: down one column, or along rows that wrap."""

    def __init__(self, entries: Sequence[Keyed], look: Look, space: QSizeF, wrap: bool) -> None:
        self._look, self._font = look, look.font(0.95)
        metrics = QFontMetricsF(self._font)
        self._indent = (_SWATCH + _GAP) * look.scale
        row = round(_ROW * look.scale)
        longest = min(_LONGEST_TEXT * look.scale, space.width() - self._indent)
        self._cells: list[tuple[Keyed | None, str, QRectF]] = []
        x = y = 0.0
        for index, entry in enumerate(entries):
            name = " ".join(entry.legend.split())
            text = metrics.elidedText(name, Qt.TextElideMode.ElideRight, longest)
            width = self._indent + metrics.horizontalAdvance(text)
            if index and not (wrap and x + width <= space.width()):
                x, y = 0.0, y + row
            if index and y + row > space.height():
                text = f"{len(entries) - index + 1} more"
                cell = self._cells.pop()[2]
                cell.setWidth(self._indent + metrics.horizontalAdvance(text))
                self._cells.append((None, text, cell))
                break
            self._cells.append((entry, text, QRectF(x, y, width, row)))
            x += width + 2 * _GAP * look.scale
        width = max((cell.right() for *_, cell in self._cells), default=0.0)
        self.size = QSizeF(width, self._cells[-1][2].bottom() if self._cells else 0.0)

    def paint(self, painter: QPainter, corner: QPointF) -> None:
        flags = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip
        painter.setFont(self._font)
        for entry, text, cell in self._cells:
            cell = cell.translated(corner)
            if entry is not None:
                swatch = QRectF(cell.topLeft(), QSizeF(_SWATCH * self._look.scale, cell.height()))
                paint_swatch(painter, entry, swatch, self._look)
            painter.setPen(self._look.colour("muted" if entry is None else "text"))
            painter.drawText(cell.adjusted(self._indent, 0, 0, 0), flags, text)


class LegendItem(QGraphicsObject):
    """A card in the top right corner of a view box. The mouse works through it."""

    def __init__(self, view_box: QGraphicsWidget) -> None:
        super().__init__(view_box)
        self.entries: list[Keyed] = []
        self._legend: Legend | None = None
        self._rect = QRectF()
        self._card = QPixmap()
        self.setZValue(1e6)
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        view_box.geometryChanged.connect(self._arrange)
        appearance().changed.connect(self._arrange)

    def set_marks(self, marks: Iterable[Mark]) -> None:
        entries = legend_entries(marks)
        if list(map(fingerprint, entries)) != list(map(fingerprint, self.entries)):
            self.entries = entries
            self._arrange()

    def boundingRect(self) -> QRectF:
        return self._rect

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        if self._legend is None or not self.entries:
            return
        ratio = painter.device().devicePixelRatioF()
        if self._card.isNull() or self._card.devicePixelRatio() != ratio:
            self._card = self._make_card(self._legend, ratio)
        painter.drawPixmap(self._rect.topLeft(), self._card)

    def _arrange(self) -> None:
        look, view = appearance().look, self.parentItem().boundingRect()
        padding = _PADDING * look.scale
        space = QSizeF(0.45 * view.width(), 0.6 * view.height())
        self._legend = Legend(self.entries, look, space, wrap=False)
        width = math.ceil(self._legend.size.width() + 2.5 * padding)
        height = math.ceil(self._legend.size.height() + 2 * padding)
        self.prepareGeometryChange()
        self._rect = QRectF(round(view.right()) - _INSET - width, _INSET, width, height)
        self._card = QPixmap()
        self.update()

    def _make_card(self, legend: Legend, ratio: float) -> QPixmap:
        look = appearance().look
        card = QPixmap((self._rect.size() * ratio).toSize())
        card.setDevicePixelRatio(ratio)
        card.fill(Qt.GlobalColor.transparent)
        with QPainter(card) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(look.colour("muted", 0.35), 1))
            painter.setBrush(look.colour("paper", 0.88))
            outline = QRectF(QPointF(0, 0), self._rect.size()).adjusted(0.5, 0.5, -0.5, -0.5)
            painter.drawRoundedRect(outline, 5, 5)
            legend.paint(painter, QPointF(_PADDING, _PADDING) * look.scale)
        return card
