"""Which decimal mark each column uses. Alone, 1,234 and 1.234 could each mean two things."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.errors import InputError
from svmstudio.base.monitor import Monitor
from svmstudio.base.wording import shown
from svmstudio.data.tables.numerals import parse_number
from svmstudio.data.tables.table import Texts

_ENOUGH_VOTES = 25
_ENOUGH_WORDS = 500
_CHUNK = 2_000


class AmbiguousNumber(InputError):
    """The user must name the decimal mark."""


@dataclass(frozen=True)
class _Evidence:
    mark: str | None  # what the cells that can be read in one way only say
    doubtful: str | None  # a cell that can be read in two ways


def decimal_marks(
    name: str, columns: Sequence[tuple[str, Texts]], separator: str | None, monitor: Monitor
) -> tuple[list[str], list[str]]:
    """The mark of each column, and notes. A column that leaves it open follows the others."""
    evidence = [_weigh(cells, monitor) for _, cells in columns]
    seen = {found.mark for found in evidence if found.mark}
    marks, notes = [], []
    for (column, _), found in zip(columns, evidence, strict=True):
        if found.mark or found.doubtful is None:
            marks.append(found.mark or ".")
            continue
        cell = found.doubtful
        mark = next(iter(seen)) if len(seen) == 1 else _customary(cell, separator, bool(seen))
        if mark is None:
            raise AmbiguousNumber(
                f"In column '{shown(column)}' of {name}, {cell} could be "
                f"{parse_number(cell, '.'):g} or {parse_number(cell, ','):g}. "
                "Say which with --decimal point or --decimal comma."
            )
        marks.append(mark)
        if mark not in cell or (not seen and separator == ";"):
            notes.append(
                f"In column '{shown(column)}', {cell} was read as {parse_number(cell, mark):g}. "
                f"If that is wrong, use --decimal {'comma' if mark == '.' else 'point'}."
            )
    return marks, notes


def mend_other_mark(cells: Texts, numbers: Floats, mark: str) -> str | None:
    """Fill in the numbers that were typed with the other mark. Returns the first, if any."""
    rows = np.flatnonzero(np.isnan(numbers))
    if len(rows) == len(numbers):
        return None
    other = "," if mark == "." else "."
    rows = rows[np.strings.find(cells[rows], other) >= 0]
    numbers[rows] = [parse_number(cell, other) for cell in cells[rows].tolist()]
    mended = rows[~np.isnan(numbers[rows])]
    return str(cells[mended[0]]) if len(mended) else None


def _customary(cell: str, separator: str | None, file_has_both: bool) -> str | None:
    if file_has_both:
        return None
    if "," not in cell or separator == ",":
        return "."
    return "," if separator == ";" else None


def _weigh(cells: Texts, monitor: Monitor) -> _Evidence:
    votes: Counter[str] = Counter()
    doubtful, words = None, 0
    for start in range(0, len(cells), _CHUNK):
        monitor.check()
        chunk = cells[start : start + _CHUNK]
        marked = (np.strings.find(chunk, ",") >= 0) | (np.strings.find(chunk, ".") >= 0)
        for cell in dict.fromkeys(chunk[marked].tolist()):
            fits = [mark for mark in ".," if not math.isnan(parse_number(cell, mark))]
            if len(fits) == 1:
                votes[fits[0]] += 1
            elif fits:
                doubtful = doubtful or cell
            else:
                words += 1
            if votes.total() >= _ENOUGH_VOTES:
                break
        if votes.total() >= _ENOUGH_VOTES or words >= _ENOUGH_WORDS:
            break
    if words > votes.total() and doubtful is None:  # prose, with a number here and there
        return _Evidence(None, None)
    return _Evidence(votes.most_common(1)[0][0] if votes else None, doubtful)
