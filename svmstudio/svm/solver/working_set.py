"""The variables that one round optimises, copied side by side, with their cache of kernel rows."""

from typing import NamedTuple

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.compiling import compiled, compiled_part
from svmstudio.svm.expansion.direct import product_factors
from svmstudio.svm.loops import NativeKernel, kernel_row, transform
from svmstudio.svm.solver.problem import KnownRows, Problem

# This bounds the cache, at 200 MB, and must fit in the index bits of `bits.rank`.
MAX_SIZE = 5_000
# Added to G, this puts a variable at its bound out of the running with no branch.
OUT_OF_REACH = 1e100
# With more features, one matrix product for all rows beats computing those that are asked for.
_FEATURES_FOR_WHOLE_MATRIX = 100

# The rows of `WorkingSet.table`. DIAGONAL includes the ridge.
BETA, GRADIENT, LOWER, UPPER, KERNEL_DIAGONAL, DIAGONAL, RISE_PENALTY, FALL_PENALTY = range(8)
# The entries of `WorkingSet.counts`.
CACHED_ROWS, FREE_VARIABLES = range(2)


class WorkingSet(NamedTuple):
    table: Floats
    columns: Floats  # the points, feature by feature
    point: Floats  # room for one of them
    cache: Floats  # rows of K + diag(ridge), in order of first use
    slots: Ints  # each variable's row in the cache, or −1
    counts: Ints


def gather(
    problem: Problem, rows: Ints | slice, beta: Floats, gradient: Floats, known: KnownRows | None
) -> WorkingSet:
    table = variable_table(
        beta[rows], gradient[rows], problem.lower[rows], problem.upper[rows], problem.diagonal[rows]
    )
    table[KERNEL_DIAGONAL] = table[DIAGONAL]
    if problem.squared:
        table[DIAGONAL] += problem.ridge[rows]
    if known is not None:
        columns, point, cache, slots = known.arrays
        return WorkingSet(table, columns, point, cache, slots, _counts(table, slots.max() + 1))
    points = problem.points if isinstance(rows, slice) else problem.points.take(rows, axis=0)
    size, features = points.shape
    if features >= _FEATURES_FOR_WHOLE_MATRIX and (
        factors := product_factors(problem.kernel, points, points)
    ):
        matrix = factors[0] @ factors[1].T
        transform(problem.kernel.native, matrix.reshape(-1))
        return from_matrix(table, matrix)
    columns = np.empty((features, size))
    used = _fill_columns(points, problem.kernel.uses_distance, np.empty(features, np.intp), columns)
    cache, slots = np.empty((size, size)), np.full(size, -1, np.intp)
    return WorkingSet(table, columns[:used], np.empty(used), cache, slots, _counts(table, 0))


@compiled
def _fill_columns(points: Floats, uses_distance: bool, features: Ints, columns: Floats) -> int:
    """Transpose the features that add to K, and count them. A constant one adds no distance."""
    used = 0
    for feature in range(len(features)):
        idle = points[0, feature] if uses_distance else 0.0
        for k in range(len(points)):
            if points[k, feature] != idle or feature == 0:
                features[used] = feature
                used += 1
                break
    for k in range(len(points)):
        for column in range(used):
            columns[column, k] = points[k, features[column]]
    return used


def variable_table(
    beta: Floats, gradient: Floats, lower: Floats, upper: Floats, diagonal: Floats
) -> Floats:
    table = np.zeros((8, len(beta)))
    table[BETA], table[GRADIENT], table[DIAGONAL] = beta, gradient, diagonal
    table[LOWER], table[UPPER] = lower, upper
    table[RISE_PENALTY] = (beta >= upper) * OUT_OF_REACH
    table[FALL_PENALTY] = (beta <= lower) * OUT_OF_REACH
    return table


def from_matrix(table: Floats, matrix: Floats) -> WorkingSet:
    """A working set whose cache is already full. It takes `matrix` over."""
    np.fill_diagonal(matrix, table[DIAGONAL])
    size, columns, point = len(matrix), np.empty((0, 0)), np.empty(0)
    return WorkingSet(table, columns, point, matrix, np.arange(size), _counts(table, size))


def _counts(table: Floats, cached_rows: int) -> Ints:
    free = np.count_nonzero(table[RISE_PENALTY] == table[FALL_PENALTY])
    return np.array([cached_rows, free], np.intp)


@compiled_part
def cache_row(kernel: NativeKernel, work: WorkingSet, variable: int) -> None:
    """Make sure that `work.cache[work.slots[variable]]` holds the variable's row."""
    if work.slots[variable] < 0:
        slot = work.slots[variable] = work.counts[CACHED_ROWS]
        work.counts[CACHED_ROWS] += 1
        for feature in range(len(work.point)):
            work.point[feature] = work.columns[feature, variable]
        kernel_row(kernel, work.point, work.columns, work.cache[slot])
        work.cache[slot, variable] = work.table[DIAGONAL, variable]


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
