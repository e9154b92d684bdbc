"""The files of the four further machines, in the programs that write and read them."""

import marshal

import numpy as np
import pytest
from numpy.testing import assert_allclose

from svmstudio import load_model
from svmstudio.base.errors import InputError
from svmstudio.base.parameters import Settings
from svmstudio.data.dataset import Dataset, Target, numbered_features
from svmstudio.svm.exports import export_model
from svmstudio.svm.loading import read_model
from svmstudio.svm.stored import save_model
from svmstudio.svm.training import train
from tests.svm.files import consumers
from tests.svm.files.consumers import CONSUMERS, run, svm_predict, write_libsvm_data

RANDOM = np.random.default_rng(0)
X, NEW = RANDOM.normal(5, 2, (2, 60, 3))
Y = np.sin(X[:, 0]) + X[:, 1] + RANDOM.normal(0, 0.2, 60)
LABELS = (Y > 4.5).astype(np.intp) + (Y > 6)

PYTHON_CALLER = """
import marshal, sys
module = {}
exec(open(sys.argv[1], "rb").read(), module)
print(module["predict"](marshal.loads(sys.stdin.buffer.read())))
"""
C_CALLER = consumers.C_CALLER.replace("int svm_predict", "double svm_predict").replace(
    "%d", "%.17g"
)


def model_of(learner, **settings):
    data = Dataset(X, LABELS, ("a", "b", "c"), numbered_features(3))
    if "svr" in learner:
        data = Dataset(X, Y, (), data.features, "y", target=Target.NUMBERS)
    return train(data, Settings(learner=learner, nu=0.3, **settings)).model


def by_libsvm(model, rows, folder):
    export_model(model, folder / "model", "libsvm")
    data = write_libsvm_data(folder / "rows", rows)
    if model.scaling.rescales:
        data.write_bytes(run("svm-scale", "-r", folder / "model.range", data))
    return np.array(svm_predict(folder / "model", data), float)


@pytest.mark.parametrize(
    ("learner", "kernel", "scale"), [("svr", "rbf", "standard"), ("nu-svr", "linear", "none")]
)
def test_every_export_of_a_regression_gives_its_numbers(learner, kernel, scale, tmp_path):
    model = model_of(learner, kernel=kernel, scale=scale)
    expected, with_gap = model.scores(NEW)[:, 0], np.vstack([NEW, [np.nan, 0, 0]])
    export_model(model, tmp_path / "model.py", "python")
    rows = marshal.dumps(NEW.tolist())
    by_python = consumers.run_bare_python(PYTHON_CALLER, tmp_path / "model.py", stdin=rows)
    assert_allclose(by_python, expected, rtol=1e-10)
    by_onnx = consumers.onnx_session(model, tmp_path).run(["prediction"], {"X": with_gap})[0]
    by_c = consumers.run_c(model, C_CALLER, tmp_path, 3, stdin=with_gap.tobytes()).split()
    for found in (by_onnx, list(map(float, by_c))):
        assert_allclose(found, [*expected, np.nan], rtol=1e-10)
    assert_allclose(by_libsvm(model, NEW, tmp_path), expected, rtol=1e-4)  # svm-scale rounds


@pytest.mark.parametrize("learner", ["nu-svm", "one-class"])
@pytest.mark.parametrize("to", CONSUMERS)
def test_every_export_of_the_others_gives_their_classes(learner, to, tmp_path):
    model, rows = model_of(learner), np.vstack([X, NEW])  # Some lie on the outline itself.
    if (learner, to) == ("one-class", "libsvm"):
        found = (by_libsvm(model, rows, tmp_path) > 0).tolist()
    else:
        found = CONSUMERS[to](model, rows, tmp_path)
    assert found == model.classify(rows).tolist()
    assert len(set(found)) == len(model.classes)


@pytest.mark.parametrize("flags", ["-s 1", "-s 2", "-s 3", "-s 4", "-s 3 -b 1", "-s 4 -t 0"])
def test_a_model_from_svm_train_predicts_as_svm_predict_does(flags, tmp_path):
    data = write_libsvm_data(tmp_path / "data", X, LABELS if flags == "-s 1" else Y)
    run("svm-train", *flags.split(), "-n", 0.3, data, tmp_path / "model")
    expected = svm_predict(tmp_path / "model", write_libsvm_data(tmp_path / "new", NEW))
    found = load_model(tmp_path / "model").predict(NEW)
    if flags == "-s 2":
        found = np.where(found == "inlier", 1, -1)
    assert_allclose(found.astype(float), np.array(expected, float), rtol=1e-5)


def test_a_range_file_with_targets_gives_predictions_in_their_own_units(tmp_path):
    data, path = write_libsvm_data(tmp_path / "data", X, Y), tmp_path / "model"
    data.write_bytes(run("svm-scale", "-y", 0, 1, "-s", f"{path}.range", data))
    run("svm-train", "-s", 3, data, path)
    expected = Y.min() + np.ptp(Y) * np.array(svm_predict(path, data), float)
    assert_allclose(load_model(path).predict(X), expected, rtol=1e-4)


@pytest.mark.parametrize("learner", ["nu-svm", "one-class", "svr", "nu-svr"])
def test_our_own_file_keeps_the_machine(learner, tmp_path):
    model, path = model_of(learner, scale="minmax"), tmp_path / "model.json"
    save_model(model, path)
    back = read_model(path)
    assert (back.task, back.tube, back.settings) == (model.task, model.tube, model.settings)
    assert_allclose(back.scores(NEW), model.scores(NEW), rtol=1e-12)
    path.write_text(path.read_text().replace(f'"{learner}"', '"knn"'))
    with pytest.raises(InputError):
        read_model(path)
