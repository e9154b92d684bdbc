"""Whatever the input, the readers give usable rows or an InputError."""

from contextlib import suppress
from random import Random

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from svmstudio.base.errors import InputError
from svmstudio.data.dataset import Dataset, Feature, sorted_classes
from svmstudio.data.sparse import stored_values
from svmstudio.data.tables import (
    Selection,
    csv_text,
    load_dataset,
    match_rows,
    read_rows,
    read_text,
    to_dataset,
    write_dataset,
)
from tests.data.tables.reading import assert_same_rows, imported, labels

SEEDS = [
    "x,y,kind,class\n1.5,2,p,A\n-3,4e1,q,B\n5,6,p,A\n7,8,q,B\n",
    "Title\n\nx;y;class\n1,5;2.000;1\n3;4;-1\n",
    "1 2 A\n3 4 B\n",
    "+1 1:0.5 3:2\n-1 2:1 # remark\n",
    "@relation r\n@attribute x real\n@attribute c {A,B}\n@data\n1,A\n{0 2, 1 B}, {2}\n",
    "x\ty\tc\nc\tc\td\n\t\tclass\n1\t2\tA\n3\t4\tB\n",
]
PIECES = [
    *",;\t |\n\r\"'#:{}%@.-+e019?\\()²٣é\x00",
    *["nan", "NA", "inf", "1e999", "1e308", "9" * 30, "1,234", "class", "Total", "\n\n", "sep="],
]
SCHEMAS = [imported(seed).dataset for seed in SEEDS[:4]]


def damaged_text(random):
    if random.random() < 0.3:
        return "".join(random.choices(PIECES, k=random.randint(0, 30)))
    text = random.choice(SEEDS)
    for _ in range(random.randint(0, 6)):
        start, piece = random.randint(0, len(text)), random.choice(["", *PIECES])
        text = text[:start] + piece + text[start + random.randint(0, 6) :]
    return text


def test_any_text_gives_sound_rows_or_a_clean_error():
    for random in map(Random, range(600)):
        check_reading(damaged_text(random), impute=random.random() < 0.5)


def check_reading(text, impute):
    try:
        table = read_text("t", text)
    except InputError:
        return
    with suppress(InputError):
        result = to_dataset(table, Selection(impute=impute))
        data = result.dataset
        assert data.X.shape == (len(data), len(data.columns))
        assert not np.isinf(stored_values(data.X)).any()
        assert impute or not np.isnan(stored_values(data.X)).any()
        assert data.class_counts.all()
        assert len(data) + result.skipped_rows + len(table.empty_rows) == len(table)
    for schema in SCHEMAS:
        with suppress(InputError):
            matched = match_rows(table, schema, impute)
            assert matched.X.shape == (len(table), len(schema.columns))
            assert impute or np.isfinite(matched.X[matched.scorable]).all()


@settings(max_examples=100)
@given(
    st.sampled_from([b"", b"\xff\xfe", b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"]),
    st.binary(),
)
def test_any_bytes_give_rows_or_a_clean_error(tmp_path, start, rest):
    (path := tmp_path / "t").write_bytes(start + rest)
    with suppress(InputError):
        assert len(load_dataset(path).dataset) > 0


AWKWARD = [
    *["<=50K", "a<b", "R&D", "$5", "_other", "=1+1", "@me", "-x", "+", "'=q", "NA", "?", "#1"],
    *["a,b", "a;b", 'say "hi"', "two words", "类别", "1", "-1", "007", "None", "Total", "3+"],
]
names = st.lists(st.sampled_from(AWKWARD), min_size=2, max_size=4, unique=True)
numbers = st.floats(allow_nan=False, allow_infinity=False)


@settings(max_examples=150)
@given(names, names, st.lists(numbers, min_size=16, max_size=16))
def test_written_points_read_back_the_same(tmp_path, classes, columns, values):
    data = Dataset(
        np.reshape(values, (4, 4))[:, : len(columns)],
        np.arange(4) % len(classes),
        tuple(sorted_classes(classes)),
        tuple(map(Feature, columns)),
    )
    write_dataset(path := tmp_path / "points.csv", data)
    back = load_dataset(path).dataset
    assert_same_rows(back, data)
    assert back.features == data.features
    assert_same_rows(read_rows(path, data, impute=False).dataset(), data)


def test_categories_gaps_and_weights_survive_writing(tmp_path):
    text = "sky,t,w,class\nsun,1,2,A\n=rain,,1,B\n,3,1,B\nsun,4,1,A\n"
    data = imported(text, impute=True, weights="w").dataset
    write_dataset(path := tmp_path / "points.csv", data)
    back = load_dataset(path, Selection(impute=True)).dataset
    assert_same_rows(back, data)
    assert (back.features, back.weights.tolist()) == (data.features, [2, 1, 1, 1])


def test_no_cell_can_start_a_formula():
    cells = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "-1", -1.5, 0.1 + 0.2, float("nan"), None, "<=50K"]
    written = "'=1+1,'+A1,'-2+3,'@SUM(A1),-1,-1.5,0.30000000000000004,,,<=50K"
    assert csv_text(["=h"], [cells]) == f"'=h\n{written}\n"


def test_any_mixture_of_ways_of_saving_gives_the_same_rows():
    for random in map(Random, range(300)):
        check_a_way_of_saving(random, rows=random.randint(2, 30), width=random.randint(1, 5))


def check_a_way_of_saving(random, rows, width):
    digits = random.choice([0, 1, 2, 4])
    X = [[round(random.uniform(-50, 50), digits) for _ in range(width)] for _ in range(rows)]
    classes = random.choice([("A", "B"), ("-1", "1"), ("0", "1"), ("not ok", "ok")])
    separator = random.choice(",;\t| ")
    mark = "." if separator == "," else random.choice(".,")
    header = [*(f"f{column}" for column in range(width)), "class"]
    body = [
        [*(f"{value:.{digits}f}".replace(".", mark) for value in row), classes[index % 2]]
        for index, row in enumerate(X)
    ]
    if random.random() < 0.3:
        header, body = ["", *header], [[str(index), *row] for index, row in enumerate(body)]
    quote_all = random.random() < 0.3
    padding = " " * (random.random() < 0.3)
    lines = [
        (separator + padding).join(
            f'"{cell}"' if quote_all or " " in cell or not cell else cell for cell in row
        )
        for row in [header, *body]
    ]
    lines.insert(random.randrange(len(lines)), "")
    title = random.choice([[], ["Results"], ["Run 7, in May"], ["# a comment"], ["By: me", ""]])
    text = random.choice(["\n", "\r\n", "\r"]).join([*title, *lines])

    result = imported(text)
    assert result.dataset.X.tolist() == X, text
    assert result.dataset.columns == tuple(header[-width - 1 : -1])
    assert labels(result.dataset) == [row[-1] for row in body]
