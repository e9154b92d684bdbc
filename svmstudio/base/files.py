"""Reading within the size limit, writing that never leaves half a file, and our own resources."""

import errno
import os
import secrets
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from svmstudio.base.errors import InputError
from svmstudio.base.limits import MAX_FILE_BYTES, check_file_size

_PACKAGE = Path(__file__).resolve().parent.parent
_RETRY_SECONDS = (0.02, 0.1, 0.3)


def read_bytes(path: Path, limit: int | None = None) -> bytes:
    """`limit` is for a kind of file that is far smaller than a table, and is never a pipe."""
    try:
        size = path.stat().st_size
        if limit is not None and (size > limit or not path.is_file()):
            raise InputError(f"{path.name} is not a file of up to {limit:,} bytes. Use another.")
        check_file_size(path.name, size)
        with path.open("rb") as stream:
            # A pipe or a device reports no size, so its read is bounded instead.
            content = stream.read() if size else stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {_reason(error)}. Check the name and the permissions."
        ) from error
    check_file_size(path.name, len(content))
    return content


def file_stamp(path: Path) -> str:
    """Changes whenever the file is written. Empty where there is no file."""
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns}"


@contextmanager
def atomic_writer(path: Path) -> Iterator[BinaryIO]:
    """A stream whose content replaces `path` only once all of it is on the disk."""
    try:
        if path.exists() and not path.is_file():
            # A pipe or a device must be written to, never replaced.
            with path.open("wb") as stream:
                yield stream
        else:
            yield from _replace_when_whole(path.resolve())
    except OSError as error:
        remedy = "Choose another folder or name, or make room."
        if sys.platform == "win32" and isinstance(error, PermissionError):
            remedy = "Close it in any other program, such as Excel, or choose another name."
        raise InputError(
            f"Cannot write {path}: {_reason(error)}. Any earlier file of that name is unchanged. "
            + remedy
        ) from error


def write_bytes(path: Path, content: bytes) -> None:
    with atomic_writer(path) as stream:
        stream.write(content)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def _replace_when_whole(target: Path) -> Iterator[BinaryIO]:
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError("the file is read-only")
    draft = target.with_name(f".svmstudio-{secrets.token_hex(6)}.tmp")
    try:
        with draft.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        with suppress(OSError):
            shutil.copymode(target, draft)
        _replace(draft, target)
    finally:
        with suppress(OSError):
            draft.unlink()


def _replace(draft: Path, target: Path) -> None:
    """Windows refuses while either is open, as a virus scanner or a sync client has it briefly."""
    for seconds in _RETRY_SECONDS if sys.platform == "win32" else ():
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(seconds)
    draft.replace(target)


def is_broken_pipe(error: BaseException) -> bool:
    """Windows reports it as an invalid argument."""
    is_invalid = isinstance(error, OSError) and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or (sys.platform == "win32" and is_invalid)


def _reason(error: OSError) -> str:
    return (error.strerror or str(error)).lower()


def resource_path(*parts: str) -> Path:
    # A wheel holds the folder inside the package; a checkout holds it beside the package.
    packaged = _PACKAGE / "resources"
    root = packaged if packaged.is_dir() else _PACKAGE.parent / "resources"
    return root.joinpath(*parts)
