"""From a table of new rows to a table of predictions, for the window and the command."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from svmstudio.base.monitor import Monitor
from svmstudio.base.wording import counted
from svmstudio.data.tables import Matched, ReadOptions, match_rows, read_table
from svmstudio.data.tables.categories import ABSENT
from svmstudio.data.tables.matching import expecting
from svmstudio.data.tables.sparse import feature_names
from svmstudio.learners.predictor import UNSCORED, Predictor, Scored, score_rows
from svmstudio.learners.svm import SvmPredictor
from svmstudio.svm.libsvm import is_from_libsvm, spanning

_ROWS_BETWEEN_REPORTS = 5_000


@dataclass(frozen=True, eq=False)
class Predicted:
    classes: tuple[str, ...]
    scored: Scored
    notes: tuple[str, ...]

    def header(self, with_scores: bool) -> list[str]:
        scores = ["score"] if len(self.classes) == 2 else [f"score_{c}" for c in self.classes]
        return ["prediction", *scores] if with_scores else ["prediction"]

    def prediction(self, row: int) -> str:
        """Empty where the row cannot be scored."""
        index: int = self.scored.predictions[row]
        return "" if index == UNSCORED else self.classes[index]

    def rows(self, with_scores: bool, monitor: Monitor | None = None) -> Iterator[list[object]]:
        count = len(self.scored.predictions)
        for row in range(count):
            if monitor is not None and row % _ROWS_BETWEEN_REPORTS == 0:
                monitor.step(row / count)
            scores = self.scored.scores[row].tolist() if with_scores else []
            yield [self.prediction(row), *scores]


def read_new_rows(
    path: Path,
    predictor: Predictor,
    options: ReadOptions | None = None,
    monitor: Monitor | None = None,
) -> tuple[Predictor, Matched]:
    """The file's rows and the predictor that takes them, which may be wider than the one given."""
    table, model = read_table(path, expecting(predictor, options), monitor), predictor.model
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
    if matched.labels is not None:
        truth = matched.labels.codes[answered]
        hits = np.count_nonzero(scored.predictions[answered] == truth)
        if total := np.count_nonzero(truth != ABSENT):
            notes.append(
                f"The predictions match the file's own labels in {hits:,} of {total:,} rows "
                f"({100 * hits / total:.5g}%)."
            )
    return Predicted(predictor.classes, scored, tuple(notes))
