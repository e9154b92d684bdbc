"""From a file's bytes to its text: unpacking, encodings and line ends."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from typing import Any

from svmstudio.base.errors import InputError
from svmstudio.base.limits import check_file_size
from svmstudio.base.monitor import Monitor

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


def unpack(name: str, content: bytes, monitor: Monitor) -> bytes:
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


def decode(name: str, content: bytes, encoding: str | None) -> tuple[str, list[str]]:
    """The text, with every line ending in a line feed, and notes for the user."""
    notes = []
    chosen = encoding or _evident_encoding(content)
    try:
        text = content.decode(chosen or "utf-8")
    except (UnicodeError, LookupError) as error:
        if chosen:
            raise InputError(
                f"{name} cannot be read as {chosen} text. Give the right encoding with "
                "--encoding, such as utf-8, cp1252 or shift_jis."
            ) from error
        text = content.decode("cp1252", errors="replace")
        notes.append(
            f"{name} is not UTF-8 and was read as Windows-1252. "
            "If its letters look wrong, set --encoding."
        )
    start = text[:4096]
    if len(_CONTROLS.findall(start)) > len(start) / 50:
        raise InputError(f"{name} is not a table: it holds binary data. Save it as CSV or xlsx.")
    return tidy(text), notes


def tidy(text: str) -> str:
    for stray in "\ufeff\u200b\x00\x1a":
        text = text.replace(stray, "")
    # Python's csv module writes the first of these on Windows unless it is told not to.
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def lines_of(text: str, monitor: Monitor | None = None) -> Iterator[str]:
    """Each line with its ending, a block at a time, so that the text is never copied whole."""
    start = 0
    while start < len(text):
        if monitor is not None:
            monitor.step(start / len(text), "Reading rows")
        end = text.find("\n", start + _BLOCK // 8) + 1 or len(text)
        yield from io.StringIO(text[start:end], newline="\n")
        start = end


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
