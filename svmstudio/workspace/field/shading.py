"""Each class's region in its colour: faint at the boundary, and full beyond the margin."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from svmstudio.base.arrays import Floats, Ints
from svmstudio.workspace.field.grid import Grid
from svmstudio.workspace.marks import Picture, Range
from svmstudio.workspace.palette import class_rgb

_FAINTEST, _FULLEST = 18, 56  # alpha, of 255
_SHADES = _FULLEST - _FAINTEST + 1


def shade(grid: Grid, winners: Ints, confidence: Floats, inks: list[int]) -> Picture:
    """The colours are translucent, so one picture suits light and dark backgrounds."""
    if not grid.is_even:
        even = np.ix_(grid.even_rows, grid.even_columns)
        winners, confidence = winners[even], confidence[even]
    entries = (confidence.clip(0, 1) * (_SHADES - 1)).astype(np.int32)
    entries += np.multiply(winners, _SHADES, dtype=np.int32, casting="unsafe")
    packed = _colour_table(tuple(inks)).take(entries, mode="clip")
    packed[np.isnan(confidence)] = 0
    rows, columns = packed.shape
    pixels = np.ascontiguousarray(packed).view(np.uint8).reshape(rows, columns, 4)
    return Picture(pixels, _outer_edges(grid.xs, columns), _outer_edges(grid.ys, rows))


@lru_cache(maxsize=8)
def _colour_table(inks: tuple[int, ...]) -> NDArray[np.uint32]:
    """Every shade of every class, with a pixel's four bytes as one number for a quick look-up."""
    table = np.empty((len(inks), _SHADES, 4), dtype=np.uint8)
    table[..., :3] = class_rgb(max(inks) + 1)[list(inks), np.newaxis]
    table[..., 3] = np.arange(_FAINTEST, _FULLEST + 1)
    return table.view(np.uint32).ravel()


def _outer_edges(lines: Floats, count: int) -> Range:
    """A node is the centre of its pixel."""
    half = (lines[-1] - lines[0]) / (count - 1) / 2
    return float(lines[0] - half), float(lines[-1] + half)
