"""Histograms of oriented gradients (Dalal and Triggs, 2005).

Angles are unsigned, and run from the x axis towards the y axis, which points down. Bin k is
centred on k·180°/bins, so an upright edge votes for bin 0 alone.
"""

import math
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from svmstudio.base.arrays import Floats
from svmstudio.base.compiling import compiled, compiled_sums
from svmstudio.detector.images import Pixels
from svmstudio.detector.model import Layout

Singles = NDArray[np.float32]

_CLIP = 0.2
# Added to a block's norm, for each pixel of a cell, so that faint noise is not magnified.
_FAINT = 0.004

Value = TypeVar("Value", bound=np.generic)


def block_grid(pixels: Pixels, layout: Layout) -> Singles:
    """The features of every block. A window's features are a slice of this."""
    cells = cell_histograms(pixels, layout.cell, layout.bins)
    return _normalised_blocks(cells, layout.block, _FAINT * layout.cell**2)


def cell_histograms(pixels: Pixels, cell: int, bins: int) -> Singles:
    """(rows, columns, bins). Each pixel shares its vote among two bins and four cells."""
    return _vote(_brightness(pixels), cell, bins)


def gradient_magnitudes(pixels: Pixels) -> Singles:
    planes = _brightness(pixels)
    magnitudes = np.empty(pixels.shape[:2], np.float32)
    angles = np.empty(pixels.shape[1], np.float32)
    for y in range(len(pixels)):
        _row_gradients(planes, y, magnitudes[y], angles)
    return magnitudes


def cut_patch(pixels: Pixels, window: Floats, layout: Layout) -> Pixels:
    """The window at the layout's size, and one cell round it, whose gradients also vote in it.

    Beyond the image the outermost pixels are repeated, as in the pyramid.
    """
    x, y, width, height = window
    zoom, ring = width / layout.width, layout.cell * width / layout.width
    left, top, right, bottom = x - ring, y - ring, x + width + ring, y + height + ring
    reach = math.ceil(zoom) + 1  # of the resampling filter
    stride = max(1, int(zoom / 8))  # bounds the memory that a huge window takes
    xs = np.arange(math.floor(left) - reach, math.ceil(right) + reach, stride)
    ys = np.arange(math.floor(top) - reach, math.ceil(bottom) + reach, stride)
    if min(xs[0], ys[0]) >= 0 and ys[-1] < pixels.shape[0] and xs[-1] < pixels.shape[1]:
        part = pixels[ys[0] : ys[-1] + 1 : stride, xs[0] : xs[-1] + 1 : stride]
    else:
        rows, columns = ys.clip(0, pixels.shape[0] - 1), xs.clip(0, pixels.shape[1] - 1)
        part = pixels[rows, columns[0] : columns[-1] + 1].take(columns - columns[0], axis=1)
    box = np.array([left - xs[0], top - ys[0], right - xs[0], bottom - ys[0]]) / stride
    size = layout.width + 2 * layout.cell, layout.height + 2 * layout.cell
    return np.asarray(Image.fromarray(part).resize(size, Image.Resampling.BILINEAR, tuple(box)))


def without_ring(patch: NDArray[Value], layout: Layout) -> NDArray[Value]:
    return patch[layout.cell : -layout.cell, layout.cell : -layout.cell]


def patch_features(patch: Pixels, layout: Layout) -> Singles:
    return block_grid(patch, layout)[1:-1, 1:-1].ravel()


def window_features(pixels: Pixels, windows: Floats, layout: Layout) -> Singles:
    rows = [patch_features(cut_patch(pixels, window, layout), layout) for window in windows]
    return np.array(rows, dtype=np.float32).reshape(len(windows), layout.features)


def _brightness(pixels: Pixels) -> Pixels:
    """One plane for each colour, with the outermost pixels repeated on every side."""
    # Not `np.pad`, which takes longer than all the rest of a window's features.
    planes = np.empty((3, pixels.shape[0] + 2, pixels.shape[1] + 2), np.uint8)
    planes[:, 1:-1, 1:-1] = pixels.transpose(2, 0, 1)
    planes[:, 0], planes[:, -1] = planes[:, 1], planes[:, -2]
    planes[:, :, 0], planes[:, :, -1] = planes[:, :, 1], planes[:, :, -2]
    return planes


@compiled
def _row_gradients(planes: Pixels, y: int, magnitudes: Singles, angles: Singles) -> None:
    """Of √brightness, in the colour where it is steepest. Angles are in half turns."""
    width = len(magnitudes)
    across, down = np.zeros(width, np.float32), np.zeros(width, np.float32)
    magnitudes[:] = 0
    for colour in range(3):
        above, below = planes[colour, y, 1:], planes[colour, y + 2, 1:]
        left, right = planes[colour, y + 1], planes[colour, y + 1, 2:]
        for x in range(width):
            dx = np.sqrt(np.float32(right[x])) - np.sqrt(np.float32(left[x]))
            dy = np.sqrt(np.float32(below[x])) - np.sqrt(np.float32(above[x]))
            squared = dx * dx + dy * dy
            steeper = squared > magnitudes[x]
            across[x] = dx if steeper else across[x]
            down[x] = dy if steeper else down[x]
            magnitudes[x] = squared if steeper else magnitudes[x]
    for x in range(width):
        magnitudes[x] = np.sqrt(magnitudes[x] * np.float32(1 / 255))
        dx, dy = across[x], down[x]
        # A polynomial is within 0.001° of the arctangent, and unlike it can be vectorised.
        t = min(abs(dx), abs(dy)) / max(abs(dx), abs(dy), np.float32(1e-20))
        s = t * t
        series = np.float32(0.0208351) * s - np.float32(0.0851330)
        series = (series * s + np.float32(0.1801410)) * s - np.float32(0.3302995)
        angle = t * (series * s + np.float32(0.9998660)) * np.float32(1 / np.pi)
        angle = np.float32(0.5) - angle if abs(dy) > abs(dx) else angle
        angles[x] = np.float32(1) - angle if dx * dy < 0 else angle


@compiled
def _vote(planes: Pixels, cell: int, bins: int) -> Singles:
    rows, columns = (planes.shape[1] - 2) // cell, (planes.shape[2] - 2) // cell
    width = columns * cell
    # A ring of spare cells takes the votes that fall outside, and two spare bins those past 180°.
    depth = bins + 2
    votes = np.zeros((rows + 2, (columns + 2) * depth), np.float32)
    line = np.empty((columns + 2) * depth, np.float32)
    magnitudes, angles = np.empty(width, np.float32), np.empty(width, np.float32)
    places = (np.arange(width) + 0.5) / cell + 0.5
    starts = (np.floor(places) * depth).astype(np.uint32)
    shares = (places - np.floor(places)).astype(np.float32)
    one, step = np.uint32(1), np.uint32(depth)
    for y in range(rows * cell):
        _row_gradients(planes, y, magnitudes, angles)
        line[:] = 0
        for x in range(width):
            position = angles[x] * np.float32(bins)
            lower = np.uint32(position)
            to_upper = magnitudes[x] * (position - np.float32(lower))
            to_lower = magnitudes[x] - to_upper
            at, share = starts[x] + lower, shares[x]
            line[at] += to_lower - to_lower * share
            line[at + one] += to_upper - to_upper * share
            line[at + step] += to_lower * share
            line[at + step + one] += to_upper * share
        place = (y + 0.5) / cell + 0.5
        above, below, share = votes[int(place)], votes[int(place) + 1], np.float32(place % 1)
        for k in range(len(line)):
            above[k] += line[k] - line[k] * share
            below[k] += line[k] * share
    cells = np.empty((rows, columns, bins), np.float32)
    for row in range(rows):
        for column in range(columns):
            start = (column + 1) * depth
            for k in range(bins):
                cells[row, column, k] = votes[row + 1, start + k]
            cells[row, column, 0] += votes[row + 1, start + bins]
    return cells


@compiled_sums
def _normalised_blocks(cells: Singles, block: int, faint: float) -> Singles:
    """L2-Hys: scale to unit length, clip the largest values, and scale again."""
    rows, columns, bins = cells.shape[0] - block + 1, cells.shape[1] - block + 1, cells.shape[2]
    depth = block * block * bins
    # Fewer values are each larger, so the clip keeps its ratio to an even histogram's.
    clip = np.float32(_CLIP * np.sqrt(36 / depth))
    blocks = np.empty((max(rows, 0), max(columns, 0), depth), np.float32)
    for row in range(rows):
        for column in range(columns):
            values = blocks[row, column]
            for down in range(block):
                for across in range(block):
                    for k in range(bins):
                        place = (down * block + across) * bins + k
                        values[place] = cells[row + down, column + across, k]
            total = np.float32(0)
            for k in range(depth):
                total += values[k] * values[k]
            factor = np.float32(1 / (np.sqrt(total) + faint))
            length = np.sqrt(total) * factor
            total = np.float32(0)
            for k in range(depth):
                values[k] = min(values[k] * factor, clip)
                total += values[k] * values[k]
            factor = np.float32(length / (np.sqrt(total) + 1e-12))
            for k in range(depth):
                values[k] *= factor
    return blocks
