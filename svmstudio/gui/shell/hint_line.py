"""The line above the canvas that says what to try, or what is wrong and how to mend it."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QGuiApplication, QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy

from svmstudio.gui.widgets.basic import (
    PlainLabel,
    icon,
    icon_button,
    plain_caption,
    plain_tooltip,
    push_button,
)
from svmstudio.gui.widgets.layouts import line_up

# A problem outranks every other hint, and the tool's own hint yields to all.
OUTCOME = "outcome"
MISTAKE = "mistake"  # in the file of the open lesson
REMEDY = "remedy"  # for an outcome, which cross-validation has checked
_PROBLEMS = (OUTCOME, MISTAKE, REMEDY)
INVITATION = "invitation"
TOOL = "tool"

_MOST_LINES = 5


@dataclass(frozen=True)
class Hint:
    text: str
    action_text: str = ""
    action: Callable[[], object] | None = None
    on_dismiss: Callable[[], object] | None = None  # with it, the hint has a close button


class HintLine(QFrame):
    """Each source holds one hint, and the newest shows.

    There is always room for two lines, so that a new hint seldom shifts the canvas, and never
    while a button is down.
    """

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("hintLine")
        self._hints: dict[str, Hint] = {}
        self._source = TOOL
        self._is_sparing = False
        self._symbol = icon_button("mdi6.lightbulb-outline", "Hint", "A hint")
        self._symbol.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._symbol.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.label = PlainLabel(wrap=True)
        self.label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.button = push_button("", "Do what the hint suggests", self._act)
        self.button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.dismiss_button = icon_button("mdi6.close", "Dismiss hint", "Dismiss this hint")
        self.dismiss_button.clicked.connect(self._dismiss)

        parts = self._symbol, self.label, self.button, self.dismiss_button
        line_up(self, *parts, stretch=self.label, margins=(6, 0, 8, 0))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._show_first()
        self._fit_height()

    @property
    def text(self) -> str:
        return self.label.text()

    def set_hint(self, source: str, hint: Hint) -> None:
        if not hint.text and source not in self._hints:
            return  # Many sources withdraw their hint with every edit of a drag.
        if not hint.text or self._hints.get(source, Hint("")).text != hint.text:
            self._hints.pop(source, None)
        if hint.text:
            self._hints[source] = hint
        self._show_first()

    def set_sparing(self, sparing: bool) -> None:
        """In most steps of a lesson, the tool's own hint is not worth the room."""
        self._is_sparing = sparing
        self.setHidden(sparing and self._source == TOOL)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._fit_height()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_height()

    def _fit_height(self) -> None:
        if QGuiApplication.mouseButtons() == Qt.MouseButton.NoButton and (layout := self.layout()):
            layout.activate()
            line = self.fontMetrics().lineSpacing()
            needed = self.label.heightForWidth(self.label.width()) if self.isVisible() else 0
            self.setFixedHeight(min(max(2 * line, needed), _MOST_LINES * line) + 8)

    def _show_first(self) -> None:
        ranked = sorted(self._hints, key=lambda source: (source in _PROBLEMS, source != TOOL))
        self._source = ranked[-1] if ranked else TOOL
        hint = self._hints.get(self._source, Hint(""))
        urgent = self._source in _PROBLEMS
        if self._is_sparing:
            self.setHidden(self._source == TOOL)
        self.button.setVisible(hint.action is not None)
        self.dismiss_button.setVisible(hint.on_dismiss is not None)
        self.button.setText(plain_caption(hint.action_text))
        if hint.text != self.text:
            self.label.setText(hint.text)
            self.label.setToolTip(plain_tooltip(hint.text))
            self._symbol.setIcon(icon("mdi6.alert-circle" if urgent else "mdi6.lightbulb-outline"))
            self._fit_height()
        if urgent != self.property("urgent"):
            self.setProperty("urgent", urgent)
            self.style().polish(self)
            self.update()

    def _dismiss(self) -> None:
        on_dismiss = self._hints[self._source].on_dismiss
        self.set_hint(self._source, Hint(""))
        if on_dismiss is not None:
            on_dismiss()

    def _act(self) -> None:
        if action := self._hints[self._source].action:
            action()
