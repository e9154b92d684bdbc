"""A known distribution of labelled points in the plane: a Gaussian mixture for each class."""

import itertools
import math
from dataclasses import dataclass, replace

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.errors import InputError
from svmstudio.base.limits import check_class_count
from svmstudio.data.dataset import Dataset, class_letters, numbered_features

SMALLEST_SPREAD = 1e-6
LARGEST_VALUE = 1e12
MOST_NOISE = 0.5

Seed = int | tuple[int, ...]


@dataclass(frozen=True)
class Component:
    """One Gaussian, with its standard deviations along its own two axes."""

    mean: tuple[float, float]
    spread: tuple[float, float] = (1.0, 1.0)
    angle: float = 0.0  # of the first axis, in degrees anticlockwise
    weight: float = 1.0  # relative to the other components of its class

    def __post_init__(self) -> None:
        for value in (*self.mean, self.angle):
            _require("A component's mean and angle", value, -LARGEST_VALUE, LARGEST_VALUE)
        for value in (*self.spread, self.weight):
            _require("A component's spread and weight", value, SMALLEST_SPREAD, LARGEST_VALUE)

    @property
    def axes(self) -> Floats:
        """Two rows: the steps of one standard deviation along each axis."""
        cos, sin = math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
        along, across = self.spread
        return np.array([[along * cos, along * sin], [-across * sin, across * cos]])

    def place(self, standard: Floats) -> Floats:
        """Map points of the standard Gaussian to this one."""
        return standard @ self.axes + self.mean

    def log_density(self, points: Floats) -> Floats:
        # By coordinate, because numpy is slow along an axis of length 2.
        x, y = points[:, 0] - self.mean[0], points[:, 1] - self.mean[1]
        (a, b), (c, d) = self.axes / np.square(self.spread)[:, np.newaxis]
        squared: Floats = (a * x + b * y) ** 2 + (c * x + d * y) ** 2
        return -squared / 2 - math.log(2 * math.pi * self.spread[0] * self.spread[1])

    def dragged(self, axis: int | None, to: tuple[float, float]) -> "Component":
        """With the end of one axis at this place, or for None the mean."""
        if axis is None:
            return replace(self, mean=to)
        across, up = to[0] - self.mean[0], to[1] - self.mean[1]
        other = self.spread[1 - axis]
        # An end that came to rest on the mean could not be picked up apart from it.
        length = max(math.hypot(across, up), other / 20, SMALLEST_SPREAD)
        angle = math.remainder(math.degrees(math.atan2(up, across)) - 90 * axis, 360)
        return replace(self, spread=(other, length) if axis else (length, other), angle=angle)


@dataclass(frozen=True)
class Mixture:
    """The density of one class."""

    name: str
    components: tuple[Component, ...]
    prior: float = 1.0  # relative to the other classes

    def __post_init__(self) -> None:
        _require("A class's prior", self.prior, SMALLEST_SPREAD, LARGEST_VALUE)
        if not self.components:
            raise InputError(f"The class {self.name} has no component. Give it at least one.")

    @property
    def shares(self) -> Floats:
        return _as_shares([component.weight for component in self.components])

    def log_density(self, points: Floats) -> Floats:
        terms = np.array([component.log_density(points) for component in self.components])
        total: Floats = np.logaddexp.reduce(terms + np.log(self.shares)[:, np.newaxis])
        return total


@dataclass(frozen=True)
class Distribution:
    """A point comes from a class's mixture. With probability `noise` it gets another label.

    Arrays over the classes follow the order of `mixtures`. A document's classes and a model's
    are matched to them by name.
    """

    mixtures: tuple[Mixture, ...]
    noise: float = 0.0
    seed: int = 0  # of the sample that the workbench draws

    def __post_init__(self) -> None:
        _require("The label noise", self.noise, 0, MOST_NOISE)
        _require("The seed", self.seed, 0, LARGEST_VALUE)
        if len(set(self.classes)) < max(2, len(self.mixtures)):
            raise InputError("A distribution needs two or more classes, with different names.")

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(mixture.name for mixture in self.mixtures)

    @property
    def priors(self) -> Floats:
        return _as_shares([mixture.prior for mixture in self.mixtures])

    @property
    def confusion(self) -> Floats:
        """The chance that a point from the row's mixture is labelled as the column's class."""
        kept = np.eye(len(self.mixtures))
        return kept * (1 - self.noise) + (1 - kept) * self.noise / (len(self.mixtures) - 1)

    @property
    def components(self) -> list[tuple[int, Component, float]]:
        """Each component, between its class and its share of all the points."""
        return [
            (index, component, float(prior * share))
            for index, (mixture, prior) in enumerate(zip(self.mixtures, self.priors, strict=True))
            for component, share in zip(mixture.components, mixture.shares, strict=True)
        ]

    def log_likelihoods(self, points: Floats) -> Floats:
        """ln p(x | class) before any label noise, with a column for each class."""
        return np.column_stack([mixture.log_density(points) for mixture in self.mixtures])

    def log_joints(self, points: Floats) -> Floats:
        """ln p(x, class) before any label noise."""
        joint: Floats = self.log_likelihoods(points) + np.log(self.priors)
        return joint

    def joint_densities(self, points: Floats) -> Floats:
        """p(x, label), with a column for each class."""
        joint: Floats = (np.exp(self.log_likelihoods(points)) * self.priors) @ self.confusion
        return joint

    def posteriors(self, points: Floats) -> Floats:
        """P(label | x). Logarithms keep it exact far from every component."""
        joint = self.log_joints(points).T
        clean: Floats = np.exp(joint - np.logaddexp.reduce(joint)).T
        return clean @ self.confusion

    def bayes_rule(self, points: Floats) -> Ints:
        """The class with the largest posterior. Noise up to one half does not change it."""
        best: Ints = self.log_joints(points).argmax(axis=1)
        return best

    def sample(self, count: int, seed: Seed | None = None) -> Dataset:
        """Independent points. With one seed, a larger sample extends a smaller one, and a
        small change of the distribution moves the points a little.
        """
        choosing, placing = np.random.default_rng(self.seed if seed is None else seed).spawn(2)
        which, flip, other = choosing.random((count, 3)).T
        X = placing.standard_normal((count, 2))
        classes, components, shares = zip(*self.components, strict=True)
        sources = np.searchsorted(np.cumsum(shares)[:-1], which, side="right")
        for index, component in enumerate(components):
            rows = np.flatnonzero(sources == index)
            X[rows] = component.place(X.take(rows, axis=0))
        shift = (flip < self.noise) * (1 + other * (len(self.mixtures) - 1)).astype(np.intp)
        y = (np.array(classes, np.intp)[sources] + shift) % len(self.mixtures)
        return Dataset(X, y, self.classes, numbered_features(2))

    def fresh_sample(self, count: int, repeat: int = 0) -> Dataset:
        """One of a series of samples, independent of each other and of the workbench's."""
        # A trailing 0 would give the same points as the seed alone.
        return self.sample(count, (self.seed, repeat + 1))

    def extent(self, deviations: float = 3.0) -> Floats:
        """The lower and upper corner of the box that holds so much of every component."""
        means = np.array([component.mean for _, component, _ in self.components])
        reach = deviations * np.array([np.hypot(*c.axes) for _, c, _ in self.components])
        return np.array([(means - reach).min(axis=0), (means + reach).max(axis=0)])

    def with_mixture(self, index: int, mixture: Mixture) -> "Distribution":
        mixtures = (*self.mixtures[:index], mixture, *self.mixtures[index + 1 :])
        return replace(self, mixtures=mixtures)

    def with_component(self, index: int, position: int, component: Component) -> "Distribution":
        """Replace one of a class's components, or add one at the position after the last."""
        old = self.mixtures[index].components
        components = (*old[:position], component, *old[position + 1 :])
        return self.with_mixture(index, replace(self.mixtures[index], components=components))

    def with_prior(self, index: int, prior: float) -> "Distribution":
        """Give one class this prior. The others share the rest as they did before."""
        priors = self.priors
        priors *= (1 - prior) / np.delete(priors, index).sum()
        priors[index] = prior
        mixtures = zip(self.mixtures, priors.clip(SMALLEST_SPREAD).tolist(), strict=True)
        return replace(self, mixtures=tuple(replace(m, prior=p) for m, p in mixtures))

    def with_another_component(self, index: int) -> "Distribution":
        return self.with_component(index, len(self.mixtures[index].components), self._newcomer())

    def with_another_class(self) -> "Distribution":
        check_class_count("The distribution", len(self.mixtures) + 1)
        name = next(n for n in map(class_letters, itertools.count()) if n not in self.classes)
        prior = float(np.mean([mixture.prior for mixture in self.mixtures]))
        return replace(self, mixtures=(*self.mixtures, Mixture(name, (self._newcomer(),), prior)))

    def renamed(self, old: str, new: str) -> "Distribution":
        mixtures = tuple(replace(m, name=new) if m.name == old else m for m in self.mixtures)
        return replace(self, mixtures=mixtures)

    def without(self, name: str) -> "Distribution | None":
        """What is left when a class is deleted: nothing, if that is a single class."""
        mixtures = tuple(mixture for mixture in self.mixtures if mixture.name != name)
        return replace(self, mixtures=mixtures) if len(mixtures) > 1 else None

    def without_component(self, index: int, position: int) -> "Distribution | None":
        """A class goes with its last component."""
        mixture = self.mixtures[index]
        if rest := mixture.components[:position] + mixture.components[position + 1 :]:
            return self.with_mixture(index, replace(mixture, components=rest))
        return self.without(mixture.name)

    def _newcomer(self) -> Component:
        """A round Gaussian like the others, at the emptiest of a few places among them."""
        others = [component for _, component, _ in self.components]
        low, high = self.extent(1.5)
        places = np.random.default_rng(0).uniform(low, high, (64, 2))
        distances = np.linalg.norm(places[:, np.newaxis] - [other.mean for other in others], axis=2)
        x, y = places[distances.min(axis=1).argmax()].tolist()
        spread = min(min(other.spread) for other in others)
        return Component((x, y), (spread, spread))


def _as_shares(weights: list[float]) -> Floats:
    return np.array(weights, np.float64) / sum(weights)


def _require(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise InputError(f"{name} cannot be {value!r}. Use a number from {low:g} to {high:g}.")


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
