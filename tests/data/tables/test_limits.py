"""Input past a limit is refused before it takes the memory, and long reads can be cancelled."""

import gzip
import tracemalloc
import zipfile

import openpyxl
import pandas as pd
import pytest

from svmstudio.base import limits
from svmstudio.base.errors import Cancelled, InputError
from svmstudio.base.monitor import Monitor
from svmstudio.data.tables import load_dataset, read_table
from tests.data.tables.reading import imported


def peak_while_refusing(path, message):
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=message):
            load_dataset(path)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("index", [2_000_000_000, 40_000_000, 10**30])
def test_a_huge_libsvm_index(tmp_path, index):
    (path := tmp_path / "huge").write_text(f"1 1:1\n-1 {index}:1\n")
    assert peak_while_refusing(path, "line 2.*past the limit") < 1e6


def test_one_endless_row(tmp_path):
    (path := tmp_path / "t.csv").write_text("1," * 2_000_000)
    assert peak_while_refusing(path, "2,000,000 features, past the limit") < 10e6


def test_an_archive_that_unpacks_past_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 20_000_000)
    (path := tmp_path / "t.csv.gz").write_bytes(gzip.compress(b"1,2,A\n" * 5_000_000))
    assert peak_while_refusing(path, "once unpacked") < 10e6


def test_a_workbook_with_one_distant_cell(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active["A1"], workbook.active["XFD900000"] = 1, 2
    workbook.save(path := tmp_path / "t.xlsx")
    assert peak_while_refusing(path, "past the limit") < 10e6


def test_formatting_far_from_the_data_is_no_data(tmp_path):
    workbook = openpyxl.Workbook()
    for row in (["a", "class"], [1, "A"], [2, "B"]):
        workbook.active.append(row)
    workbook.active["XFD1048576"].number_format = "0.00"
    workbook.save(path := tmp_path / "t.xlsx")
    assert len(read_table(path)) == 2


def test_an_ods_row_repeated_past_the_limit(tmp_path):
    pd.DataFrame({"a": [1], "class": ["A"]}).to_excel(plain := tmp_path / "plain.ods", engine="odf")
    repeated = b'<table:table-row table:number-rows-repeated="900000000">'
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(path := tmp_path / "t.ods", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"<table:table-row>", repeated))
    assert peak_while_refusing(path, "limit of 1,000,000 rows") < 10e6


@pytest.mark.parametrize(("head", "row"), [("x,y,class\n", "1,2,A\n"), ("", "1 1:2\n")])
def test_the_limit_on_rows_is_exact(monkeypatch, head, row):
    monkeypatch.setattr(limits, "MAX_ROWS", 50)
    assert len(imported(head + row * 50).dataset) == 50
    with pytest.raises(InputError, match="limit of 50 rows"):
        imported(head + row * 51)


def test_one_hot_columns_count_towards_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 500)
    text = "kind,class\n" + "".join(f"k{row % 10},{row % 2}\n" for row in range(100))
    with pytest.raises(InputError, match=r"categories encoded.*100 rows × 10 features"):
        imported(text)


@pytest.mark.parametrize("row", ["1.5,2.5,A\n", "1 1:1.5 2:2.5\n"])
def test_a_long_read_reports_progress_and_can_be_cancelled(tmp_path, row):
    (path := tmp_path / "long").write_text(row * 60_000)
    fractions = []

    def listen(fraction, text):
        fractions.append(fraction)
        if fraction > 0.2:
            monitor.cancel()

    monitor = Monitor(listen)
    with pytest.raises(Cancelled):
        load_dataset(path, monitor=monitor)
    assert fractions == sorted(fractions)
    assert 0.2 < fractions[-1] < 0.6
