"""The data and the settings of every measurement."""

import os
import sys
from pathlib import Path

import numpy as np
from sklearn import datasets
from sklearn.preprocessing import minmax_scale


def moons(rows):
    return datasets.make_moons(rows, noise=0.3, random_state=0)


def circles(rows):
    return datasets.make_circles(rows, noise=0.2, factor=0.5, random_state=0)


def twenty_features(rows, classes=2):
    return datasets.make_classification(
        rows, 20, n_informative=10, n_classes=classes, flip_y=0.05, random_state=0
    )


def real_file(name):
    folder = os.environ.get("SVMSTUDIO_DATA")
    if not folder:
        sys.exit(f"This section reads {name}. Set SVMSTUDIO_DATA to the folder that holds it.")
    return Path(folder) / name


def svmguide1():
    X, y = datasets.load_svmlight_file(str(real_file("svmguide1")))
    return X.toarray(), y.astype(int)


def planar():
    for make in (moons, circles):
        for rows in (2_000, 6_000, 20_000):
            for C in (1, 100):
                yield make.__name__, make(rows), {"C": C}


def tables():
    X, y = svmguide1()
    yield "digits", datasets.load_digits(return_X_y=True), {}
    yield "svmguide1, scaled", (minmax_scale(X, (-1, 1)), y), {}
    yield "svmguide1, unscaled", (X, y), {"gamma": 0.25}
    yield "20 features", twenty_features(10_000), {}


def hard():
    for rows in (200, 2_000):
        X, y = moons(rows)
        for C in (1e3, 1e6):
            yield "moons", (X, y), {"kernel": "linear", "C": C}
            yield "moons", (X, y), {"kernel": "poly", "coef0": 1, "C": C}
        yield "moons", (X, y), {"C": 1e5}
        yield "moons in 0 to 1,000", (minmax_scale(X, (0, 1000)), y), {"kernel": "linear"}
    cancer = datasets.load_breast_cancer(return_X_y=True)
    yield "breast cancer, unscaled", cancer, {"kernel": "linear"}


def esl():
    table = np.loadtxt(real_file("esl_mixture.csv"), delimiter=",", skiprows=1)
    data = table[:, :2].copy(), table[:, 2].astype(int)
    yield "ESL mixture", data, {"kernel": "linear", "C": 1e4}


def edits(X, y, settings, row):
    """Each edit of a fitted problem whose support vectors include `row`."""
    moved = X.copy()
    moved[row] += 0.1
    yield "move a support vector", moved, y, settings
    yield "add a support vector", np.vstack([X, moved[row]]), np.append(y, y[row]), settings
    yield "remove a support vector", np.delete(X, row, axis=0), np.delete(y, row), settings
    yield "C + 10%", X, y, settings | {"C": 1.1 * settings["C"]}
    yield "gamma + 10%", X, y, settings | {"gamma": 1.1 * settings["gamma"]}
