"""Fills numba's disk cache by using the compiled functions once. Quick when the cache is full."""

from collections.abc import Iterable

import numpy as np

from svmstudio.base.parameters import Settings
from svmstudio.data.dataset import Dataset, numbered_features
from svmstudio.data.projection import Plane
from svmstudio.svm.kernels import KERNELS
from svmstudio.svm.training import train


def warm_up() -> None:
    for features in (2, 10):
        _use(features, KERNELS)


def _use(features: int, kernels: Iterable[str]) -> None:
    X, axis = np.random.default_rng(0).normal(size=(100, features)), np.linspace(-1, 1, 50)
    data = Dataset(X, np.arange(len(X)) % 2, ("A", "B"), numbered_features(features))
    for kernel in kernels:
        model = train(data, Settings(kernel=kernel, C=10)).model
        model.scores(np.tile(X, (50, 1)))
        model.scores_on_grid(Plane(X[0], *np.eye(features)[:2]), axis, axis)


if __name__ == "__main__":
    _use(2, ["rbf"])
    # A window that waits for this process goes on at its first line.
    print("The solver is compiled. Compiling the other kernels and methods.", flush=True)
    warm_up()
