"""Rosenblatt's perceptron.

It visits the points in order, again and again. At each one with y·f(x) ≤ 0 it sets
w += y·x and b += y·R², where R = max‖x‖ (Cristianini and Shawe-Taylor 2000, chapter 2).
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings, Slider, Sweep
from svmstudio.data.scaling import IMPUTE, SCALE
from svmstudio.data.vocabulary import TEXT_PARAMETERS
from svmstudio.learners.learner import Estimator, ScikitLearner

MISTAKES = Slider(
    "mistakes",
    "Most mistakes",
    default=1_000,
    low=1,
    high=100_000,
    whole=True,
    log=True,
    span=(1, 10_000),
    sweep=Sweep(10, 6, (1, 3, 10, 30, 100, 300, 1_000, 3_000, 10_000, 30_000, 100_000)),
    tooltip="Where no line parts the classes, training ends after this many corrections",
)

# scikit-learn's perceptron moves b by y, not y·R², and counts passes, not mistakes.
_SCRIPT = """\
class Perceptron(ClassifierMixin, BaseEstimator):
    def __init__(self, mistakes):
        self.mistakes = mistakes

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        self.lines_ = [self.line(X, np.where(y == k, 1.0, -1.0)) for k in self.classes_]
        return self

    def line(self, X, signs):
        w, b, row, squared_radius = np.zeros(X.shape[1]), 0.0, -1, (X**2).sum(axis=1).max()
        for _ in range(self.mistakes):
            wrong = np.flatnonzero(signs * (X @ w + b) <= 0)
            if not len(wrong):
                break
            row = wrong[np.searchsorted(wrong, row + 1) % len(wrong)]
            w, b = w + signs[row] * X[row], b + signs[row] * squared_radius
        return w, b

    def decision_function(self, X):
        scores = np.column_stack([X @ w + b for w, b in self.lines_])
        return scores[:, 1] if len(self.lines_) == 2 else scores

    def predict(self, X):
        return np.argmax([X @ w + b for w, b in self.lines_], axis=0)
"""


class Perceptron(ScikitLearner):
    name = "perceptron"
    title = "Perceptron"
    caption = "Moves a line at each mistake"
    parameters = (MISTAKES, SCALE, IMPUTE, *TEXT_PARAMETERS)
    scored_by = "decision_function"
    has_probabilities = False
    takes_sparse = False
    remedy = "Its last line misses the points. Standardise the features, or try another learner."

    @classmethod
    def estimator(cls, settings: Settings) -> Estimator:
        return Estimator("Perceptron", {"mistakes": settings[MISTAKES]}, source=_SCRIPT)

    def build(self, settings: Settings) -> Any:
        return _Lines(settings[MISTAKES])

    def train(
        self, estimator: Any, X: Floats, y: Ints, weights: Floats | None, monitor: Monitor
    ) -> None:
        # With two classes the two runs would mirror each other.
        for label in [1] if y.max() == 1 else range(y.max() + 1):
            estimator.add(X, np.where(y == label, 1.0, -1.0), monitor)

    def unsettled(self, estimator: Any) -> str:
        cause = f"The perceptron had not settled after {estimator.limit:,} mistakes"
        return "" if estimator.settled else f"{cause}; its last line counts."


class _Lines:
    """One for each class against the rest. The largest score wins."""

    def __init__(self, limit: int) -> None:
        self.limit, self.settled = limit, True
        self._lines: list[tuple[Floats, float]] = []

    def add(self, X: Floats, signs: Floats, monitor: Monitor) -> None:
        w, b, _, settled = train_line(X, signs, 1.0, self.limit, monitor)
        self._lines.append((w, b))
        self.settled &= settled

    def decision_function(self, X: Floats) -> Floats:
        return np.column_stack([X @ w + b for w, b in self._lines])


def train_line(
    X: Floats, signs: Floats, rate: float, limit: int, monitor: Monitor
) -> tuple[Floats, float, Ints, bool]:
    """w, b, the row of each mistake in order, and whether no mistake is left."""
    squared_radius = float((X**2).sum(axis=1).max())
    w, b = np.zeros(X.shape[1]), 0.0

    def update(row: int) -> Floats:
        nonlocal w, b
        w = w + rate * signs[row] * X[row]
        b += rate * signs[row] * squared_radius
        scores: Floats = X @ w + b
        return scores

    mistakes, settled = correct_mistakes(update, signs, limit, monitor)
    return w, b, mistakes, settled


def correct_mistakes(
    update: Callable[[int], Floats], signs: Floats, limit: int, monitor: Monitor
) -> tuple[Ints, bool]:
    """Call `update`, which returns the new f of every row, on each mistake in turn."""
    mistakes: list[int] = []
    wrong = np.arange(len(signs))
    while len(wrong) and len(mistakes) < limit:
        monitor.check()
        # f changes only at a mistake, so the visit can jump straight to the next one.
        following = np.searchsorted(wrong, mistakes[-1] + 1 if mistakes else 0)
        mistakes.append(int(wrong[following % len(wrong)]))
        wrong = np.flatnonzero(~(signs * update(mistakes[-1]) > 0))
    return np.array(mistakes, dtype=np.intp), len(wrong) == 0
