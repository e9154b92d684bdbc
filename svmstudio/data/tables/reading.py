"""The one reader that the window and the commands share. A file's content decides its format."""

import bz2
import gzip
import io
import lzma
import math
import re
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from svmstudio.base.errors import Cancelled, InputError
from svmstudio.base.files import read_bytes
from svmstudio.base.limits import check_file_size
from svmstudio.base.messages import Message, Option
from svmstudio.base.monitor import Monitor
from svmstudio.base.wording import listing
from svmstudio.data.tables import binary, delimited, fasta, libsvm, records, spreadsheet, weka
from svmstudio.data.tables.datasets import Imported, to_dataset
from svmstudio.data.tables.grid import build_table
from svmstudio.data.tables.matching import (
    Matched,
    Schema,
    expecting,
    has_features_in_rows,
    match_rows,
)
from svmstudio.data.tables.pace import small_pages
from svmstudio.data.tables.table import ReadOptions, Selection, Table, check_table_size

_PATTERNS = (
    "*.csv *.tsv *.txt *.dat *.data *.libsvm *.svm *.t *.tab *.gct *.arff *.json *.jsonl *.ndjson "
    "*.fasta *.fa *.xlsx *.xlsm *.xls *.ods *.parquet *.npz *.mat *.gz *.bz2 *.xz *.zip"
)
_NOT_TABLES = {
    r"(?i)\s*<(\?xml|!doctype|html|svg)": "a web page or XML",
    r"svm_type \w+": "a LIBSVM model",
    r"%PDF-": "a PDF document",
}

_BLOCK = 1 << 20
_PACKINGS: dict[bytes, Callable[[io.BytesIO], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_ZIP = b"PK\x03\x04"
_NO_DATA = re.compile(r"(?i)/$|(^|/)(__MACOSX|\.|readme|licen[cs]e)")
_CONTROLS = re.compile(r"[\x01-\x08\x0e-\x19]")

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
_ENCODING = Option("encoding")

# By how a file starts: its reader, and the words for one that the reader's library refuses.
BINARY_FORMATS = {
    rb"PAR1\x15": (binary.read_parquet, "Parquet: it is damaged. Save it again"),
    rb"MATLAB \d": (binary.read_mat, "MATLAB data: it is damaged, or -v7.3. Save it with -v7"),
    rb"(?s)PK\x03\x04.{26}[\w .-]+?\.npy": (
        binary.read_npz,
        "numpy arrays: it is damaged, or holds Python objects. Save numbers and text only",
    ),
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": (
        spreadsheet.read,
        "a spreadsheet: it is damaged, protected by a password, or another kind of archive. "
        "Save it again as xlsx, ods or CSV",
    ),
}
# The first that recognises a text reads it, and any other text is delimited.
TEXT_FORMATS = (records, weka, fasta, libsvm)


def table_patterns() -> str:
    return _PATTERNS


@small_pages()
def read_table(
    path: Path, options: ReadOptions | None = None, monitor: Monitor | None = None
) -> Table:
    options, monitor = options or ReadOptions(), monitor or Monitor()
    monitor.step(0, f"Reading {path.name}")
    content = _unpack(path.name, _unzip(path.name, read_bytes(path)), monitor)
    for start, (read, fault) in BINARY_FORMATS.items():
        if re.match(start, content):
            try:
                table = read(path.name, content, options, monitor)
            except (InputError, Cancelled, KeyboardInterrupt, MemoryError):
                raise
            except BaseException as error:  # A panic in a library's Rust code is no Exception.
                raise InputError(f"{path.name} cannot be opened as {fault}.") from error
            return _turned(table, options, monitor) if read is binary.read_parquet else table
    text, notes = _decode(path.name, content, options.encoding)
    del content
    table = read_text(path.name, text, options, monitor)
    return replace(table, notes=(*notes, *table.notes))


def read_text(
    name: str, text: str, options: ReadOptions | None = None, monitor: Monitor | None = None
) -> Table:
    """A table from text in any of the formats, such as cells copied from a spreadsheet."""
    text = _tidy(text)
    for pattern, what in _NOT_TABLES.items():
        if re.match(pattern, text):
            raise InputError(
                f"{name} is not a table: it holds {what}. "
                "Use a CSV, spreadsheet, LIBSVM, ARFF or Orange file of rows."
            )
    options, monitor = options or ReadOptions(), monitor or Monitor()
    if not records.recognises(text):
        first_line_end = text.find("\n") % (len(text) + 1)
        check_table_size(name, 1, max(text.count(mark, 0, first_line_end) for mark in ",;\t|:"))
    for known in TEXT_FORMATS:
        if known.recognises(text):
            return _turned(known.read(name, text, options, monitor), options, monitor)
    return delimited.read(name, text, options, monitor)


def load_dataset(
    path: Path,
    selection: Selection | None = None,
    options: ReadOptions | None = None,
    monitor: Monitor | None = None,
) -> Imported:
    monitor = monitor or Monitor()
    table = read_table(path, options, monitor.part(0, 0.85))
    return to_dataset(table, selection, monitor.part(0.85, 1))


def read_rows(
    path: Path,
    schema: Schema,
    impute: bool,
    options: ReadOptions | None = None,
    monitor: Monitor | None = None,
) -> Matched:
    """The rows of a file, encoded for the model or the training data `schema`."""
    return match_rows(read_table_for(path, schema, options, monitor), schema, impute)


def read_table_for(
    path: Path, schema: Schema, options: ReadOptions | None, monitor: Monitor | None
) -> Table:
    """With the layout that the features' names show."""
    table = read_table(path, options := expecting(schema, options), monitor)
    if options.transpose or not has_features_in_rows(table, schema):
        return table
    table = read_table(path, replace(options, transpose=True), monitor)
    note = f"The rows of {path.name} name the features, so each column was read as a sample."
    return replace(table, notes=(note, *table.notes))


def _turned(table: Table, options: ReadOptions, monitor: Monitor) -> Table:
    """Transposed if that is asked for, where the format's own reader cannot do it."""
    if not options.transpose:
        return table
    if table.sparse:
        fault = f"{table.name} is LIBSVM data, which has a label on each line. Do without "
        raise InputError(fault, Option("transpose"), ".")
    columns = sorted(table.columns, key=lambda column: column.role != "id")
    rows = ((n, [c.name, *c.texts().tolist()]) for n, c in enumerate(columns, 1))
    return build_table(table.name, rows, replace(options, transpose=False), monitor, "column")


def _unzip(name: str, content: bytes) -> bytes:
    """The one table in a zip file. A workbook, an .npz or any other file is left as it is."""
    if not content.startswith(_ZIP):
        return content
    with suppress(zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, UnicodeError):
        archive = zipfile.ZipFile(io.BytesIO(content))
        check_file_size(f"{name}, once unpacked,", sum(one.file_size for one in archive.infolist()))
        files = [file for file in archive.namelist() if not _NO_DATA.search(file)]
        if not any(re.search(r"\.(xml|npy)$", file) for file in files):
            tables = [
                file for file in files if f"*{Path(file).suffix.lower()}" in _PATTERNS.split()
            ]
            if len(tables := tables or files) == 1:
                return archive.read(tables[0])
            raise InputError(
                f"{name} holds {listing(tables) or 'no table'}. Unpack it, and open one table."
            )
    return content


def _unpack(name: str, content: bytes, monitor: Monitor) -> bytes:
    """The content of a gzip, bzip2 or xz file; any other file as it is."""
    opener = next((way for magic, way in _PACKINGS.items() if re.match(magic, content)), None)
    if opener is None:
        return content
    try:
        # Measured before it is kept, so that a file past the limit never takes the memory.
        with opener(io.BytesIO(content)) as stream:
            while stream.read(_BLOCK):
                check_file_size(f"{name}, once unpacked,", stream.tell())
                monitor.step(None, f"Unpacking {name}")
        with opener(io.BytesIO(content)) as stream:
            return bytes(stream.read())
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{name} is a damaged archive. Copy or pack it again.") from error


def _decode(name: str, content: bytes, encoding: str | None) -> tuple[str, list[str]]:
    """The text, and notes for the user."""
    if encoding is None:
        # The library judges text as prose, and would prefer a garbled reading of some tables to
        # valid UTF-8. Shown too little to judge, it takes the first encoding that fits.
        found = from_bytes(
            content, cp_isolation=_ENCODINGS, steps=1, chunk_size=1, threshold=math.inf
        ).best()
        text = str(found)
    else:
        try:
            text, found = content.decode(encoding), None
        except (UnicodeError, LookupError) as error:
            fault = f"{name} cannot be read as {encoding} text. Give the right encoding with "
            raise InputError(fault, _ENCODING, ", such as utf-8, cp1252 or shift_jis.") from error
    start, notes = text[:4096], list[str]()
    if len(_CONTROLS.findall(start)) > len(start) / 50:
        fault = f"{name} is not a table: it holds binary data. Save it as CSV or xlsx"
        raise InputError(fault, ", or if it is text, set ", _ENCODING, ".")
    if "\0" in start:
        doubt = f"The zero bytes in {name} were dropped. If it is UTF-16, set "
        notes.append(Message(doubt, _ENCODING, " to utf-16-le or utf-16-be."))
    elif found and found.encoding in ("cp1252", "latin_1"):
        doubt = f"{name} is not UTF-8 and was read as Windows-1252. If its letters look wrong, set "
        notes.append(Message(doubt, _ENCODING, "."))
    return text, notes


def _tidy(text: str) -> str:
    """Without invisible marks, and with every line ending in a line feed."""
    for stray in "\ufeff\u200b\x00\x1a":
        text = text.replace(stray, "") if stray in text else text  # The search is quicker.
    # Python's csv module writes the first of these on Windows unless it is told not to.
    for ending in ("\r\r\n", "\r\n", "\r") if "\r" in text else ():
        text = text.replace(ending, "\n")
    return text
