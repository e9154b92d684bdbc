from dataclasses import replace

import numpy as np
import pytest

from svmstudio.analysis.hints import checked_scaling_advice, first_hint
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings
from svmstudio.data.dataset import Target
from svmstudio.workspace.builder import SceneBuilder
from svmstudio.workspace.document import Document
from svmstudio.workspace.samples import first_sample
from tests.analysis.examples import blobs, dataset, moons

UNSCALED = replace(moons(), X=moons().X * [1000, 1])


def hint_for(data, settings, dismissed=()):
    document = Document.of_data(data, settings)
    return first_hint(document, SceneBuilder().solve(document), dismissed)


@pytest.mark.parametrize(
    ("data", "settings", "name", "words"),
    [
        (UNSCALED, Settings(), "unscaled", "x1 varies"),
        (blobs([100, 10], apart=1.5), Settings(), "imbalance", "Class B has 10 of 110"),
        (moons(), Settings(C=100, gamma=500.0), "gap", "100% right in training"),
        (moons(), Settings(C=0.01), "all support", "C may be too small"),
    ],
)
def test_each_mistake_gets_its_hint_until_it_is_dismissed(data, settings, name, words):
    found, advice = hint_for(data, settings)
    assert found == name
    assert words in advice.text
    assert (hint_for(data, settings, {name}) or [None])[0] != name
    if advice.changes:
        assert hint_for(data, settings | Settings(**advice.changes)) is None


def test_a_regression_is_told_of_its_features_scales_and_then_of_its_targets():
    X = np.random.default_rng(0).normal(size=(80, 2))
    rows = dataset(np.column_stack([X * [1000, 1], 50 * X[:, 1]]), np.zeros(80, int))
    name, advice = hint_for(rows, settings := Settings(learner="svr"))
    assert name == "unscaled"
    assert "R² would rise" in advice.text
    assert hint_for(rows, settings | advice.changes)[0] == "target"
    assert hint_for(rows, settings, {"unscaled", "target"}) is None
    assert hint_for(rows, Settings(learner="mean")) is None


def test_a_linear_model_of_many_features_may_rest_on_every_row():
    data = dataset(np.random.default_rng(0).normal(size=(40, 2000)), np.arange(40) % 2)
    assert hint_for(data, Settings(kernel="linear"), {"gap"}) is None
    assert hint_for(data, Settings(kernel="linear", C=1e-6), {"gap"})[0] == "all support"


def test_a_narrow_kernel_is_blamed_for_its_support_vectors():
    _, advice = hint_for(moons(), Settings(C=100, gamma=500.0), {"gap"})
    assert "γ may be too large" in advice.text


@pytest.mark.parametrize(
    ("data", "settings"),
    [
        (first_sample().data, first_sample().settings),
        (moons(), Settings()),
        (blobs([100, 10], apart=8), Settings()),
        (blobs([3, 3]), Settings()),
    ],
)
def test_sound_or_tiny_experiments_are_left_in_peace(data, settings):
    assert hint_for(data, settings) is None


def test_standardising_is_offered_only_where_validation_shows_a_gain():
    assert "would rise from" in hint_for(UNSCALED, Settings())[1].text
    # The wide feature is the telling one, so its dominance does no harm.
    data = blobs([60, 60], apart=8)
    X = np.column_stack([100 * data.X.sum(axis=1), np.random.default_rng(0).normal(size=120)])
    assert hint_for(replace(data, X=X), Settings()) is None


def test_standardising_new_data_is_advised_only_where_it_helps():
    def advice(data, **settings):
        return checked_scaling_advice(data, Settings(**settings), Monitor())

    assert "advised. Cross-validated accuracy would rise" in advice(UNSCALED)
    amounts = replace(UNSCALED, y=UNSCALED.X[:, 1], classes=(), target=Target.NUMBERS)
    assert "R² would rise" in advice(amounts, learner="svr")
    # The narrow feature is noise, which standardising would only amplify.
    noisy = blobs([40, 40], apart=20)
    assert advice(replace(noisy, X=noisy.X * [1, 0.001])) is None
    assert "could not check" in advice(UNSCALED.take(np.arange(10)))
