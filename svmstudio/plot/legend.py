"""Which marks a legend lists."""

from collections.abc import Iterable
from dataclasses import fields

import numpy as np

from svmstudio.plot.marks import Area, Arrow, Heatmap, Lines, Mark, Markers

Keyed = Markers | Lines | Area | Arrow
SOME = " (some)"  # ends the name of marks that were thinned out


def legend_entries(marks: Iterable[Mark]) -> list[Keyed]:
    """The first mark of each name: the classes' points, then the rest in drawing order."""
    named: dict[tuple[bool, str], Keyed] = {}
    for mark in marks:
        if isinstance(mark, Keyed) and mark.legend:
            # A class may be called "boundary" too.
            named.setdefault((is_class(mark), mark.legend), mark)
    # Of several pictures that share a legend, only some may have been thinned.
    kept = (
        mark for (kind, name), mark in named.items() if kind or (kind, name + SOME) not in named
    )
    return sorted(kept, key=lambda mark: not is_class(mark))


def colour_bar(marks: Iterable[Mark]) -> Heatmap | None:
    return next((mark for mark in marks if isinstance(mark, Heatmap) and mark.legend), None)


def swatch_size(markers: Markers) -> float:
    """Tiny markers are enlarged in a legend, and huge ones reduced."""
    return 12.0 if isinstance(markers.size, np.ndarray) else min(max(markers.size, 9.0), 13.0)


def fingerprint(entry: Keyed) -> tuple[object, ...]:
    """Equal for entries that look the same in a legend, wherever their marks lie."""
    placing = ("points", "tail", "head", "size")
    style = (getattr(entry, field.name) for field in fields(entry) if field.name not in placing)
    return (*style, swatch_size(entry) if isinstance(entry, Markers) else None)


def is_class(mark: Keyed) -> bool:
    return isinstance(mark, Markers) and not isinstance(mark.ink, str) and not mark.hollow
