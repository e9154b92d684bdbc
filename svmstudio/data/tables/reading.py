"""The one reader that the window and the commands share. A file's content decides its format."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from svmstudio.base.errors import InputError
from svmstudio.base.files import read_bytes
from svmstudio.base.monitor import Monitor
from svmstudio.data.tables import delimited, libsvm, orange, spreadsheet, weka
from svmstudio.data.tables.datasets import Imported, Selection, to_dataset
from svmstudio.data.tables.decoding import decode, tidy, unpack
from svmstudio.data.tables.matching import Matched, match_rows
from svmstudio.data.tables.pairing import Schema
from svmstudio.data.tables.table import ReadOptions, Table, check_table_size


@dataclass(frozen=True)
class TextFormat:
    suffixes: tuple[str, ...]
    recognises: Callable[[str], bool]
    read: Callable[[str, str, ReadOptions, Monitor], Table]


# The first that recognises a text reads it.
TEXT_FORMATS = (
    TextFormat(("arff",), weka.recognises, weka.read),
    TextFormat(("tab",), orange.recognises, orange.read),
    TextFormat(("libsvm", "svm", "t"), libsvm.recognises, libsvm.read),
    TextFormat(("csv", "tsv", "txt", "dat", "data"), lambda text: True, delimited.read),
)
_OTHER_SUFFIXES = ("xlsx", "xlsm", "xls", "ods", "gz", "bz2", "xz")
_NOT_TABLES = {
    r'\s*(\{\s*"|\[\s*[\[{])': "JSON, such as a model or a project",
    r"(?i)\s*<(\?xml|!doctype|html|svg)": "a web page or XML",
    r"svm_type \w+": "a LIBSVM model",
    r"%PDF-": "a PDF document",
}


def table_patterns() -> str:
    suffixes = [suffix for known in reversed(TEXT_FORMATS) for suffix in known.suffixes]
    return " ".join(f"*.{suffix}" for suffix in (*suffixes, *_OTHER_SUFFIXES))


def read_table(
    path: Path, options: ReadOptions | None = None, monitor: Monitor | None = None
) -> Table:
    options, monitor = options or ReadOptions(), monitor or Monitor()
    monitor.step(0, f"Reading {path.name}")
    content = unpack(path.name, read_bytes(path), monitor)
    if spreadsheet.recognises(content):
        return spreadsheet.read(path.name, content, options, monitor)
    text, notes = decode(path.name, content, options.encoding)
    del content
    table = read_text(path.name, text, options, monitor)
    return replace(table, notes=(*notes, *table.notes))


def read_text(
    name: str, text: str, options: ReadOptions | None = None, monitor: Monitor | None = None
) -> Table:
    """A table from text in any of the formats, such as cells copied from a spreadsheet."""
    text = tidy(text)
    for pattern, what in _NOT_TABLES.items():
        if re.match(pattern, text):
            raise InputError(
                f"{name} is not a table: it holds {what}. "
                "Use a CSV, spreadsheet, LIBSVM, ARFF or Orange file of rows."
            )
    first_line_end = text.find("\n") % (len(text) + 1)
    check_table_size(name, 1, max(text.count(mark, 0, first_line_end) for mark in ",;\t|:"))
    known = next(known for known in TEXT_FORMATS if known.recognises(text))
    return known.read(name, text, options or ReadOptions(), monitor or Monitor())


def load_dataset(
    path: Path,
    selection: Selection | None = None,
    options: ReadOptions | None = None,
    monitor: Monitor | None = None,
) -> Imported:
    monitor = monitor or Monitor()
    table = read_table(path, options, monitor.part(0, 0.85))
    return to_dataset(table, selection, monitor.part(0.85, 1))


def read_rows(
    path: Path,
    schema: Schema,
    impute: bool,
    options: ReadOptions | None = None,
    monitor: Monitor | None = None,
) -> Matched:
    """The rows of a file, encoded for the model or the training data `schema`."""
    names = tuple(feature.name for feature in schema.features)
    options = replace(options or ReadOptions(), expected_names=names)
    return match_rows(read_table(path, options, monitor), schema, impute)
