import numpy as np
import pytest

from svmstudio.theory.networks import Networks, descend_hinge


def test_back_propagation_agrees_with_finite_differences():
    rng = np.random.default_rng(0)
    points, signs = rng.normal(size=(9, 2)), rng.choice([-1.0, 1.0], 9)
    hidden, nudge_hidden = rng.normal(size=(2, 4, 3, 5))
    output, nudge_output = rng.normal(size=(2, 4, 6, 1))
    loss, slope = Networks(hidden, output).loss_and_gradient(points, signs)
    moved = Networks(hidden + 1e-7 * nudge_hidden, output + 1e-7 * nudge_output)
    expected = (slope.hidden * nudge_hidden).sum((1, 2)) + (slope.output * nudge_output).sum((1, 2))
    assert (moved.loss_and_gradient(points, signs)[0] - loss) / 1e-7 == pytest.approx(
        expected, 1e-4
    )


def test_descent_on_the_hinge_loss_reaches_the_worked_optimum():
    path = descend_hinge(np.array([[0.0, 0.0], [2.0, 0.0]]), np.array([-1.0, 1.0]), 0.1, 0.1, 200)
    assert path[-1, [0, 1, 3]] == pytest.approx([0.2, 0, 0.18])
