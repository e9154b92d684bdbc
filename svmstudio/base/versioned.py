"""JSON files that say what they are and which version of their format they use."""

import codecs
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from svmstudio.base.errors import InputError
from svmstudio.base.files import read_bytes, write_bytes
from svmstudio.base.limits import check_size_to_write

Body = TypeVar("Body", bound=msgspec.Struct)
Restored = TypeVar("Restored")

_PREFIX = "svmstudio-"


class _Envelope(msgspec.Struct):
    format: str = ""
    version: int = 0


@dataclass(frozen=True)
class VersionedFormat(Generic[Body]):
    """A file that holds `format` and `version`, followed by the fields of `body`."""

    kind: str  # as messages name it: "model", "project"
    version: int
    body: type[Body]

    def encode(self, body: Body) -> bytes:
        """One line for each field: readable at the top, and compact where the numbers are."""
        fields = {"format": _PREFIX + self.kind, "version": self.version}
        fields |= msgspec.structs.asdict(body)
        encode = msgspec.json.encode
        lines = (b"  %b: %b" % (encode(key), encode(value)) for key, value in fields.items())
        return b"{\n%b\n}\n" % b",\n".join(lines)

    def decode(self, content: bytes, name: str, restore: Callable[[Body], Restored]) -> Restored:
        """`restore` builds the result, and raises ValueError where the body contradicts itself."""
        content = content.removeprefix(codecs.BOM_UTF8)
        if not looks_like_json(content):
            raise self._foreign(name, "it is empty" if not content.strip() else "it is not JSON")
        try:
            self._check_header(msgspec.json.decode(content, type=_Envelope), name)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise self._damaged(name, error) from error
        try:
            return restore(msgspec.json.decode(content, type=self.body))
        except (msgspec.DecodeError, ValueError, OverflowError) as error:
            raise self._damaged(name, error) from error

    def read(self, path: Path, restore: Callable[[Body], Restored]) -> Restored:
        return self.decode(read_bytes(path), path.name, restore)

    def write(self, path: Path, body: Body) -> None:
        content = self.encode(body)
        check_size_to_write(self.kind, len(content))
        write_bytes(path, content)

    def recognises(self, start: bytes) -> bool:
        """Whether a file that starts with these bytes claims to be of this kind."""
        claim = re.search(rb'"format"\s*:\s*"([^"]*)"', start) if looks_like_json(start) else None
        return claim is not None and claim[1] == (_PREFIX + self.kind).encode()

    def _check_header(self, header: _Envelope, name: str) -> None:
        if not header.format.startswith(_PREFIX):
            raise self._foreign(name, "another program wrote it")
        kind = header.format.removeprefix(_PREFIX)
        if kind != self.kind:
            raise self._foreign(name, f"it is a {kind[:40]} file")
        if header.version > self.version:
            raise InputError(
                f"{name} is from a newer version of SVM Studio: its format is version "
                f"{header.version}, and this release reads up to {self.version}. "
                "Update SVM Studio to open it."
            )
        if header.version < 1:
            raise self._damaged(name, "it states no valid `version`")

    def _foreign(self, name: str, reason: str) -> InputError:
        return InputError(
            f"{name} is not an SVM Studio {self.kind}: {reason}. Choose a {self.kind} file."
        )

    def _damaged(self, name: str, cause: object) -> InputError:
        return InputError(
            f"{name} is damaged: {str(cause).rstrip('.')}. "
            f"Use another copy of it, or save the {self.kind} again."
        )


def looks_like_json(content: bytes) -> bool:
    return content[:4096].removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{")


def require(holds: object, fault: str) -> None:
    """For `restore` functions. `fault` completes the sentence "The file is damaged: ..."."""
    if not holds:
        raise ValueError(fault)
