"""A column's cells as a few named values, for classes and for categorical features."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import compress

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.messages import Option
from svmstudio.base.wording import caseless, listing, shown
from svmstudio.data.dataset import sorted_classes
from svmstudio.data.tables.cells import MISSING, NA_WORDS, Codes, spellings
from svmstudio.data.tables.numerals import with_leading_minus
from svmstudio.data.tables.table import Column, guessed
from svmstudio.data.tables.writing import unescape

ABSENT = -1

_ROWS_SCANNED = 1 << 16
_NUMERAL = re.compile(r"[-+−]?(\d{1,40}\.?\d{0,40}|\.\d{1,40})([eE][-+]?\d{1,2})?", re.ASCII)


@dataclass(frozen=True, eq=False)
class Categories:
    names: tuple[str, ...]
    codes: Codes  # for each row, an index into `names`, or ABSENT

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(
            np.subtract(self.codes, ABSENT, dtype=np.intp), minlength=len(self.names) + 1
        )[1:]

    def renamed(self, names: Sequence[str | None], order: Iterable[str] = ()) -> "Categories":
        """Equal new names become one, and None is ABSENT. Those of `order` come first."""
        kept = tuple(dict.fromkeys([*order, *(name for name in names if name is not None)]))
        position: dict[str | None, int] = {name: index for index, name in enumerate(kept)}
        # ABSENT indexes the last entry.
        dtype = np.min_scalar_type(ABSENT - len(kept))
        codes = np.array([position.get(name, ABSENT) for name in (*names, None)], dtype=dtype)
        is_same = (codes[:-1] == np.arange(len(names))).all()
        return Categories(kept, self.codes if is_same else codes[self.codes])

    def used_in(self, rows: Ints) -> "Categories":
        """With only the names that these rows use, sorted."""
        used = self.names_in(rows)
        kept = set(used)
        return self.renamed([name if name in kept else None for name in self.names], used)

    def names_in(self, rows: Ints) -> tuple[str, ...]:
        """Those that these rows use, sorted."""
        used = np.zeros(len(self.names) + 1, dtype=np.bool_)
        for start in range(0, len(rows), _ROWS_SCANNED):
            used[self.codes[rows[start : start + _ROWS_SCANNED]]] = True
            if used[:-1].all():
                break
        return tuple(sorted_classes(compress(self.names, used)))

    def alike(self, key: Callable[[str], str]) -> list[list[str]]:
        """The groups of names that share a key, each with its commonest name first."""
        if len(set(map(key, self.names))) == len(self.names):  # which spares counting the rows
            return []
        groups: dict[str, list[str]] = {}
        for index in np.argsort(-self.counts, kind="stable"):
            groups.setdefault(key(self.names[index]), []).append(self.names[index])
        return [group for group in groups.values() if len(group) > 1]

    def merged(self, groups: Iterable[Sequence[str]]) -> "Categories":
        """Each group under its first name."""
        leader = {name: group[0] for group in groups for name in group}
        return self.renamed([leader.get(name, name) for name in self.names])


def categories_of(column: Column, values: Iterable[str] = ()) -> Categories:
    """As they are spelt. Any of `values` is one, even if it looks like a missing value."""
    words, codes = spellings(column.texts() if column.cells is None else column.cells)
    missing = column.missing.difference(values)
    plain = _with_plain_signs(words)
    names = [None if word in missing else _name(word, column.decimal) for word in plain]
    return Categories(tuple(words), codes).renamed(names)


def categories_among(column: Column, known: Sequence[str]) -> Categories:
    """The column coded by the `known` names, which are followed by any new ones."""
    found = categories_of(column, known)
    lookups = [(spell, _unique_keys(known, spell)) for spell in (str, by_value, _loosely)]
    names = [
        next((hit for spell, keys in lookups if (hit := keys.get(spell(name)))), by_value(name))
        for name in found.names
    ]
    found = found.renamed(names, known)
    return Categories(found.names, found.codes.astype(np.intp))


def read_categories(
    column: Column, na: str | None, numerals: str | None, is_label: bool = False
) -> tuple[Categories, dict[str, str]]:
    """With NA and numerals settled as the user says, or else by a guess; and notes by topic."""
    place, notes = f"In column '{shown(column.name)}', ", dict[str, str]()
    words = column.words()
    word = max(sorted(NA_WORDS & column.missing), key=words.__getitem__, default="")
    has_na = bool(word and words[word]) and not MISSING.issuperset(words)
    is_name = na == "name" if na else has_na and is_na_a_name(column, words, is_label)
    if has_na and na is None and (is_name or is_label):
        read, other = ("a name", "missing") if is_name else ("a missing value", "name")
        notes["na"] = guessed(f"{place}'{word}' was read as {read}.", Option("na", other))
    found = categories_of(column, (NA_WORDS if na else [word]) if is_name else ())
    twins = found.alike(by_value)
    apart = numerals == "keep" if numerals else column.quoted or column.declared == "categories"
    if twins and numerals is None and column.declared != "categories":
        read, other = ("different values", "merge") if apart else ("one value", "keep")
        reading = f"{place}{listing(twins[0])} were read as {read}."
        notes["numerals"] = guessed(reading, Option("numerals", other))
    if twins and apart:
        return found, notes
    found = found.merged(sorted(group, key=_is_padded) for group in twins)
    return found.renamed([n if _is_padded(n) else by_value(n) for n in found.names]), notes


def is_na_a_name(column: Column, words: Counter[str], is_label: bool) -> bool:
    """It must be about as common as the other words, and in a feature stand among two capitals."""
    count = max(words[word] for word in ("NA", "na", "NULL", "null")[: 4 if is_label else 1])
    others = {word: n for word, n in words.items() if word not in column.missing}
    if not (count and others and np.isnan(column.numbers).all()):
        return False
    usual = np.median(list(others.values()))
    common = count >= usual or count >= max(usual / 2, 3)
    return bool(common) and (is_label or all(re.fullmatch("[A-Z]{2}", word) for word in others))


def _is_padded(name: str) -> bool:
    """As the code 007 is."""
    return len(name) > 1 and name.startswith("0") and name.isdecimal()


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
    if _NUMERAL.fullmatch(numeral := cell.replace(decimal, ".")):
        return numeral
    return " ".join(unicodedata.normalize("NFC", unescape(cell)).split())


def _loosely(name: str) -> str:
    return caseless(by_value(name)).rstrip(".")


def _unique_keys(names: Sequence[str], key: Callable[[str], str]) -> dict[str, str | None]:
    keys: dict[str, str | None] = {}
    for name in names:
        keys[key(name)] = None if key(name) in keys else name
    return keys


def one_hot(codes: Codes, count: int) -> Floats:
    """A code outside the range is a missing value, and gives a row of NaN."""
    block = np.zeros((len(codes), count))
    rows = np.flatnonzero(known := (codes >= 0) & (codes < count))
    block.reshape(-1)[rows * count + codes[rows]] = 1
    block[~known] = np.nan
    return block
