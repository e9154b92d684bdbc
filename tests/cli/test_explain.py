import csv

import numpy as np
import pytest

from tests.cli.running import svmstudio, written


@pytest.fixture
def table(tmp_path):
    """Only `size` and, less so, `shade` bear on the class. Line 4 is mislabelled."""
    random = np.random.default_rng(0)
    lines = ["patient_id,noise,size,shade,class"]
    for row in range(120):
        size, shade = (3.0, 0) if row == 2 else (random.normal(), random.integers(3))
        label = "<=50K" if row == 2 or size + 0.6 * (shade - 1) < 0 else "rich"
        lines.append(f"P{row:03},{random.normal():.3f},{size:.3f},{'rgb'[shade]},{label}")
    return written(tmp_path / "table.csv", *lines)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_the_terms_add_up_to_the_score_that_predict_gives(capsys, table, tmp_path, kernel):
    model = tmp_path / "m.json"
    svmstudio(capsys, "fit", table, f"--kernel {kernel} -o", model)
    found = svmstudio(capsys, "explain", model, table, "--row 3 --feature size --json").json
    assert list(found["importance"]) == ["size", "shade", "noise"]
    assert abs(found["importance"]["noise"]) < 0.05 < found["importance"]["shade"]
    assert [found["errors"][0][key] for key in ("row", "line", "id")] == [3, 4, "P002"]
    rows = svmstudio(capsys, "predict", model, table, "--scores --keep patient_id,3-4").rows
    assert rows[0] == ["prediction", "score", "patient_id", "size", "shade"]
    assert rows[3][2:] == ["P002", "3.000", "r"]
    row = found["row"]
    total = sum(term["term"] for term in row["terms"]) + row["b"]
    assert total == pytest.approx(float(rows[3][1]), abs=1e-9)
    change = row["changes"][0]
    assert (change["feature"], change["prediction"]) == ("size", "<=50K")
    scores = found["effect"]["scores"]["rich"]
    assert scores[5] < 0 < scores[-15]

    noise = table.read_text().splitlines()[3].split(",")[1]
    other = written(tmp_path / "other.csv", "noise,size,shade", f"{noise},{change['other']},r")
    assert svmstudio(capsys, "predict", model, other).rows[1] == ["<=50K"]
    assert "no labels" in svmstudio(capsys, "explain", model, other, "--row 1").err
    said = svmstudio(capsys, "explain", model, table, "--row 3 --plot", tmp_path / "a.svg")
    assert "Row 3, patient_id P002, line 4: <=50K, predicted as rich." in said.out
    assert "no row 999" in svmstudio(capsys, "explain", model, table, "--row 999").err


@pytest.mark.parametrize("view", ["margin", "map", "slice", "components"])
def test_the_stated_agreement_is_that_of_the_plots_numbers(capsys, table, tmp_path, view):
    path = tmp_path / "plot.csv"
    figures = svmstudio(capsys, "fit", table, f"--view {view} --json --plot", path).json
    rows = list(csv.DictReader(path.read_text().splitlines()))
    assert list(rows[0]) == ["row", "x", "y", "class", "prediction", "region"]
    assert (figures["view"], len(rows)) == (view, 120)
    assert figures["view_agreement"] == np.mean([r["region"] == r["prediction"] for r in rows])
    assert figures["train_accuracy"] == np.mean([r["class"] == r["prediction"] for r in rows])
    assert (figures["view_agreement"] >= 0.99) == (view in ("margin", "map"))
    if view == "slice":
        assert float(rows[2]["x"]) == 3.0  # size


def test_classes_are_merged_in_the_test_file_too(capsys, tmp_path):
    lines = [f"{x},{name}" for x, name in enumerate(["<=5", "<=5", "b", "b", "c", "c", "d", "d"])]
    path = written(tmp_path / "t.csv", "x,class", *lines)
    test = written(tmp_path / "u.csv", "x,class", "0,<=5", "2,b", "7,d")
    figures = svmstudio(capsys, "fit", path, "--merge low=<=5,b --merge high=* --json --test", test)
    assert (figures.json["classes"], figures.json["test_accuracy"]) == (["high", "low"], 1)
    assert "no class 'z'" in svmstudio(capsys, "fit", path, "--merge a=b,z").err
    assert "only one class" in svmstudio(capsys, "fit", path, "--merge a=*").err


def test_explain_names_rows_by_the_column_given(capsys, tmp_path):
    lines = [f"{x},{'ab'[x > 3 and x != 7]},{'pq'[x % 2]}" for x in range(10)]
    path, model = written(tmp_path / "t.csv", "x,class,shelf", *lines), tmp_path / "m.json"
    svmstudio(capsys, "fit", path, "--features x --kernel linear -o", model)
    found = svmstudio(capsys, "explain", model, path, "--id shelf --row 8 --json").json
    assert found["row"]["id"] == "q"


def test_a_transposed_file_of_texts_is_read_for_a_model_of_text(capsys, tmp_path):
    texts, kinds = ["win a free prize now", "see you at the lake"] * 3, ["spam", "ham"] * 3
    path = written(tmp_path / "t.csv", "text,class", *map("{},{}".format, texts, kinds))
    turned = written(tmp_path / "u.csv", "name,a,b,c", ",".join(["text", *texts[:3]]))
    svmstudio(capsys, "fit", path, "--text text -o", model := tmp_path / "m.json")
    predicted = svmstudio(capsys, "predict", model, turned, "--transpose").out
    assert predicted.split() == ["prediction", *kinds[:3]]


def test_a_model_of_merged_classes_asks_for_the_same_merge(capsys, tmp_path):
    path = written(tmp_path / "t.csv", "x,class", *(f"{x},{c}" for x, c in enumerate("aabbcccc")))
    model, merge = tmp_path / "m.json", "--merge low=a,b"
    svmstudio(capsys, "fit", path, f"{merge} -o", model)
    assert "give the same --merge" in svmstudio(capsys, "explain", model, path).err
    assert svmstudio(capsys, "explain", model, path, f"{merge} --json").json["errors"] == []


@pytest.mark.parametrize("kernel", ["linear", "poly --degree 1"])
def test_a_regression_is_explained_in_its_targets_units(capsys, tmp_path, kernel):
    X = np.random.default_rng(0).normal(size=(300, 3))
    y = X @ [3, 0, -1] + 50 * (np.arange(300) == 7)
    lines = [",".join(map(str, row)) for row in np.column_stack([X, y])]
    table, model = written(tmp_path / "t.csv", "a,b,c,y", *lines), tmp_path / "m.json"
    svmstudio(capsys, "fit", table, f"--learner svr --kernel {kernel} --epsilon 0.01 -o", model)
    assert "no classes to merge" in svmstudio(capsys, "explain", model, table, "--merge a=1,2").err
    found = svmstudio(capsys, "explain", model, table, "--row 8 --feature c --json").json
    assert (found["importance_of"], list(found["importance"])) == ("rmse", ["a", "c", "b"])
    # A shuffle adds twice the term's variance to the mean squared error.
    before = 50**2 / 300
    rise = np.sqrt(before + 2 * np.var(3 * X[:, 0])) - np.sqrt(before)
    assert found["importance"]["a"] == pytest.approx(rise, rel=0.15)
    assert found["errors"][0]["row"] == 8
    assert found["errors"][0]["residual"] == pytest.approx(50, abs=0.1)
    row = found["row"]
    assert sum(each["term"] for each in row["terms"]) + row["b"] == pytest.approx(row["prediction"])
    assert row["prediction"] == pytest.approx(y[7] - 50, abs=0.1)
    assert [change["feature"] for change in row["changes"]] == ["a", "c", "b"]
    effect = found["effect"]
    assert np.polyfit(effect["values"], effect["scores"]["y"], 1)[0] == pytest.approx(-1, abs=0.02)
    unlabelled = written(tmp_path / "u.csv", "a,b,c", "1,0,0", "0,1,2")
    assert "b plus" in svmstudio(capsys, "explain", model, unlabelled, "--row 1").out


@pytest.mark.parametrize(("label", "measure"), [(",kind", "roc_area"), ("", "verdicts")])
def test_a_one_class_model_is_explained_with_or_without_labels(capsys, tmp_path, label, measure):
    X = np.random.default_rng(0).normal(size=(100, 3)) * [1, 0.01, 0.01]
    X[:5, 0] = [9, 5, 6, 7, 8]
    kinds = [",odd" if row < 5 else ",usual" for row in range(100)] if label else [""] * 100
    lines = [",".join(map(str, row)) + kind for row, kind in zip(X, kinds, strict=True)]
    table, model = written(tmp_path / "t.csv", f"a,b,c{label}", *lines), tmp_path / "m.json"
    svmstudio(capsys, "fit", table, "--learner one-class --nu 0.3 --gamma 0.1 -o", model)
    found = svmstudio(capsys, "explain", model, table, "--row 1 --json").json
    assert (found["importance_of"], next(iter(found["importance"]))) == (measure, "a")
    rows = svmstudio(capsys, "predict", model, table, "--scores").rows[1:]
    f = np.array([float(row[1]) for row in rows])
    outliers = [row + 1 for row in np.argsort(f) if f[row] <= 0 and not (label and row < 5)]
    assert [error["row"] for error in found["errors"]] == outliers
    assert found["row"]["f"] == pytest.approx(f[0])
    assert found["row"]["changes"][0]["prediction"] == "inlier"
