import numpy as np
import pytest
from scipy.optimize import linprog

from svmstudio.theory.distribution import RING, TWO_GAUSSIANS, WAVE
from svmstudio.theory.neighbours import neighbour_trial
from svmstudio.theory.polynomials import curve_trial, large_sample_trial, minimise_hinge, monomials
from svmstudio.theory.risk import bayes_risk


def test_monomials_come_in_order_of_degree():
    assert monomials(np.array([[2.0, 3.0]]), 11).tolist() == [[1, 2, 3, 4, 6, 9, 8, 12, 18, 27, 16]]


@pytest.mark.parametrize("terms", [2, 3, 5, 10, 21])
def test_the_hinge_loss_is_as_low_as_a_linear_programme_gets_it(terms):
    data = WAVE.sample(150)
    signs = 2.0 * data.y - 1
    rows = np.hstack([signs[:, np.newaxis] * monomials(data.X, terms), np.eye(150)])
    cost = np.r_[np.zeros(terms), np.full(150, 1 / 150)]
    least = linprog(cost, -rows, -np.ones(150), bounds=[(None, None)] * terms + [(0, None)] * 150)
    curve = minimise_hinge(data, terms)
    assert curve.is_finished
    loss = np.maximum(0, 1 - signs * curve.scores(data.X)[:, 0]).mean()
    assert loss == pytest.approx(least.fun, abs=1e-3)


def test_as_many_terms_as_points_fit_any_labels():
    data = WAVE.sample(28)
    assert minimise_hinge(data, 28).empirical_risk(data) == 0


def test_a_sample_of_one_class_gives_a_constant():
    data = WAVE.sample(30)
    for label in (0, 1):
        assert (minimise_hinge(data.take(data.y == label), 6).classify(data.X) == label).all()


@pytest.mark.parametrize(("distribution", "terms"), [(TWO_GAUSSIANS, 3), (RING, 6)])
def test_the_best_in_a_class_that_holds_the_bayes_rule_has_the_bayes_risk(distribution, terms):
    best = large_sample_trial(distribution, terms).true_risk
    assert best == pytest.approx(bayes_risk(distribution).value, abs=5e-4)


def test_trials_are_seeded_and_differ_from_one_another():
    first, second = (curve_trial(WAVE, 50, 10, repeat).true_risk for repeat in (0, 1))
    assert curve_trial.__wrapped__(WAVE, 50, 10, 0).true_risk == first != second


def test_neighbours_reach_their_limits_in_a_large_sample():
    nearest, several = neighbour_trial(TWO_GAUSSIANS, 10_000, 0)
    assert nearest == pytest.approx(0.22480, abs=0.01)
    assert several == pytest.approx(0.15866, abs=0.004)
