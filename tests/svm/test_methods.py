"""Each of the solver's methods is chosen where it should be, and ends at the optimum."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits

from svmstudio import SVC, SVR, NuSVC, OneClassSVM
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings
from svmstudio.data.sparse import dense
from svmstudio.svm import sources, training
from svmstudio.svm.expansion.products import Factor
from svmstudio.svm.expansion.single import SingleRbf
from svmstudio.svm.kernels.standard import Rbf
from svmstudio.svm.solver import blocks, coordinates, effort, primal, whole
from svmstudio.svm.training import Trainer, train
from tests.svm.judging import assert_optimal, dataset
from tests.svm.test_sparse import words


@pytest.fixture
def used(monkeypatch):
    """The methods that gave a start, by name."""
    names = []
    for module in (blocks, coordinates, primal, whole):

        def start(*arguments, method=module.start, name=module.__name__):
            found = method(*arguments)
            names.extend([name.rpartition(".")[2]] if found else [])
            return found

        monkeypatch.setattr(module, "start", start)
    return names


@pytest.fixture
def small_blocks(monkeypatch):
    """The method for large problems, on one that is quick to judge."""
    monkeypatch.setattr(blocks, "MAX_SIZE", 200)
    monkeypatch.setattr(blocks, "_SIZE", 64)
    monkeypatch.setattr(blocks, "_LAST_SIZE", 300)
    monkeypatch.setattr(blocks, "_MANY_FREE", 50)
    monkeypatch.setattr(blocks, "_WIDE", 0)
    monkeypatch.setattr(whole, "_SMALL", 0)


def noisy(rows, features, classes=2, noise=1.0):
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, features))
    scores = X @ random.normal(size=(features, classes)) / np.sqrt(features)
    return dataset(X, (scores + noise * random.normal(size=(rows, classes))).argmax(axis=1))


@pytest.mark.parametrize("C", [1e-3, 1, 1e4])
@pytest.mark.parametrize("kind", ["plain", "unscaled", "repeated", "separable", "weighted"])
def test_the_primal_method_on_tall_linear_problems(kind, C, used):
    data = noisy(1_500, 8, noise=0.0 if kind == "separable" else 1.0)
    if kind == "unscaled":
        data = replace(data, X=data.X * np.geomspace(0.01, 100, 8) + 1e4)
    elif kind == "repeated":
        data = replace(data, X=np.sign(data.X))
    elif kind == "weighted":
        data = replace(data, weights=np.geomspace(0.01, 10, len(data)))
    assert_optimal(train(data, Settings(kernel="linear", C=C)))
    assert used == ["primal"]


@pytest.mark.parametrize("loss", ["hinge", "squared_hinge"])
@pytest.mark.parametrize("C", [0.01, 1, 1e4])
def test_coordinate_descent_on_sparse_rows(C, loss, used):
    data = words(200, 900, classes=2, each=10)
    data = replace(data, y=data.y ^ (np.arange(len(data)) % 7 == 0))
    fit = train(data, Settings(kernel="linear", C=C, loss=loss))
    assert_optimal(replace(fit, data=replace(data, X=dense(data.X))))
    assert used == ["coordinates"]


@pytest.mark.parametrize("kind", [SVR, OneClassSVM])
@pytest.mark.parametrize("method", ["primal", "coordinates", "blocks"])
def test_other_formulations_reach_the_objective_of_the_plain_rounds(
    kind, method, used, small_blocks, monkeypatch
):
    X = words(200, 900).X if method == "coordinates" else noisy(1_500, 8).X + 1
    X = X[:400] if method == "blocks" else X
    y, kernel = X @ np.sin(np.arange(X.shape[1])), "rbf" if method == "blocks" else "linear"
    y = y + np.random.default_rng(0).normal(size=len(y))
    ours = kind(kernel=kernel, tol=1e-5).fit(X, y)
    assert used[0] == method
    for module in (blocks, coordinates, primal):
        monkeypatch.setattr(module, "suits", lambda problem, last: False)
    plain = kind(kernel=kernel, tol=1e-5).fit(X, y)
    assert ours.status_ == "converged"
    assert ours.dual_objective_ == pytest.approx(plain.dual_objective_, rel=1e-6)


@pytest.mark.parametrize(
    "settings",
    [
        {"C": 100, "gamma": 0.5},
        {"C": 100, "gamma": 0.5, "tol": 1e-9},  # finer than single precision can tell
        {"C": 1e6, "gamma": 0.05},
        {"C": 10, "gamma": 300},  # too narrow for single precision
        {"C": 1, "kernel": "poly"},
    ],
    ids=str,
)
def test_blocks_end_at_a_float64_optimum(settings, used, small_blocks):
    data, trainer = noisy(600, 4), Trainer()
    assert_optimal(trainer.fit(data, Settings(**settings)))
    assert used == ["blocks"]
    assert_optimal(trainer.fit(data, Settings(**settings) | {"C": settings["C"] / 3}))


@pytest.mark.parametrize("gamma", [0.01, 0.5, 5])
def test_the_error_of_single_precision_is_as_estimated(gamma):
    X, beta = noisy(700, 10).X + 1e3, np.random.default_rng(1).normal(size=700)
    single = SingleRbf.of(Rbf(gamma=gamma), X)
    errors = single.times(beta) - np.exp(-gamma * cdist(X, X, "sqeuclidean")) @ beta
    assert np.abs(errors).max() < single.error * np.linalg.norm(beta) < 1e-3


@pytest.mark.parametrize("method", ["blocks", "primal", "coordinates"])
def test_a_stopped_method_leaves_a_feasible_model(method, used, small_blocks, monkeypatch):
    data = {"blocks": noisy(600, 4), "primal": noisy(1_500, 8)}.get(method) or words(200, 900, 2)
    monkeypatch.setattr("svmstudio.svm.training._SECONDS_BETWEEN_INTERIMS", -1)
    trainer, monitor, shown = Trainer(), Monitor(), []
    if method == "coordinates":  # It would be over before the first picture.
        trainer.limits = replace(trainer.limits, iterations=2)
    settings = Settings(kernel="rbf" if method == "blocks" else "linear", C=10)
    fit = trainer.fit(data, settings, monitor, lambda fit: (shown.append(fit), monitor.cancel()))
    assert (used, fit.report.status) == ([method], "stopped")
    for each in (shown[0], fit):
        machine = each.machines[0]
        assert 0 <= machine.alpha.min() < machine.alpha.max() <= 10
        assert abs(machine.alpha @ machine.signs) < 1e-9
        assert_allclose(each.model.scores(data.X)[:, 0], machine.scores, atol=1e-3)


@pytest.mark.parametrize("multiclass", ["ovo", "ovr"])
@pytest.mark.parametrize(
    "settings",
    [{}, {"kernel": "linear"}, {"kernel": "poly"}, {"loss": "squared_hinge"}],
    ids=str,
)
def test_machines_that_share_blocks_are_each_optimal(settings, multiclass, used):
    data = noisy(120, 120, classes=4)
    data = replace(
        data, X=(data.X + 3) * (np.arange(120) > 4), weights=(np.arange(120) % 9 > 0) * 1.0
    )
    trainer, settings = Trainer(), Settings(multiclass=multiclass, **settings)
    for C in (1, 5, 0.5):
        fit = trainer.fit(data, settings | {"C": C})
        assert_optimal(fit)
    assert set(used) == {"whole"}
    assert all((np.diff(machine.rows) > 0).all() for machine in fit.machines)
    moved = data.X.copy()
    moved[fit.support[0]] += 0.1
    assert_optimal(trainer.fit(replace(data, X=moved), settings))


def test_a_path_of_costs_computes_no_block_more_than_twice(monkeypatch):
    blocks_made, make = [], Factor.matrix
    monkeypatch.setattr(Factor, "matrix", lambda *given: blocks_made.append(1) or make(*given))
    data, trainer = noisy(120, 120, classes=4), Trainer()
    for C in (0.1, 0.3, 1, 3, 10):
        trainer.fit(data, Settings(C=C))
    assert len(blocks_made) == 4 + 2 * 6


def test_the_nu_machine_shares_blocks_too(used):
    from sklearn import svm

    data = noisy(120, 120, classes=3)
    ours, peer = (kind(nu=0.3, tol=1e-7).fit(data.X, data.y) for kind in (NuSVC, svm.NuSVC))
    assert set(used) == {"whole"}
    assert_allclose(ours.decision_function(data.X), peer.decision_function(data.X), atol=1e-4)


def test_a_symmetric_product_is_the_plain_one(monkeypatch):
    monkeypatch.setattr(sources, "_CENTRES_FOR_SYMMETRY", 10)
    X, beta = noisy(900, 9).X, np.random.default_rng(1).normal(size=900) * (np.arange(900) % 5 > 0)
    product = sources.DenseRows(Rbf(gamma=0.1), X).times(beta)
    assert_allclose(product, np.exp(-0.1 * cdist(X, X, "sqeuclidean")) @ beta, atol=1e-11)


def test_two_threads_share_one_machine(small_blocks, monkeypatch):
    monkeypatch.setattr(effort, "_TERMS_FOR_A_THREAD", 1_000)
    assert_optimal(Trainer(threads=2).fit(noisy(600, 4), Settings()))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("degree", [10, 20, 40, 60])
def test_converged_never_stands_beside_a_large_gap(degree):
    data = noisy(30, 12)
    model = SVC(kernel="poly", degree=degree, gamma=1, coef0=1).fit(data.X / 2, data.y)
    share = model.duality_gap_ / model.primal_objective_
    assert model.status_ != "converged" or share <= 0.01


@pytest.mark.parametrize(
    "settings", [{}, {"C": 1e4}, {"max_iter": 20}, {"kernel": "poly", "class_weight": "balanced"}]
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_machines_in_batches_end_as_they_do_one_by_one(settings, monkeypatch):
    X, y = load_digits(return_X_y=True)
    monkeypatch.setattr(training, "_BATCH", 7)
    batched = SVC(tol=1e-8, **settings).fit(X[:600], y[:600])
    monkeypatch.setattr(training, "_SMALL_MATRIX", 0)
    single = SVC(tol=1e-8, **settings).fit(X[:600], y[:600])
    assert batched.status_ == single.status_
    assert batched.n_iter_.sum() == pytest.approx(single.n_iter_.sum(), rel=0.05)
    assert_allclose(batched.decision_function(X), single.decision_function(X), atol=1e-6)
