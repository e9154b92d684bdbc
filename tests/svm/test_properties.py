"""Seeded awkward problems, judged by an independent duality gap or an exact QP solver."""

import math
import pickle
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import linprog
from sklearn.datasets import make_classification, make_moons

from svmstudio.base.errors import NotSeparableError
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings
from svmstudio.svm import training
from svmstudio.svm.kernels import KERNELS
from svmstudio.svm.kernels.standard import GAMMA
from svmstudio.svm.report import Status
from svmstudio.svm.settings import COST, LOSS
from svmstudio.svm.solver.effort import Effort
from svmstudio.svm.training import Trainer, train
from tests.svm.judging import assert_optimal, dataset, exact_optimum, gram, verdict

FORMULATIONS = [
    (k, loss) for k in KERNELS for loss in LOSS.options if (k, loss) != ("sigmoid", "squared_hinge")
]
SHAPES = ["plain", "duplicates", "collinear", "constant", "lattice", "weighted"]


def awkward_data(random, shape, rows):
    X = random.normal(size=(rows, random.choice([1, 2, 2, 3, 9])))
    y = (X[:, 0] + random.choice([0, 0.3, 3]) * random.normal(size=rows) > 0).astype(int)
    y[:2] = 0, 1
    weights = None
    if shape == "duplicates":
        X[rows // 2 :] = X[: rows - rows // 2]
    elif shape == "collinear":
        X = np.outer(X[:, 0], random.normal(size=X.shape[1]))
    elif shape == "constant":
        X[:, -1] = 3.0
    elif shape == "lattice":
        X = X.round()
    elif shape == "weighted":
        weights = np.append([1, 1], random.choice([0, 0.01, 1, 10], rows - 2))
    return dataset(X, y, weights)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("kernel", "loss"), FORMULATIONS)
def test_awkward_data_is_solved_for_every_c(kernel, loss, shape):
    random = np.random.default_rng(SHAPES.index(shape))
    for C in 10.0 ** np.arange(-6, 7, 2):
        data = awkward_data(random, shape, rows=random.choice([4, 12, 60, 250, 700]))
        assert_optimal(train(data, Settings(kernel=kernel, loss=loss, C=C, coef0=1)))


@pytest.mark.parametrize("offset", [0, 1e3, 1e7])
@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_units_and_origin_do_not_matter(kernel, scale, offset):
    X, y = make_moons(600, noise=0.3, random_state=0)
    plain = train(dataset(X, y), Settings(kernel=kernel, C=10, gamma=1, tol=1e-6))
    C = 10 / scale**2 if kernel == "linear" else 10
    moved = dataset((X + offset) * scale, y)
    fit = train(moved, Settings(kernel=kernel, C=C, gamma=scale**-2, tol=1e-6))
    assert_optimal(fit)
    assert_allclose(fit.model.scores(moved.X), plain.scores, atol=1e-4)


@pytest.mark.parametrize("seed", range(30))
def test_convergence_is_never_claimed_falsely(seed):
    random = np.random.default_rng(seed)
    data = awkward_data(random, "plain", rows=40)
    units = 10.0 ** random.integers(-3, 4, data.X.shape[1])
    data = replace(data, X=data.X * units + 10.0 ** random.integers(-1, 3))
    kernel, loss = FORMULATIONS[seed % 4]
    C = 10.0 ** random.integers(-2, 7)
    fit = train(data, Settings(kernel=kernel, loss=loss, C=C, gamma=1, coef0=1))
    assert np.isfinite(fit.model.scores(data.X)).all()
    if fit.report.status == Status.CONVERGED:
        assert verdict(fit)[0] <= 1e-3


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
@pytest.mark.parametrize("C", [0.01, 1, 1e4])
def test_the_objective_is_that_of_an_exact_solver(kernel, C):
    X, y = make_moons(60, noise=0.3, random_state=1)
    fit = train(dataset(X, y), Settings(kernel=kernel, C=C, coef0=1))
    signs, matrix = 2.0 * y - 1, gram(fit.model.kernel, X, X).astype(float)
    _, best = exact_optimum(matrix, signs, np.minimum(C * signs, 0), np.maximum(C * signs, 0))
    assert fit.report.dual_objective == pytest.approx(best, rel=1e-6)
    assert fit.report.primal_objective == pytest.approx(best, rel=1e-6)


def is_separable(X, y):
    rows = -(2 * y[:, None] - 1) * np.column_stack([X, np.ones(len(X))])
    return linprog(np.zeros(rows.shape[1]), rows, -np.ones(len(X)), bounds=(None, None)).success


@pytest.mark.parametrize("seed", range(40))
def test_the_hard_margin_agrees_with_a_linear_programme(seed):
    random = np.random.default_rng(seed)
    data = awkward_data(random, SHAPES[seed % 5], rows=random.choice([5, 15, 80, 900]))
    settings = Settings(kernel="linear", C=math.inf)
    if is_separable(data.X, data.y):
        assert_optimal(train(data, settings))
        return
    with pytest.raises(NotSeparableError) as raised:
        train(data, settings)
    witness = raised.value.witness
    assert len(witness) <= data.X.shape[1] + 2
    assert not is_separable(data.X[witness], data.y[witness])


def edited(random, data, settings):
    X, y = data.X.copy(), data.y.copy()
    row = random.integers(6, len(X))
    match random.integers(8):
        case 0:
            X[row] += random.normal(size=X.shape[1])
        case 1:
            X, y = np.vstack([X, random.normal(size=(3, X.shape[1]))]), np.append(y, y[:3])
        case 2:
            kept = (random.random(len(X)) > 0.05) | (np.arange(len(X)) < 8)
            X, y = X[kept], y[kept]
        case 3:
            y[row] = y[row - 1]
        case 4:
            X, y = np.insert(X, row, X[0], axis=0), np.insert(y, row, y[1])
        case 5:
            order = np.append(np.arange(6), 6 + random.permutation(len(X) - 6))
            X, y = X[order], y[order]
        case 6:
            settings = settings | Settings(C=settings[COST] * random.choice([0.2, 0.9, 1.1, 5]))
        case 7:
            settings = settings | Settings(gamma=settings[GAMMA] * random.choice([0.9, 1.1]))
    return replace(data, X=X, y=y), settings


@pytest.mark.parametrize(("rows", "classes", "scale"), [(30, 3, "standard"), (600, 2, "none")])
@pytest.mark.parametrize(("kernel", "loss"), FORMULATIONS)
def test_any_history_of_edits_ends_where_a_cold_fit_does(kernel, loss, rows, classes, scale):
    random = np.random.default_rng(rows)
    y = np.arange(rows) % classes
    data = dataset(random.normal(size=(rows, 2)) + y[:, None], y)
    settings = Settings(kernel=kernel, loss=loss, gamma=0.5, coef0=1, scale=scale, tol=1e-7)
    trainer = Trainer()
    for _ in range(20):
        data, settings = edited(random, data, settings)
        warm, cold = trainer.fit(data, settings), train(data, settings)
        assert_allclose(warm.model.scores(data.X), cold.model.scores(data.X), atol=1e-4)
        assert_allclose(warm.scores, cold.scores, atol=1e-4)
    assert_optimal(warm)


def test_a_warm_start_saves_most_of_the_iterations():
    data, settings = dataset(*make_moons(3000, noise=0.3, random_state=0)), Settings(C=10, gamma=1)
    trainer = Trainer()
    cold = trainer.fit(data, settings)
    warm = trainer.fit(data.take(np.delete(np.arange(3000), cold.support[5])), settings)
    assert_optimal(warm)
    assert warm.report.iterations < cold.report.iterations / 5


@pytest.mark.parametrize("kernel", KERNELS)
def test_the_order_of_rows_does_not_matter(kernel):
    data = dataset(*make_moons(700, noise=0.3, random_state=2))
    settings = Settings(kernel=kernel, C=30, gamma=0.7, tol=1e-7)
    shuffled = data.take(np.random.default_rng(0).permutation(len(data)))
    scores = [train(rows, settings).model.scores(data.X) for rows in (data, shuffled)]
    assert_allclose(*scores, atol=1e-4)


@pytest.mark.parametrize(("features", "kernel"), [(20, "rbf"), (150, "rbf"), (150, "linear")])
def test_wide_tables_are_solved(features, kernel):
    data = dataset(*make_classification(560, features, flip_y=0.1, random_state=0))
    assert_optimal(train(data, Settings(kernel=kernel)))


def test_a_weight_counts_as_that_many_copies():
    X, y = make_moons(50, noise=0.3, random_state=0)
    copies = np.arange(50) % 3
    settings = Settings(gamma=1, C=3)
    weighted = train(dataset(X, y, copies.astype(float)), settings)
    repeated = train(dataset(X.repeat(copies, axis=0), y.repeat(copies)), settings)
    assert_allclose(weighted.scores, repeated.model.scores(X), atol=1e-7)


def test_a_spent_budget_is_reported(monkeypatch):
    monkeypatch.setattr(Effort, "allowed_for", lambda problem, *rest: Effort(1e4, *rest))
    fit = train(dataset(*make_moons(3000, noise=0.3, random_state=0)), Settings(C=1e4))
    assert fit.report.status == Status.NOT_CONVERGED
    assert fit.report.duality_gap > 1


@pytest.mark.parametrize("classes", [2, 3, 13])
def test_a_long_fit_shows_its_state_stops_on_request_and_resumes(monkeypatch, classes):
    monkeypatch.setattr(training, "_SECONDS_BETWEEN_INTERIMS", 0)
    random = np.random.default_rng(0)
    rows = 2_000 if classes == 3 else 600  # Thirteen classes' small machines go in two batches.
    data = dataset(random.normal(size=(rows, 2)), np.arange(rows) % classes)
    monitor, trainer, seen = Monitor(), Trainer(), []

    def stop(fit):
        seen.append(fit)
        monitor.cancel()

    assert trainer.fit(data, Settings(C=100), monitor, stop).report.status == Status.STOPPED
    assert_allclose(seen[0].model.scores(data.X), seen[0].scores, atol=1e-8)
    assert_optimal(trainer.fit(data, Settings(C=100)))


@pytest.mark.parametrize("loss", ["hinge", "squared_hinge"])
def test_kernel_rows_kept_along_a_path_of_costs_never_outlive_their_matrix(loss):
    random = np.random.default_rng(0)
    X, y = random.normal(size=(700, 3)), np.arange(700) % 2
    data, trainer = dataset(X, y), Trainer()
    moved = dataset(np.vstack([X[:1] + 1, X[1:]]), y)
    reordered = dataset(X[::-1].copy(), y[::-1].copy())
    path = [
        (data, 1, 8),
        (data, 3, 8),
        (moved, 3, 8),
        (data, 9, 8),
        (reordered, 5, 8),
        (data, 5, 7),
    ]
    for rows, C, gamma in path:
        assert_optimal(trainer.fit(rows, Settings(C=C, gamma=gamma, loss=loss)))
    assert len(pickle.dumps(trainer)) < 1e6 < X.shape[0] ** 2 * 8
