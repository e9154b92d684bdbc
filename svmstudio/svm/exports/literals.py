"""Numbers as text, for the exports."""

import textwrap
from collections.abc import Iterable

from svmstudio.data.tasks import Task

_LINE_LENGTH = 96

TITLES = {
    Task.CLASSIFICATION: "A support vector classifier",
    Task.ONE_CLASS: "A one-class support vector machine",
    Task.REGRESSION: "A support vector regression",
}


def number(value: float) -> str:
    """17 significant digits, which every correct parser turns back into the same float."""
    return format(value, ".17g")


def listed(values: Iterable[float], indent: int = 4) -> str:
    """Numbers separated by commas, in indented lines."""
    margin = " " * indent
    return textwrap.fill(
        ", ".join(map(number, values)),
        _LINE_LENGTH,
        initial_indent=margin,
        subsequent_indent=margin,
        break_on_hyphens=False,
    )
