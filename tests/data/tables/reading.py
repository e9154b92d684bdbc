"""Reads a table that a test has written out as text."""

import numpy as np

from svmstudio.data.tables import ReadOptions, Selection, read_text, to_dataset

READING = ("separator", "header", "decimal", "transpose")


def imported(text, **choices):
    options = ReadOptions(**{key: choices.pop(key) for key in READING if key in choices})
    return to_dataset(read_text("t.csv", text, options), Selection(**choices))


def labels(data):
    return [data.classes[index] for index in data.y]


def says(notes, *parts):
    """Whether one note holds all these parts."""
    return any(all(part in note for part in parts) for note in notes)


def assert_same_rows(data, expected):
    np.testing.assert_array_equal(data.X, expected.X)
    assert labels(data) == labels(expected)
    assert data.classes == expected.classes
