"""Cross-validation of one choice of settings, and its learning curve."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from svmstudio.analysis.metrics import Predictions, predict
from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.monitor import Monitor
from svmstudio.data.dataset import Dataset
from svmstudio.data.folds import Folds, make_folds
from svmstudio.svm.report import Status
from svmstudio.svm.settings import Settings

STEPS = 8


@dataclass(frozen=True, eq=False)
class Validation:
    folds: Folds
    fold_accuracies: Floats
    predictions: Predictions  # of each row, by the model that did not train on it
    converged: bool

    @property
    def accuracy(self) -> float:
        return float(self.fold_accuracies.mean())

    @property
    def spread(self) -> float:
        """The standard deviation of the folds' accuracies."""
        return float(self.fold_accuracies.std())

    @property
    def notes(self) -> tuple[str, ...]:
        caveat = "The solver did not converge on every fold, so the score is approximate."
        return self.folds.notes + (() if self.converged else (caveat,))


def cross_validate(
    data: Dataset, settings: Settings, folds: Folds | None = None, monitor: Monitor | None = None
) -> Validation:
    """Each fit sees its training rows only, and learns scaling, imputation and γ from them."""
    from svmstudio.svm.training import train

    folds = folds or make_folds(data)
    monitor = monitor or Monitor()
    accuracies = np.empty(folds.count)
    predicted = np.empty(len(data), np.intp)
    confidence = np.empty((len(data), len(data.classes)))
    converged = True
    for fold in range(folds.count):
        monitor.step(fold / folds.count, f"Validating fold {fold + 1} of {folds.count}")
        training, held_out = folds.split(data, fold)
        fit = train(training, settings, monitor.silent())
        monitor.check()
        converged &= fit.report.status is Status.CONVERGED
        outcome = predict(fit.model, held_out)
        rows = folds.validation_rows(fold)
        accuracies[fold] = outcome.accuracy
        predicted[rows], confidence[rows] = outcome.predicted, outcome.confidence
    pooled = Predictions(data.classes, data.y, predicted, confidence)
    return Validation(folds, accuracies, pooled, converged)


@dataclass(frozen=True, eq=False)
class LearningCurve:
    sizes: Ints  # training rows
    training: Floats  # accuracy by (size, fold)
    validation: Floats
    converged: bool


def learning_curve_steps(
    data: Dataset, settings: Settings, folds: Folds, monitor: Monitor | None = None
) -> Iterator[LearningCurve]:
    """Yields the curve so far after each size. Within a fold, each training set holds the last."""
    from svmstudio.svm.training import train

    monitor = monitor or Monitor()
    orders = [
        _stratified_order(data, folds.training_rows(k), folds.seed) for k in range(folds.count)
    ]
    most = min(map(len, orders))
    least = min(most, max(most // 20, 2 * int(np.count_nonzero(data.class_counts))))
    sizes = np.unique(np.geomspace(least, most, STEPS).round().astype(np.intp))
    training, validation = np.empty((2, len(sizes), folds.count))
    converged = True
    for step, size in enumerate(sizes):
        for fold, order in enumerate(orders):
            done = (sizes[:step].sum() + size * fold / folds.count) / sizes.sum()
            monitor.step(float(done), f"Training on {size:,} points")
            fit = train(data.take(np.sort(order[:size])), settings, monitor.silent())
            monitor.check()
            converged &= fit.report.status is Status.CONVERGED
            held_out = data.take(folds.validation_rows(fold))
            training[step, fold] = fit.accuracy
            validation[step, fold] = predict(fit.model, held_out).accuracy
        so_far = slice(step + 1)
        yield LearningCurve(sizes[so_far], training[so_far], validation[so_far], converged)


def _stratified_order(data: Dataset, rows: Ints, seed: int) -> Ints:
    """A shuffle that starts with one row of each class, and then keeps the classes' shares."""
    rows = np.random.default_rng(seed).permutation(rows)
    labels = data.y[rows]
    place = np.empty(len(rows))
    for label in np.unique(labels):
        members = labels == label
        place[members] = np.linspace(0, 1, members.sum(), endpoint=False)
    return rows[np.argsort(place, kind="stable")]
