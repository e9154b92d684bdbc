import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from svmstudio.base.errors import InputError
from svmstudio.svm.exports import export_model
from svmstudio.svm.libsvm import decode_libsvm
from svmstudio.svm.loading import is_model_file, read_model
from svmstudio.svm.stored import save_model
from tests.svm.files.consumers import run, svm_predict, write_libsvm_data
from tests.svm.files.examples import AWKWARD_NAMES, cloud_model, clouds, fitted, tied_rows

# f = x1, and f > 0 votes for the label listed first.
SMALL = """\
svm_type c_svc
kernel_type linear
nr_class 2
total_sv 2
rho 0
label 3 7
nr_sv 1 1
SV
0.5 1:1
-0.5 1:-1 2:0
"""


def names(model, X):
    return [model.classes[index] for index in model.classify(X)]


def small_clouds(classes, rows, seed):
    X, y = clouds(classes, rows, seed)
    return (X - [0, 1000, -3]) / [1, 50, 0.01], y


@pytest.mark.parametrize("options", ["-t 0", "-t 1 -r 1", "-t 2", "-t 3", "-s 1", "-b 1"])
@pytest.mark.parametrize("labels", [(-1, 1), (0, 1), (1, 0), (10, -4, 2, 7, 0, 33, 5)])
def test_svm_trains_model_predicts_as_svm_predict_does(options, labels, tmp_path):
    X, y = small_clouds(len(labels), 20 * len(labels), seed=1)
    training = write_libsvm_data(tmp_path / "training", X, np.array(labels)[y])
    run("svm-train", "-q", *options.split(), training, tmp_path / "model")
    X, _ = small_clouds(len(labels), 400, seed=2)
    expected = svm_predict(tmp_path / "model", write_libsvm_data(tmp_path / "rows", X))

    model = read_model(tmp_path / "model")
    assert is_model_file(tmp_path / "model")
    assert model.classes == tuple(map(str, sorted(labels)))
    assert len(labels) == 2 or tied_rows(model, X) > 0
    assert names(model, X) == expected

    save_model(model, tmp_path / "converted.json")
    export_model(read_model(tmp_path / "converted.json"), tmp_path / "again", "libsvm")
    assert svm_predict(tmp_path / "again", tmp_path / "rows") == expected


@pytest.mark.parametrize("label_line", ["label 3 7", "label 7 3"])
def test_a_score_of_exactly_zero_votes_as_in_svm_predict(label_line, tmp_path):
    (tmp_path / "model").write_text(SMALL.replace("label 3 7", label_line))
    X = np.array([[-1e-200, 1], [0, 1], [1e-200, 1]])
    expected = svm_predict(tmp_path / "model", write_libsvm_data(tmp_path / "rows", X))
    assert names(read_model(tmp_path / "model"), X) == expected


def test_the_range_file_of_svm_scale_is_applied(tmp_path):
    def with_constant(X, value):
        return np.insert(X, 1, value, axis=1)

    X, y = clouds(3, 60, seed=1)
    raw = write_libsvm_data(tmp_path / "raw", with_constant(X, 5.0), y)
    scaled, ranges = tmp_path / "scaled", tmp_path / "model.range"
    scaled.write_bytes(run("svm-scale", "-l", 0, "-u", 3, "-s", ranges, raw))
    run("svm-train", "-q", scaled, tmp_path / "model")
    X = with_constant(clouds(3, 200, seed=2)[0], 9.0)
    scaled.write_bytes(run("svm-scale", "-r", ranges, write_libsvm_data(raw, X)))

    notes = []
    model = read_model(tmp_path / "model", notes.append)
    assert names(model, X) == svm_predict(tmp_path / "model", scaled)
    assert "model.range" in notes[0]


def test_an_export_reads_back_with_its_scaling_and_names(tmp_path):
    X, y = clouds(7, 70, seed=1)
    model = fitted(X, y, AWKWARD_NAMES, scale="standard")
    notes = " ".join(export_model(model, tmp_path / "m", "libsvm"))
    assert "svm-scale -r m.range" in notes
    assert "m.labels.csv" in notes
    assert ",=1+1" not in (tmp_path / "m.labels.csv").read_text(encoding="utf-8")
    restored = read_model(tmp_path / "m")
    assert restored.classes == AWKWARD_NAMES
    np.testing.assert_allclose(restored.scores(X), model.scores(X), atol=1e-9)


def test_integer_classes_without_scaling_need_one_file(tmp_path):
    assert export_model(fitted([(0,), (1,)], [0, 1], ("-1", "5")), tmp_path / "m", "libsvm") == []
    assert [path.name for path in tmp_path.iterdir()] == ["m"]
    assert "label 5 -1\n" in (tmp_path / "m").read_text()


def test_the_files_of_an_earlier_export_do_not_outlive_it(tmp_path):
    export_model(cloud_model("rbf", 2), tmp_path / "m", "libsvm")
    export_model(fitted([(0,), (1,)], [0, 1], ("4", "5")), tmp_path / "m", "libsvm")
    model = read_model(tmp_path / "m")
    assert model.classes == ("4", "5")
    assert not model.scaling.rescales


def test_a_failed_export_leaves_the_earlier_model_whole(tmp_path):
    (tmp_path / "m").write_text("earlier")
    (tmp_path / "m.range").mkdir()
    with pytest.raises(InputError, match=r"Cannot write.*m\.range"):
        export_model(cloud_model("rbf", 2), tmp_path / "m", "libsvm")
    assert (tmp_path / "m").read_text() == "earlier"


def test_windows_line_endings_and_index_zero():
    model = decode_libsvm(SMALL.replace(" 1:", " 0:").replace("\n", "\r\n").encode(), "m")
    assert [feature.name for feature in model.features] == ["x0", "x1", "x2"]
    assert names(model, np.array([[1.0, 0, 0], [-1, 0, 0]])) == ["3", "7"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("c_svc", "epsilon_svr", "it is no classifier"),
        ("linear", "precomputed", "precomputed kernel"),
        ("linear", "rbf", "no `gamma` line"),
        ("nr_class 2", "nr_class 1", "fewer than two classes"),
        ("nr_class 2", "nr_class 2000000000", "limit of 100"),
        ("total_sv 2", "total_sv 2000000000", "2 of its 2,000,000,000"),
        ("-0.5 1:-1 2:0\n", "", "1 of its 2 support vectors"),
        ("rho 0", "rho nan", "finite number"),
        ("rho 0", "shape 0", "line 5.*unknown 'shape'"),
        ("label 3 7", "label 3 3", "a class twice"),
        ("nr_sv 1 1", "nr_sv 3 -1", "does not add up"),
        ("2:0", "2", "line 10.*index:value"),
        ("2:0", "1:0", "line 10 repeats"),
        ("2:0", "2000000000:1", "limit"),
        ("2:0", "40000000:1", "limit"),
    ],
)
def test_a_bad_model_names_its_fault(old, new, cause):
    with pytest.raises(InputError, match=cause):
        decode_libsvm(SMALL.replace(old, new).encode(), "m")


@pytest.mark.parametrize(
    ("ending", "content"),
    [
        ("range", "y\n0 1\n0 5\nx\n-1 1\n"),
        ("range", "x\n-1 1\n1 0\n"),
        ("range", "x\n1 1\n1 0 5\n"),
        ("range", "x\n-1 1\n1 0 inf\n"),
        ("range", "x\n-1 1\n2000000000 0 1\n"),
        ("labels.csv", "label,class\n3,A\n"),
        ("labels.csv", "label,class\nthree,A\n7,B\n"),
    ],
)
def test_a_bad_companion_file_is_refused(ending, content, tmp_path):
    (tmp_path / "m").write_text(SMALL)
    (tmp_path / f"m.{ending}").write_text(content)
    with pytest.raises(InputError, match=r"range|label table|limit"):
        read_model(tmp_path / "m")


@given(
    st.integers(0, len(SMALL)),
    st.integers(0, 6),
    st.sampled_from(["", " ", "\n", ":", "-", "3", "9" * 30, "e999", "nan", "SV\n", "²", "\0"]),
)
def test_a_mutated_model_is_usable_or_gives_a_clean_error(at, removed, inserted):
    try:
        model = decode_libsvm((SMALL[:at] + inserted + SMALL[at + removed :]).encode(), "m")
    except InputError:
        return
    assert model.classify(np.ones((1, len(model.features))))[0] in (0, 1)
