"""The solver alone, on problems that no classifier poses, against an exact QP solver."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.svm import SVR, NuSVR, OneClassSVM

from svmstudio.base.monitor import Monitor
from svmstudio.svm.kernels import KERNELS
from svmstudio.svm.solver import primal, solve, starts
from svmstudio.svm.solver.effort import Effort
from svmstudio.svm.solver.problem import Limits, Problem
from svmstudio.svm.sources import DenseRows, GivenMatrix
from tests.svm.judging import exact_optimum, gram

RBF = KERNELS["rbf"](gamma=0.5)


def source_of(kind, X):
    if kind == "dense":
        return DenseRows(RBF, X)
    return GivenMatrix(gram(RBF, X, X).astype(float), satisfies_mercer=True)


def general_problem(source, shape, total):
    """Some variables are positive, some negative, and some may be either."""
    random, count = np.random.default_rng(1), len(source.diagonal)
    reach = np.inf if shape == "unbounded" else random.uniform(0.5, 3, count)
    side = np.arange(count) % 3
    lower, upper = np.where(side == 0, 0, -reach), np.where(side == 1, 0, reach / 2)
    ridge = None if shape == "boxed" else random.uniform(0.1, 2, count)
    return Problem(source, random.normal(0, 3, count), lower, upper, total, ridge)


def assert_solved(problem, solution, matrix):
    hessian = matrix if problem.ridge is None else matrix + np.diag(problem.ridge)
    beta, best = exact_optimum(hessian, problem.linear, problem.lower, problem.upper, problem.total)
    assert solution.report.status == "converged"
    assert solution.beta.sum() == pytest.approx(problem.total, rel=1e-10)
    assert ((problem.lower <= solution.beta) & (solution.beta <= problem.upper)).all()
    assert_allclose(solution.product, matrix @ beta, atol=1e-3)
    assert solution.report.dual_objective == pytest.approx(best, rel=1e-7)
    assert solution.report.primal_objective == pytest.approx(best, rel=1e-7)


@pytest.mark.parametrize("kind", ["dense", "given"])
@pytest.mark.parametrize("shape", ["boxed", "boxed with a ridge", "unbounded"])
@pytest.mark.parametrize("total", [7.5, -30.0])
def test_any_linear_term_bounds_and_total(kind, shape, total, monkeypatch):
    X = np.random.default_rng(0).normal(size=(70, 2))
    problem, matrix = general_problem(source_of(kind, X), shape, total), gram(RBF, X, X)
    assert_solved(problem, solve(problem, 1e-8, Monitor()), matrix.astype(float))
    # The starts of a large problem, on one that the exact solver can afford.
    monkeypatch.setattr(starts, "ROWS_FOR_SAMPLING", 60)
    monkeypatch.setattr(primal, "_ROWS_WITH_RIDGE", 60)
    monkeypatch.setattr(starts, "_SMALL_CLASS", 30)
    assert_solved(problem, solve(problem, 1e-8, Monitor()), matrix.astype(float))


@pytest.mark.parametrize("shape", ["boxed with a ridge", "unbounded"])
def test_the_primal_start_is_the_optimum(shape):
    X = np.random.default_rng(0).normal(size=(400, 2))
    problem = general_problem(DenseRows(RBF, X), shape, 7.5)
    optimum = solve(general_problem(source_of("given", X), shape, 7.5), 1e-8, Monitor())
    start = primal.start(problem, None, 1e-8, Effort.allowed_for(problem, Monitor(), Limits()))
    assert_allclose(start.beta, optimum.beta, atol=1e-5)


@pytest.mark.parametrize("kind", ["dense", "given"])
def test_a_warm_start_follows_a_moved_row_and_a_new_total(kind):
    X = np.random.default_rng(0).normal(size=(70, 2))
    old = general_problem(source_of(kind, X), "boxed", 7.5)
    last = starts.WarmStart(old, solve(old, 1e-8, Monitor()), np.arange(70), np.arange(70) > 0)
    moved = np.vstack([X[:1] + 1, X[1:]])
    problem = general_problem(source_of(kind, moved), "boxed", 9.0)
    solution = solve(problem, 1e-8, Monitor(), last)
    assert_solved(problem, solution, gram(RBF, moved, moved).astype(float))


def test_two_variables_for_each_row_give_libsvms_regression():
    random = np.random.default_rng(0)
    X = random.normal(size=(600, 2))
    y, zeros, ones = 5 * np.sin(X[:, 0]) + random.normal(size=600), np.zeros(600), np.ones(600)
    source = DenseRows(RBF, X).take(np.tile(np.arange(600), 2))
    problem = Problem(source, np.r_[y - 0.3, y + 0.3], np.r_[zeros, -ones], np.r_[ones, zeros])
    solution = solve(problem, 1e-7, Monitor())
    expected = SVR(gamma=0.5, epsilon=0.3, tol=1e-7).fit(X, y).predict(X)
    assert_allclose(solution.product[:600] + solution.bias, expected, atol=1e-4)


def test_a_total_with_no_linear_term_gives_libsvms_one_class_machine():
    X, zeros = np.random.default_rng(0).normal(size=(1200, 2)), np.zeros(1200)
    solution = solve(Problem(DenseRows(RBF, X), zeros, zeros, zeros + 1, 240.0), 1e-7, Monitor())
    expected = OneClassSVM(gamma=0.5, nu=0.2, tol=1e-7).fit(X).decision_function(X)
    assert_allclose(solution.product + solution.bias, expected, atol=1e-4)


@pytest.mark.parametrize("count", [30, 900])
def test_a_second_total_gives_libsvms_nu_regression(count):
    random = np.random.default_rng(0)
    X, zeros, costs = random.normal(size=(count, 2)), np.zeros(count), np.full(count, 10.0)
    y = 5 * np.sin(X[:, 0]) + random.normal(size=count)
    source = DenseRows(RBF, X).take(np.tile(np.arange(count), 2))
    bounds = np.r_[zeros, -costs], np.r_[costs, zeros]
    problem = Problem(source, np.r_[y, y], *bounds, split=count, split_total=1.55 * count)
    solution = solve(problem, 1e-7, Monitor())
    assert solution.beta[:count].sum() == pytest.approx(1.55 * count, rel=1e-12)
    assert solution.report.primal_objective == pytest.approx(solution.report.dual_objective)
    expected = NuSVR(gamma=0.5, nu=0.31, C=10, tol=1e-7).fit(X, y).predict(X)
    assert_allclose(solution.product[:count] + solution.bias.mean(), expected, atol=1e-3)


@pytest.mark.parametrize("most", [1, 40])
def test_a_limit_on_iterations_is_kept_exactly(most):
    X = np.random.default_rng(0).normal(size=(700, 2))
    problem = general_problem(DenseRows(RBF, X), "boxed", 7.5)
    report = solve(problem, 1e-8, Monitor(), limits=Limits(iterations=most)).report
    assert (report.status, report.iterations) == ("not converged", most)
