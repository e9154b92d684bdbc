"""LIBSVM's sparse text: `label index:value ...`, where an absent entry is 0."""

import re
from array import array
from itertools import islice

import numpy as np

from svmstudio.base.arrays import TEXT
from svmstudio.base.errors import InputError
from svmstudio.base.monitor import Monitor
from svmstudio.base.wording import shown
from svmstudio.data.sparse import dense, from_entries, suits_sparse
from svmstudio.data.tables.numerals import is_missing_number, is_number, parse_number
from svmstudio.data.tables.sparse import matrix_columns
from svmstudio.data.tables.table import (
    Column,
    ReadOptions,
    Table,
    check_table_size,
    lines_of,
    no_rows,
)

_ROW = re.compile(r"\s*(?:[^\s:;]+\s+)?(?:qid:\S+\s+)?\d+:[^\s:;]+(?:\s+\d+:\S*|\s*$)")
# As people type it: with commas or semicolons between the entries, or spaces round the colons.
_TYPED_ROW = re.compile(r"[^\s:,;]+([\s,;]+\d+ *: *[-+.\deE]+)+[,;]?")
_TIMES = re.compile(r"[^:]*([\s,;]+\d\d?:[0-5]\d)+")
_ROWS_BETWEEN_CHECKS = 1000


def recognises(text: str) -> bool:
    if _is_typed(telling := _telling_lines(text)):
        return True
    matches = sum(bool(_ROW.match(line)) for line in telling)
    if not matches or 2 * matches < len(telling):
        return False
    # A table of two columns, the second a time of day, would pass for one but for its header.
    return bool(_ROW.match(telling[0])) or any(line.count(":") > 1 for line in telling)


def _telling_lines(text: str) -> list[str]:
    lines = (line.partition("#")[0].strip() for line in lines_of(text))
    # A row of zeros is a label alone, which says nothing about the format.
    return [line for line in islice(filter(None, lines), 200) if not is_number(line)][:20]


def _is_typed(lines: list[str]) -> bool:
    odd = any(re.search(r"[,;]| :|: ", line) and line.count(":") > 1 for line in lines)
    return odd and all(map(_TYPED_ROW.fullmatch, lines)) and not all(map(_TIMES.fullmatch, lines))


def read(name: str, text: str, options: ReadOptions, monitor: Monitor) -> Table:
    if _is_typed(_telling_lines(text)):
        text = re.sub(r"(?<=\d) *: *", ":", text).replace(",", " ").replace(";", " ")
    labels: list[str] = []
    lines, counts, indices, values = array("q"), array("q"), array("i"), array("d")
    highest = 0
    for number, line in enumerate(lines_of(text, monitor), 1):
        words = line.partition("#")[0].split()
        if not words or words[0].startswith("```"):
            continue
        labels.append("" if ":" in words[0] else words.pop(0))
        if words and words[0].startswith("qid:"):
            del words[0]
        row = _entries(f"{name}, line {number}", words)
        top = max(row, default=0)
        if top > highest or len(labels) % _ROWS_BETWEEN_CHECKS == 0:
            highest = max(highest, top)
            check_table_size(f"{name}, by line {number},", len(labels), highest, len(values))
        lines.append(number)
        counts.append(len(row))
        indices.extend(row)
        values.extend(row.values())
    if not labels:
        raise no_rows(name)
    check_table_size(name, len(labels), highest, len(values))
    label = _label_column(name, labels, lines)
    places, numbers = np.asarray(indices), np.asarray(values)
    first = 0 if indices and places.min() == 0 else 1
    places -= first  # In place, as these arrays are most of the memory that reading takes.
    numbers[np.isinf(numbers)] = np.nan
    names = [f"x{index}" for index in range(first, highest + 1)]
    matrix = from_entries(numbers, places, np.append(0, np.cumsum(counts)), len(names))
    is_block = suits_sparse(len(labels), len(names), matrix.nnz)
    features = matrix_columns(matrix if is_block else dense(matrix), names)
    return Table(name=name, columns=(label, *features), lines=np.array(lines, np.intp), sparse=True)


def _entries(place: str, words: list[str]) -> dict[int, float]:
    row = {}
    for word in words:
        index, colon, value = word.partition(":")
        try:
            number, is_value = float(value), True
        except ValueError:
            number = parse_number(value)
            is_value = is_missing_number(value) or not np.isnan(number)
        if not (is_value and colon and index.isdecimal() and len(index) < 100):
            raise InputError(
                f"{place}: '{shown(word)}' is not a LIBSVM entry. Write index:value, such as "
                "3:0.25, with only spaces between the entries and none inside them."
            )
        row[int(index)] = number
    if len(row) < len(words):
        raise InputError(f"{place}: an index is given twice. Keep one value for each index.")
    return row


def _label_column(name: str, labels: list[str], lines: "array[int]") -> Column:
    values = {label: parse_number(label) for label in dict.fromkeys(labels)}
    for label in values:
        if re.fullmatch(r"\d+(,\d+)+", label):
            raise InputError(
                f"{name}, line {lines[labels.index(label)]}: '{shown(label)}' gives a row several "
                "labels. Keep one label for each row."
            )
    numbers = np.array([values[label] for label in labels])
    return Column("class", numbers, np.array(labels, dtype=TEXT), role="label")
