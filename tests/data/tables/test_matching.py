import numpy as np
import pytest

from svmstudio.base.errors import InputError
from svmstudio.data.tables import match_rows, read_rows, table_of
from tests.data.tables.reading import assert_same_rows, imported, labels, says

TRAINING = imported("Body Mass,sky,t,class\n1,sun,5,A\n2,rain,6,B\n3,sun,7,A\n").dataset
NUMBERS = imported("a,b,class\n1.5,2,0\n3,4,1\n").dataset
SPARSE = imported("1 1:1 3:2\n-1 2:1\n").dataset
X = [[1.5, 0, 1, 7], [2.5, 1, 0, 8]]


@pytest.fixture
def match(tmp_path):
    def read(text, schema=TRAINING, impute=False):
        (path := tmp_path / "new.csv").write_text(text)
        return read_rows(path, schema, impute)

    return read


@pytest.mark.parametrize(
    ("text", "labelled"),
    [
        ("Body Mass,sky,t,class\n1.5,sun,7,A\n2.5,rain,8,B\n", True),
        ("CLASS,T,Sky,body_mass\na,7,SUN,1.5\nb,8,Rain,2.5\n", True),
        ("id,t,sky,Body Mass,truth\n1,7,sun,1.5,A\n2,8,rain,2.5,B\n", True),
        ("Title\n\nt;sky;Body Mass\n7;sun;1,5\n8;rain;2,5\n", False),
        ("Body Mass,sky,t,class\n1.5,sun,7,?\n2.5,rain,8,\n", False),
        ("1.5,sun,7\n2.5,rain,8\n", False),
        ("1.5,sun,7,A\n2.5,rain,8,B\n", True),
        ("A,1.5,sun,7\nB,2.5,rain,8\n", True),
        ("1.5,sun,7,?\n2.5,rain,8,?\n", False),
        ("0,1.5,sun,7\n1,2.5,rain,8\n", False),
        ("A 1:1.5 3:1 4:7\nB 1:2.5 2:1 4:8\n", True),
    ],
)
def test_columns_are_matched_however_they_come(match, text, labelled):
    matched = match(text)
    assert matched.X.tolist() == X
    assert matched.labelled == labelled
    if labelled:
        assert labels(matched.dataset()) == ["A", "B"]
    else:
        with pytest.raises(InputError, match="no labels"):
            matched.dataset()


def test_matching_by_position_is_said(match):
    assert says(match("1.5,sun,7\n2.5,rain,8\n").notes, "by position", "column 1 as Body Mass")


@pytest.mark.parametrize("text", ["Body Mass,sky,t\n1.5,sun,7", "1.5,sun,7", "1.5,sun,7,A"])
def test_one_row_is_enough(match, text):
    assert match(text).X.tolist() == X[:1]


def test_a_missing_column_is_named_and_never_guessed(match):
    with pytest.raises(InputError, match=r"no column 't'.*'time'"):
        match("Body Mass,sky,time\n1.5,sun,7\n")
    with pytest.raises(InputError, match="no column 'a' and 'b'"):
        match("p,q\n1,2\n", NUMBERS)
    with pytest.raises(InputError, match="Give it a header"):
        match("1.5,2.5,3.5\n4.5,5.5,6.5\n", NUMBERS)


ROUGH = "Body Mass,sky,t\n1,sun,7\n,sun,7\n1,snow,7\n,,\n\nx,sun,7\n2,rain,8\n,,\n"


def test_every_row_keeps_its_place_and_the_unscorable_are_explained(match):
    matched = match(ROUGH)
    assert matched.scorable.tolist() == [True, False, False, False, False, True]
    assert says(matched.notes, "'snow'", "line 4")
    assert says(matched.notes, "'x'", "line 7")
    assert says(matched.notes, "4 rows", "lines 3, 4, 5 and 7")


def test_a_model_that_imputes_scores_any_row_with_a_value(match):
    assert match(ROUGH, impute=True).scorable.tolist() == [True, True, True, False, True, True]


@pytest.mark.parametrize("first", ["NA,NA", "?,?", ",", "oops,1", "1,", ",2"])
def test_a_bad_first_row_is_still_a_row(match, first):
    assert match(f"a,b\n{first}\n1,2\n3,4\n", NUMBERS).scorable.tolist() == [False, True, True]


@pytest.mark.parametrize("first", ["NA,NA", "oops,1", "1,", ",2"])
def test_and_so_it_is_without_a_header(match, first):
    assert match(f"{first}\n1,2\n3,4\n", NUMBERS).scorable.tolist() == [False, True, True]


def test_a_single_column(match):
    schema = imported("a,class\n1,A\n2,B\n").dataset
    np.testing.assert_array_equal(match("a\n1.5\n\n3\n", schema).X, [[1.5], [np.nan], [3]])
    assert match("1.5\n3\n", schema).X.tolist() == [[1.5], [3]]
    assert match("a\n1,5\n3,25\n", schema).X.tolist() == [[1.5], [3.25]]


def test_names_that_are_numbers_are_still_a_header(match):
    schema = imported("2019,2020,class\n1,2,A\n3,4,B\n").dataset
    assert match("2020,2019\n6,5\n", schema).X.tolist() == [[5, 6]]


def test_a_model_from_a_file_with_no_header_knows_where_the_label_was(match):
    schema = imported("1,0.5,0\n0,1.5,1\n1,2.5,1\n", label="1").dataset
    assert match("7.5,1\n8.5,0\n", schema).X.tolist() == [[7.5, 1], [8.5, 0]]
    matched = match("0,7.5,1\n1,8.5,0\n", schema)
    assert (matched.X.tolist(), labels(matched.dataset())) == ([[7.5, 1], [8.5, 0]], ["0", "1"])
    assert match("p,q\n7.5,1\n", schema).X.tolist() == [[7.5, 1]]


def test_unseen_classes_follow_the_known_ones(match):
    matched = match("a,b,class\n1,2,+1.0\n1,2,7\n1,2,\n", NUMBERS)
    assert matched.dataset().classes == ("0", "1", "7")
    assert labels(matched.dataset()) == ["1", "7"]
    assert says(matched.label_notes, "'7'", "count as errors")
    assert says(matched.label_notes, "no label", "line 4")


def test_libsvm_files_may_be_narrower_or_wider(match):
    assert match("1 1:4\n-1\n", SPARSE).X.tolist() == [[4, 0, 0], [0, 0, 0]]
    assert match("2:4\n1:1 3:5\n", SPARSE).X.tolist() == [[0, 4, 0], [1, 0, 5]]
    wider = match("1 2:4 9:1\n", SPARSE)
    assert wider.X.tolist() == [[0, 4, 0]]
    assert says(wider.notes, "ignored: 9")


def test_a_huge_index_in_a_test_file_does_not_shift_or_swell_the_rows(match):
    assert match("1 2:4 50000:1\n", SPARSE).X.shape == (1, 3)


def test_libsvm_files_that_count_from_zero(match):
    from_zero = imported("1 0:1 2:2\n-1 1:1\n").dataset
    assert match("1 1:4\n", from_zero).X.tolist() == [[0, 4, 0]]
    with pytest.raises(InputError, match="counts its indices from 0"):
        match("1 0:4 2:1\n", SPARSE)


def test_a_libsvm_model_reads_a_csv_file(match):
    assert match("x3,x2,x1\n1,2,3\n", SPARSE).X.tolist() == [[3, 2, 1]]
    assert match("p,q,r,label\n1,2,3,-1\n", SPARSE).X.tolist() == [[1, 2, 3]]
    assert match("-1,5,6,7\n1,5,6,8\n", SPARSE).X.tolist() == [[5, 6, 7], [5, 6, 8]]


def test_rows_in_memory_match_themselves():
    assert_same_rows(match_rows(table_of("open", TRAINING), TRAINING, False).dataset(), TRAINING)


def test_a_final_full_stop_does_not_make_a_new_class(match):
    """The test file of the Adult census data is written so."""
    schema = imported("39,7,<=50K\n50,8,>50K\n38,9,<=50K\n").dataset
    assert labels(match("25,7,>50K.\n28,9,<=50K.\n", schema).dataset()) == [">50K", "<=50K"]


@pytest.mark.parametrize("top", ["gene,s1,s2,s3\n", ""])
def test_a_file_whose_rows_name_the_features_is_transposed(tmp_path, top):
    schema = imported("g1,g2,class\n1,2,u\n3,4,v\n").dataset
    (path := tmp_path / "t.csv").write_text(f"{top}g2,5,6,7\ng1,8,9,10\n")
    matched = read_rows(path, schema, impute=False)
    assert matched.X.tolist() == [[8, 5], [9, 6], [10, 7]]
    assert says(matched.notes, "each column was read as a sample")
