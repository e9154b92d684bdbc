"""The `.svmstudio` project file: a whole document as versioned JSON."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

from svmstudio.base import parameters
from svmstudio.base.arrays import TEXT, Floats
from svmstudio.base.files import read_bytes
from svmstudio.base.limits import check_class_count, check_shape, check_size_to_write
from svmstudio.base.monitor import Monitor
from svmstudio.base.versioned import VersionedFormat, require
from svmstudio.data.dataset import Dataset, column_names, layout_of
from svmstudio.data.projection import Projection, onto_columns, onto_components, through_row
from svmstudio.data.scaling import SCALE
from svmstudio.data.sparse import is_sparse
from svmstudio.data.stored import StoredSparse, restore_strings, store_strings
from svmstudio.data.strings import without_strings
from svmstudio.data.tasks import Task, posed
from svmstudio.learners import PARAMETERS, task_of
from svmstudio.svm.stored import StoredFeature, StoredModel, restore_features, store_features
from svmstudio.theory.distribution import Distribution
from svmstudio.workspace.document import Document
from svmstudio.workspace.entries import StoredEntry, restore_entries, store_entries
from svmstudio.workspace.homework import LONGEST_NAME, MAX_STEPS, Attempt, Homework, Snapshot

PROJECT_SUFFIX = ".svmstudio"

# Rows are converted a batch at a time: that bounds memory and lets other threads run between.
_VALUES_IN_A_BATCH = 50_000
_PER_ROW: dict[str, Any] = {
    "weights": np.float64,
    "ids": TEXT,
    "groups": TEXT,
    "lines": np.intp,
    "unmerged": TEXT,
    "own_columns": np.intp,
}

Index = Annotated[int, msgspec.Meta(ge=0)]


class StoredProject(msgspec.Struct, kw_only=True):
    source: str = ""
    classes: list[str]
    label: str
    features: list[StoredFeature]
    settings: dict[str, Any]
    axes: list[Index]  # the columns shown; empty for principal components
    equal_scales: bool = True
    view: str = "slice"  # which was the only one in version 1
    pair: tuple[str, str] | None = None
    through: list[float] | None = None  # the row that the slice holds
    through_name: str = ""
    distribution: Distribution | None = None
    model: StoredModel | None = None
    entries: list[StoredEntry] = []
    metric: str = ""
    test_rows: list[Index] = []
    weights: list[Annotated[float, msgspec.Meta(ge=0)]] | None = None
    skipped_rows: Index = 0
    skipped_tests: Index = 0
    id_name: str = "id"
    ids: list[str] | None = None
    group_name: str = "group"
    groups: list[str] | None = None
    lines: list[Annotated[int, msgspec.Meta(ge=0, lt=2**31)]] | None = None
    unmerged: list[str] | None = None
    idle_features: list[StoredFeature] = []
    feature_order: tuple[str, ...] = ()
    idle_rows: msgspec.Raw = msgspec.Raw(b"[]")  # as `rows`, for the features that are switched off
    own_columns: list[Annotated[int, msgspec.Meta(ge=-1, lt=2**31)]] | None = None
    labels: list[Index]
    rows: msgspec.Raw  # a list of numbers for each row, with null for a missing value
    sparse_rows: StoredSparse | None = None  # in place of `rows`, which is then empty
    strings: list[list[str]] = []  # the values of each feature of text, for which `rows` has 0


StepIndex = Annotated[int, msgspec.Meta(ge=0, lt=MAX_STEPS)]
Name = Annotated[str, msgspec.Meta(max_length=LONGEST_NAME)]


class _StoredSnapshot(msgspec.Struct):
    values: dict[str, Any]
    project: StoredProject


class _StoredAttempt(msgspec.Struct):
    answer: Name
    state: _StoredSnapshot | None


class _StoredHomework(msgspec.Struct, kw_only=True):
    lesson: str
    title: Name
    student: Name
    step: StepIndex
    values: dict[str, Any]
    attempts: dict[StepIndex, _StoredAttempt]
    left: dict[StepIndex, _StoredSnapshot]
    source: str
    projects: dict[str, StoredProject]


class _StoredFile(StoredProject, kw_only=True):
    homework: _StoredHomework | None = None


# Version 1 names no learner, which is to say the SVM, and so reads as version 2.
_FORMAT = VersionedFormat("project", 2, _StoredFile)


def is_project_path(path: Path) -> bool:
    return path.suffix.lower() == PROJECT_SUFFIX


def save_project(
    document: Document, path: Path, monitor: Monitor | None = None, homework: Homework | None = None
) -> None:
    monitor = monitor or Monitor()
    fields = msgspec.structs.asdict(_store(document, monitor))
    stored = None if homework is None else _store_homework(homework, monitor)
    _FORMAT.write(path, _StoredFile(**fields, homework=stored))


def load_project(path: Path, monitor: Monitor | None = None, limit: int | None = None) -> Document:
    return load_with_homework(path, monitor, limit)[0]


def load_with_homework(
    path: Path, monitor: Monitor | None = None, limit: int | None = None
) -> tuple[Document, Homework | None]:
    """`limit` is the most bytes that the file may have."""
    watcher = monitor or Monitor()

    def restore(file: _StoredFile) -> tuple[Document, Homework | None]:
        stored = file.homework
        return _restore(file, watcher), None if stored is None else _restore_homework(
            stored, watcher
        )

    return _FORMAT.decode(read_bytes(path, limit), path.name, restore)


def _store_homework(homework: Homework, monitor: Monitor) -> _StoredHomework:
    def snapshot(state: Snapshot) -> _StoredSnapshot:
        return _StoredSnapshot(dict(state.values), _store(state.document, monitor))

    return _StoredHomework(
        lesson=homework.lesson.encode(errors="replace").decode(),
        title=homework.title,
        student=homework.student,
        step=homework.step,
        values=dict(homework.values),
        attempts={
            step: _StoredAttempt(each.answer, snapshot(each.state) if each.state else None)
            for step, each in homework.attempts.items()
        },
        left={step: snapshot(state) for step, state in homework.left.items()},
        source=homework.source,
        projects={name: _store(each, monitor) for name, each in homework.projects.items()},
    )


def _restore_homework(stored: _StoredHomework, monitor: Monitor) -> Homework:
    def snapshot(state: _StoredSnapshot) -> Snapshot:
        return Snapshot(_restore(state.project, monitor), state.values)

    return Homework(
        lesson=stored.lesson,
        title=stored.title,
        student=stored.student,
        step=stored.step,
        values=stored.values,
        attempts={
            step: Attempt(snapshot(each.state) if each.state else None, each.answer)
            for step, each in stored.attempts.items()
        },
        left={step: snapshot(state) for step, state in stored.left.items()},
        source=stored.source,
        projects={name: _restore(each, monitor) for name, each in stored.projects.items()},
    )


def _store(document: Document, monitor: Monitor) -> StoredProject:
    data, numbers = document.data, without_strings(document.data.X)
    return StoredProject(
        # A file's name may hold bytes that are not text.
        source=document.source.encode(errors="replace").decode(),
        classes=list(data.classes),
        label=data.label_name,
        features=store_features(data.features),
        settings=parameters.stored(PARAMETERS, document.settings),
        axes=[int(column) for column in document.projection.columns],
        equal_scales=document.projection.equal_scales,
        view=document.view,
        pair=document.pair,
        through=None if (row := document.projection.through) is None else row.tolist(),
        through_name=document.projection.through_name,
        distribution=msgspec.convert(
            msgspec.to_builtins(document.distribution, enc_hook=np.generic.item),
            Distribution | None,
        ),
        model=None if document.model is None else StoredModel.of(document.model),
        entries=store_entries(document.entries),
        metric=document.metric,
        test_rows=np.flatnonzero(document.is_test).tolist(),
        **{name: None if (v := getattr(data, name)) is None else v.tolist() for name in _PER_ROW},
        skipped_rows=data.skipped,
        skipped_tests=document.skipped_tests,
        id_name=data.id_name,
        group_name=data.group_name,
        idle_features=store_features(data.idle_features),
        feature_order=data.feature_order,
        idle_rows=msgspec.Raw(b"[]") if data.idle_X is None else _encode_rows(data.idle_X, monitor),
        labels=data.y.tolist(),
        rows=msgspec.Raw(b"[]") if is_sparse(data.X) else _encode_rows(numbers, monitor),
        strings=store_strings(data.X),
        sparse_rows=StoredSparse.of(data.X) if is_sparse(data.X) else None,
    )


def _restore(stored: StoredProject, monitor: Monitor) -> Document:
    data = _restore_data(stored, monitor)
    settings = parameters.checked(PARAMETERS, parameters.Settings(**stored.settings))
    require(max(stored.test_rows, default=-1) < len(data), "`test_rows` names a row it lacks")
    is_test = np.zeros(len(data), dtype=np.bool_)
    is_test[stored.test_rows] = True
    model = None if stored.model is None else stored.model.restore()
    if model is not None:
        fits = layout_of(model.features) == layout_of(posed(data, model.task).features)
        fits &= model.task == task_of(settings)
        fits &= model.task != Task.CLASSIFICATION or {*model.classes} <= {*data.classes}
        require(fits, "its `model` does not match its features and classes")
    require(stored.distribution is None or data.X.shape[1] == 2, "`distribution` needs 2 features")
    return Document(
        data=data,
        is_test=is_test,
        projection=_restore_projection(stored, data, settings[SCALE]),
        settings=settings,
        distribution=stored.distribution,
        model=model,
        view=stored.view,
        pair=stored.pair,
        source=stored.source,
        skipped_tests=stored.skipped_tests,
        entries=restore_entries(stored.entries),
        metric=stored.metric,
    )


def _restore_data(stored: StoredProject, monitor: Monitor) -> Dataset:
    classes, count = tuple(stored.classes), len(stored.labels)
    features = restore_features(stored.features)
    columns = len(column_names(features))
    check_class_count("it", len(classes))
    sparse = stored.sparse_rows
    check_shape("it", count, columns, len(sparse.values) if sparse else None)
    require(len(set(classes)) == len(classes) > 0, "`classes` is empty or repeats a name")
    require(max(stored.labels, default=-1) < len(classes), "`labels` names a class it lacks")
    extras: dict[str, Any] = {"id_name": stored.id_name, "group_name": stored.group_name}
    extras["skipped"] = stored.skipped_rows
    for name, kind in _PER_ROW.items():
        if (values := getattr(stored, name)) is not None:
            require(len(values) == count, f"`{name}` and `labels` differ in length")
            extras[name] = np.array(values, dtype=kind)
    if stored.idle_features:
        idle = restore_features(stored.idle_features)
        names = [feature.name for feature in (*features, *idle)]
        require(len({*names}) == len(names), "`idle_features` repeats a name")
        check_shape("it", count, columns + (width := len(column_names(idle))))
        extras |= {"idle_features": idle, "feature_order": stored.feature_order}
        extras["idle_X"] = _decode_rows(stored.idle_rows, count, width, monitor)
    require(max(stored.own_columns or [0]) < columns, "`own_columns` names a column it lacks")
    require(sparse is None or not any(f.kind for f in features), "`sparse_rows` cannot hold text")
    if sparse is None:
        X = _decode_rows(stored.rows, count, columns, monitor)
        X = restore_strings(X, features, stored.strings)
    else:
        X = sparse.restore(columns).matrix
        require(X.shape[0] == count, "`sparse_rows` and `labels` differ in length")
    return Dataset(X, np.array(stored.labels, np.intp), classes, features, stored.label, **extras)


def _restore_projection(stored: StoredProject, data: Dataset, scale: str) -> Projection:
    axes, columns = stored.axes, data.X.shape[1]
    if axes:
        are_columns = len(set(axes)) == len(axes) == min(columns, 2) and max(axes) < columns
        require(are_columns, "`axes` does not name two of its columns")
        projection = onto_columns(data, *axes)
    else:
        projection = onto_components(data, scale)
    if stored.through is not None:
        require(len(stored.through) == columns, "`through` is not one of its rows")
        projection = through_row(projection, np.array(stored.through), stored.through_name)
    return replace(projection, equal_scales=stored.equal_scales)


def _encode_rows(X: Floats, monitor: Monitor) -> msgspec.Raw:
    """One row on each line, so that the file can be read and compared as text."""
    batches, size = [], 0
    for rows in _batches(len(X), X.shape[1], monitor):
        batches.append(msgspec.json.encode(X[rows].tolist())[1:-1].replace(b"],", b"],\n    "))
        size += len(batches[-1])
        check_size_to_write("project", size)
    return msgspec.Raw(b"[\n    %b\n  ]" % b",\n    ".join(batches) if batches else b"[]")


def _decode_rows(raw: msgspec.Raw, count: int, columns: int, monitor: Monitor) -> Floats:
    mismatch = f"`rows` should hold {columns} numbers for each of its {count:,} `labels`"
    # Counted before they are decoded, so that a file cannot take more memory than it declares.
    require(bytes(raw).count(b",") == max(count * columns - 1, 0), mismatch)
    X = np.empty((count, columns))
    try:
        lines = msgspec.json.decode(raw, type=list[msgspec.Raw])
        require(len(lines) == count, mismatch)
        decode = msgspec.json.Decoder(list[float | None]).decode
        for rows in _batches(count, columns, monitor):
            values = [decode(line) for line in lines[rows]]
            require({*map(len, values)} == {columns}, mismatch)
            X[rows] = np.array(values, dtype=np.float64)
    except msgspec.DecodeError as error:
        raise ValueError(mismatch) from error
    return X


def _batches(count: int, columns: int, monitor: Monitor) -> Iterator[slice]:
    step = max(1, _VALUES_IN_A_BATCH // columns)
    for start in range(0, count, step):
        monitor.step(start / count)
        yield slice(start, start + step)
