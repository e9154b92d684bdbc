"""Which column is the label, and what its classes are."""

from collections.abc import Sequence

import numpy as np

from svmstudio.base.errors import InputError
from svmstudio.base.limits import MAX_CLASSES, check_class_count
from svmstudio.base.wording import bare, caseless, listing, shown
from svmstudio.data.tables.categories import Categories, categories_of
from svmstudio.data.tables.kinds import IDENTIFIER, Profile
from svmstudio.data.tables.table import Table

LABEL_NAMES = frozenset(
    ["class", "classes", "classlabel", "classname", "label", "labels", "target", "outcome"]
)
LABEL_CASES = ("merge", "keep")
_MOST_NUMBERED_CLASSES = 30
_FEW_ROWS = 20


class LabelNotEvident(InputError):
    """The user must choose. `candidates` are the names of the likely columns."""

    def __init__(self, table: Table, candidates: Sequence[str]) -> None:
        if candidates:
            advice = f"Choose it with --label. The candidates are {listing(candidates, most=15)}."
        else:
            advice = (
                "No column holds a few repeated values, as classes do; continuous values cannot "
                "be classes. Add a column of classes, or name one with --label."
            )
        super().__init__(f"It is not evident which column of {table.name} is the label. {advice}")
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
            "classes. Group its values into classes, or choose another column with --label."
        )
    if label.distinct > 10 * MAX_CLASSES:  # too many for spelling to account for
        check_class_count(place, label.distinct)
    classes, notes = categories_of(label.column), []
    twins = [] if label.column.declared or case == "keep" else classes.alike(caseless)
    if twins and case is None:
        first = np.flatnonzero(classes.codes == classes.names.index(twins[0][1]))[:1]
        raise LabelsDifferByCase(
            f"{place} has labels that differ only by case: {listing(twins[0])} "
            f"({table.where(first)}). Use --label-case merge if they are one class, or "
            "--label-case keep if they are not.",
            label.name,
        )
    classes = classes.merged(twins)
    check_class_count(place, len(classes.names))
    for group in classes.alike(lambda name: name.rstrip(".,;:!'\"").lstrip("'\"")):
        notes.append(f"The classes {listing(group)} look alike, but count as different classes.")
    return classes, notes


def _is_continuous(profile: Profile) -> bool:
    many = profile.distinct > min(_MOST_NUMBERED_CLASSES, max(2, profile.present / 2))
    return profile.numeric and not profile.whole and many


def _candidates(profiles: Sequence[Profile]) -> list[Profile]:
    discrete = [p for p in profiles if (p.whole or not p.numeric) and p.unfit != IDENTIFIER]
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
        return (
            last
            if len(profiles) == 3 or first not in candidates[:1] or _fewer(last, first)
            else None
        )
    return last if all(_fewer(last, other) for other in candidates[:-1]) else None


def _fewer(one: Profile, other: Profile) -> bool:
    return one.distinct < other.distinct
