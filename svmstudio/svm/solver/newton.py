"""Optimises a working set: SMO, and a Newton step whenever SMO has cost as much as one.

Newton's method ends SMO's zigzag at large C. With the bounded variables held, the optimum over
the free set F solves K_FF d + b·1 = G_F with Σd = 0. Where a bound is in the way, that variable
stays there and the rest go on. A split problem has a b and a Σd = 0 for each of its two parts.
"""

import math
from collections.abc import Iterator

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.compiling import compiled, compiled_part
from svmstudio.svm.loops import NativeKernel, add_multiple, add_rows, dot
from svmstudio.svm.solver.problem import rounding_error
from svmstudio.svm.solver.smo import (
    BETA,
    FALL_PENALTY,
    FREE_VARIABLES,
    GRADIENT,
    KERNEL_DIAGONAL,
    LOWER,
    RISE_PENALTY,
    SPLIT,
    UPPER,
    WorkingSet,
    cache_row,
    move,
    run_smo,
)

# With a rounding error this large in f, further steps mean nothing.
HOPELESS_ERROR = 0.1
# The work between two looks at the cancel flag: some milliseconds.
_BURST = 1e7
# Of SMO between two Newton steps, so that the free set has time to change.
_FEWEST_STEPS = 12
# From β = 0 the free set keeps changing for about so many steps, or one for every two variables.
_HEAD_START = 200
# The two matrices of a Newton step then take 64 MB.
_MAX_FREE = 2_000
_VECTORS = 7
_STEP_OVERHEAD = 100  # of an SMO step, beyond its pass over the variables
# Relative to the largest diagonal entry. It lets a singular K_FF be factored.
_JITTER = 1e-13


def optimise(
    kernel: NativeKernel, work: WorkingSet, tolerance: float, largest: float, most: int
) -> Iterator[tuple[int, float]]:
    """Yields each burst's iterations and cost, until the set is optimal or precision runs out.

    There are at `most` so many iterations in all.
    """
    size = len(work.slots)
    most_free = min(size, _MAX_FREE)
    free, room = np.empty(most_free, np.intp), np.empty(2 * most_free * (most_free + _VECTORS))
    head_start = 0.0 if np.count_nonzero(work.table[BETA]) else min(_HEAD_START, size / 2)
    credit, is_done = -head_start * (size + _STEP_OVERHEAD), False
    while most > 0 and not is_done:
        iterations, cost, credit, is_done = _burst(
            kernel, work, tolerance, largest, credit, most, free, room
        )
        most -= iterations
        yield iterations, cost


@compiled
def _burst(
    kernel: NativeKernel,
    work: WorkingSet,
    tolerance: float,
    largest: float,
    credit: float,
    most: int,
    free: Ints,
    room: Floats,
) -> tuple[int, float, float, bool]:
    """Returns the iterations, their cost, SMO's work since the last Newton step, and if done."""
    size = len(work.slots)
    iterations, cost, step_cost = 0, 0.0, size + _STEP_OVERHEAD
    while cost < _BURST and iterations < most:
        error = rounding_error(work.table[BETA], work.table[KERNEL_DIAGONAL], largest)
        if not error < HOPELESS_ERROR:
            return iterations, cost, credit, True

        until_newton = _newton_cost(work.counts[FREE_VARIABLES], size) - credit
        allowed = _FEWEST_STEPS + int(min(max(until_newton, credit / 2), _BURST) / step_cost)
        allowed = min(allowed, most - iterations)
        steps, is_optimal = run_smo(kernel, work, max(tolerance, error), allowed)
        iterations += steps
        cost += steps * step_cost
        credit += steps * step_cost
        if is_optimal:
            return iterations, cost, credit, True

        count = work.counts[FREE_VARIABLES]
        if 2 < count <= _MAX_FREE and credit >= _newton_cost(count, size):
            allowed = min(10 + int(30 * _BURST / count**2), most - iterations)
            moves = newton_step(kernel, work, free[:count], room, allowed)
            iterations += moves
            cost += _newton_cost(count, size) + moves * count * (count / 2 + 60)
            # After a failure, SMO runs four times as long before the next attempt.
            credit = 0.0 if moves else -3 * credit
    return iterations, cost, credit, False


@compiled_part
def _newton_cost(free: int, size: int) -> float:
    """Factoring K_FF, gathering it, and bringing G up to date."""
    return free * (free * free / 30 + free + size / 4)


@compiled_part
def newton_step(
    kernel: NativeKernel, work: WorkingSet, free: Ints, room: Floats, max_moves: int
) -> int:
    """Returns how many straight moves were made: none where K_FF is not positive.

    `free` has a place for each free variable; `room` holds two matrices and a few vectors.
    """
    # numba would compile whatever takes `split` a second time for a literal 0.
    table, count, split = work.table, 0, 0 * len(free)
    for k in range(table.shape[1]):
        if table[RISE_PENALTY, k] == table[FALL_PENALTY, k] and count < len(free):
            free[count] = k
            count += 1
            split += k < work.counts[SPLIT]
    vectors = room[: (2 * count + _VECTORS) * count].reshape(2 * count + _VECTORS, count)
    hessian, factor = vectors[_VECTORS : _VECTORS + count], vectors[_VECTORS + count :]
    gradient, moving, direction, bend = vectors[0], vectors[1], vectors[2], vectors[3]
    travelled, scratch, spare = vectors[4], vectors[5], vectors[6]
    scale = 0.0
    for a in range(len(free)):
        if work.slots[free[a]] < 0:
            cache_row(kernel, work, free[a])
        row = work.cache[work.slots[free[a]]]
        for b in range(len(free)):
            hessian[a, b] = row[np.uintp(free[b])]
        gradient[a], moving[a], travelled[a] = table[GRADIENT, free[a]], 1.0, 0.0
        scale = max(scale, hessian[a, a])
    if not _factorise(hessian, scale, split, factor, scratch):
        return 0

    moves, still_free = 0, len(free)
    while moves < max_moves and still_free > 1:
        _find_direction(factor, gradient, moving, split, direction, scratch, spare)
        slope = dot(gradient, direction)
        if not slope > 0:
            break
        for a in range(len(free)):
            bend[a] = 0.0
        add_rows(bend, hessian, direction)
        # Below this floor the computed curvature is rounding noise.
        floor = 1e-3 * _JITTER * scale * dot(direction, direction)
        step = slope / max(dot(direction, bend), floor)
        for a in range(len(free)):
            if direction[a] != 0:
                bound = table[UPPER if direction[a] > 0 else LOWER, free[a]]
                step = min(step, (bound - table[BETA, free[a]]) / direction[a])
        add_multiple(gradient, bend, -step)
        add_multiple(travelled, direction, step)
        moves, free_before = moves + 1, still_free
        for a in range(len(free)):
            if moving[a] and move(table, free[a], step * direction[a]) < 0:
                moving[a] = 0.0
                still_free -= 1
                _remove_variable(factor, a)
        if still_free == free_before:
            break

    work.counts[FREE_VARIABLES] = still_free
    for a in range(len(free)):
        add_multiple(table[GRADIENT], work.cache[work.slots[free[a]]], -travelled[a])
    return moves


@compiled_part
def _factorise(hessian: Floats, scale: float, split: int, factor: Floats, weights: Floats) -> bool:
    """Cholesky's upper triangle R with RᵀR = K_FF + scale·(11ᵀ + jitter·I).

    The term 11ᵀ, within each part, changes nothing along Σd = 0, and makes the matrix positive
    across it.
    """
    for a in range(len(factor)):
        row, source = factor[a, a:], hessian[a, a:]
        for b in range(len(row)):
            row[b] = source[b] + (0.0 if a < split <= a + b else scale)
        row[0] += _JITTER * scale
        for b in range(a):
            weights[b] = -factor[b, a]
        add_rows(row, factor, weights[:a])
        if not row[0] > 0:
            return False
        inverse = 1 / math.sqrt(row[0])
        for b in range(len(row)):
            row[b] *= inverse
    return True


@compiled_part
def _find_direction(
    factor: Floats,
    gradient: Floats,
    moving: Floats,
    split: int,
    direction: Floats,
    ones: Floats,
    first_ones: Floats,
) -> None:
    """Solve RᵀR d = G − b·1 for the moving variables, with the b that makes Σd = 0 in each part."""
    for a in range(len(factor)):
        direction[a] = gradient[a] * moving[a]
        first_ones[a], ones[a] = (moving[a], 0.0) if a < split else (0.0, moving[a])
    _remove_part_along(direction, ones)
    _remove_part_along(direction, first_ones)
    _substitute_forwards(factor, moving, direction)
    _substitute_forwards(factor, moving, ones)
    _remove_part_along(direction, ones)
    if split:
        _substitute_forwards(factor, moving, first_ones)
        _remove_part_along(first_ones, ones)
        _remove_part_along(direction, first_ones)
    for a in range(len(factor) - 1, -1, -1):
        if moving[a]:
            later = dot(factor[a, a + 1 :], direction[a + 1 :])
            direction[a] = (direction[a] - later) / factor[a, a]
    _remove_part_along(direction[:split], moving[:split])
    _remove_part_along(direction[split:], moving[split:])


@compiled_part
def _substitute_forwards(factor: Floats, moving: Floats, vector: Floats) -> None:
    """Replace v by the solution of Rᵀx = v."""
    for a in range(len(factor)):
        if moving[a]:
            vector[a] /= factor[a, a]
            add_multiple(vector[a + 1 :], factor[a, a + 1 :], -vector[a])


@compiled_part
def _remove_part_along(vector: Floats, axis: Floats) -> None:
    length = dot(axis, axis)
    if length > 0:
        add_multiple(vector, axis, -dot(vector, axis) / length)


@compiled_part
def _remove_variable(factor: Floats, gone: int) -> None:
    """Fold a variable's row of R into the later rows by Givens rotations, and clear its column."""
    for a in range(gone):
        factor[a, gone] = 0.0
    for a in range(gone + 1, len(factor)):
        row, spare = factor[a, a:], factor[gone, a:]
        if spare[0] != 0:
            length = math.sqrt(row[0] * row[0] + spare[0] * spare[0])
            cosine, sine = row[0] / length, spare[0] / length
            for b in range(len(row)):
                kept, folded = row[b], spare[b]
                row[b] = cosine * kept + sine * folded
                spare[b] = cosine * folded - sine * kept
