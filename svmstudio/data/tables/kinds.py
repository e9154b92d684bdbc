"""What each column holds, and so whether it is a feature unless the user says otherwise."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from svmstudio.base.arrays import Ints
from svmstudio.base.monitor import Monitor
from svmstudio.data.tables.numerals import MISSING, is_missing_number
from svmstudio.data.tables.table import Column, Table

MAX_CATEGORIES = 100
IDENTIFIER = "is an identifier"

_IDENTIFIER = re.compile(r"(?i:id|uuid|unnamed: ?\d+|row ?names?|.*[\s_.-]id)|.*[a-z](Id|ID)")
_COUNTER = re.compile(r"(?i)index|idx|row|no\.?|nr\.?|#|n°|number|serial|level_0")
_DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ]+(\d\d?|[A-Za-z]{3,9})[-/. ]+\d{2,4}"
    r"|[A-Za-z]{3,9} \d\d?, \d{4})([T ].*)?|\d\d?:\d\d(:[\d.]+)?( ?[AP]M)?"
)
_WITH_UNIT = re.compile(r"[-+]?\d[\d.,]* ?([^\d\s.,][^\s]{0,7})")
_CHUNK = 50_000


@dataclass(frozen=True, eq=False)
class Profile:
    column: Column
    numeric: bool
    present: int  # cells that hold a value
    distinct: int
    whole: bool  # numeric, with no fractions
    unfit: str | None  # why it is no feature, to follow "it"

    @property
    def name(self) -> str:
        return self.column.name


def profile_columns(table: Table, monitor: Monitor | None = None) -> list[Profile]:
    profiles = []
    for position in range(len(table.columns)):
        if monitor is not None:
            monitor.step(position / len(table.columns), "Looking at the columns")
        profiles.append(_profile(table, position))
    return profiles


def stray_rows(column: Column) -> Ints:
    """The rows in which a column of numbers holds something else, other than a missing value."""
    if column.cells is None:
        return np.empty(0, dtype=np.intp)
    rows = np.flatnonzero(np.isnan(column.numbers))
    return rows[[not is_missing_number(cell) for cell in column.cells[rows].tolist()]]


def counts_rows(column: Column) -> bool:
    """Whether it runs 0, 1, 2, ... or 1, 2, 3, ..."""
    numbers = column.numbers[~np.isnan(column.numbers)]
    return len(numbers) > 1 and numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())


def _profile(table: Table, position: int) -> Profile:
    column = table.columns[position]
    if table.sparse and not np.count_nonzero(column.numbers) and column.declared:
        return Profile(column, True, len(table), 1, True, None)  # There can be a million such.
    is_number = ~np.isnan(column.numbers)
    count, values = int(is_number.sum()), np.unique(column.numbers[is_number])
    whole = bool((values == np.round(values)).all())
    words: Counter[str] = Counter()
    if column.cells is not None and count < len(table):
        others = column.cells[~is_number]
        for start in range(0, len(others), _CHUNK):
            words.update(others[start : start + _CHUNK].tolist())
    strays = Counter({word: n for word, n in words.items() if not is_missing_number(word)})
    if column.declared:
        numeric = column.declared == "numbers"
    else:
        numeric = _holds_numbers(count, len(values), whole, strays)
    if numeric:
        present, distinct, texts = count, len(values), []
    else:
        texts = [word for word in words if word not in MISSING]
        present, distinct = count + sum(words[text] for text in texts), len(values) + len(texts)
    profile = Profile(column, numeric, present, distinct, numeric and whole, None)
    unfit = _objection(table, position, profile, texts)
    return replace(profile, unfit=unfit)


def _holds_numbers(count: int, distinct: int, whole: bool, strays: Counter[str]) -> bool:
    words = strays.total()
    if count == 0 or words <= count / 9:
        return count > 0
    # As in 1, 2, 3+: a few whole numbers and a word, all of them often repeated.
    coded = whole and distinct <= 10 and count >= 2 * distinct and words >= 3
    return not coded and len(strays) <= min(distinct, 10)


def _objection(table: Table, position: int, profile: Profile, texts: list[str]) -> str | None:
    column, present, distinct = profile.column, profile.present, profile.distinct
    if column.role == "ignored" or column.declared == "text":
        return "is not a feature, as the file declares"
    if present == 0:
        return "is empty"
    if column.declared:
        return None
    if _is_identifier(table, position, profile):
        return IDENTIFIER
    if 2 * present < len(table) - len(table.empty_rows):
        return "is mostly empty"
    if profile.numeric:
        return None
    if texts and all(map(_DATE.fullmatch, texts[:50])):
        return "holds dates or times"
    if distinct == 1:
        return "has one value only"
    if distinct == present > 2 or distinct > max(20, present / 2):
        if unit := _shared_unit(texts[:50]):
            return f"has '{unit}' after its numbers, which must be removed for them to be read"
        return "holds identifiers or free text"
    return f"has {distinct:,} categories" if distinct > MAX_CATEGORIES else None


def _shared_unit(texts: list[str]) -> str | None:
    units = {match[1] if (match := _WITH_UNIT.fullmatch(text)) else None for text in texts}
    return units.pop() if len(units) == 1 else None


def _is_identifier(table: Table, position: int, profile: Profile) -> bool:
    column = profile.column
    if profile.numeric and not profile.whole:
        return False
    if _IDENTIFIER.fullmatch(column.name) and 2 * profile.distinct > profile.present:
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
