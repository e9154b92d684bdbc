"""The training and test rows of an experiment, from a table or a project."""

import os
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.errors import InputError
from svmstudio.base.limits import MAX_CELLS
from svmstudio.base.messages import Option, spelt
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings
from svmstudio.data.dataset import Dataset, Target, sorted_classes
from svmstudio.data.reshaping import merged, parse_merges
from svmstudio.data.scaling import IMPUTE
from svmstudio.data.sparse import Matrix, as_sparse, dense, stored_values
from svmstudio.data.tables import (
    Matched,
    ReadOptions,
    Selection,
    load_dataset,
    match_rows,
    read_rows,
    table_of,
    to_dataset,
)
from svmstudio.data.tables.matching import Schema
from svmstudio.data.tables.table import DECIMAL_MARKS, ROLE_NAMES, SEPARATORS, WAYS, column_list
from svmstudio.data.tasks import UNLABELLED, Task, posed, usual_class
from svmstudio.learners import LEARNER, task_of
from svmstudio.workspace.document import Document
from svmstudio.workspace.project import is_project_path, load_project

# The keywords of `load_table`, which are also the commands' flags.
READING_OPTIONS = ("separator", "header", "decimal", "encoding", "sheet", "transpose")
DATA_OPTIONS = (
    "missing",
    "merge",
    "learner",
    *(f.name for f in fields(Selection) if f.name not in ("impute", "task")),
)

Note = Callable[..., None]


@dataclass(frozen=True, eq=False)
class Inputs:
    training: Dataset
    test: Dataset | None  # its classes are the training data's, followed by any new ones
    skipped_rows: int
    impute: bool
    lines: Ints  # of each training row in the file; in a project, its number from 1
    project: Document | None = None


def read_inputs(
    path: Path, test: Path | None, options: dict[str, Any], note: Note, monitor: Monitor
) -> Inputs:
    """`options` has those of `READING_OPTIONS` and `DATA_OPTIONS` that were given.

    The rows are posed for the task of that learner, or else of a project's own.
    """
    reading = ReadOptions(**{name: options[name] for name in READING_OPTIONS if name in options})
    chosen = {name: options[name] for name in DATA_OPTIONS if name in options}
    missing, merges = chosen.pop("missing", None), chosen.pop("merge", ())
    learner = chosen.pop("learner", None)
    task = task_of(Settings(learner=learner or LEARNER.default))
    selection = Selection(**chosen, impute=None if missing is None else missing == "impute")
    if is_project_path(path):
        project = load_project(path, monitor)
        if missing is None:
            selection = replace(selection, impute=project.settings[IMPUTE])
        task = task if learner else project.task
        inputs = _from_project(path.name, project, selection, task, note, monitor)
    else:
        imported = load_dataset(path, replace(selection, task=task), reading, monitor)
        note(*imported.notes)
        inputs = Inputs(
            imported.dataset, None, imported.skipped_rows, imported.impute, imported.lines
        )
    targets = parse_merges(merges, inputs.training.classes) if merges else {}
    if test is None:
        return _posed(_with_merges(inputs, targets), task, note)
    matched = match_file(
        test, inputs.training, inputs.impute, replace(reading, sheet=None), monitor
    )
    inputs = replace(inputs, test=matched.dataset(task=task))
    note(*matched.notes, *matched.label_notes * (task == Task.CLASSIFICATION))
    return _posed(_with_merges(inputs, targets), task, note)


def _posed(inputs: Inputs, task: Task, note: Note) -> Inputs:
    """For one class, the commonest class in training is the inlier of the test rows too."""
    training, test = inputs.training, inputs.test
    if task != Task.ONE_CLASS:
        return inputs
    usual = usual_class(training)
    if usual is None and test is not None and test.target == Target.CLASSES:
        only = training.classes[training.y[0]] if training.classes else UNLABELLED
        usual = usual_class(test) if only == UNLABELLED else only
    if usual is not None:
        note(f"In the scores, class '{usual}' is the true inlier and any other an outlier.")
    return replace(inputs, training=posed(training, task), test=test and posed(test, task, usual))


def _with_merges(inputs: Inputs, targets: dict[str, str]) -> Inputs:
    test = None if inputs.test is None else merged(inputs.test, targets)
    return replace(inputs, training=merged(inputs.training, targets), test=test)


def match_file(
    path: Path, schema: Schema, impute: bool, options: ReadOptions, monitor: Monitor
) -> Matched:
    if is_project_path(path):
        project = load_project(path, monitor)
        data = (
            project.posed_data
            if project.task == Task.REGRESSION and not schema.classes
            else project.data
        )
        return match_rows(table_of(path.name, data), schema, impute)
    return read_rows(path, schema, impute, options, monitor)


def _from_project(
    name: str, project: Document, selection: Selection, task: Task, note: Note, monitor: Monitor
) -> Inputs:
    data, lines, skipped = project.data, np.arange(len(project)) + 1, 0
    if not len(data):
        raise InputError(f"{name} has no points. Open it in the window and add some.")
    data = posed(data, task) if task == Task.REGRESSION else data
    impute = bool(selection.impute)
    if selection != Selection(impute=impute) or (
        not impute and np.isnan(stored_values(data.X)).any()
    ):
        imported = to_dataset(table_of(name, data), replace(selection, task=task), monitor)
        note(*imported.notes)
        lines, skipped = imported.lines, imported.skipped_rows
        data = replace(imported.dataset, lines=data.take(lines - 1).lines)
    is_test = project.is_test[lines - 1]
    training, test = (
        replace(data.take(rows), skipped=project.rows_offered(held) - int(rows.sum()))
        for held, rows in ((False, ~is_test), (True, is_test))
    )
    return Inputs(training, test or None, skipped, impute, lines[~is_test], project)


@dataclass(frozen=True, eq=False)
class LoadedTable:
    """What `load_table` returns."""

    X: Matrix  # a SciPy CSR array only where an array would be past the limit
    y: NDArray[Any]  # indices into `classes`, or a regression's numbers
    weights: Floats | None
    X_test: Matrix | None
    y_test: NDArray[Any] | None
    classes: list[str]
    columns: list[str]
    notes: list[str]


def load_table(
    path: str | os.PathLike[str], test: str | os.PathLike[str] | None = None, **options: Any
) -> LoadedTable:
    """Read a table or a project as `svmstudio fit` does. The keywords are its data flags."""
    if unknown := sorted(options.keys() - {*READING_OPTIONS, *DATA_OPTIONS}):
        raise TypeError(f"load_table() got an unexpected keyword argument {unknown[0]!r}")
    given = {name: value for name, value in options.items() if value is not None}
    for name, value in given.items():
        if name in WAYS and value not in (ways := WAYS[name]):
            raise InputError(f"{name} cannot be {value!r}. Use {' or '.join(map(repr, ways))}.")
        if name in ("features", "ignore", "categorical", "text", "sequence"):
            given[name] = column_list(value) if isinstance(value, str) else tuple(map(str, value))
        elif name == "merge":
            given[name] = [value] if isinstance(value, str) else [*map(str, value)]
        elif name in ("label", *ROLE_NAMES):
            given[name] = str(value)
    for name, words in (("separator", SEPARATORS), ("decimal", DECIMAL_MARKS)):
        if name in given:
            given[name] = words.get(options[name], options[name])
    notes: list[str] = []
    paths = Path(path), None if test is None else Path(test)
    try:
        inputs = read_inputs(*paths, given, lambda *texts: notes.extend(texts), Monitor())
    except InputError as error:
        error.args = (spelt(error.message, Option.as_keyword),)
        raise
    training, held_out = inputs.training, inputs.test
    # In a model's own order, so that ties and seeded draws fall the same way.
    classes = sorted_classes(training.classes[k] for k in np.flatnonzero(training.class_counts))
    classes += [name for name in (held_out.classes if held_out else ()) if name not in classes]

    def labels(data: Dataset) -> NDArray[Any]:
        if data.target != Target.CLASSES:
            return data.y
        places = np.array([classes.index(n) if n in classes else -1 for n in data.classes], np.intp)
        return places.take(data.y)

    def rows(data: Dataset) -> Matrix:
        most = max(len(training), len(held_out or ()))
        return dense(data.X) if most * data.X.shape[1] <= MAX_CELLS else as_sparse(data.X)

    return LoadedTable(
        X=rows(training),
        y=labels(training),
        weights=training.weights,
        X_test=rows(held_out) if held_out else None,
        y_test=labels(held_out) if held_out else None,
        classes=classes,
        columns=list(training.columns),
        notes=[spelt(note, Option.as_keyword) for note in notes],
    )
