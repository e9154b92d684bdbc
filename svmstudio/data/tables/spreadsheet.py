"""Workbooks: xlsx, xls and ods."""

import io
import re
import zipfile
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial, reduce
from itertools import islice
from typing import Any

from svmstudio.base.errors import InputError
from svmstudio.base.messages import Message, Option
from svmstudio.base.monitor import Monitor
from svmstudio.base.processes import in_own_process
from svmstudio.base.wording import find_name, listing, shown
from svmstudio.data.tables.grid import build_table, cell_text
from svmstudio.data.tables.table import ReadOptions, Row, Table, check_table_size, no_rows

_BLOCK = 1 << 19
# The library parses a sheet in one call, which nothing can interrupt.
_BYTES_FOR_OWN_PROCESS = 1_000_000
# Titles and a header stand above the rows that count.
_SPARE_ROWS = 100
_XLSX_CELL = re.compile(rb"""c\s(?:[^<>]*?\s)?r=["']([A-Za-z]{1,9})(\d{1,18})["'][^<>/]*>(?!</)""")
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)([\s/][^<>]*)?>")
_ODS_REPEAT = re.compile(rb"""-repeated=["'](\d{1,18})""")


def read(name: str, content: bytes, options: ReadOptions, monitor: Monitor) -> Table:
    if content.startswith(b"PK"):  # An xls sheet ends at 65,536 × 256, within the limits.
        _check_workbook(name, content, monitor.part(0, 0.15))
    monitor.step(None, f"Opening {name}")
    work = partial(_parse, name, content, options.sheet)
    is_large = len(content) > _BYTES_FOR_OWN_PROCESS
    with closing(in_own_process(work, monitor) if is_large else work()) as parts:
        sheet, others, height = next(parts)
        rows = _rows(parts, height, monitor.part(0.4, 0.8))
        table = build_table(name, rows, options, monitor.part(0.8, 1), "row")
    table = replace(table, sheets=(sheet, *others))
    if not others or options.sheet:
        return table
    choice = f"Read sheet '{shown(sheet)}'."
    note = Message(choice, " Use ", Option("sheet"), f" for {listing(others)}.")
    return replace(table, notes=(note, *table.notes))


def _choose_sheet(name: str, workbook: Any, wanted: str | None) -> tuple[Any, list[str]]:
    """The sheet asked for, or else the first visible one that holds a table; and the others."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    sheets.sort(key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
    names = tried = [sheet.name for sheet in sheets]
    if wanted is not None:
        index = find_name(wanted, names)
        if index is None:
            raise InputError(f"{name} has no sheet '{wanted}'. Use one of: {listing(names, 20)}.")
        tried = [names[index]]
    best = None
    for sheet in map(workbook.get_sheet_by_name, tried):
        if sheet.height > 2 and sheet.width > 1:  # not a cover or a page of remarks
            best = sheet
            break
        best = max(best or sheet, sheet, key=lambda each: each.height * each.width)
    if best is None or not best.height:
        raise no_rows(name)
    return best, [other for other in names if other != best.name]


def _parse(name: str, content: bytes, wanted: str | None) -> Generator[Any, None, None]:
    """First the sheet's name, the other sheets and its height; then its rows, in batches."""
    from python_calamine import CalamineWorkbook

    with CalamineWorkbook.from_filelike(io.BytesIO(content)) as workbook:
        sheet, others = _choose_sheet(name, workbook, wanted)
    yield sheet.name, others, sheet.end[0] + 1 if sheet.end else 1
    # The library gives the empty rows above the data here, so the count is the sheet's own.
    rows = enumerate((list(map(cell_text, values)) for values in sheet.iter_rows()), 1)
    while batch := list(islice(rows, 1 + 20_000 // sheet.width)):
        yield batch


def _rows(batches: Iterator[list[Row]], height: int, monitor: Monitor) -> Iterator[Row]:
    for batch in batches:
        monitor.step(batch[0][0] / height, "Reading rows")
        yield from batch


def _check_workbook(name: str, content: bytes, monitor: Monitor) -> None:
    """The parser holds a sheet as a rectangle, so two distant cells could take all the memory."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for member in archive.infolist():
            blocks = _blocks(archive, member, monitor)
            if member.filename == "content.xml":
                _check_ods(name, blocks)
            elif "worksheets/" in member.filename.lower():
                _check_xlsx(name, blocks)


def _blocks(archive: zipfile.ZipFile, member: zipfile.ZipInfo, monitor: Monitor) -> Iterator[bytes]:
    """The XML in pieces that end between tags."""
    with archive.open(member) as stream:
        rest = b""
        while block := stream.read(_BLOCK):
            monitor.step(stream.tell() / member.file_size, "Measuring the workbook")
            whole, bracket, rest = (rest + block).rpartition(b">")
            rest = rest[-_BLOCK:]
            yield whole + bracket


def _check_xlsx(name: str, blocks: Iterator[bytes]) -> None:
    height = width = 0
    for block in blocks:
        if cells := _XLSX_CELL.findall(block):
            letters, rows = map(set, zip(*cells, strict=True))
            height = max(height, *map(int, rows))
            width = max(width, *map(_column_number, letters))
            _check(name, height, width)


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, code: 26 * number + code - ord("A") + 1, letters.upper(), 0)


def _check_ods(name: str, blocks: Iterator[bytes]) -> None:
    row = column = width = 0
    for block in blocks:
        for tag, attributes in _ODS_TAG.findall(block):
            repeat = _ODS_REPEAT.search(attributes)
            count = int(repeat[1]) if repeat else 1
            if tag == b"table":
                row = width = 0
            elif tag == b"table-row":
                row, column = row + count, 0
            else:
                column += count
                if b"value" in attributes:
                    width = max(width, column)
                    _check(name, row, width)


def _check(name: str, height: int, width: int) -> None:
    check_table_size(name, max(height - _SPARE_ROWS, 1), width - 1)
