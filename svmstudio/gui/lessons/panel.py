"""The Lessons panel: the catalogue, or the open lesson's task, charts and text."""

import pkgutil
from collections.abc import Collection, Iterable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QFont, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem, QWidget

from svmstudio.gui.drawing.chart_view import ChartView
from svmstudio.gui.drawing.look import appearance
from svmstudio.gui.drawing.rich_text import RichText
from svmstudio.gui.lessons.active import ActiveLesson
from svmstudio.gui.widgets.basic import PlainLabel, action_button, icon, named, push_button
from svmstudio.gui.widgets.layouts import ScrollingArea, line_up, stack
from svmstudio.gui.widgets.progress import JobProgress
from svmstudio.lessons import COURSES, LESSONS, LessonEntry

_NAME = Qt.ItemDataRole.UserRole

_WIDEST = 520  # past this, a chart grows no taller
_TEXT_HEIGHT = 130  # of a title, an axis and a legend, which presentation mode enlarges

_INVITATION = "Choose a lesson. Your own work is set aside, and comes back when you leave."


def numbered_title(entry: LessonEntry) -> str:
    return f"{list(LESSONS).index(entry.name) + 1}. {entry.title}"


class Catalogue(QListWidget):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setSpacing(3)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName("Lessons")
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.items_by_name: dict[str, QListWidgetItem] = {}
        bold = QFont()
        bold.setBold(True)
        for course, entries in COURSES.items():
            heading = QListWidgetItem(course, self)
            heading.setFlags(Qt.ItemFlag.ItemIsEnabled)
            heading.setFont(bold)
            for entry in entries:
                item = self.items_by_name[entry.name] = QListWidgetItem(numbered_title(entry), self)
                item.setData(_NAME, entry.name)
                item.setToolTip(f"svmstudio --lesson {entry.name}")
        self.itemClicked.connect(self._choose)
        self.itemActivated.connect(self._choose)

    def tick(self, done: Collection[str]) -> None:
        for name, item in self.items_by_name.items():
            item.setIcon(icon("mdi6.check-circle" if name in done else "mdi6.circle-outline"))
            item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, "done" if name in done else "")

    def _choose(self, item: QListWidgetItem) -> None:
        if name := item.data(_NAME):
            self.chosen.emit(name)


class PlotStack(QWidget):
    def __init__(self, active: ActiveLesson) -> None:
        super().__init__()
        self._active = active
        self.charts: list[ChartView] = []
        self._layout = stack(self)
        active.view_changed.connect(self._refresh)
        appearance().changed.connect(self._refresh)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        plots = self._active.view.plots
        while len(self.charts) < len(plots):
            self._add_chart()
        for widget in self.charts[len(plots) :]:
            widget.hide()
        larger_text = _TEXT_HEIGHT * (appearance().look.scale - 1)
        for widget, plot in zip(self.charts, plots, strict=False):
            widget.set_chart(plot.chart)
            widget.setFixedHeight(round(plot.aspect * min(self.width(), _WIDEST) + larger_text))
            if plot.on_turn or plot.on_click:
                widget.setCursor(Qt.CursorShape.PointingHandCursor)
            else:
                widget.unsetCursor()
            widget.show()

    def _add_chart(self) -> None:
        widget, index = ChartView(), len(self.charts)
        widget.clicked.connect(partial(self._forward, index, "on_click"))
        widget.turned.connect(partial(self._forward, index, "on_turn"))
        self._layout.addWidget(widget)
        self.charts.append(widget)

    def _forward(self, index: int, callback: str, x: float, y: float) -> None:
        plots = self._active.view.plots
        if index < len(plots) and (respond := getattr(plots[index], callback)):
            self._active.apply(respond(self._active.values, (x, y)))


class TaskCard(QWidget):
    def __init__(self, active: ActiveLesson) -> None:
        super().__init__()
        self._active = active
        self.text = named(RichText(), "Task")
        stack(self, self.text, margins=(8, 5, 8, 5))
        active.completed.connect(self._refresh)
        self._refresh()

    def paintEvent(self, event: QPaintEvent) -> None:
        tint = appearance().look.colour("good" if self._active.task_met else "accent")
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(0.16)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(tint)
            painter.drawRoundedRect(self.rect(), 5, 5)

    def _refresh(self) -> None:
        state = "✓ Done." if self._active.task_met else "Task."
        self.text.set_text(f"**{state}** {self._active.lesson.task}")
        self.update()


class LessonPage(QWidget):
    def __init__(self, active: ActiveLesson, text: str) -> None:
        super().__init__()
        self._active = active
        self.task = TaskCard(active)
        self.progress = JobProgress(active.job, on_cancel=active.cancel)
        self.again = push_button(
            "Cancelled. Run again", "Start the experiment again", self._run_again
        )
        self.plots = PlotStack(active)
        self.text = named(RichText(text), "Lesson text")
        self.own_panel: Any = None  # a widget that takes the window, and has `leave`
        if active.lesson.panel:
            self.own_panel = pkgutil.resolve_name(active.lesson.panel)(active.window)

        parts = filter(None, (self.task, self.own_panel, self.plots, self.text))
        stack(content := QWidget(), *parts, None, margins=(0, 0, 2, 0))
        scroll = named(ScrollingArea(content), "Charts and text")
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # The charts' height follows their width, so a bar that came and went could flicker.
        scroll.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)

        stack(self, scroll, self.progress, self.again, stretch=scroll)
        self.again.hide()
        active.view_changed.connect(self._refresh)

    def _run_again(self) -> None:
        self._active.compute()
        self._refresh()

    def _refresh(self) -> None:
        self.again.setVisible(self._active.interrupted)


class LessonPanel(QWidget):
    def __init__(self, actions: Iterable[QAction]) -> None:
        super().__init__()
        self.page: LessonPage | None = None
        self.catalogue = Catalogue()
        self._invitation = PlainLabel(_INVITATION, wrap=True, muted=True)
        self.title = PlainLabel(wrap=True)
        self.title.setProperty("heading", True)
        self._header = QWidget()
        buttons = (action_button(action, action.iconText()) for action in actions)
        line_up(self._header, self.title, *buttons, stretch=self.title, spacing=0)
        parts = self._header, self._invitation, self.catalogue
        self._layout = stack(self, *parts, stretch=self.catalogue, margins=(6, 0, 2, 4), spacing=4)
        self.set_page(None)

    def set_page(self, page: LessonPage | None, title: str = "") -> None:
        if self.page is not None:
            if self.page.own_panel is not None:
                self.page.own_panel.leave()
            self.page.hide()
            self.page.deleteLater()
        self.page = page
        self.title.setText(title)
        self._header.setVisible(page is not None)
        self._invitation.setVisible(page is None)
        self.catalogue.setVisible(page is None)
        if page is not None:
            self._layout.addWidget(page, 1)
