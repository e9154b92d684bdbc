"""What each kind of file gives, as plain data. The release's results were recorded with these."""

import csv
import io
import json
import pickle
from contextlib import redirect_stdout
from pathlib import Path

import joblib
import numpy as np
import pandas as pd

from svmstudio import load_model
from svmstudio.cli import main

RELEASE = Path(__file__).parent / "7008554"
ATTRIBUTES = (
    "classes_",
    "class_weight_",
    "n_features_in_",
    "feature_names_in_",
    "shape_fit_",
    "support_",
    "support_vectors_",
    "n_support_",
    "dual_coef_",
    "intercept_",
    "coef_",
    "n_iter_",
    "status_",
    "fit_status_",
    "primal_objective_",
    "dual_objective_",
    "duality_gap_",
)


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


def run(*words):
    """A command's output. Text is split at its spaces, and a path is one argument."""
    arguments = [part for w in words for part in (w.split() if isinstance(w, str) else [str(w)])]
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), encoding="utf-8")) as out:
        assert main(arguments) == 0
    out.flush()
    return out.buffer.getvalue().decode()


def of_project(path, rows, scratch):
    figures = json.loads(run("fit --json", path, "-o", scratch / "refitted.json"))
    return {"fit": figures, **_answers(load_model(scratch / "refitted.json"), rows)}


def of_model(path, rows, scratch):
    model, table = load_model(path), scratch / "rows.csv"
    pd.DataFrame(rows, columns=model.feature_names_in_).to_csv(table, index=False)
    header, *lines = csv.reader(io.StringIO(run("predict", path, table)))
    return {
        "classes": model.classes_.tolist(),
        "features": model.feature_names_in_.tolist(),
        "printed": [header, *lines],
        **_answers(model, rows),
    }


def of_detector(path, image):
    found = list(csv.DictReader(io.StringIO(run("detector run --threshold -0.5", path, image))))
    return {
        "boxes": [[float(line[side]) for side in "xywh"] for line in found],
        "scores": [float(line["score"]) for line in found],
    }


def unpickled(path):
    return joblib.load(path) if path.suffix == ".joblib" else pickle.loads(path.read_bytes())


def of_estimator(svc, rows):
    results = {"parameters": svc.get_params()}
    if not hasattr(svc, "classes_"):
        return results
    present = [name for name in ATTRIBUTES if hasattr(svc, name)]
    results["attributes"] = {name: np.asarray(getattr(svc, name)).tolist() for name in present}
    if "feature_names_in_" in present:
        rows = pd.DataFrame(rows, columns=svc.feature_names_in_)
    return results | _answers(svc, rows)


def of_refit(svc, X, y, rows):
    svc.fit(np.array(X), np.array(y))
    return {"status": svc.status_, "dual_objective": svc.dual_objective_, **_answers(svc, rows)}


def _answers(model, rows):
    return {
        "predictions": model.predict(rows).tolist(),
        "scores": model.decision_function(rows).tolist(),
    }
