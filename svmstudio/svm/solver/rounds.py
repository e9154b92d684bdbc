"""The solver's outer loop: check every variable, optimise the doubtful ones, and repeat."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.svm.report import Report, Status
from svmstudio.svm.solver.effort import Effort
from svmstudio.svm.solver.newton import HOPELESS_ERROR, optimise
from svmstudio.svm.solver.problem import Bias, Problem, Solution, Start, bias_and_violation, bias_of
from svmstudio.svm.solver.shrinking import Shrinker
from svmstudio.svm.solver.smo import BETA, GRADIENT, WorkingSet, gather

# Called between bursts of work, with a function that gives the solution so far.
Observer = Callable[[Callable[[], Solution]], None]

# Up to this size the exact optimum costs little more, and people check it by hand.
_CHECKED_BY_HAND = 64
FINEST_TOLERANCE = 1e-10
# Rebuilding Kβ more often than this means that rounding error is undoing the steps.
_MAX_REBUILDS = 8
# The rounding errors are estimates, so they count this many times over: that of updating Kβ
# before an optimum is confirmed, and that of computing it before a violation is worth reducing.
_DRIFT_SAFETY, _ERROR_SAFETY = 10, 4
# The duality gap falls about as the violation does. A new aim is set for this share of the gap
# allowed, so that one more try is enough, but it is at most so much finer than the last.
_GAP_SHARE, _LARGEST_TIGHTENING = 0.25, 0.01
# A gap that no finer aim closes, and is this share of the objective, leaves the optimum in doubt.
_LARGE_GAP = 0.01
# A working set is solved a little past the aim, which leaves room for the rows outside it.
AIM_SHARE = 0.8
# A violation this many times that at β = 0 marks a start that is still far off. A part of the
# problem is then solved only to these shares of the two violations, since the rest will undo it.
_FAR_OFF, _ROUGH_SHARE, _ROUGH_COLD_SHARE = 1.05, 0.05, 0.25
# For a working set below this share of the rows, picking out the others costs more than it saves.
_SMALL_SHARE = 0.1


class Rounds:
    """β and Kβ on their way to the optimum."""

    def __init__(
        self, problem: Problem, start: Start, effort: Effort, observer: Observer | None = None
    ) -> None:
        self._problem, self._effort, self._observer = problem, effort, observer
        self._shrinker = Shrinker(problem, start, effort.limits.cache_megabytes)
        self._fallback = start.fallback
        self._beta, self._drift, self._block = start.beta, start.drift, start.block
        self._product = np.zeros(len(problem)) if start.product is None else start.product
        # The β that `_product` stands for. It lags behind only until the first round has ended.
        self._counted = np.zeros(len(problem)) if start.product is None else start.beta

    def solve(self, tolerance: float) -> Solution:
        aim = first_aim(self._problem, tolerance)
        self._begin(aim)
        while True:
            solution = self._reach(aim, tolerance)
            report = solution.report
            if report.status == Status.STOPPED and self._fallback is not None:
                # Early steps pass through boundaries that are far worse than the sample's.
                beta, bias = self._fallback
                rough = self._solution(beta, self._times_kernel(beta), bias, Status.STOPPED)
                return min(solution, rough, key=lambda each: each.report.primal_objective)
            finer = finer_aim(aim, tolerance, report.primal_objective, report.dual_objective)
            if finer == aim or report.status != Status.CONVERGED:
                return solution
            if aim <= FINEST_TOLERANCE:
                return _judged_by_gap(solution, tolerance)
            aim = finer

    def _begin(self, aim: float) -> None:
        """A guess of the residuals picks the first working set, so Kβ is needed only there."""
        problem, beta = self._problem, self._beta
        if self._counted is beta:
            return
        rows = self._shrinker.guess(beta)
        if rows is None:
            self._product, self._counted = self._times_kernel(beta), beta
            return
        product = np.zeros(len(beta))
        product[rows] = self._times_kernel(beta, rows)
        gradient = problem.gradient(beta, product)
        parts = (values[rows] for values in (beta, gradient, problem.lower, problem.upper))
        self._optimise(rows, gradient, 0.0, bias_and_violation(*parts)[1], aim)

    def _reach(self, aim: float, tolerance: float) -> Solution:
        """Work until the violation is within `aim`, and judge the result by `tolerance`."""
        problem, rebuilds = self._problem, 0
        while True:
            gradient = problem.gradient(self._beta, self._product)
            bias, violation = problem.bias_and_violation(self._beta, gradient)
            error = problem.rounding_error(self._beta)
            is_optimal = violation + error + _DRIFT_SAFETY * self._drift <= tolerance
            if not error < HOPELESS_ERROR:
                status = Status.BELOW_PRECISION
            elif violation <= max(aim - error, _ERROR_SAFETY * error) or rebuilds > _MAX_REBUILDS:
                if self._drift > 0 and not is_optimal:
                    self._product, self._drift = self._times_kernel(self._beta), 0.0
                    rebuilds += 1
                    continue
                status = Status.BELOW_PRECISION
            elif reason := self._effort.reason_to_stop:
                status = reason
            else:
                gradient -= bias
                rows = self._shrinker.choose(self._beta, gradient)
                self._optimise(rows, gradient, bias, violation, aim - error)
                continue
            status = Status.CONVERGED if is_optimal else status
            return self._solution(self._beta, self._product, bias, status)

    def _optimise(
        self, rows: Ints | slice, gradient: Floats, bias: Bias, violation: float, aim: float
    ) -> None:
        problem, effort = self._problem, self._effort
        aim *= AIM_SHARE
        if isinstance(rows, slice):
            block = self._block = self._block or problem.source.block(rows)
        else:
            block = problem.source.block(rows)
            if violation > _FAR_OFF * self._cold_violation > 0:
                aim = min(_ROUGH_SHARE * violation, _ROUGH_COLD_SHARE * self._cold_violation)
            elif problem.rough_share * violation > 2 * aim:
                aim = problem.rough_share * violation
        work = gather(problem, rows, self._beta, gradient, block)

        def so_far() -> Solution:
            beta, product = self._after(work, rows, bias)
            own_bias, _ = problem.bias_and_violation(beta, problem.gradient(beta, product))
            return self._solution(beta, product, own_bias, Status.STOPPED)

        iterations_before = effort.iterations
        most = effort.limits.iterations - iterations_before
        for iterations, cost in optimise(block.kernel, work, aim, problem.source.largest, most):
            effort.spend(iterations, cost)
            if effort.reason_to_stop:
                break
            if self._observer:
                self._observer(so_far)
        effort.spend_on_round(len(problem))
        beta, self._product = self._after(work, rows, bias)
        updates = 1 + effort.iterations - iterations_before
        self._drift += problem.rounding_error(abs(beta) + abs(self._beta)) * math.sqrt(updates)
        self._beta = self._counted = beta

    @cached_property
    def _cold_violation(self) -> float:
        return float(np.ptp(self._problem.linear))

    def _after(self, work: WorkingSet, rows: Ints | slice, bias: Bias) -> tuple[Floats, Floats]:
        """β and Kβ with the working set's changes."""
        beta = self._beta.copy()
        beta[rows] = work.table[BETA]
        # G gives Kβ in the working set, so only the other rows need new kernel values.
        if len(work.slots) == len(beta):
            return beta, self._problem.gradient(beta, work.table[GRADIENT] + bias)
        if len(work.slots) < _SMALL_SHARE * len(beta):
            return beta, self._product + self._times_kernel(beta - self._counted)
        gradient, is_other = np.zeros(len(beta)), np.ones(len(beta), dtype=bool)
        gradient[rows], is_other[rows] = work.table[GRADIENT] + bias_of(bias, rows), False
        product, others = self._problem.gradient(beta, gradient), is_other.nonzero()[0]
        product[others] = self._product[others] + self._times_kernel(beta - self._counted, others)
        return beta, product

    def _times_kernel(self, beta: Floats, rows: Ints | None = None) -> Floats:
        return self._effort.times(self._problem.source, beta, rows)

    def _solution(self, beta: Floats, product: Floats, bias: Bias, status: Status) -> Solution:
        objectives = self._problem.objectives(beta, product, bias)
        report = Report(status, self._effort.iterations, *objectives)
        return Solution(beta, product, self._drift, bias, report, self._block)


def first_aim(problem: Problem, tolerance: float) -> float:
    return min(tolerance, FINEST_TOLERANCE) if len(problem) <= _CHECKED_BY_HAND else tolerance


def finer_aim(aim: float, tolerance: float, primal: float, dual: float) -> float:
    """At large C, violations within `aim` can add up to a large duality gap. If not, it stays."""
    gap, allowed = primal - dual, tolerance * abs(dual)
    return aim * max(_LARGEST_TIGHTENING, _GAP_SHARE * allowed / gap) if gap > allowed else aim


def _judged_by_gap(solution: Solution, tolerance: float) -> Solution:
    report = solution.report
    size = max(abs(report.primal_objective), abs(report.dual_objective))
    # Both objectives are 0, but for rounding, where a constant f fits every row.
    if report.duality_gap <= max(tolerance, _LARGE_GAP) * size or not solution.beta.any():
        return solution
    return replace(solution, report=replace(report, status=Status.BELOW_PRECISION))
