"""Sparse rows give what the same rows give as an array, and are never made dense."""

import pickle
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from svmstudio import SVC, load_model, load_table
from svmstudio.analysis.inspection.readings import locate_support, take_readings
from svmstudio.analysis.predicting import read_new_rows
from svmstudio.analysis.validation import cross_validate
from svmstudio.base.errors import InputError, NotSeparableError
from svmstudio.base.parameters import Settings
from svmstudio.data.dataset import Dataset, numbered_features
from svmstudio.data.projection import Plane
from svmstudio.data.sparse import as_sparse, dense, is_sparse, same_values
from svmstudio.data.tables import Selection, load_dataset
from svmstudio.learners import LEARNERS, train
from svmstudio.learners.predictor import score_rows
from svmstudio.svm.exports import export_model
from svmstudio.svm.stored import save_model
from svmstudio.workspace import edits
from svmstudio.workspace.builder import SceneBuilder
from svmstudio.workspace.document import Document
from svmstudio.workspace.project import load_project, save_project


def words(rows=240, width=600, classes=3, each=15):
    """Counts of words, some common and most rare. Each class favours its own."""
    random = np.random.default_rng(0)
    y = np.arange(rows) % classes
    columns = (width * random.random((rows, each)) ** 3).astype(int)
    columns[:, :4] = classes * (columns[:, :4] // classes % 20) + y[:, np.newaxis]
    columns[0, -1] = width - 1
    places = np.repeat(np.arange(rows), each), columns.ravel()
    X = as_sparse(sparse.coo_array((np.ones(rows * each), places), shape=(rows, width)))
    return Dataset(X, y, tuple(map(str, range(classes))), numbered_features(width))


def awkward():
    """With a full column far from 0, a constant one, and a missing value."""
    data = words()
    X = dense(data.X)
    X[:, 100], X[:, 101], X[5, 0] = 1e6 + np.random.default_rng(1).normal(size=len(X)), 3, np.nan
    return replace(data, X=as_sparse(X)), replace(data, X=X)


@pytest.mark.parametrize("scale", ["none", "standard", "minmax"])
@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly"])
def test_a_model_is_that_of_the_dense_rows(kernel, scale):
    thin, full = awkward()
    if scale == "none" and kernel != "rbf":
        thin, full = words(), replace(full, X=dense(words().X))
    gamma = 0.05 if scale == "none" else "scale"
    settings = Settings(kernel=kernel, scale=scale, gamma=gamma, impute=True, tol=1e-7)
    ours, expected = train(thin, settings), train(full, settings)
    assert is_sparse(ours.model.support_vectors)
    assert ours.is_finished
    for predictor, X in ((ours, thin.X), (ours, full.X), (expected, thin.X)):
        np.testing.assert_allclose(predictor.scores(X), expected.scores(full.X), atol=1e-5)
    rows = np.nan_to_num(full.X)
    plane, axis = Plane(rows[0], rows[1] - rows[2], rows[3] - rows[4]), np.linspace(-1, 1, 4)
    on_grid = ours.scores_on_grid(plane, axis, axis).reshape(16, -1)
    np.testing.assert_allclose(on_grid, ours.scores(plane.grid_rows(axis, axis)), atol=1e-7)
    vectors, own = dense(ours.support.vectors), full.X[ours.fit.support]
    np.testing.assert_allclose(np.where(np.isnan(own), np.nan, vectors), own, atol=1e-9)


def test_a_narrow_kernel_tells_close_rows_apart():
    data = words()
    X = dense(data.X) * 1e5
    near = X + 0.5 * (X > 0)
    model = train(replace(data, X=as_sparse(X)), Settings(gamma=0.1)).model
    expected = replace(model, support_vectors=dense(model.support_vectors)).scores(near)
    np.testing.assert_allclose(model.scores(as_sparse(near)), expected, atol=1e-9)


def test_equal_rows_of_two_classes_rule_out_a_hard_margin():
    data = words(classes=2)
    with pytest.raises(NotSeparableError) as caught:
        train(data.extended(data.X[[6]], np.array([1])), Settings(C=np.inf))
    assert sorted(caught.value.witness) == [6, 240]


@pytest.mark.parametrize("learner", ["knn", "logistic", "naive-bayes", "tree", "perceptron"])
def test_other_learners_take_sparse_rows(learner):
    assert learner in LEARNERS
    thin, full = awkward()
    settings = Settings(learner=learner, scale="standard", impute=True)
    ours, expected = train(thin, settings), train(full, settings).classify(full.X)
    assert np.mean(score_rows(ours, thin.X).predictions == expected) > 0.98
    assert (ours.classify(full.X) == ours.classify(thin.X)).all()


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    """Past the limit as an array, which would take 960 MB."""
    data, path = words(3_000, 40_000, classes=2), tmp_path_factory.mktemp("wide") / "wide.svm"
    dump_svmlight_file(data.X, data.y, str(path), zero_based=False)
    return data, path


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_from_a_file_to_a_prediction_nothing_is_made_dense(wide, kernel, tmp_path):
    data, path = wide
    read = load_dataset(path).dataset
    assert same_values(read.X, data.X)
    assert read.features == data.features
    predictor = train(read, Settings(kernel=kernel, scale="standard"))
    save_model(predictor.model, tmp_path / "m.json")
    assert (tmp_path / "m.json").stat().st_size < 6e6
    loaded = load_model(tmp_path / "m.json")
    tracemalloc.start()
    scores = loaded.decision_function(read_new_rows(path, predictor)[1].X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60e6
    np.testing.assert_allclose(scores, predictor.training_scores[:, 0], atol=1e-7)


def test_what_needs_every_zero_is_refused_plainly(wide):
    with pytest.raises(InputError, match="3,000 × 40,000 values"):
        train(wide[0], Settings(learner="lda"))
    assert is_sparse(load_table(wide[1]).X)


def test_a_small_file_still_loads_as_an_array_and_its_columns_can_be_named(tmp_path):
    data, path = words(), tmp_path / "words.svm"
    dump_svmlight_file(data.X, data.y, str(path), zero_based=False)
    np.testing.assert_array_equal(load_table(path).X, dense(data.X))
    chosen = load_dataset(path, Selection(features=("x2", "x7"))).dataset
    np.testing.assert_array_equal(chosen.X, dense(data.X)[:, [1, 6]])


def test_a_libsvm_model_is_read_back_sparse(tmp_path):
    data = words()
    predictor = train(data, Settings())
    export_model(predictor.model, tmp_path / "m.model", "libsvm")
    loaded = load_model(tmp_path / "m.model")
    assert is_sparse(loaded._model.support_vectors)
    np.testing.assert_allclose(
        loaded.decision_function(data.X), predictor.model.decision_function(data.X), atol=1e-9
    )


def test_a_document_is_drawn_edited_validated_and_stored(tmp_path):
    thin, full = (Document.of_data(data, Settings(impute=True, gamma=0.05)) for data in awkward())
    builder = SceneBuilder()
    for edit in (
        lambda d: edits.move_points(d, [3, 4], [1.0, 2.0]),
        lambda d: edits.add_points(d, [[0.5, 0.5]], 1),
        lambda d: edits.mark_test(edits.remove_points(d, [0]), [7]),
    ):
        thin, full = edit(thin), edit(full)
        result = builder.build(thin, thin.viewport(100, 100)).result
    assert is_sparse(thin.data.X)
    assert same_values(thin.data.X, full.data.X)
    np.testing.assert_allclose(thin.points, full.points)
    expected = take_readings(full, SceneBuilder().solve(full)).functional_margins
    np.testing.assert_allclose(take_readings(thin, result).functional_margins, expected, atol=5e-3)
    located = locate_support(result.model, thin)
    np.testing.assert_array_equal(located, thin.training_rows[result.fit.support])
    scores = [cross_validate(each.data, each.settings).accuracy for each in (thin, full)]
    assert scores[0] == pytest.approx(scores[1], abs=0.005)
    save_project(thin, tmp_path / "p.svmstudio")
    restored = load_project(tmp_path / "p.svmstudio").data.X
    assert is_sparse(restored)
    assert same_values(restored, thin.data.X)


def test_the_estimator_takes_any_sparse_format_and_pickles():
    data = words()
    X = dense(data.X)
    ours = pickle.loads(pickle.dumps(SVC(tol=1e-7).fit(sparse.csc_matrix(X), data.y)))
    np.testing.assert_array_equal(ours.support_vectors_, X[ours.support_])
    expected = SVC(tol=1e-7).fit(X, data.y).decision_function(X)
    np.testing.assert_allclose(ours.decision_function(sparse.coo_matrix(X)), expected, atol=1e-5)
