"""Opens and leaves lessons. The user's own work is set aside meanwhile, and never changed."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QVBoxLayout, QWidget

from svmstudio.base.monitor import Monitor
from svmstudio.gui.jobs import LatestJob
from svmstudio.gui.labs.button_menu import mirror_buttons
from svmstudio.gui.labs.catalogue import numbered_title
from svmstudio.gui.labs.exporting import export_numbers
from svmstudio.gui.labs.fields import ControlsForm
from svmstudio.gui.labs.lab import Lab
from svmstudio.gui.labs.page import LessonPage
from svmstudio.gui.labs.panel import LessonPanel
from svmstudio.gui.labs.readouts import Readouts
from svmstudio.gui.window import MainWindow
from svmstudio.lessons import COURSES, LESSONS, find_lesson
from svmstudio.lessons.entry import Entry
from svmstudio.lessons.lesson import Lesson, Values
from svmstudio.workspace.document import Document
from svmstudio.workspace.history import History

PANEL = "Lessons"
_SECTION = "lesson"
_DONE_SETTING = "lessons/done"


class Classroom(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.window, self.workbench = window, window.workbench
        self.lab: Lab | None = None
        self.form: ControlsForm | None = None
        self.readouts: Readouts | None = None
        self._panel: LessonPanel | None = None
        self._as_left: dict[str, tuple[History, Values]] = {}  # by the lesson's name
        self._restarting = False
        self._loader = LatestJob(self)
        self._loader.result.connect(self._enter)
        self._loader.failed.connect(window.show_error)

        self._bench = QVBoxLayout(content := QWidget())
        self._bench.setContentsMargins(0, 0, 0, 0)
        self._bench.setSpacing(12)
        self._section = window.add_section(_SECTION, "Experiment", content)
        self._section.hide()
        window.add_panel(
            PANEL,
            lambda: self.panel,
            icon="mdi6.school-outline",
            tip="Guided experiments",
            shortcut="Ctrl+L",
        )
        self._add_actions()
        self.workbench.history_replaced.connect(self._notice_other_work)
        window.panel_changed.connect(self._show_way_out)
        window.panel_changed.connect(self._focus_catalogue)
        self._enable_actions()

    @property
    def panel(self) -> LessonPanel:
        if self._panel is None:
            self._panel = LessonPanel([self._previous, self._next, self._restart, self._leave])
            self._panel.catalogue.chosen.connect(self.open)
            self._panel.catalogue.tick(self.done)
        return self._panel

    @property
    def done(self) -> set[str]:
        """The lessons whose task the user has ever met."""
        return set(str(self.window.settings.value(_DONE_SETTING, "")).split())

    def open(self, name: str, *, restart: bool = False) -> None:
        """Show the lesson as it was left or, with `restart`, as it was prepared."""
        entry = find_lesson(name)
        self._restarting = restart
        self.window.show_note(f"Opening “{entry.title}”…")
        self._loader.submit(partial(_load, entry))

    def leave(self) -> None:
        self._loader.cancel()
        self.workbench.give_back()

    def _add_actions(self) -> None:
        def add(text: str, slot: Callable[[], object], icon: str, tip: str, keys: str) -> QAction:
            return self.window.add_action(
                "Lessons",
                text,
                slot,
                tip=tip,
                icon=f"mdi6.{icon}",
                shortcut=keys or None,
                group="open lesson",
            )

        for course, entries in COURSES.items():
            for entry in entries:
                text, slot = numbered_title(entry), partial(self.open, entry.name)
                self.window.add_action("Lessons", text, slot, tip="Open this lesson", group=course)
        self.experiment_menu = self.window.add_submenu("Lessons", "E&xperiment", "open lesson")
        self.experiment_menu.aboutToShow.connect(self._fill_experiment_menu)
        self._previous = add(
            "&Previous Lesson",
            partial(self._turn, -1),
            "chevron-left",
            "Open the previous lesson",
            "Ctrl+PgUp",
        )
        self._next = add(
            "&Next Lesson",
            partial(self._turn, 1),
            "chevron-right",
            "Open the next lesson",
            "Ctrl+PgDown",
        )
        self._restart = add(
            "&Restart Lesson",
            partial(self._turn, 0),
            "restore",
            "Start again from the prepared points",
            "",
        )
        self._export = add(
            "&Export Lesson's Numbers…",
            self._export_numbers,
            "table-arrow-right",
            "Save the controls' values and the live numbers as CSV",
            "",
        )
        self._leave = add(
            "&Leave Lesson",
            self.leave,
            "exit-to-app",
            "Leave the lesson and return to your own work",
            "Ctrl+Shift+L",
        )

    def _enable_actions(self) -> None:
        names, lab = list(LESSONS), self.lab
        for action in (self._restart, self._export, self._leave):
            action.setEnabled(lab is not None)
        self.experiment_menu.setEnabled(lab is not None)
        self._previous.setEnabled(lab is not None and lab.entry.name != names[0])
        self._next.setEnabled(lab is not None and lab.entry.name != names[-1])

    def _fill_experiment_menu(self) -> None:
        page = self.panel.page
        mirror_buttons(self.experiment_menu, [self.form, page.own_panel if page else None])

    def _show_way_out(self) -> None:
        """The button that leaves a lesson is in its panel, which can be closed."""
        unseen = self.lab is not None and self.window.current_panel != PANEL
        text = "These are a lesson's points. Your own work is set aside." if unseen else ""
        self.window.set_hint(text, "Leave lesson", self.leave, source=_SECTION)

    def _focus_catalogue(self) -> None:
        if self.lab is None and self.window.current_panel == PANEL:
            self.panel.catalogue.setFocus()

    def _turn(self, pages: int) -> None:
        if self.lab is not None:
            names = list(LESSONS)
            self.open(names[names.index(self.lab.entry.name) + pages], restart=pages == 0)

    def _export_numbers(self) -> None:
        if self.lab is not None:
            export_numbers(self.lab)

    def _enter(self, loaded: tuple[Entry, Lesson, Document, str]) -> None:
        entry, lesson, document, text = loaded
        self._clear_away()
        self.window.status.clearMessage()
        self.window.show_panel(PANEL)
        if self.window.focusWidget() is self.panel.catalogue:
            self.window.canvas.setFocus()
        self.window.show_controls({*lesson.workbench_controls, _SECTION})
        kept = None if self._restarting else self._as_left.get(entry.name)
        history, values = kept or (History(document), lesson.first_values())
        self.workbench.borrow(history)
        lab = self.lab = Lab(self.window, entry, lesson, values)
        lab.completed.connect(self._record_success)
        self.form, self.readouts = ControlsForm(lab), Readouts(lab)
        self._bench.addWidget(self.form)
        self._bench.addWidget(self.readouts)
        self.panel.set_page(LessonPage(lab, text), numbered_title(entry))
        self._enable_actions()

    def _notice_other_work(self) -> None:
        """Leaving, New and Open all end the lesson by replacing its history."""
        if self.lab is not None:
            self._clear_away()
            self.window.show_controls(None)
            self._section.hide()
            self._show_way_out()
            self._enable_actions()

    def _clear_away(self) -> None:
        lab, self.lab = self.lab, None
        if lab is not None:
            self._as_left[lab.entry.name] = lab.history, lab.own_values
            self.panel.set_page(None)
            lab.close()
        for widget in (self.form, self.readouts):
            if widget is not None:
                widget.hide()
                widget.deleteLater()
        self.form = self.readouts = None

    def _record_success(self) -> None:
        if self.lab is not None:
            done = self.done | {self.lab.entry.name}
            self.window.settings.setValue(_DONE_SETTING, " ".join(sorted(done)))
            self.panel.catalogue.tick(done)
            self.window.show_note("Task done.")


def _load(entry: Entry, _: Monitor) -> tuple[Entry, Lesson, Document, str]:
    """Runs on a worker thread, because a lesson's imports are slow."""
    lesson = entry.load()
    return entry, lesson, lesson.start(), entry.text()
