"""Columns as the matrix that a model reads. Training and prediction share these steps."""

from collections.abc import Sequence

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.wording import listing, shown
from svmstudio.data.tables.kinds import stray_rows
from svmstudio.data.tables.table import Column, Table

_MOST_NOTES = 5


def one_hot(codes: Ints, count: int) -> Floats:
    """A code outside the range is a missing value, and gives a row of NaN."""
    block: Floats = (codes[:, None] == np.arange(count)).astype(np.float64)
    block[(codes < 0) | (codes >= count)] = np.nan
    return block


def stray_notes(table: Table, columns: Sequence[Column]) -> list[str]:
    """Where columns of numbers hold something else."""
    notes: list[str] = []
    more = []
    for column in columns:
        rows = stray_rows(column)
        if len(rows) and len(notes) == _MOST_NOTES:
            more.append(column.name)
        elif len(rows):
            words = list(dict.fromkeys(column.texts()[rows].tolist()))
            notes.append(
                f"Column '{shown(column.name)}' holds numbers, but has {listing(words, most=3)} in "
                f"{table.where(rows)}. Each such value counts as missing."
            )
    if more:
        notes.append(f"The same goes for words in {listing(more)}.")
    if mixed := [column.name for column in columns if _mixes_percentages(column)]:
        notes.append(
            f"Only some numbers of {listing(mixed)} end in %. Those were divided by 100, and the "
            "others were not: check that this is meant."
        )
    return notes


def _mixes_percentages(column: Column) -> bool:
    if column.cells is None:
        return False
    is_percentage = np.strings.endswith(column.cells, "%")
    return bool(is_percentage.any() and (np.abs(column.numbers[~is_percentage]) > 0).any())
