"""A legend's entries on screen. It paints their text itself, so it is never read as HTML."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter

from svmstudio.gui.drawing.look import Look
from svmstudio.gui.drawing.swatches import paint_swatch
from svmstudio.plot.legend import Keyed

_ROW, _SWATCH, _GAP, _LONGEST_TEXT = 17, 22, 6, 220


class LegendLayout:
    """Entries laid out along rows that wrap. Those for which there is no space are counted."""

    def __init__(self, entries: Sequence[Keyed], look: Look, space: QSizeF) -> None:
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
            if index and x + width > space.width():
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
