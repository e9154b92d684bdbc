"""From a table of new rows to a table of predictions, for the window and the command."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from svmstudio.base.monitor import Monitor
from svmstudio.formats.models.libsvm_layout import is_from_libsvm, widened
from svmstudio.formats.models.scoring import UNSCORED, Scored, score_rows
from svmstudio.formats.tables import Matched, ReadOptions, Table, match_rows, read_table
from svmstudio.formats.tables.wording import counted
from svmstudio.svm.model import Model


@dataclass(frozen=True, eq=False)
class Predicted:
    classes: tuple[str, ...]
    scored: Scored
    notes: tuple[str, ...]

    def header(self, with_scores: bool) -> list[str]:
        scores = ["score"] if len(self.classes) == 2 else [f"score_{c}" for c in self.classes]
        return ["prediction", *scores] if with_scores else ["prediction"]

    def rows(self, with_scores: bool) -> Iterator[list[object]]:
        for index, scores in zip(self.scored.predictions, self.scored.scores, strict=True):
            name = "" if index == UNSCORED else self.classes[index]
            yield [name, *scores.tolist()] if with_scores else [name]


def read_new_rows(
    path: Path, model: Model, options: ReadOptions | None = None, monitor: Monitor | None = None
) -> tuple[Model, Matched]:
    """The file's rows and the model that takes them, which may be wider than the one given."""
    names = tuple(feature.name for feature in model.features)
    table = read_table(path, replace(options or ReadOptions(), expected_names=names), monitor)
    model = _covering(model, table)
    return model, match_rows(table, model, impute=model.scaling.fill is not None)


def predict_rows(model: Model, matched: Matched, monitor: Monitor | None = None) -> Predicted:
    """Its notes are those that `matched` does not hold already."""
    scored = score_rows(model, matched.X, matched.scorable, monitor)
    answered, notes = scored.predictions != UNSCORED, []
    if len(rows := np.flatnonzero(matched.scorable & ~answered)):
        notes.append(
            f"{counted(len(rows), 'row')} of {matched.table.name} cannot be scored, because the "
            f"values are too large for this model: {matched.table.where(rows)}."
        )
    if matched.labels is not None and (known := answered & (matched.labels.codes >= 0)).any():
        hits, total = (
            np.count_nonzero(scored.predictions[known] == matched.labels.codes[known]),
            known.sum(),
        )
        notes.append(
            f"The predictions match the file's own labels in {hits:,} of {total:,} rows "
            f"({hits / total:.2%})."
        )
    return Predicted(model.classes, scored, tuple(notes))


def _covering(model: Model, table: Table) -> Model:
    if not (table.sparse and is_from_libsvm(model)):
        return model
    indices = [int(column.name[1:]) for column in table.columns if column.role != "label"]
    return widened(model, min(indices, default=1), max(indices, default=1))
