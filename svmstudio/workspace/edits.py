"""The verbs that turn one document into the next. None of them changes its arguments.

Points are canvas positions; rows are indices or a mask; a label is an index into the classes.
An edit that cannot be made raises `InputError`.
"""

import itertools
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from svmstudio.base.arrays import Bools, Floats, Ints
from svmstudio.base.errors import InputError
from svmstudio.base.limits import check_class_count, check_shape
from svmstudio.base.parameters import Settings, changed
from svmstudio.data.dataset import Dataset, Feature, class_letters, layout_of
from svmstudio.data.folds import hold_out
from svmstudio.data.preparation import CLASS_WEIGHT
from svmstudio.data.projection import default_projection, onto_columns, onto_components, through_row
from svmstudio.data.reshaping import merged, merges_of
from svmstudio.data.scaling import IMPUTE, SCALE
from svmstudio.data.sparse import Matrix, check_rows, dense, dense_columns, with_rows
from svmstudio.data.tasks import Task, as_rows_of, posed
from svmstudio.learners import PARAMETERS
from svmstudio.learners.probabilities import POSITIVE_CLASS, THRESHOLD
from svmstudio.svm.model import Model
from svmstudio.theory.distribution import Distribution
from svmstudio.workspace.document import Document
from svmstudio.workspace.entries import MAX_ENTRIES, Entry
from svmstudio.workspace.rows import row_name

Rows = Ints | Bools | list[int]

DEFAULT_COUNT = 200


def add_points(
    document: Document, points: ArrayLike, labels: ArrayLike, *, test: bool = False
) -> Document:
    """Append points, with one label for all or one each. They lie on the plane shown."""
    return add_rows(document, document.plane.rows(_finite_points(points)), labels, test=test)


def add_rows(document: Document, X: Matrix, labels: ArrayLike, *, test: bool = False) -> Document:
    """Append rows that have a value for every column."""
    if not (count := X.shape[0]):
        return document
    y = np.broadcast_to(np.asarray(labels, dtype=np.intp), count)
    data = document.data.extended(X, y)
    check_rows("The project", data.X)
    return replace(document, data=data, is_test=np.append(document.is_test, np.full(count, test)))


def place_points(document: Document, rows: Rows, points: ArrayLike) -> Document:
    """Put the rows at these positions. What the canvas does not show of a row is kept."""
    targets = _finite_points(points)
    if (targets == document.points[rows]).all():
        return document
    projection = document.projection
    moved = np.array(dense(document.data.X[rows]))
    if projection.columns:
        # Assigned, not shifted, so that a typed coordinate is stored exactly.
        for axis, column in enumerate(projection.columns):
            moved[:, column] = targets[:, axis]
    else:
        shift = targets - document.points[rows]
        moved += shift @ np.array([projection.plane.across, projection.plane.up])
    return _with_data(document, X=with_rows(document.data.X, rows, moved))


def move_points(document: Document, rows: Rows, shift: ArrayLike) -> Document:
    return place_points(document, rows, document.points[rows] + np.asarray(shift))


def remove_points(document: Document, rows: Rows) -> Document:
    kept = np.ones(len(document), dtype=np.bool_)
    kept[rows] = False
    if kept.all():
        return document
    return replace(document, data=document.data.take(kept), is_test=document.is_test[kept])


def relabel_points(document: Document, rows: Rows, label: int) -> Document:
    y = document.data.y.copy()
    y[rows] = label
    if np.array_equal(y, document.data.y):
        return document
    first = document.data.unmerged
    if first is not None:  # Restoring the classes must not undo a relabelling.
        first = first.copy()
        first[y != document.data.y] = ""
    return _with_data(document, y=y, unmerged=first)


def mark_test(document: Document, rows: Rows, test: bool = True) -> Document:
    """Hold the rows out of training, or take them back in."""
    if (document.is_test[rows] == test).all():
        return document
    is_test = document.is_test.copy()
    is_test[rows] = test
    return replace(document, is_test=is_test, skipped_tests=_skipped_tests(document))


def clear(document: Document) -> Document:
    """Remove every point. The classes and the settings stay."""
    if not len(document) and document.model is None and document.distribution is None:
        return document
    emptied = remove_points(document, np.arange(len(document)))
    return replace(_with_data(emptied, skipped=0), model=None, distribution=None, source="")


def add_class(document: Document, name: str | None = None) -> Document:
    """Append a class, named by the first free letter unless a name is given."""
    classes = document.data.classes
    check_class_count("The project", len(classes) + 1)
    if name is None:
        name = next(free for free in map(class_letters, itertools.count()) if free not in classes)
    return _with_data(document, classes=(*classes, new_class_name(name, classes)))


def rename_class(document: Document, label: int, name: str) -> Document:
    classes = list(document.data.classes)
    old = classes.pop(label)
    classes.insert(label, new_class_name(name, tuple(classes)))
    if classes[label] == old:
        return document
    document = carry_class_weights(document, old, classes[label])
    known = document.distribution
    return replace(
        _with_data(document, classes=tuple(classes)),
        model=None,
        distribution=None if known is None else known.renamed(old, classes[label]),
    )


def remove_class(document: Document, label: int) -> Document:
    """Remove a class with its points. The classes after it move up by one."""
    classes = list(document.data.classes)
    if len(classes) <= 2:
        raise InputError("A project needs two classes. Add another before removing this one.")
    name = classes.pop(label)
    document = carry_class_weights(document, name, None)
    known = None if document.distribution is None else document.distribution.without(name)
    rest = remove_points(document, document.data.y == label)
    rest = _with_data(rest, y=rest.data.y - (rest.data.y > label), classes=tuple(classes))
    return replace(rest, model=None, distribution=known)


def change_settings(document: Document, /, **changes: Any) -> Document:
    """Change some of the settings. A loaded model gives way to a fit with them."""
    settings = changed(PARAMETERS, document.settings, changes)
    if settings == document.settings:
        return document
    return replace(document, settings=settings, model=None)


def show_view(document: Document, name: str) -> Document:
    """Choose one of `VIEWS`."""
    return document if name == document.view else replace(document, view=name)


def show_pair(document: Document, first: str, second: str) -> Document:
    """The margin view of these two classes."""
    if first == second:
        raise InputError("Both sides would show the same class. Choose two different ones.")
    if document.view == "margin" and {first, second} == {*(document.pair or ())}:
        return document
    return replace(document, view="margin", pair=(first, second))


def slice_through(document: Document, row: int) -> Document:
    """Move the slice so that it holds this row."""
    values, name = dense(document.data.X[[row]])[0], row_name(document.data, row)
    return replace(
        document, projection=through_row(document.projection, values, name), view="slice"
    )


def slice_through_centre(document: Document) -> Document:
    columns = document.projection.columns
    return show_columns(document, *columns) if columns else show_components(document)


def show_slice(document: Document) -> Document:
    """A slice along two features, for when there is no model to choose them by."""
    if document.projection.columns:
        return show_view(document, "slice")
    return replace(document, projection=default_projection(document.data), view="slice")


def show_columns(document: Document, across: int, up: int) -> Document:
    """Put two of `data.columns` on the axes."""
    if across == up:
        raise InputError("Both axes would show the same feature. Choose two different ones.")
    return replace(document, projection=onto_columns(document.data, across, up), view="slice")


def show_components(document: Document) -> Document:
    """Put the first two principal components on the axes."""
    projection = onto_components(document.data, document.settings[SCALE])
    return replace(document, projection=projection, view="slice")


def keep_shown_features(document: Document) -> Document:
    """Keep only the two coordinates on the canvas, so that the plot is the whole model."""
    projection = document.projection
    if not projection.is_slice:
        return document
    names = projection.labels if projection.columns else ("PC1", "PC2")
    columns = projection.columns
    X = dense_columns(document.data.X, columns) if columns else document.points
    data = replace(document.data, X=np.ascontiguousarray(X), features=tuple(map(Feature, names)))
    return replace(document, data=data, projection=default_projection(data), model=None)


def use_model(document: Document, model: Model) -> Document:
    """Draw a trained model over the data, whose columns must be the model's, in its order."""
    wanted, present = (
        layout_of(model.features),
        layout_of(posed(document.data, model.task).features),
    )
    if wanted != present:
        texts = f", {sum(wanted)} of them text" * any(wanted + present)
        raise InputError(
            f"The model takes {len(wanted)} columns{texts}, but the data has {len(present)}. "
            "Open the table that the model was trained on first."
        )
    classes = document.data.classes
    if model.task == Task.CLASSIFICATION:
        classes += tuple(name for name in model.classes if name not in classes)
    check_class_count("The data with this model", len(classes))
    settings = model.settings or document.settings | {"learner": model.variant.name}
    return replace(_with_data(document, classes=classes), model=model, settings=settings)


def refit(document: Document) -> Document:
    """Let go of a loaded model, so that one is fitted to the points."""
    return document if document.model is None else replace(document, model=None)


def put_entry(document: Document, entry: Entry) -> Document:
    """Add it to the leaderboard. A namesake gives it its place, its note and its ghost."""
    entries = {each.name: each for each in document.entries}
    if old := entries.get(entry.name):
        entry = replace(entry, note=old.note, has_ghost=old.has_ghost)
    elif len(entries) >= MAX_ENTRIES:
        raise InputError(f"The leaderboard holds at most {MAX_ENTRIES} models. Remove some first.")
    return replace(document, entries=tuple((entries | {entry.name: entry}).values()))


def change_entries(document: Document, names: Collection[str], /, **changes: Any) -> Document:
    entries = tuple(replace(e, **changes) if e.name in names else e for e in document.entries)
    if len({entry.name for entry in entries} - {""}) < len(entries):
        raise InputError("Each model on the leaderboard needs a name of its own. Choose another.")
    return replace(document, entries=entries)


def remove_entries(document: Document, names: Collection[str]) -> Document:
    return replace(document, entries=tuple(e for e in document.entries if e.name not in names))


def use_entry(document: Document, entry: Entry) -> Document:
    """Take up its settings, or its loaded model."""
    if (model := entry.model) is not None:
        if model is document.model:
            return document
        used = use_model(document, model)
        if used.data.classes != document.data.classes:
            raise InputError("The data has lost a class of this model. Open the model again.")
        return replace(used, data=document.data)
    # Whether gaps are filled belongs to the data, which may have changed.
    chosen = {name: value for name, value in entry.settings.items() if name != IMPUTE.name}
    settings = document.settings | chosen
    return refit(
        document if settings == document.settings else replace(document, settings=settings)
    )


def use_distribution(document: Document, distribution: Distribution | None) -> Document:
    return replace(document, distribution=distribution)


def _with_data(document: Document, **changes: Any) -> Document:
    return replace(document, data=replace(document.data, **changes))


def _finite_points(points: ArrayLike) -> Floats:
    array = np.asarray(points, dtype=np.float64).reshape(-1, 2)
    if not np.isfinite(array).all():
        raise InputError("A point cannot lie at infinity. Give two finite coordinates.")
    return array


def new_class_name(name: str, others: tuple[str, ...]) -> str:
    name = name.strip()
    if not name:
        raise InputError("A class needs a name. Type at least one character.")
    if name in others:
        raise InputError(f"There is already a class named '{name}'. Choose another name.")
    return name


def carry_class_weights(document: Document, old: str, new: str | None) -> Document:
    """Weights and a threshold name their classes, so they follow a renaming or a removal."""
    entries = (replace(e, settings=_carried(e.settings, old, new)) for e in document.entries)
    return replace(document, settings=_carried(document.settings, old, new), entries=tuple(entries))


def _carried(settings: Settings, old: str, new: str | None) -> Settings:
    if settings[POSITIVE_CLASS] == old:
        threshold = settings[THRESHOLD] if new else None
        settings = settings | {POSITIVE_CLASS.name: new or "", THRESHOLD.name: threshold}
    if not isinstance(settings[CLASS_WEIGHT], tuple):
        return settings
    renamed = ((new if name == old else name, weight) for name, weight in settings[CLASS_WEIGHT])
    kept = tuple((name, weight) for name, weight in renamed if name is not None)
    return settings | {CLASS_WEIGHT.name: kept or None}


def draw_sample(
    document: Document, distribution: Distribution, count: int | None = None
) -> Document:
    """Replace the points by the distribution's seeded sample, of as many unless told."""
    count = count or len(document) or DEFAULT_COUNT
    check_shape("The sample", count, 2)
    sample = distribution.sample(count)
    drawn = Document.of_points(sample.X, sample.y, document.settings, sample.classes)
    if shown_distribution(document):
        # With the same projection the view stays where it is, and a drag can go on.
        is_test = document.is_test if count == len(document) else drawn.is_test
        drawn = replace(drawn, projection=document.projection, is_test=is_test)
    return replace(
        drawn, distribution=distribution, entries=document.entries, metric=document.metric
    )


def shown_distribution(document: Document) -> Distribution | None:
    """The document's distribution, if the canvas shows the plane in which it lies."""
    projection = document.projection
    return None if projection.is_slice or projection.columns != (0, 1) else document.distribution


def split_off_test_rows(document: Document, fraction: float, seed: int) -> Document:
    """Replace the test set by a stratified sample of all the rows."""
    return replace(document, is_test=hold_out(document.data, fraction, seed), skipped_tests=0)


def append_test_rows(document: Document, test: Dataset) -> Document:
    """Add rows that have the document's columns. Classes are matched by name."""
    test = as_rows_of(document.data, test)
    test, classes = merged(test, merges_of(document.data)), document.data.classes
    classes += tuple(name for name in test.classes if name not in classes)
    check_class_count("The data with its test rows", len(classes))
    labels = np.array([classes.index(name) for name in test.classes], np.intp)[test.y]
    widened = replace(document, data=replace(document.data, classes=classes))
    skipped = _skipped_tests(document) + test.skipped
    joined = add_rows(widened, test.X, labels, test=True)
    details: dict[str, Any] = {}
    for name in ("ids", "lines", "unmerged"):
        own, new = getattr(document.data, name), getattr(test, name)
        if new is not None:
            details[name] = np.append(
                np.zeros(len(document), new.dtype) if own is None else own, new
            )
    return replace(_with_data(joined, **details), skipped_tests=skipped)


def _skipped_tests(document: Document) -> int:
    """The count lapses once the test set that it belongs to is gone."""
    return document.skipped_tests if document.is_test.any() else 0
