"""Small fitted models for the tests of model files."""

from functools import cache

import numpy as np

from svmstudio.base.parameters import Settings
from svmstudio.data.dataset import Dataset, numbered_features
from svmstudio.svm.training import train

AWKWARD_NAMES = (
    '"""; raise SystemExit #',
    "*/ ??/ \\",
    "<=50K",
    "=1+1",
    "R&D, $5 ${x}",
    "two\nlines",
    "猫 é1",
)


def fitted(points, labels, classes=None, features=None, **settings):
    X, y = np.array(points, dtype=float), np.array(labels)
    classes = classes or tuple("ABCDEFGHIJ"[: y.max() + 1])
    data = Dataset(X, y, tuple(classes), features or numbered_features(X.shape[1]))
    return train(data, Settings(**settings)).model


def clouds(classes, rows, seed):
    """Overlapping classes in three features of very different sizes, far from the origin."""
    centres = np.random.default_rng(0).normal(size=(classes, 3))
    y = np.arange(rows) % classes
    X = centres[y] + np.random.default_rng(seed).normal(size=(rows, 3))
    return X * [1, 50, 0.01] + [0, 1000, -3], y


@cache
def cloud_model(kernel, classes, multiclass="ovo"):
    X, y = clouds(classes, 20 * classes, seed=1)
    coef0 = -0.5 if kernel == "sigmoid" else 1.0
    return fitted(X, y, kernel=kernel, coef0=coef0, C=5, scale="standard", multiclass=multiclass)


def tie_model():
    """Each class gets one vote at (2.4, 2.9)."""
    points = [(0, 0), (3, 0), (5, 1), (4, 4), (1, 5), (-1, 2)]
    return fitted(points, [0, 0, 1, 1, 2, 2], kernel="linear", C=100)


def tied_rows(model, X):
    votes = np.sort(model.votes(model.scores(X)), axis=1)
    return np.count_nonzero(votes[:, -1] == votes[:, -2])
