"""Numbers as people write them: grouped digits, signs, symbols and either decimal mark.

Alone, 1,234 and 1.234 could each mean two things, so the mark is found for a whole column.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import pairwise

import numpy as np

from svmstudio.base.arrays import Bools, Floats
from svmstudio.base.errors import InputError
from svmstudio.base.messages import Message, Option
from svmstudio.base.monitor import Monitor
from svmstudio.base.wording import listing, shown
from svmstudio.data.tables.cells import MISSING, ArrowCells, Cells, spellings
from svmstudio.data.tables.pace import map_ahead
from svmstudio.data.tables.table import DECIMAL_MARKS, Column, condensed, guessed

_MISSING_NUMBER = {word.lower() for word in MISSING} | {"none", "n.a.", "-", "--", ".", "–", "—"}
_MISSING_NUMBER |= {"~", "<null>"}  # Orange's and KEEL's
_PLAIN = re.compile(r"-?\d{1,20}(?:([.,])\d{1,20})?", re.ASCII)
_CURRENCY = re.compile(r"^([-+]?)[$€£¥₹] ?| ?[$€£¥₹]$")
_CHUNK = 50_000
_LONGEST = 400  # the largest float, written in full with its digits grouped
_TO_PLAIN = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}

_ENOUGH_VOTES = 25
_ENOUGH_WORDS = 500
_CELLS_WEIGHED_FIRST = 500
_DOUBTFUL = re.compile(r"-?[1-9]\d?\d?[.,]\d{3}", re.ASCII)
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
    if (plain := _PLAIN.fullmatch(text)) and plain[1] in (None, decimal):  # Most cells, at once.
        return float(text.replace(",", "."))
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
        text = text.translate(_TO_PLAIN[decimal])
        value = float(Decimal(text) / 100 if percent else text)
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
    return not (math.isnan(parse_number(text, ".")) and math.isnan(parse_number(text, ",")))


def is_missing_number(text: str) -> bool:
    return text.lower() in _MISSING_NUMBER


def parse_numbers(cells: Cells, decimal: str, monitor: Monitor) -> tuple[Floats, Bools]:
    """The numbers, and which of them were written as percentages."""
    numbers, percentages = np.empty(len(cells)), np.zeros(len(cells), dtype=np.bool_)
    few = cells.few if isinstance(cells, ArrowCells) else None
    if few and all(word[:1].isalpha() or word in MISSING for word in few[0]):
        return np.broadcast_to(np.nan, len(cells)), percentages
    for start in range(0, len(cells), _CHUNK):
        monitor.check()
        rows = slice(start, start + _CHUNK)
        plain = cells.plain_numbers(rows, decimal) if isinstance(cells, ArrowCells) else None
        if plain is None:
            words, codes = spellings(cells, rows)
            plain = np.array(_parse_chunk(words, decimal))[codes]
            percentages[rows] = np.array([word[-1:] == "%" for word in words])[codes]
        numbers[rows] = plain
    numbers[np.isinf(numbers)] = np.nan
    if np.isnan(numbers).all():  # A column of words then takes no memory for its numbers.
        numbers = np.broadcast_to(np.nan, len(numbers))
    return numbers, percentages & ~np.isnan(numbers)


def _parse_chunk(cells: list[str], decimal: str) -> list[float]:
    joined = "".join(cells)
    # `float` is many times quicker, but would read 1_000, and 1.000 where the point groups digits.
    if "_" not in joined and not (decimal == "," and "." in joined):
        with suppress(ValueError):
            return [math.nan if c in MISSING else float(c.replace(decimal, ".")) for c in cells]
    return [parse_number(cell, decimal) for cell in cells]


class AmbiguousNumber(InputError):
    """The user must name the decimal mark."""


def read_columns(
    name: str,
    named: Sequence[tuple[str, Cells]],
    decimal: str | None,
    separator: str | None,
    monitor: Monitor,
) -> tuple[list[Column], list[str]]:
    """The columns with their numbers, and notes. One that leaves its mark open follows the rest."""
    evidence = [(decimal, None) if decimal else _weigh(cells, monitor) for _, cells in named]
    seen = {mark for mark, _ in evidence if mark}
    columns, percent = list[Column](), []
    guesses: dict[str, str] = {}
    mixtures: dict[str, str] = {}
    marks = []
    for (title, _), (mark, cell) in zip(named, evidence, strict=True):
        place = f"In column '{shown(title)}'"
        if mark is None and cell is not None:
            mark = next(iter(seen)) if len(seen) == 1 else _customary(cell, separator, bool(seen))
            if mark is None:
                raise AmbiguousNumber(
                    f"{place} of {name}, {cell} could be "
                    f"{parse_number(cell, '.'):g} or {parse_number(cell, ','):g}. ",
                    Message("Say which with ", _MARK_OPTIONS["."], " or ", _MARK_OPTIONS[","], "."),
                )
            if mark not in cell or (not seen and separator == ";"):
                reading = f"{place}, {cell} was read as {parse_number(cell, mark):g}."
                guesses[title] = guessed(reading, _MARK_OPTIONS[_OTHER[mark]])
        marks.append(mark or ".")

    def parse(at: int) -> tuple[Floats, Bools, str | None]:
        cells, mark = named[at][1], marks[at]
        numbers, percentages = parse_numbers(cells, mark, monitor)
        return numbers, percentages, None if decimal else _mend_other_mark(cells, numbers, mark)

    parsed = map_ahead(parse, range(len(named)), len(named[0][1]) if named else 0)
    for (title, cells), mark in zip(named, marks, strict=True):
        monitor.step(len(columns) / len(named), "Reading numbers")
        numbers, percentages, mended = next(parsed)
        if mended:
            mixtures[title] = f"Column '{shown(title)}' mixes decimal marks, as in {mended}."
        if percentages.any() and (np.abs(numbers[~percentages]) > 0).any():
            percent.append(title)
        columns.append(Column(title, numbers, cells, decimal=mark))
    mixed = (
        f"Only some numbers of {listing(percent)} end in %. Those were divided by 100, and the "
        "others were not: check that this is meant."
    )
    return columns, condensed(guesses) + condensed(mixtures) + [mixed] * bool(percent)


def _mend_other_mark(cells: Cells, numbers: Floats, mark: str) -> str | None:
    """Fill in the numbers that were typed with the other mark. Returns the first, if any."""
    if np.count_nonzero(gaps := np.isnan(numbers)) in (0, len(numbers)):
        return None
    words, codes = spellings(cells, gaps)
    values = np.array([parse_number(word, _OTHER[mark]) for word in words])
    numbers[gaps] = values[codes]
    return next((words[index] for index in np.flatnonzero(~np.isnan(values))), None)


def _customary(cell: str, separator: str | None, file_has_both: bool) -> str | None:
    if file_has_both:
        return None
    if "," not in cell or separator == ",":
        return "."
    return "," if separator == ";" else None


def _weigh(cells: Cells, monitor: Monitor) -> tuple[str | None, str | None]:
    """The mark that the cells with one reading show, and a cell that has two readings."""
    votes: Counter[str] = Counter()
    doubtful, words = None, 0
    for cell in _marked(cells, monitor):
        if doubtful and _DOUBTFUL.fullmatch(cell):
            continue
        fits = [mark for mark in ".," if not math.isnan(parse_number(cell, mark))]
        if len(fits) == 1:
            votes[fits[0]] += 1
        elif fits:
            doubtful = doubtful or cell
        else:
            words += 1
        if votes.total() >= _ENOUGH_VOTES or words >= _ENOUGH_WORDS:
            break
    if words > votes.total() and doubtful is None:  # prose, with a number here and there
        return None, None
    return votes.most_common(1)[0][0] if votes else None, doubtful


def _marked(cells: Cells, monitor: Monitor) -> Iterator[str]:
    for start, stop in pairwise([0, *range(_CELLS_WEIGHED_FIRST, len(cells), _CHUNK), len(cells)]):
        monitor.check()
        rows = slice(start, stop)
        if not (isinstance(cells, ArrowCells) and cells.lacks_marks(rows)):
            yield from (c for c in spellings(cells, rows)[0] if "." in c or "," in c)
