"""Choosing a threshold, and judging probabilities."""

import numpy as np
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss, log_loss

from svmstudio.analysis import charts
from svmstudio.analysis.metrics import Predictions, threshold_curves
from svmstudio.analysis.reliability import Reliability
from svmstudio.analysis.thresholds import MISS_COST, PRECISION, RECALL, Tradeoff
from svmstudio.analysis.validation import cross_validate
from svmstudio.base.errors import InputError
from svmstudio.base.parameters import Settings
from svmstudio.learners import train
from svmstudio.plot.numbers import chart_numbers
from tests.learners.test_probabilities import overlapping


def with_probabilities(truth, p):
    p = np.column_stack([1 - np.array(p), p]) if np.ndim(p) == 1 else p
    classes, rows = tuple("ABC"[: p.shape[1]]), np.arange(len(p))
    return Predictions(classes, rows, np.array(truth), p.argmax(axis=1), p, probabilities=p)


SIX = with_probabilities([0, 1, 1, 0, 0, 1], [0.9, 0.8, 0.6, 0.4, 0.3, 0.1])


@pytest.mark.parametrize(
    ("goal", "value", "threshold"),
    [
        (RECALL, 0.6, 0.5),
        (RECALL, 1.0, 0.05),
        (PRECISION, 0.6, 0.5),
        (PRECISION, 0.5, 0.05),
        (MISS_COST, 1.0, 0.5),
        (MISS_COST, 3.0, 0.05),
        (MISS_COST, 0.1, 1.0),
    ],
)
def test_goals_worked_by_hand(goal, value, threshold):
    assert Tradeoff.of(SIX, 1).meeting(goal, value) == threshold


def test_a_precision_out_of_reach_is_refused_with_the_best_there_is():
    with pytest.raises(InputError, match=r"Ask for 0\.666 or less"):
        Tradeoff.of(SIX, 1).meeting(PRECISION, 0.7)


@pytest.mark.parametrize("draw", [charts.roc_chart, charts.precision_recall_chart])
def test_each_row_of_a_curves_table_is_what_its_threshold_gives(draw):
    header, rows = chart_numbers(draw(threshold_curves(SIX)))
    rows = list(rows)
    assert header[-1] == "threshold"
    assert len(rows) > 3
    for name, x, y, threshold in rows:
        label = SIX.classes.index(name)
        alarm, member = SIX.probabilities[:, label] >= threshold, SIX.truth == label
        precision = member[alarm].mean() if alarm.any() else 1
        roc = alarm[~member].mean(), alarm[member].mean()
        assert (x, y) == pytest.approx(roc if draw is charts.roc_chart else (roc[1], precision))


@pytest.mark.parametrize("count", [2, 3])
def test_scores_and_reliability_are_scikit_learns(count):
    random = np.random.default_rng(0)
    p, truth = random.dirichlet(np.ones(count), 200), random.integers(count, size=200)
    found = with_probabilities(truth, p)
    assert found.log_loss == pytest.approx(log_loss(truth, p))
    assert found.brier == pytest.approx(brier_score_loss(truth, p))
    curve = Reliability.of(found, 1, None)
    observed, promised = calibration_curve(truth == 1, p[:, 1], n_bins=10)
    assert (curve.observed, curve.promised) == (pytest.approx(observed), pytest.approx(promised))


@pytest.mark.parametrize("learner", ["svm", "knn"])
def test_a_new_threshold_gives_what_validating_again_would(learner):
    data, settings = overlapping(30, 20, 20).data, Settings(learner=learner, probability=True)
    moved = settings | {"positive": "B", "threshold": 0.2}
    before = cross_validate(data, settings)
    quick, again = before.decided_by(train(data, moved)), cross_validate(data, moved)
    assert (quick.predictions.predicted == again.predictions.predicted).all()
    assert quick.fold_accuracies == pytest.approx(again.fold_accuracies)
    assert quick.accuracy != before.accuracy
