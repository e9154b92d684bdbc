import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from svmstudio.base.errors import InputError
from svmstudio.data.dataset import Dataset, numbered_features
from svmstudio.data.preparation import CLASS_WEIGHT
from svmstudio.svm.training import train
from svmstudio.theory.distribution import Component, Distribution, Mixture
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document
from svmstudio.workspace.layers import point_marks
from tests.workspace.scenes import document_of, table_document


@pytest.fixture
def three():
    return document_of([(0, 0), (1, 0)], [(2, 2)], [(5, 1)])


def test_edits_leave_the_old_document_alone(three):
    before = three.points.copy()
    edited = edits.move_points(three, [0, 2], (0.5, -1))
    edited = edits.add_points(edited, (9, 9), 1, test=True)
    edited = edits.remove_points(edits.relabel_points(edited, [0], 2), [1])
    assert edited.points.tolist() == [[0.5, -1], [2.5, 1], [5, 1], [9, 9]]
    assert edited.data.y.tolist() == [2, 1, 2, 1]
    assert (edited.training_rows.tolist(), len(edited.test_data)) == ([0, 1, 2], 1)
    assert np.array_equal(three.data.X, before)
    assert three.data.y.tolist() == [0, 0, 1, 2]


def test_a_typed_coordinate_is_stored_exactly():
    document = edits.place_points(document_of([(1e9, 0.7)], []), [0], (0.1, 0.3))
    assert document.data.X.tolist() == [[0.1, 0.3]]


def test_an_edit_that_changes_nothing_is_no_edit(three):
    assert edits.remove_points(three, []) is three
    assert edits.relabel_points(three, [0], 0) is three
    assert edits.change_settings(three, C=1.0) is three
    assert edits.rename_class(three, 0, " A ") is three
    assert edits.mark_test(three, [0], False) is three
    assert edits.place_points(three, [1], (1, 0)) is three
    assert edits.add_points(three, [], 0) is three
    empty = Document.of_points()
    assert edits.clear(empty) is empty


def test_clear_removes_every_point_wherever_it_lies(three):
    cleared = edits.clear(edits.add_points(three, (1e9, 1e9), 0, test=True))
    assert point_marks(cleared) == ()
    assert cleared.data.classes == three.data.classes


def test_weights_and_the_distribution_follow_their_classes(three):
    known = Distribution(tuple(Mixture(name, (Component((0, 0)),)) for name in "ABC"))
    document = edits.change_settings(three, class_weight=(("A", 2.0), ("B", 3.0)))
    document = edits.rename_class(edits.use_distribution(document, known), 1, "cat")
    document = edits.remove_class(document, 0)
    assert document.data.classes == document.distribution.classes == ("cat", "C")
    assert document.data.y.tolist() == [0, 1]
    assert document.settings[CLASS_WEIGHT] == (("cat", 3.0),)
    assert edits.add_class(document).data.classes == ("cat", "C", "A")


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda d: edits.rename_class(d, 0, "B"), "already a class named 'B'"),
        (lambda d: edits.add_class(d, " "), "needs a name"),
        (lambda d: edits.remove_class(edits.remove_class(d, 0), 0), "needs two classes"),
        (lambda d: edits.add_points(d, (np.inf, 0), 0), "finite"),
        (lambda d: edits.add_points(d, np.zeros((1_000_000, 2)), 0), "limit of 1,000,000"),
        (lambda d: edits.show_columns(d, 1, 1), "different"),
        (lambda d: edits.add_class(document_of(*[[(0, 0)]] * 100)), "limit of 100"),
        (lambda d: edits.use_model(table_document(), train(d.data, d.settings).model), "2 columns"),
    ],
)
def test_an_impossible_edit_says_why(three, edit, message):
    with pytest.raises(InputError, match=message):
        edit(three)


def test_a_loaded_model_survives_relabelling_but_not_new_settings(three):
    document = edits.use_model(document_of([(0, 0)], []), train(three.data, three.settings).model)
    assert document.data.classes == ("A", "B", "C")
    assert edits.relabel_points(document, [0], 2).model is document.model
    assert edits.change_settings(document, C=5).model is None


def test_a_new_point_takes_typical_values_in_the_hidden_features():
    document = table_document()
    assert document.projection.labels == ("bill", "mass")
    assert not document.projection.equal_scales
    row = edits.add_points(document, (7, 8), 0).data.X[-1]
    assert row == pytest.approx([0, 1, 7, 8, document.data.X[:, 4].mean()])


def test_components_are_those_of_the_scaled_rows():
    document = edits.show_components(table_document(scale="standard"))
    peer = PCA(2).fit(scaled := StandardScaler().fit_transform(document.data.X))
    # The island's two loadings tie in the second component, and the earlier is made positive.
    signs = [1, np.sign(peer.components_[1, 0])]
    assert document.points == pytest.approx(peer.transform(scaled) * signs)
    assert f"{peer.explained_variance_ratio_[0]:.0%}" in document.projection.labels[0]


@pytest.mark.parametrize(("rows", "columns"), [(20, 300), (60_000, 20)])
def test_components_of_wide_and_of_long_tables(rows, columns):
    random, y = np.random.default_rng(0), np.arange(rows) % 2
    X = random.normal(size=(rows, columns))
    X[:, :2] = X[:, :2] * [1, 10] + np.outer(y, [60, 0])
    data = Dataset(X, y, ("A", "B"), numbered_features(columns))
    plane = edits.show_components(Document.of_data(data)).plane
    peer = PCA(2, svd_solver="full").fit(X).components_
    assert np.array([plane.across, plane.up]) == pytest.approx(peer, abs=0.01)


@pytest.mark.parametrize("show", [edits.show_components, lambda d: edits.show_columns(d, 4, 2)])
def test_moving_a_point_changes_only_what_is_shown_of_it(show):
    document = show(table_document(scale="standard"))
    moved = edits.place_points(document, [3], (1, 2))
    assert moved.points[3] == pytest.approx([1, 2])
    assert np.delete(moved.points, 3, 0) == pytest.approx(np.delete(document.points, 3, 0))
    hidden = [d.data.X - d.plane.rows(d.points) for d in (document, moved)]
    assert hidden[1] == pytest.approx(hidden[0])


@pytest.mark.parametrize(
    ("show", "names"),
    [
        (edits.show_components, ("PC1", "PC2")),
        (lambda d: edits.show_columns(d, 4, 2), ("wing", "bill")),
    ],
)
def test_training_on_the_two_shown_keeps_the_picture(show, names):
    document = show(table_document())
    flat = edits.keep_shown_features(document)
    assert (flat.data.columns, flat.projection.is_slice) == (names, False)
    assert np.array_equal(flat.data.X, document.points)


def test_a_missing_value_is_shown_at_the_mean():
    data = document_of([(0, 1), (np.nan, 2)], [(4, 3)]).data
    assert Document.of_data(data).points.tolist() == [[0, 1], [2, 2], [4, 3]]


def test_drawn_points_keep_equal_scales_however_they_lie():
    assert document_of([(0, 0)], [(1000, 1)]).projection.equal_scales


def test_the_first_axes_pass_over_columns_of_a_few_codes():
    rows = np.arange(30)
    X = np.column_stack([rows, rows % 2, rows % 4, rows**2]).astype(float)
    data = Dataset(X, rows % 2, ("A", "B"), numbered_features(4))
    assert Document.of_data(data).projection.columns == (0, 3)
