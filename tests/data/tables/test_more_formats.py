"""Parquet, JSON, arrays and zip files; encodings; and large files, which pyarrow reads."""

import io
import json
import re
import zipfile
from random import Random

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import savemat

from svmstudio.base.errors import InputError
from svmstudio.data.tables import (
    ReadOptions,
    cells,
    delimited,
    grid,
    load_dataset,
    pace,
    read_table,
    read_text,
)
from svmstudio.data.tables.cells import ArrowCells, Run
from tests.data.tables.reading import imported, labels
from tests.data.tables.test_delimited import SAVINGS
from tests.data.tables.test_properties import damaged_text

X, Y = np.array([[1.234, 2], [-0.1, 3000], [1e-9, 4]]), ["cat", "bird", "cat"]
FRAME = pd.DataFrame({"x1": X[:, 0], "x2": X[:, 1].astype(int), "y": Y})
RECORDS = FRAME.to_dict("records")


def zipped(members):
    def write(stream):
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)

    return write


def written(text):
    return lambda stream: stream.write(text.encode())


def saved(folder, write):
    write(stream := io.BytesIO())
    (path := folder / "t").write_bytes(stream.getvalue())
    return path


WRITERS = {
    "Parquet": FRAME.to_parquet,
    "Parquet, categories and an index": FRAME.astype({"y": "category"})
    .set_axis([7, 3, 5])
    .to_parquet,
    "records": written(json.dumps(RECORDS, indent=1)),
    "lines": written("".join(json.dumps(record) + "\r\n\n" for record in RECORDS)),
    "records in a code fence": written(f"```json\n// mine\n{json.dumps(RECORDS)}\n```"),
    "wrapped records": written(json.dumps({"count": 3, "data": RECORDS})),
    "a list for each column": written(json.dumps(FRAME.to_dict("list"))),
    "pandas' own JSON": written(FRAME.to_json()),
    "npz": lambda stream: np.savez_compressed(stream, X=X, y=Y),
    "npz, unnamed": lambda stream: np.savez(stream, X, np.array(Y, dtype="S")),
    "mat, padded text": lambda stream: savemat(stream, {"X": X, "y": Y}),
    "mat, cells": lambda stream: savemat(stream, {"X": X.T, "Y": np.array(Y, dtype=object)}),
    "mat, sparse": lambda stream: savemat(stream, {"X": sparse.csc_array(X), "y": Y}),
    "zip": zipped({"d/t.csv": FRAME.to_csv(), "README.txt": "Hello", "__MACOSX/._t.csv": ""}),
    "zip of Parquet": zipped({"t.parquet": FRAME.to_parquet(), "t.names": "x1"}),
}


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_every_format_gives_the_same_rows(tmp_path, write):
    data = load_dataset(saved(tmp_path, write)).dataset
    np.testing.assert_array_equal(data.X.toarray() if sparse.issparse(data.X) else data.X, X)
    assert (data.columns, labels(data)) == (("x1", "x2"), Y)


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda stream: np.savez(stream, X=X, y=np.array(Y, dtype=object)), "Python objects"),
        (lambda stream: np.savez(stream, rows=X), "named X, only 'rows'"),
        (lambda stream: np.savez(stream, X=X, y=[1] * 5), "3 rows but y has 5"),
        (written("MATLAB 7.3 MAT-file".ljust(124) + "\0\2IM"), "-v7"),
        (lambda stream: stream.write(FRAME.to_parquet()[:-20]), "as Parquet"),
        (zipped({"a.csv": "1", "b.csv": "2"}), "'a.csv' and 'b.csv'"),
        (written('{"a": 1}\n{"a": 2}\n{"a": }\n'), "line 3: this is not valid JSON"),
        (written('[{"a": 1},\n{"a": 2}'), "line 2: this is not valid JSON"),
        (written("[[1, 2], [3, 4]]"), "no list of records"),
    ],
)
def test_a_file_that_cannot_be_used_says_why(tmp_path, write, cause):
    with pytest.raises(InputError, match=cause):
        read_table(saved(tmp_path, write))


def test_parquet_types_outrank_guesses(tmp_path):
    frame = pd.DataFrame(
        {
            "zip": ["01", "2", "01", "2"],
            "day": pd.date_range("2024", periods=4),
            "count": pd.array([1, 2, 3, None], "Int64"),
            "class": ["NA", "1.1", "1.10", "NA"],
        }
    )
    data = load_dataset(saved(tmp_path, frame.to_parquet)).dataset
    assert (data.columns, labels(data)) == (("zip=01", "zip=2", "count"), ["NA", "1.1", "1.10"])


@pytest.mark.parametrize("codes", [[10, 20, 10, 35], [0.5, 2.0, 0.5, 7.0]])
def test_parquet_keeps_a_frames_index_and_its_categories_of_numbers(tmp_path, codes):
    frame = pd.DataFrame(
        {"ward": pd.Categorical(codes), "class": list("abab")},
        index=pd.Index([812, 77, 430, 95], name="bed"),
    )
    data = load_dataset(saved(tmp_path, frame.to_parquet)).dataset
    assert data.X.tolist() == pd.get_dummies(frame["ward"]).to_numpy(float).tolist()
    assert (data.id_name, data.ids.tolist()) == ("bed", ["812", "77", "430", "95"])


def test_nested_absent_and_null_json_values():
    table = read_text("t", '{"at": {"x": 1, "y": NaN}, "v": [2, 3]}\n{"v": [4, null], "k": true}')
    assert {column.name: column.texts().tolist() for column in table.columns} == {
        "at.x": ["1", ""],
        "at.y": ["nan", ""],
        "v.1": ["2", "4"],
        "v.2": ["3", ""],
        "k": ["", "True"],
    }


def test_a_workbook_can_have_oranges_heading_or_lie_sideways(tmp_path):
    orange = [["fate", "a", "b"], ["d", "c", "c"], ["class", None, "meta"], [1, 2, 3], [0, 4, 5]]
    for turned, rows in ((False, orange), (True, [["class", 1, 0], ["a", 2, 4]])):
        workbook = openpyxl.Workbook()
        for row in rows:
            workbook.active.append(row)
        path = saved(tmp_path, workbook.save)
        data = load_dataset(path, None, ReadOptions(transpose=turned)).dataset
        assert (data.X.tolist(), labels(data)) == ([[2], [4]], ["1", "0"])


@pytest.mark.parametrize("word", ["É", "½", "€", "–", "Größe", "чай", "猫", "−1", "≤5", "😀"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_short_tables_are_decoded_rightly(tmp_path, word, encoding):
    word = word.encode(encoding, errors="replace").decode(encoding)
    for text in (f"{word}\tb\n1\t{word}\n", f"length,b\r\n1,{word}\r\n22,{word}"):
        (path := tmp_path / "t").write_bytes(text.encode(encoding))
        table = read_table(path, ReadOptions(header=True))
        assert table.columns[1].texts()[0] == word


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("word", ["É", "½", "€", "–", "Größe", "чай", "猫", "−1", "≤5", "😀"])
def test_utf_16_without_a_mark_is_read_rightly_or_asks_for_its_name(tmp_path, word, encoding):
    (path := tmp_path / "t").write_bytes(f"length,b\r\n1,{word}\r\n22,{word}".encode(encoding))
    assert read_table(path, ReadOptions(encoding=encoding)).columns[1].texts()[0] == word
    if max(word) <= "ÿ":
        assert read_table(path).columns[1].texts()[0] == word
    try:
        said = read_table(path).notes[0]
    except InputError as error:
        said = str(error)
    assert "--encoding" in said


def test_bytes_that_windows_1252_lacks_are_still_read(tmp_path):
    (path := tmp_path / "t").write_bytes("a,class\n1,ťa\n2,b\n".encode("cp1250"))
    assert len(load_dataset(path).dataset.classes) == 2


def outcome(text):
    try:
        table = read_text("t", text)
    except InputError as error:
        return str(error), False
    columns = [(c.name, c.texts().tolist(), repr(c.numbers.tolist())) for c in table.columns]
    facts = columns, table.lines.tolist(), table.empty_rows.tolist(), table.notes
    return facts, isinstance(table.columns[0].cells, ArrowCells)


def test_pyarrow_reads_a_body_as_the_plain_reader_does(monkeypatch):
    monkeypatch.setattr(grid, "_ROWS_JUDGED", 3)  # or the search for a header would read it all
    texts = [*SAVINGS.values(), *(damaged_text(Random(seed)) for seed in range(400))]
    texts = [text * 3 for text in texts]
    expected = [outcome(text)[0] for text in texts]
    monkeypatch.setattr(delimited, "_LARGE", 40)
    monkeypatch.setattr(delimited, "_FEW_LINES", 1)
    monkeypatch.setattr(cells, "_CHARACTERS_PER_ODD_LINE", 5)
    outcomes = list(map(outcome, texts))
    for text, plain, (facts, _) in zip(texts, expected, outcomes, strict=True):
        assert facts == plain, text
    assert sum(by_pyarrow for _, by_pyarrow in outcomes) > 60


@pytest.mark.parametrize("odd", ["1,2\n", "\n", ",,\n", "x,n,class\n", '1,2,"a\nb"\n', "# so\n"])
def test_an_irregular_row_leaves_the_others_to_pyarrow(monkeypatch, odd):
    rows = [f"{row / 8},{row},{'ab'[row % 2]}\n" for row in range(4000)]
    text = "".join(["x,n,class\n", *rows[:2000], odd, *rows[2000:]])
    expected, _ = outcome(text)
    monkeypatch.setattr(delimited, "_LARGE", 10_000)
    runs, join = [], grid.joined
    monkeypatch.setattr(grid, "joined", lambda parts, n: runs.extend(parts) or join(parts, n))
    assert outcome(text) == (expected, True)
    assert sum(len(run) for run in runs if isinstance(run, Run)) > 3800


def test_short_rows_in_a_large_file_keep_their_places():
    short = [200, 20_000, 20_001, 20_007, 41_234, 59_999]
    rows = (f"{n},{n / 7}" + f",{-n}" * (n not in short) for n in range(60_000))
    table = read_text("t", "n,x,minus\n" + "\n".join(rows))
    np.testing.assert_array_equal(table.columns[0].numbers, table.lines - 2)
    expected = -np.arange(60_000.0)
    expected[short] = np.nan
    np.testing.assert_array_equal(table.columns[2].numbers, expected)


def test_an_error_deep_in_a_large_file_names_its_line():
    rows = [f"{row / 7},{row},{'ab'[row % 2]}\n" for row in range(50_000)]
    assert outcome("x,n,class\n" + "".join(rows[:45_000]))[1]
    rows[49_000] = "1,2,3,a\n"
    with pytest.raises(InputError, match="line 49002: 4 values"):
        read_text("t", "x,n,class\n" + "".join(rows))


FASTA = ">a up\nACGTAC\nGT\n>b down\nTTGACCAT\n>c up\nACGGGCGT\n>d down\nTTGACCTT\n"


@pytest.mark.parametrize(
    "text",
    [
        f"# from the lab\n{FASTA}# end\n",
        f"```\n{FASTA}```\n",
        f">empty up\n{FASTA}",
        FASTA.replace("\nACGTAC\nGT", "\n  1 ACG TAC\n  7 GT"),
        re.sub(r">\w ", ">", FASTA),
    ],
)
def test_fasta_as_it_is_found(text):
    data = imported(text).dataset
    assert data.X[:, 0].tolist() == ["ACGTACGT", "TTGACCAT", "ACGGGCGT", "TTGACCTT"]
    assert labels(data) == ["up", "down"] * 2


@pytest.mark.parametrize("row", ["{} {}\n", "{} |BT| {} |ET|\n"])
def test_a_space_may_part_a_label_from_its_tree(row):
    trees = ["(S (N cats) (V run))", "(S (V go))", "(S (N owls) (. .))", "(S (N dogs))"]
    data = imported("".join(map(row.format, ["+1", "-1"] * 2, trees))).dataset
    assert (data.X[:, 0].tolist(), labels(data)) == (trees, ["1", "-1"] * 2)


@pytest.mark.parametrize("cores", [1, 4])
@pytest.mark.parametrize(("separator", "decimal"), [(",", "."), (";", ",")])
def test_a_large_table_loads_as_pandas_reads_it(tmp_path, monkeypatch, cores, separator, decimal):
    monkeypatch.setattr(pace, "usable_cores", lambda: cores)
    random, count = np.random.default_rng(0), 150_000
    frame = pd.DataFrame({"x": random.normal(size=count).round(5)})
    frame["x"] = frame["x"].mask(random.random(count) < 0.01)
    # These two look like columns of a few values only at first.
    frame["n"] = np.where(np.arange(count) < 5_000, 7, random.integers(1_000, size=count))
    frame["side"] = [*random.choice(["west", "east"], count - 1), "north"]
    frame["label"] = random.choice(["b", "a", "c"], count)
    frame.loc[count - 1, "x"] = 0.5
    frame.loc[70_000, ["x", "side"]] = np.nan, "only in a skipped row"
    frame.to_csv(path := tmp_path / "t.csv", index=False, sep=separator, decimal=decimal)
    data, kept = load_dataset(path).dataset, pd.read_csv(path, sep=separator, decimal=decimal)
    kept = kept.dropna()
    expected = pd.get_dummies(kept.drop(columns="label")).to_numpy(float)
    np.testing.assert_array_equal(data.X, expected)
    np.testing.assert_array_equal(np.array(data.classes)[data.y], kept["label"])
    np.testing.assert_array_equal(data.lines, kept.index + 2)


def test_the_first_error_is_named_though_threads_read_past_it(monkeypatch):
    monkeypatch.setattr(pace, "usable_cores", lambda: 4)
    rows = [f"{row / 7},{row},{'ab'[row % 2]}\n" for row in range(200_000)]
    rows[100_000] = '1,2,"a\nb"\n'
    rows[150_000] = rows[170_000] = "1,2,a,4\n"
    assert "line 150003: 4 values" in outcome("x,n,class\n" + "".join(rows))[0].replace(
        "150,", "150"
    )


@pytest.mark.parametrize("setting", [True, False])
def test_a_failed_load_leaves_numpy_as_it_was(tmp_path, setting):
    ask = np._core.multiarray._set_madvise_hugepage
    before = ask(setting)
    with pytest.raises(InputError):
        load_dataset(tmp_path / "absent.csv")
    assert ask(before) == setting
