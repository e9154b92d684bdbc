"""Columns of texts, sequences and parse trees: how they are told, and how their files differ."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmstudio.base.errors import InputError
from svmstudio.base.wording import find_name, shown
from svmstudio.data.dataset import Feature
from svmstudio.data.strings import Kind, cleaned
from svmstudio.data.tables.table import Column, ReadOptions, Table, lines_of
from svmstudio.data.tables.writing import unescape

_READ_AS = {Kind.TEXT: "text", Kind.SEQUENCE: "sequences", Kind.TREE: "parse trees"}
_TREE = re.compile(r"\(\s*[^\s()]*\s*\(.*\)\s*\)", re.DOTALL)
_SEQUENCE = re.compile(r"(?i:[ACGTUN][ACGTUN\s-]{7,}|[A-Z*-]{40,})|[ACDEFGHIKLMNPQRSTVWXY]{9,}")
_WORDS = re.compile(r"[^\W\d]{2}\S* +\S+ +\S*[^\W\d]{2}")


def structure_of(texts: Sequence[str]) -> Kind | None:
    """Whether nearly all of these are trees, or nucleotides or amino acids."""
    for kind, pattern in ((Kind.TREE, _TREE), (Kind.SEQUENCE, _SEQUENCE)):
        if texts and sum(bool(pattern.fullmatch(text)) for text in texts) >= 0.9 * len(texts):
            return kind
    return None


def are_sentences(texts: Sequence[str]) -> bool:
    return 2 * sum(len(text[:200].split()) > 4 for text in texts) > len(texts)


def strings_of(table: Table, column: Column, kind: Kind) -> NDArray[Any]:
    """As a model takes them. An empty cell is an empty string."""
    strings, cells = np.empty(len(table), object), column.texts()
    for row in range(len(table)):
        try:
            strings[row] = cleaned(kind, unescape(cells[row]))
        except InputError as error:
            where = f"{table.name}, {table.where([row])}, column '{shown(column.name)}'"
            raise InputError(f"{where}: {error}") from None
    return strings


def string_notes(features: Iterable[Feature]) -> list[str]:
    return [f"Column '{shown(f.name)}' is read as {_READ_AS[f.kind]}." for f in features if f.kind]


def holds_documents(lines: Sequence[str]) -> bool:
    """Whether tabs part the lines, beside texts whose own commas and spaces could mislead."""
    rows = [line.split("\t") for line in lines]
    width = max(map(len, rows[-1:]), default=0)
    even = [row for row in rows if len(row) == width]
    if width < 2 or len(even) < 0.9 * len(rows):
        return False
    columns = zip(*even, strict=True)
    return any(
        2 * sum(bool(_WORDS.search(c[:200])) for c in cells) > len(even) for cells in columns
    )


def holds_only_texts(lines: Sequence[str], options: ReadOptions) -> bool:
    """For a model of one text: whether each line is one, with no label or name beside it."""
    if options.expected_classes is None or options.transpose or any("\t" in line for line in lines):
        return False
    for separator in ",;|":
        rows = [[cell.strip('"\n ') for cell in line.split(separator)] for line in lines]
        if rows and len(rows[0]) > 1:
            labelled = sum(not options.expected_classes.isdisjoint(row) for row in rows)
            if (
                2 * labelled >= len(rows)
                or find_name(options.expected_names[0], rows[0]) is not None
            ):
                return False
    return True


def has_stray_quotes(text: str) -> bool:
    """Whether the quotes of tab-separated text are part of its values, and enclose no lines."""
    if '"' not in text:
        return False
    tabs = {line.count("\t") for line in lines_of(text) if line.strip()}
    try:
        rows = csv.reader(lines_of(text), delimiter="\t", strict=True)
        count = sum(any(map(str.strip, row)) for row in rows)
    except csv.Error:
        return True
    # Two strays can pass for a pair, but the lines that they swallow are whole rows.
    return len(tabs) == 1 and 0 not in tabs and count < sum(bool(s.strip()) for s in lines_of(text))
