"""Numbers as people write them: grouped digits, signs, symbols and either decimal mark.

Alone, 1,234 and 1.234 could each mean two things, so the mark is found for a whole column.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from svmstudio.base.arrays import Floats, Texts
from svmstudio.base.errors import InputError
from svmstudio.base.messages import Message, Option
from svmstudio.base.monitor import Monitor
from svmstudio.base.wording import shown
from svmstudio.data.tables.table import DECIMAL_MARKS

# Exact spellings, because "Na", "None" and "-" are ordinary names of classes.
MISSING = frozenset(
    ["", "?", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "nan", "NaN", "NAN", "NULL", "null"]
)
_MISSING_NUMBER = {word.lower() for word in MISSING} | {"none", "n.a.", "-", "--", ".", "–", "—"}
_PLAIN = re.compile(r"-?\d{1,20}([.,]\d{1,20})?", re.ASCII)
_CURRENCY = re.compile(r"^([-+]?)[$€£¥₹] ?| ?[$€£¥₹]$")
_CHUNK = 20_000
_LONGEST = 400  # the largest float, written in full with its digits grouped
_TO_PLAIN = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}

_ENOUGH_VOTES = 25
_ENOUGH_WORDS = 500
_CELLS_WEIGHED = 2_000  # at a time
_OTHER = {".": ",", ",": "."}
_MARK_OPTIONS = {mark: Option("decimal", word) for word, mark in DECIMAL_MARKS.items()}


def _pattern(decimal: str, group: str) -> re.Pattern[str]:
    # Groups of two before the last three digits are the Indian style.
    grouped = rf"[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}(?!,)"
    mantissa = rf"(?:{grouped}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+"
    return re.compile(rf"[-+]?(?:{mantissa})(?:[eE][-+]?\d+)?", re.ASCII)


_NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def parse_number(text: str, decimal: str = ".") -> float:
    """The finite number that a cell holds, or NaN. As in a spreadsheet, 5% is 0.05."""
    if len(text) > _LONGEST or text[:1].isalpha():
        return math.nan
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-")
    if text.startswith('="') and text.endswith('"'):  # an export's way to keep leading zeros
        text = text[2:-1]
    text = with_leading_minus(text)
    percent = text.endswith("%")
    text = text[:-1].rstrip() if percent else _CURRENCY.sub(r"\1", text)
    if not _NUMBER[decimal].fullmatch(text):
        return math.nan
    try:
        plain = text.translate(_TO_PLAIN[decimal])
        value = float(Decimal(plain) / 100 if percent else plain)
    except (ValueError, ArithmeticError):
        return math.nan
    return value if math.isfinite(value) else math.nan


def with_leading_minus(text: str) -> str:
    """Accountants write −5 as (5) or 5-."""
    if text.startswith("(") and text.endswith(")"):
        return f"-{text[1:-1]}"
    return f"-{text[:-1]}" if text.endswith("-") else text


def is_number(text: str) -> bool:
    """Whether it is one with either decimal mark."""
    if _PLAIN.fullmatch(text):  # Finding a table's layout asks this of each cell many times.
        return True
    return not (math.isnan(parse_number(text, ".")) and math.isnan(parse_number(text, ",")))


def is_missing_number(text: str) -> bool:
    return text.lower() in _MISSING_NUMBER


def parse_numbers(cells: Texts, decimal: str, monitor: Monitor) -> Floats:
    numbers = np.empty(len(cells))
    for start in range(0, len(cells), _CHUNK):
        monitor.check()
        chunk = slice(start, start + _CHUNK)
        numbers[chunk] = _parse_chunk(cells[chunk].tolist(), decimal)
    numbers[np.isinf(numbers)] = np.nan
    return numbers


def _parse_chunk(cells: list[str], decimal: str) -> list[float]:
    joined = "".join(cells)
    # `float` is many times quicker, but would read 1_000, and 1.000 where the point groups digits.
    if "_" in joined or (decimal == "," and "." in joined):
        values = {cell: parse_number(cell, decimal) for cell in set(cells)}
        return [values[cell] for cell in cells]
    plain = [cell.replace(",", ".") for cell in cells] if decimal == "," else cells
    with suppress(ValueError):
        return list(map(float, plain))
    values = {}
    for cell, spelling in dict(zip(cells, plain, strict=True)).items():
        try:
            values[cell] = math.nan if cell[:1].isalpha() else float(spelling)
        except ValueError:
            values[cell] = parse_number(cell, decimal)
    return [values[cell] for cell in cells]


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
    marks: list[str] = []
    notes: list[str] = []
    for (column, _), found in zip(columns, evidence, strict=True):
        if found.mark or found.doubtful is None:
            marks.append(found.mark or ".")
            continue
        cell = found.doubtful
        mark = next(iter(seen)) if len(seen) == 1 else _customary(cell, separator, bool(seen))
        if mark is None:
            raise AmbiguousNumber(
                f"In column '{shown(column)}' of {name}, {cell} could be "
                f"{parse_number(cell, '.'):g} or {parse_number(cell, ','):g}. ",
                Message("Say which with ", _MARK_OPTIONS["."], " or ", _MARK_OPTIONS[","], "."),
            )
        marks.append(mark)
        if mark not in cell or (not seen and separator == ";"):
            guess = f"In column '{shown(column)}', {cell} was read as {parse_number(cell, mark):g}."
            notes.append(
                Message(guess, " If that is wrong, use ", _MARK_OPTIONS[_OTHER[mark]], ".")
            )
    return marks, notes


def mend_other_mark(cells: Texts, numbers: Floats, mark: str) -> str | None:
    """Fill in the numbers that were typed with the other mark. Returns the first, if any."""
    rows = np.flatnonzero(np.isnan(numbers))
    if len(rows) == len(numbers):
        return None
    other = _OTHER[mark]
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
    for start in range(0, len(cells), _CELLS_WEIGHED):
        monitor.check()
        chunk = cells[start : start + _CELLS_WEIGHED]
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
