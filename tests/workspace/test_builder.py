import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.svm import SVC

from svmstudio.base.monitor import Monitor
from svmstudio.plot.contours import Viewport
from svmstudio.plot.palette import class_rgb
from svmstudio.svm.kernels import KERNELS
from svmstudio.svm.report import Status
from svmstudio.svm.training import train
from svmstudio.workspace import edits
from svmstudio.workspace.builder import SceneBuilder
from svmstudio.workspace.layers import DraggedPoints, point_marks
from svmstudio.workspace.result import Outcome
from svmstudio.workspace.samples import first_sample, generate
from svmstudio.workspace.scene import scene_chart
from svmstudio.workspace.views.view import Probe
from tests.workspace.scenes import document_of, drawn, scene_of, shade_at, table_document

XOR = [(0, 0), (1, 1)], [(0, 1), (1, 0)]


def legend(chart):
    return {getattr(mark, "legend", "") for mark in chart.marks} - {""}


def as_set(points):
    return set(map(tuple, np.asarray(points, dtype=float).tolist()))


@pytest.mark.parametrize(
    ("kept", "invitation"), [([], "Click"), ([0], "class B"), ([0, 1], "class B"), ([2], "class A")]
)
def test_too_few_points_invite_a_click_and_leave_no_stale_boundary(kept, invitation):
    builder, document = SceneBuilder(), document_of(*XOR, kernel="rbf")
    view = document.viewport()
    assert builder.build(document, view).marks_over_points()
    scene = builder.build(edits.remove_points(document, sorted({0, 1, 2, 3} - {*kept})), view)
    assert scene.result.outcome == Outcome.NEEDS_POINTS
    assert invitation in scene.result.message
    assert scene.marks_under_points() == scene.marks_over_points() == ()
    assert scene.probe(0, 0) is None


def test_the_status_figures_of_two_points():
    scene = scene_of(document_of([(0, 0)], [(2, 0)], C=10))
    result = scene.result
    assert (result.outcome, result.message) == (Outcome.SOLVED, "")
    assert (result.accuracy, result.test_accuracy, result.support_count) == (1, None, 2)
    assert result.margin_width == pytest.approx(2)
    assert scene.probe(4, 7) == Probe("B", pytest.approx(3), None)


def test_a_small_c_bounds_both_points():
    scene = scene_of(document_of([(0, 0)], [(2, 0)], C=0.1))
    assert scene.probe(0, 0).f == pytest.approx(-0.2)
    assert len(drawn(scene, "support", legend="Bounded support vector")) == 2
    assert len(drawn(scene, "support", legend="Free support vector")) == 0


@pytest.mark.parametrize(
    ("classes", "kernel"),
    [(([(1, 1)], [(1, 1)]), "linear"), (([(1, 1)], [(1, 1)]), "rbf"), (XOR, "linear")],
)
def test_a_constant_f_is_said_to_have_no_boundary(classes, kernel):
    scene = scene_of(document_of(*classes, kernel=kernel))
    assert "no boundary" in scene.result.message
    assert scene.result.margin_width is None
    assert "boundary" not in scene.layers


@pytest.mark.parametrize(("length", "C"), [(1e-6, 1), (1, 1e-6), (1e-4, 1e-4)])
def test_a_faint_f_still_has_a_boundary(length, C):
    scene = scene_of(document_of([(0, 0)], [(length, 0)], C=C))
    assert scene.result.outcome == Outcome.SOLVED
    assert drawn(scene, "boundary")[:, 0] == pytest.approx(length / 2, rel=1e-2)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_coincident_points_are_both_named_under_a_hard_margin(kernel):
    document = edits.add_points(
        document_of([], [], C=math.inf, kernel=kernel), (5, 5), 0, test=True
    )
    scene = scene_of(edits.add_points(document, [(1, 1), (1, 1)], [0, 1]))
    assert scene.result.outcome == Outcome.NOT_SEPARABLE
    assert "rows 2 and 3 lie at the same place" in scene.result.message
    assert as_set(drawn(scene, "witness")) == {(1, 1)}


def test_one_class_everywhere_hints_that_c_is_too_small():
    document = document_of([(0, 0)], [(0.2, 0), (0.2, 0.1)], C=1)
    scene = scene_of(document)
    assert "predicted B. C is too small" in scene.result.message
    assert as_set(drawn(scene, "misclassified")) == {(0, 0)}
    assert shade_at(scene, 0, 0)[:3].tolist() == class_rgb(2)[1].tolist()
    hard = scene_of(edits.change_settings(document, C=math.inf))
    assert hard.result.message == ""
    assert drawn(hard, "boundary")[:, 0] == pytest.approx(0.1, abs=1e-4)


def test_xor_under_a_hard_margin_shows_the_overlapping_hulls():
    scene = scene_of(document_of(*XOR, C=math.inf))
    assert scene.result.message.startswith("Not separable")
    assert scene.result.witness.tolist() == [0, 1, 2, 3]
    assert [as_set(drawn(scene, "hulls", ink=ink)) for ink in (0, 1)] == list(map(as_set, XOR))
    assert scene.model is None
    assert "boundary" not in scene.layers


def test_a_hull_has_only_the_outer_points():
    square = [(0, 0), (4, 0), (4, 4), (0, 4)]
    scene = scene_of(document_of([*square, (1, 2)], [(2, 2), (9, 9)], [(20, 0)], C=math.inf))
    assert as_set(drawn(scene, "hulls", ink=0)) == as_set(square)
    assert len(drawn(scene, "hulls", ink=2)) == 0


def test_one_class_against_the_rest_shows_the_hull_of_the_rest():
    scene = scene_of(document_of([(0, 0)], [(1, 0)], [(2, 0)], C=math.inf, multiclass="ovr"))
    assert as_set(drawn(scene, "hulls", ink=1)) == {(1, 0)}
    assert as_set(drawn(scene, "hulls", ink="muted")) == {(0, 0), (2, 0)}


def test_a_curved_kernel_has_a_witness_but_no_hulls():
    row = [(0, 0), (2, 0)], [(1, 0), (3, 0)]
    scene = scene_of(document_of(*row, C=math.inf, kernel="poly", degree=2, coef0=1))
    assert len(as_set(drawn(scene, "witness"))) == 4
    assert "hulls" not in scene.layers


def test_a_margin_below_precision_is_said():
    points = [(0, 0), (2e-9, 0), (5, 5)], [(1e-9, 0), (-5, 5)]
    result = scene_of(document_of(*points, C=math.inf, kernel="rbf", gamma=1)).result
    assert result.outcome == Outcome.UNCONFIRMED
    assert "below numerical precision" in result.message


def test_shifted_xor_is_solved_or_offers_scaling():
    shifted = (np.array(members) + 1000 for members in XOR)
    document = document_of(*shifted, C=math.inf, kernel="poly", degree=3, gamma=1, coef0=1)
    result = scene_of(document).result
    solved = result.outcome == Outcome.SOLVED and result.accuracy == 1
    assert solved or (result.suggests_scaling and "Scale the features" in result.message)
    assert scene_of(edits.change_settings(document, scale="standard")).result.accuracy == 1


@pytest.mark.parametrize("degree", [8, 80])
def test_huge_kernel_values_give_a_finite_picture_or_a_message(degree):
    scene = scene_of(document_of([(1e6, 0)], [(0, 1e6)], kernel="poly", degree=degree, gamma=1))
    boundary = drawn(scene, "boundary")
    assert np.isfinite(boundary).all()
    assert len(boundary) or scene.result.message


def test_rings_come_from_alpha_and_not_from_f():
    document = document_of([(0, 0), (0, 1)], [(2, 0), (2, 1)], C=10)
    scene = scene_of(document)
    (machine,) = scene.fit.machines
    assert machine.functional_margins == pytest.approx(1)
    assert as_set(drawn(scene, "support")) == as_set(document.points[machine.alpha > 0])


def test_held_out_rows_are_scored_but_never_ringed():
    document = edits.mark_test(generate("moons", 90, 0.35), np.arange(0, 90, 3))
    document = edits.change_settings(document, tol=1e-8)
    result = scene_of(document).result
    X, y, rows = document.points, document.data.y, document.training_rows
    peer = SVC(tol=1e-8).fit(X[rows], y[rows])
    bounded = np.abs(peer.dual_coef_[0]) == 1
    assert set(result.bounded_support) == set(rows[peer.support_[bounded]])
    assert set(result.free_support) == set(rows[peer.support_[~bounded]])
    assert result.misclassified.tolist() == np.flatnonzero(peer.predict(X) != y).tolist()
    assert result.accuracy == peer.score(X[rows], y[rows])
    assert result.test_accuracy == peer.score(X[::3], y[::3])


def test_only_a_changed_problem_is_solved_again():
    builder, document = SceneBuilder(), table_document()
    view = document.viewport()
    fit = builder.build(document, view, draft=True).fit
    assert builder.build(document, Viewport((0, 1), (0, 1))).fit is fit
    assert builder.build(edits.show_components(document), view).fit is fit
    assert builder.build(edits.mark_test(document, [0]), view).fit is not fit


def test_a_stopped_solve_stays_stopped_only_while_that_is_wanted():
    builder, document, monitor = SceneBuilder(), generate("spirals", 3000, 0.3), Monitor()
    monitor.cancel()
    stopped = builder.solve(document, monitor)
    assert (stopped.outcome, stopped.fit.report.status) == (Outcome.UNCONFIRMED, Status.STOPPED)
    assert builder.solve(document, keep_stopped=True) is stopped
    assert builder.solve(document).outcome == Outcome.SOLVED


def test_a_loaded_model_is_drawn_until_a_refit():
    trained = document_of([(0, 0)], [(2, 0)], C=10)
    others = document_of([(0, 1), (3, 1)], [(7, 1)], [(np.nan, 0)], C=10)
    document = edits.use_model(others, train(trained.data, trained.settings).model)
    scene = scene_of(document)
    assert scene.result.outcome == Outcome.LOADED
    assert drawn(scene, "boundary")[:, 0] == pytest.approx(1)
    assert as_set(drawn(scene, "support")) == {(0, 0), (2, 0)}
    assert scene.result.predictions.tolist() == [0, 1, 1, -1]
    assert scene.result.accuracy == pytest.approx(2 / 3)
    assert scene_of(edits.refit(document)).result.outcome == Outcome.FAILED
    refitted = scene_of(edits.refit(edits.remove_points(document, [3])))
    assert drawn(refitted, "boundary")[:, 0] == pytest.approx(5, abs=0.01)


def test_the_first_sample_shows_every_kind_of_mark():
    scene = scene_of(first_sample())
    everything = legend(scene_chart(scene))
    assert everything == {
        *("A", "B", "Boundary", "Margin, f = ±1", "Misclassified"),
        *("Free support vector", "Bounded support vector"),
    }
    hidden = {*scene.marks_under_points(), *scene.marks_over_points()} - {
        *scene.marks_under_points(["boundary"]),
        *scene.marks_over_points(["boundary"]),
    }
    assert {mark.legend for mark in hidden} == {"Boundary"}


def test_a_figure_of_many_features_says_that_it_is_a_slice():
    document = table_document(scale="standard")
    chart = scene_chart(scene_of(edits.show_components(document)))
    assert "slice" in chart.title
    assert chart.x.label.startswith("PC1")


@given(
    classes=st.lists(
        st.lists(st.tuples(*[st.integers(-2, 2)] * 2), max_size=3), min_size=2, max_size=4
    ),
    length=st.sampled_from([1.0, 1e-300, 1e-8, 1e6, 1e150]),
    kernel=st.sampled_from(list(KERNELS)),
    C=st.sampled_from([1.0, 1e-6, 1e6, math.inf]),
    gamma=st.sampled_from(["scale", 0.0, 1.0, 1e9]),
    multiclass=st.sampled_from(["ovo", "ovr"]),
)
def test_any_small_problem_gets_a_finite_picture_or_a_message(classes, length, **settings):
    document = document_of(*(np.array(members) * length for members in classes), **settings)
    scene = scene_of(document, document.viewport(200, 150))
    assert (scene.result.outcome == Outcome.SOLVED) != bool(scene.result.message)
    assert all(np.isfinite(drawn(scene, layer)).all() for layer in {*scene.layers} - {"regions"})


@pytest.mark.parametrize(("count", "rings_on_top"), [(20, True), (600, False)])
def test_a_crowds_rings_lie_under_its_points(count, rings_on_top):
    scene = scene_of(document_of(*np.random.default_rng(0).normal(size=(2, count, 2))))
    on_top = {getattr(mark, "legend", "") for mark in scene.marks_over_points()}
    assert ("Bounded support vector" in on_top) == rings_on_top
    assert any(name.startswith("Misclassified") for name in on_top) != rings_on_top


def test_a_drag_holds_an_automatic_gamma_only_while_it_is_close_and_only_in_drafts():
    builder, document = SceneBuilder(), generate("moons", 2000)
    first = builder.solve(document).model.kernel.gamma

    def gammas(shift):
        moved = edits.move_points(document, [0], (shift, 0))
        draft, final = (builder.solve(moved, draft=d).model.kernel.gamma for d in (True, False))
        assert final == pytest.approx(1 / (2 * moved.data.X.var()), rel=1e-12)
        return draft, final

    draft, final = gammas(0.1)
    assert draft == first != final
    draft, final = gammas(30.0)
    assert draft == final


def test_a_point_can_be_dragged_with_a_gamma_of_zero():
    builder, document = SceneBuilder(), document_of(*XOR, kernel="rbf", gamma=0.0)
    builder.solve(document)
    moved = edits.move_points(document, [0], (0.1, 0))
    assert builder.solve(moved, draft=True).outcome == Outcome.NO_BOUNDARY


def test_a_dragged_crowd_shows_every_point_once_and_keeps_the_resting_marks():
    def drawn(marks):
        return sorted((*at, m.ink, m.hollow) for m in marks for at in m.points.tolist())

    document = edits.mark_test(generate("moons", 1_200), [3])
    rows = np.array([3, 4, 900])
    dragged, moved = DraggedPoints(document, rows), edits.move_points(document, rows, (0.3, 0.1))
    assert drawn(dragged.marks(moved)) == drawn(point_marks(moved))
    assert dragged.marks(moved)[0] is dragged.marks(document)[0]
    assert dragged.marks(edits.move_points(moved, [5], (1, 1))) is None
    assert dragged.marks(edits.relabel_points(moved, [5], 1 - moved.data.y[5])) is None
