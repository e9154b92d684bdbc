"""From scores to probabilities, and from probabilities to a prediction."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from svmstudio.base.arrays import Floats, Ints

# A machine's positive class, and its negative class or None for all the rest.
ClassPair = tuple[int, int | None]

# These three are LIBSVM's, so that svm-predict gives the same numbers for the same model.
LEAST_PAIRWISE = 1e-7
COUPLING_TOLERANCE = 0.005  # divided by the number of classes
MOST_SWEEPS = 100

LARGEST_LOG_ODDS = 700.0  # exp overflows not far beyond
_VALUES_PER_BLOCK = 500_000


class Calibration(ABC):
    """How a model's scores stand for probabilities."""

    @abstractmethod
    def probabilities(self, scores: Floats) -> Floats:
        """The last axis holds the scores, and in the result the classes."""

    @abstractmethod
    def score_at(self, probability: float) -> float:
        """Of two classes: the f at which the second has this probability."""


@dataclass(frozen=True, eq=False)
class Sigmoids(Calibration):
    """Platt's: for each machine, the log-odds of its positive class are slope·f + offset."""

    pairs: tuple[ClassPair, ...]
    slopes: Floats
    offsets: Floats
    order: tuple[int, ...] = ()  # of the classes in a sweep, where it is not the sorted one

    def probabilities(self, scores: Floats) -> Floats:
        log_odds = scores * self.slopes + self.offsets
        if len(self.pairs) == 1:
            return sigmoid(np.concatenate([-log_odds, log_odds], axis=-1))
        wins = sigmoid(log_odds)
        if self.pairs[0][1] is None:
            shares: Floats = wins / wins.sum(axis=-1, keepdims=True)
            return shares
        sides = np.array(self.pairs).T
        rows, count = wins.reshape(-1, len(self.pairs)), int(sides.max()) + 1
        blocks = np.array_split(rows, 1 + len(rows) * count**2 // _VALUES_PER_BLOCK)
        order = self.order or range(count)
        coupled = np.concatenate([_coupled(block.T, sides, order).T for block in blocks])
        return coupled.reshape(*scores.shape[:-1], count)

    def score_at(self, probability: float) -> float:
        slope, rise = float(self.slopes[0]), logit(probability) - float(self.offsets[0])
        return rise / slope if slope else math.nan


@dataclass(frozen=True)
class Threshold:
    """One class is predicted wherever it has at least this probability."""

    positive: int
    probability: float


def likeliest(probabilities: Floats, threshold: Threshold | None) -> Ints:
    """The prediction. Below a threshold, it is the likeliest of the other classes."""
    winners: Ints = standings(probabilities, threshold).argmax(axis=-1)
    return winners


def standings(probabilities: Floats, threshold: Threshold | None) -> Floats:
    """The probabilities, with a positive class moved above or below all the others."""
    if threshold is None:
        return probabilities
    moved = probabilities.copy()
    is_reached = probabilities[..., threshold.positive] >= threshold.probability
    moved[..., threshold.positive] = np.where(is_reached, 2.0, -1.0)
    return moved


def cut(calibration: Calibration, threshold: Threshold | None) -> float:
    """Of two classes: the f at which the prediction changes."""
    if threshold is None:
        return calibration.score_at(0.5)
    wanted = threshold.probability
    return calibration.score_at(wanted if threshold.positive else 1 - wanted)


def sigmoid(log_odds: Floats) -> Floats:
    odds_against: Floats = np.exp(-np.maximum(log_odds, -LARGEST_LOG_ODDS))
    return 1 / (1 + odds_against)


def logit(probability: float) -> float:
    if not 0 < probability < 1:
        return math.copysign(LARGEST_LOG_ODDS, probability - 0.5)
    return math.log(probability) - math.log1p(-probability)


def _coupled(wins: Floats, sides: Ints, order: Sequence[int]) -> Floats:
    """The p that minimises Σ(rⱼᵢpᵢ − rᵢⱼpⱼ)² = pᵀQp, where rᵢⱼ is P(i | i or j).

    It is the second method of Wu, Lin and Weng (2004), by their sweeps over the classes.
    The last axis is the row.
    """
    count = len(order)
    r = np.zeros((count, count, wins.shape[1]))
    wins = wins.clip(LEAST_PAIRWISE, 1 - LEAST_PAIRWISE)
    r[sides[0], sides[1]], r[sides[1], sides[0]] = wins, 1 - wins
    Q = -r * r.swapaxes(0, 1)
    Q[np.diag_indices(count)] = (r * r).sum(axis=0)
    p = np.full((count, wins.shape[1]), 1 / count)
    p[:, np.isnan(wins).any(axis=0)] = np.nan
    for _ in range(MOST_SWEEPS):
        Qp = np.einsum("ijn,jn->in", Q, p)
        is_open = np.abs(Qp - (p * Qp).sum(axis=0)).max(axis=0) >= COUPLING_TOLERANCE / count
        if not is_open.any():
            break
        for c in order:
            step = is_open * ((p * Qp).sum(axis=0) - Qp[c]) / Q[c, c]
            p[c] += step
            p /= 1 + step
            Qp = (Qp + step * Q[c]) / (1 + step)
    return p
