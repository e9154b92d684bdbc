import csv
import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox

from svmstudio.analysis.inspection.columns import PointColumn
from svmstudio.data.tables import load_dataset
from svmstudio.gui.panels.inspector import worker
from svmstudio.plot.marks import Arrow
from svmstudio.svm.loading import read_model
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document
from tests.gui.driving import LEFT, PLAIN, SHIFT, drag, load, settle, type_into, wait_until
from tests.gui.files.answering import choose_file

POINTS, LABELS = [[0, 0], [2, 0], [5, 1], [-2, 1]], [0, 1, 1, 0]


@pytest.fixture
def panel(window):
    load(window, POINTS, LABELS, kernel="linear", C=10)
    window.action("Inspector").trigger()
    settle(window)
    return window.show_panel("Inspector")


def cell(panel, line, title):
    points = panel.points.table.points
    return points.index(line, [column.title for column in points.columns].index(title))


def column(panel, title):
    return [cell(panel, line, title).data() for line in range(len(panel.points.table.points.order))]


def click_cell(panel, line, title, modifier=PLAIN):
    table = panel.points.table
    table.setFocus()
    QTest.mouseClick(
        table.viewport(), LEFT, modifier, table.visualRect(cell(panel, line, title)).center()
    )


def type_keys(text):
    """Each key goes to whatever has the focus by then, past the window's shortcuts."""
    for key in text:
        QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return if key == "\n" else key)
    QApplication.processEvents()


def figures(window, panel):
    panel.tabs.setCurrentIndex(1)
    settle(window)
    return {name.text(): value.text() for name, value in panel.model.figures.rows}


def test_homework_is_typed_in_and_read_off(window, panel):
    load(window, [], [], kernel="linear", C=100)
    panel.points.entry.setFocus()
    type_keys("1 0 -1\n0 1 -1\n0 -1 -1\n3 1 +1\n3 -1 +1\n6 1 +1\n")
    settle(window)
    assert column(panel, "α") == ["0.5", "0", "0", "0.25", "0.25", "0"]
    assert column(panel, "KKT") == ["free", "outside", "outside", "free", "free", "outside"]
    assert window.canvas.contains(window.workbench.document.points)
    shown = figures(window, panel)
    assert (shown["w"], shown["b"], shown["Margin width"]) == ("(1, 0)", "−2", "2")
    assert panel.model.formula.text == "$$f(x) = x_{1} - 2$$"
    assert panel.model.formula.ready


def test_typing_over_a_cell_moves_the_point_in_one_undo_step(window, panel):
    click_cell(panel, 1, "x1")
    type_keys("1/3\n")
    settle(window)
    assert window.workbench.document.points[1].tolist() == [1 / 3, 0]
    assert column(panel, "α")[1] == "10"
    window.workbench.undo()
    settle(window)
    assert column(panel, "x1") == ["0", "2", "5", "−2"]


def test_a_bad_value_gets_one_message_and_loses_nothing(window, panel):
    before = window.workbench.document
    type_into(panel.points.entry, "1 x")
    assert panel.points.entry.text() == "1 x"
    assert not panel.points.table.points.setData(cell(panel, 0, "x2"), "abc")
    assert [error[:12] for error in window.errors] == ["x2 cannot be"] * 2
    assert window.workbench.document is before


def test_a_solve_that_ends_during_typing_keeps_the_text_and_its_point(window, panel):
    window.action("List Worst Points").trigger()
    row = panel.points.table.points.order[0]
    click_cell(panel, 0, "x2")
    type_keys("7")
    window.workbench.apply(edits.relabel_points(window.workbench.document, [2], 0), "Relabel")
    settle(window)
    type_keys("5\n")
    assert window.workbench.document.points[row, 1] == 75


def test_the_selection_is_linked_both_ways_in_a_sorted_table(window, panel):
    table = panel.points.table
    table.horizontalHeader().setSortIndicator(0, Qt.SortOrder.DescendingOrder)
    assert column(panel, "x1") == ["5", "2", "0", "−2"]
    click_cell(panel, 0, "α")
    assert window.workbench.selection.tolist() == [2]
    click_cell(panel, 2, "α", SHIFT)
    assert window.workbench.selection.tolist() == [0, 1, 2]
    click_cell(panel, 1, "α", Qt.KeyboardModifier.ControlModifier)
    assert window.workbench.selection.tolist() == [0, 2]
    QTest.keyClick(table, Qt.Key.Key_Down)
    assert window.workbench.selection.tolist() == [0]
    window.workbench.select([3])
    assert table.currentIndex().row() == 3
    assert panel.points.detail.text().startswith("Row 4: f(x) = −3.000, y·f/‖w‖ = 3, ξ = 0.000")


def test_removed_points_leave_the_table_at_once(window, panel):
    click_cell(panel, 1, "α")
    window.workbench.apply(edits.remove_points(window.workbench.document, [1]), "Delete")
    assert column(panel, "x1") == ["0", "5", "−2"]
    assert column(panel, "α") == ["", "", ""]


def test_an_audit_finds_the_mislabelled_point_and_compares_the_refit(window, panel):
    workbench = window.workbench
    spoilt = edits.relabel_points(workbench.document, [2], 0)
    workbench.apply(edits.use_model(spoilt, workbench.scene.model), "Load")
    settle(window)
    panel.points.worst.click()
    assert column(panel, "y·f(x)")[0] == "−4.000"
    click_cell(panel, 0, "α")
    menu = panel.points.relabel.menu()
    menu.aboutToShow.emit()
    menu.actions()[1].trigger()
    assert workbench.document.data.y.tolist() == LABELS
    workbench.apply(edits.refit(workbench.document), "Refit")
    figures(window, panel)
    assert panel.model.changes.isVisible()
    assert panel.model.changes.rows[0][1].text() == "100.00% → 100.00%"


def test_libsvms_own_model_is_matched_to_its_training_rows(window, panel, data_dir):
    path = data_dir / "svmguide1.model"
    document = Document.of_data(load_dataset(data_dir / "svmguide1").dataset)
    window.workbench.open(edits.use_model(document, read_model(path)))
    settle(window)
    lines = path.read_text().partition("\nSV\n")[2].splitlines()
    alpha = panel.points.table.points.readings.alpha
    assert sorted(alpha[alpha != 0]) == sorted(abs(float(line.split()[0])) for line in lines)


def test_any_machine_of_many_can_be_chosen(window, panel):
    assert not panel.machines.isVisible()
    load(window, [[0, 0], [2, 0], [0, 4]], [0, 1, 2], kernel="linear", C=10)
    assert panel.machines.itemText(2) == "A against C"
    QTest.keyClick(panel.machines, Qt.Key.Key_Down)
    QTest.keyClick(panel.machines, Qt.Key.Key_Down)
    settle(window)
    assert column(panel, "α") == ["0.125", "", "0.125"]
    assert figures(window, panel)["w"] == "(0, −0.5)"


def test_an_overlay_follows_a_drag_with_the_panel_closed(window, panel):
    box = next(box for box in panel.findChildren(QCheckBox) if box.text() == "Vector w")
    box.click()
    window.hide_panel()
    assert window.action("Vector w").isChecked()
    settle(window)
    drag(window, (2, 0), (3, 0))
    settle(window)
    (arrow,) = (mark for mark in window.canvas.drawn if isinstance(mark, Arrow))
    assert arrow.tail == pytest.approx((1.5, 0), abs=0.05)
    window.action("Vector w").trigger()
    assert window.workbench.overlay_marks == ()
    assert not box.isChecked()


def test_clicks_on_the_charts_select_points(window, panel):
    for index, view, at, rows in (
        (2, panel.gram.matrix, (1, 3), [2, 3]),
        (3, panel.margins.view, (1, 1), [0, 1]),
    ):
        panel.tabs.setCurrentIndex(index)
        settle(window)
        QTest.mouseClick(view, LEFT, PLAIN, view.position_of(*at))
        assert window.workbench.selection.tolist() == rows


def test_the_export_is_of_the_points_as_they_are_now(window, panel, tmp_path, monkeypatch):
    path = tmp_path / "table.csv"
    choose_file(monkeypatch, path)
    window.workbench.apply(edits.place_points(window.workbench.document, [1], [1, 0]), "Move")
    window.action("Export Inspector Table").trigger()
    wait_until(path.exists)
    alphas = [float(line["alpha"]) for line in csv.DictReader(path.read_text().splitlines())]
    assert alphas == pytest.approx([2, 2, 0, 0])


def test_readings_are_taken_in_a_worker_and_only_when_wanted(window, panel, monkeypatch):
    threads, take = [], worker.take_readings
    monkeypatch.setattr(
        worker, "take_readings", lambda *a: threads.append(threading.current_thread()) or take(*a)
    )
    window.canvas.zoom(2)
    settle(window)
    window.hide_panel()
    load(window, POINTS, LABELS)
    assert not threads
    window.show_panel("Inspector")
    settle(window)
    assert threads
    assert threading.main_thread() not in threads


def test_only_the_lines_in_sight_of_100_000_are_ever_made(window, panel, monkeypatch):
    model = window.workbench.scene.model
    points = np.random.default_rng(0).normal(1, 2, (100_000, 2))
    more = edits.add_points(window.workbench.document, points, points[:, 1] > 1)
    made, text = set(), PointColumn.text
    monkeypatch.setattr(
        PointColumn, "text", lambda c, r, *a, **k: made.add(r) or text(c, r, *a, **k)
    )
    window.workbench.apply(edits.use_model(more, model), "Add")
    settle(window)
    panel.points.sort_worst_first()
    window.workbench.select(np.arange(0, len(more), 2))
    panel.grab()
    signs = np.where(more.data.y == 1, 1, -1)
    assert panel.points.table.points.order[0] == np.argmin(signs * (more.points[:, 0] - 1))
    assert 10 < len(made) < 200
