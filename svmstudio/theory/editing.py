"""The changes that a user makes to a known distribution."""

import itertools
from dataclasses import replace

import numpy as np

from svmstudio.base.limits import check_class_count
from svmstudio.data.dataset import class_letters
from svmstudio.theory.distribution import SMALLEST_SPREAD, Component, Distribution, Mixture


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
