"""A column's cells as a few named values, for classes and for categorical features."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.wording import caseless
from svmstudio.data.dataset import sorted_classes
from svmstudio.data.tables.numerals import MISSING, with_leading_minus
from svmstudio.data.tables.table import Column
from svmstudio.data.tables.writing import unescape

ABSENT = -1

_NUMERAL = re.compile(r"[-+−]?(\d{1,40}\.?\d{0,40}|\.\d{1,40})([eE][-+]?\d{1,2})?", re.ASCII)
_CHUNK = 50_000


@dataclass(frozen=True, eq=False)
class Categories:
    names: tuple[str, ...]
    codes: Ints  # for each row, an index into `names`, or ABSENT

    @property
    def counts(self) -> Ints:
        return np.bincount(self.codes[self.codes != ABSENT], minlength=len(self.names))

    def recoded(self, names: Sequence[str], new_codes: Sequence[int]) -> "Categories":
        # ABSENT indexes the last entry.
        return Categories(tuple(names), np.array([*new_codes, ABSENT], dtype=np.intp)[self.codes])

    def take(self, rows: Ints) -> "Categories":
        """These rows only, with the names that they use, sorted."""
        taken = Categories(self.names, self.codes[rows])
        names = sorted_classes(n for n, used in zip(self.names, taken.counts, strict=True) if used)
        position = {name: index for index, name in enumerate(names)}
        return taken.recoded(names, [position.get(name, ABSENT) for name in self.names])

    def alike(self, key: Callable[[str], str]) -> list[list[str]]:
        """The groups of names that share a key, each with its commonest name first."""
        groups: dict[str, list[str]] = {}
        for index in np.argsort(-self.counts, kind="stable"):
            groups.setdefault(key(self.names[index]), []).append(self.names[index])
        return [group for group in groups.values() if len(group) > 1]

    def merged(self, groups: Sequence[Sequence[str]]) -> "Categories":
        """Each group under its first name."""
        leader = {name: group[0] for group in groups for name in group}
        names = [name for name in self.names if leader.get(name, name) == name]
        position = {name: index for index, name in enumerate(names)}
        return self.recoded(names, [position[leader.get(name, name)] for name in self.names])

    def among(self, known: Sequence[str]) -> "Categories":
        """The same rows coded by the `known` names, which are followed by any new ones."""
        names = list(known)
        spellings: tuple[Callable[[str], str], ...] = (str, by_value, _loosely)
        lookups = [(spell, _unique_keys(known, spell)) for spell in spellings]
        codes = []
        for name in self.names:
            hits = (keys.get(spell(name)) for spell, keys in lookups)
            code = next((hit for hit in hits if hit is not None), len(names))
            if code == len(names):
                names.append(name)
            codes.append(code)
        return self.recoded(names, codes)


def categories_of(column: Column) -> Categories:
    spelt: dict[str, int] = {}
    codes = np.empty(len(column.numbers), dtype=np.intp)
    for start in range(0, len(codes), _CHUNK):
        rows = slice(start, start + _CHUNK)
        codes[rows] = [spelt.setdefault(cell, len(spelt)) for cell in column.texts(rows).tolist()]
    names: dict[str, int] = {}
    new_codes = [
        ABSENT if cell in MISSING else names.setdefault(_name(cell, column.decimal), len(names))
        for cell in _with_plain_signs(list(spelt))
    ]
    found = Categories(tuple(spelt), codes).recoded(list(names), new_codes)
    padded = any(name.startswith("0") and name[1:2].isdecimal() for name in names)
    return found.merged(found.alike(by_value)) if padded else found


def by_value(name: str) -> str:
    """One spelling for each number: 1, +1, 01 and 1.0 all give 1. Other names stay."""
    if not _NUMERAL.fullmatch(name):
        return name
    plain = f"{Decimal(name.replace('−', '-')):f}"
    plain = plain.rstrip("0").rstrip(".") if "." in plain else plain
    return "0" if plain == "-0" else plain


def _with_plain_signs(cells: list[str]) -> list[str]:
    """Among plain numbers, (1) is −1. Beside (2) or 1+, it is a name like any other."""
    plain = [cell if cell in MISSING else with_leading_minus(cell) for cell in cells]
    numerals = [cell for cell in plain if cell not in MISSING]
    signed = all(map(_NUMERAL.fullmatch, numerals)) and any(map(_NUMERAL.fullmatch, cells))
    return plain if signed else cells


def _name(cell: str, decimal: str) -> str:
    if cell.startswith("0") and cell.isdecimal():  # a code such as 007
        return cell
    numeral = cell.replace(decimal, ".")
    if _NUMERAL.fullmatch(numeral):
        return by_value(numeral)
    return " ".join(unicodedata.normalize("NFC", unescape(cell)).split())


def _loosely(name: str) -> str:
    return caseless(by_value(name)).rstrip(".")


def _unique_keys(names: Sequence[str], key: Callable[[str], str]) -> dict[str, int | None]:
    keys: dict[str, int | None] = {}
    for index, name in enumerate(names):
        keys[key(name)] = None if key(name) in keys else index
    return keys


def one_hot(codes: Ints, count: int) -> Floats:
    """A code outside the range is a missing value, and gives a row of NaN."""
    block: Floats = (codes[:, None] == np.arange(count)).astype(np.float64)
    block[(codes < 0) | (codes >= count)] = np.nan
    return block
