"""Small inputs on which SVM tools commonly fail, entered as a user enters them."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from svmstudio.gui.commands.data import PointDialog
from svmstudio.gui.drawing.look import appearance
from svmstudio.plot.marks import Lines, Markers
from svmstudio.svm.report import Status
from svmstudio.svm.settings import COST
from svmstudio.workspace.result import Outcome
from tests.gui.driving import (
    LEFT,
    PLAIN,
    RIGHT,
    choose,
    click,
    control,
    drag,
    hover,
    load,
    press,
    settle,
    type_into,
    wait_until,
)

pytestmark = pytest.mark.shares_window

A, B = 0, 1
XOR = [(0, 0, A), (1, 1, A), (0, 1, B), (1, 0, B)]


@pytest.fixture
def blank(window):
    load(window, [], [], kernel="linear")
    return window


def click_in(window, points):
    """Exact to a pixel."""
    for x, y, label in points:
        press(window, Qt.Key(Qt.Key.Key_1 + label))
        click(window, x, y)


def type_in(window, points):
    """Exact."""
    window.action("Type Points").trigger()
    dialog = window.findChild(PointDialog)
    for *point, label in points:
        window.workbench.set_current_class(label)
        for field, value in zip(dialog.fields, point, strict=True):
            field.setText(str(value))
        QTest.mouseClick(dialog.add_button, LEFT)
    dialog.close()
    window.activateWindow()
    wait_until(window.isActiveWindow)


def set_C(window, text):
    type_into(control(window, "C").widget.edit, text)
    return settle(window)


def set_kernel(window, title, gamma, degree=None):
    choose(control(window, "kernel").widget, title)
    type_into(control(window, "gamma").widget.edit, gamma)
    if degree is not None:
        type_into(control(window, "degree").widget, degree)
    return settle(window)


def hyperplane(scene):
    w, b = scene.model.hyperplane(scene.model.machines[0])
    return [*w, b]


def curves(window, layer):
    """The vertices of a layer's lines that are on the canvas."""
    marks = [m for m in window.workbench.scene.layers.get(layer, ()) if m in window.canvas.drawn]
    points = np.vstack([np.empty((0, 2)), *(m.points for m in marks if isinstance(m, Lines))])
    return points[~np.isnan(points).any(axis=1)]


def painted(window, x, y):
    return window.canvas.viewport().grab().toImage().pixelColor(window.canvas.to_pixel(x, y))


def test_too_few_points_invite_the_next_click(blank):
    assert "Click to add" in blank.hint_line.text
    for x in (0, 1):
        click(blank, x, 0)
        settle(blank)
        assert "class B" in blank.hint_line.text
    click(blank, 2, 1, RIGHT)
    assert set_C(blank, "10").model is not None
    assert len(curves(blank, "boundary"))
    blank.action("Undo").trigger()
    blank.action("Undo").trigger()
    settle(blank)
    assert all(isinstance(mark, Markers) for mark in blank.canvas.drawn)
    assert not blank.findChildren(QMessageBox)


@pytest.mark.parametrize("order", [1, -1])
def test_two_points_give_a_vertical_boundary_in_either_order(blank, order):
    click_in(blank, [(0, 0, A), (2, 0, B)][::order])
    assert hyperplane(set_C(blank, "10")) == pytest.approx([1, 0, -1], abs=0.02)
    boundary = curves(blank, "boundary")
    assert boundary[:, 0] == pytest.approx(1, abs=0.02)
    assert np.ptp(boundary[:, 1]) > 0.95 * np.ptp(blank.canvas.shown.y_range)
    beside = 1 + np.array([-1, 0, 1]) * blank.canvas.pixel_size[0]
    assert min(painted(blank, x, -1).lightness() for x in beside) < 128


def test_margins_pass_through_both_points_and_look_perpendicular(blank):
    click_in(blank, [(0, 0, A), (1, 2, B)])
    set_C(blank, "10")
    a, b, *margins = (
        np.array(blank.canvas.to_pixel(*point).toTuple())
        for point in [(0, 0), (1, 2), *curves(blank, "margins")]
    )
    along = (np.array(margins) - a) @ (b - a) / ((b - a) @ (b - a))
    assert np.abs(along - along.round()).max() < 0.02
    assert set(along.round()) == {0, 1}


def test_a_small_C_still_ends(blank):
    type_in(blank, [(0, 0, A), (2, 0, B)])
    assert hyperplane(set_C(blank, "0.1"))[2] == pytest.approx(-0.2)


def test_one_place_with_both_labels(blank):
    click(blank, 1, 1)
    click(blank, 1, 1, RIGHT)
    settle(blank)
    assert "no boundary" in blank.hint_line.text
    set_C(blank, "inf")
    assert "Not separable: rows 1 and 2" in blank.hint_line.text


def test_a_hint_says_that_C_is_too_small(blank):
    type_in(blank, [(0, 0, A), (0.2, 0, B), (0.2, 0.1, B)])
    assert settle(blank).result.predictions.tolist() == [B, B, B]
    assert "C is too small" in blank.hint_line.text
    QTest.mouseClick(control(blank, "C").tick, LEFT, PLAIN, QPoint(8, 8))
    assert hyperplane(settle(blank)) == pytest.approx([10, 0, -1], abs=0.02)
    assert "too small" not in blank.hint_line.text


def test_xor_has_no_hard_margin_and_shows_the_hulls(blank):
    click_in(blank, XOR)
    hulls = set_C(blank, "inf").layers["hulls"]
    assert "Not separable" in blank.hint_line.text
    assert hulls
    assert set(hulls) <= set(blank.canvas.drawn)


def test_xor_far_from_the_origin_is_solved_or_offers_scaling(blank):
    type_in(blank, [(x + 1000, y + 1000, label) for x, y, label in XOR])
    set_kernel(blank, "Polynomial", "1", degree="3")
    scene = set_C(blank, "inf")
    if scene.result.outcome != Outcome.SOLVED:
        assert blank.hint_line.button.text() == "Standardise"
        QTest.mouseClick(blank.hint_line.button, LEFT)
        scene = settle(blank)
    assert (scene.fit.report.status, scene.result.accuracy) == (Status.CONVERGED, 1)


def test_huge_kernel_values_give_a_finite_model_or_a_message(blank):
    type_in(blank, [(1e6, 0, A), (0, 1e6, B)])
    scene = set_kernel(blank, "Polynomial", "1", degree="8")
    assert scene.result.message or np.isfinite(scene.fit.scores).all()
    hover(blank, 5e5, 1e5)
    settle(blank)
    assert np.isfinite(curves(blank, "boundary")).all()
    assert "nan" not in blank.status.readout.text()
    assert not blank.errors


def test_rings_are_on_the_points_with_positive_alpha(blank):
    type_in(blank, [(0, 0, A), (0, 1, A), (2, 0, B), (2, 1, B)])
    scene = set_C(blank, "10")
    rings = np.vstack([mark.points for mark in scene.layers["support"]])
    support = scene.document.points[scene.fit.machines[0].alpha > 0]
    assert sorted(rings.tolist()) == sorted(support.tolist())


def test_a_tied_vote_goes_to_the_first_class(blank):
    blank.canvas.set_view((-2, 6), (-1, 6))
    click_in(blank, [(0, 0, 0), (3, 0, 0), (5, 1, 1), (4, 4, 1), (1, 5, 2), (-1, 2, 2)])
    model = set_C(blank, "100").model
    assert model.votes(model.scores(np.array([[2.4, 2.9]]))).tolist() == [[1, 1, 1]]
    hover(blank, 2.4, 2.9)
    settle(blank)
    assert blank.status.readout.text().endswith(" A")


def test_nine_classes_have_nine_colours_and_each_region_matches_its_point(blank):
    points = [(2 * (label % 3) - 3.5, 2 * (label // 3) - 2, label) for label in range(9)]
    click_in(blank, points)
    assert settle(blank).result.predictions.tolist() == list(range(9))
    assert len({painted(blank, x, y).name() for x, y, _ in points}) == 9

    def tint(colour):
        away_from_white = 1 - np.array(colour.getRgbF()[:3])
        return away_from_white / np.linalg.norm(away_from_white)

    inks = np.array([tint(QColor(appearance().look.palette.colour(label))) for label in range(9)])
    blank.workbench.set_display(margins=False, points=False, support=False)
    assert [(inks @ tint(painted(blank, x, y))).argmax() for x, y, _ in points] == list(range(9))


def test_the_islands_of_a_narrow_rbf_are_drawn(blank):
    blank.canvas.set_view((-5, 25), (-5, 5))
    click_in(blank, [(0, 0, A), (10, 0, B), (20, 0, A)])
    set_kernel(blank, "RBF", "1000")
    island = curves(blank, "boundary") - set_C(blank, "10").document.points[1]
    assert len(island) > 4
    assert np.hypot(*island.T).max() < 0.1


def test_clear_also_takes_a_point_that_is_out_of_view(blank):
    click(blank, 3, 0)
    drag(blank, (-3, -1), (3, -1))
    assert not blank.canvas.contains(blank.workbench.document.points)
    blank.action("Clear Points").trigger()
    assert len(settle(blank).document) == 0
    assert not any(len(mark.points) for mark in blank.canvas.drawn)


def test_an_export_straight_after_drag_and_undo_is_of_the_points_on_screen(blank):
    click_in(blank, [(0, 0, A), (2, 0, B)])
    set_C(blank, "10")
    drag(blank, (2, 0), (0, 2))
    blank.action("Undo").trigger()
    exported = []
    blank.workbench.when_settled(exported.append)
    settle(blank)
    assert hyperplane(exported[0]) == pytest.approx([1, 0, -1], abs=0.02)


def test_spraying_stops_on_release_and_is_one_undo_step(blank, qtbot):
    canvas, workbench = blank.canvas, blank.workbench
    click(blank, 0, -2.5, RIGHT)
    press(blank, Qt.Key.Key_B)
    QTest.mousePress(canvas.viewport(), LEFT, PLAIN, canvas.to_pixel(0, 0))
    wait_until(lambda: len(workbench.document) > 10)  # It sprays while the mouse rests, too.
    for sweep in range(1250):
        hover(blank, sweep % 2, 1)
    QTest.mouseRelease(canvas.viewport(), LEFT, PLAIN, canvas.to_pixel(0, 0))
    sprayed = workbench.document
    assert len(sprayed) > 5000
    hover(blank, -2, 2)
    settle(blank)
    qtbot.wait(100)  # Longer than the brush's own tick.
    assert workbench.document is sprayed
    blank.action("Undo").trigger()
    assert len(workbench.document) == 1


@pytest.mark.parametrize(("text", "C"), [("0,5", 0.5), ("1e-3", 0.001), ("1e-7", 1e-7)])
def test_C_can_be_typed(window, text, C):
    assert set_C(window, text).model.settings[COST] == C


def test_clicks_and_paint_stay_aligned_far_from_the_origin(blank):
    type_in(blank, [(1e6, 0, A), (1e6 + 2, 0, B)])
    set_C(blank, "10")
    click(blank, 1e6 + 0.5, 0.25)
    settle(blank)
    assert blank.workbench.document.points[2] == pytest.approx([1e6 + 0.5, 0.25], abs=0.01)
    assert painted(blank, 1e6 + 0.5, 0.25).name() == appearance().look.palette.colour(B)


@pytest.mark.parametrize("size", [1e-300, 1e-30, 1e30, 1e300, 1.7e308])
def test_extreme_coordinates_can_be_shown_zoomed_and_clicked(window, size):
    load(window, [(-size, 0), (size, size)], [A, B])
    for step in ("Zoom Out", "Zoom In", "Fit to View"):
        window.action(step).trigger()
        window.grab()
    click(window, *window.canvas.centre)
    settle(window)
    assert np.isfinite(window.workbench.document.points).all()
