"""Which column is the label unless the user says, and the classes in it."""

import re
from collections.abc import Sequence

import numpy as np

from svmstudio.base.errors import InputError
from svmstudio.base.limits import MAX_CLASSES, check_class_count
from svmstudio.base.messages import Message, Option
from svmstudio.base.wording import bare, caseless, listing, shown
from svmstudio.data.tables.categories import Categories, read_categories
from svmstudio.data.tables.columns import Profile
from svmstudio.data.tables.gram import GRAM_NOTE, is_bare_gram
from svmstudio.data.tables.table import LABEL_NAMES, Selection, Table

# These settle a doubt, but unlike LABEL_NAMES do not outrank a column's position.
_LIKELY_NAMES = {"species", "variety", "cultivar", "diagnosis", "category", "survived", "churn"}
_MOST_NUMBERED_CLASSES = 30
_FEW_ROWS = 20
_TRANSPOSE = Message("If each column is a sample and each row a feature, use ", Option("transpose"))
_REGRESSION = Message(" For a regression, use ", Option("learner", "svr"), ".")
_NO_CANDIDATE = Message(
    "No column holds a few repeated values, as classes do; continuous values cannot be classes. ",
    Message("Add a column of classes, or name one with ", Option("label"), "."),
)


class LabelNotEvident(InputError):
    """The user must choose. `candidates` are the names of the likely columns."""

    def __init__(self, table: Table, candidates: Sequence[str], before: str = "", after: str = ""):
        names, label = listing(candidates, most=15), Option("label")
        choice = Message("Choose it with ", label, f". The candidates are {names}.")
        fault = f"It is not evident which column of {table.name} is the label. "
        super().__init__(fault, before, choice if candidates else _NO_CANDIDATE, after)
        self.candidates = tuple(candidates)


class LabelsDifferByCase(InputError):
    """The user must say whether such labels, in the column named `label`, are one class."""

    def __init__(self, message: str, label: str) -> None:
        super().__init__(message)
        self.label = label


def evident_label(table: Table, profiles: Sequence[Profile]) -> tuple[Profile, list[str]]:
    """The label, and a note wherever another reading is likely."""
    declared = [profile for profile in profiles if profile.column.role == "label"]
    profiles = [p for p in profiles if p.present and p.column.role in (None, "feature")]
    named = [p for p in profiles if bare(p.name) in LABEL_NAMES]
    if len(declared) == 1:
        return declared[0], _doubt(named)
    turned = table.unit == "column"
    sideways = not turned and len(profiles) > 3 and set(named) <= {profiles[0]}
    sideways = sideways and _is_sideways(profiles)
    if table.sideways or (sideways and _has_row_of_classes(profiles)):
        fault = f"{table.name} seems to have its samples in columns. "
        raise InputError(fault, _TRANSPOSE, ". Otherwise choose ", Option("label"), ".")
    if len(named := declared or named) > 1:
        raise LabelNotEvident(table, [profile.name for profile in named])
    if named and not is_continuous(named[0]):
        return named[0], []
    candidates = [profile for profile in _candidates(profiles) if not turned or _repeats(profile)]
    names = {bare(profile.name): profile for profile in profiles}
    y = names.get("y")
    # Beside an x, or continuous and followed by more columns, y is a coordinate.
    if y and not named and (len(profiles) == 2 or "x" not in names):
        named = [y] if y is profiles[-1] or not is_continuous(y) else []
    if named and (not candidates or not is_continuous(named[0])):
        return named[0], []
    if not named and candidates and (label := _by_position(table, profiles, candidates)):
        return label, [Message(_TRANSPOSE, ".")] * (sideways and label.name[-1].isdecimal())
    likely = [profile for profile in candidates if bare(profile.name) in _LIKELY_NAMES]
    if not named and len(likely) == 1:
        return likely[0], _doubt([profile for profile in candidates if profile not in likely])
    if not candidates and is_bare_gram(table):
        raise InputError(f"{table.name} has no label: add a column of classes. ", GRAM_NOTE)
    before = Message(_TRANSPOSE, ". ") if sideways else ""
    after = _REGRESSION if any(map(is_continuous, profiles[-1:])) else ""
    raise LabelNotEvident(table, [profile.name for profile in candidates], before, after)


def _doubt(others: Sequence[Profile]) -> list[str]:
    names = listing([profile.name for profile in others])
    return [Message(f"{names} could be the label too: see ", Option("label"), ".")] * bool(others)


def _is_sideways(profiles: Sequence[Profile]) -> bool:
    """Whether a name starts each row, and numbers follow under headings of one pattern."""
    first, *others = profiles
    if first.numeric or first.distinct < first.present or not all(p.numeric for p in others[1:]):
        return False
    stems = {re.sub(r"[\d\W_]+", "", profile.name) for profile in others[1:]}
    return 2 * len(stems) <= len(others) or _has_row_of_classes(profiles)


def _has_row_of_classes(profiles: Sequence[Profile]) -> bool:
    first, *others = profiles
    repeats = sum(bool(re.search(r" \(\d+\)$", profile.name)) for profile in others)
    ends = [*first.column.texts(slice(5)), *first.column.texts(slice(-5, None))]
    return 2 * repeats >= len(others) or any(bare(cell) in LABEL_NAMES for cell in ends)


def label_note(name: str) -> str:
    return f"The label is column '{shown(name)}'."


def read_classes(
    table: Table, label: Profile, selection: Selection
) -> tuple[Categories, list[str]]:
    """Each row's class, and notes."""
    case = selection.label_case
    place = f"Column '{shown(label.name)}' of {table.name}"
    if is_continuous(label):
        raise InputError(
            f"{place} is continuous ({label.distinct:,} different numbers), but a label must name "
            "classes. Group its values into classes, or choose another column with ",
            Message(Option("label"), ".", _REGRESSION),
        )
    if label.distinct > 10 * MAX_CLASSES:  # too many for spelling to account for
        check_class_count(place, label.distinct)
    classes, guesses = read_categories(label.column, selection.na, selection.numerals, True)
    notes = list(guesses.values())
    twins = [] if label.column.declared or case == "keep" else classes.alike(caseless)
    if twins and case is None:
        first = np.flatnonzero(classes.codes == classes.names.index(twins[0][1]))[:1]
        fault = f"{place} has labels that differ only by case: {listing(twins[0])}"
        merge, keep = Option("label_case", "merge"), Option("label_case", "keep")
        remedy = Message("Use ", merge, " if they are one class, or ", keep, " if they are not.")
        raise LabelsDifferByCase(Message(f"{fault} ({table.where(first)}). ", remedy), label.name)
    classes = classes.merged(twins)
    check_class_count(place, len(classes.names))
    for group in classes.alike(lambda name: name.rstrip(".,;:!'\"").lstrip("'\"")):
        notes.append(f"The classes {listing(group)} look alike, but count as different classes.")
    if label.numeric and len(classes.names) > _FEW_ROWS:
        notes.append(
            f"{place} has {len(classes.names)} different numbers, and each is taken as a class. "
            "If they measure an amount, this may be a regression."
        )
    return classes, notes


def is_continuous(profile: Profile) -> bool:
    many = profile.distinct > min(_MOST_NUMBERED_CLASSES, max(2, profile.present / 2))
    return profile.numeric and not profile.whole and many


def _candidates(profiles: Sequence[Profile]) -> list[Profile]:
    discrete = [p for p in profiles if not p.numeric or (p.whole and not p.identifies)]
    discrete = [p for p in discrete if not p.is_named_as_identifier]
    repeated = [p for p in discrete if p.unfit is None and _repeats(p)]
    if not repeated and profiles and profiles[-1].unfit is None and _repeats(profiles[-1]):
        return [profiles[-1]]  # Fractions can name classes too, as 1.1 and 1.2 do.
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
    numbered = not table.has_header and profiles[0].identifies and profiles[0].numeric
    profiles = [profile for profile in profiles if profile.unfit is None or profile in candidates]
    first, last = profiles[0], profiles[-1]
    texts = [profile for profile in candidates if not profile.numeric]
    if numbered and last in candidates and (last in texts or not texts):
        return last
    if len(candidates) == 1:
        # Many counts before a last column of measurements are more likely a regression's feature.
        only = candidates[0]
        return None if only not in (first, last) and only.numeric and only.distinct > 10 else only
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
