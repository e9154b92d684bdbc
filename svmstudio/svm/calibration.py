"""Learns what a model's scores mean, from those of rows that were held out of training."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from svmstudio.base.arrays import Bools, Floats, Ints
from svmstudio.base.errors import InputError, StudioError
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings
from svmstudio.data.dataset import Dataset
from svmstudio.data.folds import DEFAULT_FOLDS, make_folds
from svmstudio.data.preparation import row_weights
from svmstudio.svm.fit import Fit
from svmstudio.svm.model import class_pairs
from svmstudio.svm.probability import ClassPair, Sigmoids, sigmoid
from svmstudio.svm.settings import MULTICLASS, NU

if TYPE_CHECKING:  # The solver imports numba.
    from svmstudio.svm.solver.problem import Limits

# In log-odds for each standard deviation of f. It keeps the order of scores that predict nothing.
_LEAST_SLOPE = 1e-3
_ROUNDING = 1e-9
_MOST_NEWTON_STEPS = 100


@dataclass(frozen=True, eq=False)
class Scores:
    """A model's f for some rows, with a column for each of its `class_pairs`."""

    values: Floats
    classes: tuple[str, ...]
    one_vs_rest: bool

    @property
    def pairs(self) -> list[ClassPair]:
        return class_pairs(len(self.classes), self.one_vs_rest)

    def labels(self, data: Dataset) -> Ints:
        """Each row's index in `classes`, or −1."""
        places = [self.classes.index(name) if name in self.classes else -1 for name in data.classes]
        return np.array(places).take(data.y)

    def like(self, other: "Scores") -> Floats:
        """With the other's columns. A fold may lack a class, whose machines are then NaN."""
        if self.classes == other.classes:
            return self.values
        columns = {sides: self.values[:, index] for index, sides in enumerate(self._sides())}
        columns |= {sides[::-1]: -values for sides, values in columns.items()}
        unknown = np.full(len(self.values), np.nan)
        return np.column_stack([columns.get(sides, unknown) for sides in other._sides()])

    def _sides(self) -> list[tuple[str | None, ...]]:
        return [tuple(None if c is None else self.classes[c] for c in pair) for pair in self.pairs]


# Trains on the first rows, and scores the second.
FoldScorer = Callable[[Dataset, Dataset, Monitor], Scores]


def held_out_scores(
    data: Dataset, own: Scores, score_fold: FoldScorer, monitor: Monitor, seed: int = 0
) -> Floats:
    """Each row's scores by a model that never saw it. NaN where there is no such model."""
    scores, rows = np.full(own.values.shape, np.nan), np.flatnonzero(_counts(data, own))
    counted = data if len(rows) == len(data) else data.take(rows)
    try:
        folds = make_folds(counted, seed=seed)
    except InputError:
        return scores
    for fold in range(folds.count):
        monitor.step(fold / folds.count, "Calibrating the probabilities")
        with suppress(StudioError):
            found = score_fold(*folds.split(counted, fold), monitor.silent())
            scores[rows[folds.validation_rows(fold)]] = found.like(own)
    monitor.check()
    return scores


def fit_sigmoids(data: Dataset, own: Scores, held_out: Floats | None) -> Sigmoids:
    """`own` are the model's scores of its training rows, which stand in for any not `held_out`.

    A row's weight counts. A class's does not: the probabilities are those of the data as it is.
    """
    labels, counts, lines = own.labels(data), _counts(data, own), []
    weights = np.ones(len(data)) if data.weights is None else data.weights
    for index, (positive, negative) in enumerate(own.pairs):
        is_positive = labels == positive
        rows = counts if negative is None else counts & (is_positive | (labels == negative))
        f, is_positive = own.values[rows, index], is_positive[rows]
        if held_out is not None:
            fair = np.where(np.isfinite(held_out[rows, index]), held_out[rows, index], f)
            # To hold out one of very few rows cripples their class, so such scores are too gloomy.
            fewest = min(is_positive.sum(), (~is_positive).sum())
            f = fair + (f - fair) / fewest if fewest < DEFAULT_FOLDS else fair
        lines.append(fit_sigmoid(f, is_positive, weights[rows] / weights[rows].mean()))
    slopes, offsets = np.array(lines).T
    return Sigmoids(tuple(own.pairs), slopes, offsets)


def doubts(data: Dataset, own: Scores, held_out: Floats) -> str:
    """What makes the probabilities less than they seem, if anything does."""
    counts = _counts(data, own)
    if np.bincount(own.labels(data)[counts]).min() < DEFAULT_FOLDS:
        return f"A class has fewer than {DEFAULT_FOLDS} points, so the probabilities are rough."
    if not np.isfinite(held_out[counts]).all():
        return "Not every point could be cross-validated, so the probabilities may be too sure."
    return ""


def fit_sigmoid(f: Floats, is_positive: Bools, weights: Floats) -> tuple[float, float]:
    """The slope and the offset of the least log loss. The slope is always positive.

    The targets are Platt's, (n + 1)/(n + 2) for a class of n rows, so few rows give no certainty.
    """
    ups, downs = int(is_positive.sum()), int((~is_positive).sum())
    targets = np.where(is_positive, (ups + 1) / (ups + 2), 1 / (downs + 2))
    share = float(np.average(targets, weights=weights))
    middle, spread = float(np.average(f, weights=weights)), float(f.std())
    slope, offset = 0.0, math.log(share / (1 - share))
    if spread > _ROUNDING * abs(middle):
        slope, found = _logistic_line((f - middle) / spread, targets, weights, offset)
        offset = found if slope > _LEAST_SLOPE else offset
    else:
        spread = 1.0
    slope = max(slope, _LEAST_SLOPE) / spread
    return slope, offset - slope * middle


def _logistic_line(x: Floats, targets: Floats, weights: Floats, offset: float) -> Sequence[float]:
    """Newton's method. SciPy's minimisers would take longer to import than a drag can wait."""
    terms, line = np.array([x, np.ones(len(x))]), np.array([0.0, offset])

    def loss(line: Floats) -> float:
        log_odds = line @ terms
        return float(weights @ (np.logaddexp(0, log_odds) - targets * log_odds))

    for _ in range(_MOST_NEWTON_STEPS):
        p, before = sigmoid(line @ terms), loss(line)
        gradient = terms @ (weights * (p - targets))
        hessian = (terms * (weights * p * (1 - p))) @ terms.T + 1e-12 * np.eye(2)
        step = np.linalg.solve(hessian, gradient)
        if gradient @ step <= 1e-12 * before:
            break
        while loss(line - step) > before:
            step /= 2
        line = line - step
    return float(line[0]), float(line[1])


def _counts(data: Dataset, own: Scores) -> Bools:
    counts: Bools = (own.labels(data) >= 0) & np.isfinite(own.values).all(axis=1)
    return counts if data.weights is None else counts & (data.weights > 0)


def training_scores(fit: Fit) -> Scores:
    return Scores(fit.scores, fit.model.classes, fit.model.one_vs_rest)


def machine_scorer(
    settings: Settings, threads: int | None, limits: "Limits | None" = None
) -> FoldScorer:
    """For an SVM with these settings. Every fold starts cold, so that none can affect another."""
    from svmstudio.svm.training import Trainer

    def score(training: Dataset, held_out: Dataset, monitor: Monitor) -> Scores:
        trainer = Trainer(threads)
        trainer.limits = limits or trainer.limits
        model = trainer.fit(training, _feasible(settings, training), monitor).model
        return Scores(model.scores(held_out.X, threads), model.classes, model.one_vs_rest)

    return score


def _feasible(settings: Settings, data: Dataset) -> Settings:
    """A ν near its limit for all the rows can lie beyond that of a fold."""
    if NU.name not in settings:
        return settings
    sizes = np.bincount(data.y, row_weights(data, settings))
    least = sizes[sizes > 0].min()
    total = sizes.sum() if settings[MULTICLASS] == "ovr" else least + sizes.max()
    return settings | {NU.name: min(settings[NU], float(2 * least / total))}
