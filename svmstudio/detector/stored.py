"""The detector file."""

from pathlib import Path

import msgspec
import numpy as np

from svmstudio.base.versioned import VersionedFormat, require
from svmstudio.detector.layout import Layout
from svmstudio.detector.model import MAX_MAGNIFICATION, Detector, Framing

_LARGEST_WEIGHT = 1e30  # Windows are scored in single precision.


class StoredDetector(msgspec.Struct, kw_only=True):
    window: tuple[int, int]
    cell: int
    bins: int
    block: int
    object: tuple[float, float]
    magnification: float
    bias: float
    weights: list[float]
    tightening: list[list[float]] | None


DETECTOR = VersionedFormat("detector", 1, StoredDetector)


def save_detector(detector: Detector, path: Path) -> None:
    layout = detector.layout
    stored = StoredDetector(
        window=(layout.width, layout.height),
        cell=layout.cell,
        bins=layout.bins,
        block=layout.block,
        object=(detector.framing.width, detector.framing.height),
        magnification=detector.magnification,
        bias=detector.bias,
        weights=detector.weights.tolist(),
        tightening=None if detector.tightening is None else detector.tightening.tolist(),
    )
    DETECTOR.write(path, stored)


def load_detector(path: Path) -> Detector:
    return DETECTOR.read(path, _restore)


def _restore(stored: StoredDetector) -> Detector:
    layout = Layout(*stored.window, stored.cell, stored.bins, stored.block)
    sides = zip(stored.object, stored.window, strict=True)
    require(
        all(1 <= inner <= outer for inner, outer in sides), "its object does not fit its window"
    )
    require(1 <= stored.magnification <= MAX_MAGNIFICATION, "its magnification is out of range")
    require(len(stored.weights) == layout.features, "it has the wrong number of weights")
    lines = stored.tightening
    require(
        lines is None or [len(line) for line in lines] == [layout.features + 1] * 4,
        "its tightening has the wrong shape",
    )
    largest = np.abs([[*stored.weights, stored.bias], *(lines or [])]).max()
    require(largest < _LARGEST_WEIGHT, "a weight is far too large")
    return Detector(
        Framing(layout, *stored.object),
        np.array(stored.weights),
        stored.bias,
        None if lines is None else np.array(lines),
        stored.magnification,
    )
