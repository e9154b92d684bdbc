"""What a file declares outranks a guess, and a guess that is open to doubt says so."""

import numpy as np
import pytest

from svmstudio import load_table
from svmstudio.base.errors import InputError
from svmstudio.data.preparation import scaling_advice
from svmstudio.data.tables import read_rows
from tests.data.tables.reading import imported, labels, says
from tests.data.tables.test_datasets import real, table


def arff(attributes, *rows):
    lines = [f"@attribute {attribute}" for attribute in attributes.split("; ")]
    return "\n".join(["@relation r", *lines, "@data", *rows])


def test_an_arff_integer_keeps_its_fraction():
    data = imported(arff("a integer; c {n,p}", "0.1,n", "0.9,p")).dataset
    assert data.X.tolist() == [[0.1], [0.9]]


@pytest.mark.parametrize(
    "row",
    ["0 1 n", "0\t1\tn", "0,1,n,", "0, 1 ,'n'", "0,1,n%why", "0,1,n % it's so", "{1 1}", "0 1,n"],
)
def test_arff_rows_as_weka_reads_them(row):
    data = imported(arff("a real; b real; c{n,p}", row, "2,3,p")).dataset
    assert (data.X.tolist(), labels(data)) == ([[0, 1], [2, 3]], ["n", "p"])


def test_arff_values_with_spaces_and_signs_need_no_quotes():
    cities = ",".join(f"c{number}" for number in range(30))
    text = arff(f"city {{{cities},New York}}; c {{5%,9%}}", "New York,5%", "c3,9%", "c3,5%")
    data = imported(text).dataset
    assert (data.columns, data.classes) == (("city=New York", "city=c3"), ("5%", "9%"))


def test_the_last_arff_attribute_is_the_label():
    result = imported(arff("class {1,2}; age real; survived {y,n}", "1,30,y", "2,40,n"))
    assert result.dataset.label_name == "survived"
    assert says(result.notes, "'class' could be the label", "--label")


def test_keel_names_its_columns_roles_and_its_missing_values():
    head = "@relation r\n@attribute c {u, v}\n@attribute a real[0.0, 9.0]\n@attribute b {p, q}\n"
    result = imported(f"{head}@inputs a\n@outputs c\n@data\nu, 1, p\nu, <null>, q\nv, 2, q\n")
    assert (result.dataset.X.tolist(), labels(result.dataset)) == ([[1], [2]], ["u", "v"])
    assert result.skipped_rows == 1


@pytest.mark.parametrize(
    ("kind", "value"), [("{" + ",".join(f"r{n}" for n in range(9)) + "}", "r"), ("real", "")]
)
def test_an_arff_identifier_is_left_out(kind, value):
    rows = (f"{value}{n},{n % 4},{'uv'[n % 2]}" for n in range(9))
    name = "instance" if value else "ID"
    data = imported(arff(f"{name} {kind}; a real; c {{u,v}}", *rows)).dataset
    assert (data.columns, data.ids[1]) == (("a",), f"{value}1")


@pytest.mark.parametrize(
    ("text", "choices", "classes", "advice"),
    [
        (table(a=real, label=["1.1", "1.10", "1.2"]), {}, "1.1 1.2", "--numerals keep"),
        (table(a=real, v=["1.1", "1.10", "1.2"]), {"numerals": "keep"}, "1.1 1.10 1.2", None),
        (table(a=real, label=['"1.1"', '"1.10"', '"1.2"']), {}, "1.1 1.10 1.2", "--numerals merge"),
        (table(a=real, label=['"1.0"', '"2.0"']), {}, "1 2", None),
        (arff("a real; c {3.1,3.10,3.2}", "1,3.1", "2,3.10", "3,3.2"), {}, "3.1 3.10 3.2", None),
        (table(a=real, region=["EU", "NA", "AS"]), {}, "AS EU NA", "--na missing"),
        (table(a=real, region=["EU", "NA"]), {}, "EU NA", "--na missing"),
        (table(a=real, label=["EU", "NA", "AS"]), {"na": "missing"}, "AS EU", None),
        (table(a=real, label=["EU", "AS"] * 9 + ["NA"]), {}, "AS EU", "--na name"),
        (table(a=real, label=["EU", "AS"] * 9 + ["NA"]), {"na": "name"}, "AS EU NA", None),
        (table(a=real, label=["0", "1", "NA"]), {}, "0 1", None),
        (arff("a real; c {EU,NA,AS}", "1,EU", "1,EU", "2,NA", "3,AS", "4,?"), {}, "AS EU NA", None),
    ],
)
def test_labels_that_look_like_one_number_or_like_a_gap(tmp_path, text, choices, classes, advice):
    result = imported(text, **choices)
    assert result.dataset.classes == tuple(classes.split())
    assert says(result.notes, advice) if advice else not says(result.notes, "If that is wrong")
    (path := tmp_path / "again").write_text(text)
    again = read_rows(path, result.dataset, impute=False).dataset()
    assert labels(again) == labels(result.dataset)


def test_na_is_a_category_only_among_codes_like_it():
    data = imported(table(region=["EU", "NA"], sex=["f", "m", "NA"], label="AAB" * 2 + "B")).dataset
    assert data.columns == ("region=EU", "region=NA", "sex=f", "sex=m")


def test_only_a_rare_spelling_is_a_slip():
    text = table(gene=["AA", "Aa", "aa"], sky=["sun"] * 19 + ["Sun"] + ["fog"] * 20, label="uv")
    genes = ("gene=AA", "gene=Aa", "gene=aa")
    assert imported(text).dataset.columns == (*genes, "sky=fog", "sky=sun")
    assert "sky=Sun" in imported(text, label_case="keep").dataset.columns
    assert len(imported(text, label_case="merge").dataset.columns) == 3


@pytest.mark.parametrize("names", ["1801.26,1797.41,1793.55", "12.5,40,41"])
@pytest.mark.parametrize("count", [4, 40])
def test_numbers_can_name_the_columns(names, count):
    rows = [f"0.{n + 1},0.{n + 3},0.{n + 2},{('arabica', 'robusta')[n % 2]}" for n in range(count)]
    result = imported("\n".join([f"{names},variety", *rows]))
    assert result.dataset.columns == tuple(names.split(","))
    assert result.dataset.classes == ("arabica", "robusta")
    assert says(result.notes, "--no-header")


@pytest.mark.parametrize(
    "text",
    [
        "100,200,300,A\n110,210,310,B\n120,220,320,B\n",
        "1,2,3,rare\n4,6,5,B\n5,4,7,B\n6,5,4,B\n4,4,4,B\n",
    ],
)
def test_a_first_row_of_a_rare_class_is_still_data(text):
    assert len(imported(text).dataset) == text.count("\n")


@pytest.mark.parametrize(
    ("gaps", "label", "loss"),
    [(["?", "?", "1"], "AB", "27 of the 40 rows"), (["?", "1", "2"], "ABB", "every row of 'A'")],
)
def test_gaps_are_filled_where_skipping_would_lose_too_much(gaps, label, loss):
    text = arff("a real; b real; c {A,B}", *table(a=gaps, b=real, c=label).splitlines()[1:])
    result = imported(text)
    assert (len(result.dataset), result.impute) == (40, True)
    assert says(result.notes, loss, "--missing drop")
    assert not imported(text, impute=False).impute


@pytest.mark.parametrize(
    "heading",
    [
        "a\tdeck\tclass\nc\td\td\n\n",
        "a\tdeck\tclass\nn\td\td\n\t\t\n",
        "a\tdeck\tfate\nn\t1 2\td\n\t\tclass\n",
        "C#a\tD#deck\tcD#fate\n",
    ],
)
def test_orange_headings(heading):
    result = imported(heading + "1.5\t1\tu\n~\t2\tu\n2.5\t2\tv\n")
    assert result.dataset.columns == ("a", "deck=1", "deck=2")
    assert (labels(result.dataset), result.skipped_rows) == (["u", "v"], 1)
    assert not says(result.notes, "'~'")


def test_orange_roles_under_a_blank_row_of_types():
    data = imported("k\tm\ta\n\nclass\tmeta\t\nu\t1\t2\nv\t3\t4\n").dataset
    assert (data.columns, labels(data)) == (("a",), ["u", "v"])


@pytest.mark.parametrize("rows", ["c,d,s\nn,c,t\n", "text,hi there,not ok\ncall,bye,ok\n"])
def test_rows_of_words_are_no_orange_heading(rows):
    assert len(imported(f"p,q,class\n{rows * 2}").dataset) == 4


def test_whole_messages_are_no_categories():
    text = table(message=lambda row: f"call me back at {row}", label="AB")
    data = imported(text, features=("message",)).dataset
    assert (data.features[0].kind, data.X[0, 0]) == ("text", "call me back at 0")


GENES = "g1,0.5,1.5,2.5,3.5\ng2,5,6,7,8\ng3,9,8,7,6.5\n"


@pytest.mark.parametrize(
    "text",
    [
        f"gene,s1,s2,s3,s4\n{GENES}class,u,u,v,v\n",
        f"gene,s1,s2,s3,s4\nclass,u,u,v,v\n{GENES}",
        f"Made in May\ngene,u,u,v,v\n{GENES}",
        "#1.2\n3\t4\nName\tDescription\tu\tu\tv\tv\n"
        + "".join(row.replace(",", ",na,", 1) for row in GENES.splitlines(True)).replace(",", "\t"),
    ],
)
def test_samples_in_columns(text):
    with pytest.raises(InputError, match="--transpose"):
        imported(text)
    data = imported(text, transpose=True).dataset
    assert (data.columns, labels(data)) == (("g1", "g2", "g3"), list("uuvv"))
    assert data.X.tolist() == [[0.5, 5, 9], [1.5, 6, 8], [2.5, 7, 7], [3.5, 8, 6.5]]


def test_a_transposed_table_without_classes_is_not_given_any():
    with pytest.raises(InputError, match="No column holds a few repeated values"):
        imported("gene,s1,s2,s3,s4\ng1,1,2,3,4.5\ng2,5,1,3,4\ng3,1,7,3,0\n", transpose=True)


def test_many_numbered_classes_may_be_a_regression():
    assert says(imported(table(a=real, target=lambda row: row)).notes, "40 different", "regression")
    assert not says(imported(table(a=real, target="123")).notes, "regression")


def test_the_only_possible_label_is_the_label():
    assert imported(table(a=real, kind="pq", b=real)).dataset.label_name == "kind"


@pytest.mark.parametrize("text", ["round,red", "round,red\nlong,yellow\n", "shape,hue\nround,red"])
def test_rows_of_known_words_need_no_header(tmp_path, text):
    schema = imported(table(shape=["round", "long"], hue=["red", "yellow"], label="AB")).dataset
    (path := tmp_path / "new").write_text(text)
    assert read_rows(path, schema, impute=False).X[0].tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize(
    ("choices", "columns"),
    [
        ({"features": "2-4"}, "b c-d e"),
        ({"features": ["c-d", "a"]}, "c-d a"),
        ({"features": ["a-b", 5]}, "a b 12"),
        ({"features": ["1-2"]}, "a b"),
        ({"ignore": "a, 3-4"}, "b 12"),
        ({"features": range(1, 4), "ignore": ["B"]}, "a c-d"),
    ],
)
def test_lists_of_columns_take_ranges(tmp_path, choices, columns):
    (path := tmp_path / "t").write_text("a,b,c-d,e,12,class\n1,2,3,4,5,u\n2,3,4,5,7,v\n")
    assert load_table(path, **choices).columns == columns.split()


def test_an_ignored_column_is_no_candidate_for_the_label():
    text = table(a=real, sex="mmff", bought="01")
    assert imported(text, ignore=("sex",)).dataset.label_name == "bought"


def test_similar_notes_become_one():
    columns = {f"c{n}": lambda row: "oops" if row == 3 else real(row) for n in range(30)}
    notes = [note for note in imported(table(**columns, label="AB")).notes if "oops" in note]
    assert len(notes) == 1
    assert says(notes, "'c0'", "line 5", "23 more")


def test_map_coordinates_are_to_be_standardised():
    east, north = (lambda row, at=at: at + 5000 * real(row) for at in (5e5, 4.5e6))
    data = imported(table(east=east, north=north, label="AB")).dataset
    assert np.ptp(data.X[:, 0]) == pytest.approx(np.ptp(data.X[:, 1]))
    assert "lie far apart" in scaling_advice(data)


def tickets(title):
    rows = (
        f'{["ann", "bob", "cy"][n % 3]},"Hi,\nmy order {n} has not come yet",{"ab"[n % 2]}\n'
        for n in range(30)
    )
    return imported(f"sender,{title},label\n{''.join(rows)}")


def test_messages_outrank_their_senders():
    result = tickets("Message Body")
    assert [feature.name for feature in result.dataset.features] == ["Message Body"]
    assert says(result.notes, "'sender'", "only describes the text", "--features")


def test_remarks_do_not_outrank_categories():
    result = tickets("remarks")
    assert [feature.name for feature in result.dataset.features] == ["sender"]
    assert says(result.notes, "'remarks'", "--text")


@pytest.mark.parametrize(("title", "step"), [("Date", 0.125), ("Ref", 3)])
def test_messages_outrank_dates_and_serial_numbers(title, step):
    rows = (f"{46023 + n * step},my order {n} has not come,{'ab'[n % 2]}\n" for n in range(30))
    assert imported(f"{title},text,label\n{''.join(rows)}").dataset.columns == ("text",)


def test_a_left_out_column_that_repeats_is_offered_as_the_groups():
    rows = (f"P{n // 3},{n / 7},{'ab'[n % 2]}\n" for n in range(360))
    assert says(imported("Patient,x,label\n" + "".join(rows)).notes, "'Patient'", "--groups")
