import html
import re
import shlex
import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from svmstudio.analysis import search as threads
from svmstudio.analysis.hints import first_hint
from svmstudio.cli import main
from svmstudio.gui.widgets.progress import JobProgress
from svmstudio.learners import same_settings
from svmstudio.svm.kernels.standard import GAMMA
from svmstudio.svm.settings import COST
from svmstudio.workspace import edits
from svmstudio.workspace.project import save_project
from tests.analysis.examples import blobs, dataset, moons
from tests.gui.driving import LEFT, PATIENCE_SECONDS, load, settle, wait_until


def start(window, data=None, **settings):
    data = data or moons(60)
    load(window, data.X, data.y, **settings)
    panel = window.show_panel("Tune")
    panel.folds.setValue(3)
    panel.start_button.click()
    return panel


def searched(window, data=None, **settings):
    panel = start(window, data, **settings)
    settle(window)
    return panel


def test_clicks_keys_and_the_button_apply_cells(window):
    panel, bench = searched(window), window.workbench
    grid = panel.search.grid
    QTest.mouseClick(panel.map, LEFT, pos=panel.map.position_of(4, 7))
    assert (bench.document.settings[COST], bench.document.settings[GAMMA]) == (
        10,
        grid.values["gamma"][7],
    )
    QTest.keyClick(panel.map, Qt.Key.Key_Right)
    assert bench.document.settings[COST] == 30
    panel.best_button.click()
    assert panel.search.scores[grid.cell_of(bench.document.settings)] == pytest.approx(
        panel.search.scores.max()
    )
    assert not panel.stale
    bench.undo()
    assert f"at C = 30, γ = {grid.values['gamma'][7]:g}" in panel.readout.text().splitlines()[1]


@pytest.mark.parametrize(
    ("kernel", "up"), [("linear", "Cross-validated accuracy (%)"), ("poly", "degree")]
)
def test_the_kernel_decides_what_is_searched(window, kernel, up):
    panel = searched(window, kernel=kernel)
    assert panel.map.chart.y.label == up
    panel.best_button.click()
    assert same_settings(
        settle(window).model.settings, panel.search.grid.settings_at(panel.search.best)
    )


def test_each_parameter_of_a_formula_can_be_searched(window):
    panel = searched(window, kernel="formula", formula="(gamma*dot + coef0)^degree")
    assert panel.crossed.isVisible()
    for index, name in ((1, "degree"), (2, "coef0")):
        panel.crossed.setCurrentIndex(index)
        panel.start_button.click()
        settle(window)
        values = panel.search.grid.values
        assert list(values) == ["C", name]
        QTest.mouseClick(panel.map, LEFT, pos=panel.map.position_of(0, 1))
        assert settle(window).model.kernel.values[name] == values[name][1]
        assert not panel.stale
    window.workbench.edit("Kernel", edits.change_settings, kernel="rbf")
    assert not panel.crossed.isVisible()


def test_the_map_is_stale_after_an_edit_and_valid_again_after_undo(window):
    panel, bench = searched(window, kernel="linear"), window.workbench
    for edited in (
        edits.move_points(bench.document, [0], (0.1, 0)),
        edits.mark_test(bench.document, [0]),
        edits.change_settings(bench.document, scale="standard"),
    ):
        bench.apply(edited, "Edit")
        assert panel.map.chart.title.startswith("Stale")
        assert not panel.best_button.isEnabled()
        bench.undo()
        assert panel.best_button.isEnabled()


def test_a_best_on_the_edge_is_said_and_the_grid_can_follow_it(window):
    panel = searched(window, blobs([15, 15], apart=30), kernel="linear")
    assert "edge of the grid, at the smallest C" in panel.notes.text()
    panel.around_button.click()
    settle(window)
    assert panel.search.grid.values["C"][0] == 1e-6


def test_the_map_fills_in_and_cancel_keeps_what_is_done(window, monkeypatch):
    release, score_path = threading.Event(), threads.score_path

    def held_after_two_rows(problem, row, *rest):
        if row >= 2:
            release.wait(PATIENCE_SECONDS)
        return score_path(problem, row, *rest)

    monkeypatch.setattr(threads, "score_path", held_after_two_rows)
    panel = start(window)
    wait_until(lambda: panel.search is not None and panel.search.rows_done.sum() == 2)
    panel.findChild(JobProgress).button.click()
    release.set()
    settle(window)
    assert np.isfinite(panel.search.scores).sum() == 20
    assert "cancelled" in panel.notes.text()
    assert panel.best_button.isEnabled()


def test_the_current_setting_is_marked_with_gamma_from_the_data(window):
    points = np.array([(x, y) for x in (-1, 1) for y in (-1, 1)]) * np.sqrt(0.5)
    turns = np.exp(1j * np.linspace(0, 1, 4))[:, np.newaxis] * (points @ [1, 1j])
    X = np.column_stack([turns.real.ravel(), turns.imag.ravel()])  # variance 1/2, so γ = 1
    panel = searched(window, dataset(X, np.arange(16) % 2))
    assert panel.readout.text().endswith("at C = 1, γ = 1")


def test_a_class_of_one_point_is_named_in_the_panel(window):
    assert "class B (1 point)" in searched(window, blobs([4, 1])).notes.text()
    assert window.errors == []


@pytest.mark.parametrize("command", ["fit", "tune"])
def test_the_reports_command_gives_the_same_scores(window, tmp_path, monkeypatch, command):
    panel, bench = searched(window, kernel="linear"), window.workbench
    if command == "tune":
        panel.best_button.click()
    else:
        bench.apply(edits.mark_test(bench.document, np.arange(15)), "Hold out")
    window.extensions["evaluation"].export_report(tmp_path / "window.html")
    settle(window)
    page = (tmp_path / "window.html").read_text(encoding="utf-8")
    words = shlex.split(html.unescape(re.search("<pre>(.*)</pre>", page)[1]))
    assert words[1] == command
    monkeypatch.chdir(tmp_path)
    save_project(bench.document, tmp_path / words[2])
    assert main(words[1:]) == 0
    again = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert re.findall("<td>.*</td>", again) == re.findall("<td>.*</td>", page) != []


def test_a_report_needs_a_model(window, tmp_path):
    load(window, [], [])
    window.extensions["evaluation"].export_report(tmp_path / "report.html")
    settle(window)
    assert "no model to report on" in window.errors[0]
    assert not (tmp_path / "report.html").exists()


def test_a_hint_starts_the_search_and_does_not_ask_again_for_its_best(window):
    # Noise: even the best cell has nearly every point as a support vector.
    data = blobs([20, 20], apart=0, seed=1)
    load(window, data.X, data.y, C=0.01)
    assert "support vectors" in window.hint_line.text
    window.hint_line.button.click()
    settle(window)
    window.show_panel("Tune").best_button.click()
    assert first_hint(window.workbench.document, settle(window).result) is not None
    assert not window.hint_line.button.isVisible()


@pytest.mark.parametrize("apart", [2, 1.5], ids=["some are found", "none is found"])
def test_balancing_the_classes_has_tune_and_compare_rank_by_balanced_accuracy(window, apart):
    panel = searched(window, blobs([100, 10], apart))
    assert "largest class scores 90.9%" in panel.notes.text()
    assert window.hint_line.button.text() == "Balance the classes"
    window.hint_line.button.click()
    settle(window)
    assert "accuracy hides" not in window.hint_line.text
    assert panel.search.metric.name == "balanced"
    assert window.show_panel("Compare").scoring.chosen.name == "balanced"
    window.workbench.undo()
    assert panel.scoring.chosen.name == "accuracy"
