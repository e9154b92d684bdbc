"""Which column of a new table stands for each feature of a model, and which for the label."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from svmstudio.base.errors import InputError
from svmstudio.base.wording import bare, counted, find_name, find_names, listing, shown
from svmstudio.data.dataset import Feature, column_names
from svmstudio.data.tables.categories import ABSENT, categories_of
from svmstudio.data.tables.kinds import counts_rows, profile_columns
from svmstudio.data.tables.labels import LABEL_NAMES
from svmstudio.data.tables.table import Column, Table

_INDEXED = re.compile(r"x\d+")
_NUMBERED = re.compile(r"column \d+")


class Schema(Protocol):
    """What a model and a dataset both know about their columns."""

    @property
    def features(self) -> tuple[Feature, ...]: ...
    @property
    def classes(self) -> tuple[str, ...]: ...
    @property
    def label_name(self) -> str: ...


@dataclass(frozen=True)
class Pairing:
    sources: list[tuple[Feature, Column]]
    label: Column | None
    notes: list[str]


def pair_columns(table: Table, schema: Schema) -> Pairing:
    if table.sparse:
        return _by_index(table, schema)
    names = [feature.name for feature in schema.features]
    found = find_names(names, [column.name for column in table.columns])
    present = [table.columns[index] for index in found if index is not None]
    complete = len(present) == len(names)
    # A file without a header that has lost its label column has had the others renumbered.
    if complete and (table.has_header or len(table.columns) > len(names)):
        taken = set(present)
        rest = [column for column in table.columns if column not in taken]
        label = _named_label(rest, schema) or _label_by_values(rest, schema)
        return Pairing(list(zip(schema.features, present, strict=True)), label, [])
    anonymous = _all_match(_NUMBERED, names) or (_all_match(_INDEXED, names) and not present)
    if not table.has_header or anonymous:
        return _by_position(table, schema)
    absent = [name for name, index in zip(names, found, strict=True) if index is None]
    raise InputError(
        f"{table.name} has no column {listing(absent)}, which the model needs. Its columns are "
        f"{listing([column.name for column in table.columns], most=12)}. Add or rename columns; "
        "if the first row is data, use --no-header."
    )


def _all_match(pattern: re.Pattern[str], names: Sequence[str]) -> bool:
    return all(map(pattern.fullmatch, names))


def _by_index(table: Table, schema: Schema) -> Pairing:
    label, *columns = table.columns
    given = {column.name: column for column in columns}
    names, notes = list(column_names(schema.features)), []
    if not _all_match(_INDEXED, names):
        first = 0 if "x0" in given else 1
        notes.append(
            f"{table.name} names no columns, so its indices from {first} were taken as "
            f"{listing(names)}, in that order."
        )
        names = [f"x{index}" for index in range(first, first + len(names))]
    elif "x0" in given and "x0" not in names and f"x{len(names)}" not in given:
        raise InputError(
            f"{table.name} counts its indices from 0, but the model's data counted from 1. "
            "Save both files in the same way."
        )
    zeros = Column("absent", np.zeros(len(table)))
    sources = [(Feature(name), given.pop(name, zeros)) for name in names]
    if extra := [name[1:] for name, column in given.items() if column.numbers.any()]:
        notes.append(
            f"{table.name} has values at indices that the model does not use, "
            f"which were ignored: {listing(extra, quote='')}."
        )
    return Pairing(sources, label, notes)


def _by_position(table: Table, schema: Schema) -> Pairing:
    count = len(schema.features)
    profiles = profile_columns(table)
    filled = [profile.column for profile in profiles if profile.present]
    usable = [profile.column for profile in profiles if profile.unfit is None]
    unindexed = filled[1:] if filled and counts_rows(filled[0]) else filled
    for columns in (list(table.columns), filled, unindexed, usable):
        label = _named_label(columns, schema)
        if label is None and len(columns) == count + 1:
            label = _label_by_values(columns, schema)
        rest = [column for column in columns if column is not label]
        if len(rest) == count:
            pairs = list(zip(schema.features, rest, strict=True))
            return Pairing(pairs, label, [_position_note(table, pairs)])
    raise InputError(
        f"The {counted(len(table.columns), 'column')} of {table.name} cannot be matched with the "
        f"model's {counted(count, 'feature')}. Give it a header with the names "
        f"{listing([feature.name for feature in schema.features], most=12)}."
    )


def _position_note(table: Table, pairs: Sequence[tuple[Feature, Column]]) -> str:
    parts = [f"{shown(column.name)} as {shown(feature.name)}" for feature, column in pairs[:4]]
    more = ", and so on" if len(pairs) > 4 else ""
    return f"The columns of {table.name} were matched by position: {', '.join(parts)}{more}."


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
    ends = [columns[-1], columns[0], *(c for c in columns[1:-1] if np.isnan(c.numbers).all())]
    likely = [column for column in columns if column.name == schema.label_name] + ends
    shares = [_share_of_classes(column, schema) for column in likely]
    if max(shares) >= 0.5:
        return likely[shares.index(max(shares))]
    # A last column of question marks is the custom for labels that are still to be predicted.
    return columns[-1] if not categories_of(columns[-1]).names else None


def _share_of_classes(column: Column, schema: Schema) -> float:
    sample = Column("", column.numbers[:2000], column.texts(slice(2000)), decimal=column.decimal)
    codes = categories_of(sample).among(schema.classes).codes
    codes = codes[codes != ABSENT]
    return float(np.mean(codes < len(schema.classes))) if len(codes) else 0.0
