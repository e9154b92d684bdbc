import os
import subprocess
import sys

import numpy as np
import pytest

from svmstudio.svm.exports import EXPORTS
from svmstudio.svm.stored import save_model
from svmstudio.workspace.document import Document
from svmstudio.workspace.project import save_project
from tests.cli.running import svmstudio, written
from tests.svm.files.consumers import run, svm_predict, write_libsvm_data
from tests.svm.files.examples import fitted, tie_model


@pytest.fixture
def model(capsys, tmp_path):
    """f = width − 1."""
    data = written(tmp_path / "train.csv", "width,height,class", "0,0,A", "2,0,B")
    svmstudio(capsys, "fit", data, "--kernel linear -C 10 -o", tmp_path / "model.json")
    return tmp_path / "model.json"


def test_columns_are_matched_by_name_and_no_label_is_needed(capsys, model, tmp_path):
    data = written(tmp_path / "new.csv", "id,HEIGHT,width", "a,9,0", "b,0,4")
    assert svmstudio(capsys, "predict", model, data).out == "prediction\nA\nB\n"
    header, *rows = svmstudio(capsys, "predict", model, data, "--scores").rows
    assert header == ["prediction", "score"]
    assert [float(score) for _, score in rows] == pytest.approx([-1, 3])


def test_every_input_row_has_an_output_row(capsys, model, tmp_path):
    data = written(tmp_path / "new.csv", "width,height", "0,0", ",1", "wide,1", ",", "4,0")
    outcome = svmstudio(capsys, "predict", model, data)
    assert outcome.rows[1:] == [["A"], [""], [""], [""], ["B"]]
    assert "lines 3, 4 and 5" in outcome.err


def test_an_overflow_is_no_prediction(capsys, tmp_path):
    save_model(fitted([(0, 0), (2, 1)], [0, 1], kernel="poly", C=10), tmp_path / "m")
    data = written(tmp_path / "new.csv", "x1,x2", "1e200,0", "2,1")
    outcome = svmstudio(capsys, "predict", tmp_path / "m", data, "--scores")
    assert (outcome.rows[1], outcome.rows[2][0]) == (["", ""], "B")
    assert "too large for this model: line 2" in outcome.err


def test_encoding_imputation_and_scaling_travel_with_the_model(capsys, tmp_path):
    rows = ["1000,red,hot", "1100,red,hot", ",red,hot", "1000,blue,cold", "1100,blue,cold"]
    data = written(tmp_path / "d.csv", "size,colour,class", *rows)
    svmstudio(capsys, "fit", data, "--missing impute --scale standard -o", tmp_path / "m")
    new = written(tmp_path / "new.csv", "colour,size", "blue,NA", "red,1050")
    assert svmstudio(capsys, "predict", tmp_path / "m", new).rows[1:] == [["cold"], ["hot"]]


def test_tied_votes_go_to_the_earliest_class(capsys, tmp_path):
    save_model(tie_model(), tmp_path / "m")
    data = written(tmp_path / "new.csv", "x1,x2", "2.4,2.9")
    header, row = svmstudio(capsys, "predict", tmp_path / "m", data, "--scores").rows
    assert header == ["prediction", "score_A", "score_B", "score_C"]
    assert (row[0], [round(float(score)) for score in row[1:]]) == ("A", [1, 1, 1])


def test_a_project_can_be_predicted_into_a_file(capsys, tmp_path):
    save_model(tie_model(), tmp_path / "m")
    save_project(Document.of_points([(1, 5), (0, 0)], [2, 1]), tmp_path / "p.svmstudio")
    output = tmp_path / "out.csv"
    outcome = svmstudio(capsys, "predict", tmp_path / "m", tmp_path / "p.svmstudio", "-o", output)
    assert (outcome.out, output.read_text(encoding="utf-8-sig")) == ("", "prediction\nC\nA\n")
    assert "1 of 2 rows" in outcome.err


def test_names_stay_text_whatever_the_locale(tmp_path):
    save_model(fitted([(0,), (1,), (2,)], [0, 1, 2], ("=1+1", "a,b", "猫"), C=9), tmp_path / "m")
    data = written(tmp_path / "new.csv", "x1", 0, 1, 2)
    done = subprocess.run(
        [sys.executable, "-m", "svmstudio", "predict", tmp_path / "m", data],
        capture_output=True,
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
    )
    assert done.stdout.decode() == 'prediction\n\'=1+1\n"a,b"\n猫\n'


def test_the_published_libsvm_model(capsys, data_dir):
    outcome = svmstudio(capsys, "predict", data_dir / "svmguide1.model", data_dir / "svmguide1.t")
    truth = [line.split()[:1] for line in (data_dir / "svmguide1.t").read_text().splitlines()]
    assert np.mean(np.array(outcome.rows[1:]) == truth) == 0.66925


@pytest.mark.parametrize("width", [2, 3, 5])
def test_libsvm_data_may_be_narrower_or_wider_than_its_model(capsys, tmp_path, width):
    X = np.random.default_rng(0).normal(size=(200, 5))
    labels = (np.linalg.norm(X[:, :2], axis=1) > 1).astype(int)
    run("svm-train", "-q", write_libsvm_data(tmp_path / "train", X[:, :3], labels), tmp_path / "m")
    data = write_libsvm_data(tmp_path / "new", X[:, :width])
    predictions = [name for (name,) in svmstudio(capsys, "predict", tmp_path / "m", data).rows[1:]]
    assert predictions == svm_predict(tmp_path / "m", data)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("predict model.json new.csv", "no column 'height'"),
        ("predict train.csv model.json", "not a model"),
        ("predict absent.json train.csv", "Cannot read"),
        ("predict model.json train.csv -o train.csv", "twice"),
        ("export model.json model.json --to c", "twice"),
        ("export model.json out --to java", "invalid choice"),
        ("export train.csv out --to c", "not a model"),
    ],
)
def test_bad_input_is_exit_2(capsys, model, monkeypatch, command, cause):
    monkeypatch.chdir(model.parent)
    written(model.with_name("new.csv"), "width,depth", "1,2")
    outcome = svmstudio(capsys, command)
    assert (outcome.status, outcome.out) == (2, "")
    assert cause in outcome.err


@pytest.mark.parametrize("to", EXPORTS)
def test_export_writes_the_named_file_and_prints_no_result(capsys, model, tmp_path, to):
    outcome = svmstudio(capsys, "export", model, tmp_path / "out", "--to", to)
    assert (outcome.status, outcome.out) == (0, "")
    assert (tmp_path / "out").stat().st_size > 0


def test_an_export_to_libsvm_predicts_the_original_table(capsys, model, tmp_path):
    svmstudio(capsys, "export", model, tmp_path / "out", "--to libsvm")
    outcome = svmstudio(capsys, "predict", tmp_path / "out", tmp_path / "train.csv")
    assert outcome.rows[1:] == [["A"], ["B"]]
