import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import nnls

from svmstudio.theory.separability import labellings
from svmstudio.theory.vc import (
    FAMILIES,
    enclosing_circle,
    margin_dimension,
    polynomial_dimension,
    realisations,
    shattering_frequency,
    sines_at_points,
    vc_confidence,
)

SIX = [(0, 0), (4, 1), (5, 3), (2, 6), (-1, 3), (2, 2.5)]
SEVEN = [*SIX, (3.3, -2)]
ON_A_CIRCLE = [(5, 0), (3, 4), (-4, 3), (-5, 0), (0, -5), (4, -3)]
TWINS = [(0, 0), (0, 0), (1, 2)]
CLOSE = [(0, 0), (1e-5, 0), (0, 1e-5), (1e-5, 1e-5), (3, 3)]


@pytest.mark.parametrize(
    ("family", "points", "count"),
    [
        ("lines", [(1, 1)], 2),
        ("lines", SIX[:3], 8),
        ("lines", [(0, 0), (1, 1), (3, 3)], 6),
        ("lines", SIX[:4], 14),
        ("lines", SIX, 32),
        ("quadratics", SIX, 64),
        ("quadratics", ON_A_CIRCLE, 62),
        ("quadratics", SEVEN, 126),
        ("cubics", SEVEN, 128),
        ("rbf", SEVEN, 128),
        ("rbf", CLOSE, 32),
        ("rbf", TWINS, 4),
        ("nearest", SEVEN, 128),
        ("nearest", TWINS, 4),
    ],
)
def test_each_separator_gives_its_labelling_and_the_count_is_the_known_one(family, points, count):
    points = np.array(points, float) + 100
    found = list(realisations(FAMILIES[family], points))
    assert sum(f is not None for f in found) == count
    for f, signs in zip(found, labellings(len(points)), strict=True):
        assert f is None or (np.sign(f(points)) == signs).all()


@pytest.mark.parametrize("base", [2, 10])
def test_one_parameter_gives_all_labellings_of_five_points(base):
    for signs in labellings(5):
        frequency = shattering_frequency(signs, base)
        plain = np.sin(np.pi * frequency * float(base) ** -np.arange(1, 6))
        assert (np.sign(plain) == signs).all()
        assert sines_at_points(frequency, 5, base) == pytest.approx(plain, abs=1e-9)


def test_it_stays_exact_past_the_digits_of_a_float():
    signs = np.random.default_rng(0).choice([-1, 1], 200)
    assert (np.sign(sines_at_points(shattering_frequency(signs, 2), 200, 2)) == signs).all()


def test_the_vc_confidence_has_its_textbook_value_and_needs_more_points_than_h():
    assert vc_confidence(3, 1000, 0.05) == pytest.approx(0.16398, abs=5e-6)
    assert vc_confidence(10, 10, 0.05) == math.inf


def test_dimensions():
    assert [polynomial_dimension(degree) for degree in (1, 2, 3, 8)] == [3, 6, 10, 45]
    assert margin_dimension(2.0, 1.1, 100) == 6
    assert margin_dimension(2.0, 1.1, 2) == 3
    assert margin_dimension(math.sqrt(2), math.sqrt(0.5), 2) == 2


def test_an_obtuse_triangle_is_enclosed_by_its_longest_side():
    centre, radius = enclosing_circle(np.array([[0.0, 0], [4, 0], [1, 1]]) + 1e6)
    assert (*(centre - 1e6), radius) == pytest.approx((2, 0, 2), abs=1e-8)


@given(st.lists(st.tuples(st.integers(-6, 6), st.integers(-6, 6)), min_size=1, max_size=25))
def test_the_circle_holds_all_points_and_is_centred_among_those_it_touches(places):
    points = np.array(places) / 10
    centre, radius = enclosing_circle(points)
    distances = np.linalg.norm(points - centre, axis=1)
    assert distances.max() <= radius + 1e-9
    touching = points[distances > radius - 1e-9]
    _, miss = nnls(np.vstack([touching.T, np.ones(len(touching))]), [*centre, 1])
    assert miss < 1e-8
