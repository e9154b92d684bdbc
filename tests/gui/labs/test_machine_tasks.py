"""Each task is first unmet, and then met with the mouse and the keyboard."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from tests.gui import driving
from tests.gui.driving import LEFT, PLAIN, settle
from tests.gui.labs.driving import classroom, open_lesson, press, readouts, set_control


def drag(window, start, end):
    driving.drag(window, start, end)
    settle(window)


def test_perceptron(window):
    lab = open_lesson(window, "perceptron")
    press(lab, "step", "finish")
    assert readouts(lab)["Wrong now"] == "0 of 16"
    press(lab, "xor")
    press(lab, "step", "finish")
    assert readouts(lab)["Mistakes in all"] == "over 500"
    press(lab, "step", "rewind")
    set_control(lab, "kernel", "Quadratic")
    assert not lab.task_met
    press(lab, "step", "finish")
    assert lab.task_met


def test_margin(window):
    lab = open_lesson(window, "margin")
    press(lab, "canonical")
    assert readouts(lab)["Functional margin"] == "1"
    drag(window, lab.values["start"], (-1.8, 1.8))
    drag(window, lab.values["end"], (1.8, -1.8))
    assert not lab.task_met
    press(lab, "canonical")
    assert lab.task_met


def test_support_vectors(window):
    lab = open_lesson(window, "support-vectors")
    drag(window, (2, 1.8), (2.5, 2.4))
    assert readouts(lab)["Since the start"] == "unchanged"
    drag(window, (1, 1), (1.2, 1.2))
    assert not lab.task_met
    window.action("Undo").trigger()
    drag(window, (2.5, 2.4), (0.3, 0.3))
    assert lab.task_met


def test_duality(window):
    lab = open_lesson(window, "duality")
    press(lab, "step", "finish")
    press(lab, "step", "rewind")
    set_control(lab, "C", 0.1)
    assert not lab.task_met
    press(lab, "step", "finish")
    assert lab.task_met


def test_soft_margin(window):
    lab = open_lesson(window, "soft-margin")
    drag(window, (-0.9, -0.2), (-2.0, -1.2))
    assert "no hard margin" in classroom(window).readouts.note.text()
    assert not lab.task_met
    press(lab, "strict")
    assert lab.task_met


def test_feature_maps(window):
    lab = open_lesson(window, "feature-maps")
    set_control(lab, "show", "Quadratic map")
    chart, turn = classroom(window).panel.page.plots.charts[0], lab.values["turn"]
    middle = chart.rect().center()
    QTest.mousePress(chart, LEFT, PLAIN, middle)
    QTest.mouseMove(chart, middle + QPoint(50, 0))
    QTest.mouseRelease(chart, LEFT, PLAIN, middle + QPoint(50, 0))
    assert lab.values["turn"] == turn - 30
    assert not lab.task_met
    drag(window, window.workbench.document.points[0], (2.3, 0.0))
    assert lab.task_met


def test_kernels(window):
    lab = open_lesson(window, "kernels")
    QTest.keyClick(driving.control(window, "kernel").widget, Qt.Key.Key_End)
    settle(window)
    assert readouts(lab)["Mercer's condition"] == "broken"
    assert not lab.task_met
    driving.type_into(driving.control(window, "gamma").widget.edit, "0.1")
    settle(window)
    assert lab.task_met


def test_multiclass(window):
    lab = open_lesson(window, "multiclass")
    assert not lab.task_met
    drag(window, (-1.0, 0.1), (0.9, -0.2))
    assert lab.task_met
