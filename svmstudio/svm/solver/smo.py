"""Sequential minimal optimisation: move one βᵢ up and one βⱼ down by the same amount.

The pair is chosen with second-order information (Fan, Chen and Lin, JMLR 2005).
"""

from svmstudio.base.arrays import Floats
from svmstudio.base.compiling import compiled, compiled_part
from svmstudio.svm.bits import LOWEST_RANK, index_of, rank
from svmstudio.svm.loops import NativeKernel
from svmstudio.svm.solver.working_set import (
    BETA,
    DIAGONAL,
    FALL_PENALTY,
    FREE_VARIABLES,
    GRADIENT,
    LOWER,
    RISE_PENALTY,
    UPPER,
    WorkingSet,
    cache_row,
    move,
)


@compiled
def run_smo(
    kernel: NativeKernel, work: WorkingSet, tolerance: float, max_steps: int
) -> tuple[int, bool]:
    """Returns the steps taken, and whether the KKT conditions now hold within `tolerance`."""
    table = work.table
    gradient = table[GRADIENT]
    i = update_and_find_riser(table, gradient, gradient, 0.0)
    for steps in range(max_steps):
        if table[RISE_PENALTY, i] > 0:
            return steps, True
        cache_row(kernel, work, i)
        row_i = work.cache[work.slots[i]]
        j, slope = find_partner(table, i, row_i, tolerance)
        if slope <= tolerance:
            return steps, True
        cache_row(kernel, work, j)
        row_j = work.cache[work.slots[j]]

        best = slope / curvature(table[DIAGONAL, i], table[DIAGONAL, j], row_i[j])
        step = min(best, table[UPPER, i] - table[BETA, i], table[BETA, j] - table[LOWER, j])
        work.counts[FREE_VARIABLES] += move(table, i, step) + move(table, j, -step)
        i = update_and_find_riser(table, row_i, row_j, step)
    return max_steps, False


@compiled_part
def update_and_find_riser(table: Floats, row_i: Floats, row_j: Floats, step: float) -> int:
    """Bring G up to date after a step, and find the largest G among variables that can rise."""
    gradient, penalty = table[GRADIENT], table[RISE_PENALTY]
    best = LOWEST_RANK
    for k in range(len(gradient)):
        value = gradient[k] - step * (row_i[k] - row_j[k])
        gradient[k] = value
        best = max(best, rank(value - penalty[k], k))
    return index_of(best)


@compiled_part
def find_partner(table: Floats, i: int, row_i: Floats, tolerance: float) -> tuple[int, float]:
    """The j that gains most, slope² / curvature, among those whose slope exceeds `tolerance`."""
    gradient, penalty, diagonal = table[GRADIENT], table[FALL_PENALTY], table[DIAGONAL]
    highest, own = gradient[i], diagonal[i]
    best = LOWEST_RANK
    for k in range(len(gradient)):
        slope = highest - (gradient[k] + penalty[k])
        gain = slope * slope / curvature(own, diagonal[k], row_i[k])
        best = max(best, rank(gain if slope > tolerance else 0.0, k))
    j = index_of(best)
    return j, highest - (gradient[j] + penalty[j])


@compiled_part
def curvature(k_ii: float, k_jj: float, k_ij: float) -> float:
    """‖φᵢ − φⱼ‖², kept positive for duplicates and for kernels that fail Mercer's condition."""
    value = k_ii + k_jj - 2 * k_ij
    floor = 1e-15 * abs(k_ii) + 1e-100
    return value if value > floor else floor
