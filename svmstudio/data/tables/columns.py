"""What each column holds, and so which are the features and the label unless the user says."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from svmstudio.base.errors import InputError
from svmstudio.base.limits import MAX_CLASSES, check_class_count
from svmstudio.base.messages import Message, Option
from svmstudio.base.monitor import Monitor
from svmstudio.base.wording import bare, caseless, listing, shown
from svmstudio.data.tables.categories import Categories, categories_of
from svmstudio.data.tables.numerals import MISSING, is_missing_number
from svmstudio.data.tables.table import LABEL_NAMES, Column, Table

LABEL_CASES = ("merge", "keep")

_IS_IDENTIFIER = "is an identifier"
_IDENTIFIER = re.compile(r"(?i:id|uuid|unnamed: ?\d+|row ?names?|.*[\s_.-]id)|.*[a-z](Id|ID)")
_COUNTER = re.compile(r"(?i)index|idx|row|no\.?|nr\.?|#|n°|number|serial|level_0")
_DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ]+(\d\d?|[A-Za-z]{3,9})[-/. ]+\d{2,4}"
    r"|[A-Za-z]{3,9} \d\d?, \d{4})([T ].*)?|\d\d?:\d\d(:[\d.]+)?( ?[AP]M)?"
)
_WITH_UNIT = re.compile(r"[-+]?\d[\d.,]* ?([^\d\s.,][^\s]{0,7})")
_CHUNK = 50_000
_MOST_NOTES = 5
_MOST_CATEGORIES = 100
_MOST_NUMBERED_CLASSES = 30
_FEW_ROWS = 20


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

    @property
    def identifies(self) -> bool:
        return self.unfit == _IS_IDENTIFIER


def profile_columns(table: Table, monitor: Monitor | None = None) -> list[Profile]:
    profiles = []
    for position in range(len(table.columns)):
        if monitor is not None:
            monitor.step(position / len(table.columns), "Looking at the columns")
        profiles.append(_profile(table, position))
    return profiles


def counts_rows(column: Column) -> bool:
    """Whether it runs 0, 1, 2, ... or 1, 2, 3, ..."""
    numbers = column.numbers[~np.isnan(column.numbers)]
    return len(numbers) > 1 and numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())


def _profile(table: Table, position: int) -> Profile:
    column = table.columns[position]
    if table.sparse and not np.count_nonzero(column.numbers) and column.declared:
        return Profile(column, True, len(table), 1, True, None)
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
        return _IS_IDENTIFIER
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
        short = distinct == present and all(len(text.split()) < 5 for text in texts[:50])
        return _IS_IDENTIFIER if short else "holds identifiers or free text"
    return f"has {distinct:,} categories" if distinct > _MOST_CATEGORIES else None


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


def stray_notes(table: Table, columns: Sequence[Column]) -> list[str]:
    """Where columns of numbers hold something else."""
    notes: list[str] = []
    more = []
    for column in columns:
        if column.cells is None:
            continue
        rows = np.flatnonzero(np.isnan(column.numbers))
        rows = rows[[not is_missing_number(cell) for cell in column.cells[rows].tolist()]]
        if len(rows) and len(notes) == _MOST_NOTES:
            more.append(column.name)
        elif len(rows):
            words = list(dict.fromkeys(column.cells[rows].tolist()))
            notes.append(
                f"Column '{shown(column.name)}' holds numbers, but has {listing(words, most=3)} in "
                f"{table.where(rows)}. Each such value counts as missing."
            )
    if more:
        notes.append(f"The same goes for words in {listing(more)}.")
    if mixed := [column.name for column in columns if _mixes_percentages(column)]:
        notes.append(
            f"Only some numbers of {listing(mixed)} end in %. Those were divided by 100, and the "
            "others were not: check that this is meant."
        )
    return notes


def _mixes_percentages(column: Column) -> bool:
    if column.cells is None:
        return False
    is_percentage = np.strings.endswith(column.cells, "%")
    return bool(is_percentage.any() and (np.abs(column.numbers[~is_percentage]) > 0).any())


class LabelNotEvident(InputError):
    """The user must choose. `candidates` are the names of the likely columns."""

    def __init__(self, table: Table, candidates: Sequence[str]) -> None:
        fault = f"It is not evident which column of {table.name} is the label. "
        if candidates:
            names = listing(candidates, most=15)
            advice = Message("Choose it with ", Option("label"), f". The candidates are {names}.")
        else:
            advice = Message(
                "No column holds a few repeated values, as classes do; continuous values cannot "
                "be classes. Add a column of classes, or name one with ",
                Option("label"),
                ".",
            )
        super().__init__(fault, advice)
        self.candidates = tuple(candidates)


class LabelsDifferByCase(InputError):
    """The user must say whether such labels, in the column named `label`, are one class."""

    def __init__(self, message: str, label: str) -> None:
        super().__init__(message)
        self.label = label


def evident_label(table: Table, profiles: Sequence[Profile]) -> Profile:
    declared = [profile for profile in profiles if profile.column.role == "label"]
    profiles = [p for p in profiles if p.present and p.column.role is None]
    named = declared or [p for p in profiles if bare(p.name) in LABEL_NAMES]
    if len(named) == 1 and (declared or not _is_continuous(named[0])):
        return named[0]
    candidates = _candidates(profiles)
    if len(named) > 1:
        raise LabelNotEvident(table, [profile.name for profile in named])
    names = {bare(profile.name): profile for profile in profiles}
    y = names.get("y")
    # Beside an x, or continuous and followed by more columns, y is a coordinate.
    if y and not named and (len(profiles) == 2 or "x" not in names):
        named = [y] if y is profiles[-1] or not _is_continuous(y) else []
    if named and (not candidates or not _is_continuous(named[0])):
        return named[0]
    if not named and candidates and (label := _by_position(table, profiles, candidates)):
        return label
    raise LabelNotEvident(table, [profile.name for profile in candidates])


def label_note(name: str) -> str:
    return f"The label is column '{shown(name)}'."


def read_classes(table: Table, label: Profile, case: str | None) -> tuple[Categories, list[str]]:
    """Each row's class, and notes. `case` is one of LABEL_CASES, or None to have it asked."""
    place = f"Column '{shown(label.name)}' of {table.name}"
    if _is_continuous(label):
        raise InputError(
            f"{place} is continuous ({label.distinct:,} different numbers), but a label must name "
            "classes. Group its values into classes, or choose another column with ",
            Option("label"),
            ".",
        )
    if label.distinct > 10 * MAX_CLASSES:  # too many for spelling to account for
        check_class_count(place, label.distinct)
    classes, notes = categories_of(label.column), []
    twins = [] if label.column.declared or case == "keep" else classes.alike(caseless)
    if twins and case is None:
        first = np.flatnonzero(classes.codes == classes.names.index(twins[0][1]))[:1]
        fault = f"{place} has labels that differ only by case: {listing(twins[0])}"
        merge, keep = (Option("label_case", way) for way in LABEL_CASES)
        remedy = Message("Use ", merge, " if they are one class, or ", keep, " if they are not.")
        raise LabelsDifferByCase(Message(f"{fault} ({table.where(first)}). ", remedy), label.name)
    classes = classes.merged(twins)
    check_class_count(place, len(classes.names))
    for group in classes.alike(lambda name: name.rstrip(".,;:!'\"").lstrip("'\"")):
        notes.append(f"The classes {listing(group)} look alike, but count as different classes.")
    return classes, notes


def _is_continuous(profile: Profile) -> bool:
    many = profile.distinct > min(_MOST_NUMBERED_CLASSES, max(2, profile.present / 2))
    return profile.numeric and not profile.whole and many


def _candidates(profiles: Sequence[Profile]) -> list[Profile]:
    discrete = [p for p in profiles if not p.numeric or (p.whole and not p.identifies)]
    discrete = [p for p in discrete if not (p.identifies and _IDENTIFIER.fullmatch(p.name))]
    repeated = [p for p in discrete if p.unfit is None and _repeats(p)]
    if not discrete or discrete[-1] is not profiles[-1] or discrete[-1] in repeated:
        return repeated
    # In a few rows, or with nothing else on offer, even a label may hardly repeat.
    last = discrete[-1]
    small = last.present <= _FEW_ROWS and (last.unfit is None or len(profiles) == 3)
    alone = not repeated and (last.unfit is None or last.distinct <= _FEW_ROWS)
    return [*repeated, last] if small or alone else repeated


def _repeats(profile: Profile) -> bool:
    most = _MOST_NUMBERED_CLASSES if profile.numeric else MAX_CLASSES
    return 2 <= profile.distinct <= min(most, profile.present / 2)


def _by_position(
    table: Table, profiles: Sequence[Profile], candidates: Sequence[Profile]
) -> Profile | None:
    """The label of a table that does not name it, if custom leaves no real doubt."""
    profiles = [profile for profile in profiles if profile.unfit is None or profile in candidates]
    first, last = profiles[0], profiles[-1]
    texts = [profile for profile in candidates if not profile.numeric]
    if len(candidates) == 1:
        return candidates[0] if candidates[0] in (first, last) else None
    if texts == [last] or (last in texts and first not in candidates and not table.has_header):
        return last
    if texts:
        return first if texts == [first] and last not in candidates else None
    if last not in candidates:
        return None
    if {bare(profile.name) for profile in profiles[:-1]} == {"x", "y"}:
        return last
    if not table.has_header:
        is_clear = (
            len(profiles) == 3 or first not in candidates[:1] or last.distinct < first.distinct
        )
        return last if is_clear else None
    return last if all(last.distinct < other.distinct for other in candidates[:-1]) else None
