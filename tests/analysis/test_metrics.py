import numpy as np
import pytest

from svmstudio.analysis.metrics import Predictions, class_metrics, predict, threshold_curves
from svmstudio.base.parameters import Settings
from svmstudio.learners import train
from tests.analysis.examples import dataset


def predictions(truth, predicted, f=None, classes=("A", "B", "C")):
    confidence = np.full((len(truth), len(classes)), np.nan)
    if f is not None:
        confidence[:, :2] = np.column_stack([np.negative(f), f])
    return Predictions(
        classes, np.arange(len(truth)), np.array(truth), np.array(predicted), confidence
    )


def test_metrics_worked_by_hand():
    outcome = predictions([0, 0, 0, 0, 2, 2], [0, 0, 0, 2, 2, 0])
    metrics = class_metrics(outcome)
    assert outcome.accuracy == pytest.approx(4 / 6)
    assert outcome.balanced_accuracy == pytest.approx((3 / 4 + 1 / 2) / 2)
    assert metrics.names == ("A", "C")
    assert metrics.confusion.tolist() == [[3, 1], [1, 1]]
    assert metrics.f1 == pytest.approx([3 / 4, 1 / 2])
    assert outcome.rows_where(truth=2, predicted=0).tolist() == [5]


def test_a_class_that_is_never_predicted_has_no_precision():
    metrics = class_metrics(predictions([0, 0, 1], [0, 0, 0]))
    assert metrics.precision == pytest.approx([2 / 3, np.nan], nan_ok=True)
    assert metrics.recall.tolist() == [1, 0]


def test_rows_of_one_class_have_a_matrix_and_no_curves():
    outcome = predictions([1, 1], [1, 1], f=[1.0, 2.0])
    assert class_metrics(outcome).confusion.tolist() == [[2]]
    assert threshold_curves(outcome) == ()


def test_curves_worked_by_hand():
    first, second = threshold_curves(predictions([0, 0, 1, 1], [0, 1, 0, 1], f=[-2, 1, -1, 2]))
    # Three of the four (A, B) pairs are in the right order.
    assert first.roc_area == second.roc_area == pytest.approx(3 / 4)
    assert second.average_precision == pytest.approx((1 + 2 / 3) / 2)


def test_classes_are_matched_by_name():
    model = train(dataset([[0, 0], [2, 0]], [0, 1]), Settings(kernel="linear", C=10))
    outcome = predict(model, dataset([[3, 0], [-1, 0]], [0, 1], classes=["B", "new"]))
    assert [outcome.classes[label] for label in outcome.predicted] == ["B", "A"]
    assert outcome.accuracy == 0.5
    assert outcome.confidence[0] == pytest.approx([2, np.nan, -2], nan_ok=True)
