"""The grid search: its unit of work, its threads, and the choice of its best cell.

A path is one fold and one row of the grid, along which each fit may start from the last.
It always starts cold and runs in one order, so its scores do not depend on which thread or
machine takes it.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import product
from multiprocessing.pool import ThreadPool

import numpy as np

from svmstudio.analysis.grid import Cell, Grid
from svmstudio.analysis.validation import trial
from svmstudio.base.arrays import Bools, Floats
from svmstudio.base.errors import NoSolutionError
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import effective
from svmstudio.base.threads import one_blas_thread, usable_cores
from svmstudio.data.dataset import Dataset
from svmstudio.data.folds import Folds
from svmstudio.data.preparation import CLASS_WEIGHT
from svmstudio.learners import PARAMETERS, learner_for

METRICS = {"accuracy": "accuracy", "balanced": "balanced accuracy"}

# Equal counts of correct rows can differ by rounding once they are averaged.
_TIE = 1e-12


@dataclass(frozen=True, eq=False)
class Plan:
    data: Dataset
    grid: Grid
    folds: Folds

    @property
    def paths(self) -> list[tuple[int, int]]:
        """Each path's row of the grid and fold, in the order that completes rows soonest."""
        return list(product(range(self.grid.shape[0]), range(self.folds.count)))


@dataclass(frozen=True, eq=False)
class PathScores:
    row: int
    fold: int
    scores: Floats  # (column, metric); NaN where the solver found no optimum


# Scores all of a plan's paths, yields them as they finish, and reports progress.
Runner = Callable[[Plan, Monitor], Generator[PathScores, None, None]]


def score_path(
    plan: Plan,
    row: int,
    fold: int,
    monitor: Monitor,
    on_fit: Callable[[float], None] = lambda share_done: None,
) -> PathScores:
    parts, columns = plan.folds.split(plan.data, fold), plan.grid.shape[1]
    scores = np.full((columns, len(METRICS)), np.nan)
    learner = learner_for(plan.grid.base, threads=1)
    for column in range(columns):
        settings = plan.grid.settings_at((row, column))
        try:
            predictor, outcome = trial(learner.fit, *parts, settings, monitor)
        except NoSolutionError:
            break
        if not predictor.is_finished:
            break  # A larger C is harder still, and would only spend the whole budget again.
        scores[column] = outcome.accuracy, outcome.balanced_accuracy
        on_fit((column + 1) / columns)
    return PathScores(row, fold, scores)


@dataclass(frozen=True)
class Threads:
    jobs: int | None = None  # None: one for each core

    def __call__(self, plan: Plan, monitor: Monitor) -> Generator[PathScores, None, None]:
        paths = plan.paths
        progress = np.zeros(len(paths))

        def run(index: int) -> PathScores:
            def advance(share_done: float) -> None:
                progress[index] = share_done
                monitor.report(float(progress.mean()), "Searching the grid")

            scores = score_path(plan, *paths[index], monitor, advance)
            advance(1.0)
            return scores

        # BLAS threads would compete with ours, and make rounding depend on the number of cores.
        # This pool's threads are daemons, so quitting never waits for a search.
        threads = min(self.jobs or usable_cores(), len(paths))
        with one_blas_thread(), ThreadPool(threads) as pool:
            yield from pool.imap_unordered(run, range(len(paths)))


@dataclass(frozen=True, eq=False)
class Search:
    """The state of a search, finished or not."""

    grid: Grid
    folds: Folds
    metric: str  # the key in `METRICS` by which cells are compared
    fold_scores: Floats  # (row, column, fold, metric); NaN if not yet fitted, or unsolved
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
        if self.metric == "accuracy" and effective(PARAMETERS, self.grid.base).get(
            CLASS_WEIGHT.name
        ):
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
    plan: Plan,
    metric: str = "accuracy",
    runner: Runner | None = None,
    monitor: Monitor | None = None,
) -> Iterator[Search]:
    """Yields the empty search, and then its state each time a row of the grid is complete."""
    grid, folds = plan.grid, plan.folds
    scores = np.full((*grid.shape, folds.count, len(METRICS)), np.nan)
    folds_done = np.zeros(grid.shape[0], np.intp)

    def state() -> Search:
        return Search(grid, folds, metric, scores.copy(), folds_done == folds.count)

    yield state()
    with closing((runner or Threads())(plan, monitor or Monitor())) as paths:
        for path in paths:
            scores[path.row, :, path.fold] = path.scores
            folds_done[path.row] += 1
            if folds_done[path.row] == folds.count:
                yield state()


def search(
    plan: Plan,
    metric: str = "accuracy",
    runner: Runner | None = None,
    monitor: Monitor | None = None,
) -> Search:
    return deque(search_steps(plan, metric, runner, monitor), maxlen=1).pop()
