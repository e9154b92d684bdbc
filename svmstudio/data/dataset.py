"""Rows and their targets, as every fit receives them."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmstudio.base.arrays import Bools, Floats, Ints, Texts
from svmstudio.data.sparse import Matrix, entry_bytes, is_sparse, stacked
from svmstudio.data.strings import Kind, fingerprints, has_strings

_BLANKS = {
    "weights": 1.0,
    "ids": "",
    "lines": 0,
    "groups": "",
    "own_columns": -1,
    "unmerged": "",
    "idle_X": np.nan,
}


@dataclass(frozen=True)
class Feature:
    """A column of the user's table. With `categories` it becomes one 0/1 column for each."""

    name: str
    categories: tuple[str, ...] = ()
    index: int | None = field(default=None, compare=False)  # in the LIBSVM data that it came from
    kind: Kind | None = None  # where it holds strings, which stay as they are in one column

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(f"{self.name}={category}" for category in self.categories) or (self.name,)


class Target(StrEnum):
    """What a dataset's `y` holds."""

    CLASSES = "classes"  # indices into its `classes`
    NUMBERS = "numbers"
    NOTHING = "nothing"  # zeros


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows in the data's own units. The arrays are never changed in place."""

    X: Matrix  # one column for each of `columns`; NaN where a value is to be imputed
    y: NDArray[Any]  # as `target` says
    classes: tuple[str, ...]  # in any order, and a class may have no rows
    features: tuple[Feature, ...]
    label_name: str = "class"
    weights: Floats | None = None
    target: Target = Target.CLASSES
    # What is known of each row besides its values. A row that has none holds "" or 0.
    ids: Texts | None = None
    lines: Ints | None = None  # where it starts in its file, from 1
    groups: Texts | None = None  # rows of one group belong on one side of a split
    own_columns: Ints | None = None  # if X is a Gram matrix, the column that is the row's, or −1
    unmerged: Texts | None = None  # the class that it had before a merge
    idle_X: Floats | None = None  # its values of the features that are switched off
    idle_features: tuple[Feature, ...] = ()
    feature_order: tuple[str, ...] = ()  # of all of them, while some are switched off
    id_name: str = "id"
    group_name: str = "group"
    skipped: int = 0  # rows of the file that could not be used; a score says so beside its figure

    def __len__(self) -> int:
        return len(self.y)

    @property
    def columns(self) -> tuple[str, ...]:
        return column_names(self.features)

    @property
    def has_strings(self) -> bool:
        return has_strings(self.X)

    @property
    def class_counts(self) -> Ints:
        if self.target != Target.CLASSES:
            return np.zeros(0, np.intp)
        return np.bincount(self.y, minlength=len(self.classes))

    @property
    def group_codes(self) -> Ints | None:
        """A number from 0 for each row's group. A row without one is a group of its own."""
        if self.groups is None:
            return None
        seen: dict[str | int, int] = {}
        keys = (name or row for row, name in enumerate(self.groups.tolist()))
        return np.array([seen.setdefault(key, len(seen)) for key in keys], dtype=np.intp)

    def row_bytes(self) -> Iterator[bytes]:
        """The same for rows whose features are equal, and for no others."""
        if is_sparse(self.X):
            yield from entry_bytes(self.X)
            return
        for start in range(0, len(self), step := 1 + 1_000_000 // max(1, self.X.shape[1])):
            # −0 and NaN each have more than one spelling.
            block = self.X[start : start + step]
            block = (fingerprints(block) if self.has_strings else block) + 0.0
            yield from map(np.ndarray.tobytes, np.where(np.isnan(block), np.nan, block))

    def take(self, rows: Ints | Bools) -> "Dataset":
        extras = {name: values[rows] for name, values in self._extras()}
        return replace(self, X=self.X[rows], y=self.y[rows], **extras)

    def extended(self, X: Matrix, y: NDArray[Any]) -> "Dataset":
        """With new rows at the end, which weigh 1 and have no id, line or group."""
        extras: dict[str, Any] = {
            name: np.concatenate(
                [values, np.full((len(y), *values.shape[1:]), _BLANKS[name], values.dtype)]
            )
            for name, values in self._extras()
        }
        return replace(self, X=stacked(self.X, X), y=np.append(self.y, y), **extras)

    def _extras(self) -> Iterator[tuple[str, Any]]:
        return ((name, getattr(self, name)) for name in _BLANKS if getattr(self, name) is not None)


def column_names(features: Iterable[Feature]) -> tuple[str, ...]:
    return tuple(column for feature in features for column in feature.columns)


def layout_of(features: Iterable[Feature]) -> list[bool]:
    """Whether each column holds strings. A model takes rows that are laid out as its own were."""
    return [feature.kind is not None for feature in features for _ in feature.columns]


@lru_cache(maxsize=4)
def numbered_features(count: int) -> tuple[Feature, ...]:
    return tuple(Feature(f"x{number}") for number in range(1, count + 1))


def sorted_classes(names: Iterable[str]) -> list[str]:
    """Classes in a model's order: by value where all are numbers, otherwise as text."""
    by_text = sorted(names)
    try:
        values = {name: float(name) for name in by_text}
    except ValueError:
        return by_text
    if not all(map(math.isfinite, values.values())):
        return by_text
    return sorted(by_text, key=values.__getitem__)


def feature_spans(features: Iterable[Feature]) -> Iterator[tuple[Feature, slice]]:
    """Each feature with its columns in the matrix."""
    start = 0
    for feature in features:
        stop = start + (len(feature.categories) or 1)
        yield feature, slice(start, stop)
        start = stop


def class_letters(index: int) -> str:
    """A, B, ..., Z, AA, AB, ..."""
    rest, letter = divmod(index, 26)
    return (class_letters(rest - 1) if rest else "") + chr(ord("A") + letter)
