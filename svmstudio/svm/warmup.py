"""Fills numba's disk cache by using every compiled function once. Quick when the cache is full."""

import numpy as np

from svmstudio.base.parameters import Settings
from svmstudio.data.dataset import Dataset, numbered_features
from svmstudio.data.projection import Plane
from svmstudio.svm.kernels import KERNELS
from svmstudio.svm.training import train


def warm_up() -> None:
    random = np.random.default_rng(0)
    axis = np.linspace(-1, 1, 50)
    for features in (2, 10):
        X = random.normal(size=(100, features))
        data = Dataset(X, np.arange(len(X)) % 2, ("A", "B"), numbered_features(features))
        for kernel in KERNELS:
            model = train(data, Settings(kernel=kernel, C=10)).model
            model.scores(np.tile(X, (50, 1)))
            model.scores_on_grid(Plane(X[0], *np.eye(features)[:2]), axis, axis)


if __name__ == "__main__":
    warm_up()
