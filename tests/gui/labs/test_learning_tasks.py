"""Each learning-theory task is unmet at first, and is met by what a student would do."""

from tests.gui.driving import click, drag, settle
from tests.gui.labs.driving import open_lesson, set_control


def test_bayes_is_met_by_dragging_the_line_close_to_the_bayes_boundary(window):
    lab = open_lesson(window, "bayes")
    set_control(lab, "rule", "The SVM")
    set_control(lab, "rule", "Your line")
    assert not lab.task_met
    drag(window, lab.values["first end"], (-1.0, -2.0))
    drag(window, lab.values["second end"], (1.0, 2.0))
    settle(window)
    assert lab.task_met


def test_nearest_neighbours_is_met_by_enough_voters(window):
    lab = open_lesson(window, "nearest-neighbours")
    set_control(lab, "k", 3)
    assert not lab.task_met
    set_control(lab, "k", 31)
    assert lab.task_met


def test_overfitting_is_met_by_a_high_degree(window):
    lab = open_lesson(window, "overfitting")
    set_control(lab, "degree", 3)
    assert not lab.task_met
    set_control(lab, "degree", 8)
    assert lab.task_met


def test_shattering_is_met_by_six_points_on_no_conic(window):
    lab = open_lesson(window, "shattering")
    set_control(lab, "family", "Curves of degree 2")
    for place in ((0.0, 0.0), (-1.5, 1.0), (0.5, -1.2)):
        assert not lab.task_met
        click(window, *place)
        settle(window)
    assert lab.task_met


def test_the_vc_bound_is_met_by_many_more_points_than_h(window):
    lab = open_lesson(window, "vc-bound")
    set_control(lab, "h", 10)
    assert not lab.task_met
    set_control(lab, "n", 800)
    assert lab.task_met


def test_structural_risk_is_met_by_a_large_sample(window):
    lab = open_lesson(window, "structural-risk")
    assert not lab.task_met
    set_control(lab, "n", 800)
    assert lab.task_met
