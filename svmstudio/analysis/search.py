"""The grid search: its unit of work, and the choice of its best cell.

A path is one set of training rows and one row of the grid, along which each fit may start from the
last. It always starts cold and runs in one order, so its scores do not depend on which thread or
machine takes it.
"""

import threading
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass
from itertools import accumulate, pairwise, product

import numpy as np

from svmstudio.analysis.grid import Cell, Grid
from svmstudio.analysis.metrics import Predictions, predict
from svmstudio.analysis.runners import Runner, Threads
from svmstudio.analysis.scoring import (
    METRICS,
    Metric,
    accuracy_caveat,
    choose_metric,
    mean_and_spread,
    measure,
    task_metrics,
)
from svmstudio.base.arrays import Bools, Floats, Ints
from svmstudio.base.errors import InfeasibleError, InputError, NoSolutionError
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import effective
from svmstudio.data.dataset import Dataset, Target
from svmstudio.data.folds import Folds
from svmstudio.data.preparation import CLASS_WEIGHT
from svmstudio.learners import LEARNER, PARAMETERS, is_svm, learner_for, task_of
from svmstudio.learners.predictor import Predictor
from svmstudio.svm.settings import C_SVC, COST, LOSS, SVR

# Equal scores can differ by rounding once they are averaged.
_TIE = 1e-12
_TURNS, _TURN_SECONDS, _FEW_ROWS = threading.Lock(), 0.05, 400


@dataclass(frozen=True, eq=False)
class Split:
    training: Ints
    held_out: tuple[Ints, ...]

    @classmethod
    def of(cls, folds: Folds, fold: int) -> "Split":
        return cls(folds.training_rows(fold), (folds.validation_rows(fold),))


@dataclass(frozen=True, eq=False)
class PathScores:
    scores: Floats  # (column, held-out set, metric); NaN where the solver found no optimum
    errors: Ints  # (column, held-out set, class)

    @classmethod
    def blank(cls, grid: Grid, data: Dataset, split: Split) -> "PathScores":
        shape, classes = (grid.shape[1], len(split.held_out)), len(data.classes)
        return cls(np.full((*shape, len(METRICS)), np.nan), np.zeros((*shape, classes), np.intp))


def score_path(
    grid: Grid,
    row: int,
    data: Dataset,
    split: Split,
    monitor: Monitor,
    metrics: Collection[Metric] = METRICS.values(),
) -> PathScores:
    """Each fit sees the training rows only, and learns its scaling, imputation and γ from them."""
    is_small = len(split.training) <= _FEW_ROWS and is_svm(grid.base)
    with _turn() if is_small else nullcontext():
        return _score_path(grid, row, data, split, monitor, metrics)


@contextmanager
def _turn() -> Iterator[None]:
    """A small SVM's fit is mostly Python, and two at once lose more on the GIL than they gain.

    A path that lasts has turned out to be arithmetic, so the others do not wait for it.
    """
    has_turn = _TURNS.acquire(timeout=_TURN_SECONDS)
    try:
        yield
    finally:
        if has_turn:
            _TURNS.release()


def _score_path(
    grid: Grid, row: int, data: Dataset, split: Split, monitor: Monitor, metrics: Collection[Metric]
) -> PathScores:
    path, columns = PathScores.blank(grid, data, split), grid.shape[1]
    training, held_out = data.take(split.training), data.take(np.concatenate(split.held_out))
    ranges = list(pairwise(accumulate(map(len, split.held_out), initial=0)))
    learner, raises_cost = learner_for(grid.base, threads=1), [*grid.values][:1] == [COST.name]
    for column in range(columns):
        try:
            predictor = learner.fit(training, grid.settings_at((row, column)), monitor.silent())
        except (NoSolutionError, InfeasibleError):
            break
        monitor.check()
        if not predictor.is_finished:
            if predictor.fit is not None and predictor.fit.has_no_margin:
                continue  # A larger ν is easier.
            break  # A larger C is harder still, and would only spend the whole budget again.
        is_last = raises_cost and _holds_for_larger_cost(predictor)
        cells = slice(column, None if is_last else column + 1)
        found = predict(predictor, held_out, learner.rescore(predictor, held_out.X))
        for place, (start, stop) in enumerate(ranges):
            path.scores[cells, place] = measure(part := found.between(start, stop), metrics)
            if data.target == Target.CLASSES:
                path.errors[cells, place] = _errors(part, held_out.y[start:stop], len(data.classes))
        if is_last:
            break
        monitor.step((column + 1) / columns)
    return path


def _errors(found: Predictions, truth: Ints, classes: int) -> Ints:
    """In each class. A row that could not be scored counts as one."""
    right = found.truth[found.truth == found.predicted]
    return np.bincount(truth, minlength=classes) - np.bincount(right, minlength=classes)


def _holds_for_larger_cost(predictor: Predictor) -> bool:
    """Where C is only a bound on α, and no α has reached it, raising it changes nothing."""
    fit, settings = predictor.fit, predictor.settings
    return (
        fit is not None
        and settings[LEARNER] in (C_SVC.name, SVR.name)
        and settings[LOSS] == "hinge"
        and predictor.calibration is None  # Its folds' fits may have reached the bound.
        and not any((machine.is_bounded & machine.is_support).any() for machine in fit.machines)
    )


@dataclass(frozen=True, eq=False)
class Plan:
    """A `Batch` whose tasks are a row of the grid and a fold."""

    data: Dataset
    grid: Grid
    folds: Folds

    @property
    def tasks(self) -> list[tuple[int, int]]:
        return list(product(range(self.grid.shape[0]), range(self.folds.count)))

    def describe(self, task: tuple[int, int]) -> str:
        return "Searching the grid"

    def do(self, task: tuple[int, int], monitor: Monitor) -> tuple[int, int, PathScores]:
        row, fold = task
        return row, fold, score_path(self.grid, row, self.data, Split.of(self.folds, fold), monitor)


@dataclass(frozen=True, eq=False, kw_only=True)
class ScoreMap:
    """The scores of a grid's cells on some folds."""

    grid: Grid
    metric: Metric  # by which cells are compared
    fold_scores: Floats  # (row, column, fold, metric); NaN if not yet fitted, or unsolved
    errors: Ints  # (row, column, class), in all the folds together
    class_sizes: Ints

    @property
    def solved(self) -> Bools:
        """The cells that have a model in every fold."""
        in_every_fold: Bools = np.isfinite(self.fold_scores).sum(axis=3).min(axis=2) > 0
        return in_every_fold

    def by_fold(self, metric: Metric) -> Floats:
        return np.where(self.solved[..., np.newaxis], self.fold_scores[..., metric.column], np.nan)

    @property
    def scores(self) -> Floats:
        """Each cell's mean over the folds."""
        return mean_and_spread(self.by_fold(self.metric))[0]

    @property
    def spreads(self) -> Floats:
        return mean_and_spread(self.by_fold(self.metric))[1]

    @property
    def best(self) -> Cell | None:
        """The simplest of the cells with the best score so far."""
        merits = self.metric.sign * self.scores
        if np.isnan(merits).all():
            return None
        if self.metric.error_costs is not None:
            # Folds differ in size, so the mean would depend on the folds in which errors fall.
            costs = self.errors @ self.metric.error_costs(self.class_sizes)
            merits = np.where(np.isnan(merits), np.nan, -costs)
        top = np.nanmax(merits)
        tied = np.argwhere(merits >= top - _TIE * abs(top))
        return min(((int(row), int(column)) for row, column in tied), key=self.grid.complexity)


@dataclass(frozen=True, eq=False, kw_only=True)
class Search(ScoreMap):
    """The state of a search, finished or not."""

    folds: Folds
    rows_done: Bools

    @property
    def complete(self) -> bool:
        return bool(self.rows_done.all())

    @property
    def unsolved(self) -> Bools:
        return ~self.solved & self.rows_done[:, np.newaxis]

    def require_best(self) -> Cell:
        if self.best is not None:
            return self.best
        if self.solved.any():
            raise InputError(self.metric.needs)
        raise NoSolutionError(
            "The solver found no optimum for any of the settings tried. "
            "Standardise the features, or try a lower, finite C."
        )

    @property
    def notes(self) -> tuple[str, ...]:
        notes, best = list(self.folds.notes), self.best
        if count := int(self.unsolved.sum()):
            notes.append(
                f"{count} of {self.scores.size} settings have no score: "
                "the solver found no optimum there, or at a lower C."
            )
        if best is None and self.solved.any():
            notes.append(self.metric.needs)
        is_weighted = effective(PARAMETERS, self.grid.base).get(CLASS_WEIGHT.name)
        if caveat := accuracy_caveat(self.metric, self.class_sizes):
            notes.append(caveat)
        elif self.metric.name == "accuracy" and is_weighted:
            notes.append("With weighted classes, balanced accuracy may be the fairer metric.")
        if self.complete and best is not None and (edges := self.grid.edges(best)):
            notes.append(
                f"The best lies on the edge of the grid, at {' and '.join(edges)} tried. "
                "Values beyond it may do better."
            )
        return tuple(notes)


def search_steps(
    plan: Plan,
    metric: str | None = None,
    runner: Runner | None = None,
    monitor: Monitor | None = None,
) -> Iterator[Search]:
    """Yields the empty search, and then its state each time a row of the grid is complete."""
    data, grid, folds = plan.data, plan.grid, plan.folds
    chosen = choose_metric(metric or task_metrics(task_of(grid.base))[0].name, data.target)
    scores = np.full((*grid.shape, folds.count, len(METRICS)), np.nan)
    errors = np.zeros((*grid.shape, len(data.classes)), np.intp)
    folds_done = np.zeros(grid.shape[0], np.intp)

    def state() -> Search:
        return Search(
            grid=grid,
            metric=chosen,
            fold_scores=scores.copy(),
            errors=errors.copy(),
            class_sizes=data.class_counts,
            folds=folds,
            rows_done=folds_done == folds.count,
        )

    yield state()
    with closing((runner or Threads())(plan, monitor or Monitor())) as paths:
        for row, fold, path in paths:
            scores[row, :, fold] = path.scores[:, 0]
            errors[row] += path.errors[:, 0]
            folds_done[row] += 1
            if folds_done[row] == folds.count:
                yield state()


def search(
    plan: Plan,
    metric: str | None = None,
    runner: Runner | None = None,
    monitor: Monitor | None = None,
) -> Search:
    return deque(search_steps(plan, metric, runner, monitor), maxlen=1).pop()
