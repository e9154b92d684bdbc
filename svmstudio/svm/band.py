"""Drafts for a drag among many points: only the rows near the margins are solved again.

Moving a few rows changes f very little. A row whose f is further than that from −1, 0 and 1 keeps
both its β and its predicted class, so it is frozen. The rest are the band, a small problem whose
linear term holds the pull of the frozen rows.
"""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from svmstudio.base.arrays import Floats, Ints, nonzero_rows
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings
from svmstudio.data.dataset import Dataset
from svmstudio.data.projection import Plane
from svmstudio.data.scaling import SCALE
from svmstudio.data.sparse import is_sparse
from svmstudio.svm.expansion import expand
from svmstudio.svm.fit import Fit, GridFunction
from svmstudio.svm.formulations import Hinge
from svmstudio.svm.kernels.standard import normal_vector
from svmstudio.svm.machines import Preparation, Solved
from svmstudio.svm.model import Machine, Model
from svmstudio.svm.report import Report, Status
from svmstudio.svm.settings import TOLERANCE
from svmstudio.svm.solver.effort import Effort
from svmstudio.svm.solver.problem import Limits, Problem, Solution, Start
from svmstudio.svm.solver.rounds import Rounds
from svmstudio.svm.sources import DenseRows
from svmstudio.svm.warm_start import differing_rows

_LEAST_SIZE, _FIRST_SHARE = 600, 1 / 30  # A first band has so many rows, and this share more.
_LARGEST_SHARE = 0.7  # of the rows; a wider band saves too little
_SOLVED_WHOLE = 1_500  # rows; in such a band, choosing a working set costs more than it saves
_MOST_MOVED = 20
# A draft keeps gamma and the scaling, while no feature's variance changes by more than this share.
_VARIANCE_DRIFT = 5e-3


class Drafts:
    """Keeps a band round the last whole fit. One that proves too narrow is followed by a wider."""

    def __init__(self) -> None:
        self._whole: tuple[Preparation, Solved, Fit] | None = None
        self._settings: Settings | None = None
        self._band: Band | None = None
        self._size = _LEAST_SIZE

    def start_from(
        self, preparation: Preparation, solved: Solved, fit: Fit, settings: Settings, draft: bool
    ) -> None:
        if self._band and self._band.is_too_narrow:
            self._size *= 2
        elif not draft:
            self._size = _LEAST_SIZE + int(_FIRST_SHARE * len(fit.data))
        self._whole, self._settings, self._band = (preparation, solved, fit), settings, None

    def refit(self, data: Dataset, settings: Settings, monitor: Monitor) -> Fit | None:
        """None where only a whole fit will do."""
        if self._whole is None or settings != self._settings:
            return None
        self._band = self._band or Band.of(*self._whole, data, self._size)
        return self._band.refit(data, monitor) if self._band else None


class Band:
    """Starts from a whole fit, and follows its rows for as long as the same few of them move."""

    @classmethod
    def of(
        cls, preparation: Preparation, solved: Solved, fit: Fit, data: Dataset, size: int
    ) -> "Band | None":
        """For the rows that have moved in `data`. None where a band does not apply."""
        problem = solved.problem
        applies = (
            size <= _LARGEST_SHARE * len(data)
            and type(problem) is Hinge
            and isinstance(problem.source, DenseRows)
            and problem.source.satisfies_mercer
            and len(fit.machines) == 1
            and len(solved.rows) == len(fit.data)
            and fit.report.status == Status.CONVERGED
            and fit.model.calibration is None
            and preparation.settings[SCALE] != "minmax"
        )
        moved = _moved_rows(fit.data, data) if applies else None
        if moved is None or not 0 < len(moved := np.unique(moved)) <= _MOST_MOVED:
            return None
        return cls(preparation, solved, fit, moved, size)

    def __init__(
        self, preparation: Preparation, solved: Solved, fit: Fit, moved: Ints, size: int
    ) -> None:
        self._preparation, self._fit, self._moved = preparation, fit, moved
        whole, solution, points = solved.problem, solved.solution, preparation.points
        scores = fit.machines[0].scores
        distances = np.minimum(np.abs(whole.linear - scores), np.abs(scores))
        self._width = float(np.partition(distances, size)[size])
        distances[moved] = 0.0
        rows = self._rows = np.flatnonzero(distances <= self._width)
        self._places = rows.searchsorted(moved)
        self.is_too_narrow = False

        self._origin, self._beta = whole.source.origin, solution.beta
        frozen = self._beta.copy()
        frozen[rows] = 0.0
        support = nonzero_rows(frozen)
        self._frozen_beta = frozen[support]
        # The band's rows where they now are, then the frozen support vectors.
        self._centres = self._centred(points.take(np.concatenate([rows, support]), axis=0))
        self._points, beta = points.take(rows, axis=0), self._beta[rows]
        source = DenseRows(preparation.kernel, self._points, origin=self._origin)
        product = source.times(beta)
        self._targets, self._pull = whole.linear[rows], solution.product[rows] - product
        bounds = whole.lower[rows], whole.upper[rows]
        problem = Problem(source, self._targets - self._pull, *bounds, float(beta.sum()))
        self._last = problem, Solution(beta, product, 0.0, solution.bias, solution.report)
        self._last_rows = self._kernel_rows(self._points[self._places])[:, : len(rows)]
        own_dual = problem.objectives(beta, product, solution.bias)[1]
        self._frozen_dual = solution.report.dual_objective - own_dual
        self._frozen_gain = float(whole.linear @ frozen)

        columns = np.array(points.T, order="C")
        self._mean, self._squares = columns.mean(axis=1), columns.var(axis=1) * len(points)
        self._grid: tuple[list[bytes], Floats] = [], np.empty(0)

    def refit(self, data: Dataset, monitor: Monitor) -> Fit | None:
        """None where only a whole fit can follow `data`."""
        moved = _moved_rows(self._fit.data, data)
        if moved is None or not set(moved.tolist()) <= set(self._moved.tolist()):
            return None
        before = self._points[self._places]
        after = self._preparation.scaling.apply(data.X[self._moved])
        drift = ((after - self._mean) ** 2 - (before - self._mean) ** 2).sum(axis=0)
        if not (np.abs(drift) <= _VARIANCE_DRIFT * self._squares).all():
            return None
        points, pull, kernel_rows = self._points.copy(), self._pull.copy(), self._kernel_rows(after)
        own_rows = kernel_rows[:, : len(points)]
        points[self._places] = after
        pull[self._places] = kernel_rows[:, len(points) :] @ self._frozen_beta
        source = DenseRows(self._preparation.kernel, points, origin=self._origin)
        old = self._last[0]
        problem = Problem(source, self._targets - pull, old.lower, old.upper, old.total)
        effort = Effort.allowed_for(problem, monitor, Limits())
        rounds = Rounds(problem, self._start(problem, own_rows), effort)
        solution = rounds.solve(self._preparation.settings[TOLERANCE])
        if solution.report.status != Status.CONVERGED:
            return None
        scores = solution.product + pull + solution.bias
        # The band's own rows show how far f has changed.
        change = np.abs(scores - self._fit.machines[0].scores[self._rows])
        change[self._places] = 0.0
        self.is_too_narrow = not change.max() < self._width
        if self.is_too_narrow:
            return None
        self._last, self._last_rows = (problem, solution), own_rows
        return self._assemble(data, points, solution, scores)

    def _kernel_rows(self, moved_points: Floats) -> Floats:
        """K between each moved row, at its new place, and the centres."""
        kernel, centres, one = self._preparation.kernel, self._centres, np.ones(1)
        centres[self._places] = self._centred(moved_points)
        return np.array([expand(kernel, centres[k : k + 1], one, centres) for k in self._places])

    def _start(self, problem: Problem, own_rows: Floats) -> Start:
        """The last β is still feasible, and K has changed only in the moved rows and columns."""
        old, last = self._last
        product = last.product + last.beta[self._places] @ (own_rows - self._last_rows)
        product[self._places] = own_rows @ last.beta
        drift = last.drift + problem.rounding_error(last.beta) + old.rounding_error(last.beta)
        return Start(last.beta, product, drift, is_whole=len(problem) <= _SOLVED_WHOLE)

    def _centred(self, points: Floats) -> Floats:
        return points if self._origin is None else points - self._origin

    def _assemble(self, data: Dataset, points: Floats, solution: Solution, scores: Floats) -> Fit:
        """A frozen row keeps its old f, which is off by less than the band's width."""
        rows, old, model = self._rows, self._fit.machines[0], self._fit.model
        alpha, all_scores = old.alpha.copy(), old.scores.copy()
        alpha[rows], all_scores[rows] = np.abs(solution.beta), scores
        dual = self._frozen_dual + solution.report.dual_objective
        primal = dual + solution.report.duality_gap
        report = replace(solution.report, primal_objective=primal, dual_objective=dual)
        gain = self._frozen_gain + float(self._targets @ solution.beta)
        own = replace(
            old,
            alpha=alpha,
            scores=all_scores,
            weight_norm=math.sqrt(max(0.0, 2 * (gain - dual))),
            report=report,
            intercept=float(solution.bias),
        )

        support = (alpha > 0).nonzero()[0]
        vectors = self._preparation.points.take(support, axis=0)
        places = self._places[solution.beta[self._places] != 0]
        vectors[support.searchsorted(rows[places])] = points[places]
        coefficients, intercept = alpha.take(support) * old.signs.take(support), own.intercept
        if self._origin is not None:
            intercept -= float(normal_vector(vectors, coefficients) @ self._origin)
        model = _with_terms(model, vectors, coefficients, intercept, report)
        field = None if model.kernel.is_linear else self._field(points, solution.beta, intercept)
        return Fit(data, model, (own,), support, 0.0, is_draft=True, field=field)

    def _field(self, points: Floats, beta: Floats, intercept: float) -> GridFunction:
        """The terms that differ: each changed β, and each moved row at its old place."""
        first, withdrawn = self._fit.model, self._beta[self._moved]
        change = beta - self._beta[self._rows]
        change[self._places] += withdrawn
        changed = nonzero_rows(change)
        centres = np.concatenate([points[changed], self._points[self._places]])
        coefficients = np.concatenate([change[changed], -withdrawn])
        rise = intercept - first.machines[0].intercept
        return partial(self._patched, _with_terms(first, centres, coefficients, rise))

    def _patched(self, change: Model, plane: Plane, xs: Floats, ys: Floats) -> Floats:
        """In a drag the grid stays the same, so the whole fit's f on it is computed once."""
        grid = self._grid
        key = [each.tobytes() for each in (plane.origin, plane.across, plane.up, xs, ys)]
        if key != grid[0]:
            grid = self._grid = key, self._fit.model.scores_on_grid(plane, xs, ys)
        return grid[1] + change.scores_on_grid(plane, xs, ys)


def _with_terms(
    model: Model,
    centres: Floats,
    coefficients: Floats,
    intercept: float,
    report: Report | None = None,
) -> Model:
    sides = model.machines[0].positive, model.machines[0].negative
    machine = Machine(*sides, np.arange(len(centres)), coefficients, intercept, report)
    return replace(model, support_vectors=centres, machines=(machine,))


def _moved_rows(old: Dataset, new: Dataset) -> Ints | None:
    """Once for each changed value. None if the two differ in more than that."""
    if is_sparse(old.X) or is_sparse(new.X) or old.X.shape != new.X.shape:
        return None
    pairs: list[tuple[Any, Any]] = [(old.y, new.y), (old.weights, new.weights)]
    if old.classes != new.classes or not all(a is b or np.array_equal(a, b) for a, b in pairs):
        return None
    return differing_rows(old.X, new.X)
