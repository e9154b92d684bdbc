"""A 10 × 10 grid with 5 folds on svmguide1, beside GridSearchCV over scikit-learn's SVC.

Both sides get the same grid, folds, scaling and number of cores, and take three turns each. Run
it on a quiet machine:

    SVMSTUDIO_DATA=FOLDER python -m benchmarks.tuning [--jobs N] [--quick]
"""

import argparse
import os
import sys
from functools import partial
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.table import Table
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks.solver.measuring import median_seconds
from svmstudio.analysis.grid import make_grid
from svmstudio.analysis.runners import Threads
from svmstudio.analysis.search import Plan, search
from svmstudio.base.parameters import Settings
from svmstudio.base.threads import usable_cores
from svmstudio.data.folds import make_folds
from svmstudio.data.tables import load_dataset

GRIDS = {
    "tune's own": {},
    # The ranges that LIBSVM's practical guide recommends.
    "powers of two": {"C": 2.0 ** np.arange(-3, 17, 2), "gamma": 2.0 ** np.arange(-15, 5, 2)},
}


def our_scores(problem, jobs):
    return search(problem, runner=Threads(jobs)).scores


def peer_scores(problem, jobs):
    grid = problem.grid
    peer = GridSearchCV(
        make_pipeline(StandardScaler(), SVC()),
        {f"svc__{name}": values for name, values in grid.values.items()},
        cv=PredefinedSplit(problem.folds.assignment),
        n_jobs=jobs,
        refit=False,
    ).fit(problem.data.X, problem.data.y)
    return peer.cv_results_["mean_test_score"].reshape(grid.shape[1], -1).T


def problem_of(data, axes):
    return Plan(data, make_grid(data, Settings(scale="standard"), axes), make_folds(data))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--jobs", type=int, default=usable_cores())
    parser.add_argument("--quick", action="store_true", help="a twentieth of the rows")
    args = parser.parse_args()
    if not (folder := os.environ.get("SVMSTUDIO_DATA")):
        sys.exit("SVMSTUDIO_DATA must name the folder that holds svmguide1.")
    whole = load_dataset(Path(folder) / "svmguide1").dataset
    sample = whole.take(np.arange(0, len(whole), 20))
    data = sample if args.quick else whole

    # Loading compiled code and starting the peer's worker processes are not part of a search.
    for method in (our_scores, peer_scores):
        method(problem_of(sample, {"C": [1, 1000], "gamma": [0.01, 1]}), args.jobs)

    columns = ("Grid", "Ours (s)", "Peer (s)", "Ratio", "Our best", "Peer's best", "Largest gap")
    table = Table(*columns, title=f"svmguide1: {len(data):,} rows, 500 fits, {args.jobs} jobs")
    for name, axes in GRIDS.items():
        problem = problem_of(data, axes)
        works = (partial(method, problem, args.jobs) for method in (our_scores, peer_scores))
        (our_seconds, ours), (peer_seconds, peers) = median_seconds(*works, fewest_turns=3)
        table.add_row(
            name,
            f"{our_seconds:.2f}",
            f"{peer_seconds:.2f}",
            f"{peer_seconds / our_seconds:.1f}×",
            f"{ours.max():.2%}",
            f"{peers.max():.2%}",
            f"{np.abs(ours - peers).max():.2%}",
        )
    Console().print(table)


if __name__ == "__main__":
    main()
