"""Scores from kept kernel values, against scikit-learn's for each fit."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.svm import SVC

from svmstudio.base.parameters import Settings
from svmstudio.data.sparse import dense
from svmstudio.svm import expansion
from svmstudio.svm.held_out import HeldOut
from svmstudio.svm.training import Trainer
from tests.svm.test_methods import noisy
from tests.svm.test_sparse import words


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
@pytest.mark.parametrize("data", [noisy(240, 30, classes=3), words()], ids=["dense", "sparse"])
def test_kept_values_follow_the_cost_the_kernel_and_the_rows(data, kernel):
    first, second, rows = data.take(np.arange(150)), data.take(np.arange(30, 180)), data.X[180:]
    trainer, held_out = Trainer(), HeldOut(rows)
    path = (first, 0.05, 30), (first, 0.05, 0.3), (first, 0.01, 0.3), (second, 0.01, 0.3)
    for training, gamma, C in path:
        settings = {"kernel": kernel, "gamma": gamma, "C": C, "coef0": 1, "tol": 1e-8}
        peer = SVC(**settings, decision_function_shape="ovo").fit(dense(training.X), training.y)
        scores = held_out.scores(trainer.fit(training, Settings(**settings)))
        assert_allclose(scores, peer.decision_function(dense(rows)), atol=1e-4)


def test_a_path_of_costs_computes_each_value_once(monkeypatch):
    counts, compute = [], expansion.kernel_matrix
    monkeypatch.setattr(
        expansion, "kernel_matrix", lambda *given: counts.append(len(given[1])) or compute(*given)
    )
    data, trainer = noisy(200, 30, noise=0.1), Trainer()
    held_out = HeldOut(noisy(50, 30).X)
    fits = [trainer.fit(data, Settings(C=C, scale="standard")) for C in (100, 10, 1, 0.1)]
    for fit in fits:
        assert_allclose(held_out.scores(fit), fit.model.scores(held_out.X), atol=1e-10)
    assert sum(counts) == len(np.unique(np.concatenate([fit.support for fit in fits])))
