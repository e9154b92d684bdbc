"""A score says how many rows it rests on, and advice on reading reaches the model."""

import json

import numpy as np
import pytest

from svmstudio import cli
from svmstudio.analysis.inputs import read_inputs
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings
from svmstudio.cli import fit
from svmstudio.learners import train
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document
from svmstudio.workspace.project import save_project
from svmstudio.workspace.result import from_predictor

TRAINING = "a,sky,class\n" + "0,sun,u\n1,sun,u\n5,fog,v\n6,fog,v\n" * 3 + "?,sun,u\n"
TEST = "a,sky,class\n0,sun,u\n6,fog,v\n1,hail,u\n?,sun,u\n2,sun,\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text(TRAINING)
    (tmp_path / "new.csv").write_text(TEST)

    def command(words, status=0):
        assert cli.main(words.split()) == status
        return capsys.readouterr()

    return command


def test_the_summary_the_json_and_the_report(run, tmp_path):
    summary = run("fit t.csv --test new.csv --report r.html").out
    assert "100% (12 of 13 rows)" in summary
    assert "100% (2 of 5 rows)" in summary
    assert ">2 of 5<" in (tmp_path / "r.html").read_text()
    for command in ("fit", "tune --grid C=1 --grid gamma=1", "compare --learners majority"):
        figures = json.loads(run(f"{command} t.csv --test new.csv --json").out)
        assert (figures["test_scored"], figures["test_unscored"]) == (2, 3)


def test_a_document_keeps_the_count_while_it_has_that_test_set(run, tmp_path):
    inputs = read_inputs(tmp_path / "t.csv", tmp_path / "new.csv", {}, lambda *_: None, Monitor())
    document = edits.append_test_rows(Document.of_data(inputs.training), inputs.test)
    result = from_predictor(document, train(inputs.training, Settings(), Monitor()))
    assert (result.coverage, result.test_coverage) == ((12, 13), (2, 5))
    save_project(document, tmp_path / "p.svmstudio")
    assert "(2 of 5 rows)" in run("fit p.svmstudio").out
    released = edits.mark_test(document, document.is_test, False)
    assert edits.mark_test(released, [0]).rows_offered(test=True) == 1


def test_a_model_imputes_when_the_reader_chose_to(run, tmp_path):
    (tmp_path / "t.csv").write_text("a,b,c,class\n" + "?,0,1,u\n0,?,1,u\n5,5,?,v\n6,6,6,v\n" * 3)
    assert json.loads(run("fit t.csv -o m.json --json").out)["n_samples"] == 12
    assert run("predict m.json t.csv").out.split()[1:5] == list("uuvv")


def test_map_coordinates_are_to_be_standardised_not_given_a_larger_c(run, tmp_path):
    points = np.random.default_rng(0).uniform(-500, 500, (61, 2))
    rows = (f"{5e5 + x},{4.5e6 + y},{'ab'[int(np.hypot(x, y) < 400)]}\n" for x, y in points)
    (tmp_path / "t.csv").write_text("east,north,class\n" + "".join(rows))
    notes = run("fit t.csv").err
    assert "Everything is predicted" in notes
    assert "--scale standard" in notes
    assert "Raise C" not in notes


def test_running_out_of_memory_is_one_line(run, monkeypatch):
    monkeypatch.setattr(fit, "run", lambda _: np.empty(1 << 58))
    assert run("fit t.csv", status=2).err.count("\n") == 1
