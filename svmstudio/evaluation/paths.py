"""The search's unit of work: one fold and one kernel, with C rising from warm starts.

A path always starts cold and runs in one order, so its scores do not depend on which thread or
machine takes it.
"""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from itertools import product

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.errors import NoSolutionError
from svmstudio.base.monitor import Monitor
from svmstudio.evaluation.folds import Folds
from svmstudio.evaluation.grid import Grid
from svmstudio.evaluation.predictions import predict
from svmstudio.svm.dataset import Dataset
from svmstudio.svm.report import Status

METRICS = {"accuracy": "accuracy", "balanced": "balanced accuracy"}


@dataclass(frozen=True, eq=False)
class Problem:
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
    scores: Floats  # (C, metric); NaN where the solver found no optimum


# Scores all of a problem's paths, yields them as they finish, and reports progress.
Runner = Callable[[Problem, Monitor], Generator[PathScores, None, None]]


def score_path(
    problem: Problem,
    row: int,
    fold: int,
    monitor: Monitor,
    on_fit: Callable[[float], None] = lambda share_done: None,
) -> PathScores:
    from svmstudio.svm.training import Trainer

    training, held_out = problem.folds.split(problem.data, fold)
    columns = len(problem.grid.costs)
    scores = np.full((columns, len(METRICS)), np.nan)
    trainer = Trainer(threads=1)
    for column in range(columns):
        monitor.check()
        try:
            fit = trainer.fit(training, problem.grid.settings_at((row, column)), monitor.silent())
        except NoSolutionError:
            break
        monitor.check()
        if fit.report.status is not Status.CONVERGED:
            break  # A larger C is harder still, and would only spend the whole budget again.
        outcome = predict(fit.model, held_out)
        scores[column] = outcome.accuracy, outcome.balanced_accuracy
        on_fit((column + 1) / columns)
    return PathScores(row, fold, scores)
