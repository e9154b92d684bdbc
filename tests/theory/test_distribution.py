import math

import msgspec
import numpy as np
import pytest
from scipy.stats import multivariate_normal

from svmstudio.base.errors import InputError
from svmstudio.theory.distribution import Component, Distribution, Mixture

TILTED = Component((1.0, -2.0), (2.0, 0.5), 30.0)
THREE = Distribution(
    (
        Mixture("a", (TILTED, Component((-2.0, 0.0), weight=3.0)), prior=2.0),
        Mixture("b", (Component((0.0, 1.0)),)),
        Mixture("c", (Component((2.0, 1.0), (0.3, 0.6)),)),
    ),
    noise=0.2,
)
# R·diag(4, ¼)·Rᵀ for a turn of 30°.
TILTED_COVARIANCE = [[3.0625, 3.75 * math.sqrt(3) / 4], [3.75 * math.sqrt(3) / 4, 1.1875]]


def test_density_agrees_with_scipy():
    points = np.random.default_rng(0).normal(size=(50, 2))
    expected = 0.25 * multivariate_normal([1, -2], TILTED_COVARIANCE).pdf(points)
    expected += 0.75 * multivariate_normal([-2, 0]).pdf(points)
    assert np.exp(THREE.log_likelihoods(points)[:, 0]) == pytest.approx(expected)


def test_a_sample_has_the_moments_and_label_frequencies_of_its_distribution():
    pair = Distribution((Mixture("a", (TILTED,)), THREE.mixtures[1])).sample(200_000)
    assert np.cov(pair.X[pair.y == 0].T) == pytest.approx(np.array(TILTED_COVARIANCE), abs=0.04)
    assert THREE.sample(200_000).class_counts / 200_000 == pytest.approx(
        [0.45, 0.275, 0.275], abs=0.004
    )


def test_posteriors_are_calibrated_on_a_sample():
    sample = THREE.sample(200_000)
    chance = THREE.posteriors(sample.X)[:, 2]
    for low in (0.1, 0.3, 0.5):
        inside = (low <= chance) & (chance < low + 0.2)
        assert np.mean(sample.y[inside] == 2) == pytest.approx(chance[inside].mean(), abs=0.02)


def test_posteriors_stay_exact_where_every_density_underflows():
    assert THREE.posteriors(np.array([[1e4, 6e3]]))[0] == pytest.approx([0.8, 0.1, 0.1])


def test_a_larger_sample_extends_a_smaller_one_of_the_same_seed():
    small, large = THREE.sample(20, 5), THREE.sample(50, 5)
    assert large.X[:20] == pytest.approx(small.X)
    assert (large.y[:20] == small.y).all()
    assert not np.allclose(THREE.sample(20, 6).X, small.X)


def test_it_survives_json_and_damage_is_refused():
    stored = msgspec.json.encode(THREE)
    assert msgspec.json.decode(stored, type=Distribution) == THREE
    with pytest.raises(msgspec.ValidationError, match="spread"):
        msgspec.json.decode(stored.replace(b"[0.3,0.6]", b"[0.3,0]"), type=Distribution)


def test_classes_are_renamed_and_deleted_by_name():
    assert THREE.renamed("b", "z").classes == ("a", "z", "c")
    assert THREE.without("a").classes == ("b", "c")
    assert THREE.without("a").without("b") is None
    with pytest.raises(InputError, match="different names"):
        THREE.renamed("b", "a")
