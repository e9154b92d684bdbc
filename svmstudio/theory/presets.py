"""Ready-made distributions."""

from svmstudio.theory.distribution import Component, Distribution, Mixture


def _of_classes(*classes: list[Component]) -> Distribution:
    # Seed 0 happens to draw a far outlier, which would push the other points off centre.
    return Distribution(tuple(map(Mixture, "ABC", map(tuple, classes))), seed=1)


TWO_GAUSSIANS = _of_classes([Component((-1.0, 0.0))], [Component((1.0, 0.0))])
UNEQUAL_GAUSSIANS = _of_classes(
    [Component((-1.0, 0.3), (1.3, 0.9), 70.0)], [Component((1.0, -0.3), (0.9, 0.55), 20.0)]
)
RING = _of_classes([Component((0.0, 0.0), (0.6, 0.6))], [Component((0.0, 0.0), (1.8, 1.8))])
# The best boundary is an S: far from any line, and close to a cubic.
WAVE = _of_classes(
    [Component((-2.4, -0.2), (0.65, 1.1)), Component((0.8, 0.5), (0.65, 1.1))],
    [Component((-0.8, -0.5), (0.65, 1.1)), Component((2.4, 0.2), (0.65, 1.1))],
)
THREE_CLASSES = _of_classes(
    [Component((-1.3, -0.7))],
    [Component((1.3, -0.7), (1.1, 0.6), 50.0)],
    [Component((0.0, 1.4), (1.3, 0.6))],
)

PRESETS = {
    "Two Unit Gaussians": TWO_GAUSSIANS,
    "Unequal Gaussians": UNEQUAL_GAUSSIANS,
    "One Inside the Other": RING,
    "Two Gaussians Each": WAVE,
    "Three Classes": THREE_CLASSES,
}
