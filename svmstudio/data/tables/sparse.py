"""Tables whose features are one sparse block: LIBSVM data, and the projects made from it."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from svmstudio.base.errors import InputError
from svmstudio.base.wording import listing
from svmstudio.data.sparse import Matrix, as_sparse, compact, from_entries, is_sparse
from svmstudio.data.tables.table import Column, SparseColumns, Table, check_table_size

INDEXED = re.compile(r"x\d+")


def matrix_columns(matrix: Matrix, names: Sequence[str]) -> list[Column]:
    """All the features of a sparse matrix are one column, since there can be a million."""
    if not is_sparse(matrix):
        return [Column(*pair, declared="numbers") for pair in zip(names, matrix.T, strict=True)]
    block, title = SparseColumns(matrix, tuple(names)), f"{names[0]} to {names[-1]}"
    return [Column(title, np.zeros(matrix.shape[0]), declared="numbers", block=block)]


def spelt_out(table: Table) -> Table:
    """With a column for each feature of a block, so that the user can name it."""
    columns: list[Column] = []
    for column in table.columns:
        if block := column.block:
            check_table_size(table.name, len(table), len(block.names))
        columns += matrix_columns(block.matrix.toarray("F"), block.names) if block else [column]
    return replace(table, columns=tuple(columns))


def feature_names(table: Table) -> list[str]:
    columns = (column for column in table.columns if column.role is None)
    return [name for c in columns for name in (c.block.names if c.block else [c.name])]


def by_index(table: Table, names: Sequence[str]) -> tuple[Matrix, list[str]]:
    """A sparse table's rows with these columns, and notes. An absent column is all zeros."""
    given, notes = {name: place for place, name in enumerate(feature_names(table))}, []
    if not all(map(INDEXED.fullmatch, names)) and list(given) != list(names):
        first = 0 if "x0" in given else 1
        notes.append(
            f"{table.name} names no columns, so its indices from {first} were taken as "
            f"{listing(names)}, in that order."
        )
        names = [f"x{index}" for index in range(first, first + len(names))]
    elif "x0" in given and "x0" not in names and f"x{len(names)}" not in given:
        raise InputError(
            f"{table.name} counts its indices from 0, but the model's data counted from 1. "
            "Save both files in the same way."
        )
    columns = [column for column in table.columns if column.role is None]
    block = columns[0].block if columns else None
    rows = (
        block.matrix if block else np.array([c.numbers for c in columns]).reshape(-1, len(table)).T
    )
    matrix = as_sparse(rows)
    unused = given.keys() - {*names}
    filled = np.array(list(given), object)[np.unique(matrix.indices[matrix.data != 0])]
    if indices := [name[1:] for name in filled if name in unused]:
        notes.append(
            f"{table.name} has values at indices that the model does not use, "
            f"which were ignored: {listing(indices, quote='')}."
        )
    padded = from_entries(matrix.data, matrix.indices, matrix.indptr, len(given) + 1)
    return compact(as_sparse(padded[:, [given.get(name, len(given)) for name in names]])), notes
