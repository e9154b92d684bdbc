"""Single windows, cut from an image at any place and size."""

import math
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from svmstudio.base.arrays import Floats
from svmstudio.detector.boxes import overlaps
from svmstudio.detector.hog import Singles, block_grid
from svmstudio.detector.images import Pixels
from svmstudio.detector.layout import Layout
from svmstudio.detector.model import Framing

Value = TypeVar("Value", bound=np.generic)

# A window whose box has a smaller IoU than this with every object is background.
BACKGROUND_OVERLAP = 0.3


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


def background_windows(
    size: tuple[int, int], objects: Floats, framing: Framing, count: int, seed: int
) -> Floats:
    """Up to `count` windows of random place and scale that miss the objects."""
    random = np.random.default_rng(seed)
    least = np.array([framing.layout.width, framing.layout.height])
    sizes = np.outer((size / least).min() ** random.random(4 * count), least)
    windows = np.hstack([random.random(sizes.shape) * (size - sizes), sizes])
    # An image of the window's own size has only one window to give.
    windows = windows[np.sort(np.unique(windows.round(), axis=0, return_index=True)[1])]
    overlap = overlaps(framing.objects_in(windows), objects).max(axis=1, initial=0)
    chosen: Floats = windows[overlap < BACKGROUND_OVERLAP][:count]
    return chosen
