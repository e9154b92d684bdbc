"""All that is settled before solving: classes, scaling, kernel, costs and the binary problems."""

from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations
from typing import Any

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.errors import InputError
from svmstudio.base.limits import check_class_count
from svmstudio.data.dataset import Dataset, sorted_classes
from svmstudio.data.scaling import Scaling, learn_scaling
from svmstudio.svm.kernels import KERNELS, Kernel
from svmstudio.svm.settings import Settings
from svmstudio.svm.solver.problem import Problem

# A machine's positive class, and its negative class or None for all the rest.
Contest = tuple[int, int | None]


@dataclass(frozen=True, eq=False)
class Preparation:
    data: Dataset
    settings: Settings
    classes: tuple[str, ...]  # those that take part, sorted
    labels: Ints  # indices into `classes`; −1 for a row of weight zero
    weights: Floats
    scaling: Scaling
    points: Floats  # scaled
    kernel: Kernel

    @property
    def contests(self) -> list[Contest]:
        count = len(self.classes)
        if count == 2:
            return [(1, 0)]
        if self.settings.multiclass == "ovr":
            return [(positive, None) for positive in range(count)]
        return list(combinations(range(count), 2))

    def rows_of(self, contest: Contest) -> Ints:
        positive, negative = contest
        labels = self.labels
        takes_part = (
            labels >= 0 if negative is None else (labels == positive) | (labels == negative)
        )
        rows: Ints = takes_part.nonzero()[0]
        if self.kernel.satisfies_mercer:
            return rows
        # Among many local optima, an order fixed by the values always leads to the same one.
        return rows[np.lexsort((self.weights[rows], labels[rows], *self.points[rows].T))]

    def problem_of(self, contest: Contest, rows: Ints) -> tuple[Problem, Floats | None]:
        """The problem on `rows`, and the origin from which its points are measured, if moved."""
        # With no row left out or reordered, a slice saves the copies.
        is_whole = len(rows) == len(self.labels) and self.kernel.satisfies_mercer
        chosen = slice(None) if is_whole else rows
        points, origin = self.points if is_whole else self.points.take(rows, axis=0), None
        if self.kernel.is_linear:
            # The solution is the same, and the dot products lose far less to rounding.
            origin = np.ones(len(rows)) @ points / len(rows)
            points = points - origin
        signs = np.where(self.labels[chosen] == contest[0], 1.0, -1.0)
        costs = self.settings.C * self.weights[chosen]
        squared = self.settings.loss == "squared_hinge" and not self.settings.hard_margin
        return Problem.of(self.kernel, points, signs, costs, squared), origin


def prepare(data: Dataset, settings: Settings, last: Preparation | None = None) -> Preparation:
    """Where only C differs from the `last` preparation, that one serves again."""
    if last and last.data is data and vars(last.settings) | {"C": settings.C} == vars(settings):
        return replace(last, settings=settings)
    weights = row_weights(data, settings)
    counted = weights > 0
    present = np.bincount(data.y[counted], minlength=len(data.classes)).nonzero()[0]
    classes = tuple(sorted_classes(data.classes[index] for index in present))
    if len(classes) < 2:
        found = f"only one class, {classes[0]!r}" if classes else "no rows"
        weighed = "" if counted.all() else " with a weight above zero"
        raise InputError(f"The data has {found}{weighed}. Training needs two classes or more.")
    check_class_count("The data", len(classes))
    position = np.array([classes.index(name) if name in classes else -1 for name in data.classes])

    # numba would compile its loops again for a read-only array.
    X = np.require(data.X, np.float64, ["C_CONTIGUOUS", "WRITEABLE", "ENSUREARRAY", "ALIGNED"])
    _check_values(X, settings)
    whole = bool(counted.all())
    scaling = learn_scaling(X if whole else X[counted], settings.scale, settings.impute)
    points = scaling.apply(X)
    kernel = _kernel(settings, points if whole else points[counted])
    labels = np.where(counted, position[data.y], -1)
    return Preparation(data, settings, classes, labels, weights, scaling, points, kernel)


def row_weights(data: Dataset, settings: Settings) -> Floats:
    """Each row's own weight times its class's."""
    weights = np.ones(len(data)) if data.weights is None else data.weights
    if not 0 <= weights.min(initial=0) <= weights.max(initial=0) < np.inf:
        raise InputError("A row's weight is negative or not a number. Use weights of 0 or more.")
    if settings.class_weight is None:
        return weights
    return weights * class_weights(data, settings)[data.y]


def class_weights(data: Dataset, settings: Settings) -> Floats:
    """One weight for each of the dataset's classes."""
    if settings.class_weight == "balanced":
        counts = (
            data.class_counts
            if data.weights is None
            else np.bincount(data.y[data.weights > 0], minlength=len(data.classes))
        )
        balanced: Floats = counts.sum() / (max(1, np.count_nonzero(counts)) * np.maximum(counts, 1))
        return balanced
    by_name = dict(settings.class_weight or ())
    return np.array([by_name.get(name, 1.0) for name in data.classes], dtype=np.float64)


def _check_values(X: Floats, settings: Settings) -> None:
    if X.shape[1] == 0:
        raise InputError("The data has no features. Choose at least one feature column.")
    if -1e150 < X.min() <= X.max() < 1e150:
        return
    if (np.abs(X) >= 1e150).any():
        raise InputError("A feature's value is infinite or beyond 1e150. Correct or rescale it.")
    if not settings.impute:
        raise InputError("The data has missing values. Drop those rows, or impute them.")


def _kernel(settings: Settings, points: Floats) -> Kernel:
    kind = KERNELS[settings.kernel]
    gamma = settings.gamma
    if isinstance(gamma, str):
        variance = float(points.var()) if gamma == "scale" and "gamma" in kind.parameters else 1.0
        gamma = 1 / (points.shape[1] * variance) if variance > 1e-300 else 1.0
    chosen = {"gamma": float(gamma), "degree": int(settings.degree), "coef0": float(settings.coef0)}
    return _shared_kernel(settings.kernel, **{name: chosen[name] for name in kind.parameters})


@lru_cache(maxsize=16)
def _shared_kernel(name: str, **parameters: Any) -> Kernel:
    """A kernel caches what compiled code needs of it, so refits share one."""
    return KERNELS[name](**parameters)
