"""The solver. Read `problem`, `smo`, `newton` and `rounds` in that order. It knows no labels."""

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.errors import NoSolutionError
from svmstudio.base.monitor import Monitor
from svmstudio.svm.report import Report, Status
from svmstudio.svm.solver import starts
from svmstudio.svm.solver.problem import Limits, Problem, Solution
from svmstudio.svm.solver.rounds import Effort, Observer, Rounds

_LARGEST_KERNEL_VALUE = 1e150  # Its square must still be finite.


def solve(
    problem: Problem,
    tolerance: float,
    monitor: Monitor,
    last: starts.WarmStart | None = None,
    observer: Observer | None = None,
    limits: Limits | None = None,
) -> Solution:
    """From the best start that can be had."""
    limits = limits or Limits()
    if not problem.source.largest < _LARGEST_KERNEL_VALUE:
        raise NoSolutionError(
            "The kernel's values are too large for floating-point numbers. "
            "Standardise the features, or lower gamma or the degree."
        )
    if start := starts.from_primal(problem, monitor) or (last and starts.warm(problem, last)):
        effort = Effort.allowed_for(problem, monitor, limits)
        solution = Rounds(problem, start, effort, observer).solve(tolerance)
        # A failure must not depend on the edits that led to it, so it is judged from cold.
        if not solution.report.status.is_failure or effort.iterations >= limits.iterations:
            return solution
    effort = Effort.allowed_for(problem, monitor, limits)
    return Rounds(problem, starts.cold(problem, effort), effort, observer).solve(tolerance)


def solution_at(problem: Problem, beta: Floats) -> Solution:
    """The state of a solve that was stopped at a feasible β."""
    product = problem.source.times(beta) if beta.any() else np.zeros(len(beta))
    bias = problem.bias_and_violation(beta, problem.gradient(beta, product))[0]
    report = Report(Status.STOPPED, 0, *problem.objectives(beta, product, bias))
    return Solution(beta, product, drift=0.0, bias=bias, report=report)
