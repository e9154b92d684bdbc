import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import svm
from sklearn.datasets import load_iris, make_blobs, make_moons
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from svmstudio import SVC, NotSeparableError

# scikit-learn declares the same for its own SVC: gamma="scale" ignores the weights.
EXPECTED_FAILURES = {
    f"check_sample_weight_equivalence_on_{kind}_data": "gamma='scale' ignores the weights"
    for kind in ("dense", "sparse")
}


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks([SVC()], expected_failed_checks=lambda _: EXPECTED_FAILURES)
def test_scikit_learns_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    "options",
    [
        {"kernel": "linear"},
        {"kernel": "poly", "coef0": 1, "degree": 2, "decision_function_shape": "ovo"},
        {"class_weight": "balanced", "gamma": "auto"},
        {"class_weight": {"c1": 5}},
    ],
    ids=str,
)
def test_every_attribute_matches_scikit_learn(classes, options):
    X, y = make_blobs([30, 15, 20, 25][:classes], 3, cluster_std=5, random_state=0)
    X, y = X / 5, np.array([f"c{label}" for label in y])
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y))
    ours = SVC(tol=1e-8, **options).fit(X, y, weights)
    theirs = svm.SVC(tol=1e-8, **options).fit(X, y, weights)
    for name in ("classes_", "support_", "support_vectors_", "n_support_"):
        assert_array_equal(getattr(ours, name), getattr(theirs, name))
    assert_allclose(ours.dual_coef_, theirs.dual_coef_, atol=1e-3)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-4)
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-4)
    assert_array_equal(ours.predict(X), theirs.predict(X))
    assert ours.n_iter_.shape == theirs.n_iter_.shape
    assert hasattr(ours, "coef_") == hasattr(theirs, "coef_")
    if hasattr(theirs, "coef_"):
        assert_allclose(ours.coef_, theirs.coef_, atol=1e-4)


def test_one_vs_rest_is_one_machine_for_each_class():
    X, y = load_iris(return_X_y=True)
    ours = SVC(multiclass="ovr", tol=1e-7).fit(X, y).decision_function(X)
    for label in range(3):
        theirs = svm.SVC(tol=1e-7).fit(X, y == label).decision_function(X)
        assert_allclose(ours[:, label], theirs, atol=1e-4)


def test_grid_search_over_a_pipeline_with_a_data_frame():
    X, y = load_iris(return_X_y=True, as_frame=True)
    scores = [
        GridSearchCV(make_pipeline(StandardScaler(), kind()), {"svc__C": [0.1, 10]}, cv=3)
        .fit(X, y.map(str))
        .cv_results_["mean_test_score"]
        for kind in (SVC, svm.SVC)
    ]
    assert_allclose(*scores)


def test_sparse_input_is_taken_within_the_limits():
    X, y = load_iris(return_X_y=True)
    scores = SVC().fit(sparse.csr_array(X), y).decision_function(sparse.csc_matrix(X))
    assert_allclose(scores, SVC().fit(X, y).decision_function(X))
    with pytest.raises(ValueError, match="limit of 100,000,000"):
        SVC().fit(sparse.csr_array((2, 2_000_000_000)), [0, 1])


def test_a_class_of_weight_zero_keeps_its_column_and_never_wins():
    X, y = load_iris(return_X_y=True)
    model = SVC().fit(X, y, sample_weight=y != 1)
    assert_array_equal(model.decision_function(X).argmax(axis=1), model.predict(X))
    assert set(model.predict(X)) == {0, 2}


def test_the_witness_names_the_callers_rows():
    X = pd.DataFrame({"x": [9.0, 0, 2, 1, -9]})
    with pytest.raises(NotSeparableError) as raised:
        SVC(C=np.inf, kernel="linear").fit(X, ["c", "a", "a", "b", "c"], [1, 1, 1, 1, 0])
    assert pickle.loads(pickle.dumps(raised.value)).witness == [1, 2, 3]


@pytest.mark.parametrize("name", ["C", "kernel", "degree", "gamma", "tol", "loss", "multiclass"])
def test_a_bad_setting_is_refused_by_name(name):
    with pytest.raises(ValueError, match=f"{name} cannot be -1"):
        SVC(kernel="linear").set_params(**{name: -1}).fit([[0], [1]], [0, 1])


def test_an_unconfirmed_optimum_warns():
    X = np.array([[0, 0], [1, 1], [0, 1], [1, 0]]) + 1000
    with pytest.warns(ConvergenceWarning, match="Scale the features"):
        model = SVC(kernel="poly", gamma=1, coef0=1).fit(X, [0, 0, 1, 1])
    assert model.status_ == "below numerical precision"


def test_a_warm_start_notices_an_edit_in_place():
    X, y = make_moons(500, noise=0.3, random_state=0)
    model = SVC(gamma=1, warm_start=True, tol=1e-7).fit(X, y)
    X[model.support_[0]] += 0.5
    model = pickle.loads(pickle.dumps(model)).fit(X, y)
    cold = SVC(gamma=1, tol=1e-7).fit(X, y)
    assert_allclose(model.decision_function(X), cold.decision_function(X), atol=1e-5)
    assert model.n_iter_[0] < cold.n_iter_[0]


def test_threads_do_not_change_the_result():
    X, y = make_blobs(3000, centers=3, cluster_std=3, random_state=0)
    rows = np.tile(X, (12, 1))
    scores = [SVC(n_jobs=jobs).fit(X, y).decision_function(rows) for jobs in (1, 2)]
    assert_allclose(*scores, atol=1e-9)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_interrupts_a_long_fit_and_no_qt_is_loaded():
    """Two classes are solved in the main thread, and three in others."""
    program = """
import os, signal, sys, threading, time, traceback
import numpy as np
from svmstudio import SVC
signal.signal(signal.SIGINT, signal.default_int_handler)
X = np.random.default_rng(0).normal(size=(200_000, 12))
SVC().fit(X[:100], np.arange(100) % 2)

def interrupt():
    while not any(frame.f_code.co_name == "_optimise"
                  for top in sys._current_frames().values()
                  for frame, _ in traceback.walk_stack(top)):
        time.sleep(0.02)
    time.sleep(0.1)
    os.kill(os.getpid(), signal.SIGINT)

for classes in (2, 3):
    threading.Thread(target=interrupt, daemon=True).start()
    try:
        SVC(C=1e4, n_jobs=2).fit(X, np.arange(len(X)) % classes)
    except KeyboardInterrupt:
        print("interrupted", "PySide6" in sys.modules)
"""
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, timeout=90
    )
    assert done.stdout == "interrupted False\n" * 2, done.stderr
