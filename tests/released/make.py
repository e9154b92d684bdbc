"""Made the files in `7008554/`, from synthetic data. It runs only at commit 7008554.

With that commit's checkout as PYTHONPATH, and LIBSVM's svm-train installed: python make.py
"""

import json
import math
import pickle
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from PIL import Image
from svmstudio.formats.models.loading import read_model
from svmstudio.formats.models.stored import save_model
from svmstudio.svm.dataset import Dataset, Feature, numbered_features
from svmstudio.workspace.projection import onto_columns, onto_components

from svmstudio import SVC
from svmstudio.svm.settings import Settings
from svmstudio.svm.training import train
from svmstudio.theory.distribution import Component, Distribution, Mixture
from svmstudio.workspace.document import Document
from svmstudio.workspace.loaded_model import over_document
from svmstudio.workspace.project import save_project
from tests.detector import figures

sys.path.append(str(Path(__file__).parents[2]))

from tests.released import results
from tests.released.results import RELEASE, run

random = np.random.default_rng(0)


def blobs(classes="AB", columns=2, count=30, apart=1.2):
    y = np.arange(count) % len(classes)
    centres = apart * np.cos(2 * np.pi * y[:, None] / len(classes) + np.arange(columns))
    X = (centres + random.normal(size=(count, columns))).round(3)
    return Dataset(X, y, tuple(classes), numbered_features(columns))


def with_categories_and_gaps(data):
    codes = (data.y + (random.random(len(data)) < 0.4)) % 3
    X = np.column_stack([data.X * [10, 0.5] + [40, 3], np.eye(3)[codes]]).round(3)
    X[[1, 8], 0] = X[5, 1] = X[11, 2:] = np.nan
    features = Feature("length"), Feature("größe"), Feature("soil", ("clay", "loam", "sand"))
    return replace(data, X=X, features=features, label_name="kind")


def near(X):
    return (np.nan_to_num(X[12:18]) + random.normal(0, 0.4, (6, X.shape[1]))).round(3).tolist()


def write(name, cases):
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in cases.items())
    (RELEASE / name).write_text("{\n" + ",\n".join(lines) + "\n}\n")


def projects():
    def document(data, **settings):
        return Document.of_data(data, Settings(**settings))

    fifths = np.arange(30) % 5 == 4
    yield "hard-margin", document(blobs(apart=3.5), kernel="linear", C=math.inf)

    data = replace(blobs(("yes", "no")), weights=random.choice([0, 0.5, 1, 2.25], 30))
    weighted = document(data, C=3.0, gamma=0.7, class_weight=(("yes", 2.5), ("no", 0.75)))
    yield "weights-test-rows", replace(weighted, is_test=fifths, source="survey.csv")

    data = with_categories_and_gaps(blobs(("fern", "moss", "reed")))
    data = replace(data, classes=(*data.classes, "unused"))
    mixed = document(data, scale="standard", impute=True, class_weight="balanced", gamma="auto")
    yield "categories-imputed", replace(mixed, is_test=fifths, source="plants é.csv")

    data = blobs(("10", "9", "2"), 6)
    wide = document(data, kernel="poly", degree=2, coef0=1.5, multiclass="ovr", scale="minmax")
    yield "components-ovr", replace(wide, projection=onto_components(data, "minmax"))

    data = blobs(columns=5)
    wide = document(data, kernel="linear", C=0.5, loss="squared_hinge", tol=1e-6)
    yield "axes-squared-hinge", replace(wide, projection=onto_columns(data, 3, 1))

    left = Component((-1.5, 0.3), (1.3, 0.6), 70.0, 2.0), Component((0.0, 2.0), (0.5, 0.5))
    known = Distribution((Mixture("A", left, 1.5), Mixture("B", (Component((1.0, -0.5)),))), 0.1, 7)
    drawn = document(known.sample(30), kernel="sigmoid", C=2.0, gamma=0.05, coef0=-0.5)
    yield "distribution-sigmoid", replace(drawn, distribution=known)

    model = train(blobs("ABC", count=15), Settings(C=4.0, scale="standard")).model
    yield "loaded-model", over_document(document(blobs("ABC")), model)


def models(scratch):
    def fitted(data, **settings):
        return train(data, Settings(**settings)).model, near(data.X)

    data = blobs(columns=3)
    offset = replace(data, X=data.X * [1, 20, 0.5] + [2020, -500, 0])
    yield "linear-offset", *fitted(offset, kernel="linear")
    yield "linear-hard-margin", *fitted(blobs(apart=3.5), kernel="linear", C=math.inf)
    yield (
        "linear-ovr-standard",
        *fitted(blobs("ABC"), kernel="linear", multiclass="ovr", scale="standard"),
    )
    yield (
        "poly-ovo-minmax",
        *fitted(blobs(("10", "9", "2")), kernel="poly", coef0=1.0, scale="minmax"),
    )
    yield "rbf-squared-hinge", *fitted(blobs(), loss="squared_hinge", class_weight=(("A", 2.0),))
    yield "sigmoid", *fitted(blobs(), kernel="sigmoid", gamma=0.05, coef0=-0.5)

    model, _ = fitted(with_categories_and_gaps(blobs("ABC")), scale="standard", impute=True)
    rows = [[52, 3.4, "clay"], [None, 2.5, "sand"], [31, None, "loam"], [38, 2.2, None]]
    yield "categories-imputed", model, rows

    # Labels that first appear out of order give the model a `tie_order`.
    data = blobs("312")
    pairs = zip(data.y, data.X, strict=True)
    (scratch / "rows").write_text("".join(f"{'312'[y]} 1:{a} 2:{b}\n" for y, (a, b) in pairs))
    subprocess.run(["svm-train", "-q", "-c", "5", "rows", "model"], cwd=scratch, check=True)
    model = read_model(scratch / "model")
    grid = (np.mgrid[-300:300:3, -300:300:3].reshape(2, -1).T / 100).round(2)
    scores = model.scores(grid)
    tied = (np.ptp(model.votes(scores), axis=1) == 0) & (np.abs(scores).min(axis=1) > 1e-3)
    yield "from-libsvm", model, [*near(data.X), grid[tied][0].tolist()]


def estimators(two, three):
    """Each with the name of the rows to refit it on."""
    names = np.array(three.classes)[three.y]
    frame = pd.DataFrame(three.X, columns=["width", "height"])
    yield "unfitted.pickle", SVC(C=2.5, gamma=0.3, loss="squared_hinge", n_jobs=None), "two"
    yield "rbf.pickle", SVC().fit(two.X, two.y), "two"
    linear = SVC(kernel="linear", class_weight={"fern": 2.0, "reed": 0.5})
    yield "linear-frame.pickle", linear.fit(frame, pd.Series(names)), "three"
    poly = SVC(kernel="poly", degree=2, coef0=1.0, multiclass="ovr")
    yield "poly-ovr.pickle", poly.fit(three.X, 10 * three.y - 5), "three"
    sigmoid = SVC(kernel="sigmoid", gamma=0.05, coef0=-0.5)
    yield "sigmoid.pickle", sigmoid.fit(two.X, two.y == 1), "two"
    warm = SVC(gamma=0.5, warm_start=True).fit(two.X + 0.01, two.y)
    yield "warm-start.pickle", warm.fit(two.X, two.y), "two"
    # The middle class weighs nothing, so the model has fewer classes than the estimator.
    yield "weightless-class.pickle", SVC().fit(three.X, names, three.y != 1), "three"
    used = SVC(class_weight="balanced", decision_function_shape="ovo").fit(three.X, names)
    used.predict(three.X)  # Fills the model's caches, which are pickled with it.
    yield "rbf-ovo.joblib", used, "three"


def make_projects(scratch):
    cases = {}
    for name, document in projects():
        save_project(document, path := RELEASE / f"projects/{name}.svmstudio")
        stored, rows = results.read_json(path), near(document.data.X)
        state = {key: stored[key] for key in ("weights", "test_rows", "axes")}
        state |= {f"has_{key}": stored[key] is not None for key in ("distribution", "model")}
        state["first_points"] = document.points[:4].tolist()
        found = results.of_project(path, rows, scratch)
        cases[path.name] = {"rows": rows, "state": state, "results": found}
    write("projects/results.json", cases)


def make_models(scratch):
    cases = {}
    for name, model, rows in models(scratch):
        save_model(model, path := RELEASE / f"models/{name}.json")
        cases[path.name] = {"rows": rows, "results": results.of_model(path, rows, scratch)}
    write("models/results.json", cases)


def make_pickles():
    two, three = blobs(count=24), blobs(("fern", "moss", "reed"), count=24)
    moved = two.X.copy()
    moved[3] += 0.25
    training = {
        "two": {"X": moved.round(3).tolist(), "y": two.y.tolist()},
        "three": {"X": three.X[2:].tolist(), "y": [three.classes[y] for y in three.y[2:]]},
    }
    cases = {}
    for name, svc, key in estimators(two, three):
        path, rows = RELEASE / "pickles" / name, near(three.X)
        if path.suffix == ".joblib":
            joblib.dump(svc, path)
        else:
            path.write_bytes(pickle.dumps(svc))
        cases[name] = {"rows": rows, "results": results.of_estimator(svc, rows), "refit_on": key}
        cases[name]["refit"] = results.of_refit(svc, **training[key], rows=rows)
    write("pickles/training.json", training)
    write("pickles/results.json", cases)


def make_detector(scratch):
    path, image = RELEASE / "detector/detector.json", RELEASE / "detector/scene.png"
    boxes = figures.write_scenes(scenes := scratch / "scenes", range(16))
    run("detector train --window 24x40 -C 0.1 --scenes", scenes, "--boxes", boxes, "-o", path)
    Image.fromarray(figures.scene(100).read()).quantize(16).save(image, optimize=True)
    write("detector/results.json", results.of_detector(path, image))


if __name__ == "__main__":
    for kind in ("projects", "models", "pickles", "detector"):
        (RELEASE / kind).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        make_projects(Path(folder))
        make_models(Path(folder))
        make_pickles()
        make_detector(Path(folder))
