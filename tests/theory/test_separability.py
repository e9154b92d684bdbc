import numpy as np
import pytest

from svmstudio.theory.separability import cover_count, is_separable, labellings, separator


def realised(points):
    points = np.array(points, float)
    return sum(is_separable(points, signs) for signs in labellings(len(points)))


@pytest.mark.parametrize("offset", [0.0, 1e6])
@pytest.mark.parametrize(
    ("points", "count"),
    [
        ([(3, 4)], 2),
        ([(1, 1), (1, 1)], 2),
        ([(0, 0), (1, 0), (0, 1)], 8),
        ([(0.1, 0.3), (0.2, 0.6), (0.7, 2.1)], 6),
        ([(0, 0), (1, 0), (0, 1), (1, 1)], 14),
        ([(0, 0), (3, 0), (0, 3), (1, 1)], 14),
        ([(0, 0), (4, 1), (5, 3), (2, 6), (-1, 3), (2, 2.5)], 32),
    ],
)
def test_lines_realise_the_known_number_of_labellings(points, count, offset):
    assert realised(np.array(points) + offset) == count


@pytest.mark.parametrize(("count", "dimensions"), [(4, 5), (7, 1), (8, 3), (9, 5)])
def test_counting_agrees_with_covers_formula(count, dimensions):
    points = np.random.default_rng(count).normal(size=(count, dimensions))
    assert realised(points) == cover_count(count, dimensions)


def test_the_separator_separates_badly_scaled_rows():
    plain = np.random.default_rng(0).normal(size=(200, 3))
    signs = np.sign(plain @ [1, -2, 0.5] + 0.3)
    features = plain * [1e-6, 1, 1e6] + [0, 1000, 0]
    w, b = separator(features, signs)
    assert (signs * (features @ w + b) > 0).all()
