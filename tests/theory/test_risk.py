import math

import numpy as np
import pytest
from scipy.stats import norm

from svmstudio.base.errors import Cancelled
from svmstudio.base.monitor import Monitor
from svmstudio.theory.distribution import Component, Distribution, Mixture
from svmstudio.theory.risk import COARSE, FINE, Risk, bayes_risk, integrator, translation
from tests.theory.gaussians import two_gaussians


def test_unit_gaussians_two_apart_have_the_textbook_risks():
    assert bayes_risk(two_gaussians()).value == pytest.approx(0.15866, abs=2e-5)
    limit = integrator(two_gaussians()).nearest_neighbour_limit
    assert limit.value == pytest.approx(0.22480, abs=2e-5)


@pytest.mark.parametrize(("prior", "noise"), [(0.5, 0.1), (0.2, 0.0), (0.9, 0.3), (0.5, 0.5)])
def test_priors_and_noise_follow_the_closed_form(prior, noise):
    cut = math.log((1 - prior) / prior) / 2
    clean = (1 - prior) * norm.sf(cut + 1) + prior * norm.cdf(cut - 1)
    risk = bayes_risk(two_gaussians(prior=prior, noise=noise))
    assert risk.value == pytest.approx(noise + (1 - 2 * noise) * clean, abs=5e-5)


def test_concentric_gaussians_follow_the_closed_form():
    squared_radius = 2 * math.log(9) / (1 - 1 / 9)
    exact = (math.exp(-squared_radius / 2) + 1 - math.exp(-squared_radius / 18)) / 2
    rings = two_gaussians(Component((5.0, 5.0)), Component((5.0, 5.0), (3.0, 3.0)))
    assert bayes_risk(rings).value == pytest.approx(exact, abs=5e-5)


@pytest.mark.parametrize(("size", "accuracy"), [(FINE, 5e-4), (COARSE, 4e-3)])
def test_the_stated_error_covers_the_exact_risk_of_random_lines(size, accuracy):
    random = np.random.default_rng(1)
    tilted = Component((0.5, 1.0), (2.0, 0.4), 70.0)
    nodes = integrator(two_gaussians(second=tilted), size)
    misses = 0
    for w, b in zip(random.normal(size=(100, 2)), random.normal(size=100), strict=True):
        exact = norm.cdf((b - w[0]) / np.linalg.norm(w)) / 2
        exact += norm.sf((w @ tilted.mean + b) / np.linalg.norm(tilted.axes @ w)) / 2
        risk = nodes.risk_of_decisions((nodes.nodes @ w + b > 0).astype(int))
        assert abs(risk.value - exact) < accuracy
        assert risk.error < 2 * accuracy
        misses += abs(risk.value - exact) > risk.error
    assert misses <= 3


def test_a_ragged_rule_on_three_classes_agrees_with_two_million_random_points():
    mixed = Distribution(
        (
            Mixture("a", (Component((0.0, 0.0), (2.0, 0.3), 20.0), Component((1.0, 2.0))), 2.0),
            Mixture("b", (Component((-1.0, 1.0), (0.1, 0.1)), Component((2.0, -1.0), weight=4.0))),
            Mixture("c", (Component((0.0, -1.0), (0.5, 1.5)),)),
        ),
        noise=0.05,
    )
    sample = mixed.sample(2_000_000)
    for rule in (mixed.bayes_rule, lambda X: (np.floor(2 * X) @ [1, 1]).astype(int) % 3):
        decisions = [rule(part) for part in np.split(sample.X, 200)]  # each fits the cache
        counted = np.mean(np.concatenate(decisions) != sample.y)
        assert integrator(mixed).risk(rule).value == pytest.approx(counted, abs=1.2e-3)


def test_classes_are_matched_by_name_and_a_stranger_is_always_wrong():
    distribution = two_gaussians()

    def risk(classes):
        rule = translation(distribution.bayes_rule, classes, distribution.classes)
        return integrator(distribution).risk(rule).value

    assert risk(("B", "A")) == pytest.approx(norm.cdf(1), abs=1e-4)
    assert risk(("A", "other")) == pytest.approx(1 - norm.cdf(1) / 2, abs=5e-4)


def test_integration_can_be_cancelled():
    monitor = Monitor()
    monitor.cancel()
    with pytest.raises(Cancelled):
        integrator(two_gaussians()).risk(two_gaussians().bayes_rule, monitor)


def test_the_error_shown_is_rounded_up():
    assert str(Risk(0.15866, 0.00012)) == "15.87% ± 0.02%"
    assert str(Risk(0.5, 0.0)) == "50.00% ± 0.01%"
