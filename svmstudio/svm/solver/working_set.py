"""The variables that one round optimises, copied side by side, with their cache of kernel rows."""

from typing import NamedTuple

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.compiling import compiled_part
from svmstudio.svm.expansion.direct import product_factors
from svmstudio.svm.loops import NativeKernel, kernel_row, transform
from svmstudio.svm.solver.problem import Problem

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
    points: Floats
    columns: Floats  # the same, feature by feature
    cache: Floats  # rows of K + diag(ridge), in order of first use
    slots: Ints  # each variable's row in the cache, or −1
    counts: Ints


def gather(problem: Problem, rows: Ints | slice, beta: Floats, gradient: Floats) -> WorkingSet:
    points, ridge = problem.points[rows], problem.ridge[rows]
    table = variable_table(
        beta[rows], gradient[rows], problem.lower[rows], problem.upper[rows], problem.diagonal[rows]
    )
    table[KERNEL_DIAGONAL] = table[DIAGONAL]
    table[DIAGONAL] += ridge
    size, features = points.shape
    if features >= _FEATURES_FOR_WHOLE_MATRIX and (
        factors := product_factors(problem.kernel, points, points)
    ):
        matrix = factors[0] @ factors[1].T
        transform(problem.kernel.native, matrix.reshape(-1))
        return from_matrix(table, matrix)
    columns = np.array(points.T, order="C")
    cache, slots = np.empty((size, size)), np.full(size, -1, np.intp)
    return WorkingSet(table, points, columns, cache, slots, _counts(table, cached_rows=0))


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
    size, unused = len(matrix), np.empty((0, 0))
    return WorkingSet(table, unused, unused, matrix, np.arange(size), _counts(table, size))


def _counts(table: Floats, cached_rows: int) -> Ints:
    free = np.count_nonzero(table[RISE_PENALTY] == table[FALL_PENALTY])
    return np.array([cached_rows, free], np.intp)


@compiled_part
def cache_row(kernel: NativeKernel, work: WorkingSet, variable: int) -> None:
    """Make sure that `work.cache[work.slots[variable]]` holds the variable's row."""
    if work.slots[variable] < 0:
        slot = work.slots[variable] = work.counts[CACHED_ROWS]
        work.counts[CACHED_ROWS] += 1
        kernel_row(kernel, work.points[variable], work.columns, work.cache[slot])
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
