"""From a table to the labelled rows that a fit receives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from svmstudio.base.arrays import TEXT, Bools, Floats, Ints, Texts
from svmstudio.base.errors import InputError
from svmstudio.base.messages import Message, Option, sentences
from svmstudio.base.monitor import Monitor
from svmstudio.base.wording import caseless, counted, listing, shown
from svmstudio.data.dataset import Dataset, Feature, feature_spans
from svmstudio.data.sparse import count_in_rows, is_sparse
from svmstudio.data.tables.categories import ABSENT, Categories, categories_of, one_hot
from svmstudio.data.tables.columns import (
    Profile,
    evident_label,
    label_note,
    profile_columns,
    read_classes,
    stray_notes,
)
from svmstudio.data.tables.sparse import spelt_out
from svmstudio.data.tables.table import ROLE_NAMES, Table, check_table_size
from svmstudio.data.tables.writing import unescape

# A feature whose spread is this many times another's all but hides it from an unscaled kernel.
_WIDE_RATIO = 20


@dataclass(frozen=True, kw_only=True)
class Selection:
    """What to take from a table. Whatever is None is found from the table."""

    label: str | None = None
    features: tuple[str, ...] | None = None
    categorical: tuple[str, ...] = ()  # columns of numbers that are codes
    impute: bool = False
    weights: str | None = None
    label_case: str | None = None
    id: str | None = None
    groups: str | None = None


@dataclass(frozen=True, eq=False)
class Imported:
    dataset: Dataset
    skipped_rows: int
    notes: tuple[str, ...]
    lines: Ints  # where each row of the dataset is in the file


def to_dataset(
    table: Table,
    selection: Selection | None = None,
    monitor: Monitor | None = None,
    profiles: Sequence[Profile] | None = None,
) -> Imported:
    """`profiles` saves looking at the columns again when only the selection has changed."""
    selection, monitor = selection or Selection(), monitor or Monitor()
    if any(column.block for column in table.columns) and _names_others(table, selection):
        table, profiles = spelt_out(table), None
    profiles = profiles or profile_columns(table, monitor)
    label, roles, chosen, notes = _choose(table, profiles, selection)
    classes, remarks = read_classes(table, label, selection.label_case)
    notes += remarks + stray_notes(table, [p.column for p in chosen if p.numeric])
    values: list[Floats | Categories] = []
    for profile in chosen:
        monitor.check()
        values.append(profile.column.numbers if profile.numeric else _categories(profile, notes))
    weights = _weights(table, roles["weights"]) if "weights" in roles else None
    labelled = classes.codes != ABSENT
    if weights is not None:
        labelled &= ~np.isnan(weights)
    if block := chosen[0].column.block:  # It is then the table's only feature.
        gaps = count_in_rows(block.matrix, np.isnan)
        rows = _usable_rows(table, labelled, gaps, len(block.names), selection.impute, notes)
        features, X = tuple(map(Feature, block.names)), block.matrix[rows]
    else:
        rows = _usable_rows(table, labelled, _gaps(values), len(values), selection.impute, notes)
        features, X = _encode(table, chosen, values, rows, monitor)
    if encoded := [feature.name for feature in features if feature.categories]:
        notes.append(f"One-hot encoded as categories: {listing(encoded, most=12)}.")
    classes = classes.take(rows)
    weights = None if weights is None else weights[rows]
    data = Dataset(
        X, classes.codes, classes.names, features, label.name, weights, lines=table.lines[rows]
    )
    if ids := roles.get("id"):
        data = replace(data, ids=_ids(ids, rows), id_name=ids.name)
    if groups := roles.get("groups"):
        found = categories_of(groups.column)
        names = np.array([*found.names, ""], dtype=TEXT)[found.codes[rows]]
        data = replace(data, groups=names, group_name=groups.name)
    return Imported(
        data,
        len(table) - len(table.empty_rows) - len(rows),
        (*table.notes, *notes),
        table.lines[rows],
    )


def _names_others(table: Table, selection: Selection) -> bool:
    """Whether the selection names a column that the table does not list."""
    values = [value for key, value in vars(selection).items() if key != "label_case"]
    names = [n for value in values for n in (value if isinstance(value, tuple) else [value])]
    return any(isinstance(name, str) and table.find(name) is None for name in names)


def declared_for(role: str, profiles: Sequence[Profile]) -> Profile | None:
    """The column that the file itself gives one of ROLE_NAMES' roles."""
    return next((p for p in profiles if p.column.role == role or p.name == ROLE_NAMES[role]), None)


def _ids(profile: Profile, rows: Ints) -> Texts:
    texts = profile.column.texts()[rows]
    escaped = np.strings.startswith(texts, "'")
    texts[escaped] = [unescape(text) for text in texts[escaped].tolist()]
    return texts


def scaling_advice(data: Dataset) -> str | None:
    """A sentence, if the ranges of the features differ so widely that scaling is called for."""
    # The range of a sparse column mostly tells how rare it is.
    if not len(data) or is_sparse(data.X):
        return None
    with np.errstate(over="ignore"):
        ranges = np.fmax.reduce(data.X, axis=0) - np.fmin.reduce(data.X, axis=0)
    varying = np.flatnonzero(ranges > 0)
    if not len(varying):
        return None
    widest, narrowest = varying[ranges[varying].argmax()], varying[ranges[varying].argmin()]
    if ranges[widest] / _WIDE_RATIO < ranges[narrowest]:
        return None
    return (
        f"The ranges of the features differ widely: '{shown(data.columns[widest])}' spans "
        f"{ranges[widest]:,.6g} and '{shown(data.columns[narrowest])}' {ranges[narrowest]:,.6g}. "
        "Standardising is advised."
    )


def _choose(
    table: Table, profiles: Sequence[Profile], selection: Selection
) -> tuple[Profile, dict[str, Profile], list[Profile], list[str]]:
    """The label, the columns of ROLE_NAMES and the features, with notes on what was decided."""
    by_name = {profile.name: profile for profile in profiles}

    def named(name: str) -> Profile:
        return by_name.get(name) or by_name[table.column(name).name]

    notes: list[str] = []
    roles: dict[str, Profile] = {}
    for role in ROLE_NAMES:
        if (name := getattr(selection, role)) is not None:
            roles[role] = named(name)
        elif declared := declared_for(role, profiles):
            roles[role] = declared
    weight = roles.get("weights")
    if weight is not None and selection.weights is None:
        notes.append(f"The rows are weighted by column '{shown(weight.name)}'.")
    wanted = list(dict.fromkeys(map(named, selection.features or ())))
    if selection.label is not None:
        label = named(selection.label)
    else:
        spoken_for = {*roles.values(), *(p for p in wanted if p.column.role != "label")}
        label = evident_label(table, [p for p in profiles if p not in spoken_for])
        if not table.sparse:
            notes.append(label_note(label.name))
    if label in wanted or label is weight:
        raise InputError(
            f"Column '{shown(label.name)}' is the label, so it cannot also be a feature or the "
            "weights. Leave it out of those, or choose another label."
        )
    left_out = []
    if selection.features is None:
        others = [p for p in profiles if p is not label and p not in roles.values()]
        wanted = [p for p in others if p.unfit is None]
        left_out = _left_out([p for p in others if p.unfit and (p.present or p.column.named)])
    if not wanted:
        fault = f"{table.name} has no column to use as a feature beside the label"
        remedy = Message(
            "Name some with ", Option("features"), ", or check ", Option("separator"), "."
        )
        raise InputError(sentences(f"{fault} '{shown(label.name)}'.", *left_out, remedy))
    notes += left_out
    # A column that has a name says more than the index that pandas writes.
    if found := [p for p in profiles if p.identifies and p is not label]:
        roles.setdefault("id", max(found, key=lambda p: p.column.named))
    coded = set(map(named, selection.categorical))
    return label, roles, [replace(p, numeric=False) if p in coded else p for p in wanted], notes


def _left_out(profiles: Sequence[Profile]) -> list[str]:
    by_reason: dict[str | None, list[str]] = {}
    for profile in profiles:
        by_reason.setdefault(profile.unfit, []).append(profile.name)
    return [
        f"Left out {listing(names)}: {'it' if len(names) == 1 else 'each'} {reason}."
        for reason, names in by_reason.items()
    ]


def _categories(profile: Profile, notes: list[str]) -> Categories:
    categories = categories_of(profile.column)
    if profile.column.declared:
        return categories
    # Single letters are codes, in which case often matters.
    alike = categories.alike(lambda name: caseless(name).rstrip("."))
    twins = [group for group in alike if len(group[0]) > 1]
    if twins:
        notes.append(f"In column '{shown(profile.name)}', {listing(twins[0])} count as one value.")
    return categories.merged(twins)


def _weights(table: Table, profile: Profile) -> Floats:
    weights = profile.column.numbers
    negative = np.flatnonzero(weights < 0)
    if not profile.numeric or len(negative):
        place = f" ({table.where(negative)})" if len(negative) else ""
        raise InputError(
            f"Column '{shown(profile.name)}' of {table.name} cannot be the weights{place}. "
            "Use a column of numbers that are 0 or more."
        )
    return weights


def _gaps(values: Sequence[Floats | Categories]) -> Ints:
    """How many values each row lacks."""
    missing = (v.codes == ABSENT if isinstance(v, Categories) else np.isnan(v) for v in values)
    return np.asarray(sum(missing))


def _usable_rows(
    table: Table, labelled: Bools, gaps: Ints, width: int, impute: bool, notes: list[str]
) -> Ints:
    usable = labelled & (gaps < width if impute else gaps == 0)
    unlabelled = np.setdiff1d(np.flatnonzero(~labelled), table.empty_rows)
    incomplete = np.flatnonzero(labelled & ~usable)
    filling = Option("missing", "impute")
    if not usable.any():
        fault = f"Every row of {table.name} has "
        if not len(incomplete):
            raise InputError(fault, "no label. Check ", Option("label"), ".")
        raise InputError(
            fault, "a missing value. Use ", filling, ", or fewer ", Option("features"), "."
        )
    if len(unlabelled):
        where = table.where(unlabelled)
        notes.append(f"Skipped {counted(len(unlabelled), 'row')} with no label: {where}.")
    if len(incomplete):
        skipped = f"Skipped {counted(len(incomplete), 'row')} with missing values"
        remedy = "" if impute else Message(" To keep such rows, use ", filling, ".")
        notes.append(Message(f"{skipped}: {table.where(incomplete)}.", remedy))
    if imputed := int(gaps[usable].sum()):
        notes.append(f"{counted(imputed, 'missing value')} will be filled with the column's mean.")
    return np.flatnonzero(usable)


def _encode(
    table: Table,
    chosen: Sequence[Profile],
    values: Sequence[Floats | Categories],
    rows: Ints,
    monitor: Monitor,
) -> tuple[tuple[Feature, ...], Floats]:
    values = [value.take(rows) if isinstance(value, Categories) else value for value in values]
    features = tuple(
        Feature(
            profile.name,
            value.names if isinstance(value, Categories) else (),
            int(profile.name[1:]) if table.sparse and profile.name[1:].isdecimal() else None,
        )
        for profile, value in zip(chosen, values, strict=True)
    )
    width = sum(len(feature.categories) or 1 for feature in features)
    check_table_size(f"{table.name}, with its categories encoded,", len(rows), width)
    X = np.empty((len(rows), width))
    for value, (feature, span) in zip(values, feature_spans(features), strict=True):
        monitor.check()
        if isinstance(value, Categories):
            X[:, span] = one_hot(value.codes, len(feature.categories))
        else:
            X[:, span.start] = value[rows]
    return features, X
