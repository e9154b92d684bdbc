import pytest

from tests.gui.driving import settle
from tests.gui.lessons.driving import controller, open_lesson, readouts

pytestmark = pytest.mark.shares_window


def entries(window):
    menu = controller(window).experiment_menu
    menu.aboutToShow.emit()
    return {action.text(): action for action in menu.actions()}


def test_a_lessons_buttons_work_from_the_menu(window):
    assert not controller(window).experiment_menu.isEnabled()
    active = open_lesson(window, "perceptron")
    for text in ("Step", "Overlay the SVM"):
        entries(window)[text].trigger()
        settle(window)
    assert readouts(active)["Mistakes so far"] == "1"
    assert entries(window)["Overlay the SVM"].isChecked()
    assert "SVM" in [getattr(mark, "legend", "") for mark in window.workbench.overlay_marks]


def test_a_lessons_own_panel_is_in_the_menu_too(window):
    open_lesson(window, "detector")
    assert {"Train…", "Photograph…"} <= entries(window).keys()


def test_the_hidden_svm_is_not_read_out_under_the_cursor(window):
    settle(window)
    window.status.show_position((0.0, 0.0))
    settle(window)
    assert "f(x)" in window.status.readout.text()
    window.workbench.set_display(model=False)
    assert "f(x)" not in window.status.readout.text()
