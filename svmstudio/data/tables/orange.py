"""Orange's .tab: a table under three rows of names, types and roles."""

import re
from dataclasses import replace
from itertools import islice

from svmstudio.base.monitor import Monitor
from svmstudio.data.tables.delimited import split_rows
from svmstudio.data.tables.grid import build_table
from svmstudio.data.tables.numerals import is_number
from svmstudio.data.tables.table import Declared, ReadOptions, Role, Table, lines_of, no_rows

_TYPES: dict[str, Declared | None] = {
    **dict.fromkeys(["c", "continuous", "numeric"], "numbers"),
    **dict.fromkeys(["d", "discrete", "categorical"], "categories"),
    **dict.fromkeys(["s", "string", "text", "t", "time"], "text"),
    "": None,
}
_ROLES: dict[str, Role] = {
    **dict.fromkeys(["c", "class"], "label"),
    **dict.fromkeys(["m", "meta", "i", "ignore"], "ignored"),
    **dict.fromkeys(["w", "weight"], "weights"),
}
_UNESCAPED_SPACE = re.compile(r"(?<!\\) ")
_LINES_SEARCHED = 12


def recognises(text: str) -> bool:
    return _find_heading(text) is not None


def read(name: str, text: str, options: ReadOptions, monitor: Monitor) -> Table:
    if (found := _find_heading(text)) is None:
        raise no_rows(name)
    separator, (names, types, roles), last_line = found
    every_row = split_rows(name, lines_of(text, monitor.part(0, 0.6)), separator)
    rows = (row for row in every_row if row[0] > last_line)
    # Every column is given a name, so that none is dropped and the three rows stay aligned.
    header = [given or f"column {position}" for position, given in enumerate(names, 1)]
    table = build_table(name, rows, options, monitor.part(0.6, 1), header=header)
    padding = [""] * len(table.columns)
    columns = [
        replace(column, declared=_TYPES.get(kind, "categories"), role=_role(flags))
        for column, kind, flags in zip(
            table.columns, types + padding, roles + padding, strict=False
        )
    ]
    return replace(table, columns=tuple(columns))


def _find_heading(text: str) -> tuple[str, list[list[str]], int] | None:
    """The separator, the three rows, and the line of the last."""
    lines = list(enumerate(islice(lines_of(text), _LINES_SEARCHED), 1))
    for separator in "\t,;":
        rows = [(n, [cell.strip(' "\n') for cell in line.split(separator)]) for n, line in lines]
        rows = [(n, cells) for n, cells in rows if len(cells) > 1 or cells[0]]
        for (_, names), (_, types), (line, roles) in zip(rows, rows[1:], rows[2:], strict=False):
            if any(map(is_number, types)):
                break
            if len(names) > 1 and _are_declarations(types, roles):
                return separator, [names, types, roles], line
    return None


def _are_declarations(types: list[str], roles: list[str]) -> bool:
    flags = [flag for cell in roles for flag in _UNESCAPED_SPACE.split(cell) if flag]
    if not all(flag in _ROLES or "=" in flag for flag in flags):
        return False
    if len(types) < 2 or not all(kind in _TYPES or " " in kind for kind in types):
        return False
    # Rows of letters such as c, d and m could be data, but not with gaps among the roles.
    return any(types) and ("class" in flags or ("" in roles and any(map(_TYPES.get, types))))


def _role(flags: str) -> Role | None:
    return next((_ROLES[flag] for flag in flags.split() if flag in _ROLES), None)
