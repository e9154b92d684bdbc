"""Runs each export in the program that it is for. Each returns class indices, −1 for none."""

import csv
import json
import marshal
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest

from svmstudio.svm.exports import export_model

# It imports little, since importing json and runpy would take most of each run.
PYTHON_CALLER = """
import marshal, sys
module = {}
exec(open(sys.argv[1], "rb").read(), module)
def index(row):
    try:
        return module["CLASSES"].index(module["predict"]([row])[0])
    except ValueError:
        return -1
print([index(row) for row in marshal.loads(sys.stdin.buffer.read())])
"""

C_CALLER = """
#include <stdio.h>
#include <stdlib.h>
int svm_predict(const double *x);
int main(int count, char **arguments) {
    double x[atoi(arguments[count - 1])];
    while (fread(x, sizeof x, 1, stdin) == 1)
        printf("%d\\n", svm_predict(x));
    return 0;
}
"""

STRICT_C = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-Werror"]


def run(program, *arguments, stdin=b""):
    if shutil.which(program) is None:
        pytest.skip(f"{program} is not installed")
    done = subprocess.run([program, *map(str, arguments)], input=stdin, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def run_bare_python(code, *arguments, stdin=b""):
    """With -I and -S, nothing outside the standard library can be imported."""
    return json.loads(run(sys.executable, "-I", "-S", "-c", code, *arguments, stdin=stdin))


@cache
def compiled_caller(source):
    with TemporaryDirectory() as folder:
        run("cc", *STRICT_C, "-xc", "-c", "-", "-o", f"{folder}/main.o", stdin=source.encode())
        return Path(folder, "main.o").read_bytes()


def run_c(model, caller, folder, *arguments, stdin=b""):
    export_model(model, folder / "model.c", "c")
    (folder / "main.o").write_bytes(compiled_caller(caller))
    run("cc", *STRICT_C, folder / "model.c", folder / "main.o", "-lm", "-o", folder / "program")
    return run(folder / "program", *arguments, stdin=stdin)


def onnx_session(model, folder):
    import onnx
    import onnxruntime

    export_model(model, folder / "model.onnx", "onnx")
    onnx.checker.check_model(folder / "model.onnx", full_check=True)
    return onnxruntime.InferenceSession(folder / "model.onnx", providers=["CPUExecutionProvider"])


def write_libsvm_data(path, X, labels=None, first=1):
    labels = np.zeros(len(X), dtype=int) if labels is None else labels
    with path.open("w") as stream:
        for label, row in zip(labels, X.tolist(), strict=True):
            entries = (f"{index}:{value!r}" for index, value in enumerate(row, first) if value)
            print(label, *entries, file=stream)
    return path


def svm_predict(model_path, data_path):
    output = data_path.with_name("predicted")
    run("svm-predict", data_path, model_path, output)
    return output.read_text().split()


def in_onnx(model, X, folder):
    return onnx_session(model, folder).run(None, {"X": X})[0].tolist()


def in_libsvm(model, X, folder):
    export_model(model, folder / "model", "libsvm")
    data = write_libsvm_data(folder / "rows", X)
    if (folder / "model.range").exists():
        data.write_bytes(run("svm-scale", "-r", folder / "model.range", data))
    labels = list(model.classes)
    if (folder / "model.labels.csv").exists():
        with (folder / "model.labels.csv").open(encoding="utf-8-sig", newline="") as stream:
            labels = [row["label"] for row in csv.DictReader(stream)]
    return [labels.index(label) for label in svm_predict(folder / "model", data)]


def in_python(model, X, folder):
    export_model(model, folder / "model.py", "python")
    rows = marshal.dumps(X.tolist())
    return run_bare_python(PYTHON_CALLER, folder / "model.py", stdin=rows)


def in_c(model, X, folder):
    printed = run_c(model, C_CALLER, folder, X.shape[1], stdin=X.tobytes())
    return list(map(int, printed.split()))


CONSUMERS = {"onnx": in_onnx, "libsvm": in_libsvm, "python": in_python, "c": in_c}
