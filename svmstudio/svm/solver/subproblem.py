"""Optimises one working set: SMO, with a Newton step whenever that has become worth its cost."""

from collections.abc import Iterator

from svmstudio.svm.loops import NativeKernel
from svmstudio.svm.solver.effort import Effort
from svmstudio.svm.solver.newton import MAX_FREE, newton_step
from svmstudio.svm.solver.problem import rounding_error
from svmstudio.svm.solver.smo import run_smo
from svmstudio.svm.solver.working_set import BETA, DIAGONAL, FREE_VARIABLES, RIDGE, WorkingSet

# With a rounding error this large in f, further steps mean nothing.
HOPELESS_ERROR = 0.1
# Work between two looks at the cancel flag: some milliseconds.
_BURST = 1e7
_CALL_COST = 10_000
# SMO runs for this share of a Newton step's cost before the step is taken.
NEWTON_PATIENCE = 0.3
MIN_STEPS = 20


def optimise(
    kernel: NativeKernel, work: WorkingSet, tolerance: float, effort: Effort
) -> Iterator[None]:
    """Yields after each burst of work, until the working set is optimal or precision runs out."""
    size = len(work.slots)
    step_cost = size + 100
    diagonal = work.table[DIAGONAL] - work.table[RIDGE]
    largest = float(abs(diagonal).max())
    since_newton, patience = 0.0, NEWTON_PATIENCE
    while True:
        wait = patience * _newton_cost(work) - since_newton
        allowed = max(MIN_STEPS, since_newton / 2 / step_cost, wait / step_cost)
        steps, optimal = run_smo(kernel, work, tolerance, int(min(allowed, _BURST / step_cost)))
        effort.iterations += steps
        effort.spent += steps * step_cost + _CALL_COST
        since_newton += steps * step_cost
        if optimal:
            return

        free = int(work.counts[FREE_VARIABLES])
        if 2 < free <= MAX_FREE and since_newton >= patience * _newton_cost(work):
            moves = newton_step(kernel, work, max_moves=int(10 + 30 * _BURST / free**2))
            cost = free**3 / 25 + free * size / 4 + moves * (free**2 / 2 + 40 * free)
            effort.spent += cost
            effort.iterations += moves
            since_newton = 0.0
            patience = NEWTON_PATIENCE if moves else 4 * patience
        error = rounding_error(work.table[BETA], diagonal, largest)
        if not error < HOPELESS_ERROR:
            return
        tolerance = max(tolerance, error)
        yield


def _newton_cost(work: WorkingSet) -> float:
    free = int(work.counts[FREE_VARIABLES])
    return free**3 / 5 + free * len(work.slots) / 4 + 100 * free**2
