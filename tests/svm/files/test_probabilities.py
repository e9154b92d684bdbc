"""A model's probabilities and threshold, in its files and in each export's real consumer."""

import json
from functools import cache

import numpy as np
import pytest

from svmstudio import load_model
from svmstudio.base.errors import InputError
from svmstudio.base.parameters import Settings
from svmstudio.data.dataset import Dataset, numbered_features
from svmstudio.learners import train
from svmstudio.svm.exports import export_model
from svmstudio.svm.loading import read_model
from svmstudio.svm.stored import save_model
from tests.svm.files.consumers import (
    CONSUMERS,
    onnx_session,
    run,
    run_bare_python,
    run_c,
    svm_predict,
    write_libsvm_data,
)
from tests.svm.files.examples import clouds

KINDS = [(2, "ovo"), (4, "ovo"), (3, "ovr")]
C_CALLER = """
#include <stdio.h>
#include <stdlib.h>
int svm_predict_proba(const double *x, double *p);
int main(int count, char **arguments) {
    double x[3], p[10];
    while (fread(x, sizeof x, 1, stdin) == 1 && svm_predict_proba(x, p) >= 0)
        fwrite(p, sizeof *p, (size_t)atoi(arguments[count - 1]), stdout);
    return 0;
}
"""
PYTHON_CALLER = """
import json, runpy, sys
print(runpy.run_path(sys.argv[1])["predict_proba"](json.load(sys.stdin)))
"""


def rows(classes, count, seed):
    X, y = clouds(classes, count, seed)
    return (X - [0, 1000, -3]) / [1, 50, 0.01] + 0.8 * y[:, np.newaxis], y


@cache
def trained(classes, multiclass="ovo", **decision):
    X, y = rows(classes, 30 * classes, seed=1)
    kept = (y > 0) | (np.arange(len(y)) < 15 * classes)
    data = Dataset(X[kept], y[kept], tuple("0123"[:classes]), numbered_features(3))
    return train(data, Settings(probability=True, multiclass=multiclass, **decision))


def by_svm_predict(model_path, X):
    """The labels, and the probabilities in the order of the sorted labels."""
    data, output = write_libsvm_data(model_path.with_name("rows"), X), model_path.with_name("out")
    run("svm-predict", "-b", 1, data, model_path, output)
    (_, *labels), *lines = map(str.split, output.read_text().splitlines())
    table = np.array(lines)
    return table[:, 0].tolist(), table[:, 1:].astype(float)[:, np.argsort(list(map(int, labels)))]


@pytest.mark.parametrize(("classes", "multiclass"), KINDS)
def test_every_export_gives_the_same_probabilities(classes, multiclass, tmp_path):
    predictor, (X, _) = trained(classes, multiclass), rows(classes, 200, seed=2)
    model, expected = predictor.model, pytest.approx(predictor.probabilities(X), abs=1e-9)
    indices, _, probabilities = onnx_session(model, tmp_path).run(None, {"X": X})
    assert probabilities == expected
    assert (indices == probabilities.argmax(axis=1)).all()
    printed = run_c(model, C_CALLER, tmp_path, classes, stdin=X.tobytes())
    assert np.frombuffer(printed).reshape(-1, classes) == expected
    export_model(model, tmp_path / "model.py", "python")
    text = json.dumps(X.tolist()).encode()
    assert np.array(run_bare_python(PYTHON_CALLER, tmp_path / "model.py", stdin=text)) == expected


@pytest.mark.parametrize("to", CONSUMERS)
@pytest.mark.parametrize(("classes", "positive"), [(2, "0"), (2, "1"), (4, "0")])
def test_every_export_honours_the_threshold(classes, positive, to, tmp_path):
    predictor = trained(classes, positive=positive, threshold=0.2)
    X, _ = rows(classes, 200, seed=2)
    if to == "libsvm" and classes > 2:
        with pytest.raises(InputError, match="cannot hold a threshold"):
            CONSUMERS[to](predictor.model, X, tmp_path)
        return
    found, p = np.array(CONSUMERS[to](predictor.model, X, tmp_path)), predictor.probabilities(X)
    assert ((found == int(positive)) == (p[:, int(positive)] >= 0.2)).all()
    assert (found == predictor.classify(X)).all()
    assert (found != p.argmax(axis=1)).any()


@pytest.mark.parametrize("classes", [2, 4])
def test_svm_predict_gives_our_probabilities(classes, tmp_path):
    predictor, (X, _) = trained(classes), rows(classes, 300, seed=2)
    export_model(predictor.model, tmp_path / "model", "libsvm")
    labels, probabilities = by_svm_predict(tmp_path / "model", X)
    assert probabilities == pytest.approx(predictor.probabilities(X), abs=1e-6)
    assert labels == list(map(str, predictor.classify(X)))
    assert classes > 2 or svm_predict(tmp_path / "model", tmp_path / "rows") == labels


@pytest.mark.parametrize("labels", [(-1, 1), (0, 1), (1, 0), (10, -4, 2, 7)])
def test_a_model_from_svm_train_has_the_probabilities_of_svm_predict(labels, tmp_path):
    X, y = rows(len(labels), 35 * len(labels), seed=1)
    training = write_libsvm_data(tmp_path / "training", X, np.array(labels)[y])
    run("svm-train", "-q", "-b", 1, training, tmp_path / "model")
    X, _ = rows(len(labels), 300, seed=2)
    expected, probabilities = by_svm_predict(tmp_path / "model", X)

    save_model(read_model(tmp_path / "model"), tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    assert loaded.predict(X).tolist() == expected
    assert loaded.predict_proba(X) == pytest.approx(probabilities, abs=1e-6)
    export_model(read_model(tmp_path / "model.json"), tmp_path / "again", "libsvm")
    assert by_svm_predict(tmp_path / "again", X)[1] == pytest.approx(probabilities, abs=1e-6)


@pytest.mark.parametrize(
    "damage", [{"slopes": []}, {"threshold": {"positive": 2, "probability": 0.5}}]
)
def test_a_file_keeps_the_threshold_and_a_damaged_one_is_refused(damage, tmp_path):
    predictor, path = trained(2, positive="0", threshold=0.2), tmp_path / "model.json"
    save_model(predictor.model, path)
    loaded, (X, _) = load_model(path), rows(2, 200, seed=2)
    assert ((loaded.predict(X) == "0") == (loaded.predict_proba(X)[:, 0] >= 0.2)).all()
    stored = json.loads(path.read_text())
    path.write_text(json.dumps(stored | {"probability": stored["probability"] | damage}))
    with pytest.raises(InputError, match="damaged"):
        load_model(path)
