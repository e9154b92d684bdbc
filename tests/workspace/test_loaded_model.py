import numpy as np
import pytest

from svmstudio.base.parameters import Settings
from svmstudio.data.dataset import Dataset, Feature
from svmstudio.data.tables import load_dataset
from svmstudio.svm.kernels.standard import GAMMA
from svmstudio.svm.loading import read_model
from svmstudio.svm.settings import COST, KERNEL
from svmstudio.workspace.document import Document
from svmstudio.workspace.loaded_model import over_document, over_support_vectors
from tests.svm.files.examples import cloud_model, clouds, fitted


def test_columns_are_put_in_the_order_of_the_model():
    a, b, c = map(Feature, "abc")
    model = fitted([(0, 0), (2, 0)], [0, 1], features=(c, a))
    data = Dataset(np.array([[1.0, 2, 3], [4, 5, np.nan]]), np.array([0, 1]), ("A", "B"), (a, b, c))
    document = over_document(Document.of_data(data, is_test=np.array([False, True])), model)
    np.testing.assert_array_equal(document.data.X, [[3, 1], [np.nan, 4]])
    assert document.is_test.tolist() == [False, True]
    assert document.settings == model.settings | Settings(impute=True)


def test_points_about_something_else_are_not_used():
    document = Document.of_points([(0, 0), (2, 0)], [0, 1])
    assert over_document(document, fitted([(0, 0), (2, 0)], [0, 1], ("no", "yes"))) is None
    assert over_document(document, cloud_model("rbf", 2)) is None


@pytest.mark.parametrize("multiclass", ["ovo", "ovr"])
def test_support_vectors_are_training_rows_with_their_classes(multiclass):
    X, y = clouds(4, 80, seed=1)
    data = over_support_vectors(cloud_model("rbf", 4, multiclass), "m").data
    nearest = np.abs(data.X[:, None] - X).sum(axis=2).argmin(axis=1)
    assert len(data) > 20
    np.testing.assert_allclose(data.X, X[nearest])
    np.testing.assert_array_equal(data.y, y[nearest])


def test_a_refit_starts_from_the_settings_of_svm_train(data_dir):
    document = Document.of_data(load_dataset(data_dir / "svmguide1").dataset)
    settings = over_document(document, read_model(data_dir / "svmguide1.model")).settings
    assert (settings[KERNEL], settings[GAMMA], settings[COST]) == ("rbf", 0.25, 1)
