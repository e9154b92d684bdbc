from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.datasets import make_blobs
from sklearn.metrics.pairwise import rbf_kernel

from svmstudio.base.parameters import Settings
from svmstudio.data.dataset import Dataset, class_letters, numbered_features
from svmstudio.data.samples import SAMPLES
from svmstudio.plot.palette import class_rgb
from svmstudio.workspace import edits, table_edits
from svmstudio.workspace.builder import SceneBuilder, laid_out
from svmstudio.workspace.document import Document
from svmstudio.workspace.project import load_project, save_project
from svmstudio.workspace.rows import pixel_grid
from svmstudio.workspace.scene import scene_chart
from svmstudio.workspace.views import view_name
from tests.workspace.scenes import drawn, shade_at


def blobs(rows, classes, spread=5.0, **settings):
    X, y = make_blobs(rows, 6, centers=classes, cluster_std=spread, random_state=1)
    data = Dataset(X, y, tuple(map(class_letters, range(classes))), numbered_features(6))
    return Document.of_data(data, Settings(**settings))


def draw(document, builder=None, **options):
    builder = builder or SceneBuilder()
    return builder.draw(document, builder.solve(document), **options)


def test_the_default_view_follows_the_features_and_the_classes():
    three = blobs(30, 3)
    assert view_name(three) == "map"
    assert view_name(table_edits.set_against_rest(three, 0)) == "margin"
    assert view_name(table_edits.use_features(three, ["x1", "x4"])) == "slice"


def test_the_margin_view_is_the_feature_space_seen_across_w():
    document = blobs(120, 2, 9.0, gamma=0.002, tol=1e-8)
    scene = draw(document)
    (machine,), (f, up) = scene.fit.machines, scene.placement.points.T
    K, beta = rbf_kernel(document.data.X, gamma=0.002), machine.alpha * machine.signs
    u, centring = K @ beta, np.eye(120) - 1 / 120
    values, vectors = np.linalg.eigh(centring @ (K - np.outer(u, u) / (beta @ u)) @ centring)
    expected = vectors[:, -1] * np.sqrt(values[-1])
    np.testing.assert_allclose(up * np.sign(up @ expected), expected, atol=1e-7)
    np.testing.assert_allclose(np.abs(f[scene.result.free_support]), 1, atol=1e-6)
    wrong = np.flatnonzero((f > 0) != document.data.y)
    assert len(wrong)
    np.testing.assert_array_equal(wrong, scene.result.misclassified)
    assert "Every point lies" in scene_chart(scene).subtitle


def test_points_flow_without_turning_over_as_c_moves():
    document, builder = blobs(300, 2, 9.0), SceneBuilder()
    last = draw(document, builder).placement.points[:, 1]
    for cost in np.geomspace(1, 30, 8):
        moved = edits.change_settings(document, C=float(cost))
        up = draw(moved, builder, draft=True).placement.points[:, 1]
        assert np.corrcoef(up, last)[0, 1] > 0.9
        last = up
    np.testing.assert_allclose(draw(moved, builder).placement.points[:, 1], last, atol=0.02)


@pytest.mark.parametrize("settings", [{}, {"multiclass": "ovr"}, {"learner": "lda"}])
def test_a_pair_shows_its_own_rows_with_every_cross_on_the_wrong_side(settings):
    document = edits.split_off_test_rows(blobs(200, 4, 7.0, **settings), 0.3, 0)
    scene = draw(edits.show_pair(document, "D", "B"))
    placement, y = scene.placement, document.data.y
    np.testing.assert_array_equal(np.isfinite(placement.points[:, 0]), np.isin(y, [1, 3]))
    crossed = np.isin(placement.points[:, 0], drawn(scene, "misclassified", shape="x")[:, 0])
    assert crossed.any()
    assert (placement.regions[crossed] != y[crossed]).all()


def test_sparse_rows_and_a_loaded_model_give_the_same_margin_view():
    X = np.random.default_rng(0).random((400, 300))
    X[X < 0.95] = 0
    data = Dataset(X, (X[:, :9].sum(axis=1) > 0).astype(int), ("A", "B"), numbered_features(300))
    scene = draw(document := Document.of_data(data, Settings(tol=1e-8)))
    sparse = draw(replace(document, data=replace(data, X=csr_array(X))))
    loaded = draw(edits.use_model(document, scene.model))
    for other in (sparse, loaded):
        np.testing.assert_allclose(other.placement.points, scene.placement.points, atol=1e-5)
    assert len(loaded.result.support_rows(document)) == scene.result.support_count


@pytest.mark.parametrize(("classes", "learner"), [(2, "svm"), (6, "svm"), (3, "tree")])
def test_the_map_shades_each_row_in_its_predicted_colour(classes, learner):
    scene = laid_out(draw(edits.show_view(blobs(120, classes, learner=learner), "map")))
    shades = np.array([shade_at(scene, *point)[:3] for point in scene.placement.points])
    agrees = (shades == class_rgb(classes)[scene.result.predictions]).all(axis=1)
    assert agrees.mean() >= 0.99
    assert scene.placement.agreement(scene.result) == pytest.approx(agrees.mean(), abs=0.01)
    assert not scene.placement.wants_layout


def test_the_map_keeps_still_under_sliders_and_edits_until_it_disagrees():
    document, builder = blobs(600, 3, 7.0), SceneBuilder()
    points = draw(document, builder).placement.points
    other = draw(edits.change_settings(document, C=300.0, gamma=0.1), builder).placement
    assert other.points is points
    assert other.wants_layout
    fewer = draw(edits.remove_points(document, [0]), builder).placement
    np.testing.assert_allclose(fewer.points, points[1:], atol=1e-4)


def test_a_slice_through_a_row_is_the_model_at_that_row(tmp_path):
    document = blobs(60, 2)
    for sliced in (edits.show_columns(document, 4, 1), edits.show_components(document)):
        through = edits.slice_through(sliced, 7)
        np.testing.assert_allclose(through.points, sliced.points, atol=1e-9)
        save_project(through, tmp_path / "a.svmstudio")
        scene = draw(load_project(tmp_path / "a.svmstudio"))
        assert scene.probe(*through.points[7]).f == pytest.approx(scene.fit.scores[7, 0])
        assert "through row 8" in scene_chart(scene).title


def test_rings_thin_out_and_come_back_with_zooming():
    document = blobs(1500, 2, 14.0)
    scene = draw(document)
    assert len(drawn(scene, "support")) < scene.result.support_count / 3
    assert all("(some)" in mark.legend for mark in scene.layers["support"])
    close = replace(scene.viewport, x_range=(-0.05, 0.05))
    rings = drawn(draw(document, viewport=close), "support")
    assert (abs(rings[:, 0]) < 0.05).sum() == (abs(scene.fit.scores) < 0.05).sum() > 0


def test_pixels_are_known_by_their_names_or_by_their_neighbours():
    digits = SAMPLES[3].load()
    unnamed = replace(digits, features=numbered_features(64))
    assert pixel_grid(digits) == pixel_grid(unnamed) == (8, 0, 16)
    shuffled = np.random.default_rng(0).permutation(digits.X, axis=1)
    assert pixel_grid(replace(unnamed, X=shuffled)) is None


def test_features_and_classes_come_back_in_a_reopened_project(tmp_path):
    document = edits.split_off_test_rows(blobs(40, 4, C=7.0), 0.25, 0)
    changed = table_edits.merge_classes(
        table_edits.use_features(document, ["x2", "x3", "x6"]), ["A", "C"]
    )
    assert changed.data.classes == ("A + C", "B", "D")
    save_project(edits.remove_points(changed, [0]), tmp_path / "a.svmstudio")
    back = table_edits.restore_classes(load_project(tmp_path / "a.svmstudio"))
    back = table_edits.use_features(back, document.data.columns)
    assert (back.data.classes, back.settings["C"]) == (document.data.classes, 7.0)
    np.testing.assert_array_equal(back.data.X, document.data.X[1:])
    np.testing.assert_array_equal(back.data.y, document.data.y[1:])
    np.testing.assert_array_equal(back.is_test, document.is_test[1:])


def test_a_files_regression_fills_its_axes_while_drawn_points_keep_equal_scales():
    drawn = Document.of_points([(0, 0), (1, 5), (2, 3)], [0, 0, 0], Settings(learner="svr"))
    assert np.ptp(drawn.viewport().x_range) > 5
    assert np.ptp(replace(drawn, source="curve.csv").viewport().x_range) < 3


def test_switching_features_never_changes_a_regressions_target():
    X = np.random.default_rng(0).normal(size=(9, 4))
    data = Dataset(X, np.zeros(9, np.intp), ("Point",), numbered_features(4))
    fewer = table_edits.use_features(Document.of_data(data, Settings(learner="svr")), ["x1", "x2"])
    assert (fewer.posed_data.columns, fewer.posed_data.y.tolist()) == (("x1", "x2"), [*X[:, 3]])
