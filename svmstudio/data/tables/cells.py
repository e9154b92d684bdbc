"""A column's cells as they are written. Those of a large file stay in pyarrow's memory."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmstudio.base.arrays import TEXT, Bools, Floats, Texts
from svmstudio.data.tables.pace import arrow_pool, map_ahead

Codes = NDArray[np.signedinteger[Any]]  # as narrow as one byte, so widen them for arithmetic

# Exact spellings, because "Na", "None" and "-" are ordinary names of classes.
NA_WORDS = frozenset(["NA", "na", "N/A", "n/a", "NULL", "null"])
MISSING = NA_WORDS | {"", "?", "#N/A", "<NA>", "nan", "NaN", "NAN"}

_CHARACTERS_PER_ODD_LINE = 20_000  # With more of them, the runs between are too short to pay.
_CELLS_JUDGED = 2_000
_FEW_SPELLINGS = 127


@dataclass(frozen=True, eq=False)
class ArrowCells:
    array: Any  # a chunked array of strings, with no nulls
    few: tuple[Counter[str], Codes] | None = None  # its tally and each row's code

    def coded(self) -> "ArrowCells":
        """With the spellings of a column of a few words, which are asked for many times."""
        if len(self) <= _CELLS_JUDGED or len(self.array[:_CELLS_JUDGED].unique()) > _FEW_SPELLINGS:
            return self
        chunks = self.array.dictionary_encode().chunks
        if len(words := chunks[-1].dictionary) > _FEW_SPELLINGS:
            return self
        parts = [chunk.indices.to_numpy() for chunk in chunks]
        codes = np.concatenate(parts, dtype=np.int8, casting="unsafe")
        counts = sum(np.bincount(part, minlength=len(words)) for part in parts)
        found = Counter(dict(zip(words.to_pylist(), map(int, np.ravel(counts)), strict=True)))
        codes.flags.writeable = False  # They are handed out without a copy.
        return ArrowCells(self.array, (found, codes))

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, rows: slice) -> Texts:
        return np.array(self.part(rows).to_pylist(), dtype=TEXT)

    def part(self, rows: slice | Bools) -> Any:
        # By a mask, since to take rows by number pyarrow would first copy the whole column.
        return self.array[rows] if isinstance(rows, slice) else self.array.filter(rows)

    def plain_numbers(self, rows: slice, decimal: str) -> Floats | None:
        """None unless each of these cells is missing, or a number as a program writes it."""
        import pyarrow as pa
        import pyarrow.compute as pc

        part = self.part(rows)
        if decimal == ",":
            part = pa.chunked_array(map(_with_marks_swapped, part.chunks), part.type)
        # A cast is slow to fail, so words are turned away by their first few cells.
        for cells in (part[:20], part):
            try:
                numbers = cells.cast("float64")
            except pa.ArrowInvalid:
                try:
                    gaps = pc.is_in(cells, pa.array(list(MISSING)))
                    numbers = pc.if_else(gaps, None, cells).cast("float64")
                except pa.ArrowInvalid:
                    return None
        return np.asarray(numbers)

    def lacks_marks(self, rows: slice) -> bool:
        """A quick test that none of these cells holds a point or a comma."""
        if self.few and {".", ","}.isdisjoint("".join(self.few[0])):
            return True
        content = b"".join(chunk.buffers()[2] for chunk in self.part(rows).chunks)
        return b"." not in content and b"," not in content


def _with_marks_swapped(chunk: Any) -> Any:
    import pyarrow as pa

    _, starts, content = chunk.buffers()
    letters = np.frombuffer(content, np.uint8)
    # The two marks differ in one bit. Unlike `bytes.translate`, this releases the GIL.
    swapped = pa.py_buffer(letters ^ ((letters | 2) == ord(".")) * np.uint8(2))
    return chunk.from_buffers(len(chunk), starts, swapped, offset=chunk.offset)


Cells = Texts | ArrowCells


def tally(cells: Cells, rows: Bools) -> Counter[str]:
    """How often each text stands in these rows, in order of appearance."""
    if not isinstance(cells, ArrowCells):
        return Counter(cells[rows].tolist())
    if cells.few and rows.all():
        return cells.few[0].copy()
    words, counts = cells.part(rows).value_counts().flatten()
    return Counter(dict(zip(words.to_pylist(), counts.to_pylist(), strict=True)))


def spellings(cells: Cells, rows: slice | Bools = slice(None)) -> tuple[list[str], Codes]:
    """The different texts in these rows in order of appearance, and each row's index into them."""
    if isinstance(cells, ArrowCells):
        if cells.few and isinstance(rows, slice) and rows == slice(None):
            return list(cells.few[0]), cells.few[1]
        coded = cells.part(rows).combine_chunks().dictionary_encode()
        return coded.dictionary.to_pylist(), np.asarray(coded.indices, dtype=np.intp)
    seen: dict[str, int] = {}
    codes = [seen.setdefault(cell, len(seen)) for cell in cells[rows].tolist()]
    return list(seen), np.array(codes, dtype=np.intp)


@dataclass(frozen=True, eq=False)
class Run:
    """Lines that each hold one full row, as pyarrow read them."""

    first_line: int
    columns: list[Any]

    def __len__(self) -> int:
        return len(self.columns[0])

    def holds(self, row: Sequence[str]) -> bool:
        import pyarrow as pa
        import pyarrow.compute as pc

        same = None
        for column, cell in zip(self.columns, row, strict=True):
            equal = pc.equal(column, pa.scalar(cell, pa.string()))
            same = equal if same is None else pc.and_(same, equal)
            if not pc.any(same).as_py():
                return False
        return True


def read_run(
    text: str, first_line: int, separator: str, quote: str, width: int
) -> tuple[Run, dict[int, str]] | None:
    """The full rows, and the few lines of another length by their index among all the lines.

    None unless each line is one row, which pyarrow splits as the csv module would.
    """
    import pyarrow as pa
    import pyarrow.compute as pc
    from pyarrow import csv

    others: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        others[row.number - 1] = row.text
        return "skip" if len(others) * _CHARACTERS_PER_ODD_LINE < len(text) else "error"

    text = text.removesuffix("\n")
    odd = [f"{separator} {quote}", f"\n {quote}"] if quote else ['"']
    if separator == " ":  # pyarrow takes each space for a separator
        odd = ["  ", "\t", "\n ", " \n", '"']
    if len(separator.encode()) > 1 or any(
        m.strip("\n")[-1] in text and m in f"\n{text}\n" for m in odd
    ):
        return None
    # A further row shows whether the last line leaves a quote open, which would swallow it.
    content, names = f"{text}\n{separator * (width - 1)}\n".encode(), list(map(str, range(width)))
    try:
        table = csv.read_csv(
            pa.BufferReader(content),
            csv.ReadOptions(use_threads=False, column_names=names, block_size=len(content) + 1),
            csv.ParseOptions(
                delimiter=separator,
                quote_char=quote or False,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, "string")),
            memory_pool=arrow_pool(),
        )
    except pa.ArrowInvalid:
        return None
    lines = np.count_nonzero(np.frombuffer(content, np.uint8) == ord("\n"))  # without the GIL
    if len(table) < 2 or len(table) + len(others) != lines:
        return None
    columns = table[:-1].columns
    if not text.isascii() or any(space in text for space in " \t\v\f" if space != separator):
        columns = list(map(pc.utf8_trim_whitespace, columns))
    return Run(first_line, columns), others


def joined(parts: Sequence[Texts | Run], width: int) -> list[Cells]:
    """The columns of these rows. An array holds its rows' cells end to end."""
    if not any(isinstance(part, Run) for part in parts):
        arrays = [part for part in parts if not isinstance(part, Run)]
        return [np.concatenate([part[at::width] for part in arrays]) for at in range(width)]
    import pyarrow as pa

    def chunks(part: Texts | Run, at: int) -> Any:
        if isinstance(part, Run):
            return part.columns[at].chunks
        return [pa.array(part[at::width].tolist(), pa.string())]

    columns = ([chunk for part in parts for chunk in chunks(part, at)] for at in range(width))
    cells = [ArrowCells(pa.chunked_array(column)) for column in columns]
    return list(map_ahead(ArrowCells.coded, cells, len(cells[0])))
