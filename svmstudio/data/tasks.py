"""The three things that can be learnt from rows, and the same rows posed for each of them.

A document always holds points with classes, so that every tool and file works on it whatever the
learner. A numeric target is then simply its last column, and changing the learner loses nothing.
"""

import math
from dataclasses import replace
from enum import StrEnum

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.data.dataset import Dataset, Feature, Target, feature_spans
from svmstudio.data.sparse import Matrix, as_sparse, dense_columns

# A one-class model's classes. As for any two, f is positive for the second.
OUTLIER, INLIER = NOVELTY_CLASSES = ("outlier", "inlier")
UNLABELLED = "Point"  # the one class of a document's rows that came with none


class Task(StrEnum):
    CLASSIFICATION = "classification"
    REGRESSION = "regression"
    ONE_CLASS = "one-class"


def posed(data: Dataset, task: Task, usual: str | None = None) -> Dataset:
    """The same rows with the `y` that this task learns from, or is judged by.

    For one class, rows of the `usual` class, by default the commonest, are the true inliers.
    Rows that cannot be posed are returned as they are, and training then says why.
    """
    if task == Task.CLASSIFICATION or data.target != Target.CLASSES:
        return data
    if task == Task.REGRESSION:
        return _with_numbers(data)
    usual = usual or usual_class(data)
    if usual is None:
        return replace(data, y=np.zeros(len(data), np.intp), classes=(), target=Target.NOTHING)
    is_usual = np.array([name in (usual, UNLABELLED) for name in data.classes], np.intp)
    return replace(data, y=is_usual[data.y], classes=NOVELTY_CLASSES)


def possible_tasks(data: Dataset) -> list[Task]:
    """Those for which the rows have a target."""
    has_numbers = target_column(data) is not None or _class_values(data) is not None
    has_target = {Task.CLASSIFICATION: data.classes != (UNLABELLED,), Task.REGRESSION: has_numbers}
    return [task for task in Task if has_target.get(task, True)]


def usual_class(data: Dataset) -> str | None:
    """The class of the true inliers. None where the rows are not of several classes."""
    counts = data.class_counts
    if np.count_nonzero(counts) < 2:
        return None
    return INLIER if INLIER in data.classes else data.classes[int(counts.argmax())]


def target_column(data: Dataset) -> int | None:
    """The column of `X` that a regression predicts: the last that holds a number.

    None where it predicts the labels, which in a table may be numbers such as a wine's grade.
    In the plane the target is always the second axis.
    """
    if data.target != Target.CLASSES or len(data.features) < 2:
        return None
    if data.X.shape[1] > 2 and _class_values(data) is not None:
        return None
    numeric = [
        span.start
        for feature, span in feature_spans(data.features)
        if not (feature.categories or feature.kind)
    ]
    return numeric[-1] if numeric else None


def as_points(data: Dataset) -> Dataset:
    """As a document holds the rows. Posing them for their task gives them back."""
    if data.target == Target.CLASSES:
        return data
    points = replace(
        data, y=np.zeros(len(data), np.intp), classes=(UNLABELLED,), target=Target.CLASSES
    )
    if data.target == Target.NOTHING:
        return points
    features = (*data.features, Feature(data.label_name))
    return replace(
        points,
        X=_with_column(data.X, data.X.shape[1], data.y),
        features=features,
        label_name="class",
    )


def as_rows_of(points: Dataset, rows: Dataset) -> Dataset:
    """Posed rows, in the form in which a document holds its own `points`."""
    if rows.target == Target.CLASSES:
        return rows
    labelled = replace(rows, features=points.features, target=Target.CLASSES)
    column = target_column(points) if rows.target == Target.NUMBERS else None
    if rows.target == Target.NUMBERS and column is None:
        known = _class_values(points)
        names = {} if known is None else dict(zip(known.tolist(), points.classes, strict=True))
        values, labels = np.unique(rows.y, return_inverse=True)
        classes = tuple(names.get(value, repr(value)) for value in values.tolist())
        return replace(labelled, y=labels, classes=classes)
    X = rows.X if column is None else _with_column(rows.X, column, rows.y)
    usual = (usual_class(points) if column is None else None) or points.classes[0]
    return replace(labelled, X=X, y=np.zeros(len(rows), np.intp), classes=(usual,))


def _with_column(X: Matrix, place: int, values: Floats) -> Matrix:
    if isinstance(X, np.ndarray):
        return np.insert(X, place, values, axis=1)
    from scipy.sparse import hstack

    return as_sparse(hstack([X[:, :place], as_sparse(values[:, np.newaxis]), X[:, place:]]))


def _with_numbers(data: Dataset) -> Dataset:
    if (column := target_column(data)) is None:
        values = _class_values(data)
        if values is None:
            return data
        return replace(data, y=values[data.y], classes=(), target=Target.NUMBERS)
    return replace(
        data,
        X=data.X[:, np.delete(np.arange(data.X.shape[1]), column)],
        y=dense_columns(data.X, [column])[:, 0].astype(np.float64),
        classes=(),
        features=tuple(f for f, span in feature_spans(data.features) if span.start != column),
        label_name=data.columns[column],
        target=Target.NUMBERS,
    )


def _class_values(data: Dataset) -> Floats | None:
    try:
        values = [float(name) for name in data.classes]
    except ValueError:
        return None
    return np.array(values) if all(map(math.isfinite, values)) else None
