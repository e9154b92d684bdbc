"""A trained detector, and where its object sits in its window."""

from dataclasses import dataclass

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.detector.boxes import centred, centres
from svmstudio.detector.layout import Layout

# The part of each side of the window that is left as context round the object.
MARGIN = 0.125
MAX_MAGNIFICATION = 3.0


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
