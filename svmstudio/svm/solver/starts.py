"""Feasible starting points: from nothing, a sample, or the last solution."""

import math
from dataclasses import dataclass, replace

import numpy as np

from svmstudio.base.arrays import Bools, Floats, Ints
from svmstudio.base.compiling import compiled
from svmstudio.svm.report import Status
from svmstudio.svm.solver.effort import Effort
from svmstudio.svm.solver.problem import EPSILON, Bias, Problem, Solution, Start, bias_of
from svmstudio.svm.solver.rounds import Rounds

# A larger problem starts from a rough solution for every fourth row. A small class is kept whole.
ROWS_FOR_SAMPLING, _SAMPLE_STRIDE, _SMALL_CLASS, _SAMPLE_TOLERANCE = 500, 4, 100, 0.1


def cold(problem: Problem, effort: Effort) -> Start:
    """From the residuals of a sample's solution, which tell the variables that are in doubt."""
    is_hard = problem.ridge is None and not problem.is_boxed  # A sample's margin is too wide.
    if len(problem) <= ROWS_FOR_SAMPLING or is_hard or not problem.source.satisfies_mercer:
        return zero(problem)
    rows, sample = _stratified_sample(problem)
    rough = Rounds(sample, cold(sample, effort), effort).solve(_SAMPLE_TOLERANCE)
    beta = np.zeros(len(problem))
    beta[rows] = rough.beta
    # The sample keeps the parts in order, so each variable takes the bias of its first or last.
    bias = bias_of(rough.bias, np.where(problem.upper > 0, 0, -1)) if problem.split else rough.bias
    fallback = _shrunk(problem, beta, bias)
    if rough.report.status != Status.CONVERGED:
        return replace(zero(problem), fallback=fallback)
    if np.mean((rough.beta > sample.lower) & (rough.beta < sample.upper)) > 0.5:
        # The sample was learnt by heart, which says little about the other rows.
        return replace(zero(problem), is_whole=True, fallback=fallback)
    residuals = problem.linear - problem.source.times(beta) - bias
    guess = balanced(problem, problem.beta_for(residuals), residuals)
    return Start(guess, residuals=residuals, fallback=fallback)


def _shrunk(problem: Problem, beta: Floats, bias: Bias) -> tuple[Floats, Bias]:
    """A sample's f, scaled down until β is within the bounds. That keeps its boundary."""
    excess = max(1.0, float((np.abs(beta) / (problem.upper - problem.lower)).max()))
    return balanced(problem, beta / excess, problem.linear), bias / excess


def zero(problem: Problem) -> Start:
    zeros = np.zeros(len(problem))
    if problem.total or problem.split:
        return Start(balanced(problem, zeros, problem.linear))
    return Start(zeros, product=zeros.copy())


def _stratified_sample(problem: Problem) -> tuple[Ints, Problem]:
    """Some variables of each sign, and the problem in which they stand for all of that sign."""
    groups = [g for side in (problem.upper > 0, problem.upper == 0) if len(g := side.nonzero()[0])]
    chosen = [group[:: _SAMPLE_STRIDE if len(group) > _SMALL_CLASS else 1] for group in groups]
    rows, sizes = np.concatenate(chosen), list(map(len, chosen))
    weights = np.repeat(np.divide(list(map(len, groups)), sizes), sizes)
    bounds = problem.lower[rows] * weights, problem.upper[rows] * weights
    ridge = None if problem.ridge is None else problem.ridge[rows] / weights
    source = problem.source.take(rows)
    split = (sizes[0] if problem.split else 0), problem.split_total
    return rows, Problem(source, problem.linear[rows], *bounds, problem.total, ridge, *split)


@dataclass(frozen=True, eq=False)
class WarmStart:
    """A solved problem, and which of its variables those of a new problem were."""

    problem: Problem
    solution: Solution
    origins: Ints  # each new variable's old one, or −1
    unmoved: Bools  # whether its row of the data is as it was

    def is_small_edit(self, start: Start) -> bool:
        """Whether rows changed, yet so few that `warm` could patch Kβ."""
        is_same = len(self.origins) == len(self.problem) and self.unmoved.all()
        return start.product is not None and not is_same


def warm(problem: Problem, last: WarmStart) -> Start:
    old, solution, origins = last.problem, last.solution, last.origins
    matches = (origins >= 0) & ((old.upper[origins] > 0) == (problem.upper > 0))
    old_beta, old_product = solution.beta[origins] * matches, solution.product[origins]
    residuals = (problem.linear - old_product - bias_of(solution.bias, origins)) * matches
    beta, growth = _for_new_costs(problem, old_beta, old.costs[origins])
    beta = balanced(problem, beta, residuals)

    # A small edit patches Kβ with a few kernel rows, and a new C only rescales it.
    kept = matches & last.unmoved
    change = beta - growth * old_beta * kept
    change *= np.abs(change) > 4 * EPSILON * np.abs(beta)
    withdrawn = growth * solution.beta
    withdrawn[origins[kept]] = 0.0
    fresh = (~kept).nonzero()[0]
    is_small = 2 * (_nonzeros(change) + _nonzeros(withdrawn) + len(fresh)) <= _nonzeros(beta)
    patch = problem.source.patch(change, old.source, withdrawn) if is_small else None
    if patch is None:
        return Start(beta, residuals=residuals)
    product = growth * old_product + patch
    if len(fresh):
        product[fresh] = problem.source.times(beta, fresh)
    drift = growth * solution.drift + problem.rounding_error(beta) + old.rounding_error(withdrawn)
    is_same = solution.block and not len(fresh) and np.array_equal(origins, np.arange(len(old)))
    block = solution.block if is_same else None
    # While C is nearly the same, the gradient picks a better working set than the old residuals.
    return Start(beta, product, drift, None if 0.8 < growth < 1.25 else residuals, block=block)


def _for_new_costs(problem: Problem, beta: Floats, old_costs: Floats) -> tuple[Floats, float]:
    """β for the new C, and the factor by which most of it grew."""
    costs = problem.costs
    if (old_costs == costs).all():
        return beta, 1.0
    # A free β depends on C only through the bounded ones, so a few of those change little.
    if 4 * np.count_nonzero(np.abs(beta) >= old_costs) <= _nonzeros(beta):
        return np.clip(beta, problem.lower, problem.upper), 1.0
    largest = np.abs(beta).argmax()
    return beta / old_costs * costs, float(costs[largest] / old_costs[largest])


def balanced(problem: Problem, beta: Floats, residuals: Floats) -> Floats:
    """β with the right total in each part."""
    parts = [
        _with_total(beta[part], total, problem.lower[part], problem.upper[part], residuals[part])
        for part, total in problem.parts
    ]
    return np.concatenate(parts) if problem.split else parts[0]


def _with_total(
    beta: Floats, total: float, lower: Floats, upper: Floats, residuals: Floats
) -> Floats:
    """It is restored by shrinking the heavier side, nearest the margin first."""
    excess = float(beta.sum()) - total
    rounding = 1e-15 * float(np.abs(beta).sum())
    if abs(excess) <= rounding:
        return beta
    side, givers, beta = math.copysign(1, excess), (beta * excess > 0).nonzero()[0], beta.copy()
    limits = np.zeros(len(beta))
    if total and abs(beta[givers].sum()) < abs(excess):
        # Shrinking is not enough, so any variable may go as far as its bound.
        limits = lower if excess > 0 else upper
        givers = (beta != limits).nonzero()[0]
    elif math.isinf(upper[0] - lower[0]):
        beta[givers] *= max(0.0, 1 - excess / beta[givers].sum())
        return beta
    _give(beta, givers[(side * residuals[givers]).argsort()], limits, excess, rounding)
    return beta


@compiled
def _give(beta: Floats, givers: Ints, limits: Floats, excess: float, rounding: float) -> None:
    """One giver after another moves towards its limit, until the excess is gone."""
    for k in givers:
        if abs(excess) <= rounding:
            break
        if abs(beta[k] - limits[k]) > abs(excess) + rounding:
            beta[k] -= excess
            break
        excess -= beta[k] - limits[k]
        beta[k] = limits[k]


def _nonzeros(values: Floats) -> int:
    return int(np.count_nonzero(values != 0))
