"""Each task is first unmet, and then met with the mouse and the keyboard."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from tests.gui import driving
from tests.gui.driving import LEFT, PLAIN, settle
from tests.gui.lessons.driving import controller, open_lesson, press, readouts, set_control

pytestmark = pytest.mark.shares_window


def drag(window, start, end):
    driving.drag(window, start, end)
    settle(window)


def test_perceptron(window):
    active = open_lesson(window, "perceptron")
    press(active, "step", "finish")
    assert readouts(active)["Wrong now"] == "0 of 16"
    press(active, "xor")
    press(active, "step", "finish")
    assert readouts(active)["Mistakes in all"] == "over 500"
    press(active, "step", "rewind")
    set_control(active, "kernel", "Quadratic")
    assert not active.task_met
    press(active, "step", "finish")
    assert active.task_met


def test_margin(window):
    active = open_lesson(window, "margin")
    press(active, "canonical")
    assert readouts(active)["Functional margin"] == "1"
    drag(window, active.values["start"], (-1.8, 1.8))
    drag(window, active.values["end"], (1.8, -1.8))
    assert not active.task_met
    press(active, "canonical")
    assert active.task_met


def test_support_vectors(window):
    active = open_lesson(window, "support-vectors")
    drag(window, (2, 1.8), (2.5, 2.4))
    assert readouts(active)["Since the start"] == "unchanged"
    drag(window, (1, 1), (1.2, 1.2))
    assert not active.task_met
    window.action("Undo").trigger()
    drag(window, (2.5, 2.4), (0.3, 0.3))
    assert active.task_met


def test_duality(window):
    active = open_lesson(window, "duality")
    press(active, "step", "finish")
    press(active, "step", "rewind")
    set_control(active, "C", 0.1)
    assert not active.task_met
    press(active, "step", "finish")
    assert active.task_met


def test_soft_margin(window):
    active = open_lesson(window, "soft-margin")
    drag(window, (-0.9, -0.2), (-2.0, -1.2))
    assert "no hard margin" in controller(window).readouts.note.text()
    assert not active.task_met
    press(active, "strict")
    assert active.task_met


def test_feature_maps(window):
    active = open_lesson(window, "feature-maps")
    set_control(active, "show", "Quadratic map")
    chart, turn = controller(window).panel.page.plots.charts[0], active.values["turn"]
    middle = chart.rect().center()
    QTest.mousePress(chart, LEFT, PLAIN, middle)
    QTest.mouseMove(chart, middle + QPoint(50, 0))
    QTest.mouseRelease(chart, LEFT, PLAIN, middle + QPoint(50, 0))
    assert active.values["turn"] == turn - 30
    assert not active.task_met
    drag(window, window.workbench.document.points[0], (2.3, 0.0))
    assert active.task_met


def test_kernels(window):
    active = open_lesson(window, "kernels")
    QTest.keyClick(driving.control(window, "kernel").widget, Qt.Key.Key_End)
    settle(window)
    assert readouts(active)["Mercer's condition"] == "broken"
    assert not active.task_met
    driving.type_into(driving.control(window, "gamma").widget.edit, "0.1")
    settle(window)
    assert active.task_met


def test_multiclass(window):
    active = open_lesson(window, "multiclass")
    assert not active.task_met
    drag(window, (-1.0, 0.1), (0.9, -0.2))
    assert active.task_met
