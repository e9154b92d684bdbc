"""Measures a zipped workbook before it is parsed.

The parser holds a sheet as a full rectangle, so two distant cells could take all the memory.
"""

import io
import re
import zipfile
from collections.abc import Iterator

from svmstudio.base.limits import check_file_size
from svmstudio.base.monitor import Monitor
from svmstudio.data.tables.table import check_table_size

_BLOCK = 1 << 19
# Titles and a header stand above the rows that count.
_SPARE_ROWS = 100
_XLSX_CELL = re.compile(rb"""c\s(?:[^<>]*?\s)?r=["']([A-Za-z]{1,9})(\d{1,18})["'][^<>/]*>(?!</)""")
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)([\s/][^<>]*)?>")
_ODS_REPEAT = re.compile(rb"""-repeated=["'](\d{1,18})""")


def check_workbook(name: str, content: bytes, monitor: Monitor) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = archive.infolist()
        check_file_size(f"{name}, once unpacked,", sum(member.file_size for member in members))
        for member in members:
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
    return sum(
        (code - ord("A") + 1) * 26**place for place, code in enumerate(letters.upper()[::-1])
    )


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
