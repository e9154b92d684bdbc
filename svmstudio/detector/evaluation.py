"""Judges a detector on annotated images, by the rules of the PASCAL VOC challenge."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from svmstudio.base.arrays import Bools, Floats
from svmstudio.base.errors import InputError
from svmstudio.base.monitor import Monitor
from svmstudio.detector.boxes import overlaps
from svmstudio.detector.hog import window_features
from svmstudio.detector.images import AnnotatedImage
from svmstudio.detector.model import Detector
from svmstudio.detector.scanning import detect

MATCHING_OVERLAP = 0.5
LOWEST_SCORE = -1.5
_BACKGROUND_PER_IMAGE = 20


@dataclass(frozen=True, eq=False)
class PrecisionRecall:
    """Precision and recall as the threshold falls past each score in turn."""

    scores: Floats
    precision: Floats
    recall: Floats

    @property
    def average_precision(self) -> float:
        """The area under the curve, with each precision raised to the best at a higher recall."""
        envelope = np.maximum.accumulate(self.precision[::-1])[::-1]
        return float(np.diff(self.recall, prepend=0.0) @ envelope)

    def at(self, threshold: float) -> tuple[float, float]:
        """Precision and recall. With no detection, precision is NaN."""
        last = np.count_nonzero(self.scores > threshold) - 1
        return (np.nan, 0.0) if last < 0 else (self.precision[last], self.recall[last])


@dataclass(frozen=True, eq=False)
class Evaluation:
    curve: PrecisionRecall
    object_scores: Floats  # of a window centred on each object
    background_scores: Floats  # of random windows that miss the objects

    @property
    def window_accuracy(self) -> float:
        return float(np.mean([*(self.object_scores > 0), *(self.background_scores <= 0)]))


def evaluate(detector: Detector, images: Sequence[AnnotatedImage], monitor: Monitor) -> Evaluation:
    if not any(len(image.targets) for image in images):
        raise InputError("There is no box to find. Give some that are not marked difficult.")
    framing, found = detector.framing, []
    objects: list[float] = []
    background: list[float] = []
    for index, image in enumerate(images):
        monitor.step(index / len(images), image.name)
        pixels = image.read()
        detections = detect(detector, pixels, LOWEST_SCORE, monitor.silent())
        found.append((detections.boxes, detections.scores))
        empty = framing.background_windows(image.size, image.boxes, _BACKGROUND_PER_IMAGE, index)
        for windows, scores in (
            (framing.windows_around(image.targets), objects),
            (empty, background),
        ):
            features = window_features(pixels, windows, detector.layout)
            scores.extend(features @ detector.weights + detector.bias)
    return Evaluation(precision_recall(images, found), np.array(objects), np.array(background))


def precision_recall(
    images: Sequence[AnnotatedImage], found: Sequence[tuple[Floats, Floats]]
) -> PrecisionRecall:
    """`found` holds the boxes and their scores for each image."""
    judged = [_judge(image, *each) for image, each in zip(images, found, strict=True)]
    scores, hits = (np.concatenate(column) for column in zip(*judged, strict=True))
    order = np.argsort(-scores, kind="stable")
    scores, right = scores[order], np.cumsum(hits[order])
    # No threshold separates equal scores, so they make one point.
    ends = np.flatnonzero(np.diff(scores, append=-np.inf))
    total = sum(len(image.targets) for image in images)
    return PrecisionRecall(scores[ends], right[ends] / (ends + 1), right[ends] / total)


def _judge(image: AnnotatedImage, boxes: Floats, scores: Floats) -> tuple[Floats, Bools]:
    """The scores that count, and which are hits. A second box on one object is a false alarm."""
    hits, counted = np.zeros(len(scores), dtype=bool), np.ones(len(scores), dtype=bool)
    overlap, taken = overlaps(boxes, image.boxes), set()
    for row in np.argsort(-scores, kind="stable"):
        if overlap[row].max(initial=0) >= MATCHING_OVERLAP:
            nearest = int(overlap[row].argmax())
            counted[row] = not image.difficult[nearest]
            hits[row] = nearest not in taken
            taken.add(nearest)
    return scores[counted], hits[counted]
