import numpy as np
import pytest

from svmstudio.theory.machines import kkt_violations, objectives


def test_objectives_of_two_points_worked_by_hand():
    # A(0,0), B(2,0) and α = ¼ give w = (½, 0). With b = −½, y·f = ½ at both.
    assert objectives(np.full(2, 0.25), np.full(2, 0.5), 10) == pytest.approx((10.125, 0.375))
    assert objectives(np.full(2, 0.5), np.ones(2), 10) == pytest.approx((0.5, 0.5))


def test_each_kind_of_point_has_its_own_condition():
    alpha = np.repeat([0.0, 0.5, 1.0], 2)
    margins = np.tile([0.75, 1.5], 3)
    assert kkt_violations(alpha, margins, 1.0).tolist() == [0.25, 0, 0.25, 0.5, 0, 0.5]
