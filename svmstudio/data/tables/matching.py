"""New rows, encoded as an existing model expects them: test files and files to predict."""

from dataclasses import dataclass

import numpy as np

from svmstudio.base.arrays import Bools, Floats
from svmstudio.base.errors import InputError
from svmstudio.base.limits import check_class_count
from svmstudio.base.wording import bare, counted, listing, shown
from svmstudio.data.dataset import Dataset, Feature, column_names
from svmstudio.data.tables.categories import ABSENT, Categories, categories_of
from svmstudio.data.tables.encoding import one_hot, stray_notes
from svmstudio.data.tables.pairing import Schema, pair_columns
from svmstudio.data.tables.table import Column, Table, check_table_size


@dataclass(frozen=True, eq=False)
class Matched:
    table: Table
    schema: Schema
    X: Floats  # one row for each row of the table; NaN where a value is missing
    scorable: Bools
    labels: Categories | None  # the schema's classes, then any that it does not know
    label_name: str | None  # the column that they came from
    notes: tuple[str, ...]

    @property
    def labelled(self) -> bool:
        return self.labels is not None and bool((self.labels.codes != ABSENT).any())

    @property
    def label_notes(self) -> list[str]:
        """What matters about the labels when they are used to judge a model."""
        if self.labels is None:
            return []
        notes, known = [], len(self.schema.classes)
        if not self.table.sparse and bare(self.label_name or "") != bare(self.schema.label_name):
            notes.append(f"The label of {self.table.name} is column '{shown(self.label_name)}'.")
        if len(rows := np.flatnonzero(self.scorable & (self.labels.codes == ABSENT))):
            where = self.table.where(rows)
            notes.append(f"Skipped {counted(len(rows), 'test row')} with no label: {where}.")
        if count := np.count_nonzero(self.scorable & (self.labels.codes >= known)):
            notes.append(
                f"{self.table.name} has {counted(int(count), 'row')} of classes that the model "
                f"does not know ({listing(self.labels.names[known:])}). They count as errors."
            )
        return notes

    def dataset(self) -> Dataset:
        """The rows that can be scored and have a label."""
        name, schema = self.table.name, self.schema
        if self.labels is None or not self.labelled:
            raise InputError(
                f"{name} has no labels to compare with. "
                f"Give it a column '{shown(schema.label_name)}' that holds the classes."
            )
        check_class_count(name, len(self.labels.names) - len(schema.classes))
        rows = self.scorable & (self.labels.codes != ABSENT)
        if not rows.any():
            raise InputError(" ".join([f"No labelled row of {name} can be scored.", *self.notes]))
        y = self.labels.codes[rows]
        return Dataset(self.X[rows], y, self.labels.names, schema.features, schema.label_name)


def match_rows(table: Table, schema: Schema, impute: bool) -> Matched:
    """With `impute`, the model fills in missing values, so rows that have some can be scored."""
    width = len(column_names(schema.features))
    check_table_size(table.name, len(table), width)
    pairing = pair_columns(table, schema)
    numeric = [column for feature, column in pairing.sources if not feature.categories]
    notes = [*table.notes, *pairing.notes, *stray_notes(table, numeric)]
    X, start = np.empty((len(table), width)), 0
    for feature, column in pairing.sources:
        block = _encode(table, feature, column, notes)
        X[:, start : start + block.shape[1]] = block
        start += block.shape[1]
    gaps = np.isnan(X)
    scorable: Bools = ~np.asarray(gaps.all(axis=1) if impute else gaps.any(axis=1))
    if len(rows := np.flatnonzero(~scorable)):
        notes.append(
            f"{counted(len(rows), 'row')} of {table.name} cannot be scored for missing values: "
            f"{table.where(rows)}."
        )
    if filled := np.count_nonzero(gaps.any(axis=1) & scorable):
        notes.append(
            f"In {counted(int(filled), 'row')} of {table.name}, missing values were filled with "
            "the means of the training data."
        )
    labels = categories_of(pairing.label).among(schema.classes) if pairing.label else None
    label_name = pairing.label.name if pairing.label else None
    return Matched(table, schema, X, scorable, labels, label_name, tuple(notes))


def _encode(table: Table, feature: Feature, column: Column, notes: list[str]) -> Floats:
    if not feature.categories:
        return column.numbers[:, None]
    known = len(feature.categories)
    values = categories_of(column).among(feature.categories)
    if unseen := values.names[known:]:
        notes.append(
            f"Column '{shown(column.name)}' has values that the training data did not: "
            f"{listing(unseen, most=3)} in {table.where(np.flatnonzero(values.codes >= known))}. "
            "Each counts as missing."
        )
    return one_hot(values.codes, known)
