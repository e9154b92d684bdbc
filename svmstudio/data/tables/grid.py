"""From rows of cells to a Table. Text files and spreadsheets share this step."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np

from svmstudio.base.monitor import Monitor
from svmstudio.base.wording import places, shown
from svmstudio.data.tables.body import Body, Row, without_footer
from svmstudio.data.tables.decimals import decimal_marks, mend_other_mark
from svmstudio.data.tables.heading import find_heading, usual_length
from svmstudio.data.tables.numerals import parse_numbers
from svmstudio.data.tables.table import Column, ReadOptions, Table, check_table_size, no_rows
from svmstudio.data.tables.writing import unescape

_ROWS_JUDGED = 120
_MOST_PEEKED = 5_000


def build_table(
    name: str,
    rows: Iterable[Row],
    options: ReadOptions,
    monitor: Monitor,
    *,
    separator: str | None = None,
    sheets: tuple[str, ...] = (),
    header: Sequence[str] | None = None,
) -> Table:
    """With `header`, the format has already said where the data starts."""
    rows = iter(rows)
    unit = "row" if sheets else "line"
    notes: list[str] = []
    if header is None:
        header, rows, notes = _split_heading(name, rows, options, unit)
    start, rows = _peek(rows, keep_empty=header is not None)
    if not start:
        raise no_rows(name)
    samples = [cells for _, cells in start]
    if header is not None:
        header = _align(header, samples)
    body = Body(name, unit, header, _width(header, samples))
    footer: list[int] = []
    body.read(without_footer(rows, body.width, footer))
    kept, cells = body.finish()
    if footer:
        notes.append(f"Text below the data in {name} was passed over: {places(unit, footer)}.")
    names = _column_names(header, kept)
    if options.decimal:
        marks = [options.decimal] * len(cells)
    else:
        marks, guesses = decimal_marks(
            name, list(zip(names, cells, strict=True)), separator, monitor
        )
        notes += guesses
    columns = []
    for index, (position, mark) in enumerate(zip(kept, marks, strict=True)):
        monitor.step(index / len(kept), "Reading numbers")
        numbers = parse_numbers(cells[index], mark, monitor)
        if not options.decimal and (mended := mend_other_mark(cells[index], numbers, mark)):
            notes.append(f"Column '{shown(names[index])}' mixes decimal marks, as in {mended}.")
        named = header is not None and position < len(header) and bool(header[position])
        columns.append(Column(names[index], numbers, cells[index], named, decimal=mark))
    return Table(
        name=name,
        columns=tuple(columns),
        lines=np.array(body.lines, dtype=np.intp),
        unit=unit,
        notes=(*notes, *body.notes),
        has_header=header is not None,
        separator=separator,
        sheets=sheets,
        empty_rows=np.array(body.empty_rows, dtype=np.intp),
    )


def _peek(rows: Iterator[Row], keep_empty: bool = False) -> tuple[list[Row], Iterator[Row]]:
    """The first rows that hold anything, stripped; and all rows, less any empty ones on top."""
    seen: list[Row] = []
    filled = []
    for line, cells in rows:
        stripped = [cell.strip() for cell in cells]
        if any(stripped):
            filled.append((line, stripped))
        if filled or (keep_empty and len(seen) < _MOST_PEEKED):
            seen.append((line, cells))
        if len(filled) == _ROWS_JUDGED or len(seen) > _MOST_PEEKED:
            break
    return filled, chain(seen, rows)


def _split_heading(
    name: str, rows: Iterator[Row], options: ReadOptions, unit: str
) -> tuple[list[str] | None, Iterator[Row], list[str]]:
    start, rows = _peek(rows)
    if not start:
        raise no_rows(name)
    check_table_size(name, 1, max(len(cells) for _, cells in start) - 1)
    heading = find_heading([cells for _, cells in start], options)
    above = start[: heading.data]
    skipped = [line for index, (line, _) in enumerate(above) if index != heading.header]
    notes = []
    if skipped:
        notes.append(f"Text above the data in {name} was passed over: {places(unit, skipped)}.")
    if heading.header is None and options.header is None:
        notes.append(f"{name} seems to have no header. If it has one, use --header.")
    last_above = above[-1][0] if above else 0
    header = None if heading.header is None else start[heading.header][1]
    return header, (row for row in rows if row[0] > last_above), notes


def _align(header: Sequence[str], samples: Sequence[list[str]]) -> list[str]:
    """The header with one name over each column."""
    names, length = list(header), usual_length(samples)
    if names[0] == "#" and len(names) == length + 1:  # numpy writes the header as a comment
        return names[1:]
    if names[0].startswith("# ") and not names[0].startswith("# of "):
        names[0] = names[0][2:]
    one_short = len(names) > 1 and all(len(row) == len(names) + 1 for row in samples)
    row_names = len({row[0] for row in samples}) == len(samples)
    if one_short and row_names and any(row[-1] for row in samples):  # as R writes them
        return ["", *names]
    return names


def _width(header: Sequence[str] | None, samples: Sequence[list[str]]) -> int:
    return usual_length(samples) if header is None else len(header)


def _column_names(header: Sequence[str] | None, positions: Sequence[int]) -> list[str]:
    names: dict[str, None] = {}
    repeats: dict[str, int] = {}
    for position in positions:
        given = " ".join(header[position].split()) if header else ""
        name = stem = unicodedata.normalize("NFC", unescape(given)) or f"column {position + 1}"
        while name in names:
            repeats[stem] = repeats.get(stem, 1) + 1
            name = f"{stem} ({repeats[stem]})"
        names[name] = None
    return list(names)
