import csv
import json
import runpy

import pytest

from svmstudio.data.tables import write_dataset
from tests.cli.running import svmstudio
from tests.learners.test_probabilities import overlapping


@pytest.fixture
def table(tmp_path):
    write_dataset(tmp_path / "rows.csv", overlapping(70, 20).data)
    return tmp_path / "rows.csv"


def test_a_saved_threshold_decides_the_predictions(table, tmp_path, capsys):
    model, report = tmp_path / "model.json", tmp_path / "report.html"
    flags = "--positive", "b", "--threshold-for", "recall=0.9", "--report", report
    figures = json.loads(svmstudio(capsys, "fit", table, *flags, "-o", model, "--json").out)
    assert figures["positive"] == "B"
    assert "Cross-validated recall 90.0%" in report.read_text(encoding="utf-8")
    lines = svmstudio(capsys, "predict", model, table, "--probabilities").out.splitlines()
    header, *rows = csv.reader(lines)
    assert header == ["prediction", "probability_A", "probability_B"]
    assert all((name == "B") == (float(p) >= figures["threshold"]) for name, _, p in rows)
    assert any(name == "B" and float(p) < 0.5 for name, _, p in rows)
    plain = svmstudio(capsys, "predict", model, table)
    assert plain.out.splitlines()[0] == "prediction"
    assert f"'B' wherever its probability is at least {figures['threshold']:.3g}" in plain.err


def test_the_threshold_is_for_the_rarer_class_and_says_what_it_achieves(tmp_path, capsys):
    write_dataset(tmp_path / "rows.csv", overlapping(20, 70).data)
    said = svmstudio(capsys, "fit", tmp_path / "rows.csv", "--threshold-for", "recall=0.9").err
    assert "for class 'A'" in said
    assert "recall 90.0%, precision" in said


def test_what_cannot_be_done_is_refused_with_the_remedy(table, tmp_path, capsys):
    assert "Use one of 'A'" in svmstudio(capsys, "fit", table, "--positive", "C").err
    svmstudio(capsys, "fit", table, "-o", tmp_path / "model.json")
    refused = svmstudio(capsys, "predict", tmp_path / "model.json", table, "--probabilities")
    assert "--probability" in refused.err
    assert not refused.out


@pytest.mark.parametrize("learner", ["logistic", "svm", "perceptron"])
def test_the_script_has_the_threshold(learner, table, tmp_path, capsys):
    flags = "--learner", learner, "--threshold", 0.15, "--script", tmp_path / "fit.py", "--json"
    expected = svmstudio(capsys, "fit", table, *flags).json["train_accuracy"]
    script = runpy.run_path(str(tmp_path / "fit.py"))
    model, X = script["model"], script["X"]
    assert ((script["predict"](X) == 1) == (model.predict_proba(X)[:, 1] >= 0.15)).all()
    if learner == "logistic":  # The others are calibrated on other folds.
        assert model.score(X, script["y"]) == pytest.approx(expected)
