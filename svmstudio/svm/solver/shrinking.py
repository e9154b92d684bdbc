"""Chooses the variables worth optimising. Most rest at a bound, far from the margin."""

import numpy as np

from svmstudio.base.arrays import Bools, Floats, Ints
from svmstudio.svm.solver.problem import Problem, Start
from svmstudio.svm.solver.working_set import MAX_SIZE

# Up to this size, choosing costs more than it saves.
_KEPT_WHOLE = 400
# Round a guessed margin, this many rows are in doubt for each support vector.
_DOUBTFUL_PER_SUPPORT = 1.0
# A variable that moved stays this many rounds, since it often has to move back.
_ROUNDS_KEPT = 2
_NEARLY_ALL = 0.6


class Shrinker:
    """Picks each round's working set. The sets grow as rounds go by, so that the rounds end."""

    def __init__(self, problem: Problem, start: Start) -> None:
        self._problem, self._expected_margins = problem, start.expected_margins
        # Without convexity the path decides which optimum is found, so it is LIBSVM's path.
        shrinks = problem.kernel.satisfies_mercer and not start.mostly_free
        self._keeps_all = len(problem) <= (_KEPT_WHOLE if shrinks else MAX_SIZE)
        self._keeps_all |= start.known_rows is not None
        self._least, self._most = 200, 600
        self._recent: list[Floats] = []

    def guess(self, beta: Floats) -> Ints | None:
        """The first working set, where the start's guess of the margins can tell it."""
        margins, self._expected_margins = self._expected_margins, None
        if margins is None or self._keeps_all:
            return None
        self._recent = [beta]
        is_free = (beta < self._problem.upper) & (beta > self._problem.lower)
        return self._nearest_the_margin(beta, margins, is_free)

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
        # The whole set costs little more than most of it, and keeps its kernel rows.
        self._keeps_all = _NEARLY_ALL * len(problem) < len(rows) and len(problem) <= MAX_SIZE
        return slice(None) if self._keeps_all else rows

    def _nearest_the_margin(self, beta: Floats, margins: Floats, unsettled: Bools) -> Ints:
        inside = margins < 1
        unsettled |= inside == (beta == 0)
        size = self._least + _count(unsettled) + int(_DOUBTFUL_PER_SUPPORT * _count(inside))
        return _most_urgent(np.where(unsettled, np.inf, -np.abs(margins - 1)), inside, size)

    def _most_violating(self, gradient: Floats, rising: Bools, unsettled: Bools) -> Ints:
        violation = gradient * (2 * rising.view(np.int8) - 1)
        wanted = self._least + 3 * _count((violation > 0) | unsettled) // 2
        size = min(wanted, max(self._most, self._least + 2 * _count(unsettled)))
        self._least, self._most = min(int(1.3 * self._least), MAX_SIZE), self._most * 3 // 2
        # The worst pair guarantees progress.
        spread = np.ptp(violation)
        favour = (2 * spread + 1) * rising
        worst = [(violation + favour).argmax(), (violation - favour).argmax()]
        if _count(unsettled) < MAX_SIZE // 2:
            violation[unsettled] = np.inf
        elif _count(unsettled) < MAX_SIZE:
            violation[unsettled] += spread / 2
        violation[worst] = np.inf
        return _most_urgent(violation, rising, size)


def _most_urgent(urgency: Floats, in_first_group: Bools, size: int) -> Ints:
    """The `size` most urgent, with a fair number from each group, since SMO moves pairs."""
    size = min(size, MAX_SIZE)
    chosen = _largest(urgency, size)
    from_first = _count(in_first_group[chosen])
    if min(from_first, len(chosen) - from_first) < size // 5:
        scarce = (in_first_group == (2 * from_first < len(chosen))).nonzero()[0]
        urgency[scarce[_largest(urgency[scarce], size // 5)]] = np.inf
        chosen = _largest(urgency, size)
    return np.sort(chosen)


def _largest(values: Floats, count: int) -> Ints:
    if count >= len(values):
        return np.arange(len(values))
    return np.argpartition(values, -count)[-count:]


def _count(flags: Bools) -> int:
    return int(np.count_nonzero(flags))
