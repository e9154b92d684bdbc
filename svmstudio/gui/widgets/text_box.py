"""A box for a formula or a message, parts of which can be marked as it is typed."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from svmstudio.base.formulas import FormulaError

_MISTAKE, _MISTAKE_TINT = QColor("#e5484d"), QColor("#50e5484d")  # legible on both themes
_MOST_LINES = 8


class TextBox(QPlainTextEdit):
    """Wrapped lines that grow with the text. Tab and Enter do what they do in a one-line field."""

    finished = Signal()

    def __init__(self, name: str, lines: int) -> None:
        super().__init__(tabChangesFocus=True)
        self.setAccessibleName(name)
        self._lines = lines
        self.document().documentLayout().documentSizeChanged.connect(self._fit_height)

    def showEvent(self, event: object) -> None:
        self._fit_height()

    def _fit_height(self) -> None:
        """A plain document's height is its number of lines, as they are wrapped."""
        lines = min(max(self._lines, int(self.document().size().height())), _MOST_LINES)
        margins = 2 * (int(self.document().documentMargin()) + self.frameWidth())
        self.setFixedHeight(lines * self.fontMetrics().lineSpacing() + margins + 2)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.finished.emit()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.finished.emit()

    def show_text(self, text: str) -> None:
        with QSignalBlocker(self):
            self.setPlainText(text)

    def marked(self, start: int, end: int, style: QTextCharFormat) -> QTextEdit.ExtraSelection:
        """A selection of `text[start:end]`. Qt counts an emoji as two characters."""
        text, cursor = self.toPlainText(), self.textCursor()
        first, last = (len(text[:at].encode("utf-16-le", "replace")) // 2 for at in (start, end))
        cursor.setPosition(first)
        cursor.setPosition(last, QTextCursor.MoveMode.KeepAnchor)
        selection = QTextEdit.ExtraSelection()
        selection.cursor, selection.format = cursor, style
        return selection

    def mark_mistake(self, error: FormulaError | None) -> None:
        style = QTextCharFormat()
        style.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        style.setUnderlineColor(_MISTAKE)
        style.setBackground(_MISTAKE_TINT)
        self.setExtraSelections([self.marked(error.start, error.end, style)] if error else [])
