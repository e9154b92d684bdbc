"""Rosenblatt's perceptron, in its primal and its dual form.

It visits the points in order, again and again. At each one with y·f(x) ≤ 0 it sets
w += η·y·x and b += η·y·R², where R = max‖x‖ (Cristianini and Shawe-Taylor 2000, chapter 2).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.monitor import Monitor
from svmstudio.svm.kernels import Kernel
from svmstudio.svm.kernels.linear import Linear

MAX_MISTAKES = 1000


@dataclass(frozen=True, eq=False)
class PerceptronRun:
    """Every state of one run. `step` counts the mistakes made so far; None is the last state."""

    X: Floats
    signs: Floats
    kernel: Kernel
    rate: float
    radius: float  # R, in the kernel's feature space
    mistakes: Ints  # the row of each mistake, in order
    converged: bool

    def alpha(self, step: int | None = None) -> Floats:
        """η times the number of mistakes on each row."""
        counts = np.bincount(self.mistakes[:step], minlength=len(self.X))
        return self.rate * counts.astype(np.float64)

    def intercept(self, step: int | None = None) -> float:
        return float(self.alpha(step) @ self.signs) * self.radius**2

    def weights(self, step: int | None = None) -> Floats:
        """w, which has a meaning for the linear kernel only."""
        return (self.alpha(step) * self.signs) @ self.X

    def scores(self, points: Floats, step: int | None = None) -> Floats:
        coefficients = self.alpha(step) * self.signs
        used = np.flatnonzero(coefficients)
        similarities = self.kernel.matrix(points, self.X[used])
        return similarities @ coefficients[used] + self.intercept(step)


def primal_perceptron(
    X: Floats,
    signs: Floats,
    rate: float = 1.0,
    max_mistakes: int = MAX_MISTAKES,
    monitor: Monitor | None = None,
) -> PerceptronRun:
    """Learn w and b directly."""
    squared_radius = float((X**2).sum(axis=1).max())
    w, b = np.zeros(X.shape[1]), 0.0

    def update(row: int) -> Floats:
        nonlocal w, b
        w = w + rate * signs[row] * X[row]
        b += rate * signs[row] * squared_radius
        scores: Floats = X @ w + b
        return scores

    mistakes, converged = _correct_mistakes(update, signs, max_mistakes, monitor)
    return PerceptronRun(X, signs, Linear(), rate, math.sqrt(squared_radius), mistakes, converged)


def dual_perceptron(
    X: Floats,
    signs: Floats,
    kernel: Kernel,
    rate: float = 1.0,
    max_mistakes: int = MAX_MISTAKES,
    monitor: Monitor | None = None,
) -> PerceptronRun:
    """Learn one α for each point, seeing the points only through the kernel."""
    own_argument = np.zeros(len(X)) if kernel.uses_distance else (X**2).sum(axis=1)
    squared_radius = max(0.0, float(kernel.profile(own_argument).max()))
    scores: Floats = np.zeros(len(X))

    def update(row: int) -> Floats:
        nonlocal scores
        similarities = kernel.matrix(X, X[[row]])[:, 0]
        scores += rate * signs[row] * (similarities + squared_radius)
        return scores

    mistakes, converged = _correct_mistakes(update, signs, max_mistakes, monitor)
    return PerceptronRun(X, signs, kernel, rate, math.sqrt(squared_radius), mistakes, converged)


def novikoff_bound(radius: float, margin: float) -> float:
    """The most mistakes possible where some hyperplane has this geometric margin."""
    return (2 * radius / margin) ** 2


def _correct_mistakes(
    update: Callable[[int], Floats], signs: Floats, limit: int, monitor: Monitor | None
) -> tuple[Ints, bool]:
    """Call `update`, which returns the new f of every row, on each mistake in turn."""
    mistakes: list[int] = []
    wrong = np.arange(len(signs))
    while len(wrong) and len(mistakes) < limit:
        if monitor is not None:
            monitor.check()
        # f changes only at a mistake, so the visit can jump straight to the next one.
        following = np.searchsorted(wrong, mistakes[-1] + 1 if mistakes else 0)
        mistakes.append(int(wrong[following % len(wrong)]))
        wrong = np.flatnonzero(~(signs * update(mistakes[-1]) > 0))
    return np.array(mistakes, dtype=np.intp), len(wrong) == 0
