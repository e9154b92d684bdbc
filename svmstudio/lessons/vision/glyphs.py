"""Draws HOG features and weights: in each cell, a stroke along the edge that each bin sees."""

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.detector.layout import Layout

_GLYPH = 21  # pixels along a cell's side


def cell_totals(values: Floats, layout: Layout) -> Floats:
    """(rows, columns, bins): a window's values, summed over the blocks that share each cell."""
    rows, columns, _ = layout.shape
    blocks = values.reshape(rows, columns, layout.block, layout.block, layout.bins)
    cells = np.zeros((layout.height // layout.cell, layout.width // layout.cell, layout.bins))
    for down, across in np.ndindex(layout.block, layout.block):
        cells[down : down + rows, across : across + columns] += blocks[:, :, down, across]
    return cells


def cell_means(values: Floats, layout: Layout) -> Floats:
    return cell_totals(values, layout) / cell_totals(np.ones(layout.features), layout)


def glyph_image(cells: Floats, brightest: float) -> Floats:
    """Brightnesses from 0 to 1, with the first row on top. Negative values are not drawn."""
    rows, columns, bins = cells.shape
    angles = (np.arange(bins) * np.pi / bins)[:, np.newaxis, np.newaxis]
    y, x = np.indices((_GLYPH, _GLYPH)) - _GLYPH // 2
    # A stroke is square to its gradient, so it fades with the distance along the gradient.
    strokes = (1.3 - np.abs(x * np.cos(angles) + y * np.sin(angles))).clip(0, 1)
    strokes *= np.hypot(x, y) < _GLYPH / 2 - 1
    strengths = (cells / (brightest or 1.0)).clip(0, 1)
    tiles = (strengths[..., np.newaxis, np.newaxis] * strokes).max(axis=2)
    image: Floats = tiles.transpose(0, 2, 1, 3).reshape(rows * _GLYPH, columns * _GLYPH)
    return image
