"""Why one row gets its prediction, and which rows get the wrong one."""

from dataclasses import dataclass

import numpy as np

from svmstudio.analysis.explanation.features import (
    candidate_features,
    class_leads,
    is_gram,
    trial_values,
)
from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.errors import InputError
from svmstudio.base.monitor import Monitor
from svmstudio.data.dataset import Target
from svmstudio.data.sparse import Matrix, dense, dense_columns, matching_rows, with_columns
from svmstudio.data.tasks import Task
from svmstudio.learners.predictor import UNSCORED, Predictor
from svmstudio.workspace.document import Document
from svmstudio.workspace.result import Result
from svmstudio.workspace.rows import row_title
from svmstudio.workspace.views.view import row_scores

_DIRECTIONS = ("lower", "higher")  # where a regression's terms pull
_STEPS = 21


@dataclass(frozen=True, eq=False)
class Pulls:
    """f(x) of one machine, term by term: one for each support vector, or else for each feature."""

    sides: tuple[
        str, str
    ]  # the classes of negative and of positive f, or a regression's directions
    terms: Floats
    intercept: float
    is_amount: bool  # f is a regression's prediction
    rows: Ints | None = None  # the document's row of each support vector, or −1
    kernel: Floats | None = None  # K between each support vector and the row
    cut: float = 0.0  # the f at which the side changes, which probabilities move

    @property
    def f(self) -> float:
        return float(self.terms.sum() + self.intercept)

    def strongest(self, count: int) -> Ints:
        """The largest terms for the positive side, then those for the negative."""
        order = np.argsort(-self.terms, kind="stable")
        up, down = order[:count], order[::-1][:count]
        return np.append(up[self.terms[up] > 0], down[self.terms[down] < 0])


@dataclass(frozen=True)
class Counterfactual:
    """Another value of one feature: the nearest that changes the prediction, or else the worst.

    For a regression, the one that moves the prediction most. Its `lead` is that prediction.
    """

    feature: int
    value: float | str
    other: float | str
    prediction: str | float  # with the other value
    lead: float  # of the present prediction, with the other value
    flips: bool
    distance: float  # in standard deviations; 1 for a category


@dataclass(frozen=True, eq=False)
class Reasons:
    document: Document
    row: int
    prediction: str | float
    lead: float  # how firmly the predicted class holds the row: of two, |f(x)|. A regression's f(x)
    pulls: Pulls | None  # only an SVM has them
    changes: list[Counterfactual]  # the most telling first
    probability: tuple[str, float] | None  # of the threshold's class, or else of the prediction
    threshold: float | None


def explain_row(document: Document, predictor: Predictor, row: int, monitor: Monitor) -> Reasons:
    data = document.posed_data
    (leads,), (winner,) = class_leads(predictor, data.X[[row]])
    if winner == UNSCORED:
        raise InputError(f"{row_title(document, row)} cannot be scored. Check its values.")
    truth = data.classes[data.y[row]] if data.classes else None
    others = [index for index in np.argsort(-leads).tolist() if index != winner]
    rivals = [index for index in others if predictor.classes[index] == truth] + others
    lead = float(leads[winner])
    return Reasons(
        document,
        row,
        predictor.classes[winner] if predictor.classes else lead,
        lead,
        _pulls(document, predictor, row, int(winner), rivals[0] if rivals else 1),
        [] if is_gram(document) else _changes(document, predictor, row, int(winner), lead, monitor),
        _probability(predictor, data.X[[row]], int(winner)),
        None if predictor.threshold is None else predictor.threshold.probability,
    )


def _probability(predictor: Predictor, X: Matrix, winner: int) -> tuple[str, float] | None:
    table = predictor.probabilities(X) if predictor.goes_by_probability else None
    label = winner if predictor.threshold is None else predictor.threshold.positive
    return None if table is None else (predictor.classes[label], float(table[0, label]))


def _pulls(
    document: Document, predictor: Predictor, row: int, winner: int, rival: int
) -> Pulls | None:
    """Of the machine that sets the prediction against the true class, or against the runner-up."""
    if (model := predictor.model) is None:
        return None
    wanted = ({winner, rival}, {winner, None})
    index, machine = next(
        (index, each)
        for index, each in enumerate(model.machines)
        if {each.positive, each.negative} in wanted
    )
    names = model.classes or _DIRECTIONS
    negative = "the rest" if machine.negative is None else names[machine.negative]
    sides = negative, names[machine.positive]
    cut = predictor.cut if len(names) == 2 else 0.0
    point = model.scaling.apply(document.posed_data.X[[row]])
    if predictor.support is None:  # A linear model's file holds only w and b.
        terms = np.bincount(
            model.scaling.owners(model.features), model.normals[index] * dense(point)[0]
        )
        return Pulls(sides, terms.astype(np.float64), machine.intercept, not model.classes, cut=cut)
    kernel = model.kernel.matrix(point, model.support_vectors[machine.support])[0]
    if predictor.fit is None:
        X = model.scaling.encode(document.posed_data.X)
        rows = matching_rows(X, predictor.support.vectors[machine.support])
    else:
        rows = document.training_rows[predictor.fit.support[machine.support]]
    terms = machine.coefficients * kernel
    return Pulls(sides, terms, machine.intercept, not model.classes, rows, kernel, cut)


def _changes(
    document: Document, predictor: Predictor, row: int, winner: int, lead: float, monitor: Monitor
) -> list[Counterfactual]:
    """Each feature in turn goes through its range, while the others stay."""
    data, changes = document.posed_data, []

    def kept(leads: Floats) -> Floats:
        """The lower, the more a value has done to the prediction."""
        return leads if predictor.classes else -np.abs(leads - lead)

    features = [k for k in candidate_features(data).tolist() if not data.features[k].kind]
    for step, index in enumerate(features):
        monitor.step(step / len(features), "Trying other values")
        span, values = trial_values(data, index, _STEPS)
        if len(values) < 2:
            continue
        copies = data.X[np.full(len(values), row)]
        own = dense_columns(copies[:1], span)[0]
        leads, predictions = class_leads(predictor, with_columns(copies, span, values))
        leads = leads[:, winner]
        categories, distances = data.features[index].categories, np.ones(len(values))
        if not categories and not np.isnan(own[0]):
            distances = np.abs(values[:, 0] - own[0]) / np.nanstd(dense_columns(data.X, span))
        flips = (predictions != winner) & (predictions != UNSCORED)
        costs = np.where(flips, distances, np.inf) if flips.any() else kept(leads)
        best = int(np.nan_to_num(costs, nan=np.inf).argmin())
        if predictions[best] != UNSCORED and (values[best] != own).any():
            pair = (_value(categories, each) for each in (own, values[best]))
            after = float(leads[best])
            prediction = predictor.classes[predictions[best]] if predictor.classes else after
            outcome = prediction, after, bool(flips[best])
            changes.append(
                Counterfactual(index, next(pair), next(pair), *outcome, float(distances[best]))
            )
    return sorted(
        changes, key=lambda c: (not c.flips, c.distance if c.flips else kept(np.array(c.lead)))
    )


def _value(categories: tuple[str, ...], columns: Floats) -> float | str:
    if not categories:
        return float(columns[0])
    return categories[columns.argmax()] if columns.max() > 0 else ""


@dataclass(frozen=True, eq=False)
class Errors:
    """The misclassified rows, the worst first.

    A regression lists every row, and a one-class model with no labels its outliers.
    """

    document: Document
    predictions: Ints  # for every row, as are the leads: a class of the posed data, or UNSCORED
    leads: Floats  # of each row's true class: y·f(x) with two classes; NaN if the model lacks it
    rows: Ints
    values: Floats | None = None  # f of a regression or a one-class model


def list_errors(document: Document, result: Result, predictor: Predictor) -> Errors:
    if result.values is not None:
        return _worst_values(document, result.values)
    assert result.predictions is not None
    data, wrong = document.data, result.misclassified
    known = [predictor.classes.index(c) if c in predictor.classes else -1 for c in data.classes]
    labels = np.array(known)[data.y[wrong]]
    by_class = predictor.confidences(row_scores(document, result, predictor)[wrong])
    leads = np.full(len(data), np.nan)
    leads[wrong] = np.where(labels >= 0, by_class[labels, np.arange(len(wrong))], np.nan)
    return Errors(
        document, result.predictions, leads, wrong[np.argsort(leads[wrong], kind="stable")]
    )


def _worst_values(document: Document, f: Floats) -> Errors:
    """The leads are a regression's residuals, or else y·f(x), with unlabelled rows as inliers."""
    data, is_scored = document.posed_data, ~np.isnan(f)
    if document.task == Task.REGRESSION:
        leads, predictions = data.y - f, np.zeros(len(f), np.intp)
        rows, keys = np.flatnonzero(~np.isnan(leads)), -np.abs(leads)
    else:
        is_inlier = data.y == 1 if data.target == Target.CLASSES else np.ones(len(f), np.bool_)
        predictions = (f > 0).astype(np.intp)
        leads = keys = np.where(is_inlier, f, -f)
        rows = np.flatnonzero(is_scored & (is_inlier != (f > 0)))
    rows = rows[np.argsort(keys[rows], kind="stable")]
    return Errors(document, np.where(is_scored, predictions, UNSCORED), leads, rows, f)
