"""Seeded, stratified ways to keep rows out of training.

Rows that would give each other's answers away form a bundle, which no split divides: rows with
identical features, and those of one group.
"""

from dataclasses import dataclass

import numpy as np

from svmstudio.base.arrays import Bools, Ints
from svmstudio.base.errors import InputError
from svmstudio.data.dataset import Dataset, Target

DEFAULT_FOLDS = 5
MAX_SEED = 2**32 - 1
_MOST_CLASSES_NAMED = 5
_NOTABLE_REPEATS = 0.05


@dataclass(frozen=True, eq=False)
class Folds:
    """A partition of a dataset's rows. Each fold is scored by a model trained on the others."""

    assignment: Ints  # each row's fold
    count: int
    seed: int
    notes: tuple[str, ...] = ()  # reasons to doubt the scores

    def validation_rows(self, fold: int) -> Ints:
        return np.flatnonzero(self.assignment == fold)

    def training_rows(self, fold: int) -> Ints:
        return np.flatnonzero(self.assignment != fold)

    def split(self, data: Dataset, fold: int) -> tuple[Dataset, Dataset]:
        """The training rows and the validation rows of one fold."""
        return data.take(self.training_rows(fold)), data.take(self.validation_rows(fold))


def make_folds(data: Dataset, count: int = DEFAULT_FOLDS, seed: int = 0) -> Folds:
    """Shuffled, stratified folds. Raises `InputError` where a class is too small to validate."""
    if count < 2:
        raise InputError(f"The number of folds cannot be {count}. Use 2 or more.")
    _check_seed(seed)
    if data.target == Target.CLASSES:
        _require_two_classes_in_every_fold(data, data.class_counts)
    bundles = _Bundles.of(data)
    if len(bundles.sizes) < 2:
        raise InputError(f"Cross-validation needs two {bundles.name} or more. {bundles.remedy}")
    if len(bundles.sizes) < len(data):
        return _folds_of_bundles(data, bundles, count, seed)
    return _folds_of_rows(data, count, seed)


def hold_out(data: Dataset, fraction: float, seed: int = 0) -> Bools:
    """A mask of test rows: the same share of each class, which keeps a bundle to train on."""
    if not 0 < fraction < 1:
        raise InputError(f"The test share cannot be {fraction:g}. Use a number between 0 and 1.")
    _check_seed(seed)
    bundles = _Bundles.of(data)
    # scikit-learn's stratified split refuses a whole table for one class of a single row.
    order = np.random.default_rng(seed).permutation(len(bundles.sizes))
    is_test = np.zeros(len(order), np.bool_)
    for stratum in np.unique(bundles.strata):
        members = order[bundles.strata[order] == stratum]
        wanted = fraction * bundles.sizes[members].sum()
        # One that is far too large must not keep out those after it.
        members = members[np.argsort(bundles.sizes[members] > 2 * wanted, kind="stable")][:-1]
        sizes = bundles.sizes[members]
        is_test[members[sizes.cumsum() - sizes / 2 <= wanted]] = True
    if not is_test.any():
        raise InputError(
            f"There are too few {bundles.name} to hold out {fraction:.0%} of any class. "
            "Add points, or hold out a larger share."
        )
    return is_test[bundles.of_row]


@dataclass(frozen=True, eq=False)
class _Bundles:
    of_row: Ints  # numbered in the order of the rows
    sizes: Ints
    strata: Ints  # the rarest class in each, which is the one that most needs spreading
    name: str  # what the user knows them as
    remedy: str
    notes: tuple[str, ...]

    @classmethod
    def of(cls, data: Dataset) -> "_Bundles":
        of_row, groups, notes = _number_distinct_rows(data), data.group_codes, []
        repeats = len(data) - len(np.unique(of_row))
        name, remedy = "distinct points" if repeats else "points", "Add points."
        if groups is not None:
            name, remedy = f"groups of {data.group_name}", "Choose another column of groups."
            of_row = _joined(groups, of_row) if repeats else groups
            if repeats and np.bincount(of_row).max() > max(
                len(data) / 2, np.bincount(groups).max()
            ):
                of_row, repeats = groups, 0
                notes.append(
                    "Identical points link most of the groups, so only groups share a fold. "
                    "If those points are copies, the scores are optimistic."
                )
        if repeats > _NOTABLE_REPEATS * len(data):
            notes.append(
                f"{repeats:,} of {len(data):,} points repeat another's features. "
                "Copies share a fold, so none gives the answer away."
            )
        labels = _strata(data)
        rarity = np.bincount(labels).argsort(kind="stable").argsort()
        sizes = np.bincount(of_row)
        strata = np.full(len(sizes), len(rarity))
        np.minimum.at(strata, of_row, rarity[labels])
        return cls(of_row, sizes, strata, name, remedy, tuple(notes))


def _strata(data: Dataset) -> Ints:
    return data.y if data.target == Target.CLASSES else np.zeros(len(data), np.intp)


def _number_distinct_rows(data: Dataset) -> Ints:
    """By their features alone: parted, copies of two classes would teach the wrong answer."""
    numbers: dict[int, int] = {}
    keys = map(hash, data.row_bytes())
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)


def _joined(first: Ints, second: Ints) -> Ints:
    """Numbers the sets of rows that are linked by an equal number in either array."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    offset = int(first.max()) + 1
    size = offset + int(second.max()) + 1
    links = coo_array((np.ones(len(first)), (first, second + offset)), (size, size))
    joined: Ints = connected_components(links, directed=False)[1][first].astype(np.intp)
    return joined


def _folds_of_rows(data: Dataset, count: int, seed: int) -> Folds:
    from sklearn.model_selection import KFold, StratifiedKFold

    labels, has_classes, notes = _strata(data), data.target == Target.CLASSES, []
    if count == len(data) > DEFAULT_FOLDS:  # leave-one-out
        return Folds(np.arange(count), count, seed, ())
    sizes = np.bincount(labels)
    if count > sizes.max():
        lack = "No class has" if has_classes else "There are fewer than"
        notes.append(f"{lack} {count} points, so {sizes.max()} folds are used.")
        count = int(sizes.max())

    assignment = np.empty(len(data), np.intp)
    is_rare = sizes[labels] < count
    common, rare = np.flatnonzero(~is_rare), np.flatnonzero(is_rare)
    splitter = (StratifiedKFold if has_classes else KFold)(count, shuffle=True, random_state=seed)
    for fold, (_, held_out) in enumerate(splitter.split(common, labels[common])):
        assignment[common[held_out]] = fold
    if len(rare):
        # Dealt out class by class, no two rows of a rare class share a fold.
        rare = np.random.default_rng(seed).permutation(rare)
        rare = rare[np.argsort(labels[rare], kind="stable")]
        assignment[rare] = np.arange(len(rare)) % count
        notes.append(_rough(data, np.unique(labels[rare]), count, "points"))
    return Folds(assignment, count, seed, tuple(notes))


def _folds_of_bundles(data: Dataset, bundles: _Bundles, count: int, seed: int) -> Folds:
    """Dealt out class by class, the largest first.

    scikit-learn's `StratifiedGroupKFold` takes a step in Python for each bundle and fold.
    """
    notes, total = list(bundles.notes), len(bundles.sizes)
    if count > total:
        notes.append(f"There are only {total} {bundles.name}, so {total} folds are used.")
        count = total
    shuffle = np.random.default_rng(seed).permutation(total)
    folds = np.empty(total, np.intp)
    folds[np.lexsort((shuffle, -bundles.sizes, bundles.strata))] = np.arange(total) % count
    assignment = folds[bundles.of_row]
    if data.target == Target.CLASSES:
        is_in_fold = np.zeros((count, len(data.classes)), np.bool_)
        is_in_fold[assignment, data.y] = True
        spread = is_in_fold.sum(axis=0)
        if ((spread > is_in_fold).sum(axis=1) < 2).any():
            raise InputError(
                f"Too few {bundles.name} to cross-validate: one fold holds all of "
                f"{_name_classes(data, np.flatnonzero(spread == 1))}. {bundles.remedy}"
            )
        if len(rare := np.flatnonzero((spread > 0) & (spread < count))):
            notes.append(_rough(data, rare, count, bundles.name))
    return Folds(assignment, count, seed, tuple(notes))


def _rough(data: Dataset, labels: Ints, count: int, what: str) -> str:
    return (
        f"Too few {what} to appear in each of {count} folds: {_name_classes(data, labels)}. "
        "Scores for these are rough."
    )


def _check_seed(seed: int) -> None:
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"The seed cannot be {seed}. Use a whole number from 0 to {MAX_SEED}.")


def _require_two_classes_in_every_fold(data: Dataset, sizes: Ints) -> None:
    if np.count_nonzero(sizes) < 2:
        raise InputError("Cross-validation needs two classes. Add points of another class.")
    if np.count_nonzero(sizes > 1) < 2:
        raise InputError(
            f"Too small to cross-validate: {_name_classes(data, np.flatnonzero(sizes == 1))}. "
            "A class needs at least 2 points, one to train on and one to score. Add more."
        )


def _name_classes(data: Dataset, labels: Ints) -> str:
    sizes = data.class_counts
    names = [
        f"class {data.classes[label]} ({sizes[label]} point{'s' if sizes[label] > 1 else ''})"
        for label in labels[:_MOST_CLASSES_NAMED]
    ]
    others = len(labels) - len(names)
    return ", ".join(names) + (f" and {others} more" if others else "")
