import numpy as np
import pytest

from svmstudio.base.errors import InputError
from svmstudio.data.dataset import Dataset, Feature
from svmstudio.workspace.document import Document
from svmstudio.workspace.typed_edits import add_typed_rows, set_value

EMPTY = Document.of_points()


@pytest.mark.parametrize(
    "text",
    [
        "0.5 -2 B",
        "0,5 -2 B",
        "0.5,-2,B",
        "0.5, −2, b",
        "0,5;-2;B",
        "0.5\t-2\tB",
        "(1/2, -2) B",
        "(0.5,-2) B",
        "(0.5, -2), B",
        "  5e-1   -2,0   B ",
    ],
)
def test_the_ways_to_type_a_point(text):
    data = add_typed_rows(EMPTY, text, 0).data
    assert (data.X.tolist(), data.y.tolist(), data.classes) == ([[0.5, -2]], [1], ("A", "B"))


@pytest.mark.parametrize("text", ["1 2", "1,2", "(1, 2)", "1,0 2,0"])
def test_without_a_class_the_current_one_is_used(text):
    data = add_typed_rows(EMPTY, text, 1).data
    assert (data.X.tolist(), data.y.tolist()) == ([[1, 2]], [1])


def test_new_names_take_over_unused_classes_and_then_add_more():
    data = add_typed_rows(EMPTY, "(0,0) −1\n1 1 +1\n\n2 2 1\n3 3 not sure", 0).data
    assert data.classes == ("-1", "+1", "not sure")
    assert data.X[:, 1].tolist() == [0, 1, 2, 3]
    assert data.y.tolist() == [0, 1, 1, 2]


@pytest.mark.parametrize("text", ["1", "1 x A", "nan 1 A", "inf 1", "1/0 2", "1 2 A\n3"])
def test_a_bad_line_is_refused(text):
    with pytest.raises(InputError, match=r"needs 2 values|Type a number"):
        add_typed_rows(EMPTY, text, 0)


def test_a_category_is_typed_by_name():
    features = (Feature("sky", ("rain", "sun")), Feature("wind"))
    document = Document.of_data(Dataset(np.array([[1.0, 0, 5]]), np.array([0]), ("A",), features))
    edited = set_value(set_value(document, 0, 0, "sun"), 0, 1, "0,1")
    assert add_typed_rows(edited, "rain 3", 0).data.X.tolist() == [[0, 1, 0.1], [1, 0, 3]]
    assert document.data.X.tolist() == [[1, 0, 5]]
    with pytest.raises(InputError, match="rain, sun"):
        set_value(document, 0, 0, "fog")
