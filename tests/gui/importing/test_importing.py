import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from svmstudio.data.scaling import IMPUTE, SCALE
from svmstudio.gui.importing import importer
from svmstudio.gui.importing.preview import Preview
from svmstudio.gui.widgets.progress import ProgressDialog
from svmstudio.workspace import edits
from tests.gui.driving import choose, settle, wait_until
from tests.gui.files.answering import choose_file

pytestmark = pytest.mark.shares_window

BIRDS = """\
kind,island,bill,mass,ring
A,north,39.1,3750,1
A,south,39.5,3800,2
B,north,46.1,4500,1
B,south,50.0,,2
B,south,48.7,5700,1
A,north,36.7,3450,2
"""


@pytest.fixture
def open_text(window, tmp_path):
    def open_(text, name="table.csv"):
        (path := tmp_path / name).write_text(text)
        window.open_path(path)
        settle(window)
        return preview_of(window)

    return open_


def preview_of(window):
    return next((dialog for dialog in window.findChildren(Preview) if dialog.isVisible()), None)


def pick(window, box, text):
    assert box.isEnabled()
    choose(box, text)
    settle(window)


def tick(window, preview, row, column):
    view = preview.features_view
    view.setCurrentIndex(preview.features.index(row, column))
    QTest.keyClick(view, Qt.Key.Key_Space)
    settle(window)


def accept(window, preview):
    QTest.mouseClick(preview.import_button, Qt.MouseButton.LeftButton)
    return settle(window).document


def test_samples_in_columns_ranges_and_doubts_have_controls(window, open_text):
    preview = open_text("gene,s1,s2,s3,s4\nclass,EU,NA,EU,NA\na,1,2,3,4\nb,2,,,\nc,4,3,2,1\n")
    boxes = preview.choices.boxes
    assert "“Samples: In columns”" in preview.summary.text()
    assert not boxes["NA"].isVisible()
    pick(window, boxes["Samples"], "In columns")
    assert (boxes["NA"].isVisible(), boxes["Identifier"].currentText()) == (True, "Auto: gene")
    for typed, wanted in (("", False), ("3-4", True)):
        preview.listed.setText(typed)
        preview.choose_listed(wanted)
        settle(window)
    document = accept(window, preview)
    assert (document.data.columns, document.data.classes) == (("a", "b"), ("EU", "NA"))
    assert (document.settings[IMPUTE], len(document)) == (True, 4)


def test_json_records_open_as_a_table(window, open_text):
    open_text('[{"x": 0, "y": 0, "class": "u"}, {"x": 2, "y": 1, "class": "v"}]', "rows.json")
    assert window.workbench.document.points.tolist() == [[0, 0], [2, 1]]


def test_a_plain_table_opens_at_once_and_says_its_label(window, open_text):
    assert open_text("x,y,colour\n0,0,red\n2,1,blue\n") is None
    document = window.workbench.document
    assert (document.points.tolist(), document.source) == ([[0, 0], [2, 1]], "table.csv")
    assert "'colour'" in window.hint_line.text
    assert not window.extensions["view bar"].isVisible()


def test_the_preview_asks_for_the_label_and_takes_every_choice(window, open_text):
    preview = open_text(BIRDS)
    boxes = preview.choices.boxes
    assert not preview.import_button.isEnabled()
    assert "'kind', 'island' and 'ring'" in preview.summary.text()
    assert "--" not in preview.summary.text()

    pick(window, boxes["Label"], "kind")
    assert preview.summary.text().startswith("5 rows, 4 features")
    assert "validation could not check it" in preview.notes.toPlainText()
    pick(window, boxes["Missing values"], "Fill with the mean")
    tick(window, preview, 1, 0)
    tick(window, preview, 4, 1)

    document = accept(window, preview)
    assert document.data.columns == ("bill", "mass", "ring=1", "ring=2")
    assert (len(document), document.settings[IMPUTE]) == (6, True)
    assert document.settings[SCALE] == "standard"
    assert window.workbench.scene.result.accuracy == 1


def test_a_former_label_becomes_a_feature_and_a_chosen_scaling_stays(window, open_text):
    preview = open_text(BIRDS)
    pick(window, preview.choices.boxes["Scaling"], "None")
    pick(window, preview.choices.boxes["Label"], "kind")
    pick(window, preview.choices.boxes["Label"], "island")
    document = accept(window, preview)
    assert (document.data.label_name, document.data.features[0].name) == ("island", "kind")
    assert document.settings[SCALE] == "none"


def test_separator_header_and_decimal_mark_can_be_changed(window, open_text):
    preview = open_text("1,000\t1\t0\n2,000\t2\t1\n3,000\t3\t1\n4,000\t1\t0\n")
    boxes = preview.choices.boxes
    assert "1,000 could be" in preview.summary.text()
    pick(window, boxes["Decimal mark"], "Comma")
    assert (preview.rows.rowCount(), preview.rows.columnCount()) == (4, 3)
    pick(window, boxes["Separator"], "Semicolon")
    assert preview.rows.columnCount() == 1
    pick(window, boxes["Separator"], "Tab")
    pick(window, boxes["Header"], "Yes")
    assert accept(window, preview).points.tolist() == [[2, 2], [3, 3], [4, 1]]


def test_labels_that_differ_by_case_get_their_own_choice(window, open_text):
    preview = open_text("x,y,class\n0,0,yes\n1,1,Yes\n2,2,no\n3,1,yes\n")
    assert preview.choices.boxes["Label"].currentText() == "class"
    pick(window, preview.choices.boxes["Letter case"], "Merge")
    assert accept(window, preview).data.classes == ("no", "yes")


def test_bad_input_and_cancel_leave_the_work_untouched(window, open_text):
    before = window.workbench.document
    QTest.keyClick(open_text(BIRDS), Qt.Key.Key_Escape)
    assert open_text("x,y,class\n1,2,A\n3,4,B\n5,6,7,A\n") is None
    assert len(window.errors) == 1
    assert "table.csv, line 4" in window.errors[0]
    assert window.workbench.document is before


def test_a_long_read_runs_off_the_gui_thread_and_can_be_cancelled(window, tmp_path, monkeypatch):
    before, threads, release = window.workbench.document, [], threading.Event()
    real_read, ended = importer.read_table, threading.Event()

    def held_read(*arguments):
        threads.append(threading.current_thread())
        release.wait(60)
        try:
            return real_read(*arguments)
        finally:
            ended.set()

    monkeypatch.setattr(importer, "read_table", held_read)
    (path := tmp_path / "long.csv").write_text("x,y,class\n0,0,A\n1,1,B\n")
    window.open_path(path)
    wait_until(
        lambda: threads and any(task.isVisible() for task in window.findChildren(ProgressDialog))
    )
    next(task for task in window.findChildren(ProgressDialog) if task.isVisible()).reject()
    release.set()
    wait_until(ended.is_set)
    assert threads[0] is not threading.main_thread()
    assert settle(window).document is before


def test_import_table_always_previews_and_import_again_remembers(window, tmp_path, monkeypatch):
    (path := tmp_path / "t.csv").write_text("x,y,z,class\n0,0,1,A\n1,1,0,B\n")
    choose_file(monkeypatch, path)
    window.action("Import Table").trigger()
    settle(window)
    tick(window, preview_of(window), 2, 0)
    assert accept(window, preview_of(window)).data.columns == ("x", "y")
    window.action("Import Again").trigger()
    settle(window)
    assert preview_of(window).features.features == {"x", "y"}


def test_cells_pasted_from_a_spreadsheet(window):
    QGuiApplication.clipboard().setText("a<b\tR&D\tclass\r\n0,5\t1\t<=50K\r\n2,5\t3\t>50K\r\n")
    window.action("Paste Table").trigger()
    settle(window)
    data = accept(window, preview_of(window)).data
    assert (data.columns, data.classes) == (("a<b", "R&D"), ("<=50K", ">50K"))
    assert data.X.tolist() == [[0.5, 1], [2.5, 3]]
    assert window.isWindowModified()

    QGuiApplication.clipboard().clear()
    window.action("Paste Table").trigger()
    assert "holds no table" in window.errors[0]


@pytest.mark.parametrize(
    ("title", "shape"),
    [("Iris", (150, 4)), ("Wine", (178, 13)), ("Breast Cancer", (569, 30)), ("Digits", (1797, 64))],
)
def test_the_samples_open_on_axes_that_show_something(window, title, shape):
    window.action(title).trigger()
    scene = settle(window)
    assert scene.document.data.X.shape == shape
    assert np.ptp(scene.document.points, axis=0).all()
    assert scene.result.accuracy > 0.95


def test_the_canvas_shows_any_two_features_or_the_components(window):
    window.action("Iris").trigger()
    X, bar = settle(window).document.data.X, window.extensions["view bar"]
    pick(window, bar.view, "Slice")
    assert {bar.across.currentText()[:5], bar.up.currentText()[:5]} == {"petal"}
    pick(window, bar.across, "petal length (cm)")
    pick(window, bar.up, "petal width (cm)")
    np.testing.assert_array_equal(window.workbench.document.points, X[:, 2:])
    assert "slice" in bar.sentence.text()
    assert "sepal length (cm) = 5.843, sepal width (cm) = 3.057" in bar.sentence.text()
    pick(window, bar.up, "petal length (cm)")
    assert window.workbench.document.projection.columns == (3, 2)

    pick(window, bar.view, "Principal components")
    assert settle(window).document.projection.labels[0].startswith("PC1 (92%")
    assert window.action("Principal Components").isChecked()
    window.workbench.undo()
    assert bar.view.currentText() == "Slice"

    bar.train.click()
    assert [f.name for f in settle(window).model.features] == [
        bar.across.currentText(),
        bar.up.currentText(),
    ]
    assert not bar.isVisible()
    window.workbench.undo()
    assert bar.isVisible()


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("banana.csv", 5300),
        ("esl_mixture.csv", 200),
        ("heart_scale", 270),
        ("iris.arff", 150),
        ("iris.tab", 150),
        ("penguins.csv", 333),
        ("svmguide1", 3089),
        ("svmguide1.t", 4000),
        ("weather.numeric.arff", 14),
        ("winequality-red.csv", 1599),
    ],
)
def test_every_real_table_opens_and_is_fitted(window, data_dir, name, rows):
    window.open_path(data_dir / name)
    settle(window)
    if name == "penguins.csv":
        pick(window, preview_of(window).choices.boxes["Label"], "species")
    if preview := preview_of(window):
        accept(window, preview)
    scene = settle(window)
    assert (len(scene.document), window.errors) == (rows, [])
    assert scene.model is not None


def test_the_components_follow_the_scaling_off_the_gui_thread(window, monkeypatch):
    window.action("Iris").trigger()
    settle(window)
    window.action("Principal Components").trigger()
    before, workbench, threads = settle(window).document, window.workbench, []
    project = edits.onto_components

    def watched(*arguments):
        threads.append(threading.current_thread())
        return project(*arguments)

    monkeypatch.setattr(edits, "onto_components", watched)
    workbench.apply(edits.change_settings(before, scale="standard"), "Change Scaling")
    assert settle(window).document.projection.labels[0].startswith("PC1 (73%")
    assert threads
    assert threading.main_thread() not in threads
    workbench.undo()
    assert settle(window).document is before


def test_a_continuous_label_is_offered_as_a_regression_or_can_be_done_without(window, open_text):
    preview = open_text("a,b,price\n" + "".join(f"{k}.5,{k * k}.1,{k}.7\n" for k in range(30)))
    assert "the numbers in 'price' to predict" in preview.summary.text()
    assert preview.draft.document.posed_data.columns == ("a", "b")
    pick(window, preview.choices.boxes["Learn"], "Classes")
    assert "“Learn: A number”" in preview.summary.text()
    pick(window, preview.choices.boxes["Learn"], "One class")
    assert preview.summary.text() == "30 rows, 3 features, and no label."
    preview.accept()
    assert 0 < len(settle(window).result.outliers) <= 15


def test_several_likely_labels_are_asked_about_before_a_regression_is_tried(open_text):
    rows = (f"{'ab'[k % 2]},{'xyz'[k % 3]},{k}.7\n" for k in range(30))
    preview = open_text("site,kind,mass\n" + "".join(rows))
    assert "The candidates are 'site' and 'kind'" in preview.summary.text()
