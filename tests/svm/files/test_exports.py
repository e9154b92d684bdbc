import json
import sys
from dataclasses import replace

import numpy as np
import pytest

from svmstudio.base.errors import InputError, NoSolutionError
from svmstudio.data.dataset import Feature
from svmstudio.svm.exports import EXPORTS, export_model
from svmstudio.svm.kernels import KERNELS
from svmstudio.svm.libsvm import KERNEL_TYPES
from tests.svm.files.consumers import CONSUMERS, onnx_session, run_bare_python, run_c
from tests.svm.files.examples import (
    AWKWARD_NAMES,
    cloud_model,
    clouds,
    fitted,
    tie_model,
    tied_rows,
)

every_export = pytest.mark.parametrize("to", EXPORTS)
all_but_libsvm = pytest.mark.parametrize("to", [to for to in EXPORTS if to != "libsvm"])


def predicted(to, model, rows, folder):
    return CONSUMERS[to](model, np.array(rows, dtype=float), folder)


@every_export
@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("classes", [2, 7])
def test_the_consumer_predicts_as_we_do(to, kernel, classes, tmp_path):
    model, (X, _) = cloud_model(kernel, classes), clouds(classes, 300, seed=2)
    if to == "libsvm" and kernel not in KERNEL_TYPES:
        with pytest.raises(InputError, match="LIBSVM export has no"):
            predicted(to, model, X, tmp_path)
        return
    expected = model.classify(X).tolist()
    assert len(set(expected)) == classes
    assert classes == 2 or tied_rows(model, X) > 0
    assert predicted(to, model, X, tmp_path) == expected


@all_but_libsvm
@pytest.mark.parametrize("kernel", KERNELS)
def test_one_vs_rest(to, kernel, tmp_path):
    model, (X, _) = cloud_model(kernel, 4, "ovr"), clouds(4, 200, seed=2)
    assert predicted(to, model, X, tmp_path) == model.classify(X).tolist()


@all_but_libsvm
@pytest.mark.parametrize(
    "formula",
    [
        "(1 + sqrt(3*gamma*sqdist)) * exp(-sqrt(3*gamma*sqdist)) + 1/2*dot",
        "cos(l1)/9 - tanh(-dot)^degree + max(0, min(1, coef0 - l1/4)) - log(1 + abs(dot))/9",
        "1 - exp(-1/sqdist) + 2^-l1 + (1 + l1)^(-1.3 - l1)",
    ],
)
def test_a_typed_formula(to, formula, tmp_path):
    (X, y), rows = clouds(3, 60, seed=1), clouds(3, 200, seed=2)[0]
    model = fitted(X, y, kernel="formula", formula=formula, scale="standard")
    expected = model.classify(rows := np.vstack([X, rows])).tolist()
    assert len(set(expected)) == 3
    assert predicted(to, model, rows, tmp_path) == expected


@all_but_libsvm
@pytest.mark.parametrize(("lead", "winner"), [(1e-13, 0), (1e-6, 1)])
def test_scores_that_differ_only_by_rounding_are_tied(to, lead, winner, tmp_path):
    model = cloud_model("linear", 4, "ovr")
    constants = (
        replace(machine, coefficients=0 * machine.coefficients, intercept=f)
        for machine, f in zip(model.machines, (-1, -1 + lead, -2, -2), strict=True)
    )
    model, X = replace(model, machines=tuple(constants)), np.zeros((1, 3))
    assert predicted(to, model, X, tmp_path) == model.classify(X).tolist() == [winner]


def test_libsvm_refuses_one_vs_rest_and_writes_nothing(tmp_path):
    with pytest.raises(InputError, match=r"one-vs-rest.*--multiclass ovo"):
        export_model(cloud_model("rbf", 4, "ovr"), tmp_path / "model", "libsvm")
    assert not list(tmp_path.iterdir())


@every_export
@pytest.mark.parametrize(("tie_order", "winner"), [((), 0), ((2, 0, 1), 2), ((1, 2, 0), 1)])
def test_tied_votes_go_to_the_earliest_class(to, tie_order, winner, tmp_path):
    model, query = replace(tie_model(), tie_order=tie_order), np.array([[2.4, 2.9]])
    assert model.votes(model.scores(query)).tolist() == [[1, 1, 1]]
    assert predicted(to, model, [query[0], (0, 0), (5, 1), (1, 5)], tmp_path) == [winner, 0, 1, 2]


@every_export
def test_a_score_of_exactly_zero_means_the_first_class(to, tmp_path):
    model = fitted([(-1, 0), (1, 0)], [0, 1], kernel="linear", C=10)
    model = replace(model, machines=(replace(model.machines[0], intercept=0.0),))
    assert predicted(to, model, [(0, 5), (1e-9, 5)], tmp_path) == [0, 1]


@every_export
@pytest.mark.parametrize("scale", ["standard", "minmax"])
def test_rows_are_given_unscaled(to, scale, tmp_path):
    model = fitted([(1000, 0), (3000, 1)], [0, 1], kernel="linear", scale=scale)
    rows = [(1000, 0), (3000, 1), (1990, 0.5), (2010, 0.5)]
    assert predicted(to, model, rows, tmp_path) == [0, 1, 0, 1]


@every_export
def test_a_column_that_was_constant_still_counts_in_the_distance(to, tmp_path):
    model = fitted([(0, 7), (1, 7), (5, 7)], [0, 0, 1], gamma=1.0, C=10, scale="minmax")
    X = np.array([(x, y) for x in (0, 5) for y in (7, 17)], dtype=float)
    expected = model.classify(X).tolist()
    assert expected[0] != expected[1] or expected[2] != expected[3]
    assert predicted(to, model, X, tmp_path) == expected


@every_export
def test_a_model_with_no_support_vectors(to, tmp_path):
    model = fitted([(0, 0), (1, 0)], [0, 1])
    none = np.zeros(0, dtype=np.intp)
    machine = replace(model.machines[0], support=none, coefficients=np.zeros(0), intercept=1.0)
    model = replace(model, machines=(machine,), support_vectors=np.zeros((0, 2)))
    assert predicted(to, model, [(3, 4)], tmp_path) == [1]


@all_but_libsvm
def test_missing_values_are_imputed_where_the_model_does(to, tmp_path):
    points = [(0, 0), (9, np.nan), (10, 1), (11, 1)]
    model = fitted(points, [0, 1, 1, 1], kernel="linear", C=10, impute=True, scale="standard")
    assert predicted(to, model, [(np.nan, np.nan), (0, 0), (np.inf, 0)], tmp_path) == [1, 0, -1]


@all_but_libsvm
@pytest.mark.parametrize(("kernel", "value"), [("rbf", np.nan), ("rbf", np.inf), ("poly", 1e200)])
def test_a_row_that_cannot_be_scored_gets_no_class(to, kernel, value, tmp_path):
    model = fitted([(0, 0), (2, 1)], [0, 1], kernel=kernel, C=10)
    assert predicted(to, model, [(value, 0), (2, 1)], tmp_path) == [-1, 1]


@pytest.mark.parametrize("kernel", KERNELS)
def test_onnx_scores_keep_double_precision(kernel, tmp_path):
    model, (X, _) = cloud_model(kernel, 7), clouds(7, 50, seed=2)
    _, scores = onnx_session(model, tmp_path).run(None, {"X": X})
    np.testing.assert_allclose(scores, model.scores(X), atol=1e-10, rtol=0)


def test_onnx_distances_survive_clusters_that_are_far_apart(tmp_path):
    X = np.array([(0, 0), (1, 0), (1e8, 0), (1e8 + 1, 0)])
    model, rows = fitted(X, [0, 1, 0, 1], gamma=1.0), X + 0.25
    machine = model.machines[0]
    distances = ((rows[:, None] - model.support_vectors[machine.support]) ** 2).sum(axis=2)
    expected = np.exp(-distances) @ machine.coefficients + machine.intercept
    _, scores = onnx_session(model, tmp_path).run(None, {"X": rows})
    np.testing.assert_allclose(scores[:, 0], expected, atol=1e-12)


@pytest.fixture
def awkward_model():
    features = tuple(map(Feature, AWKWARD_NAMES))
    return fitted(np.eye(7), range(7), AWKWARD_NAMES, features, kernel="linear")


def test_names_stay_text_in_python(awkward_model, tmp_path):
    export_model(awkward_model, tmp_path / "model.py", "python")
    code = (
        "import json, runpy, sys; m = runpy.run_path(sys.argv[1]);"
        f"print(json.dumps([m['predict']({np.eye(7).tolist()}), m['COLUMNS']]))"
    )
    assert run_bare_python(code, tmp_path / "model.py") == [list(AWKWARD_NAMES)] * 2


def test_names_stay_text_in_c(awkward_model, tmp_path):
    caller = """
        #include <stdio.h>
        extern const char *const svm_classes[], *const svm_columns[];
        int main(void) {
            for (int i = 0; i < 7; i++) printf("%s|%s|", svm_classes[i], svm_columns[i]);
            return 0;
        }
    """
    expected = "".join(f"{name}|{name}|" for name in AWKWARD_NAMES)
    assert run_c(awkward_model, caller, tmp_path).decode() == expected


def test_names_stay_text_in_onnx(awkward_model, tmp_path):
    names = onnx_session(awkward_model, tmp_path).get_modelmeta().custom_metadata_map
    assert json.loads(names["classes"]) == json.loads(names["columns"]) == list(AWKWARD_NAMES)


@pytest.mark.parametrize("to", ["libsvm", "python", "c"])
def test_numbers_keep_17_digits(to, tmp_path):
    export_model(fitted([(0.1,), (1 / 3,)], [0, 1]), tmp_path / "model", to)
    text = (tmp_path / "model").read_text()
    assert "0.10000000000000001" in text
    assert "0.33333333333333331" in text


def test_the_notes_list_the_encoded_columns(tmp_path):
    features = (Feature("size"), Feature("colour", ("blue", "red")))
    model = fitted([(0, 1, 0), (1, 0, 1)], [0, 1], features=features)
    (note,) = export_model(model, tmp_path / "model.c", "c")
    assert "size, colour=blue, colour=red" in note


@every_export
def test_nan_is_never_exported(to, tmp_path):
    model = cloud_model("rbf", 2)
    model = replace(model, machines=(replace(model.machines[0], intercept=np.nan),))
    with pytest.raises(NoSolutionError, match="overflowed"):
        export_model(model, tmp_path / "model", to)
    assert not list(tmp_path.iterdir())


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    with pytest.raises(InputError, match=r"pip install.*\[onnx\]"):
        export_model(cloud_model("rbf", 2), tmp_path / "model.onnx", "onnx")
