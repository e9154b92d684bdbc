"""Probabilities, judged by scikit-learn's and by the data."""

import pickle

import numpy as np
import pytest
from sklearn import datasets, svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.preprocessing import scale

from svmstudio import SVC, NuSVC
from svmstudio.svm.calibration import fit_sigmoid
from svmstudio.svm.model import class_pairs
from svmstudio.svm.probability import Sigmoids, Threshold, likeliest


def blobs(*sizes, gap=6.0, seed=0):
    y = np.repeat(np.arange(len(sizes)), sizes)
    return np.random.default_rng(seed).normal(size=(len(y), 2)) + gap * y[:, np.newaxis], y


TABLES = {
    "cancer": lambda: datasets.load_breast_cancer(return_X_y=True),
    "iris": lambda: datasets.load_iris(return_X_y=True),
    "moons": lambda: datasets.make_moons(400, noise=0.35, random_state=0),
    "rare": lambda: blobs(480, 20, gap=1.5),
}


@pytest.mark.parametrize(
    ("table", "ours", "theirs"),
    [*((name, SVC, svm.SVC) for name in TABLES), ("moons", NuSVC, svm.NuSVC)],
)
def test_log_loss_is_within_5_percent_of_calibrated_classifier_cv(table, ours, theirs):
    X, y = TABLES[table]()
    folds = StratifiedKFold(4, shuffle=True, random_state=0)
    own, peer = (
        log_loss(y, cross_val_predict(model, scale(X), y, cv=folds, method="predict_proba"))
        for model in (ours(probability=True), CalibratedClassifierCV(theirs()))
    )
    assert own <= 1.05 * peer


def test_the_sigmoid_is_logistic_regression_on_platts_targets():
    X, y = blobs(60, 25, gap=1.2)
    f, weights = 1e-3 * X[:, 0] - 1, np.linspace(0.5, 1.5, len(y))
    targets = np.where(y == 1, 26 / 27, 1 / 62)
    peer = LogisticRegression(C=np.inf, tol=1e-10).fit(
        np.tile(X[:, :1], (2, 1)),
        np.repeat([1, 0], len(y)),
        np.concatenate([weights * targets, weights * (1 - targets)]),
    )
    slope, offset = fit_sigmoid(f, y == 1, weights)
    assert slope * f + offset == pytest.approx(peer.decision_function(X[:, :1]), abs=1e-4)


def test_coupling_recovers_probabilities_that_agree_in_every_pair():
    p, pairs = np.array([0.1, 0.2, 0.3, 0.4]), class_pairs(4, one_vs_rest=False)
    log_odds = np.log([[p[i] / p[j] for i, j in pairs]])
    sigmoids = Sigmoids(tuple(pairs), np.ones(6), np.zeros(6))
    assert sigmoids.probabilities(log_odds)[0] == pytest.approx(p, abs=2e-3)


def test_below_its_threshold_a_class_yields_to_the_likeliest_other():
    p = np.array([[0.5, 0.3, 0.2], [0.1, 0.2, 0.7], [0.1, 0.1, 0.8]])
    assert likeliest(p, Threshold(2, 0.8)).tolist() == [0, 1, 2]
    assert likeliest(p, Threshold(1, 0.2)).tolist() == [1, 1, 2]


@pytest.mark.parametrize("multiclass", ["ovo", "ovr"])
@pytest.mark.parametrize("sizes", [(1, 1), (2, 2), (2, 3), (1, 30), (3, 40), (1, 2, 9), (4, 4, 4)])
def test_tiny_classes_that_lie_apart_are_likeliest_but_never_certain(sizes, multiclass):
    X, y = blobs(*sizes)
    p = SVC(C=10, probability=True, multiclass=multiclass).fit(X, y).predict_proba(X)
    assert (p.argmax(axis=1) == y).all()
    assert p.sum(axis=1) == pytest.approx(1)
    assert p[y == 0, 0].max() < 0.95


def test_scores_that_predict_nothing_give_the_base_rate():
    X, y = blobs(240, 60, gap=0.0)
    model = SVC(C=1e3, gamma=30, class_weight="balanced", probability=True).fit(X, y)
    assert model.score(X, y) > 0.95
    assert model.predict_proba(X)[:, 1] == pytest.approx(0.2, abs=0.12)
    assert model.probA_[0] < 0


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("sizes", [(150, 50), (120, 40, 80)])
def test_the_attributes_have_scikit_learns_shapes_and_signs(sizes):
    X, y = blobs(*sizes, gap=1.0)
    ours = SVC(probability=True, tol=1e-7).fit(X, y)
    theirs = svm.SVC(probability=True, tol=1e-7).fit(X, y)
    theirs._probA, theirs._probB = ours.probA_, ours.probB_
    # Theirs approximates even two classes by the sweeps.
    assert ours.predict_proba(X) == pytest.approx(theirs.predict_proba(X), abs=6e-3)
    assert (ours.predict(X) == theirs.predict(X)).all()


def test_the_seed_fixes_the_probabilities_and_a_pickle_keeps_them():
    X, y = blobs(30, 30, gap=1.0)
    first, again, other = (SVC(probability=True, random_state=s).fit(X, y) for s in (1, 1, 2))
    assert first.probA_ == again.probA_ != other.probA_
    assert (pickle.loads(pickle.dumps(first)).predict_proba(X) == first.predict_proba(X)).all()
    assert not hasattr(SVC(), "predict_proba")


def test_the_largest_nu_and_a_class_of_no_weight_can_be_calibrated():
    X, y = blobs(33, 11, 5, gap=2.0)
    p = NuSVC(nu=0.5, probability=True).fit(X, y, sample_weight=y < 2).predict_proba(X)
    assert (p[:, 2] == 0).all()
    assert np.mean(p.argmax(axis=1)[y < 2] == y[y < 2]) > 0.85
