"""Where data lands on the screen."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from PySide6.QtCore import QRectF

from svmstudio.base.arrays import Floats
from svmstudio.gui.drawing.look import Look
from svmstudio.plot.marks import Range

Place = TypeVar("Place", float, Floats)


@dataclass(frozen=True)
class Frame:
    """A plot's rectangle in device pixels, counted from its own top left corner."""

    x_range: Range  # at the left and right edges
    y_range: Range  # at the bottom and top edges
    width: float
    height: float
    look: Look
    pixel_ratio: float = 1.0

    @property
    def unit(self) -> float:
        """Device pixels for each unit of a mark's size."""
        return self.pixel_ratio * self.look.scale

    @property
    def rect(self) -> QRectF:
        return QRectF(0, 0, self.width, self.height)

    # Subtracting before scaling keeps points far from the origin exact.
    def across(self, xs: Place) -> Place:
        left, right = self.x_range
        return (xs - left) * (self.width / (right - left))

    def down(self, ys: Place) -> Place:
        bottom, top = self.y_range
        return (ys - top) * (self.height / (bottom - top))

    def place(self, points: Floats) -> Floats:
        placed = np.empty((len(points), 2))
        placed[:, 0], placed[:, 1] = self.across(points[:, 0]), self.down(points[:, 1])
        return placed
