"""Which features matter to any learner, and how its score changes along one of them."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from svmstudio.analysis.metrics import predict
from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.errors import InputError
from svmstudio.base.monitor import Monitor
from svmstudio.base.wording import counted
from svmstudio.data.dataset import Dataset, Feature, feature_spans
from svmstudio.data.folds import make_folds
from svmstudio.data.sparse import Matrix, dense, dense_columns, stored_values, with_columns
from svmstudio.data.strings import without_strings
from svmstudio.data.tasks import Task
from svmstudio.learners import train
from svmstudio.learners.predictor import UNSCORED, Predictor, score_rows
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document
from svmstudio.workspace.views.components import sample_of

MOST_FEATURES = 200
_MOST_ROWS = 2_000  # that are scored for each shuffle
_SHUFFLES = 10  # of each feature, shared among the folds
_FEWEST_TEST_ROWS = 20
_ROWS_FOR_AXES, _ROWS_FOR_EFFECT = 300, 200
_STEPS = 41


@dataclass(frozen=True, eq=False)
class Importance:
    """The most important feature comes first."""

    features: Ints  # indices into the dataset's
    names: tuple[str, ...]
    losses: Floats  # (features, shuffles): the accuracy lost
    method: str

    @property
    def means(self) -> Floats:
        means: Floats = self.losses.mean(axis=1)
        return means

    @property
    def spreads(self) -> Floats:
        spreads: Floats = self.losses.std(axis=1)
        return spreads


def require_classes(task: Task) -> None:
    if task != Task.CLASSIFICATION:
        raise InputError("Only a model of classes can be explained. Choose a classifier.")


def permutation_importance(
    document: Document, predictor: Predictor, monitor: Monitor
) -> Importance:
    """On the test rows, or else on folds that each get a fit. A loaded model has only its own."""
    require_classes(document.task)
    data = document.training_data
    features = candidate_features(document.data)
    if document.is_test.sum() >= _FEWEST_TEST_ROWS or document.model is not None:
        is_test = document.is_test.sum() >= _FEWEST_TEST_ROWS
        rows = _at_most(document.test_data if is_test else document.data, _MOST_ROWS)
        losses = _losses(predictor, rows, features, _SHUFFLES, _accuracy, monitor)
        method = f"{counted(len(rows), 'test row' if is_test else 'row')}"
        method += f"; ± is the standard deviation over {_SHUFFLES} shuffles."
        method += "" if is_test else " They are held out only if the model was trained on others."
    else:
        folds, parts = make_folds(data), []
        for fold in range(folds.count):
            stage = monitor.part(fold / folds.count, (fold + 1) / folds.count)
            training, held_out = folds.split(data, fold)
            fitted = train(training, document.settings, stage.silent())
            rows, shuffles = _at_most(held_out, _MOST_ROWS // folds.count), _SHUFFLES // folds.count
            parts.append(_losses(fitted, rows, features, shuffles, _accuracy, stage))
        losses = np.hstack(parts)
        method = (
            f"the held-out rows of {folds.count} folds; "
            "± is the standard deviation over folds and shuffles."
        )
    method = f"The accuracy lost when a feature is shuffled among {method}"
    if len(features) < len(data.features):
        method += f" Only the {len(features)} whose class means differ most were tried."
    order = np.argsort(-losses.mean(axis=1), kind="stable")
    names = tuple(data.features[index].name for index in features[order])
    return Importance(features[order], names, losses[order], method)


def on_important_features(document: Document, predictor: Predictor, monitor: Monitor) -> Document:
    """The slice along the two numbers that this model leans on most.

    They are ranked by the score lost, since with few errors accuracy can hardly tell them apart.
    """
    data = document.data
    numbers = np.array([i for i in candidate_features(data) if not data.features[i].categories])
    if len(numbers) < 2 or document.task != Task.CLASSIFICATION:
        return edits.show_slice(document)
    rows = _at_most(document.training_data, _ROWS_FOR_AXES)
    losses = _losses(predictor, rows, numbers, 2, _firmness, monitor).mean(axis=1)
    spans = [span for _, span in feature_spans(data.features)]
    across, up = (spans[i].start for i in numbers[np.argsort(-losses, kind="stable")[:2]])
    return edits.show_columns(document, across, up)


def candidate_features(data: Dataset) -> Ints:
    """All, or of too many to try one by one, those whose class means differ most."""
    if len(data.features) <= MOST_FEATURES:
        return np.arange(len(data.features))
    return np.sort(by_separation(data)[:MOST_FEATURES])


def by_separation(data: Dataset) -> Ints:
    """The features in the order of their F ratios, which ask no model and cost little."""
    if not len(data):
        return np.arange(len(data.features))
    from sklearn.feature_selection import f_classif

    rows = _at_most(data, _MOST_ROWS)
    X = without_strings(rows.X).copy()
    np.nan_to_num(stored_values(X), copy=False)
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        ratios = np.nan_to_num(f_classif(X, rows.y)[0])
    starts = [span.start for _, span in feature_spans(data.features)]
    return np.argsort(-np.maximum.reduceat(ratios, starts), kind="stable")


def _at_most(data: Dataset, count: int) -> Dataset:
    return data.take(sample_of(np.arange(len(data)), count))


def _losses(
    predictor: Predictor,
    data: Dataset,
    features: Ints,
    shuffles: int,
    measure: Callable[[Predictor, Dataset], float],
    monitor: Monitor,
) -> Floats:
    """A categorical feature's columns are shuffled together."""
    spans = [span for _, span in feature_spans(data.features)]
    random, whole = np.random.default_rng(0), measure(predictor, data)
    if np.isnan(whole):
        raise InputError("The model can score none of these rows. Fill in their missing values.")
    losses = np.zeros((len(features), shuffles))
    for place, index in enumerate(features):
        monitor.step(place / len(features), "Shuffling the features")
        values = dense(data.X[:, spans[index]])
        for shuffle in range(shuffles if (values != values[:1]).any() else 0):
            X = with_columns(data.X, spans[index], random.permutation(values))
            losses[place, shuffle] = whole - measure(predictor, replace(data, X=X))
    return losses


def _accuracy(predictor: Predictor, data: Dataset) -> float:
    return predict(predictor, data).accuracy


def _firmness(predictor: Predictor, data: Dataset) -> float:
    """How firmly the rows' own classes hold them, on average."""
    known = [predictor.classes.index(c) if c in predictor.classes else -1 for c in data.classes]
    labels, leads = np.array(known)[data.y], class_leads(predictor, data.X)[0]
    own = leads[np.arange(len(data)), labels]
    counts = (labels >= 0) & ~np.isnan(own)
    return float(own[counts].clip(-1, 1).mean()) if counts.any() else np.nan


def class_leads(predictor: Predictor, X: Matrix) -> tuple[Floats, Ints]:
    """`confidences` as (rows, classes), and the predictions. NaN and UNSCORED go together."""
    with np.errstate(all="ignore"):
        scores = predictor.scores(X)
        predictions = score_rows(predictor, X, known=scores).predictions
        leads = predictor.confidences(scores).T
    return np.where(predictions[:, np.newaxis] == UNSCORED, np.nan, leads), predictions


def trial_values(data: Dataset, index: int, steps: int = _STEPS) -> tuple[slice, Floats]:
    """A feature's columns, and a row of them for each category or each step across its range."""
    feature, span = next(islice(feature_spans(data.features), index, None))
    if feature.kind:
        raise InputError(f"A {feature.kind} has no range to follow. Choose another feature.")
    if feature.categories:
        return span, np.eye(len(feature.categories))
    seen = np.unique(dense_columns(data.X, span))
    seen = np.zeros(1) if np.isnan(seen).all() else seen[~np.isnan(seen)]
    values = seen if len(seen) <= steps else np.linspace(seen[0], seen[-1], steps)
    return span, values[:, np.newaxis]


@dataclass(frozen=True, eq=False)
class Effect:
    """The scores of some rows as one feature takes each value, while their others stay."""

    feature: Feature
    values: Floats  # a category's is its index
    classes: tuple[str, ...]
    leads: Floats  # (values, rows, classes)
    own: Floats | None  # (values, classes), for the row that was asked about


def feature_effect(
    data: Dataset, predictor: Predictor, index: int, row: int | None, monitor: Monitor
) -> Effect:
    span, values = trial_values(data, index)
    rows = sample_of(np.arange(len(data)), _ROWS_FOR_EFFECT)
    X, leads = data.X[rows if row is None else np.append(rows, row)], []
    for step, value in enumerate(values):
        monitor.step(step / len(values), "Following the feature")
        leads.append(class_leads(predictor, with_columns(X, span, value))[0])
    stacked = np.array(leads).reshape(len(values), X.shape[0], len(predictor.classes))
    feature = data.features[index]
    places = np.arange(float(len(values))) if feature.categories else values[:, 0]
    own = None if row is None else stacked[:, -1]
    return Effect(feature, places, predictor.classes, stacked[:, : len(rows)], own)
