"""The solver's outer loop: check all variables, optimise the doubtful ones, and repeat."""

from collections.abc import Callable

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.svm.report import Report, Status
from svmstudio.svm.solver import shrinking
from svmstudio.svm.solver.effort import Effort
from svmstudio.svm.solver.problem import Problem, Solution, Start
from svmstudio.svm.solver.subproblem import HOPELESS_ERROR, optimise
from svmstudio.svm.solver.working_set import BETA, GRADIENT, MAX_SIZE, gather

# Called between bursts of work with a function that gives the solution so far.
Observer = Callable[[Callable[[], Solution]], None]

# Up to this size, choosing a working set costs more than it saves.
SMALL = 400
# Up to this size the optimum costs nothing more, and people compare it with their own sums.
_BY_HAND = 64
_FINEST_TOLERANCE = 1e-10


def improve(
    problem: Problem, start: Start, tolerance: float, effort: Effort, observer: Observer | None
) -> Solution:
    return _Rounds(problem, start, effort, observer).run(tolerance, start.expected_margins)


class _Rounds:
    def __init__(
        self, problem: Problem, start: Start, effort: Effort, observer: Observer | None
    ) -> None:
        self.problem, self.effort, self.observer = problem, effort, observer
        self.beta, self.drift = start.beta, start.drift
        self.product = self._times_kernel(start.beta) if start.product is None else start.product

    def run(self, tolerance: float, expected_margins: Floats | None) -> Solution:
        problem = self.problem
        aim = min(tolerance, _FINEST_TOLERANCE) if len(problem) <= _BY_HAND else tolerance
        least, most, setbacks = shrinking.LEAST, shrinking.CAP0, 0
        while True:
            gradient = self._gradient(self.beta, self.product)
            bias, violation = problem.bias_and_violation(self.beta, gradient)
            error = problem.rounding_error(self.beta)
            if not error < HOPELESS_ERROR:
                return self._solution(Status.BELOW_PRECISION, bias)

            if violation <= max(aim, 4 * error) or setbacks > 5:
                if self.drift > 0 and violation + 10 * self.drift > tolerance:
                    self.product, self.drift = self._times_kernel(self.beta), 0.0
                    setbacks += error > aim / 100
                    continue
                if violation + error > tolerance:
                    return self._solution(Status.BELOW_PRECISION, bias)
                solution = self._solution(Status.CONVERGED, bias)
                report = solution.report
                # At large C, small violations can still add up to a large duality gap.
                is_tight = report.duality_gap <= tolerance * abs(report.dual_objective)
                if is_tight or aim <= max(_FINEST_TOLERANCE, error) or setbacks > 5:
                    return solution
                aim /= 100
                continue
            if reason := self.effort.reason_to_stop:
                is_good = violation + error + self.drift <= tolerance
                return self._solution(Status.CONVERGED if is_good else reason, bias)

            gradient -= bias
            rows: Ints | slice
            if len(problem) <= (SMALL if problem.kernel.satisfies_mercer else MAX_SIZE):
                rows = slice(None)
            elif expected_margins is not None:
                rows = shrinking.nearest_the_margin(problem, self.beta, expected_margins)
            else:
                rows = shrinking.most_violating(problem, self.beta, gradient, least, most)
                least, most = int(1.3 * least), int(1.5 * most)
                least, most = min(least, MAX_SIZE), min(most, MAX_SIZE)
            expected_margins = None
            self._optimise(rows, gradient, bias, max(0.8 * aim, error))

    def _optimise(self, rows: Ints | slice, gradient: Floats, bias: float, aim: float) -> None:
        problem = self.problem
        work = gather(problem, rows, self.beta, gradient)

        def moved() -> tuple[Floats, Floats]:
            beta = self.beta.copy()
            beta[rows] = work.table[BETA]
            if len(work.slots) == len(problem):
                return beta, problem.signs - problem.ridge * beta - (work.table[GRADIENT] + bias)
            return beta, self.product + self._times_kernel(beta - self.beta)

        def so_far() -> Solution:
            beta, product = moved()
            bias, _ = problem.bias_and_violation(beta, self._gradient(beta, product))
            return self._described(beta, product, Status.STOPPED, bias)

        steps_before = self.effort.iterations
        for _ in optimise(problem.kernel.native, work, aim, self.effort):
            if self.effort.reason_to_stop:
                break
            if self.observer:
                self.observer(so_far)
        self.effort.spent += 100_000 + 50 * len(problem)
        beta, self.product = moved()
        steps = self.effort.iterations - steps_before
        self.drift += problem.rounding_error(np.abs(beta) + np.abs(self.beta)) * (1 + steps) ** 0.5
        self.beta = beta

    def _gradient(self, beta: Floats, product: Floats) -> Floats:
        gradient = self.problem.signs - product
        return gradient - self.problem.ridge * beta if self.problem.squared else gradient

    def _times_kernel(self, beta: Floats) -> Floats:
        problem = self.problem
        count = int(np.count_nonzero(beta))
        self.effort.spent += len(problem) * min(count, 1000)
        return problem.times_kernel(beta)

    def _solution(self, status: Status, bias: float) -> Solution:
        return self._described(self.beta, self.product, status, bias)

    def _described(self, beta: Floats, product: Floats, status: Status, bias: float) -> Solution:
        report = Report(
            status, self.effort.iterations, *self.problem.objectives(beta, product, bias)
        )
        return Solution(beta, product, self.drift, bias, report)
