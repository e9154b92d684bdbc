"""Paragraphs with typeset formulas. The formulas are set in a worker and filled in when ready."""

import math
import re
from functools import partial

from PySide6.QtCore import QPointF, QSize, Qt, QUrl
from PySide6.QtGui import (
    QFontMetricsF,
    QImage,
    QPainter,
    QPainterPath,
    QResizeEvent,
    QShowEvent,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextImageFormat,
)
from PySide6.QtWidgets import QFrame, QSizePolicy, QTextEdit

from svmstudio.base.monitor import Monitor
from svmstudio.gui.drawing.frame import polygon_of
from svmstudio.gui.drawing.look import appearance
from svmstudio.gui.jobs import LatestJob
from svmstudio.plot.export import FORMULA, TextOutline, typeset

_SUM = re.compile(r"\\sum((?:[_^](?:\{(?:[^{}]|\{[^{}]*\})*\}|\\?\w))*)")
_PLACEHOLDER = "\ue000"  # a private character, which Markdown leaves alone
_NO_BREAK = "\u2060"
_TEXT_SIZE = 13 / 12
_FORMULA_SIZE = 1.2  # its typeface looks smaller than the text's


class RichText(QTextEdit):
    """Markdown with `$inline$` and `$$displayed$$` mathtext. It is as tall as its text."""

    def __init__(self, text: str = "") -> None:
        super().__init__()
        self.text = ""
        self._outlines: dict[str, TextOutline] = {}
        self._job = LatestJob(self, outlives_document=True)
        self._job.result.connect(self._receive)
        self.setReadOnly(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setStyleSheet("QTextEdit { background: transparent; border: none; padding: 0 }")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.document().setDocumentMargin(1)
        appearance().changed.connect(self._compose)
        self.set_text(text)

    @property
    def ready(self) -> bool:
        """Whether every formula is typeset."""
        return all(latex in self._outlines for latex, _ in self._formulas())

    def set_text(self, text: str) -> None:
        if text == self.text and text:
            return
        was_blank, self.text = not self._outlines, text
        # A formula that follows the model keeps its old look until the new one is set.
        if self.ready or was_blank or not self.isVisible():
            self._compose()
        self._request()

    def sizeHint(self) -> QSize:
        return QSize(200, self.minimumHeight())

    def minimumSizeHint(self) -> QSize:
        return QSize(60, self.minimumHeight())

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._request()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._compose()

    def _formulas(self) -> list[tuple[str, bool]]:
        """Each formula, and whether it has a line to itself."""
        found = FORMULA.findall(self.text)
        return [(_tidied(alone or inline, bool(alone)), bool(alone)) for alone, inline in found]

    def _request(self) -> None:
        if self.ready:
            self._job.cancel()
        elif self.isVisible():
            self._job.submit(partial(_typeset_all, [latex for latex, _ in self._formulas()]))

    def _receive(self, outlines: dict[str, TextOutline]) -> None:
        self._outlines = outlines
        self._compose()

    def _compose(self) -> None:
        look, document = appearance().look, self.document()
        document.clear()
        document.setDefaultFont(look.font(_TEXT_SIZE))
        markdown = FORMULA.sub(
            lambda match: f"\n\n{_PLACEHOLDER}\n\n" if match[1] else _PLACEHOLDER, self.text
        )
        markdown = markdown.replace("![", "!\\[")  # Qt would open the file that an image names.
        document.setMarkdown(markdown, QTextDocument.MarkdownFeature.MarkdownNoHTML)
        _space_paragraphs(document, 7 * look.scale)
        for index, (latex, alone) in enumerate(self._formulas()):
            cursor = document.find(_PLACEHOLDER)
            if cursor.isNull():
                break
            if alone:
                block = cursor.blockFormat()
                block.setAlignment(Qt.AlignmentFlag.AlignHCenter)
                cursor.setBlockFormat(block)
            if latex in self._outlines:
                self._insert(cursor, f"formula:{index}", self._outlines[latex], alone)
            else:
                cursor.insertText("…")
            if document.characterAt(cursor.position()) in ".,;:)?":
                cursor.insertText(_NO_BREAK)
        document.setTextWidth(self.viewport().width())
        self.setFixedHeight(math.ceil(document.size().height()) if self.text else 0)

    def _insert(self, cursor: QTextCursor, name: str, outline: TextOutline, alone: bool) -> None:
        font, ratio = self.document().defaultFont(), self.devicePixelRatioF()
        room = max(self.viewport().width() - 8, 40)
        size = min(font.pixelSize() * _FORMULA_SIZE, room / max(outline.right - outline.left, 0.1))
        # Qt centres an image a quarter of an x above the baseline, and offers no finer choice.
        middle = QFontMetricsF(font).xHeight() / 4
        above, below = outline.top * size - middle, middle - outline.bottom * size
        half = math.ceil(max(above, below, 1))
        height, baseline = 2 * half, half + round(middle)
        if alone:
            baseline = math.ceil(outline.top * size) + 1
            height = baseline + math.ceil(-outline.bottom * size) + 1
        width = math.ceil((outline.right - outline.left) * size) + 2
        image = QImage(QSize(width, height) * ratio, QImage.Format.Format_ARGB32_Premultiplied)
        image.setDevicePixelRatio(ratio)
        _fill(image, outline, QPointF(1 - outline.left * size, baseline), size)
        self.document().addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), image)
        picture = QTextImageFormat()
        picture.setName(name)
        picture.setWidth(width)
        picture.setHeight(height)
        picture.setVerticalAlignment(QTextCharFormat.VerticalAlignment.AlignMiddle)
        cursor.insertImage(picture)


def _space_paragraphs(document: QTextDocument, gap: float) -> None:
    document.setIndentWidth(2.5 * gap)
    for number in range(document.blockCount()):
        block = document.findBlockByNumber(number)
        style = block.blockFormat()
        close = block.text() == _PLACEHOLDER or block.textList() is not None
        style.setTopMargin(0 if number == 0 else gap / 2 if close else gap)
        style.setBottomMargin(0)
        QTextCursor(block).setBlockFormat(style)


def _tidied(latex: str, alone: bool) -> str:
    """mathtext crowds a sum against its terms, and its limits would push lines of text apart."""
    sign = r"\\,\\sum\1\\," if alone else r"\\Sigma\1\\,"
    # Without braces, the star of R^* is spaced like a multiplication sign.
    return _SUM.sub(sign, " ".join(latex.split())).replace("^*", "^{*}")


def _typeset_all(formulas: list[str], monitor: Monitor) -> dict[str, TextOutline]:
    outlines = {}
    for latex in formulas:
        monitor.check()
        outlines[latex] = typeset(latex)
    return outlines


def _fill(image: QImage, outline: TextOutline, origin: QPointF, size: float) -> None:
    path = QPainterPath()
    path.setFillRule(Qt.FillRule.WindingFill)
    for ring in outline.rings:
        path.addPolygon(polygon_of(ring * (size, -size)))
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(origin)
        painter.fillPath(path, appearance().look.colour("text"))
