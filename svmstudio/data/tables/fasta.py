"""FASTA: a line that starts with > names each sequence, and must also give its class."""

import re
from collections.abc import Iterator
from dataclasses import replace

from svmstudio.base.monitor import Monitor
from svmstudio.data.strings import Kind
from svmstudio.data.tables.grid import table_of_rows
from svmstudio.data.tables.table import ReadOptions, Table, check_table_size

_START = re.compile(r"\s*((;|#|```).*\n\s*)*(>.*\n\s*)+(\d+ +)?[A-Za-z*.-][A-Za-z* .-]*(\n|\Z)")
_RECORD = re.compile(r"(?m)^[^\S\n]*>(.*)((?:\n(?![^\S\n]*>).*)*+)")
# Remarks, and the numbers that GenBank puts before a sequence's lines.
_NO_SYMBOLS = re.compile(r"(?m)^(;|#|```).*|\b\d+\b|\s")
_NAMED_FIELD = re.compile(r"\[([^=\]]+)=([^\]]*)\]|(\w+)=([^\s|]+)")
_MOST_FIELDS = 20


def recognises(text: str) -> bool:
    return bool(_START.match(text))


def read(name: str, text: str, options: ReadOptions, monitor: Monitor) -> Table:
    records = [(line, _fields(title), body) for line, title, body in _records(name, text, monitor)]
    keys = list(dict.fromkeys(key for _, fields, _ in records for key in fields))[:_MOST_FIELDS]
    rows = ((line, [*(f.get(key, "") for key in keys), body]) for line, f, body in records)
    table = table_of_rows(name, [*keys, "sequence"], rows, options, monitor)
    sequences = replace(table.columns[-1], kind=Kind.SEQUENCE)
    return replace(table, columns=(*table.columns[:-1], sequences))


def _records(name: str, text: str, monitor: Monitor) -> Iterator[tuple[int, str, str]]:
    line, start = 1, 0
    for count, record in enumerate(_RECORD.finditer(text), 1):
        check_table_size(name, count, 1)
        monitor.step(record.start() / len(text), "Reading rows")
        line, start = line + text.count("\n", start, record.start()), record.start()
        yield line, record[1].rstrip(), _NO_SYMBOLS.sub("", record[2])


def _fields(title: str) -> dict[str, str]:
    """As in `>s1 promoter`, `>s1|promoter`, `>s1 class=promoter` or `>promoter_1`."""
    named = {(m[1] or m[3]): (m[2] or m[4] or "") for m in _NAMED_FIELD.finditer(title)}
    rest = _NAMED_FIELD.sub("", title).strip()
    first, *others = rest.split("|") if "|" in rest else rest.split(None, 1) or [""]
    if not others and not named:
        others = [re.sub(r"[\W_]*\d+$", "", first)]
    fields = {f"field {number}": field.strip() for number, field in enumerate(others, 2)}
    return fields if others == [first] else {"id": first.strip(), **fields, **named}
