"""Problems small enough to solve by hand, and the inputs on which other tools fail."""

import math
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from svmstudio.base.errors import InputError, NoSolutionError, NotSeparableError
from svmstudio.base.parameters import Settings
from svmstudio.data.dataset import Target
from svmstudio.svm.report import Status
from svmstudio.svm.solver.stepwise import smo_steps
from svmstudio.svm.training import train
from tests.svm.judging import assert_optimal, dataset, two_classes

XOR = [(0, 0), (1, 1)], [(0, 1), (1, 0)]


def linear(data, **settings):
    return train(data, Settings(kernel="linear", **settings))


def assert_line(fit, w, b):
    found_w, found_b = fit.model.hyperplane(fit.model.machines[0])
    assert_allclose([*found_w, found_b], [*w, b], atol=1e-9)


@pytest.mark.parametrize("order", [[0, 1], [1, 0]])
@pytest.mark.parametrize(
    ("settings", "w", "alpha", "objective"),
    [
        ({"C": 10}, 1, 1 / 2, 1 / 2),
        ({"C": math.inf}, 1, 1 / 2, 1 / 2),
        ({"C": 0.1}, 0.2, 0.1, 0.18),
        ({"C": 1, "loss": "squared_hinge"}, 2 / 3, 1 / 3, 1 / 3),
    ],
)
def test_two_points(order, settings, w, alpha, objective):
    fit = linear(two_classes([(0, 0)], [(2, 0)]).take(np.array(order)), **settings)
    assert_line(fit, (w, 0), -w)
    assert_allclose(fit.machines[0].alpha, alpha)
    assert_allclose([fit.report.primal_objective, fit.report.dual_objective], objective)
    assert fit.machines[0].margin_width == pytest.approx(2 / w)


def test_the_margins_pass_through_two_slanted_points():
    assert_line(linear(two_classes([(0, 0)], [(1, 2)]), C=10), (0.4, 0.8), -1)


def test_xor_with_the_quadratic_kernel():
    data = two_classes([(1, 1), (-1, -1)], [(1, -1), (-1, 1)])
    fit = train(data, Settings(kernel="poly", degree=2, gamma=1, coef0=1, C=math.inf))
    assert_allclose(fit.machines[0].alpha, 1 / 8)
    assert_allclose(fit.model.scores(np.array([[2.0, 3.0]])), -6)


def test_one_place_with_both_labels_has_no_boundary():
    data = two_classes([(1, 1)], [(1, 1)])
    assert linear(data).machines[0].margin_width == math.inf
    for kernel in ("linear", "poly", "rbf", "sigmoid"):
        with pytest.raises(NotSeparableError, match="rows 1, 2") as raised:
            train(data, Settings(kernel=kernel, C=math.inf))
        assert raised.value.witness == [0, 1]


def test_a_small_c_gives_up_the_lone_point_and_the_hard_margin_does_not():
    data = two_classes([(0, 0)], [(0.2, 0), (0.2, 0.1)])
    assert list(linear(data, C=1).model.classify(data.X)) == [1, 1, 1]
    assert_line(linear(data, C=math.inf), (10, 0), -1)


@pytest.mark.parametrize("nnls_stops_short", [False, True])
def test_xor_is_not_linearly_separable(nnls_stops_short, monkeypatch):
    if nnls_stops_short:
        monkeypatch.setattr("scipy.optimize.nnls", lambda A, b, maxiter: (np.eye(A.shape[1])[0], 1))
    with pytest.raises(NotSeparableError) as raised:
        linear(two_classes(*XOR), C=math.inf)
    assert raised.value.witness == [0, 1, 2, 3]


@pytest.mark.parametrize("C", [1, math.inf])
def test_a_cubic_far_from_the_origin_asks_for_scaling_and_is_solved_with_it(C):
    data = two_classes(*(np.array(points) + 1000 for points in XOR))
    cubic = {"kernel": "poly", "gamma": 1, "coef0": 1, "C": C}
    status = train(data, Settings(**cubic)).report.status
    assert status == Status.BELOW_PRECISION
    assert "Scale" in status.explanation
    assert_optimal(train(data, Settings(**cubic, scale="standard")))


def test_huge_kernel_values_give_a_finite_model_or_a_message():
    data = two_classes([(1e6, 0)], [(0, 1e6)])
    fit = train(data, Settings(kernel="poly", degree=8, gamma=1))
    assert_allclose(fit.model.scores(data.X)[:, 0], [-1, 1])
    with pytest.raises(NoSolutionError, match="too large"):
        train(data, Settings(kernel="poly", degree=30, gamma=1))


def test_a_point_on_the_margin_need_not_be_a_support_vector():
    fit = linear(two_classes([(0, 0), (0, 1)], [(2, 0), (2, 1)]), C=10)
    assert_line(fit, (1, 0), -1)
    assert_allclose(fit.machines[0].functional_margins, 1)
    assert len(fit.support) == 2


def test_tied_votes_go_to_the_earliest_class():
    data = dataset([(0, 0), (3, 0), (5, 1), (4, 4), (1, 5), (-1, 2)], [0, 0, 1, 1, 2, 2])
    model = linear(data, C=100).model
    scores = model.scores(np.array([[2.4, 2.9]]))
    assert model.votes(scores).tolist() == [[1, 1, 1]]
    assert model.decide(scores).tolist() == [0]


@pytest.mark.parametrize("multiclass", ["ovo", "ovr"])
def test_nine_classes_of_one_point(multiclass):
    data = dataset([(x, y) for x in range(3) for y in range(3)], range(9))
    assert train(data, Settings(C=10, multiclass=multiclass)).accuracy == 1


def test_points_far_from_the_origin_keep_their_line():
    fit = linear(two_classes([(1e6, 0)], [(1e6 + 2, 0)]), C=10)
    assert_allclose(fit.model.scores(fit.data.X)[:, 0], [-1, 1], atol=1e-9)


def test_a_large_c_far_from_the_origin_keeps_its_scores():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(300, 2)), np.arange(300) % 2
    X[y == 1] += 1
    near, far = (linear(dataset(X + offset, y), C=1e6) for offset in (0, 1e7))
    assert_allclose(far.model.scores(far.data.X), near.scores, atol=1e-4)


def test_the_rbf_hard_margin_can_lie_below_precision():
    data = two_classes([(0, 0), (1, 0)], [(1e-9, 0), (2, 2)])
    assert train(data, Settings(C=math.inf, gamma=1)).report.status == Status.BELOW_PRECISION


def test_one_class_is_refused():
    with pytest.raises(InputError, match="only one class"):
        linear(dataset([(0, 0), (1, 1)], [1, 1]))


@pytest.mark.parametrize(("target", "y"), [(Target.NUMBERS, [0.5, 2.0]), (Target.NOTHING, [0, 0])])
def test_a_target_that_is_not_classes_is_refused(target, y):
    data = replace(two_classes([(0, 0)], [(1, 1)]), y=np.array(y), classes=(), target=target)
    with pytest.raises(InputError, match="no classes"):
        linear(data.take(np.array([1, 0])))


def test_single_steps_raise_the_dual_to_the_optimum():
    X, signs = np.array([(0, 0), (0, 3), (2, 0), (3, 3.0)]), np.array([-1, -1, 1, 1.0])
    steps = list(smo_steps(X @ X.T, signs, np.full(4, 10.0), 1e-9))
    duals = [s.alpha.sum() - np.sum(((s.alpha * signs) @ X) ** 2) / 2 for s in steps]
    assert steps[0].pair is None
    assert (np.diff(duals) >= 0).all()
    assert_allclose(steps[-1].scores, X[:, 0] - 1, atol=1e-8)
