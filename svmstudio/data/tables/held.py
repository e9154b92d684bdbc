"""Rows already in memory, such as a project's, seen as a table."""

import numpy as np

from svmstudio.data.dataset import Dataset
from svmstudio.data.tables.table import TEXT, WEIGHT_NAME, Column, Role, Table
from svmstudio.data.tables.writing import decoded_columns, escape


def table_of(name: str, data: Dataset) -> Table:
    columns = [
        _text_column(feature.name, values)
        if feature.categories
        else Column(feature.name, np.array(values, dtype=np.float64), declared="numbers")
        for feature, values in zip(data.features, decoded_columns(data), strict=True)
    ]
    if data.weights is not None:
        columns.append(Column(WEIGHT_NAME, data.weights, declared="numbers", role="weight"))
    columns.append(_text_column(data.label_name, [data.classes[i] for i in data.y], "label"))
    return Table(name=name, columns=tuple(columns), lines=np.arange(len(data)) + 1, unit="row")


def _text_column(name: str, values: list[float] | list[str], role: Role | None = None) -> Column:
    cells = np.array([escape(str(value)) for value in values], dtype=TEXT)
    return Column(name, np.full(len(cells), np.nan), cells, declared="categories", role=role)
