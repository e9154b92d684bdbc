import numpy as np
import pytest
from PySide6.QtWidgets import QDialogButtonBox, QInputDialog, QMessageBox

from svmstudio import load_model
from svmstudio.cli import main
from svmstudio.gui.models.files import open_model
from svmstudio.gui.models.predicting import PredictionsDialog
from svmstudio.svm.exports import EXPORTS, export_model
from svmstudio.svm.stored import save_model
from svmstudio.workspace import edits
from tests.gui.driving import load, settle, wait_until
from tests.gui.files.answering import answer, choose_file, question
from tests.svm.files.examples import cloud_model, fitted

pytestmark = pytest.mark.shares_window


@pytest.fixture
def choose(monkeypatch):
    """Sets the answer of every file dialog."""

    def answer(path):
        choose_file(monkeypatch, path)
        return path

    return answer


@pytest.fixture
def pair(window):
    """f = x − 1."""
    load(window, [(0, 0), (2, 0)], [0, 1], kernel="linear", C=10)
    return window


def trigger(window, action):
    window.action(action).trigger()
    return settle(window)


def test_the_saved_model_is_that_of_the_points_now_on_screen(pair, choose, tmp_path):
    path, workbench = choose(tmp_path / "m.json"), pair.workbench
    workbench.apply(edits.place_points(workbench.document, [1], [(4, 0)]), "Move")
    trigger(pair, "Save Model")
    assert load_model(path).decision_function([[0, 0], [6, 0]]) == pytest.approx([-1, 2])


@pytest.mark.parametrize("to", EXPORTS)
def test_an_export_is_that_of_the_command(pair, choose, tmp_path, to):
    choose(tmp_path / "m")
    scene = trigger(pair, EXPORTS[to].title)
    export_model(scene.model, tmp_path / "expected", to)
    exported = tmp_path / f"m{EXPORTS[to].suffix}"
    assert exported.read_bytes() == (tmp_path / "expected").read_bytes()
    boxes = [box.text() for box in pair.findChildren(QMessageBox)]
    assert any("m.model.labels.csv" in text for text in boxes) == (to == "libsvm")


def test_a_c_export_takes_a_prefix(pair, choose, tmp_path, monkeypatch):
    path = choose(tmp_path / "m.c")
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: (" iris ", True))
    trigger(pair, "C with a Prefix")
    assert "int iris_predict(" in path.read_text()


def test_refusals_are_one_message_each(window, choose, tmp_path):
    path = choose(tmp_path / "m.model")
    load(window, [(0, 0)], [0])
    trigger(window, "Save Model")
    load(window, [(0, 0), (2, 0), (0, 2)], [0, 1, 2], multiclass="ovr")
    trigger(window, "LIBSVM")
    no_model, one_vs_rest = window.errors
    assert "no model yet" in no_model
    assert "one-vs-rest" in one_vs_rest
    assert not path.exists()


def test_a_loaded_model_stays_until_the_refit(pair, choose, tmp_path):
    model = fitted([(0, 0), (6, 0)], [0, 1], kernel="linear", C=10)
    save_model(model, choose(tmp_path / "m.json"))
    assert not pair.action("Refit").isEnabled()
    assert trigger(pair, "Load Model").result.misclassified.tolist() == [1]
    assert "loaded model" in pair.hint_line.text

    scene = trigger(pair, "Refit")
    assert scene.model.decision_function(np.array([[3.0, 0]])) == pytest.approx([2])
    assert "loaded model" not in pair.hint_line.text
    pair.workbench.undo()
    assert settle(pair).model.decision_function(np.array([[3.0, 0]])) == pytest.approx([0])


def test_a_model_of_other_data_is_drawn_over_its_support_vectors(pair, tmp_path):
    model = cloud_model("rbf", 2)
    save_model(model, tmp_path / "m.json")
    open_model(pair, tmp_path / "m.json")
    assert len(settle(pair).document) == len(model.support_vectors)
    assert "support vectors" in pair.hint_line.text


def test_unsaved_points_are_not_replaced_without_a_question(pair, tmp_path):
    edited = edits.add_points(pair.workbench.document, [(5, 5)], 0)
    pair.workbench.apply(edited, "Add")
    save_model(cloud_model("rbf", 2), tmp_path / "m.json")
    open_model(pair, tmp_path / "m.json")
    assert settle(pair).document is edited
    assert pair.findChild(QMessageBox).isVisible()


def test_a_damaged_model_leaves_the_work_untouched(pair, tmp_path):
    before = pair.workbench.document
    (tmp_path / "m.json").write_text('{"format": "svmstudio-model", "version": 1, "cla')
    open_model(pair, tmp_path / "m.json")
    assert settle(pair).document is before
    (error,) = pair.errors
    assert "m.json is damaged" in error


def test_auditing_a_libsvm_model(window, choose, data_dir):
    choose(data_dir / "svmguide1.model")
    trigger(window, "Load Model")
    choose(data_dir / "svmguide1.t")
    assert trigger(window, "Open Data Under Loaded Model").result.accuracy == 0.66925
    assert window.errors == []


def test_predicting_a_file(pair, choose, tmp_path):
    source = choose(tmp_path / "new.csv")
    source.write_text("x2,x1\n0,4\n1,\n0,0\n")
    trigger(pair, "Predict a File")
    dialog = pair.findChild(PredictionsDialog)
    shown = dialog.table.model()
    cells = [[shown.index(row, column).data() for column in (0, 1)] for row in range(3)]
    assert cells == [["B", "3.0000"], ["", ""], ["A", "-1.0000"]]
    assert "1 of class 'A' and 1 of class 'B'" in dialog.summary.text()
    assert "line 3. To fill them in, train with “Missing values: Fill”" in dialog.summary.text()

    save = dialog.buttons.button(QDialogButtonBox.StandardButton.Save)
    save.click()
    assert "would replace new.csv" in pair.errors[0]
    output = choose(tmp_path / "out.csv")
    save.click()
    settle(pair)
    assert output.read_text(encoding="utf-8-sig") == 'prediction\nB\n""\nA\n'


def test_predictions_for_messages_show_and_save_them(window, choose, tmp_path):
    rows = (f"{['yes please do come', 'no thanks not me'][n % 2]} on day {n}" for n in range(20))
    lines = (f"{row},{'ab'[n % 2]}\n" for n, row in enumerate(rows))
    (table := tmp_path / "t.csv").write_text("text,label\n" + "".join(lines))
    assert main(["fit", str(table), "-o", str(tmp_path / "m.json")]) == 0
    load(window, [], [])
    open_model(window, tmp_path / "m.json")
    settle(window)
    choose(tmp_path / "new.csv").write_text('text\n"no,\nthanks Zoë"\nyes please\n', "utf-8")
    trigger(window, "Predict a File")
    dialog = window.findChild(PredictionsDialog)
    assert dialog.table.model().index(0, 1).data() == "no, thanks Zoë"
    output = choose(tmp_path / "out.csv")
    dialog.buttons.button(QDialogButtonBox.StandardButton.Save).click()
    settle(window)
    saved = '\ufeffprediction,text\nb,"no,\nthanks Zoë"\na,yes please\n'
    assert output.read_text("utf-8") == saved


@pytest.mark.parametrize(("reply", "wrong"), [("Keep the Model", [1]), ("Fit a New One", [])])
def test_opening_a_table_offers_to_keep_a_loaded_model(window, tmp_path, reply, wrong):
    save_model(fitted([(0, 0), (6, 0)], [0, 1], kernel="linear", C=10), tmp_path / "m.json")
    load(window, [], [])
    open_model(window, tmp_path / "m.json")
    window.workbench.history.mark_saved(settle(window).document)
    (table := tmp_path / "t.csv").write_text("x1,x2,class\n0,0,A\n2,1,B\n")
    window.open_path(table)
    wait_until(lambda: question(window))
    answer(window, reply)
    scene = settle(window)
    assert scene.document.source == "t.csv"
    assert scene.result.misclassified.tolist() == wrong


def test_the_file_dialog_can_transpose_a_file_to_predict(pair, monkeypatch, tmp_path):
    (source := tmp_path / "new.csv").write_text("4,0,4\n0,0,0\n")

    def choose_second_kind(parent, title, folder, kinds):
        return str(source), kinds.split(";;")[1]

    monkeypatch.setattr("PySide6.QtWidgets.QFileDialog.getOpenFileName", choose_second_kind)
    trigger(pair, "Predict a File")
    shown = pair.findChild(PredictionsDialog).table.model()
    assert [shown.index(row, 0).data() for row in range(shown.rowCount())] == ["B", "A", "B"]
