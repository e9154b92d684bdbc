"""Finds, among a table's first rows, the titles, the header and the start of the data."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.wording import bare, find_names
from svmstudio.data.tables.numerals import is_missing_number, is_number, parse_number
from svmstudio.data.tables.table import LABEL_NAMES, ReadOptions

Cells = Sequence[str]

_UNIT = re.compile(r"[(\[].*[)\]]|[-=:]+|[µmck]?[mgls][23²³]?(/\w+)?|%|°[CF]?|EUR|USD|GBP")
_COLUMNS_JUDGED = 60


def find_heading(rows: Sequence[Cells], options: ReadOptions) -> tuple[int | None, int]:
    """Where the header and the data start, among the first rows that hold anything, stripped."""
    known = _row_naming(rows, options.expected_names)
    if known is not None and options.header is not False:
        return known, _past_units(rows, known)
    rows = _same_width(rows)
    numeric = _numeric_columns(rows)
    first = _first_full_row(rows, numeric)
    if options.header is False:
        return None, first
    if not options.header and not numeric and options.expected_values.intersection(rows[first]):
        return None, first
    header = _lowest_header(rows, first, numeric)
    if options.header or _is_header(rows[header], rows[header + 1 :], numeric):
        return header, _past_units(rows, header)
    return None, first


def is_document(row: Cells) -> bool:
    """Whether a text that is too long for a column's name stands beside little else."""
    return len(row) <= 3 and any(len(cell[:500].split()) > 6 for cell in row)


def usual_length(rows: Sequence[Cells]) -> int:
    """The commonest number of cells in a row; of two as common, the larger."""
    lengths = Counter(map(len, rows))
    return max(lengths, key=lambda length: (lengths[length] * min(length, 2), length))


def _row_naming(rows: Sequence[Cells], names: Sequence[str]) -> int | None:
    # Names that are all numbers could be a row of data, unless they stand first.
    for index, row in enumerate(rows[:1] if all(map(is_number, names)) else rows[:20]):
        if names and len(row) >= len(names) and None not in find_names(names, row):
            return index
        if sum(map(is_number, row[:_COLUMNS_JUDGED])) > _COLUMNS_JUDGED / 2:
            break  # The data of a wide table, which is slow to search.
    return None


def _same_width(rows: Sequence[Cells]) -> list[Cells]:
    """The rows padded to one width. Of a very wide table, the two ends say enough."""
    width, half = max(map(len, rows), default=0), _COLUMNS_JUDGED // 2
    padded = ([*row, *[""] * (width - len(row))] for row in rows)
    return [row if width <= _COLUMNS_JUDGED else row[:half] + row[-half:] for row in padded]


def _numeric_columns(rows: Sequence[Cells]) -> list[int]:
    numeric = []
    for index, cells in enumerate(zip(*rows[len(rows) // 2 :], strict=True)):
        present = [cell for cell in cells if not is_missing_number(cell)]
        if present and 2 * sum(map(is_number, present)) >= len(present):
            numeric.append(index)
    return numeric


def _filled(row: Cells) -> int:
    return sum(map(bool, row))


def _extent(row: Cells) -> int:
    return max((index for index, cell in enumerate(row) if cell), default=0)


def _first_full_row(rows: Sequence[Cells], numeric: Sequence[int]) -> int:
    """The first row that is not a title, a comment or a detail of the export."""
    usual = sorted(map(_filled, rows))[len(rows) * 3 // 4]
    for index, row in enumerate(rows[:-1]):
        below = rows[index + 1 : index + 31]
        if row[0].startswith("#") and (below[0][0].startswith("#") and not _is_data(row, numeric)):
            continue
        if _is_data(row, numeric) and not any(_names_all(later, numeric) for later in below):
            return index
        if _filled(row) >= max(min(usual, 2), 0.7 * usual - 0.5):
            return index
    return len(rows) - 1


def _is_data(row: Cells, numeric: Sequence[int]) -> bool:
    numbers, words = _tally(row, numeric)
    return numbers > 0 and words == 0


def _names_all(row: Cells, numeric: Sequence[int]) -> bool:
    """Whether words stand over the numbers. An index column may have no name."""
    numbers, words = _tally(row, numeric)
    return numbers == 0 and words >= max(len(numeric) - 1, 1) and _filled(row) > 1


def _tally(row: Cells, numeric: Sequence[int]) -> tuple[int, int]:
    present = [row[column] for column in numeric if not is_missing_number(row[column])]
    numbers = sum(map(is_number, present))
    return numbers, len(present) - numbers


def _lowest_header(rows: Sequence[Cells], first: int, numeric: Sequence[int]) -> int:
    """Group names and export details can be as wide as the header, which stands below them."""
    header = first
    for index in range(first + 1, min(len(rows) - 1, first + 30)):
        row = rows[index]
        if _is_data(row, numeric) and _filled(row) > 2:
            break
        as_full = len(set(row[1:]) - {""}) >= len(set(rows[header][1:]) - {""})
        # A title falls into many cells if it holds the separator.
        fuller = as_full or _extent(rows[header]) > max(map(_extent, rows[index:]))
        below = rows[index + 1 :]
        if fuller and _names_all(row, numeric) and not (_is_units(row) or _recurs(row, below)):
            header = index
        elif _is_data(row, numeric) and _names_all(rows[header], numeric):
            break
    return header


def _recurs(row: Cells, below: Sequence[Cells]) -> int:
    """How many of the row's words appear again further down their own column."""
    others = [other for other in below if other != row]
    return sum(
        any(other[column] == cell for other in others)
        for column, cell in enumerate(row)
        if not is_missing_number(cell) and not is_number(cell)
    )


def _is_header(row: Cells, below: Sequence[Cells], numeric: Sequence[int]) -> bool:
    numbers, words = _tally(row, numeric)
    recurring = _recurs(row, below)
    if not words and is_document(row):
        return False  # Its topic may not come again for a long while.
    if not numbers:
        if words:
            return words > 1 or not recurring
        return not numeric and 2 * recurring < _filled(row)
    if recurring or not below:
        return False
    if any(bare(cell) in LABEL_NAMES for cell in row) or words > numbers:
        return True
    names = [row[column] for column in numeric if is_number(row[column])]
    counting = len(names) > 1 and names == [str(number) for number in range(len(names))]
    fractional = any(not other[numeric[0]].lstrip("-").isdecimal() for other in below)
    if counting and (not row[0] or words or len(names) > 4 or (len(names) > 2 and fractional)):
        return True  # pandas numbers the columns that have no name
    if len(names) == _filled(row):
        return False
    columns = [[other[column] for other in below] for column in numeric]
    is_axis = _is_axis(names) and not any(map(_is_axis, zip(*columns, strict=True)))
    return is_axis or _are_wavelengths(names) or _stands_apart(row, below, numeric)


def _values(cells: Cells) -> Floats:
    values = np.array([parse_number(cell.replace(",", ".")) for cell in cells])
    finite: Floats = values[np.abs(values) < 1e100]
    return finite


def _is_axis(cells: Cells) -> bool:
    """Large numbers in nearly even steps, as a spectrometer names its columns."""
    if len(values := _values(cells)) < 3 or values.min() < 100:
        return False
    step = np.median(steps := np.diff(values))
    return bool(np.mean(np.abs(steps - step) < abs(step) / 10) > 0.9)


def _stands_apart(row: Cells, below: Sequence[Cells], numeric: Sequence[int]) -> bool:
    """Whether ordered numbers lie far from all those below them, beside a word that is alone."""
    names = _values([row[column] for column in numeric])
    if len(below) < 4 or len(names) < max(len(numeric), 2) or len({*np.sign(np.diff(names))}) > 1:
        return False
    words = [column for column in range(len(row)) if column not in numeric and row[column]]
    if not any(2 * len({other[column] for other in below}) <= len(below) for column in words):
        return False
    columns = (_values([other[column] for other in below]) for column in numeric)
    return all(
        len(values) and abs(name - values.mean()) > 10 * np.ptp(values) > 0
        for name, values in zip(names, columns, strict=True)
    )


def _are_wavelengths(names: Cells) -> bool:
    """Whole numbers in even steps, as years and wavelengths are when they name columns."""
    if len(names) < 4 or not all(name.isdecimal() and len(name) < 10 for name in names):
        return False
    steps = Counter(int(b) - int(a) for a, b in pairwise(names))
    step, count = steps.most_common(1)[0]
    # A few small numbers can fall into step by chance.
    return step != 0 and count >= max(3 if len(names[0]) > 2 else 6, len(names) - 2)


def _is_units(row: Cells) -> bool:
    present = list(filter(None, row))
    units = sum(bool(_UNIT.fullmatch(cell)) for cell in present)
    return units >= 2 and 2 * units > len(present) and not any(map(is_number, row))


def _past_units(rows: Sequence[Cells], header: int) -> int:
    """A row of units, or a rule, may stand between the header and rows of numbers."""
    row, *below = _same_width(rows[header + 1 :]) or [[]]
    numeric = _numeric_columns(below)
    if not numeric or _recurs(row, below):
        return header + 1
    return header + 1 + (_is_units(row) or (len(numeric) > 2 and _names_all(row, numeric)))
