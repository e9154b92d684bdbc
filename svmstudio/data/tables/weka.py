"""Weka's ARFF. The last attribute is the class unless another is named so."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from svmstudio.base.errors import InputError
from svmstudio.base.monitor import Monitor
from svmstudio.base.wording import bare, shown
from svmstudio.data.tables.grid import Row, build_table
from svmstudio.data.tables.table import (
    LABEL_NAMES,
    ROLE_NAMES,
    Column,
    Declared,
    ReadOptions,
    Table,
    lines_of,
)

_START = re.compile(r"\s*@(relation|attribute)\s", re.IGNORECASE)
_DATE = re.compile(r"""(?i)^(@attribute\s+(?:'.*?'|".*?"|\S+)\s+)date\b.*""")
_COMMENT = re.compile(r"""^((?:[^'"%]|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")*)(?<!\S)%.*""")
# KEEL's files add a range to a numeric attribute, and lines that name the inputs and outputs.
_RANGE = re.compile(r"(?i)\b(real|integer|numeric) ?\[[^\[\]]*\]$")
_NOT_ARFF = ("@input", "@output", "```")
_KEYWORD = re.compile(r"^(@\w+)\s+")
_WEIGHT = re.compile(r",\s*\{\s*([^{}\s,]+)\s*\}$")


def recognises(text: str) -> bool:
    lines = (line for line in lines_of(text) if line.strip() and line.lstrip()[0] not in "%`")
    return bool(_START.match(next(lines, "")))


def read(name: str, text: str, options: ReadOptions, monitor: Monitor) -> Table:
    import arff

    source = _Source(text, monitor.part(0, 0.8))
    weighted = bool(re.search(_WEIGHT.pattern.replace("$", r"[ \t]*$"), text, re.MULTILINE))
    try:
        content = arff.load(iter(source), return_type=arff.DENSE_GEN)
        attributes = content["attributes"]
        header = [attribute for attribute, _ in attributes] + [ROLE_NAMES["weights"]] * weighted
        rows = _rows(content["data"], source, weighted)
        options = ReadOptions(decimal=".")
        table = build_table(name, rows, options, monitor.part(0.8, 1), header=header)
    except InputError:
        raise
    except (arff.ArffException, ValueError, IndexError, OverflowError) as error:
        raise InputError(
            f"{name}, line {source.line}: '{shown(source.text)}' is not valid ARFF here. "
            "Check it against the @attribute lines, and that @relation and @data are there."
        ) from error
    columns = [
        replace(column, declared=_declared(kind))
        for column, (_, kind) in zip(table.columns, attributes, strict=False)
    ]
    weights = [replace(table.columns[-1], role="weights")] * weighted
    return replace(table, columns=(*_with_label(columns), *weights))


class _Source:
    """Feeds the parser, keeps count of the lines, and takes out the forms that it rejects."""

    def __init__(self, text: str, monitor: Monitor) -> None:
        self._lines = lines_of(text, monitor)
        self.line, self.text, self.weight = 0, "", "1"

    def __iter__(self) -> Iterator[str]:
        for number, line in enumerate(self._lines, 1):
            self.line, self.text = number, line.strip()
            plain = _COMMENT.sub(r"\1", self.text).rstrip() if "%" in self.text else self.text
            if plain.lower().startswith(_NOT_ARFF):
                continue
            if plain.startswith("@"):
                yield _DATE.sub(r"\1string", _KEYWORD.sub(r"\1 ", _RANGE.sub(r"\1", plain)))
            else:
                weight = _WEIGHT.search(plain)
                self.weight = weight[1] if weight else "1"
                yield plain[: weight.start()] if weight else plain


def _rows(data: Iterator[list[Any]], source: _Source, weighted: bool) -> Iterator[Row]:
    for values in data:
        cells = ["?" if value is None else str(value) for value in values]
        yield source.line, cells + [source.weight] * weighted


def _declared(kind: str | list[str]) -> Declared:
    if isinstance(kind, list):
        return "categories"
    return "text" if kind == "STRING" else "numbers"


def _with_label(columns: list[Column]) -> list[Column]:
    named = [column for column in columns if bare(column.name) in LABEL_NAMES]
    if named or columns[-1].declared != "categories":
        return columns
    return [*columns[:-1], replace(columns[-1], role="label")]
