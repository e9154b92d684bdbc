"""The columns of the table of points: their values, their text, their order and their CSV."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmstudio.analysis.inspection.readings import PointState, Readings, machine_name
from svmstudio.base.arrays import TEXT, Floats, Ints
from svmstudio.base.monitor import Monitor
from svmstudio.base.wording import significant, with_minus
from svmstudio.data.dataset import Dataset, feature_spans
from svmstudio.data.sparse import Matrix, dense
from svmstudio.data.tasks import NOVELTY_CLASSES, Task
from svmstudio.workspace.document import Document

STATES = {
    PointState.VIOLATED: (
        "violated",
        "α and y·f(x) break the KKT conditions: the solve is unfinished",
    ),
    PointState.BOUNDED: ("bounded", "A bounded support vector: α is at its limit, and y·f(x) ≤ 1"),
    PointState.FREE: ("free", "A free support vector: α is above 0 and below any limit"),
    PointState.SUPPORT: ("support", "A support vector of the loaded model"),
    PointState.INSIDE: ("inside", "Short of its margin, but no support vector of this model"),
    PointState.ON_MARGIN: (
        "on margin",
        "y·f(x) = 1, yet α = 0: on the margin, but no support vector",
    ),
    PointState.BEYOND: ("outside", "Outside the margin: y·f(x) > 1"),
    PointState.TEST: ("test", "A test point: held out of training"),
    PointState.ABSENT: ("", ""),
}
FUNCTIONAL_MARGIN = "functional_margin"
_OF_ANY = (FUNCTIONAL_MARGIN, "f", "prediction")  # the columns that every learner has
_LONGEST_CELL = 300  # characters
_BLOCK = 10_000

Rows = Ints | slice
Sorting = tuple[int, bool] | None  # a column's place, and whether it descends


@dataclass(frozen=True, eq=False)
class PointColumn:
    name: str  # in a CSV file
    title: str
    tip: str
    values: Callable[[Rows], NDArray[Any]]
    names: Sequence[str] | None = None  # the values are indices into these; −1 is blank
    is_score: bool = False  # on the scale of f, where 1 is the margin
    feature: int | None = None
    is_label: bool = False

    @property
    def editable(self) -> bool:
        return self.is_label or self.feature is not None

    def cells(self, rows: Rows) -> list[str] | list[float]:
        values: list[Any] = self.values(rows).tolist()
        if self.names is None:
            return values
        return [self.names[index] if index >= 0 else "" for index in values]

    def text(self, row: int, digits: int | None = 4) -> str:
        """Rounded to `digits` significant digits, or exact for None."""
        cell = self.cells(slice(row, row + 1))[0]
        if isinstance(cell, str):
            return cell if digits is None else " ".join(cell[:_LONGEST_CELL].split())
        if cell is None or math.isnan(cell):
            return ""
        if digits is None:
            return repr(cell + 0.0).removesuffix(".0")
        if self.is_score and abs(cell) < 10:
            return with_minus(f"{cell:z.3f}")
        return significant(cell, digits)

    def order(self, descending: bool) -> Ints:
        """The rows sorted by this column. Blanks come last, and equal rows keep their order."""
        keys = self.values(slice(None))
        if keys.dtype in (TEXT, object):
            keys = np.unique(keys, return_inverse=True)[1]
        elif self.names is not None:
            keys = np.where(keys >= 0, keys, np.nan)
        return np.argsort(-keys if descending else keys, kind="stable")


def table_columns(document: Document, readings: Readings) -> list[PointColumn]:
    """The coordinates and classes are the document's. `readings` has as many rows."""
    data = document.data
    features = list(feature_columns(document))
    label = PointColumn(
        data.label_name, "Class", "The point's class", _of(data.y), data.classes, is_label=True
    )
    rest = [c for c in _reading_columns(readings) if readings.has_multipliers or c.name in _OF_ANY]
    # Many features would push the model's numbers out of sight.
    is_narrow = len(features) <= 2 and not data.has_strings
    labels = [label] * (document.task != Task.REGRESSION)
    columns = [*features, *labels, *rest] if is_narrow else [*labels, *rest, *features]
    identity = list(identity_columns(data))
    first = int(data.ids is not None)
    return [*identity[:first], *columns, *identity[first:]]


def identity_columns(data: Dataset) -> Iterator[PointColumn]:
    if data.ids is not None:
        yield PointColumn("id", data.id_name, "The row's identifier", _of(data.ids))
    if data.lines is not None:
        lines = np.ma.masked_array(data.lines, data.lines == 0)
        yield PointColumn("line", "Line", "Where the row starts in its file", _of(lines))


def sorted_rows(columns: Sequence[PointColumn], sorting: Sorting) -> Ints:
    if sorting is None or sorting[0] >= len(columns):
        return np.arange(len(columns[0].values(slice(None))))
    return columns[sorting[0]].order(descending=sorting[1])


def csv_table(
    columns: Sequence[PointColumn], rows: Ints, monitor: Monitor
) -> tuple[list[str], Iterator[tuple[object, ...]]]:
    def lines() -> Iterator[tuple[object, ...]]:
        for start in range(0, len(rows), _BLOCK):
            monitor.step(start / len(rows))
            block = rows[start : start + _BLOCK]
            cells = (column.cells(block) for column in columns)
            yield from zip((block + 1).tolist(), *cells, strict=True)

    return ["row", *(column.name for column in columns)], lines()


def _of(array: NDArray[Any]) -> Callable[[Rows], NDArray[Any]]:
    return lambda rows: array[rows]


def feature_columns(document: Document) -> Iterator[PointColumn]:
    for index, (feature, span) in enumerate(feature_spans(document.data.features)):
        values: Callable[[Rows], NDArray[Any]]
        values = partial(_categories if feature.categories else _numbers, document.data.X, span)
        if document.data.has_strings and not (feature.kind or feature.categories):
            values = _of(document.data.X[:, span.start].astype(np.float64))
        name = feature.name
        yield PointColumn(name, name, name, values, feature.categories or None, feature=index)


def _numbers(X: Matrix, span: slice, rows: Rows) -> Floats:
    return dense(X[rows, span])[:, 0]


def _categories(X: Matrix, span: slice, rows: Rows) -> Ints:
    block = dense(X[rows, span]).astype(np.float64)
    return np.where(block.max(axis=1) > 0, block.argmax(axis=1), -1)


def states_of(task: Task) -> dict[PointState, tuple[str, str]]:
    """Each state's word and meaning."""
    if task == Task.CLASSIFICATION:
        return STATES
    edge = "tube" if task == Task.REGRESSION else "outline"
    return STATES | {
        PointState.VIOLATED: ("violated", "α and f(x) break the KKT conditions"),
        PointState.BOUNDED: ("bounded", f"A bounded support vector, on or outside the {edge}"),
        PointState.INSIDE: ("outside", f"Outside the {edge}, but no support vector of this model"),
        PointState.ON_MARGIN: (f"on {edge}", f"On the {edge}, yet α = 0"),
        PointState.BEYOND: ("inside", f"Inside the {edge}, so α = 0"),
    }


def _single_columns(readings: Readings) -> Iterator[PointColumn]:
    """Of a regression or a one-class model. The least functional margin is the worst."""
    margins = _of(readings.functional_margins)
    if readings.task == Task.REGRESSION:
        yield PointColumn("f", "f(x)", "The prediction", _of(readings.scores))
        yield PointColumn("residual", "y − f(x)", "The residual", _of(readings.residuals))
        tip = "The room left in the tube: below 0 for a point outside it"
        yield PointColumn(FUNCTIONAL_MARGIN, "ε − |y − f|", tip, margins)
    else:
        tip = "The lower, the more unusual: an outlier is at 0 or below"
        yield PointColumn(FUNCTIONAL_MARGIN, "f(x)", tip, margins, is_score=True)
        verdicts = np.where(np.isnan(readings.scores), -1, readings.scores > 0)
        yield PointColumn(
            "prediction", "Predicted", "By the sign of f", _of(verdicts), NOVELTY_CLASSES
        )
    yield PointColumn("alpha", "α", "The Lagrange multiplier", _of(readings.alpha))
    states = _of(np.where(readings.states == PointState.ABSENT, -1, readings.states))
    words = [states_of(readings.task)[state][0] for state in PointState]
    yield PointColumn(
        "state", "KKT", "A free or a bounded support vector, or neither", states, words
    )
    yield PointColumn(
        "slack", "ξ", "The slack: how far the point lies outside", _of(readings.slack)
    )


def _reading_columns(readings: Readings) -> Iterator[PointColumn]:
    if readings.task != Task.CLASSIFICATION:
        yield from _single_columns(readings)
        return
    yield PointColumn("alpha", "α", "The Lagrange multiplier", _of(readings.alpha))
    yield PointColumn(
        FUNCTIONAL_MARGIN,
        "y·f(x)",
        "The functional margin: 1 on the margin, below 0 on the wrong side of the boundary",
        _of(readings.functional_margins),
        is_score=True,
    )
    states = np.where(readings.states == PointState.ABSENT, -1, readings.states)
    yield PointColumn(
        "state",
        "State" if readings.result.fit is None else "KKT",
        "A free or a bounded support vector, or where a point with α = 0 lies",
        _of(states),
        [STATES[state][0] for state in PointState],
    )
    yield PointColumn("f", "f(x)", "The decision function", _of(readings.scores), is_score=True)
    yield PointColumn(
        "geometric_margin",
        "y·f/‖w‖",
        "The geometric margin: the signed distance to the boundary in the kernel's feature space",
        _of(readings.geometric_margins),
    )
    yield PointColumn(
        "slack", "ξ", "The slack, max(0, 1 − y·f(x))", _of(readings.slack), is_score=True
    )
    predictions = readings.result.predictions
    yield PointColumn(
        "prediction",
        "Predicted",
        "The class that the whole model predicts",
        _of(np.full(len(states), -1) if predictions is None else predictions),
        readings.document.data.classes,
    )
    if (model := readings.model) is not None and len(model.machines) > 1:
        names = [machine_name(model, index) for index in range(len(model.machines))]
        tip = "The binary machine that this row's numbers come from"
        yield PointColumn("machine", "Machine", tip, _of(readings.machines), names)
