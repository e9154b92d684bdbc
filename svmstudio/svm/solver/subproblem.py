"""Optimises one working set: SMO, with a Newton step whenever SMO has cost as much as one."""

from collections.abc import Iterator

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.compiling import compiled, compiled_part
from svmstudio.svm.loops import NativeKernel
from svmstudio.svm.solver.effort import Effort
from svmstudio.svm.solver.newton import MAX_FREE, VECTORS, newton_step
from svmstudio.svm.solver.problem import rounding_error
from svmstudio.svm.solver.smo import run_smo
from svmstudio.svm.solver.working_set import BETA, FREE_VARIABLES, KERNEL_DIAGONAL, WorkingSet

# With a rounding error this large in f, further steps mean nothing.
HOPELESS_ERROR = 0.1
# The work between two looks at the cancel flag: some milliseconds.
_BURST = 1e7
_FEWEST_STEPS = 12


def optimise(
    kernel: NativeKernel, work: WorkingSet, tolerance: float, largest: float, effort: Effort
) -> Iterator[None]:
    """Yields after each burst of work, until the working set is optimal or precision runs out."""
    most_free = min(len(work.slots), MAX_FREE)
    free, room = np.empty(most_free, np.intp), np.empty(2 * most_free * (most_free + VECTORS))
    credit, is_done = 0.0, False
    while not is_done:
        iterations, cost, credit, is_done = _burst(
            kernel, work, tolerance, largest, credit, free, room
        )
        effort.spend(iterations, cost)
        yield


@compiled
def _burst(
    kernel: NativeKernel,
    work: WorkingSet,
    tolerance: float,
    largest: float,
    credit: float,
    free: Ints,
    room: Floats,
) -> tuple[int, float, float, bool]:
    """Returns the iterations, their cost, SMO's work since the last Newton step, and if done."""
    size = len(work.slots)
    iterations, cost, step_cost = 0, 0.0, size + 100
    while cost < _BURST:
        error = rounding_error(work.table[BETA], work.table[KERNEL_DIAGONAL], largest)
        if not error < HOPELESS_ERROR:
            return iterations, cost, credit, True

        until_newton = _newton_cost(work.counts[FREE_VARIABLES], size) - credit
        allowed = _FEWEST_STEPS + int(min(max(until_newton, credit / 2), _BURST) / step_cost)
        steps, is_optimal = run_smo(kernel, work, max(tolerance, error), allowed)
        iterations += steps
        cost += steps * step_cost
        credit += steps * step_cost
        if is_optimal:
            return iterations, cost, credit, True

        count = work.counts[FREE_VARIABLES]
        if 2 < count <= MAX_FREE and credit >= _newton_cost(count, size):
            moves = newton_step(kernel, work, free[:count], room, 10 + int(30 * _BURST / count**2))
            iterations += moves
            cost += _newton_cost(count, size) + moves * count * (count / 2 + 60)
            # After a failure, SMO runs four times as long before the next attempt.
            credit = 0.0 if moves else -3 * credit
    return iterations, cost, credit, False


@compiled_part
def _newton_cost(free: int, size: int) -> float:
    """Factoring K_FF, gathering it, and bringing G up to date."""
    return free * (free * free / 30 + free + size / 4)
