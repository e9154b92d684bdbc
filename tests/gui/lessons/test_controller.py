"""Opening, leaving and working the controls of any lesson."""

import csv
import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton

from svmstudio.gui.lessons import controller as controller_module
from svmstudio.lessons.courses import built_in_course
from svmstudio.lessons.experiment import Output
from svmstudio.lessons.reading import read_lesson
from svmstudio.plot.marks import Arrow
from svmstudio.svm.settings import COST
from svmstudio.workspace.document import Document
from tests.gui.driving import LEFT, PLAIN, choose, click, drag, settle, type_into, wait_until
from tests.gui.driving import press as press_key
from tests.gui.files.answering import choose_file, save_figure
from tests.gui.lessons.driving import (
    card,
    controller,
    go_to,
    open_lesson,
    press,
    readouts,
    set_control,
    widget,
)


def trigger(window, text):
    window.action(text).trigger()
    settle(window)


def test_the_users_work_and_its_undo_steps_come_back(window):
    settle(window)
    first = window.workbench.document
    click(window, 0.1, 0.2)
    mine = window.workbench.document
    assert len(mine) == len(first) + 1
    open_lesson(window, "margin")
    click(window, 3, 3)
    trigger(window, "Next Lesson")
    assert controller(window).active.sitting.lesson.name == "support-vectors"
    trigger(window, "Previous Lesson")
    trigger(window, "Leave Lesson")
    assert window.workbench.document is mine
    assert window.workbench.overlay_marks == ()
    assert window.workbench.display.model
    assert not window.controls.sections["lesson"].isVisible()
    window.workbench.undo()
    assert window.workbench.document is first


def test_a_lesson_comes_back_as_it_was_left_until_it_is_restarted(window):
    active = open_lesson(window, "perceptron")
    prepared = window.workbench.document
    click(window, 2.5, -1)
    settle(window)
    press(active, "step", "Step")
    edited, numbers = window.workbench.document, readouts(active)
    assert len(edited) == len(prepared) + 1
    for away in ("Next Lesson", "Leave Lesson"):
        trigger(window, away)
        active = open_lesson(window, "perceptron")
        assert window.workbench.document is edited
        assert readouts(active) == numbers
        assert window.workbench.history.undo_label == "Add Point"
    trigger(window, "Restart Lesson")
    assert len(window.workbench.document) == len(prepared)
    assert readouts(controller(window).active)["w"] == "(0, 0)"


def test_a_lessons_handle_moves_by_keyboard(window):
    open_lesson(window, "margin")
    canvas, points = window.canvas, window.workbench.document
    before = [handle.at for handle in canvas.pointer.handles]
    canvas.keyboard.crosshair = np.array(before[1])
    for key in (Qt.Key.Key_Space, Qt.Key.Key_Right, Qt.Key.Key_Right):
        press_key(window, key)
    moved = (before[1][0] + 20 * canvas.pixel_size[0], before[1][1])
    press_key(window, Qt.Key.Key_Space)
    press_key(window, Qt.Key.Key_Up)
    np.testing.assert_allclose([handle.at for handle in canvas.pointer.handles], [before[0], moved])
    assert window.workbench.document is points


def test_opening_other_work_ends_the_lesson(window):
    open_lesson(window, "perceptron")
    window.workbench.open(Document.of_points())
    settle(window)
    assert controller(window).active is None
    assert window.workbench.overlay_marks == ()
    assert not window.action("Restart Lesson").isEnabled()


def test_any_chart_takes_the_stage_is_worked_there_and_exports(window, tmp_path, monkeypatch):
    active = open_lesson(window, "lagrangian")
    large, small, unused = controller(window).stage.charts
    assert (window.canvas.isVisible(), small.isVisible(), unused.isVisible()) == (
        False,
        True,
        False,
    )
    QTest.mousePress(large, LEFT, PLAIN, large.position_of(0.5, 0))
    QTest.mouseMove(large, large.position_of(2, -1))
    QTest.mouseRelease(large, LEFT, PLAIN, large.position_of(2, -1))
    settle(window)
    assert active.values["trial"] == pytest.approx((2, -1), abs=0.03)
    assert "Done" in card(window).text.toPlainText()
    choose(controller(window).form.stage.widget, "The saddle")
    settle(window)
    assert (large.chart.y.label, small.chart.y.label) == ("α", "b")
    large.export()
    save_figure(window, monkeypatch, tmp_path / "chart.svg")
    assert b"<svg" in (tmp_path / "chart.svg").read_bytes()
    for button in window.findChildren(QAbstractButton):
        assert not button.isVisible() or button.text() or button.accessibleName()
    trigger(window, "Leave Lesson")
    assert (window.canvas.isVisible(), large.isVisible(), window.errors) == (True, False, [])


def test_the_stage_offers_only_what_the_step_can_show(window):
    open_lesson(window, "text", 3)
    charts = controller(window).form.stage.widget
    assert [*map(charts.itemText, range(charts.count()))] == ["The cosines", "Two topics"]
    assert controller(window).stage.charts[0].hasFocus()


def test_the_perceptrons_line_is_in_view_in_a_paused_run(window):
    active = open_lesson(window, "perceptron", 2)
    (arrow,) = (mark for mark in active.output.overlays if isinstance(mark, Arrow))
    assert window.canvas.contains(np.array([arrow.tail, arrow.head]))


def test_each_kind_of_task_is_done_and_the_catalogue_remembers(make_window):
    window = make_window()
    catalogue = window.show_panel("Lessons").catalogue
    assert list(catalogue.items_by_name) == list(built_in_course().lessons)
    place = catalogue.visualItemRect(catalogue.items_by_name["support-vectors"]).center()
    QTest.mouseClick(catalogue.viewport(), LEFT, PLAIN, place)
    settle(window)
    before = window.canvas.shown
    card(window).choices[0].click()
    settle(window)
    assert len(window.workbench.document) == 3
    assert window.canvas.shown.x_range == pytest.approx(before.x_range)
    assert "What happens to the margin?\nNot so." in card(window).text.toPlainText()
    assert card(window).remark.text() == "You predicted: It widens\nThe outcome: Nothing"
    active = go_to(window, 2)
    click(window, 3, -3)
    settle(window)
    assert "needs the prepared points" in card(window).remark.text()
    trigger(window, "Restart Step")
    active = controller(window).active
    type_into(card(window).field, "a quarter")
    assert "not a number" in card(window).remark.text()
    assert not window.errors
    type_into(card(window).field, "0.3")
    settle(window)
    assert not controller(window).panel.page.go_on.isVisible()
    assert "not 0.3. Try again, to within 0.0" in card(window).remark.text()
    assert "Σ α in class B" not in readouts(active)
    type_into(card(window).field, "1/4")
    settle(window)
    assert readouts(active)["Σ α in class B"] == "0.25"
    assert controller(window).panel.page.go_on.isVisible()
    for step in (3, 4):
        go_to(window, step)
        assert not controller(window).done
        drag(window, (3, 1.4), (-0.3, -0.3))
        settle(window)
    window.settings.sync()
    assert controller(make_window()).done == {"support-vectors"}
    QTest.mouseClick(controller(window).panel.page.go_on, LEFT)
    settle(window)
    assert controller(window).active.sitting.lesson.name == "lagrangian"


def test_the_inspector_shows_the_step_of_the_run(window):
    active = open_lesson(window, "duality")
    window.show_panel("Inspector")
    experiment = controller(window).experiment_menu
    experiment.aboutToShow.emit()
    next(action for action in experiment.actions() if action.text() == "Step").trigger()
    settle(window)
    alpha = window.extensions["Inspector"].readings.alpha
    assert alpha[alpha > 0] == pytest.approx([active.output.numbers["first_alpha"]] * 2)


def test_the_perceptrons_line_stays_in_view(window):
    active = open_lesson(window, "perceptron")
    for _ in range(3):
        press(active, "step", "Step")
        assert window.canvas.contains(active.output.in_sight)


def test_a_lesson_is_chosen_by_keyboard_and_the_keys_then_go_to_the_canvas(window):
    trigger(window, "Lessons")
    for key in (Qt.Key.Key_Home, Qt.Key.Key_Down, Qt.Key.Key_Return):
        QTest.keyClick(window.focusWidget(), key)
    settle(window)
    assert controller(window).active.sitting.lesson.name == "perceptron"
    assert window.focusWidget() is window.canvas


def test_a_run_steps_plays_and_rewinds(window):
    active = open_lesson(window, "perceptron")
    for button, expected in (("Step", 1), ("Step", 2), ("Back", 1), ("Rewind", 0)):
        press(active, "step", button)
        assert active.output.numbers["step"] == expected
    set_control(active, "step", active.output.last_step - 2)
    press(active, "step", "Play")
    wait_until(lambda: not widget(active, "step").playing)
    settle(window)
    assert readouts(active)["Points now wrong"] == "0"


def test_a_finished_run_stays_finished_when_an_edit_lengthens_it(window):
    active = open_lesson(window, "perceptron")
    press(active, "step", "Finish")
    click(window, 2.4, 1.9)
    settle(window)
    assert active.output.numbers["step"] == 500


def test_with_the_panel_closed_the_hint_line_leads_back(window):
    mine = window.workbench.document
    open_lesson(window, "margin")
    window.hide_panel()
    window.hint_line.button.click()
    assert window.workbench.document is mine
    assert "lesson" not in window.hint_line.text


@pytest.mark.parametrize(("name", "step"), [("margin", 1), ("nearest-neighbours", 1)])
def test_a_drag_that_outlasts_its_lesson_does_nothing(window, name, step):
    mine, canvas = window.workbench.document, window.canvas
    open_lesson(window, name, step)
    handle = canvas.pointer.handles[0]
    QTest.mousePress(canvas.viewport(), LEFT, PLAIN, canvas.to_pixel(*handle.at))
    QTest.mouseMove(canvas.viewport(), canvas.to_pixel(-1.5, 2))
    trigger(window, "Leave Lesson")
    QTest.mouseMove(canvas.viewport(), canvas.to_pixel(1, 1))
    QTest.mouseRelease(canvas.viewport(), LEFT, PLAIN, canvas.to_pixel(1, 1))
    settle(window)
    assert window.workbench.document is mine
    assert window.workbench.overlay_marks == ()


def test_a_linked_control_follows_undo_and_keeps_to_its_range(window):
    active = open_lesson(window, "duality", 4)
    set_control(active, "C", "1e9")
    assert window.workbench.document.settings[COST] == 100
    window.workbench.undo()
    assert widget(active, "C").edit.text() == "5"


def test_a_refusal_is_one_message(window):
    active = open_lesson(window, "margin", 4)
    click(window, 2.5, 2.5)
    press(active, "canonical")
    assert len(window.errors) == 1
    assert "canonical form" in window.errors[0]


def test_the_numbers_export(window, tmp_path, monkeypatch):
    path = tmp_path / "numbers.csv"
    choose_file(monkeypatch, path)
    open_lesson(window, "margin")
    trigger(window, "Export Lesson's Numbers")
    rows = dict(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))
    assert float(rows["Geometric margin"]) == -1.926


def test_an_experiment_fills_in_and_can_be_cancelled_and_run_again(window, monkeypatch):
    go_on = threading.Event()

    def output(state):
        yield Output(numbers={"geometric": 1})
        go_on.wait()
        yield Output(numbers={"geometric": 2})

    lesson = read_lesson(built_in_course().lessons["margin"])
    lesson = replace(lesson, experiment=replace(lesson.experiment, output=output, slow={"canvas"}))
    monkeypatch.setattr(controller_module, "read_lesson", lambda *_, **__: lesson)
    window.lesson_opener("margin")
    wait_until(lambda: controller(window).active and controller(window).active.output.numbers)
    active, page = controller(window).active, controller(window).panel.page
    wait_until(page.progress.isVisible)
    page.progress.button.click()
    go_on.set()
    settle(window)
    assert readouts(active) == {"Geometric margin": "1"}
    assert page.again.isVisible()
    page.again.click()
    settle(window)
    assert readouts(active) == {"Geometric margin": "2"}
    assert not page.again.isVisible()


def test_the_hidden_svm_is_not_read_out_under_the_cursor(window):
    settle(window)
    window.status.show_position((0.0, 0.0), lambda _: None)
    settle(window)
    assert "f(x)" in window.status.readout.text()
    window.workbench.set_display(model=False)
    assert "f(x)" not in window.status.readout.text()


def test_a_slider_that_is_swept_past_a_solution_solves_nothing(window):
    active = open_lesson(window, "text", 2)
    slider, handle = widget(active, "words").slider, window.windowHandle()
    place = controller(window).readouts.mapTo(window, QPoint(2, 2))
    for stops, verdicts in (((0.27, 1.0), {}), ((0.27,), {1: True})):
        QTest.mousePress(handle, LEFT, PLAIN, place)
        for share in stops:
            slider.setValue(round(slider.minimum() + share * (slider.maximum() - slider.minimum())))
            settle(window)
        assert active.sitting.verdicts == {}
        QTest.mouseRelease(handle, LEFT, PLAIN, place)
        wait_until(lambda: not any(timer.isActive() for timer in active.findChildren(QTimer)))
        assert active.sitting.verdicts == verdicts


def test_many_points_shrink_on_a_lessons_small_canvas_and_no_others(window):
    def size():
        return next(m.size for m in window.canvas.drawn if getattr(m, "legend", "") == "A")

    own = size()
    active = open_lesson(window, "structural-risk")
    small = size()
    active.put_on_stage("canvas")
    assert small < size() < own
    trigger(window, "Leave Lesson")
    assert size() == own
