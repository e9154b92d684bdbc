import inspect
import pickle
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import svm
from sklearn.datasets import load_iris, make_blobs, make_moons
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks
from sklearn.utils.estimator_checks import parametrize_with_checks

from svmstudio import SVC, SVR, NotSeparableError, NuSVC, NuSVR, OneClassSVM

ESTIMATORS = [SVC, NuSVC, OneClassSVM, SVR, NuSVR]

# scikit-learn declares the same for its own SVC: gamma="scale" ignores the weights.
EXPECTED_FAILURES = {
    f"check_sample_weight_equivalence_on_{kind}_data": "gamma='scale' ignores the weights"
    for kind in ("dense", "sparse")
}


def expected_failures(estimator):
    """It declares this one for its `NuSVC` as well."""
    infeasible = {"check_class_weight_classifiers": "no ν suits weights of 1000 to 0.0001"}
    return EXPECTED_FAILURES | (infeasible if isinstance(estimator, NuSVC) else {})


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks([kind() for kind in ESTIMATORS], expected_failed_checks=expected_failures)
def test_scikit_learns_conventions(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ESTIMATORS)
def test_with_a_fixed_gamma_a_weight_is_that_many_copies(kind):
    estimator = kind(gamma=0.1, tol=1e-9, **{"nu": 0.3} if kind is NuSVC else {})
    estimator_checks.check_sample_weight_equivalence_on_dense_data(kind.__name__, estimator)


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_every_keyword_of_the_namesake_is_taken(kind):
    theirs = getattr(svm, kind.__name__)().get_params()
    assert kind(**theirs).get_params().items() >= theirs.items()
    theirs.pop("probability", None)
    assert kind().get_params().items() >= theirs.items()


def test_the_released_positional_parameters_keep_their_order():
    parameters = inspect.signature(SVC).parameters.values()
    assert " ".join(p.name for p in parameters if p.kind != p.KEYWORD_ONLY) == (
        "C kernel degree gamma coef0 tol class_weight loss multiclass warm_start"
    )


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("kind", ESTIMATORS[1:])
def test_the_other_machines_match_scikit_learn(kind, kernel):
    X, y = make_blobs([30, 25, 20], 3, cluster_std=3, random_state=0)
    X, weights = X / 5 + 1, np.random.default_rng(0).uniform(0.5, 2, len(y))
    ours = kind(kernel=kernel, tol=1e-8).fit(X, y, weights)
    theirs = getattr(svm, kind.__name__)(kernel=kernel, tol=1e-8).fit(X, y, weights)
    for name in ("support_", "support_vectors_", "n_support_"):
        assert_array_equal(getattr(ours, name), getattr(theirs, name))
    for name in ("dual_coef_", "intercept_", "coef_", "offset_"):
        assert hasattr(ours, name) == hasattr(theirs, name)
        assert_allclose(getattr(ours, name, 0), getattr(theirs, name, 0), atol=1e-3)
    assert np.shape(ours.n_iter_) == np.shape(theirs.n_iter_)
    revived = pickle.loads(pickle.dumps(ours))
    assert_allclose(revived.predict(X + 0.1), theirs.predict(X + 0.1), atol=1e-4)


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_the_attributes_are_sparse_only_on_request(kind):
    X, y = load_iris(return_X_y=True)
    plain = kind(kernel="linear").fit(sparse.csr_array(X), y)
    asked = kind(kernel="linear", sparse_output=True).fit(sparse.csr_array(X), y)
    for name in ("support_vectors_", "dual_coef_", "coef_"):
        assert type(getattr(plain, name)) is np.ndarray
        assert_array_equal(getattr(asked, name).toarray(), getattr(plain, name))
        assert type(getattr(kind(**asked.get_params()).fit(X, y), name)) is np.ndarray


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_max_iter_ends_a_fit_with_a_warning(kind):
    X, y = make_moons(200, noise=0.3, random_state=0)
    with pytest.warns(ConvergenceWarning, match="max_iter=3"):
        assert kind(max_iter=3).fit(X, y).n_iter_ == 3


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_a_gram_matrix_or_a_function_gives_the_model_of_its_kernel(kind):
    X, y = make_moons(60, noise=0.3, random_state=0)
    new, kernel = X[:20] + 0.1, partial(rbf_kernel, gamma=2)
    expected = kind(gamma=2).fit(X, y).predict(new)
    given = pickle.loads(pickle.dumps(kind(kernel="precomputed").fit(kernel(X), y)))
    assert_allclose(given.predict(kernel(new, X)), expected, atol=1e-7)
    assert_allclose(kind(kernel=kernel).fit(X.tolist(), y).predict(new), expected, atol=1e-7)


def test_a_small_cache_gives_the_same_model():
    X, y = make_blobs(1500, 10, centers=2, cluster_std=20, random_state=0)
    scores = [SVC(gamma=1e-3, cache_size=size).fit(X, y).decision_function(X) for size in (1, 200)]
    assert_allclose(*scores, atol=5e-3)


def test_break_ties_follows_the_scores():
    X, y = make_blobs(60, centers=4, cluster_std=4, random_state=0)
    rows = np.random.default_rng(0).uniform(-10, 10, (3000, 2))
    voted, scored = (SVC(kernel="linear", break_ties=on).fit(X, y) for on in (False, True))
    assert (voted.predict(rows) != scored.predict(rows)).any()
    assert_array_equal(scored.predict(rows), scored.decision_function(rows).argmax(axis=1))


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


@pytest.mark.parametrize(
    ("labels", "multiclass", "named"),
    [
        (["cat", "cat", "dog", "dog"], "ovo", "'cat' and 'dog'"),
        ([5, 5, 7, 7], "ovo", "5 and 7"),
        (["cat", "cat", "dog", "eel"], "ovr", "'cat' and the rest"),
    ],
)
def test_the_error_names_the_callers_labels(labels, multiclass, named):
    with pytest.raises(NotSeparableError, match=f"Classes {named} are not"):
        SVC(np.inf, "linear", multiclass=multiclass).fit([[0, 0], [1, 1], [0, 1], [1, 0]], labels)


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
    while not any(frame.f_code.co_name == "times"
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
