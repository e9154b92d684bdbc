"""Formats that store typed arrays: Parquet, numpy's .npz and MATLAB's .mat. None is unpickled."""

import io
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from svmstudio.base.arrays import TEXT, Floats
from svmstudio.base.errors import InputError
from svmstudio.base.monitor import Monitor
from svmstudio.base.wording import listing
from svmstudio.data.dataset import numbered_features
from svmstudio.data.sparse import as_sparse, dense, is_sparse
from svmstudio.data.tables.cells import ArrowCells, Cells
from svmstudio.data.tables.grid import column_names
from svmstudio.data.tables.numerals import parse_numbers
from svmstudio.data.tables.sparse import matrix_columns
from svmstudio.data.tables.table import Column, ReadOptions, Table, check_table_size, no_rows

_FEATURE_ARRAYS = ("x", "data", "features", "fea", "arr_0")
_LABEL_ARRAYS = ("y", "labels", "label", "target", "class", "gnd", "arr_1")


def read_parquet(name: str, content: bytes, options: ReadOptions, monitor: Monitor) -> Table:
    import pyarrow as pa
    from pyarrow import parquet, types

    file = parquet.ParquetFile(pa.BufferReader(content))
    given, count = file.schema_arrow.names, file.metadata.num_rows
    check_table_size(name, count, len(given) - 1)
    # Parquet itself keeps neither a frame's index nor its categories of numbers.
    frame = file.schema_arrow.pandas_metadata or {}
    coded = [c["field_name"] for c in frame.get("columns", ()) if c["pandas_type"] == "categorical"]
    columns: list[Column] = []
    for title, array in zip(column_names(given), file.read().columns, strict=True):
        monitor.step(len(columns) / len(given), "Reading columns")
        if title in coded and types.is_primitive(array.type):
            array = array.cast("large_string")
        if types.is_floating(array.type) or types.is_decimal(array.type):
            column = _numbers(title, np.asarray(array.cast("float64")))
        elif types.is_nested(array.type) or "binary" in str(array.type):
            column = Column(title, np.full(count, np.nan), declared="text")
        else:
            cells = ArrowCells(array.cast("large_string").fill_null(""))
            column = _words(title, cells, monitor)
            if types.is_integer(array.type) or types.is_temporal(array.type):
                column = replace(column, declared="numbers" if "int" in str(array.type) else "text")
        is_key = frame.get("index_columns") == [title] and len(array.unique()) == count
        is_id = is_key or title.startswith("__index_level")
        columns.append(replace(column, role="id") if is_id else column)
    return _table(name, columns)


def read_npz(name: str, content: bytes, options: ReadOptions, monitor: Monitor) -> Table:
    with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        return _from_arrays(name, arrays, options, monitor)


def read_mat(name: str, content: bytes, options: ReadOptions, monitor: Monitor) -> Table:
    from scipy.io import loadmat, whosmat

    for _, shape, kind in whosmat(io.BytesIO(content)):
        check_table_size(name, min(shape), max(shape), 0 if kind == "sparse" else None)
    arrays = {key: v for key, v in loadmat(io.BytesIO(content)).items() if key[:2] != "__"}
    return _from_arrays(name, arrays, options, monitor)


def _from_arrays(
    name: str, arrays: Mapping[str, Any], options: ReadOptions, monitor: Monitor
) -> Table:
    keys = {key.lower(): key for key in arrays}
    X, y = (
        next((arrays[keys[key]] for key in known if key in keys), None)
        for known in (_FEATURE_ARRAYS, _LABEL_ARRAYS)
    )
    if X is None or X.ndim == 0 or X.dtype.kind not in "biuf":
        raise InputError(
            f"{name} has no array of real numbers named X, only {listing(list(arrays)) or 'none'}. "
            "Save the rows as X and their labels as y."
        )
    X = X if X.ndim == 2 else X.reshape(len(X), X[:1].size)
    count = None if y is None else np.size(y := y.toarray() if is_sparse(y) else y)
    turned = options.transpose or (X.shape[0] != count == X.shape[1])
    X = X.T if turned else X
    if count not in (None, rows := X.shape[0]):
        raise InputError(
            f"In {name}, X has {rows:,} rows but y has {count:,} values. Give each row one label."
        )
    check_table_size(name, rows, X.shape[1], X.nnz if is_sparse(X) else None)
    names = [feature.name for feature in numbered_features(X.shape[1])]
    if is_block := is_sparse(X) and y is not None:
        columns = matrix_columns(as_sparse(X), names)
    else:
        pairs = zip(names, dense(X).T, strict=True)
        columns = [replace(_numbers(title, values), role="feature") for title, values in pairs]
    if y is not None and y.dtype.kind in "iuf":
        columns.append(replace(_numbers("y", y.ravel()), role="label"))
    elif y is not None:  # MATLAB wraps each text of a cell array in an array of its own.
        texts = ["".join(np.ravel(label).astype(TEXT).tolist()).strip() for label in y.ravel()]
        columns.append(replace(_words("y", np.array(texts, dtype=TEXT), monitor), role="label"))
    note = f"Each column of X in {name} was read as one row, since y has a label for each."
    notes = (note,) * (turned and not options.transpose)
    return replace(_table(name, columns), notes=notes, sparse=is_block)


def _numbers(name: str, values: Floats) -> Column:
    numbers = np.where(np.isfinite(values), values, np.nan).astype(np.float64, copy=False)
    return Column(name, numbers, declared="numbers")


def _words(name: str, cells: Cells, monitor: Monitor) -> Column:
    numbers, _ = parse_numbers(cells, ".", monitor)
    return Column(name, numbers, cells, declared="categories", missing=frozenset([""]))


def _table(name: str, columns: list[Column]) -> Table:
    if not columns or not (count := len(columns[0].numbers)):
        raise no_rows(name)
    return Table(name=name, columns=tuple(columns), lines=np.arange(count) + 1, unit="row")
