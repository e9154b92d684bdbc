"""Edits that draw the points from a known distribution, or change that distribution."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from svmstudio.base.limits import check_class_count, check_shape
from svmstudio.theory.distribution import SMALLEST_SPREAD, Component, Distribution, Mixture
from svmstudio.workspace.document import Document, class_letters
from svmstudio.workspace.marks import Ink
from svmstudio.workspace.outlines import class_ink

DEFAULT_COUNT = 200

Place = tuple[float, float]


@dataclass(frozen=True)
class Grip:
    """A place on a component by which it can be dragged."""

    mixture: int
    component: int
    axis: int | None  # the axis that it stretches and turns; None for the mean
    at: Place
    ink: Ink
    move: Callable[[Place], Distribution]

    @property
    def purpose(self) -> str:
        return f"Drag to {'move' if self.axis is None else 'stretch and turn'} this Gaussian"


def draw_sample(
    document: Document, distribution: Distribution, count: int | None = None
) -> Document:
    """Replace the points by the distribution's seeded sample, of as many unless told."""
    count = count or len(document) or DEFAULT_COUNT
    check_shape("The sample", count, 2)
    sample = distribution.sample(count)
    drawn = Document.of_points(sample.X, sample.y, document.settings, sample.classes)
    if shown_distribution(document):
        # With the same projection the view stays where it is, and a drag can go on.
        is_test = document.is_test if count == len(document) else drawn.is_test
        drawn = replace(drawn, projection=document.projection, is_test=is_test)
    return replace(drawn, distribution=distribution)


def shown_distribution(document: Document) -> Distribution | None:
    """The document's distribution, if the canvas shows the plane in which it lies."""
    projection = document.projection
    return None if projection.is_slice or projection.columns != (0, 1) else document.distribution


def with_prior(distribution: Distribution, index: int, prior: float) -> Distribution:
    """Give one class this prior. The others share the rest as they did before."""
    priors = distribution.priors
    priors *= (1 - prior) / np.delete(priors, index).sum()
    priors[index] = prior
    mixtures = zip(distribution.mixtures, priors.clip(SMALLEST_SPREAD).tolist(), strict=True)
    return replace(distribution, mixtures=tuple(replace(m, prior=p) for m, p in mixtures))


def with_another_component(distribution: Distribution, index: int) -> Distribution:
    position = len(distribution.mixtures[index].components)
    return distribution.with_component(index, position, _newcomer(distribution))


def with_another_class(distribution: Distribution) -> Distribution:
    check_class_count("The distribution", len(distribution.mixtures) + 1)
    name = next(n for n in map(class_letters, itertools.count()) if n not in distribution.classes)
    prior = float(np.mean([mixture.prior for mixture in distribution.mixtures]))
    added = Mixture(name, (_newcomer(distribution),), prior)
    return replace(distribution, mixtures=(*distribution.mixtures, added))


def without_component(distribution: Distribution, index: int, position: int) -> Distribution | None:
    """A class goes with its last component. None where that would leave a single class."""
    mixture = distribution.mixtures[index]
    if rest := mixture.components[:position] + mixture.components[position + 1 :]:
        return distribution.with_mixture(index, replace(mixture, components=rest))
    return distribution.without(mixture.name)


def _newcomer(distribution: Distribution) -> Component:
    """A round Gaussian like the others, at the emptiest of a few places among them."""
    others = [component for _, component, _ in distribution.components]
    low, high = distribution.extent(1.5)
    places = np.random.default_rng(0).uniform(low, high, (64, 2))
    distances = np.linalg.norm(places[:, np.newaxis] - [other.mean for other in others], axis=2)
    x, y = places[distances.min(axis=1).argmax()].tolist()
    spread = min(min(other.spread) for other in others)
    return Component((x, y), (spread, spread))


def grips(document: Document) -> Iterator[Grip]:
    """Each component's mean, and the ends of its axes on the ellipse of one standard deviation."""
    distribution = shown_distribution(document)
    if distribution is None:
        return
    for index, mixture in enumerate(distribution.mixtures):
        ink = class_ink(mixture.name, document.data.classes)
        for position, component in enumerate(mixture.components):
            for axis in (None, 0, 1):
                x, y = component.mean if axis is None else component.axes[axis] + component.mean
                move = partial(_dragged, distribution, index, position, axis)
                yield Grip(index, position, axis, (float(x), float(y)), ink, move)


def _dragged(
    distribution: Distribution, index: int, position: int, axis: int | None, to: Place
) -> Distribution:
    component = distribution.mixtures[index].components[position]
    place = float(to[0]), float(to[1])
    moved = replace(component, mean=place) if axis is None else _stretched(component, axis, place)
    return distribution.with_component(index, position, moved)


def _stretched(component: Component, axis: int, to: Place) -> Component:
    across, up = to[0] - component.mean[0], to[1] - component.mean[1]
    other = component.spread[1 - axis]
    # A grip that came to rest on the mean could not be told from the mean's own.
    length = max(math.hypot(across, up), other / 20, SMALLEST_SPREAD)
    angle = math.remainder(math.degrees(math.atan2(up, across)) - 90 * axis, 360)
    return replace(component, spread=(other, length) if axis else (length, other), angle=angle)
