"""The windows that the SVM trains on, with the place that each came from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from svmstudio.base.monitor import Monitor
from svmstudio.detector.boxes import overlaps, suppress
from svmstudio.detector.hog import Singles
from svmstudio.detector.images import Pixels
from svmstudio.detector.layout import Layout
from svmstudio.detector.model import Detector, Framing
from svmstudio.detector.scanning import FLOOR, candidates
from svmstudio.detector.scenes import Scene
from svmstudio.detector.windows import (
    BACKGROUND_OVERLAP,
    background_windows,
    cut_patch,
    patch_features,
)


@dataclass(frozen=True)
class Source:
    scene: Scene
    window: tuple[float, ...]
    mirrored: bool = False

    def patch(self, layout: Layout, pixels: Pixels | None = None) -> Pixels:
        """`pixels` are the scene's, if they are at hand."""
        pixels = self.scene.read() if pixels is None else pixels
        patch = cut_patch(pixels, np.array(self.window), layout)
        return patch[:, ::-1] if self.mirrored else patch


Examples = dict[Source, Singles]


def positives(scenes: Sequence[Scene], framing: Framing, most: int, monitor: Monitor) -> Examples:
    """Each object and its mirror image, or an even sample where there are too many."""
    sources = [
        Source(scene, tuple(window))
        for scene in scenes
        for window in framing.windows_around(scene.targets)
    ]
    sources = [sources[index] for index in spread(len(sources), most // 2)]
    both = [each for source in sources for each in (source, replace(source, mirrored=True))]
    return describe(both, framing.layout, monitor, "Cutting out the objects")


def random_negatives(
    scenes: Sequence[Scene], framing: Framing, most: int, monitor: Monitor
) -> Examples:
    share = -(-most // len(scenes))
    sources = [
        Source(scene, tuple(window))
        for seed, scene in enumerate(scenes)
        for window in background_windows(scene.size, scene.boxes, framing, share, seed)
    ]
    sources = [sources[index] for index in spread(len(sources), most)]
    return describe(sources, framing.layout, monitor, "Sampling the background")


def hard_negatives(
    scenes: Sequence[Scene], detector: Detector, known: Examples, most: int, monitor: Monitor
) -> Examples:
    """New background windows that score inside the margin or beyond it, the worst first.

    They include windows on a part of an object, and those far too large for it.
    """
    share = -(-3 * most // len(scenes))
    found: list[tuple[float, Source]] = []
    for index, scene in enumerate(scenes):
        monitor.step(0.85 * index / len(scenes), "Mining hard negatives")
        alarms = candidates(detector, scene.read(), FLOOR, monitor.silent())
        overlap = overlaps(alarms.boxes, scene.boxes).max(axis=1, initial=0)
        alarms = alarms.take(np.flatnonzero(overlap < BACKGROUND_OVERLAP))
        for row in suppress(alarms.boxes, alarms.scores, share)[0]:
            if (source := Source(scene, tuple(alarms.windows[row]))) not in known:
                found.append((alarms.scores[row], source))
    worst = np.sort(np.argsort([-score for score, _ in found], kind="stable")[:most])
    sources = [found[index][1] for index in worst]
    return describe(sources, detector.layout, monitor.part(0.85, 1), "Mining hard negatives")


def describe(sources: Sequence[Source], layout: Layout, monitor: Monitor, stage: str) -> Examples:
    """The features of each. A scene is read once for each run of sources in it."""
    examples: Examples = {}
    scene = pixels = None
    for index, source in enumerate(sources):
        monitor.step(index / len(sources), stage)
        if source.scene is not scene:
            scene, pixels = source.scene, source.scene.read()
        examples[source] = patch_features(source.patch(layout, pixels), layout)
    return examples


def spread(count: int, most: int) -> list[int]:
    """Up to `most` of `count` indices, evenly spaced."""
    taken = min(count, most)
    return [index * count // taken for index in range(taken)]
