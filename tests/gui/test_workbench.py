import threading

import numpy as np
import pytest

from svmstudio.plot.marks import Lines
from svmstudio.svm.report import Status
from svmstudio.svm.training import Trainer
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document
from svmstudio.workspace.result import Outcome
from tests.gui.driving import click, drag, load, settle, wait_until

pytestmark = pytest.mark.shares_window


def test_a_lesson_borrows_the_canvas_and_gives_back_the_undo_steps(window):
    workbench = window.workbench
    load(window, [(0, 0), (2, 0)], [0, 1])
    click(window, 1, 0.5)
    own = workbench.document
    for _ in range(2):
        workbench.borrow(Document.of_points([(5, 5)], [0]))
    assert workbench.own_history.document is own
    workbench.give_back()
    assert settle(window).document is own
    workbench.undo()
    assert len(workbench.document) == 2


def test_an_export_gets_the_document_of_its_moment_even_if_edits_follow(window):
    workbench, scenes = window.workbench, []
    load(window, [(0, 0), (2, 0)], [0, 1], kernel="linear", C=10)
    wanted = edits.place_points(workbench.document, [1], (4, 0))
    workbench.apply(wanted, "Move", gesture="drag")
    workbench.when_settled(scenes.append)
    workbench.apply(edits.clear(wanted), "Clear")
    settle(window)
    (scene,) = scenes
    assert scene.document is wanted
    assert not scene.draft
    assert scene.result.margin_width == pytest.approx(4)


def test_overlays_are_drawn_until_withdrawn(window):
    line = Lines(np.array([[0.0, 0.0], [1.0, 1.0]]))
    window.workbench.set_overlay("guess", [line])
    assert line in window.canvas.drawn
    window.workbench.set_overlay("guess", [])
    assert line not in window.canvas.drawn


def test_a_selection_never_outlives_its_rows(window):
    load(window, [(0, 0), (2, 0)], [0, 1])
    click(window, 1, 0.5)
    window.workbench.select([2])
    window.workbench.undo()
    assert len(window.workbench.selection) == 0


@pytest.fixture
def endless(window, monkeypatch):
    """Makes every solve last until it is cancelled or the gate opens. It shows one interim fit."""
    settle(window)
    real, gate = Trainer.fit, threading.Event()

    def fit(trainer, data, settings, monitor=None, on_interim=None, draft=False):
        if on_interim is not None:
            on_interim(real(Trainer(), data, settings))
        while not (gate.wait(0.002) or monitor.cancelled):
            pass
        return real(trainer, data, settings, monitor)

    monkeypatch.setattr(Trainer, "fit", fit)
    window.workbench.apply(edits.change_settings(window.workbench.document, C=1e4, gamma=0.01), "C")
    wait_until(lambda: window.workbench.scene.result.outcome == Outcome.SOLVING)
    yield gate
    gate.set()


def test_a_long_solve_can_be_stopped_and_continued(window, endless):
    wait_until(window.status.progress.isVisible)
    window.status.progress.button.click()
    assert settle(window).fit.report.status == Status.STOPPED
    assert "stopped" in window.hint_line.text
    endless.set()
    window.hint_line.button.click()
    assert settle(window).fit.report.status == Status.CONVERGED


def test_panning_does_not_end_a_long_solve(window, endless):
    drag(window, (3.5, 2), (3, 1))
    wait_until(window.status.progress.isVisible)
    endless.set()
    scene = settle(window)
    assert scene.fit.report.status == Status.CONVERGED
    assert scene.viewport == window.canvas.shown


def test_a_solve_cut_short_by_an_edit_is_finished_after_undo(window, endless):
    workbench, shown = window.workbench, window.workbench.scene
    workbench.apply(edits.remove_points(workbench.document, [0]), "Delete")
    workbench.undo()
    wait_until(lambda: workbench.scene is not shown)
    assert "stopped" not in window.hint_line.text
    endless.set()
    assert settle(window).fit.report.status == Status.CONVERGED
