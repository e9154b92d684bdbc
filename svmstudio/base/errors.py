"""The failures that users see. Each message gives the cause and the remedy."""

import importlib
from collections.abc import Iterable
from types import ModuleType

from svmstudio.base.messages import Message, Option


class StudioError(ValueError):
    """A failure whose message is shown to the user as it is, with no traceback."""

    def __init__(self, *parts: str | Option) -> None:
        super().__init__(Message(*parts))

    @property
    def message(self) -> Message:
        return Message(*self.args)


class InputError(StudioError):
    """A file, a setting or an argument cannot be used."""


class InfeasibleError(InputError):
    """A setting asks more than these rows allow, as a ν that is too large does."""


class NoSolutionError(StudioError):
    """The input is valid, but no model answers it."""


class NotSeparableError(NoSolutionError):
    """No hard margin exists. `witness` lists the rows, counted from 0, that prove it."""

    sides: tuple[object, ...] = ()  # the two classes, where they are known

    def __init__(self, message: str, witness: Iterable[int] = ()) -> None:
        super().__init__(message)
        self.witness = sorted(int(row) for row in witness)


class Cancelled(Exception):
    """The user stopped the work."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f"This needs the '{extra}' extra, which is not installed. "
            f'In the project\'s folder, run: pip install ".[{extra}]"'
        ) from error
