"""The solver. Read `problem`, `smo`, `newton` and `rounds` in that order. It knows no labels."""

from collections.abc import Callable, Iterator

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.errors import NoSolutionError
from svmstudio.base.monitor import Monitor
from svmstudio.svm.report import Report, Status
from svmstudio.svm.solver import blocks, coordinates, primal, starts, whole
from svmstudio.svm.solver.effort import Effort
from svmstudio.svm.solver.problem import Limits, Problem, Solution, Start
from svmstudio.svm.solver.rounds import Observer, Rounds

Method = Callable[[Problem, starts.WarmStart | None, float, Effort], Start | None]

_LARGEST_KERNEL_VALUE = 1e150  # Its square must still be finite.


def solve(
    problem: Problem,
    tolerance: float,
    monitor: Monitor,
    last: starts.WarmStart | None = None,
    observer: Observer | None = None,
    limits: Limits | None = None,
    begun: Start | None = None,
) -> Solution:
    """From the best start that can be had, or from where `head_start` has `begun`."""
    limits = limits or Limits()
    if not problem.source.largest < _LARGEST_KERNEL_VALUE:
        raise NoSolutionError(
            "The kernel's values are too large for floating-point numbers. "
            "Standardise the features, or lower gamma or the degree."
        )

    for method in [whole.start] if begun else _methods_for(problem, last):
        effort = Effort.allowed_for(problem, monitor, limits)
        if observer:
            effort.show = lambda state: observer(lambda: _stopped_at(problem, state()))
        if start := begun or method(problem, last, tolerance, effort):
            break
    assert start is not None
    effort.spend(start.iterations, 0.0)
    solution = Rounds(problem, start, effort, observer).solve(tolerance)
    status = solution.report.status
    if not status.is_failure or effort.iterations >= limits.iterations:
        return solution
    if last:  # A failure must not depend on the edits that led to it.
        return solve(problem, tolerance, monitor, None, observer, limits)
    if method is _plain or status != Status.BELOW_PRECISION:
        return solution
    # Rounding may have led a method astray, where small steps from 0 would have arrived.
    effort = Effort.allowed_for(problem, monitor, limits)
    return Rounds(problem, starts.cold(problem, effort), effort, observer).solve(tolerance)


def head_start(problem: Problem, tolerance: float, limits: Limits) -> Start | None:
    """The arithmetic of a small problem, apart from the checks that `solve` puts around it."""
    source = problem.source
    is_plain = problem.is_boxed and not (problem.total or problem.split)
    if is_plain and source.satisfies_mercer and source.largest < _LARGEST_KERNEL_VALUE:
        return whole.burst_from_zero(problem, tolerance, limits.iterations)
    return None


def _methods_for(problem: Problem, last: starts.WarmStart | None) -> Iterator[Method]:
    """The quickest first. One that turns out not to fit gives no start, and the next is tried."""
    for module in (primal, coordinates, whole, blocks):
        if module.suits(problem, last):
            yield module.start
    yield _plain


def _plain(
    problem: Problem, last: starts.WarmStart | None, tolerance: float, effort: Effort
) -> Start:
    return starts.warm(problem, last) if last else starts.cold(problem, effort)


def solution_at(problem: Problem, beta: Floats) -> Solution:
    """The state of a solve that was stopped at a feasible β."""
    return _stopped_at(problem, Start(beta, None if beta.any() else np.zeros(len(beta))))


def _stopped_at(problem: Problem, state: Start) -> Solution:
    beta = state.beta.copy()
    product = problem.source.times(beta) if state.product is None else state.product.copy()
    bias = problem.bias_and_violation(beta, problem.gradient(beta, product))[0]
    report = Report(Status.STOPPED, 0, *problem.objectives(beta, product, bias))
    return Solution(beta, product, drift=0.0, bias=bias, report=report)
