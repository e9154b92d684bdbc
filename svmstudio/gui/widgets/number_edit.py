"""A field for one number, typed as a decimal, with an exponent or as a fraction."""

import math
from collections.abc import Callable

from PySide6.QtCore import QEvent, QPoint, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit, QToolTip

from svmstudio.base.wording import typed_number, with_minus
from svmstudio.gui.widgets.text import plain_tooltip


def _format_number(value: float, digits: int = 4) -> str:
    return "∞" if value == math.inf else f"{value:.{digits}g}"


def format_position(x: float, y: float) -> str:
    across, up = (f"{v:.1f}" if 1e3 <= abs(v) < 1e12 else f"{v:.4g}" for v in (x, y))
    return with_minus(f"({across}, {up})")


class NumberEdit(QLineEdit):
    """Text that `accepts` refuses is put back, with a note that says what is `expected`."""

    changed = Signal(float)

    def __init__(
        self,
        name: str,
        value: float = 0.0,
        *,
        accepts: Callable[[float], bool] = math.isfinite,
        expected: str = "a number",
    ) -> None:
        super().__init__()
        self.value = value
        self._accepts = accepts
        self._expected = expected
        self.setAccessibleName(name)
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.set_value(value)
        self.editingFinished.connect(self.commit)

    def set_value(self, value: float) -> None:
        """Show a value without announcing it."""
        if self.isModified() and value == self.value:
            return  # A new frame must not wipe what is being typed.
        self.value = value
        texts = [_format_number(value, digits) for digits in (6, 4, 3)]
        self.setText(next((text for text in texts if len(text) <= 6), texts[-1]))
        self._shown = self.text()

    def show_nothing(self) -> None:
        """The value is not known yet."""
        if not self.isModified():
            self.clear()
            self.setModified(False)
            self._shown = ""

    def commit(self) -> None:
        # The text is rounded, so merely passing through the field must not change the value.
        if self.text() == self._shown and not self.isModified():
            return
        value = typed_number(self.text())
        self.setModified(False)
        if math.isnan(value) or not self._accepts(value):
            note = f"{self.accessibleName()} cannot be “{self.text()}”. Type {self._expected}."
            QToolTip.showText(self.mapToGlobal(QPoint(0, self.height())), plain_tooltip(note))
            self.set_value(self.value)
        else:
            self.set_value(value)
            self.changed.emit(value)

    def event(self, event: QEvent) -> bool:
        """With nothing typed, Undo and Redo are the document's."""
        keys = QKeySequence.StandardKey
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            travels = event.matches(keys.Undo) or event.matches(keys.Redo)
            if travels and not self.isModified():
                return False
        return super().event(event)

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance("0" * 9), super().sizeHint().height())
