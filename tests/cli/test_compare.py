import json
import shlex

import pytest

from svmstudio.cli import main
from svmstudio.cli.model_options import flag_of
from svmstudio.data.tables import write_dataset
from tests.analysis.examples import moons


@pytest.fixture
def compare(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_dataset(tmp_path / "train.csv", moons(60, noise=0.1))
    write_dataset(tmp_path / "test.csv", moons(40, seed=1))

    def run(flags, status=0):
        try:
            found = main(["compare", "train.csv", "--folds", "3", *flags.split()])
        except SystemExit as refusal:
            found = refusal.code
        assert found == status
        return capsys.readouterr()

    return run


def test_the_json_lists_the_models_best_first_and_the_files_are_written(compare, tmp_path):
    files = "-o board.csv --plot board.svg --report board.html"
    result = json.loads(compare(f"--learners majority,lda,knn --test test.csv --json {files}").out)
    models = result["models"]
    assert [model["learner"] for model in models] == ["knn", "lda", "majority"]
    assert models[0].keys() >= {"name", "settings", "cv_balanced_accuracy", "cv_spread", "seconds"}
    assert (models[2]["cv_accuracy"], models[2]["test_accuracy"]) == (0.5, 0.5)
    assert sum(model["preferred"] for model in models) == 1
    assert len((tmp_path / "board.csv").read_text(encoding="utf-8").splitlines()) == 4
    assert "Majority class" in (tmp_path / "board.svg").read_text(encoding="utf-8")
    page = (tmp_path / "board.html").read_text(encoding="utf-8")
    assert "<th>Majority class</th><td>50.0% ± 0.0</td>" in page
    assert "has a fair one" in page


def test_the_printed_flags_train_the_same_model(compare, capsys):
    lines = compare("--learners svm --test test.csv").out.splitlines()
    (line,) = (line for line in lines if "Polynomial" in line)
    flags = shlex.split(line[line.index("--") :])
    assert main(["fit", "train.csv", "--test", "test.csv", "--json", *flags]) == 0
    assert f" {json.loads(capsys.readouterr().out)['test_accuracy']:.1%} " in line


def test_a_model_without_the_metric_is_listed_last(compare):
    models = json.loads(compare("--learners perceptron,lda --metric log-loss --json").out)["models"]
    assert [model["cv_log_loss"] is None for model in models] == [False, True]


def test_a_regression_is_compared_with_its_baseline(compare):
    models = json.loads(compare("--label x2 --metric mae --json").out)["models"]
    assert {model["learner"] for model in models} == {"svr", "mean"}


@pytest.mark.parametrize(
    ("task", "key"), [("--label x2 --metric rmse", "rmse"), ("--learners one-class", "accuracy")]
)
def test_other_tasks_have_the_test_score_of_fit(compare, capsys, task, key):
    best = json.loads(compare(f"{task} --test test.csv --json").out)["models"][0]
    names = ("learner", "kernel", "C", "gamma", "degree", "nu", "epsilon", "scale")
    flags = [f"{flag_of(n)}={v}" for n, v in best["settings"].items() if n in names]
    label = task.split()[:2] * task.startswith("--label")
    assert main(["fit", "train.csv", "--test", "test.csv", "--json", *flags, *label]) == 0
    assert json.loads(capsys.readouterr().out)[f"test_{key}"] == pytest.approx(best[f"test_{key}"])


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--learners svm,boost", "'boost' is not a learner"),
        ("--learners perceptron --metric log-loss", "needs probabilities"),
        ("--learners lda --metric rmse", "cannot score"),
        ("--folds 1", "cannot be 1"),
        ("-o train.csv", "twice"),
    ],
)
def test_what_cannot_be_done_is_refused(compare, flags, message):
    assert message in compare(flags, 2).err
