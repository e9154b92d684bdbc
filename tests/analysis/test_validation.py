from dataclasses import replace

import numpy as np
import pytest
from sklearn.impute import SimpleImputer
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from svmstudio.analysis.grid import make_grid
from svmstudio.analysis.search import Plan, search
from svmstudio.analysis.validation import cross_validate, learning_curve_steps
from svmstudio.base.errors import Cancelled
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings
from svmstudio.data.folds import make_folds
from svmstudio.svm.training import Trainer, train
from tests.analysis.examples import blobs, dataset, moons, splits

LEARNS_EVERYTHING = Settings(scale="standard", impute=True, class_weight="balanced", tol=1e-8)


def with_gaps(data):
    X = data.X * [1, 50]
    X[::7, 0] = np.nan
    return replace(data, X=X)


def test_predictions_match_a_scikit_learn_pipeline():
    data = with_gaps(blobs([60, 30, 15]))
    folds = make_folds(data)
    peer = make_pipeline(SimpleImputer(), StandardScaler(), SVC(class_weight="balanced", tol=1e-8))
    expected = cross_val_predict(peer, data.X, data.y, cv=splits(folds))
    validation = cross_validate(data, LEARNS_EVERYTHING, folds)
    assert validation.predictions.predicted.tolist() == expected.tolist()
    by_fold = [np.mean(expected[rows] == data.y[rows]) for _, rows in splits(folds)]
    assert (validation.accuracy, validation.spread) == pytest.approx(
        (np.mean(by_fold), np.std(by_fold))
    )


def test_shuffled_labels_score_at_chance_although_training_is_perfect():
    rng = np.random.default_rng(0)
    data = dataset(rng.normal(size=(400, 10)), rng.permutation(np.arange(400) % 2))
    settings = Settings(C=100, gamma=1.0, scale="standard")
    three_standard_errors = 3 * 0.5 / np.sqrt(len(data))
    assert train(data, settings).accuracy == 1
    assert abs(cross_validate(data, settings).accuracy - 0.5) < three_standard_errors
    grid = make_grid(data, settings, {"C": [0.1, 1, 100], "gamma": [0.01, 0.1, 1]})
    scores = search(Plan(data, grid, make_folds(data))).scores
    assert np.abs(scores - 0.5).max() < three_standard_errors


def validate(data, folds):
    cross_validate(data, LEARNS_EVERYTHING, folds)


def search_first_fold(data, folds):
    grid = make_grid(data, LEARNS_EVERYTHING, {"C": [1], "gamma": [0.5]})
    Plan(data, grid, folds).do((0, 0), Monitor())


@pytest.mark.parametrize("run", [validate, search_first_fold])
def test_nothing_about_a_validation_fold_reaches_its_model(run, monkeypatch):
    models = []
    fit = Trainer.fit

    def recording_fit(*arguments, **options):
        result = fit(*arguments, **options)
        models.append(result.model)
        return result

    def first_folds_model(data):
        models.clear()
        run(data, folds)
        return models[0]

    monkeypatch.setattr(Trainer, "fit", recording_fit)
    data = with_gaps(moons())
    folds = make_folds(data)
    held_out = folds.validation_rows(0)
    X, y = data.X.copy(), data.y.copy()
    X[held_out], y[held_out] = 1000 + 30 * X[held_out], 0
    before, after = first_folds_model(data), first_folds_model(replace(data, X=X, y=y))
    assert before.kernel == after.kernel
    for statistic in ("offset", "spread", "fill"):
        assert (getattr(before.scaling, statistic) == getattr(after.scaling, statistic)).all()
    assert (before.scores(data.X) == after.scores(data.X)).all()


def test_cancelling_stops_between_folds():
    reports = []
    monitor = Monitor(lambda fraction, _: (reports.append(fraction), monitor.cancel()))
    with pytest.raises(Cancelled):
        cross_validate(moons(), Settings(), monitor=monitor)
    assert reports == [0]


def test_the_learning_curve_fills_in_and_ends_at_the_cross_validated_score():
    data, settings = moons(200), Settings(C=10, gamma=5.0)
    folds = make_folds(data)
    steps = list(learning_curve_steps(data, settings, folds))
    curve = steps[-1]
    assert [len(step.sizes) for step in steps] == list(range(1, 9))
    assert curve.sizes[-1] == 160
    expected = cross_validate(data, settings, folds).fold_accuracies
    assert curve.validation[-1].tolist() == expected.tolist()
    assert curve.validation[0].mean() < curve.validation[-1].mean() < curve.training[0].mean()


def test_the_smallest_training_set_holds_a_rare_class():
    data = blobs([200, 3])
    *_, curve = learning_curve_steps(data, Settings(), make_folds(data))
    assert curve.sizes[0] == 8
    assert np.isfinite(curve.validation).all()


def test_the_learning_curve_of_a_rare_class_is_not_flattered_by_the_common_one():
    data = blobs([95, 10])
    *_, curve = learning_curve_steps(data, Settings(learner="majority"), make_folds(data))
    assert curve.validation[-1] == pytest.approx([0.5] * 5)
