"""Every labelling of a few points, as the tiles of one chart."""

import math

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.lessons.lesson import Point
from svmstudio.lessons.sketch import class_markers
from svmstudio.plot.contours import Mesh
from svmstudio.plot.marks import Area, Axis, Chart, Lines, Mark, Picture
from svmstudio.plot.palette import class_rgb
from svmstudio.theory.separability import labellings
from svmstudio.theory.shattering import Discriminant

_PIXELS = 40  # across a tile
_GUTTER = 2  # pixels on each side of it
_PITCH = _PIXELS + 2 * _GUTTER
_HALF = _PIXELS / _PITCH / 2
_TINT = 60
_FRAME = _HALF * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1], [np.nan, np.nan]])


class Gallery:
    """Tiles lie one unit apart, in reading order. They are filled one by one with `add`."""

    def __init__(self, points: Floats) -> None:
        self.signs = labellings(len(points))
        self.size = len(self.signs)
        self._centre: Floats = (points.min(axis=0) + points.max(axis=0)) / 2
        self._reach = 1.35 * float(np.abs(points - self._centre).max()) or 1.0
        self._columns = 4 if self.size <= 16 else 6
        self._rows = math.ceil(self.size / self._columns)
        row, column = np.divmod(np.arange(self.size), self._columns)
        self._middles = np.column_stack([column + 0.5, self._rows - row - 0.5])
        self._points = (points - self._centre) / self._reach * _HALF
        self._mesh = Mesh(*[np.linspace(-_HALF, _HALF, _PIXELS)] * 2)
        self.clear()

    @property
    def complete(self) -> bool:
        return len(self.found) == self.size

    @property
    def aspect(self) -> float:
        """Of the whole chart, whose title and borders take some room."""
        return 0.945 * self._rows / self._columns + 0.15

    def clear(self) -> None:
        self.found: list[Discriminant | None] = []
        self._lines = [np.empty((0, 2))]
        self._pixels = np.zeros((self._rows * _PITCH, self._columns * _PITCH, 4), np.uint8)

    def add(self, found: Discriminant | None) -> None:
        middle = self._middles[len(self.found)]
        self.found.append(found)
        if found is None:
            return
        scores = found(self._centre + self._mesh.points / _HALF * self._reach)
        self._lines += [middle + self._mesh.zero_line(scores), np.full((1, 2), np.nan)]
        left, bottom = middle.astype(np.intp) * _PITCH + _GUTTER
        tile = self._pixels[bottom : bottom + _PIXELS, left : left + _PIXELS]
        tile[..., :3] = class_rgb(2)[(scores > 0).astype(np.intp)].reshape(_PIXELS, _PIXELS, 3)
        tile[..., 3] = _TINT

    def tile_at(self, at: Point) -> int | None:
        hits = np.flatnonzero(np.abs(self._middles - at).max(axis=1) <= 0.5)
        return int(hits[0]) if len(hits) else None

    def chart(self, current: int) -> Chart:
        impossible = [tile for tile, found in enumerate(self.found) if found is None]
        across, up = (0.0, float(self._columns)), (0.0, float(self._rows))
        places = (self._middles[:, np.newaxis] + self._points).reshape(-1, 2)
        marks: tuple[Mark, ...] = (
            Picture(self._pixels.copy(), across, up, smooth=False),
            Area(self._frames(impossible), "bad", opacity=0.35, hatched=True),
            Lines(self._frames(impossible), "bad", width=1.0),
            Lines(np.vstack(self._lines), "text", width=1.0),
            Lines(self._frames([current]), "accent", width=2.5),
            *class_markers(places, (self.signs > 0).astype(np.intp).ravel(), 30 / self._columns),
        )
        title = f"All {self.size} labellings" + ("; hatched: impossible" if impossible else "")
        return Chart(marks, Axis("", across), Axis("", up), title, True, show_axes=False)

    def _frames(self, tiles: list[int]) -> Floats:
        corners: Floats = self._middles[tiles][:, np.newaxis] + _FRAME
        return corners.reshape(-1, 2)
