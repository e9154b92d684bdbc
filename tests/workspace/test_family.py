"""The four further machines on the canvas, in the inspector and in a project."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import svm

from svmstudio.analysis.hints import first_hint
from svmstudio.analysis.inspection.columns import table_columns
from svmstudio.analysis.inspection.facts import discriminant, model_facts
from svmstudio.analysis.inspection.readings import PointState, take_readings
from svmstudio.base.parameters import Settings
from svmstudio.svm.fit import nu_bounds
from svmstudio.workspace import edits, loaded_model
from svmstudio.workspace.builder import SceneBuilder
from svmstudio.workspace.document import Document
from svmstudio.workspace.project import load_project, save_project
from svmstudio.workspace.result import Outcome
from tests.analysis.examples import moons

FAMILY = ["nu-svm", "one-class", "svr", "nu-svr"]


def document_of(learner, **settings):
    return Document.of_data(moons(), Settings(learner=learner, gamma=1.0, nu=0.4, **settings))


def test_the_curve_and_its_tube_are_scikit_learns_and_switching_back_loses_nothing():
    before = Document.of_data(moons(), Settings(gamma=1.0, C=float("inf")))
    document = edits.change_settings(before, learner="nu-svr")
    assert edits.change_settings(document, learner="svm").data is before.data
    document = edits.change_settings(document, learner="svr", epsilon=0.3, tol=1e-7)
    layers = SceneBuilder().build(document, document.viewport()).layers
    X, line = before.data.X, layers["boundary"][0].points
    peer = svm.SVR(gamma=1, epsilon=0.3, tol=1e-7).fit(X[:, :1], X[:, 1])
    assert_allclose(line[:, 1], peer.predict(line[:, :1]), atol=1e-3)
    assert_allclose(layers["margins"][0].points[: len(line)], line - [0, 0.3])
    assert sum(len(rings.points) for rings in layers["support"]) == len(peer.support_)


def test_the_outline_lies_where_f_is_0_and_leaves_out_a_share_nu():
    document = document_of("one-class")
    scene = SceneBuilder().build(document, document.viewport())
    line = scene.layers["boundary"][0].points
    assert np.abs(scene.predictor.scores(line[~np.isnan(line[:, 0])])).max() < 0.01
    assert 0.3 < len(scene.result.outliers) / len(document) <= 0.4


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
@pytest.mark.parametrize("learner", FAMILY)
def test_a_warm_start_ends_where_a_cold_fit_does(learner, kernel):
    document = edits.move_points(document_of(learner, kernel=kernel, tol=1e-7), slice(None), (3, 2))
    builder, warm_steps, cold_steps = SceneBuilder(), 0, 0
    builder.solve(document)
    for edit in (
        lambda d: edits.move_points(d, [3], (0.2, -0.3)),
        lambda d: edits.add_points(d, [(3.5, 2.2)], 0),
        lambda d: edits.remove_points(d, [0, 50]),
        lambda d: edits.change_settings(d, nu=0.43, epsilon=0.12, C=1.1),
        lambda d: edits.relabel_points(d, [7, 8], 1),
        lambda d: edits.mark_test(d, [20]),
    ):
        document = edit(document)
        warm, cold = builder.solve(document).fit, SceneBuilder().solve(document).fit
        assert warm.report.dual_objective == pytest.approx(cold.report.dual_objective, rel=1e-6)
        assert warm.report.duality_gap <= 1e-6 * abs(warm.report.dual_objective)
        assert_allclose(warm.scores, warm.model.scores(warm.data.X), atol=1e-7)
        warm_steps += warm.report.iterations
        cold_steps += cold.report.iterations
    assert warm_steps < cold_steps


@pytest.mark.parametrize("nu", [0.3, 0.7, 1.0])
@pytest.mark.parametrize("learner", ["nu-svm", "one-class", "nu-svr"])
def test_nu_lies_between_the_errors_and_the_support_vectors(learner, nu):
    document = edits.change_settings(document_of(learner), nu=nu)
    result = SceneBuilder().solve(document)
    outside = np.mean(take_readings(document, result).slack > 1e-3)
    assert outside - 1e-9 <= nu_bounds(result.fit).errors <= nu + 1e-9
    assert (
        nu - 1e-9
        <= result.support_count / len(document)
        == pytest.approx(nu_bounds(result.fit).support)
    )


@pytest.mark.parametrize(("epsilon", "outcome"), [(2, Outcome.SOLVED), (0.1, Outcome.NO_BOUNDARY)])
def test_a_hard_tube_holds_every_point_or_says_that_none_does(epsilon, outcome):
    points, settings = [(0, 0), (0, 1), (3, 9)], Settings(learner="svr", C=np.inf, epsilon=epsilon)
    result = SceneBuilder().solve(Document.of_points(points, [0, 0, 0], settings))
    assert result.outcome == outcome
    assert "raise ε" in result.message or np.abs(result.values - [0, 1, 9]).max() <= 2 + 1e-9


def test_a_nu_below_the_overlap_draws_no_boundary():
    document = edits.change_settings(document_of("nu-svm", kernel="linear"), nu=0.02)
    result = SceneBuilder().solve(document)
    assert (result.outcome, "Raise ν" in result.message) == (Outcome.NO_BOUNDARY, True)


@pytest.mark.parametrize("learner", FAMILY)
def test_the_inspector_reads_a_fit_and_its_model_in_a_project(learner, tmp_path):
    document = document_of(learner)
    result = SceneBuilder().solve(document)
    fitted = take_readings(document, result)
    assert PointState.VIOLATED not in fitted.states
    assert np.count_nonzero(fitted.alpha > 0) == result.support_count
    assert "Duality gap" in [fact.name for fact in model_facts(fitted)]
    assert discriminant(fitted, result.model, 0)[0].startswith("f(x) =")

    under = loaded_model.over_document(Document.of_data(moons()), result.model)
    save_project(under, tmp_path / "a.svmstudio")
    back = load_project(tmp_path / "a.svmstudio")
    loaded = take_readings(back, SceneBuilder().build(back, back.viewport()).result)
    assert_allclose(loaded.slack, fitted.slack, atol=1e-8)
    assert [c.name for c in table_columns(back, loaded)] == [
        c.name for c in table_columns(document, fitted)
    ]
    alone = loaded_model.over_support_vectors(result.model, "model.json")
    assert SceneBuilder().build(alone, alone.viewport()).layers["boundary"]


@pytest.mark.parametrize(("stretch", "is_advised"), [(1, False), (1000, True)])
def test_a_cost_that_is_small_beside_the_target_is_pointed_out(stretch, is_advised):
    document = Document.of_points(moons().X * [1, stretch], moons().y, Settings(learner="svr"))
    assert bool(first_hint(document, SceneBuilder().solve(document))) == is_advised
