import numpy as np
import pytest
from sklearn import metrics

from svmstudio.analysis.metrics import Predictions
from svmstudio.data.dataset import Dataset, Feature, Target, numbered_features
from svmstudio.data.tasks import Task, as_points, posed

X = np.arange(12.0).reshape(4, 3)


def table(classes, columns=3):
    return Dataset(X[:, :columns], np.array([0, 1, 1, 1]), classes, numbered_features(columns))


def test_in_the_plane_the_target_is_up_whatever_the_classes():
    data = posed(table(("1", "2"), columns=2), Task.REGRESSION)
    assert (data.X.ravel().tolist(), data.y.tolist()) == ([0, 3, 6, 9], [1, 4, 7, 10])
    assert (data.columns, data.label_name) == (("x1",), "x2")


def test_in_a_table_it_is_the_label_if_that_is_a_number_and_else_the_last_number():
    assert posed(table(("7.5", "2")), Task.REGRESSION).y.tolist() == [7.5, 2, 2, 2]
    features = Feature("a"), Feature("b"), Feature("c", ("only",))
    data = posed(Dataset(X, np.zeros(4, int), ("A",), features), Task.REGRESSION)
    assert (data.label_name, data.columns) == ("b", ("a", "c=only"))


def test_numbers_held_as_points_come_back_whole():
    data = Dataset(X, np.r_[0.5, 1, 2, 3], (), numbered_features(3), "y", target=Target.NUMBERS)
    back = posed(as_points(data), Task.REGRESSION)
    assert np.array_equal(back.X, X)
    assert (back.y.tolist(), back.features, back.label_name) == ([0.5, 1, 2, 3], data.features, "y")


def test_the_commonest_class_is_the_inlier_and_one_class_alone_is_no_truth():
    data = posed(table(("odd", "fine")), Task.ONE_CLASS)
    assert [data.classes[label] for label in data.y] == ["outlier", "inlier", "inlier", "inlier"]
    assert posed(table(("odd", "fine")).take(np.r_[1, 2]), Task.ONE_CLASS).target == Target.NOTHING


def test_the_errors_of_a_regression_are_scikit_learns():
    truth, predicted = np.random.default_rng(0).normal(size=(2, 30))
    found = Predictions((), np.arange(30), truth, predicted, np.empty((30, 0)), Target.NUMBERS)
    scorers = metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score
    assert (found.rmse, found.mae, found.r2) == pytest.approx(
        [f(truth, predicted) for f in scorers]
    )
    assert np.isnan([found.accuracy, found.balanced_accuracy]).all()
