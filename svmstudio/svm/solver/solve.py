"""Solves one binary problem, from the best start that can be had."""

from dataclasses import replace

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.errors import NoSolutionError, NotSeparableError
from svmstudio.base.monitor import Monitor
from svmstudio.svm.expansion import expand
from svmstudio.svm.report import Report, Status
from svmstudio.svm.solver import starts
from svmstudio.svm.solver.effort import Effort
from svmstudio.svm.solver.low_rank import primal_margins
from svmstudio.svm.solver.problem import Problem, Solution, Start, nonzero_rows
from svmstudio.svm.solver.rounds import Observer, Rounds
from svmstudio.svm.solver.separability import coinciding_pair, overlapping_rows

# A larger problem starts from the solution for a sample of its rows.
_ROWS_FOR_SAMPLING = 500
_SAMPLE_STRIDE = 4
_SAMPLE_TOLERANCE = 0.1
_ROWS_FOR_PRIMAL = 300


def solve(
    problem: Problem,
    tolerance: float,
    monitor: Monitor,
    earlier: starts.Earlier | None = None,
    observer: Observer | None = None,
) -> Solution:
    """Raises `NotSeparableError`, with rows of `problem`, where a hard margin is impossible."""
    if problem.is_hard:
        _refuse_if_proved(coinciding_pair(problem))
    effort = Effort.allowed_for(len(problem), problem.points.shape[1], monitor)
    if start := _informed_start(problem, earlier, monitor):
        solution = Rounds(problem, start, effort, observer).solve(tolerance)
        # A failure must not depend on the edits that led to it, so it is judged from cold.
        if solution.report.status in (Status.CONVERGED, Status.STOPPED):
            return solution
        effort = Effort.allowed_for(len(problem), problem.points.shape[1], monitor)
    solution = Rounds(problem, _cold_start(problem, effort), effort, observer).solve(tolerance)
    if solution.report.status not in (Status.CONVERGED, Status.STOPPED):
        _explain_failure(problem, solution)
    return solution


def solution_at(problem: Problem, beta: Floats) -> Solution:
    """The state of a solve that was stopped at a feasible β."""
    product = problem.times_kernel(beta) if beta.any() else np.zeros(len(beta))
    bias = problem.bias_and_violation(beta, problem.gradient(beta, product))[0]
    report = Report(Status.STOPPED, 0, *problem.objectives(beta, product, bias))
    return Solution(beta, product, drift=0.0, bias=bias, report=report)


def _informed_start(
    problem: Problem, earlier: starts.Earlier | None, monitor: Monitor
) -> Start | None:
    if problem.squared and len(problem) > _ROWS_FOR_PRIMAL and problem.kernel.satisfies_mercer:
        margins = primal_margins(problem, monitor)
        if margins is not None:
            return Start(starts.from_margins(problem, margins).beta)
    return None if earlier is None else starts.from_earlier(problem, earlier)


def _cold_start(problem: Problem, effort: Effort) -> Start:
    if len(problem) <= _ROWS_FOR_SAMPLING or problem.is_hard or not problem.kernel.satisfies_mercer:
        return starts.from_zero(problem)
    sample = _stratified_sample(problem)
    rough = Rounds(sample, _cold_start(sample, effort), effort).solve(_SAMPLE_TOLERANCE)
    if rough.report.status != Status.CONVERGED:
        return starts.from_zero(problem)
    support = nonzero_rows(rough.beta)
    free_share = np.mean((rough.beta > sample.lower) & (rough.beta < sample.upper))
    if free_share > 0.5:
        # The sample was learnt by heart, which says little about the other rows.
        return replace(starts.from_zero(problem), mostly_free=True)
    scores = expand(problem.kernel, sample.points[support], rough.beta[support], problem.points)
    return starts.from_margins(problem, problem.signs * (scores + rough.bias))


def _stratified_sample(problem: Problem) -> Problem:
    rows, weights = [], []
    for members in ((problem.signs > 0).nonzero()[0], (problem.signs < 0).nonzero()[0]):
        # A small class is kept whole.
        chosen = members[:: _SAMPLE_STRIDE if len(members) > 100 else 1]
        rows.append(chosen)
        weights.append(np.full(len(chosen), len(members) / len(chosen)))
    return problem.sample(np.concatenate(rows), np.concatenate(weights))


def _refuse_if_proved(witness: Ints | None) -> None:
    if witness is not None:
        raise NotSeparableError("The classes are not separable.", witness)


def _explain_failure(problem: Problem, solution: Solution) -> None:
    """Raise where there is no solution to find, as opposed to one that was not reached."""
    if problem.is_hard:
        _refuse_if_proved(overlapping_rows(problem, suspects=nonzero_rows(solution.beta)))
    if (problem.is_hard or problem.squared) and not problem.kernel.satisfies_mercer:
        raise NoSolutionError(
            "This kernel fails Mercer's condition on these points, so the problem has no optimum. "
            "Use the hinge loss with a finite C, or another kernel."
        )
    if not (np.isfinite(solution.product).all() and np.isfinite(solution.bias)):
        raise NoSolutionError(
            "The solution is too large for floating-point numbers. "
            "Standardise the features, or lower C."
        )
