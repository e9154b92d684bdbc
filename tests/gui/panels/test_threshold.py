import numpy as np
from PySide6.QtTest import QTest

from svmstudio.analysis.assessment import VALIDATION
from svmstudio.learners import LEARNERS
from svmstudio.theory.distribution import Component, Distribution, Mixture
from svmstudio.workspace import edits
from tests.gui.driving import LEFT, choose, load, settle, type_into
from tests.learners.test_probabilities import overlapping


def open_page(window, **settings):
    data = overlapping(70, 20).data
    load(window, data.X, data.y, **settings)
    panel = window.show_panel("Evaluate")
    panel.tabs.setCurrentWidget(panel.threshold)
    settle(window)
    return panel, panel.threshold


def test_a_drag_moves_the_boundary_and_the_matrix_in_one_step_and_with_no_fit(window, monkeypatch):
    (panel, page), bench = open_page(window), window.workbench
    assert page.body.isHidden()
    page.calibrate.click()
    settle(window)
    before, alarms = page.matrix.table, (bench.scene.result.predictions == 1).sum()
    monkeypatch.setattr(LEARNERS["svm"], "fit", None)
    QTest.mousePress(page.curve, LEFT, pos=page.curve.position_of(0.3, 0.8))
    QTest.mouseMove(page.curve, page.curve.position_of(0.6, 1.0))
    QTest.mouseRelease(page.curve, LEFT, pos=page.curve.position_of(0.6, 1.0))
    settle(window)
    assert bench.document.settings["positive"] == "B"
    assert (bench.scene.result.predictions == 1).sum() > alarms
    found = panel.assessment.cards[VALIDATION].predictions
    is_alarm = found.probabilities[:, 1] >= bench.document.settings["threshold"]
    assert page.matrix.table.rows[0][1] == str(np.sum(is_alarm & (found.truth == 1)))
    assert page.matrix.table.rows[1][1] == str(np.sum(is_alarm & (found.truth == 0)))
    monkeypatch.undo()  # Without a threshold the hints return, and they make fits of their own.
    bench.undo()
    settle(window)
    assert page.matrix.table == before
    assert page.threshold.text() == ""


def test_a_recall_can_be_asked_of_a_learner_with_its_own_probabilities(window):
    panel, page = open_page(window, learner="logistic")
    type_into(page.targets["recall"], "0.9")
    page.meet.click()
    settle(window)
    assert page.matrix.table.rows[0] == ("B", "18", "2")
    assert panel.classes.table.table.rows[1][2] == "90.0%"
    choose(page.positive, "A")
    settle(window)
    assert page.matrix.table.rows[0][0] == "A"
    page.remove.click()
    settle(window)
    assert window.workbench.scene.predictor.threshold is None


def test_a_known_distribution_puts_the_true_posterior_beside_the_models(window):
    panel, _ = open_page(window, learner="lda")
    means = {"A": (0.0, 0.0), "B": (2.0, 0.0)}
    known = Distribution(tuple(Mixture(name, (Component(at),)) for name, at in means.items()))
    window.workbench.edit("Sample", edits.draw_sample, known, 400)
    settle(window)
    losses = {name: float(loss) for name, loss, _ in panel.reliability.table.table.rows}
    assert abs(losses[VALIDATION] - losses["True posterior"]) < 0.03
    model, true = (view.chart.marks[0].values for view in panel.reliability.maps)
    assert 0 < np.abs(model - true).mean() < 0.05
