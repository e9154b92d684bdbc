"""Slides the window over a padded image pyramid, and turns its scores into detections."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from PIL import Image

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.compiling import compiled_sums
from svmstudio.base.monitor import Monitor
from svmstudio.base.threads import map_in_threads, usable_cores
from svmstudio.detector.boxes import clipped, corrected, suppress
from svmstudio.detector.hog import Singles, block_grid
from svmstudio.detector.images import Pixels
from svmstudio.detector.model import Detector, Layout

Found = TypeVar("Found")

# Windows down to the negative margin vote on a box, so a higher threshold never moves one.
FLOOR = -1.0
MOST_DETECTIONS = 2_000
_LEVELS_PER_OCTAVE = 8
_MOST_PER_LEVEL = 20_000
# Bounds on memory: the pixels of the largest level, and of all the levels under way at once.
_LEVEL_PIXELS = 50_000_000
_CONCURRENT_PIXELS = 60_000_000


@dataclass(frozen=True, eq=False)
class Level:
    """One scale of the pyramid, with a score for every position of the window."""

    layout: Layout
    blocks: Singles
    scores: Floats  # (rows, columns)
    zoom: Floats  # the image's pixels for each of the level's, across and down
    padding: Ints  # the level's pixels that were added on the left and on top

    def windows(self, rows: Ints, columns: Ints) -> Floats:
        """In the image's pixels."""
        corners = np.column_stack([columns, rows]) * self.layout.cell - self.padding
        sizes = np.broadcast_to((self.layout.width, self.layout.height), corners.shape)
        windows: Floats = np.hstack([corners * self.zoom, sizes * self.zoom])
        return windows


@dataclass(frozen=True, eq=False)
class Detections:
    boxes: Floats  # tight round the object
    scores: Floats
    windows: Floats  # the window that gave each score

    def __len__(self) -> int:
        return len(self.scores)

    def take(self, rows: Ints) -> "Detections":
        return Detections(self.boxes[rows], self.scores[rows], self.windows[rows])

    def above(self, threshold: float) -> "Detections":
        return self.take(np.flatnonzero(self.scores > threshold))


def detect(
    detector: Detector, pixels: Pixels, threshold: float = 0.0, monitor: Monitor | None = None
) -> Detections:
    """One detection for each object, best first."""
    found = candidates(detector, pixels, min(threshold, FLOOR), monitor)
    winners, boxes = suppress(found.boxes, found.scores, MOST_DETECTIONS)
    boxes = clipped(boxes, pixels.shape[1], pixels.shape[0])
    return Detections(boxes, found.scores[winners], found.windows[winners]).above(threshold)


def candidates(
    detector: Detector, pixels: Pixels, threshold: float, monitor: Monitor | None = None
) -> Detections:
    """Every window that scores above the threshold, before suppression."""

    def pick(level: Level) -> tuple[Floats, Floats, Floats]:
        flat = level.scores.ravel()
        chosen = np.flatnonzero(flat > threshold)
        chosen = chosen[np.argsort(-flat[chosen], kind="stable")[:_MOST_PER_LEVEL]]
        rows, columns = np.divmod(chosen, level.scores.shape[1])
        windows = level.windows(rows, columns)
        boxes = detector.framing.objects_in(windows)
        if detector.tightening is not None:
            changes = [_responses(level.blocks, row, rows, columns, level.layout) for row in lines]
            boxes = corrected(boxes, np.column_stack(changes))
        return boxes, flat[chosen], windows

    lines = () if detector.tightening is None else detector.tightening
    parts = [(np.empty((0, 4)), np.empty(0), np.empty((0, 4)))]
    parts += scan(detector, pixels, pick, monitor)
    return Detections(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def scan(
    detector: Detector,
    pixels: Pixels,
    use: Callable[[Level], Found],
    monitor: Monitor | None = None,
) -> list[Found]:
    """What `use` makes of each level, from the finest. HOG is computed once for each."""
    monitor = monitor or Monitor()
    layout, line = detector.layout, np.append(detector.weights, detector.bias)
    image = Image.fromarray(pixels)
    sizes = _level_sizes(detector, image.width, image.height)
    # Room for the window's context, and for an object that the image's edge cuts a little.
    room = np.array([3 * layout.width / 8, 3 * layout.height / 16])
    padding = layout.cell * np.ceil(room / layout.cell).astype(np.intp)

    def compute(index: int) -> Found:
        monitor.step(1 - 4 ** (-index / _LEVELS_PER_OCTAVE), "Scanning")
        scaled = np.asarray(image.resize(sizes[index], Image.Resampling.BILINEAR, reducing_gap=3))
        blocks = block_grid(np.pad(scaled, [(p, p) for p in (*padding[::-1], 0)], "edge"), layout)
        shape = tuple(np.subtract(blocks.shape[:2], layout.shape[:2]).clip(min=-1) + 1)
        rows, columns = np.indices(shape).reshape(2, -1)
        scores = _responses(blocks, line, rows, columns, layout).reshape(shape)
        return use(Level(layout, blocks, scores, np.divide(image.size, sizes[index]), padding))

    at_once = _CONCURRENT_PIXELS // math.prod(sizes[0]) if sizes else 1
    return map_in_threads(compute, range(len(sizes)), max(1, min(at_once, usable_cores())))


def _level_sizes(detector: Detector, width: int, height: int) -> list[tuple[int, int]]:
    """From the finest level to the one in which the object would fill the image."""
    first = min(detector.magnification, math.sqrt(_LEVEL_PIXELS / (width * height)))
    last = max(detector.framing.width / width, detector.framing.height / height)
    count = math.floor(_LEVELS_PER_OCTAVE * math.log2(first / last)) + 1
    scales = first * 2 ** (-np.arange(count) / _LEVELS_PER_OCTAVE)
    return [(max(1, round(width * scale)), max(1, round(height * scale))) for scale in scales]


def _responses(blocks: Singles, line: Floats, rows: Ints, columns: Ints, layout: Layout) -> Floats:
    """A linear function, whose constant is last in `line`, of the windows at these places."""
    template = line[:-1].astype(np.float32).reshape(layout.shape[0], -1)
    strips = blocks.reshape(len(blocks), blocks.shape[1] * blocks.shape[2])
    responses: Floats = _correlate(strips, template, rows, columns * layout.shape[2]) + line[-1]
    return responses


@compiled_sums
def _correlate(strips: Singles, template: Singles, rows: Ints, starts: Ints) -> Floats:
    totals = np.empty(len(rows))
    for window in range(len(rows)):
        total = np.float32(0)
        for down in range(len(template)):
            values, weights = strips[rows[window] + down, starts[window] :], template[down]
            for k in range(len(weights)):
                total += values[k] * weights[k]
        totals[window] = total
    return totals
