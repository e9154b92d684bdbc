"""What a model says about labelled rows, beside the truth, and the scores that follow."""

from dataclasses import dataclass

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.data.dataset import Dataset
from svmstudio.learners.predictor import UNSCORED, Predictor, score_rows


@dataclass(frozen=True, eq=False)
class Predictions:
    classes: tuple[str, ...]  # the dataset's, then any that only the model knows
    rows: Ints  # of the dataset: those that the model can score
    truth: Ints
    predicted: Ints
    confidence: Floats  # (rows, classes), larger for a likelier class; NaN if the model lacks it

    def __len__(self) -> int:
        return len(self.truth)

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.truth == self.predicted)) if len(self) else np.nan

    @property
    def balanced_accuracy(self) -> float:
        """The mean recall of the classes that have rows."""
        sizes = np.bincount(self.truth)
        hits = np.bincount(self.truth, weights=self.truth == self.predicted)
        return float(np.mean(hits[sizes > 0] / sizes[sizes > 0])) if len(self) else np.nan

    def rows_where(self, truth: int, predicted: int) -> Ints:
        return self.rows.compress((self.truth == truth) & (self.predicted == predicted))


def predict(predictor: Predictor, data: Dataset, known: Floats | None = None) -> Predictions:
    """Classes are matched by name. Pass the predictor's `scores` if they are `known`."""
    scored = score_rows(predictor, data.X, known=known)
    rows = np.flatnonzero(scored.predictions != UNSCORED)
    classes = data.classes + tuple(name for name in predictor.classes if name not in data.classes)
    positions = np.array([classes.index(name) for name in predictor.classes], np.intp)
    scores, confidence = scored.scores[rows], np.full((len(rows), len(classes)), np.nan)
    confidence[:, positions] = np.hstack([-scores, scores]) if len(positions) == 2 else scores
    return Predictions(classes, rows, data.y[rows], positions[scored.predictions[rows]], confidence)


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
    """One class against the rest, as the threshold on its score moves."""

    label: int
    name: str
    roc: Floats  # (false positive rate, true positive rate)
    roc_area: float
    precision_recall: Floats  # (recall, precision)
    average_precision: float


def class_metrics(predictions: Predictions) -> ClassMetrics:
    from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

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
    for label, name in enumerate(predictions.classes):
        scored = np.isfinite(predictions.confidence[:, label])
        is_member = predictions.truth[scored] == label
        if is_member.all() or not is_member.any():
            continue
        scores = predictions.confidence[scored, label]
        false_rate, true_rate, _ = metrics.roc_curve(is_member, scores)
        precision, recall, _ = metrics.precision_recall_curve(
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
            )
        )
    return tuple(curves)
