"""From rows of cells to a Table. Text files and spreadsheets share this step."""

import unicodedata
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from svmstudio.base.arrays import TEXT, Texts
from svmstudio.base.errors import InputError
from svmstudio.base.messages import Message, Option
from svmstudio.base.monitor import Monitor
from svmstudio.base.wording import caseless, counted, places, shown
from svmstudio.data.tables.heading import find_heading, usual_length
from svmstudio.data.tables.numerals import (
    decimal_marks,
    is_missing_number,
    is_number,
    mend_other_mark,
    parse_numbers,
)
from svmstudio.data.tables.table import (
    Column,
    ReadOptions,
    Table,
    check_table_size,
    no_rows,
)
from svmstudio.data.tables.writing import unescape

Row = tuple[int, list[str]]  # the line on which it starts, and its cells

_ROWS_JUDGED = 120
_MOST_PEEKED = 5_000
_CELLS_IN_BLOCK = 50_000
_LONGEST_FOOTER = 20
_TOTALS = {"total", "totals", "grand total", "sum", "average", "mean"}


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
    body = _Body(name, unit, header, usual_length(samples) if header is None else len(header))
    footer: list[int] = []
    body.read(_without_footer(rows, body.width, footer))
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
    names_at, data_at = find_heading([cells for _, cells in start], options)
    above = start[:data_at]
    skipped = [line for index, (line, _) in enumerate(above) if index != names_at]
    notes: list[str] = []
    if skipped:
        notes.append(f"Text above the data in {name} was passed over: {places(unit, skipped)}.")
    if names_at is None and options.header is None:
        guess = f"{name} seems to have no header."
        notes.append(Message(guess, " If it has one, use ", Option("header", True), "."))
    last_above = above[-1][0] if above else 0
    header = None if names_at is None else start[names_at][1]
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


def _without_footer(rows: Iterable[Row], width: int, footer: list[int]) -> Iterator[Row]:
    """All but the remarks that follow a gap at the end, whose lines are added to `footer`."""
    held: list[Row] = []
    after_gap = False
    for row in rows:
        cells = row[1]
        if not (cells and cells[0]) and not any(cells):
            after_gap = width > 1
            if not held:
                yield row
        elif after_gap and len(held) < _LONGEST_FOOTER and _is_remark(cells, width):
            held.append(row)
        else:
            yield from held
            yield row
            held, after_gap = [], False
    footer += [line for line, _ in held]


def _is_remark(cells: list[str], width: int) -> bool:
    words = [cell for cell in map(str.strip, cells) if not is_missing_number(cell)]
    return (
        bool(words) and (len(words) == 1 or len(cells) != width) and not any(map(is_number, words))
    )


@dataclass
class _Body:
    """Gathers the rows of data into compact columns."""

    name: str
    unit: str
    header: Sequence[str] | None
    width: int
    lines: list[int] = field(default_factory=list)
    empty_rows: list[int] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    _short: list[int] = field(default_factory=list)
    _blocks: list[Texts] = field(default_factory=list)

    def read(self, rows: Iterable[Row]) -> None:
        block: list[str] = []
        empty = array("q")
        for line, written in rows:
            cells = list(map(str.strip, written))
            if len(cells) != self.width and not self._fit(line, cells):
                continue
            if cells == self.header:  # files joined end to end repeat it
                continue
            if not any(cells):
                # Held back, because a spreadsheet may end its file with a million of them.
                empty.append(line)
                continue
            if empty:
                check_table_size(self.name, len(self.lines) + len(empty), self.width - 1)
                self.empty_rows += range(len(self.lines), len(self.lines) + len(empty))
                self.lines += empty
                block += [""] * (self.width * len(empty))
                del empty[:]
            self.lines.append(line)
            block += cells
            if len(block) >= _CELLS_IN_BLOCK:
                self._store(block)
        self._store(block)

    def finish(self) -> tuple[list[int], list[Texts]]:
        """The positions and the cells of the columns worth keeping."""
        if not self.lines:
            raise no_rows(self.name)
        columns = [
            np.concatenate([block[:, index] for block in self._blocks])
            for index in range(self.width)
        ]
        self._blocks.clear()
        used = [index for index, cells in enumerate(columns) if (cells != "").any()]
        self._drop_totals(columns[used[0]])
        check_table_size(self.name, len(self.lines), len(used) - 1)
        if self._short:
            self.notes.append(
                f"{self.name} has {counted(len(self._short), 'row')} with fewer than {self.width} "
                f"values ({places(self.unit, self._short)}). "
                "The last values count as missing."
            )
        if self.header is None:  # Position is all that such a column has, so gaps stay.
            kept = list(range(used[-1] + 1))
        else:
            kept = sorted({*used, *(index for index, name in enumerate(self.header) if name)})
        return kept, [columns[index][: len(self.lines)] for index in kept]

    def _fit(self, line: int, cells: list[str]) -> bool:
        """Bring a row to the table's width in place. False if it is no row of the table."""
        blank = len(cells) < 2 and not any(cells)
        if (blank and self.width > 1) or (cells and cells[0].startswith(("#", "```"))):
            return False
        if any(cells[self.width :]):
            raise InputError(
                f"{self.name}, {self.unit} {line}: {len(cells)} values, but the table has "
                f"{counted(self.width, 'column')}. Put quotes around a value that holds the "
                "separator, or name the right one with ",
                Option("separator"),
                ".",
            )
        if len(cells) < self.width and any(cells) and any((self.header or "?")[-1:]):
            self._short.append(line)
        cells[:] = cells[: self.width] + [""] * (self.width - len(cells))
        return True

    def _store(self, block: list[str]) -> None:
        # The exact check follows once a row of totals has been set aside.
        check_table_size(self.name, len(self.lines) - 1, self.width - 1)
        self._blocks.append(np.array(block, dtype=TEXT).reshape(-1, self.width))
        block.clear()

    def _drop_empty_end(self) -> None:
        while self.empty_rows and self.empty_rows[-1] == len(self.lines) - 1:
            self.empty_rows.pop()
            self.lines.pop()

    def _drop_totals(self, first_column: Texts) -> None:
        word = first_column[-1]
        alone = len(self.lines) > 2 and np.count_nonzero(first_column == word) == 1
        if alone and caseless(word).rstrip(":") in _TOTALS:
            self.notes.append(
                f"The last row, '{shown(word)}' ({self.unit} {self.lines.pop()}), "
                "sums up the others and was passed over."
            )
            self._drop_empty_end()
