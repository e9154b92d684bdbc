"""A table as it was read, before any column is chosen as the label or a feature."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from svmstudio.base.arrays import TEXT, Floats, Ints, Texts
from svmstudio.base.errors import InputError
from svmstudio.base.limits import MAX_COLUMNS, check_shape
from svmstudio.base.monitor import Monitor
from svmstudio.base.wording import find_name, listing, places
from svmstudio.data.sparse import Sparse

LABEL_NAMES = frozenset(
    ["class", "classes", "classlabel", "classname", "label", "labels", "target", "outcome"]
)
# Columns of these names have these roles. Plain "weight" is an ordinary feature.
ROLE_NAMES = {"id": "instance id", "groups": "instance group", "weights": "instance weight"}
WHITESPACE = " "
SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": WHITESPACE}
DECIMAL_MARKS = {"point": ".", "comma": ","}

Role = Literal["label", "weights", "id", "groups", "ignored"]
Declared = Literal["numbers", "categories", "text"]

_BLOCK = 1 << 17
_ENTRIES_SHOWN = 20


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Whatever is left as None is found from the file."""

    separator: str | None = None
    header: bool | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    expected_names: tuple[str, ...] = ()  # a row that holds all of these is the header


@dataclass(frozen=True, eq=False)
class Block:
    """Many columns of numbers that are mostly 0."""

    matrix: Sparse
    names: tuple[str, ...]

    def text(self, row: int) -> str:
        entries = self.matrix[[row]]
        pairs = zip(entries.indices[:_ENTRIES_SHOWN], entries.data, strict=False)
        return " ".join(f"{self.names[column]}:{value:g}" for column, value in pairs)


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    numbers: Floats  # NaN where a cell is not a finite number
    cells: Texts | None = None  # as written; None where the format holds numbers only
    named: bool = True  # False if the file gives no name and `name` is made up
    declared: Declared | None = None
    role: Role | None = None
    decimal: str = "."
    block: Block | None = None  # the features that this column stands for; `numbers` is then 0

    def texts(self, rows: slice = slice(None)) -> Texts:
        if self.block is not None:
            return np.array([*map(self.block.text, range(len(self.numbers))[rows])], dtype=TEXT)
        if self.cells is not None:
            return self.cells[rows]
        numbers = self.numbers[rows]
        texts: Texts = numbers.astype(TEXT)
        texts[np.isnan(numbers)] = ""
        return texts


@dataclass(frozen=True, eq=False, kw_only=True)
class Table:
    name: str
    columns: tuple[Column, ...]
    lines: Ints  # where each row starts in the file, from 1
    unit: str = "line"  # what a place in the file is called
    notes: tuple[str, ...] = ()
    has_header: bool = True
    sparse: bool = False  # LIBSVM: column x7 is index 7, and an absent column is all zeros
    separator: str | None = None
    sheets: tuple[str, ...] = ()  # of a workbook, the one that was read first
    # Rows with no value at all. They are kept so that predictions line up with the file.
    empty_rows: Ints = field(default_factory=lambda: np.empty(0, dtype=np.intp))

    def __len__(self) -> int:
        return len(self.lines)

    def find(self, name: str) -> Column | None:
        index = find_name(name, [column.name for column in self.columns])
        return None if index is None else self.columns[index]

    def column(self, name: str) -> Column:
        """The column that the user means by a name, or by a position counted from 1."""
        if column := self.find(name):
            return column
        if name.isdecimal() and len(name) < 10 and 1 <= int(name) <= len(self.columns):
            return self.columns[int(name) - 1]
        names = listing([column.name for column in self.columns], most=30)
        raise InputError(f"{self.name} has no column '{name}'. Use one of: {names}.")

    def where(self, rows: Iterable[int] | Ints) -> str:
        """Such as "lines 4, 9 and 12"."""
        lines = self.lines[np.fromiter(rows, dtype=np.intp)].tolist()
        return places(self.unit, lines)


def check_table_size(name: str, rows: int, features: int, nonzeros: int | None = None) -> None:
    check_shape(name, rows, features, nonzeros)
    if features > MAX_COLUMNS:
        raise InputError(
            f"{name} has {features:,} features, past the limit of {MAX_COLUMNS:,}. "
            "Use fewer features."
        )


def no_rows(name: str) -> InputError:
    return InputError(f"{name} has no rows of data. Check that it was saved or exported whole.")


def lines_of(text: str, monitor: Monitor | None = None) -> Iterator[str]:
    """Each line with its ending, a block at a time, so that the text is never copied whole."""
    start = 0
    while start < len(text):
        if monitor is not None:
            monitor.step(start / len(text), "Reading rows")
        end = text.find("\n", start + _BLOCK) + 1 or len(text)
        yield from io.StringIO(text[start:end], newline="\n")
        start = end
