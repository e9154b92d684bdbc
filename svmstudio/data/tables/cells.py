"""A column's cells as they are written. Those of a large file stay in pyarrow's memory."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from svmstudio.base.arrays import TEXT, Floats, Ints, Texts
from svmstudio.base.limits import check_shape

# Exact spellings, because "Na", "None" and "-" are ordinary names of classes.
NA_WORDS = frozenset(["NA", "na", "N/A", "n/a", "NULL", "null"])
MISSING = NA_WORDS | {"", "?", "#N/A", "<NA>", "nan", "NaN", "NAN"}


@dataclass(frozen=True, eq=False)
class ArrowCells:
    array: Any  # a chunked array of strings, with no nulls

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, rows: slice | Ints) -> Texts:
        return np.array(self.part(rows).to_pylist(), dtype=TEXT)

    def part(self, rows: slice | Ints) -> Any:
        return self.array[rows] if isinstance(rows, slice) else self.array.take(rows)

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
        content = b"".join(chunk.buffers()[2] for chunk in self.part(rows).chunks)
        return b"." not in content and b"," not in content


def _with_marks_swapped(chunk: Any) -> Any:
    import pyarrow as pa

    _, starts, content = chunk.buffers()
    swapped = pa.py_buffer(content.to_pybytes().translate(bytes.maketrans(b".,", b",.")))
    return chunk.from_buffers(len(chunk), starts, swapped, offset=chunk.offset)


Cells = Texts | ArrowCells


def spellings(cells: Cells, rows: slice | Ints = slice(None)) -> tuple[list[str], Ints]:
    """The different texts in these rows in order of appearance, and each row's index into them."""
    if isinstance(cells, ArrowCells):
        coded = cells.part(rows).combine_chunks().dictionary_encode()
        return coded.dictionary.to_pylist(), np.asarray(coded.indices, dtype=np.intp)
    seen: dict[str, int] = {}
    codes = [seen.setdefault(cell, len(seen)) for cell in cells[rows].tolist()]
    return list(seen), np.array(codes, dtype=np.intp)


def regular_cells(
    name: str,
    blocks: Iterable[str],
    separator: str,
    quote: str,
    width: int,
    header: Sequence[str] | None,
) -> list[Cells] | None:
    """The columns, or None unless each line is one full row of data. Blocks end between lines."""
    import pyarrow as pa
    import pyarrow.compute as pc
    from pyarrow import csv

    names = list(map(str, range(width)))
    parsing = csv.ParseOptions(delimiter=separator, quote_char=quote, ignore_empty_lines=False)
    converting = csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, "string"))
    parts, count = [], 0
    for block in blocks:
        if quote in block and (block.count(quote) % 2 or f"{separator} {quote}" in block):
            return None
        content = block.encode(errors="replace")
        reading = csv.ReadOptions(
            use_threads=False, column_names=names, block_size=len(content) + 1
        )
        try:
            part = csv.read_csv(pa.BufferReader(content), reading, parsing, converting)
        except pa.ArrowInvalid:
            return None
        if len(part) != block.count("\n") + 1:
            return None
        if not block.isascii() or any(s in block for s in " \t\v\f" if s != separator):
            part = pa.table(list(map(pc.utf8_trim_whitespace, part.columns)), names)
        parts.append(part)
        check_shape(name, (count := count + len(part)) - 1, width - 1)  # One may hold totals.
    table = pa.concat_tables(parts)
    for no_data in filter(None, ([""] * width, header)):
        same = table
        for column, cell in zip(names, no_data, strict=True):
            if not len(same := same.filter(pc.equal(same[column], cell))):
                break
        else:
            return None
    return list(map(ArrowCells, table.columns))
