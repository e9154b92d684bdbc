"""Weka's ARFF, and KEEL's dialect of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from svmstudio.base.errors import InputError
from svmstudio.base.monitor import Monitor
from svmstudio.base.wording import shown
from svmstudio.data.tables.grid import table_of_rows
from svmstudio.data.tables.table import ROLE_NAMES, Declared, ReadOptions, Row, Table, lines_of

_START = re.compile(r"\s*@(relation|attribute)\s", re.IGNORECASE)
_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|%.*|[,{}]|[^\s,{}]+""")
_NOT_PLAIN = re.compile(r"""['"%{]""")
_TYPE = re.compile(r"(?i)(numeric|real|integer)|string|date")
_NUMBER = re.compile(r"(?i)[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf(inity)?|nan)")
_WEIGHTED = re.compile(r"(?m)^[ \t]*[^@%\s].*\{ *[\d.eE+-]+ *\}[ \t]*(%.*)?$")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_MISSING = frozenset(["", "?", "<null>"])


@dataclass(frozen=True)
class _Attribute:
    name: str
    kind: Declared
    values: frozenset[str] = frozenset()
    absent: str = "0"  # what a sparse row leaves out

    def takes(self, cell: str) -> bool:
        if cell in self.values or cell in _MISSING or self.kind == "text":
            return True
        return self.kind == "numbers" and bool(_NUMBER.fullmatch(cell))


def recognises(text: str) -> bool:
    lines = (line for line in lines_of(text) if line.strip() and line.lstrip()[0] not in "%`")
    return bool(_START.match(next(lines, "")))


def read(name: str, text: str, options: ReadOptions, monitor: Monitor) -> Table:
    stripped = enumerate(map(str.strip, lines_of(text, monitor.part(0, 0.8))), 1)
    lines = ((number, line) for number, line in stripped if line[:1] not in "%`")
    attributes, listed = _read_header(name, lines)
    weighted = "}" in text and bool(_WEIGHTED.search(text))
    header = [attribute.name for attribute in attributes] + [ROLE_NAMES["weights"]] * weighted
    rows = (_row(name, number, line, attributes, weighted) for number, line in lines)
    table = table_of_rows(name, header, rows, ReadOptions(decimal="."), monitor.part(0.8, 1))
    last = attributes[-1]
    outputs = listed.get("@output", [last.name] if last.kind == "categories" else [])
    columns = list(table.columns)
    for at, attribute in enumerate(attributes):
        missing = _MISSING - attribute.values
        columns[at] = replace(columns[at], declared=attribute.kind, missing=missing)
        if attribute.name in outputs:
            columns[at] = replace(columns[at], role="label")
        elif attribute.name not in listed.get("@input", [attribute.name]):
            columns[at] = replace(columns[at], role="ignored")
    return replace(table, columns=tuple(columns))


def _read_header(
    name: str, lines: Iterator[tuple[int, str]]
) -> tuple[list[_Attribute], dict[str, list[str]]]:
    """The attributes, and the names that KEEL lists as @input and @output."""
    attributes: list[_Attribute] = []
    listed: dict[str, list[str]] = {}
    for number, line in lines:
        keyword, *tokens = _tokens(line)
        keyword = keyword.lower().removesuffix("s")
        if keyword.startswith("@data") and attributes:
            known = {attribute.name for attribute in attributes}
            return attributes, {key: names for key, names in listed.items() if known >= {*names}}
        if keyword in ("@input", "@output") and tokens:
            listed[keyword] = _words(tokens)
        elif keyword == "@attribute" and tokens[1:2] == ["{"] and "}" in tokens:
            inner = tokens[2 : tokens.index("}")]
            fields, words = _fields(inner), _words(inner)
            first = fields[0] if "," in inner or not words else words[0]
            values = frozenset(fields + words) - {""}
            attributes.append(_Attribute(_unquoted(tokens[0]), "categories", values, first))
        elif keyword == "@attribute" and (kind := _TYPE.match("".join(tokens[1:2]))):
            attributes.append(_Attribute(_unquoted(tokens[0]), "numbers" if kind[1] else "text"))
        elif keyword != "@relation":
            raise InputError(
                f"{name}, line {number}: '{shown(line)}' is not valid ARFF here. Before @data, "
                "write @attribute, a name, and numeric, string, date or values in braces."
            )
    raise InputError(f"{name} has no @data line. Check that it was saved whole.")


def _row(name: str, number: int, line: str, attributes: list[_Attribute], weighted: bool) -> Row:
    weight = "1"
    if _NOT_PLAIN.search(line):
        tokens = _tokens(line)
        if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
            weight, tokens = tokens[-2], tokens[: -4 if tokens[-4] == "," else -3]
        if tokens[:1] == ["{"]:
            readings = [_sparse_row(_words(tokens[1:-1]), attributes) * (tokens[-1] == "}")]
        else:
            readings = [_fields(tokens), _words(tokens)]
    else:
        readings = [list(map(str.strip, line.split(","))), line.replace(",", " ").split()]
    for cells in readings:
        if len(cells) == len(attributes) and all(map(_Attribute.takes, attributes, cells)):
            return number, cells + [weight] * weighted
    fault = f"'{shown(line)}' does not give one value for each of the {len(attributes)} attributes"
    for cells in (cells for cells in readings if len(cells) == len(attributes)):
        odd, cell = next((a, c) for a, c in zip(attributes, cells, strict=True) if not a.takes(c))
        fault = f"'{shown(cell)}' is no value of attribute '{shown(odd.name)}'"
    raise InputError(f"{name}, line {number}: {fault}. Check it against the @attribute lines.")


def _sparse_row(words: list[str], attributes: list[_Attribute]) -> list[str]:
    cells = [attribute.absent for attribute in attributes]
    try:
        for index, value in zip(words[::2], words[1::2], strict=True):
            cells[int(index.replace("-", "?"))] = value
    except (ValueError, IndexError):
        return []
    return cells


def _tokens(line: str) -> list[str]:
    return [token for token in _TOKEN.findall(line) if token[0] != "%"]


def _words(tokens: list[str]) -> list[str]:
    """As Weka reads: commas count as spaces, and % starts a remark even within a word."""
    words: list[str] = []
    for token in tokens:
        if "%" in token and token[0] not in "'\"":
            return [*words, token.partition("%")[0]]
        words += [_unquoted(token)] * (token != ",")
    return words


def _fields(tokens: list[str]) -> list[str]:
    """As other programs write: only commas separate, so New York and 5% need no quotes."""
    fields: list[list[str]] = [[]]
    for token in tokens:
        if token == ",":
            fields.append([])
        else:
            fields[-1].append(_unquoted(token))
    return list(map(" ".join, fields))


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])
