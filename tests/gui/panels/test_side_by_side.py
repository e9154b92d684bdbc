import threading
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.svm import SVC

from svmstudio.base.parameters import Settings
from svmstudio.learners import LEARNERS, train
from svmstudio.plot.marks import Markers
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document
from svmstudio.workspace.entries import Entry
from tests.analysis.examples import blobs, dataset, moons
from tests.gui.driving import PATIENCE_SECONDS, drag, load, settle, wait_until
from tests.gui.files.answering import preview_in, save_figure

pytestmark = pytest.mark.shares_window

LINE = Entry(name="Line", settings=Settings(learner="svm", kernel="linear"))
NEAREST = Entry(name="1-NN", settings=Settings(learner="knn", neighbours=1))


def scenes(window):
    settle(window)
    wait_until(lambda: all(pane.mirror.settled for pane in window.stage.panes))
    return [pane.mirror.scene for pane in window.stage.panes]


def show(window, *entries, data=None):
    window.workbench.open(replace(Document.of_data(data or moons(40)), entries=entries))
    panel = window.show_panel("Compare")
    settle(window)
    panel.side_button.click()
    scenes(window)
    return window.stage


def drag_first_point(window, pane):
    start = window.workbench.document.points[0]
    drag(SimpleNamespace(canvas=pane.canvas), start, np.add(start, (0.5, 0.3)))


def test_a_sweep_follows_a_drag_the_other_settings_and_undo(window):
    data, bench = moons(40), window.workbench
    load(window, data.X, data.y, tol=1e-8)
    window.action("Sweep C").trigger()
    scenes(window)
    assert not window.canvas.isVisible()
    drag_first_point(window, window.stage.panes[2])
    bench.edit("Change", edits.change_settings, gamma=2.0)
    moved = bench.document.data.X
    assert moved[0] - data.X[0] == pytest.approx([0.5, 0.3], abs=0.05)
    for scene, C in zip(scenes(window), [0.01, 0.1, 1, 10, 100, 1000], strict=True):
        expected = SVC(C=C, gamma=2, tol=1e-8).fit(moved, data.y).decision_function(moved)
        assert scene.predictor.scores(moved)[:, 0] == pytest.approx(expected, abs=1e-2)
    bench.undo()
    bench.undo()
    assert all(np.array_equal(scene.document.data.X, data.X) for scene in scenes(window))
    window.stage.panes[4].use.click()
    window.stage.close_button.click()
    assert (window.stage, window.canvas.isVisible()) == (None, True)
    assert settle(window).predictor.settings["C"] == 100


@pytest.mark.parametrize(
    ("command", "name"), [("Sweep γ", "gamma"), ("Sweep the Kernels", "kernel")]
)
def test_a_sweep_takes_the_svm_whatever_the_learner(window, command, name):
    load(window, moons(20).X, moons(20).y, learner="lda")
    window.action(command).trigger()
    assert len({scene.predictor.settings[name] for scene in scenes(window)}) >= 4
    window.workbench.open(Document.of_points())
    assert window.stage is None


@pytest.mark.parametrize(("learner", "word"), [("svr", "RMSE"), ("one-class", "utlier")])
def test_other_tasks_are_swept_and_ranked_by_their_own_scores(window, learner, word):
    load(window, moons(30).X, moons(30).y, learner=learner)
    window.action("Sweep γ").trigger()
    assert {scene.predictor.settings["learner"] for scene in scenes(window)} == {learner}
    assert word in window.stage.panes[0].caption.text()
    for pane in window.stage.panes[::5]:
        pane.box.click()
    assert window.stage.disagreement is None
    window.action("Add to the Leaderboard").trigger()
    scenes(window)
    (entry,) = window.workbench.document.entries
    assert ("rmse" in entry.record.by_fold) == (learner == "svr") != ("f1" in entry.record.by_fold)
    window.workbench.edit("Change", edits.change_settings, learner="svm")
    assert window.stage is None


def test_the_axes_are_linked_and_the_grid_exports_as_one_figure(window, tmp_path, monkeypatch):
    stage = show(window, LINE, NEAREST)
    before = stage.panes[0].canvas.shown
    stage.panes[1].canvas.pan(np.array([1.0, 0.0]))
    window.action("Zoom In").trigger()
    first, second = (scene.viewport for scene in scenes(window))
    assert first.x_range == pytest.approx(second.x_range, abs=0.02)
    assert np.mean(first.x_range) == pytest.approx(np.mean(before.x_range) + 1)
    assert np.ptp(first.x_range) < np.ptp(before.x_range)
    window.action("Export Plot").trigger()
    preview_in(window).title.setText("Two models")
    preview_in(window).x_label.setText("Across")
    save_figure(window, monkeypatch, tmp_path / "grid.svg")
    drawing = (tmp_path / "grid.svg").read_text(encoding="utf-8")
    texts = "Two models", "Line", "1-NN", "Boundary", "Across"
    assert [drawing.count(f">{text}</text>") for text in texts] == [1, 1, 1, 1, 2]


def test_the_quick_model_does_not_wait_for_the_slow_one(window, monkeypatch):
    stage, release, fit = show(window, LINE, NEAREST), threading.Event(), LEARNERS["knn"].fit
    quick, slow = sorted(stage.panes, key=lambda pane: pane.entry.name != "Line")

    def held(*arguments, **options):
        release.wait(PATIENCE_SECONDS)
        return fit(*arguments, **options)

    monkeypatch.setattr(LEARNERS["knn"], "fit", held)
    drag_first_point(window, slow)
    wait_until(lambda: quick.mirror.settled)
    data = window.workbench.document.data
    assert quick.mirror.scene.document.data is data is not slow.mirror.scene.document.data
    release.set()
    assert all(scene.document.data is data for scene in scenes(window))


def test_two_models_of_a_table_share_a_map_and_show_where_they_disagree(window):
    plane = blobs([25, 25], apart=1.0)
    data = dataset(np.column_stack([plane.X, plane.X[::-1, 1]]), plane.y)
    stage = show(window, LINE, NEAREST, data=data)
    first, second = scenes(window)
    assert np.array_equal(first.placement.points, second.placement.points)
    wrong = np.flatnonzero(train(data, LINE.settings).classify(data.X) != data.y)  # 1-NN has none.
    assert f"disagree on {len(wrong)} of 50 points" in stage.words.text()
    assert "all in training" in stage.words.text()
    stage.select_button.click()
    assert window.workbench.selection.tolist() == wrong.tolist()
    assert np.array_equal(
        stage.panes[0].mirror.overlay_marks[0].points, first.placement.points[wrong]
    )


def test_only_test_points_judge_a_dispute_and_many_disputes_fade_the_rest(window):
    data = blobs([150, 150], apart=0.2)
    stage = show(window, LINE, NEAREST, data=data)
    is_test = np.arange(300) % 3 == 0
    window.workbench.apply(replace(window.workbench.document, is_test=is_test), "Hold Out")
    scene, _ = scenes(window)
    line, nearest = (
        train(data.take(~is_test), each.settings).classify(data.X) for each in (LINE, NEAREST)
    )
    disputed = line != nearest
    right = [(each == data.y)[disputed & is_test].sum() for each in (line, nearest)]
    assert f"Line gets {right[0]} right and 1-NN {right[1]}." in stage.words.text()
    marks = (mark for mark in stage.panes[0].mirror.marks(scene) if isinstance(mark, Markers))
    strong = np.vstack([mark.points for mark in marks if mark.opacity == 1])
    assert sorted(map(tuple, strong)) == sorted(map(tuple, data.X[disputed]))


def test_one_model_is_too_few(window):
    window.workbench.open(replace(Document.of_data(moons(20)), entries=(LINE,)))
    panel = window.show_panel("Compare")
    settle(window)
    panel.side_button.click()
    assert "2 to 6 models" in window.errors[0]


def test_narrow_panes_show_their_whole_captions_over_canvases_of_one_size(window):
    window.workbench.open(Document.of_data(dataset(*load_wine(return_X_y=True))))
    window.show_panel("Compare")
    window.action("Sweep C").trigger()
    scenes(window)
    captions = [pane.caption for pane in window.stage.panes]
    for caption in captions:
        assert "map true for" in caption.text()
        assert caption.fontMetrics().horizontalAdvance(caption.text()) > caption.width()
    wait_until(lambda: all(c.height() >= c.heightForWidth(c.width()) for c in captions))
    assert all(caption.wordWrap() for caption in captions)
    assert np.ptp([pane.canvas.height() for pane in window.stage.panes]) <= 1
