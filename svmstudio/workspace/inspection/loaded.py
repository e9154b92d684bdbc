"""What can be worked out about a model from a file, which comes with no record of its fit."""

import math

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.svm.model import Machine, Model
from svmstudio.workspace.document import Document
from svmstudio.workspace.loaded_model import support_classes

_ROUNDING = 1e-5  # LIBSVM's tools write as few as six digits


def locate_support(model: Model, document: Document) -> Ints:
    """The document's row at each support vector, or −1 where there is none."""
    from scipy.spatial import KDTree

    located = np.full(len(model.support_vectors), -1)
    scaled = model.scaling.apply(document.data.X)
    complete = np.flatnonzero(np.isfinite(scaled).all(axis=1))
    if not len(complete) or not len(located):
        return located
    sizes = np.abs(model.support_vectors).max(axis=0)
    sizes[sizes == 0] = 1.0
    rows, vectors = scaled[complete] / sizes, model.support_vectors / sizes
    nearby = KDTree(rows).query_ball_point(vectors, _ROUNDING, p=np.inf)
    labels = [document.data.classes.index(name) for name in model.classes]
    own_classes = np.array([*labels, -1])[support_classes(model)]
    free = np.ones(len(complete), np.bool_)
    for vector, candidates in enumerate(nearby):
        if candidates := [row for row in sorted(candidates) if free[row]]:
            distances = np.abs(rows[candidates] - vectors[vector]).max(axis=1)
            # Among rows at one place, take one of the support vector's own class.
            other_class = document.data.y[complete[candidates]] != own_classes[vector]
            best = candidates[np.lexsort((distances, other_class))[0]]
            located[vector], free[best] = complete[best], False
    return located


def weight_norm(machine: Machine, own_scores: Floats) -> float:
    """‖w‖² = Σ αᵢyᵢ (f(xᵢ) − b), from f at the machine's own support vectors."""
    return math.sqrt(max(0.0, float(machine.coefficients @ (own_scores - machine.intercept))))
