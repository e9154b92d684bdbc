"""New rows, encoded as an existing model expects them: test files and files to predict."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from svmstudio.base.arrays import Bools
from svmstudio.base.errors import InputError
from svmstudio.base.limits import MAX_CLASSES, check_class_count
from svmstudio.base.messages import Message, Option, sentences
from svmstudio.base.monitor import Monitor
from svmstudio.base.wording import bare, counted, find_name, find_names, listing, shown
from svmstudio.data.dataset import Dataset, Feature, Target, column_names
from svmstudio.data.sparse import Matrix, count_in_rows, dense_columns, with_columns
from svmstudio.data.strings import Kind
from svmstudio.data.tables.categories import ABSENT, Categories, categories_among, categories_of
from svmstudio.data.tables.columns import counts_rows, profile_columns, stray_notes
from svmstudio.data.tables.datasets import Values, encoded, ids_of
from svmstudio.data.tables.sparse import INDEXED, by_index
from svmstudio.data.tables.strings import strings_of
from svmstudio.data.tables.table import (
    LABEL_NAMES,
    ROLE_NAMES,
    Column,
    ReadOptions,
    Table,
    condensed,
)
from svmstudio.data.tasks import NOVELTY_CLASSES, Task

_Pairing = tuple[list[Column], Column | None, list[str]]  # features, the label, and notes

_NUMBERED = re.compile(r"column \d+")


class Schema(Protocol):
    """What a model and a dataset both know about their columns."""

    @property
    def features(self) -> tuple[Feature, ...]: ...
    @property
    def classes(self) -> tuple[str, ...]: ...
    @property
    def label_name(self) -> str: ...


@dataclass(frozen=True, eq=False)
class Matched:
    table: Table
    schema: Schema
    X: Matrix  # one row for each row of the table; NaN where a value is missing
    scorable: Bools
    labels: Categories | None  # the schema's classes, then any that it does not know
    label: Column | None  # that they came from
    notes: tuple[str, ...]
    strings: tuple[Column, ...]  # the table's columns that are the schema's texts or sequences

    @property
    def label_name(self) -> str | None:
        return self.label.name if self.label else None

    @property
    def labelled(self) -> bool:
        return self.labels is not None and bool((self.labels.codes != ABSENT).any())

    @property
    def label_notes(self) -> list[str]:
        """What matters about the labels when they are used to judge a model."""
        if self.labels is None or not _has_own_classes(self.schema):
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

    def identifier(self, name: str | None = None) -> Column | None:
        """The column that names the rows: this one, or else an evident one that is no feature."""
        if name is not None:
            return self.table.column(name)
        used = {self.label_name, *(feature.name for feature in self.schema.features)}
        spare = tuple(c for c in self.table.columns if c.name not in used and c.block is None)
        if len(spare) >= len(self.schema.features) and not self.table.has_header:
            return None  # The features were matched by position, and are among them.
        profiles = profile_columns(replace(self.table, columns=spare))
        found = [p.column for p in profiles if p.identifies or p.name == ROLE_NAMES["id"]]
        return max(found, key=lambda column: column.named, default=None)

    def dataset(self, id_name: str | None = None, *, task: Task = Task.CLASSIFICATION) -> Dataset:
        """The rows that can be scored and have a label, which only one class can do without."""
        table, schema = self.table, self.schema
        y: NDArray[Any] = np.zeros(len(table))
        classes, target, known = tuple[str, ...](), Target.NOTHING, self.scorable
        if task == Task.REGRESSION and self.label:
            y, target = self.label.numbers, Target.NUMBERS
            known = ~np.isnan(y)
        elif task != Task.REGRESSION and self.labels and self.labelled:
            y, classes, target = self.labels.codes, self.labels.names, Target.CLASSES
            known = y != ABSENT
            check_class_count(table.name, len(classes) - len(schema.classes))
        elif task != Task.ONE_CLASS:
            is_regression = task == Task.REGRESSION
            what, held = ("targets", "true numbers") if is_regression else ("labels", "classes")
            raise InputError(
                f"{table.name} has no {what} to compare with. "
                f"Give it a column '{shown(schema.label_name)}' that holds the {held}."
            )
        if not len(rows := np.flatnonzero(self.scorable & known)):
            fault = f"No {'labelled ' * bool(classes)}row of {table.name} can be scored."
            raise InputError(sentences(fault, *self.notes))
        data = Dataset(self.X[rows], y[rows], classes, schema.features, schema.label_name)
        if ids := self.identifier(id_name):
            data = replace(data, ids=ids_of(ids, rows), id_name=ids.name)
        skipped = table.filled - len(rows)
        return replace(data, target=target, lines=table.lines[rows], skipped=skipped)


def _has_own_classes(schema: Schema) -> bool:
    return schema.classes not in ((), NOVELTY_CLASSES)


def expecting(schema: Schema, options: ReadOptions | None) -> ReadOptions:
    """With what tells the header of a new file from its data."""
    names = tuple(feature.name for feature in schema.features)
    values = frozenset(value for feature in schema.features for value in feature.categories)
    options = replace(options or ReadOptions(), expected_names=names, expected_values=values)
    if [feature.kind for feature in schema.features] in ([Kind.TEXT], [Kind.TREE]):
        return replace(options, expected_classes=frozenset([*schema.classes, "?"]))
    return options


def has_features_in_rows(table: Table, schema: Schema) -> bool:
    """Whether the features' names run down the first column, and not along the header."""
    names, first = {feature.name for feature in schema.features}, table.columns[0]
    if len(names) < 2 or table.sparse or names <= {column.name for column in table.columns}:
        return False
    return names <= {first.name, *first.words()}


def match_rows(table: Table, schema: Schema, impute: bool) -> Matched:
    """With `impute`, the model fills in missing values, so rows that have some can be scored."""
    names, label, strings = column_names(schema.features), None, list[Column]()
    if table.sparse and any(feature.kind for feature in schema.features):
        raise InputError(f"{table.name} holds only numbers. Use a table with the model's text.")
    if table.sparse:
        X, notes = by_index(table, names)
        if names[0] == "x0" and np.isnan(dense_columns(X, [0])).all():
            # LIBSVM writes 0:? before a test row of a Gram matrix, which has no number of its own.
            X = with_columns(X, slice(0, 1), np.zeros(1))
            notes.append(f"No row of {table.name} has a value at index 0, so 0 was taken.")
        label = next(column for column in table.columns if column.role == "label")
    else:
        columns, label, notes = _pair_columns(table, schema)
        pairs, unseen = list(zip(schema.features, columns, strict=True)), dict[str, str]()
        notes += stray_notes(table, [c for f, c in pairs if not (f.categories or f.kind)])
        values = [_values(table, feature, column, unseen) for feature, column in pairs]
        X = encoded(table.name, schema.features, values, np.arange(len(table)), Monitor())
        notes += condensed(unseen)
        strings = [column for feature, column in pairs if feature.kind]
    notes = [*table.notes, *notes]
    gaps = count_in_rows(X, np.isnan)
    if all(feature.kind for feature in schema.features):
        gaps[(X == "").all(axis=1)] = len(names)
    scorable: Bools = gaps < len(names) if impute else gaps == 0
    if len(rows := np.flatnonzero(~scorable)):
        fault = f"{counted(len(rows), 'row')} of {table.name} cannot be scored for missing values"
        remedy = Message(" To fill them in, train with ", Option("missing", "impute"), ".")
        can_fill = (gaps[rows] < len(names)).any()
        notes.append(Message(f"{fault}: {table.where(rows)}.", remedy if can_fill else ""))
    if filled := np.count_nonzero(gaps * scorable):
        notes.append(
            f"In {counted(int(filled), 'row')} of {table.name}, missing values were filled with "
            "the means of the training data."
        )
    is_amount = (
        label is not None and not schema.classes and len(np.unique(label.numbers)) > MAX_CLASSES
    )
    labels = categories_among(label, schema.classes) if label and not is_amount else None
    return Matched(table, schema, X, scorable, labels, label, tuple(notes), tuple(strings))


def _values(table: Table, feature: Feature, column: Column, notes: dict[str, str]) -> Values:
    if not feature.categories:
        return strings_of(table, column, feature.kind) if feature.kind else column.numbers
    known = len(feature.categories)
    values = categories_among(column, feature.categories)
    if unseen := values.names[known:]:
        notes[column.name] = (
            f"Column '{shown(column.name)}' has values that the training data did not: "
            f"{listing(unseen, most=3)} in {table.where(np.flatnonzero(values.codes >= known))}. "
            "Each counts as missing."
        )
    return values


def _pair_columns(table: Table, schema: Schema) -> _Pairing:
    names = [feature.name for feature in schema.features]
    found = find_names(names, [column.name for column in table.columns])
    present = [table.columns[index] for index in found if index is not None]
    # A file without a header that has lost its label column has had the others renumbered.
    paired = len(present) == len(names) and (table.has_header or len(table.columns) > len(names))
    if len(names) == 1 and schema.features[0].kind and not (table.has_header and present):
        # The one text or sequence is plain to see, whatever it is called and wherever it stands.
        strings = [profile.column for profile in profile_columns(table) if profile.kind]
        if len(strings) == 1:
            present, paired = strings, True
    if paired:
        taken = set(present)
        rest = [column for column in table.columns if column not in taken]
        return present, _named_label(rest, schema) or _label_by_values(rest, schema), []
    indexed = not present and all(map(INDEXED.fullmatch, names))
    if not table.has_header or indexed or all(map(_NUMBERED.fullmatch, names)):
        return _by_position(table, schema)
    absent = [name for name, index in zip(names, found, strict=True) if index is None]
    raise InputError(
        f"{table.name} has no column {listing(absent)}, which the model needs. Its columns are "
        f"{listing([column.name for column in table.columns], most=12)}. Add or rename columns; "
        "if the first row is data, use ",
        Option("header", False),
        ".",
    )


def _by_position(table: Table, schema: Schema) -> _Pairing:
    count = len(schema.features)
    profiles = profile_columns(table)
    filled = [profile.column for profile in profiles if profile.present]
    usable = [profile.column for profile in profiles if profile.unfit is None]
    unindexed = filled[1:] if filled and counts_rows(filled[0]) else filled
    layouts = [list(table.columns), filled, unindexed, usable]
    if any(feature.kind for feature in schema.features):
        layouts.append([p.column for p in profiles if p.unfit is None or p.kind])
    for columns in layouts:
        label = _named_label(columns, schema)
        if label is None and len(columns) == count + 1:
            label = _label_by_values(columns, schema)
        rest = [column for column in columns if column is not label]
        if len(rest) == count:
            pairs = zip(rest[:4], schema.features, strict=False)
            parts = [f"{shown(c.name)} as {shown(f.name)}" for c, f in pairs]
            how = ", ".join(parts + ["and so on"] * (count > 4))
            return rest, label, [f"The columns of {table.name} were matched by position: {how}."]
    raise InputError(
        f"The {counted(len(table.columns), 'column')} of {table.name} cannot be matched with the "
        f"model's {counted(count, 'feature')}. Give it a header with the names "
        f"{listing([feature.name for feature in schema.features], most=12)}."
    )


def _named_label(columns: Sequence[Column], schema: Schema) -> Column | None:
    named = [column for column in columns if column.named]
    index = find_name(schema.label_name, [column.name for column in named])
    if index is not None:
        return named[index]
    evident = [c for c in named if c.role == "label" or bare(c.name) in LABEL_NAMES]
    return evident[0] if len(evident) == 1 else None


def _label_by_values(columns: Sequence[Column], schema: Schema) -> Column | None:
    """The column that holds the model's classes."""
    if not columns:
        return None
    if not _has_own_classes(schema):
        unnamed = [column for column in columns if not column.named]
        return next((c for c in unnamed if c.name == schema.label_name), [None, *unnamed][-1])
    ends = [columns[-1], columns[0], *(c for c in columns[1:-1] if np.isnan(c.numbers).all())]
    likely = [column for column in columns if column.name == schema.label_name] + ends
    shares = [_share_of_classes(column, schema) for column in likely]
    if max(shares) >= 0.5:
        return likely[shares.index(max(shares))]
    # A last column of question marks is the custom for labels that are still to be predicted.
    return columns[-1] if not categories_of(columns[-1]).names else None


def _share_of_classes(column: Column, schema: Schema) -> float:
    sample = replace(column, numbers=column.numbers[:2000], cells=column.texts(slice(2000)))
    codes = categories_among(sample, schema.classes).codes
    codes = codes[codes != ABSENT]
    return float(np.mean(codes < len(schema.classes))) if len(codes) else 0.0
