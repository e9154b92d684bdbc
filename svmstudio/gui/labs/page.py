"""The open lesson in the side panel: its task, its charts and its text."""

import pkgutil

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from svmstudio.gui.drawing.look import appearance
from svmstudio.gui.drawing.rich_text import RichText
from svmstudio.gui.labs.lab import Lab
from svmstudio.gui.labs.plots import PlotStack
from svmstudio.gui.widgets import JobProgress
from svmstudio.gui.widgets.buttons import push_button
from svmstudio.gui.widgets.layouts import ScrollingArea, stack


class TaskCard(QWidget):
    def __init__(self, lab: Lab) -> None:
        super().__init__()
        self._lab = lab
        self.text = RichText()
        self.text.setAccessibleName("Task")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 5, 8, 5)
        layout.addWidget(self.text)
        lab.completed.connect(self._refresh)
        self._refresh()

    def paintEvent(self, event: QPaintEvent) -> None:
        tint = appearance().look.colour("good" if self._lab.task_met else "accent")
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(0.16)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(tint)
            painter.drawRoundedRect(self.rect(), 5, 5)

    def _refresh(self) -> None:
        state = "✓ Done." if self._lab.task_met else "Task."
        self.text.set_text(f"**{state}** {self._lab.lesson.task}")
        self.update()


class LessonPage(QWidget):
    def __init__(self, lab: Lab, text: str) -> None:
        super().__init__()
        self._lab = lab
        self.task = TaskCard(lab)
        self.progress = JobProgress(lab.job, on_cancel=lab.cancel)
        self.again = push_button(
            "Cancelled. Run again", "Start the experiment again", self._run_again
        )
        self.plots = PlotStack(lab)
        self.text = RichText(text)
        self.text.setAccessibleName("Lesson text")
        self.own_panel = self._make_own_panel()

        content = QWidget()
        column = QVBoxLayout(content)
        column.setContentsMargins(0, 0, 2, 0)
        for widget in (self.task, self.own_panel, self.plots, self.text):
            if widget is not None:
                column.addWidget(widget)
        column.addStretch()
        scroll = ScrollingArea(content)
        scroll.setAccessibleName("Charts and text")
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # The charts' height follows their width, so a bar that came and went could flicker.
        scroll.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)

        layout = stack(self)
        layout.addWidget(scroll, 1)
        layout.addWidget(self.progress)
        layout.addWidget(self.again)
        self.again.hide()
        lab.view_changed.connect(self._refresh)

    def leave(self) -> None:
        if self.own_panel is not None and hasattr(self.own_panel, "leave"):
            self.own_panel.leave()

    def _make_own_panel(self) -> QWidget | None:
        if not self._lab.lesson.panel:
            return None
        panel: QWidget = pkgutil.resolve_name(self._lab.lesson.panel)(self._lab.window)
        if hasattr(panel, "task_met"):
            panel.task_met.connect(self._lab.complete)
        return panel

    def _run_again(self) -> None:
        self._lab.compute()
        self._refresh()

    def _refresh(self) -> None:
        self.again.setVisible(self._lab.interrupted)
