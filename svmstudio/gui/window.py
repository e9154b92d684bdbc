"""The main window: the frame round the canvas, and all that an extension may ask of it."""

import importlib
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QMimeData, QObject, QSettings, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QMessageBox, QWidget

from svmstudio.base.errors import StudioError
from svmstudio.base.monitor import Monitor
from svmstudio.gui.canvas.canvas import Canvas
from svmstudio.gui.jobs import JobFunction, LatestJob
from svmstudio.gui.shell.controls_column import ControlsColumn
from svmstudio.gui.shell.hint_line import Hint, HintLine
from svmstudio.gui.shell.menus import Menus, Shortcut
from svmstudio.gui.shell.panel_area import Build, PanelArea
from svmstudio.gui.shell.status_bar import StatusBar
from svmstudio.gui.widgets.basic import commit_typing
from svmstudio.gui.widgets.dialogs import Answer, Role, message_box
from svmstudio.gui.widgets.layouts import line_up, stack
from svmstudio.gui.widgets.progress import ProgressDialog
from svmstudio.gui.workbench import Workbench
from svmstudio.plot.marks import Chart
from svmstudio.workspace.document import Document
from svmstudio.workspace.history import History

# The parts that plug into the window. Each module has `install(window)`.
EXTENSIONS = (
    "svmstudio.gui.commands.editing",
    "svmstudio.gui.commands.data",
    "svmstudio.gui.commands.reshaping",
    "svmstudio.gui.commands.viewing",
    "svmstudio.gui.commands.finder",
    "svmstudio.gui.commands.guidance",
    "svmstudio.gui.controls.settings",
    "svmstudio.gui.files",
    "svmstudio.gui.importing.importer",
    "svmstudio.gui.controls.view_bar",
    "svmstudio.gui.models.files",
    "svmstudio.gui.models.predicting",
    "svmstudio.gui.panels.evaluation",
    "svmstudio.gui.panels.explain",
    "svmstudio.gui.panels.comparison",
    "svmstudio.gui.panels.inspector",
    "svmstudio.gui.panels.distribution",
    "svmstudio.gui.lessons.authoring",
    "svmstudio.gui.commands.layout",
)

_NOTE_MS = 8000
_NOT_EDITABLE = "In this view a place stands for no row. Choose Slice to add or move points."


class Stage(QWidget):
    """Takes the canvas's place, and with it the commands that act on the picture."""

    def fit_view(self) -> None:
        raise NotImplementedError

    def zoom(self, factor: float) -> None:
        raise NotImplementedError

    def with_charts(self, use: Callable[[Sequence[Chart]], object]) -> None:
        """Hand over its pictures, once they are final."""
        raise NotImplementedError

    def dismiss(self) -> None:
        """It has left the window for good."""
        raise NotImplementedError


class MainWindow(QMainWindow):
    started = Signal()  # once in a real launch, after the FILE argument has been handed on
    closing = Signal()
    panel_changed = Signal()
    stage_changed = Signal()

    def __init__(self, document: Document, settings: QSettings) -> None:
        super().__init__()
        self.settings = settings
        self.errors: list[str] = []
        self.extensions: dict[str, object] = {}
        # Each handler says whether it has taken what it was offered.
        self.drop_handlers: list[Callable[[Path], bool]] = []
        self.paste_handlers: list[Callable[[QMimeData], bool]] = []
        self.close_guards: list[Callable[[], bool]] = []  # False keeps the window open
        self.lesson_opener: Callable[[str], object] | None = None
        self.homework_opener: Callable[[History, Callable[[], object] | None], None] | None = None

        self.workbench = Workbench(document, self)
        self.menus = Menus(self, self.command)
        self.add_action, self.add_submenu = self.menus.add_action, self.menus.add_submenu
        self.action = self.menus.action
        self.controls = ControlsColumn()
        self.hint_line = HintLine()
        self.canvas = Canvas(self.workbench)
        self.stage: Stage | None = None
        self.status = StatusBar(self.workbench)
        self._panel_actions: dict[str, QAction] = {}
        self._lay_out()
        self.setWindowTitle("SVM Studio")
        self.setAcceptDrops(True)

        self.panels.changed.connect(self._follow_panel)
        self.canvas.cursor_moved.connect(
            lambda at: self.status.show_position(at, self.canvas.pointer.row_at)
        )
        self.canvas.pointer.declined.connect(partial(self.show_note, _NOT_EDITABLE))
        self.canvas.pointer.refused.connect(self.show_error)
        self.workbench.worker.failed.connect(self.show_error)
        self.workbench.slow_edits.job.failed.connect(self.show_error)
        for module in EXTENSIONS:
            importlib.import_module(module).install(self)
        self.canvas.setFocus()

    def add_panel(
        self,
        name: str,
        build: Build | Mapping[str, Build],
        *,
        question: str = "",
        icon: str,
        tip: str,
        shortcut: Shortcut | None = None,
        menu: str = "View",
        group: str = "panels",
    ) -> QAction:
        """`build` may name several pages. Only the panels of the View menu have a button."""
        self.panels.add_panel(
            name, question, build if isinstance(build, Mapping) else {name: build}
        )
        action = self._panel_actions[name] = self.add_action(
            menu,
            name,
            lambda wanted: self.show_panel(name) if wanted else self.hide_panel(name),
            tip=f"{question} {tip}".strip(),
            icon=icon,
            shortcut=shortcut,
            group=group,
            checkable=True,
        )
        if menu == "View":
            self.menus.add_to_toolbar(action, "panels", with_text=True)
        return action

    def show_panel(self, name: str) -> QWidget:
        """Gives the page, which is what the panel's `build` made."""
        return self.panels.show_panel(name)

    def hide_panel(self, name: str | None = None) -> None:
        """Without a name, all."""
        self.panels.hide_panel(name)

    @property
    def current_panel(self) -> str | None:
        """The page that was opened last."""
        return next(reversed(self.panels.open_pages), None)

    def enable_when(self, applies: Callable[[Document], bool], *actions: QAction) -> None:
        """It is asked after every edit, so it must be quick."""

        def follow() -> None:
            enabled = applies(self.workbench.document)
            for action in actions:
                action.setEnabled(enabled)

        self.workbench.document_changed.connect(follow)
        follow()

    def add_bar(self, widget: QWidget) -> None:
        self.middle.insertWidget(self.middle.indexOf(self.plot), widget)

    def set_stage(self, stage: Stage | None) -> None:
        """None brings the canvas back."""
        old, self.stage = self.stage, stage
        if old is not None:
            old.dismiss()
        if stage is not None:
            self.middle.addWidget(stage, 1)
        self.plot.setVisible(stage is None)
        self.stage_changed.emit()

    def set_hint(
        self,
        text: str,
        action_text: str = "",
        action: Callable[[], object] | None = None,
        *,
        source: str = "general",
        on_dismiss: Callable[[], object] | None = None,
    ) -> None:
        """Replace this source's hint. An empty text withdraws it."""
        guarded = None if action is None else lambda: self.attempt(action)
        self.hint_line.set_hint(source, Hint(text, action_text, guarded, on_dismiss))

    def show_note(self, text: str) -> None:
        self.status.showMessage(text, _NOTE_MS)

    def show_error(self, error: str | Exception) -> None:
        self.errors.append(str(error))
        message_box(self, QMessageBox.Icon.Warning, str(error)).open()

    def show_outcome(self, outcome: str, notes: Sequence[str]) -> None:
        """An outcome alone goes to the status bar. Notes must be read, so they get a box."""
        if not notes:
            self.show_note(outcome)
            return
        box = message_box(self, QMessageBox.Icon.Information, "\n\n".join([outcome, *notes]))
        box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        box.open()

    def ask(self, question: str, *answers: Answer) -> None:
        """Wait for the answer without holding up the event loop, then take its step."""
        box = message_box(self, QMessageBox.Icon.Question, question)
        buttons = {answer.role: box.addButton(answer.text, answer.role) for answer in answers}
        box.setDefaultButton(buttons[Role.AcceptRole])

        def follow() -> None:
            clicked = box.clickedButton()
            role = Role.RejectRole if clicked is None else box.buttonRole(clicked)
            for answer in answers:
                if answer.role == role and answer.step is not None:
                    self.attempt(answer.step)

        box.finished.connect(follow)
        box.open()

    def attempt(self, step: Callable[[], object]) -> None:
        """Take a step that the user asked for. A refusal becomes one message."""
        try:
            step()
        except StudioError as error:
            self.show_error(error)

    def command(self, step: Callable[[], object]) -> None:
        """Attempt a step once the document holds all that the user has typed or asked for."""
        commit_typing(self)
        self.workbench.slow_edits.when_done(partial(self.attempt, step))

    def run_task(
        self,
        title: str,
        work: JobFunction,
        on_done: Callable[[Any], object],
        *,
        outlives_document: bool = False,
    ) -> ProgressDialog:
        return ProgressDialog(self, title, work, on_done, self.show_error, outlives_document)

    def write_file(
        self, path: Path, write: Callable[[Monitor], Sequence[str] | None]
    ) -> ProgressDialog:
        """`write` runs as a task, and may return notes for the user."""
        return self.run_task(
            f"Writing {path.name}",
            lambda monitor: write(monitor) or (),
            partial(self.show_outcome, f"Saved {path.name}."),
            outlives_document=True,
        )

    def open_path(self, path: Path) -> None:
        def offer() -> None:
            if not any(handler(path) for handler in self.drop_handlers):
                self.show_error(f"{path.name} is not a project, a table or a model. Open another.")

        self.command(offer)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_files(event):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := _dropped_files(event):
            event.acceptProposedAction()
            # Later, or a prompt would hold up the program that the file came from.
            QTimer.singleShot(0, self, lambda: self.open_path(paths[0]))
            if len(paths) > 1:
                self.show_note(f"One file opens at a time: {paths[0].name} was taken.")

    def closeEvent(self, event: QCloseEvent) -> None:
        commit_typing(self)
        if self.workbench.slow_edits.job.busy:
            self.workbench.slow_edits.when_done(self.close)
            event.ignore()
            return
        if not all(guard() for guard in self.close_guards):
            event.ignore()
            return
        self.canvas.pointer.release()
        self.workbench.worker.hold(True)
        self.closing.emit()
        for job in self.findChildren(LatestJob):
            job.cancel()
        event.accept()

    def _lay_out(self) -> None:
        middle = QWidget()
        middle.setObjectName("stage")
        self.plot = QWidget()
        stack(self.plot, self.canvas, self.canvas.legend, stretch=self.canvas, spacing=0)
        parts = self.hint_line, self.plot
        self.middle = stack(middle, *parts, stretch=self.plot, margins=(1, 0, 0, 0), spacing=0)
        self.panels = PanelArea(middle)

        centre = QWidget()
        line_up(centre, self.controls, self.panels, stretch=self.panels, spacing=0)
        self.setCentralWidget(centre)
        self.setStatusBar(self.status)
        self.resize(1280, 720)

    def _follow_panel(self) -> None:
        for name, action in self._panel_actions.items():
            action.setChecked(self.panels.is_open(name))
        self.panel_changed.emit()


class Extension(QObject):
    """A part that plugs into the window, and lives as long as it does."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._workbench = window, window.workbench


def _dropped_files(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
