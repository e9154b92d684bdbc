"""One working set of every variable, for a problem that is small or whose K is at hand.

A fit of many classes is hundreds of such problems. Sampling and rounds would cost each of them more
than they save.
"""

import math
from dataclasses import replace

import numpy as np

from svmstudio.svm.solver import starts
from svmstudio.svm.solver.effort import Effort
from svmstudio.svm.solver.newton import optimise
from svmstudio.svm.solver.problem import Problem, Start
from svmstudio.svm.solver.rounds import AIM_SHARE, FINEST_TOLERANCE, finer_aim, first_aim
from svmstudio.svm.solver.smo import BETA, GRADIENT, gather
from svmstudio.svm.sources import Block

_SMALL = 1_500
_MOST_AIMS = 3


def suits(problem: Problem, last: starts.WarmStart | None) -> bool:
    source = problem.source
    # In the plane and with the linear kernel, rounds cost next to nothing.
    is_small = (
        starts.ROWS_FOR_SAMPLING < len(problem) <= _SMALL
        and not source.is_cheap_to_sum
        and last is None
    )
    return source.satisfies_mercer and (is_small or source.shared is not None)


def start(
    problem: Problem, last: starts.WarmStart | None, tolerance: float, effort: Effort
) -> Start | None:
    if 8e-6 * len(problem) ** 2 > effort.limits.cache_megabytes:
        return None
    begun = starts.warm(problem, last) if last else starts.zero(problem)
    if problem.source.shared is None:
        return replace(begun, is_whole=True)
    if begun.block or (last and last.is_small_edit(begun)):
        return begun
    block = problem.source.shared()
    product = block.times(begun.beta) if last or begun.product is None else begun.product
    if problem.ridge is not None and block.slots[0] == 0:
        # SMO adds the ridge to the diagonal, and other machines are using this very matrix.
        block = Block.filled(block.cache.copy())
    return Start(begun.beta, product, block=block)


def burst_from_zero(problem: Problem, tolerance: float, most: int) -> Start:
    """Some milliseconds of SMO, and at `most` so many iterations. It is seldom short of optimal."""
    source, everything = problem.source, slice(None)
    block = source.shared() if source.shared else source.block(everything)
    work = gather(problem, everything, np.zeros(len(problem)), problem.linear, block)
    beta, gradient = work.table[BETA], work.table[GRADIENT]
    aim, spent = first_aim(problem, tolerance), 0
    for _ in range(_MOST_AIMS):
        bursts = optimise(block.kernel, work, AIM_SHARE * aim, source.largest, most - spent)
        spent += next(bursts, (0, 0.0))[0]
        product = problem.gradient(beta, gradient)
        bias = problem.bias_and_violation(beta, gradient)[0]
        finer = finer_aim(aim, tolerance, *problem.objectives(beta, product, bias))
        if not FINEST_TOLERANCE < finer < aim:
            break
        aim = finer
    source.release()
    drift = problem.rounding_error(beta) * math.sqrt(1 + spent)
    return Start(beta.copy(), product, drift, is_whole=True, iterations=spent)
