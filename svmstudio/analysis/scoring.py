"""The metrics by which models are ranked. Whatever is in `METRICS` serves Tune and the leaderboard.

A search takes thousands of these scores, so they are plain numpy: scikit-learn's checks of its
arguments would cost more than a small fit.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from svmstudio.analysis.metrics import Predictions, predict
from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.errors import InputError
from svmstudio.base.wording import significant, with_minus
from svmstudio.data.dataset import Dataset, Target
from svmstudio.data.tasks import Task
from svmstudio.learners.predictor import Predictor

UNKNOWN = "–"
IMBALANCE_RATIO = 4  # A class is rare beside one that is this many times as large.


@dataclass(frozen=True)
class Metric:
    name: str  # as `--metric` takes it
    title: str  # within a sentence
    key: str  # in JSON and in projects
    measure: Callable[[Predictions], float]  # NaN where it does not exist
    tooltip: str
    target: Target = Target.CLASSES
    sign: int = 1  # −1 where lower is better
    is_percent: bool = False
    # For a metric that counts errors: what one costs in each class, given the classes' sizes.
    error_costs: Callable[[Ints], Floats] | None = None
    needs: str = ""  # what a model or its folds may lack, with the remedy

    @property
    def heading(self) -> str:
        return self.title[0].upper() + self.title[1:]

    @property
    def column(self) -> int:
        """Its place in what `measure` gives."""
        return list(METRICS).index(self.name)

    def text(self, score: float | None, spread: float | None = None, decimals: int = 1) -> str:
        if score is None or math.isnan(score):
            return UNKNOWN
        if self.is_percent:
            margin = "" if spread is None else f" ± {100 * spread:.{decimals}f}"
            return f"{score:.{decimals}%}{margin}"
        if 0.01 <= abs(score) < 1000:  # With fixed places, so that a column lines up.
            is_error = self.target == Target.NUMBERS and self.sign < 0
            places = decimals + (0 if abs(score) >= 10 else 1 if is_error and score >= 1 else 2)
            margin = "" if spread is None else f" ± {spread:.{places}f}"
            return with_minus(f"{score:.{places}f}{margin}")
        margin = "" if spread is None else f" ± {significant(spread, decimals + 1)}"
        return significant(score, decimals + 2) + margin


def _f1(predictions: Predictions) -> float:
    truth, predicted, count = predictions.truth, predictions.predicted, len(predictions.classes)
    hits = np.bincount(truth[truth == predicted], minlength=count)
    mentions = np.bincount(truth, minlength=count) + np.bincount(predicted, minlength=count)
    return float(np.mean(2 * hits[mentions > 0] / mentions[mentions > 0]))


def _roc_area(predictions: Predictions) -> float:
    """The chance that a member of a class outscores a row of the rest, with a tie as a half."""
    areas = []
    for label, scores in enumerate(predictions.confidence.T):
        is_member = predictions.truth == label
        members, others = scores[is_member], np.sort(scores[~is_member])
        if len(members) and len(others) and not np.isnan(members[0]):
            below = others.searchsorted(members, "left") + others.searchsorted(members, "right")
            areas.append(below.mean() / (2 * len(others)))
    return float(np.mean(areas)) if areas else math.nan


# The first for each kind of target is its default.
METRICS = {
    metric.name: metric
    for metric in (
        Metric(
            "accuracy",
            "accuracy",
            "accuracy",
            lambda predictions: predictions.accuracy,
            "The share of the points that get their own class",
            is_percent=True,
            error_costs=lambda sizes: np.ones(len(sizes)),
        ),
        Metric(
            "balanced",
            "balanced accuracy",
            "balanced_accuracy",
            lambda predictions: predictions.balanced_accuracy,
            "The mean recall of the classes, which gives a rare class an equal say",
            is_percent=True,
            error_costs=lambda sizes: 1 / np.maximum(sizes, 1),
        ),
        Metric(
            "f1",
            "F1",
            "f1",
            _f1,
            "The harmonic mean of precision and recall, averaged over the classes",
            is_percent=True,
        ),
        Metric(
            "roc",
            "ROC area",
            "roc_area",
            _roc_area,
            "How well the scores sort each class from the rest, whatever the threshold",
            needs="ROC area needs two classes in a fold. Use fewer folds, or another metric.",
        ),
        Metric(
            "log-loss",
            "log loss",
            "log_loss",
            lambda predictions: predictions.log_loss,
            "How much the probabilities are surprised by the true classes; lower is better",
            sign=-1,
            needs="Log loss needs probabilities. Turn them on, or choose another metric.",
        ),
        Metric(
            "rmse",
            "RMSE",
            "rmse",
            lambda predictions: predictions.rmse,
            "The root of the mean squared error, in the target's units; lower is better",
            Target.NUMBERS,
            sign=-1,
        ),
        Metric(
            "mae",
            "MAE",
            "mae",
            lambda predictions: predictions.mae,
            "The mean absolute error, in the target's units; lower is better",
            Target.NUMBERS,
            sign=-1,
        ),
        Metric(
            "r2",
            "R²",
            "r2",
            lambda predictions: predictions.r2,
            "The share of the target's variance that the model explains",
            Target.NUMBERS,
            needs="R² needs two different targets in a fold. Use fewer folds, or another metric.",
        ),
    )
}


def metrics_for(target: Target) -> list[Metric]:
    return [metric for metric in METRICS.values() if metric.target == target]


def task_metrics(task: Task) -> list[Metric]:
    """Those of rows that are posed for this task, if they have labels. The default is first."""
    suited = metrics_for(Target.NUMBERS if task == Task.REGRESSION else Target.CLASSES)
    # Outliers are rare, so plain accuracy would favour the outline that finds none.
    return sorted(suited, key=lambda each: task == Task.ONE_CLASS and each.name != "balanced")


def choose_metric(name: str | None, target: Target) -> Metric:
    """Without a name, the usual one for such data."""
    suited = metrics_for(target)
    if not suited:
        raise InputError("Without labels no model can be scored. Choose a label column.")
    if name is not None and METRICS[name] not in suited:
        raise InputError(
            f"{METRICS[name].heading} cannot score a model of {target.value}. "
            f"Use one of: {', '.join(metric.name for metric in suited)}."
        )
    return suited[0] if name is None else METRICS[name]


def has_rare_class(sizes: Ints) -> bool:
    """Accuracy then hardly depends on whether that class is found."""
    return bool(np.any((sizes > 0) & (IMBALANCE_RATIO * sizes <= sizes.max(initial=0))))


def accuracy_caveat(metric: Metric, sizes: Ints) -> str:
    """For a ranking of models by this metric, on classes of these sizes. Often empty."""
    if metric.name != "accuracy" or not has_rare_class(sizes):
        return ""
    return (
        f"Always naming the largest class scores {sizes.max() / sizes.sum():.1%}. "
        "To find a rare class, choose balanced accuracy as the metric."
    )


def measure(predictions: Predictions, metrics: Iterable[Metric] = METRICS.values()) -> Floats:
    """A column for each of `METRICS`. NaN for those that are not asked for, or do not exist."""
    scores = np.full(len(METRICS), np.nan)
    for metric in metrics if len(predictions) else ():
        if metric.target == predictions.target:
            scores[metric.column] = metric.measure(predictions)
    return scores


def keyed_scores(predictor: Predictor, data: Dataset) -> dict[str, float]:
    """Those that exist, by their metrics' keys."""
    scores = zip(METRICS.values(), measure(predict(predictor, data)).tolist(), strict=True)
    return {metric.key: score for metric, score in scores if math.isfinite(score)}


def mean_and_spread(by_fold: Floats) -> tuple[Floats, Floats]:
    """Along the last axis, over the folds that have a score. NaN where none has."""
    known = ~np.isnan(by_fold)
    with np.errstate(all="ignore"):
        means = np.sum(by_fold, axis=-1, where=known) / known.sum(axis=-1)
        squares = np.sum((by_fold - means[..., np.newaxis]) ** 2, axis=-1, where=known)
        return means, np.sqrt(squares / known.sum(axis=-1))
