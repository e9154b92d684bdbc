import numpy as np
import pytest

from svmstudio.theory.machines import polar, quadratic
from svmstudio.theory.separability import count_separable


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
