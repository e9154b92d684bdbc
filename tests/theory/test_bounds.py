import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import nnls

from svmstudio.theory.vc import (
    enclosing_circle,
    margin_dimension,
    polynomial_dimension,
    vc_confidence,
)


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
