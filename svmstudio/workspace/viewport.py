"""The part of the plane that a picture shows."""

from dataclasses import dataclass

import numpy as np

from svmstudio.workspace.document import Document
from svmstudio.workspace.marks import Range

_EMPTY_RANGE = (-3.0, 3.0)
_PADDING = 0.1


@dataclass(frozen=True)
class Viewport:
    x_range: Range
    y_range: Range
    width: int = 800  # in device-independent pixels
    height: int = 600

    @classmethod
    def around(cls, document: Document, width: int = 800, height: int = 600) -> "Viewport":
        """A view of all the points with some room to spare, in equal scales where they apply."""
        points = document.points if len(document) else np.array([_EMPTY_RANGE] * 2).T
        low, high = points.min(axis=0), points.max(axis=0)
        middle, spans = low / 2 + high / 2, high - low
        # Far from the origin, a smaller span could not be told from none.
        least = 1e-9 * np.abs(middle)
        spans = np.where(spans > least, spans, np.maximum(spans.max() or 4.0, 1e3 * least))
        spans = spans * (1 + 2 * _PADDING)
        if document.projection.equal_scales:
            pixels = np.maximum([width, height], 1)
            spans = pixels * (spans / pixels).max()
        (left, bottom), (right, top) = (middle - spans / 2).tolist(), (middle + spans / 2).tolist()
        return cls((left, right), (bottom, top), width, height)
