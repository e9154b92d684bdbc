"""Chooses the variables worth optimising. Most rest at a bound, far from the margin."""

import numpy as np

from svmstudio.base.arrays import Bools, Floats, Ints
from svmstudio.svm.solver.problem import Problem
from svmstudio.svm.solver.working_set import MAX_SIZE

BAND = 0.6
LEAST = 192
SPARE = 1.5
CAP0 = 600


def most_violating(problem: Problem, beta: Floats, gradient: Floats, least: int, most: int) -> Ints:
    """The free variables, the violators, and those nearest to violating. G is centred on b."""
    can_rise, can_fall = beta < problem.upper, beta > problem.lower
    free = can_rise & can_fall
    rising = can_rise & (~can_fall | (gradient > 0))
    urgency = np.where(rising, gradient, -gradient)
    free_count = int(np.count_nonzero(free))
    wanted = least + SPARE * np.count_nonzero((urgency > 0) | free)
    size = int(min(wanted, max(most, 2 * free_count + least), MAX_SIZE))
    worst = [np.where(side, urgency, -np.inf).argmax() for side in (rising, ~rising)]
    if free_count < 0.9 * size:
        urgency[free] = np.inf
    urgency[worst] = np.inf
    return _best_of_both(urgency, rising, size)


def nearest_the_margin(problem: Problem, beta: Floats, margins: Floats) -> Ints:
    """The variables that are most in doubt when `margins` is a guess of y·f at the optimum."""
    free = (beta < problem.upper) & (beta > problem.lower)
    inside = margins < 1
    size = LEAST + np.count_nonzero(free) + BAND * np.count_nonzero(inside)
    urgency = np.where(free | (inside == (beta == 0)), np.inf, -np.abs(margins - 1))
    return _best_of_both(urgency, inside, int(min(size, MAX_SIZE)))


def _best_of_both(urgency: Floats, in_first: Bools, size: int) -> Ints:
    """The `size` most urgent, with at least a quarter from each group, since SMO moves pairs."""
    if size >= len(urgency):
        return np.arange(len(urgency))
    for group in (in_first.nonzero()[0], (~in_first).nonzero()[0]):
        urgency[group[_largest(urgency[group], size // 4)]] = np.inf
    return np.sort(_largest(urgency, size))


def _largest(values: Floats, count: int) -> Ints:
    if count >= len(values):
        return np.arange(len(values))
    return np.argpartition(values, -count)[-count:]
