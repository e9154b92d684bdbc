"""Sequential minimal optimisation: move one βᵢ up and one βⱼ down by the same amount.

The pair is chosen with second-order information (Fan, Chen and Lin, JMLR 2005). Where a problem
is split in two parts, they take turns to supply the pair.
"""

from typing import NamedTuple

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.compiling import compiled, compiled_part
from svmstudio.svm.loops import LOWEST_RANK, NativeKernel, copy, index_of, kernel_row, rank
from svmstudio.svm.solver.problem import Problem
from svmstudio.svm.sources import Block

# Of a working set. It bounds the cache, at 200 MB, and must fit in the index bits of `rank`.
MAX_SIZE = 5_000
# Added to G, this puts a variable at its bound out of the running with no branch.
OUT_OF_REACH = 1e100

# The rows of `WorkingSet.table`. DIAGONAL includes the ridge.
BETA, GRADIENT, LOWER, UPPER, KERNEL_DIAGONAL, DIAGONAL, RISE_PENALTY, FALL_PENALTY = range(8)
# The entries of `WorkingSet.counts`.
CACHED_ROWS, FREE_VARIABLES, SPLIT = range(3)


class WorkingSet(NamedTuple):
    """The variables that one round optimises, copied side by side, and their `Block` of K."""

    table: Floats
    columns: Floats  # the points, feature by feature
    point: Floats  # room for one of them
    pieces: tuple[Floats, Floats, Floats]
    cache: Floats  # rows of K + diag(ridge), in order of first use
    slots: Ints  # each variable's row in the cache, or −1
    counts: Ints


def gather(
    problem: Problem, rows: Ints | slice, beta: Floats, gradient: Floats, block: Block
) -> WorkingSet:
    size, own = len(block.slots), problem.source.diagonal[rows]
    split = problem.split if isinstance(rows, slice) else rows.searchsorted(problem.split)
    table, counts = np.empty((8, size)), np.array([0, 0, split % size], np.intp)
    diagonal = own if problem.ridge is None else own + problem.ridge[rows]
    values = beta[rows], gradient[rows], problem.lower[rows], problem.upper[rows], own, diagonal
    _lay_out(values, table, block.cache, block.slots, counts)
    point = np.empty(len(block.columns))
    return WorkingSet(table, block.columns, point, block.pieces, block.cache, block.slots, counts)


@compiled
def _lay_out(
    values: tuple[Floats, ...], table: Floats, cache: Floats, slots: Ints, counts: Ints
) -> None:
    for row in range(len(values)):
        copy(table[row], values[row])
    for k in range(len(slots)):
        can_rise, can_fall = table[BETA, k] < table[UPPER, k], table[BETA, k] > table[LOWER, k]
        table[RISE_PENALTY, k] = 0.0 if can_rise else OUT_OF_REACH
        table[FALL_PENALTY, k] = 0.0 if can_fall else OUT_OF_REACH
        counts[FREE_VARIABLES] += can_rise == can_fall
        if slots[k] >= 0:
            cache[slots[k], k] = table[DIAGONAL, k]
            counts[CACHED_ROWS] += 1


@compiled
def run_smo(
    kernel: NativeKernel, work: WorkingSet, tolerance: float, max_steps: int
) -> tuple[int, bool]:
    """Returns the steps taken, and whether the KKT conditions now hold within `tolerance`."""
    table, split, size = work.table, work.counts[SPLIT], len(work.slots)
    start, stop = split, size  # the part whose turn it is
    row_i = row_j = table[GRADIENT]
    steps, step, optimal_parts = 0, 0.0, 0
    while optimal_parts < (2 if split else 1):
        if split:
            start, stop = (0, split) if start else (split, size)
        i = update_and_find_riser(table, row_i, row_j, step, start, stop)
        if steps == max_steps:
            return steps, False
        step, optimal_parts = 0.0, optimal_parts + 1
        if table[RISE_PENALTY, i] > 0:
            continue
        if work.slots[i] < 0:
            cache_row(kernel, work, i)
        row_i = work.cache[work.slots[i]]
        j, slope = find_partner(table, i, row_i, tolerance, start, stop)
        if slope <= tolerance:
            continue
        if work.slots[j] < 0:
            cache_row(kernel, work, j)
        row_j = work.cache[work.slots[j]]

        best = slope / curvature(table[DIAGONAL, i], table[DIAGONAL, j], row_i[j])
        step = min(best, table[UPPER, i] - table[BETA, i], table[BETA, j] - table[LOWER, j])
        work.counts[FREE_VARIABLES] += move(table, i, step) + move(table, j, -step)
        steps, optimal_parts = steps + 1, 0
    return steps, True


@compiled_part
def update_and_find_riser(
    table: Floats, row_i: Floats, row_j: Floats, step: float, start: int, stop: int
) -> int:
    """Bring G up to date after a step, and find a part's largest G among those that can rise."""
    first, last = (0, start) if start else (stop, table.shape[1])
    others, up, down = table[GRADIENT][first:last], row_i[first:last], row_j[first:last]
    for k in range(len(others)):
        others[k] -= step * (up[k] - down[k])
    gradient, penalty = table[GRADIENT][start:stop], table[RISE_PENALTY][start:stop]
    up, down = row_i[start:stop], row_j[start:stop]
    best = LOWEST_RANK
    for k in range(len(gradient)):
        value = gradient[k] - step * (up[k] - down[k])
        gradient[k] = value
        best = max(best, rank(value - penalty[k], k))
    return start + index_of(best)


@compiled_part
def find_partner(
    table: Floats, i: int, row_i: Floats, tolerance: float, start: int, stop: int
) -> tuple[int, float]:
    """The j that gains most, slope² / curvature, among those whose slope exceeds `tolerance`."""
    gradient, penalty = table[GRADIENT][start:stop], table[FALL_PENALTY][start:stop]
    diagonal, row = table[DIAGONAL][start:stop], row_i[start:stop]
    highest, own = table[GRADIENT, i], table[DIAGONAL, i]
    best = LOWEST_RANK
    for k in range(len(gradient)):
        slope = highest - (gradient[k] + penalty[k])
        gain = slope * slope / curvature(own, diagonal[k], row[k])
        best = max(best, rank(gain if slope > tolerance else 0.0, k))
    j = index_of(best)
    return start + j, highest - (gradient[j] + penalty[j])


@compiled_part
def curvature(k_ii: float, k_jj: float, k_ij: float) -> float:
    """‖φᵢ − φⱼ‖², kept positive for duplicates and for kernels that fail Mercer's condition."""
    value = k_ii + k_jj - 2 * k_ij
    floor = 1e-15 * abs(k_ii) + 1e-100
    return value if value > floor else floor


@compiled_part
def cache_row(kernel: NativeKernel, work: WorkingSet, variable: int) -> None:
    """For a row that is missing. Callers check that, since a call costs half an SMO step."""
    slot = work.slots[variable] = work.counts[CACHED_ROWS]
    work.counts[CACHED_ROWS] += 1
    row, (first, across, second) = work.cache[slot], work.pieces
    split = len(first)
    if not split:
        for feature in range(len(work.point)):
            work.point[feature] = work.columns[feature, variable]
        kernel_row(kernel, work.point, work.columns, row)
    elif variable < split:
        copy(row, first[variable])
        copy(row[split:], across[variable])
    else:
        for k in range(split):
            row[k] = across[k, np.uintp(variable - split)]
        copy(row[split:], second[variable - split])
    row[variable] = work.table[DIAGONAL, variable]


@compiled_part
def move(table: Floats, variable: int, step: float) -> int:
    """Add `step` to one β. Returns the change in the number of free variables."""
    old, lower, upper = table[BETA, variable], table[LOWER, variable], table[UPPER, variable]
    new = old + step
    # A value left just inside its bound by rounding would count as a free support vector.
    rounding = 1e-12 * max(abs(old), abs(step))
    if step > 0 and new >= upper - rounding:
        new = upper
    elif step < 0 and new <= lower + rounding:
        new = lower
    table[BETA, variable] = new
    table[RISE_PENALTY, variable] = OUT_OF_REACH if new == upper else 0.0
    table[FALL_PENALTY, variable] = OUT_OF_REACH if new == lower else 0.0
    return int(lower < new < upper) - int(lower < old < upper)
