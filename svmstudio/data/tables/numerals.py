"""Numbers as people write them: either decimal mark, grouped digits, signs and symbols."""

import math
import re
import unicodedata
from contextlib import suppress
from decimal import Decimal

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.monitor import Monitor
from svmstudio.data.tables.table import Texts

# Exact spellings, because "Na", "None" and "-" are ordinary names of classes.
MISSING = frozenset(
    ["", "?", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "nan", "NaN", "NAN", "NULL", "null"]
)
_MISSING_NUMBER = {word.lower() for word in MISSING} | {"none", "n.a.", "-", "--", ".", "–", "—"}
_CURRENCY = re.compile(r"^([-+]?)[$€£¥₹] ?| ?[$€£¥₹]$")
_CHUNK = 20_000
_LONGEST = 400  # the largest float, written in full with its digits grouped


def _pattern(decimal: str, group: str) -> re.Pattern[str]:
    # Groups of two before the last three digits are the Indian style.
    grouped = rf"[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}(?!,)"
    mantissa = rf"(?:{grouped}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+"
    return re.compile(rf"[-+]?(?:{mantissa})(?:[eE][-+]?\d+)?", re.ASCII)


_NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_TO_PLAIN = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}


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
