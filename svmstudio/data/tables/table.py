"""A table as it was read, before any column is chosen as the label or a feature."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from svmstudio.base.arrays import TEXT, Floats, Ints, Texts
from svmstudio.base.errors import InputError
from svmstudio.base.limits import MAX_COLUMNS, check_shape
from svmstudio.base.messages import Message, Option
from svmstudio.base.monitor import Monitor
from svmstudio.base.wording import find_name, listing, places
from svmstudio.data.sparse import Sparse
from svmstudio.data.strings import Kind
from svmstudio.data.tables.cells import MISSING, Cells, tally
from svmstudio.data.tasks import Task

LABEL_NAMES = frozenset(
    ["class", "classes", "classlabel", "classname", "label", "labels", "target", "outcome"]
)
# Columns of these names have these roles. Plain "weight" is an ordinary feature.
ROLE_NAMES = {"id": "instance id", "groups": "instance group", "weights": "instance weight"}
LINE_NAME = "instance line"  # where an exported row stood in the file that it came from
WHITESPACE = " "
SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": WHITESPACE}
DECIMAL_MARKS = {"point": ".", "comma": ","}
# The options that take one of a few words.
WAYS = {
    "missing": ("drop", "impute"),
    "label_case": ("merge", "keep"),
    "na": ("name", "missing"),
    "numerals": ("merge", "keep"),
}

Row = tuple[int, list[str]]  # the line on which it starts, and its cells
Role = Literal["label", "feature", "weights", "id", "groups", "ignored"]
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
    transpose: bool = False
    expected_names: tuple[str, ...] = ()  # a row that holds all of these is the header
    expected_values: frozenset[str] = frozenset()  # otherwise, a row with one of these is data
    expected_classes: frozenset[str] | None = None  # of a model whose only feature is a text


@dataclass(frozen=True, kw_only=True)
class Selection:
    """What to take from a table. Whatever is None is found from the table."""

    task: Task | None = None  # a classification, unless the label is to be read for another
    label: str | None = None
    features: tuple[str, ...] | None = None
    ignore: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()  # columns whose values are codes, to be taken as written
    text: tuple[str, ...] = ()  # columns to add to the features, as free text
    sequence: tuple[str, ...] = ()
    impute: bool | None = None
    weights: str | None = None
    id: str | None = None
    groups: str | None = None
    label_case: str | None = None
    na: str | None = None
    numerals: str | None = None


@dataclass(frozen=True, eq=False)
class SparseColumns:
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
    cells: Cells | None = None  # as written; None where the format holds numbers only
    named: bool = True  # False if the file gives no name and `name` is made up
    declared: Declared | None = None
    role: Role | None = None
    decimal: str = "."
    block: SparseColumns | None = (
        None  # the features that this column stands for; `numbers` is then 0
    )
    quoted: bool = False  # the file marks its values as text, though it declares no type
    missing: frozenset[str] = MISSING
    kind: Kind | None = None  # of its strings, where the format leaves no doubt

    def words(self) -> Counter[str]:
        """The cells that are no numbers."""
        if self.cells is None or not (gaps := np.isnan(self.numbers)).any():
            return Counter()
        return tally(self.cells, gaps)

    def texts(self, rows: slice = slice(None)) -> Texts:
        if self.block is not None:
            return np.array([*map(self.block.text, range(len(self.numbers))[rows])], dtype=TEXT)
        if self.cells is not None:
            return self.cells[rows]
        numbers = self.numbers[rows]
        texts: Texts = numbers.astype(TEXT)
        whole = (np.abs(numbers) < 1e15) & (numbers == np.round(numbers))
        texts[whole] = numbers[whole].astype(np.int64).astype(TEXT)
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
    sideways: bool = False  # the format holds one column for each sample
    separator: str | None = None
    sheets: tuple[str, ...] = ()  # of a workbook, the one that was read first
    # Rows with no value at all. They are kept so that predictions line up with the file.
    empty_rows: Ints = field(default_factory=lambda: np.empty(0, dtype=np.intp))

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def filled(self) -> int:
        return len(self) - len(self.empty_rows)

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

    def listed(self, names: Iterable[str]) -> list[Column]:
        """The columns of a list that may hold ranges, such as 2-10 or width-depth."""
        exact = {column.name: column for column in self.columns}
        found: list[Column] = []
        for name in names:
            ends = re.fullmatch(r"(.+?) ?(?:[-–:]|\.\.) ?(.+)", name)
            # Names are compared without punctuation, which would make 1-2 the column named 12.
            is_name = name in exact or (self.find(name) and not name[0].isdecimal())
            if not ends or is_name or not (ends[1].isdecimal() or self.find(ends[1])):
                found.append(exact.get(name) or self.column(name))
            else:
                first, last = sorted(self.columns.index(self.column(end)) for end in ends.groups())
                found += self.columns[first : last + 1]
        return found

    def where(self, rows: list[int] | Ints) -> str:
        """Such as "lines 4, 9 and 12"."""
        return places(self.unit, self.lines[rows].tolist())


def column_list(text: str) -> tuple[str, ...]:
    """Names and ranges between commas. A name that holds one goes in double quotes, as in CSV."""
    cells = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True))
    return tuple(filter(None, map(str.strip, cells)))


def check_table_size(name: str, rows: int, features: int, nonzeros: int | None = None) -> None:
    check_shape(name, rows, features, nonzeros)
    if features > MAX_COLUMNS:
        raise InputError(
            f"{name} has {features:,} features, past the limit of {MAX_COLUMNS:,}. "
            "Use fewer features."
        )


def no_rows(name: str) -> InputError:
    return InputError(f"{name} has no rows of data. Check that it was saved or exported whole.")


def guessed(reading: str, other: Option) -> str:
    return Message(reading, " If that is wrong, use ", other, ".")


def condensed(notes: Mapping[str, str]) -> list[str]:
    """Notes of one kind, by the column that each is about. Many become one."""
    if len(notes) < 3:
        return list(notes.values())
    first, *others = notes
    return [Message(notes[first], f" The like holds for {listing(others)}.")]


def lines_of(text: str, monitor: Monitor | None = None) -> Iterator[str]:
    """Each line with its ending, a block at a time, so that the text is never copied whole."""
    start = 0
    while start < len(text):
        if monitor is not None:
            monitor.step(start / len(text), "Reading rows")
        end = text.find("\n", start + _BLOCK) + 1 or len(text)
        yield from io.StringIO(text[start:end], newline="\n")
        start = end
