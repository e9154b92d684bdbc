import numpy as np
import pytest

from svmstudio.theory.machines import (
    AMBIGUOUS,
    by_largest_score,
    by_sign,
    by_sign_without_last,
    by_votes,
    kkt_violations,
    objectives,
    polar,
    quadratic,
)
from svmstudio.theory.separability import count_separable

# Who says yes: the first; the first two; nobody; the last; the first and the last.
SCORES = np.array([[1, -1, -1], [1, 2, -1], [-3, -2, -1], [-1, -1, 1], [1, -1, 2]], dtype=float)


def test_objectives_of_two_points_worked_by_hand():
    # A(0,0), B(2,0) and α = ¼ give w = (½, 0). With b = −½, y·f = ½ at both.
    assert objectives(np.full(2, 0.25), np.full(2, 0.5), 10) == pytest.approx((10.125, 0.375))
    assert objectives(np.full(2, 0.5), np.ones(2), 10) == pytest.approx((0.5, 0.5))


def test_each_kind_of_point_has_its_own_condition():
    alpha = np.repeat([0.0, 0.5, 1.0], 2)
    margins = np.tile([0.75, 1.5], 3)
    assert kkt_violations(alpha, margins, 1.0).tolist() == [0.25, 0, 0.25, 0.5, 0, 0.5]


def test_polar_coordinates():
    mapped = polar(np.array([[0.0, 2], [-3, 0], [1, -1]]))
    assert mapped == pytest.approx(np.array([[2, np.pi / 2], [3, np.pi], [2**0.5, -np.pi / 4]]))


def test_the_quadratic_maps_dot_product_is_the_kernel():
    points = np.random.default_rng(0).normal(size=(20, 2))
    assert quadratic(points) @ quadratic(points).T == pytest.approx((points @ points.T) ** 2)


@pytest.mark.parametrize(("size", "share"), [(3, 1), (4, 14 / 16), (6, 32 / 64)])
def test_random_labellings_follow_covers_theorem(size, share):
    rng, trials = np.random.default_rng(0), 600
    found = count_separable(rng.normal(size=(30, 2)), size, trials, rng) / trials
    assert abs(found - share) <= 4 * np.sqrt(share * (1 - share) / trials)


def test_k_machines_by_sign_need_exactly_one_yes():
    assert by_sign(SCORES).tolist() == [0, AMBIGUOUS, AMBIGUOUS, 2, AMBIGUOUS]


def test_without_the_last_machine_its_class_is_the_default():
    assert by_sign_without_last(SCORES).tolist() == [0, AMBIGUOUS, 2, 2, 0]


def test_the_largest_score_always_decides():
    assert by_largest_score(SCORES).tolist() == [0, 1, 2, 2, 2]


def test_a_shared_lead_is_a_tie():
    votes = np.array([[3, 2, 1, 0], [2, 2, 1, 1], [1, 1, 1, 3]], dtype=float)
    assert by_votes(votes).tolist() == [0, AMBIGUOUS, 3]
