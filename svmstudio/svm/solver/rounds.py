"""The solver's outer loop: check every variable, optimise the doubtful ones, and repeat."""

import math
from collections.abc import Callable

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.svm.report import Report, Status
from svmstudio.svm.solver.effort import Effort
from svmstudio.svm.solver.problem import KnownRows, Problem, Solution, Start, bias_and_violation
from svmstudio.svm.solver.shrinking import Shrinker
from svmstudio.svm.solver.subproblem import HOPELESS_ERROR, optimise
from svmstudio.svm.solver.working_set import BETA, GRADIENT, WorkingSet, gather

# Called between bursts of work, with a function that gives the solution so far.
Observer = Callable[[Callable[[], Solution]], None]

# Up to this size the exact optimum costs little more, and people check it by hand.
_CHECKED_BY_HAND = 64
_FINEST_TOLERANCE = 1e-10
# Rebuilding Kβ more often than this means that rounding error is undoing the steps.
_MAX_REBUILDS = 8
# The violation at β = 0. Anything above it is a start that is still far off.
_COLD_VIOLATION = 2.0


class Rounds:
    """β and Kβ on their way to the optimum."""

    def __init__(
        self, problem: Problem, start: Start, effort: Effort, observer: Observer | None = None
    ) -> None:
        self._problem, self._effort, self._observer = problem, effort, observer
        self._shrinker = Shrinker(problem, start)
        self._beta, self._drift = start.beta, start.drift
        self._known_rows = start.known_rows
        self._product = np.zeros(len(problem)) if start.product is None else start.product
        # The β that `_product` stands for. It lags behind only until the first round has ended.
        self._counted = np.zeros(len(problem)) if start.product is None else start.beta

    def solve(self, tolerance: float) -> Solution:
        is_small = len(self._problem) <= _CHECKED_BY_HAND
        aim = min(tolerance, _FINEST_TOLERANCE) if is_small else tolerance
        self._begin(aim)
        while True:
            solution = self._reach(aim, tolerance)
            report = solution.report
            # At large C, violations within the tolerance can add up to a large duality gap.
            gap, allowed = report.duality_gap, tolerance * abs(report.dual_objective)
            if gap <= allowed or report.status != Status.CONVERGED or aim <= _FINEST_TOLERANCE:
                return solution
            aim *= max(0.01, 0.25 * allowed / gap)

    def _begin(self, aim: float) -> None:
        """A guess of the margins picks the first working set, so Kβ is needed only there."""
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
            is_optimal = violation + error + 10 * self._drift <= tolerance
            if not error < HOPELESS_ERROR:
                status = Status.BELOW_PRECISION
            elif violation <= max(aim - error, 4 * error) or rebuilds > _MAX_REBUILDS:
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
        self, rows: Ints | slice, gradient: Floats, bias: float, violation: float, aim: float
    ) -> None:
        problem, effort = self._problem, self._effort
        # A part need not be solved well while the rest is far off.
        is_rough = violation > 1.05 * _COLD_VIOLATION and not isinstance(rows, slice)
        aim = min(violation / 20, 0.5) if is_rough else 0.8 * aim
        work = gather(problem, rows, self._beta, gradient, self._known_rows)
        if isinstance(rows, slice):
            self._known_rows = KnownRows((work.columns, work.point, work.cache, work.slots))

        def so_far() -> Solution:
            beta, product = self._after(work, rows, bias)
            own_bias, _ = problem.bias_and_violation(beta, problem.gradient(beta, product))
            return self._solution(beta, product, own_bias, Status.STOPPED)

        iterations_before = effort.iterations
        for _ in optimise(problem.kernel.native, work, aim, problem.largest, effort):
            if effort.reason_to_stop:
                break
            if self._observer:
                self._observer(so_far)
        effort.spend_on_round(len(problem))
        beta, self._product = self._after(work, rows, bias)
        updates = 1 + effort.iterations - iterations_before
        self._drift += problem.rounding_error(abs(beta) + abs(self._beta)) * math.sqrt(updates)
        self._beta = self._counted = beta

    def _after(self, work: WorkingSet, rows: Ints | slice, bias: float) -> tuple[Floats, Floats]:
        """β and Kβ with the working set's changes."""
        beta = self._beta.copy()
        beta[rows] = work.table[BETA]
        # G and Kβ are each other's mirror image, so only the other rows need new kernel values.
        if len(work.slots) == len(beta):
            return beta, self._problem.gradient(beta, work.table[GRADIENT] + bias)
        if len(work.slots) < len(beta) / 10:
            return beta, self._product + self._times_kernel(beta - self._counted)
        gradient, is_other = np.zeros(len(beta)), np.ones(len(beta), dtype=bool)
        gradient[rows], is_other[rows] = work.table[GRADIENT] + bias, False
        product, others = self._problem.gradient(beta, gradient), is_other.nonzero()[0]
        product[others] = self._product[others] + self._times_kernel(beta - self._counted, others)
        return beta, product

    def _times_kernel(self, beta: Floats, rows: Ints | None = None) -> Floats:
        product = self._problem.times_kernel(beta, rows)
        self._effort.spent += len(product) * int(np.count_nonzero(beta != 0))
        return product

    def _solution(self, beta: Floats, product: Floats, bias: float, status: Status) -> Solution:
        objectives = self._problem.objectives(beta, product, bias)
        report = Report(status, self._effort.iterations, *objectives)
        return Solution(beta, product, self._drift, bias, report, self._known_rows)
