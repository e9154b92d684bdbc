"""Solves one binary problem, from the best start that can be had."""

import numpy as np

from svmstudio.base.errors import NoSolutionError, NotSeparableError
from svmstudio.base.monitor import Monitor
from svmstudio.svm.expansion import expand
from svmstudio.svm.report import Status
from svmstudio.svm.solver import starts
from svmstudio.svm.solver.effort import Effort
from svmstudio.svm.solver.problem import Problem, Solution, Start
from svmstudio.svm.solver.rounds import Observer, improve
from svmstudio.svm.solver.separability import coinciding_pair, overlapping_rows

# A larger problem starts from the solution for a sample of its rows.
DIRECT = 800
SAMPLE_SHARE = 4
SAMPLE_TOLERANCE = 0.03


def solve(
    problem: Problem,
    tolerance: float,
    monitor: Monitor,
    earlier: starts.Earlier | None = None,
    observer: Observer | None = None,
) -> Solution:
    """Raises `NotSeparableError`, with rows of `problem`, where a hard margin is impossible."""
    effort = Effort.allowed_for(*problem.points.shape, monitor)
    if earlier is not None:
        start = starts.from_earlier(problem, earlier)
        solution = improve(problem, start, tolerance, effort, observer)
        # A failure must not depend on the edits that led to it, so it is judged from cold.
        if solution.report.status in (Status.CONVERGED, Status.STOPPED):
            return solution
        effort = Effort.allowed_for(*problem.points.shape, monitor)
    solution = improve(problem, _cold_start(problem, effort), tolerance, effort, observer)
    if solution.report.status not in (Status.CONVERGED, Status.STOPPED):
        _explain_failure(problem, solution)
    return solution


def _cold_start(problem: Problem, effort: Effort) -> Start:
    if len(problem) <= DIRECT or problem.is_hard or not problem.kernel.satisfies_mercer:
        return starts.from_zero(problem)
    sample = _stratified_sample(problem)
    rough = improve(sample, _cold_start(sample, effort), SAMPLE_TOLERANCE, effort, None)
    if rough.report.status != Status.CONVERGED:
        return starts.from_zero(problem)
    support = rough.beta.nonzero()[0]
    scores = expand(problem.kernel, sample.points[support], rough.beta[support], problem.points)
    return starts.from_margins(problem, problem.signs * (scores + rough.bias))


def _stratified_sample(problem: Problem) -> Problem:
    rows, weights = [], []
    for members in ((problem.signs > 0).nonzero()[0], (problem.signs < 0).nonzero()[0]):
        # A small class is kept whole.
        chosen = members[:: SAMPLE_SHARE if len(members) > 100 else 1]
        rows.append(chosen)
        weights.append(np.full(len(chosen), len(members) / len(chosen)))
    return problem.sample(np.concatenate(rows), np.concatenate(weights))


def _explain_failure(problem: Problem, solution: Solution) -> None:
    """Raise where there is no solution to find, as opposed to one that was not reached."""
    if problem.is_hard:
        witness = coinciding_pair(problem)
        if witness is None:
            witness = overlapping_rows(problem, suspects=solution.beta.nonzero()[0])
        if witness is not None:
            raise NotSeparableError("The classes are not separable.", witness)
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
