"""Small seeded datasets for the evaluation tests."""

import numpy as np
from sklearn.datasets import make_moons

from svmstudio.data.dataset import Dataset, numbered_features


def dataset(X, y, classes="ABCDEFGHIJ"):
    X, y = np.asarray(X, np.float64), np.asarray(y, np.intp)
    return Dataset(X, y, tuple(classes)[: y.max() + 1], numbered_features(X.shape[1]))


def moons(size=120, noise=0.3, seed=0):
    return dataset(*make_moons(size, noise=noise, random_state=seed))


def blobs(sizes, apart=2.0, seed=0):
    """Unit Gaussians in a row, `apart` from one another."""
    y = np.repeat(np.arange(len(sizes)), sizes)
    X = np.random.default_rng(seed).normal(size=(len(y), 2))
    X[:, 0] += apart * y
    return dataset(X, y)


def splits(folds):
    """The same folds, as scikit-learn's `cv` takes them."""
    return [(folds.training_rows(k), folds.validation_rows(k)) for k in range(folds.count)]
