"""Notices a table that could be a Gram matrix, and finds the column that is each row's own."""

from dataclasses import replace

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.data.dataset import Dataset
from svmstudio.data.sparse import dense, dense_columns
from svmstudio.data.tables.table import Table

_ROWS_COMPARED = 30
GRAM_NOTE = "The table is square and symmetric, like a Gram matrix for the precomputed kernel."


def is_bare_gram(table: Table) -> bool:
    """Whether its numbers are such a matrix, with no column over for a label."""
    columns = [c.numbers[:_ROWS_COMPARED] for c in table.columns if not np.isnan(c.numbers[0])]
    return len(columns) == len(table) and _is_symmetric(np.array(columns[:_ROWS_COMPARED]))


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
    return replace(data, own_columns=own), [GRAM_NOTE] * _is_symmetric(corner)


def _is_symmetric(corner: Floats) -> bool:
    return len(corner) > 3 and np.allclose(corner, corner.T)
