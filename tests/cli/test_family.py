"""The four further machines, from a table to their figures and files."""

import csv
import json
import os
import runpy
from pathlib import Path

import numpy as np
import pytest
from sklearn import svm

from svmstudio.cli import main
from tests.cli.running import svmstudio

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(120, 3)).round(3)
Y = (1000 * (np.sin(X[:, 0]) + X[:, 1]) + RANDOM.normal(0, 100, 120)).round(2)


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """In a folder with tables of numbers, with the labels `usual` and `odd`, and with none."""
    monkeypatch.chdir(tmp_path)
    kinds = np.where(np.abs(X).max(axis=1) > 2, "odd", "usual")
    for name, rows in (("train", slice(90)), ("test", slice(90, None))):
        for suffix, label in (("", {"price": Y}), ("-kinds", {"kind": kinds}), ("-bare", {})):
            columns = dict(zip("abc", X.T, strict=True)) | label
            lines = zip(*(values[rows].tolist() for values in columns.values()), strict=True)
            with Path(f"{name}{suffix}.csv").open("w", newline="") as stream:
                csv.writer(stream).writerows([list(columns), *lines])

    def run(command, status=0):
        assert main(command.split()) == status
        out, err = capsys.readouterr()
        return json.loads(out) if "--json" in command else out + err

    return run


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (
            "heart_scale --learner nu-svm --nu 0.5 --gamma auto",
            {"train_accuracy": 229 / 270, "n_support": 145},
        ),
        (
            "mcycle.csv --learner svr --scale standard -C 100 --gamma 2 --epsilon 10",
            {"train_rmse": 22.07, "n_support": 83},
        ),
        (
            "concrete.csv --learner svr --scale standard -C 100 --gamma 0.125 --epsilon 1 "
            "--tol 1e-8",  # One row lies within the default tolerance of the tube's edge.
            {"train_rmse": 4.274, "n_support": 795},
        ),
        (
            "cardio.mat --learner one-class --scale standard --nu 0.5 --gamma auto",
            {"train_roc_area": 0.9352, "n_support": 921},
        ),
    ],
)
def test_the_reference_figures(command, expected, run):
    if "SVMSTUDIO_DATA" not in os.environ:
        pytest.skip("SVMSTUDIO_DATA does not name the folder of real data")
    figures = run(f"fit {os.environ['SVMSTUDIO_DATA']}/{command} --json")
    assert {key: figures[key] for key in expected} == pytest.approx(expected, rel=2e-4)


def test_a_continuous_label_offers_regression(run):
    assert "--learner svr" in run("fit train.csv", status=2)
    assert "--learner svr" in run("fit train.csv --label price", status=2)


def test_a_regression_is_scored_saved_and_repeated(run, capsys):
    files = "-o m.json --script s.py --plot p.csv --report r.html"
    figures = run(f"fit train.csv --test test.csv --learner nu-svr -C 1000 {files} --json")
    peer = svm.NuSVR(C=1000, tol=1e-6).fit(X[:90], Y[:90])
    assert figures["test_r2"] == pytest.approx(peer.score(X[90:], Y[90:]), abs=1e-5)
    assert (figures["train_accuracy"], figures["view"]) == (None, "predicted")
    lines = run("predict m.json test-bare.csv").split()[1:]
    assert list(map(float, lines)) == pytest.approx(peer.predict(X[90:]), abs=0.02)
    assert f"RMSE is {figures['test_rmse']:.5g}" in run("predict m.json test.csv")
    assert np.loadtxt("p.csv", delimiter=",", skiprows=1, usecols=1).tolist() == Y[:90].tolist()
    page = Path("r.html").read_text(encoding="utf-8")
    assert "RMSE" in page
    assert "Accuracy" not in page
    runpy.run_path("s.py")
    assert capsys.readouterr().out.endswith(f"Test R2 {figures['test_r2']:.3f}\n")


def test_the_search_suits_the_targets_scale(run):
    figures = run("tune train.csv --learner svr --folds 3 --grid gamma=0.1,0.3 --json")
    assert figures["best"]["epsilon"] == 100
    assert figures["cv_rmse"] < 0.25 * Y.std()
    fixed = run("tune train.csv --learner svr --folds 2 --epsilon 0.1 -C 9 --gamma 1 --json")
    assert fixed["best"]["epsilon"] == 0.1


def test_a_label_only_judges_a_one_class_model(run):
    bare = run(
        "fit train-bare.csv --test test-bare.csv --learner one-class --nu 0.2 -o m.json --json"
    )
    judged = run(
        "fit train-kinds.csv --test test-kinds.csv --learner one-class --nu 0.2 "
        "--report r.html --json"
    )
    assert bare["dual_objective"] == judged["dual_objective"]
    assert (bare["n_features"], bare["train_accuracy"], bare["test_accuracy"]) == (3, None, None)
    assert bare["train_outlier_share"] <= 0.2
    assert judged["test_roc_area"] > 0.9
    inliers = svm.OneClassSVM(nu=0.2).fit(X[:90]).predict(X[90:]) > 0
    assert (
        run("predict m.json test-kinds.csv").split()[1:]
        == np.where(inliers, "inlier", "outlier").tolist()
    )


def test_an_infeasible_nu_names_the_largest_that_works(run):
    message = run("fit train-kinds.csv --learner nu-svm --nu 0.9", status=2)
    largest = float(message.split("works is ")[1].split(",")[0])
    assert largest == pytest.approx(2 * np.mean(np.abs(X[:90]).max(axis=1) > 2), abs=1e-3)
    assert (
        run(f"fit train-kinds.csv --learner nu-svm --nu {largest} --json")["status"] == "converged"
    )
    assert (
        run("tune train-kinds.csv --learner nu-svm --folds 2 --grid gamma=0.3 --json")["best"]["nu"]
        <= largest
    )


def test_compare_takes_the_flag_that_the_readers_advise(tmp_path, capsys):
    rows = "".join(f"{x},{x * 1.37 + 0.01}\n" for x in range(12))
    (tmp_path / "line.csv").write_text("x,height\n" + rows)
    flags = "--features", "x", "--learner", "svr", "--folds", 2, "--json"
    found = svmstudio(capsys, "compare", tmp_path / "line.csv", *flags).json
    assert {model["learner"] for model in found["models"]} == {"svr"}
