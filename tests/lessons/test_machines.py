"""The numbers and the pictures of the SVM lessons, against values worked by hand."""

import numpy as np
import pytest
from matplotlib.path import Path
from sklearn.svm import SVC

from svmstudio.base.errors import InputError
from svmstudio.lessons.machines.feature_maps import camera, cube_section
from svmstudio.plot.marks import Area, Arrow, Lines
from svmstudio.workspace import edits
from tests.lessons.running import Student


def on_points(name, points, labels, step=1, **settings):
    student = Student(name, step).edit(edits.clear).edit(edits.add_points, points, labels)
    return student.set(**settings)


def on_the_pair(name, **settings):
    return on_points(name, [(0, 0), (2, 0)], [0, 1], **settings)


def with_legend(marks, legend):
    return next(mark for mark in marks if getattr(mark, "legend", "") == legend)


def covers(area, point):
    rings = np.split(area.points, np.flatnonzero(np.isnan(area.points[:, 0])))
    return sum(Path(r[~np.isnan(r[:, 0])]).contains_point(point) for r in rings if len(r)) % 2 == 1


def test_the_perceptron_shows_its_mistakes_beside_novikoffs_bound():
    # R = 2 and ρ = 1.
    names = "mistakes", "bound", "wrong", "w", "b"
    shown = on_the_pair("perceptron").set(step=99, rate=0.5).numbers(*names)
    assert shown == [5, pytest.approx(16), 0, "(2, 0)", -2]


def test_no_run_passes_novikoffs_bound_and_its_line_is_kept_in_sight():
    student = Student("perceptron", 3)
    ratio, mistakes = with_legend(
        student.output().plots["novikoff"].chart.marks, "Classes slid together"
    ).points.T
    assert (mistakes <= 4 * ratio).all()
    assert mistakes[-1] > 10 * mistakes[0]
    for step in range(1, 12):
        output = Student("perceptron").output(step=step)
        w = [float(part) for part in output.numbers["w"].strip("()").replace("−", "-").split(",")]
        assert abs(output.in_sight @ w + output.numbers["b"]).min() < 0.02


def test_the_perceptron_overlays_the_svm_with_the_same_kernel():
    student = on_points("perceptron", [(1, 1), (-1, -1), (1, -1), (-1, 1)], [0, 0, 1, 1])
    curve = with_legend(student.output(kernel="poly", svm=True).overlays, "SVM").points
    assert np.nanmax(abs(curve.prod(axis=1))) < 1e-3  # f = −x₁x₂


def test_rescaling_a_line_changes_only_its_functional_margin():
    student = on_the_pair("margin", end_1=(0.5, 1.0), end_2=(0.5, -1.0), scale=6)
    names = "b", "functional", "geometric", "share"
    assert student.numbers(*names) == pytest.approx([-3, 3, 0.5, 0.5])
    assert student.press("canonical").numbers(*names) == pytest.approx([-1, 1, 0.5, 0.5])


def test_a_line_that_does_not_separate_has_no_canonical_form():
    student = on_the_pair("margin", end_1=(3, 0), end_2=(3, 1))
    assert student.numbers("geometric") == [-1]
    with pytest.raises(InputError, match="separates"):
        student.press("canonical")


def test_only_the_support_vectors_matter():
    student = Student("support-vectors").set(points="support-only")
    assert student.numbers("support", "w1", "w2", "b") == pytest.approx([3, 0.5, 0.5, 0], abs=1e-6)
    arrows = [mark for mark in student.output().plots["sum"].chart.marks if isinstance(mark, Arrow)]
    assert arrows[-1].head == pytest.approx((0.5, 0.5))


def test_the_lagrangians_pictures_hold_the_worked_optimum():
    # The facing points are −0.5 and 1.5, so w = 1, b = −0.5 and α = 0.5.
    student = Student("lagrangian").set(optimum=True, alpha=0.5)
    names = "w", "b", "active", "solved_alpha", "dual"
    assert student.numbers(*names) == pytest.approx([1, -0.5, 2, 0.5, 0.5])
    wedge = with_legend(student.output().plots["plane"].chart.marks, "Feasible")
    places = (1.1, -0.55), (0.9, -0.45), (2, 0.1), (2, -1.9)
    assert [covers(wedge, place) for place in places] == [True, False, False, True]
    ridge = Student("lagrangian", 6).output().plots["gram"].chart.marks[0].values
    assert ridge[:2, :2].tolist() == [[1.5**2 + 1 / 2, -1.5], [-1.5, 1 + 1 / 2]]


def test_the_inspector_is_given_the_step_and_not_the_optimum():
    output = Student("duality").output(step=1)
    machine = output.result.fit.machines[0]
    assert machine.alpha[machine.alpha > 0] == pytest.approx([output.numbers["first_alpha"]] * 2)
    assert machine.report.dual_objective == pytest.approx(output.numbers["dual"])
    assert machine.report.primal_objective == pytest.approx(output.numbers["primal"])


@pytest.mark.parametrize("C", [0.1, 5.0])
def test_the_objectives_close_in_on_libsvms_optimum(C):
    student = Student("duality")
    chart = student.output(C=C, step=1000).plots["objectives"].chart
    primal, dual = (with_legend(chart.marks, name).points[:, 1] for name in ("primal", "dual"))
    data = student.document.data
    peer = SVC(kernel="linear", C=C, tol=1e-9).fit(data.X, data.y)
    optimum = abs(peer.dual_coef_).sum() - (peer.coef_**2).sum() / 2
    assert (np.diff(dual) > 0).all()
    assert dual.max() - 1e-6 <= optimum <= primal.min() + 1e-6
    assert (primal[-1], dual[-1]) == pytest.approx((optimum, optimum), rel=1e-3)
    assert student.numbers("violators") == [0]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"C": 0.1}, [10, 2, 0, 0.02, 0.16]),
        ({"C": 1.0, "loss": "squared_hinge"}, [3, 2, 0, 2 / 9, 1 / 9]),
    ],
)
def test_the_soft_margins_objective(settings, expected):
    names = "width", "paying", "wrong", "norm_term", "slack_term"
    assert on_the_pair("soft-margin", **settings).numbers(*names) == pytest.approx(
        expected, abs=1e-5
    )


def test_slack_reaches_from_each_point_to_its_margin():
    student = on_the_pair("soft-margin", C=0.1)
    strokes = with_legend(student.output().overlays, "Slack").points
    assert strokes[[0, 1, 3, 4], 0] == pytest.approx([0, -4, 2, 6])
    rival = with_legend(student.output(compare="prices").overlays, "C = 10")
    assert rival.points[:, 0] == pytest.approx([1, 1])


def test_the_kernel_equals_the_dot_product():
    shown = Student("feature-maps", 3).numbers("dot", "kernel", x=(1.0, 2.0), z=(3.0, -4.0))
    assert shown == pytest.approx([25, 25])


def test_seen_edge_on_the_plane_passes_between_the_lifted_classes():
    student = Student("feature-maps", 2).set(lift=99)

    def picture(turn, tilt):
        marks = student.output(turn=turn, tilt=tilt).plots["lifted"].chart.marks
        return next(mark for mark in marks if isinstance(mark, Area)).points, marks

    # From the front and from the side, the plane's corners give all three coordinates.
    front, side = picture(0, 0)[0], picture(90, 0)[0]
    corners = np.column_stack([-side[:, 0], front])
    normal = np.cross(corners[1] - corners[0], corners[2] - corners[0])
    section, marks = picture(np.degrees(np.arctan2(normal[0], -normal[1])), 0)
    across = np.linalg.svd(section - section[0])[2][1]
    first, second = (
        (np.vstack([m.points for m in marks if m.ink == ink]) - section[0]) @ across
        for ink in (0, 1)
    )
    assert (np.outer(first, second) < 0).all()


def test_a_plane_cuts_a_regular_hexagon_from_the_cube():
    corners = cube_section(np.ones(3), 0.0)
    sides = np.linalg.norm(corners - np.roll(corners, 1, axis=0), axis=1)
    assert sides == pytest.approx([2**0.5] * 6)
    assert len(cube_section(np.ones(3), 4.0)) == 0
    assert camera(20, 50) @ camera(20, 50).T == pytest.approx(np.eye(3))


def test_covers_experiment_fills_in_and_agrees_with_the_formula():
    student = on_points("feature-maps", np.random.default_rng(0).normal(size=(8, 2)), [0, 1] * 4)
    outputs = list(student.experiment.outputs(student.state("cover")))
    assert len(outputs) == 10
    marks = outputs[-1].plots["cover"].chart.marks
    assert marks[0].points[[2, 4]].tolist() == [[4, 14 / 16], [6, 32 / 64]]
    for formula, measured in zip(marks[::2], marks[1::2], strict=True):
        assert abs(formula.points - measured.points).max() < 4 * np.sqrt(0.25 / 200)


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
def test_the_terms_add_up_to_f_and_mercers_condition_holds(kernel):
    student = Student("kernels")
    student.edit(edits.change_settings, kernel=kernel)
    data = student.document.data
    peer = SVC(kernel=kernel, C=10, gamma=0.5, coef0=1, tol=1e-8).fit(data.X, data.y)
    total = with_legend(student.output().plots["section"].chart.marks, "f(x)").points[[0, -1], 1]
    ends = [student.values["P"], student.values["Q"]]
    assert total == pytest.approx(peer.decision_function(ends), rel=1e-3, abs=1e-3)
    assert student.numbers("mercer") == [True]


def test_the_sigmoid_kernel_breaks_mercers_condition():
    student = on_points("kernels", [(1, 0), (2, 0)], [0, 1], kernel="sigmoid", gamma=1.0, coef0=0.0)
    a, b, d = np.tanh([1, 2, 4])
    least = (a + d) / 2 - np.hypot((a - d) / 2, b)
    assert student.numbers("eigenvalue", "mercer") == [pytest.approx(least), False]


@pytest.mark.parametrize(
    ("rule", "machines", "place", "undecided"),
    [
        ("signs", 3, (0, 0), True),
        ("signs", 3, (0, 1), False),
        ("fewer", 2, (0, 0), False),
        ("duels", 3, (0, 0.2), False),
    ],
)
def test_hatching_covers_what_a_rule_leaves_undecided(rule, machines, place, undecided):
    # By symmetry, every one-vs-rest machine says no at the centre of the triangle.
    triangle = [(0, 2), (-(3**0.5), -1), (3**0.5, -1)]
    student = on_points("multiclass", triangle, [0, 1, 2])
    assert covers(with_legend(student.output(rule=rule).overlays, "Undecided"), place) == undecided
    assert student.numbers("machines") == [machines]


def test_a_tied_vote_is_hatched_and_the_largest_score_leaves_none():
    points = [(0, 0), (3, 0), (5, 1), (4, 4), (1, 5), (-1, 2)]
    student = on_points("multiclass", points, [0, 0, 1, 1, 2, 2], C=100.0)
    tie = (2.4, 2.9)
    assert covers(with_legend(student.output(rule="duels").overlays, "Undecided"), tie)
    assert student.output(probe=tie).numbers["poll"] == "A 1, B 1, C 1"
    marks = student.output(rule="largest").overlays
    assert [covers(mark, tie) for mark in marks if not isinstance(mark, Lines)].count(True) == 1
