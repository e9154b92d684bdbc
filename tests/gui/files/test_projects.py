import threading

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent

from svmstudio.gui.files.opening import MOST_FILES
from svmstudio.gui.projects import open_document
from svmstudio.svm.stored import save_model
from svmstudio.workspace.project import load_project, save_project
from svmstudio.workspace.samples import generate
from tests.gui.driving import click, press, settle, wait_until
from tests.gui.files.answering import add_point, answer, choose_file, question

CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "R&D [*].svmstudio"
    save_project(generate("xor", 12), path)
    return path


@pytest.fixture
def opened(window, saved):
    """The window on a project of 12 points, with a thirteenth that is not saved."""
    window.open_path(saved)
    settle(window)
    add_point(window)
    return window


def test_click_save_and_reopen(window, tmp_path, monkeypatch):
    press(window, Qt.Key.Key_N, CONTROL)
    click(window, -1, 0)
    click(window, 1, 1, Qt.MouseButton.RightButton)
    drawn = settle(window)
    assert window.isWindowModified()
    choose_file(monkeypatch, tmp_path / "homework.v2")
    press(window, Qt.Key.Key_S, CONTROL)
    settle(window)
    assert not window.isWindowModified()
    assert window.windowTitle().startswith("homework.v2")

    press(window, Qt.Key.Key_N, CONTROL)
    assert len(window.workbench.document) == 0
    choose_file(monkeypatch, tmp_path / "homework.v2.svmstudio")
    press(window, Qt.Key.Key_O, CONTROL)
    reopened = settle(window)
    assert np.array_equal(reopened.document.points, drawn.document.points)
    assert reopened.probe(0.3, 2).f == pytest.approx(drawn.probe(0.3, 2).f)


@pytest.mark.parametrize(
    ("choice", "on_disk", "open_"), [("Save", 13, 0), ("Discard", 12, 0), ("Cancel", 12, 13)]
)
def test_new_asks_about_unsaved_changes(opened, saved, choice, on_disk, open_):
    opened.action("New").trigger()
    assert "R&D [*]" in question(opened).text()
    answer(opened, choice)
    settle(opened)
    assert (len(load_project(saved)), len(opened.workbench.document)) == (on_disk, open_)


@pytest.mark.parametrize(("choice", "on_disk"), [("Save", 13), ("Discard", 12)])
def test_closing_asks_about_unsaved_changes(opened, saved, choice, on_disk):
    assert not opened.close()
    question(opened).close()
    assert opened.isVisible()
    opened.close()
    answer(opened, choice)
    wait_until(lambda: not opened.isVisible())
    assert len(load_project(saved)) == on_disk


def test_undoing_back_to_the_saved_state_needs_no_question(opened):
    opened.workbench.undo()
    assert not opened.isWindowModified()
    assert opened.close()


@pytest.mark.parametrize("name", ["", "no such folder/work"])
def test_a_save_that_is_cancelled_or_fails_keeps_the_window_open(
    window, tmp_path, monkeypatch, name
):
    document = add_point(window)
    choose_file(monkeypatch, name and tmp_path / name)
    window.close()
    answer(window, "Save")
    settle(window)
    assert window.isVisible()
    assert window.isWindowModified()
    assert (window.workbench.document, window.workbench.history.path) == (document, None)
    assert ["Cannot write" in error for error in window.errors] == [True] * bool(name)


def test_saves_keep_their_order_and_closing_waits_for_them(opened, saved, monkeypatch):
    disk_is_ready = threading.Event()

    def slow_save(document, path, monitor):
        if len(document) == 13:
            disk_is_ready.wait()
        save_project(document, path, monitor)

    monkeypatch.setattr("svmstudio.workspace.history.save_project", slow_save)
    opened.action("Save").trigger()
    add_point(opened, 3, 3)
    opened.action("Save").trigger()
    assert not opened.close()
    disk_is_ready.set()
    wait_until(lambda: not opened.isVisible())
    assert len(load_project(saved)) == 14


def test_an_edit_made_during_a_save_is_still_unsaved(opened, saved):
    opened.action("Save").trigger()
    add_point(opened, 3, 3)
    settle(opened)
    assert len(load_project(saved)) == 13
    assert opened.isWindowModified()


@pytest.mark.parametrize(("choice", "points"), [("Save", 13), ("Discard", 12)])
def test_reopening_the_open_file_shows_what_is_in_it(opened, saved, choice, points):
    opened.open_path(saved)
    settle(opened)
    answer(opened, choice)
    assert len(settle(opened).document) == len(load_project(saved)) == points


def test_a_damaged_file_gets_one_message_and_the_work_is_untouched(opened, saved):
    document = opened.workbench.document
    saved.write_bytes(saved.read_bytes()[:-40])
    opened.open_path(saved)
    settle(opened)
    (error,) = opened.errors
    assert "is damaged" in error
    assert opened.workbench.document is document
    assert opened.workbench.history.undo_label == "Add a point"


def test_a_project_that_does_not_exist_yet_is_saved_there(window, tmp_path):
    path = tmp_path / "new.svmstudio"
    window.open_path(path)
    assert (len(window.workbench.document), path.exists()) == (0, False)
    add_point(window)
    window.action("Save").trigger()
    settle(window)
    assert load_project(path).points.tolist() == [[0.25, 0.5]]


def test_an_added_ending_never_overwrites_without_asking(window, saved, monkeypatch):
    choose_file(monkeypatch, saved.with_suffix(""))
    for choice, points in [("No", 12), ("Yes", len(window.workbench.document))]:
        QTimer.singleShot(0, lambda choice=choice: answer(window, choice))
        window.action("Save As").trigger()
        settle(window)
        assert len(load_project(saved)) == points


def test_other_data_is_never_saved_over_the_earlier_project(opened):
    open_document(opened, generate("rings", 30))
    answer(opened, "Discard")
    assert (len(opened.workbench.document), opened.workbench.history.path) == (30, None)


def test_a_lesson_is_saved_apart_from_the_users_work(opened, saved, tmp_path, monkeypatch):
    opened.workbench.borrow(generate("rings", 30))
    choose_file(monkeypatch, lesson := tmp_path / "lesson.svmstudio")
    opened.action("Save").trigger()
    settle(opened)
    assert (len(load_project(lesson)), len(load_project(saved))) == (30, 12)
    opened.close()
    answer(opened, "Save")
    wait_until(lambda: not opened.isVisible())
    assert len(load_project(saved)) == 13


def drop(window, path):
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(path)])
    buttons = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, content, *buttons))
    return settle(window)


def test_a_dropped_file_goes_to_its_own_reader(window, saved, tmp_path):
    model = drop(window, saved).model
    assert len(window.workbench.document) == 12
    (table := tmp_path / "points.csv").write_text("x1,x2,class\n0,0,A\n1,0.5,B\n2,2,B\n")
    assert drop(window, table).document.points.tolist() == [[0, 0], [1, 0.5], [2, 2]]
    save_model(model, tmp_path / "model")
    assert np.array_equal(
        drop(window, tmp_path / "model").model.support_vectors, model.support_vectors
    )
    assert window.errors == []


def recent_entries(window):
    menu = window.extensions["opener"].recent.menu
    menu.aboutToShow.emit()
    return {action.iconText(): action for action in menu.actions() if not action.isSeparator()}


def test_recent_files_reach_the_next_window_and_forget_what_has_gone(opened, saved, make_window):
    later = make_window()
    recent_entries(later)[saved.name].trigger()
    assert len(settle(later).document) == 12
    saved.unlink()
    recent_entries(later)[saved.name].trigger()
    assert "moved or deleted" in later.errors[0]
    assert list(recent_entries(opened)) == ["No Recent Files"]


def test_recent_files_are_few_and_newest_first(window, tmp_path):
    for number in [*range(MOST_FILES + 2), 5]:
        window.extensions["opener"].recent.add(tmp_path / f"{number}, a.csv")
    names = list(recent_entries(window))
    assert (names[:3], len(names)) == (["5, a.csv", "11, a.csv", "10, a.csv"], MOST_FILES + 1)
    recent_entries(window)["Clear the List"].trigger()
    assert list(recent_entries(window)) == ["No Recent Files"]
