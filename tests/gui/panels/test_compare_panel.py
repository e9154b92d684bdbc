import threading
from functools import partial

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QInputDialog

from svmstudio.analysis import comparison as running
from svmstudio.gui.panels import comparison
from svmstudio.gui.widgets.progress import JobProgress
from svmstudio.learners import LEARNER
from svmstudio.plot.contours import Viewport
from svmstudio.workspace import edits
from tests.analysis.examples import moons
from tests.gui.driving import (
    LEFT,
    PATIENCE_SECONDS,
    PLAIN,
    choose,
    load,
    settle,
    type_into,
    wait_until,
)

pytestmark = pytest.mark.shares_window


@pytest.fixture
def panel(window, monkeypatch):
    quick = partial(running.candidates, learners=("lda", "tree", "majority"))
    monkeypatch.setattr(comparison, "candidates", quick)
    data = moons(50)
    load(window, data.X, data.y, kernel="linear")
    return window.show_panel("Compare")


def names(window, panel):
    settle(window)
    return [row[0].lstrip("★≈ ") for row in panel.table.table.rows] if panel.board else []


def click_on(window, panel, name, modifier=PLAIN):
    item = panel.table.item(names(window, panel).index(name), 0)
    QTest.mouseClick(
        panel.table.viewport(), LEFT, modifier, panel.table.visualItemRect(item).center()
    )


def test_compare_is_one_undo_step_and_a_click_loads_an_entry(window, panel):
    bench = window.workbench
    panel.start_button.click()
    assert names(window, panel)[-1] == "Majority class"
    assert bench.history.modified
    click_on(window, panel, "LDA")
    assert settle(window).predictor.settings[LEARNER] == "lda"
    assert "Tuned for accuracy" in panel.details.text()
    click_on(window, panel, "Decision tree", Qt.KeyboardModifier.ControlModifier)
    assert (len(panel.chosen), bench.document.settings[LEARNER]) == (2, "lda")
    bench.undo()
    bench.undo()
    assert names(window, panel) == []
    assert not bench.history.modified


def test_an_entry_goes_stale_runs_again_and_keeps_its_note_and_ghost(window, panel):
    bench, linear = window.workbench, settle(window).model
    panel.add_button.click()
    panel.add_button.click()
    (name,) = names(window, panel)
    click_on(window, panel, name)
    type_into(panel.note, "plain <b>line")
    panel.ghost.click()
    bench.edit("Change", edits.change_settings, kernel="rbf")
    bench.set_viewport(Viewport((-20, 20), (-20, 20), 400, 400))
    settle(window)
    (ghost,) = bench.overlay_marks
    assert linear.scores(ghost.points) == pytest.approx(0, abs=1e-6)

    bench.edit("Delete", edits.remove_points, [0])
    assert names(window, panel) == [f"(stale) {name}"]
    panel.again_button.click()
    panel.rename_button.click()
    settle(window)
    dialog = panel.findChild(QInputDialog)
    dialog.setTextValue("Line")
    dialog.accept()
    assert names(window, panel) == ["Line"]
    (entry,) = bench.document.entries
    assert (entry.note, entry.has_ghost) == ("plain <b>line", True)
    click_on(window, panel, "Line")
    QTest.keyClick(panel.table, Qt.Key.Key_Delete)
    assert (names(window, panel), bench.overlay_marks) == ([], ())


@pytest.mark.parametrize("ending", ["cancel", "open"])
def test_rows_fill_in_and_the_run_ends_with_cancel_or_other_work(
    window, panel, monkeypatch, ending
):
    release, score_path = threading.Event(), running.score_path

    def held_at_the_tree(grid, *rest):
        if grid.base[LEARNER] == "tree":
            release.wait(PATIENCE_SECONDS)
        return score_path(grid, *rest)

    monkeypatch.setattr(running, "score_path", held_at_the_tree)
    before = window.workbench.document
    panel.start_button.click()
    wait_until(lambda: panel.board is not None and len(panel.board.standings) == 2)
    if ending == "cancel":
        panel.findChild(JobProgress).button.click()
    else:
        window.workbench.open(before)
    release.set()
    assert names(window, panel) == (["LDA", "Majority class"] if ending == "cancel" else [])
    assert panel.start_button.isEnabled()


def test_tunes_best_is_entered_with_its_search_and_exported(window, panel, tmp_path):
    window.action("Search for the Best Settings").trigger()
    settle(window)
    window.show_panel("Tune").best_button.click()
    window.action("Add to the Leaderboard").trigger()
    assert names(window, panel) == ["SVM, Linear, from Tune"]
    choose(panel.scoring, "ROC area")
    window.extensions["comparison"].export(tmp_path / "board.csv")
    window.extensions["evaluation"].export_report(tmp_path / "report.html")
    settle(window)
    assert len(window.workbench.document.entries[0].grid["C"]) == 13
    assert '"SVM, Linear, from Tune",svm' in (tmp_path / "board.csv").read_text(encoding="utf-8")
    assert "Leaderboard, by ROC area" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_project_with_entries_opens_on_them(window, panel):
    panel.add_button.click()
    before = names(window, panel)
    window.hide_panel()
    window.workbench.open(window.workbench.document)
    assert window.current_panel == "Compare"
    assert names(window, panel) == before != []


def test_the_window_compares_on_a_cluster_that_it_is_given(window, panel):
    from tests.analysis.test_cluster import local_cluster

    def use_scheduler(address):
        window.action("Compare on a Cluster").trigger()
        dialog = next(filter(QInputDialog.isVisible, window.findChildren(QInputDialog)))
        dialog.setTextValue(address)
        dialog.accept()

    with local_cluster(1) as cluster:
        use_scheduler(cluster.scheduler_address)
        panel.add_button.click()
        use_scheduler("")
        assert names(window, panel)
        (worker,) = cluster.workers.values()
        assert worker.state.executed_count >= 5
    assert len(window.workbench.document.entries[0].record.by_fold["accuracy"]) == 5


def test_too_few_points_are_explained_in_the_panel(window, panel):
    load(window, [(0, 0), (1, 1), (2, 2)], [0, 0, 1])
    panel.start_button.click()
    assert names(window, panel) == []
    assert "class B (1 point)" in panel.failure.text()
