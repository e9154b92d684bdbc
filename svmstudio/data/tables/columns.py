"""What each column holds, and so which are features unless the user says."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from svmstudio.base.monitor import Monitor
from svmstudio.base.wording import listing, shown
from svmstudio.data.strings import Kind
from svmstudio.data.tables.categories import is_na_a_name
from svmstudio.data.tables.cells import spellings
from svmstudio.data.tables.numerals import is_missing_number
from svmstudio.data.tables.pace import map_ahead
from svmstudio.data.tables.strings import are_sentences, structure_of
from svmstudio.data.tables.table import LINE_NAME, Column, Table, condensed

_HOLDS = {
    Kind.TEXT: "holds free text",
    Kind.SEQUENCE: "holds sequences",
    Kind.TREE: "holds parse trees",
}
TOO_VARIED = "has too many different values"
_IS_IDENTIFIER = "is an identifier"
_IDENTIFIER = re.compile(r"(?i:id|uuid|unnamed: ?\d+|row ?names?|.*[\s_.-]id)|.*[a-z](Id|ID)")
_COUNTER = re.compile(r"(?i)index|idx|row|no\.?|nr\.?|#|n°|number|serial|level_0|ticket")
_CODE = re.compile(r"(?i)(.*[\W_])?(code|key|no|nr|num|number|case|patient|sample|subject)\.?")
_DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ]+(\d\d?|[A-Za-z]{3,9})[-/. ]+\d{2,4}"
    r"|[A-Za-z]{3,9} \d\d?, \d{4})([T ].*)?|\d\d?:\d\d(:[\d.]+)?( ?[AP]M)?"
)
_WITH_UNIT = re.compile(r"[-+]?\d[\d.,]* ?([^\d\s.,][^\s]{0,7})")
_MOST_CATEGORIES = 100
_ROWS_ROUNDED = 1 << 13  # at a time, which spares a copy of the column


@dataclass(frozen=True, eq=False)
class Profile:
    column: Column
    numeric: bool
    present: int  # cells that hold a value
    distinct: int
    whole: bool  # numeric, with no fractions
    unfit: str | None  # why it is no feature, to follow "it"
    kind: Kind | None = None  # where it is to be read as strings, if it is read at all

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def identifies(self) -> bool:
        return self.unfit == _IS_IDENTIFIER

    @property
    def is_named_as_identifier(self) -> bool:
        return bool(_IDENTIFIER.fullmatch(self.name)) and 2 * self.distinct > self.present


def profile_columns(table: Table, monitor: Monitor | None = None) -> list[Profile]:
    profiles = []
    found = map_ahead(partial(_profile, table), positions := range(len(table.columns)), len(table))
    for position in positions:
        if monitor is not None:
            monitor.step(position / len(table.columns), "Looking at the columns")
        profiles.append(next(found))
    return profiles


def counts_rows(column: Column) -> bool:
    """Whether it runs 0, 1, 2, ... or 1, 2, 3, ..."""
    numbers = column.numbers[~np.isnan(column.numbers)]
    return len(numbers) > 1 and numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())


def _profile(table: Table, position: int) -> Profile:
    column = table.columns[position]
    if table.sparse and not np.count_nonzero(column.numbers) and column.declared:
        return Profile(column, True, len(table), 1, True, None)
    (values := column.numbers[~np.isnan(column.numbers)]).sort()  # in place, unlike `np.unique`
    count = len(values)
    different = int(np.count_nonzero(values[1:] != values[:-1])) + bool(count)
    parts = (values[start : start + _ROWS_ROUNDED] for start in range(0, count, _ROWS_ROUNDED))
    whole = all((part == np.round(part)).all() for part in parts)
    words = column.words()
    strays = Counter({word: n for word, n in words.items() if not is_missing_number(word)})
    if column.declared:
        numeric = column.declared == "numbers"
    else:
        numeric = _holds_numbers(count, different, whole, strays)
    if numeric:
        present, distinct, texts = count, different, []
    else:
        texts = [word for word in words if word not in column.missing]
        texts += ["NA"] * ("NA" in column.missing and is_na_a_name(column, words, is_label=False))
        present, distinct = count + sum(words[text] for text in texts), different + len(texts)
    profile = Profile(column, numeric, present, distinct, numeric and whole, None)
    if kind := _evident_kind(profile, texts[:50]):
        unfit = None if column.role == "feature" else _HOLDS[kind]
        return replace(profile, numeric=False, unfit=unfit, kind=kind)
    unfit = _objection(table, position, profile, texts)
    is_text = unfit == _HOLDS[Kind.TEXT]
    return replace(profile, unfit=unfit, kind=Kind.TEXT if is_text else None)


def _evident_kind(profile: Profile, texts: list[str]) -> Kind | None:
    """Shorter texts than these are told from categories and names by `_objection`."""
    column = profile.column
    if column.kind or profile.numeric or column.declared == "categories":
        return column.kind
    if 2 * profile.distinct <= profile.present and profile.distinct <= _MOST_CATEGORIES:
        return None
    kind = structure_of(texts) or (Kind.TEXT if are_sentences(texts) else None)
    return None if profile.is_named_as_identifier else kind


def _holds_numbers(count: int, distinct: int, whole: bool, strays: Counter[str]) -> bool:
    words = strays.total()
    if count == 0 or words <= count / 9:
        return count > 0
    # As in 1, 2, 3+: a few whole numbers and a word, all of them often repeated.
    coded = whole and distinct <= 10 and count >= 2 * distinct and words >= 3
    return not coded and len(strays) <= min(distinct, 10)


def _objection(table: Table, position: int, profile: Profile, texts: list[str]) -> str | None:
    column, present, distinct = profile.column, profile.present, profile.distinct
    if column.role == "ignored" or column.declared == "text" or column.name == LINE_NAME:
        return "is not a feature, as the file declares"
    if present == 0:
        return "is empty"
    if column.role == "feature" or table.sparse:
        return None
    if _is_identifier(table, position, profile):
        return _IS_IDENTIFIER
    if not column.declared and 2 * present < table.filled:
        return "is mostly empty"
    if profile.numeric:
        return None
    hardly_repeats = distinct == present > 2 or distinct > max(20, present / 2)
    if column.declared and (present < 5 or not hardly_repeats):
        return None
    if (texts := texts[:50]) and all(map(_DATE.fullmatch, texts)):
        return "holds dates or times"
    if distinct == 1:
        return "has one value only"
    if not hardly_repeats and distinct <= _MOST_CATEGORIES:
        return None
    if unit := hardly_repeats and _shared_unit(texts):
        return f"has '{unit}' after its numbers, which must be removed for them to be read"
    if 2 * sum(len(text.split()) > 2 or len(text) > 40 for text in texts) > len(texts):
        return _HOLDS[Kind.TEXT]
    return _IS_IDENTIFIER if distinct > 0.9 * present else TOO_VARIED


def _shared_unit(texts: list[str]) -> str | None:
    units = {match[1] if (match := _WITH_UNIT.fullmatch(text)) else None for text in texts}
    return units.pop() if len(units) == 1 else None


def _is_identifier(table: Table, position: int, profile: Profile) -> bool:
    column = profile.column
    if profile.numeric and not profile.whole:
        return False
    if profile.is_named_as_identifier:
        return True
    is_placed_as_code = _CODE.fullmatch(column.name) or not (table.has_header or position)
    if profile.numeric and is_placed_as_code and _is_serial(table, profile):
        return True
    unique = profile.distinct == profile.present
    if profile.numeric and table.has_header and not column.named and position == 0:
        return unique or profile.distinct > 10  # The index of joined tables repeats.
    if not (unique and profile.numeric):
        return False
    if _COUNTER.fullmatch(column.name):
        return True
    # A short run of 1, 2, 3 may well be a coordinate, and so may any run in a table of points.
    return position == 0 and len(table.columns) > 3 and len(table) >= 20 and counts_rows(column)


def _is_serial(table: Table, profile: Profile) -> bool:
    """Long numbers that hardly repeat, and dwarf all the others."""
    if len(table.columns) < 4 or profile.distinct < max(5, 0.8 * profile.present):
        return False
    size = float(np.nanmedian(profile.column.numbers))
    others = (column.numbers for column in table.columns if column is not profile.column)
    least = 1e4 if table.has_header or (np.diff(profile.column.numbers) > 0).all() else 1e5
    return size >= least and not any((np.abs(numbers) > size / 100).any() for numbers in others)


def stray_notes(table: Table, columns: Sequence[Column]) -> list[str]:
    """Where columns of numbers hold something else."""
    notes = {}
    for column in columns:
        if column.cells is None or not (gaps := np.isnan(column.numbers)).any():
            continue
        words, codes = spellings(column.cells, gaps)
        if strays := [word for word in words if not is_missing_number(word)]:
            rows = np.flatnonzero(gaps)[~np.array(list(map(is_missing_number, words)))[codes]]
            notes[column.name] = (
                f"Column '{shown(column.name)}' holds numbers, but has {listing(strays, most=3)} "
                f"in {table.where(rows)}. Each such value counts as missing."
            )
    return condensed(notes)
