"""Dual coordinate descent for the linear kernel on sparse rows (Hsieh and others, ICML 2008).

With w = Σβx at hand, one variable's step costs only its row's non-zero values. A single variable
cannot keep Σβ = total, so the excess e is charged be + ½ρe², and after each pass b grows by ρe.
That is the method of multipliers, and it ends at the true, unpenalised bias.
"""

from functools import partial
from typing import Any

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.compiling import compiled_sparse
from svmstudio.svm.solver import starts
from svmstudio.svm.solver.effort import Effort
from svmstudio.svm.solver.problem import Problem, Start

_FEWEST_ROWS = 100
_RHO = 0.02  # of the mean of ‖x‖²
_AIM_SHARE = 0.85
# Steps a little past each variable's optimum take fewer passes, as in successive over-relaxation.
_OVERSHOOT = 1.3
# A step is not worth its update of w where the gradient is this share of the pass's largest.
_SLIGHT = 0.07
# The non-zero values read between two looks at the cancel flag.
_BURST = 1e7
# Newton steps end a zigzag sooner, once it has cost about as much as they do.
_MOST_FREE_FOR_NEWTON, _LEAST_WORK = 2_000, 3e7

# The entries of `state`.
_BIAS, _EXCESS, _ACTIVE, _MARGIN, _SEED, _PASSES = range(6)


def suits(problem: Problem, last: starts.WarmStart | None) -> bool:
    is_bounded = problem.is_boxed or problem.ridge is not None
    is_plain = is_bounded and not problem.split and len(problem) >= _FEWEST_ROWS
    return is_plain and problem.source.sparse_factor is not None


def start(
    problem: Problem, last: starts.WarmStart | None, tolerance: float, effort: Effort
) -> Start:
    matrix, count = problem.source.sparse_factor, len(problem)
    beta = starts.warm(problem, last).beta.copy() if last else np.zeros(count)
    w = beta @ matrix if last else np.zeros(matrix.shape[1])
    rho = _RHO * (float(problem.source.diagonal.mean()) or 1.0)
    ridge = np.zeros(count) if problem.ridge is None else problem.ridge
    steps = _OVERSHOOT / (problem.source.diagonal + ridge + rho)
    table = np.column_stack([problem.linear, problem.lower, problem.upper, ridge, steps])
    bias = float(np.mean(last.solution.bias)) if last else 0.0
    state = np.array([bias, beta.sum() - problem.total, count, np.inf, 1, 0])
    # As unsigned numbers, indices spare numba the test for one that counts from the end.
    rows = matrix.indptr.view(np.uint32), matrix.indices.view(np.uint32), matrix.data
    order, aim, spent = np.arange(count), _AIM_SHARE * tolerance, 0.0
    while not effort.reason_to_stop:
        state[_PASSES] = most = min(effort.limits.iterations - effort.iterations, 10**6)
        work, is_done = _descend(rows, table, rho, aim, beta, w, order, state)
        effort.spend(most - int(state[_PASSES]), 3 * work)
        free, spent = (
            np.count_nonzero((beta > problem.lower) & (beta < problem.upper)),
            spent + work,
        )
        if is_done or (free < _MOST_FREE_FOR_NEWTON and spent > _LEAST_WORK + free**3 / 5):
            break
        effort.show(partial(_feasible, problem, beta))
    return _feasible(problem, beta)


def _feasible(problem: Problem, beta: Floats) -> Start:
    """The free variables share the excess, so that none of them moves far."""
    room = np.minimum(np.minimum(problem.upper - beta, beta - problem.lower), np.abs(beta))
    excess = float(beta.sum()) - problem.total
    if abs(excess) < room.sum():
        beta = beta - excess / room.sum() * room
    return Start(starts.balanced(problem, beta.copy(), -np.sign(beta) * room))


@compiled_sparse
def _descend(
    rows: tuple[Any, Any, Floats],
    table: Floats,
    rho: float,
    aim: float,
    beta: Floats,
    w: Floats,
    order: Ints,
    state: Floats,
) -> tuple[float, bool]:
    """Pass over the first variables of `order`. Returns the work done, and whether it is over."""
    first, columns, values = rows
    bias, excess, margin = state[_BIAS], state[_EXCESS], state[_MARGIN]
    active, seed, work, is_done = int(state[_ACTIVE]), int(state[_SEED]), 0.0, False
    while work < _BURST and state[_PASSES] > 0 and not is_done:
        for k in range(active):
            seed = (seed * 1664525 + 1013904223) & 0xFFFFFFFF
            other = k + (seed * (active - k) >> 32)
            order[k], order[other] = order[other], order[k]
        highest, lowest, kept, is_whole = 0.0, 0.0, 0, active == len(order)
        for k in range(active):
            i = order[k]
            lower, upper, product = table[i, 1], table[i, 2], 0.0
            for entry in range(first[i], first[i + 1]):
                product += w[columns[entry]] * values[entry]
            work += 10 + first[i + 1] - first[i]
            gradient = table[i, 0] - product - bias - rho * excess - table[i, 3] * beta[i]
            is_held = beta[i] == (upper if gradient > 0 else lower)
            # A variable that is pressed firmly against its bound is set aside.
            if is_held and abs(gradient) > margin:
                continue
            order[k], order[kept] = order[kept], i
            kept += 1
            if is_held:
                continue
            highest, lowest = max(highest, gradient), min(lowest, gradient)
            if abs(gradient) > _SLIGHT * max(highest, -lowest):
                new = min(max(beta[i] + gradient * table[i, 4], lower), upper)
                step, beta[i] = new - beta[i], new
                excess += step
                for entry in range(first[i], first[i + 1]):
                    w[columns[entry]] += step * values[entry]
        bias += rho * excess
        state[_PASSES] -= 1
        active, margin = kept, max(highest, -lowest)
        # Once these are settled all come back, since an excess may need those that were set aside.
        if highest - lowest <= aim:
            active, is_done = len(order), is_whole and highest - lowest + rho * abs(excess) <= aim
    state[_BIAS], state[_EXCESS], state[_MARGIN] = bias, excess, margin
    state[_ACTIVE], state[_SEED] = active, seed
    return work, is_done
