"""A table in the window: its views, its rows' identity, and the Explain panel."""

from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QDialog

from svmstudio.base.arrays import TEXT
from svmstudio.base.parameters import Settings
from svmstudio.data.samples import SAMPLES
from svmstudio.workspace.document import Document
from svmstudio.workspace.views import view_name
from tests.gui.driving import choose, click, drag, hover, settle


def open_iris(window):
    data = SAMPLES[0].load()
    ids = np.array([f"<{row}>" for row in range(150)], TEXT)
    data = replace(data, ids=ids, lines=np.arange(150) + 2)
    window.workbench.open(Document.of_data(data, Settings(), source="iris.csv"))
    return settle(window)


def test_a_table_is_selected_in_and_never_edited_by_a_stray_click(window):
    scene, workbench = open_iris(window), window.workbench
    assert window.action("Box Selection").isChecked()
    assert window.canvas.contains(workbench.points)
    row = int(scene.result.misclassified[0])
    hover(window, *workbench.points[row])
    settle(window)
    assert f"id <{row}>, line {row + 2}" in window.status.readout.text()
    assert f"&lt;{row}&gt;" in window.canvas.tooltip(workbench.points[row])
    window.action("Point Tool").trigger()
    click(window, *window.canvas.centre)
    drag(window, workbench.points[row], window.canvas.centre)
    assert workbench.document is scene.document
    assert row in workbench.selection
    assert window.status.figures["accuracy"].text() == "Training accuracy 97.3%"
    assert window.status.figures["validated"].text().startswith("Cross-validated 9")


def test_the_ghost_of_a_row_answers_and_edits_nothing(window):
    open_iris(window)
    bar, workbench = window.extensions["view bar"], window.workbench
    choose(bar.view, "Slice")
    settle(window)
    workbench.select([0])
    bar.what_if.action.trigger()
    before = settle(window).document
    drag(window, before.points[0], before.points[60])
    settle(window)
    assert workbench.document is before
    assert "id <0> would be versicolor" in bar.sentence.text()


def test_selection_is_shared_by_the_matrix_the_errors_and_the_reasons(window):
    scene, workbench = open_iris(window), window.workbench
    panel = window.show_panel("Explain")
    settle(window)
    assert panel.features.importance.names[0] == "petal length (cm)"
    assert panel.features.effect.chart.x.label == "petal length (cm)"
    panel.tabs.setCurrentWidget(panel.errors)
    settle(window)
    rows = panel.errors.model.rows
    assert sorted(rows) == list(scene.result.misclassified)
    panel.errors.table.selectRow(1)
    assert list(workbench.selection) == [rows[1]]
    workbench.select([rows[0]])
    assert [index.row() for index in panel.errors.table.selectionModel().selectedRows()] == [0]
    panel.tabs.setCurrentWidget(panel.row)
    settle(window)
    assert f"id <{rows[0]}>" in panel.row.caption.text()

    matrix = window.show_panel("Evaluate").classes.matrix
    settle(window)
    matrix.clicked.emit(2.0, 1.0)
    assert {*settle(window).placement.names} == {"versicolor", "virginica"}
    assert (workbench.document.data.y[workbench.selection] == 1).all()
    page = window.show_panel("Evaluate").classes
    workbench.select([0])
    assert page._cell == (0, 0)


def test_features_and_classes_are_chosen_in_place_with_undo(window):
    before, workbench = open_iris(window).document, window.workbench
    window.action("Merge Classes").trigger()
    dialog = next(each for each in window.findChildren(QDialog) if each.isVisible())
    dialog.accept()
    assert "two classes or more" in dialog.problem.text()
    dialog.reject()
    window.action("Set Class Against the Rest").trigger()
    assert settle(window).predictor.classes == ("not setosa", "setosa")
    assert view_name(workbench.document) == "margin"
    features = window.show_panel("Explain").features
    settle(window)
    features._switch_off()
    assert len(settle(window).model.features) == 3
    workbench.undo()
    workbench.undo()
    assert settle(window).document is before
