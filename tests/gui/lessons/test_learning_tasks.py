"""Each learning-theory task is unmet at first, and is met by what a student would do."""

import pytest

from tests.gui.driving import click, drag, settle
from tests.gui.lessons.driving import open_lesson, set_control

pytestmark = pytest.mark.shares_window


def test_bayes_is_met_by_dragging_the_line_close_to_the_bayes_boundary(window):
    active = open_lesson(window, "bayes")
    set_control(active, "rule", "The SVM")
    set_control(active, "rule", "Your line")
    assert not active.task_met
    drag(window, active.values["first end"], (-1.0, -2.0))
    drag(window, active.values["second end"], (1.0, 2.0))
    settle(window)
    assert active.task_met


def test_nearest_neighbours_is_met_by_enough_voters(window):
    active = open_lesson(window, "nearest-neighbours")
    set_control(active, "k", 3)
    assert not active.task_met
    set_control(active, "k", 31)
    assert active.task_met


def test_overfitting_is_met_by_a_high_degree(window):
    active = open_lesson(window, "overfitting")
    set_control(active, "degree", 3)
    assert not active.task_met
    set_control(active, "degree", 8)
    assert active.task_met


def test_shattering_is_met_by_six_points_on_no_conic(window):
    active = open_lesson(window, "shattering")
    set_control(active, "family", "Curves of degree 2")
    for place in ((0.0, 0.0), (-1.5, 1.0), (0.5, -1.2)):
        assert not active.task_met
        click(window, *place)
        settle(window)
    assert active.task_met


def test_the_vc_bound_is_met_by_many_more_points_than_h(window):
    active = open_lesson(window, "vc-bound")
    set_control(active, "h", 10)
    assert not active.task_met
    set_control(active, "n", 800)
    assert active.task_met


def test_structural_risk_is_met_by_a_large_sample(window):
    active = open_lesson(window, "structural-risk")
    assert not active.task_met
    set_control(active, "n", 800)
    assert active.task_met
