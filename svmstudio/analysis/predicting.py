"""From a table of new rows to a table of predictions, for the window and the command."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from svmstudio.base.monitor import Monitor
from svmstudio.base.wording import counted, shown
from svmstudio.data.tables import Matched, ReadOptions, match_rows
from svmstudio.data.tables.categories import ABSENT
from svmstudio.data.tables.reading import read_table_for
from svmstudio.data.tables.sparse import feature_names
from svmstudio.data.tables.table import Column, Table
from svmstudio.data.tables.writing import unescape
from svmstudio.data.tasks import Task
from svmstudio.learners.predictor import UNSCORED, Predictor, Scored, score_rows
from svmstudio.learners.svm import SvmPredictor
from svmstudio.svm.libsvm import is_from_libsvm, spanning

_ROWS_BETWEEN_REPORTS = 5_000


@dataclass(frozen=True, eq=False)
class Predicted:
    classes: tuple[str, ...]
    scored: Scored
    notes: tuple[str, ...]

    def header(self, with_scores: bool, kept: Sequence[Column] = ()) -> list[str]:
        scores = ["score"] if len(self.classes) <= 2 else [f"score_{c}" for c in self.classes]
        own = ["prediction", *scores] if with_scores else ["prediction"]
        if self.scored.probabilities is not None:
            own += [f"probability_{name}" for name in self.classes]
        return own + [f"input {c.name}" if c.name in own else c.name for c in kept]

    def without_probabilities(self) -> "Predicted":
        return replace(self, scored=replace(self.scored, probabilities=None))

    def prediction(self, row: int) -> str:
        """Empty where the row cannot be scored."""
        index: int = self.scored.predictions[row]
        if index == UNSCORED:
            return ""
        return self.classes[index] if self.classes else repr(float(self.scored.values[row]))

    def rows(
        self, with_scores: bool, kept: Sequence[Column] = (), monitor: Monitor | None = None
    ) -> Iterator[list[object]]:
        count, table = len(self.scored.predictions), self.scored.probabilities
        for row, cells in enumerate(_kept_cells(kept, count)):
            if monitor is not None and row % _ROWS_BETWEEN_REPORTS == 0:
                monitor.step(row / count)
            scores = self.scored.scores[row].tolist() if with_scores else []
            probabilities = [] if table is None else table[row].tolist()
            yield [self.prediction(row), *scores, *probabilities, *cells]


def kept_columns(table: Table, names: Sequence[str]) -> list[Column]:
    """A column that is itself named "all" is meant by that word."""
    if list(names) == ["all"] and table.find("all") is None:
        return list(table.columns)
    return list(dict.fromkeys(table.listed(names)))


def _kept_cells(kept: Sequence[Column], count: int) -> Iterator[list[str]]:
    """As they were written, so that an identifier keeps its leading zeros."""
    for start in range(0, count, _ROWS_BETWEEN_REPORTS):
        rows = slice(start, min(start + _ROWS_BETWEEN_REPORTS, count))
        columns = [column.texts(rows).tolist() for column in kept]
        for row in range(rows.stop - start):
            yield [unescape(cells[row]) for cells in columns]


def read_new_rows(
    path: Path,
    predictor: Predictor,
    options: ReadOptions | None = None,
    monitor: Monitor | None = None,
) -> tuple[Predictor, Matched]:
    """The file's rows and the predictor that takes them, which may be wider than the one given."""
    table, model = read_table_for(path, predictor, options, monitor), predictor.model
    if table.sparse and model is not None and is_from_libsvm(model):
        predictor = SvmPredictor.of(spanning(model, feature_names(table)))
    return predictor, match_rows(table, predictor, impute=predictor.scaling.fill is not None)


def predict_rows(
    predictor: Predictor, matched: Matched, monitor: Monitor | None = None
) -> Predicted:
    """Its notes are those that `matched` does not hold already."""
    scored = score_rows(predictor, matched.X, matched.scorable, monitor)
    answered, notes = scored.predictions != UNSCORED, []
    if len(rows := np.flatnonzero(matched.scorable & ~answered)):
        notes.append(
            f"{counted(len(rows), 'row')} of {matched.table.name} cannot be scored, because the "
            f"values are too large for this model: {matched.table.where(rows)}."
        )
    if threshold := predictor.threshold:
        notes.append(
            f"The model predicts '{shown(predictor.classes[threshold.positive])}' wherever its "
            f"probability is at least {threshold.probability:.3g}."
        )
    if predictor.task == Task.REGRESSION and matched.label is not None:
        errors = scored.values - matched.label.numbers
        if len(errors := errors[~np.isnan(errors)]):
            notes.append(
                f"Against the file's own targets the RMSE is {np.sqrt(np.mean(errors**2)):.5g}, "
                f"over {counted(len(errors), 'row')}."
            )
    elif predictor.task == Task.CLASSIFICATION and matched.labels is not None:
        truth = matched.labels.codes[answered]
        hits = np.count_nonzero(scored.predictions[answered] == truth)
        # Labels that the model has never seen, as after a merge, say nothing about it.
        is_comparable = ((truth != ABSENT) & (truth < len(predictor.classes))).any()
        if is_comparable and (total := np.count_nonzero(truth != ABSENT)):
            notes.append(
                f"The predictions match the file's own labels in {hits:,} of {total:,} rows "
                f"({100 * hits / total:.5g}%)."
            )
    return Predicted(predictor.classes, scored, tuple(notes))
