from dataclasses import replace

import numpy as np
import pytest

from svmstudio.data.tables import load_dataset
from svmstudio.workspace.document import Document
from svmstudio.workspace.project import save_project
from tests.cli.running import svmstudio, written

ROWS = ["size,mass,deck,class", "0,1,1,A", "1,1,2,A", "4,2,1,B", "5,1,2,B"]


def fit(capsys, *words):
    result = svmstudio(capsys, "fit", *words, "--kernel", "linear", "--json")
    assert result.status == 0, result.err
    return result


@pytest.fixture
def table(tmp_path):
    return written(tmp_path / "table.csv", *ROWS)


@pytest.mark.parametrize(
    ("name", "flags", "rows", "classes"),
    [
        ("banana.csv", [], 5300, 2),
        ("esl_mixture.csv", [], 200, 2),
        ("heart_scale", [], 270, 2),
        ("iris.arff", [], 150, 3),
        ("iris.tab", [], 150, 3),
        ("penguins.csv", ["--label", "species"], 333, 3),
        ("penguins.csv", ["--label", "species", "--missing", "impute"], 344, 3),
        ("svmguide1", [], 3089, 2),
        ("svmguide1.t", [], 4000, 2),
        ("weather.numeric.arff", [], 14, 2),
        ("winequality-red.csv", [], 1599, 6),
    ],
)
def test_every_real_table_is_fitted(capsys, data_dir, name, flags, rows, classes):
    figures = fit(capsys, data_dir / name, *flags, "--scale", "standard").json
    assert (figures["n_samples"], len(figures["classes"])) == (rows, classes)


def test_the_reading_flags_settle_a_file(capsys, tmp_path):
    path = tmp_path / "t.txt"
    path.write_bytes("1,000~да\n3,000~нет\n".encode("koi8-r"))
    flags = ["--separator", "~", "--decimal", "comma", "--no-header", "--encoding", "koi8-r"]
    figures = fit(capsys, path, *flags, "-C", "10").json
    assert figures["classes"] == ["да", "нет"]
    assert (*figures["w"], figures["b"]) == pytest.approx((1, -2))


def test_columns_are_chosen_in_any_case(capsys, table):
    flags = ["--label", "CLASS", "--features", "Size,deck", "--categorical", "deck"]
    assert len(fit(capsys, table, *flags).json["w"]) == 3


def test_a_test_file_is_matched_and_its_unknown_classes_are_errors(capsys, table, tmp_path):
    rows = ["CLASS;Deck;Mass;Size", "A;1;1;0,5", "B;1;1;4,5", "C;1;1;4", "B;1;;4", "B;2;1;5"]
    result = fit(capsys, table, "--test", written(tmp_path / "test.csv", *rows))
    assert result.json["test_accuracy"] == 0.75
    assert "'C'" in result.err
    assert "line 5" in result.err


def test_a_project_takes_the_flags_of_a_table_and_keeps_its_test_points(capsys, table, tmp_path):
    document = Document.of_data(load_dataset(table).dataset)
    document = replace(document, is_test=np.array([True, False, False, False]))
    save_project(document, project := tmp_path / "p.svmstudio")
    figures = fit(capsys, project, "--features", "size").json
    assert (figures["n_samples"], len(figures["w"]), figures["test_accuracy"]) == (3, 1, 1)
    assert fit(capsys, table, "--test", project).json["test_accuracy"] == 1


@pytest.mark.parametrize(
    "flags", [["--separator", "::"], ["--decimal", "x"], ["--features", ","], ["--label", "nope"]]
)
def test_a_bad_flag_is_a_usage_error(capsys, table, flags):
    result = svmstudio(capsys, "fit", table, *flags)
    assert result.status == 2
    assert flags[0].lstrip("-") in result.err or flags[1] in result.err
