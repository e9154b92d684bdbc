"""Cross-validation of one choice of settings."""

from dataclasses import dataclass

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.monitor import Monitor
from svmstudio.evaluation.folds import Folds, make_folds
from svmstudio.evaluation.predictions import Predictions, predict
from svmstudio.svm.dataset import Dataset
from svmstudio.svm.report import Status
from svmstudio.svm.settings import Settings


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
