"""The inspector's formulas, overlays and charts."""

import math
import re

import numpy as np
import pytest

from svmstudio.analysis.inspection import charts as views
from svmstudio.analysis.inspection import overlays
from svmstudio.analysis.inspection.facts import discriminant
from svmstudio.base.monitor import Monitor
from svmstudio.plot.export import typeset
from svmstudio.svm.kernels import KERNELS
from svmstudio.workspace.document import Document
from svmstudio.workspace.samples import generate
from tests.analysis.inspection.solving import PAIR, XOR, read, read_points

MOONS = generate("moons", 120, 0.25, 1)


def formula(readings):
    return discriminant(readings, readings.model, 0)


def test_the_textbook_discriminants():
    assert formula(read_points(*PAIR, C=10)) == ["f(x) = x_{1} - 1"]
    xor = read_points(*XOR, kernel="poly", degree=2, gamma=1, coef0=1, C=math.inf)
    assert formula(xor)[0] == "f(x) = - x_{1}x_{2}"


def test_a_multiplied_out_cubic_has_the_models_values():
    readings = read(MOONS, kernel="poly", degree=3, gamma=0.7, coef0=2)
    text = " ".join(formula(readings)[:-2]).removeprefix("f(x) = ").replace(r"\quad", "")
    text = re.sub(r"(\\,)?x_\{(\d)\}", r"*x\2", text)
    text = re.sub(r"\^\{(\d)\}", r"**\1", text)
    x1, x2 = MOONS.points.T
    assert eval(text, {"x1": x1, "x2": x2}) == pytest.approx(readings.scores, abs=0.02)


@pytest.mark.parametrize("kernel", KERNELS)
def test_every_formula_can_be_typeset(kernel):
    tiny = Document.of_points([[0, 0], [3e6, 1]], [0, 1])
    for readings in (read(MOONS, kernel=kernel, scale="standard"), read(tiny, kernel=kernel)):
        assert all(typeset(line).rings for line in formula(readings))


@pytest.mark.parametrize("settings", [{"kernel": "linear"}, {}, {"scale": "standard", "C": 10}])
def test_slack_segments_run_from_a_point_to_its_own_margin(settings):
    readings = read(MOONS, **settings)
    (lines,) = overlays.slack_segments(readings, Monitor())
    starts, ends = lines.points[::3], lines.points[1::3]
    rows = [np.flatnonzero((MOONS.points == start).all(axis=1))[0] for start in starts]
    assert sorted(rows) == np.flatnonzero(readings.slack > 1e-3).tolist()
    assert readings.model.scores(ends)[:, 0] == pytest.approx(readings.signs[rows], abs=1e-5)
    if settings.get("kernel") == "linear":
        lengths = np.hypot(*(ends - starts).T)
        assert lengths == pytest.approx(readings.slack[rows] / readings.weight_norms[0], abs=1e-5)


def test_w_stands_on_the_boundary_and_says_when_it_is_not_to_scale():
    arrow, label = overlays.weight_arrow(read_points(*PAIR, C=10), Monitor())
    assert (*arrow.tail, *arrow.head) == pytest.approx((1, 0, 2, 0))
    assert label.text.strip() == "w"
    arrow, label = overlays.weight_arrow(read_points([[0, 0], [0, 200]], [0, 1], C=10), Monitor())
    assert (*arrow.tail, *arrow.head) == pytest.approx((0, 100, 0, 140))
    assert label.text.strip() == "4000 w"
    assert overlays.weight_arrow(read(MOONS), Monitor()) == ()


def test_the_area_round_a_point_is_in_proportion_to_alpha():
    readings = read_points([[0, 0], [2, 1], [2, -1]], [0, 1, 1], C=10)  # α = ½, ¼, ¼
    areas = overlays.alpha_rings(readings, Monitor())[-1].size ** 2 - 9**2
    assert areas / areas[0] == pytest.approx([1, 0.5, 0.5])


def test_a_hull_leaves_out_inner_points():
    readings = read_points([[0, 0], [4, 0], [0, 4], [1, 1], [9, 9]], [0, 0, 0, 0, 1])
    corners = overlays.class_hulls(readings, Monitor())[0].points
    assert set(map(tuple, corners)) == {(0, 0), (4, 0), (0, 4)}


@pytest.mark.parametrize("points", [[], [[1, 1]], [[1, 1], [1, 1]], [[0, 0], [0, 1], [0, 0.5]]])
def test_degenerate_points_give_finite_marks_or_none(points):
    readings = read_points(points, [0, 1, 0][: len(points)])
    for overlay in overlays.OVERLAYS.values():
        for mark in overlay.marks(readings, Monitor()):
            assert np.isfinite(getattr(mark, "size", 1)).all()
            assert np.isfinite(getattr(mark, "head", 1)).all()
    assert (views.gram_matrix(readings) is None) == (len(points) < 2)
    assert (views.margin_histogram(readings) is None) == (len(points) < 2)


def test_the_gram_matrix_of_xor():
    gram = views.gram_matrix(read_points(*XOR, kernel="poly", degree=2, gamma=1, coef0=1))
    np.testing.assert_allclose(gram.matrix, 8 * np.eye(4) + 1)
    assert gram.eigenvalues == pytest.approx([12, 8, 8, 8])


def test_rounding_is_not_mistaken_for_a_breach_of_mercers_condition():
    many = generate("moons", 700, 0.2, 0)
    linear = views.gram_matrix(read(many, kernel="linear"))
    assert linear.summary == "300 of 700 points; numerical rank 2. No eigenvalue is negative."
    assert "No eigenvalue is negative" in views.gram_matrix(read(many, gamma=0.01)).summary
    assert "breaks Mercer" in views.gram_matrix(read(many, kernel="sigmoid", coef0=-1)).summary


def test_the_histogram_keeps_the_margin_in_one_bar_and_the_errors_apart():
    readings = read(MOONS)
    histogram = views.margin_histogram(readings)
    assert set(readings.result.free_support) <= set(histogram.rows_at(1.0))
    wrong = [row for edge in histogram.edges if edge < -1e-9 for row in histogram.rows_at(edge)]
    assert sorted(wrong) == readings.result.misclassified.tolist()
    assert f"Wrong side of the boundary: {len(wrong)}\n" in histogram.summary
