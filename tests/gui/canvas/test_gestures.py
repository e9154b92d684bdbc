import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from svmstudio.gui.drawing.look import appearance
from svmstudio.plot.marks import Handle
from tests.gui.drawing.rendering import pixels_in
from tests.gui.driving import LEFT, PLAIN, RIGHT, SHIFT, click, drag, hover, load, press, settle

pytestmark = pytest.mark.shares_window

Key = Qt.Key
CONTROL = Qt.KeyboardModifier.ControlModifier
SQUARE = [(0, 0), (0, 2), (2, 0), (2, 2)]


@pytest.fixture
def bench(window):
    load(window, SQUARE, [0, 0, 1, 1], kernel="linear", C=100)
    return window.workbench


def near(points):
    return pytest.approx(np.array(points, float), abs=0.01)


def test_clicks_add_the_current_class_and_the_next(window, bench):
    click(window, 0.5, 1)
    click(window, 1.5, 1, RIGHT)
    press(window, Key.Key_2)
    click(window, 1.5, 0.5)
    click(window, 0.5, 0.5, RIGHT)
    assert bench.document.data.y[4:].tolist() == [0, 1, 1, 0]
    assert bench.document.points[4:] == near([(0.5, 1), (1.5, 1), (1.5, 0.5), (0.5, 0.5)])


def test_a_point_is_painted_where_it_was_clicked(window, bench):
    bench.set_display(model=False)
    click(window, 1, 1)
    picture = window.canvas.viewport().grab().toImage()
    colour = picture.pixelColor(window.canvas.to_pixel(1, 1))
    assert colour.name() == appearance().look.palette.colour(0)


def test_a_click_on_the_axes_adds_nothing(window, bench):
    QTest.mouseClick(window.canvas.viewport(), LEFT, PLAIN, QPoint(5, 100))
    assert len(bench.document) == 4


def test_dragging_a_support_vector_moves_the_margin_and_is_one_undo_step(window, bench):
    drag(window, (2, 0), (1, 0.5))
    assert settle(window).result.margin_width == pytest.approx(1, abs=0.02)
    press(window, Key.Key_Z, CONTROL)
    assert bench.document.points == near(SQUARE)
    assert not window.action("Undo").isEnabled()
    press(window, Key.Key_Z, CONTROL | SHIFT)
    assert bench.document.points[2] == near((1, 0.5))


def test_an_undo_in_mid_drag_ends_the_drag(window, bench):
    click(window, 1, 1)
    canvas = window.canvas
    QTest.mousePress(canvas.viewport(), LEFT, PLAIN, canvas.to_pixel(1, 1))
    press(window, Key.Key_Z, CONTROL)
    hover(window, 1.5, 1.5)
    QTest.mouseRelease(canvas.viewport(), LEFT, PLAIN, canvas.to_pixel(1.5, 1.5))
    assert bench.document.points == near(SQUARE)


def test_dragging_empty_space_pans_and_the_field_follows(window, bench):
    before, fit = window.canvas.centre, bench.scene.fit
    drag(window, (0.5, 1), (1.5, 1.5))
    scene = settle(window)
    assert window.canvas.centre == near(before - (1, 0.5))
    assert scene.viewport == window.canvas.shown
    assert scene.fit is fit


def test_the_wheel_zooms_about_the_mouse_and_stops_before_precision_is_lost(window, bench):
    canvas = window.canvas
    at, size = canvas.to_pixel(2, 2), canvas.pixel_size

    def turn(notches):
        place, angle = QPointF(at), QPoint(0, 120 * notches)
        phase = Qt.ScrollPhase.NoScrollPhase
        event = QWheelEvent(place, place, QPoint(), angle, Qt.NoButton, PLAIN, phase, False)
        QApplication.sendEvent(canvas.viewport(), event)

    turn(2)
    assert canvas.pixel_size == pytest.approx(size / 1.44)
    assert (canvas.to_pixel(2, 2) - at).manhattanLength() <= 1
    for _ in range(40):
        turn(10)
    settle(window)
    assert (canvas.pixel_size > 1e-13).all()
    press(window, Key.Key_F)
    assert canvas.contains(SQUARE)


def test_scales_stay_equal_and_points_stay_in_view_when_the_canvas_narrows(window, bench):
    window.resize(700, 720)
    settle(window)
    across, up = window.canvas.pixel_size
    assert across == pytest.approx(up)
    assert window.canvas.contains(SQUARE)


def test_the_eraser_takes_all_along_a_fast_sweep(window, bench):
    press(window, Key.Key_E)
    drag(window, (-0.5, 0), (2.5, 0), steps=1)
    assert bench.document.points == near([(0, 2), (2, 2)])


def test_a_box_selects_points_to_move_relabel_and_delete(window, bench):
    press(window, Key.Key_S)
    drag(window, (-0.3, -0.1), (0.3, 2.1))
    assert bench.selection.tolist() == [0, 1]
    drag(window, (0, 0), (0.5, 0))
    assert bench.document.points[:2] == near([(0.5, 0), (0.5, 2)])
    press(window, Key.Key_3)
    press(window, Key.Key_L)
    assert bench.document.data.y.tolist() == [2, 2, 1, 1]
    click(window, 2, 2, modifier=SHIFT)
    press(window, Key.Key_Delete)
    assert bench.document.points == near([(2, 0)])


def test_delete_takes_the_point_under_the_mouse(window, bench):
    hover(window, 2, 2)
    press(window, Key.Key_Delete)
    assert bench.document.points == near(SQUARE[:3])


def test_test_points_are_scored_but_not_trained_on(window, bench):
    press(window, Key.Key_T)
    click(window, 1.8, 1)
    scene = settle(window)
    assert scene.result.margin_width == pytest.approx(2, abs=0.01)
    assert window.status.figures["test"].text() == "Test accuracy 0.0% (1 row)"
    click(window, 1.8, 1)
    press(window, Key.Key_T, SHIFT)
    assert not bench.document.is_test.any()


def test_points_can_be_added_and_moved_by_keyboard(window, bench):
    step = 10 * window.canvas.pixel_size[0]
    press(window, Key.Key_Right)
    press(window, Key.Key_Return, SHIFT)
    assert bench.document.data.y[4] == 1
    press(window, Key.Key_Space)
    for _ in range(3):
        press(window, Key.Key_Up)
    assert bench.document.points[4] == near((1 + step, 1 + 3 * step))
    bench.undo()
    assert bench.document.points[4] == near((1 + step, 1))


def test_a_handle_is_dragged_in_place_of_the_point_under_it(window, bench):
    moves = []
    window.canvas.pointer.set_handles("line", [Handle((0, 0), moves.append, "Turn")])
    assert window.canvas.describe(np.zeros(2)) == "Turn"
    drag(window, (0, 0), (1, 1))
    assert len(moves) == 5
    assert moves[-1] == near((1, 1))
    window.canvas.pointer.set_handles("line", [])
    assert bench.document.points == near(SQUARE)


def test_the_status_bar_has_the_figures_and_f_under_the_cursor(window, bench):
    hover(window, 1.5, 1)
    settle(window)
    figures = window.status.figures
    assert figures["accuracy"].text() == "Accuracy 100.0%"
    assert figures["margin"].text() == "Margin width 2"
    *_, value, name = window.status.readout.text().split()
    assert (float(value), name) == (pytest.approx(0.5, abs=0.01), "B")


def test_the_canvas_follows_every_step_of_a_drag_and_the_panels_its_ends(window, bench):
    canvas, told, carried, positions = window.canvas, [], [], []
    connections = [
        bench.document_changed.connect(lambda: told.append(bench.document)),
        bench.points_carried.connect(lambda: carried.append(bench.document)),
        canvas.cursor_moved.connect(positions.append),
    ]
    QTest.mousePress(canvas.viewport(), LEFT, PLAIN, canvas.to_pixel(2, 0))
    steps = []
    for x in (1.8, 1.6, 1.4, 1.2):
        hover(window, x, 0)
        steps.append(bench.document)
    assert told[0] is steps[0]
    assert {*told, *carried} == {*steps}
    # The mouse rests, and is still down.
    assert settle(window).document is told[-1] is steps[-1]
    hover(window, 1.1, 0)
    hover(window, 1.0, 0)
    QTest.mouseRelease(canvas.viewport(), LEFT, PLAIN, canvas.to_pixel(1, 0))
    assert told[-1] is bench.document
    assert positions[-1] == near((1, 0))
    assert bench.document.points[2] == near((1, 0))
    for connection in connections:
        bench.disconnect(connection)


def test_what_a_drag_leaves_on_the_screen_equals_a_whole_painting(window, bench):
    drag(window, (2, 0), (1, 0.5))
    settle(window)
    QApplication.processEvents()
    viewport = window.canvas.viewport()
    corner = viewport.mapTo(window, QPoint(0, 0))
    shown = window.screen().grabWindow(
        window.winId(), *corner.toTuple(), *viewport.size().toTuple()
    )
    # Qt's smoothing rounds a little differently at another place in the window.
    assert np.abs(pixels_in(shown.toImage()) - pixels_in(viewport.grab().toImage())).max() <= 1
