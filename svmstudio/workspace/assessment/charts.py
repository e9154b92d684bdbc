"""Charts of one model's quality: the confusion matrix, ROC, precision–recall and learning curve."""

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.evaluation.learning_curve import LearningCurve
from svmstudio.evaluation.metrics import ClassMetrics, ThresholdCurves
from svmstudio.workspace.marks import (
    Area,
    Axis,
    Chart,
    Heatmap,
    Ink,
    Label,
    Lines,
    Mark,
    Markers,
    Ticks,
)

_MOST_CLASSES_WITH_COUNTS = 10
_MOST_CURVES_IN_LEGEND = 6
_MOST_CURVE_POINTS = 2000
_SHARES = (-0.02, 1.02)
_SQUARE = 0.48 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])


def confusion_chart(metrics: ClassMetrics) -> Chart:
    """The cell of a true class's row and a predicted class's column is centred on (column, row)."""
    count = len(metrics.names)
    span = (-0.5, count - 0.5)
    shares = metrics.confusion / np.maximum(metrics.sizes, 1)[:, np.newaxis]
    marks: list[Mark] = []
    if count > _MOST_CLASSES_WITH_COUNTS:
        marks.append(Heatmap(shares, span, span, (0.0, 1.0), legend="Share of the true class"))
    else:
        for (row, column), points in np.ndenumerate(metrics.confusion):
            ink: Ink = "muted" if not points else "good" if row == column else "bad"
            opacity = 0.15 + 0.4 * shares[row, column] if points else 0.06
            marks.append(Area(np.add(_SQUARE, (column, row)), ink, opacity))
            marks.append(Label((column, row), f"{points:,}", "text" if points else "muted"))
    stride = -(-count // _MOST_CLASSES_WITH_COUNTS)
    across = _class_ticks(metrics.names, stride, max(3, 36 * stride // count))
    return Chart(
        tuple(marks),
        Axis("Predicted class", span, ticks=across),
        Axis("True class", (span[1], span[0]), ticks=_class_ticks(metrics.names, stride, 12)),
    )


def roc_chart(curves: tuple[ThresholdCurves, ...]) -> Chart:
    chance = Lines(np.array([[0.0, 0.0], [1.0, 1.0]]), "muted", 1.0, "dotted")
    # With two classes, each one's ROC curve is the mirror image of the other's.
    shown = curves[-1:] if len(curves) == 2 else curves
    lines = [_curve(c, c.roc, f"area {c.roc_area:.3f}", len(shown)) for c in shown]
    return Chart(
        (chance, *lines),
        Axis("False positive rate", _SHARES),
        Axis("True positive rate", _SHARES),
        "ROC",
    )


def precision_recall_chart(curves: tuple[ThresholdCurves, ...]) -> Chart:
    lines = [
        _curve(c, _as_steps(c.precision_recall), f"average {c.average_precision:.3f}", len(curves))
        for c in curves
    ]
    return Chart(
        tuple(lines), Axis("Recall", _SHARES), Axis("Precision", _SHARES), "Precision–recall"
    )


def learning_chart(curve: LearningCurve) -> Chart:
    sizes = curve.sizes.astype(np.float64)
    training = accuracy_band(sizes, curve.training, "second", "Training")
    validation = accuracy_band(sizes, curve.validation, "accent", "Cross-validated")
    return Chart(
        (*training, *validation),
        Axis("Training points", log=True),
        Axis("Accuracy (%)"),
        "Learning curve",
    )


def accuracy_band(xs: Floats, by_fold: Floats, ink: Ink, legend: str) -> tuple[Mark, ...]:
    """The mean over the folds in per cent, in a band of one standard deviation."""
    known = ~np.isnan(by_fold).any(axis=1)
    xs, percents = xs[known], 100 * by_fold[known]
    mean, spread = percents.mean(axis=1), percents.std(axis=1)
    lower = np.column_stack([xs, np.maximum(mean - spread, 0)])
    upper = np.column_stack([xs, np.minimum(mean + spread, 100)])
    points = np.column_stack([xs, mean])
    return (
        Area(np.vstack([lower, upper[::-1]]), ink, 0.15),
        Lines(points, ink, 2.0, legend=legend),
        Markers(points, ink, size=6.0),
    )


def _curve(curves: ThresholdCurves, points: Floats, summary: str, among: int) -> Lines:
    if len(points) > _MOST_CURVE_POINTS:
        points = points[np.linspace(0, len(points) - 1, _MOST_CURVE_POINTS).astype(np.intp)]
    legend = f"{_shorten(curves.name, 16)}: {summary}" if among <= _MOST_CURVES_IN_LEGEND else ""
    return Lines(points, curves.label, 2.0, legend=legend)


def _as_steps(points: Floats) -> Floats:
    """Precision does not vary linearly between thresholds, so a slope would overstate it."""
    doubled = np.repeat(points, 2, axis=0)
    return np.column_stack([doubled[1:, 0], doubled[:-1, 1]])


def _class_ticks(names: tuple[str, ...], stride: int, letters: int) -> Ticks:
    return tuple((float(i), _shorten(names[i], letters)) for i in range(0, len(names), stride))


def _shorten(name: str, letters: int) -> str:
    return name if len(name) <= letters else name[: letters - 1] + "…"
