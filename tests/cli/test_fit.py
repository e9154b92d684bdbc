import json
import math
from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVC

from svmstudio import load_model
from svmstudio.base.parameters import Settings, effective
from svmstudio.svm import training
from svmstudio.svm.loading import read_model
from svmstudio.svm.report import Status
from svmstudio.svm.settings import SVM_PARAMETERS
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document
from svmstudio.workspace.project import save_project
from tests.cli.running import svmstudio, written


@pytest.fixture
def pair(tmp_path):
    return written(tmp_path / "pair.csv", "x,y,class", "0,0,A", "2,0,B")


@pytest.fixture
def xor(tmp_path):
    return written(tmp_path / "xor.csv", "x,y,class", "0,0,A", "5,,A", "1,1,A", "0,1,B", "1,0,B")


def saved_model(capsys, data, flags=""):
    path = data.with_name("model.json")
    assert svmstudio(capsys, "fit", data, flags, "-o", path).status == 0
    return read_model(path)


def test_json_is_one_object_with_the_hand_worked_values(capsys, pair):
    assert svmstudio(capsys, "fit", pair, "--kernel linear -C 10 --json").json == {
        "learner": "svm",
        "n_samples": 2,
        "n_features": 2,
        "skipped_rows": 0,
        "classes": ["A", "B"],
        "status": "converged",
        "n_support": 2,
        "train_accuracy": 1.0,
        "dual_objective": pytest.approx(0.5),
        "duality_gap": pytest.approx(0, abs=1e-9),
        "w": pytest.approx([1, 0]),
        "b": pytest.approx(-1),
    }


@pytest.mark.parametrize("scale", ["none", "standard", "minmax"])
def test_w_and_b_are_in_the_units_of_the_data(capsys, tmp_path, scale):
    data = written(tmp_path / "d.csv", "x,y,class", "3000,5,B", "1000,5,A")
    result = svmstudio(capsys, "fit", data, "--kernel linear -C inf --json --scale", scale).json
    assert [*result["w"], result["b"]] == pytest.approx([0.001, 0, -2])


def test_only_a_two_class_linear_model_has_w(capsys, pair, tmp_path):
    three = written(tmp_path / "d.csv", "x,y,class", "0,0,10", "2,0,9", "0,2,2")
    result = svmstudio(capsys, "fit", three, "--kernel linear --json").json
    assert result["classes"] == ["2", "9", "10"]
    assert not {"w", "b"} & {*result, *svmstudio(capsys, "fit", pair, "--json").json}


def test_the_summary_for_people(capsys, pair):
    lines = svmstudio(capsys, "fit", pair, "--kernel linear -C 10").out.splitlines()
    assert {"Support vectors 2 (0 bounded)", "Margin width 2", "w[x] 1", "b -1"} <= {
        " ".join(line.split()) for line in lines
    }


@pytest.mark.parametrize(
    ("flags", "peer"),
    [
        ("", {}),
        ("--kernel poly", {"kernel": "poly", "coef0": 1}),
        ("--kernel poly --degree 2 --coef0 0", {"kernel": "poly", "degree": 2}),
        ("--kernel sigmoid --gamma 0.01", {"kernel": "sigmoid", "gamma": 0.01}),
        ("--sigma 2 -C 3", {"gamma": 0.125, "C": 3}),
        ("--class-weight balanced", {"class_weight": "balanced"}),
        ("--class-weight <=5=4,>5=0.5", {"class_weight": {"<=5": 4, ">5": 0.5}}),
    ],
)
def test_flags_and_defaults_mean_what_they_do_in_scikit_learn(capsys, tmp_path, flags, peer):
    X = np.random.default_rng(0).normal(size=(60, 2)) * 2
    y = np.where(X[:, 0] + np.random.default_rng(1).normal(size=60) > 1, "<=5", ">5")
    rows = (f"{a!r},{b!r},{label}" for (a, b), label in zip(X.tolist(), y, strict=True))
    model = saved_model(
        capsys, written(tmp_path / "d.csv", "a,b,class", *rows), flags + " --tol 1e-7"
    )
    expected = SVC(tol=1e-7, **peer).fit(X, y).decision_function(X)
    np.testing.assert_allclose(model.decision_function(X), expected, atol=1e-4)


def test_missing_values_are_counted_or_imputed(capsys, xor):
    dropped = svmstudio(capsys, "fit", xor, "--json")
    imputed = svmstudio(capsys, "fit", xor, "--json --missing impute").json
    assert (dropped.json["n_samples"], dropped.json["skipped_rows"]) == (4, 1)
    assert "line 3" in dropped.err
    assert (imputed["n_samples"], imputed["skipped_rows"]) == (5, 0)


def test_a_test_file_is_matched_by_name(capsys, pair, tmp_path):
    test = written(tmp_path / "t.csv", "class,y,x", "B,0,5", "B,9,-1", "A,9,0", "C,0,0")
    result = svmstudio(capsys, "fit", pair, "--kernel linear --json --test", test)
    assert result.json["test_accuracy"] == 0.5


def test_a_project_supplies_its_settings_and_its_test_points(capsys, tmp_path):
    settings = Settings(kernel="linear", C=math.inf, coef0=1.0)
    document = Document.of_points([(0, 0), (2, 0), (9, 0)], [0, 1, 0], settings)
    project = tmp_path / "p.svmstudio"
    save_project(edits.mark_test(document, [2]), project)
    result = svmstudio(capsys, "fit", project, "--json --plot", tmp_path / "p.svg").json
    assert (result["n_samples"], result["test_accuracy"]) == (2, 0)
    assert result["b"] == pytest.approx(-1)
    assert svmstudio(capsys, "fit", project, "--json -C 0.1").json["b"] == pytest.approx(-0.2)
    changed = saved_model(capsys, project, "--kernel poly --loss squared_hinge --multiclass ovr")
    wanted = settings | {"kernel": "poly", "loss": "squared_hinge", "multiclass": "ovr"}
    assert changed.settings == effective(SVM_PARAMETERS, wanted)


def test_not_separable_is_exit_3_and_names_the_lines(capsys, xor, tmp_path):
    outcome = svmstudio(capsys, "fit", xor, "--kernel linear -C inf --json -o", tmp_path / "m")
    assert (outcome.status, outcome.out) == (3, "")
    assert "not separable" in outcome.err
    assert "lines 2, 4, 5 and 6" in outcome.err
    assert not (tmp_path / "m").exists()


def test_not_converged_is_exit_3_and_saves_no_model(capsys, pair, tmp_path, monkeypatch):
    def out_of_budget(*arguments, train=training.Trainer.fit, **options):
        fit = train(*arguments, **options)
        (machine,) = fit.machines
        report = replace(machine.report, status=Status.NOT_CONVERGED)
        return replace(fit, machines=(replace(machine, report=report),))

    monkeypatch.setattr(training.Trainer, "fit", out_of_budget)
    outcome = svmstudio(capsys, "fit", pair, "--json -o", tmp_path / "m")
    assert (outcome.status, json.loads(outcome.out)["status"]) == (3, "not converged")
    assert Status.NOT_CONVERGED.explanation in outcome.err
    assert not (tmp_path / "m").exists()


@pytest.mark.parametrize(
    ("rows", "flags", "remark"),
    [
        (["1,1,A", "1,1,B"], "", "no boundary"),
        (["0,0,A", "0.2,0,B", "0.2,0.1,B"], "", "C is too small"),
        (["0,0,A", "2000,0.1,B"], "", "Use --scale standard"),
        (["0,0,A", "2,0,B"], "--degree 2", "--degree has no effect"),
    ],
)
def test_remarks_go_to_standard_error(capsys, tmp_path, rows, flags, remark):
    data = written(tmp_path / "d.csv", "x,y,class", *rows)
    outcome = svmstudio(capsys, "fit", data, "--kernel linear --json", flags)
    assert outcome.json["status"] == "converged"
    assert remark in outcome.err


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-C 0", "positive"),
        ("-C nan", "positive"),
        ("-C ten", "not a number"),
        ("--gamma -1", "gamma"),
        ("--sigma 0", "sigma"),
        ("--gamma 1 --sigma 1", "not allowed"),
        ("--kernel poly --degree 1000", "degree"),
        ("--class-weight heavy", "balanced"),
        ("--class-weight A=1.2.3", "balanced"),
        ("--class-weight C=2", "not a class"),
        ("--plot figure.bmp", "svg"),
        ("-o absent/model.json", "no such folder"),
        ("-o .", "is a folder"),
        ("-o pair.csv", "twice"),
        ("--test absent.csv", "absent.csv"),
    ],
)
def test_bad_usage_is_exit_2(capsys, pair, monkeypatch, flags, cause):
    monkeypatch.chdir(pair.parent)
    outcome = svmstudio(capsys, "fit", pair, flags)
    assert (outcome.status, outcome.out) == (2, "")
    assert cause in outcome.err.splitlines()[-1].lower()
    assert pair.read_text().startswith("x,y,class")


def test_the_figure_and_the_report(capsys, tmp_path):
    rows = (f"{i / 7},{i % 4},{i % 3},{'AB'[i > 9]}" for i in range(20))
    data = written(tmp_path / "d.csv", "a,b,c,class", *rows)
    figure, report = tmp_path / "f.pdf", tmp_path / "r.html"
    outcome = svmstudio(capsys, "fit", data, "-C 7 --json --plot", figure, "--report", report)
    assert outcome.json["n_samples"] == 20
    assert figure.read_bytes().startswith(b"%PDF")
    assert "d.csv -C 7 --json --plot" in report.read_text(encoding="utf-8")


def test_the_saved_model_is_the_public_one(capsys, pair):
    saved_model(capsys, pair, "--kernel linear -C 10")
    model = load_model(str(pair.with_name("model.json")))
    assert model.predict([[0, 9], [3, 9]]).tolist() == ["A", "B"]
    assert model.decision_function([[0, 9], [3, 9]]) == pytest.approx([-1, 2])
