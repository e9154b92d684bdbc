"""What a model says about labelled rows, beside the truth, and the scores that follow."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmstudio.base.arrays import Floats, Ints
from svmstudio.data.dataset import Dataset, Target
from svmstudio.data.tasks import OUTLIER, Task
from svmstudio.learners.predictor import UNSCORED, Predictor, score_rows
from svmstudio.svm.probability import likeliest


@dataclass(frozen=True, eq=False)
class Predictions:
    """A score that the `target` does not allow is NaN, as is any score of no rows."""

    classes: tuple[str, ...]  # the dataset's, then any that only the model knows
    rows: Ints  # of the dataset: those that the model can score
    truth: NDArray[Any]  # indices into `classes`, or a regression's numbers
    predicted: NDArray[Any]
    confidence: Floats  # (rows, classes), larger for a likelier class; NaN if the model lacks it
    target: Target = Target.CLASSES  # what `truth` holds
    probabilities: Floats | None = None  # (rows, classes), where the model has any

    @staticmethod
    def pooled(parts: Sequence["Predictions"]) -> "Predictions":
        """Those of several models for different rows of one dataset, in the rows' order."""
        order = np.argsort(np.concatenate([part.rows for part in parts]))
        names = ["rows", "truth", "predicted", "confidence"]
        names += ["probabilities"] * all(part.probabilities is not None for part in parts)
        arrays: dict[str, Any] = {"probabilities": None} | {
            name: np.concatenate([getattr(part, name) for part in parts])[order] for name in names
        }
        return replace(parts[0], **arrays)

    def __len__(self) -> int:
        return len(self.truth)

    def between(self, start: int, stop: int) -> "Predictions":
        """Those of a range of the dataset's rows."""
        part = slice(*self.rows.searchsorted((start, stop)))
        return replace(
            self,
            rows=self.rows[part],
            truth=self.truth[part],
            predicted=self.predicted[part],
            confidence=self.confidence[part],
            probabilities=None if self.probabilities is None else self.probabilities[part],
        )

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.truth == self.predicted)) if self._has(Target.CLASSES) else np.nan

    @property
    def balanced_accuracy(self) -> float:
        """The mean recall of the classes that have rows."""
        if not self._has(Target.CLASSES):
            return np.nan
        sizes = np.bincount(self.truth)
        hits = np.bincount(self.truth, weights=self.truth == self.predicted)
        return float(np.mean(hits[sizes > 0] / sizes[sizes > 0]))

    @property
    def log_loss(self) -> float:
        if self.probabilities is None or not len(self):
            return np.nan
        of_truth = self.probabilities[np.arange(len(self)), self.truth]
        return float(-np.log(np.maximum(of_truth, np.finfo(float).eps)).mean())

    @property
    def brier(self) -> float:
        """The squared error of the probabilities. Of two classes, only one's is counted."""
        if self.probabilities is None or not len(self):
            return np.nan
        errors = self.probabilities.copy()
        errors[np.arange(len(self)), self.truth] -= 1
        is_pair = np.count_nonzero(self.probabilities.any(axis=0) | errors.any(axis=0)) <= 2
        return float((errors**2).sum(axis=1).mean() / (1 + is_pair))

    @property
    def residuals(self) -> Floats:
        """Of a regression: the truth less the prediction."""
        return np.asarray(self.truth - self.predicted, np.float64)

    @property
    def rmse(self) -> float:
        return float(np.sqrt(np.mean(self.residuals**2))) if self._has(Target.NUMBERS) else np.nan

    @property
    def mae(self) -> float:
        return float(np.mean(np.abs(self.residuals))) if self._has(Target.NUMBERS) else np.nan

    @property
    def r2(self) -> float:
        """The share of the truth's variance that is explained. NaN where the truth is constant."""
        if not self._has(Target.NUMBERS) or np.ptp(self.truth) == 0:
            return np.nan
        return float(1 - self.rmse**2 / np.var(self.truth))

    @property
    def outlier_share(self) -> float:
        """Of the rows that a one-class model scored."""
        if not len(self) or OUTLIER not in self.classes:
            return np.nan
        return float(np.mean(self.predicted == self.classes.index(OUTLIER)))

    def _has(self, target: Target) -> bool:
        return self.target == target and len(self) > 0

    def decided_by(self, predictor: Predictor) -> "Predictions":
        """From the same probabilities, under the predictor's threshold."""
        assert self.probabilities is not None
        positions = np.array([self.classes.index(name) for name in predictor.classes], np.intp)
        winners = likeliest(self.probabilities[:, positions], predictor.threshold)
        return replace(self, predicted=positions[winners])

    def rows_where(self, truth: int, predicted: int) -> Ints:
        return self.rows.compress((self.truth == truth) & (self.predicted == predicted))


def predict(predictor: Predictor, data: Dataset, known: Floats | None = None) -> Predictions:
    """Of rows that are `posed` for the predictor's task. Pass its `scores` if they are `known`.

    Classes are matched by name.
    """
    scored = score_rows(predictor, data.X, known=known)
    rows = np.flatnonzero(scored.predictions != UNSCORED)
    if predictor.task == Task.REGRESSION:
        rows = rows[~np.isnan(data.y[rows])]
        no_classes = np.empty((len(rows), 0))
        return Predictions((), rows, data.y[rows], scored.values[rows], no_classes, data.target)
    classes = data.classes + tuple(name for name in predictor.classes if name not in data.classes)
    positions = np.array([classes.index(name) for name in predictor.classes], np.intp)
    scores, confidence = scored.scores[rows], np.full((len(rows), len(classes)), np.nan)
    confidence[:, positions] = np.hstack([-scores, scores]) if len(positions) == 2 else scores
    predicted = positions[scored.predictions[rows]]
    found = Predictions(classes, rows, data.y[rows], predicted, confidence, data.target)
    if scored.probabilities is None:
        return found
    probabilities = np.zeros(confidence.shape)
    probabilities[:, positions] = scored.probabilities[rows]
    if predictor.goes_by_probability and len(positions) > 2:  # Votes would rank them otherwise.
        found = replace(found, confidence=np.where(np.isnan(confidence), np.nan, probabilities))
    return replace(found, probabilities=probabilities)


def coverage_figures(predictions: Predictions, test: Dataset) -> dict[str, int]:
    """How many rows of the test file a score rests on, under public keys."""
    scored = len(predictions)
    return {"test_scored": scored, "test_unscored": len(test) + test.skipped - scored}


@dataclass(frozen=True, eq=False)
class ClassMetrics:
    """The arrays run in parallel with `labels`. A ratio of 0 to 0 is NaN, and shown as a dash."""

    labels: Ints  # the classes that occur or are predicted
    names: tuple[str, ...]
    confusion: Ints  # (true class, predicted class)
    precision: Floats
    recall: Floats
    f1: Floats
    sizes: Ints


@dataclass(frozen=True, eq=False)
class ThresholdCurves:
    """One class against the rest, as the threshold moves."""

    label: int
    name: str
    roc: Floats  # (false positive rate, true positive rate)
    roc_area: float
    precision_recall: Floats  # (recall, precision)
    average_precision: float
    # The least probability, or else score, that counts as the class, at each point of a curve.
    roc_thresholds: Floats
    precision_recall_thresholds: Floats


def class_metrics(predictions: Predictions) -> ClassMetrics:
    from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

    if predictions.target != Target.CLASSES:
        none, no_ratios = np.empty(0, np.intp), np.empty(0)
        return ClassMetrics(none, (), none.reshape(0, 0), no_ratios, no_ratios, no_ratios, none)
    truth, predicted = predictions.truth, predictions.predicted
    labels = np.union1d(truth, predicted)
    precision, recall, f1, sizes = precision_recall_fscore_support(
        truth, predicted, labels=labels, zero_division=np.nan
    )
    every_class = np.arange(len(predictions.classes))
    confusion = confusion_matrix(truth, predicted, labels=every_class)[np.ix_(labels, labels)]
    names = tuple(predictions.classes[label] for label in labels)
    return ClassMetrics(labels, names, confusion, precision, recall, f1, sizes.astype(np.intp))


def threshold_curves(predictions: Predictions) -> tuple[ThresholdCurves, ...]:
    """Curves for every class that the model scores and that has rows both in and out of it."""
    from sklearn import metrics

    curves = []
    for label, name in enumerate(predictions.classes * (predictions.target == Target.CLASSES)):
        scored = np.isfinite(predictions.confidence[:, label])
        is_member = predictions.truth[scored] == label
        if is_member.all() or not is_member.any():
            continue
        table = predictions.probabilities
        scores = (predictions.confidence if table is None else table)[scored, label]
        false_rate, true_rate, roc_thresholds = metrics.roc_curve(is_member, scores)
        precision, recall, thresholds = metrics.precision_recall_curve(
            is_member, scores, drop_intermediate=True
        )
        curves.append(
            ThresholdCurves(
                label,
                name,
                np.column_stack([false_rate, true_rate]),
                float(metrics.auc(false_rate, true_rate)),
                np.column_stack([recall, precision]),
                float(metrics.average_precision_score(is_member, scores)),
                roc_thresholds,
                np.append(thresholds, np.inf),
            )
        )
    return tuple(curves)
