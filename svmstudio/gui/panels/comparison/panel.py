"""The Compare page: the leaderboard, and what can be done with the chosen entries."""

import operator
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QEvent, QItemSelectionModel, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent, QPalette, QShowEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QCheckBox,
    QLineEdit,
    QMenu,
    QPushButton,
    QTableWidgetItem,
    QToolButton,
    QWidget,
)

from svmstudio.analysis.comparison import is_in_use, ranking_metric
from svmstudio.analysis.ghosts import MAX_GHOSTS
from svmstudio.analysis.leaderboard import KEY, Leaderboard
from svmstudio.base.errors import InputError
from svmstudio.gui.jobs import LatestJob
from svmstudio.gui.panels.comparison.runs import EntryRuns
from svmstudio.gui.panels.evaluation.pages import MetricChoice, Page
from svmstudio.gui.widgets.basic import Note, icon_button, named, narrow, plain_tooltip, push_button
from svmstudio.gui.widgets.dialogs import text_dialog
from svmstudio.gui.widgets.layouts import row_of, stack
from svmstudio.gui.widgets.progress import JobProgress
from svmstudio.gui.widgets.tables import TextTableView
from svmstudio.gui.window import MainWindow
from svmstudio.learners import task_of
from svmstudio.workspace import edits
from svmstudio.workspace.entries import Entry

_REST_MS = 60
_USUAL_PANES = 4
_INVITATION = (
    "Compare tunes every learner and scores it on points that it has not seen, on the same folds "
    "for all. Add current enters the model on the canvas. The list is saved with the project."
)
_HOW = "Click a model to load it. Ctrl+click chooses several."


class _Table(TextTableView):
    wanted = Signal(int)  # a row that is to be loaded
    unwanted = Signal()

    def __init__(self) -> None:
        super().__init__("Leaderboard")
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setToolTip(_HOW)
        self.cellClicked.connect(self._click)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.wanted.emit(self.currentRow())
        elif event.key() == Qt.Key.Key_Delete:
            self.unwanted.emit()
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        # Delete is also the window's shortcut for removing points.
        is_shortcut = event.type() == QEvent.Type.ShortcutOverride
        if is_shortcut and isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Delete:
            event.accept()
            return True
        return super().event(event)

    def _click(self, row: int) -> None:
        if not QApplication.keyboardModifiers() and len(self.selectionModel().selectedRows()) == 1:
            self.wanted.emit(row)


class ComparePanel(QWidget):
    def __init__(
        self,
        window: MainWindow,
        runs: EntryRuns,
        side_by_side: Callable[[Sequence[Entry]], None],
        more: Sequence[QAction],
    ) -> None:
        """`more` are the actions of the panel's menu."""
        super().__init__()
        self._window, self._workbench, self._runs = window, window.workbench, runs
        self._side_by_side = side_by_side
        self.board: Leaderboard | None = None
        self._asked: tuple[object, ...] = ()
        self._noted = ""  # the entry whose note is in the field
        self._ranking = LatestJob(self, _REST_MS)

        compare, add = window.action("Compare Models"), window.action("Add to the Leaderboard")
        self.start_button = push_button("Compare", compare.toolTip(), compare.trigger)
        self.add_button = push_button("Add current", add.toolTip(), add.trigger)
        self.scoring = MetricChoice(self._workbench)
        self.table, self.failure = _Table(), Note(muted=False)
        self.details, self.notes = Note(muted=False), Note()
        self.note = QLineEdit(placeholderText="A note on this model", maxLength=1000)
        named(self.note, "Note", "It is saved with the project, and exported with the scores")
        self.ghost = named(
            QCheckBox("Ghost"), "Ghost", "Draw its boundary over the current model's"
        )
        self.side_button = self._button(
            "Side by side",
            "Show the chosen models, or else the best, on small canvases",
            self._show_side_by_side,
        )
        self.again_button = self._button(
            "Run again",
            "Score the chosen models, or else the stale ones, on the data as it is now",
            self.run_again,
        )
        self.rename_button = icon_button("mdi6.pencil-outline", "Rename", "Rename this model")
        self.remove_button = icon_button(
            "mdi6.delete-outline", "Remove", "Remove the chosen models"
        )
        self._lay_out(more)

        attempt = window.attempt
        self.rename_button.clicked.connect(self._ask_for_name)
        self.remove_button.clicked.connect(self._remove)
        self.table.unwanted.connect(self._remove)
        self.table.wanted.connect(lambda row: attempt(partial(self._load, row)))
        self.table.itemSelectionChanged.connect(self._show_chosen)
        self.ghost.clicked.connect(lambda wanted: attempt(partial(self._set_ghosts, wanted)))
        self.note.editingFinished.connect(self._keep_note)
        self._ranking.result.connect(self._show)
        runs.job.failed.connect(self.failure.say)
        runs.job.busy_changed.connect(self._notice_run)
        self._workbench.history_replaced.connect(self._start_afresh)
        self._workbench.document_changed.connect(self._notice_edit)
        self._show(None)

    @property
    def chosen(self) -> list[Entry]:
        """The selected rows' entries, as the document now has them."""
        rows = {index.row() for index in self.table.selectionModel().selectedRows()}
        names = [name for row, name in enumerate(self._names) if row in rows]
        entries = {entry.name: entry for entry in self._workbench.document.entries}
        return [entries[name] for name in names if name in entries]

    def showEvent(self, event: QShowEvent) -> None:
        self._notice_edit()

    def run_again(self) -> None:
        standings, task = self.board.standings if self.board else (), self._workbench.document.task
        outdated = [s.entry for s in standings if s.is_stale or s.entry.record is None]
        entries = self.chosen or outdated or [standing.entry for standing in standings]
        if not (entries := [entry for entry in entries if task_of(entry.settings) == task]):
            raise InputError(f"These models are not for {task}. Click one to load it first.")
        self._runs.run("Run Again", entries)

    @property
    def _names(self) -> list[str]:
        return [standing.entry.name for standing in self.board.standings] if self.board else []

    def _button(self, text: str, tip: str, step: Callable[[], None]) -> QPushButton:
        return push_button(text, tip, partial(self._window.attempt, step))

    def _lay_out(self, more: Sequence[QAction]) -> None:
        menu_button = icon_button(
            "mdi6.dots-horizontal", "More", "Export, use a cluster, or sweep a parameter"
        )
        menu_button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        menu_button.setStyleSheet("::menu-indicator { image: none }")
        menu_button.setMenu(menu := QMenu(menu_button, toolTipsVisible=True))
        menu.addActions(more)
        narrow(self.scoring, 6)
        top = self.start_button, self.add_button, self.scoring, menu_button
        self._tools = row_of(
            self.side_button,
            self.again_button,
            self.ghost,
            None,
            self.rename_button,
            self.remove_button,
        )
        page = Page()
        page.fill(self.failure, self.table, self.details, self.note, self.notes)
        progress = JobProgress(self._runs.job, on_cancel=self._runs.cancel)
        heading = row_of(*top, stretch=self.scoring, margins=(6, 6, 6, 0))
        foot = stack(None, self._tools, progress, margins=(6, 0, 6, 4))
        stack(self, heading, page, foot, stretch=page, spacing=2)

    def _start_afresh(self) -> None:
        self._asked, self._noted = (), ""
        self._ranking.cancel()
        self.failure.say()
        self._show(None)

    def _notice_run(self, busy: bool) -> None:
        self.start_button.setEnabled(not busy)
        if busy:
            self.failure.say()

    def _notice_edit(self) -> None:
        if not self.isVisible():
            return
        document = self._workbench.document
        parts = document.entries, document.data, document.is_test, document.distribution
        asked = (*parts, document.task, ranking_metric(document))
        if not self._asked or any(map(operator.is_not, asked, self._asked)):
            self._asked = asked
            if document.entries:
                self._ranking.submit(partial(Leaderboard.of, document))
            else:
                self._ranking.cancel()
                self._show(None)
        self._mark_loaded()

    def _show(self, board: Leaderboard | None) -> None:
        chosen = {entry.name for entry in self.chosen}
        self.board = board
        for part in (self.table, self._tools):
            part.setVisible(board is not None)
        self.notes.say("\n".join((KEY, *board.notes)) if board else _INVITATION)
        flags = QItemSelectionModel.SelectionFlag.Select | QItemSelectionModel.SelectionFlag.Rows
        with QSignalBlocker(self.table):
            self.table.clearSelection()
            if board is not None:
                self.table.set_table(board.table())
            for row in (row for row, name in enumerate(self._names) if name in chosen):
                self.table.selectionModel().select(self.table.model().index(row, 0), flags)
        muted = self.palette().brush(QPalette.ColorRole.PlaceholderText)
        for row, standing in enumerate(board.standings if board else ()):
            if not standing.mark:
                self._item(row, 0).setText(f"\N{EM SPACE}{standing.label}")  # in line with the rest
            if note := standing.entry.note:
                name = self._item(row, 0)
                name.setText(f"{name.text()} \N{LOWER RIGHT PENCIL}")
                name.setToolTip(plain_tooltip(f"{standing.entry.name}\n{note}"))
            for column in range(self.table.columnCount() if standing.is_stale else 0):
                self._item(row, column).setForeground(muted)
        self._mark_loaded()
        self._show_chosen()

    def _item(self, row: int, column: int) -> QTableWidgetItem:
        item = self.table.item(row, column)
        assert item is not None
        return item

    def _mark_loaded(self) -> None:
        """In bold: the entry that is on the canvas."""
        for row, standing in enumerate(self.board.standings if self.board else ()):
            font = self.table.font()
            font.setBold(is_in_use(standing.entry, self._workbench.document))
            self._item(row, 0).setFont(font)

    def _show_chosen(self) -> None:
        chosen, board = self.chosen, self.board
        only = chosen[0] if len(chosen) == 1 else None
        if board is not None and only is not None:
            self.details.say(*board.standings[self._names.index(only.name)].details(board.metric))
        else:
            self.details.say(_HOW if board and not chosen else "")
        name = only.name if only else ""
        if name != self._noted or not self.note.isModified():
            self._keep_note()
            self._noted = name
            self.note.setText(only.note if only else "")
        self.note.setVisible(only is not None)
        self.rename_button.setEnabled(only is not None)
        for control in (self.ghost, self.remove_button):
            control.setEnabled(bool(chosen))
        self.ghost.setChecked(bool(chosen) and all(entry.has_ghost for entry in chosen))

    def _load(self, row: int) -> None:
        for entry in self._workbench.document.entries:
            if [entry.name] == self._names[row : row + 1]:
                self._workbench.edit(f"Load {entry.name}", edits.use_entry, entry)

    def _change(self, label: str, names: Sequence[str], **changes: object) -> None:
        self._workbench.edit(label, edits.change_entries, names, **changes)

    def _keep_note(self) -> None:
        if self.note.isModified():
            self.note.setModified(False)
            self._change("Change the Note", [self._noted], note=self.note.text().strip())

    def _set_ghosts(self, wanted: bool) -> None:
        names = [entry.name for entry in self.chosen]
        drawn = {entry.name for entry in self._workbench.document.entries if entry.has_ghost}
        if wanted and len(drawn.union(names)) > MAX_GHOSTS:
            self.ghost.setChecked(False)
            raise InputError(f"At most {MAX_GHOSTS} ghosts can be drawn. Hide one first.")
        self._change("Show Ghosts" if wanted else "Hide Ghosts", names, has_ghost=wanted)
        if wanted and not self._workbench.is_editable:
            self._window.show_note("Ghosts are drawn in a slice. Here, use Side by side.")

    def _ask_for_name(self) -> None:
        old = self.chosen[0].name
        dialog = text_dialog(self, "Rename", "The model's name", old)

        def rename() -> None:
            self._change("Rename a Model", [old], name=dialog.textValue().strip())

        dialog.accepted.connect(lambda: self._window.attempt(rename))
        dialog.open()

    def _remove(self) -> None:
        if names := [entry.name for entry in self.chosen]:
            self._workbench.edit("Remove from the Leaderboard", edits.remove_entries, names)

    def _show_side_by_side(self) -> None:
        """Fewer than two chosen are joined by the best."""
        document, entries = self._workbench.document, self.chosen
        if len(entries) < 2:
            by_name = {e.name: e for e in document.entries if task_of(e.settings) == document.task}
            best = (by_name[name] for name in self._names if name in by_name)
            entries = [*dict.fromkeys([*entries, *best])][:_USUAL_PANES]
        self._side_by_side(entries)
