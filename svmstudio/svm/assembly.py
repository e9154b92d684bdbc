"""Turns the solutions of the binary problems into a `Fit` and its `Model`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.svm.fit import Fit, MachineFit
from svmstudio.svm.kernels.standard import normal_vector
from svmstudio.svm.model import Machine, Model
from svmstudio.svm.preparation import Contest, Preparation
from svmstudio.svm.solver.problem import Problem, Solution


@dataclass(frozen=True, eq=False)
class Solved:
    contest: Contest
    rows: Ints  # the dataset's row of each of the problem's points
    problem: Problem
    origin: Floats | None  # from which the problem's points are measured
    solution: Solution


def assemble(preparation: Preparation, machines: Sequence[Solved], seconds: float) -> Fit:
    data = preparation.data
    fits = tuple(_machine_fit(solved) for solved in machines)
    is_support = np.zeros(len(data), dtype=bool)
    for fit in fits:
        is_support[fit.rows[fit.is_support]] = True
    support = is_support.nonzero()[0]
    vectors = preparation.points.take(support, axis=0)
    model = Model(
        classes=preparation.classes,
        features=data.features,
        label_name=data.label_name,
        scaling=preparation.scaling,
        kernel=preparation.kernel,
        support_vectors=vectors,
        machines=tuple(
            _machine(solved, fit, support, vectors)
            for solved, fit in zip(machines, fits, strict=True)
        ),
        settings=preparation.settings,
    )
    return Fit(data, model, fits, support, seconds, preparation.is_draft)


def _machine_fit(solved: Solved) -> MachineFit:
    problem, solution = solved.problem, solved.solution
    order = slice(None) if problem.kernel.satisfies_mercer else np.argsort(solved.rows)
    # A constant f leaves only rounding error in Kβ, which must not pass for a direction.
    is_constant = np.ptp(solution.product) <= 4 * (
        problem.rounding_error(solution.beta) + solution.drift
    )
    squared_norm = 0.0 if is_constant else float(solution.beta @ solution.product)
    return MachineFit(
        rows=solved.rows[order],
        signs=problem.signs[order],
        alpha=np.abs(solution.beta[order]),
        upper=(problem.upper - problem.lower)[order],
        scores=solution.product[order] + solution.bias,
        weight_norm=math.sqrt(abs(squared_norm)),
        report=solution.report,
    )


def _machine(solved: Solved, fit: MachineFit, support: Ints, vectors: Floats) -> Machine:
    own = fit.is_support.nonzero()[0]
    positions = support.searchsorted(fit.rows[own])
    coefficients = fit.signs[own] * fit.alpha[own]
    intercept = solved.solution.bias
    if solved.origin is not None:
        intercept -= float(normal_vector(vectors[positions], coefficients) @ solved.origin)
    return Machine(*solved.contest, positions, coefficients, intercept, fit.report)
