"""Ways in which work could be lost, or go on for a document that is gone."""

import threading
from types import SimpleNamespace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit, QSpinBox

from svmstudio.gui.files import recovery
from svmstudio.gui.jobs import LatestJob
from svmstudio.gui.panels import distribution
from svmstudio.gui.panels.inspector.points_page import PointsPage
from svmstudio.svm.loading import read_model
from svmstudio.workspace.project import load_project, save_project
from svmstudio.workspace.samples import generate
from svmstudio.workspace.work import Work
from tests.gui.driving import control, load, settle, type_into, wait_until
from tests.gui.files.answering import add_point, answer, choose_file, question

CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def path(tmp_path, monkeypatch):
    choose_file(monkeypatch, chosen := tmp_path / "a.svmstudio")
    return chosen


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setattr(recovery, "autosave_root", lambda: tmp_path / "autosave")
    monkeypatch.setattr(recovery, "DELAY_MS", 1)
    return tmp_path / "autosave"


def save(window):
    window.action("Save").trigger()
    settle(window)


def type_without_enter(field, text):
    field.setFocus()
    field.selectAll()
    QTest.keyClicks(field, text)


def test_a_second_window_does_not_save_over_the_first_unasked(make_window, path, monkeypatch):
    save_project(generate("xor", 12), path)
    first, second = make_window(), make_window()
    for window in (first, second):
        window.open_path(path)
        settle(window)
        add_point(window)
    add_point(second, 3, 3)
    save(first)
    save(first)
    assert question(first) is None
    for choice, on_disk in (("Cancel", 13), ("Replace", 14)):
        save(second)
        assert "a.svmstudio has changed" in question(second).text()
        answer(second, choice)
        settle(second)
        assert len(load_project(path)) == on_disk
    save(first)
    choose_file(monkeypatch, other := path.with_stem("b"))
    answer(first, "Save As…")
    settle(first)
    assert (len(load_project(path)), len(load_project(other))) == (14, 13)


def test_what_is_typed_counts_without_enter(window, path, monkeypatch):
    load(window, [(0, 0), (2, 0)], [0, 1], kernel="poly")
    cost, degree = control(window, "C").widget.edit, control(window, "degree").widget
    type_without_enter(cost, "777")
    QTest.keyClick(cost, Qt.Key.Key_S, CONTROL)
    settle(window)
    assert load_project(path).settings["C"] == 777
    assert cost.hasFocus()

    assert isinstance(degree, QSpinBox)
    type_without_enter(degree, "4")
    choose_file(monkeypatch, model := path.with_suffix(".json"))
    window.action("Save Model").trigger()
    settle(window)
    assert read_model(model).kernel.degree == 4

    save(window)
    type_without_enter(cost, "5")
    assert not window.close()
    assert question(window)


def test_a_cell_that_is_being_edited_is_saved(window, path):
    load(window, [(0, 0), (2, 0)], [0, 1])
    page = window.show_panel("Inspector").findChild(PointsPage)
    page.parent().parent().setCurrentWidget(page)
    settle(window)
    table, model = page.table, page.table.model()
    titles = [model.headerData(c, Qt.Orientation.Horizontal) for c in range(model.columnCount())]
    table.edit(model.index(1, titles.index("x1")))
    type_without_enter(table.findChild(QLineEdit), "7")
    save(window)
    assert load_project(path).points.tolist() == [[0, 0], [7, 0]]


@pytest.mark.parametrize("leaves", [False, True])
def test_a_lesson_counts_once_it_is_saved_as_a_project(window, path, root, leaves):
    window.started.emit()
    window.lesson_opener("support-vectors")
    settle(window)
    add_point(window)
    assert not window.isWindowModified()
    save(window)
    size = len(add_point(window, 1, 1))
    if leaves:
        window.action("Leave Lesson").trigger()
    assert window.isWindowModified()
    wait_until(lambda: [len(load_project(p)) for p in root.glob("*/work.svmstudio")] == [size])
    assert not window.close()
    answer(window, "Save")
    wait_until(lambda: not window.isVisible())
    assert (len(load_project(path)), list(root.iterdir())) == (size, [])


class Remark(Work):
    kind = name = "remark"
    suffix = ".txt"
    state = "Keep me"

    def write(self, state, path, monitor):
        path.write_text(state)


def test_quitting_asks_about_each_piece_of_work(window, tmp_path, monkeypatch):
    add_point(window)
    window.workbench.declare(Remark(None))
    window.close()
    answer(window, "Discard")
    answer(window, "Cancel")
    assert len(window.workbench.unsaved_work) == 2
    window.close()
    answer(window, "Discard")
    choose_file(monkeypatch, tmp_path / "r.txt")
    answer(window, "Save")
    wait_until(lambda: not window.isVisible())
    assert (tmp_path / "r.txt").read_text() == "Keep me"


def test_declared_work_is_recovered_to_a_file(make_window, root, tmp_path, monkeypatch):
    crashed = make_window()
    crashed.started.emit()
    crashed.workbench.declare(Remark(None))
    wait_until(lambda: [p.read_text() for p in root.glob("*/remark.txt")] == ["Keep me"])
    next(root.glob("*.lock")).unlink()
    window = make_window()
    window.started.emit()
    assert "unsaved remark" in question(window).text()
    choose_file(monkeypatch, tmp_path / "r.txt")
    answer(window, "Recover")
    settle(window)
    assert ((tmp_path / "r.txt").read_text(), list(root.iterdir())) == ("Keep me", [])


def test_opening_other_work_ends_its_jobs_but_not_the_writing_of_a_file(window, path):
    tuner, opened, seen = window.show_panel("Tune"), threading.Event(), SimpleNamespace()

    def write(monitor):
        opened.wait()
        monitor.check()
        path.write_text("whole")

    def work(monitor):
        opened.wait()
        seen.cancelled = monitor.cancelled

    tuner.start()
    LatestJob(window.canvas).submit(work)
    window.write_file(path, write)
    window.action("New").trigger()
    opened.set()
    assert not tuner.job.busy
    settle(window)
    wait_until(lambda: vars(seen))
    assert (seen.cancelled, path.read_text(), tuner.search) == (True, "whole", None)


def test_a_large_sample_is_drawn_off_the_gui_thread_and_a_save_waits(window, path, monkeypatch):
    panel = window.show_panel("Known Distribution").editor
    panel.presets.menu().actions()[0].trigger()
    window.workbench.worker.hold(True)  # Only the points matter here.
    threads, draw_sample = set(), distribution.draw_sample

    def draw(*arguments):
        threads.add(threading.current_thread())
        return draw_sample(*arguments)

    monkeypatch.setattr(distribution, "draw_sample", draw)
    type_into(panel.edits["count"], "12000")
    type_without_enter(panel.edits["seed"], "9")
    window.action("Save").trigger()
    wait_until(path.exists)
    saved = load_project(path)
    assert (len(saved), saved.distribution.seed) == (12000, 9)
    assert threads
    assert threading.main_thread() not in threads
