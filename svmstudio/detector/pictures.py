"""Photographs, their detections and a detector's precision and recall, as marks."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from svmstudio.base.arrays import Floats
from svmstudio.base.wording import with_minus
from svmstudio.detector.evaluation import PrecisionRecall
from svmstudio.detector.images import Pixels
from svmstudio.detector.scanning import Detections
from svmstudio.plot.marks import Axis, Chart, Label, Lines, Mark, Markers, Picture, Range

_LONGEST_SIDE = 2_000  # pixels that are kept for drawing
_MOST_LABELS = 8


@dataclass(frozen=True)
class ImagePlane:
    """Lays an image, whose rows run down, about the origin of a plane, whose y runs up."""

    width: int
    height: int
    span: float = 7.0  # of its longer side; it then nearly fills an empty canvas

    @property
    def _unit(self) -> Floats:
        step = self.span / max(self.width, self.height)
        return np.array([step, -step])

    def to_plane(self, pixels: Floats) -> Floats:
        points: Floats = (pixels - np.array([self.width, self.height]) / 2) * self._unit
        return points

    def to_pixels(self, points: Floats) -> Floats:
        pixels: Floats = points / self._unit + np.array([self.width, self.height]) / 2
        return pixels

    @property
    def ranges(self) -> tuple[Range, Range]:
        left, top = self.to_plane(np.zeros(2)).tolist()
        return (left, -left), (-top, top)

    def outlines(self, boxes: Floats) -> Floats:
        """Points for `Lines`."""
        path = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0), (np.nan, np.nan)])
        return self.to_plane((boxes[:, None, :2] + path * boxes[:, None, 2:]).reshape(-1, 2))


def picture(pixels: Pixels, x_range: Range, y_range: Range, smooth: bool = True) -> Picture:
    image = Image.fromarray(pixels)
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    return Picture(np.asarray(image.convert("RGBA"))[::-1].copy(), x_range, y_range, smooth)


def box_marks(found: Detections, placement: ImagePlane) -> list[Mark]:
    """White with a dark edge, which shows on any photograph."""
    outlines = placement.outlines(found.boxes)
    return [Lines(outlines, "black", 4.0, opacity=0.6), Lines(outlines, "white", 2.0)]


def score_marks(found: Detections, placement: ImagePlane) -> list[Mark]:
    """Of the best detections only, or they would hide the photograph."""
    best = found.take(np.arange(min(len(found), _MOST_LABELS)))
    corners = placement.to_plane(best.boxes[:, :2])
    marks: list[Mark] = [Markers(corners, "black", "circle", size=30.0, opacity=0.8)]
    for (x, y), score in zip(corners.tolist(), best.scores, strict=True):
        marks.append(Label((x, y), with_minus(f"{score:.1f}"), "white", scale=0.85))
    return marks


def detections_chart(pixels: Pixels, found: Detections) -> Chart:
    placement = ImagePlane(pixels.shape[1], pixels.shape[0])
    across, up = placement.ranges
    marks = (
        picture(pixels, across, up),
        *box_marks(found, placement),
        *score_marks(found, placement),
    )
    # With room for a score on the photograph's edge.
    x, y = (Axis(range=(low - 0.25, high + 0.25)) for low, high in (across, up))
    return Chart(marks, x, y, equal_scales=True, show_axes=False)


def curve_chart(curve: PrecisionRecall) -> Chart:
    precision, recall = curve.at(0.0)
    marks: list[Mark] = [Lines(np.column_stack([curve.recall, curve.precision]), "accent", 2.0)]
    if np.isfinite(precision):
        marks.append(Markers(np.array([[recall, precision]]), "text", legend="Threshold 0"))
    title = f"Average precision {curve.average_precision:.3f}"
    return Chart(tuple(marks), Axis("Recall", (0, 1.02)), Axis("Precision", (0, 1.02)), title)
