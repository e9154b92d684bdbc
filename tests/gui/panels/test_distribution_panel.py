import numpy as np
import pytest

from svmstudio.theory.distribution import TWO_GAUSSIANS
from svmstudio.theory.risk import bayes_risk
from tests.gui.driving import drag, settle, type_into


@pytest.fixture
def panel(window):
    window.action("Known Distribution").trigger()
    return window.show_panel("Known Distribution")


def draw(window, panel):
    panel.editor.presets.menu().actions()[0].trigger()
    settle(window)
    return window.workbench.document


def field(panel, name):
    return next(edit for edit in panel.editor.edits.values() if edit.accessibleName() == name)


def legends(window):
    settle(window)
    return {mark.legend for mark in window.workbench.overlay_marks} - {""}


def test_a_sample_brings_the_bayes_boundary_and_undo_takes_it_away(window, panel):
    before = window.workbench.document
    assert draw(window, panel).distribution == TWO_GAUSSIANS
    assert legends(window) == {"Bayes boundary"}
    window.workbench.undo()
    assert window.workbench.document is before
    assert not legends(window)


def test_dragging_a_gaussian_moves_its_points_in_one_undo_step_and_not_the_view(window, panel):
    before, viewport = draw(window, panel), window.workbench.viewport
    drag(window, (1, 0), (2, 1))
    after = window.workbench.document
    assert after.distribution.mixtures[1].components[0].mean == pytest.approx((2, 1), abs=0.05)
    shifts = after.points - before.points
    assert np.abs(shifts - before.data.y[:, np.newaxis]).max() < 0.05
    assert window.workbench.viewport == viewport
    assert panel.editor.components.currentText() == "B: Gaussian 1"
    window.workbench.undo()
    assert window.workbench.document is before


def test_typed_numbers_change_the_distribution_and_impossible_ones_are_put_back(window, panel):
    draw(window, panel)
    for name, text in (("Label noise", "0,1"), ("Points", "60"), ("σ along", "0"), ("Seed", "1.5")):
        type_into(field(panel, name), text)
    settle(window)
    assert len(window.workbench.document) == 60
    assert [field(panel, name).text() for name in ("σ along", "Seed")] == ["1", "1"]
    risk = bayes_risk(window.workbench.document.distribution).value
    assert risk == pytest.approx(0.1 + 0.8 * 0.15866, abs=1e-3)


def test_classes_and_gaussians_are_added_and_removed(window, panel):
    draw(window, panel)
    editor = panel.editor
    assert not editor.remove.isEnabled()
    editor.add_class.click()
    editor.add.click()
    assert editor.components.currentText() == "C: Gaussian 2"
    assert window.workbench.document.data.class_counts[2] > 0
    editor.remove.click()
    editor.remove.click()
    assert window.workbench.document.distribution == TWO_GAUSSIANS
    editor.forget.click()
    assert window.workbench.document.distribution is None


def test_the_bayes_boundary_stays_without_the_panel_but_keeps_out_of_lessons(window, panel):
    document = draw(window, panel)
    window.hide_panel()
    assert legends(window) == {"Bayes boundary"}
    window.workbench.borrow(document)
    assert not legends(window)
    window.workbench.give_back()
    assert legends(window) == {"Bayes boundary"}
    window.action("Bayes Boundary").trigger()
    assert not legends(window)


def test_a_closed_panel_leaves_no_handles(window, panel):
    before = draw(window, panel)
    window.hide_panel()
    settle(window)
    drag(window, (1, 0), (2, 1))
    assert window.workbench.document.distribution == before.distribution
