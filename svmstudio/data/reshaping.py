"""Features switched off and classes merged, in a way that can be taken back."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

import numpy as np

from svmstudio.base.arrays import TEXT, Floats
from svmstudio.base.errors import InputError
from svmstudio.base.wording import listing, shown
from svmstudio.data.dataset import Dataset, Feature, feature_spans, sorted_classes
from svmstudio.data.sparse import is_sparse
from svmstudio.data.tables.table import column_list

REST = "*"  # in a merge, every class that is named nowhere else


def all_features(data: Dataset) -> list[Feature]:
    """Those in use and those switched off, in the table's order."""
    places = {name: place for place, name in enumerate(data.feature_order)}
    features = (*data.features, *data.idle_features)
    return sorted(features, key=lambda feature: places.get(feature.name, len(places)))


def can_switch_features(data: Dataset) -> bool:
    return not is_sparse(data.X) and data.X.dtype == np.float64 and data.own_columns is None


def with_features(data: Dataset, names: Collection[str]) -> Dataset:
    """Only these are used. The values of the others stay with their rows."""
    if not can_switch_features(data):
        raise InputError(
            "The features of sparse rows, text or a Gram matrix cannot be switched one by one. "
            "Import the table again with other columns."
        )
    every = all_features(data)
    used = tuple(feature for feature in every if feature.name in names)
    if not used:
        raise InputError("A model needs a feature. Leave at least one switched on.")
    idle = tuple(feature for feature in every if feature.name not in names)
    blocks = {feature: data.X[:, span] for feature, span in feature_spans(data.features)}
    if data.idle_X is not None:
        blocks |= {f: data.idle_X[:, span] for f, span in feature_spans(data.idle_features)}

    def joined(features: Iterable[Feature]) -> Floats:
        return np.ascontiguousarray(np.hstack([blocks[feature] for feature in features]))

    return replace(
        data,
        X=joined(used),
        features=used,
        idle_X=joined(idle) if idle else None,
        idle_features=idle,
        feature_order=tuple(feature.name for feature in every) if idle else (),
    )


def merged(data: Dataset, targets: Mapping[str, str]) -> Dataset:
    """`targets` has the new name of each class that gets one. Rows remember their first class."""
    names = [targets.get(name, name) for name in data.classes]
    if names == list(data.classes):
        return data
    classes = tuple(dict.fromkeys(names))
    is_moved = np.array([old != new for old, new in zip(data.classes, names, strict=True)])[data.y]
    first = np.where(is_moved, np.array(data.classes, TEXT)[data.y], "").astype(TEXT)
    if data.unmerged is not None:
        first = np.where(data.unmerged != "", data.unmerged, first)
    y = np.array([classes.index(name) for name in names], np.intp)[data.y]
    return replace(data, y=y, classes=classes, unmerged=first)


def merges_of(data: Dataset) -> dict[str, str]:
    """The class that each merged one is now part of."""
    if data.unmerged is None:
        return {}
    pairs = set(zip(data.unmerged.tolist(), data.y.tolist(), strict=True))
    return {name: data.classes[label] for name, label in sorted(pairs) if name}


def unmerged(data: Dataset) -> Dataset:
    """Each row in the class that it had before any merge."""
    if data.unmerged is None:
        return data
    own = np.where(data.unmerged != "", data.unmerged, np.array(data.classes, TEXT)[data.y])
    names = own.tolist()
    empty = [name for name, count in zip(data.classes, data.class_counts, strict=True) if not count]
    classes = tuple(sorted_classes({*names, *empty}))
    places = {name: place for place, name in enumerate(classes)}
    y = np.array([places[name] for name in names], np.intp)
    return replace(data, y=y, classes=classes, unmerged=None)


def parse_merges(texts: Iterable[str], classes: tuple[str, ...]) -> dict[str, str]:
    """From texts such as "good=7,8". A class's own name may hold "=", as "<=50K" does."""
    targets: dict[str, str] = {}
    rest = None
    for text in texts:
        if not classes:
            raise InputError("These rows have no classes to merge. Leave the merge out.")
        new, members = _parse_merge(text, classes)
        for member in members:
            if member is None:
                rest = new
            elif targets.setdefault(member, new) != new:
                raise InputError(f"Class '{shown(member)}' is in two merges. Name it in one.")
    if rest is not None:
        targets = dict.fromkeys(classes, rest) | targets
    if len({targets.get(name, name) for name in classes}) < 2:
        raise InputError("That merge would leave only one class. Leave a class out of it.")
    return targets


def _parse_merge(text: str, classes: tuple[str, ...]) -> tuple[str, list[str | None]]:
    problems = []
    for at in (place for place, letter in enumerate(text) if letter == "="):
        new, names = text[:at].strip(), column_list(text[at + 1 :])
        # Names are matched exactly: without its punctuation, class -1 would be class 1.
        if unknown := [name for name in names if name not in (*classes, REST)]:
            problems.append(f"There is no class {listing(unknown)}. Merge {listing(classes, 30)}.")
        elif new and names:
            return new, [name if name in classes else None for name in names]
    problems.append(f"'{shown(text)}' is no merge. Write it like good=7,8.")
    raise InputError(problems[0])
