"""Charts of quality: the confusion matrix, threshold and learning curves, and a search's map."""

import math
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from svmstudio.analysis.grid import Cell, Grid
from svmstudio.analysis.metrics import ClassMetrics, Predictions, ThresholdCurves
from svmstudio.analysis.scoring import METRICS, Metric, mean_and_spread
from svmstudio.analysis.search import Search
from svmstudio.analysis.validation import LearningCurve
from svmstudio.base.arrays import Floats
from svmstudio.base.parameters import Parameter
from svmstudio.plot.marks import (
    Area,
    Axis,
    Chart,
    Heatmap,
    Ink,
    Label,
    Lines,
    Mark,
    Markers,
    Picture,
    Row,
)
from svmstudio.plot.palette import LIGHT

_MOST_CLASSES_WITH_COUNTS = 10
_MOST_CURVE_POINTS = 2000
_SHARES = (-0.02, 1.02)


def confusion_chart(metrics: ClassMetrics, chosen: tuple[int, int] | None = None) -> Chart:
    """The cell of a true class's row and a predicted class's column is centred on (column, row)."""
    count = len(metrics.names)
    span = (-0.5, count - 0.5)
    counts = metrics.confusion.astype(np.float64)
    marks: list[Mark] = [
        # Unseen: it carries the counts into an export as CSV.
        Heatmap(counts, span, span, (0.0, counts.max()), opacity=0.0),
        Picture(_tints(metrics), span, span, smooth=False),
    ]
    if count <= _MOST_CLASSES_WITH_COUNTS:
        for (row, column), points in np.ndenumerate(metrics.confusion):
            marks.append(Label((column, row), str(points), "text" if points else "muted"))
    if chosen is not None:
        marks += cell_outline(chosen)
    ticks = tuple((float(place), name) for place, name in enumerate(metrics.names))
    return Chart(
        tuple(marks),
        Axis("Predicted class", span, ticks=ticks),
        Axis("True class", (span[1], span[0]), ticks=ticks),
    )


def roc_chart(curves: tuple[ThresholdCurves, ...]) -> Chart:
    chance = Lines(np.array([[0.0, 0.0], [1.0, 1.0]]), "muted", 1.0, "dotted")
    # With two classes, each one's ROC curve is the mirror image of the other's.
    mirrored = len(curves) == 2 and np.isclose(curves[0].roc_area, curves[1].roc_area)
    shown = curves[-1:] if mirrored else curves
    lines = [_curve(c, c.roc, c.roc_area) for c in shown]
    numbers = [(c.name, c.roc, c.roc_thresholds) for c in shown]
    axes = "False positive rate", "True positive rate"
    return _curves_chart((chance, *lines), axes, "ROC and its area", numbers)


def precision_recall_chart(curves: tuple[ThresholdCurves, ...]) -> Chart:
    lines = [_curve(c, _as_steps(c.precision_recall), c.average_precision) for c in curves]
    numbers = [(c.name, c.precision_recall, c.precision_recall_thresholds) for c in curves]
    return _curves_chart(lines, ("Recall", "Precision"), "Precision–recall and its area", numbers)


def _curves_chart(
    marks: Iterable[Mark],
    axes: tuple[str, str],
    title: str,
    numbers: list[tuple[str, Floats, Floats]],
) -> Chart:
    """Its numbers are each class's points with their thresholds, however the lines are drawn."""

    def rows() -> Iterator[Row]:
        for name, points, thresholds in numbers:
            yield from ((name, *row) for row in np.column_stack([points, thresholds]).tolist())

    x, y = (Axis(label, _SHARES) for label in axes)
    return Chart(tuple(marks), x, y, title, numbers=(("series", *axes, "threshold"), rows))


def regression_charts(predictions: Predictions) -> tuple[Chart, Chart]:
    """Predicted against actual, and the residuals against the predictions."""
    actual, predicted = predictions.truth, predictions.predicted
    size, ends = (5.0 if len(actual) <= 1000 else 3.0), np.array([actual.min(), actual.max()])
    level = np.array([[predicted.min(), 0], [predicted.max(), 0]])

    def marks(xs: Floats, ys: Floats, line: Floats) -> tuple[Mark, ...]:
        points = Markers(np.column_stack([xs, ys]), "accent", size=size, opacity=0.6)
        return points, Lines(line, "text", 1.5)

    against = marks(actual, predicted, np.column_stack([ends, ends]))
    residuals = marks(predicted, predictions.residuals, level)
    return (
        Chart(against, Axis("Actual"), Axis("Predicted"), "Predicted against actual"),
        Chart(residuals, Axis("Predicted"), Axis("Actual − predicted"), "Residuals"),
    )


def learning_chart(curve: LearningCurve) -> Chart:
    sizes = curve.sizes.astype(np.float64)
    training = score_band(sizes, curve.training, "second", "Training", curve.metric)
    validation = score_band(sizes, curve.validation, "accent", "Cross-validated", curve.metric)
    return Chart(
        (*training, *validation),
        Axis("Training points", log=True),
        Axis(curve.metric.heading + " (%)" * curve.metric.is_percent),
        "Learning curve",
    )


def metric_label(metric: Metric) -> str:
    return f"Cross-validated {metric.title}{' (%)' * metric.is_percent}"


def _unit(metric: Metric) -> float:
    return 100.0 if metric.is_percent else 1.0


def score_band(
    xs: Floats, by_fold: Floats, ink: Ink, legend: str, metric: Metric = METRICS["accuracy"]
) -> tuple[Mark, ...]:
    """The mean over the folds, in a band of one standard deviation."""
    mean, spread = mean_and_spread(_unit(metric) * by_fold)
    xs, mean, spread = (values[~np.isnan(mean)] for values in (xs, mean, spread))
    # An error or a share is never negative, and no score of merit passes 1.
    least = 0 if metric.is_percent or metric.sign < 0 else -np.inf
    most = _unit(metric) if metric.sign > 0 else np.inf
    lower = np.column_stack([xs, np.maximum(mean - spread, least)])
    upper = np.column_stack([xs, np.minimum(mean + spread, most)])
    points = np.column_stack([xs, mean])
    return (
        Area(np.vstack([lower, upper[::-1]]), ink, 0.15),
        Lines(points, ink, 2.0, legend=legend),
        Markers(points, ink, size=6.0),
    )


def cell_outline(cell: tuple[int, int]) -> tuple[Lines, Lines]:
    """In two inks, since either alone is lost on one end of a colour scale."""
    corners = 0.5 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]]) + cell[::-1]
    return Lines(corners, "paper", 4.0), Lines(corners, "text", 2.0)


def _tints(metrics: ClassMetrics) -> NDArray[np.uint8]:
    """Green for right and red for wrong, deeper with the share of the true class.

    They are translucent, so that the counts can be read on them in either theme.
    """
    shares = metrics.confusion / np.maximum(metrics.sizes, 1)[:, np.newaxis]
    is_right = np.eye(len(shares), dtype=np.bool_)[..., np.newaxis]
    colours = np.where(is_right, LIGHT.rgb("good"), LIGHT.rgb("bad"))
    return np.dstack([colours, np.where(shares > 0, 30 + 100 * shares, 0)]).astype(np.uint8)


def _curve(curves: ThresholdCurves, points: Floats, area: float) -> Lines:
    if len(points) > _MOST_CURVE_POINTS:
        points = points[np.linspace(0, len(points) - 1, _MOST_CURVE_POINTS).astype(np.intp)]
    legend = f"{curves.name}: area {area:.3f}"
    return Lines(points, curves.label, 2.0, legend=legend)


def _as_steps(points: Floats) -> Floats:
    """Precision does not vary linearly between thresholds, so a slope would overstate it."""
    doubled = np.repeat(points, 2, axis=0)
    return np.column_stack([doubled[1:, 0], doubled[:-1, 1]])


def search_chart(search: Search, current: Cell | None = None) -> Chart:
    """Cells are centred on whole numbers. The best has a star, and `current` an outline."""
    grid = search.grid
    quantity = metric_label(search.metric)
    axes = [_axis(parameter, grid.values[parameter.name]) for parameter in grid.parameters]
    across, up = [*axes, *[Axis("", (-0.5, 0.5), ticks=())] * 2][:2]
    if grid.shape[0] == 1:
        return Chart(_search_curve(search, current), across, Axis(quantity))
    return Chart(_map(search, current), across, up, quantity)


def cell_at(grid: Grid, x: float, y: float) -> Cell | None:
    """The cell under a position on the chart."""
    rows, columns = grid.shape
    row, column = round(y) if rows > 1 else 0, round(x)
    return (row, column) if 0 <= row < rows and 0 <= column < columns else None


def _map(search: Search, current: Cell | None) -> tuple[Mark, ...]:
    shown, legend = _unit(search.metric) * search.scores, "%" if search.metric.is_percent else " "
    rows, columns = search.grid.shape
    unsolved = np.argwhere(search.unsolved)[:, ::-1].astype(np.float64)
    levels = _levels(shown, search.metric)
    marks: list[Mark] = [
        Heatmap(shown, (-0.5, columns - 0.5), (-0.5, rows - 0.5), levels, legend=legend),
        Markers(unsolved, "muted", "x"),
    ]
    if current is not None:
        marks += cell_outline(current)
    if search.best is not None:
        best = np.array([search.best[::-1]], np.float64)
        marks += [Markers(best, "paper", "star", 19.0), Markers(best, "bad", "star", 14.0)]
    return tuple(marks)


def _levels(shown: Floats, metric: Metric) -> tuple[float, float]:
    """From worst to best. The worst quarter shares a colour, so that the good cells differ."""
    merits = metric.sign * shown[~np.isnan(shown)]
    if not len(merits):
        return 0.0, _unit(metric)
    low, high = float(np.percentile(merits, 25)), float(merits.max())
    if metric.is_percent:
        return min(math.floor(low), math.ceil(high) - 1), math.ceil(high)
    return metric.sign * min(low, high - (1e-3 * abs(high) or 1.0)), metric.sign * high


def _search_curve(search: Search, current: Cell | None) -> tuple[Mark, ...]:
    columns, metric = np.arange(search.grid.shape[1], dtype=np.float64), search.metric
    marks = list(score_band(columns, search.by_fold(metric)[0], "accent", "", metric))

    def at(cell: Cell) -> Floats:
        return np.array([[cell[1], _unit(metric) * search.scores[cell]]])

    if current is not None and not np.isnan(search.scores[current]):
        marks.append(Markers(at(current), "text", "square", 20.0, hollow=True))
    if search.best is not None:
        marks.append(Markers(at(search.best), "bad", "star", 14.0))
    return tuple(marks)


def _axis(parameter: Parameter, values: tuple[float, ...]) -> Axis:
    ticks = tuple((float(place), f"{value:g}") for place, value in enumerate(values))
    return Axis(parameter.short_label, (-0.5, len(values) - 0.5), ticks=ticks)
