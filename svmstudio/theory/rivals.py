"""k-NN and the perceptron, trained on a dataset as an SVM would be, to be compared with one."""

from dataclasses import dataclass

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.monitor import Monitor
from svmstudio.data.dataset import Dataset
from svmstudio.data.scaling import Scaling, learn_scaling
from svmstudio.theory.neighbours import Neighbours
from svmstudio.theory.perceptron import primal_perceptron
from svmstudio.theory.risk import Rule


def train_neighbours(data: Dataset, scale: str, k: int, monitor: Monitor) -> Rule:
    scaling = learn_scaling(data.X, scale, impute=True)
    neighbours = Neighbours(scaling.apply(data.X), data.y, len(data.classes))
    return lambda X: neighbours.classify(scaling.apply(X), k, monitor)


@dataclass(frozen=True, eq=False)
class Perceptrons:
    """One for each class against the rest. The largest score wins."""

    scaling: Scaling
    labels: Ints  # the classes that had points
    weights: Floats  # a column for each of them
    intercepts: Floats
    settled: bool

    def scores(self, X: Floats) -> Floats:
        return self.scaling.apply(X) @ self.weights + self.intercepts

    def classify(self, X: Floats) -> Ints:
        decisions: Ints = self.labels[self.scores(X).argmax(axis=1)]
        return decisions


def train_perceptrons(data: Dataset, scale: str, monitor: Monitor) -> Perceptrons:
    """With two classes the two runs mirror each other, and so make the usual single line."""
    scaling = learn_scaling(data.X, scale, impute=True)
    X, labels = scaling.apply(data.X), np.unique(data.y)
    runs = [
        primal_perceptron(X, np.where(data.y == label, 1.0, -1.0), monitor=monitor)
        for label in labels
    ]
    weights = np.column_stack([run.weights() for run in runs])
    intercepts = np.array([run.intercept() for run in runs])
    return Perceptrons(scaling, labels, weights, intercepts, all(run.converged for run in runs))
