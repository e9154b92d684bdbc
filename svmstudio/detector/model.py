"""A detector and its file: its features' layout, its object's place in the window, its weights."""

from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.errors import InputError
from svmstudio.base.versioned import VersionedFormat, require
from svmstudio.detector.boxes import background_rows, centred, centres

# By name: the orientation bins, and the cells along each side of a block.
STYLES = {"dalal-triggs": (9, 2), "lecture": (8, 1)}
MAX_FEATURES = 40_000

# The part of each side of the window that is left as context round the object.
MARGIN = 0.125
MAX_MAGNIFICATION = 3.0
_LARGEST_WEIGHT = 1e30  # Windows are scored in single precision.


@dataclass(frozen=True)
class Layout:
    """Dalal and Triggs's by default: 15 × 7 blocks of 2 × 2 cells with 9 bins, 3,780 features."""

    width: int = 64
    height: int = 128
    cell: int = 8  # pixels along each side; also the step of the sliding window
    bins: int = 9
    block: int = 2

    def __post_init__(self) -> None:
        if not (2 <= self.cell <= 32 and 2 <= self.bins <= 36 and 1 <= self.block <= 2):
            raise InputError(
                "A cell must be 2 to 32 pixels wide with 2 to 36 bins, and a block 1 or 2 cells."
            )
        if any(side % self.cell or side < 3 * self.cell for side in (self.width, self.height)):
            raise InputError(
                f"The window cannot be {self.size}. Use sides that are multiples of the cell's "
                f"{self.cell} pixels, and at least {3 * self.cell}."
            )
        if self.features > MAX_FEATURES:
            raise InputError(
                f"A {self.size} window has {self.features:,} features, past the limit of "
                f"{MAX_FEATURES:,}. Use a smaller window or a larger cell."
            )

    @property
    def size(self) -> str:
        return f"{self.width}×{self.height}"

    @property
    def shape(self) -> tuple[int, int, int]:
        """Of a window's features: rows of blocks, columns of blocks, values in a block."""
        rows, columns = (side // self.cell - self.block + 1 for side in (self.height, self.width))
        return rows, columns, self.block**2 * self.bins

    @property
    def features(self) -> int:
        rows, columns, depth = self.shape
        return rows * columns * depth


@dataclass(frozen=True)
class Framing:
    """The usual object, in the window's pixels. It is centred in the window."""

    layout: Layout
    width: float
    height: float

    @classmethod
    def of_shape(cls, layout: Layout, aspect: float, margin: float = MARGIN) -> "Framing":
        """The largest object of this width over height that leaves the margin free."""
        height = (1 - 2 * margin) * min(layout.height, layout.width / aspect)
        return cls(layout, max(1.0, aspect * height), max(1.0, height))

    def windows_around(self, boxes: Floats) -> Floats:
        # The longer side sets the scale: a walker's width changes with every step.
        zoom = boxes[:, 3] / self.height if self.height >= self.width else boxes[:, 2] / self.width
        return centred(centres(boxes), np.outer(zoom, (self.layout.width, self.layout.height)))

    def objects_in(self, windows: Floats) -> Floats:
        share = np.array([self.width / self.layout.width, self.height / self.layout.height])
        return centred(centres(windows), windows[:, 2:] * share)

    def background_windows(
        self, size: tuple[int, int], objects: Floats, count: int, seed: int
    ) -> Floats:
        """Up to `count` windows of random place and scale that miss an image's objects."""
        random = np.random.default_rng(seed)
        least = np.array([self.layout.width, self.layout.height])
        sizes = np.outer((size / least).min() ** random.random(4 * count), least)
        windows = np.hstack([random.random(sizes.shape) * (size - sizes), sizes])
        # An image of the window's own size has only one window to give.
        windows = windows[np.sort(np.unique(windows.round(), axis=0, return_index=True)[1])]
        chosen: Floats = windows[background_rows(self.objects_in(windows), objects)[:count]]
        return chosen


@dataclass(frozen=True, eq=False)
class Detector:
    """f(x) = weights·x + bias, where x is a window's HOG features."""

    framing: Framing
    weights: Floats
    bias: float
    # (4, features + 1): the `corrections` that tighten a box, linear in x with the constant last.
    tightening: Floats | None = None
    magnification: float = 1.0  # of the pyramid's first level, for objects smaller than the window

    @property
    def layout(self) -> Layout:
        return self.framing.layout


class _Stored(msgspec.Struct, kw_only=True):
    window: tuple[int, int]
    cell: int
    bins: int
    block: int
    object: tuple[float, float]
    magnification: float
    bias: float
    weights: list[float]
    tightening: list[list[float]] | None


DETECTOR = VersionedFormat("detector", 1, _Stored)


def save_detector(detector: Detector, path: Path) -> None:
    layout = detector.layout
    stored = _Stored(
        window=(layout.width, layout.height),
        cell=layout.cell,
        bins=layout.bins,
        block=layout.block,
        object=(detector.framing.width, detector.framing.height),
        magnification=detector.magnification,
        bias=detector.bias,
        weights=detector.weights.tolist(),
        tightening=None if detector.tightening is None else detector.tightening.tolist(),
    )
    DETECTOR.write(path, stored)


def load_detector(path: Path) -> Detector:
    return DETECTOR.read(path, _restore)


def _restore(stored: _Stored) -> Detector:
    layout = Layout(*stored.window, stored.cell, stored.bins, stored.block)
    sides = zip(stored.object, stored.window, strict=True)
    require(
        all(1 <= inner <= outer for inner, outer in sides), "its object does not fit its window"
    )
    require(1 <= stored.magnification <= MAX_MAGNIFICATION, "its magnification is out of range")
    require(len(stored.weights) == layout.features, "it has the wrong number of weights")
    lines = stored.tightening
    require(
        lines is None or [len(line) for line in lines] == [layout.features + 1] * 4,
        "its tightening has the wrong shape",
    )
    largest = np.abs([[*stored.weights, stored.bias], *(lines or [])]).max()
    require(largest < _LARGEST_WEIGHT, "a weight is far too large")
    return Detector(
        Framing(layout, *stored.object),
        np.array(stored.weights),
        stored.bias,
        None if lines is None else np.array(lines),
        stored.magnification,
    )
