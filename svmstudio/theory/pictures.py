"""Marks for a known distribution, and the grips by which it is dragged."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from svmstudio.plot.contours import Mesh
from svmstudio.plot.marks import UNIT_CIRCLE, Ink, Lines
from svmstudio.theory.distribution import Distribution

Place = tuple[float, float]


def class_ink(name: str, classes: tuple[str, ...]) -> Ink:
    return classes.index(name) if name in classes else "muted"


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


def bayes_boundary(distribution: Distribution, mesh: Mesh) -> Lines:
    borders = mesh.borders(distribution.log_joints(mesh.points))
    return Lines(borders, "good", width=2.0, legend="Bayes boundary")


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
    moved = component.dragged(axis, (float(to[0]), float(to[1])))
    return distribution.with_component(index, position, moved)
