"""The numbers of a distribution that can be typed: how each is read, and how it is changed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from svmstudio.base.limits import MAX_ROWS
from svmstudio.theory.distribution import (
    LARGEST_VALUE,
    MOST_NOISE,
    SMALLEST_SPREAD,
    Component,
    Distribution,
)
from svmstudio.theory.editing import with_prior


@dataclass(frozen=True)
class Selection:
    """A distribution with its sample's size, and the component that is being edited."""

    distribution: Distribution
    count: int
    mixture: int
    position: int

    @property
    def component(self) -> Component:
        return self.distribution.mixtures[self.mixture].components[self.position]

    def with_distribution(self, **changes: Any) -> "Selection":
        return replace(self, distribution=replace(self.distribution, **changes))

    def with_component(self, **changes: Any) -> "Selection":
        component = replace(self.component, **changes)
        changed = self.distribution.with_component(self.mixture, self.position, component)
        return replace(self, distribution=changed)


@dataclass(frozen=True)
class Field:
    name: str
    tip: str
    read: Callable[[Selection], float]
    write: Callable[[Selection, float], Selection]
    low: float = -LARGEST_VALUE
    high: float = LARGEST_VALUE
    whole: bool = False

    def accepts(self, value: float) -> bool:
        return self.low <= value <= self.high and (not self.whole or value.is_integer())

    @property
    def expected(self) -> str:
        return f"a {'whole ' * self.whole}number from {self.low:,g} to {self.high:,g}"


SAMPLE_FIELDS = (
    Field(
        "Points",
        "How many points to draw",
        lambda s: s.count,
        lambda s, count: replace(s, count=int(count)),
        1,
        MAX_ROWS,
        whole=True,
    ),
    Field(
        "Seed",
        "The same seed always draws the same points",
        lambda s: s.distribution.seed,
        lambda s, seed: s.with_distribution(seed=int(seed)),
        0,
        999_999,
        whole=True,
    ),
    Field(
        "Label noise",
        "The chance that a point is given another class's label",
        lambda s: s.distribution.noise,
        lambda s, noise: s.with_distribution(noise=noise),
        0,
        MOST_NOISE,
    ),
)

COMPONENT_FIELDS = (
    Field(
        "Class prior",
        "The share of all points that come from this class",
        lambda s: float(s.distribution.priors[s.mixture]),
        lambda s, prior: replace(s, distribution=with_prior(s.distribution, s.mixture, prior)),
        0.001,
        0.999,
    ),
    Field(
        "Weight",
        "This Gaussian's weight beside the others of its class",
        lambda s: s.component.weight,
        lambda s, weight: s.with_component(weight=weight),
        SMALLEST_SPREAD,
    ),
    Field(
        "Mean x1",
        "The centre's first coordinate",
        lambda s: s.component.mean[0],
        lambda s, x: s.with_component(mean=(x, s.component.mean[1])),
    ),
    Field(
        "Mean x2",
        "The centre's second coordinate",
        lambda s: s.component.mean[1],
        lambda s, y: s.with_component(mean=(s.component.mean[0], y)),
    ),
    Field(
        "σ along",
        "The standard deviation along the Gaussian's own axis",
        lambda s: s.component.spread[0],
        lambda s, along: s.with_component(spread=(along, s.component.spread[1])),
        SMALLEST_SPREAD,
    ),
    Field(
        "σ across",
        "The standard deviation across the Gaussian's own axis",
        lambda s: s.component.spread[1],
        lambda s, across: s.with_component(spread=(s.component.spread[0], across)),
        SMALLEST_SPREAD,
    ),
    Field(
        "Angle",
        "The direction of the Gaussian's own axis, in degrees anticlockwise",
        lambda s: s.component.angle,
        lambda s, angle: s.with_component(angle=angle),
        -360,
        360,
    ),
)
