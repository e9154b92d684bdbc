"""Text, sequences, trees and Gram matrices, from their files to predictions."""

import json
import runpy

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from svmstudio import kernel_function, load_model, load_table
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings
from svmstudio.data import samples
from svmstudio.data.folds import make_folds
from svmstudio.data.tables import load_dataset, write_dataset
from svmstudio.learners import LEARNERS, learner_for, train
from svmstudio.workspace.document import Document
from svmstudio.workspace.project import load_project, save_project
from tests.analysis.examples import splits
from tests.cli.running import svmstudio, written

MESSAGES = samples.messages()
SAMPLES = {"text": MESSAGES, "dna": samples.motifs(), "trees": samples.attachments()}


@pytest.fixture
def files(tmp_path):
    for name, data in SAMPLES.items():
        write_dataset(tmp_path / f"{name}.csv", data)
    rows = zip(MESSAGES.X[:, 0], MESSAGES.y, strict=True)
    lines = (f'{100 * len(text)},{"ab"[len(text) % 2]},"{text}",{y}' for text, y in rows)
    written(tmp_path / "mixed.csv", "size,parity,body,class", *lines)
    return tmp_path


def test_the_sms_figures(data_dir, tmp_path, capsys):
    lines = (data_dir / "sms.tsv").read_text("utf-8").split("\n")[:-1]
    first, rest = written(tmp_path / "a.tsv", *lines[:4000]), written(tmp_path / "b", *lines[4000:])
    model = tmp_path / "model.json"
    figures = svmstudio(capsys, "fit --json", first, "--test", rest, "-o", model).json
    assert figures["n_samples"] == 4000
    assert figures["test_accuracy"] * 1574 == pytest.approx(1553)  # 98.67%
    assert len(json.loads(model.read_text())["scaling"]["vocabularies"][0]["terms"]) == 7331
    labels, texts = zip(*(line.split("\t") for line in lines[4000:]), strict=True)
    rows = svmstudio(capsys, "predict", model, written(tmp_path / "raw.txt", *texts)).rows
    assert sum(row[0] == label for row, label in zip(rows[1:], labels, strict=True)) == 1553
    assert (load_model(model).predict(texts) == labels).sum() == 1553
    why = svmstudio(capsys, "explain --json --row 1", model, written(rest, *lines[:50])).json
    assert "txt" in why["telling_terms"]["spam"]
    assert why["row"]["f"] == pytest.approx(load_model(model).decision_function([lines[0][4:]])[0])


@pytest.mark.parametrize(("length", "errors"), [(3, 9), (4, 6), (5, 2)])
def test_the_promoter_figures(data_dir, length, errors):
    data = load_dataset(data_dir / "promoters.data").dataset
    settings, wrong = Document.of_data(data).settings | {"C": 10, "length": length}, 0
    assert settings["kernel"] == "spectrum"
    for row in range(106):
        predictor = train(data.take(np.arange(106) != row), settings)
        wrong += (
            predictor.classes[predictor.classify(data.X[[row]])[0]] != data.classes[data.y[row]]
        )
    assert wrong == errors


def test_each_fold_learns_its_own_vocabulary():
    folds, ours = make_folds(MESSAGES), np.empty(len(MESSAGES))
    for training, held_out in splits(folds):
        fitted = train(MESSAGES.take(training), Settings(kernel="linear", tol=1e-8))
        ours[held_out] = fitted.scores(MESSAGES.X[held_out])[:, 0]
    peer = make_pipeline(TfidfVectorizer(), SVC(kernel="linear", tol=1e-8))
    options = {"cv": splits(folds), "method": "decision_function"}
    assert_allclose(
        ours, cross_val_predict(peer, MESSAGES.X[:, 0], MESSAGES.y, **options), atol=1e-5
    )


@pytest.mark.parametrize(
    "name", [n for n, each in LEARNERS.items() if each.task == "classification"]
)
def test_every_learner_takes_text(name):
    settings = Settings(learner=name, kernel="linear", lsa=5 * (name in ("lda", "knn")))
    predictor = learner_for(settings).fit(MESSAGES, settings, Monitor())
    accuracy = np.mean(predictor.classify(MESSAGES.X) == MESSAGES.y)
    assert accuracy == 0.5 if name == "majority" else accuracy > 0.7


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("text", "--terms pairs"),
        ("text", "--terms characters --kernel cosine"),
        ("text", "--lsa 5 --kernel laplacian"),
        ("text", "--kernel formula --formula exp(-gamma*sqdist)+dot"),
        ("mixed", "--text body --scale standard"),
        ("mixed", "--features parity,body"),
        ("dna", "--length 4"),
        ("dna", "--kernel subsequence --length 2 --decay 0.3"),
        ("dna", "--kernel rbf"),
        ("trees", ""),
    ],
)
def test_the_model_file_and_the_script_give_the_same_scores(name, flags, files, capsys):
    table, model, script = files / f"{name}.csv", files / "model.json", files / "script.py"
    outcome = svmstudio(
        capsys, "fit --json --tol 1e-7", flags, table, "-o", model, "--script", script
    )
    accuracy, theirs = outcome.json["train_accuracy"], runpy.run_path(str(script))
    scores = load_model(model).decision_function(theirs["X"])
    assert_allclose(scores, theirs["model"].decision_function(theirs["X"]), atol=1e-3)
    capsys.readouterr()
    predictions = [row[0] for row in svmstudio(capsys, "predict", model, table).rows[1:]]
    assert np.mean(predictions == np.array(theirs["table"].classes)[theirs["y"]]) == accuracy
    assert "takes only numbers" in svmstudio(capsys, "export --to c", model, files / "m.c").err


def test_a_regression_and_an_outline_take_text(files, capsys):
    rows = (f'"{text}",{len(text) / 7:.2f}' for text in MESSAGES.X[:, 0])
    table, plot = written(files / "sizes.csv", "body,size", *rows), files / "plot.csv"
    flags = "fit --json --learner svr -C 100 --epsilon 0.01 --plot"
    assert svmstudio(capsys, flags, plot, table).json["train_rmse"] < 0.02
    outline = svmstudio(capsys, "fit --json --learner one-class", files / "text.csv")
    assert (outline.json["n_features"], "read as text" in outline.err) == (1, True)


def test_text_joins_other_features_only_when_asked(files):
    assert "body" not in load_table(files / "mixed.csv").columns
    table = load_table(files / "mixed.csv", text="body")
    assert table.columns == ["size", "parity=a", "parity=b", "body"]
    assert table.X[0].tolist() == [4000, 1, 0, MESSAGES.X[0, 0]]


@pytest.mark.parametrize("name", SAMPLES)
def test_a_project_keeps_its_strings_and_can_be_tuned_and_reported(name, files, capsys):
    data = load_dataset(files / f"{name}.csv").dataset
    assert data.features == SAMPLES[name].features
    save_project(Document.of_data(data), project := files / "p.svmstudio")
    assert load_project(project).data.X.tolist() == SAMPLES[name].X.tolist()
    report = files / "report.html"
    assert (
        svmstudio(capsys, "tune --json --folds 3", project, "--report", report).json["cv_accuracy"]
        > 0.8
    )
    assert ("Most telling terms" in report.read_text()) == (name != "trees")


@pytest.mark.parametrize(
    "texts",
    [
        ['"Never closed, she said', "one more, and the last one here"],
        ['"Opened here, then', 'closed over here, as if in a pair"'],
        ['"Hi" she said, and then left', 'a 5" nail, or two'],
    ],
)
def test_a_stray_quote_loses_no_row(texts, tmp_path):
    texts = [*texts, "plain words, nothing else", "and yet more plain words"]
    path = written(tmp_path / "t.tsv", *(f"{'ab'[n % 2]}\t{text}" for n, text in enumerate(texts)))
    assert load_table(path).X[:, 0].tolist() == texts


def test_quotes_that_are_meant_still_enclose_tabs_and_lines(tmp_path):
    texts = ["one two\nthree four five", 'one "two"\tthree four five', *MESSAGES.X[:30, 0]]
    cells = (text.replace('"', '""') for text in texts)
    path = written(tmp_path / "t.tsv", *(f'{"ab"[n % 2]}\t"{c}"' for n, c in enumerate(cells)))
    assert load_table(path).X[:, 0].tolist() == texts


@pytest.mark.parametrize("title", ["s{n} {c}", "s{n}|{c}", "s{n} length=8 class={c}", "{c}_{n}"])
def test_fasta(title, tmp_path):
    records = (
        f">{title.format(n=n, c=('up', 'down')[n % 2])}\nacgt\nAC{'GT'[n % 2]}A\n" for n in range(6)
    )
    table = load_table(written(tmp_path / "s.fa", *records))
    assert table.X[:, 0].tolist() == ["ACGTACGA", "ACGTACTA"] * 3
    assert [table.classes[y] for y in table.y] == ["up", "down"] * 3


@pytest.mark.parametrize(
    ("lines", "flags", "words"),
    [
        (["a\t" + "word " * 20_001, *["b\tsome words"] * 2, "a\tx y z"], "--text 2", "100,000"),
        (
            [f"{'ab'[n % 2]}\t(S (A x{n}) (B y))" for n in range(12)] + ["a\t(S (A x)"],
            "",
            "line 13",
        ),
        (["class,x,y", "a,1,2", "b,3,5", "a,0,0"], "--kernel spectrum", "column of sequences"),
        (["class,x,y", "a,1,2", "b,3,5", "a,0,0"], "--kernel precomputed", "not a Gram matrix"),
        (["class,t", "a,x", "b,y", "a,z"], "--text t", "no word of two letters"),
    ],
)
def test_what_cannot_be_used_is_refused(lines, flags, words, tmp_path, capsys):
    outcome = svmstudio(capsys, "fit", written(tmp_path / "t.txt", *lines), flags)
    assert outcome.status != 0
    assert words in outcome.err


@pytest.mark.parametrize("form", ["csv", "libsvm"])
def test_a_gram_matrix_gives_what_its_kernel_gives(form, tmp_path, capsys):
    X = np.random.default_rng(0).normal(size=(60, 2))
    K, y = rbf_kernel(X, X[:40], gamma=1), (X.prod(axis=1) > 0).astype(int)

    def line(row):
        if form == "csv":
            return ",".join([*map(str, K[row]), "ab"[y[row]]])
        values = (f"{column + 1}:{value}" for column, value in enumerate(K[row]))
        return " ".join([str(y[row]), f"0:{row + 1 if row < 40 else '?'}", *values])

    gram, test = written(tmp_path / "k", *map(line, range(40))), tmp_path / "t"
    written(test, *map(line, range(40, 60)))
    points = written(
        tmp_path / "p", *(f"{a},{b},{'ab'[c]}" for (a, b), c in zip(X[:40], y, strict=False))
    )
    script = tmp_path / "s.py"
    fit = svmstudio(
        capsys, "fit --json --kernel precomputed", gram, "--test", test, "--script", script
    )
    peer = SVC(kernel=kernel_function("rbf", gamma=1)).fit(X[:40], y[:40])
    assert fit.json["test_accuracy"] == peer.score(X[40:], y[40:])
    tuned = svmstudio(capsys, "tune --json -C 1 --kernel precomputed", gram).json
    plain = svmstudio(capsys, "tune --json -C 1 --gamma 1 --scale none", points).json
    assert tuned["cv_accuracy"] == plain["cv_accuracy"]
    assert runpy.run_path(str(script))["model"][-1].n_support_.sum() == fit.json["n_support"]


def test_a_formula_implies_its_kernel(tmp_path, capsys):
    xor = written(tmp_path / "xor.csv", "x,y,class", "1,1,a", "-1,-1,a", "1,-1,b", "-1,1,b")
    outcome = svmstudio(capsys, "fit --formula dot^2", xor)
    assert "Formula" in outcome.out
    assert "100%" in outcome.out
