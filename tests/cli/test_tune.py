import html
import json
import re
import shlex

import numpy as np
import pytest

from svmstudio import load_model
from svmstudio.base.parameters import Settings
from svmstudio.cli import main
from svmstudio.data.tables import write_dataset
from svmstudio.workspace.document import Document
from svmstudio.workspace.project import save_project
from tests.analysis.examples import blobs, dataset, moons

SMALL = ("--grid", "C=0.1,1,10", "--grid", "gamma=0.1,1,10")


@pytest.fixture
def table(tmp_path):
    write_dataset(tmp_path / "my moons.csv", moons())
    return tmp_path / "my moons.csv"


@pytest.fixture
def tune(capsys):
    def run(*words, status=0):
        try:
            assert main(["tune", *map(str, words)]) == status
        except SystemExit as refusal:
            if refusal.code != status:
                raise
        return capsys.readouterr()

    return run


def test_svmguide1_reaches_the_guides_accuracy_with_no_option(data_dir, tune):
    out, _ = tune(data_dir / "svmguide1", "--test", data_dir / "svmguide1.t", "--json")
    assert json.loads(out)["test_accuracy"] >= 0.965


def test_the_seed_alone_decides_the_result(table, tune):
    alone, together, reseeded = (
        tune(table, *SMALL, "--json", *words).out
        for words in (["--jobs", 1], ["--jobs", 3], ["--seed", 1])
    )
    assert alone == together != reseeded


def test_the_printed_flags_make_fit_train_the_saved_model(table, tune, tmp_path):
    out, _ = tune(table, *SMALL, "-o", tmp_path / "tuned.json", "--plot", tmp_path / "map.svg")
    flags = re.search(r"^Best +(.*)$", out, re.MULTILINE)[1].split()
    assert flags[-2:] == ["--scale", "standard"]
    assert main(["fit", str(table), *flags, "-o", str(tmp_path / "fitted.json")]) == 0
    tuned, fitted = (load_model(tmp_path / name) for name in ("tuned.json", "fitted.json"))
    assert np.array_equal(tuned.decision_function(moons().X), fitted.decision_function(moons().X))
    assert "<svg" in (tmp_path / "map.svg").read_text()


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["-C", 7], {"C": 7}),
        (["--sigma", 0.5], {"gamma": 2}),
        (["-C", "inf", "--gamma", 20], {"C": "inf", "gamma": 20}),
        (["--kernel", "poly", "--degree", 2], {"degree": 2, "coef0": 1}),
        (["--kernel", "linear"], {"gamma": None}),
    ],
)
def test_a_given_number_is_kept_fixed(table, tune, words, expected):
    assert expected.items() <= json.loads(tune(table, *words, "--json").out)["best"].items()


def test_the_edge_of_the_grid_is_noted_beside_the_json(table, tune):
    out, err = tune(table, "--grid", "C=0.001,0.01,1", "--gamma", 1, "--json")
    assert json.loads(out)["on_edge"]
    assert "edge of the grid, at the largest C" in err


def test_balanced_accuracy_finds_a_model_that_sees_the_rare_class(tmp_path, tune):
    write_dataset(tmp_path / "rare.csv", blobs([190, 10], apart=1))
    words = (tmp_path / "rare.csv", *SMALL, "--class-weight", "balanced", "--json")
    plain, balanced = (
        json.loads(tune(*words, "--metric", m).out) for m in ("accuracy", "balanced")
    )
    assert balanced["cv_accuracy"] < plain["cv_accuracy"]
    assert balanced["cv_balanced_accuracy"] > 0.55


def test_a_projects_test_points_are_scored_and_take_no_part_in_the_search(tmp_path, tune):
    data, is_test = moons(), np.arange(120) % 4 == 0
    results = []
    for y in (data.y, np.where(is_test, 1 - data.y, data.y)):
        document = Document.of_data(dataset(data.X, y), Settings(scale="minmax"), is_test=is_test)
        save_project(document, tmp_path / "work.svmstudio")
        results.append(json.loads(tune(tmp_path / "work.svmstudio", *SMALL, "--json").out))
    assert sum(result.pop("test_accuracy") for result in results) == pytest.approx(1)
    assert results[0] == results[1]
    assert results[0]["best"]["scale"] == "minmax"


def test_the_reports_command_writes_the_same_report(table, tune, tmp_path):
    report = tmp_path / "report.html"
    tune(table, *SMALL, "--folds", 3, "--report", report)
    page = report.read_text(encoding="utf-8")
    assert "The best of 9 settings" in page
    assert "3 stratified folds" in page
    report.unlink()
    tune(*shlex.split(html.unescape(re.search("<pre>(.*)</pre>", page)[1]))[2:])
    assert report.read_text(encoding="utf-8") == page


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["--folds", 1], 2, "Use 2 or more"),
        (["--jobs", 0], 2, "Use 1 or more"),
        (["--grid", "C"], 2, "like C=1,10,100"),
        (["--grid", "degree=2"], 2, "Give values for C or gamma"),
        (["--grid", "C=1", "-C", 2], 2, "both fixed and given"),
        (["--plot", "map.bmp"], 2, "map.bmp"),
        (["--kernel", "linear", "-C", "inf"], 3, "no optimum"),
    ],
)
def test_a_failure_is_one_message_and_no_result(table, tune, words, status, message):
    out, err = tune(table, *words, status=status)
    assert out == ""
    assert message in err


def test_a_class_of_one_point_is_named(tmp_path, tune):
    write_dataset(tmp_path / "five.csv", blobs([4, 1]))
    assert "class B (1 point)" in tune(tmp_path / "five.csv", status=2).err
