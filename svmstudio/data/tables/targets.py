"""The label where it is no class to learn: a regression's target, or a one-class model's truth."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from svmstudio.base.arrays import Ints
from svmstudio.base.errors import InputError
from svmstudio.base.messages import Message, Option
from svmstudio.base.wording import bare, counted, shown
from svmstudio.data.dataset import Dataset, Target
from svmstudio.data.tables.categories import ABSENT, Categories
from svmstudio.data.tables.columns import Profile, stray_notes
from svmstudio.data.tables.labels import evident_label, is_continuous, read_classes
from svmstudio.data.tables.table import LABEL_NAMES, Column, Selection, Table
from svmstudio.data.tasks import UNLABELLED, Task


def label_for(
    task: Task | None, table: Table, profiles: Sequence[Profile]
) -> tuple[Profile | None, list[str]]:
    """The label unless the user says, with notes. A one-class model may do without."""
    if task in (None, Task.CLASSIFICATION):
        return evident_label(table, profiles)
    usable = [p for p in profiles if p.present and p.column.role in (None, "feature")]
    names = {bare(profile.name) for profile in usable}
    stated = [p for p in profiles if p.column.role == "label"]
    stated += [p for p in usable if bare(p.name) in LABEL_NAMES]
    if task == Task.REGRESSION or "x" not in names:
        stated += [p for p in usable if bare(p.name) == "y" and p is usable[-1]]
    if stated:
        return stated[0], []
    if task == Task.REGRESSION:
        if numeric := [p for p in usable if p.numeric and not p.is_named_as_identifier]:
            return numeric[-1], []
        fault = f"{table.name} has no column of numbers for a regression to predict. "
        raise InputError(fault, "Choose a classifier, or check ", Option("decimal"), ".")
    last = [p for p in usable[1:][-1:] if not p.numeric or p.distinct == 2]
    first = [p for p in usable[:-1][:1] if not p.numeric and p.distinct == 2]
    if ends := [p for p in (*last, *first) if p.unfit is None]:
        remedy = Message("If it is a feature, name it in ", Option("features"), ".")
        return ends[0], [Message("The label serves only to judge the model. ", remedy)]
    remedy = Message("To judge the model against one, name it with ", Option("label"), ".")
    return None, [Message("No column is taken as a label. ", remedy)]


def no_label(table: Table, like: Profile) -> Profile:
    """Stands in for the label of a table that has none."""
    return replace(like, column=Column("class", np.zeros(len(table)), role="ignored"))


def read_labels(table: Table, label: Profile, selection: Selection) -> tuple[Categories, list[str]]:
    """Each row's class, which for rows of no classes only says whether the row can be used."""
    task = selection.task
    if task == Task.REGRESSION:
        if not label.numeric:
            fault = f"Column '{shown(label.name)}' of {table.name} does not hold numbers, so a "
            remedy = "regression cannot predict it. Choose another with "
            raise InputError(fault, remedy, Option("label"), ", or choose a classifier.")
        codes = np.where(np.isnan(label.column.numbers), ABSENT, 0)
        return Categories(codes=codes, names=(UNLABELLED,)), stray_notes(table, [label.column])
    if task == Task.ONE_CLASS and _says_nothing(label):
        return Categories(codes=np.zeros(len(table), np.intp), names=(UNLABELLED,)), []
    classes, notes = read_classes(table, label, selection)
    if task == Task.ONE_CLASS and (absent := np.count_nonzero(classes.codes == ABSENT)):
        notes.append(
            f"In the scores, {counted(int(absent), 'row')} with no label count as inliers."
        )
        codes = np.where(classes.codes == ABSENT, np.intp(len(classes.names)), classes.codes)
        classes = Categories(codes=codes, names=(*classes.names, UNLABELLED))
    return classes, notes


def with_target(data: Dataset, label: Profile, rows: Ints, task: Task | None) -> Dataset:
    if task == Task.REGRESSION:
        return replace(data, y=label.column.numbers[rows], classes=(), target=Target.NUMBERS)
    if task == Task.ONE_CLASS and _says_nothing(label):
        return replace(data, classes=(), target=Target.NOTHING)
    return data


def _says_nothing(label: Profile) -> bool:
    return label.column.role == "ignored" or is_continuous(label)
