"""Each point's α, f(x), margins, slack and KKT state in one binary machine."""

import math
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np

from svmstudio.base.arrays import Bools, Floats, Ints
from svmstudio.base.monitor import Monitor
from svmstudio.data.preparation import row_weights
from svmstudio.data.sparse import Matrix, is_sparse, matching_rows, rows_where
from svmstudio.data.strings import fingerprints
from svmstudio.data.tasks import Task
from svmstudio.learners.predictor import Predictor, score_rows
from svmstudio.svm.fit import MachineFit
from svmstudio.svm.model import Machine, Model
from svmstudio.svm.settings import C_SVC, COST, LOSS, TOLERANCE
from svmstudio.workspace.document import Document
from svmstudio.workspace.loaded_model import support_classes
from svmstudio.workspace.result import Result

_VALUES_PER_STEP = 50_000_000  # kernel values between two looks at the monitor

_ROUNDING = 1e-5  # LIBSVM's tools write as few as six digits


class PointState(IntEnum):
    """From the most troubled to the least, which is how the table sorts them."""

    VIOLATED = 0
    BOUNDED = 1
    FREE = 2
    SUPPORT = 3  # of a loaded model, whose bound on α is unknown
    INSIDE = 4
    ON_MARGIN = 5
    BEYOND = 6
    TEST = 7
    ABSENT = 8


@dataclass(frozen=True, eq=False, kw_only=True)
class Readings:
    """The arrays have one value for each of the document's rows, NaN where there is none."""

    document: Document
    result: Result
    choice: int | None  # the machine shown, or None for the worst of each point's machines
    machines: Ints  # the machine that each row is read in; −1 if none
    signs: Floats
    alpha: Floats
    scores: Floats
    weight_norms: Floats  # one for each machine
    states: Ints

    @property
    def model(self) -> Model | None:
        return self.result.model

    @property
    def has_multipliers(self) -> bool:
        """False for a learner that is no SVM, and so has no α, no margins and no kernel."""
        return self.result.predictor is None or self.model is not None

    @cached_property
    def functional_margins(self) -> Floats:
        """y·f(x). For one class that is f, and for a regression it is ε − |y − f(x)|."""
        if self.task != Task.REGRESSION:
            return self.signs * self.scores
        room = ((self.model and self.model.tube) or 0.0) - np.abs(self.residuals)
        # Rounding error would put half of the free support vectors outside the tube.
        return np.where(np.abs(room) < 1e-10 * np.nanmax(np.abs(self.scores), initial=0), 0.0, room)

    @property
    def task(self) -> Task:
        return self.document.task

    @property
    def residuals(self) -> Floats:
        return np.asarray(self.document.posed_data.y - self.scores, np.float64)

    @property
    def level(self) -> float:
        """The functional margin of a point that lies on the margin, the outline or the tube."""
        return float(self.task == Task.CLASSIFICATION)

    @cached_property
    def geometric_margins(self) -> Floats:
        norms = np.append(self.weight_norms, np.nan)[self.machines]
        return self.functional_margins / np.where(norms > 0, norms, np.nan)

    @cached_property
    def slack(self) -> Floats:
        return np.maximum(0.0, self.level - self.functional_margins)


def machine_name(model: Model, index: int) -> str:
    machine = model.machines[index]
    if model.task != Task.CLASSIFICATION:
        return model.task.value
    other = "the rest" if machine.negative is None else model.classes[machine.negative]
    return f"{model.classes[machine.positive]} against {other}"


def machine_scores(model: Model, machine: Machine, X: Matrix, monitor: Monitor) -> Floats:
    """One machine's f, at the cost of its own support vectors only."""
    alone = replace(
        model,
        support_vectors=model.support_vectors[machine.support],
        machines=(replace(machine, support=np.arange(len(machine.support))),),
    )
    scores = np.empty(X.shape[0])
    step = max(1, _VALUES_PER_STEP // max(1, alone.support_vectors.size))
    for start in range(0, len(scores), step):
        monitor.check()
        with np.errstate(all="ignore"):
            scores[start : start + step] = alone.scores(X[start : start + step])[:, 0]
    if model.scaling.fill is None:
        scores[rows_where(X, np.isnan)] = np.nan
    return scores


def blank_readings(document: Document, result: Result) -> Readings:
    count = len(document)
    return Readings(
        document=document,
        result=result,
        choice=None,
        machines=np.full(count, -1),
        signs=np.full(count, np.nan),
        alpha=np.full(count, np.nan),
        scores=np.full(count, np.nan),
        weight_norms=np.empty(0),
        states=np.where(document.is_test, PointState.TEST, PointState.ABSENT),
    )


def take_readings(
    document: Document,
    result: Result,
    choice: int | None = None,
    monitor: Monitor | None = None,
) -> Readings:
    """With no `choice`, each point is read in the machine where its y·f(x) is least."""
    model, monitor = result.model, monitor or Monitor()
    found = blank_readings(document, result)
    if model is None:
        return found if result.predictor is None else _scored(found, result.predictor, monitor)
    if model.task != Task.CLASSIFICATION:
        return _of_single_machine(found, model, monitor)
    count = len(model.machines)
    if count == 1 or (choice is not None and choice >= count):
        choice = 0 if count == 1 else None
    reader = _Reader(document, result, model, monitor)
    least, norms = np.full(len(document), np.inf), np.full(count, np.nan)
    for index in range(count) if choice is None else [choice]:
        monitor.step(index / count, "Reading the points")
        rows, signs = reader.members(model.machines[index])
        alpha, scores, states, norms[index] = reader.read(index, rows, signs)
        worse = signs * scores < least[rows]
        rows = rows[worse]
        least[rows] = (signs * scores)[worse]
        found.machines[rows] = index
        found.signs[rows], found.alpha[rows] = signs[worse], alpha[worse]
        found.scores[rows], found.states[rows] = scores[worse], states[worse]
    found.states[document.is_test] = PointState.TEST
    return replace(found, choice=choice, weight_norms=norms)


def _of_single_machine(blank: Readings, model: Model, monitor: Monitor) -> Readings:
    """A regression or a one-class model, in which every row takes part."""
    document, result, (machine,) = blank.document, blank.result, model.machines
    assert result.values is not None
    alpha, upper = blank.alpha, np.full(len(document), np.nan)
    found = replace(
        blank, choice=0, machines=np.zeros(len(document), np.intp), scores=result.values
    )
    found.signs[:] = np.copysign(1.0, found.residuals) if model.task == Task.REGRESSION else 1.0
    if result.fit is None:
        vectors = model.scaling.undo(model.support_vectors)
        rows = matching_rows(model.scaling.encode(document.posed_data.X), vectors)
        alpha[rows[rows >= 0]] = np.abs(machine.coefficients[rows >= 0])
        norm = weight_norm(machine, machine_scores(model, machine, vectors, monitor))
    else:
        solved = result.fit.machines[0]
        rows, norm = document.training_rows[solved.rows], solved.weight_norm
        alpha[rows], upper[rows], found.signs[rows] = solved.alpha, solved.upper, solved.signs
    margins, tolerance = found.functional_margins, document.settings[TOLERANCE]
    if model.task == Task.REGRESSION and result.fit is not None:
        from svmstudio.svm.formulations import target_unit  # Imports numba.

        tolerance *= target_unit(document.posed_data.y[rows])
    is_support, has_room = alpha > 0, margins > tolerance
    states = {
        PointState.TEST: document.is_test,
        PointState.ABSENT: np.isnan(margins),
        PointState.SUPPORT: is_support & np.isnan(upper),
        PointState.VIOLATED: (is_support & has_room) | ((alpha < upper) & (margins < -tolerance)),
        PointState.BOUNDED: alpha >= upper,
        PointState.FREE: is_support,
        PointState.BEYOND: has_room,
        PointState.ON_MARGIN: margins >= -tolerance,
    }
    chosen = np.select(list(states.values()), list(states), PointState.INSIDE)
    return replace(found, states=chosen, weight_norms=np.array([norm]))


def _scored(blank: Readings, predictor: Predictor, monitor: Monitor) -> Readings:
    """With several classes, f is the lead of a row's own class over the best of the others."""
    data = blank.document.data
    scores = score_rows(predictor, data.X, monitor=monitor).scores
    places = [predictor.classes.index(c) if c in predictor.classes else -1 for c in data.classes]
    own = np.array(places)[data.y]
    signs = np.where(own < 0, np.nan, 1.0)
    if scores.shape[1] == 1:
        return replace(blank, signs=signs * (2 * own - 1), scores=scores[:, 0])
    leads = predictor.confidences(scores)[own, np.arange(len(own))]
    return replace(blank, signs=signs, scores=signs * leads)


class _Reader:
    def __init__(self, document: Document, result: Result, model: Model, monitor: Monitor) -> None:
        self._document, self._fit = document, result.fit
        self._model, self._monitor = model, monitor
        self._tolerance = document.settings[TOLERANCE]
        y, classes = document.data.y, document.data.classes
        self._rows_of = [np.flatnonzero(y == classes.index(name)) for name in model.classes]

    def members(self, machine: Machine) -> tuple[Ints, Floats]:
        """The rows of the machine's two sides, ascending, and their y."""
        positive = self._rows_of[machine.positive]
        if machine.negative is None:
            rows = np.arange(len(self._document))
        else:
            rows = np.sort(np.append(positive, self._rows_of[machine.negative]))
        return rows, np.where(np.isin(rows, positive), 1.0, -1.0)

    def read(self, index: int, rows: Ints, signs: Floats) -> tuple[Floats, Floats, Ints, float]:
        """α, f and the state of each row, then ‖w‖."""
        machine, X = self._model.machines[index], self._document.data.X
        alpha, scores = np.full(len(rows), np.nan), np.empty(len(rows))
        if self._fit is None:
            scores = machine_scores(self._model, machine, X[rows], self._monitor)
            at, found = _find(self._support_rows[machine.support], rows)
            # Where some support vectors are not among the rows, these are other data.
            if self._model.knows_support and (self._support_rows >= 0).all():
                alpha[:] = 0.0
            alpha[at[found]] = np.abs(machine.coefficients[found])
            states = np.where(alpha > 0, PointState.SUPPORT, self._positions(signs * scores))
            vectors = self._model.scaling.undo(self._model.support_vectors[machine.support])
            own_scores = machine_scores(self._model, machine, vectors, self._monitor)
            return alpha, scores, states, weight_norm(machine, own_scores)
        solved = self._fit.machines[index]
        at = np.searchsorted(rows, self._document.training_rows[solved.rows])
        unseen = np.ones(len(rows), np.bool_)
        unseen[at] = False
        alpha[at], scores[at] = solved.alpha, solved.scores
        scores[unseen] = machine_scores(self._model, machine, X[rows[unseen]], self._monitor)
        states = self._positions(signs * scores)
        states[at] = self._kkt_states(solved)
        return alpha, scores, states, solved.weight_norm

    def _positions(self, margins: Floats) -> Ints:
        near = np.abs(margins - 1) <= self._tolerance
        return np.select(
            [near, margins > 1], [PointState.ON_MARGIN, PointState.BEYOND], PointState.INSIDE
        )

    def _kkt_states(self, solved: MachineFit) -> Ints:
        margins = solved.functional_margins
        excess = margins - 1
        if self._model.variant is C_SVC and self._document.settings[LOSS] == "squared_hinge":
            costs = self._costs[solved.rows]
            excess += solved.alpha / np.where(costs > 0, costs, math.inf)
        can_grow = solved.alpha < solved.upper
        violated = (can_grow & (excess < -self._tolerance)) | (
            solved.is_support & (excess > self._tolerance)
        )
        return np.select(
            [violated, solved.is_support & ~can_grow, solved.is_support],
            [PointState.VIOLATED, PointState.BOUNDED, PointState.FREE],
            self._positions(margins),
        )

    @cached_property
    def _costs(self) -> Floats:
        """Each training row's own C."""
        settings = self._document.settings
        weights = row_weights(self._document.training_data, settings)
        costs: Floats = np.where(weights > 0, settings[COST], 0.0) * weights
        return costs

    @cached_property
    def _support_rows(self) -> Ints:
        return locate_support(self._model, self._document)


def _find(wanted: Ints, rows: Ints) -> tuple[Ints, Bools]:
    """Where each wanted row lies among the ascending `rows`, and whether it is there at all."""
    return np.searchsorted(rows, wanted), np.isin(wanted, rows)


def locate_support(model: Model, document: Document) -> Ints:
    """The document's row at each support vector, or −1 where there is none."""
    from scipy.spatial import KDTree

    located = np.full(len(model.support_vectors), -1)
    scaled, vectors = model.scaling.apply(document.data.X), model.support_vectors
    scaled, vectors = fingerprints(scaled), fingerprints(vectors)
    if is_sparse(scaled) or is_sparse(vectors):
        # Rows that agree in a few random mixtures of their columns are the same.
        mixtures = np.random.default_rng(0).normal(size=(scaled.shape[1], 4))
        scaled, vectors = scaled @ mixtures, vectors @ mixtures
    complete = np.flatnonzero(np.isfinite(scaled).all(axis=1))
    if not len(complete) or not len(located):
        return located
    sizes = np.abs(vectors).max(axis=0)
    sizes[sizes == 0] = 1.0
    rows, vectors = scaled[complete] / sizes, vectors / sizes
    nearby = KDTree(rows).query_ball_point(vectors, _ROUNDING, p=np.inf)
    labels = [document.data.classes.index(name) for name in model.classes]
    own_classes = np.array([*labels, -1])[support_classes(model)]
    free = np.ones(len(complete), np.bool_)
    for vector, candidates in enumerate(nearby):
        if candidates := [row for row in sorted(candidates) if free[row]]:
            distances = np.abs(rows[candidates] - vectors[vector]).max(axis=1)
            # Among rows at one place, take one of the support vector's own class.
            other_class = document.data.y[complete[candidates]] != own_classes[vector]
            best = candidates[np.lexsort((distances, other_class))[0]]
            located[vector], free[best] = complete[best], False
    return located


def weight_norm(machine: Machine, own_scores: Floats) -> float:
    """‖w‖² = Σ αᵢyᵢ (f(xᵢ) − b), from f at the machine's own support vectors."""
    if machine.normal is not None:
        return float(np.linalg.norm(machine.normal))
    return math.sqrt(max(0.0, float(machine.coefficients @ (own_scores - machine.intercept))))
