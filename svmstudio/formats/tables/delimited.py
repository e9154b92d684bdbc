"""CSV, TSV and text in columns."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

from svmstudio.base.errors import InputError
from svmstudio.base.limits import MAX_FILE_BYTES
from svmstudio.base.monitor import Monitor
from svmstudio.formats.tables.body import Row
from svmstudio.formats.tables.decoding import lines_of
from svmstudio.formats.tables.grid import build_table
from svmstudio.formats.tables.heading import usual_length
from svmstudio.formats.tables.numerals import is_number
from svmstudio.formats.tables.table import SEPARATORS, WHITESPACE, ReadOptions, Table
from svmstudio.formats.tables.wording import listing

_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_WORD = re.compile(r'"((?:[^"]|"")*)"(?!\S)|(\S+)')
_UNSPLIT = re.compile(r"[\t;,|]")
# No text holds this, because decoding removes it.
_END = "\x00"
_LINES_JUDGED = 80


def read(name: str, text: str, options: ReadOptions, monitor: Monitor) -> Table:
    separator = options.separator
    if hint := _EXCEL_HINT.match(text):
        separator = separator or hint[1]
        text = text[hint.end() - 1 :]  # The empty line keeps the count of lines right.
    separator = separator or _find_separator(text, one_column=len(options.expected_names) == 1)
    spanning: list[int] = []
    rows = split_rows(name, lines_of(text, monitor.part(0, 0.6)), separator, spanning)
    table = build_table(name, rows, options, monitor.part(0.6, 1), separator=separator)
    if not spanning:
        return table
    note = (
        f"In {name}, a quoted value runs over several lines (from line "
        f"{listing(spanning, quote='')}). If that is not meant, look there for a stray quote."
    )
    return replace(table, notes=(*table.notes, note))


def split_rows(
    name: str, lines: Iterable[str], separator: str, spanning: list[int] | None = None
) -> Iterator[Row]:
    """The rows. The first line of each that takes several is added to `spanning`."""
    if separator == WHITESPACE:
        yield from enumerate(map(_split_words, lines), 1)
        return
    csv.field_size_limit(MAX_FILE_BYTES)
    reader = csv.reader(chain(lines, [_END]), delimiter=separator, skipinitialspace=True)
    start = 1
    for cells in reader:
        if cells and cells[-1].endswith(_END):
            if reader.line_num == start:
                return
            raise InputError(
                f"{name}, line {start}: a quote is opened and never closed. "
                'Close it, or write it twice ("") inside a quoted value.'
            )
        if reader.line_num > start and spanning is not None:
            spanning.append(start)
        yield start, cells
        start = reader.line_num + 1


def _find_separator(text: str, one_column: bool) -> str:
    """The separator that gives the most even rows and the cleanest cells."""
    lines = list(islice(filter(str.strip, lines_of(text)), _LINES_JUDGED * 10))
    lines = ([line for line in lines if not line.startswith("#")] or lines)[:_LINES_JUDGED]
    if (
        one_column
        and lines
        and "," not in lines[0]
        and all(is_number(s.strip()) for s in lines[1:])
    ):
        return ";"  # Any comma is a decimal mark.
    merits = {separator: _merit(lines, separator) for separator in SEPARATORS.values()}
    best = max(merits, key=merits.__getitem__)
    return best if merits[best] > 0 else ","


def _merit(lines: list[str], separator: str) -> float:
    if separator == WHITESPACE:
        rows = [_split_words(line) for line in lines]
    else:
        csv.field_size_limit(MAX_FILE_BYTES)
        rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    if not rows or (width := usual_length(rows)) < 2:
        return 0.0
    even = [row for row in rows if len(row) == width]
    cells = [cell.strip() for row in even[-20:] for cell in row[:20] + row[20:][-5:]]
    numbers = sum(map(is_number, cells))
    unsplit = sum(not is_number(cell) and bool(_UNSPLIT.search(cell)) for cell in cells)
    merit = len(even) / len(rows) + (0.2 * numbers - unsplit) / len(cells) + 1
    # Spaces also stand inside values, so they must do clearly better than a real separator.
    return merit - 0.1 * (separator == WHITESPACE)


def _split_words(line: str) -> list[str]:
    if '"' not in line:
        return line.split()
    return [word or quoted.replace('""', '"') for quoted, word in _WORD.findall(line)]
