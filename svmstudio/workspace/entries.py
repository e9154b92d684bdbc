"""The leaderboard's entries, as a document keeps them and a project stores them."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

import msgspec
import numpy as np

from svmstudio.base import parameters
from svmstudio.base.parameters import Settings
from svmstudio.base.versioned import require
from svmstudio.data.dataset import Dataset
from svmstudio.learners import PARAMETERS
from svmstudio.svm.model import Model
from svmstudio.svm.stored import StoredModel

MAX_ENTRIES = 200

_DIGESTS: WeakKeyDictionary[Dataset, bytes] = WeakKeyDictionary()


class Record(msgspec.Struct, frozen=True, kw_only=True):
    """What running an entry found. Scores go by their metrics' keys."""

    fingerprint: str  # of the document that it ran on
    by_fold: dict[str, list[float | None]] = {}
    training: dict[str, float] = {}
    test: dict[str, float] = {}
    true_risk: float | None = None
    seconds: float = 0.0  # of processor time, for all its fits together
    tuned_for: str = ""  # the name of the metric that chose its settings
    fold_notes: tuple[str, ...] = ()
    caveat: str = ""
    failure: str = ""  # why there are no scores


@dataclass(frozen=True, eq=False, kw_only=True)
class Entry:
    name: str  # no two in a document share one
    settings: Settings  # once it has run, with what its search chose on all the training rows
    is_tuned: bool = False
    # What its search tries. A parameter that is absent gets its usual brief sweep.
    grid: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    model: Model | None = None  # a loaded model, which is scored as it is
    record: Record | None = None  # None until it has run
    note: str = ""
    has_ghost: bool = False  # its boundary is drawn over the current model's


class StoredEntry(msgspec.Struct, kw_only=True):
    name: str
    settings: dict[str, Any]
    tuned: bool = False
    grid: dict[str, tuple[float, ...]] = {}
    model: StoredModel | None = None
    record: Record | None = None
    note: str = ""
    ghost: bool = False


def store_entries(entries: tuple[Entry, ...]) -> list[StoredEntry]:
    return [
        StoredEntry(
            name=entry.name,
            settings=parameters.stored(PARAMETERS, entry.settings),
            tuned=entry.is_tuned,
            grid=dict(entry.grid),
            model=None if entry.model is None else StoredModel.of(entry.model),
            record=entry.record,
            note=entry.note,
            ghost=entry.has_ghost,
        )
        for entry in entries
    ]


def restore_entries(stored: list[StoredEntry]) -> tuple[Entry, ...]:
    require(len(stored) <= MAX_ENTRIES, f"it has more than {MAX_ENTRIES} `entries`")
    require(len({each.name for each in stored}) == len(stored), "`entries` repeats a name")
    require(all(all(each.grid.values()) for each in stored), "an entry's `grid` has no values")
    return tuple(
        Entry(
            name=each.name,
            settings=parameters.checked(PARAMETERS, Settings(**each.settings)),
            is_tuned=each.tuned,
            grid=each.grid,
            model=None if each.model is None else each.model.restore(),
            record=each.record,
            note=each.note,
            has_ghost=each.ghost,
        )
        for each in stored
    )


def data_digest(data: Dataset) -> bytes:
    """Of all that a score depends on. It is the same once the rows are saved and opened again."""
    if data not in _DIGESTS:
        digest = hashlib.sha256(msgspec.json.encode([data.classes, data.columns]))
        for values in (data.y, data.weights, data.group_codes):
            digest.update(b"-" if values is None else np.asarray(values, "<f8").tobytes())
        for row in data.row_bytes():
            digest.update(row)
        _DIGESTS[data] = digest.digest()
    return _DIGESTS[data]
