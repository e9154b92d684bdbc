"""LIBSVM, ARFF, Orange and workbooks."""

import datetime
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from svmstudio.base.errors import InputError
from svmstudio.data.dataset import Feature
from svmstudio.data.tables import ReadOptions, load_dataset, read_table, read_text
from tests.data.tables.reading import imported, labels, says


@pytest.mark.parametrize(
    "text",
    [
        "-1 1:2\n1 2:0.5 3:-1\n1\n",
        "-1.0 1:2\n+1 2:.5 3:-1e0\n1.0",
        "\ufeff-1 1:2\r\n1 2:0.5 3:-1 \r\n1\r\n",
        "# made by hand\n\n-1 qid:1 1:2 # first\n1\tqid:1\t3:-1\t2:0.5\n\n1 qid:2\n",
        "-1 0:2\n1 1:0.5 2:-1\n1\n",
    ],
)
def test_libsvm_as_other_tools_write_it(text):
    data = imported(text).dataset
    assert data.X.tolist() == [[2, 0, 0], [0, 0.5, -1], [0, 0, 0]]
    assert labels(data) == ["-1", "1", "1"]


@pytest.mark.parametrize("value", ["nan", "?", "inf"])
def test_a_libsvm_value_that_is_no_number_is_missing(value):
    result = imported(f"1 1:{value}\n1 1:1\n2 1:3\n")
    assert (result.dataset.X.tolist(), result.skipped_rows) == ([[1], [3]], 1)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("1 1:x", "'1:x' is not a LIBSVM entry"),
        ("1 1:2 7", "'7' is not a LIBSVM entry"),
        ("1 -3:2", "'-3:2' is not a LIBSVM entry"),
        ("1 1:2 1:3", "an index is given twice"),
        ("1,2 1:2", "'1,2' gives a row several labels"),
    ],
)
def test_a_bad_libsvm_line_is_named(line, cause):
    with pytest.raises(InputError, match=f"t.csv, line 2: {cause}"):
        imported(f"1 1:1\n{line}\n2 1:3\n")


@pytest.mark.parametrize(
    "row",
    ["{} 1:{},3:{}", "{},1:{},3:{},", "{} 1: {} 3: {}", "{}, 1 : {}, 3 : {}", "{}\t1:{};3:{}"],
)
def test_libsvm_as_people_type_it(row):
    data = imported("\n".join([row.format(1, 0.5, -2), row.format(-1, 30, "1e-3")])).dataset
    assert (data.X.tolist(), labels(data)) == ([[0.5, 0, -2], [30, 0, 0.001]], ["1", "-1"])


@pytest.mark.parametrize("header", ["", "class,start,end\n"])
def test_two_columns_of_times_are_not_taken_for_libsvm(header):
    table = read_text("t.csv", f"{header}1,10:30,11:45\n0,9:05,12:00\n")
    assert table.columns[2].texts().tolist()[-1] == "12:00"


def test_a_gram_matrix_points_to_its_kernel_with_or_without_a_label():
    points = np.random.default_rng(0).normal(size=(8, 3))
    rows = [",".join(map(str, row)) for row in points @ points.T]
    labelled = imported("\n".join(f"{row},{'ab'[n % 2]}" for n, row in enumerate(rows)))
    assert says(labelled.notes, "precomputed kernel")
    with pytest.raises(InputError, match=r"add a column of classes.*precomputed kernel"):
        imported("\n".join(rows))


def test_times_of_day_are_not_taken_for_libsvm():
    data = imported("t,when,class\n1,10:30,A\n2,11:45,B\n").dataset
    assert data.columns == ("t",)


ARFF = """\
% a comment
@RELATION 'a test'
@ATTRIBUTE 'wind speed' REAL [0, 9]
@attribute\tseen\tdate "yyyy-MM-dd"
@attribute note string
@attribute deck {1, 2}
@attribute fate {'not ok', ok, OK}
@data
1.5,2024-01-01,'a, 5 % b',1,'not ok' % a remark
?,2024-01-02,c,2,ok
% another
{0 2.5, 1 2024-01-03, 2 d, 3 2, 4 OK}, {3}
"""


def test_arff_with_dates_strings_sparse_rows_and_weights():
    result = imported(ARFF, impute=False)
    data = result.dataset
    assert data.features == (Feature("wind speed"), Feature("deck", ("1", "2")))
    assert data.X.tolist() == [[1.5, 1, 0], [2.5, 0, 1]]
    assert (labels(data), data.weights.tolist()) == (["not ok", "OK"], [1, 3])
    assert says(result.notes, "1 row with missing values", "line 10")


@pytest.mark.parametrize("row", ["1,2", "x,2024-01-02,c,2,ok", "1,2024-01-02,c,2,unknown"])
def test_a_bad_arff_row_is_named(row):
    with pytest.raises(InputError, match=r"t\.csv, line 10: "):
        imported(ARFF.replace("?,2024-01-02,c,2,ok", row))


@pytest.mark.parametrize("above", ["", "A title\n\n"])
def test_orange_types_and_roles(above):
    data = imported(
        f"{above}fate\tname\tsize\tdeck\tspare\tw\n"
        "not\\ ok ok\tstring\tc\td\tc\tc\n"
        "class\tmeta\t\t\tignore\tweight\n"
        "not ok\tAda\t1.5\t1\t9\t2\n"
        "ok\tBo\t2.5\t2\t8\t1\n"
    ).dataset
    assert data.columns == ("size", "deck=1", "deck=2")
    assert (labels(data), data.weights.tolist()) == (["not ok", "ok"], [2, 1])


FRAME = pd.DataFrame({"a": [1.234, 2.5, 1e-7], "b": [1, 2000, 3], "class": [1.0, -1.0, 1.0]})


@pytest.mark.parametrize("engine", ["openpyxl", "odf"])
def test_a_workbook_keeps_its_numbers_and_its_row_numbers(tmp_path, engine):
    FRAME.to_excel(path := tmp_path / "book", engine=engine, startrow=3, startcol=2)
    result = load_dataset(path)
    np.testing.assert_array_equal(result.dataset.X, FRAME[["a", "b"]])
    assert labels(result.dataset) == ["1", "-1", "1"]
    assert result.lines.tolist() == [5, 6, 7]


def test_true_numbers_are_never_taken_for_grouped_digits(tmp_path):
    frame = pd.DataFrame({"a": [1.234, 2.345], "typed": ["0,5", "1,5"], "class": ["A", "B"]})
    frame.to_excel(path := tmp_path / "t.xlsx", index=False)
    assert load_dataset(path).dataset.X.tolist() == [[1.234, 0.5], [2.345, 1.5]]


@pytest.mark.parametrize("in_own_process", [False, True])
def test_sheets_dates_truth_values_and_error_cells(in_own_process, tmp_path, monkeypatch):
    if in_own_process:
        monkeypatch.setattr("svmstudio.data.tables.spreadsheet._BYTES_FOR_OWN_PROCESS", 0)
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me first"])
    day = datetime.date(2024, 1, 1)
    for title, factor in (("Spring", 1), ("Autumn", 10)):
        sheet = workbook.create_sheet(title)
        sheet.append(["a", "day", "class"])
        for row in ([factor, day, True], ["#DIV/0!", day, True], [2 * factor, day, False]):
            sheet.append(row)
    workbook.save(path := tmp_path / "t.xlsx")

    result = load_dataset(path)
    assert (result.dataset.X.tolist(), labels(result.dataset)) == ([[1], [2]], ["True", "False"])
    assert says(result.notes, "'Spring'", "--sheet", "'Autumn'")
    assert says(result.notes, "missing values", "row 3")
    assert load_dataset(path, None, ReadOptions(sheet="autumn")).dataset.X.tolist() == [[10], [20]]
    with pytest.raises(InputError, match=r"no sheet 'Winter'.*'Autumn'"):
        read_table(path, ReadOptions(sheet="Winter"))


def test_a_workbook_in_the_old_excel_format():
    data = load_dataset(Path(__file__).parent / "files" / "excel-97.xls").dataset
    assert data.columns == ("mass", "size")
    assert data.X.tolist() == [[1.234, 2], [0.1, -3], [2500, 4]]
    assert labels(data) == ["猫", "R&D", "猫"]
