import tracemalloc

import numpy as np
import pytest

from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings
from svmstudio.data.dataset import Dataset, numbered_features
from svmstudio.svm.report import Status
from svmstudio.svm.training import Trainer, train
from tests.svm.judging import dataset


class Impatient(Monitor):
    """Stops at a set point of the work, on any machine."""

    def __init__(self, checks):
        super().__init__()
        self.checks = checks

    @property
    def cancelled(self):
        self.checks -= 1
        return self.checks < 0


@pytest.mark.parametrize("checks", [6, 10, 15])
@pytest.mark.parametrize("shape", [(5000, 8), (9000, 2)])
def test_a_stop_while_the_solver_works_on_a_sample_keeps_a_boundary(shape, checks):
    """The best possible accuracy is 75%, and a model with no support vectors gets 50%."""
    random = np.random.default_rng(0)
    X = random.normal(size=shape)
    y = (X[:, 0] + random.normal(size=len(X)) > 0).astype(int)
    data = Dataset(X, y, ("A", "B"), numbered_features(shape[1]))
    fit = train(data, Settings(C=1000), Impatient(checks))
    (machine,) = fit.machines
    assert fit.report.status == Status.STOPPED
    assert np.mean(fit.model.classify(X) == y) > 0.6
    assert machine.alpha.max() <= 1000 * (1 + 1e-12)
    assert machine.alpha @ machine.signs == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_machines_that_have_not_begun_hold_no_copy_of_their_rows(kernel, monkeypatch):
    monkeypatch.setattr("svmstudio.svm.training._SECONDS_BETWEEN_INTERIMS", -1)
    X = np.random.default_rng(0).normal(size=(1_200, 300))
    data, monitor, held = dataset(X, np.arange(len(X)) % 12), Monitor(), []
    monkeypatch.setattr("svmstudio.svm.shared_blocks.MAX_SIZE", 0)  # as with large classes

    def show(fit):
        held.append(tracemalloc.get_traced_memory()[0])
        monitor.cancel()

    Trainer(1).fit(data.take(np.arange(240)), Settings(kernel=kernel))  # loads the compiled code
    tracemalloc.start()
    try:
        fit = Trainer(1).fit(data, Settings(kernel=kernel), monitor, show)
    finally:
        tracemalloc.stop()
    assert fit.report.status == "stopped"
    assert max(held) < 2 * X.nbytes  # A copy for each pair would come to eleven times.
