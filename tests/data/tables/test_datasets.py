import numpy as np
import pytest

from svmstudio.base.errors import InputError
from svmstudio.data.dataset import Feature
from svmstudio.data.preparation import scaling_advice
from svmstudio.data.tables.labels import LabelNotEvident
from tests.data.tables.reading import imported, labels, says

ROWS = 40


def table(**columns):
    """Each column repeats its values, or is a function of the row's number."""
    cells = [
        [str(v(row) if callable(v) else v[row % len(v)]) for row in range(ROWS)]
        for v in columns.values()
    ]
    return "\n".join(",".join(row) for row in [columns, *zip(*cells, strict=True)])


def real(row):
    return round(np.sin(row + 1), 4)


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("x,y,class\n0,0,1\n2,0,2\n", "class"),
        ("x1,x2,y\n0,0,-1\n2,0,1\n", "y"),
        ("y,x1,x2\n-1,0,0\n1,2,0\n", "y"),
        ("x,y,colour\n0,0,red\n2,0,blue\n", "colour"),
        ("x,y,c\n0,0,1\n0,1,2\n1,0,2\n1,1,1\n", "c"),
        ("0,0,1\n0,1,2\n1,0,2\n1,1,1\n", "column 3"),
        ("x,y,group\n" + "".join(f"{i},{i % 2},k{i}\n" for i in range(9)), "group"),
        (table(Label="AB", a=real, kind="pqr"), "Label"),
        (table(id=lambda row: row, diagnosis="MB", a=real, b=real), "diagnosis"),
        (table(a=real, rooms="12345", sold="01"), "sold"),
        (table(a=real, b=real, grade="345", remarks=["checked"]), "grade"),
        (table(a=real, y=real, kind="pq"), "kind"),
    ],
)
def test_an_evident_label_is_taken_and_reported(text, label):
    result = imported(text)
    assert result.dataset.label_name == label
    assert f"The label is column '{label}'." in result.notes


@pytest.mark.parametrize(
    ("text", "candidates"),
    [
        (table(breed="AB", a=real, sex="mmff"), ("breed", "sex")),
        (table(a=real, sex="mmff", bought="01"), ("sex", "bought")),
        (table(sold="01", a=real, rooms="12345"), ("sold", "rooms")),
        (table(a=real, label="AB", target="01"), ("label", "target")),
        (table(a=real, b=real), ()),
    ],
)
def test_a_doubtful_label_is_asked_for(text, candidates):
    with pytest.raises(LabelNotEvident, match="--label") as raised:
        imported(text)
    listed = str(raised.value).partition("The candidates are")[2]
    assert tuple(listed.split("'")[1::2]) == candidates


@pytest.mark.parametrize("name", ["Body Mass", "body mass", "BODY_MASS", "2"])
def test_a_column_is_found_in_any_case_or_by_position(name):
    text = "a,Body Mass,c\n1,big,2\n3,small,4\n"
    assert imported(text, label=name).dataset.label_name == "Body Mass"


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"label": "nope"}, "no column 'nope'. Use one of: 'a', 'n', 'kind' and 'class'"),
        ({"label": "a"}, "'a' of t.csv is continuous"),
        ({"label": "class", "features": ("a", "class")}, "cannot also be a feature"),
        ({"features": ()}, "no column to use as a feature"),
        ({"weights": "kind"}, "cannot be the weights"),
        ({"weights": "a"}, r"cannot be the weights \(lines 5, 6"),
    ],
)
def test_a_choice_that_cannot_work_is_explained(choices, message):
    with pytest.raises(InputError, match=message):
        imported(table(a=real, n="123", kind="pq", **{"class": "AB"}), **choices)


def test_spellings_of_one_number_are_one_class():
    spellings = ["1", "+1", "1.0", "1e0", "01", "-1", "-1.00", "−1", "(1)", "10", "2"]
    data = imported(table(a=real, label=spellings)).dataset
    assert data.classes == ("-1", "1", "2", "10")
    assert labels(data)[:11] == ["1"] * 5 + ["-1"] * 4 + ["10", "2"]


def test_names_that_only_look_like_numbers_or_gaps_stay():
    names = ["$5", "-", "007", "1_0", "12345678901234567891", "5%", "<=50K", "Na", "None"]
    assert imported(table(a=real, label=names)).dataset.classes == tuple(sorted(names))


def test_labels_that_differ_by_case_are_asked_about():
    text = "a,class\n1,yes\n2,no\n3,Yes\n4,yes\n"
    with pytest.raises(InputError, match=r"only by case: 'yes' and 'Yes' \(line 4\).*--label-case"):
        imported(text)
    assert labels(imported(text, label_case="merge").dataset) == ["yes", "no", "yes", "yes"]
    assert imported(text, label_case="keep").dataset.classes == ("Yes", "no", "yes")


def test_a_stray_full_stop_in_a_label_is_pointed_out():
    assert says(imported("a,class\n1,yes\n2,no\n3,yes.\n").notes, "'yes' and 'yes.'")


def test_too_many_classes_are_refused():
    with pytest.raises(InputError, match="101 classes, past the limit of 100"):
        imported("a,class\n" + "".join(f"0.5,k{i}\n" for i in range(101)))


GAPS = "a,b,class\n1,2,A\n,3,B\nNA,4,A\n5,?,B\n6,nan,A\n7,8,\n9,10,B\n2,2,B\nNA,NA,C\n"


def test_rows_with_missing_values_are_dropped_and_counted():
    result = imported(GAPS, impute=False)
    assert result.dataset.X.tolist() == [[1, 2], [9, 10], [2, 2]]
    assert result.dataset.classes == ("A", "B")
    assert result.skipped_rows == 6
    assert says(result.notes, "5 rows with missing values", "lines 3, 4, 5, 6 and 10")
    assert says(result.notes, "1 row with no label", "line 7")


def test_missing_values_are_left_for_the_model_to_fill_on_request():
    result = imported(GAPS, impute=True)
    np.testing.assert_array_equal(result.dataset.X[:, 0], [1, np.nan, np.nan, 5, 6, 9, 2])
    assert result.skipped_rows == 2


@pytest.mark.parametrize("word", ["oops", "inf", "1e999", "1_000", "#DIV/0!", "1.2.3"])
def test_a_stray_word_is_reported_and_the_column_stays_numeric(word):
    result = imported(f"a,b,class\n1,2,A\n3,{word},B\n5,6.5,B\n")
    assert result.dataset.X.tolist() == [[1, 2], [5, 6.5]]
    assert says(result.notes, "'b'", f"'{word}'", "line 3")


def test_a_stray_full_stop_leaves_a_genotype_in_its_own_case():
    cells = ["Aa"] * 9 + ["aa"] * 6 + ["aa."]
    text = "gene,class\n" + "".join(f"{cell},{'uv'[row % 2]}\n" for row, cell in enumerate(cells))
    data = imported(text).dataset
    assert dict(zip(data.columns, data.X.sum(axis=0), strict=True)) == {"gene=Aa": 9, "gene=aa": 7}


def test_categories_are_one_hot_encoded():
    text = "sky,t,class\nsun,1,A\nrain,2,B\nSun,3,B\n,4,A\nsun,5,A\n"
    result = imported(text, impute=True)
    assert result.dataset.features == (Feature("sky", ("rain", "sun")), Feature("t"))
    expected = [[0, 1, 1], [1, 0, 2], [0, 1, 3], [np.nan, np.nan, 4], [0, 1, 5]]
    np.testing.assert_array_equal(result.dataset.X, expected)
    assert says(result.notes, "'sun' and 'Sun' count as one")


def test_codes_are_categories_when_a_word_is_among_them_or_on_request():
    text = table(kids=["0", "1", "2", "3+"], deck="123", label="AB")
    assert imported(text).dataset.columns == ("kids=0", "kids=1", "kids=2", "kids=3+", "deck")
    chosen = imported(text, features=("deck",), categorical=("deck",))
    assert chosen.dataset.columns == ("deck=1", "deck=2", "deck=3")


def test_what_is_no_feature_is_left_out_with_a_note_unless_it_is_asked_for():
    text = table(
        sample=lambda row: row + 1,
        PatientId=lambda row: 900 + 7 * row,
        name=lambda row: f"Person {row}",
        seen=lambda row: f"2024-03-{row % 3 + 10}",
        remark=["", "", "", "late", "early"],
        blank=[""],
        age=lambda row: 20 + row,
        acid=real,
        label="AB",
    )
    result = imported(text)
    assert result.dataset.columns == ("age", "acid")
    assert len(result.dataset) == ROWS
    for name in ("sample", "PatientId", "name", "seen", "remark", "blank"):
        assert says(result.notes, "Left out", f"'{name}'")
    assert imported(text, features=("acid", "sample")).dataset.columns == ("acid", "sample")


def test_a_coordinate_that_happens_to_count_is_kept():
    assert imported(table(x=lambda row: row, y=real, label="AB")).dataset.columns == ("x", "y")


def test_weights_are_no_feature():
    data = imported("a,w,class\n1,0.5,A\n2,3,B\n", weights="w").dataset
    assert (data.columns, data.weights.tolist()) == (("a",), [0.5, 3])


def test_scaling_is_advised_only_where_ranges_differ_widely():
    wide = imported("a,b,c,class\n1000,0,7,A\n3000,1,7,B\n").dataset
    assert "'a' spans 2,000 and 'b' 1" in scaling_advice(wide)
    assert scaling_advice(imported("a,b,c,class\n10,0,7,A\n13,1,7,B\n").dataset) is None


def test_a_unit_in_every_cell_is_named_as_the_reason_for_leaving_a_column_out():
    result = imported("mass,x,class\n1.5 kg,1,A\n2 kg,5,B\n3.25 kg,2,A\n")
    assert says(result.notes, "Left out 'mass'", "'kg' after its numbers")
    with pytest.raises(InputError, match=r"no column to use.*'kg' after its numbers"):
        imported("mass,class\n1.5 kg,A\n2 kg,B\n3.25 kg,A\n")


@pytest.mark.parametrize(("other", "noted"), [("7", True), ("7%", False), ("0", False)])
def test_a_forgotten_per_cent_sign_is_reported(other, noted):
    result = imported(f"rate,x,class\n5%,1,A\n{other},5,B\n6%,2,A\n")
    assert says(result.notes, "Only some numbers of 'rate'") == noted
