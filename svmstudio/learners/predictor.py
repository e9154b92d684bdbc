"""Applies a model to rows of which some may be unusable."""

from dataclasses import dataclass

import numpy as np

from svmstudio.base.arrays import Bools, Floats, Ints
from svmstudio.base.monitor import Monitor
from svmstudio.svm.model import Model

UNSCORED = -1

_SCORES_PER_STEP = 2_000_000
_PRODUCTS_PER_STEP = 1_000_000_000


@dataclass(frozen=True, eq=False)
class Scored:
    predictions: Ints  # indices into the model's classes, or UNSCORED
    scores: Floats  # f alone for two classes, else one column for each class; NaN if unscored


def score_rows(model: Model, X: Floats, scorable: Bools, monitor: Monitor | None = None) -> Scored:
    """Scores the `scorable` rows, except those at which f overflows."""
    monitor = monitor or Monitor()
    predictions = np.full(len(X), UNSCORED, dtype=np.intp)
    scores = np.full((len(X), 1 if len(model.classes) == 2 else len(model.classes)), np.nan)
    usable = np.flatnonzero(scorable)
    step = 1 + min(
        _SCORES_PER_STEP // len(model.machines),
        _PRODUCTS_PER_STEP // (1 + model.support_vectors.size),
    )
    for start in range(0, len(usable), step):
        monitor.step(start / len(usable), "Predicting")
        rows = usable[start : start + step]
        f = model.scores(X[rows])
        finite = np.isfinite(f).all(axis=1)
        rows, f = rows[finite], f[finite]
        predictions[rows] = model.decide(f)
        scores[rows] = model.class_scores(f).reshape(len(rows), scores.shape[1])
    return Scored(predictions, scores)
