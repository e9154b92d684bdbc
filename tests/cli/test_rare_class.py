"""What the commands say where accuracy hides a class."""

import re

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score

from svmstudio import load_model
from tests.cli.running import svmstudio, written

RANDOM = np.random.default_rng(0)
IS_ILL = np.arange(300) % 20 == 0
X = RANDOM.normal(size=(300, 2)) + np.outer(IS_ILL, [1.8, 0])
CLASSES = np.where(IS_ILL, "ill", "well")


def table_of(path, X):
    rows = zip(X.tolist(), CLASSES, strict=True)
    lines = (f"p{row // 3},{a!r},{b!r},{name}" for row, ((a, b), name) in enumerate(rows))
    return written(path, "patient,marker,noise,class", *lines)


@pytest.fixture
def table(tmp_path):
    return table_of(tmp_path / "table.csv", X)


@pytest.mark.parametrize("command", ["fit", "tune -C 1 --gamma 0.5"])
def test_the_rare_rows_that_are_found_are_counted(capsys, table, tmp_path, command):
    model = tmp_path / "m.json"
    flags = "--ignore patient --class-weight balanced -o"
    said = svmstudio(capsys, command, table, flags, model, "--test", table)
    alarms = load_model(model).predict(X) == "ill"
    counts = f"{alarms[IS_ILL].sum()} of 15 found, with {alarms[~IS_ILL].sum()} false alarms"
    assert re.search(f"Test, class ill +{counts}", said.out)


def test_tune_warns_of_accuracy_and_tests_by_the_chosen_metric(capsys, table, tmp_path):
    words = "tune", table, "--ignore patient -C 1 --gamma 0.5 --test", table
    assert "the largest class scores 95.0%" in svmstudio(capsys, *words).err
    said = svmstudio(capsys, *words, "--metric balanced --json -o", model := tmp_path / "m.json")
    assert "largest class" not in said.err
    expected = balanced_accuracy_score(CLASSES, load_model(model).predict(X))
    assert said.json["test_balanced_accuracy"] == pytest.approx(expected)


def test_a_model_that_finds_none_still_shows_its_telling_feature(capsys, table, tmp_path):
    model = tmp_path / "m.json"
    svmstudio(capsys, "fit", table, "--ignore patient --class-weight ill=8 -C 0.001 -o", model)
    assert set(load_model(model).predict(X)) == {"well"}
    found = svmstudio(capsys, "explain", model, table, "--json").json
    assert found["importance_of"] == "roc_area"
    assert found["importance"]["marker"] > 0.2 > abs(found["importance"]["noise"])


def test_standardising_is_advised_where_it_only_ranks_better(capsys, tmp_path):
    table = table_of(tmp_path / "wide.csv", X * [1, 1000])
    said = svmstudio(capsys, "fit", table, "--ignore patient --class-weight ill=8 -C 0.001")
    assert "Standardising is advised. Cross-validated ROC area would rise" in said.err


def test_a_rows_reasons_follow_the_threshold(capsys, table, tmp_path):
    model, flags = tmp_path / "m.json", "--ignore patient --class-weight balanced"
    assert "undoes the class weights" in svmstudio(capsys, "fit", table, flags, "--probability").err
    assert "undoes" not in svmstudio(capsys, "fit", table, flags, "--threshold 0.03 -o", model).err
    said, saved = svmstudio(capsys, "explain", model, table, "--row 1").out, load_model(model)
    assert f"P(ill) = {saved.predict_proba(X)[0, 0]:.3g}, and the threshold is 0.03." in said
    cut = float(re.search(r"Above (\S+) it says 'well'", said)[1].replace("−", "-"))
    assert np.array_equal(saved.decision_function(X) > cut, saved.predict(X) == "well")
    assert not np.array_equal(saved.decision_function(X) > 0, saved.predict(X) == "well")


def test_the_report_names_the_groups(capsys, table, tmp_path):
    page = tmp_path / "r.html"
    svmstudio(capsys, "fit", table, "--groups patient --report", page, "--test", table)
    assert "100 of patient, each kept in one fold" in page.read_text(encoding="utf-8")


def test_tune_chooses_a_threshold_for_its_best_as_fit_would(capsys, table):
    flags = "--ignore patient --scale standard --gamma 0.5 --threshold-for recall=0.8 --json"
    tuned = svmstudio(capsys, "tune", table, flags, "--grid C=1,10 --metric roc").json
    fitted = svmstudio(capsys, "fit", table, flags, f"-C {tuned['best']['C']}").json
    assert (tuned["positive"], tuned["threshold"]) == ("ill", fitted["threshold"])
    assert tuned["threshold"] < 0.5


def test_compare_weights_the_classes(capsys, table):
    def score(*flags):
        words = "--ignore patient --learners logistic --metric balanced --json"
        (model,) = svmstudio(capsys, "compare", table, words, *flags).json["models"]
        return model["cv_balanced_accuracy"]

    assert score("--class-weight balanced") > score() + 0.1
