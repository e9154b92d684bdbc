"""Drafts that solve only the rows near the margins, beside whole fits of the same rows."""

from dataclasses import replace

import numpy as np
import pytest

from svmstudio.base.parameters import Settings
from svmstudio.svm.training import Trainer, train
from svmstudio.workspace.samples import generate

DOCUMENT = generate("moons", 12_000, 0.3)
AXIS = np.linspace(-2, 2, 40)


def moved(data, rows, shift):
    X = data.X.copy()
    X[rows] += shift
    return replace(data, X=X)


def is_banded(draft, whole):
    """Only a band leaves some rows' f exactly as it was."""
    return (draft.machines[0].scores == whole.machines[0].scores).mean() > 0.5


@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly"])
def test_a_draft_is_the_optimum_and_describes_its_own_model(kernel):
    settings, trainer = Settings(kernel=kernel, gamma=0.5, tol=1e-5), Trainer()
    whole = trainer.fit(DOCUMENT.data, settings)
    rows = whole.bounded_support[:2]
    for shift in (0.05, 0.2, -0.3):
        data = moved(DOCUMENT.data, rows, shift)
        draft, exact = trainer.fit(data, settings, draft=True), train(data, settings)
        assert draft.is_draft
        assert is_banded(draft, whole)
        f = draft.model.scores(data.X)
        assert np.abs(f - exact.scores).max() < 2e-3
        assert np.array_equal(draft.scores > 0, f > 0)
        assert draft.report.dual_objective == pytest.approx(exact.report.dual_objective, rel=1e-7)
        assert draft.machines[0].weight_norm == pytest.approx(exact.machines[0].weight_norm, 1e-3)
        if kernel != "linear":
            grid = DOCUMENT.plane, AXIS, AXIS
            assert np.abs(draft.field(*grid) - draft.model.scores_on_grid(*grid)).max() < 1e-8
    final = trainer.fit(data, settings)
    assert not final.is_draft
    assert np.abs(final.scores - final.model.scores(data.X)).max() < 1e-8


def test_a_move_that_changes_f_by_more_than_the_band_gets_a_whole_fit():
    X = DOCUMENT.data.X + 4.0 * DOCUMENT.data.y[:, np.newaxis]
    data, settings = replace(DOCUMENT.data, X=X), Settings(kernel="linear", C=1e3)
    trainer = Trainer()
    whole = trainer.fit(data, settings)
    row = np.flatnonzero(data.y == 0)[0]
    inside = 0.4 * X[data.y == 0].mean(axis=0) + 0.6 * X[data.y == 1].mean(axis=0)
    data = moved(data, row, inside - X[row])
    draft = trainer.fit(data, settings, draft=True)
    assert not is_banded(draft, whole)
    assert np.abs(draft.scores - train(data, settings).scores).max() < 0.05


def test_among_2000_rows_a_band_that_was_too_narrow_is_followed_by_a_wider():
    data = generate("moons", 2_000, 0.3).data
    X, settings = data.X + 4.0 * data.y[:, np.newaxis], Settings(kernel="linear", C=1e3, tol=1e-5)
    data, trainer, row = replace(data, X=X), Trainer(), np.flatnonzero(data.y == 0)[0]
    trainer.fit(data, settings)
    inside = 0.4 * X[data.y == 0].mean(axis=0) + 0.6 * X[data.y == 1].mean(axis=0)
    data = moved(data, row, inside - X[row])
    whole = trainer.fit(data, settings, draft=True)
    data = moved(data, row, 0.002)
    draft = trainer.fit(data, settings, draft=True)
    assert 0.2 < (draft.scores == whole.scores).mean() < 0.5
    assert np.abs(draft.model.scores(data.X) - train(data, settings).scores).max() < 2e-3


def test_any_other_edit_in_the_middle_of_a_drag_gets_a_whole_fit():
    settings, trainer = Settings(gamma=0.5), Trainer()
    data = moved(DOCUMENT.data, 0, 0.1)
    y = data.y.copy()
    y[5] = 1 - y[5]
    for edited, changes in [
        (moved(data, 1, 0.1), {}),
        (moved(data, 0, 1e3), {}),
        (replace(data, y=y), {}),
        (data.take(np.arange(1, len(data))), {}),
        (data, {"C": 2.0}),
    ]:
        trainer.fit(DOCUMENT.data, settings)
        assert trainer.fit(data, settings, draft=True).field
        assert trainer.fit(edited, settings | changes, draft=True).field is None
