"""Cross-validation of one choice of settings, and its learning curve."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from svmstudio.analysis.metrics import Predictions, predict
from svmstudio.analysis.scoring import METRICS, Metric, choose_metric, has_rare_class
from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings
from svmstudio.data.dataset import Dataset
from svmstudio.data.folds import Folds, make_folds
from svmstudio.learners import train
from svmstudio.learners.predictor import Predictor

STEPS = 8

Fitting = Callable[[Dataset, Settings, Monitor], Predictor]


@dataclass(frozen=True, eq=False)
class Validation:
    folds: Folds
    fold_accuracies: Floats
    predictions: Predictions  # of each row, by the model that did not train on it
    converged: bool
    fold_rmses: Floats  # NaN but for a regression

    @property
    def accuracy(self) -> float:
        return float(self.fold_accuracies.mean())

    @property
    def spread(self) -> float:
        """The standard deviation of the folds' accuracies."""
        return float(self.fold_accuracies.std())

    def decided_by(self, predictor: Predictor) -> "Validation":
        """What the same folds give under the predictor's threshold. It takes no fit."""
        found = self.predictions.decided_by(predictor)
        folds, is_right = self.folds.assignment[found.rows], found.truth == found.predicted
        count = self.folds.count
        with np.errstate(invalid="ignore"):
            accuracies = np.bincount(folds, is_right, count) / np.bincount(folds, minlength=count)
        return replace(self, fold_accuracies=accuracies, predictions=found)

    @property
    def notes(self) -> tuple[str, ...]:
        caveat = "The solver did not converge on every fold, so the score is approximate."
        return self.folds.notes + (() if self.converged else (caveat,))


def trial(
    fit: Fitting, training: Dataset, held_out: Dataset, settings: Settings, monitor: Monitor
) -> tuple[Predictor, Predictions]:
    """The fit sees its training rows only, and learns scaling, imputation and γ from them."""
    monitor.check()
    predictor = fit(training, settings, monitor.silent())
    monitor.check()
    return predictor, predict(predictor, held_out)


def cross_validate(
    data: Dataset,
    settings: Settings,
    folds: Folds | None = None,
    monitor: Monitor | None = None,
    fit: Fitting = train,
) -> Validation:
    """`fit` is for a method that is not among the learners."""
    folds, monitor = folds or make_folds(data), monitor or Monitor()
    parts, converged = [], True
    for fold in range(folds.count):
        monitor.step(fold / folds.count, f"Cross-validating fold {fold + 1} of {folds.count}")
        predictor, part = trial(fit, *folds.split(data, fold), settings, monitor)
        converged &= predictor.is_finished
        parts.append(replace(part, rows=folds.validation_rows(fold)[part.rows]))
    pooled = Predictions.pooled(parts)
    accuracies, rmses = np.array([(part.accuracy, part.rmse) for part in parts]).T
    return Validation(folds, accuracies, pooled, converged, rmses)


@dataclass(frozen=True, eq=False)
class LearningCurve:
    sizes: Ints  # training rows
    training: Floats  # by (size, fold)
    validation: Floats
    converged: bool
    metric: Metric = METRICS["accuracy"]


def learning_curve_steps(
    data: Dataset, settings: Settings, folds: Folds, monitor: Monitor | None = None
) -> Iterator[LearningCurve]:
    """Yields the curve so far after each size. Within a fold, each training set holds the last."""
    monitor = monitor or Monitor()
    metric = choose_metric("balanced" if has_rare_class(data.class_counts) else None, data.target)
    orders = [
        _stratified_order(data, folds.training_rows(k), folds.seed) for k in range(folds.count)
    ]
    most = min(map(len, orders))
    least = min(most, max(2, most // 20, 2 * int(np.count_nonzero(data.class_counts))))
    sizes = np.unique(np.geomspace(least, most, STEPS).round().astype(np.intp))
    training, validation = np.empty((2, len(sizes), folds.count))
    converged = True
    for step, size in enumerate(sizes):
        for fold, order in enumerate(orders):
            done = (sizes[:step].sum() + size * fold / folds.count) / sizes.sum()
            monitor.step(float(done), f"Training on {size:,} points")
            part, held_out = data.take(np.sort(order[:size])), folds.split(data, fold)[1]
            predictor, outcome = trial(train, part, held_out, settings, monitor)
            converged &= predictor.is_finished
            training[step, fold] = metric.measure(
                predict(predictor, part, predictor.training_scores)
            )
            validation[step, fold] = metric.measure(outcome)
        so_far = slice(step + 1)
        yield LearningCurve(sizes[so_far], training[so_far], validation[so_far], converged, metric)


def _stratified_order(data: Dataset, rows: Ints, seed: int) -> Ints:
    """A shuffle that starts with one row of each class, and then keeps the classes' shares."""
    rows = np.random.default_rng(seed).permutation(rows)
    if not data.classes:
        return rows
    labels = data.y[rows]
    place = np.empty(len(rows))
    for label in np.unique(labels):
        members = labels == label
        place[members] = np.linspace(0, 1, members.sum(), endpoint=False)
    return rows[np.argsort(place, kind="stable")]
