"""Rows written out: as CSV that holds no formula and reads back the same, or as a `Table`."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TextIO

import numpy as np

from svmstudio.base.arrays import TEXT, Texts
from svmstudio.base.files import atomic_writer
from svmstudio.base.limits import check_size_to_write
from svmstudio.base.monitor import Monitor
from svmstudio.data.dataset import Dataset, Target, feature_spans
from svmstudio.data.sparse import dense, is_sparse
from svmstudio.data.tables.cells import MISSING
from svmstudio.data.tables.sparse import matrix_columns
from svmstudio.data.tables.table import LINE_NAME, ROLE_NAMES, Column, Role, Table
from svmstudio.data.tasks import UNLABELLED

Rows = Iterable[Iterable[object]]

# Without a byte order mark, Excel reads UTF-8 in the system's old code page, and é becomes Ã©.
EXCEL_ENCODING = "utf-8-sig"

_SIGNED_NUMBER = re.compile(r"[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_VALUES_PER_BLOCK = 500_000


def escape(text: str) -> str:
    """Put an apostrophe before text that would be taken for a formula or a missing value."""
    return f"'{text}" if _is_misleading(text.lstrip("'")) else text


def unescape(text: str) -> str:
    return text[1:] if text.startswith("'") and _is_misleading(text.lstrip("'")) else text


def csv_text(header: Sequence[str], rows: Rows) -> str:
    stream = io.StringIO()
    _write(stream, header, rows)
    return stream.getvalue()


def write_csv(
    path: Path, header: Sequence[str], rows: Rows, *, to_read: bool = False, encoding: str = "utf-8"
) -> None:
    with atomic_writer(path) as stream:
        text = io.TextIOWrapper(stream, encoding=encoding, newline="")
        try:
            _write(text, header, rows)
        finally:
            text.detach()
        if to_read and stream.seekable():
            check_size_to_write("table", stream.tell())


def write_for_excel(path: Path, header: Sequence[str], rows: Rows) -> None:
    """What the window saves. The commands write plain UTF-8, for other programs to read."""
    write_csv(path, header, rows, encoding=EXCEL_ENCODING)


def write_dataset(path: Path, data: Dataset, monitor: Monitor | None = None) -> None:
    """One column for each feature, then any ids, lines, groups and weights, then the label."""
    header = [*(feature.name for feature in data.features), *_extras(data), data.label_name]
    rows = _decoded_rows(data, monitor or Monitor())
    write_csv(path, header, rows, to_read=True, encoding=EXCEL_ENCODING)


def decoded_columns(data: Dataset) -> Iterator[list[float] | list[str]]:
    """The values of each feature, with one-hot columns turned back into categories."""
    X = dense(data.X)
    for feature, span in feature_spans(data.features):
        block = X[:, span]
        if feature.categories:
            names = (*feature.categories, "")
            block = block.astype(float)
            codes = np.where(np.isnan(block).any(axis=1), -1, block.argmax(axis=1))
            yield [names[code] for code in codes]
        else:
            yield block[:, 0].tolist()


def _decoded_rows(data: Dataset, monitor: Monitor) -> Iterator[Iterable[object]]:
    step = 1 + _VALUES_PER_BLOCK // data.X.shape[1]
    for start in range(0, len(data), step):
        monitor.step(start / len(data), "Writing rows")
        part = data.take(np.arange(start, min(start + step, len(data))))
        extras = [values.tolist() for values in _extras(part).values()]
        yield from zip(*decoded_columns(part), *extras, _labels(part), strict=True)


def _labels(data: Dataset) -> Iterable[object]:
    names = data.classes or (UNLABELLED,)
    return data.y if data.target == Target.NUMBERS else [names[index] for index in data.y]


def _extras(data: Dataset) -> dict[str, Texts]:
    lines = None if data.lines is None else np.where(data.lines, data.lines.astype(TEXT), "")
    by_name = {
        ROLE_NAMES["id"]: data.ids,
        LINE_NAME: lines,
        ROLE_NAMES["groups"]: data.groups,
        ROLE_NAMES["weights"]: data.weights,
    }
    return {name: values for name, values in by_name.items() if values is not None}


def _is_misleading(text: str) -> bool:
    if text.startswith(("+", "-")):
        return len(text) > 1 and not _SIGNED_NUMBER.fullmatch(text)
    return text.startswith(("=", "@", "\t", "\r")) or (bool(text) and text in MISSING)


def _write(stream: TextIO, header: Sequence[str], rows: Rows) -> None:
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(map(escape, header))
    writer.writerows([_cell(value) for value in row] for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, str):
        return escape(value)
    if isinstance(value, float | np.floating):
        return "" if math.isnan(value) else repr(float(value))
    return value


def table_of(name: str, data: Dataset) -> Table:
    is_block = is_sparse(data.X) and not any(feature.categories for feature in data.features)
    columns = matrix_columns(data.X, data.columns) if is_block else _feature_columns(data)
    taken = {data.label_name, *(feature.name for feature in data.features)}
    named: list[tuple[Role, str, Texts | None]]
    named = [("id", data.id_name, data.ids), ("groups", data.group_name, data.groups)]
    for role, title, values in named:
        if values is not None:
            columns.append(
                _text_column(ROLE_NAMES[role] if title in taken else title, values, role)
            )
    if data.weights is not None:
        title = ROLE_NAMES["weights"]
        columns.append(Column(title, data.weights, declared="numbers", role="weights"))
    if data.target == Target.NUMBERS:
        columns.append(Column(data.label_name, data.y, declared="numbers", role="label"))
    else:
        columns.append(_text_column(data.label_name, _labels(data), "label"))
    lines = np.arange(len(data)) + 1
    return Table(name=name, columns=tuple(columns), lines=lines, unit="row", sparse=is_block)


def _feature_columns(data: Dataset) -> list[Column]:
    return [
        replace(_text_column(feature.name, values, "feature"), kind=feature.kind)
        if feature.categories or feature.kind
        else Column(feature.name, np.array(values, np.float64), declared="numbers", role="feature")
        for feature, values in zip(data.features, decoded_columns(data), strict=True)
    ]


def _text_column(name: str, values: Iterable[object], role: Role) -> Column:
    cells = np.array([escape(str(value)) for value in values], dtype=TEXT)
    return Column(name, np.full(len(cells), np.nan), cells, declared="categories", role=role)
