"""The grid search, and the choice of its best cell."""

from collections import deque
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from svmstudio.base.arrays import Bools, Floats
from svmstudio.base.errors import NoSolutionError
from svmstudio.base.monitor import Monitor
from svmstudio.evaluation.folds import Folds
from svmstudio.evaluation.grid import Cell, Grid
from svmstudio.evaluation.paths import METRICS, Problem, Runner
from svmstudio.evaluation.threads import Threads

# Equal counts of correct rows can differ by rounding once they are averaged.
_TIE = 1e-12


@dataclass(frozen=True, eq=False)
class Search:
    """The state of a search, finished or not."""

    grid: Grid
    folds: Folds
    metric: str  # the key in `METRICS` by which cells are compared
    fold_scores: Floats  # (row, C, fold, metric); NaN if not yet fitted, or unsolved
    rows_done: Bools

    @property
    def complete(self) -> bool:
        return bool(self.rows_done.all())

    @property
    def by_fold(self) -> Floats:
        return self._of_metric(self.metric)

    @property
    def scores(self) -> Floats:
        """Each cell's mean over the folds."""
        means: Floats = self.by_fold.mean(axis=2)
        return means

    @property
    def spreads(self) -> Floats:
        deviations: Floats = self.by_fold.std(axis=2)
        return deviations

    @property
    def unsolved(self) -> Bools:
        return np.isnan(self.scores) & self.rows_done[:, np.newaxis]

    @property
    def best(self) -> Cell | None:
        """The simplest of the cells with the highest score so far."""
        scores = self.scores
        if np.isnan(scores).all():
            return None
        tied = np.argwhere(scores >= np.nanmax(scores) - _TIE)
        return min(((int(row), int(column)) for row, column in tied), key=self.grid.complexity)

    def require_best(self) -> Cell:
        if self.best is None:
            raise NoSolutionError(
                "The solver found no optimum for any of the settings tried. "
                "Standardise the features, or try a lower, finite C."
            )
        return self.best

    def accuracies(self, cell: Cell) -> Floats:
        """The plain accuracy on each fold, whatever the metric."""
        by_fold: Floats = self._of_metric("accuracy")[cell]
        return by_fold

    @property
    def notes(self) -> tuple[str, ...]:
        notes = list(self.folds.notes)
        if count := int(self.unsolved.sum()):
            notes.append(
                f"{count} of {self.scores.size} settings have no score: "
                "the solver found no optimum there, or at a lower C."
            )
        if self.metric == "accuracy" and self.grid.base.class_weight is not None:
            notes.append("With weighted classes, balanced accuracy may be the fairer metric.")
        if self.complete and self.best is not None and (edges := self.grid.edges(self.best)):
            notes.append(
                f"The best lies on the edge of the grid, at {' and '.join(edges)} tried. "
                "Values beyond it may do better."
            )
        return tuple(notes)

    def _of_metric(self, metric: str) -> Floats:
        return self.fold_scores[..., list(METRICS).index(metric)]


def search_steps(
    problem: Problem,
    metric: str = "accuracy",
    runner: Runner | None = None,
    monitor: Monitor | None = None,
) -> Iterator[Search]:
    """Yields the empty search, and then its state each time a row of the grid is complete."""
    grid, folds = problem.grid, problem.folds
    scores = np.full((*grid.shape, folds.count, len(METRICS)), np.nan)
    folds_done = np.zeros(grid.shape[0], np.intp)

    def state() -> Search:
        return Search(grid, folds, metric, scores.copy(), folds_done == folds.count)

    yield state()
    with closing((runner or Threads())(problem, monitor or Monitor())) as paths:
        for path in paths:
            scores[path.row, :, path.fold] = path.scores
            folds_done[path.row] += 1
            if folds_done[path.row] == folds.count:
                yield state()


def search(
    problem: Problem,
    metric: str = "accuracy",
    runner: Runner | None = None,
    monitor: Monitor | None = None,
) -> Search:
    return deque(search_steps(problem, metric, runner, monitor), maxlen=1).pop()
