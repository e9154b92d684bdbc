"""Notices a table that could be a Gram matrix, and finds the column that is each row's own."""

from dataclasses import replace

import numpy as np

from svmstudio.base.arrays import Ints
from svmstudio.data.dataset import Dataset
from svmstudio.data.sparse import dense, dense_columns
from svmstudio.data.tables.table import Table

_ROWS_COMPARED = 30


def with_own_columns(data: Dataset, table: Table, rows: Ints) -> tuple[Dataset, list[str]]:
    """The data is these `rows` of the table. One that was skipped still has its column."""
    width, count = data.X.shape[1], table.filled
    if len(data.features) < width or data.has_strings:
        return data, []
    if width == count:
        own = rows - table.empty_rows.searchsorted(rows)
    elif width > count and data.features[0].name == "x0":
        # LIBSVM's form has the row's number at index 0.
        numbers = dense_columns(data.X, [0]).ravel()
        if not np.isin(numbers, np.arange(1, width)).all() or len({*numbers}) < len(numbers):
            return data, []
        own = numbers.astype(np.intp)
    else:
        return data, []
    corner = dense(data.X[:_ROWS_COMPARED])[:, own[:_ROWS_COMPARED]]
    is_likely = len(corner) > 3 and np.allclose(corner, corner.T)
    note = "The table is square and symmetric, so the precomputed kernel can take it as K."
    return replace(data, own_columns=own), [note] * is_likely
