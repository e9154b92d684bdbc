import numpy as np
import pytest
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from svmstudio.analysis.assessment import TEST, TRAINING, VALIDATION
from svmstudio.analysis.comparison import RIVALS, compare_with_rivals, rival_marks
from svmstudio.base.errors import InputError
from svmstudio.base.monitor import Monitor
from svmstudio.data.folds import make_folds
from svmstudio.plot.contours import Viewport
from svmstudio.theory.distribution import THREE_CLASSES, TWO_GAUSSIANS
from svmstudio.workspace import edits
from svmstudio.workspace.builder import SceneBuilder
from svmstudio.workspace.document import Document
from svmstudio.workspace.edits import draw_sample

VIEW = Viewport((-4.0, 4.0), (-3.0, 3.0))


def compared(document, k=5):
    predictor = SceneBuilder(1).solve(document).predictor
    *_, scores = compare_with_rivals(document, predictor, k, Monitor())
    return {entry.name: assessment for entry, assessment in scores.items()}


def boundaries(document, k=1):
    marks = rival_marks(document, VIEW, False, RIVALS, k, Monitor())
    return {mark.legend: mark.points[~np.isnan(mark.points[:, 0])] for mark in marks}


def test_the_errors_of_k_nn_are_scikit_learns_with_the_same_scaling_and_folds():
    sample = THREE_CLASSES.sample(200)
    document = Document.of_points(sample.X * [1, 50], sample.y)
    document = edits.change_settings(edits.mark_test(document, np.arange(40)), scale="standard")
    train, test = document.training_data, document.test_data
    peer = make_pipeline(StandardScaler(), KNeighborsClassifier(1)).fit(train.X, train.y)
    folds = PredefinedSplit(make_folds(train).assignment)
    scores = compared(document, k=1)["k-NN"]
    assert scores.accuracy(TEST) == pytest.approx(peer.score(test.X, test.y))
    validated = cross_val_score(peer, train.X, train.y, cv=folds).mean()
    assert scores.accuracy(VALIDATION) == pytest.approx(validated)


def test_no_rival_beats_bayes_and_an_unsettled_perceptron_is_named():
    result = compared(draw_sample(Document.of_points(), TWO_GAUSSIANS, 100))
    true = {name: assessment.true_risk.value for name, assessment in result.items()}
    assert true.pop("Bayes") == pytest.approx(0.15866, abs=1e-4)
    assert min(true.values()) > 0.15866
    assert "not settled" in result["Perceptron"].predictor.caveat
    assert len(true) == 3


def test_too_few_points_are_explained():
    result = compared(Document.of_points([(0, 0), (2, 0)], [0, 1]))
    assert result["Perceptron"].accuracy(TRAINING) == 1
    assert "cross-validate" in result["Perceptron"].notes[0]
    with pytest.raises(InputError, match="two classes"):
        compared(Document.of_points([(0, 0)], [0]))


def test_the_bayes_boundary_moves_with_the_prior_as_the_closed_form_says():
    document = draw_sample(Document.of_points(), TWO_GAUSSIANS.with_prior(0, 0.8), 20)
    line = boundaries(document)["Bayes boundary"]
    assert line[:, 0] == pytest.approx(np.log(4) / 2)
    assert (line[:, 1].min(), line[:, 1].max()) == VIEW.y_range


def test_borders_of_three_classes_lie_where_the_two_best_posteriors_are_equal():
    line = boundaries(draw_sample(Document.of_points(), THREE_CLASSES, 20))["Bayes boundary"]
    posteriors = THREE_CLASSES.posteriors(line)
    assert set(posteriors.argmin(axis=1)) == {0, 1, 2}
    assert np.diff(np.sort(posteriors)[:, 1:]).max() < 0.01


def test_one_nn_bisects_two_points_and_the_perceptron_parts_them():
    found = boundaries(Document.of_points([(-1, 0), (2, 0)], [0, 1]))
    assert found["1-NN"][:, 0] == pytest.approx(0.5, abs=0.03)
    assert -1 < found["Perceptron"][:, 0].min() <= found["Perceptron"][:, 0].max() < 2
