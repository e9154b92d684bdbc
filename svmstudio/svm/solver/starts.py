"""Feasible starting points: from a guess of the margins, or from the last solution."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from svmstudio.base.arrays import Bools, Floats, Ints
from svmstudio.svm.expansion import expand
from svmstudio.svm.solver.problem import EPSILON, Problem, Solution, Start, nonzero_rows


def from_zero(problem: Problem) -> Start:
    return Start(np.zeros(len(problem)), product=np.zeros(len(problem)))


def from_margins(problem: Problem, margins: Floats) -> Start:
    """The β that the KKT conditions would give if `margins` were y·f at the optimum."""
    if problem.is_hard:
        beta = np.zeros(len(problem))
    elif problem.squared:
        beta = problem.signs * problem.costs * np.maximum(1 - margins, 0)
    else:
        beta = np.where(margins < 1, problem.lower + problem.upper, 0.0)
    return Start(balanced(problem, beta, margins), expected_margins=margins)


@dataclass(frozen=True, eq=False)
class Earlier:
    """A solved problem, and how the rows of a new one descend from its rows."""

    problem: Problem
    solution: Solution
    origins: Ints  # each new row's earlier row, or −1
    unmoved: Bools  # whether the new row is where its origin was
    points_of: Callable[[Ints], Floats]  # the points of some earlier rows


def from_earlier(problem: Problem, earlier: Earlier) -> Start:
    old, solution, origins = earlier.problem, earlier.solution, earlier.origins
    inherits = (origins >= 0) & (old.signs[origins] == problem.signs)
    inherited = solution.beta[origins] * inherits
    old_product = solution.product[origins]
    margins = np.where(inherits, problem.signs * (old_product + solution.bias), 1.0)
    beta, growth = _for_new_costs(problem, inherited, old.costs[origins])
    beta = balanced(problem, beta, margins)

    kept = inherits & earlier.unmoved
    change = beta - growth * inherited * kept
    withdrawn = growth * solution.beta
    withdrawn[origins[kept]] = 0.0
    changed = (np.abs(change) > 4 * EPSILON * np.abs(beta)).nonzero()[0]
    gone, fresh, support = nonzero_rows(withdrawn), (~kept).nonzero()[0], nonzero_rows(beta)
    if problem.kernel != old.kernel or 2 * (len(changed) + len(gone) + len(fresh)) > len(support):
        return Start(beta, expected_margins=margins)

    # A small edit patches Kβ with a few kernel rows, and a new C only rescales it.
    kernel, points = problem.kernel, problem.points
    centres = np.concatenate([points[changed], earlier.points_of(gone)])
    coefficients = np.concatenate([change[changed], -withdrawn[gone]])
    product = growth * old_product + expand(kernel, centres, coefficients, points)
    if len(fresh):
        product[fresh] = expand(kernel, points[support], beta[support], points[fresh])
    drift = growth * solution.drift + problem.rounding_error(beta) + old.rounding_error(withdrawn)
    start = Start(beta, product, drift, None if 0.8 < growth < 1.25 else margins)
    is_same_matrix = not len(fresh) and np.array_equal(origins, np.arange(len(old)))
    if is_same_matrix and not problem.squared:
        return replace(start, known_rows=solution.known_rows)
    return start


def _for_new_costs(problem: Problem, beta: Floats, old_costs: Floats) -> tuple[Floats, float]:
    """β for the new C, and the factor by which most of it grew."""
    if np.array_equal(old_costs, problem.costs):
        return beta, 1.0
    bounded = np.count_nonzero(np.abs(beta) >= old_costs)
    # A free α depends on C only through the bounded ones, so a few of those change little.
    if problem.is_hard or 4 * bounded <= np.count_nonzero(beta != 0):
        return np.clip(beta, problem.lower, problem.upper), 1.0
    largest = np.abs(beta).argmax()
    return beta / old_costs * problem.costs, float(problem.costs[largest] / old_costs[largest])


def balanced(problem: Problem, beta: Floats, margins: Floats) -> Floats:
    """β with Σβ = 0, restored by lowering α on the heavier side, nearest the margin first."""
    excess = float(beta.sum())
    rounding = 1e-15 * float(np.abs(beta).sum())
    if abs(excess) <= rounding:
        return beta
    givers = (beta * excess > 0).nonzero()[0]
    beta = beta.copy()
    if problem.squared or problem.is_hard:
        beta[givers] *= max(0.0, 1 - excess / beta[givers].sum())
        return beta
    givers = givers[np.argsort(-margins[givers])]
    alpha = np.abs(beta[givers])
    left = np.cumsum(alpha) - abs(excess)
    beta[givers] = np.sign(excess) * np.where(
        left >= alpha - rounding, alpha, np.where(left <= rounding, 0.0, left)
    )
    return beta
