"""Text for the user that names options, which each interface spells in its own way.

    Message("If the first row is data, use ", Option("header", False), ".")

reads `--no-header` in a command, “Header: No” in the window and `header=False` in Python.
An `InputError` takes the same parts.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Option:
    """A choice that the user can make, and perhaps the value to give it."""

    name: str  # as a Python keyword
    value: str | bool | None = None

    def as_flag(self) -> str:
        flag = f"--{'no-' * (self.value is False)}{self.name.replace('_', '-')}"
        return f"{flag} {self.value}" if isinstance(self.value, str) else flag

    def as_keyword(self) -> str:
        return f"`{self.name}`" if self.value is None else f"`{self.name}={self.value!r}`"


Spelling = Callable[[Option], str]


class Message(str):
    """As a plain string it names flags. So does any string made from it, as by an f-string:
    to keep its options, make it a part of another `Message`.
    """

    parts: tuple[str | Option, ...]

    def __new__(cls, *parts: str | Option) -> Self:
        message = super().__new__(cls, "".join(spelt(part, Option.as_flag) for part in parts))
        message.parts = parts
        return message


def sentences(*texts: str) -> Message:
    """The texts with spaces between them."""
    return Message(*[part for text in texts for part in (" ", text)][1:])


def options_in(text: str | Option) -> list[Option]:
    if isinstance(text, Message):
        return [option for part in text.parts for option in options_in(part)]
    return [text] if isinstance(text, Option) else []


def spelt(text: str | Option, spelling: Spelling) -> str:
    """Plain text, with any options in this spelling."""
    if isinstance(text, Message):
        return "".join(spelt(part, spelling) for part in text.parts)
    return spelling(text) if isinstance(text, Option) else text
