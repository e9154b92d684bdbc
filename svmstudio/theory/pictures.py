"""Marks for a known distribution, and the grips by which it is dragged."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from svmstudio.plot.contours import Mesh
from svmstudio.plot.marks import UNIT_CIRCLE, Ink, Lines
from svmstudio.theory.distribution import SMALLEST_SPREAD, Component, Distribution

Place = tuple[float, float]


def ellipses(distribution: Distribution, classes: tuple[str, ...]) -> tuple[Lines, ...]:
    """One and two standard deviations around each component, in the colours of `classes`."""
    return tuple(
        Lines(
            component.place(deviations * UNIT_CIRCLE),
            class_ink(distribution.classes[index], classes),
            width=1.0,
            opacity=0.9 / deviations,
        )
        for index, component, _ in distribution.components
        for deviations in (1, 2)
    )


def class_ink(name: str, classes: tuple[str, ...]) -> Ink:
    return classes.index(name) if name in classes else "muted"


def bayes_boundary(distribution: Distribution, mesh: Mesh) -> Lines:
    joint = distribution.log_likelihoods(mesh.points) + np.log(distribution.priors)
    return Lines(mesh.borders(joint), "good", width=2.0, legend="Bayes boundary")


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


def grips(distribution: Distribution | None, classes: tuple[str, ...]) -> Iterator[Grip]:
    """Each component's mean, and the ends of its axes on the ellipse of one standard deviation."""
    if distribution is None:
        return
    for index, mixture in enumerate(distribution.mixtures):
        ink = class_ink(mixture.name, classes)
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
