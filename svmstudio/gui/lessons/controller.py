"""Opens and leaves lessons, and turns their steps. The user's own work is set aside meanwhile."""

import pkgutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, cast
from urllib.parse import quote, unquote

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from svmstudio.base.files import file_stamp
from svmstudio.base.monitor import Monitor
from svmstudio.base.wording import counted
from svmstudio.gui.jobs import LatestJob
from svmstudio.gui.lessons.active import ActiveStep
from svmstudio.gui.lessons.controls import ControlsForm, Readouts, export_numbers, mirror_buttons
from svmstudio.gui.lessons.panel import LessonPanel, StepPage
from svmstudio.gui.lessons.stage import LessonStage
from svmstudio.gui.projects import Projects
from svmstudio.gui.widgets.basic import plain_caption
from svmstudio.gui.widgets.dialogs import Answer, Role
from svmstudio.gui.widgets.layouts import stack
from svmstudio.gui.window import MainWindow
from svmstudio.lessons.courses import (
    BUILT_IN_COURSES,
    Course,
    built_in_course,
    find_course,
    find_lesson,
)
from svmstudio.lessons.lesson import Lesson
from svmstudio.lessons.reading import lesson_of, read_lesson
from svmstudio.lessons.sitting import Sitting
from svmstudio.workspace.history import History

PANEL = "Lessons"
_SECTION = "lesson"
_DONE_SETTING = "lessons/done"
_SAVED_HINT = "saved lesson"

Then = Callable[[], object] | None


class LessonController(QObject):
    file_changed = Signal(object)  # the path of the lesson file that is open, or None

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.window, self.workbench = window, window.workbench
        self.active: ActiveStep | None = None
        self.form: ControlsForm | None = None
        self.readouts: Readouts | None = None
        self.own_panel: Any = None  # an experiment's widget, which takes the window and has `leave`
        self.course = built_in_course()
        self._name = ""  # of the open lesson's entry
        self._student = ""
        self._panel: LessonPanel | None = None
        self.stage: LessonStage | None = None
        self._courses: list[Course] = []
        self._as_left: dict[str, Sitting] = {}  # by the entry's name
        self._loader = LatestJob(self, outlives_document=True)
        self._loader.result.connect(lambda enter: window.attempt(enter))
        self._loader.failed.connect(window.show_error)

        self._column = stack(content := QWidget(), spacing=10)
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
        cast(Projects, window.extensions["projects"]).saved.connect(self._remember_file)
        self._enable_actions()

    @property
    def panel(self) -> LessonPanel:
        if self._panel is None:
            actions = map(self.window.action, ("Restart Step", "Leave Lesson"))
            panel = self._panel = LessonPanel(list(actions), self.window.action("Save"))
            panel.catalogue.chosen.connect(
                lambda name: self.window.attempt(partial(self.open, name))
            )
            panel.courses.activated.connect(lambda index: self._use(self._courses[index]))
            panel.student.editingFinished.connect(self._rename)
            for course in map(built_in_course, BUILT_IN_COURSES):
                self._courses.append(course)
                panel.courses.addItem(course.title)
            self._use(self.course)
        return self._panel

    @property
    def done(self) -> set[str]:
        """The lessons whose tasks the user has ever finished."""
        return set(map(unquote, str(self.window.settings.value(_DONE_SETTING, "")).split()))

    def open(self, name: str, *, at_end: bool = False) -> None:
        """Show a lesson as it was left, or the first lesson of a course."""
        if (course := find_course(name)) is not None:
            self._use(course)
            name = next(iter(course.lessons))
        entry = find_lesson(name)

        def enter(lesson: Lesson) -> None:
            if (sitting := self._as_left.get(entry.name)) is None:
                sitting = Sitting(lesson, student=self._student)
                sitting.history.mark_saved(sitting.history.state)
            elif lesson.source != sitting.lesson.source:
                sitting.reload(lesson)
            if at_end:
                sitting.go_to(len(lesson.steps) - 1)
            self._enter(entry.name, sitting)

        def load(_: Monitor) -> Callable[[], None]:
            is_own = entry.name != entry.path.stem
            return partial(enter, read_lesson(entry, check_formulas=is_own))

        self.window.show_note(f"Opening “{entry.title}”…")
        self._loader.submit(load)  # An experiment's imports are slow.

    def resume(self, history: History, then: Then = None) -> None:
        """Go on with a lesson that was saved as a project."""
        homework = history.homework
        assert homework is not None

        def enter(lesson: Lesson) -> None:
            self._enter(lesson.name, Sitting(lesson, history))
            if then is not None:
                then()

        self._loader.submit(lambda _: partial(enter, lesson_of(homework)))

    def reload(self, lesson: Lesson) -> None:
        if self.active is not None:
            self._change(lambda sitting: sitting.reload(lesson))

    def go_to(self, index: int) -> None:
        self._change(lambda sitting: sitting.go_to(index))

    def leave(self) -> None:
        self._loader.cancel()
        self.workbench.give_back()

    def _add_actions(self) -> None:
        self._menu = self.window.add_submenu("Lessons", "&Open Lesson", "open")
        self._menu.aboutToShow.connect(self._fill_menu)
        self.experiment_menu = self.window.add_submenu("Lessons", "E&xperiment", "step")
        self.experiment_menu.aboutToShow.connect(
            lambda: mirror_buttons(self.experiment_menu, [self.form, self.own_panel])
        )
        commands: list[tuple[str, Callable[[], object], str, str, str | None]] = [
            ("Previous S&tep", partial(self._turn, -1), "Go back", "chevron-left", "Ctrl+PgUp"),
            ("Next &Step", partial(self._turn, 1), "Go on", "chevron-right", "Ctrl+PgDown"),
            ("&Previous Lesson", partial(self._skip, -1), "In this course", "page-first", None),
            ("&Next Lesson", partial(self._skip, 1), "In this course", "page-last", None),
            (
                "&Restart Step",
                partial(self._change, Sitting.restart_step),
                "Bring back this step's prepared points and controls",
                "restore",
                None,
            ),
            ("Restart Less&on", self._restart, "Start again, with no task done", "refresh", None),
            (
                "&Export Lesson's Numbers…",
                lambda: export_numbers(self.active) if self.active else None,
                "Save the controls' values and the live numbers as CSV",
                "table-arrow-right",
                None,
            ),
            ("&Leave Lesson", self.leave, "Return to your own work", "exit-to-app", "Ctrl+Shift+L"),
        ]
        self._actions = [
            self.window.add_action(
                "Lessons", text, slot, tip=tip, icon=f"mdi6.{icon}", shortcut=keys, group="step"
            )
            for text, slot, tip, icon, keys in commands
        ]

    def _fill_menu(self) -> None:
        self._menu.clear()
        for number, entry in enumerate(self.course.lessons.values(), 1):
            action = self._menu.addAction(plain_caption(f"{number}. {entry.title}"))
            action.triggered.connect(
                lambda _=False, name=entry.name: self.window.command(partial(self.open, name))
            )

    def _enable_actions(self) -> None:
        for action in (*self._actions, self.experiment_menu.menuAction()):
            action.setEnabled(self.active is not None)
        if self.active is not None:
            index, last = self.active.sitting.index, len(self.active.sitting.lesson.steps) - 1
            before, after = self._neighbour(-1) is not None, self._neighbour(1) is not None
            possible = index > 0 or before, index < last or after, before, after
            for action, enabled in zip(self._actions, possible, strict=False):
                action.setEnabled(enabled)

    def _use(self, course: Course) -> None:
        self.course, panel = course, self.panel
        if course not in self._courses:
            self._courses.append(course)
            panel.courses.addItem(course.title)
        panel.courses.setCurrentIndex(self._courses.index(course))
        panel.catalogue.show_course(course)
        panel.catalogue.tick(self.done)

    def _neighbour(self, direction: int) -> str | None:
        names = list(self.course.lessons)
        place = names.index(self._name) + direction if self._name in names else -1
        return names[place] if 0 <= place < len(names) else None

    def _skip(self, direction: int) -> None:
        if name := self._neighbour(direction):
            self.open(name)

    def _turn(self, direction: int) -> None:
        """Past a lesson's end lies the next lesson."""
        if self.active is None:
            return
        sitting = self.active.sitting
        if 0 <= sitting.index + direction < len(sitting.lesson.steps):
            self.go_to(sitting.index + direction)
        elif name := self._neighbour(direction):
            self.open(name, at_end=direction < 0)

    def _predict(self, choice: str) -> None:
        """The view holds still where it can, or a boundary that has not moved would seem to."""
        assert self.active is not None
        canvas, stage = self.window.canvas, self.active.stage
        before = canvas.shown
        self._change(lambda sitting: sitting.predict(choice))
        if self.active.stage == stage:
            canvas.set_view(before.x_range, before.y_range)
            if not canvas.contains(self.workbench.points):
                canvas.fit_view()

    def _restart(self) -> None:
        count = len(self.active.sitting.homework.attempts) if self.active else 0
        self._confirm("Restart the lesson?", count, partial(self._change, Sitting.restart))

    def _rename(self) -> None:
        name = self.panel.student.text().strip()
        if self.active is None or name == self.active.sitting.homework.student:
            return
        sitting = self.active.sitting
        # Until the change is agreed to. It also keeps a second signal from asking again.
        self.panel.student.setText(sitting.homework.student)

        def rename() -> None:
            self._student = name
            self._change(lambda open_now: open_now.rename(name))

        question = "Take this name? It gives some tasks other points."
        self._confirm(question, len(sitting.work_lost_by_naming(name)), rename)

    def _confirm(self, question: str, lost: int, step: Callable[[], object]) -> None:
        if not lost:
            step()
            return
        self.window.ask(
            f"{question}\n\nYour work on {counted(lost, 'task')} will be lost.",
            Answer("&Go On", Role.DestructiveRole, step),
            Answer("Cancel", Role.AcceptRole),
        )

    def _change(self, change: Callable[[Sitting], object]) -> None:
        """Anything that may put other points on the canvas."""
        if self.active is not None:
            sitting = self.active.sitting
            self.window.canvas.pointer.release()
            change(sitting)
            self._enter(self._name, sitting, shows_panel=False)

    def _enter(self, name: str, sitting: Sitting, shows_panel: bool = True) -> None:
        window, panel = self.window, self.panel
        self._clear_away()
        self._name, self._as_left[name] = name, sitting
        window.status.clearMessage()
        if shows_panel:
            window.show_panel(PANEL)
        offered = set(sitting.step.controls) - sitting.lesson.experiment.controls_by_name.keys()
        window.controls.show_only({_SECTION, *(() if sitting.awaits_prediction else offered)})
        self.workbench.borrow(sitting.history)
        active = self.active = ActiveStep(window, sitting)
        active.judged.connect(self._record_success)
        self.form, self.readouts = ControlsForm(active), Readouts(active)
        if active.experiment.panel:
            self.own_panel = pkgutil.resolve_name(active.experiment.panel)(window)
        for widget in filter(None, (self.form, self.readouts, self.own_panel)):
            self._column.addWidget(widget)
        self.stage = self.stage or LessonStage(window)
        self.stage.follow(active)
        page = StepPage(active, self._actions[:2])
        page.step_chosen.connect(lambda index: window.command(partial(self.go_to, index)))
        page.predicted.connect(self._predict)
        panel.set_page(page, sitting.lesson.title)
        panel.student.setText(sitting.homework.student)
        self.stage.take_focus()
        self._enable_actions()
        self._offer_saved_work(sitting)
        self.file_changed.emit(Path(name) if Path(name).is_absolute() else None)

    def _remember_file(self, path: Path) -> None:
        for sitting in self._as_left.values():
            if sitting.history.path == path:
                self.window.settings.setValue(_saved_setting(sitting.lesson), str(path))
                self.window.set_hint("", source=_SAVED_HINT)

    def _offer_saved_work(self, sitting: Sitting) -> None:
        """It is only offered, since on a shared computer it may be someone else's."""
        window, key = self.window, _saved_setting(sitting.lesson)
        path = Path(str(window.settings.value(key, "")))
        is_fresh = sitting.history.path is None and not sitting.homework.attempts
        if is_fresh and path.name and file_stamp(path):
            window.set_hint(
                f"Earlier work on this lesson is saved in {path.name}.",
                "Go on with it",
                partial(window.open_path, path),
                source=_SAVED_HINT,
                on_dismiss=partial(window.settings.remove, key),
            )

    def _show_way_out(self) -> None:
        """The button that leaves a lesson is in its panel, which can be closed."""
        unseen = self.active is not None and not self.window.panels.is_open(PANEL)
        text = "These are a lesson's points. Your own work is set aside." if unseen else ""
        self.window.set_hint(text, "Leave lesson", self.leave, source=_SECTION)

    def _focus_catalogue(self) -> None:
        if self.active is None and self.window.current_panel == PANEL:
            self.panel.catalogue.setFocus()

    def _notice_other_work(self) -> None:
        """Leaving, New and Open all end the lesson by replacing its history."""
        if self.active is not None and self.stage is not None:
            self._clear_away()
            self.stage.follow(None)
            self.panel.set_page(None)
            self.window.controls.show_only(None)
            self._section.hide()
            self._show_way_out()
            self._enable_actions()
            self.file_changed.emit(None)

    def _clear_away(self) -> None:
        active, self.active = self.active, None
        self.window.set_hint("", source=_SAVED_HINT)
        if self.own_panel is not None:
            self.own_panel.leave()
        if active is not None:
            active.close()
        for widget in filter(None, (self.form, self.readouts, self.own_panel)):
            widget.hide()
            widget.deleteLater()
        self.form = self.readouts = self.own_panel = None

    def _record_success(self) -> None:
        sitting = self.active.sitting if self.active else None
        if sitting and sitting.lesson.tasks and sitting.is_finished and self._name not in self.done:
            done = self.done | {self._name}
            self.window.settings.setValue(_DONE_SETTING, " ".join(sorted(map(quote, done))))
            self.panel.catalogue.tick(done)
            self.window.show_note("Every task of this lesson is done.")


def _saved_setting(lesson: Lesson) -> str:
    return f"lessons/saved/{quote(lesson.title, safe='')}"
