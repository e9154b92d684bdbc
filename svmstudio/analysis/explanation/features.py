"""Which features matter to any learner, and how its score changes along one of them."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from itertools import islice

import numpy as np

from svmstudio.analysis.metrics import predict
from svmstudio.analysis.scoring import METRICS, has_rare_class
from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.errors import InputError
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import effective
from svmstudio.base.wording import counted
from svmstudio.data.dataset import Dataset, Feature, Target, feature_spans
from svmstudio.data.folds import DEFAULT_FOLDS, make_folds
from svmstudio.data.sparse import Matrix, dense, dense_columns, stacked, stored_values, with_columns
from svmstudio.data.strings import without_strings
from svmstudio.data.tasks import Task
from svmstudio.learners import PARAMETERS, train
from svmstudio.learners.predictor import UNSCORED, Predictor, score_rows
from svmstudio.svm.kernels.precomputed import Precomputed
from svmstudio.svm.settings import KERNEL
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document
from svmstudio.workspace.views.components import sample_of

MOST_FEATURES = 200
_MOST_ROWS = 2_000  # that are scored for each shuffle
_ROWS_AT_ONCE = 500  # For fewer, a model takes longer to get ready than to score them.
_SHUFFLES = 10  # of each feature, shared among the folds
_FEWEST_TEST_ROWS = 20
_ROWS_FOR_AXES, _ROWS_FOR_EFFECT = 300, 200
_STEPS = 41


@dataclass(frozen=True)
class Loss:
    """What shuffling a feature costs a model."""

    key: str  # in JSON
    words: str  # within a sentence
    unit: str = ""
    factor: float = 1  # from the measure to that unit


_ACCURACY = Loss("accuracy", "accuracy lost", "points", 100)
_RMSE = Loss("rmse", "rise in RMSE")
_ROC_AREA = Loss("roc_area", "ROC area lost", "points", 100)
_VERDICTS = Loss("verdicts", "share of predictions changed", "%", 100)


@dataclass(frozen=True, eq=False)
class Importance:
    """The most important feature comes first."""

    features: Ints  # indices into those of the posed data
    names: tuple[str, ...]
    losses: Floats  # (features, shuffles)
    loss: Loss
    method: str

    @property
    def means(self) -> Floats:
        means: Floats = self.losses.mean(axis=1)
        return means

    @property
    def spreads(self) -> Floats:
        spreads: Floats = self.losses.std(axis=1)
        return spreads


def has_features_to_rank(document: Document) -> bool:
    """A lone text has no rival, and the columns of a Gram matrix are rows."""
    features = document.posed_data.features
    return not (is_gram(document) or (len(features) == 1 and features[0].kind))


def is_gram(document: Document) -> bool:
    return effective(PARAMETERS, document.settings).get(KERNEL.name) == Precomputed.name


def permutation_importance(
    document: Document, predictor: Predictor, monitor: Monitor
) -> Importance:
    """On the test rows, or else on folds that each get a fit. A loaded model has only its own."""
    data = document.training_data
    features = candidate_features(document.posed_data)
    if document.is_test.sum() >= _FEWEST_TEST_ROWS or document.model is not None:
        is_test = document.is_test.sum() >= _FEWEST_TEST_ROWS
        rows = document.test_data if is_test else document.posed_data
        loss = _loss_for(document.task, rows, 1)
        rows = _judged(rows, loss, _MOST_ROWS)
        losses = _shuffled(predictor, rows, features, _SHUFFLES, loss, monitor)
        method = f"{counted(len(rows), 'test row' if is_test else 'row')}"
        method += f"; ± is the standard deviation over {_SHUFFLES} shuffles."
        method += "" if is_test else " They are held out only if the model was trained on others."
    else:
        loss, parts = _loss_for(document.task, data, DEFAULT_FOLDS), []
        if loss == _VERDICTS:  # Labels that judge nothing need not stratify the folds.
            data = replace(data, y=0 * data.y, classes=(), target=Target.NOTHING)
        folds = make_folds(data)
        for fold in range(folds.count):
            stage = monitor.part(fold / folds.count, (fold + 1) / folds.count)
            training, held_out = folds.split(data, fold)
            fitted = train(training, document.settings, stage.silent())
            rows = _judged(held_out, loss, _MOST_ROWS // folds.count)
            parts.append(_shuffled(fitted, rows, features, _SHUFFLES // folds.count, loss, stage))
        losses = np.hstack(parts)
        method = (
            f"the held-out rows of {folds.count} folds; "
            "± is the standard deviation over folds and shuffles."
        )
    if not losses.size:
        raise InputError("The model can score none of these rows. Fill in their missing values.")
    method = f"The {loss.words} when a feature is shuffled among {method}"
    if len(features) < len(data.features):
        chosen = "variances" if document.posed_data.target == Target.NOTHING else "F ratios"
        method += f" Only the {len(features)} with the largest {chosen} were tried."
    order = np.argsort(-losses.mean(axis=1), kind="stable")
    names = tuple(data.features[index].name for index in features[order])
    return Importance(features[order], names, losses[order], loss, method)


def _loss_for(task: Task, data: Dataset, fewest: int) -> Loss:
    """Labels judge a one-class model only where each side has the `fewest` rows."""
    if task == Task.REGRESSION:
        return _RMSE
    if task == Task.CLASSIFICATION:  # A shuffle that loses a rare class can even raise accuracy.
        return _ROC_AREA if has_rare_class(data.class_counts) else _ACCURACY
    has_truth = data.target == Target.CLASSES and data.class_counts.min() >= fewest
    return _ROC_AREA if has_truth else _VERDICTS


def on_important_features(document: Document, predictor: Predictor, monitor: Monitor) -> Document:
    """The slice along the two numbers that this model leans on most.

    They are ranked by the score lost, since with few errors accuracy can hardly tell them apart.
    """
    data = document.data
    numbers = np.array([i for i in candidate_features(data) if not data.features[i].categories])
    if len(numbers) < 2 or document.task != Task.CLASSIFICATION:
        return edits.show_slice(document)
    rows = _at_most(document.training_data, _ROWS_FOR_AXES)
    losses = _losses(predictor, rows, numbers, 2, _firmness, monitor).sum(axis=1)
    spans = [span for _, span in feature_spans(data.features)]
    across, up = (spans[i].start for i in numbers[np.argsort(-losses, kind="stable")[:2]])
    return edits.show_columns(document, across, up)


def candidate_features(data: Dataset) -> Ints:
    """All, or of too many to try one by one, the first `by_separation`."""
    if len(data.features) <= MOST_FEATURES:
        return np.arange(len(data.features))
    return np.sort(by_separation(data)[:MOST_FEATURES])


def by_separation(data: Dataset) -> Ints:
    """The features by their F ratios, or with no labels by their variances. It asks no model."""
    if not len(data):
        return np.arange(len(data.features))
    from sklearn.feature_selection import f_classif, f_regression
    from sklearn.preprocessing import StandardScaler

    rows = _at_most(data, _MOST_ROWS)
    X = without_strings(rows.X).copy()
    np.nan_to_num(stored_values(X), copy=False)
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        if data.target == Target.NOTHING:
            ratios = StandardScaler(with_mean=False).fit(X).var_
        else:
            ratios = (f_classif if data.target == Target.CLASSES else f_regression)(X, rows.y)[0]
    starts = [span.start for _, span in feature_spans(data.features)]
    return np.argsort(-np.maximum.reduceat(np.nan_to_num(ratios), starts), kind="stable")


def _at_most(data: Dataset, count: int) -> Dataset:
    return data.take(sample_of(np.arange(len(data)), count))


def _judged(data: Dataset, loss: Loss, count: int) -> Dataset:
    """An ROC area does not depend on the classes' shares, so its sample can spare the rare ones."""
    if loss != _ROC_AREA or len(data) <= count:
        return _at_most(data, count)
    members = [np.flatnonzero(data.y == label) for label in np.unique(data.y)]
    return data.take(np.concatenate([sample_of(rows, count // len(members)) for rows in members]))


def _losses(
    predictor: Predictor,
    data: Dataset,
    features: Ints,
    shuffles: int,
    measure: Callable[[Predictor, Dataset, Floats], float],
    monitor: Monitor,
) -> Floats:
    """A categorical feature's columns are shuffled together. None is, if nothing is measured."""
    spans = [span for _, span in feature_spans(data.features)]
    with np.errstate(all="ignore"):
        scores = predictor.scores(data.X)
    random, whole = np.random.default_rng(0), measure(predictor, data, scores)
    if np.isnan(whole):
        return np.empty((len(features), 0))
    losses = np.zeros((len(features), shuffles))
    waiting: list[tuple[tuple[int, int], Ints, Matrix]] = []

    def score_waiting() -> None:
        with np.errstate(all="ignore"):
            new = predictor.scores(reduce(stacked, (X for _, _, X in waiting)))
        for cell, rows, _ in waiting:
            changed = scores.copy()
            changed[rows], new = new[: len(rows)], new[len(rows) :]
            losses[cell] = whole - measure(predictor, data, changed)
        waiting.clear()

    for place, index in enumerate(features):
        monitor.step(place / len(features), "Shuffling the features")
        values = dense(data.X[:, spans[index]])
        for shuffle in range(shuffles):
            # Most rows keep their value of a word, a pixel or a category, and so their score.
            moved = random.permutation(values)
            if len(rows := np.flatnonzero((moved != values).any(axis=1))):
                X = with_columns(data.X[rows], spans[index], moved[rows])
                waiting.append(((place, shuffle), rows, X))
            if sum(len(rows) for _, rows, _ in waiting) >= _ROWS_AT_ONCE:
                score_waiting()
    if waiting:
        score_waiting()
    return losses


def _shuffled(
    predictor: Predictor, data: Dataset, features: Ints, shuffles: int, loss: Loss, monitor: Monitor
) -> Floats:
    if loss == _VERDICTS:
        data = _self_labelled(predictor, data)
    metric = METRICS[{_RMSE: "rmse", _ROC_AREA: "roc"}.get(loss, "accuracy")]

    def measure(predictor: Predictor, data: Dataset, scores: Floats) -> float:
        return metric.sign * metric.measure(predict(predictor, data, scores))

    return _losses(predictor, data, features, shuffles, measure, monitor)


def _self_labelled(predictor: Predictor, data: Dataset) -> Dataset:
    """The rows that can be scored, with the model's own classes for labels."""
    y = score_rows(predictor, data.X).predictions
    return replace(data, y=y, classes=predictor.classes, target=Target.CLASSES).take(y != UNSCORED)


def _firmness(predictor: Predictor, data: Dataset, scores: Floats) -> float:
    """How firmly the rows' own classes hold them, on average."""
    known = [predictor.classes.index(c) if c in predictor.classes else -1 for c in data.classes]
    labels, leads = np.array(known)[data.y], class_leads(predictor, data.X, scores)[0]
    own = leads[np.arange(len(data)), labels]
    counts = (labels >= 0) & ~np.isnan(own)
    return float(own[counts].clip(-1, 1).mean()) if counts.any() else np.nan


def class_leads(
    predictor: Predictor, X: Matrix, known: Floats | None = None
) -> tuple[Floats, Ints]:
    """`confidences` as (rows, classes), and the predictions. NaN and UNSCORED go together.

    A regression has one column, which is its prediction.
    """
    with np.errstate(all="ignore"):
        scores = predictor.scores(X) if known is None else known
        predictions = score_rows(predictor, X, known=scores).predictions
        leads = predictor.confidences(scores).T if predictor.classes else scores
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
    classes: tuple[str, ...]  # of a regression, just the name of its target
    leads: Floats  # (values, rows, classes)
    own: Floats | None  # (values, classes), for the row that was asked about
    cut: float  # of two classes, the f at which the prediction changes


def feature_effect(
    data: Dataset, predictor: Predictor, index: int, row: int | None, monitor: Monitor
) -> Effect:
    span, values = trial_values(data, index)
    rows = sample_of(np.arange(len(data)), _ROWS_FOR_EFFECT)
    X, leads = data.X[rows if row is None else np.append(rows, row)], []
    for step, value in enumerate(values):
        monitor.step(step / len(values), "Following the feature")
        leads.append(class_leads(predictor, with_columns(X, span, value))[0])
    names = predictor.classes or (data.label_name,)
    table = np.array(leads).reshape(len(values), X.shape[0], len(names))
    feature = data.features[index]
    places = np.arange(float(len(values))) if feature.categories else values[:, 0]
    own = None if row is None else table[:, -1]
    cut = predictor.cut if len(names) == 2 else 0.0
    return Effect(feature, places, names, table[:, : len(rows)], own, cut)
