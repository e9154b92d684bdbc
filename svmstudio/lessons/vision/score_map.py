"""For each place in a photograph, the best score of a window centred there, at any scale."""

from dataclasses import dataclass

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.monitor import Monitor
from svmstudio.detector.images import Pixels
from svmstudio.detector.model import Detector
from svmstudio.detector.scanning import Level, scan

_PLACES = 160  # along the longer side


@dataclass(frozen=True, eq=False)
class ScoreMap:
    size: tuple[int, int]  # of the photograph
    scores: Floats  # (rows, columns)
    windows: Floats  # (rows, columns, 4): the window that gave each score

    def window_at(self, pixel: Floats) -> Floats:
        counts = np.array(self.scores.shape[::-1])
        column, row = (pixel / self.size * counts).clip(0, counts - 1).astype(int)
        window: Floats = self.windows[row, column]
        return window


def score_map(detector: Detector, pixels: Pixels, monitor: Monitor) -> ScoreMap:
    size = pixels.shape[1], pixels.shape[0]
    counts = np.ceil(_PLACES * np.array(size) / max(size)).astype(int)
    places = (np.indices(counts[::-1])[::-1].reshape(2, -1).T + 0.5) * size / counts

    def sample(level: Level) -> tuple[Floats, Floats]:
        columns, rows = _nearest_windows(level, places).T
        return level.scores[rows, columns], level.windows(rows, columns)

    scores, windows = map(np.array, zip(*scan(detector, pixels, sample, monitor), strict=True))
    best = scores.argmax(axis=0), np.arange(len(places))
    return ScoreMap(
        size, scores[best].reshape(counts[::-1]), windows[best].reshape(*counts[::-1], 4)
    )


def _nearest_windows(level: Level, places: Floats) -> Ints:
    layout = level.layout
    corners = places / level.zoom + level.padding - (layout.width / 2, layout.height / 2)
    last = np.array(level.scores.shape[::-1]) - 1
    nearest: Ints = np.rint(corners / layout.cell).clip(0, last).astype(np.intp)
    return nearest
