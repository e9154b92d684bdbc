"""Gathers a table's rows of data into compact columns."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from svmstudio.base.errors import InputError
from svmstudio.base.wording import caseless, counted, places, shown
from svmstudio.data.tables.numerals import is_missing_number, is_number
from svmstudio.data.tables.table import TEXT, Texts, check_table_size, no_rows

Row = tuple[int, list[str]]  # the line on which it starts, and its cells

_CELLS_IN_BLOCK = 50_000
_LONGEST_FOOTER = 20
_TOTALS = {"total", "totals", "grand total", "sum", "average", "mean"}


def without_footer(rows: Iterable[Row], width: int, footer: list[int]) -> Iterator[Row]:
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
class Body:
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
                "separator, or name the right one with --separator."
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
