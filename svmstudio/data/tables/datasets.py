"""From a table to the labelled rows that a fit receives."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from svmstudio.base.arrays import TEXT, Bools, Floats, Ints, Texts
from svmstudio.base.errors import InputError
from svmstudio.base.messages import Message, Option, sentences
from svmstudio.base.monitor import Monitor
from svmstudio.base.wording import caseless, counted, listing, shown
from svmstudio.data.dataset import Dataset, Feature, feature_spans
from svmstudio.data.sparse import count_in_rows
from svmstudio.data.strings import MESSAGE_NAME, Kind, has_strings
from svmstudio.data.tables.categories import ABSENT, Categories, one_hot, read_categories
from svmstudio.data.tables.columns import TOO_VARIED, Profile, profile_columns, stray_notes
from svmstudio.data.tables.gram import with_own_columns
from svmstudio.data.tables.labels import label_note
from svmstudio.data.tables.pace import map_ahead, small_pages
from svmstudio.data.tables.sparse import spelt_out
from svmstudio.data.tables.strings import string_notes, strings_of
from svmstudio.data.tables.table import (
    LINE_NAME,
    ROLE_NAMES,
    WAYS,
    Column,
    Selection,
    Table,
    check_table_size,
    condensed,
)
from svmstudio.data.tables.targets import label_for, no_label, read_labels, with_target
from svmstudio.data.tables.writing import unescape

Values = Floats | Categories  # of one feature, for every row of its table

_ROWS_IN_CACHE = 1 << 13
_FEWEST_SERIALS = 30
_WHEN = re.compile(r"(?i)date|time(stamp)?|(created|sent|received)([ _]?(at|on))?")


@dataclass(frozen=True, eq=False)
class Imported:
    dataset: Dataset
    skipped_rows: int
    notes: tuple[str, ...]
    lines: Ints  # where each row of the dataset is in the file
    impute: bool  # whether the model is to fill in missing values


@small_pages()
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
    classes, remarks = read_labels(table, label, selection)
    notes += remarks + stray_notes(table, [p.column for p in chosen if p.numeric])
    values: list[Values] = []
    topics: dict[str, dict[str, str]] = {}
    for profile in chosen:
        monitor.check()
        if profile.kind:
            values.append(strings_of(table, profile.column, profile.kind))
        elif profile.numeric:
            values.append(profile.column.numbers)
        else:
            categories, guesses = _categories(profile, selection)
            values.append(categories)
            for topic, note in guesses.items():
                topics.setdefault(topic, {})[profile.name] = note
    notes += [note for by_column in topics.values() for note in condensed(by_column)]
    weights = _weights(table, roles["weights"]) if "weights" in roles else None
    labelled = classes.codes != ABSENT
    if weights is not None:
        labelled &= ~np.isnan(weights)
    block = chosen[0].column.block  # It is then the table's only feature.
    gaps = count_in_rows(block.matrix, np.isnan) if block else _gaps(values)
    fillable = labelled & (gaps < len(block.names if block else values))
    if (impute := selection.impute) is None:
        impute = _is_worth_imputing(classes, np.flatnonzero(fillable), gaps, notes)
    rows = np.flatnonzero(fillable if impute else labelled & (gaps == 0))
    notes += _row_notes(table, labelled, rows, gaps, impute)
    if block:
        features, X = tuple(map(Feature, block.names)), block.matrix[rows]
    else:
        for at, value in enumerate(values):  # In place, so that each column's old codes are freed.
            values[at] = value.used_in(rows) if isinstance(value, Categories) else value
        features = tuple(_feature(table, *pair) for pair in zip(chosen, values, strict=True))
        X = encoded(table.name, features, values, rows, monitor)
    if coded := [feature.name for feature in features if feature.categories]:
        notes.append(f"One-hot encoded as categories: {listing(coded, most=12)}.")
    notes += string_notes(features)
    classes, lines = classes.used_in(rows), table.lines[rows]
    weights = None if weights is None else weights[rows]
    y = classes.codes[rows].astype(np.intp)
    data = Dataset(X, y, classes.names, features, label.name, weights, lines=lines)
    data = with_target(data, label, rows, selection.task)
    if ids := roles.get("id"):
        data = replace(data, ids=ids_of(ids.column, rows), id_name=ids.name)
    if groups := roles.get("groups"):
        found, _ = read_categories(groups.column, selection.na, selection.numerals)
        names = np.array([*found.names, ""], dtype=TEXT)[found.codes[rows]]
        data = replace(data, groups=names, group_name=groups.name)
    data, remarks = with_own_columns(data, table, rows)
    skipped = table.filled - len(rows)
    notes = [*table.notes, *notes, *remarks]
    return Imported(replace(data, skipped=skipped), skipped, tuple(notes), lines, impute)


def _names_others(table: Table, selection: Selection) -> bool:
    """Whether the selection names a column that the table does not list."""
    values = [value for key, value in vars(selection).items() if key not in (*WAYS, "task")]
    names = [n for value in values for n in (value if isinstance(value, tuple) else [value])]
    return any(isinstance(name, str) and table.find(name) is None for name in names)


def declared_for(role: str, profiles: Sequence[Profile]) -> Profile | None:
    """The column that the file itself gives one of ROLE_NAMES' roles."""
    return next((p for p in profiles if p.column.role == role or p.name == ROLE_NAMES[role]), None)


def ids_of(column: Column, rows: Ints) -> Texts:
    texts = column.texts()[rows]
    escaped = np.strings.startswith(texts, "'")
    texts[escaped] = [unescape(text) for text in texts[escaped].tolist()]
    return texts


def _choose(
    table: Table, profiles: Sequence[Profile], selection: Selection
) -> tuple[Profile, dict[str, Profile], list[Profile], list[str]]:
    """The label, the columns of ROLE_NAMES and the features, with notes on what was decided."""
    by_name = {profile.name: profile for profile in profiles}

    def named(name: str) -> Profile:
        return by_name.get(name) or by_name[table.column(name).name]

    def listed(names: Sequence[str]) -> list[Profile]:
        return list(dict.fromkeys(by_name[column.name] for column in table.listed(names)))

    notes: list[str] = []
    ignored = set(listed(selection.ignore))
    profiles = [p for p in profiles if p not in ignored and p.name != LINE_NAME]
    roles: dict[str, Profile] = {}
    for role in ROLE_NAMES:
        if (name := getattr(selection, role)) is not None:
            roles[role] = named(name)
        elif declared := declared_for(role, profiles):
            roles[role] = declared
    weight = roles.get("weights")
    if weight is not None and selection.weights is None:
        notes.append(f"The rows are weighted by column '{shown(weight.name)}'.")
    wanted = [profile for profile in listed(selection.features or ()) if profile not in ignored]
    given = dict.fromkeys(listed(selection.text), Kind.TEXT)
    given |= dict.fromkeys(listed(selection.sequence), Kind.SEQUENCE)
    wanted += [profile for profile in given if profile not in wanted]
    if selection.label is not None:
        label = named(selection.label)
    else:
        spoken_for = {*roles.values(), *(p for p in wanted if p.column.role != "label")}
        offered = [p for p in profiles if not (p in spoken_for or p.kind)]
        evident, doubts = label_for(selection.task, table, offered)
        if [p.numeric for p in offered] == [False] and any(p.kind for p in profiles):
            evident = offered[0]  # Beside a text, a lone column of words is its topic.
        label = evident or no_label(table, next(iter(by_name.values())))
        notes += [] if table.sparse else [*[label_note(label.name)] * bool(evident), *doubts]
    if label in wanted or label is weight:
        raise InputError(
            f"Column '{shown(label.name)}' is the label, so it cannot also be a feature or the "
            "weights. Leave it out of those, or choose another label."
        )
    left_out = []
    if selection.features is None:
        others = [p for p in profiles if p is not label and p not in roles.values()]
        wanted = [p for p in others if p.unfit is None or p in given]
        wanted = wanted if given else _strings_instead(others, wanted) or wanted
        if not wanted:  # The file's word then outranks a guess.
            wanted = [p for p in others if p.column.declared == "categories" and not p.column.role]
        unused = {*others} - {*wanted}
        left_out = _left_out([p for p in others if p in unused and (p.present or p.column.named)])
    if not wanted:
        fault = f"{table.name} has no column to use as a feature beside the label"
        remedy = Message("Check ", Option("features"), " and ", Option("separator"), ".")
        raise InputError(sentences(f"{fault} '{shown(label.name)}'.", *left_out, remedy))
    notes += left_out
    # A column that has a name says more than the index that pandas writes.
    if found := [p for p in profiles if p.identifies and p is not label]:
        roles.setdefault("id", max(found, key=lambda p: p.column.named))
    coded = set(listed(selection.categorical))
    wanted = [
        replace(p, numeric=False, unfit=None, kind=given[p]) if p in given else p for p in wanted
    ]
    if names := [p.name for p in wanted if p.identifies and not p.numeric]:
        notes.append(f"Hardly any value of {listing(names)} repeats, so new rows will not match.")
    wanted = [replace(p, numeric=False, kind=None) if p in coded else p for p in wanted]
    return label, roles, wanted, notes


def _strings_instead(columns: Sequence[Profile], usual: Sequence[Profile]) -> list[Profile]:
    """Sequences, trees and messages outrank the words that describe them, such as a sender.

    Any other text is a feature where nothing else is.
    """
    structured = [p for p in columns if p.kind in (Kind.SEQUENCE, Kind.TREE) and p.unfit]
    only_words = not any(p.kind or p.column.role or _is_measurement(p) for p in usual)
    if structured and (structured[0].column.kind or only_words):
        return structured
    texts = [p for p in columns if p.kind]
    fullest = max((p.present for p in usual), default=0)
    messages = any(MESSAGE_NAME.search(p.name) and p.present > 0.8 * fullest for p in texts)
    return texts if not usual or (only_words and messages) else []


def _is_measurement(profile: Profile) -> bool:
    is_serial = profile.whole and profile.distinct == profile.present >= _FEWEST_SERIALS
    return profile.numeric and not (is_serial or _WHEN.fullmatch(profile.name))


def _left_out(profiles: Sequence[Profile]) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for profile in sorted(profiles, key=lambda p: p.kind == Kind.TEXT):
        reason = profile.unfit or "only describes the text or sequence"
        by_reason.setdefault(reason, []).append(profile.name)
    notes = [
        f"Left out {listing(names)}: {'it' if len(names) == 1 else 'each'} {reason}."
        for reason, names in by_reason.items()
    ]
    remedy = Message(" To use such a column, name it in ", Option("features"), ".")
    if any(profile.kind == Kind.TEXT for profile in profiles):
        remedy = Message(" To add it to the features, use ", Option("text"), ".")
    notes[-1:] = [Message(note, remedy) for note in notes[-1:]]
    for name in by_reason.get(TOO_VARIED, [])[:1]:
        doubt = f"If rows with the same '{shown(name)}' belong together, name it in "
        notes.append(Message(doubt, Option("groups"), ", so that no fold parts them."))
    return notes


def _categories(profile: Profile, selection: Selection) -> tuple[Categories, dict[str, str]]:
    """With notes by topic. A rare spelling of a common word is taken for a slip."""
    categories, notes = read_categories(profile.column, selection.na, selection.numerals)
    place, case = f"In column '{shown(profile.name)}', ", selection.label_case
    # First in its own case, so that "aa." joins "aa" and not a commoner "Aa".
    for fold in () if profile.column.declared or case == "keep" else (str, caseless):
        keys, slips = {name: fold(name).rstrip(".") for name in categories.names}, []
        if not (alike := categories.alike(keys.__getitem__)):
            continue
        counts = dict(zip(categories.names, categories.counts.tolist(), strict=True))
        for usual, *others in (group for group in alike if len(group[0]) > 1):  # not single letters
            most = min(counts[usual] / 2, max(2, counts[usual] / 100))
            slips.append([usual, *(rare := [n for n in others if case or counts[n] <= most])])
            read, other = ("one value", "keep") if rare else ("different values", "merge")
            guess = f"{place}{listing([usual, *(rare or others)])} count as {read}. Otherwise use "
            notes[other] = Message(guess, Option("label_case", other), ".")
        categories = categories.merged(slips)
    return categories, notes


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


def _gaps(values: Sequence[Values]) -> Ints:
    """How many values each row lacks."""
    strings = [v == "" for v in values if isinstance(v, np.ndarray) and has_strings(v)]
    if len(strings) == len(values):  # An empty text is a value, unless the row has no other.
        return np.asarray(len(values) * np.all(strings, axis=0))
    others = (v for v in values if not has_strings(v))
    missing = (v.codes == ABSENT if isinstance(v, Categories) else np.isnan(v) for v in others)
    count = np.array(next(missing), dtype=np.intp)
    for lacking in filter(np.any, missing):
        count += lacking
    return count


def _is_worth_imputing(classes: Categories, rows: Ints, gaps: Ints, notes: list[str]) -> bool:
    """Whether skipping the rows with gaps would lose over half of these, or a whole class."""
    if len(whole := rows[(gaps == 0)[rows]]) == len(rows):
        return False
    kept = classes.names_in(whole)
    lost = [name for name in classes.names_in(rows) if name not in kept]
    if 2 * len(whole) < len(rows):
        loss = f"{len(rows) - len(whole):,} of the {len(rows):,} rows"
    elif lost:
        loss = f"every row of {listing(lost)}"
    else:
        return False
    guess = f"Missing values are filled in, because skipping would lose {loss}. To skip, use "
    notes.append(Message(guess, Option("missing", "drop"), "."))
    return True


def _row_notes(table: Table, labelled: Bools, rows: Ints, gaps: Ints, impute: bool) -> list[str]:
    """On the rows that are skipped or filled. Raises if no row is left."""
    unlabelled = np.setdiff1d(np.flatnonzero(~labelled), table.empty_rows)
    (lacking := labelled & (gaps > 0))[rows] = False
    incomplete = np.flatnonzero(lacking)
    filling, notes = Option("missing", "impute"), list[str]()
    if not len(rows):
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
    if impute and (imputed := int(gaps[rows].sum())):
        notes.append(f"{counted(imputed, 'missing value')} will be filled with the column's mean.")
    return notes


def _feature(table: Table, profile: Profile, values: Values) -> Feature:
    index = int(profile.name[1:]) if table.sparse and profile.name[1:].isdecimal() else None
    categories = values.names if isinstance(values, Categories) else ()
    return Feature(profile.name, categories, index, profile.kind)


def encoded(
    name: str, features: Sequence[Feature], values: Sequence[Values], rows: Ints, monitor: Monitor
) -> Floats:
    """These rows of each feature's values, as a model takes them."""
    spans = list(feature_spans(features))
    check_table_size(f"{name}, with its categories encoded,", len(rows), width := spans[-1][1].stop)
    X = np.empty((len(rows), width), object if any(f.kind for f in features) else np.float64)

    def fill(start: int) -> None:
        block, part = X[start : start + _ROWS_IN_CACHE], rows[start : start + _ROWS_IN_CACHE]
        for value, (feature, span) in zip(values, spans, strict=True):
            monitor.check()
            if isinstance(value, Categories):
                block[:, span] = one_hot(value.codes[part], len(feature.categories))
            else:
                block[:, span.start] = value[part]

    list(map_ahead(fill, range(0, len(rows), _ROWS_IN_CACHE), len(rows)))
    return X
