"""The SVM entries of `compare`, beside the same nested search over scikit-learn's SVC.

Both sides get the same grids, outer and inner folds, scaling and number of cores, and end with each
kernel's best setting trained on all the rows. Run it on a quiet machine:

    SVMSTUDIO_DATA=FOLDER python -m benchmarks.comparing [--jobs N] [FILE ...]
"""

import argparse
import os
from functools import partial
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.table import Table
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks.solver.measuring import timed
from svmstudio.analysis.comparison import candidates, run_entries
from svmstudio.analysis.grid import make_grid
from svmstudio.analysis.runners import Threads
from svmstudio.base.monitor import Monitor
from svmstudio.base.threads import usable_cores
from svmstudio.data.folds import make_folds
from svmstudio.data.sparse import dense
from svmstudio.data.tables import load_dataset
from svmstudio.learners.svm import Svm
from svmstudio.workspace.document import Document

FILES = ("winequality-red.csv", "penguins.csv")
PEER_KERNELS = ("linear", "poly", "rbf")


def our_score(document, entry, jobs):
    (finished,) = run_entries(document, [entry], Monitor(), Threads(jobs))
    return np.mean(finished.record.by_fold["accuracy"])


def peer_score(document, entry, jobs):
    data = document.training_data
    X, folds, grid = dense(data.X), make_folds(data), make_grid(data, entry.settings, brief=True)
    pipeline = make_pipeline(StandardScaler(), SVC(**Svm.estimator(entry.settings).arguments))
    axes = {f"svc__{name}": values for name, values in grid.values.items()}

    def tuned(rows):
        inner = PredefinedSplit(folds.assignment[rows])
        return GridSearchCV(pipeline, axes, cv=inner, n_jobs=jobs).fit(X[rows], data.y[rows])

    tuned(slice(None))
    parts = ((folds.training_rows(k), folds.validation_rows(k)) for k in range(folds.count))
    return np.mean([tuned(rows).score(X[held], data.y[held]) for rows, held in parts])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="*", default=FILES, help="in the folder SVMSTUDIO_DATA")
    parser.add_argument("--jobs", type=int, default=usable_cores())
    args = parser.parse_args()
    if "SVMSTUDIO_DATA" not in os.environ:
        parser.error("set SVMSTUDIO_DATA to the folder of the real data sets")
    small = Document.of_points(np.arange(40).reshape(-1, 2), np.arange(20) % 2)
    for method in (our_score, peer_score):  # Loads compiled code, and starts the peer's processes.
        method(small, candidates(small, ["svm"])[0], args.jobs)

    table = Table("Data", "Kernel", "Ours (s)", "Peer (s)", "Ratio", "Our score", "Peer's")
    for name in args.files:
        document = Document.of_data(load_dataset(Path(os.environ["SVMSTUDIO_DATA"], name)).dataset)
        totals = np.zeros(2)
        for entry in candidates(document, ["svm"]):
            if (kernel := entry.settings["kernel"]) in PEER_KERNELS:
                works = (
                    partial(each, document, entry, args.jobs) for each in (our_score, peer_score)
                )
                seconds, scores = zip(*map(timed, works), strict=True)
                totals += seconds
                table.add_row(name, kernel, *times(*seconds), *(f"{s:.2%}" for s in scores))
        table.add_row(name, "all three", *times(*totals), end_section=True)
    Console().print(table)


def times(ours, peers):
    return f"{ours:.1f}", f"{peers:.1f}", f"{peers / ours:.1f}×"


if __name__ == "__main__":
    main()
