"""Seeded, stratified ways to keep rows out of training."""

from dataclasses import dataclass

import numpy as np

from svmstudio.base.arrays import Bools, Ints
from svmstudio.base.errors import InputError
from svmstudio.data.dataset import Dataset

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
    from sklearn.model_selection import StratifiedKFold

    if count < 2:
        raise InputError(f"The number of folds cannot be {count}. Use 2 or more.")
    _check_seed(seed)
    sizes = data.class_counts
    _require_two_classes_in_every_fold(data, sizes)
    notes = []
    if count > sizes.max():
        notes.append(f"No class has {count} points, so {sizes.max()} folds are used.")
        count = int(sizes.max())

    assignment = np.empty(len(data), np.intp)
    is_rare = sizes[data.y] < count
    common, rare = np.flatnonzero(~is_rare), np.flatnonzero(is_rare)
    splitter = StratifiedKFold(count, shuffle=True, random_state=seed)
    for fold, (_, held_out) in enumerate(splitter.split(common, data.y[common])):
        assignment[common[held_out]] = fold
    if len(rare):
        # Dealt out class by class, no two rows of a rare class share a fold.
        rare = np.random.default_rng(seed).permutation(rare)
        rare = rare[np.argsort(data.y[rare], kind="stable")]
        assignment[rare] = np.arange(len(rare)) % count
        notes.append(
            f"Too few points to appear in each of {count} folds: "
            f"{_name_classes(data, np.unique(data.y[rare]))}. Scores for these are rough."
        )
    if (repeats := _count_repeats(data)) > _NOTABLE_REPEATS * len(data):
        notes.append(
            f"{repeats:,} of {len(data):,} points repeat another exactly. "
            "If they are copies, the scores are optimistic."
        )
    return Folds(assignment, count, seed, tuple(notes))


def hold_out(data: Dataset, fraction: float, seed: int = 0) -> Bools:
    """A mask of test rows: the same share of each class, which keeps a row to train on."""
    if not 0 < fraction < 1:
        raise InputError(f"The test share cannot be {fraction:g}. Use a number between 0 and 1.")
    _check_seed(seed)
    # scikit-learn's stratified split refuses a whole table for one class of a single row.
    order = np.random.default_rng(seed).permutation(len(data))
    mask = np.zeros(len(data), np.bool_)
    for label, size in enumerate(data.class_counts):
        if size > 1:
            members = order[data.y[order] == label]
            mask[members[: min(size - 1, int(fraction * size + 0.5))]] = True
    if not mask.any():
        raise InputError(
            f"There are too few points to hold out {fraction:.0%} of any class. "
            "Add points, or hold out a larger share."
        )
    return mask


def _count_repeats(data: Dataset) -> int:
    """A copy of a validation row in the training fold gives its answer away."""
    distinct = {hash((row.tobytes(), label)) for row, label in zip(data.X, data.y, strict=True)}
    return len(data) - len(distinct)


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
