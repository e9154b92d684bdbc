"""The Tune page: a map of cross-validated scores that fills in, and whose cells apply."""

from collections.abc import Iterator
from dataclasses import replace

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QSpinBox

from svmstudio.analysis.assessment import same_training_rows
from svmstudio.analysis.charts import cell_at, search_chart
from svmstudio.analysis.grid import Cell, Grid, make_grid, searchable
from svmstudio.analysis.scoring import UNKNOWN
from svmstudio.analysis.search import Plan, Search, search_steps
from svmstudio.base.monitor import Monitor
from svmstudio.data.folds import DEFAULT_FOLDS, make_folds
from svmstudio.gui.jobs import LatestJob
from svmstudio.gui.panels.evaluation.pages import CellChartView, MetricChoice, Page, marked
from svmstudio.gui.widgets.basic import Note, named, push_button
from svmstudio.gui.widgets.layouts import row_of
from svmstudio.gui.widgets.progress import JobProgress
from svmstudio.gui.window import MainWindow
from svmstudio.learners import same_settings
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document

_INVITATION = (
    "Search tries a grid of the learner's main parameters, and scores each setting on points that "
    "it was not trained on. Test points take no part."
)
_STALE = "The points or the other settings have changed. Search again."
_UNFINISHED = "The search was cancelled, so this is the best of a part of the grid."


class TunePanel(Page):
    def __init__(self, window: MainWindow) -> None:
        super().__init__()
        self._workbench = window.workbench
        self.search: Search | None = None
        self.stale = False
        self._document = self._workbench.document  # the one that was searched
        self._outlined: Cell | None = None
        self.job = LatestJob(self)

        self.start_button = push_button("Search", "Cross-validate the whole grid", self.start)
        self.folds = QSpinBox(minimum=2, maximum=20, value=DEFAULT_FOLDS, suffix=" folds")
        named(self.folds, "Folds", "Into how many parts the training points are split")
        self.crossed = QComboBox()
        named(self.crossed, "Parameters", "Which two to search. The others keep their values")
        self.scoring = MetricChoice(self._workbench)
        self.map = CellChartView(self._step)
        self.map.setToolTip("Click a cell, or use the arrow keys, to apply its settings")
        self.readout, self.notes = Note(muted=False), Note()
        self.best_button = push_button(
            "Use the best", "Apply the best cell; among equals, the simplest", self.use_best
        )
        self.around_button = push_button(
            "Search round the best",
            "Move the grid so that the best is in its middle",
            self._recentre,
        )
        self.fill(
            row_of(self.start_button, self.folds, self.scoring, stretch=self.scoring),
            self.crossed,
            self.map,
            self.readout,
            row_of(self.best_button, self.around_button),
            self.notes,
            JobProgress(self.job),
        )

        self.job.result.connect(self._show)
        self.job.failed.connect(self.notes.say)
        self.job.busy_changed.connect(self._notice_end)
        self.map.clicked.connect(self._click)
        self.scoring.currentIndexChanged.connect(lambda: self._show(self.search))
        self._workbench.document_changed.connect(self._notice_edit)
        self._workbench.scene_settled.connect(self._notice_edit)  # It may bring a number for γ.
        self._offer_pairs()
        self._show(None)

    @property
    def applied_search(self) -> Search | None:
        """The search, if it still holds and the document has its best settings."""
        search = self.search
        if search is None or search.best is None or not search.complete or self._is_stale():
            return None
        return search if self._current_cell() == search.best else None

    def showEvent(self, event: QShowEvent) -> None:
        self._notice_edit()

    def start(self, grid: Grid | None = None) -> None:
        document = self._document = self._workbench.document
        folds, crossed = self.folds.value(), self.crossed.currentData()
        self._show(None)
        self.job.submit(lambda monitor: _search(document, grid, crossed, folds, monitor))

    def use_best(self) -> None:
        if self.search is not None and self.search.best is not None:
            self._apply(self.search.best)

    def _recentre(self) -> None:
        if self.search is not None and self.search.best is not None:
            self.start(self.search.grid.centred_on(self.search.best))

    def _click(self, x: float, y: float) -> None:
        if self.search is not None and (cell := cell_at(self.search.grid, x, y)):
            self._apply(cell)

    def _step(self, right: int, up: int) -> None:
        if cell := self._current_cell():
            self._click(cell[1] + right, cell[0] + up)
        else:
            self.use_best()

    def _apply(self, cell: Cell) -> None:
        assert self.search is not None
        grid, document = self.search.grid, self._workbench.document
        changed = edits.change_settings(document, **grid.parameters_at(cell))
        self._workbench.apply(edits.refit(changed), f"Use {grid.describe(cell)}")

    def _current_cell(self) -> Cell | None:
        scene, settings = self._workbench.scene, self._workbench.document.settings
        fitted = (
            scene.predictor if scene and same_settings(scene.document.settings, settings) else None
        )
        used = fitted.settings if fitted else None
        return self.search.grid.cell_of(settings, used) if self.search else None

    def _is_stale(self) -> bool:
        now = self._workbench.document
        return self.search is not None and not (
            self.search.grid.covers(now.settings) and same_training_rows(self._document, now)
        )

    def _offer_pairs(self) -> None:
        """A formula can have more parameters than the map has axes."""
        box, parameters = self.crossed, list(searchable(self._workbench.document.settings))
        names = [parameter.name for parameter in parameters[1:]]
        if names != [box.itemData(index) for index in range(box.count())]:
            box.clear()
            for other in parameters[1:]:
                first, second = (p.symbol or p.label.lower() for p in (parameters[0], other))
                box.addItem(f"Search {first} and {second}", other.name)
        box.setVisible(len(names) > 1)

    def _notice_edit(self) -> None:
        self._offer_pairs()
        shown = self.stale, self._outlined
        if self.isVisible() and shown != (self._is_stale(), self._current_cell()):
            self._show(self.search)

    def _notice_end(self, busy: bool) -> None:
        if not busy and self.search is not None:
            self._show(self.search)

    def _show(self, search: Search | None) -> None:
        if search is not None and search.metric.target == self.scoring.chosen.target:
            search = replace(search, metric=self.scoring.chosen)
        self.search = search
        self.stale, self._outlined = self._is_stale(), self._current_cell()
        best = search.best if search else None
        for control in (self.best_button, self.around_button):
            control.setEnabled(best is not None and not self.stale)
        if search is None:
            self.map.set_chart(None)
            self.readout.say()
            self.notes.say(_INVITATION)
            return
        self.map.set_chart(marked(search_chart(search, self._outlined), self.stale))
        lines = (_line("★ Best", search, best), _line("□ Current", search, self._outlined))
        self.readout.say("\n".join(lines))
        self.readout.setEnabled(not self.stale)
        unfinished = "" if search.complete or self.job.busy else _UNFINISHED
        self.notes.say(*((_STALE,) if self.stale else (unfinished, *search.notes)))


def _search(
    document: Document, grid: Grid | None, crossed: str | None, folds: int, monitor: Monitor
) -> Iterator[Search]:
    data = document.training_data
    partition = make_folds(data, folds)
    plan = Plan(data, grid or make_grid(data, document.settings, crossed=crossed), partition)
    return search_steps(plan, monitor=monitor)


def _line(name: str, search: Search, cell: Cell | None) -> str:
    if cell is None:
        return f"{name}: not on the map"
    text = search.metric.text(search.scores[cell], search.spreads[cell]).replace(
        UNKNOWN, "no score"
    )
    return f"{name}: {text} at {search.grid.describe(cell)}"
