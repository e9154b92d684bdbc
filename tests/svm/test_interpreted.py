"""The solver as plain Python, as it runs during the first compilation."""

import numpy as np
import pytest

from svmstudio.base import compiling
from svmstudio.base.parameters import Settings
from svmstudio.svm.training import train
from svmstudio.workspace.samples import generate

CASES = [
    {"kernel": "rbf", "C": 100.0},
    {"kernel": "linear", "C": 1e4},
    {"kernel": "linear", "loss": "squared_hinge"},
    {"kernel": "poly"},
    {"kernel": "sigmoid"},
    {"kernel": "laplacian"},
    {"kernel": "rbf", "C": float("inf")},
    {"learner": "nu-svm"},
]


@pytest.mark.parametrize("values", CASES, ids=str)
def test_it_gives_the_compiled_model_and_calls_no_compiled_loop(values, monkeypatch):
    document, axis = generate("moons", 40, 0.3), np.linspace(-2, 2, 30)

    def field():
        fit = train(document.data, Settings(**values))
        return fit.report.status, fit.model.scores_on_grid(document.plane, axis, axis)

    status, expected = field()
    monkeypatch.setattr("numba.core.dispatcher.Dispatcher.__call__", None)
    compiling.interpreting.set()
    try:
        own_status, f = field()
    finally:
        compiling.interpreting.clear()
    assert own_status == status
    assert np.allclose(f, expected, rtol=1e-6, atol=1e-6)
