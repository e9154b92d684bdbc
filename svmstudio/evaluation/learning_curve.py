"""Training and validation accuracy as the training set grows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.monitor import Monitor
from svmstudio.evaluation.folds import Folds
from svmstudio.evaluation.predictions import predict
from svmstudio.svm.dataset import Dataset
from svmstudio.svm.report import Status
from svmstudio.svm.settings import Settings

STEPS = 8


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
