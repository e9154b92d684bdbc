import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_svmlight_file
from sklearn.svm import SVC

from svmstudio import load_model
from svmstudio.data.dataset import Feature
from svmstudio.svm.stored import save_model
from tests.svm.files.examples import clouds, fitted


def loaded(model, folder):
    save_model(model, folder / "model.json")
    return load_model(folder / "model.json")


@pytest.fixture
def colours(tmp_path):
    features = (Feature("size"), Feature("colour", ("blue", "red")))
    rows = [(0, 1, 0), (9, 1, 0), (0, 0, 1), (9, 0, 1)]
    model = fitted(rows, [0, 0, 1, 1], ("cold", "hot"), features, kernel="linear", C=10)
    return loaded(model, tmp_path)


@pytest.mark.parametrize("classes", [2, 4])
def test_it_answers_as_scikit_learn_does(classes, tmp_path):
    X, y = clouds(classes, 80, seed=1)
    model = loaded(fitted(X, y, tol=1e-8), tmp_path)
    peer = SVC(tol=1e-8).fit(X, np.array(list("ABCD"))[y])
    np.testing.assert_array_equal(model.classes_, peer.classes_)
    np.testing.assert_array_equal(model.predict(X), peer.predict(X))
    np.testing.assert_allclose(model.decision_function(X), peer.decision_function(X), atol=1e-4)


@pytest.mark.parametrize(
    "rows",
    [
        [[3, "red"], [4, "blue"]],
        np.array([[3, 0, 1], [4, 1, 0]]),
        pd.DataFrame({"id": ["a", "b"], "Colour": ["red", "blue"], "size": [3, 4]}),
        pd.DataFrame([[3, "red"], [4, "blue"]]),
    ],
    ids=["as written", "encoded", "by name", "unnamed frame"],
)
def test_rows_need_no_preparation(colours, rows):
    assert colours.predict(rows).tolist() == ["hot", "cold"]


def test_no_rows_give_no_predictions(colours):
    assert colours.predict([]).shape == colours.decision_function(np.empty((0, 3))).shape == (0,)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([[3, "red"], [3, "green"]], r"\(1, counting from 0\)"),
        ([[None, "red"]], "missing"),
        ([[np.inf, "red"]], "too large"),
        ([["big", "red"]], "needs numbers"),
        ([3, "red"], "list of rows"),
        ([[3, "red"], [4]], "list of rows"),
        (pd.DataFrame({"size": [3], "shade": ["red"]}), "no column 'colour'"),
    ],
)
def test_what_cannot_be_scored_is_a_value_error(colours, rows, cause):
    with pytest.raises(ValueError, match=cause):
        colours.predict(rows)


def test_a_libsvm_model_takes_a_sparse_matrix(data_dir):
    X, y = load_svmlight_file(str(data_dir / "svmguide1.t"))
    predictions = load_model(data_dir / "svmguide1.model").predict(X)
    assert np.mean(predictions.astype(float) == y) == 0.66925
