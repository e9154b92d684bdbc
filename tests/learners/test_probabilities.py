"""Probabilities and thresholds through the seam that every classifier shares."""

import numpy as np
import pytest

from svmstudio.analysis.validation import cross_validate
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings
from svmstudio.data.tasks import Task
from svmstudio.learners import LEARNERS, learner_for, summary, train
from svmstudio.workspace import edits
from svmstudio.workspace.builder import SceneBuilder
from svmstudio.workspace.document import Document

CLASSIFIERS = [name for name, each in LEARNERS.items() if each.task == Task.CLASSIFICATION]


def overlapping(*sizes, gap=1.2, **settings):
    y = np.repeat(np.arange(len(sizes)), sizes)
    X = np.random.default_rng(0).normal(size=(len(y), 2)) + gap * y[:, np.newaxis]
    return Document.of_points(X, y, Settings(**settings))


@pytest.mark.parametrize("sizes", [(40, 20), (30, 20, 20)])
@pytest.mark.parametrize("name", CLASSIFIERS)
def test_no_prediction_contradicts_its_probabilities(name, sizes):
    data, X = overlapping(*sizes).data, np.random.default_rng(1).uniform(-2, 4, (300, 2))
    predictor = train(data, Settings(learner=name, probability=True, mistakes=50))
    p = predictor.probabilities(X)
    assert p.sum(axis=1) == pytest.approx(1)
    assert (predictor.classify(X) == p.argmax(axis=1)).all()
    if LEARNERS[name].has_probabilities:
        assert p == pytest.approx(predictor.estimator.predict_proba(predictor.scaling.apply(X)))
    predictor = train(data, Settings(learner=name, positive="B", threshold=0.2, mistakes=50))
    assert ((predictor.classify(X) == 1) == (p[:, 1] >= 0.2)).all()


@pytest.mark.parametrize("sizes", [(40, 20), (30, 20, 20)])
@pytest.mark.parametrize("name", ["svm", "logistic"])
def test_a_new_threshold_moves_the_boundary_without_a_fit(name, sizes, monkeypatch):
    document, builder = overlapping(*sizes, learner=name, probability=True), SceneBuilder()
    builder.build(document, document.viewport(300, 200))
    monkeypatch.setattr(LEARNERS[name], "fit", None)
    document = edits.change_settings(document, positive="A", threshold=0.7)
    scene = builder.build(document, document.viewport(300, 200))
    line = scene.layers["boundary"][0].points
    p = scene.predictor.probabilities(line[~np.isnan(line[:, 0])])
    is_of_a = np.abs(p[:, 0] - 0.7) < 5e-3
    assert is_of_a.sum() > 20
    assert np.mean(is_of_a | (np.abs(p[:, 1] - p[:, -1]) < 5e-3) * (len(sizes) > 2)) > 0.98
    own = scene.predictor.probabilities(document.data.X)[:, 0]
    assert ((scene.result.predictions == 0) == (own >= 0.7)).all()
    assert "positive class: A, threshold = 0.7" in summary(scene.predictor.settings)


def test_each_fold_learns_its_own_sigmoid():
    """A flipped label changes the probabilities of the other folds, and not those of its own."""
    data, settings = overlapping(40, 20).data, Settings(probability=True)
    before = cross_validate(data, settings)
    flipped = Document.of_points(data.X, np.r_[1, data.y[1:]]).data
    after = cross_validate(flipped, settings, before.folds)
    is_same = (before.predictions.probabilities == after.predictions.probabilities).all(axis=1)
    assert (is_same == (before.folds.assignment == before.folds.assignment[0])).all()


def test_a_drag_and_a_cancelled_calibration_say_that_they_are_unfinished():
    data, settings = overlapping(40, 20).data, Settings(probability=True)
    assert learner_for(settings).fit(data, settings, Monitor(), draft=True).is_draft
    monitor = Monitor(lambda _, text: text.startswith("Calibrating") and monitor.cancel())
    stopped = train(data, settings, monitor)
    assert not stopped.is_finished
    assert "not cross-validated" in stopped.caveat


def test_the_threshold_follows_a_renamed_class_and_goes_with_a_removed_one():
    document = overlapping(5, 5, 5, positive="B", threshold=0.3)
    assert edits.rename_class(document, 1, "rare").settings["positive"] == "rare"
    assert edits.remove_class(document, 1).settings["threshold"] is None
