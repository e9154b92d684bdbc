"""The one reader that the window and the commands share. A file's content decides its format."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from svmstudio.base.errors import InputError
from svmstudio.base.files import read_bytes
from svmstudio.base.limits import check_file_size
from svmstudio.base.messages import Message, Option
from svmstudio.base.monitor import Monitor
from svmstudio.data.tables import delimited, libsvm, orange, spreadsheet, weka
from svmstudio.data.tables.datasets import Imported, Selection, to_dataset
from svmstudio.data.tables.matching import Matched, Schema, match_rows
from svmstudio.data.tables.table import ReadOptions, Table, check_table_size

_OTHER_SUFFIXES = ("xlsx", "xlsm", "xls", "ods", "gz", "bz2", "xz")
_NOT_TABLES = {
    r'\s*(\{\s*"|\[\s*[\[{])': "JSON, such as a model or a project",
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
# UTF-32 comes first because its little-endian mark starts with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_CONTROLS = re.compile(r"[\x01-\x08\x0e-\x19]")


@dataclass(frozen=True)
class TextFormat:
    suffixes: tuple[str, ...]
    recognises: Callable[[str], bool]
    read: Callable[[str, str, ReadOptions, Monitor], Table]


# The first that recognises a text reads it.
TEXT_FORMATS = (
    TextFormat(("arff",), weka.recognises, weka.read),
    TextFormat(("tab",), orange.recognises, orange.read),
    TextFormat(("libsvm", "svm", "t"), libsvm.recognises, libsvm.read),
    TextFormat(("csv", "tsv", "txt", "dat", "data"), lambda text: True, delimited.read),
)


def table_patterns() -> str:
    suffixes = [suffix for known in reversed(TEXT_FORMATS) for suffix in known.suffixes]
    return " ".join(f"*.{suffix}" for suffix in (*suffixes, *_OTHER_SUFFIXES))


def read_table(
    path: Path, options: ReadOptions | None = None, monitor: Monitor | None = None
) -> Table:
    options, monitor = options or ReadOptions(), monitor or Monitor()
    monitor.step(0, f"Reading {path.name}")
    content = _unpack(path.name, read_bytes(path), monitor)
    if spreadsheet.recognises(content):
        return spreadsheet.read(path.name, content, options, monitor)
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
    first_line_end = text.find("\n") % (len(text) + 1)
    check_table_size(name, 1, max(text.count(mark, 0, first_line_end) for mark in ",;\t|:"))
    known = next(known for known in TEXT_FORMATS if known.recognises(text))
    return known.read(name, text, options or ReadOptions(), monitor or Monitor())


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
    names = tuple(feature.name for feature in schema.features)
    options = replace(options or ReadOptions(), expected_names=names)
    return match_rows(read_table(path, options, monitor), schema, impute)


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
    notes: list[str] = []
    chosen = encoding or _evident_encoding(content)
    try:
        text = content.decode(chosen or "utf-8")
    except (UnicodeError, LookupError) as error:
        if chosen:
            raise InputError(
                f"{name} cannot be read as {chosen} text. Give the right encoding with ",
                Option("encoding"),
                ", such as utf-8, cp1252 or shift_jis.",
            ) from error
        text = content.decode("cp1252", errors="replace")
        guess = f"{name} is not UTF-8 and was read as Windows-1252."
        notes.append(Message(guess, " If its letters look wrong, set ", Option("encoding"), "."))
    start = text[:4096]
    if len(_CONTROLS.findall(start)) > len(start) / 50:
        raise InputError(f"{name} is not a table: it holds binary data. Save it as CSV or xlsx.")
    return text, notes


def _tidy(text: str) -> str:
    """Without invisible marks, and with every line ending in a line feed."""
    for stray in "\ufeff\u200b\x00\x1a":
        text = text.replace(stray, "")
    # Python's csv module writes the first of these on Windows unless it is told not to.
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _evident_encoding(content: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if content.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows as a zero beside each digit and separator.
    even, odd = content[0:400:2], content[1:400:2]
    if odd.count(0) > len(odd) / 2 and even.count(0) < len(even) / 10:
        return "utf-16-le"
    if even.count(0) > len(even) / 2 and odd.count(0) < len(odd) / 10:
        return "utf-16-be"
    return None
