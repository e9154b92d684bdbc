"""Many small working sets, for a large problem in which thousands of variables are free.

Each round solves roughly for the worst violators, and brings all of G up to date with matrix
products, as ThunderSVM and cuML do. Those products are nearly all of the work, so they are made in
single precision for as long as their estimated error is small beside the violation.
"""

import math
from functools import partial

import numpy as np

from svmstudio.base.arrays import Bools, Floats, Ints
from svmstudio.svm.solver import starts
from svmstudio.svm.solver.effort import Effort
from svmstudio.svm.solver.newton import optimise
from svmstudio.svm.solver.problem import EPSILON, Problem, Start
from svmstudio.svm.solver.rounds import FINEST_TOLERANCE, finer_aim
from svmstudio.svm.solver.smo import BETA, MAX_SIZE, gather

_SIZE = 512
# Once so few variables are still in doubt, one working set settles them all.
_LAST_SIZE = 2_500
_MANY_FREE = 1_500
_WIDE = 2.5  # the cost of a value of K at 30 features
# A working set is solved to this share of the violation, since the other rows will undo the rest.
_ROUGH_SHARE = 0.1
_AIM_SHARE = 0.6
# The error of G may be this share of the violation, before G is computed anew in float64.
# That must leave some rounds between.
_ERROR_SHARE, _FEWEST_ROUNDS = 0.2, 5
# Where the violation has not halved in so many passes over the free variables, they zigzag.
_PATIENCE = 30


def suits(problem: Problem, last: starts.WarmStart | None) -> bool:
    source = problem.source
    if not problem.is_boxed or problem.split or len(problem) <= MAX_SIZE:
        return False
    if not source.satisfies_mercer or source.is_cheap_to_sum:
        return False
    return last is None or int(_is_free(last.problem, last.solution.beta).sum()) > _MANY_FREE


def start(
    problem: Problem, last: starts.WarmStart | None, tolerance: float, effort: Effort
) -> Start:
    begun = starts.warm(problem, last) if last else None
    if last and begun and last.is_small_edit(begun):
        return begun
    source, single = problem.source, problem.source.in_single_precision()
    if begun is None:
        # With few features most support vectors may be bounded, and a sample's margin does better.
        is_wide = single is not None and source.value_cost > _WIDE
        begun = starts.zero(problem) if is_wide else starts.cold(problem, effort)
        if not (is_wide or begun.is_whole):
            return begun
    # In float64 this pays only where the free variables would overflow a working set.
    if single is None and len(problem) <= 2 * MAX_SIZE:
        return begun
    beta = begun.beta.copy()
    product = effort.times(source, beta) if beta.any() else np.zeros(len(beta))
    # `exact` is the last Kβ in float64, that of `exact_at`.
    exact, exact_at, moves = product.copy(), beta.copy(), 0.0
    aim, best, waited, rounds = tolerance, math.inf, 0, 0
    chooser = _Chooser(problem, effort.limits.cache_megabytes)
    while not effort.reason_to_stop:
        gradient = problem.gradient(beta, product)
        bias, violation = problem.bias_and_violation(beta, gradient)
        distance = math.sqrt(moves + _squared(beta - exact_at))
        error = distance * (single.error if single else 2 * EPSILON * source.largest)
        if violation + error <= tolerance:
            aim = finer_aim(violation + error, tolerance, *problem.objectives(beta, product, bias))
        is_done = violation + error <= aim or aim <= FINEST_TOLERANCE
        if is_done and not (single and moves):
            return Start(beta, product, drift=error + problem.rounding_error(beta))
        if is_done or error > _ERROR_SHARE * violation:
            if not single or (rounds < _FEWEST_ROUNDS and not is_done):
                return Start(beta)  # The precision is too low to be of use.
            exact += effort.times(source, beta - exact_at)
            product, exact_at, moves, rounds = exact.copy(), beta.copy(), 0.0, 0
            continue
        best, waited = (violation, 0) if violation < best / 2 else (best, waited + _SIZE)
        if waited > _PATIENCE * max(_SIZE, int(np.count_nonzero(beta))):
            return Start(beta)
        gradient -= bias
        rows, share = chooser.choose(beta, gradient, violation)
        goal = max(share * violation, _AIM_SHARE * (aim - error), error / 2)
        change = np.zeros(len(problem))
        solved = _solve_block(problem, rows, beta, gradient, goal, effort)
        change[rows], beta[rows] = solved - beta[rows], solved
        product += effort.times(single or source, change)
        moves, rounds = moves + _squared(change), rounds + 1
        effort.show(partial(Start, beta, product))
    # Whoever stopped it should not wait for a float64 product. The drift rules out "converged".
    return Start(beta, product, drift=tolerance)


class _Chooser:
    """Picks each round's working set."""

    def __init__(self, problem: Problem, cache_megabytes: float) -> None:
        self._problem, self._fresh = problem, np.empty(0, np.intp)
        self._most_at_once = min(_LAST_SIZE, math.sqrt(cache_megabytes * 1e6 / 8))

    def choose(self, beta: Floats, gradient: Floats, violation: float) -> tuple[Ints, float]:
        """The rows, and the share of the violation to leave. `gradient` is measured from b."""
        problem = self._problem
        in_doubt = (beta != problem.bounds_towards(gradient)) | (np.abs(gradient) < violation / 2)
        if np.count_nonzero(in_doubt) <= self._most_at_once:
            self._most_at_once = -1  # What it leaves is not worth so large a set again.
            return in_doubt.nonzero()[0], 0.0
        # Without the free ones among the last round's newcomers, it takes several times the rounds.
        kept = self._fresh[_is_free(problem, beta)[self._fresh]][: _SIZE // 2]
        self._fresh = _worst(problem, beta, gradient, kept)
        return np.sort(np.append(kept, self._fresh)), _ROUGH_SHARE


def _worst(problem: Problem, beta: Floats, gradient: Floats, kept: Ints) -> Ints:
    """Besides those `kept`, as many that most want to rise as most want to fall."""
    count, is_chosen = (_SIZE - len(kept)) // 2, np.zeros(len(beta), dtype=bool)
    for urgency, is_barred in (
        (-gradient, beta >= problem.upper),
        (gradient, beta <= problem.lower),
    ):
        urgency = np.where(is_barred, np.inf, urgency)
        urgency[kept] = np.inf
        is_chosen[np.argpartition(urgency, count)[:count]] = True
    is_chosen[kept] = False
    return is_chosen.nonzero()[0]


def _solve_block(
    problem: Problem, rows: Ints, beta: Floats, gradient: Floats, aim: float, effort: Effort
) -> Floats:
    block = problem.source.block(rows)
    work = gather(problem, rows, beta, gradient, block)
    most = effort.limits.iterations - effort.iterations
    for iterations, cost in optimise(block.kernel, work, aim, problem.source.largest, most):
        effort.spend(iterations, cost)
        if effort.reason_to_stop:
            break
    effort.spend_on_round(len(problem))
    solved: Floats = work.table[BETA]
    return solved


def _is_free(problem: Problem, beta: Floats) -> Bools:
    return (beta > problem.lower) & (beta < problem.upper)


def _squared(vector: Floats) -> float:
    return float(vector @ vector)
