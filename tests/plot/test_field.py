from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import KDTree
from sklearn.svm import SVC

from svmstudio.plot.contours import Viewport
from svmstudio.plot.palette import class_rgb
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document
from svmstudio.workspace.samples import generate
from tests.workspace.scenes import (
    curves,
    distance,
    document_of,
    drawn,
    pixel_size,
    scene_of,
    shade_at,
    table_document,
)

TIED = [(0, 0), (3, 0)], [(5, 1), (4, 4)], [(1, 5), (-1, 2)]


@pytest.mark.parametrize("rows", [[0, 1], [1, 0]])
@pytest.mark.parametrize("draft", [False, True])
def test_a_vertical_boundary_is_drawn_in_either_row_order(rows, draft):
    document = document_of([], [], C=10)
    document = edits.add_points(document, np.array([(0, 0), (2, 0)])[rows], rows)
    scene = scene_of(document, draft=draft)
    boundary = drawn(scene, "boundary")
    assert boundary[:, 0] == pytest.approx(1)
    assert (boundary[:, 1].min(), boundary[:, 1].max()) == pytest.approx(scene.viewport.y_range)
    assert drawn(scene, "margins", ink=0)[:, 0] == pytest.approx(0, abs=1e-6)
    assert drawn(scene, "margins", ink=1)[:, 0] == pytest.approx(2)


def test_margins_pass_through_both_points_and_look_perpendicular():
    scene = scene_of(document_of([(0, 0)], [(1, 2)], C=10))
    assert drawn(scene, "margins", ink=0) @ [1, 2] == pytest.approx(0, abs=1e-6)
    assert drawn(scene, "margins", ink=1) @ [1, 2] == pytest.approx(5)
    view = scene.viewport
    assert np.ptp(view.y_range) / view.height == pytest.approx(pixel_size(scene))


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_curves_lie_on_a_peers_level_sets(kernel):
    document = edits.change_settings(generate("moons", 80), kernel=kernel, gamma=1.0, tol=1e-6)
    scene = scene_of(document)
    peer = SVC(kernel=kernel, gamma=1, coef0=1, tol=1e-6).fit(document.points, document.data.y)
    levels = {0: drawn(scene, "boundary")}
    levels |= {2 * ink - 1: drawn(scene, "margins", ink=ink) for ink in (0, 1)}
    for level, points in levels.items():
        assert peer.decision_function(points) == pytest.approx(level, abs=2e-3)


def test_a_slice_is_drawn_where_the_model_changes_its_mind():
    table = table_document(scale="standard")
    for document in (edits.show_columns(table, 4, 2), edits.show_components(table)):
        scene = scene_of(document)
        scores = scene.model.scores(document.plane.rows(drawn(scene, "boundary")))
        assert np.abs(scores).min(axis=1).max() < 1e-3


@pytest.mark.parametrize("multiclass", ["ovo", "ovr"])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_many_classes_have_a_boundary_exactly_where_the_prediction_changes(kernel, multiclass):
    scene = scene_of(document_of(*TIED, C=100, kernel=kernel, multiclass=multiclass))
    boundary, model, view = drawn(scene, "boundary"), scene.model, scene.viewport
    pixel = pixel_size(scene)

    def changes_within(points, reach):
        steps = reach * np.array([(1, 0), (-1, 0), (0, 1), (0, -1)])
        return np.ptp([model.classify(points + step) for step in steps], axis=0) > 0

    # Only where three regions meet inside one cell can a vertex be further off.
    assert np.count_nonzero(~changes_within(boundary, 0.05 * pixel)) <= 6
    assert changes_within(boundary, 2 * pixel).all()
    corners = np.array([view.x_range, view.y_range]).T
    probes = np.random.default_rng(0).uniform(*corners, (100_000, 2))
    gaps, _ = KDTree(boundary).query(probes[changes_within(probes, pixel)])
    assert gaps.max() < 5 * pixel
    pieces = [np.unique(curve.round(9), axis=0) for curve in curves(scene.layers["boundary"][0])]
    drawn_twice = sum(map(len, pieces)) - len(np.unique(np.vstack(pieces), axis=0))
    assert drawn_twice <= 4, "only the ends that meet at a junction"


def test_tied_votes_are_shaded_as_the_earliest_class():
    scene = scene_of(document_of(*TIED, C=100))
    name, scores = scene.probe(2.4, 2.9).prediction, scene.model.scores(np.array([[2.4, 2.9]]))[0]
    assert scene.model.votes(scores).tolist() == [1, 1, 1]
    assert name == "A"
    assert shade_at(scene, 2.4, 2.9)[:3].tolist() == class_rgb(1)[0].tolist()


@pytest.mark.parametrize("multiclass", ["ovo", "ovr"])
def test_each_class_has_its_own_margin(multiclass):
    corners = [(0, 0), (4, 0), (2, 4)]
    scene = scene_of(document_of(*([c] for c in corners), C=100, multiclass=multiclass))
    for ink, corner in enumerate(corners):
        margin = drawn(scene, "margins", ink=ink, dash="dashed")
        assert distance(margin, corner) < 4 * pixel_size(scene)
        assert set(scene.model.classify(margin)) == {ink}


def test_nine_regions_match_their_points():
    points = [(x, y) for x in range(3) for y in range(3)]
    scene = scene_of(document_of(*([point] for point in points), C=100))
    assert [shade_at(scene, *point)[:3].tolist() for point in points] == class_rgb(9).tolist()


def test_colours_follow_the_documents_classes_not_the_models_order():
    document = edits.rename_class(document_of([(0, 0)], [], [(2, 0)], C=10), 0, "Z")
    scene = scene_of(document)
    assert shade_at(scene, 0, 0)[:3].tolist() == class_rgb(3)[0].tolist()
    assert shade_at(scene, 2, 0)[:3].tolist() == class_rgb(3)[2].tolist()
    assert drawn(scene, "margins", ink=2)[:, 0] == pytest.approx(2)


@pytest.mark.parametrize("draft", [False, True])
def test_islands_smaller_than_a_cell_are_drawn(draft):
    islands = [(10, 0), (0, 10)]
    document = document_of([(0, 0), (10, 10), (20, 5)], islands, kernel="rbf", gamma=1000, C=10)
    scene = scene_of(document, Viewport((-30.1, 50.3), (-25.2, 35.1)), draft=draft)
    # With K = I: b = −1/5, the islands' α = 6/5, and f = 0 where exp(−γr²) = 1/6.
    radius = np.sqrt(np.log(6) / 1000)
    loops = curves(scene.layers["boundary"][0])
    assert len(loops) == 2
    for loop in loops:
        centre = min(islands, key=lambda island: distance(loop, island))
        assert np.linalg.norm(loop - centre, axis=1) == pytest.approx(radius, rel=0.2)
        assert loop[0] == pytest.approx(loop[-1])


def test_curves_and_rings_stay_aligned_far_from_the_origin():
    points = [(1e6, 5e6)], [(1e6 + 0.02, 5e6)]
    scene = scene_of(document_of(*points, C=1e6))
    assert drawn(scene, "boundary")[:, 0] == pytest.approx(1e6 + 0.01, abs=1e-6)
    assert drawn(scene, "support").tolist() == [list(members[0]) for members in points]


def test_the_field_covers_whatever_is_in_view():
    view = Viewport((100.0, 140.0), (-15.0, 15.0))
    scene = scene_of(document_of([(0, -1)], [(0, 1)], C=10), view)
    boundary = drawn(scene, "boundary")
    assert (boundary[:, 0].min(), boundary[:, 0].max()) == view.x_range


def test_nothing_is_drawn_where_f_overflows():
    document = document_of([(0, 1), (1, 0)], [(2, 2)], [(-2, 1)], kernel="poly", degree=60)
    document = edits.change_settings(document, gamma=0.01, coef0=1.0)
    scene = scene_of(document, Viewport((-1e8, 1e8), (-1e8, 1e8)))
    assert shade_at(scene, 9e7, 9e7)[3] == 0
    assert shade_at(scene, 0, 0)[3] > 0
    assert np.isfinite(drawn(scene, "boundary")).all()
    assert scene.probe(9e7, 9e7) is None


@pytest.mark.parametrize(
    "view",
    [
        Viewport((0.0, 0.0), (1.0, 1.0), 0, 0),
        Viewport((1.0, 1.0 + 1e-15), (0.0, 1e-300)),
        Viewport((-1e300, 1e300), (-1e300, 1e300), 1, 5000),
    ],
)
def test_degenerate_views_are_harmless(view):
    scene = scene_of(document_of(*TIED, kernel="rbf"), view)
    assert np.isfinite(drawn(scene, "boundary")).all()
    assert scene.result.support_count == 6


def test_one_feature_is_drawn_as_stripes():
    table = table_document()
    data = replace(table.data, X=table.data.X[:, 2:3], features=table.data.features[1:2])
    scene = scene_of(Document.of_data(data))
    widths = [np.ptp(curve[:, 0]) for curve in curves(scene.layers["boundary"][0])]
    assert widths == pytest.approx([0, 0], abs=1e-12)
