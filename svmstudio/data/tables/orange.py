"""Orange's headers: rows of types and roles under the names, or flags before them as in cD#y."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from svmstudio.data.tables.cells import MISSING
from svmstudio.data.tables.numerals import is_number
from svmstudio.data.tables.table import Declared, Role, Row

Declaration = dict[str, Any]  # fields of a Column

_TYPES: dict[str, Declared | None] = {
    **dict.fromkeys(["c", "continuous", "n", "numeric"], "numbers"),
    **dict.fromkeys(["d", "discrete", "categorical"], "categories"),
    **dict.fromkeys(["s", "string", "text", "t", "time"], "text"),
    "": None,
}
_ROLES: dict[str, Role] = {
    **dict.fromkeys(["c", "class"], "label"),
    **dict.fromkeys(["m", "meta", "i", "ignore"], "ignored"),
    **dict.fromkeys(["w", "weight"], "weights"),
}
_WORD = re.compile(r"(?:\\ |\S)+")
_FLAGGED = re.compile(r"(?:(?=[^#])([cmiw]?)([CDNST]?)([cmiw]?)#(?=\S))?(.*)", re.DOTALL)
_ROWS_SEARCHED = 10


def find_declarations(rows: Sequence[Row]) -> tuple[int, int, list[Declaration]] | None:
    """Among rows that hold anything: where the names and the data are, and what is declared."""
    for at in range(min(len(rows) - 2, _ROWS_SEARCHED)):
        (line, names), (second_line, second), (third_line, third) = rows[at : at + 3]
        if any(map(is_number, second)):
            break
        if len(names) < 2:
            continue
        # Rows of letters such as c, d and m could be data, so each form needs more evidence.
        if len(second) > 1 and all(kind in _TYPES or " " in kind for kind in second):
            kinds, below = list(map(_TYPES.get, second)), zip(second, third, strict=False)
            evident = any(len(kind) > 1 and kind in _TYPES for kind in second)
            if _are_roles(third) and ("class" in third or evident or ("" in third and any(kinds))):
                return at, at + 3, _declared(names, second, third)
            evident |= any(kind in ("c", "d", "n") and is_number(cell) for kind, cell in below)
            gap = third_line - second_line > second_line - line
            if any(kinds) and (gap or (evident and all(kinds))):
                return at, at + 2, _declared(names, second, [])
        gap = second_line - line > third_line - second_line
        if gap and _are_roles(second) and ("" in second or len(second) < len(names)):
            return at, at + 2, _declared(names, [], second)
    return None


def without_flags(names: Sequence[str]) -> tuple[list[str], list[Declaration]]:
    parts = [match.groups("") for name in names if (match := _FLAGGED.fullmatch(name))]
    if not any(part[0] or part[1] for part in parts):
        return list(names), []
    types, roles = [part[1].lower() for part in parts], [part[0] or part[2] for part in parts]
    return [part[3] for part in parts], _declared(names, types, roles)


def _are_roles(cells: list[str]) -> bool:
    return all(flag in _ROLES or "=" in flag for cell in cells for flag in _WORD.findall(cell))


def _declared(names: Sequence[str], types: list[str], roles: list[str]) -> list[Declaration]:
    return [
        {
            "declared": _TYPES.get(kind, "categories"),  # as a list of values is
            "role": next((_ROLES[flag] for flag in flags.split() if flag in _ROLES), None),
            "missing": (MISSING | {"~", "."}) - set(_WORD.findall(kind)),
        }
        for _, kind, flags in zip_longest(names, types, roles, fillvalue="")
    ]
