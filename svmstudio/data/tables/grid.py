"""From rows of cells to a Table. Text files and spreadsheets share this step."""

import unicodedata
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, zip_longest

import numpy as np

from svmstudio.base.arrays import TEXT, Ints, Texts
from svmstudio.base.errors import InputError
from svmstudio.base.messages import Message, Option
from svmstudio.base.monitor import Monitor
from svmstudio.base.wording import caseless, counted, places, shown
from svmstudio.data.tables import orange
from svmstudio.data.tables.cells import Cells, Run, joined, spellings
from svmstudio.data.tables.heading import find_heading, is_document, usual_length
from svmstudio.data.tables.numerals import is_missing_number, is_number, read_columns
from svmstudio.data.tables.table import ReadOptions, Row, Table, check_table_size, no_rows
from svmstudio.data.tables.writing import unescape

# Takes over from the rows, given the table's width and the test that a run must pass.
Rest = Callable[[int, Callable[[Run], bool]], Iterator[Row | Run]]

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
    unit: str = "line",
    separator: str | None = None,
    rest: Rest | None = None,
) -> Table:
    """Finds the header and the data among titles, remarks and gaps."""
    notes: list[str] = []
    if options.transpose:
        rows, unit, rest = _transposed(name, iter(rows), notes), "column", None
    header, declarations, rows = _split_heading(name, iter(rows), options, unit, notes)
    start, rows = _peek(name, rows, keep_empty=header is not None)
    samples = [cells for _, cells in start]
    header = header and _align(header, samples)
    body = _Body(name, unit, header, len(header) if header else usual_length(samples), notes)
    below = chain(rows, rest(body.width, body.is_all_data) if rest else ())
    lines, cells = _gather(name, body.rows(below), body.width)
    used = [at for at, column in enumerate(cells) if any(column[:9]) or any(spellings(column)[0])]
    if (count := body.rows_above_totals(cells[used[0]], lines)) < len(lines):
        lines, cells = lines[:count], [column[:count] for column in cells]
    check_table_size(name, count, len(used) - 1)
    given = header or [""] * (used[-1] + 1)
    # Position is all that a column has without a header, so there the gaps stay.
    kept = sorted({*used, *(at for at, title in enumerate(given) if title or not header)})
    names = column_names(given)
    named = [(names[at], cells[at]) for at in kept]
    columns, remarks = read_columns(name, named, options.decimal, separator, monitor)
    fields = dict(enumerate(declarations, max(len(given) - len(declarations), 0)))  # past row names
    return Table(
        name=name,
        columns=tuple(
            replace(column, named=bool(given[at]), **fields.get(at, {}))
            for at, column in zip(kept, columns, strict=True)
        ),
        lines=lines,
        unit=unit,
        notes=(*notes, *remarks),
        has_header=header is not None,
        separator=separator,
        empty_rows=np.array([row for row in body.empty_rows if row < count], dtype=np.intp),
    )


def table_of_rows(
    name: str, header: Sequence[str], rows: Iterable[Row], options: ReadOptions, monitor: Monitor
) -> Table:
    """For a format that leaves no doubt about its layout."""
    lines, cells = _gather(name, rows, len(header))
    check_table_size(name, len(lines), len(header) - 1)
    named = list(zip(column_names(header), cells, strict=True))
    columns, notes = read_columns(name, named, options.decimal, None, monitor)
    return Table(name=name, columns=tuple(columns), lines=lines, notes=tuple(notes))


def column_names(header: Sequence[str]) -> list[str]:
    names: dict[str, None] = {}
    repeats: dict[str, int] = {}
    for position, given in enumerate(header, 1):
        plain = unicodedata.normalize("NFC", unescape(" ".join(given.split())))
        name = stem = plain or f"column {position}"
        while name in names:
            repeats[stem] = repeats.get(stem, 1) + 1
            name = f"{stem} ({repeats[stem]})"
        names[name] = None
    return list(names)


def cell_text(value: object) -> str:
    if not isinstance(value, float):
        return "" if value is None else str(value).strip()
    text = repr(value).removesuffix(".0")
    # A fourth decimal keeps a true number such as 1.234 from being taken for grouped digits.
    return f"{text}0" if text[-4:-3] == "." and "e" not in text else text


def _gather(name: str, rows: Iterable[Row | Run], width: int) -> tuple[Ints, list[Cells]]:
    """The lines and the columns, packed a block at a time to spare memory."""
    lines, parts, block = array("q"), list[Texts | Run](), list[str]()
    for row in rows:
        if isinstance(row, Run):
            lines.frombytes((np.arange(len(row), dtype=np.int64) + row.first_line).tobytes())
            parts += [np.array(block, dtype=TEXT), row] if block else [row]
        else:
            lines.append(row[0])
            block += row[1]
            if len(block) < _CELLS_IN_BLOCK:
                continue
            parts.append(np.array(block, dtype=TEXT))
        block.clear()
        check_table_size(name, len(lines) - 1, width - 1)  # One may be a row of totals.
    if not lines or not width:
        raise no_rows(name)
    return np.asarray(lines, dtype=np.intp), joined([*parts, np.array(block, dtype=TEXT)], width)


def _peek(
    name: str, rows: Iterator[Row], keep_empty: bool = False
) -> tuple[list[Row], Iterator[Row]]:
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
    if not filled:
        raise no_rows(name)
    return filled, chain(seen, rows)


def _transposed(name: str, rows: Iterator[Row], notes: list[str]) -> Iterator[Row]:
    start, rows = _peek(name, rows)
    samples = [cells for _, cells in start]
    width = usual_length(samples)
    top = next((at for at, cells in enumerate(samples) if sum(map(bool, cells)) >= width - 1), 0)
    if samples[0][0] in ("#1.2", "#1.3") and len(samples) > 2:  # GCT: a version, then the sizes
        top = 2
    turned = []
    for cells in (cells for line, cells in rows if line >= start[top][0] and any(cells)):
        turned.append(np.array(cells, dtype=TEXT))
        check_table_size(name, len(cells) - 1, len(turned) - 2)
    if len(turned) > 1 and len(turned[0]) == len(turned[1]) - 1:  # as R writes row names
        turned[0] = np.append("", turned[0])
    in_data = not any(is_number(cells[-1]) for cells in samples)  # A table of words is all data.
    for number, column in enumerate(zip_longest(*turned, fillvalue=""), 1):
        in_data = in_data or (number > 1 and any(is_number(cell.strip()) for cell in column))
        if number == 1 or in_data:
            yield number, list(column)
        elif any(column):
            notes.append(f"Column {number} of {name} describes the rows, and was passed over.")


def _split_heading(
    name: str, rows: Iterator[Row], options: ReadOptions, unit: str, notes: list[str]
) -> tuple[list[str] | None, list[orange.Declaration], Iterator[Row]]:
    start, rows = _peek(name, rows)
    check_table_size(name, 1, max(len(cells) for _, cells in start) - 1)
    names_at: int | None
    if options.header is not False and (found := orange.find_declarations(start)):
        names_at, data_at, declarations = found
        header, above = start[names_at][1], start[:names_at]
    else:
        names_at, data_at = find_heading([cells for _, cells in start], options)
        header, declarations = orange.without_flags([] if names_at is None else start[names_at][1])
        above = [row for at, row in enumerate(start[:data_at]) if at != names_at]
    if skipped := [line for line, _ in above]:
        notes.append(f"Text above the data in {name} was passed over: {places(unit, skipped)}.")
    if options.header is None and not header:
        guess = f"{name} seems to have no header."
        if not any(is_document(cells) for _, cells in start[data_at:][:1]):
            notes.append(Message(guess, " If it has one, use ", Option("header", True), "."))
    elif options.header is None and 2 * sum(map(is_number, header[:50])) > len(header[:50]):
        guess = f"The numbers at the top of {name} were taken as the columns' names."
        notes.append(Message(guess, " If they are data, use ", Option("header", False), "."))
    last_above = start[data_at - 1][0] if data_at else 0
    rows = (row for row in rows if row[0] > last_above)
    if declarations and data_at == (names_at or 0) + 2:  # The blank row of roles is no data.
        rows = (row for row in rows if row[0] > last_above + 1 or any(row[1]))
    return header or None, declarations, rows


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


@dataclass
class _Body:
    """Tells the rows of data from what stands among and below them."""

    name: str
    unit: str
    header: Sequence[str] | None
    width: int
    notes: list[str]
    empty_rows: list[int] = field(default_factory=list)
    _short: list[int] = field(default_factory=list)

    def is_all_data(self, run: Run) -> bool:
        """Whether `rows` would keep each of these rows as it is."""
        may_be_footer = self.width > 1 and self._is_remark([c[-1].as_py() for c in run.columns])
        no_data = filter(None, [[""] * self.width, self.header])
        return not (may_be_footer or any(map(run.holds, no_data)))

    def rows(self, rows: Iterable[Row | Run]) -> Iterator[Row | Run]:
        count, empty = 0, array("q")
        for row in self._without_footer(rows):
            if not isinstance(row, Run):
                line, cells = row = row[0], list(map(str.strip, row[1]))
                fits = len(cells) == self.width or self._fit(line, cells)
                if not fits or cells == self.header:  # Files joined end to end repeat the header.
                    continue
                if not any(cells):
                    # Held back, because a spreadsheet may end its file with a million of them.
                    empty.append(line)
                    continue
            if empty:
                self.empty_rows += range(count, count := count + len(empty))
                yield from ((gap, [""] * self.width) for gap in empty)
                del empty[:]
            count += len(row) if isinstance(row, Run) else 1
            yield row
        if self._short:
            self.notes.append(
                f"{self.name} has {counted(len(self._short), 'row')} with fewer than {self.width} "
                f"values ({places(self.unit, self._short)}). The last values count as missing."
            )

    def rows_above_totals(self, first_column: Cells, lines: Ints) -> int:
        count, word = len(lines), first_column[-1:][0]
        if count < 3 or caseless(word).rstrip(":") not in _TOTALS or word in first_column[:-1]:
            return count
        self.notes.append(
            f"The last row, '{shown(word)}' ({self.unit} {lines[-1]}), "
            "sums up the others and was passed over."
        )
        count -= 1
        while self.empty_rows and self.empty_rows[-1] == count - 1:
            count = self.empty_rows.pop()
        return count

    def _without_footer(self, rows: Iterable[Row | Run]) -> Iterator[Row | Run]:
        """All but the remarks that follow a gap at the end."""
        held: list[Row] = []
        after_gap = False
        for row in rows:
            if not isinstance(row, Run):
                if not any(row[1]):
                    after_gap = self.width > 1
                    yield from () if held else [row]
                    continue
                if after_gap and len(held) < _LONGEST_FOOTER and self._is_remark(row[1]):
                    held.append(row)
                    continue
            yield from held
            yield row
            held, after_gap = [], False
        if held:
            where = places(self.unit, [line for line, _ in held])
            self.notes.append(f"Text below the data in {self.name} was passed over: {where}.")

    def _is_remark(self, cells: list[str]) -> bool:
        words = [cell for cell in map(str.strip, cells) if not is_missing_number(cell)]
        out_of_shape = len(words) == 1 or len(cells) != self.width
        return bool(words) and out_of_shape and not any(map(is_number, words))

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
