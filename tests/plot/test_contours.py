import numpy as np
import pytest

from svmstudio.plot.contours import Mesh

MESH = Mesh(np.linspace(-3, 3, 160), np.linspace(-2, 2, 160))


def test_a_ring_is_traced_as_two_circles_with_the_pen_lifted_between_them():
    values = 0.5 - np.abs(np.hypot(*MESH.points.T) - 1)
    for outline in (MESH.zero_line(values), MESH.positive_area(values)):
        radii = np.hypot(*outline.T)
        assert np.isnan(radii).sum() == 1
        assert np.abs(radii[~np.isnan(radii)] - 1) == pytest.approx(0.5, abs=1e-3)


def test_nothing_is_traced_where_nothing_is_positive():
    nowhere = -np.ones(len(MESH.points))
    assert MESH.zero_line(nowhere).shape == MESH.positive_area(nowhere).shape == (0, 2)
