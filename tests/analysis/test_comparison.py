import numpy as np
import pytest
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from svmstudio.analysis.comparison import RULES, compare, rival_marks
from svmstudio.base.errors import InputError
from svmstudio.base.monitor import Monitor
from svmstudio.data.folds import make_folds
from svmstudio.plot.contours import Viewport
from svmstudio.theory.editing import with_prior
from svmstudio.theory.presets import THREE_CLASSES, TWO_GAUSSIANS
from svmstudio.workspace import edits
from svmstudio.workspace.builder import SceneBuilder
from svmstudio.workspace.document import Document
from svmstudio.workspace.edits import draw_sample

VIEW = Viewport((-4.0, 4.0), (-3.0, 3.0))


def compared(document, k=5):
    return list(compare(SceneBuilder(1).build(document, VIEW), k, Monitor()))[-1]


def boundaries(document, k=1):
    marks = rival_marks(document, VIEW, RULES, k, Monitor())
    return {mark.legend: mark.points[~np.isnan(mark.points[:, 0])] for mark in marks}


def test_the_errors_of_k_nn_are_scikit_learns_with_the_same_scaling_and_folds():
    sample = THREE_CLASSES.sample(200)
    document = Document.of_points(sample.X * [1, 50], sample.y)
    document = edits.change_settings(edits.mark_test(document, np.arange(40)), scale="standard")
    train, test = document.training_data, document.test_data
    peer = make_pipeline(StandardScaler(), KNeighborsClassifier(1)).fit(train.X, train.y)
    folds = PredefinedSplit(make_folds(train).assignment)
    errors = compared(document, k=1).errors
    assert errors["k-NN", "Test"] == pytest.approx(1 - peer.score(test.X, test.y))
    validated = cross_val_score(peer, train.X, train.y, cv=folds).mean()
    assert errors["k-NN", "Validation"] == pytest.approx(1 - validated)


def test_no_rival_beats_bayes_and_an_unsettled_perceptron_is_named():
    result = compared(draw_sample(Document.of_points(), TWO_GAUSSIANS, 100))
    true = {rule: result.errors[rule, "True"] for rule in RULES}
    assert true.pop("Bayes") == pytest.approx(0.15866, abs=1e-4)
    assert min(true.values()) > 0.15866
    assert "not settled" in result.notes[0]


def test_too_few_points_are_explained():
    result = compared(Document.of_points([(0, 0), (2, 0)], [0, 1]))
    assert result.errors["Perceptron", "Training"] == 0
    assert "cross-validate" in result.notes[0]
    with pytest.raises(InputError, match="two classes"):
        compared(Document.of_points([(0, 0)], [0]))


def test_the_bayes_boundary_moves_with_the_prior_as_the_closed_form_says():
    document = draw_sample(Document.of_points(), with_prior(TWO_GAUSSIANS, 0, 0.8), 20)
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
