"""Draws a function of the plane: where it crosses a level, and where it is positive."""

from dataclasses import dataclass

import contourpy
import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.svm.plane import Plane
from svmstudio.workspace.viewport import Viewport

REGION_OPACITY = 0.13


@dataclass(frozen=True, eq=False)
class Grid:
    """Its methods take one value for each of `points`, and give the points of a mark."""

    xs: Floats
    ys: Floats

    @classmethod
    def over(cls, viewport: Viewport, size: int = 120) -> "Grid":
        return cls(np.linspace(*viewport.x_range, size), np.linspace(*viewport.y_range, size))

    @property
    def points(self) -> Floats:
        return Plane.of_two_features().grid_rows(self.xs, self.ys)

    def curve(self, values: Floats, level: float = 0.0) -> Floats:
        (points,) = self._tracer(values).lines(level)[0]
        return np.empty((0, 2)) if points is None else np.asarray(points)

    def positive_area(self, values: Floats) -> Floats:
        (points,), (offsets,) = self._tracer(values).filled(1e-300, np.inf)[:2]
        if points is None or offsets is None:
            return np.empty((0, 2))
        return np.insert(points, offsets[1:-1].astype(np.intp), np.nan, axis=0)

    def _tracer(self, values: Floats) -> contourpy.ContourGenerator:
        return contourpy.contour_generator(
            self.xs,
            self.ys,
            values.reshape(len(self.ys), len(self.xs)),
            line_type="ChunkCombinedNan",
            fill_type="ChunkCombinedOffset",
        )
