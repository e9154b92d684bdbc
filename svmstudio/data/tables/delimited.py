"""CSV, TSV and text in columns."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice, pairwise
from typing import TYPE_CHECKING

from svmstudio.base.errors import InputError
from svmstudio.base.limits import MAX_FILE_BYTES
from svmstudio.base.monitor import Monitor
from svmstudio.base.wording import find_name, places
from svmstudio.data.tables.cells import Cells, regular_cells
from svmstudio.data.tables.grid import Shortcut, build_table
from svmstudio.data.tables.heading import usual_length
from svmstudio.data.tables.numerals import is_number
from svmstudio.data.tables.strings import (
    has_stray_quotes,
    holds_documents,
    holds_only_texts,
    literal_rows,
)
from svmstudio.data.tables.table import (
    SEPARATORS,
    WHITESPACE,
    ReadOptions,
    Row,
    Table,
    blocks_of,
    lines_of,
)

if TYPE_CHECKING:
    from _csv import Reader

# Columns lined up with several spaces, whose values may hold single ones.
_GAPS = "  "
_EXCEL_HINT = re.compile(r'"?sep=([^\w"\'\n])"?[,;\t]*\n', re.IGNORECASE)
_WORD = re.compile(r'"((?:[^"]|"")*)"(?!\S)|(\S+)')
_UNSPLIT = re.compile(r"[\t;,|]")
_QUOTED_ROW = re.compile(r'^"((?:[^"\n]|"")*)"$', re.MULTILINE)
_SINGLY_QUOTED = re.compile(r"(^|[\t;,|] ?)'[^'=+@][^']*'([\t;,|]|$)")
# No text holds this, because decoding removes it.
_END = "\x00"
_LARGE = 1 << 20  # characters; a smaller file is read before pyarrow would be imported
_LINES_JUDGED = 80
_CHARACTERS_JUDGED = 500_000


def read(name: str, text: str, options: ReadOptions, monitor: Monitor) -> Table:
    separator = options.separator
    if hint := _EXCEL_HINT.match(text):
        separator = separator or hint[1]
        text = text[hint.end() - 1 :]  # The empty line keeps the count of lines right.
    sample = _first_lines(text)
    if separator is None and holds_only_texts(sample, options):
        names_it = find_name(options.expected_names[0], [s.strip('"\n ') for s in sample[:1]]) == 0
        separator = "\t"
        options = replace(options, header=names_it) if options.header is None else options
    elif separator is None and holds_documents(sample):
        separator = "\t"
    elif len(options.expected_names) == 1 and _is_one_column(sample):
        separator = separator or ";"  # Any comma is a decimal mark.
    elif all(_QUOTED_ROW.match(line) and _UNSPLIT.search(line) for line in sample):
        # A spreadsheet that expected another separator has saved each row as one cell.
        text = _QUOTED_ROW.sub(lambda row: row[1].replace('""', '"'), text)
        sample = _first_lines(text)
    quote = _find_quote(sample)
    separator = separator or _find_separator(sample, quote)
    spanning: list[int] = []
    rows = _rows(name, lines_of(text, monitor.part(0, 0.6)), separator, quote, spanning)
    shortcut: Shortcut | None
    shortcut = partial(_regular_body, name, text, separator, quote, monitor.part(0, 0.6))
    if separator == "\t" and has_stray_quotes(text):
        rows, shortcut = literal_rows(lines_of(text, monitor.part(0, 0.6))), None
    table = build_table(name, rows, options, monitor.part(0.6, 1), "line", separator[0], shortcut)
    table = replace(table, sideways=text.startswith(("#1.2", "#1.3")) and not options.transpose)
    if quoted := set(re.findall(f"{quote}([^{quote}\n]*){quote}", "".join(sample))):
        marked = (replace(c, quoted={*c.texts(slice(3))} <= quoted) for c in table.columns)
        table = replace(table, columns=tuple(marked))
    if not spanning:
        return table
    note = (
        f"In {name}, a quoted value runs over several lines (from {places('line', spanning)}). "
        "If that is not meant, look there for a stray quote."
    )
    return replace(table, notes=(*table.notes, note))


def _regular_body(
    name: str,
    text: str,
    separator: str,
    quote: str,
    monitor: Monitor,
    first_line: int,
    width: int,
    header: Sequence[str] | None,
) -> list[Cells] | None:
    if len(text) < _LARGE or len(separator.encode()) > 1:
        return None
    odd = ("  ", "\t", "\n ", " \n", quote)  # pyarrow takes each space for a separator
    if separator == WHITESPACE and (" " in text[0] + text[-1] or any(o in text for o in odd)):
        return None
    start = sum(map(len, islice(lines_of(text), first_line - 1)))
    blocks = (
        block.rstrip("\n") if (start := start + len(block)) == len(text) else block[:-1]
        for block in blocks_of(text, monitor, start, _LARGE)
    )
    return regular_cells(name, blocks, separator, quote, width, header)


def _rows(
    name: str, lines: Iterable[str], separator: str, quote: str, spanning: list[int]
) -> Iterator[Row]:
    """The rows. The first line of each that takes several is added to `spanning`."""
    if separator in (WHITESPACE, _GAPS):
        yield from enumerate(_split(lines, separator, quote), 1)
        return
    reader = _csv_reader(chain(lines, [_END]), separator, quote)
    start = 1
    for cells in reader:
        if cells and cells[-1].endswith(_END):
            if reader.line_num == start:
                return
            raise InputError(
                f"{name}, line {start}: a quote is opened and never closed. "
                f"Close it, or write it twice ({quote * 2}) inside a quoted value."
            )
        if reader.line_num > start:
            spanning.append(start)
        yield start, cells
        start = reader.line_num + 1


def _csv_reader(lines: Iterable[str], separator: str, quote: str) -> "Reader":
    csv.field_size_limit(MAX_FILE_BYTES)
    return csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True)


def _split(lines: Iterable[str], separator: str, quote: str) -> Iterator[list[str]]:
    if separator == WHITESPACE:
        return map(_split_words, lines)
    if separator == _GAPS:
        return (re.split(r"\s{2,}|\t", line.strip()) for line in lines)
    return _csv_reader(lines, separator, quote)


def _split_words(line: str) -> list[str]:
    if '"' not in line:
        return line.split()
    return [word or quoted.replace('""', '"') for quoted, word in _WORD.findall(line)]


def _first_lines(text: str) -> list[str]:
    lines, size = [], 0
    for line in islice(filter(str.strip, lines_of(text)), _LINES_JUDGED * 10):
        lines.append(line)
        size += len(line)
        if size > _CHARACTERS_JUDGED and len(lines) > 4:
            break
    return ([line for line in lines if not line.startswith("#")] or lines)[:_LINES_JUDGED]


def _is_one_column(lines: list[str]) -> bool:
    return bool(lines) and "," not in lines[0] and all(is_number(s.strip()) for s in lines[1:])


def _find_quote(lines: list[str]) -> str:
    paired = all('"' not in line and line.count("'") % 2 == 0 for line in lines)
    return "'" if paired and any(map(_SINGLY_QUOTED.search, lines)) else '"'


def _find_separator(lines: list[str], quote: str) -> str:
    """The separator that gives the most even rows and the cleanest cells."""
    merits = {mark: _merit(lines, mark, quote) for mark in (*SEPARATORS.values(), _GAPS)}
    best = max(merits, key=merits.__getitem__)
    return best if merits[best] > 0 else ","


def _cuts_a_number(row: list[str]) -> bool:
    """As a comma cuts "1,5 yes" into "1" and "5 yes"."""
    return any(a[-1:].isdecimal() and re.match(r"\d+\"? +\S", b) for a, b in pairwise(row))


def _merit(lines: list[str], separator: str, quote: str) -> float:
    rows = list(_split(lines, separator, quote))
    if not rows or (width := usual_length(rows)) < 2:
        return 0.0
    even = [row for row in rows if len(row) == width]
    cells = [cell.strip() for row in even[-20:] for cell in row[:20] + row[20:][-5:]]
    numbers = sum(map(is_number, cells))
    unsplit = sum(not is_number(cell) and bool(_UNSPLIT.search(cell)) for cell in cells)
    if separator == ",":
        unsplit += sum(_cuts_a_number(row[:20]) for row in even[-20:])
    # The first line counts for little, since it may be a title.
    evenness = (len(even) - 0.8 * (len(rows[0]) == width)) / (len(rows) - 0.8)
    merit = evenness + (0.2 * numbers - unsplit) / len(cells) + 1
    # Spaces also stand inside values, so they must do clearly better than a real separator.
    return merit - 0.1 * (separator in (WHITESPACE, _GAPS))
