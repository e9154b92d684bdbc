"""Edits that change the question asked of a table: its classes and its features."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from svmstudio.base.errors import InputError
from svmstudio.data.dataset import Dataset
from svmstudio.data.projection import default_projection, onto_columns
from svmstudio.data.reshaping import merged, unmerged, with_features
from svmstudio.data.scaling import IMPUTE
from svmstudio.data.tasks import Task, target_column
from svmstudio.workspace.document import Document
from svmstudio.workspace.edits import carry_class_weights, new_class_name


def merge_classes(document: Document, names: Collection[str], name: str = "") -> Document:
    """Make one class of several. By default it is named after them all."""
    others = tuple(each for each in document.data.classes if each not in names)
    if len(names) < 2 or not others:
        raise InputError("Choose two classes or more to merge, and leave at least one out.")
    name = new_class_name(name.strip() or " + ".join(names), others)
    return _with_classes(document, merged(document.data, dict.fromkeys(names, name)))


def set_against_rest(document: Document, label: int) -> Document:
    classes = list(document.data.classes)
    chosen = classes.pop(label)
    return merge_classes(document, classes, f"not {chosen}")


def restore_classes(document: Document) -> Document:
    data = unmerged(document.data)
    return document if data is document.data else _with_classes(document, data)


def _with_classes(document: Document, data: Dataset) -> Document:
    for name in document.data.classes:
        if name not in data.classes:
            document = carry_class_weights(document, name, None)
    # A view that was chosen for other classes may not suit these, but a slice always does.
    view = document.view if document.view == "slice" else ""
    return replace(document, data=data, model=None, distribution=None, view=view, pair=None)


def target_name(document: Document) -> str | None:
    """A regression's target stands among the features, and must not be switched off with them."""
    column = target_column(document.data) if document.task == Task.REGRESSION else None
    return None if column is None else document.data.columns[column]


def use_features(document: Document, names: Collection[str]) -> Document:
    """Switch these features on and all others off. A slice keeps its axes if they are left."""
    if (target := target_name(document)) is not None:
        if not {*names} - {target}:
            raise InputError("A model needs a feature. Leave at least one switched on.")
        names = {*names, target}
    if {*names} == {feature.name for feature in document.data.features}:
        return document
    data, settings = with_features(document.data, {*names}), document.settings
    if np.isnan(data.X).any():  # Rows that were added meanwhile lack the values.
        settings = settings | {IMPUTE.name: True}
    shown = [data.columns.index(n) for n in document.projection.labels if n in data.columns]
    projection = onto_columns(data, *shown) if len(shown) == 2 else default_projection(data)
    return replace(
        document, data=data, projection=projection, settings=settings, model=None, distribution=None
    )
