import math

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from svmstudio.gui.controls.kernel import KernelControls
from svmstudio.gui.controls.penalty import PenaltyControls
from svmstudio.gui.controls.training import TrainingControls
from svmstudio.svm.kernels import KERNELS
from tests.gui.driving import LEFT, PLAIN, choose, load, settle, type_into

CONTROL = Qt.KeyboardModifier.ControlModifier


def settings(window):
    return window.workbench.document.settings


@pytest.mark.parametrize("kernel", KERNELS.values(), ids=KERNELS)
def test_only_the_chosen_kernels_parameters_are_shown(window, kernel):
    controls = window.findChild(KernelControls)
    choose(controls.kernel, kernel.title)
    shown = [name for name in ("gamma", "degree", "coef0") if getattr(controls, name).isVisible()]
    assert shown == list(kernel.parameters)
    assert controls.sigma.isVisible() == (kernel.name == "rbf")
    assert kernel.formula in controls.formula.text()
    assert settle(window).model.kernel.name == kernel.name


def test_gamma_and_sigma_show_each_other_and_the_rule_shows_its_number(window):
    load(window, [(0, 0), (4, 4)], [0, 1])
    controls = window.findChild(KernelControls)
    assert controls.gamma.edit.text() == "0.125"  # 1 / (2 features × a variance of 4)
    assert controls.sigma.text() == "2"
    type_into(controls.sigma, "0.5")
    assert (settings(window).gamma, controls.gamma.edit.text()) == (2, "2")
    assert not controls.automatic.isChecked()
    controls.automatic.click()
    assert settle(window).model.kernel.gamma == pytest.approx(0.125)


def test_the_gamma_slider_follows_data_in_large_units(window):
    load(window, [(0, 0), (4000, 4000)], [0, 1])
    QTest.keyClick(window.findChild(KernelControls).gamma.slider, Qt.Key.Key_Right)
    assert settings(window).gamma == pytest.approx(1.1 * 0.125e-6, rel=0.06)


def test_dragging_C_to_the_end_is_the_hard_margin_and_one_undo_step(window):
    controls, before = window.findChild(PenaltyControls), settings(window)
    slider = controls.C.slider
    share = (slider.value() - slider.minimum()) / (slider.maximum() - slider.minimum())
    start, middle = round(8 + share * (slider.width() - 16)), slider.height() // 2
    QTest.mousePress(slider, LEFT, PLAIN, QPoint(start, middle))
    for x in range(start, slider.width() + 20, 10):
        QTest.mouseMove(slider, QPoint(x, middle))
    QTest.mouseRelease(slider, LEFT, PLAIN, QPoint(slider.width(), middle))
    assert math.inf == settings(window).C
    assert controls.hard.isChecked()
    window.workbench.undo()
    assert (settings(window), controls.C.value) == (before, before.C)


def test_a_key_leaves_the_end_stop(window):
    slider = window.findChild(PenaltyControls).C.slider
    QTest.keyClick(slider, Qt.Key.Key_End)
    assert settings(window).hard_margin
    QTest.keyClick(slider, Qt.Key.Key_Left)
    assert settings(window).C == 1e5


@pytest.mark.parametrize("text", ["abc", "0", "-1", "nan", " "])
def test_a_C_that_cannot_be_is_put_back(window, text):
    field, before = window.findChild(PenaltyControls).C.edit, window.workbench.document
    shown = field.text()
    type_into(field, text)
    assert window.workbench.document is before
    assert field.text() == shown


def test_passing_through_a_rounded_field_changes_nothing(window):
    settle(window)
    before = window.workbench.document
    window.findChild(KernelControls).gamma.edit.setFocus()
    window.canvas.setFocus()
    assert window.workbench.document is before


def test_undo_works_while_a_field_has_the_focus(window):
    field, before = window.findChild(PenaltyControls).C.edit, settings(window)
    type_into(field, "123")
    QTest.keyClick(field, Qt.Key.Key_Z, CONTROL)
    assert settings(window) == before


def test_the_further_settings_reach_the_model(window):
    controls = window.findChild(TrainingControls)
    window.controls.sections["training"].header.click()
    for field, title in [
        ("scale", "Standardise"),
        ("loss", "Squared hinge"),
        ("multiclass", "One-vs-rest"),
        ("class_weight", "By class"),
    ]:
        choose(controls.choices[field], title)
    type_into(controls.weights["B"], "2,5")
    used = settle(window).model.settings
    assert (used.scale, used.loss, used.multiclass) == ("standard", "squared_hinge", "ovr")
    assert dict(used.class_weight) == {"A": 1, "B": 2.5}
    choose(controls.choices["class_weight"], "Equal")
    assert (settings(window).class_weight, controls.weights) == (None, {})


def test_a_lesson_shows_only_the_controls_it_names(window):
    kernel, training = window.findChild(KernelControls), window.findChild(TrainingControls)
    widgets = kernel.kernel, kernel.gamma, training.choices["loss"], training.choices["scale"]
    window.show_controls(["parameters", "loss"])
    assert [widget.isVisible() for widget in widgets] == [False, True, True, False]
    window.show_controls([])
    assert not window.controls.isVisible()
    window.show_controls(None)
    assert [widget.isVisible() for widget in widgets] == [True, True, False, False]
