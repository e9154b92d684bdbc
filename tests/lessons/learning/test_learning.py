"""What each lesson shows. Its tasks are in tests/lessons/test_tasks.py."""

import numpy as np
import pytest
from scipy.stats import norm
from sklearn.neighbors import KernelDensity

from svmstudio.base.errors import Cancelled, InputError
from svmstudio.lessons.learning.assumptions import kernel_log_density
from svmstudio.plot.marks import Lines
from svmstudio.theory.distribution import TWO_GAUSSIANS
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document
from svmstudio.workspace.edits import draw_sample
from tests.lessons.running import Student


def curve(plot, legend):
    marks = (mark for mark in plot.chart.marks if isinstance(mark, Lines))
    return next(mark.points[:, 1] / 100 for mark in marks if mark.legend == legend)


def on_points(name, step, points, labels):
    return Student(name, step).edit(lambda old: Document.of_points(points, labels, old.settings))


def test_bayes_reads_the_terms_of_the_theorem_in_two_columns():
    student = Student("bayes").edit(draw_sample, TWO_GAUSSIANS).set(probe=(0, 1), prior=0.8)
    names, likelihood = ("likelihood", "priors", "posterior"), "0.0585\t0.0585"  # 1/(2πe)
    assert student.numbers(*names) == [likelihood, *["0.800\t0.200"] * 2]
    assert student.numbers(*names, noise=0.1) == [likelihood, *["0.740\t0.260"] * 2]


@pytest.mark.parametrize("up", [1.0, -1.0])
def test_bayes_gives_a_line_its_exact_risk_whichever_way_it_is_drawn(up):
    student = Student("bayes", 3).edit(draw_sample, TWO_GAUSSIANS)
    output, exact = student.output(end_1=(1.0, -up), end_2=(1.0, up)), (norm.sf(2) + 0.5) / 2
    assert output.numbers["risk"] == pytest.approx(exact, abs=5e-4)
    assert curve(output.plots["convergence"], "Empirical risk")[-1] == pytest.approx(
        exact, abs=0.01
    )


def test_one_nn_ends_inside_the_band_and_root_n_neighbours_at_its_floor():
    plots = Student("nearest-neighbours").output("growth", "by_k").plots
    assert 0.2 < curve(plots["growth"], "1-NN")[-1] < 2 * 0.15866 * (1 - 0.15866)
    assert curve(plots["growth"], "k ≈ √n")[-1] == pytest.approx(0.15866, abs=0.003)
    assert curve(plots["by_k"], "Training")[0] == 0


@pytest.mark.parametrize(("step", "limit"), [(3, 0.32), (4, 0.2)])
def test_a_preset_attains_each_bound_of_cover_and_hart(step, limit):
    found = Student("nearest-neighbours", step).numbers("bayes", "limit")
    assert found == pytest.approx([0.2, limit], abs=0.003)


def test_overfitting_parts_the_risks_and_its_terms_add_up():
    student = Student("overfitting")
    output = student.output("risks")
    training, true = (curve(output.plots["risks"], legend) for legend in ("Training", "True"))
    assert true.argmin() + 1 == 3
    assert training[-1] < 0.01 < 0.3 < true[-1]
    assert "hinge" in output.note
    for degree, *names in ((1, "approximation", "estimation"), (5, "estimation", "approximation")):
        risk, bayes, larger, smaller = student.numbers("risk", "bayes", *names, degree=degree)
        assert bayes + larger + smaller == pytest.approx(risk)
        assert larger > 0.1 > smaller >= 0


def test_the_best_line_is_the_best_by_its_true_risk():
    student = Student("overfitting").edit(draw_sample, TWO_GAUSSIANS)
    assert student.numbers("best") == pytest.approx([norm.sf(1)], abs=0.002)
    # For the wave, the closed form over a grid of lines.
    angles, offsets = np.meshgrid(np.radians(np.arange(0, 360, 2)), np.linspace(-4, 4, 161))
    w, risks = np.stack([np.cos(angles), np.sin(angles)], axis=-1), 0
    for label, part, share in Student("overfitting").document.distribution.components:
        z = (w @ part.mean + offsets) / np.linalg.norm(w * part.spread, axis=-1)
        risks += share * norm.sf(z if label else -z)
    assert Student("overfitting").numbers("best") == pytest.approx([risks.min()], abs=0.004)


def test_the_density_estimate_is_scikit_learns():
    known, points = np.random.default_rng(0).normal(size=(2, 30, 4))
    peer = KernelDensity(bandwidth="scott").fit(known).score_samples(points)
    assert kernel_log_density(known, points) == pytest.approx(peer)


def test_in_one_dimension_the_density_is_estimated_well():
    (power,) = Student("assumptions", 4).numbers("density_error", dimensions=1)
    assert 1 < 10**power < 1.25  # About 1/√m, for the m ≈ 30 points under a bump.


def test_hyperplanes_beyond_the_plane_give_covers_count():
    assert Student("assumptions", 5).numbers("realised", count=9) == [512 - 2 * (8 + 1)]


def test_an_experiment_fills_in_and_can_be_cancelled():
    student = Student("vc-bound")
    state = student.state()
    outputs = student.experiment.outputs(state)
    assert ["gaps" in next(outputs).plots for _ in range(2)] == [False, True]
    state.monitor.cancel()
    with pytest.raises(Cancelled):
        next(outputs)


def test_the_vc_bound_has_its_value_holds_and_says_when_it_is_vacuous():
    student = Student("vc-bound", 2)
    found = student.numbers("confidence", "broken", "vacuous")
    assert found == [pytest.approx(0.16398, abs=1e-5), 0, False]
    assert student.numbers("vacuous", n=12, h=10) == student.numbers("vacuous", h=12) == [True]


def test_the_radius_margin_estimate_of_two_points_and_its_premise():
    student = on_points("vc-bound", 4, [(0, 0), (2, 0)], [0, 1])
    assert student.numbers("radius", "norm", "capacity") == pytest.approx([1, 1, 2])
    assert "violate" not in Student("vc-bound", 4).output().note


def test_srm_opens_on_a_u_that_lies_above_the_true_risk():
    plots = Student("structural-risk").output("bound").plots
    bound = curve(plots["bound"], "Sum")
    assert (np.diff(bound[:3]) < -0.02).all()
    assert (np.diff(bound[2:]) > 0.02).all()
    plots = Student("structural-risk").output("bound", "validation", n=100).plots
    assert (curve(plots["bound"], "Sum") > curve(plots["validation"], "True risk")).all()


def test_a_click_on_an_impossible_tile_puts_xor_on_the_canvas():
    student = on_points("shattering", 1, [(0, 0), (1, 0), (0, 1), (1, 1)], [0, 0, 0, 0])
    student.click("gallery", (6.5, 1.5))
    assert student.document.data.y.tolist() == [0, 1, 1, 0]
    assert student.numbers("tally", "possible") == ["14 of 16", False]


def test_the_gallery_takes_eight_points_and_no_more():
    student = Student("shattering")
    student.edit(edits.add_points, np.random.default_rng(0).normal(size=(5, 2)), 0)
    assert student.numbers("realised") == [58]
    student.edit(edits.add_points, [(3, 3)], 0)
    with pytest.raises(InputError, match="up to 8"):
        student.output()


def test_the_sine_follows_a_flipped_label_and_matches_forty():
    student = Student("shattering", 4).click("sine", (0.13, 0.0))
    assert student.numbers("frequency") == [9]
    assert student.numbers("matched", count=40, flipped=0x5A3C96F1E7) == [40]


@pytest.mark.parametrize("name", ["bayes", "nearest-neighbours", "overfitting", "structural-risk"])
def test_a_lesson_says_when_its_distribution_is_gone(name):
    student = Student(name)
    student.edit(edits.use_distribution, None)
    with pytest.raises(InputError, match="distribution"):
        student.output()
