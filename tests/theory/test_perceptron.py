import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from svmstudio.base.errors import Cancelled
from svmstudio.base.monitor import Monitor
from svmstudio.svm.kernels import KERNELS
from svmstudio.theory.perceptron import dual_perceptron, novikoff_bound, primal_perceptron

XOR = np.array([[1.0, 1], [-1, -1], [1, -1], [-1, 1]]), np.array([-1.0, -1, 1, 1])
seeds = st.integers(0, 10_000)


def separable(seed):
    """Points, their signs, and a margin that some line is known to reach."""
    rng = np.random.default_rng(seed)
    X, angle = rng.uniform(-3, 3, (40, 2)), rng.uniform(0, 7)
    distances = X @ [np.cos(angle), np.sin(angle)] + rng.uniform(-1, 1)
    kept = abs(distances) > 0.3
    return X[kept], np.sign(distances[kept]), abs(distances[kept]).min()


def textbook(X, signs):
    w, b, mistakes = np.zeros(2), 0.0, []
    while (signs * (X @ w + b) <= 0).any():
        for row, (x, y) in enumerate(zip(X, signs, strict=True)):
            if y * (x @ w + b) <= 0:
                w, b = w + y * x, b + y * max(z @ z for z in X)
                mistakes.append(row)
    return w, b, mistakes


def test_a_run_worked_by_hand():
    # R² = 4. A: w = 0, b = −4. B: w = (2, 0), b = 0. A has f = 0: b = −4. B has f = 0:
    # w = (4, 0), b = 0. A once more: b = −4, and both are right.
    run = primal_perceptron(np.array([[0.0, 0], [2, 0]]), np.array([-1.0, 1]))
    assert run.mistakes.tolist() == [0, 1, 0, 1, 0]
    assert (run.weights(2).tolist(), run.intercept(2)) == ([2, 0], 0)
    assert (run.weights().tolist(), run.intercept(), run.converged) == ([4, 0], -4, True)


@given(seeds)
def test_both_forms_follow_the_textbook_within_novikoffs_bound(seed):
    X, signs, margin = separable(seed)
    w, b, mistakes = textbook(X, signs)
    for run in (primal_perceptron(X, signs), dual_perceptron(X, signs, KERNELS["linear"]())):
        assert run.converged
        assert run.mistakes.tolist() == mistakes
        assert run.scores(X) == pytest.approx(X @ w + b)
        assert len(mistakes) <= novikoff_bound(run.radius, margin)


@given(seeds, st.floats(0.01, 100))
def test_the_learning_rate_only_rescales(seed, rate):
    X, signs, _ = separable(seed)
    plain, scaled = primal_perceptron(X, signs), primal_perceptron(X, signs, rate)
    assert scaled.mistakes.tolist() == plain.mistakes.tolist()
    assert scaled.scores(X) == pytest.approx(rate * plain.scores(X))


def test_xor_never_settles():
    run = primal_perceptron(*XOR, max_mistakes=200)
    assert (run.converged, len(run.mistakes)) == (False, 200)


@pytest.mark.parametrize(("name", "radius"), [("poly", 3.0), ("rbf", 1.0)])
def test_a_kernel_cures_xor(name, radius):
    run = dual_perceptron(*XOR, KERNELS[name](gamma=1.0, degree=2, coef0=1.0))
    assert run.converged
    assert run.radius == radius
    assert np.sign(run.scores(XOR[0])).tolist() == XOR[1].tolist()


def test_a_run_can_be_cancelled():
    monitor = Monitor()
    monitor.cancel()
    with pytest.raises(Cancelled):
        primal_perceptron(*XOR, monitor=monitor)
