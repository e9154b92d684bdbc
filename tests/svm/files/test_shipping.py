"""What users do with a saved or exported model, on data as it really comes."""

import runpy

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from svmstudio import load_model
from svmstudio.analysis.inspection.facts import model_facts
from svmstudio.analysis.inspection.readings import take_readings
from svmstudio.base import limits
from svmstudio.base.errors import InputError
from svmstudio.cli import main
from svmstudio.data.dataset import Dataset, Feature
from svmstudio.data.tables import write_dataset
from svmstudio.svm.exports import EXPORTS, export_model
from svmstudio.svm.loading import read_model
from svmstudio.svm.stored import save_model
from svmstudio.workspace import loaded_model
from svmstudio.workspace.builder import SceneBuilder
from svmstudio.workspace.document import Document
from tests.svm.files.consumers import (
    CONSUMERS,
    STRICT_C,
    onnx_session,
    run,
    svm_predict,
    write_libsvm_data,
)
from tests.svm.files.examples import cloud_model, clouds, fitted

LIBSVM_KERNELS = ["linear", "poly", "rbf", "sigmoid"]


@pytest.mark.parametrize("to", EXPORTS)
@pytest.mark.parametrize("kernel", LIBSVM_KERNELS)
def test_timestamps(to, kernel, tmp_path):
    X = np.array([(1_700_000_000.0 + t, 0) for t in (1, 2, 3, 7, 8, 9)])
    model = fitted(X, [0, 0, 0, 1, 1, 1], kernel=kernel)
    expected = [0, 0, 0, 1, 1, 1] if kernel == "linear" else model.classify(X).tolist()
    assert CONSUMERS[to](model, X, tmp_path) == expected


@pytest.mark.parametrize("kernel", LIBSVM_KERNELS)
@settings(max_examples=6, deadline=None, derandomize=True)
@given(
    scale=st.sampled_from(["none", "standard", "minmax"]),
    classes=st.integers(2, 5),
    offsets=st.lists(st.sampled_from([1e10, -1.7e9, 1e6, 1e3, 0]), min_size=1, max_size=9),
)
def test_every_export_agrees_with_predict(tmp_path_factory, kernel, scale, classes, offsets):
    random = np.random.default_rng(0)
    y = np.arange(80) % classes
    X = 2 * random.normal(size=(classes, len(offsets)))[y] + random.normal(size=(80, len(offsets)))
    X += offsets
    model, rows = fitted(X[:40], y[:40], kernel=kernel, scale=scale), X[40:]
    assume(not model.report.status.is_failure)  # Neither the window nor a command saves those.
    for to, consumer in CONSUMERS.items():
        found = consumer(model, rows, tmp_path_factory.mktemp(to))
        assert found == model.classify(rows).tolist(), to


@pytest.fixture(scope="module")
def noisy_linear():
    random = np.random.default_rng(0)
    X = random.normal(size=(900, 4)) * [1, 50, 1, 1] + [1e6, 0, 0, 0]
    y = (X[:, 1] + 50 * random.normal(size=len(X)) > 0).astype(int)
    return fitted(X, y, kernel="linear", scale="standard"), X, y


@pytest.mark.parametrize("to", ["json", *EXPORTS])
def test_a_linear_model_is_as_small_as_w_and_b(noisy_linear, to, tmp_path):
    model, path = noisy_linear[0], tmp_path / "model"
    save_model(model, path) if to == "json" else export_model(model, path, to)
    assert len(model.support_vectors) > 400
    assert path.stat().st_size < 5000


@pytest.mark.parametrize("to", ["json", "libsvm"])
def test_w_and_b_read_back_and_export_again(noisy_linear, to, tmp_path):
    (model, X, _), path = noisy_linear, tmp_path / "model"
    save_model(model, path) if to == "json" else export_model(model, path, to)
    machine, restored = model.machines[0], read_model(path)
    products = model.scaling.apply(X) @ model.support_vectors[machine.support].T
    by_kernel = products @ machine.coefficients + machine.intercept
    np.testing.assert_allclose(restored.scores(X)[:, 0], by_kernel, atol=1e-8)
    assert not restored.knows_support
    assert CONSUMERS["libsvm"](restored, X, tmp_path) == (by_kernel > 0).tolist()


def test_w_and_b_alone_are_shown_without_claims_about_support(noisy_linear):
    model, X, y = noisy_linear
    bare = model.without_support()
    alone = loaded_model.over_support_vectors(bare, "m.json")
    data = Dataset(X, y, model.classes, model.features)
    for document in (alone, loaded_model.over_document(Document.of_data(data), bare)):
        result = SceneBuilder().build(document, document.viewport()).result
        facts = {fact.name: fact.value for fact in model_facts(take_readings(document, result))}
        assert result.support_count is None
        assert facts["Support vectors"] == "not in the file"
        assert float(facts["‖w‖, scaled"]) == pytest.approx(np.linalg.norm(model.normals), 1e-4)


@pytest.mark.parametrize("to", ["json", "libsvm"])
def test_a_model_too_large_to_read_back_is_not_written(to, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 1000)
    model, path = cloud_model("rbf", 7), tmp_path / "model"
    with pytest.raises(InputError, match="could not be opened again"):
        save_model(model, path) if to == "json" else export_model(model, path, to)
    assert not list(tmp_path.iterdir())


def test_nor_are_points_that_are_too_many_to_read_back(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 1000)
    data = Document.of_points(np.ones((200, 2)), [0] * 200).data
    with pytest.raises(InputError, match="could not be opened again"):
        write_dataset(tmp_path / "points.csv", data)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("first", "flags"),
    [(0, "--kernel linear"), (0, "--kernel rbf"), (1, "--kernel linear --features x3,x1")],
)
def test_a_libsvm_export_keeps_the_indices_of_the_data(first, flags, tmp_path):
    X = np.array([(1, 5, 0), (2, -5, 1), (7, 5, 0), (8, -5, 1)], dtype=float)
    data = write_libsvm_data(tmp_path / "data", X, [1, 1, 2, 2], first)
    model, exported = tmp_path / "m.json", tmp_path / "exported"
    assert main(["fit", str(data), *flags.split(), "-C", "100", "-o", str(model)]) == 0
    assert main(["export", str(model), str(exported), "--to", "libsvm"]) == 0
    assert svm_predict(exported, data) == ["1", "1", "2", "2"]


def test_a_table_whose_first_column_is_named_x0_still_counts_from_1(tmp_path):
    X = np.array([(1.0, 0), (7, 0)])
    model = fitted(X, [0, 1], features=(Feature("x0"), Feature("x1")), kernel="linear")
    assert CONSUMERS["libsvm"](model, X, tmp_path) == [0, 1]


@pytest.mark.parametrize("kernel", LIBSVM_KERNELS)
def test_onnx_has_nothing_that_older_runtimes_fuse_into_float32(kernel, tmp_path):
    import onnx

    onnx_session(cloud_model(kernel, 2), tmp_path)
    assert "Transpose" not in {n.op_type for n in onnx.load(tmp_path / "model.onnx").graph.node}


DECLARATIONS = """
#ifdef __cplusplus
extern "C" {
#endif
int svm_predict(const double *), other_predict(const double *);
extern const char *const svm_classes[], *const other_classes[];
#ifdef __cplusplus
}
#endif
"""
TWO_MODELS = """
#include <stdio.h>
int main(void) {
    const double x[] = {9};
    printf("%s %s", svm_classes[svm_predict(x)], other_classes[other_predict(x)]);
    return 0;
}
"""


@pytest.mark.parametrize("compiler", [["cc", *STRICT_C], ["c++", "-xc++", *STRICT_C[1:]]])
@pytest.mark.parametrize("included", [False, True])
def test_two_c_exports_in_one_program(compiler, included, tmp_path):
    sources = {"svm": tmp_path / "a.c", "other": tmp_path / "b.c"}
    for (prefix, source), kernel, labels in zip(
        sources.items(), ("linear", "rbf"), ([0, 1], [1, 0]), strict=True
    ):
        save_model(fitted([(0,), (10,)], labels, kernel=kernel, impute=True), tmp_path / "m.json")
        flags = [] if prefix == "svm" else ["--prefix", prefix]
        assert main(["export", str(tmp_path / "m.json"), str(source), "--to", "c", *flags]) == 0
    start = '#include "a.c"\n#include "b.c"\n' if included else DECLARATIONS
    (tmp_path / "main.c").write_text(start + TWO_MODELS)
    linked = [] if included else sources.values()
    run(*compiler, tmp_path / "main.c", *linked, "-lm", "-o", tmp_path / "program")
    assert run(tmp_path / "program") == b"B A"


@pytest.mark.parametrize("prefix", ["", "2x", "a b", "a*/", "é", "a\n"])
def test_a_prefix_must_be_a_name(prefix, tmp_path):
    with pytest.raises(InputError, match="cannot start a name"):
        export_model(cloud_model("rbf", 2), tmp_path / "m.c", "c", prefix=prefix)


def python_export(model, folder):
    export_model(model, folder / "model.py", "python")
    return runpy.run_path(str(folder / "model.py"))["predict"]


def test_the_python_export_matches_a_frame_by_name(tmp_path):
    features = (Feature("size"), Feature("colour", ("blue", "red")), Feature("code", ("1", "2")))
    X = [(0, 1, 0, 1, 0), (0, 0, 1, 1, 0), (0, 0, 1, 0, 1), (5, 1, 0, 1, 0)]
    model = fitted(X, range(4), features=features, kernel="linear", C=100, impute=True)
    save_model(model, tmp_path / "m.json")
    frame = pd.DataFrame(
        {
            "note": list("vwxyz"),
            "code": [1, 1, 2, 1, None],
            "colour": ["blue", "red", "red", "blue", "green"],
            "size": [0, 0, 0, 5, np.nan],
        }
    )
    predict = python_export(model, tmp_path)
    last = load_model(tmp_path / "m.json").predict([[np.nan, None, None]])[0]
    assert predict(frame) == predict(frame.convert_dtypes()) == [*"ABCD", last]
    with pytest.raises(ValueError, match="no column 'size'"):
        predict(frame.drop(columns="size"))


def test_the_python_export_takes_a_frame_without_names_in_order(tmp_path):
    model, (X, _) = cloud_model("rbf", 2), clouds(2, 30, seed=2)
    expected = [model.classes[index] for index in model.classify(X)]
    assert python_export(model, tmp_path)(pd.DataFrame(X)) == expected
