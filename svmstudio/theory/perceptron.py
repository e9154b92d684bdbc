"""Runs of the perceptron that can be replayed, in its primal and its dual form, at any rate η."""

import math
from dataclasses import dataclass

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.monitor import Monitor
from svmstudio.learners.perceptron import correct_mistakes, train_line
from svmstudio.svm.kernels import Kernel
from svmstudio.svm.kernels.standard import Linear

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
    _, _, mistakes, converged = train_line(X, signs, rate, max_mistakes, monitor or Monitor())
    radius = math.sqrt((X**2).sum(axis=1).max())
    return PerceptronRun(X, signs, Linear(), rate, radius, mistakes, converged)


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

    mistakes, converged = correct_mistakes(update, signs, max_mistakes, monitor or Monitor())
    return PerceptronRun(X, signs, kernel, rate, math.sqrt(squared_radius), mistakes, converged)


def novikoff_bound(radius: float, margin: float) -> float:
    """The most mistakes possible where some hyperplane has this geometric margin."""
    return (2 * radius / margin) ** 2
