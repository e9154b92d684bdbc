"""Chooses the variables worth optimising. Most rest at a bound, far from the margin."""

import math

import numpy as np

from svmstudio.base.arrays import Bools, Floats, Ints
from svmstudio.svm.solver.problem import Problem, Start
from svmstudio.svm.solver.smo import MAX_SIZE

# Up to this size, choosing costs more than it saves.
_KEPT_WHOLE = 400
# However small a cache is asked for, a set may be this large: 8 MB.
_LEAST_ROOM = 1_000
# Above this share the whole set costs little more, and keeps its kernel rows between rounds.
_NEARLY_ALL = 0.6
# A variable that moved stays this many rounds, since it often has to move back.
_ROUNDS_KEPT = 2
# A set has some spare places for rows that are about to violate, and a cap, since after a poor
# start most violations vanish by themselves. Both grow with each round, so that the rounds end.
_SPARE, _SPARE_GROWTH = 200, 1.3
_CAP, _CAP_GROWTH = 600, 1.5
# Places for each violating or unsettled variable: the extra ones go to those that come next.
_PLACES_PER_VIOLATOR = 1.25
# SMO moves pairs, so those that want to rise and those that want to fall each get a fifth at least.
_FAIR_PART = 5


class Shrinker:
    """Picks each round's working set."""

    def __init__(self, problem: Problem, start: Start, cache_megabytes: float) -> None:
        self._problem, self._residuals = problem, start.residuals
        self._most = int(min(MAX_SIZE, max(_LEAST_ROOM, math.sqrt(cache_megabytes * 1e6 / 8))))
        # Without convexity the path decides which optimum is found, so it is LIBSVM's path.
        shrinks = problem.source.satisfies_mercer and not start.is_whole
        self._keeps_all = len(problem) <= (_KEPT_WHOLE if shrinks else self._most)
        self._keeps_all |= start.block is not None
        self._spare, self._cap = _SPARE, _CAP
        self._recent: list[Floats] = []

    def guess(self, beta: Floats) -> Ints | None:
        """The first working set, where the start's guess of the residuals can tell it."""
        residuals, self._residuals = self._residuals, None
        if residuals is None or self._keeps_all:
            return None
        self._recent = [beta]
        bounds = self._problem.bounds_towards(residuals)
        unsettled, is_support = beta != bounds, bounds != 0
        # Round a guessed margin, about one row is in doubt for each support vector.
        size = min(self._most, self._spare + _count(unsettled) + _count(is_support))
        return _most_urgent(np.where(unsettled, np.inf, -np.abs(residuals)), is_support, size)

    def choose(self, beta: Floats, gradient: Floats) -> Ints | slice:
        """The rows of the next working set. `gradient` is measured from the bias."""
        problem = self._problem
        if self._keeps_all:
            return slice(None)
        if (rows := self.guess(beta)) is not None:
            return rows
        can_rise, can_fall = beta < problem.upper, beta > problem.lower
        unsettled = can_rise & can_fall
        for earlier in self._recent:
            unsettled |= earlier != beta
        self._recent = [*self._recent, beta][-_ROUNDS_KEPT:]
        rows = self._most_violating(gradient, can_rise & (~can_fall | (gradient > 0)), unsettled)
        self._keeps_all = _NEARLY_ALL * len(problem) < len(rows) and len(problem) <= self._most
        return slice(None) if self._keeps_all else rows

    def _most_violating(self, gradient: Floats, rising: Bools, unsettled: Bools) -> Ints:
        violation = gradient * (2 * rising.view(np.int8) - 1)
        wanted = self._spare + int(_PLACES_PER_VIOLATOR * _count((violation > 0) | unsettled))
        # The cap gives way where the unsettled would take more than half of the places.
        size = min(wanted, self._most, max(self._cap, self._spare + 2 * _count(unsettled)))
        self._spare = min(int(_SPARE_GROWTH * self._spare), self._most)
        self._cap = min(int(_CAP_GROWTH * self._cap), self._most)
        # The worst pair of each part guarantees progress.
        spread = np.ptp(violation)
        favour = (2 * spread + 1) * rising
        worst = [
            (part.start or 0) + urgency[part].argmax()
            for urgency in (violation + favour, violation - favour)
            for part, _ in self._problem.parts
        ]
        # The unsettled all stay while there is room, and are merely preferred once it runs short.
        if _count(unsettled) < self._most // 2:
            violation[unsettled] = np.inf
        elif _count(unsettled) < self._most:
            violation[unsettled] += spread / 2
        violation[worst] = np.inf
        return _most_urgent(violation, rising, size)


def _most_urgent(urgency: Floats, in_first_group: Bools, size: int) -> Ints:
    """The `size` most urgent, with a fair number from each group."""
    chosen = _largest(urgency, size)
    from_first = _count(in_first_group[chosen])
    if min(from_first, len(chosen) - from_first) < size // _FAIR_PART:
        scarce = (in_first_group == (2 * from_first < len(chosen))).nonzero()[0]
        urgency[scarce[_largest(urgency[scarce], size // _FAIR_PART)]] = np.inf
        chosen = _largest(urgency, size)
    return np.sort(chosen)


def _largest(values: Floats, count: int) -> Ints:
    if count >= len(values):
        return np.arange(len(values))
    return np.argpartition(values, -count)[-count:]


def _count(flags: Bools) -> int:
    return int(np.count_nonzero(flags))
