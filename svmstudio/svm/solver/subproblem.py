"""Optimises one working set: SMO, with a Newton step whenever SMO has cost as much as one."""

from collections.abc import Iterator

from svmstudio.svm.loops import NativeKernel
from svmstudio.svm.solver.effort import Effort
from svmstudio.svm.solver.newton import MAX_FREE, newton_step
from svmstudio.svm.solver.problem import rounding_error
from svmstudio.svm.solver.smo import run_smo
from svmstudio.svm.solver.working_set import BETA, DIAGONAL, FREE_VARIABLES, RIDGE, WorkingSet

# With a rounding error this large in f, further steps mean nothing.
HOPELESS_ERROR = 0.1
# The most work between two looks at the cancel flag: some milliseconds.
_BURST = 1e7
_CALL_COST = 10_000
_FEWEST_STEPS = 20


def optimise(
    kernel: NativeKernel, work: WorkingSet, tolerance: float, effort: Effort
) -> Iterator[None]:
    """Yields after each burst of work, until the working set is optimal or precision runs out."""
    size = len(work.slots)
    step_cost = size + 100
    diagonal = work.table[DIAGONAL] - work.table[RIDGE]
    largest = float(abs(diagonal).max())
    free, since_newton, patience = int(work.counts[FREE_VARIABLES]), 0.0, 1.0
    while True:
        until_newton = patience * _newton_cost(free, size) - since_newton
        burst = min(max(until_newton, since_newton / 2), _BURST)
        steps, is_optimal = run_smo(kernel, work, tolerance, _FEWEST_STEPS + int(burst / step_cost))
        effort.spend(steps, steps * step_cost + _CALL_COST)
        if is_optimal:
            return
        since_newton += steps * step_cost

        free = int(work.counts[FREE_VARIABLES])
        if 2 < free <= MAX_FREE and since_newton >= patience * _newton_cost(free, size):
            moves = newton_step(kernel, work, max_moves=10 + int(30 * _BURST / free**2))
            effort.spend(moves, _newton_cost(free, size) + moves * free * (free / 2 + 60))
            free, since_newton = int(work.counts[FREE_VARIABLES]), 0.0
            patience = 1.0 if moves else 4 * patience

        error = rounding_error(work.table[BETA], diagonal, largest)
        if not error < HOPELESS_ERROR:
            return
        tolerance = max(tolerance, error)
        yield


def _newton_cost(free: int, size: int) -> float:
    """Factoring K_FF, gathering it, and bringing G up to date."""
    return free**3 / 50 + free**2 + free * size / 4
