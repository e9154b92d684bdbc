"""Real tables, against other programs' readers and against their own re-savings."""

import numpy as np
import pandas as pd
import pytest
from scipy.io import arff, loadmat
from sklearn.datasets import load_svmlight_file

from svmstudio.data.tables import Selection, load_dataset, read_rows
from tests.data.tables.reading import assert_same_rows, labels, says

CSV_LABELS = {
    "banana.csv": "Class",
    "esl_mixture.csv": "y",
    "winequality-red.csv": "quality",
    "penguins.csv": "species",
}
RESAVINGS = {
    "european.csv": lambda f, path: f.to_csv(path, sep=";", decimal=",", encoding="utf-8-sig"),
    "unicode.txt": lambda f, path: f.to_csv(path, sep="\t", encoding="utf-16", index=False),
    "quoted.csv": lambda f, path: f.to_csv(path, quoting=1, lineterminator="\r", index=False),
    "spaces.dat": lambda f, path: f.to_csv(path, sep=" ", na_rep="?", index=False),
    "upper.csv": lambda f, path: f.rename(columns=str.upper).to_csv(path, index=False),
    "book.xlsx": lambda f, path: f.to_excel(path, startrow=2),
}


def frame_of(path):
    separator = ";" if "wine" in path.name else ","
    return pd.read_csv(path, sep=separator)


def load(path, name):
    return load_dataset(path, Selection(label="species" if name == "penguins.csv" else None))


@pytest.mark.parametrize(("name", "label"), CSV_LABELS.items())
def test_csv_files_agree_with_pandas(data_dir, name, label):
    result, frame = load(data_dir / name, name), frame_of(data_dir / name)
    complete = frame.dropna()
    expected = pd.get_dummies(complete.drop(columns=label), prefix_sep="=")
    assert sorted(result.dataset.columns) == sorted(expected.columns)
    np.testing.assert_array_equal(result.dataset.X, expected[list(result.dataset.columns)] * 1.0)
    assert labels(result.dataset) == [str(v).removesuffix(".0") for v in complete[label]]
    assert result.skipped_rows == len(frame) - len(complete)


@pytest.mark.parametrize("saving", RESAVINGS)
@pytest.mark.parametrize("name", CSV_LABELS)
def test_resavings_give_the_same_rows(data_dir, tmp_path, name, saving):
    # Rounded because a workbook is written with 16 digits.
    frame = frame_of(data_dir / name).iloc[::5].round(10)
    frame.to_csv(clean := tmp_path / name, index=False)
    RESAVINGS[saving](frame, path := tmp_path / saving)
    expected = load(clean, name).dataset
    assert_same_rows(load(path, name).dataset, expected)
    assert_same_rows(read_rows(path, expected, impute=False).dataset(), expected)


@pytest.mark.parametrize("name", ["banana.csv", "esl_mixture.csv", "winequality-red.csv"])
def test_so_does_the_loss_of_the_header(data_dir, tmp_path, name):
    frame_of(data_dir / name).to_csv(path := tmp_path / name, index=False, header=False)
    assert_same_rows(load_dataset(path).dataset, load_dataset(data_dir / name).dataset)


@pytest.mark.parametrize("name", ["heart_scale", "svmguide1", "svmguide1.t"])
def test_libsvm_files_agree_with_scikit_learn(data_dir, name):
    X, y = load_svmlight_file(data_dir / name)
    data = load_dataset(data_dir / name).dataset
    np.testing.assert_array_equal(data.X, X.toarray())
    assert list(map(float, labels(data))) == y.tolist()


@pytest.mark.parametrize("name", ["iris.arff", "weather.numeric.arff"])
def test_arff_files_agree_with_scipy(data_dir, name):
    records, meta = arff.loadarff(data_dir / name)
    data = load_dataset(data_dir / name).dataset
    assert labels(data) == [value.decode() for value in records[meta.names()[-1]]]
    for column, values in zip(data.columns, data.X.T, strict=True):
        feature, _, category = column.partition("=")
        expected = records[feature] == category.encode() if category else records[feature]
        np.testing.assert_array_equal(values, expected)


def test_the_orange_file_agrees_with_pandas(data_dir):
    frame = pd.read_csv(data_dir / "iris.tab", sep="\t", skiprows=[1, 2])
    data = load_dataset(data_dir / "iris.tab").dataset
    np.testing.assert_array_equal(data.X, frame.iloc[:, :4])
    assert labels(data) == frame["iris"].tolist()


def test_the_penguins_open_with_no_flag_and_the_doubt_is_noted(data_dir):
    result = load_dataset(data_dir / "penguins.csv")
    assert (result.dataset.classes, len(result.dataset)) == (("Adelie", "Chinstrap", "Gentoo"), 333)
    assert says(result.notes, "'island', 'sex' and 'year' could be the label", "--label")


def test_the_patient_number_is_no_feature(data_dir):
    result = load_dataset(data_dir / "breast-cancer-wisconsin.data")
    assert (result.dataset.X.shape, result.dataset.ids[0]) == ((683, 9), "1000025")
    assert says(result.notes, "Left out 'column 1'", "identifier")


def test_the_matlab_file_agrees_with_scipy(data_dir):
    arrays, data = loadmat(data_dir / "cardio.mat"), load_dataset(data_dir / "cardio.mat").dataset
    np.testing.assert_array_equal(data.X, arrays["X"])
    np.testing.assert_array_equal(data.y, arrays["y"].ravel())
