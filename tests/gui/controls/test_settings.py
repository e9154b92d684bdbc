import math

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from svmstudio.base.parameters import Settings, in_force
from svmstudio.data.preparation import CLASS_WEIGHT
from svmstudio.gui.controls.fields import Field
from svmstudio.gui.widgets.numbers import NumberEdit
from svmstudio.svm.kernels import KERNELS
from svmstudio.svm.kernels.standard import GAMMA
from svmstudio.svm.settings import COST, KERNEL, is_hard_margin
from tests.gui.driving import LEFT, PLAIN, choose, control, load, settle, type_into

pytestmark = pytest.mark.shares_window

CONTROL = Qt.KeyboardModifier.ControlModifier


def settings(window):
    return window.workbench.document.settings


@pytest.mark.parametrize("kernel", KERNELS.values(), ids=KERNELS)
def test_only_the_chosen_kernels_parameters_are_shown(window, kernel):
    choose(control(window, "kernel").widget, kernel.title)
    section = window.controls.sections["kernel"]
    shown = [field.parameter for field in section.findChildren(Field) if field.isVisible()]
    assert shown == [KERNEL, *in_force(kernel.parameters, Settings())]
    edits = [edit.accessibleName() for edit in section.findChildren(NumberEdit) if edit.isVisible()]
    assert ("σ" in edits) == (kernel.name == "rbf")
    assert control(window, "kernel").caption.text() == kernel.caption
    assert settle(window).model.kernel.name == kernel.name


def test_gamma_and_sigma_show_each_other_and_the_rule_shows_its_number(window):
    load(window, [(0, 0), (4, 4)], [0, 1])
    gamma = control(window, "gamma")
    assert gamma.widget.edit.text() == "0.125"  # 1 / (2 features × a variance of 4)
    assert gamma.alias.text() == "2"
    type_into(gamma.alias, "0.5")
    assert (settings(window)[GAMMA], gamma.widget.edit.text()) == (2, "2")
    assert not gamma.tick.isChecked()
    gamma.tick.click()
    assert settle(window).model.kernel.gamma == pytest.approx(0.125)


def test_the_gamma_slider_follows_data_in_large_units(window):
    load(window, [(0, 0), (4000, 4000)], [0, 1])
    QTest.keyClick(control(window, "gamma").widget.slider, Qt.Key.Key_Right)
    assert settings(window)[GAMMA] == pytest.approx(1.1 * 0.125e-6, rel=0.06)


def test_dragging_C_to_the_end_is_the_hard_margin_and_one_undo_step(window):
    cost, before = control(window, "C"), settings(window)
    slider = cost.widget.slider
    share = (slider.value() - slider.minimum()) / (slider.maximum() - slider.minimum())
    start, middle = round(8 + share * (slider.width() - 16)), slider.height() // 2
    QTest.mousePress(slider, LEFT, PLAIN, QPoint(start, middle))
    for x in range(start, slider.width() + 20, 10):
        QTest.mouseMove(slider, QPoint(x, middle))
    QTest.mouseRelease(slider, LEFT, PLAIN, QPoint(slider.width(), middle))
    assert math.inf == settings(window)[COST]
    assert cost.tick.isChecked()
    window.workbench.undo()
    assert (settings(window), cost.widget.value) == (before, before[COST])


def test_a_key_leaves_the_end_stop(window):
    slider = control(window, "C").widget.slider
    QTest.keyClick(slider, Qt.Key.Key_End)
    assert is_hard_margin(settings(window))
    QTest.keyClick(slider, Qt.Key.Key_Left)
    assert settings(window)[COST] == 1e5


@pytest.mark.parametrize("text", ["abc", "0", "-1", "nan", " "])
def test_a_C_that_cannot_be_is_put_back(window, text):
    field, before = control(window, "C").widget.edit, window.workbench.document
    shown = field.text()
    type_into(field, text)
    assert window.workbench.document is before
    assert field.text() == shown


def test_passing_through_a_rounded_field_changes_nothing(window):
    settle(window)
    before = window.workbench.document
    control(window, "gamma").widget.edit.setFocus()
    window.canvas.setFocus()
    assert window.workbench.document is before


def test_undo_works_while_a_field_has_the_focus(window):
    field, before = control(window, "C").widget.edit, settings(window)
    type_into(field, "123")
    QTest.keyClick(field, Qt.Key.Key_Z, CONTROL)
    assert settings(window) == before


def test_the_windows_keys_work_while_a_field_has_the_focus(window, monkeypatch):
    """Ctrl+A stands in for Ctrl+E and the like, which a field does not take off screen."""
    field = control(window, "C").widget.edit
    type_into(field, "123")
    QTest.keyClick(field, Qt.Key.Key_A, CONTROL)
    assert not len(window.workbench.selection)
    monkeypatch.setattr("svmstudio.gui.commands.editing._WINDOW_KEYS", ["Ctrl+A"])
    QTest.keyClick(field, Qt.Key.Key_A, CONTROL)
    assert len(window.workbench.selection) == len(window.workbench.document.data) > 0


def test_the_further_settings_reach_the_model(window):
    window.controls.sections["training"].header.click()
    assert "multiclass" not in window.extensions["settings"].fields
    load(window, [(0, 0), (2, 0), (0, 2)], [0, 1, 2])
    for field, title in [
        ("scale", "Standardise"),
        ("loss", "Squared hinge"),
        ("multiclass", "One-vs-rest"),
        ("class_weight", "By class"),
    ]:
        choose(control(window, field).widget, title)
    type_into(control(window, "class_weight").weights["B"], "2,5")
    used = settle(window).model.settings
    assert (used["scale"], used["loss"], used["multiclass"]) == ("standard", "squared_hinge", "ovr")
    assert dict(used["class_weight"]) == {"A": 1, "B": 2.5, "C": 1}
    choose(control(window, "class_weight").widget, "Equal")
    assert (settings(window)[CLASS_WEIGHT], control(window, "class_weight").weights) == (None, {})


def test_a_lesson_shows_only_the_controls_it_names(window):
    widgets = [control(window, name).widget for name in ("kernel", "gamma", "loss", "scale")]
    window.controls.show_only(["gamma", "loss"])
    assert [widget.isVisible() for widget in widgets] == [False, True, True, False]
    window.controls.show_only([])
    assert not window.controls.isVisible()
    window.controls.show_only(None)
    assert [widget.isVisible() for widget in widgets] == [True, True, False, False]


def test_the_sigmoid_starts_with_the_r_of_the_commands(window):
    for title in ("Polynomial", "Sigmoid"):
        choose(control(window, "kernel").widget, title)
    assert settle(window).model.kernel.values["coef0"] == 0
