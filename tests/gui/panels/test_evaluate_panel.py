from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from svmstudio.data.scaling import SCALE
from svmstudio.data.tables import write_dataset
from svmstudio.gui.panels.evaluation.holdout import SplitDialog
from svmstudio.svm.settings import COST
from svmstudio.theory.distribution import Component, Distribution, Mixture
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document
from tests.analysis.examples import blobs, dataset, moons
from tests.gui.driving import LEFT, load, settle


def open_panel(window, data=None, **settings):
    data = data or moons()
    load(window, data.X, data.y, **settings)
    panel = window.show_panel("Evaluate")
    settle(window)
    return panel


def accuracies(panel):
    return {name: accuracy for name, accuracy, *_ in panel.summary.table.rows}


def change(window, **settings):
    window.workbench.apply(edits.change_settings(window.workbench.document, **settings), "Change")


def hold_out(window, percent=25):
    window.action("Hold Out a Share").trigger()
    dialog = window.findChildren(SplitDialog)[-1]
    dialog.percent.setValue(percent)
    dialog.accept()


def test_held_out_points_are_scored_never_trained_on_and_one_undo_away(window):
    panel = open_panel(window)
    assert accuracies(panel)["Test"] == "–"
    hold_out(window)
    scene = settle(window)
    test = scene.document.test_data
    assert (len(scene.fit.data), test.class_counts.tolist()) == (90, [15, 15])
    assert accuracies(panel)["Test"] == f"{np.mean(scene.model.classify(test.X) == test.y):.1%}"
    assert "±" in accuracies(panel)["Cross-validated"]
    window.workbench.undo()
    settle(window)
    assert accuracies(panel)["Test"] == "–"


def test_a_second_file_becomes_the_test_set(window, tmp_path):
    panel = open_panel(window, blobs([10, 10], apart=20))
    write_dataset(tmp_path / "new.csv", dataset([[20, 0], [0, 0]], [0, 1], classes=["B", "a<b"]))
    window.extensions["evaluation"].holdout.add_file(tmp_path / "new.csv")
    document = settle(window).document
    assert [document.data.classes[label] for label in document.test_data.y] == ["B", "a<b"]
    assert accuracies(panel)["Test"] == "50.0%"
    assert [row[0] for row in panel.classes.table.table.rows] == ["A", "B", "a<b"]


def test_a_cell_of_the_confusion_matrix_selects_its_points(window):
    panel = open_panel(window, kernel="linear")
    hold_out(window, 50)
    scene, matrix = settle(window), panel.classes.matrix
    document = scene.document
    wrong = document.is_test & (scene.model.classify(document.data.X) != document.data.y)
    QTest.mouseClick(matrix, LEFT, pos=matrix.position_of(1, 0))
    expected = np.flatnonzero(wrong & (document.data.y == 0))
    assert len(expected) > 0
    assert window.workbench.selection.tolist() == expected.tolist()
    QTest.keyClick(matrix, Qt.Key.Key_Down)
    QTest.keyClick(matrix, Qt.Key.Key_Left)
    expected = np.flatnonzero(wrong & (document.data.y == 1))
    assert window.workbench.selection.tolist() == expected.tolist()


def test_scores_are_stale_and_idle_during_a_drag_and_then_renewed(window):
    panel, bench = open_panel(window), window.workbench
    before = accuracies(panel)
    bench.apply(edits.relabel_points(bench.document, np.arange(40), 0), "Paint", gesture=object())
    assert panel.status.text().startswith("Stale")
    assert panel.curves.roc.chart.title.startswith("Stale")
    assert not panel.job.busy
    QTest.mouseClick(panel.classes.matrix, LEFT, pos=panel.classes.matrix.position_of(0, 0))
    assert len(bench.selection) == 0
    bench.end_gesture()
    settle(window)
    assert not panel.stale
    assert accuracies(panel) != before


def test_a_hidden_panel_does_no_work_and_catches_up_when_shown(window):
    panel = open_panel(window)
    window.hide_panel()
    change(window, C=100)
    settle(window)
    assert panel.assessment.document.settings[COST] == 1
    window.show_panel("Evaluate")
    assert panel.stale
    settle(window)
    assert panel.assessment.document.settings[COST] == 100


def test_too_few_points_are_explained_in_place(window):
    panel = open_panel(window, blobs([4, 1]))
    assert "class B (1 point)" in panel.notes.text()
    assert accuracies(panel)["Cross-validated"] == "–"
    window.workbench.apply(edits.clear(window.workbench.document), "Clear")
    settle(window)
    assert set(accuracies(panel).values()) == {"–"}
    assert panel.classes.matrix.chart is None
    assert window.errors == []


def test_a_known_distribution_shows_the_bayes_risk(window):
    known = Distribution(
        (Mixture("A", (Component((0.0, 0.0)),)), Mixture("B", (Component((2.0, 0.0)),)))
    )
    document = edits.use_distribution(Document.of_data(known.sample(60)), known)
    window.workbench.open(document)
    panel = window.show_panel("Evaluate")
    settle(window)
    assert "Bayes risk 15.8" in panel.risks.text()


def test_the_learning_curve_goes_stale_and_is_updated_on_request(window):
    panel = open_panel(window)
    panel.tabs.setCurrentWidget(page := panel.learning)
    settle(window)
    assert page.curve.sizes[-1] == 96
    hold_out(window)
    assert page.chart.chart.title.startswith("Stale")
    page.renew.click()
    settle(window)
    assert (page.curve.sizes[-1], page.stale) == (72, False)


def test_a_hint_offers_its_remedy_and_stays_away_once_dismissed(window):
    data = moons()
    load(window, data.X * [1000, 1], data.y)
    assert "dominates the kernel" in window.hint_line.text
    window.hint_line.button.click()
    settle(window)
    assert window.workbench.document.settings[SCALE] == "standard"
    assert "dominates the kernel" not in window.hint_line.text
    window.workbench.undo()
    settle(window)
    window.hint_line.dismiss_button.click()
    change(window, C=2)
    settle(window)
    assert "dominates the kernel" not in window.hint_line.text


def test_a_hint_goes_at_once_when_other_rows_replace_its_own(window):
    data = moons()
    load(window, data.X * [1000, 1], data.y)
    assert "dominates the kernel" in window.hint_line.text
    window.workbench.apply(Document.of_data(data, source="other.csv"), "Replace")
    assert "dominates the kernel" not in window.hint_line.text


def test_the_one_class_hint_stays_away_once_dismissed_until_other_work_is_opened(window):
    lopsided = [(0, 0), (1, 0), (0, 1), (3, 3)], [0, 0, 0, 1]
    load(window, *lopsided, C=0.001)
    assert "Everything is predicted A" in window.hint_line.text
    assert window.hint_line.dismiss_button.isVisible()
    window.hint_line.dismiss_button.click()
    change(window, C=0.002)
    settle(window)
    assert "Everything" not in window.hint_line.text
    load(window, *lopsided, C=0.001)
    assert "Everything is predicted A" in window.hint_line.text


def test_a_loaded_model_is_scored_and_reported_but_not_cross_validated(window, tmp_path):
    panel, bench = open_panel(window), window.workbench
    trained = accuracies(panel)["Training"]
    foreign = replace(bench.scene.model, settings=None)
    bench.apply(edits.use_model(bench.document, foreign), "Load")
    window.extensions["evaluation"].export_report(tmp_path / "report.html")
    settle(window)
    assert "Refit" in panel.notes.text()
    assert trained in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_thirty_classes_with_one_test_point_each(window):
    y = np.repeat(np.arange(30), 3)
    window.workbench.open(Document.of_points(np.column_stack([y, np.arange(90) % 3 / 10]), y))
    hold_out(window, 33)
    panel = window.show_panel("Evaluate")
    settle(window)
    assert not panel.grab().isNull()
    assert [row[-1] for row in panel.classes.table.table.rows] == ["1"] * 30


def test_the_tabs_suit_the_task_and_no_learning_curve_starts_unasked(window):
    panel = open_panel(window)
    panel.tabs.setCurrentWidget(panel.threshold)
    for settings, page, titles in (
        ({"learner": "svr"}, panel.errors, "Errors Learning"),
        ({"learner": "svm"}, panel.classes, "Classes Curves Threshold Learning"),
        ({"probability": True}, panel.classes, "Classes Curves Threshold Reliability Learning"),
    ):
        change(window, **settings)
        settle(window)
        shown = filter(panel.tabs.isTabVisible, range(panel.tabs.count()))
        assert " ".join(map(panel.tabs.tabText, shown)) == titles
        assert panel.tabs.currentWidget() is page
    assert panel.learning.curve is None
