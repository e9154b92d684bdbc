"""`svmstudio fit` on the examples of two standard texts.

The published figures are LIBSVM's at its default tolerance. Where one is not a property of the
optimum, the test says why, and judges by the optimum instead.
"""

import clarabel
import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_svmlight_file
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from svmstudio.svm.loading import read_model
from tests.cli.running import svmstudio


@pytest.fixture
def lattice(data_dir):
    return np.loadtxt(data_dir / "esl_mixture_lattice.csv", delimiter=",", skiprows=1)


@pytest.fixture
def esl_errors(capsys, data_dir, lattice, tmp_path):
    def errors(flags):
        model = tmp_path / "model.json"
        fit = svmstudio(capsys, "fit", data_dir / "esl_mixture.csv", flags, "--json -o", model)
        rows = svmstudio(capsys, "predict", model, data_dir / "esl_mixture_lattice.csv").rows
        return 1 - fit.json["train_accuracy"], true_error(lattice, np.array(rows[1:])[:, 0] == "1")

    return errors


@pytest.fixture
def fit_svmguide1(capsys, data_dir):
    train, test = data_dir / "svmguide1", data_dir / "svmguide1.t"
    return lambda *flags: svmstudio(capsys, "fit", train, *flags, "--json --test", test).json


def true_error(lattice, says_one):
    prob, marginal = lattice[:, 2:].T
    return marginal @ np.where(says_one, 1 - prob, prob)


def exact_line(X, signs, C):
    """w and b from an interior-point solver, on the primal in (w, b, slack)."""
    n = len(X)
    margins = signs[:, None] * np.column_stack([X, np.ones(n)])
    constraints = -sparse.bmat([[margins, sparse.eye(n)], [None, sparse.eye(n)]], format="csc")
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.tol_gap_rel = False, 1e-12
    solver = clarabel.DefaultSolver(
        sparse.diags(np.r_[1.0, 1.0, np.zeros(n + 1)], format="csc"),
        np.r_[np.zeros(3), np.full(n, C)],
        constraints,
        np.r_[-np.ones(n), np.zeros(n)],
        [clarabel.NonnegativeConeT(2 * n)],
        settings,
    )
    *w, b = solver.solve().x[:3]
    return np.array(w), b


@pytest.mark.parametrize(
    ("flags", "train_error", "test_error"),
    [
        ("--kernel linear -C 0.01", 0.260, 0.2999),
        ("--gamma 1 -C 1", 0.160, 0.2182),
    ],
)
def test_the_elements_of_statistical_learning(esl_errors, flags, train_error, test_error):
    assert [round(error, 4) for error in esl_errors(flags)] == [train_error, test_error]


def test_the_same_with_a_quartic(esl_errors, data_dir, lattice):
    """At its default tolerance LIBSVM stops short of the optimum, at a test error of 0.2455."""
    train_error, test_error = esl_errors("--kernel poly --degree 4 --gamma 1 -C 1 --tol 1e-8")
    data = np.loadtxt(data_dir / "esl_mixture.csv", delimiter=",", skiprows=1)
    peer = SVC(kernel="poly", degree=4, gamma=1, coef0=1, tol=1e-8).fit(data[:, :2], data[:, 2])
    assert test_error == true_error(lattice, peer.predict(lattice[:, :2]) == 1)
    assert (round(train_error, 4), round(test_error, 4)) == (0.180, 0.2454)


def test_the_same_with_a_large_c(esl_errors, data_dir, lattice):
    """LIBSVM stops short of the optimum here, at a test error of 0.2877."""
    train_error, test_error = esl_errors("--kernel linear -C 10000")
    assert (round(train_error, 3), round(test_error, 3)) == (0.270, 0.288)
    data = np.loadtxt(data_dir / "esl_mixture.csv", delimiter=",", skiprows=1)
    w, b = exact_line(data[:, :2], 2 * data[:, 2] - 1, 10000.0)
    assert round(test_error, 4) == round(true_error(lattice, lattice[:, :2] @ w + b > 0), 4)


def test_libsvms_guide_unscaled(fit_svmguide1, data_dir, tmp_path):
    """The guide counts 3053 support vectors, but equal rows can share their α in any way."""
    result = fit_svmguide1("--gamma 0.25 -o", tmp_path / "model.json")
    assert result["test_accuracy"] == 0.66925
    ours, theirs = (
        np.unique(read_model(path).support_vectors.astype(np.float32), axis=0)
        for path in (tmp_path / "model.json", data_dir / "svmguide1.model")
    )
    np.testing.assert_array_equal(ours, theirs)


def test_libsvms_guide_scaled(fit_svmguide1, data_dir):
    """The guide's 96.15% counts one row, with f = 0.0002, that the optimum gets wrong."""
    (X, y), (test, truth) = (
        load_svmlight_file(str(data_dir / name)) for name in ("svmguide1", "svmguide1.t")
    )
    scale = MinMaxScaler((-1, 1)).fit(X.toarray()).transform
    peer = SVC(gamma=0.25, tol=1e-8).fit(scale(X.toarray()), y)
    accuracy = fit_svmguide1("--gamma 0.25 --scale minmax")["test_accuracy"]
    assert accuracy == peer.score(scale(test.toarray()), truth) == 0.96125


def test_libsvms_guide_tuned(fit_svmguide1):
    assert fit_svmguide1("--gamma 2 -C 2 --scale minmax")["test_accuracy"] == 0.96875


def test_heart_scale(capsys, data_dir):
    result = svmstudio(capsys, "fit", data_dir / "heart_scale", "--gamma 0.07 --json").json
    assert (result["train_accuracy"], result["n_support"]) == (234 / 270, 130)
