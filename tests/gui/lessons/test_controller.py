"""Opening, leaving and working the controls of any lesson."""

import csv
import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton

from svmstudio.lessons import COURSES, LESSONS, LessonEntry
from svmstudio.lessons.lesson import Lesson, Readout, View
from svmstudio.lessons.machines.starts import two_groups
from svmstudio.svm.settings import COST
from svmstudio.workspace.document import Document
from tests.gui.driving import LEFT, PLAIN, click, settle, wait_until
from tests.gui.driving import press as press_key
from tests.gui.files.answering import choose_file
from tests.gui.lessons.driving import controller, open_lesson, press, readouts, set_control, widget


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
    assert controller(window).active.entry.name == "support-vectors"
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
    press(active, "step", "forward")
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
    assert readouts(controller(window).active)["Mistakes so far"] == "0"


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


@pytest.mark.parametrize("entry", COURSES["Support vector machines"], ids=lambda entry: entry.name)
def test_a_lesson_opens_with_numbers_and_a_chart_that_exports(window, entry, tmp_path):
    active = open_lesson(window, entry.name)
    page = controller(window).panel.page
    assert readouts(active)
    assert page.text.ready
    for button in (
        *page.findChildren(QAbstractButton),
        *window.controls.findChildren(QAbstractButton),
    ):
        assert not button.isVisible() or button.text() or button.accessibleName()
    page.plots.charts[0].export(tmp_path / "chart.svg")
    settle(window)
    assert b"<svg" in (tmp_path / "chart.svg").read_bytes()
    assert window.errors == []


def test_the_catalogue_opens_a_lesson_and_remembers_a_met_task(make_window):
    window = make_window()
    catalogue = window.show_panel("Lessons").catalogue
    assert list(catalogue.items_by_name) == list(LESSONS)
    place = catalogue.visualItemRect(catalogue.items_by_name["support-vectors"]).center()
    QTest.mouseClick(catalogue.viewport(), LEFT, PLAIN, place)
    settle(window)
    press_key(window, Qt.Key.Key_2)
    click(window, 0.3, 0.3)
    settle(window)
    assert "Done" in controller(window).panel.page.task.text.toPlainText()
    trigger(window, "Restart Lesson")
    assert (len(window.workbench.document), controller(window).active.task_met) == (14, False)
    window.settings.sync()
    assert controller(make_window()).done == {"support-vectors"}


def test_a_lesson_is_chosen_by_keyboard_and_the_keys_then_go_to_the_canvas(window):
    trigger(window, "Lessons")
    for key in (Qt.Key.Key_Home, Qt.Key.Key_Down, Qt.Key.Key_Return):
        QTest.keyClick(window.focusWidget(), key)
    settle(window)
    assert controller(window).active.entry.name == "perceptron"
    assert window.focusWidget() is window.canvas


def test_a_run_steps_plays_and_rewinds(window):
    active = open_lesson(window, "perceptron")
    for button, expected in (("forward", 1), ("forward", 2), ("back", 1), ("rewind", 0)):
        press(active, "step", button)
        assert readouts(active)["Mistakes so far"] == str(expected)
    set_control(active, "step", active.view.last_step - 2)
    press(active, "step", "play")
    wait_until(lambda: not widget(active, "step").playing)
    settle(window)
    assert readouts(active)["Wrong now"] == "0 of 16"


def test_a_finished_run_stays_finished_when_an_edit_lengthens_it(window):
    active = open_lesson(window, "perceptron")
    press(active, "step", "finish")
    click(window, 2.4, 1.9)
    settle(window)
    assert readouts(active)["Mistakes so far"] == "500"


def test_with_the_panel_closed_the_hint_line_leads_back(window):
    mine = window.workbench.document
    open_lesson(window, "margin")
    window.hide_panel()
    window.hint_line.button.click()
    assert window.workbench.document is mine
    assert "lesson" not in window.hint_line.text


@pytest.mark.parametrize("name", ["margin", "bayes"])
def test_a_drag_that_outlasts_its_lesson_does_nothing(window, name):
    mine, canvas = window.workbench.document, window.canvas
    active = open_lesson(window, name)
    handle = active.lesson.handles(window.workbench.document, active.values)[0]
    QTest.mousePress(canvas.viewport(), LEFT, PLAIN, canvas.to_pixel(*handle.at))
    QTest.mouseMove(canvas.viewport(), canvas.to_pixel(-1.5, 2))
    trigger(window, "Leave Lesson")
    QTest.mouseMove(canvas.viewport(), canvas.to_pixel(1, 1))
    QTest.mouseRelease(canvas.viewport(), LEFT, PLAIN, canvas.to_pixel(1, 1))
    settle(window)
    assert window.workbench.document is mine
    assert window.workbench.overlay_marks == ()


def test_a_linked_control_follows_undo_and_keeps_to_its_range(window):
    active = open_lesson(window, "duality")
    set_control(active, "C", "1e9")
    assert window.workbench.document.settings[COST] == 100
    window.workbench.undo()
    assert widget(active, "C").edit.text() == "5"


def test_a_refusal_is_one_message(window):
    active = open_lesson(window, "margin")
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
    assert float(rows["Maximum margin"]) == 1.414
    assert float(rows["b"]) < 0


def test_an_experiment_fills_in_and_can_be_cancelled_and_run_again(window, monkeypatch):
    go_on = threading.Event()

    def view(state):
        yield View(readouts=(Readout("Round", "1"),))
        go_on.wait()
        yield View(readouts=(Readout("Round", "2"),))

    lesson = Lesson(task="Wait.", start=two_groups, view=view, slow=True)
    monkeypatch.setattr(LessonEntry, "load", lambda _: lesson)
    window.lesson_opener("margin")
    wait_until(lambda: controller(window).active and controller(window).active.view.readouts)
    active, page = controller(window).active, controller(window).panel.page
    wait_until(page.progress.isVisible)
    page.progress.button.click()
    go_on.set()
    settle(window)
    assert readouts(active) == {"Round": "1"}
    assert page.again.isVisible()
    page.again.click()
    settle(window)
    assert readouts(active) == {"Round": "2"}
    assert not page.again.isVisible()
