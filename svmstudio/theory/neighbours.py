"""The k-nearest-neighbour rule, and what is known of its risk."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.monitor import Monitor
from svmstudio.theory.distribution import Distribution
from svmstudio.theory.risk import COARSE, integrator

_NEIGHBOURS_AT_ONCE = 200_000


class Neighbours:
    """The majority among the k nearest points. The nearest one has a casting vote."""

    def __init__(self, points: Floats, labels: Ints, classes: int) -> None:
        from scipy.spatial import KDTree

        self._tree = KDTree(points)
        self._labels = labels
        self._classes = classes

    def nearest(self, queries: Floats, k: int) -> Ints:
        """For each query, the rows of its k neighbours (all rows if fewer), the nearest first."""
        _, rows = self._tree.query(queries, min(k, len(self._labels)))
        nearest: Ints = rows.reshape(len(queries), -1)
        return nearest

    def classify(self, queries: Floats, k: int, monitor: Monitor | None = None) -> Ints:
        decisions: Ints = self.classify_for_each([k], queries, monitor)[0]
        return decisions

    def classify_for_each(
        self, ks: Sequence[int], queries: Floats, monitor: Monitor | None = None
    ) -> Ints:
        """A row of decisions for each of these ascending k, from a single search."""
        decisions = np.empty((len(ks), len(queries)), np.intp)
        chunk = max(1, _NEIGHBOURS_AT_ONCE // max(*ks, self._classes))
        for start in range(0, len(queries), chunk):
            if monitor is not None:
                monitor.check()
            voters = self._labels[self.nearest(queries[start : start + chunk], max(ks))]
            # The place of each voter's class in a flat table of queries by classes.
            cells = voters + self._classes * np.arange(len(voters))[:, np.newaxis]
            votes = np.zeros(len(voters) * self._classes)
            votes[cells[:, 0]] = 0.5
            for index, (counted, k) in enumerate(pairwise([0, *ks])):
                votes += np.bincount(cells[:, counted:k].ravel(), minlength=len(votes))
                decisions[index, start : start + chunk] = votes.reshape(len(voters), -1).argmax(1)
        return decisions


def cover_hart_ceiling(bayes_risk: float) -> float:
    """The most that 1-NN's risk can be as n → ∞: 2R*(1 − R*) for two classes."""
    return 2 * bayes_risk * (1 - bayes_risk)


def stone_k(count: int) -> int:
    """The odd number nearest √n. It grows without limit while k/n → 0, as Stone requires."""
    return math.isqrt(count) | 1


@lru_cache(maxsize=500)
def neighbour_trial(distribution: Distribution, count: int, repeat: int) -> tuple[float, float]:
    """The true risks of 1-NN and of k-NN with k ≈ √n."""
    sample = distribution.fresh_sample(count, repeat)
    nodes = integrator(distribution, COARSE)
    rule = Neighbours(sample.X, sample.y, len(sample.classes))
    nearest, several = rule.classify_for_each([1, stone_k(count)], nodes.nodes)
    return nodes.risk_of_decisions(nearest).value, nodes.risk_of_decisions(several).value
