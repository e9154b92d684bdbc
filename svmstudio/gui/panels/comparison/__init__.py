"""The Choose panel: Tune, and the leaderboard with its ghosts and models side by side."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import cast

from svmstudio.analysis.comparison import candidates, current_entry
from svmstudio.analysis.leaderboard import Leaderboard
from svmstudio.analysis.side_by_side import sweep_of_cost, sweep_of_gamma, sweep_of_kernels
from svmstudio.base.errors import InputError
from svmstudio.base.files import write_bytes
from svmstudio.base.monitor import Monitor
from svmstudio.data.tables import EXCEL_ENCODING
from svmstudio.data.tasks import Task
from svmstudio.gui.drawing.figure_export import FigurePreview
from svmstudio.gui.panels.comparison.ghosts import GhostOverlay
from svmstudio.gui.panels.comparison.panel import ComparePanel
from svmstudio.gui.panels.comparison.runs import EntryRuns
from svmstudio.gui.panels.comparison.side_by_side import SideBySide
from svmstudio.gui.panels.evaluation import TUNE, EvaluationController
from svmstudio.gui.shell.menus import UNLISTED
from svmstudio.gui.widgets.dialogs import CSV_KIND, FIGURE_KINDS, ask_save_path, text_dialog
from svmstudio.gui.window import Extension, MainWindow
from svmstudio.workspace.document import Document
from svmstudio.workspace.entries import Entry

PANEL, COMPARE = "Choose", "Compare"


def install(window: MainWindow) -> None:
    window.extensions["comparison"] = ComparisonController(window)


class ComparisonController(Extension):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.runs = EntryRuns(window)
        GhostOverlay(window)
        self._evaluation = cast(EvaluationController, window.extensions["evaluation"])
        self._add_panel()
        add = partial(window.add_action, "Model", group="evaluation")
        add(
            "Compare &Models",
            self.compare,
            tip="Tune and cross-validate every learner that suits the data",
            icon="mdi6.podium",
            shortcut="Ctrl+Shift+B",
        )
        add(
            "Add to the &Leaderboard",
            self.add_current,
            tip="Keep this model's settings, and score it on the same folds as the others",
            icon="mdi6.playlist-plus",
            shortcut="Ctrl+Shift+P",
        )
        self._sweeps = window.add_submenu("Model", "Side b&y Side", "evaluation")
        for text, sweep, tip in (
            ("Sweep &C", sweep_of_cost, "Six values of C, from a wide margin to few errors"),
            ("Sweep γ", sweep_of_gamma, "Six RBF kernels, from nearly a line to islands"),
            ("Sweep the &Kernels", sweep_of_kernels, "The same points under different kernels"),
        ):
            window.add_action(self._sweeps, text, partial(self._sweep, sweep), tip=tip)
        window.enable_when(lambda d: d.task != Task.ONE_CLASS, window.action("Sweep C"))
        self._cluster = add(
            "Compare on a Cluster…",
            self._ask_for_scheduler,
            tip="Send the leaderboard's work, with the data, to a Dask scheduler",
            group=UNLISTED,
        )
        self._export = window.add_action(
            "File",
            "Export Leaderboard…",
            self.export,
            tip="Save the leaderboard as CSV, or its scores as a figure",
            group="export",
        )
        self._workbench.document_changed.connect(self._enable_export)
        self._workbench.history_replaced.connect(self._show_record)
        self._enable_export()

    def compare(self) -> None:
        self._window.show_panel(COMPARE)
        self.runs.run("Compare Models", candidates(self._workbench.document))

    def add_current(self) -> None:
        self._window.show_panel(COMPARE)
        document = self._workbench.document
        search = self._evaluation.applied_search()
        entry = current_entry(document, search.grid if search else None)
        if entry in document.entries:
            self._window.show_note(f"This model is on the leaderboard already, as {entry.name}.")
        else:
            self.runs.run("Add to the Leaderboard", [entry], list_first=True)

    def show_side_by_side(self, entries: Sequence[Entry]) -> None:
        self._window.set_stage(SideBySide(self._window, entries))

    def _sweep(self, sweep: Callable[[Document], list[Entry]]) -> None:
        document = self._workbench.document
        self._window.run_task(
            "Choosing the values", lambda _: sweep(document), self.show_side_by_side
        )

    def export(self, path: Path | None = None) -> None:
        """As CSV or as a figure, by the name's ending. Without a path, ask for one."""
        document, name = self._workbench.document, f"{self._workbench.history.name}-leaderboard.csv"
        if not document.entries:
            raise InputError("The leaderboard is empty. Compare models first.")
        kinds = CSV_KIND | FIGURE_KINDS
        target = path or ask_save_path(self._window, "Export Leaderboard", name, kinds)
        if target is None:
            return

        def write(monitor: Monitor) -> None:
            write_bytes(target, Leaderboard.of(document, monitor).csv().encode(EXCEL_ENCODING))

        if target.suffix.lower() in CSV_KIND:
            self._window.write_file(target, write)
        else:
            self._window.run_task(
                "Ranking the models",
                lambda monitor: Leaderboard.of(document, monitor).chart(),
                lambda chart: FigurePreview(self._window, name, target).show_charts(chart),
            )

    def _add_panel(self) -> None:
        window = self._window
        window.add_panel(
            PANEL,
            {TUNE: self._evaluation.build_tuner, COMPARE: self._build_page},
            question="Which settings, and which learner?",
            icon="mdi6.podium",
            tip="Tune this model, or compare many",
        )
        for page, key, tip in (
            (TUNE, "Ctrl+T", "Choose the learner's parameters by a cross-validated grid search"),
            (COMPARE, "Ctrl+B", "Rank many models on the same folds, in a leaderboard"),
        ):
            turn = partial(self._open_or_close, page)
            window.add_action("View", page, turn, tip=tip, shortcut=key, group=UNLISTED)

    def _open_or_close(self, page: str) -> None:
        window = self._window
        (window.hide_panel if window.panels.is_open(page) else window.show_panel)(page)

    def _build_page(self) -> ComparePanel:
        more = [self._export, self._cluster, self._sweeps.menuAction()]
        return ComparePanel(self._window, self.runs, self.show_side_by_side, more)

    def _show_record(self) -> None:
        if self._workbench.document.entries and self._window.current_panel is None:
            self._window.show_panel(COMPARE)

    def _enable_export(self) -> None:
        self._export.setEnabled(bool(self._workbench.document.entries))

    def _ask_for_scheduler(self) -> None:
        question = (
            "The Dask scheduler's address, as tcp://HOST:PORT. The data is sent to it.\n"
            "Leave it empty to work on this computer."
        )
        dialog = text_dialog(self._window, "Compare on a Cluster", question, self.runs.scheduler)

        def use() -> None:
            self.runs.scheduler = address = dialog.textValue().strip()
            self._window.show_note(f"Compare now runs on {address or 'this computer'}.")

        dialog.accepted.connect(use)
        dialog.open()
