"""What each lesson shows. Its task is tested in the window, under tests/gui/lessons."""

import numpy as np
import pytest
from scipy.stats import norm

from svmstudio.base.errors import Cancelled, InputError
from svmstudio.plot.marks import Lines
from svmstudio.theory.distribution import TWO_GAUSSIANS
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document
from svmstudio.workspace.edits import draw_sample
from tests.lessons.running import Student


def figure(text):
    return float(text.split("%")[0].split()[-1].replace("−", "-")) / 100


def curve(plot, legend):
    marks = (mark for mark in plot.chart.marks if isinstance(mark, Lines))
    return next(mark.points[:, 1] / 100 for mark in marks if mark.legend == legend)


def test_bayes_reads_the_terms_of_the_theorem_at_the_cursor():
    student = Student("bayes")
    student.edit(draw_sample, TWO_GAUSSIANS)
    shown = student.readouts(cursor=(0.0, 1.0), prior=0.8)
    assert shown["Likelihood p(x | y)"].split() == ["0.059", "·", "0.059"]  # 1/(2πe)
    assert shown["Posterior P(y | x)"].split() == ["0.800", "·", "0.200"]
    noisy = student.readouts((0.0, 1.0), noise=0.1)
    assert noisy["Likelihood p(x | y)"] == shown["Likelihood p(x | y)"]
    assert (
        noisy["Prior P(y)"].split()
        == noisy["Posterior P(y | x)"].split()
        == ["0.740", "·", "0.260"]
    )


@pytest.mark.parametrize("up", [1.0, -1.0])
def test_bayes_gives_a_line_its_exact_risk_whichever_way_it_is_drawn(up):
    student = Student("bayes")
    student.edit(draw_sample, TWO_GAUSSIANS)
    student.drag_handle("first end", (1.0, -up))
    student.drag_handle("second end", (1.0, up))
    exact = (norm.sf(2) + 0.5) / 2
    assert figure(student.readouts()["Your line's risk R"]) == pytest.approx(exact, abs=5e-4)
    assert curve(student.view().plots[0], "Empirical risk")[-1] == pytest.approx(exact, abs=0.01)


def test_one_nn_ends_inside_the_band_and_root_n_neighbours_at_its_floor():
    view = Student("nearest-neighbours").view()
    assert 0.2 < curve(view.plots[1], "1-NN")[-1] < 2 * 0.15866 * (1 - 0.15866)
    assert curve(view.plots[1], "k ≈ √n")[-1] == pytest.approx(0.15866, abs=0.003)
    assert curve(view.plots[0], "Training")[0] == 0


def test_overfitting_parts_the_risks_and_its_terms_add_up():
    student = Student("overfitting")
    view = student.view()
    training, true = (curve(view.plots[0], legend) for legend in ("Training", "True"))
    assert true.argmin() + 1 == 3
    assert training[-1] < 0.01 < 0.3 < true[-1]
    assert "hinge" in view.note
    assert "estimated from a sample" in view.note
    for degree, larger, smaller in (
        (1, "approximation", "estimation"),
        (8, "estimation", "approximation"),
    ):
        shown = {label: figure(text) for label, text in student.readouts(degree=degree).items()}
        parts = shown["= Bayes risk"], shown[f"+ {larger} error"], shown[f"+ {smaller} error"]
        assert sum(parts) == pytest.approx(shown["True risk"], abs=0.0016)
        assert parts[1] > 0.1 > parts[2] >= 0


def test_an_experiment_fills_in_and_can_be_cancelled():
    student = Student("vc-bound")
    state = student.state()
    views = student.lesson.views(state)
    titles = [next(views).plots[0].chart.title for _ in range(2)]
    assert titles[0] != titles[1]
    state.monitor.cancel()
    with pytest.raises(Cancelled):
        next(views)


def test_the_vc_bound_has_its_value_holds_and_says_when_it_is_vacuous():
    student = Student("vc-bound")
    shown = student.readouts(n=1000)
    assert shown["+ VC confidence"] == "16.4%"
    assert shown["Bound broken in"] == "0 of 100 samples"
    assert "vacuous" not in student.view().note
    assert "no risk can exceed" in student.view(n=12, h=10).note
    assert "needs more points" in student.view(h=12).note


def test_the_radius_margin_estimate_of_two_points():
    student = Student("vc-bound")
    student.document = Document.of_points([(0, 0), (2, 0)], [0, 1], student.document.settings)
    shown = student.readouts(show="Radius and margin")
    assert [shown[label] for label in ("Radius R", "‖w‖", "h in the plane")] == ["1", "1", "≤ 2"]


def test_srm_keeps_a_line_on_few_points_and_finds_the_cubic_on_many():
    student = Student("structural-risk")
    assert student.readouts()["SRM"].startswith("degree 1")
    assert "vacuous" in student.view().note
    view = student.view(n=800)
    assert view.readouts[0].value.startswith("degree 3")
    assert (curve(view.plots[0], "Sum") > curve(view.plots[1], "True risk")).all()


def test_a_click_on_an_impossible_tile_puts_xor_on_the_canvas():
    student = Student("shattering")
    student.document = Document.of_points([(0, 0), (1, 0), (0, 1), (1, 1)], [0, 0, 0, 0])
    assert student.readouts()["Labellings realised"] == "14 of 16"
    student.apply(student.view().plots[0].on_click(student.values, (2.5, 2.5)))
    assert student.document.data.y.tolist() == [0, 1, 1, 0]
    assert student.view().note.startswith("No member")


def test_the_gallery_takes_eight_points_and_no_more():
    student = Student("shattering")
    student.edit(edits.add_points, np.random.default_rng(0).normal(size=(5, 2)), 0)
    assert student.readouts()["Labellings realised"] == "58 of 256"
    student.edit(edits.add_points, [(3, 3)], 0)
    with pytest.raises(InputError, match="up to 8"):
        student.view()


def test_the_sine_follows_a_flipped_label_and_matches_forty():
    student = Student("shattering")
    view = student.view(family="sign(sin ax)")
    student.apply(view.plots[0].on_click(student.values, (0.13, 0.0)))
    before, after = (int(v.readouts[0].value.split()[0]) for v in (view, student.view()))
    assert abs(after - before) == 8
    assert student.readouts(count=40)["Labels matched"] == "40 of 40"


@pytest.mark.parametrize("name", ["bayes", "nearest-neighbours", "overfitting", "structural-risk"])
def test_a_lesson_says_when_its_distribution_is_gone(name):
    student = Student(name)
    student.edit(edits.use_distribution, None)
    with pytest.raises(InputError, match="distribution"):
        student.view()
