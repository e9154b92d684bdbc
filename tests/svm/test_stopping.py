import numpy as np
import pytest

from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings
from svmstudio.data.dataset import Dataset, numbered_features
from svmstudio.svm.report import Status
from svmstudio.svm.training import train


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
