import bz2
import gzip
import lzma

import numpy as np
import pytest

from svmstudio.base.errors import InputError
from svmstudio.data.tables import ReadOptions, load_dataset, read_table
from tests.data.tables.reading import imported, labels, says

CLEAN = """\
width,income,kind
1.5,12000.25,café
-0.25,1500,tea
3,1234567.5,café
4.125,980,tea
"""
X = [[1.5, 12000.25], [-0.25, 1500], [3, 1234567.5], [4.125, 980]]
LABELS = ["café", "tea", "café", "tea"]
HEADER, *BODY = CLEAN.splitlines()


def each_line(change):
    return "".join(f"{change(line)}\n" for line in CLEAN.splitlines())


def with_incomes(separator, *incomes):
    rows = [line.replace(".", "," if separator == ";" else ".").split(",") for line in BODY]
    widths = ["1,5", "-0,25", "3", "4,125"] if separator == ";" else [row[0] for row in rows]
    lines = [separator.join(cells) for cells in zip(widths, incomes, LABELS, strict=True)]
    return "\n".join([HEADER.replace(",", separator), *lines])


SAVINGS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "spaces": CLEAN.replace(",", "   "),
    "tabs to align": CLEAN.replace(",", "\t").replace("\t980", "\t\t980").replace("\t15", "\t\t15"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas, no header": "\n".join(BODY).replace(",", ";").replace(".", ","),
    "decimal commas and spaces": CLEAN.replace(",", " ").replace(".", ","),
    "decimal commas in quotes": each_line(
        lambda line: ",".join(f'"{cell.replace(".", ",")}"' for cell in line.split(","))
    ),
    "thousands": with_incomes(",", '"12,000.25"', '"1,500"', '"1,234,567.5"', "980"),
    "German thousands": with_incomes(";", "12.000,25", "1.500", "1.234.567,5", "980"),
    "French thousands": with_incomes(";", "12\u202f000,25", "1\xa0500", "1 234 567,5", "980"),
    "Swiss thousands": with_incomes(",", "12'000.25", "1’500", "1'234'567.5", "980"),
    "Indian thousands": with_incomes(",", '"12,000.25"', "1500", '"12,34,567.5"', "980"),
    "currency": with_incomes(",", '"$12,000.25"', "$1500", "$ 1234567.5", "980 €"),
    "typeset minus": CLEAN.replace("-", "−"),
    "brackets for minus": CLEAN.replace("-0.25", "(0.25)"),
    "trailing minus": CLEAN.replace("-0.25", "0.25-"),
    "per cent": CLEAN.replace("-0.25", "-25%"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.rstrip(),
    "stray spaces": each_line(lambda line: f" {line.replace(',', ' , ')} "),
    "spaces round quotes": each_line(lambda line: '"' + line.replace(",", '" , "') + '"'),
    "blank lines": each_line(lambda line: f"\n  \n{line}"),
    "empty rows": each_line(lambda line: f",,\n{line}") + ",,\n",
    "empty columns": each_line(lambda line: f",{line.replace(',', ',,')},"),
    "separator after data only": "\n".join([HEADER, *(f"{line}," for line in BODY)]),
    "title": f"Drinks sold, by shop\n\n{CLEAN}",
    "title with commas": f"Drinks, by shop, week 5, autumn\n{CLEAN}",
    "title as wide as the table": f"Drinks,3,2024\n{CLEAN}",
    "title and spaces": "Drinks sold in the month of May\n" + CLEAN.replace(",", " "),
    "names with spaces, in columns": CLEAN.replace(",", "   ").replace("width", "cup width"),
    "remarks below": f"{CLEAN}\nSource: a till, a shop, a town, a land\nAll rights reserved\n",
    "remark below, in cells": f"{CLEAN},,\nSource: a till,,\n",
    "single quotes": each_line(lambda line: "'" + line.replace(",", "','") + "'"),
    "whole rows in quotes": each_line(lambda line: f'"{line}"'),
    "numbers as formulas": CLEAN.replace("1500", '="1500"'),
    "both decimal marks": CLEAN.replace(",", ";").replace("-0.25", "-0,25"),
    "Markdown": each_line(lambda line: f"| {line.replace(',', ' | ')} |").replace(
        "kind |", "kind |\n|---|---|:-:|"
    ),
    "title in cells": f"Drinks sold,,\n,,\n{CLEAN}",
    "export details": f"Exported,2024-05-01\nRows,4\nBy,Ada\n\n{CLEAN}",
    "group names": f"Measured,,Result\n{CLEAN}",
    "units": CLEAN.replace("kind\n", "kind\n(cm),(EUR),\n"),
    "comments": f"# made by hand\n# on a Monday, in May\n{CLEAN}# the end\n",
    "header as a comment": f"# {CLEAN}",
    "header as a comment, spaces": f"# {CLEAN}".replace(",", " "),
    "Excel's hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "header repeated": CLEAN.replace("3,", f"{HEADER}\n3,"),
    "totals": f"{CLEAN}Total,1249047.75,\n",
    "no header": "\n".join(BODY),
    "title, no header": "\n".join(["Drinks", *BODY]),
    "pandas index": "\n".join([f",{HEADER}", *(f"{i},{line}" for i, line in enumerate(BODY))]),
    "pandas numbers": "\n".join([",0,1,2", *(f"{i},{line}" for i, line in enumerate(BODY))]),
    "R row names": "\n".join([HEADER, *(f'"{i}",{line}' for i, line in enumerate(BODY, 1))]),
    "R write.table": '"width" "income" "kind"\n'
    + "".join(f'"{i}" {x} {y} "{k}"\n' for i, (x, y), k in zip("1234", X, LABELS, strict=True)),
    "decomposed accent": CLEAN.replace("é", "e\u0301", 1),
}


@pytest.mark.parametrize("text", SAVINGS.values(), ids=SAVINGS)
def test_every_way_of_saving_gives_the_same_rows(text):
    result = imported(text)
    assert result.dataset.X.tolist() == X
    assert labels(result.dataset) == LABELS
    assert result.skipped_rows == 0


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_encodings_and_packings(tmp_path, encoding, pack):
    (path := tmp_path / "drinks").write_bytes(pack(CLEAN.encode(encoding)))
    data = load_dataset(path).dataset
    assert (data.columns, data.X.tolist(), labels(data)) == (("width", "income"), X, LABELS)


def test_an_encoding_that_is_only_assumed_is_noted_and_can_be_named(tmp_path):
    (path := tmp_path / "t.csv").write_bytes(CLEAN.replace("café", "кофе").encode("cp1251"))
    assert says(read_table(path).notes, "Windows-1252", "--encoding")
    assert load_dataset(path, None, ReadOptions(encoding="cp1251")).dataset.classes[1] == "кофе"
    for wrong in ("utf-8", "no-such-thing", "hex"):
        with pytest.raises(InputError, match="--encoding"):
            read_table(path, ReadOptions(encoding=wrong))


def test_a_number_with_two_readings_is_asked_about():
    text = "a\tb\tclass\n1,234\t5\tA\n2,500\t6\tB\n"
    with pytest.raises(InputError, match=r"'a'.* 1,234 could be 1234 or 1.234.*--decimal"):
        imported(text)
    assert imported(text, decimal=",").dataset.X[:, 0].tolist() == [1.234, 2.5]
    assert imported(text, decimal=".").dataset.X[:, 0].tolist() == [1234, 2500]


@pytest.mark.parametrize(
    ("text", "first", "noted"),
    [
        ("a;b;class\n1.234;0,5;A\n2.500;1,5;B\n", 1234, True),
        ("a;b;class\n1.234;0.5;A\n2.500;1.5;B\n", 1.234, False),
        ("a;b;class\n1,234;0,5;A\n2,500;1,5;B\n", 1.234, False),
        ("a;b;class\n1.234;5;A\n2.500;6;B\n", 1.234, True),
        ("a;b;class\n1,234;5;A\n2,500;6;B\n", 1.234, True),
        ('a,b,class\n"1,234",5,A\n"2,500",6,B\n', 1234, True),
        ("a,b,class\n1.234,5,A\n2.500,6,B\n", 1.234, False),
    ],
)
def test_the_rest_of_the_file_settles_such_a_number(text, first, noted):
    result = imported(text)
    assert result.dataset.X[0, 0] == first
    assert says(result.notes, "--decimal") == noted


def test_names_that_hold_separators_do_not_mislead():
    text = 'size; cm,"mass, g",class\n1,2,"big, red"\n3,4,small; blue\n5,6,"big, red"\n'
    data = imported(text).dataset
    assert data.columns == ("size; cm", "mass, g")
    assert data.classes == ("big, red", "small; blue")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("0,1,2\n0.5,1.5,0\n2.5,3.5,1\n1.5,1,0\n4,4,1\n", ("0", "1")),
        ("0,1,target\n5,1,0\n2,3,1\n", ("0", "1")),
        ("400,410,420,430,oil\n1,2,3,5,A\n2,1,3,4,B\n2,2,3,4,B\n", ("400", "410", "420", "430")),
        ("a,a,class\n1,2,A\n3,4,B\n", ("a", "a (2)")),
        ("1,2,3,4,A\n2,0,1,1,B\n", ("column 1", "column 2", "column 3", "column 4")),
        ("0,1,1\n2,0,-1\n3,3,1\n", ("column 1", "column 2")),
        ("?,1.5,A\n2,0,B\n3,3,A\n", ("column 1", "column 2")),
        ("oops,1.5,A\n2,0,B\n3,3,A\n", ("column 1", "column 2")),
    ],
)
def test_a_header_is_told_from_data(text, names):
    assert imported(text).dataset.columns == names


def test_a_table_of_words_has_a_header_unless_its_first_row_recurs():
    body = "red,big,yes\nblue,big,no\nred,small,no\nblue,small,yes\n"
    assert len(imported(f"colour,size,liked\n{body}", label="3").dataset) == 4
    assert len(imported(body, label="3").dataset) == 4
    assert len(imported(body, label="3", header=True).dataset) == 3


def test_a_short_row_is_reported_and_a_long_one_refused():
    result = imported(CLEAN + "7,tea\n")
    assert result.skipped_rows == 1
    assert says(result.notes, "fewer than 3", "line 6")
    with pytest.raises(InputError, match=r"t.csv, line 6: 4 values.*--separator"):
        imported(CLEAN + "7,1,000,tea\n")


def test_an_open_quote_is_refused_at_its_line():
    with pytest.raises(InputError, match="line 3: a quote is opened and never closed"):
        imported(CLEAN.replace("1500,tea", '1500,"tea'))


def test_lines_are_counted_through_titles_gaps_and_quoted_line_breaks():
    result = imported('Title\n\nx,y,class\n1,2,"two\nlines"\n\n3,oops,B\n5,6,B\n7,8,B\n')
    np.testing.assert_array_equal(result.lines, [4, 8, 9])
    assert says(result.notes, "'oops'", "line 7")
    assert not says(result.notes, "stray quote")


def test_quotes_that_swallow_whole_rows_are_noted():
    result = imported('x,y,class\n1,2,A\n3,4,"B\n5,6,B"\n7,8,A\n')
    assert says(result.notes, "stray quote", "line 3")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no rows"),
        (b"x,y,class\n", "no rows"),
        (b" \n\n,,\n", "no rows"),
        (bytes(range(256)) * 4, "binary data"),
        (b'{"format": "svmstudio-model"}', "JSON"),
        (b"<!DOCTYPE html><html>", "web page"),
        (b"svm_type c_svc\nkernel_type rbf\n", "LIBSVM model"),
        (gzip.compress(CLEAN.encode())[:-9], "damaged archive"),
        (b"PK\x03\x04 and no more", "cannot be opened as a spreadsheet"),
    ],
)
def test_what_is_no_table_is_named(tmp_path, content, cause):
    (path := tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(InputError, match=f"t.csv .*{cause}"):
        read_table(path)


@pytest.mark.parametrize("frame", ["{}", "```\n{}```\n"])
@pytest.mark.parametrize("separator", "\t;,")
def test_trees_of_one_shape_are_not_split_at_their_spaces(separator, frame):
    trees = [
        f"(S (NP (N {noun})) (VP (V runs) (, ,)))" for noun in ("cat", "cafe\u0301", "owl", "ox")
    ]
    cells = [f'"{tree}"' if separator == "," else tree for tree in trees]
    rows = zip(["class", *"uvuv"], ["tree", *cells], strict=True)
    data = imported(frame.format("".join(f"{separator.join(row)}\n" for row in rows))).dataset
    assert data.X[:, 0].tolist() == [tree.replace("e\u0301", "é") for tree in trees]
