"""The inspector's charts: the Gram matrix, its eigenvalues, and the distribution of margins."""

from dataclasses import dataclass

import numpy as np

from svmstudio.analysis.inspection.readings import Readings
from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.wording import significant
from svmstudio.plot.marks import Axis, Bars, Chart, Heatmap, Label, Lines, Mark, Markers, bars
from svmstudio.svm.settings import TOLERANCE

MOST_GRAM_ROWS = 300
_MOST_LABELLED_ROWS = 6
_MOST_NUMBERED_ROWS = 16
_CHARACTERS_ACROSS = 26
_BINS = 40


@dataclass(frozen=True, eq=False)
class Gram:
    rows: Ints  # of the document, class by class
    matrix: Floats
    eigenvalues: Floats  # falling; those within rounding error of 0 are 0
    total: int  # the number of rows that `rows` was taken from

    @property
    def summary(self) -> str:
        rank, negative = np.count_nonzero(self.eigenvalues), np.count_nonzero(self.eigenvalues < 0)
        count = len(self.rows)
        points = f"{count} points" if count == self.total else f"{count} of {self.total:,} points"
        if not negative:
            return f"{points}; numerical rank {rank}. No eigenvalue is negative."
        return (
            f"{points}; numerical rank {rank}. Negative eigenvalues: {negative}, down to "
            f"{significant(self.eigenvalues[-1], 3)}. This kernel breaks Mercer's condition."
        )


def gram_matrix(readings: Readings) -> Gram | None:
    """K between the machine's training points, or between an even sample of them."""
    document, model = readings.document, readings.model
    rows = np.flatnonzero((readings.machines >= 0) & ~document.is_test)
    if model is None or not len(rows):
        return None
    rows = rows[np.argsort(document.data.y[rows], kind="stable")]
    sample = rows[np.linspace(0, len(rows) - 1, min(len(rows), MOST_GRAM_ROWS)).round().astype(int)]
    scaled = model.scaling.apply(document.posed_data.X[sample])
    with np.errstate(all="ignore"):
        matrix = model.kernel.matrix(
            scaled, model.kernel.centres(scaled, document.data.take(sample))
        )
    if not np.isfinite(matrix).all():
        return None
    eigenvalues = np.linalg.eigvalsh(matrix)[::-1].astype(np.float64)
    rounding = 8 * len(sample) * np.finfo(np.float64).eps * np.abs(eigenvalues).max()
    eigenvalues[np.abs(eigenvalues) <= rounding] = 0.0
    return Gram(sample, matrix, eigenvalues, len(rows))


def gram_chart(gram: Gram, readings: Readings) -> Chart:
    """Cell (i, j) is centred on (j, i)."""
    data, count = readings.document.data, len(gram.rows)
    edges = (-0.5, count - 0.5)
    low, high = float(gram.matrix.min()), float(gram.matrix.max())
    labels = _cell_labels(gram.matrix) if count <= _MOST_LABELLED_ROWS else []
    legend = "" if labels else "K(xᵢ, xⱼ)"  # Written values need the colour bar's room.
    marks = [Heatmap(gram.matrix, edges, edges, (low, high), legend=legend), *labels]
    if count <= _MOST_NUMBERED_ROWS:
        label, ticks = "Row", tuple((float(at), str(row + 1)) for at, row in enumerate(gram.rows))
    else:
        classes, starts, sizes = np.unique(data.y[gram.rows], return_index=True, return_counts=True)
        middles = (starts + (sizes - 1) / 2).tolist()
        label, ticks = "", tuple(zip(middles, (data.classes[k] for k in classes), strict=True))
    x, y = Axis(label, edges, ticks=ticks), Axis(label, edges[::-1], ticks=ticks)
    return Chart(tuple(marks), x, y, "Gram matrix", equal_scales=True)


def _cell_labels(matrix: Floats) -> list[Mark]:
    texts = {cell: significant(value, 3) for cell, value in np.ndenumerate(matrix)}
    scale = min(1.0, _CHARACTERS_ACROSS / (len(matrix) * max(map(len, texts.values()))))
    bright = matrix >= (matrix.min() + matrix.max()) / 2
    return [
        Label((j, i), text, "black" if bright[i, j] else "white", scale=scale)
        for (i, j), text in texts.items()
    ]


def eigenvalue_chart(gram: Gram) -> Chart:
    values = gram.eigenvalues
    points = np.column_stack([np.arange(1.0, len(values) + 1), np.abs(values)])
    size = 7.0 if np.count_nonzero(values) <= 40 else 3.5
    marks = [Markers(points[values > 0], "accent", size=size)]
    if negative := (values < 0).any():
        marks.append(Markers(points[values < 0], "bad", "down", size, legend="Negative"))
    few = len(values) <= _MOST_NUMBERED_ROWS
    ticks = tuple((place, f"{place:.0f}") for place in points[:, 0].tolist()) if few else None
    x = Axis("Largest to smallest", (0.5, len(values) + 0.5) if few else None, ticks=ticks)
    return Chart(tuple(marks), x, Axis("|λ|" if negative else "λ", log=True), "Eigenvalues")


@dataclass(frozen=True, eq=False)
class MarginHistogram:
    edges: Floats
    rows: Ints
    bins: Ints  # of each of `rows`
    chart: Chart
    summary: str

    def rows_at(self, margin: float) -> Ints:
        bar = np.searchsorted(self.edges, margin, side="right") - 1
        return self.rows[np.flatnonzero(self.bins == bar)]


def margin_histogram(readings: Readings) -> MarginHistogram | None:
    """The training points' functional margins, stacked by class."""
    document = readings.document
    rows = np.flatnonzero(np.isfinite(readings.functional_margins) & ~document.is_test)
    if not len(rows):
        return None
    margins, labels = readings.functional_margins[rows], document.data.y[rows]
    edges = _edges(min(float(margins.min()), 0.0), max(float(margins.max()), 1.0))
    bins = (np.searchsorted(edges, margins, side="right") - 1).clip(0, len(edges) - 2)
    marks: list[Mark] = []
    stacked = np.zeros(len(edges) - 1)
    for label in np.unique(labels).tolist():
        counts = np.bincount(bins[labels == label], minlength=len(stacked)).astype(np.float64)
        name = document.data.classes[label]
        marks.append(Bars(bars(edges, counts, stacked), label, 0.85, legend=name))
        stacked = stacked + counts
    top = 1.08 * float(stacked.max())
    marks += [
        Lines(np.array([[0, 0], [0, top]]), "text", 2.0, legend="Boundary"),
        Lines(np.array([[1, 0], [1, top]]), "text", 1.2, "dashed", legend="Margin"),
    ]
    whole = tuple((float(count), str(count)) for count in range(7)) if top < 7 else None
    x, y = Axis("Functional margin y·f(x)"), Axis("Points", (0, top), ticks=whole)
    chart = Chart(tuple(marks), x, y, "Distribution of margins")
    return MarginHistogram(edges, rows, bins, chart, _tally(margins, document.settings[TOLERANCE]))


def _edges(low: float, high: float) -> Floats:
    """One bar is centred on the margin, so that rounding cannot split the support vectors."""
    width = (high - low) / _BINS
    if width < 2 / 3:  # An odd number of half bars then puts an edge on the boundary too.
        width = 1 / (np.floor(1 / width - 0.5) + 0.5)
    first, last = np.floor((low - 1) / width + 0.5), np.floor((high - 1) / width + 0.5)
    edges: Floats = 1 + width * (np.arange(first, last + 2) - 0.5)
    return edges


def _tally(margins: Floats, tolerance: float) -> str:
    wrong, inside, on, outside = np.histogram(
        margins, [-np.inf, 0, max(0, 1 - tolerance), 1 + tolerance, np.inf]
    )[0]
    return (
        f"Wrong side of the boundary: {wrong:,}\nInside the margin: {inside:,}\n"
        f"On the margin: {on:,}\nOutside the margin: {outside:,}"
    )
