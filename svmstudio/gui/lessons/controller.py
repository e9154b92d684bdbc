"""Opens and leaves lessons. The user's own work is set aside meanwhile, and never changed."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QAbstractButton, QMenu, QWidget

from svmstudio.base.monitor import Monitor
from svmstudio.data.tables import write_csv
from svmstudio.gui.jobs import LatestJob
from svmstudio.gui.lessons.active import ActiveLesson
from svmstudio.gui.lessons.controls import ControlsForm, Readouts
from svmstudio.gui.lessons.panel import LessonPage, LessonPanel, numbered_title
from svmstudio.gui.widgets.dialogs import CSV_KIND, ask_save_path
from svmstudio.gui.widgets.layouts import stack
from svmstudio.gui.window import MainWindow
from svmstudio.lessons import COURSES, LESSONS, LessonEntry, find_lesson
from svmstudio.lessons.lesson import Button, Lesson, Stepper, Values
from svmstudio.workspace.document import Document
from svmstudio.workspace.history import History

PANEL = "Lessons"
_SECTION = "lesson"
_DONE_SETTING = "lessons/done"


def install(window: MainWindow) -> None:
    controller = window.extensions["lessons"] = LessonController(window)
    window.lesson_opener = controller.open


class LessonController(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.window, self.workbench = window, window.workbench
        self.active: ActiveLesson | None = None
        self.form: ControlsForm | None = None
        self.readouts: Readouts | None = None
        self._panel: LessonPanel | None = None
        self._as_left: dict[str, tuple[History, Values]] = {}  # by the lesson's name
        self._restarting = False
        self._loader = LatestJob(self, outlives_document=True)
        self._loader.result.connect(self._enter)
        self._loader.failed.connect(window.show_error)

        self._column = stack(content := QWidget(), spacing=12)
        self._section = window.controls.add_section(_SECTION, "Experiment", content)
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
        for course, entries in COURSES.items():
            for entry in entries:
                text, slot = numbered_title(entry), partial(self.open, entry.name)
                self.window.add_action("Lessons", text, slot, tip="Open this lesson", group=course)
        self.experiment_menu = self.window.add_submenu("Lessons", "E&xperiment", "open lesson")
        self.experiment_menu.aboutToShow.connect(self._fill_experiment_menu)
        add = partial(self.window.add_action, "Lessons", group="open lesson")
        self._previous = add(
            "&Previous Lesson",
            partial(self._turn, -1),
            tip="Open the previous lesson",
            icon="mdi6.chevron-left",
            shortcut="Ctrl+PgUp",
        )
        self._next = add(
            "&Next Lesson",
            partial(self._turn, 1),
            tip="Open the next lesson",
            icon="mdi6.chevron-right",
            shortcut="Ctrl+PgDown",
        )
        self._restart = add(
            "&Restart Lesson",
            partial(self._turn, 0),
            tip="Start again from the prepared points",
            icon="mdi6.restore",
        )
        self._export = add(
            "&Export Lesson's Numbers…",
            lambda: _export_numbers(self.active) if self.active else None,
            tip="Save the controls' values and the live numbers as CSV",
            icon="mdi6.table-arrow-right",
        )
        self._leave = add(
            "&Leave Lesson",
            self.leave,
            tip="Leave the lesson and return to your own work",
            icon="mdi6.exit-to-app",
            shortcut="Ctrl+Shift+L",
        )

    def _enable_actions(self) -> None:
        names, active = list(LESSONS), self.active
        for action in (self._restart, self._export, self._leave):
            action.setEnabled(active is not None)
        self.experiment_menu.setEnabled(active is not None)
        self._previous.setEnabled(active is not None and active.entry.name != names[0])
        self._next.setEnabled(active is not None and active.entry.name != names[-1])

    def _fill_experiment_menu(self) -> None:
        page = self.panel.page
        _mirror_buttons(self.experiment_menu, [self.form, page.own_panel if page else None])

    def _show_way_out(self) -> None:
        """The button that leaves a lesson is in its panel, which can be closed."""
        unseen = self.active is not None and self.window.current_panel != PANEL
        text = "These are a lesson's points. Your own work is set aside." if unseen else ""
        self.window.set_hint(text, "Leave lesson", self.leave, source=_SECTION)

    def _focus_catalogue(self) -> None:
        if self.active is None and self.window.current_panel == PANEL:
            self.panel.catalogue.setFocus()

    def _turn(self, pages: int) -> None:
        if self.active is not None:
            names = list(LESSONS)
            self.open(names[names.index(self.active.entry.name) + pages], restart=pages == 0)

    def _enter(self, loaded: tuple[LessonEntry, Lesson, Document, str]) -> None:
        entry, lesson, document, text = loaded
        self._clear_away()
        self.window.status.clearMessage()
        self.window.show_panel(PANEL)
        if self.window.focusWidget() is self.panel.catalogue:
            self.window.canvas.setFocus()
        self.window.controls.show_only({*lesson.workbench_controls, _SECTION})
        kept = None if self._restarting else self._as_left.get(entry.name)
        history, values = kept or (History(document), lesson.first_values())
        self.workbench.borrow(history)
        active = self.active = ActiveLesson(self.window, entry, lesson, values)
        active.completed.connect(self._record_success)
        self.form, self.readouts = ControlsForm(active), Readouts(active)
        self._column.addWidget(self.form)
        self._column.addWidget(self.readouts)
        self.panel.set_page(LessonPage(active, text), numbered_title(entry))
        self._enable_actions()

    def _notice_other_work(self) -> None:
        """Leaving, New and Open all end the lesson by replacing its history."""
        if self.active is not None:
            self._clear_away()
            self.window.controls.show_only(None)
            self._section.hide()
            self._show_way_out()
            self._enable_actions()

    def _clear_away(self) -> None:
        active, self.active = self.active, None
        if active is not None:
            self._as_left[active.entry.name] = active.history, active.own_values
            self.panel.set_page(None)
            active.close()
        for widget in (self.form, self.readouts):
            if widget is not None:
                widget.hide()
                widget.deleteLater()
        self.form = self.readouts = None

    def _record_success(self) -> None:
        if self.active is not None:
            done = self.done | {self.active.entry.name}
            self.window.settings.setValue(_DONE_SETTING, " ".join(sorted(done)))
            self.panel.catalogue.tick(done)
            self.window.show_note("Task done.")


def _load(entry: LessonEntry, _: Monitor) -> tuple[LessonEntry, Lesson, Document, str]:
    """Runs on a worker thread, because a lesson's imports are slow."""
    lesson = entry.load()
    return entry, lesson, lesson.start(), entry.text()


def _mirror_buttons(menu: QMenu, holders: Iterable[QWidget | None]) -> None:
    """Refill `menu` with the buttons and check boxes that the holders now offer."""
    menu.clear()
    for holder in filter(None, holders):
        for button in holder.findChildren(QAbstractButton):
            # A dialog that the holder has opened is its child too.
            if button.window() is holder.window() and button.isVisibleTo(holder):
                action = menu.addAction(button.text())
                action.setToolTip(button.toolTip())
                action.setEnabled(button.isEnabled())
                action.setCheckable(button.isCheckable())
                action.setChecked(button.isChecked())
                action.triggered.connect(button.click)
    if menu.isEmpty():
        menu.addAction("This lesson has no buttons").setEnabled(False)


def _export_numbers(active: ActiveLesson) -> None:
    last = active.view.last_step
    steppers = (c.name for c in active.lesson.controls if isinstance(c, Stepper))
    values = {**active.values, **{key: min(active.values[key], last) for key in steppers}}
    shown = (c for c in active.lesson.controls if c.is_shown(values) and not isinstance(c, Button))
    rows = [(control.label, _cell(str(values[control.name]))) for control in shown]
    rows += [(readout.label, _cell(readout.value)) for readout in active.view.readouts]
    window, suggestion = active.window, f"{active.entry.name}.csv"
    if path := ask_save_path(window, "Export the numbers", suggestion, CSV_KIND):
        window.write_file(path, lambda _: write_csv(path, ("quantity", "value"), rows))


def _cell(text: str) -> str | float:
    """A spreadsheet does not read the typographic minus sign as part of a number."""
    try:
        return float(text.replace("−", "-"))
    except ValueError:
        return text
