"""Why one row gets its prediction, and which rows get the wrong one."""

from dataclasses import dataclass

import numpy as np

from svmstudio.analysis.explanation.features import (
    candidate_features,
    class_leads,
    trial_values,
)
from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.errors import InputError
from svmstudio.base.monitor import Monitor
from svmstudio.data.sparse import dense, dense_columns, matching_rows, with_columns
from svmstudio.learners.predictor import UNSCORED, Predictor
from svmstudio.workspace.document import Document
from svmstudio.workspace.result import Result
from svmstudio.workspace.rows import row_title
from svmstudio.workspace.views.view import row_scores

_STEPS = 21


@dataclass(frozen=True, eq=False)
class Pulls:
    """f(x) of one machine, term by term: one for each support vector, or else for each feature."""

    sides: tuple[str, str]  # the classes of negative and of positive f
    terms: Floats
    intercept: float
    rows: Ints | None = None  # the document's row of each support vector, or −1
    kernel: Floats | None = None  # K between each support vector and the row

    @property
    def f(self) -> float:
        return float(self.terms.sum() + self.intercept)

    def strongest(self, count: int) -> Ints:
        """The largest terms for the positive side, then those for the negative."""
        order = np.argsort(-self.terms, kind="stable")
        up, down = order[:count], order[::-1][:count]
        return np.append(up[self.terms[up] > 0], down[self.terms[down] < 0])


@dataclass(frozen=True)
class Change:
    """Another value of one feature: the nearest that changes the prediction, or else the worst."""

    feature: int
    value: float | str
    other: float | str
    prediction: str  # with the other value
    lead: float  # of the present prediction, with the other value
    flips: bool
    distance: float  # in standard deviations; 1 for a category


@dataclass(frozen=True, eq=False)
class Reasons:
    document: Document
    row: int
    prediction: str
    lead: float  # how firmly the predicted class holds the row; with two classes, |f(x)|
    pulls: Pulls | None  # only an SVM has them
    changes: list[Change]  # the most telling first


def explain_row(document: Document, predictor: Predictor, row: int, monitor: Monitor) -> Reasons:
    (leads,), (winner,) = class_leads(predictor, document.data.X[[row]])
    if winner == UNSCORED:
        raise InputError(f"{row_title(document, row)} cannot be scored. Check its values.")
    truth = document.data.classes[document.data.y[row]]
    others = [index for index in np.argsort(-leads).tolist() if index != winner]
    rival = next((index for index in others if predictor.classes[index] == truth), others[0])
    return Reasons(
        document,
        row,
        predictor.classes[winner],
        float(leads[winner]),
        _pulls(document, predictor, row, int(winner), rival),
        _changes(document, predictor, row, int(winner), monitor),
    )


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
    negative = "the rest" if machine.negative is None else model.classes[machine.negative]
    sides = negative, model.classes[machine.positive]
    point = model.scaling.apply(document.data.X[[row]])
    if predictor.support is None:  # A linear model's file holds only w and b.
        terms = np.bincount(
            model.scaling.owners(model.features), model.normals[index] * dense(point)[0]
        )
        return Pulls(sides, terms.astype(np.float64), machine.intercept)
    kernel = model.kernel.matrix(point, model.support_vectors[machine.support])[0]
    if predictor.fit is None:
        X = model.scaling.encode(document.data.X)
        rows = matching_rows(X, predictor.support.vectors[machine.support])
    else:
        rows = document.training_rows[predictor.fit.support[machine.support]]
    return Pulls(sides, machine.coefficients * kernel, machine.intercept, rows, kernel)


def _changes(
    document: Document, predictor: Predictor, row: int, winner: int, monitor: Monitor
) -> list[Change]:
    """Each feature in turn goes through its range, while the others stay."""
    data, changes = document.data, []
    features = [k for k in candidate_features(data).tolist() if not data.features[k].kind]
    for step, index in enumerate(features):
        monitor.step(step / len(features), "Trying other values")
        span, values = trial_values(data, index, _STEPS)
        if len(values) < 2:
            continue
        copies = data.X[np.full(len(values), row)]
        own = dense_columns(copies[:1], span)[0]
        leads, predictions = class_leads(predictor, with_columns(copies, span, values))
        leads = np.nan_to_num(leads[:, winner], nan=np.inf)
        categories, distances = data.features[index].categories, np.ones(len(values))
        if not categories and not np.isnan(own[0]):
            distances = np.abs(values[:, 0] - own[0]) / np.nanstd(dense_columns(data.X, span))
        flips = (predictions != winner) & (predictions != UNSCORED)
        best = int(np.where(flips, distances, np.inf).argmin() if flips.any() else leads.argmin())
        if predictions[best] != UNSCORED and (values[best] != own).any():
            pair = (_value(categories, each) for each in (own, values[best]))
            outcome = predictor.classes[predictions[best]], float(leads[best]), bool(flips[best])
            changes.append(Change(index, next(pair), next(pair), *outcome, float(distances[best])))
    return sorted(changes, key=lambda c: (not c.flips, c.distance if c.flips else c.lead))


def _value(categories: tuple[str, ...], columns: Floats) -> float | str:
    if not categories:
        return float(columns[0])
    return categories[columns.argmax()] if columns.max() > 0 else ""


@dataclass(frozen=True, eq=False)
class Errors:
    """The misclassified rows, the worst first."""

    document: Document
    predictions: Ints  # for every row of the document, as are the leads
    leads: Floats  # of each row's true class: y·f(x) with two classes; NaN if the model lacks it
    rows: Ints


def list_errors(document: Document, result: Result, predictor: Predictor) -> Errors:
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
