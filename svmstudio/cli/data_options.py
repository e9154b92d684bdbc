"""The flags that say how to read data, and the loading that the commands share."""

import argparse
import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from svmstudio.base.arrays import Ints
from svmstudio.base.errors import InputError
from svmstudio.base.monitor import Monitor
from svmstudio.cli.output import note
from svmstudio.data.dataset import Dataset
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
from svmstudio.data.tables.labels import LABEL_CASES
from svmstudio.data.tables.pairing import Schema
from svmstudio.data.tables.table import DECIMAL_MARKS, SEPARATORS
from svmstudio.svm.model import Model
from svmstudio.svm.settings import Settings
from svmstudio.workspace.document import Document
from svmstudio.workspace.project import is_project_path, load_project


@dataclass(frozen=True, eq=False)
class TrainingData:
    dataset: Dataset
    skipped_rows: int
    impute: bool
    lines: Ints  # of each row of `dataset` in the file; in a project, its number from 1
    held_out: Dataset | None = None  # a project's test points
    document: Document | None = None

    @property
    def settings(self) -> Settings | None:
        return self.document.settings if self.document else None


def add_data_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", type=Path, help="a table or a .svmstudio project")
    add = parser.add_argument_group(
        "data", "A column is a name, or a position from 1."
    ).add_argument
    add("--label", metavar="COLUMN", help="the classes (default: the declared or evident column)")
    add(
        "--features",
        type=_names,
        metavar="A,B,...",
        help="default: all other columns but identifiers, dates and free text",
    )
    add(
        "--missing",
        choices=("drop", "impute"),
        help="skip rows with missing values (default), or fill them with the column's mean",
    )
    add(
        "--categorical",
        type=_names,
        metavar="A,B,...",
        help="columns whose numbers are codes, to be one-hot encoded",
    )
    add("--weights", metavar="COLUMN", help="multiplies C for each row")
    add("--label-case", choices=LABEL_CASES, help="for labels that differ only by letter case")
    add_reading_options(parser)


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading", "Each is found from the file.").add_argument
    add("--separator", type=_separator, metavar="S", help=f"{', '.join(SEPARATORS)} or a character")
    add("--decimal", type=_decimal_mark, metavar="point|comma", help="the decimal mark")
    add("--header", action=argparse.BooleanOptionalAction, help="whether a row names the columns")
    add("--encoding", metavar="NAME", help="such as utf-8, cp1252 or shift_jis")
    add("--sheet", metavar="NAME", help="of a workbook")


def read_options(args: argparse.Namespace, *, sheet: bool = True) -> ReadOptions:
    return ReadOptions(
        separator=args.separator,
        header=args.header,
        decimal=args.decimal,
        encoding=args.encoding,
        sheet=args.sheet if sheet else None,
    )


def load_data(args: argparse.Namespace, monitor: Monitor | None = None) -> TrainingData:
    path = Path(args.data)
    if is_project_path(path):
        return _from_project(path, args, monitor)
    impute = args.missing == "impute"
    imported = load_dataset(path, _selection(args, impute), read_options(args), monitor)
    note(*imported.notes)
    return TrainingData(imported.dataset, imported.skipped_rows, impute, imported.lines)


def load_test(
    path: Path, args: argparse.Namespace, training: TrainingData, monitor: Monitor | None = None
) -> Dataset:
    """Its classes are those of the training data, followed by any new ones."""
    options = read_options(args, sheet=False)
    matched = _match(Path(path), training.dataset, training.impute, options, monitor)
    dataset = matched.dataset()
    note(*matched.notes, *matched.label_notes)
    return dataset


def load_rows(
    path: Path, args: argparse.Namespace, model: Model, monitor: Monitor | None = None
) -> Matched:
    impute = model.scaling.fill is not None
    matched = _match(Path(path), model, impute, read_options(args), monitor)
    note(*matched.notes)
    return matched


def _match(
    path: Path, schema: Schema, impute: bool, options: ReadOptions, monitor: Monitor | None
) -> Matched:
    if is_project_path(path):
        return match_rows(table_of(path.name, load_project(path, monitor).data), schema, impute)
    return read_rows(path, schema, impute, options, monitor)


def _from_project(path: Path, args: argparse.Namespace, monitor: Monitor | None) -> TrainingData:
    document = load_project(path, monitor)
    data, lines, skipped = document.data, np.arange(len(document)) + 1, 0
    if not len(data):
        raise InputError(f"{path.name} has no points. Open it in the window and add some.")
    impute = document.settings.impute if args.missing is None else args.missing == "impute"
    selection = _selection(args, impute)
    if selection != Selection(impute=impute) or (not impute and np.isnan(data.X).any()):
        imported = to_dataset(table_of(path.name, data), selection, monitor)
        note(*imported.notes)
        data, lines, skipped = imported.dataset, imported.lines, imported.skipped_rows
    is_test = document.is_test[lines - 1]
    held_out = data.take(is_test) if is_test.any() else None
    return TrainingData(data.take(~is_test), skipped, impute, lines[~is_test], held_out, document)


def _selection(args: argparse.Namespace, impute: bool) -> Selection:
    return Selection(
        label=args.label,
        features=args.features,
        categorical=args.categorical or (),
        impute=impute,
        weights=args.weights,
        label_case=args.label_case,
    )


def _names(text: str) -> tuple[str, ...]:
    """A name that holds a comma goes in double quotes, as in CSV."""
    cells = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True))
    if names := tuple(filter(None, map(str.strip, cells))):
        return names
    raise argparse.ArgumentTypeError("no column is named. Write the names like width,height.")


def _separator(text: str) -> str:
    separator = {**SEPARATORS, r"\t": "\t"}.get(text.lower(), text)
    if len(separator) != 1 or separator in "\"'\r\n":
        raise argparse.ArgumentTypeError(f"use one character, or one of: {', '.join(SEPARATORS)}.")
    return separator


def _decimal_mark(text: str) -> str:
    mark = DECIMAL_MARKS.get(text.lower(), text)
    if mark not in DECIMAL_MARKS.values():
        raise argparse.ArgumentTypeError("use point or comma.")
    return mark
