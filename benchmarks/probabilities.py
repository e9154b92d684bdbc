"""The log loss of our probabilities beside that of `CalibratedClassifierCV` on scikit-learn's SVC.

python -m benchmarks.probabilities
"""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import datasets, svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.preprocessing import scale

from svmstudio import SVC, load_table


def tables() -> Iterator[tuple[str, Any, Any]]:
    yield "breast cancer", *datasets.load_breast_cancer(return_X_y=True)
    yield "iris", *datasets.load_iris(return_X_y=True)
    yield "digits", *datasets.load_digits(return_X_y=True)
    yield "moons, 30 rows", *datasets.make_moons(30, noise=0.3, random_state=0)
    rare = datasets.make_classification(1_000, weights=[0.99], flip_y=0, random_state=0)
    yield "1% of 1,000 rows", *rare
    if folder := os.environ.get("SVMSTUDIO_DATA"):
        wine = load_table(Path(folder, "winequality-red.csv"))
        quality = np.array(wine.classes, float)[wine.y]
        yield "wine, 6 classes", wine.X, quality
        yield "wine, 7 and up", wine.X, quality >= 7


def main() -> None:
    print(f"{'Table':18}{'Ours':>8}{'Ensemble':>10}{'Single':>8}")
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    peers = [CalibratedClassifierCV(svm.SVC(), ensemble=each) for each in (True, False)]
    for title, X, y in tables():
        ours, ensemble, single = (
            log_loss(y, cross_val_predict(model, scale(X), y, cv=folds, method="predict_proba"))
            for model in (SVC(probability=True), *peers)
        )
        print(f"{title:18}{ours:8.4f}{ensemble:10.4f}{single:8.4f}", flush=True)


if __name__ == "__main__":
    main()
