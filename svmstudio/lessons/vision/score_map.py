"""The scores of all the windows of one size, laid over the photograph."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.monitor import Monitor
from svmstudio.detector.images import Pixels
from svmstudio.detector.model import Detector
from svmstudio.detector.pictures import Placement
from svmstudio.detector.scanning import Level, scan
from svmstudio.plot.marks import Heatmap

_LEVELS = (-3.5, 3.5)


def scored_levels(detector: Detector, pixels: Pixels, monitor: Monitor) -> list[Level]:
    """The pyramid without its features, which take far more memory than its scores."""
    nothing = np.empty(0, np.float32)
    levels = scan(detector, pixels, lambda level: replace(level, blocks=nothing), monitor)
    return [level for level in levels if level.scores.size]


def nearest_level(levels: Sequence[Level], window_width: float) -> Level:
    return min(levels, key=lambda at: abs(np.log(at.zoom[0] * at.layout.width / window_width)))


def window_at(level: Level, centre: Floats) -> Floats:
    """The nearest of the places where the sliding window stops."""
    steps = (centre - _first_centre(level)) / (level.zoom * level.layout.cell)
    columns, rows = np.rint([steps]).clip(0, np.array(level.scores.shape[::-1]) - 1).astype(int).T
    window: Floats = level.windows(rows, columns)[0]
    return window


def score_map(level: Level, placement: Placement) -> Heatmap:
    """Each score is drawn at its window's centre."""
    steps = np.array([(0, 0), level.scores.shape[::-1]]) - 0.5
    corners = _first_centre(level) + steps * level.zoom * level.layout.cell
    (left, top), (right, bottom) = placement.to_plane(corners).tolist()
    return Heatmap(
        level.scores[::-1], (left, right), (bottom, top), _LEVELS, "diverging", True, 0.8
    )


def _first_centre(level: Level) -> Floats:
    half = np.array([level.layout.width, level.layout.height]) / 2
    centre: Floats = (half - level.padding) * level.zoom
    return centre
