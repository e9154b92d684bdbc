"""A search as a picture: a map of two parameters, or a curve where only one varies."""

import math

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.evaluation.grid import SYMBOLS, Cell, Grid
from svmstudio.evaluation.paths import METRICS
from svmstudio.evaluation.search import Search
from svmstudio.workspace.assessment.charts import accuracy_band, cell_outline
from svmstudio.workspace.marks import Axis, Chart, Heatmap, Mark, Markers


def search_chart(search: Search, current: Cell | None = None) -> Chart:
    """Cells are centred on whole numbers. The best has a star, and `current` an outline."""
    grid = search.grid
    quantity = f"Cross-validated {METRICS[search.metric]} (%)"
    across = _axis("C", grid.costs)
    if grid.shape[0] == 1:
        return Chart(_curve(search, current), across, Axis(quantity))
    up = _axis(SYMBOLS[grid.parameter or ""], grid.values)
    return Chart(_map(search, current), across, up, quantity)


def cell_at(grid: Grid, x: float, y: float) -> Cell | None:
    """The cell under a position on the chart."""
    rows, columns = grid.shape
    row, column = round(y) if rows > 1 else 0, round(x)
    return (row, column) if 0 <= row < rows and 0 <= column < columns else None


def _map(search: Search, current: Cell | None) -> tuple[Mark, ...]:
    percents = 100 * search.scores
    rows, columns = search.grid.shape
    unsolved = np.argwhere(search.unsolved)[:, ::-1].astype(np.float64)
    marks: list[Mark] = [
        Heatmap(percents, (-0.5, columns - 0.5), (-0.5, rows - 0.5), _levels(percents), legend="%"),
        Markers(unsolved, "muted", "x"),
    ]
    if current is not None:
        marks += cell_outline(current)
    if search.best is not None:
        best = np.array([search.best[::-1]], np.float64)
        marks += [Markers(best, "paper", "star", 19.0), Markers(best, "bad", "star", 14.0)]
    return tuple(marks)


def _levels(percents: Floats) -> tuple[float, float]:
    """The worst quarter shares one colour, so that the good cells can be told apart."""
    known = percents[~np.isnan(percents)]
    if not len(known):
        return 0.0, 100.0
    high = math.ceil(known.max())
    return min(math.floor(np.percentile(known, 25)), high - 1), high


def _curve(search: Search, current: Cell | None) -> tuple[Mark, ...]:
    columns = np.arange(search.grid.shape[1], dtype=np.float64)
    marks = list(accuracy_band(columns, search.by_fold[0], "accent", ""))

    def at(cell: Cell) -> Floats:
        return np.array([[cell[1], 100 * search.scores[cell]]])

    if current is not None and not np.isnan(search.scores[current]):
        marks.append(Markers(at(current), "text", "square", 20.0, hollow=True))
    if search.best is not None:
        marks.append(Markers(at(search.best), "bad", "star", 14.0))
    return tuple(marks)


def _axis(label: str, values: tuple[float, ...]) -> Axis:
    ticks = tuple((float(place), f"{value:g}") for place, value in enumerate(values))
    return Axis(label, (-0.5, len(values) - 0.5), ticks=ticks)
