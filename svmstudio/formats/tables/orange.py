"""Orange's .tab: tab-separated, under three rows of names, types and roles."""

import re
from dataclasses import replace
from itertools import islice

from svmstudio.base.monitor import Monitor
from svmstudio.formats.tables.decoding import lines_of
from svmstudio.formats.tables.delimited import split_rows
from svmstudio.formats.tables.grid import build_table
from svmstudio.formats.tables.numerals import is_number
from svmstudio.formats.tables.table import Declared, ReadOptions, Role, Table

_TYPES: dict[str, Declared | None] = {
    **dict.fromkeys(["c", "continuous", "n", "numeric"], "numbers"),
    **dict.fromkeys(["d", "discrete", "categorical"], "categories"),
    **dict.fromkeys(["s", "string", "text", "t", "time"], "text"),
    "": None,
}
_ROLES: dict[str, Role] = {
    **dict.fromkeys(["c", "class"], "label"),
    **dict.fromkeys(["m", "meta", "i", "ignore"], "ignored"),
    **dict.fromkeys(["w", "weight"], "weight"),
}
_UNESCAPED_SPACE = re.compile(r"(?<!\\) ")
_SEPARATOR = re.compile(r"[\t,;]")


def recognises(text: str) -> bool:
    lines = list(islice(lines_of(text), 3))
    if len(lines) < 3:
        return False
    separator = _separator(lines[0])
    types, roles = ([cell.strip(' "\n') for cell in line.split(separator)] for line in lines[1:])
    flags = [flag for cell in roles for flag in _UNESCAPED_SPACE.split(cell) if flag]
    return (
        len(types) > 1
        and any(types)
        and all(kind in _TYPES or (" " in kind and not is_number(kind)) for kind in types)
        and all(flag in _ROLES or "=" in flag for flag in flags)
        and ("class" in flags or (any(kind in _TYPES for kind in types if kind) and "" in roles))
    )


def read(name: str, text: str, options: ReadOptions, monitor: Monitor) -> Table:
    separator = _separator(next(lines_of(text)))
    rows = split_rows(name, lines_of(text, monitor.part(0, 0.6)), separator)
    heading = [[cell.strip() for cell in cells] for _, cells in islice(rows, 3)]
    names, types, roles = heading + [[]] * (3 - len(heading))
    # Every column is given a name, so that none is dropped and the three rows stay aligned.
    header = [given or f"column {index}" for index, given in enumerate(names or [""], 1)]
    table = build_table(name, rows, options, monitor.part(0.6, 1), header=header)
    padding = [""] * len(table.columns)
    columns = [
        replace(column, declared=_TYPES.get(kind, "categories"), role=_role(flags))
        for column, kind, flags in zip(
            table.columns, types + padding, roles + padding, strict=False
        )
    ]
    return replace(table, columns=tuple(columns))


def _separator(first_line: str) -> str:
    found = _SEPARATOR.search(first_line)
    return "\t" if "\t" in first_line or not found else found[0]


def _role(flags: str) -> Role | None:
    return next((_ROLES[flag] for flag in flags.split() if flag in _ROLES), None)
