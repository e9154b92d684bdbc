"""Learns to move and stretch a window's box onto the object that the window shows.

The sliding window has one shape and stops only at whole cells. Ridge regression on windows that
were put slightly wrong on purpose tells, from the same features, how far off a window is.
"""

from collections.abc import Sequence

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.monitor import Monitor
from svmstudio.detector.boxes import corrected, corrections
from svmstudio.detector.examples import Source, describe, spread
from svmstudio.detector.model import Framing
from svmstudio.detector.scenes import Scene

_FEWEST_OBJECTS = 10
_TRIES_PER_OBJECT = 16
_SHIFT = 0.06  # standard deviations: of the window's longer side, and of its log scale
_STRETCH = 0.12
_PENALTY = 100.0


def learn_tightening(
    scenes: Sequence[Scene], framing: Framing, most: int, monitor: Monitor
) -> Floats | None:
    """None where there are too few objects to learn from."""
    from sklearn.linear_model import Ridge

    objects = [(scene, box) for scene in scenes for box in scene.targets]
    if len(objects) < _FEWEST_OBJECTS:
        return None
    picks = spread(len(objects) * _TRIES_PER_OBJECT, most)
    tries = [objects[pick // _TRIES_PER_OBJECT] for pick in picks]
    boxes = np.array([box for _, box in tries])
    windows = _misplaced(framing.windows_around(boxes))
    wanted = corrections(framing.objects_in(windows), boxes)
    mirrored = np.arange(len(tries)) % 2 == 1
    wanted[mirrored, 0] *= -1
    sources = [
        Source(scene, tuple(window), bool(flip))
        for (scene, _), window, flip in zip(tries, windows, mirrored, strict=True)
    ]
    stage = "Learning to tighten boxes"
    X = np.array(list(describe(sources, framing.layout, monitor.part(0, 0.7), stage).values()))
    ridge = Ridge(_PENALTY, solver="cholesky", copy_X=False).fit(X, wanted.astype(np.float32))
    return np.column_stack([ridge.coef_, ridge.intercept_]).astype(np.float64)


def _misplaced(windows: Floats) -> Floats:
    random = np.random.default_rng(0)
    sizes = windows[:, 2:]
    shifts = random.normal(0, _SHIFT, sizes.shape) * np.sqrt(sizes.prod(axis=1))[:, None] / sizes
    stretches = random.normal(0, _STRETCH, (len(windows), 1))
    return corrected(windows, np.hstack([shifts, stretches, stretches]))
