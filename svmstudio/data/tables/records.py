"""JSON: a list of records, or one record on each line."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from svmstudio.base.errors import InputError
from svmstudio.base.monitor import Monitor
from svmstudio.data.tables.grid import cell_text, table_of_rows
from svmstudio.data.tables.table import ReadOptions, Table, check_table_size

_REMARK = re.compile(r"(?m)^[ \t]*(```|//|#).*")
_NEXT = re.compile(r"[^\s,]")


def recognises(text: str) -> bool:
    return bool(re.match(r'\s*(\{\s*"|\[\s*[\[\]{])', _REMARK.sub("", text[:9999])))


def read(name: str, text: str, options: ReadOptions, monitor: Monitor) -> Table:
    text = _REMARK.sub("", text)
    # Decoded twice, for the names and then the values, so that the records are never all held.
    quoted: dict[str, bool] = {}
    for count, (_, record) in enumerate(_records(name, text, monitor.part(0, 0.4)), 1):
        quoted |= {key: isinstance(value, str) for key, value in record if not quoted.get(key)}
        check_table_size(name, count, len(quoted) - 1)
    records = ((at, dict(record)) for at, record in _records(name, text, monitor.part(0.4, 0.8)))
    rows = ((at, [cell_text(record.get(key)) for key in quoted]) for at, record in records)
    table = table_of_rows(name, list(quoted), rows, options, monitor.part(0.8, 1))
    columns = (replace(c, quoted=q) for c, q in zip(table.columns, quoted.values(), strict=True))
    return replace(table, columns=tuple(columns), unit="record")


def _records(name: str, text: str, monitor: Monitor) -> Iterator[tuple[int, list[tuple[str, Any]]]]:
    try:
        for number, record in enumerate(_values(text, monitor), 1):
            if not isinstance(record, dict) or str(record.get("format")).startswith("svmstudio"):
                raise InputError(
                    f"{name} is not a table: it holds JSON that is no list of records, such as a "
                    'model or a project. Write rows as [{"x": 1, "class": "a"}, ...].'
                )
            yield number, list(_flattened("", record))
    except (json.JSONDecodeError, RecursionError) as error:
        line = getattr(error, "lineno", 1)
        raise InputError(f"{name}, line {line}: this is not valid JSON. Check it there.") from error


def _values(text: str, monitor: Monitor) -> Iterator[Any]:
    decode = json.JSONDecoder(parse_int=_whole, strict=False).raw_decode
    in_list = bool(re.match(r"\s*\[", text))
    end = first = text.index("[") + 1 if in_list else 0
    while (found := _NEXT.search(text, end)) or in_list:
        start, is_first = found.start() if found else len(text), end == first
        if in_list and text.startswith("]", start):
            in_list, end = False, start + 1
            continue
        monitor.step(start / len(text), "Reading records")
        value, end = decode(text, start)
        yield from _unwrapped(value) if is_first and not _NEXT.search(text, end) else [value]


def _unwrapped(document: Any) -> list[Any]:
    """The records of {"data": [...]}, or of a list or an object for each column."""
    if not isinstance(document, dict) or "format" in document or not document:
        return [document]
    parts = list(document.values())
    lists = [part for part in parts if isinstance(part, list) and part]
    if tables := [part for part in lists if isinstance(part[0], dict)]:
        return max(tables, key=len)
    if len(lists) == len(parts) and len(set(map(len, lists))) == 1:
        return [dict(zip(document, row, strict=True)) for row in zip(*lists, strict=True)]
    if all(isinstance(part, dict) for part in parts):
        return [{key: part.get(row) for key, part in document.items()} for row in parts[0]]
    return [document]


def _whole(digits: str) -> int | float:
    return int(digits) if len(digits) < 400 else float(digits)


def _flattened(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    if not isinstance(value, dict | list):
        yield key, value
        return
    for inner, part in value.items() if isinstance(value, dict) else enumerate(value, 1):
        yield from _flattened(f"{key}.{inner}" if key else str(inner), part)
