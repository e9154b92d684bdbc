"""Keeps a fault in painting from ending the program."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from svmstudio.gui.drawing.marks_item import MarksItem


@contextmanager
def reporting_faults() -> Iterator[None]:
    """PySide crashes if an item's `paint` raises and the scene goes on to paint another."""
    try:
        yield
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)


class GuardedMarksItem(MarksItem):
    def paint(self, *arguments: Any) -> None:
        with reporting_faults():
            super().paint(*arguments)
